//! Labels a group of series as one recording, with `window=auto`.

use super::knn::NearestNeighbours;
use super::series::Series;
use super::{Job, Labeller};
use crate::Result;
use crate::engine::{self, Choice, TrainingSet};
use crate::frames::is_orderless;
use crate::labels::{Census, Passage};
use crate::rows::Rows;
use crate::verdicts::Stretches;

pub(super) struct Recording;

impl Labeller for Recording {
    fn label(&self, group: &[Series<'_>], job: &mut Job<'_>) -> Result<Vec<Stretches>> {
        if group.iter().all(|series| series.marks.is_empty()) {
            return Ok(group.iter().map(|series| Stretches::unanswered(series.rows.len)).collect());
        } else if is_table(group, job) {
            job.choice.get_or_insert(Choice::Table);
            return NearestNeighbours.label(group, job);
        }
        let all: Vec<_> = group.iter().enumerate().map(|(number, series)| series.whole(number)).collect();
        let mut census = Census::new(job.classes, job.background);
        group.iter().for_each(|series| census.add(&series.marks));
        let marked: Vec<_> = all.iter().filter(|_| job.config.freeze()).flat_map(marked_parts).collect();
        let passages = if job.config.freeze() { &marked } else { &all };
        let Job { config, medium, progress, .. } = *job;
        let (answers, choice) = engine::label(
            TrainingSet { passages, census: &census, medium, config, progress },
            &all,
            job.effort,
        );
        job.choice.get_or_insert(choice);
        Ok(answers)
    }
}

/// Each run of marks that touch, with a little on either side.
pub(super) fn marked_parts<'a>(series: &Passage<'a>) -> impl Iterator<Item = Passage<'a>> {
    series.marks.chunk_by(|a, b| a.rows.end == b.rows.start).map(|run| {
        let (first, last) = (&run[0].rows, &run[run.len() - 1].rows);
        series.part(first.start.saturating_sub(first.len() / 2 + 32)..last.end + last.len() / 2)
    })
}

/// Whether the rows show no order.
pub(super) fn is_table(group: &[Series<'_>], job: &Job<'_>) -> bool {
    if job.background.is_some() || job.medium.sound.is_some() {
        return false;
    }
    let (mut unlabelled, mut marked): (Vec<Rows<'_>>, _) = (Vec::new(), Vec::new());
    for Series { rows, marks } in group {
        let mut start = 0;
        for mark in marks {
            unlabelled.push(rows.slice(start..mark.rows.start));
            marked.push((mark.class, rows.slice(mark.rows.clone())));
            start = mark.rows.end;
        }
        unlabelled.push(rows.slice(start..rows.len));
    }
    unlabelled.retain(|run| run.len > 0);
    !unlabelled.is_empty() && is_orderless(&unlabelled, &marked, job.classes)
}
