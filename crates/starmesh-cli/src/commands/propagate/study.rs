//! A study, or any input with a saved model: each file labelled by itself.

use std::io;
use std::path::PathBuf;

use starmesh_driver::{Gathered, Labelled, Labeller, Plan, Remarks, Results, Wanted, is_result};
use starmesh_io::{StudyFile, StudyFiles};

use super::Propagate;
use super::summary::Totals;
use crate::args::flag;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::{advice, state};

impl Propagate {
    pub(super) fn label_study(self, StudyFiles { files, notices }: StudyFiles) -> Result {
        let (to, console, plan) = (self.destinations(), self.output.console(), self.plan()?);
        plan.check_destinations(&to, &files, self.input.paths().chain(self.from.as_deref()))?;
        let (state, mut out) = (self.claim_state()?, self.output.finished()?);
        notices.iter().for_each(|notice| console.notice(notice));

        console.wait("learning");
        let mut labeller = Labeller::new(self.gather(&files, &plan, &console)?)?;
        labeller.set_threads(plan.threads / files.len().max(1));
        labeller.chosen().inspect(|chosen| console.notice(advice::chose(None, chosen)));
        labeller.model().warnings().iter().for_each(|warning| console.notice(warning.worded(flag)));
        // One file with a saved model is no study, and has the usual columns.
        let has_keys = self.from.is_none()
            || files.len() > 1
            || self.input.files.first().is_some_and(|path| path != files[0].path());
        let (like, key) = (labeller.first_origin(&files, &plan)?, has_keys.then_some("key"));
        let mut results =
            Results::open(&to, &self.title(), &like, key, labeller.classes(), labeller.reporting())?;
        results.doubt_of_bin().inspect(|doubt| console.notice(doubt));
        if state.is_some() && labeller.gathered().has_lost_marks {
            console
                .error("the state is not saved, since it may lack the marks of a file that cannot be used");
        } else if let Some(file) = state {
            console.wait("making the state");
            file.save(&labeller.gathered().to_bytes()?)
                .map_err(|error| state::unsaved(file.path(), &error))?;
        }

        let mut writer = out.writer(key.into_iter().chain(like.passed.iter().map(String::as_str)));
        let (mut totals, mut remarks) = (Totals::new(labeller.classes()), Remarks::default());
        let (wanted, mut failures) = (Wanted { rows: writer.is_some(), keys: has_keys }, 0);
        console.count("labelling", files.len());
        labeller.label_all(&files, &plan, wanted, |file, labelled| {
            console.advance();
            let labelled: Labelled =
                match labelled.and_then(|labelled| results.check(&labelled.digest).map(|()| labelled)) {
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
            totals.add(&labelled.digest);
            results.add(&labelled.digest)?;
            let written = writer
                .as_mut()
                .map(|writer| labelled.write(writer, has_keys, &like.passed).and_then(|()| writer.flush()));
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
        totals.table().inspect(|totals| console.notice(totals));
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

    fn gather(&self, files: &[StudyFile], plan: &Plan, console: &Console) -> Result<Gathered> {
        let Some(path) = &self.from else {
            let gathered = Gathered::new(&Vec::from_iter(files), plan)?;
            console.notice(format_args!(
                "files in the study: {}, with marks: {}",
                files.len(),
                gathered.marked.len()
            ));
            return Ok(gathered);
        };
        let bytes = std::fs::read(path).map_err(|error| Failure::in_file(path, error))?;
        Gathered::from_bytes(&bytes, &self.model.given).map_err(|error| match error.into() {
            Failure::Data(cause) => Failure::in_file(path, cause),
            failure => failure,
        })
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
