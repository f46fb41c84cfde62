//! Which found states the marked classes already cover.

use std::collections::BTreeMap;

use super::Visit;
use crate::labels::{Census, Passage};

/// A class covers a state that holds one in so many of its marked rows.
const OF_CLASS: usize = 4;

/// A state is also covered if it holds most of some mark, or is mostly marked. A background covers the largest.
pub(super) fn covered(states: &[Vec<Visit>], all: &[Passage<'_>], census: &Census) -> Vec<bool> {
    let mut sizes = vec![0; census.classes()];
    all.iter().flat_map(|series| &series.marks).for_each(|mark| sizes[mark.class] += mark.rows.len());
    let rows = |visits: &[Visit]| visits.iter().map(|visit| visit.rows.len()).sum::<usize>();
    let background = census.background.and((0..states.len()).max_by_key(|&state| rows(&states[state])));
    let is_covered = |(state, visits): (usize, &Vec<Visit>)| {
        let (mut of_classes, mut of_marks) = (vec![0; sizes.len()], BTreeMap::new());
        for Visit { series, rows, .. } in visits {
            for mark in all[*series].part(rows.clone()).marks {
                let shared = mark.rows.end.min(rows.end) - mark.rows.start.max(rows.start);
                of_classes[mark.class] += shared;
                *of_marks.entry((series, mark.rows.start, mark.rows.len())).or_insert(0) += shared;
            }
        }
        background == Some(state)
            || of_classes.iter().zip(&sizes).any(|(shared, &size)| OF_CLASS * shared > size)
            || of_marks.iter().any(|(&(.., len), shared)| 2 * shared > len)
            || 2 * of_classes.iter().sum::<usize>() > rows(visits)
    };
    states.iter().enumerate().map(is_covered).collect()
}
