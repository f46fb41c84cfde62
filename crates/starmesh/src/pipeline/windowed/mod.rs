//! A window of a given length, or none, in front of any learner.

mod centred;
mod judging;
mod methods;
mod monitor;
mod origin;
mod range;
mod recent;
mod schedule;
mod sliding;
mod teaching;

use std::ops::RangeInclusive;
use std::sync::Arc;

use monitor::Monitor;
use range::OpenRange;
pub(crate) use range::spread_through;
use recent::Recent;
use schedule::Schedule;
use sliding::Role;

use super::{Call, Pipeline, Tag};
use crate::frames::window::{Features, Scale};
use crate::labels::Example;
use crate::limits::{LEDGER_BYTES, are_coordinates, is_count};
use crate::novelty::likeness::Summary;
use crate::novelty::states::States;
use crate::pipeline::windowed::centred::{Centred, Context, Continuity};
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::snapshot::Sections;
use crate::verdicts::Verdicts;
use crate::{Config, Result, SnapshotError, Warning};

#[derive(Clone, Debug)]
pub(super) struct Windowed {
    features: Features,
    /// Copied when it is first changed, so that predictions and new keys can borrow it.
    learner: Arc<Centred>,
    monitor: Option<Box<Monitor>>,
    schedule: Schedule,
    recent: Recent,
    range: Option<OpenRange>,
}

pub(super) fn memory_bound(config: &Config, columns: usize, classes: usize) -> f64 {
    let width = Features::width_for(config, columns);
    let (point, range) = (8.0 * (width as f64 + 1.0), range::LABELS as f64);
    let window = 8.0 * (columns as f64 + 8.0) * (config.window().unwrap_or(1) as f64 + 32.0);
    // Asked points have a budget of their own, as large as that of the recent ones.
    let kept = (2.0 * recent::budget(config, width) as f64 + 2.0 * range + 1.0) * (point + 32.0);
    let ledger = LEDGER_BYTES as f64 + range * point;
    let watched = config
        .unknown()
        .map_or(0, |_| Monitor::memory_bound(width, classes) + States::MOST_SAMPLES * range::LABELS);
    window + kept + ledger + methods::memory_bound(config, width, classes) + watched as f64 * point
}

impl Windowed {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        let features = Features::new(config, columns);
        let width = features.width();
        let (learner, recent) = (Centred::new(config, width).into(), Recent::new(config, width));
        let monitor = Monitor::new(config, &features).map(Box::new);
        Self { features, learner, monitor, schedule: Schedule::default(), recent, range: None }
    }

    fn context<'a, 'b: 'a>(&'a self, call: &Call<'b>) -> Context<'a> {
        Context { config: call.config, factors: self.features.scale.factors(), threads: call.threads }
    }

    /// The learner, to be changed, and what its calls need.
    fn learner<'a, 'b: 'a>(&'a mut self, call: &Call<'b>) -> (&'a mut Centred, Context<'a>) {
        let factors = self.features.scale.factors();
        (Arc::make_mut(&mut self.learner), Context { config: call.config, factors, threads: call.threads })
    }

    /// A copy without the recent points, which only late labels need.
    fn without_recent(&self) -> Self {
        let Self { features, learner, monitor, schedule, range, .. } = self;
        Self {
            features: features.clone(),
            learner: learner.clone(),
            monitor: monitor.clone(),
            schedule: schedule.clone(),
            recent: Recent::none(),
            range: range.clone(),
        }
    }
}

impl Pipeline for Windowed {
    fn columns(&self) -> usize {
        self.features.columns()
    }

    fn point_width(&self) -> usize {
        self.features.width()
    }

    fn point_span(&self) -> usize {
        self.features.span()
    }

    fn observe(&mut self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts) {
        self.close_range(false, call);
        if call.config.freeze() && self.learner.continuity() == Continuity::Running {
            self.learner(call).0.stop_time();
        }
        self.slide(rows, if call.config.freeze() { Role::Query } else { Role::Unlabelled }, call, out);
    }

