//! Which points fit no class, for the option `unknown`. See `docs/unknown.md`.
//!
//! A point is measured against the labelled points alone, so a state that creeps away is not followed.
//! Unlabelled points add only their steps from one to the next, which show how a state varies but
//! not where it goes.

mod fit;
mod stored;
mod strangers;
mod tails;

pub(crate) use fit::Finding;
pub(crate) use strangers::Strangers;
pub(crate) use tails::{confidence_at, normal_quantile};

use crate::Config;
use crate::regrouping::Places;
use crate::rows::Rows;
use fit::Fit;

/// The most labelled points that are kept, and the most steps; fewer, if they would hold more values than this.
const EXAMPLES: usize = 512;
const STEPS: usize = 128;
const VALUES: usize = 1 << 17;
/// Until there are this many steps the limits are too rough to turn a point away from them.
const OPEN_STEPS: usize = 32;
/// With `drift`, a class's centre moves this share of the way to each point that fits it.
const FOLLOWING: f64 = 0.02;

type Example = (usize, Vec<f64>);

#[derive(Clone, Debug)]
pub(crate) struct Judge {
    width: usize,
    false_alarms: f64,
    /// A step is taken between points this far apart, whose windows do not overlap.
    lag: usize,
    examples: Vec<Example>,
    /// Labelled points that are too few to be worth a new fit yet.
    pending: Vec<Example>,
    /// Differences between residuals, over the square root of two, which vary as a residual does.
    steps: Vec<Vec<f64>>,
    /// The residual that the next step starts from, and how many points ago it was.
    previous: Option<(Vec<f64>, usize)>,
    /// With `drift`, how far each class has moved from its labels.
    moved: Option<Vec<Vec<f64>>>,
    fit: Fit,
}

impl Judge {
    /// `None` unless the options ask for one.
    pub(crate) fn new(config: &Config, width: usize) -> Option<Self> {
        config.unknown().map(|_| Self {
            width,
            false_alarms: config.false_alarms(),
            lag: config.window().unwrap_or(1).div_ceil(config.hop()),
            examples: Vec::new(),
            pending: Vec::new(),
            steps: Vec::new(),
            previous: None,
            moved: config.drift().then(Vec::new),
            fit: Fit::default(),
        })
    }

    pub(crate) fn memory_bound(config: &Config, width: usize, classes: usize) -> f64 {
        let points = 2 * room(EXAMPLES, width) + room(STEPS, width) + 4 * classes + Strangers::MOST;
        config.unknown().map_or(0.0, |_| 8.0 * points as f64 * (width as f64 + 4.0) + 1e5)
    }

    /// How a point stands to its nearest class, if there is one.
    pub(crate) fn assess(&self, point: &[f64]) -> Option<Finding> {
        self.fit.assess(point)
    }

    /// How far each value of a point is from a class, in its deviations.
    pub(crate) fn deviations(&self, point: &[f64], class: usize) -> impl Iterator<Item = f64> {
        self.fit.deviations(point, class)
    }

    /// Whether an unlabelled point could still change anything.
    pub(crate) fn is_learning(&self) -> bool {
        self.moved.is_some() || self.steps.len() < room(STEPS, self.width)
    }

    /// Learns from an unlabelled point that has been assessed.
    pub(crate) fn note(&mut self, point: &[f64], finding: Finding) {
        if finding.is_unknown() && self.steps.len() >= OPEN_STEPS {
            return;
        }
        let residual = self.fit.residual(point, finding.class);
        if let (Some(moved), false) = (&mut self.moved, finding.is_unknown()) {
            moved.resize(moved.len().max(finding.class + 1), vec![0.0; self.width]);
            moved[finding.class].iter_mut().zip(&residual).for_each(|(sum, value)| *sum += FOLLOWING * value);
            self.fit.move_centre(finding.class, &moved[finding.class]);
        }
        match &mut self.previous {
            _ if self.steps.len() == room(STEPS, self.width) => self.previous = None,
            Some((_, age)) if *age < self.lag => *age += 1,
            previous => {
                let step = |(earlier, _): (Vec<f64>, _)| {
                    residual
                        .iter()
                        .zip(earlier)
                        .map(|(a, b)| (a - b) * std::f64::consts::FRAC_1_SQRT_2)
                        .collect()
                };
                let step = previous.replace((residual.clone(), 1)).map(step);
                let is_due = step.is_some() && (self.steps.len() + 1).is_power_of_two();
                self.steps.extend(step);
                if is_due {
                    self.refit();
                }
            }
        }
    }

    pub(crate) fn label(&mut self, points: Rows<'_>, class: usize) {
        self.pending.extend((0..points.len).map(|index| (class, points.row(index).to_vec())));
        if 8 * self.pending.len() >= self.examples.len() || !self.fit.knows(class) {
            self.admit_pending();
        }
    }

    pub(crate) fn unlabel(&mut self, points: Rows<'_>, class: usize) {
        self.examples.append(&mut self.pending);
        for example in (0..points.len).map(|index| (class, points.row(index).to_vec())) {
            self.examples.iter().position(|own| *own == example).map(|place| self.examples.remove(place));
        }
        self.admit_pending();
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        self.examples.append(&mut self.pending);
        self.examples.retain_mut(|(class, _)| places[*class].map(|place| *class = place).is_some());
        if let Some(moved) = &mut self.moved {
            let old = std::mem::take(moved).into_iter().zip(places);
            for (shift, place) in old.filter_map(|(shift, place)| Some((shift, (*place)?))) {
                moved.resize(moved.len().max(place + 1), vec![0.0; self.width]);
                moved[place] = shift;
            }
        }
        self.admit_pending();
    }

    /// No step spans a break.
    pub(crate) fn interrupt(&mut self) {
        self.previous = None;
    }

    fn admit_pending(&mut self) {
        self.examples.append(&mut self.pending);
        let mut counts = vec![0; self.examples.iter().map(|(class, _)| class + 1).max().unwrap_or(0)];
        self.examples.iter().for_each(|(class, _)| counts[*class] += 1);
        // The largest classes lose points from all through them, so that early labels still count.
        let room = room(EXAMPLES, self.width);
        let total = |most: usize| counts.iter().map(|&count: &usize| count.min(most)).sum::<usize>();
        let most = (1..=room).take_while(|&most| total(most) <= room).last().unwrap_or(1);
        let mut seen = vec![0; counts.len()];
        self.examples.retain(|&(class, _)| {
            let (place, kept, count) = (seen[class], counts[class].min(most), counts[class]);
            seen[class] += 1;
            (place * kept + count / 2) / count < ((place + 1) * kept + count / 2) / count
        });
        self.refit();
    }

    /// The fit depends only on what is stored, so a restored judge makes the same one.
    fn refit(&mut self) {
        let steps = &self.steps[..(self.steps.len() + 1).next_power_of_two() / 2];
        self.fit = Fit::new(&self.examples, steps, self.width, self.false_alarms);
        self.moved.iter().flatten().enumerate().for_each(|(class, shift)| self.fit.move_centre(class, shift));
    }
}

fn room(most: usize, width: usize) -> usize {
    (VALUES / width.max(1)).clamp(16, most)
}
