//! One stream of rows, labelled whole.

use std::num::NonZeroUsize;

use starmesh::study::Study;
use starmesh::{Basis, Propagator, Warning};
use starmesh_driver::{
    Answered, Digest, Keys, Marks, Models, Origin, Reporting, Results, Settings, StateFile, Table, Track,
    describe_input,
};

use super::Propagate;
use super::summary::Totals;
use crate::args::without_late_labels;
use crate::console::Console;
use crate::failure::Result;
use crate::{advice, opening, state};

impl Propagate {
    pub(super) fn label_whole(mut self) -> Result {
        self.input.are_kept = self.state.is_some();
        let to = self.destinations();
        to.check(self.input.paths(), [].into_iter())?;
        let (given, for_stream) = match self.state {
            Some(_) => self.model.given.split_for_handover(),
            None => (self.model.given.clone(), Settings::default()),
        };
        // Bad options are told before any input is awaited, when it may yet turn out to be a recording.
        let if_recording = given.clone().for_recording();
        Propagator::new(given.provisional())
            .or_else(|error| Propagator::new(if_recording.provisional()).or(Err(error)))?;
        for_stream.provisional().build()?;
        let state = self.claim_state()?;

        let needs_rate = self.model.given.needs_rate()
            || self.summary.is_some()
            || self.report.is_some()
            || self.events_format.is_some();
        let mut source =
            opening::open(&self.input, None, self.input.options(given.is_windowed()), needs_rate)?;
        let console = self.output.console();
        let for_stream = without_late_labels(opening::suited(&for_stream, &mut source));
        let chooses_solver = self.solver.is_some() || !self.priors.is_empty();
        let settings = if chooses_solver { given } else { opening::suited(&given, &mut source) };
        source.stream_mut().set_windowed(settings.is_windowed());
        let rate = source.stream().rate();
        let options = settings.at_rate(rate.or((source.width() == 0).then_some(1.0)))?;
        opening::tell_lengths(&settings, &options, &source, &console);
        let names = source.feature_names().unwrap_or_default();
        let propagator = Propagator::new(&options)?.solver(self.solver.unwrap_or_default());
        let propagator =
            propagator.priors(self.priors.clone()).threads(self.threads.map_or(1, NonZeroUsize::get));
        let mut propagator = describe_input(propagator, &names, source.stream().sound_rate());
        let background = self.input.background().filter(|_| settings.window_is_auto());
        propagator = background.into_iter().fold(propagator, Propagator::background);
        let is_all_auto = settings.window_is_auto() && (state.is_none() || for_stream.window_is_auto());

        self.input.choose_missing(&mut source, is_all_auto)?;
        if !is_all_auto {
            opening::check_background(&self.input, &source, [])?;
        }
        let mut table = opening::read_all(&mut source, settings.get("unknown"), &console)?;
        let (origin, are_ranges) = (self.input.origin(&source), source.labels_are_ranges());
        let reporting = Reporting::new(&options, &names, source.checkpoint().background());
        let (track_names, mut tracks) = (source.stream().tracks(), Vec::new());
        for number in 0..track_names.len().max(1) {
            table.turn_to(number);
            if !is_all_auto && !table.is_empty() {
                self.input.check_background(table.classes().iter().map(String::as_str))?;
            }
            let classes = table.classes_with(background, settings.get("unknown"));
            tracks.push(Track {
                name: track_names.get(number).cloned(),
                classes,
                reporting: reporting.clone(),
            });
        }
        let mut results = Results::open(&to, &self.title(), &origin, origin.stream.key_column(), &tracks)?;
        results.doubt_of_bin().inspect(|doubt| console.notice(doubt));
        let mut out = self.output.finished()?;

        let keys = self.input.keys(&source)?.unwrap_or(Keys::None);
        // Bouts mean nothing in a table whose rows are in no order.
        let has_bouts = settings.is_windowed() || settings.get("hold").is_some() || to.has_digests();
        let (mut answers, mut digests) = (Vec::new(), Vec::new());
        for (number, track) in tracks.iter().enumerate() {
            table.turn_to(number);
            let (marks, propagator) = (table.marks(are_ranges), propagator.clone());
            let answered =
                table.propagate(propagator.progress(console.measure("labelling")), &marks, keys)?;
            let digest =
                || Digest::new(&table, &marks, &answered, origin.clone(), &track.classes, &reporting);
            digests.extend(has_bouts.then(digest));
            answers.push(answered);
        }
        if let Some(digest) = digests.first() {
            to.check(self.input.paths(), digest.ethograms.iter().map(|ethogram| &*ethogram.key))?;
            results.add(&Vec::from_iter(&digests))?;
        }
        results.finish()?;
        if let Some(mut writer) = out.writer(origin.passed.iter().map(String::as_str), track_names) {
            console.wait("writing");
            table.write(&Vec::from_iter(&answers), &mut writer)?;
            writer.flush()?;
        }
        out.finish()?;
        if let Some(file) = state {
            console.wait("making the state");
            let mut models = Models::of(&for_stream, keys)?;
            if !table.is_empty() {
                models.settle(rate)?;
            }
            opening::introduce(&mut models, &self.input, &source)?;
            save(&file, models, (&table, &table.marks(are_ranges), &origin), propagator)?;
        }
        for (number, (track, answered)) in tracks.iter().zip(&answers).enumerate() {
            answered.chosen(&names).inspect(|chosen| console.notice(advice::chose(None, chosen)));
            warn(answered, track, !table.classes().is_empty(), &console);
            let mut totals = Totals::new(track);
            digests.get(number).inspect(|digest| totals.add(digest));
            totals.table().inspect(|totals| console.notice(totals));
        }
        Ok(())
    }
}

/// Saves `models` once they have had the rows. The state of one recording serves `--from` as a study's does.
fn save(
    file: &StateFile,
    mut models: Models,
    (table, marks, origin): (&Table, &Marks, &Origin),
    propagator: Propagator,
) -> Result {
    table.replay(marks, &mut models)?;
    if models.keys() == Keys::None && !marks.runs.is_empty() {
        let mut study = Study::new(propagator.ranges(marks.are_ranges));
        study.add(&table.recording(marks, origin)?)?;
        models.carry(&study);
    }
    state::save(file, &mut models, &origin.stream)
}

fn warn(answered: &Answered, track: &Track, has_classes: bool, console: &Console) {
    let whose = advice::whose(track.name.as_deref(), None);
    // The source speaks of look-alike classes itself.
    let warnings =
        answered.warnings().iter().filter(|warning| !matches!(warning, Warning::LookalikeClasses(..)));
    warnings.for_each(|warning| console.notice(format_args!("{whose}{}", advice::worded(warning))));
    let unanswered = answered.stretches().filter(|(_, answer)| answer.basis() == Basis::None);
    let unanswered: usize = unanswered.map(|(places, _)| places.len()).sum();
    if unanswered > 0 && has_classes {
        console.notice(format_args!(
            "{whose}no answer for {unanswered} of the rows: they have no value, or their key has no label or too few rows to fill the window"
        ));
    }
}
