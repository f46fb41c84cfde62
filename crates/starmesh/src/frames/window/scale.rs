//! How the values of a point are scaled: by the spreads of the columns that they come from.

use super::{Feature, Spread, StoredSpread};

/// The factors are renewed when a column's spread has changed by this ratio.
const STALE: f64 = 1.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scale {
    spread: Option<Spread>,
    /// For each value of a point; empty if none is scaled, or if points are scaled as they are made.
    factors: Vec<f64>,
    /// For each column, one of the values that it scales, and that value's weight.
    probes: Vec<(usize, f64)>,
    /// Each column's first spread, for the features that want it. Fixing it keeps all points on one scale.
    units: Vec<f64>,
}

impl Scale {
    pub(super) fn new(feature: &dyn Feature, columns: usize, is_asked: bool, unit_length: bool) -> Self {
        if !is_asked && !feature.wants_units() {
            return Self::default();
        }
        let units = vec![0.0; if feature.wants_units() { columns } else { 0 }];
        let mut scale = Self { spread: Some(Spread::new(columns)), units, ..Self::default() };
        if !unit_length {
            scale.factors = (0..feature.width()).map(|value| scale.factor(feature, value)).collect();
            scale.probes = vec![(0, 0.0); columns];
            for value in 0..feature.width() {
                feature.measure(value).inspect(|&(column, weight)| scale.probes[column] = (value, weight));
            }
        }
        scale
    }

    pub(super) fn is_measured(&self) -> bool {
        self.spread.is_some()
    }

    pub(crate) fn update(&mut self, row: &[f64]) {
        if let Some(spread) = &mut self.spread {
            spread.update(row);
        }
    }

    /// The factors that the learner's points are scaled by.
    pub(crate) fn factors(&self) -> &[f64] {
        &self.factors
    }

    pub(super) fn units(&mut self) -> &[f64] {
        if let Some(spread) = &self.spread {
            let unset = self.units.iter_mut().enumerate().filter(|(_, unit)| **unit == 0.0);
            unset.for_each(|(column, unit)| *unit = spread.of(column));
        }
        &self.units
    }

    /// Scales whole points by the spreads as they are now.
    pub(super) fn apply(&self, feature: &dyn Feature, points: &mut [f64]) {
        if self.is_measured() {
            let factors: Vec<f64> = (0..feature.width()).map(|value| self.factor(feature, value)).collect();
            points.iter_mut().zip(factors.iter().cycle()).for_each(|(value, factor)| *value *= factor);
        }
    }

    /// What a value's factor would be if it were renewed now.
    fn factor(&self, feature: &dyn Feature, value: usize) -> f64 {
        feature.measure(value).map_or(1.0, |(column, weight)| weight * self.per_spread(column))
    }

    fn per_spread(&self, column: usize) -> f64 {
        self.spread.as_ref().map_or(1.0, |spread| reciprocal(spread.of(column)))
    }

    pub(super) fn is_stale(&self) -> bool {
        self.probes.iter().enumerate().any(|(column, &(value, weight))| {
            let (old, new) = (self.factors[value], weight * self.per_spread(column));
            old.max(new) > STALE * old.min(new)
        })
    }

    pub(super) fn renew(&mut self, feature: &dyn Feature) -> Vec<f64> {
        let renew = |value| {
            let new = self.factor(feature, value);
            // A value without a factor has not varied, so it is zero in every stored point.
            new * reciprocal(std::mem::replace(&mut self.factors[value], new))
        };
        (0..feature.width()).map(renew).collect()
    }

    /// Takes over the spreads and units of `other`, so that the points of both are on one scale.
    pub(crate) fn measure_like(&mut self, other: &Self) {
        self.spread.clone_from(&other.spread);
        self.units.clone_from(&other.units);
    }

    /// Gives a factor to each value that has none, since it has not varied here.
    pub(crate) fn fill_factors(&mut self, factors: &[f64]) {
        let unset = self.factors.iter_mut().zip(factors).filter(|(own, _)| **own == 0.0);
        unset.for_each(|(own, factor)| *own = *factor);
    }

    pub(super) fn save(&self) -> (Option<StoredSpread>, Vec<f64>, Vec<f64>) {
        (self.spread.as_ref().map(Spread::save), self.factors.clone(), self.units.clone())
    }

    pub(super) fn restore(
        &mut self,
        spread: Option<StoredSpread>,
        factors: Vec<f64>,
        units: Vec<f64>,
    ) -> Option<()> {
        let is_sound = (factors.len(), units.len()) == (self.factors.len(), self.units.len())
            && factors.iter().chain(&units).all(|&value| value == 0.0 || (1e-100..1e102).contains(&value));
        (self.factors, self.units) = (factors, units);
        match (&mut self.spread, spread) {
            (Some(spread), Some(stored)) if is_sound => spread.restore(stored),
            (None, None) if is_sound => Some(()),
            _ => None,
        }
    }
}

pub(super) fn reciprocal(value: f64) -> f64 {
    if value > 0.0 { 1.0 / value } else { 0.0 }
}
