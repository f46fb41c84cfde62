//! Each mark of a study as one point, which is near those of the marks that are like it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::marked::Marked;
use super::{Kind, Recording, Study, resample};
use crate::Result;
use crate::engine::{self, TrainingSet};
use crate::frames::Columns;
use crate::kernel::dot;
use crate::labels::{Census, Classes, Mark, Passage};
use crate::matrix::{Matrix, add_scaled, evenly};
use crate::propagate::Propagator;
use crate::propagate::dropouts::Readings;
use crate::propagate::recording::is_table;
use crate::propagate::series::Series;
use crate::rows::Rows;

/// The most rows of a table's mark that are read.
const MOST_ROWS: usize = 256;

/// A mark as its caller gave it, and what it looks like.
#[derive(Debug)]
pub(crate) struct Embedding {
    pub(crate) recording: usize,
    pub(crate) rows: Range<usize>,
    pub(crate) class: usize,
    /// The logarithm of its rows at the study's rate. In a table, where length says nothing, it is 0.
    pub(crate) log_length: f32,
    /// The points lie around the origin, at a mean square distance of 1.
    pub(crate) point: Vec<f32>,
}

/// The classes, and the marks in order. Those that have no reading, or that find no room, are left out.
pub(crate) fn embeddings(
    propagator: &Propagator,
    all: &[Recording<'_>],
) -> Result<(Classes, Vec<Embedding>)> {
    let mut study = Study::new(propagator.clone());
    all.iter().try_for_each(|recording| study.add(recording))?;
    let Some(kind) = study.kind else { return Ok((study.classes, Vec::new())) };
    let marked: Vec<_> = all.iter().enumerate().filter(|(_, own)| own.is_marked()).collect();
    let mut embedder = Embedder { study, kind, embeddings: Vec::new(), recordings: Vec::new() };
    marked.iter().for_each(|&(place, recording)| embedder.add(place, recording, marked.len()));
    embedder.draw();
    embedder.embeddings.retain(|embedding| !embedding.point.is_empty());
    Ok((embedder.study.classes, embedder.embeddings))
}

struct Embedder {
    study: Study,
    kind: Kind,
    embeddings: Vec<Embedding>,
    /// At the study's rate. In place of its class, a mark has its number among the `embeddings`, which follows it
    /// through gaps, dropouts and resampling.
    recordings: Vec<Marked>,
}

impl Embedder {
    /// Takes the marks of one of so many `recordings`, and the rows near them.
    fn add(&mut self, place: usize, recording: &Recording<'_>, recordings: usize) {
        let (mut numbered, rate) = (Vec::new(), self.study.rate());
        let ratio = resample::ratio(recording.rate, rate).unwrap_or(1.0);
        for (rows, name) in recording.marks_in_order() {
            numbered.push(Mark { rows: rows.clone(), class: self.embeddings.len() });
            let (class, log_length) =
                (self.study.classes.number(name), (ratio * rows.len() as f64).ln() as f32);
            self.embeddings.push(Embedding { recording: place, rows, class, log_length, point: Vec::new() });
        }
        let mixed = recording.mixed_down();
        let parts = recording.parts(mixed.as_deref(), numbered);
        let readings = Readings::new(&parts, self.study.sign);
        let mut numbered = readings.series();
        numbered.retain(|series| !series.marks.is_empty());
        let group: Vec<_> =
            numbered.iter().map(|own| Series { marks: self.classed(&own.marks), ..*own }).collect();
        if !group.is_empty() {
            let mut near =
                Marked::near_marks(&group, recording.rate, self.kind, &self.study.classes, recordings);
            near.strips.iter_mut().zip(numbered).for_each(|(strip, series)| strip.marks = series.marks);
            self.recordings.push(near.at_rate(rate, self.kind));
        }
    }

    /// Gives the embeddings their points.
    fn draw(&mut self) {
        let Study { propagator, classes, .. } = &self.study;
        let (config, medium) = (&*propagator.config, &self.study.medium(self.kind, self.study.rate()));
        let mut census = Census::new(classes.len(), classes.background());
        let strips = self.recordings.iter().flat_map(|marked| &marked.strips);
        strips.for_each(|strip| census.add(&self.classed(&strip.marks)));
        // As one series they share a scaling. The rows near a file's marks are too few to give it its own.
        let numbered: Vec<_> = self.recordings.iter().flat_map(|marked| marked.passages(0)).collect();
        let passages =
            &Vec::from_iter(numbered.iter().map(|own| Passage { marks: self.classed(&own.marks), ..*own }));
        if passages.iter().all(|passage| passage.marks.is_empty()) {
            return;
        }
        let is_table = if config.window_is_auto() {
            is_table(&Vec::from_iter(passages.iter().map(Series::of)), &propagator.job(medium, classes, None))
        } else {
            config.window().is_none()
        };
        let mut points = if is_table {
            self.embeddings.iter_mut().for_each(|embedding| embedding.log_length = 0.0);
            mean_rows(&numbered)
        } else {
            engine::embeddings(
                TrainingSet { passages, census: &census, medium, config, progress: &|_| () },
                &numbered,
            )
        };
        normalise(&mut Vec::from_iter(points.values_mut()), !is_table);
        points.into_iter().for_each(|(number, point)| self.embeddings[number].point = point);
    }

    fn classed(&self, numbered: &[Mark]) -> Vec<Mark> {
        numbered
            .iter()
            .map(|mark| Mark { rows: mark.rows.clone(), class: self.embeddings[mark.class].class })
            .collect()
    }
}

/// The mean of each numbered mark's standardised rows. A missing value counts as a usual one.
fn mean_rows(numbered: &[Passage<'_>]) -> BTreeMap<usize, Vec<f32>> {
    let columns = Columns::all(&Vec::from_iter(numbered.iter().map(|passage| passage.rows)));
    let mean = |rows: Rows<'_>| {
        let mut values = Vec::new();
        evenly(rows.len, MOST_ROWS).for_each(|row| columns.standardise(rows.row(row), &mut values));
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        Matrix::of(values, rows.width).mean()
    };
    let marks =
        numbered.iter().flat_map(|own| own.marks.iter().map(|mark| (mark.class, own.rows_of(&mark.rows))));
    marks.map(|(number, rows)| (number, mean(rows))).collect()
}

/// Centres and scales some points. Among a recording's many features, only the direction from the centre counts.
fn normalise(points: &mut [&mut Vec<f32>], by_direction: bool) {
    let (share, mut centre) =
        (1.0 / points.len() as f32, vec![0.0; points.first().map_or(0, |point| point.len())]);
    points.iter().for_each(|point| add_scaled(&mut centre, share, point));
    points.iter_mut().for_each(|point| add_scaled(point, -1.0, &centre));
    let mean_square = share * points.iter().map(|point| dot(point, point)).sum::<f32>();
    for point in points {
        let length = if by_direction { dot(point, point) } else { mean_square }.sqrt().max(f32::EPSILON);
        point.iter_mut().for_each(|value| *value /= length);
    }
}