    fn observe_labelled(&mut self, row: Rows<'_>, tag: Tag, call: &mut Call<'_>) {
        self.close_range(false, call);
        self.slide(row, Role::Labelled(tag), call, &mut Verdicts::default());
    }

    /// Rows of a marked range shape the graph as unlabelled ones do. Its labels follow when it ends.
    fn observe_marked(&mut self, rows: Rows<'_>, tag: Tag, call: &mut Call<'_>) {
        if self.open_range() != Some(tag) {
            self.close_range(false, call);
            self.range = Some(OpenRange::new(tag, call.row, self.features.span()));
        }
        self.slide(rows, Role::Unlabelled, call, &mut Verdicts::default());
        if self.features.is_full() {
            self.schedule.hold_class(tag.class, call.classes);
        }
    }

    fn predict(&self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts) {
        let mut copy = self.without_recent();
        copy.close_range(false, call);
        if call.config.freeze() {
            return copy.observe(rows, call, out);
        }
        for index in 0..rows.len {
            // A row counts toward its own scale, as it would if observed, but not toward the next one's.
            let is_undone = copy.features.is_full() && index + 1 < rows.len;
            let before = is_undone.then(|| (copy.features.scale.clone(), copy.learner.clone()));
            copy.slide(rows.row(index), Role::Query, call, out);
            if let Some(before) = before {
                (copy.features.scale, copy.learner) = before;
            }
        }
    }

    fn open_range(&self) -> Option<Tag> {
        self.range.as_ref().map(|range| range.tag)
    }

    #[inline]
    fn close_range(&mut self, if_ready: bool, call: &mut Call<'_>) {
        if let Some(range) = self.range.take_if(|range| !if_ready || range.has_points()) {
            self.learn_range(&range, call);
        }
    }

    fn check_kept(&self, rows: &RangeInclusive<u64>, is_range: bool) -> Result<()> {
        let first = *rows.start();
        if self.awaits_window(first) || !is_range && self.recent.asked().any(|row| row == first) {
            return Ok(());
        }
        self.recent.place_of(first).map(drop)
    }

    fn teach(&mut self, rows: RangeInclusive<u64>, is_range: bool, tag: Tag, call: &mut Call<'_>) {
        if !(is_range && self.teach_inside(&rows, tag, call)) {
            self.teach_row(*rows.end(), tag, call);
        }
        self.monitor.iter_mut().for_each(|own| own.revise(call.config, |_| ()));
        self.recent.settle(rows);
    }

    fn learn(&mut self, example: &Example, call: &mut Call<'_>) {
        let (learner, context) = self.learner(call);
        learner.untimed(example.points(), example.class, context);
        self.monitor.iter_mut().for_each(|own| own.label(example.points(), example.class, call.config));
    }

    fn learn_now(&mut self, example: &Example, call: &mut Call<'_>) {
        self.learn(example, call);
        self.monitor.iter_mut().for_each(|own| own.revise(call.config, |_| ()));
        self.answer_again(call);
    }

    fn unlearn(&mut self, example: &Example, call: &mut Call<'_>) {
        let (learner, context) = self.learner(call);
        learner.unlabel(example.points(), example.class, context);
        self.monitor.iter_mut().for_each(|own| own.unlabel(example.points(), example.class, call.config));
        self.answer_again(call);
    }

    fn doubts(&self, example: &Example) -> bool {
        self.learner.doubts(example.points(), example.class, self.features.scale.factors())
    }

    fn abandon(&mut self, id: u64) {
        self.range.take_if(|range| range.tag.id == id);
        self.schedule.waiting.retain(|tag| tag.id != id);
    }

    fn regroup(&mut self, places: &Places, call: &mut Call<'_>) {
        self.learner(call).0.regroup(places);
        self.monitor.iter_mut().for_each(|own| own.regroup(places, call.config));
        self.range = self.range.take().and_then(|range| range.regrouped(places));
        self.schedule.regroup(places);
        self.answer_again(call);
    }

