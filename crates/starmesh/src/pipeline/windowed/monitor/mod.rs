//! Follows a stream's points for the option `unknown`.
//!
//! Like a recording, it stores facts only: some labelled points, the last points, and those that it last studied.
//! The reference and the detector are made from those when first needed.

mod stored;

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::spread_through;
use crate::Config;
use crate::frames::window::Features;
use crate::labels::Example;
use crate::matrix::{evenly, fair_share};
use crate::novelty::{Detector, Finding, Reference};
use crate::pipeline::buffer::RowBuffer;
use crate::regrouping::Places;
use crate::rows::Rows;

/// The most labelled points, and the most in a buffer; fewer, if they would hold more values than this.
const LABELLED: usize = 512;
const TAPED: usize = 1024;
const VALUES: usize = 1 << 17;
const FEWEST: usize = 32;
/// The fewest new points for which it studies again.
const FIRST_STUDY: u64 = 8;
/// The largest share of unknown frames among those that renew a full study.
const CALM: f64 = 0.1;
/// Labelled points are one if they differ by less than this share of the range of all.
const ROUNDING: f64 = 1e-3;

/// A class, and a point.
type LabelledPoint = (usize, Vec<f64>);

#[derive(Clone, Debug)]
pub(super) struct Monitor {
    /// Every `stride`th point is a frame, and `phase` have passed since the last.
    stride: usize,
    phase: usize,
    /// By class, and those that are too few to be worth a new reference yet.
    labelled: Vec<Example>,
    late: Vec<LabelledPoint>,
    /// The last frames, and the row of each.
    history: RowBuffer,
    rows: VecDeque<u64>,
    study: Arc<RowBuffer>,
    /// The detector has run since a little before this clock.
    anchor: u64,
    reference: Arc<OnceLock<Option<Reference>>>,
    detector: Option<(Detector, Finding)>,
}

fn room(most: usize, width: usize) -> usize {
    (VALUES / width.max(1)).clamp(FEWEST, most)
}

impl Monitor {
    /// `None` unless the options ask for one.
    pub(super) fn new(config: &Config, features: &Features) -> Option<Self> {
        config.unknown()?;
        let buffer = RowBuffer::new(features.width(), room(TAPED, features.width()), 0);
        Some(Self {
            stride: Reference::stride(config),
            phase: 0,
            labelled: Vec::new(),
            late: Vec::new(),
            history: buffer.clone(),
            rows: VecDeque::new(),
            study: buffer.into(),
            anchor: 0,
            reference: Arc::default(),
            detector: None,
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
            // Those that came through the learner were rounded to single precision.
            let range =
                |at: usize| all.iter().map(|(_, own)| (own[at] - all[0].1[at]).abs()).fold(0.0, f64::max);
            let slack = Vec::from_iter((0..points.width).map(|at| ROUNDING * range(at)));
            for point in (0..points.len).map(|at| points.row(at).to_vec()) {
                let is_it = |own: &[f64]| (0..own.len()).all(|at| (own[at] - point[at]).abs() <= slack[at]);
                all.iter().position(|own| own.0 == class && is_it(&own.1)).map(|place| all.remove(place));
            }
        });
    }

    pub(super) fn regroup(&mut self, places: &Places, config: &Config) {
        self.revise(config, |all| {
            all.retain_mut(|(class, _)| places[*class].map(|place| *class = place).is_some())
        });
    }

    /// Makes a `change` to all the labelled points, and heeds them from now on.
    pub(super) fn revise(&mut self, config: &Config, change: impl FnOnce(&mut Vec<LabelledPoint>)) {
        let points = |own: &Example| {
            Vec::from_iter((0..own.rows.len()).map(|at| (own.class, own.points().row(at).to_vec())))
        };
        let mut all = Vec::from_iter(self.labelled.iter().flat_map(points).chain(self.late.drain(..)));
        change(&mut all);
        all.sort_by_cached_key(|&(class, _)| class);
        // The largest classes lose points from all through them, so that early labels still count.
        let classes = Vec::from_iter(all.chunk_by(|a, b| a.0 == b.0));
        let each = fair_share(classes.iter().map(|own| own.len()), self.room());
        let example = |own: &[LabelledPoint]| {
            Example::of_points(own[0].0, evenly(own.len(), each).map(|at| (0, &own[at].1)))
        };
        self.labelled = classes.iter().copied().map(example).collect();
        self.refit(!config.freeze() && self.has_room_to_study());
    }

