//! The judge's section of a snapshot.

use serde::{Deserialize, Serialize};

use super::{EXAMPLES, Judge, STEPS, Strangers, room};
use crate::SnapshotError;
use crate::snapshot::{Sections, Stored, is_count};

#[derive(Serialize, Deserialize)]
struct StoredJudge {
    examples: Vec<(usize, Vec<f64>)>,
    pending: Vec<(usize, Vec<f64>)>,
    steps: Vec<Vec<f64>>,
    previous: Option<(Vec<f64>, usize)>,
    moved: Option<Vec<Vec<f64>>>,
    strangers: Vec<(Vec<f64>, u64)>,
}

impl Stored for StoredJudge {
    const TAG: &'static str = "unknown";
    const VERSION: u32 = 1;
}

impl Judge {
    pub(crate) fn save(&self, strangers: &Strangers, sections: &mut Sections) {
        let Self { examples, pending, steps, previous, moved, .. } = self.clone();
        sections.put(&StoredJudge {
            examples,
            pending,
            steps,
            previous,
            moved,
            strangers: strangers.0.clone(),
        });
    }

    pub(crate) fn restore(
        &mut self,
        sections: &mut Sections,
        classes: usize,
    ) -> Result<Strangers, SnapshotError> {
        let StoredJudge { examples, pending, steps, previous, moved, strangers } = sections.take()?;
        let labelled = || examples.iter().chain(&pending);
        let mut points = (labelled().map(|(_, point)| point).chain(&steps).chain(moved.iter().flatten()))
            .chain(previous.iter().map(|(point, _)| point))
            .chain(strangers.iter().map(|(point, _)| point));
        let is_sound = points
            .all(|point| point.len() == self.width && point.iter().all(|value| value.abs() < 1e20))
            && labelled().all(|(class, _)| *class < classes)
            && labelled().count() <= 2 * EXAMPLES.max(classes)
            && steps.len() <= room(STEPS, self.width)
            && moved.is_some() == self.moved.is_some()
            && moved.iter().flatten().count() <= classes
            && strangers.len() <= Strangers::MOST
            && strangers.iter().all(|(_, count)| is_count(*count));
        if !is_sound {
            return Err(StoredJudge::invalid());
        }
        (self.examples, self.pending, self.steps) = (examples, pending, steps);
        (self.previous, self.moved) = (previous, moved);
        self.refit();
        Ok(Strangers(strangers))
    }
}