    fn interrupt(&mut self, call: &mut Call<'_>) {
        self.close_range(false, call);
        // Rows too few to fill a window still need a point for their labels, now or later.
        if self.features.pad_window() {
            self.make_first_point(call.row, call, &mut Vec::new());
        }
        self.features.empty_window();
        if self.learner.continuity() != Continuity::Interrupted {
            let (learner, context) = self.learner(call);
            learner.forget_recent(context);
        }
        self.monitor.as_deref_mut().map(Monitor::interrupt);
        self.schedule = Schedule::starting_at(call.row);
    }

    fn restart(&mut self, call: &mut Call<'_>) {
        self.interrupt(call);
        (self.schedule, self.recent) = (Schedule::default(), Recent::new(call.config, self.features.width()));
        self.monitor.as_deref_mut().map(Monitor::restart);
    }

    fn judge_anew(&mut self, examples: &[Example], call: &mut Call<'_>) {
        self.monitor = match (self.monitor.take(), Monitor::new(call.config, &self.features)) {
            (_, None) => None,
            (Some(kept), _) => Some(kept),
            (None, Some(mut fresh)) => {
                // The learner has the labels of a parent and of other keys too, unless it had to fold its points.
                let kept = self.learner.labelled(self.features.scale.factors(), fresh.room());
                let known = if kept.is_empty() { examples } else { &kept };
                known.iter().for_each(|example| fresh.label(example.points(), example.class, call.config));
                Some(fresh.into())
            }
        };
        self.monitor.iter_mut().for_each(|own| own.revise(call.config, |_| ()));
        self.answer_again(call);
    }

    fn piece(&self) -> usize {
        self.features.piece()
    }

    fn sample(&self, rows: RangeInclusive<u64>) -> Option<Example> {
        Some(self.monitor.as_ref()?.sample(&rows))
    }

    fn is_sample(&self, sample: &Example) -> bool {
        (1..=range::LABELS).contains(&sample.rows.len())
            && sample.rows.iter().all(|&row| is_count(row))
            && sample.values.len() == sample.rows.len() * self.point_width()
            && are_coordinates(&sample.values)
    }

    fn summary(&self, sample: &Example, config: &Config) -> Option<Summary> {
        Some(self.monitor.as_ref()?.reference(config, &self.features)?.summary(sample, self.features.span()))
    }

    fn class_summaries(&self, config: &Config) -> &[Summary] {
        self.monitor
            .as_ref()
            .and_then(|own| own.reference(config, &self.features))
            .map_or(&[], |own| &own.summaries)
    }

    fn oldest_kept(&self) -> Option<u64> {
        self.recent.oldest()
    }

    fn asked(&self) -> Vec<u64> {
        self.recent.asked().collect()
    }

    fn warnings(&self) -> Vec<Warning> {
        self.learner.warnings()
    }

    fn scale(&self) -> Option<&Scale> {
        Some(&self.features.scale)
    }

    fn scale_mut(&mut self) -> Option<&mut Scale> {
        Some(&mut self.features.scale)
    }

    fn save(&self, sections: &mut Sections) {
        self.features.save(sections);
        self.schedule.save(sections);
        self.recent.save(sections);
        self.range.iter().for_each(|range| range.save(sections));
        self.monitor.iter().for_each(|monitor| monitor.save(sections));
        self.learner.save(sections);
    }

    fn restore(&mut self, sections: &mut Sections, call: &Call<'_>) -> Result<(), SnapshotError> {
        let (width, classes) = (self.features.width(), call.classes);
        self.features.restore(sections)?;
        self.schedule = Schedule::restore(sections, classes, self.features.columns())?;
        self.recent.restore(sections, call.row)?;
        self.range = OpenRange::restore(sections, width, classes)?;
        self.monitor.iter_mut().try_for_each(|monitor| monitor.restore(sections, call.config, classes))?;
        Arc::make_mut(&mut self.learner).restore(sections, call.config, classes)
    }
}