    /// Whether the new frames would push none out of the study.
    fn has_room_to_study(&self) -> bool {
        self.study.len() as u64 + (self.history.end - self.study.end) <= self.history.capacity as u64
    }

    /// Whether few of the last frames are unknown. Only then may they take the place of those that were
    /// studied, or a fault that lasts would become the measure of what is usual.
    fn is_calm(&self, config: &Config, features: &Features) -> bool {
        self.reference(config, features).is_none_or(|reference| {
            let (buffer, mut detector) = (&self.history, Detector::default());
            let is_unknown = |frame: &&[f32]| {
                detector.push(&reference.norms, frame);
                detector.is_raised()
            };
            let frames = reference.frames(buffer.rows(buffer.first..buffer.end));
            frames.rows().filter(is_unknown).count() as f64 <= CALM * buffer.len() as f64
        })
    }

    fn refit(&mut self, studies: bool) {
        if studies {
            self.study = self.study.continued_by(&self.history).into();
        }
        (self.reference, self.detector, self.anchor) = (Arc::default(), None, self.history.end);
    }

    pub(super) fn reference(&self, config: &Config, features: &Features) -> Option<&Reference> {
        let make = || {
            let runs = self.study.runs(0).filter(|run| !run.is_empty()).map(|run| self.study.rows(run));
            Reference::new(config, features, &self.labelled, &Vec::from_iter(runs))
        };
        self.reference.get_or_init(make).as_ref()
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
        let is_due = is_frame
            && studies
            && now - self.study.end >= (self.study.len() as u64).clamp(FIRST_STUDY, capacity);
        let is_stale = now - self.anchor >= capacity / 2;
        if is_due && (self.has_room_to_study() || is_stale && self.is_calm(config, features)) {
            self.refit(true);
        } else if is_stale {
            (self.detector, self.anchor) = (None, now);
        }
        finding
    }

    /// Brings the detector up to the last frame: by that one if it `is_new`, or from the buffer if there is no detector.
    fn follow(&mut self, is_new: bool, config: &Config, features: &Features) -> Option<Finding> {
        let (before, buffer) = (self.detector.take(), &self.history);
        let reference = self.reference(config, features)?;
        let (mut detector, from) = match before {
            Some((detector, finding)) if !is_new => return Some(self.detector.insert((detector, finding)).1),
            Some((detector, _)) => (detector, buffer.end - 1),
            None => {
                let warm_up = reference.norms.memory().min(buffer.capacity / 2);
                (Detector::default(), self.anchor.saturating_sub(warm_up as u64).max(buffer.first))
            }
        };
        reference
            .frames(buffer.rows(from..buffer.end))
            .rows()
            .for_each(|frame| detector.push(&reference.norms, frame));
        let finding = detector.finding(&reference.norms);
        Some(self.detector.insert((detector, finding)).1)
    }

    /// Frames start afresh. The state may well have lasted through the break, so the detector goes on.
    pub(super) fn interrupt(&mut self) {
        self.history.interrupt();
        self.phase = 0;
    }

    /// For another stream.
    pub(super) fn restart(&mut self) {
        self.history = RowBuffer::new(self.history.columns, self.history.capacity, self.history.end);
        (self.rows, self.detector, self.anchor) = (VecDeque::new(), None, self.history.end);
    }

    /// A few of the frames of these rows, spread evenly.
    pub(super) fn sample(&self, rows: &RangeInclusive<u64>) -> Example {
        let first = self.rows.partition_point(|row| row < rows.start());
        let count = self.rows.range(first..).take_while(|row| rows.contains(row)).count();
        let point = |at: usize| {
            let clock = self.history.first + (first + at) as u64;
            (self.rows[first + at], self.history.rows(clock..clock + 1).to_vec())
        };
        Example::of_points(0, spread_through(count).map(point))
    }
}
