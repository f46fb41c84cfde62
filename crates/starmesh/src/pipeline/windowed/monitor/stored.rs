//! A monitor's section of a snapshot.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{LABELLED, LabelledPoint, Monitor};
use crate::labels::Example;
use crate::limits::{are_coordinates, is_count};
use crate::pipeline::buffer::StoredBuffer;
use crate::snapshot::{Sections, Stored};
use crate::{Config, SnapshotError};

#[derive(Serialize, Deserialize)]
struct StoredMonitor {
    phase: usize,
    /// Each class, and its points.
    labelled: Vec<(usize, Vec<f64>)>,
    late: Vec<LabelledPoint>,
    history: StoredBuffer,
    rows: VecDeque<u64>,
    study: StoredBuffer,
    anchor: u64,
}

impl Stored for StoredMonitor {
    const TAG: &'static str = "monitor";
    const VERSION: u32 = 1;
}

/// What snapshots of format 2 have in its place. Only the labelled points are facts.
#[derive(Serialize, Deserialize)]
struct StoredMonitor1 {
    points: Vec<LabelledPoint>,
    pending: Vec<LabelledPoint>,
    steps: Vec<Vec<f64>>,
    previous: Option<(Vec<f64>, usize)>,
    moved: Option<Vec<Vec<f64>>>,
    strangers: Vec<(Vec<f64>, u64)>,
}

impl Stored for StoredMonitor1 {
    const TAG: &'static str = "unknown";
    const VERSION: u32 = 1;
}

impl Monitor {
    pub(in crate::pipeline::windowed) fn save(&self, sections: &mut Sections) {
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

    pub(in crate::pipeline::windowed) fn restore(
        &mut self,
        sections: &mut Sections,
        config: &Config,
        classes: usize,
    ) -> Result<(), SnapshotError> {
        let Some(StoredMonitor1 { points, pending, .. }) = sections.take_optional()? else {
            return self.fill(sections.take()?, classes).ok_or_else(StoredMonitor::invalid);
        };
        self.late = [points, pending].concat();
        if !self.late.iter().all(|point| self.is_labelled_point(point, classes)) {
            return Err(StoredMonitor1::invalid());
        }
        self.revise(config, |_| ());
        Ok(())
    }

    fn is_labelled_point(&self, (class, point): &LabelledPoint, classes: usize) -> bool {
        *class < classes && point.len() == self.history.columns && are_coordinates(point)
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
            && late.iter().all(|point| self.is_labelled_point(point, classes))
            && rows.len() == self.history.len()
            && rows.iter().all(|&row| is_count(row))
            && [&self.history, &*self.study]
                .iter()
                .all(|buffer| !buffer.rows(buffer.first..buffer.end).has_missing())
            && self.study.end.max(anchor) <= now;
        let example = |(class, values): (usize, Vec<f64>)| {
            Example::of_points(class, values.chunks(width).map(|own| (0, own)))
        };
        self.labelled = labelled.into_iter().map(example).collect();
        (self.phase, self.late, self.rows, self.anchor) = (phase, late, rows, anchor);
        is_sound.then_some(())
    }
}
