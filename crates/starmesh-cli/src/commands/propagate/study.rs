//! A study, or any input with a saved model: each file labelled by itself.

use std::io;
use std::path::PathBuf;

use starmesh_driver::{Gathered, Labelled, Labellers, Plan, Remarks, Results, Wanted, is_result};
use starmesh_io::{StudyFile, StudyFiles};

use super::Propagate;
use super::summary::Totals;
use crate::console::Console;
use crate::failure::{Failure, Result, flag};
use crate::{advice, state};

impl Propagate {
    pub(super) fn label_study(self, StudyFiles { files, tracks, notices }: StudyFiles) -> Result {
        let (to, console, plan) = (self.destinations(), self.output.console(), self.plan()?);
        plan.check_destinations(&to, &files, self.input.paths().chain(self.from.as_deref()))?;
        let (state, mut out) = (self.claim_state()?, self.output.finished()?);
        notices.iter().for_each(|notice| console.notice(notice));

        console.wait("learning");
        let mut labellers = self.learn(&files, &tracks, &plan, &console)?;
        labellers.set_threads(plan.threads / files.len().max(1));
        for labeller in labellers.all() {
            let whose = advice::whose(labeller.track().name.as_deref(), None);
            let chosen = labeller.chosen().map(|chosen| advice::chose(None, &chosen));
            let warnings = labeller.model().warnings().into_iter().map(|warning| advice::worded(&warning));
            chosen
                .into_iter()
                .chain(warnings)
                .for_each(|words| console.notice(format_args!("{whose}{words}")));
        }
        // One file with a saved model is no study, and has the usual columns.
        let has_keys = self.from.is_none()
            || files.len() > 1
            || self.input.files.first().is_some_and(|path| path != files[0].path());
        let (like, key) = (labellers.first_origin(&files, &plan)?, has_keys.then_some("key"));
        let mut results = Results::open(&to, &self.title(), &like, key, &labellers.tracks())?;
        results.doubt_of_bin().inspect(|doubt| console.notice(doubt));
        if state.is_some() && labellers.only()?.gathered().has_lost_marks {
            console
                .error("the state is not saved, since it may lack the marks of a file that cannot be used");
        } else if let Some(file) = state {
            console.wait("making the state");
            file.save(&labellers.only()?.gathered().to_bytes()?)
                .map_err(|error| state::unsaved(file.path(), &error))?;
        }

        let mut writer = out.writer(key.into_iter().chain(like.passed.iter().map(String::as_str)), &tracks);
        let (mut totals, mut remarks) =
            (Vec::from_iter(labellers.tracks().iter().map(Totals::new)), Remarks::default());
        let (wanted, mut failures) = (Wanted { rows: writer.is_some(), keys: has_keys }, 0);
        console.count("labelling", files.len());
        labellers.label_all(&files, &plan, wanted, |file, labelled| {
            console.advance();
            let labelled: Vec<Labelled> =
                match labelled.and_then(|labelled| results.check(&labelled[0].digest).map(|()| labelled)) {
                    Ok(labelled) => labelled,
                    Err(error) => {
                        let cause = error.worded_for(file.path(), flag);
                        results.add_failure(file.key(), &cause);
                        console.error(cause);
                        failures += 1;
                        return Ok(());
                    }
                };
            remarks.of(&labelled, flag).iter().for_each(|remark| console.notice(remark));
            let digests = Vec::from_iter(labelled.iter().map(|track| &track.digest));
            totals.iter_mut().zip(&digests).for_each(|(totals, digest)| totals.add(digest));
            results.add(&digests)?;
            let written = writer.as_mut().map(|writer| {
                Labelled::write(&labelled, writer, has_keys, &like.passed).and_then(|()| writer.flush())
            });
            match written {
                // Whoever read the rows has had enough, but the other results are still wanted.
                Some(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe && to.has_digests() => {
                    writer = None
                }
                written => written.unwrap_or(Ok(()))?,
            }
            Ok::<_, Failure>(())
        })?;
        writer.map(|mut writer| writer.flush()).transpose()?;
        results.finish()?;
        out.finish()?;
        totals.iter().filter_map(Totals::table).for_each(|totals| console.notice(totals));
        remarks.closing().iter().for_each(|remark| console.notice(remark));
        match failures {
            0 => Ok(()),
            _ => Err(Failure::Data(format!("{failures} of {} files could not be labelled", files.len()))),
        }
    }

    fn plan(&self) -> Result<Plan> {
        if let Some((name, _)) =
            self.model.given.entries().iter().find(|(name, _)| !starmesh::Propagator::OPTIONS.contains(name))
        {
            return Err(Failure::Usage(format!(
                "{} needs a stream, and does not apply to a study",
                flag(name)
            )));
        }
        let mut plan = self.input.plan(&self.model.given);
        (plan.solver, plan.priors) = (self.solver, self.priors.clone());
        Ok(plan)
    }

    fn learn(
        &self,
        files: &[StudyFile],
        tracks: &[String],
        plan: &Plan,
        console: &Console,
    ) -> Result<Labellers> {
        let Some(path) = &self.from else {
            let labellers = Labellers::learn(files, tracks, plan)?;
            let marked = files.iter().filter(|file| labellers.has_learned_from(file.key())).count();
            console.notice(format_args!("files in the study: {}, with marks: {marked}", files.len()));
            return Ok(labellers);
        };
        let bytes = std::fs::read(path).map_err(|error| Failure::in_file(path, error))?;
        let gathered = Gathered::from_bytes(&bytes, &self.model.given).map_err(|error| match error.into() {
            Failure::Data(cause) => Failure::in_file(path, cause),
            failure => failure,
        });
        Ok(Labellers::of(gathered?)?)
    }

    /// The study that the input is, if it is one or there is a saved model.
    pub(super) fn find_study(&self) -> Result<Option<StudyFiles>> {
        if self.from.is_none() {
            return self.input.find_study();
        }
        self.input.inputs()?;
        let paths = if self.input.files.is_empty() { &[PathBuf::from("-")][..] } else { &self.input.files };
        Ok(Some(StudyFiles::unmarked(paths, &self.input.options(true), &is_result)?))
    }
}
