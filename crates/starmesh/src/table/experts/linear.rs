//! Fisher's linear discriminant of the labelled points. It finds the columns that matter, which
//! distances cannot, and averages over labels that are noisy.
//!
//! A few labels show little of how a class varies. The steps between near windows show much more,
//! and need no labels, since near windows mostly share a state.

use serde::{Deserialize, Serialize};

use super::{Expert, Knowledge, Label, Notes, Query, floored, greatest, map, tuning};
use crate::kernel::{PointSet, products, short_dot, vectorised};
use crate::snapshot::{Sections, Stored, require};
use crate::table::scatter::{Scatter, Whitener};

const WIDEST_FULL: usize = 64;
/// A label may wait for the next fit while those that wait are under one in this many.
const PATIENCE: u64 = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct Linear {
    slopes: PointSet,
    offsets: Vec<f32>,
    /// For each column, the range that spikes are cut to.
    bounds: Vec<(f32, f32)>,
    /// The labels since the last fit.
    unfitted: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredLinear {
    slopes: Vec<f32>,
    offsets: Vec<f32>,
    bounds: Vec<(f32, f32)>,
    unfitted: u64,
}

impl Stored for StoredLinear {
    const TAG: &'static str = "linear";
    const VERSION: u32 = 1;
}

/// While it is fitted: the slopes and means, and three matrices of at most 128 columns.
pub(super) fn memory_bound(width: usize, classes: usize) -> usize {
    size_of::<f32>() * (width + 16) * (2 * classes + 200)
}

impl Linear {
    /// Cuts spikes and flattens tails, where one wrong label would move its class's mean far.
    #[inline(always)]
    fn tame(&self, knowledge: &Knowledge, point: &[f32], out: &mut Vec<f32>) {
        let core = if knowledge.metric.steps.is_some() { 1.0 } else { tuning().linear_core };
        out.clear();
        out.extend(point.iter().zip(&self.bounds).map(|(value, &(low, high))| {
            let (middle, radius) = (0.5 * (low + high), 0.5 * (high - low) * core);
            let inner = value.max(middle - radius).min(middle + radius);
            inner + tuning().tail_slope * (value.max(low).min(high) - inner)
        }));
    }

    /// Each class's mean and weight, the scatter about those means, and the labels' worth behind that.
    #[inline(always)]
    fn moments(&self, knowledge: &Knowledge, widest_full: usize) -> (PointSet, Vec<f32>, Scatter, f32) {
        let (labels, width) = (&knowledge.labels, knowledge.metric.width());
        let (mut means, mut totals) = (PointSet::new(width), vec![0.0; labels.classes()]);
        means.resize(labels.classes());
        let (mut within, mut freedom) = (Scatter::new(width, widest_full), 0.0);
        let memory = tuning().linear_memory * labels.classes() as f32;
        let (mut point, mut deviation) = (Vec::new(), Vec::new());
        for (index, label) in labels.iter().enumerate() {
            let age = (labels.given - label.serial) as f32 / memory;
            let weight = label.weight().max(1e-3) * (-age.min(20.0)).exp();
            let (mean, total) = (means.point_mut(label.class()), &mut totals[label.class()]);
            let (share, is_first) = (weight / (*total + weight), *total == 0.0);
            *total += weight;
            knowledge.metric.whitening.undo(labels.points.padded(index), &mut point);
            self.tame(knowledge, &point, &mut deviation);
            for (value, mean) in deviation.iter_mut().zip(mean) {
                *value -= *mean;
                *mean += share * *value;
            }
            if !is_first {
                freedom += weight;
                within.blend(&deviation, 1.0 - share, weight / freedom);
            }
        }
        (means, totals, within, freedom)
    }

    #[inline(always)]
    fn fit(&mut self, knowledge: &Knowledge) {
        let (metric, tuning) = (&knowledge.metric, tuning());
        let steps = metric.steps.as_ref().map(|steps| &steps.scatter);
        self.bounds = metric.bounds();
        let widest_full = if steps.is_some_and(Scatter::is_full) { metric.width() } else { WIDEST_FULL };
        let (means, totals, mut within, freedom) = self.moments(knowledge, widest_full);
        let mut trust = if within.is_full() { 1.0 } else { tuning.independent / metric.width() as f32 };
        let prior = if steps.is_some() { tuning.prior_labels_windows } else { tuning.prior_labels };
        within.shrink(&metric.variances(), prior / (prior + freedom));
        let mut shrinkage = 0.0;
        if let Some(steps) = steps {
            within.mix(steps, tuning.step_share * knowledge.order());
            shrinkage = tuning.step_shrinkage;
            trust /= tuning.step_temperature.powf(1.0 / (1.0 + (freedom / tuning.ample_labels).powi(2)));
        }
        let diagonal: Vec<f32> = (0..metric.width()).map(|column| within.diagonal(column)).collect();
        let mut whitener = Whitener(within.clone());
        within.whiten(&diagonal, shrinkage, &mut whitener);

        // Measured from one class's mean, so that a far origin costs no precision.
        let base = means.point(totals.iter().position(|&total| total > 0.0).unwrap_or(0));
        self.slopes = means.clone();
        for (class, total) in totals.into_iter().enumerate() {
            let slope = self.slopes.point_mut(class);
            slope.iter_mut().zip(base).for_each(|(slope, base)| *slope = trust * (*slope - base));
            whitener.solve(slope);
            let offset = -0.5 * (short_dot(slope, means.point(class)) + short_dot(slope, base));
            self.offsets.push(if total > 0.0 { offset } else { -1e30 });
        }
    }
}

impl Expert for Linear {
    fn name(&self) -> &'static str {
        StoredLinear::TAG
    }

    fn can_validate(&self) -> bool {
        true
    }

    fn prior(&self, knowledge: &Knowledge) -> f32 {
        let has_steps = knowledge.metric.steps.is_some();
        knowledge.order() * if has_steps { tuning().linear_windows } else { tuning().linear_ordered }
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, notes: &mut Notes, evidence: &mut [f32]) {
        self.tame(knowledge, query.reading.point(), &mut notes.point);
        notes.point.resize(query.reading.padded().len(), 0.0);
        let (fitted, newer) = evidence.split_at_mut(self.offsets.len());
        products(&notes.point, &self.slopes, fitted);
        fitted.iter_mut().zip(&self.offsets).for_each(|(score, offset)| *score += offset);
        let (top, floor) = (greatest(fitted), tuning().least_likelihood);
        newer.fill(top);
        map(
            evidence,
            #[inline(always)]
            |score| floored(score - top, 1.0, floor),
        );
    }

    fn learn(&mut self, knowledge: &Knowledge, _label: &Label, _query: &Query, _notes: &mut Notes) {
        self.unfitted += 1;
        if self.unfitted * PATIENCE >= knowledge.labels.list.len() as u64 {
            self.remake(knowledge);
        }
    }

    fn catch_up(&mut self, knowledge: &Knowledge) {
        if self.unfitted > 0 {
            self.remake(knowledge);
        }
    }

    fn remake(&mut self, knowledge: &Knowledge) {
        *self = Self::default();
        if !knowledge.labels.is_empty() {
            vectorised(
                #[inline(always)]
                || self.fit(knowledge),
            );
        }
    }

    fn save(&self, sections: &mut Sections) {
        let Self { slopes, offsets, bounds, unfitted } = self.clone();
        sections.put(&StoredLinear { slopes: slopes.save(0..offsets.len()), offsets, bounds, unfitted });
    }

    fn restore(&mut self, sections: &mut Sections, knowledge: &Knowledge) -> Option<()> {
        let Some(StoredLinear { slopes, offsets, bounds, unfitted }) = sections.take_optional().ok()? else {
            return Some(());
        };
        let width = knowledge.metric.width();
        require(offsets.len() <= knowledge.labels.classes() && slopes.len() == offsets.len() * width)?;
        require(unfitted <= knowledge.labels.given && (offsets.is_empty() || bounds.len() == width))?;
        *self = Self { slopes: PointSet::new(width), offsets, bounds, unfitted };
        self.slopes.resize(self.offsets.len());
        for (class, slope) in slopes.chunks_exact(width).enumerate() {
            self.slopes.point_mut(class).copy_from_slice(slope);
        }
        Some(())
    }
}
