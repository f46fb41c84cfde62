//! Follows a stream's points for the option `unknown`.
//!
//! Like a recording, it stores facts only: some labelled points, the last points, and those that it last studied.
//! The standard and the watch are made from those when first needed.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::spread_through;
use crate::features::{Features, Standard};
use crate::ledger::Lesson;
use crate::matrix::evenly;
use crate::novelty::{Finding, Watch};
use crate::pipeline::tape::{StoredTape, Tape};
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::snapshot::{Sections, Stored, are_coordinates, is_count};
use crate::{Config, SnapshotError};

/// The most labelled points, and the most on a tape; fewer, if they would hold more values than this.
const LABELLED: usize = 512;
const TAPED: usize = 1024;
const VALUES: usize = 1 << 17;
const FEWEST: usize = 32;
/// The fewest new points for which it studies again.
const FIRST_STUDY: u64 = 8;

/// A class, and a point.
type Example = (usize, Vec<f64>);

#[derive(Clone, Debug)]
pub(super) struct Monitor {
    /// Every `stride`th point is a frame, and `phase` have passed since the last.
    stride: usize,
    phase: usize,
    /// By class, and those that are too few to be worth a new standard yet.
    labelled: Vec<Lesson>,
    late: Vec<Example>,
    /// The last frames, and the row of each.
    history: Tape,
    rows: VecDeque<u64>,
    study: Arc<Tape>,
    /// The watch has run since a little before this clock.
    anchor: u64,
    standard: Arc<OnceLock<Option<Standard>>>,
    watch: Option<(Watch, Finding)>,
}

#[derive(Serialize, Deserialize)]
struct StoredMonitor {
    phase: usize,
    /// Each class, and its points.
    labelled: Vec<(usize, Vec<f64>)>,
    late: Vec<Example>,
    history: StoredTape,
    rows: VecDeque<u64>,
    study: StoredTape,
    anchor: u64,
}

impl Stored for StoredMonitor {
    const TAG: &'static str = "monitor";
    const VERSION: u32 = 1;
}

fn room(most: usize, width: usize) -> usize {
    (VALUES / width.max(1)).clamp(FEWEST, most)
}

impl Monitor {
    /// `None` unless the options ask for one.
    pub(super) fn new(config: &Config, features: &Features) -> Option<Self> {
        config.unknown()?;
        let tape = Tape::new(features.width(), room(TAPED, features.width()), 0);
        Some(Self {
            stride: Standard::stride(config),
            phase: 0,
            labelled: Vec::new(),
            late: Vec::new(),
            history: tape.clone(),
            rows: VecDeque::new(),
            study: tape.into(),
            anchor: 0,
            standard: Arc::default(),
            watch: None,
        })
    }

    /// In points.
    pub(super) fn memory_bound(width: usize, classes: usize) -> usize {
        2 * room(LABELLED, width) + 4 * room(TAPED, width) + 4 * classes
    }

    /// How many labelled points it can use.
    pub(super) fn room(&self) -> usize {
        room(LABELLED, self.history.columns)
    }

    /// Takes labelled points as they came, which a learner may not keep.
    pub(super) fn label(&mut self, points: Rows<'_>, class: usize, config: &Config) {
        self.late.extend((0..points.len).map(|at| (class, points.row(at).to_vec())));
        let is_due = 8 * self.late.len() >= self.labelled.iter().map(|own| own.rows.len()).sum()
            || self.labelled.iter().all(|own| own.class != class);
        if is_due {
            self.revise(config, |_| ());
        }
    }

    pub(super) fn unlabel(&mut self, points: Rows<'_>, class: usize, config: &Config) {
        self.revise(config, |all| {
            for example in (0..points.len).map(|at| (class, points.row(at).to_vec())) {
                all.iter().position(|own| *own == example).map(|place| all.remove(place));
            }
        });
    }

    pub(super) fn regroup(&mut self, places: &Places, config: &Config) {
        self.revise(config, |all| {
            all.retain_mut(|(class, _)| places[*class].map(|place| *class = place).is_some())
        });
    }

    /// Makes a `change` to all the labelled points, and heeds them from now on.
    pub(super) fn revise(&mut self, config: &Config, change: impl FnOnce(&mut Vec<Example>)) {
        let examples = |own: &Lesson| {
            Vec::from_iter((0..own.rows.len()).map(|at| (own.class, own.points().row(at).to_vec())))
        };
        let mut all = Vec::from_iter(self.labelled.iter().flat_map(examples).chain(self.late.drain(..)));
        change(&mut all);
        all.sort_by_key(|&(class, _)| class);
        // The largest classes lose points from all through them, so that early labels still count.
        let (classes, room) = (Vec::from_iter(all.chunk_by(|a, b| a.0 == b.0)), self.room());
        let total = |each: usize| classes.iter().map(|own| own.len().min(each)).sum::<usize>();
        let each = (1..=room).take_while(|&each| total(each) <= room).last().unwrap_or(1);
        let lesson =
            |own: &[Example]| Lesson::of_points(own[0].0, evenly(own.len(), each).map(|at| (0, &own[at].1)));
        self.take_labelled(classes.iter().copied().map(lesson).collect(), config);
    }

    pub(super) fn take_labelled(&mut self, labelled: Vec<Lesson>, config: &Config) {
        self.labelled = labelled;
        self.refit(!config.freeze());
    }

    fn refit(&mut self, studies: bool) {
        if studies {
            self.study = self.study.continued_by(&self.history).into();
        }
        (self.standard, self.watch, self.anchor) = (Arc::default(), None, self.history.end);
    }

