//! Flattens the quiet end of each log power.
//!
//! On a log scale, a sensor at rest differs from one that is barely touched as much as walking does
//! from running. Such noise changes from hour to hour, and would outvote what tells quiet states
//! apart. So below a knee, well under a band's loud values, a change counts for much less. It still
//! counts, which keeps a faint hum apart from silence, and lets stored points follow a knee that moves.

use serde::{Deserialize, Serialize};

use super::tuning::tuning;
use crate::SnapshotError;
use crate::frames::window::Spread;
use crate::limits::are_coordinates;
use crate::snapshot::{Sections, Stored};

#[derive(Clone, Debug)]
pub(super) struct Knees {
    /// The columns that are log powers.
    powers: Vec<usize>,
    /// The knee of each, before its factor. Empty until they are first placed.
    places: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredKnees(Vec<f64>);

impl Stored for StoredKnees {
    const TAG: &'static str = "knees";
    const VERSION: u32 = 1;
}

impl Knees {
    pub(super) fn new(powers: Vec<usize>) -> Self {
        Self { powers, places: Vec::new() }
    }

    /// The knees that suit columns with this spread, unless these still do.
    pub(super) fn renewed(&self, spread: &Spread) -> Option<Self> {
        // Never above the mean: a flat stretch widens the spread so much that all else would be quiet.
        let place =
            |&column: &usize| spread.mean(column) + (spread.of(column) - tuning().knee_depth).min(0.0);
        let places: Vec<f64> = self.powers.iter().map(place).collect();
        let is_stale = places.len() != self.places.len()
            || places.iter().zip(&self.places).any(|(new, old)| (new - old).abs() > tuning().stale_knee);
        is_stale.then(|| Self { powers: self.powers.clone(), places })
    }

    /// Bends a point whose columns have been multiplied by `factors`.
    pub(super) fn apply(&self, point: &mut [f32], factors: &[f64]) {
        self.bend(point, factors, tuning().quiet_slope);
    }

    pub(super) fn undo(&self, point: &mut [f32], factors: &[f64]) {
        self.bend(point, factors, 1.0 / tuning().quiet_slope);
    }

    fn bend(&self, point: &mut [f32], factors: &[f64], slope: f32) {
        for (&column, place) in self.powers.iter().zip(&self.places) {
            let (value, knee) = (point[column], (place * factors[column]) as f32);
            point[column] = value.max(knee) + slope * (value - knee).min(0.0);
        }
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        if !self.places.is_empty() {
            sections.put(&StoredKnees(self.places.clone()));
        }
    }

    /// A state without knees has unbent points, and gets its knees at the next review.
    pub(super) fn restore(&mut self, sections: &mut Sections) -> Result<(), SnapshotError> {
        let Some(StoredKnees(places)) = sections.take_optional()? else { return Ok(()) };
        let is_sound = places.len() == self.powers.len() && are_coordinates(&places);
        self.places = places;
        is_sound.then_some(()).ok_or_else(StoredKnees::invalid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread_of(rows: &[[f64; 2]]) -> Spread {
        let mut spread = Spread::new(2);
        rows.iter().cycle().take(1000).for_each(|row| spread.update(row));
        spread
    }

    #[test]
    fn only_quiet_powers_are_bent_and_they_can_be_unbent() {
        let spread = spread_of(&[[-8.0, -8.0], [8.0, 8.0]]);
        let knees = Knees::new(vec![0]).renewed(&spread).unwrap();
        assert!(knees.renewed(&spread).is_none());
        for (value, bent) in [(3.0, 3.0), (-4.0, -4.0 * tuning().quiet_slope)] {
            let mut point = [value; 2];
            knees.apply(&mut point, &[0.5, 1.0]);
            assert!((point[0] - bent).abs() < 1e-4 && point[1] == value, "{point:?}");
            knees.undo(&mut point, &[0.5, 1.0]);
            assert!((point[0] - value).abs() < 1e-4, "{point:?}");
        }
    }
}
