//! Labels a group of series as one recording, with `window=auto`.

use super::knn::NearestNeighbours;
use super::series::{Mark, Series};
use super::{Job, Labeller};
use crate::Result;
use crate::features::rolling::is_orderless;
use crate::learner::Stretches;
use crate::learner::recording::mark::Excerpt;
use crate::learner::recording::{Choice, Hindsight, Material};
use crate::ledger::Lesson;
use crate::rows::Rows;

/// The most marks of one class that teach. Every mark still fixes its own rows.
const MARKS_A_CLASS: usize = 128;

pub(super) struct Recording;

impl Labeller for Recording {
    fn label(&self, group: &[Series<'_>], job: &mut Job<'_>) -> Result<Vec<Stretches>> {
        if group.iter().all(|series| series.marks.is_empty()) {
            return Ok(group.iter().map(|series| Stretches::unanswered(series.rows.len)).collect());
        } else if is_table(group, job.classes) {
            job.choice.get_or_insert(Choice::Table);
            return NearestNeighbours.label(group, job);
        }
        let lessons = lessons(group, job.classes);
        let studied = if job.config.freeze() { &[] } else { group };
        let (marks, runs) =
            (Vec::from_iter(&lessons), Vec::from_iter(studied.iter().map(|series| series.rows)));
        let model = Hindsight::new(
            Material { marks: &marks, runs: &runs, classes: job.classes, config: job.config },
            job.threads,
        );
        job.choice.get_or_insert_with(|| model.choice());
        let label = |series: &Series<'_>| {
            model.label(series.rows, series.marks.iter().map(|mark| (mark.rows.clone(), mark.class)))
        };
        Ok(group.iter().map(label).collect())
    }
}

fn is_table(group: &[Series<'_>], classes: usize) -> bool {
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
    !unlabelled.is_empty() && is_orderless(&unlabelled, &marked, classes)
}

fn lessons(group: &[Series<'_>], classes: usize) -> Vec<Lesson> {
    let marks = || group.iter().flat_map(|series| series.marks.iter().map(|mark| (series.rows, mark)));
    let (mut counts, mut seen) = (vec![0usize; classes], vec![0usize; classes]);
    marks().for_each(|(_, mark)| counts[mark.class] += 1);
    let is_taken = |(_, mark): &(Rows<'_>, &Mark)| {
        seen[mark.class] += 1;
        (seen[mark.class] - 1).is_multiple_of(counts[mark.class].div_ceil(MARKS_A_CLASS))
    };
    let lesson = |(rows, mark): (Rows<'_>, &Mark)| {
        let mut excerpt = Excerpt::new(mark.rows.start as u64, rows.slice(0..mark.rows.start));
        excerpt.extend(rows.slice(mark.rows.clone()));
        excerpt.lesson(mark.class, rows.width)
    };
    marks().filter(is_taken).map(lesson).collect()
}
