//! From a row's columns to the standardised channels that frames describe.

use super::columns::Columns;
use super::pose::{Pose, Trajectory};
use crate::ablation::uses;
use crate::labels::Passage;
use crate::rows::medium::Medium;
use crate::rows::{Rows, rows_at};

/// How quickly the stand-in for a missing value sinks from the last value to the column's median.
const SINKING: f32 = 0.98;

#[derive(Debug)]
pub(super) struct Channels {
    pose: Option<Pose>,
    columns: Columns,
}

/// What [`Channels`] remember of one run of rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    trajectory: Trajectory,
    measures: Vec<f64>,
    last: Vec<f32>,
    /// How many values each channel has lacked since this was last cleared.
    pub(super) missing: Vec<usize>,
}

impl Channels {
    pub(super) fn new(medium: &Medium, passages: &[Passage<'_>]) -> Self {
        let runs: Vec<_> = passages.iter().map(|passage| passage.rows).collect();
        let marks = passages.iter().flat_map(|passage| {
            passage.marks.iter().map(move |mark| (mark.class, passage.rows_of(&mark.rows)))
        });
        let mut marked: Vec<_> = marks.filter(|(_, rows)| rows.len > 0).collect();
        marked.sort_by_cached_key(|&(class, _)| class);
        let Some(pose) = Pose::find(&medium.names, &runs).filter(|_| uses("pose")) else {
            let all = Columns::all(&runs);
            let columns = if medium.sound.is_some() {
                all
            } else {
                all.telling(&runs, &marked).with_lengths(&medium.names, &runs)
            };
            return Self { pose: None, columns: columns.fewest(&marked) };
        };
        // Each stretch is measured whole, and stands for its last row.
        let measured = |(run, row): (Rows<'_>, usize)| {
            let mut values = Vec::new();
            pose.measure(run.slice(row.saturating_sub(2)..row + 1), &mut Trajectory::new(), &mut values);
            values.split_off(values.len() - pose.width())
        };
        let sample = |runs: &[Rows<'_>], most| Vec::from_iter(rows_at(runs, most).flat_map(measured));
        let classes = marked.chunk_by(|a, b| a.0 == b.0);
        let of_classes: Vec<_> =
            classes.map(|marks| sample(&Vec::from_iter(marks.iter().map(|&(_, rows)| rows)), 64)).collect();
        let marked: Vec<_> =
            of_classes.iter().map(|values| Rows::whole(values, pose.width())).enumerate().collect();
        let columns = Columns::all(&[Rows::whole(&sample(&runs, 1024), pose.width())]).fewest(&marked);
        Self { pose: Some(pose), columns }
    }

    pub(super) fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether it may find a value missing that the rows have.
    pub(super) fn masks(&self) -> bool {
        self.pose.is_some()
    }

    /// The columns that it reads.
    pub(super) fn columns(&self) -> Vec<usize> {
        self.pose.as_ref().map_or_else(|| self.columns.places().collect(), Pose::columns)
    }

    /// The column that a channel is, if it is one.
    pub(super) fn column(&self, channel: usize) -> Option<usize> {
        self.columns.place(channel).filter(|_| self.pose.is_none())
    }

    /// Appends each row's channels. Filters must run through a gap, so they are given a stand-in.
    pub(super) fn read(&self, rows: Rows<'_>, reading: &mut Reading, out: &mut Vec<f32>) {
        let (Reading { trajectory, measures, last, missing }, start, width) =
            (reading, out.len(), self.len());
        if let Some(pose) = &self.pose {
            measures.clear();
            pose.measure(rows, trajectory, measures);
            self.columns.standardise(Rows::whole(measures, pose.width()), out);
        } else {
            self.columns.standardise(rows, out);
        }
        last.resize(width, 0.0);
        missing.resize(width, 0);
        let new = &mut out[start..];
        if new.iter().fold(false, |any, value| any | value.is_nan()) {
            for row in new.chunks_exact_mut(width) {
                for ((value, last), missing) in row.iter_mut().zip(&mut *last).zip(&mut *missing) {
                    if value.is_nan() {
                        *value = if last.abs() > 1e-6 { SINKING * *last } else { 0.0 };
                        *missing += 1;
                    }
                    *last = *value;
                }
            }
        } else if let Some(row) = new.rchunks_exact(width).next() {
            last.copy_from_slice(row);
        }
    }
}