    pub(super) fn standard(&self, config: &Config, features: &Features) -> Option<&Standard> {
        let make = || {
            let runs = self.study.runs(0).filter(|run| !run.is_empty()).map(|run| self.study.rows(run));
            Standard::new(config, features, &self.labelled, &Vec::from_iter(runs))
        };
        self.standard.get_or_init(make).as_ref()
    }

    /// Moves past the point of a row, and says how the stream then stands. If it `teaches`, it may be studied.
    pub(super) fn pass(
        &mut self,
        (row, point): (u64, Rows<'_>),
        teaches: bool,
        config: &Config,
        features: &Features,
    ) -> Option<Finding> {
        let is_frame = self.phase == 0;
        self.phase = (self.phase + 1) % self.stride;
        if is_frame {
            self.history.push(point);
            self.rows.push_back(row);
            self.rows.drain(..self.rows.len() - self.history.len());
        }
        let finding = self.follow(is_frame, config, features);
        let (now, capacity) = (self.history.end, self.history.capacity as u64);
        // A frozen model that cannot judge yet may still learn how.
        let studies = teaches || finding.is_none() && !self.labelled.is_empty();
        if is_frame
            && studies
            && now - self.study.end >= (self.study.len() as u64).clamp(FIRST_STUDY, capacity)
        {
            self.refit(true);
        } else if now - self.anchor >= capacity / 2 {
            (self.watch, self.anchor) = (None, now);
        }
        finding
    }

    /// Brings the watch up to the last frame: by that one if it `is_new`, or from the tape if there is no watch.
    fn follow(&mut self, is_new: bool, config: &Config, features: &Features) -> Option<Finding> {
        let (before, tape) = (self.watch.take(), &self.history);
        let standard = self.standard(config, features)?;
        let (mut watch, from) = match before {
            Some((watch, finding)) if !is_new => return Some(self.watch.insert((watch, finding)).1),
            Some((watch, _)) => (watch, tape.end - 1),
            None => {
                let warm_up = standard.norms.memory().min(tape.capacity / 2);
                (Watch::default(), self.anchor.saturating_sub(warm_up as u64).max(tape.first))
            }
        };
        standard
            .frames(tape.rows(from..tape.end))
            .rows()
            .for_each(|frame| watch.push(&standard.norms, frame));
        let finding = watch.finding(&standard.norms);
        Some(self.watch.insert((watch, finding)).1)
    }

    /// Frames start afresh. The state may well have lasted through the break, so the watch goes on.
    pub(super) fn interrupt(&mut self) {
        self.history.interrupt();
        self.phase = 0;
    }

    /// For another stream.
    pub(super) fn restart(&mut self) {
        self.history = Tape::new(self.history.columns, self.history.capacity, self.history.end);
        (self.rows, self.watch, self.anchor) = (VecDeque::new(), None, self.history.end);
    }

    /// A few of the frames of these rows, spread evenly.
    pub(super) fn sample(&self, rows: &RangeInclusive<u64>) -> Lesson {
        let first = self.rows.partition_point(|row| row < rows.start());
        let count = self.rows.range(first..).take_while(|row| rows.contains(row)).count();
        let point = |at: usize| {
            let clock = self.history.first + (first + at) as u64;
            (self.rows[first + at], self.history.rows(clock..clock + 1).to_vec())
        };
        Lesson::of_points(0, spread_through(count).map(point))
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        sections.put(&StoredMonitor {
            phase: self.phase,
            labelled: self.labelled.iter().map(|own| (own.class, own.values.to_vec())).collect(),
            late: self.late.clone(),
            history: self.history.save(),
            rows: self.rows.clone(),
            study: self.study.save(),
            anchor: self.anchor,
        });
    }

    /// Says whether there was a section. Snapshots of format 2 have none.
    pub(super) fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<bool, SnapshotError> {
        let Some(stored) = sections.take_optional()? else { return Ok(false) };
        self.fill(stored, classes).map(|()| true).ok_or_else(StoredMonitor::invalid)
    }

    fn fill(&mut self, stored: StoredMonitor, classes: usize) -> Option<()> {
        let StoredMonitor { phase, labelled, late, history, rows, study, anchor } = stored;
        (self.history, self.study) = (self.history.restored(history)?, self.study.restored(study)?.into());
        let (width, now) = (self.history.columns, self.history.end);
        let are_points = |values: &Vec<f64>| {
            (1..=LABELLED).contains(&(values.len() / width))
                && values.len().is_multiple_of(width)
                && are_coordinates(values)
        };
        let is_sound = phase < self.stride
            && labelled.is_sorted_by(|a, b| a.0 < b.0)
            && labelled.iter().all(|(class, values)| *class < classes && are_points(values))
            && late.len() <= LABELLED
            && late
                .iter()
                .all(|(class, point)| *class < classes && point.len() == width && are_coordinates(point))
            && rows.len() == self.history.len()
            && rows.iter().all(|&row| is_count(row))
            && [&self.history, &*self.study]
                .iter()
                .all(|tape| !tape.rows(tape.first..tape.end).has_missing())
            && self.study.end.max(anchor) <= now;
        let lesson = |(class, values): (usize, Vec<f64>)| {
            Lesson::of_points(class, values.chunks(width).map(|own| (0, own)))
        };
        self.labelled = labelled.into_iter().map(lesson).collect();
        (self.phase, self.late, self.rows, self.anchor) = (phase, late, rows, anchor);
        is_sound.then_some(())
    }
}
