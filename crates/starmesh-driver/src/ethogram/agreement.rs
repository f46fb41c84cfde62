//! How well a recording's bouts agree with true ones.

use std::ops::Range;

use super::{Bout, Ethogram};

/// How well one class was found.
#[derive(Debug, Clone, PartialEq)]
pub struct Agreement {
    /// Its place among the classes.
    pub class: usize,
    /// The F1 of its rows, from 0 to 1.
    pub rows_f1: f64,
    /// The F1 of its bouts. One matches a true one if they share more than half of their union.
    pub bouts_f1: f64,
    /// The median distance between the starts of matched bouts, in the ethogram's unit.
    pub onset_error: Option<f64>,
    /// Its rows in the truth.
    pub true_rows: u64,
    /// Its rows in the answers, as far as those are scored.
    pub found_rows: u64,
    /// Its bouts in the truth.
    pub true_bouts: usize,
    /// Its bouts in the answers, as far as those are scored.
    pub found_bouts: usize,
}

impl Ethogram {
    /// The agreement on each of the `classes` that is in `truth` or was found.
    ///
    /// Only rows inside the truth's bouts are scored, and any other row ends a bout.
    pub fn agreement(&self, truth: &Ethogram, classes: usize) -> Vec<Agreement> {
        let [said, wanted] = [self, truth].map(|ethogram| joined(ethogram.bouts.iter().map(Run::from)));
        let found = joined(overlaps(&said, &wanted).map(|(said, wanted)| said.within(wanted)));
        let mut tallies = vec![Tally::default(); classes];
        for (side, runs) in [&found, &wanted].into_iter().enumerate() {
            for run in runs.iter().filter(|run| run.class < classes) {
                tallies[run.class].rows[side] += run.len();
                tallies[run.class].bouts[side] += 1;
            }
        }
        for (found, wanted) in overlaps(&found, &wanted) {
            if found.class == wanted.class && found.class < classes {
                tallies[found.class].compare(found, wanted);
            }
        }
        tallies.into_iter().enumerate().filter_map(|(class, tally)| tally.agreement(class)).collect()
    }
}

/// Rows of one class, with the time of the first.
struct Run {
    class: usize,
    rows: Range<u64>,
    onset: f64,
}

impl From<&Bout> for Run {
    fn from(bout: &Bout) -> Self {
        Self { class: bout.class, rows: bout.rows.clone(), onset: bout.span.start }
    }
}

impl Run {
    fn len(&self) -> u64 {
        self.rows.end.saturating_sub(self.rows.start)
    }

    fn within(&self, other: &Self) -> Self {
        let later = if other.rows.start > self.rows.start { other } else { self };
        Self {
            class: self.class,
            rows: later.rows.start..self.rows.end.min(other.rows.end),
            onset: later.onset,
        }
    }
}

/// Neighbours of one class become one run.
fn joined(runs: impl Iterator<Item = Run>) -> Vec<Run> {
    let mut joined = Vec::<Run>::new();
    for run in runs.filter(|run| !run.rows.is_empty()) {
        match joined.last_mut() {
            Some(last) if last.class == run.class && last.rows.end == run.rows.start => {
                last.rows.end = run.rows.end;
            }
            _ => joined.push(run),
        }
    }
    joined
}

/// The pairs that share a row, in order.
fn overlaps<'a>(mut ours: &'a [Run], mut theirs: &'a [Run]) -> impl Iterator<Item = (&'a Run, &'a Run)> {
    let pairs = std::iter::from_fn(move || {
        let (our, their) = (ours.first()?, theirs.first()?);
        let first_to_end = if our.rows.end <= their.rows.end { &mut ours } else { &mut theirs };
        *first_to_end = &first_to_end[1..];
        Some((our, their))
    });
    pairs.filter(|(our, their)| our.within(their).len() > 0)
}

/// One class's counts. Those in pairs are of the answers, then of the truth.
#[derive(Clone, Default)]
struct Tally {
    rows: [u64; 2],
    bouts: [usize; 2],
    shared_rows: u64,
    /// One for each match. No bout has two, as each takes over half of it.
    onset_errors: Vec<f64>,
}

impl Tally {
    fn compare(&mut self, found: &Run, wanted: &Run) {
        let shared = found.within(wanted).len();
        let union = found.len() - shared + wanted.len();
        self.shared_rows += shared;
        if shared > union / 2 {
            self.onset_errors.push((found.onset - wanted.onset).abs());
        }
    }

    fn agreement(mut self, class: usize) -> Option<Agreement> {
        let [found_bouts, true_bouts] = self.bouts;
        (true_bouts + found_bouts > 0).then(|| Agreement {
            class,
            rows_f1: 2.0 * self.shared_rows as f64 / (self.rows[0] as f64 + self.rows[1] as f64),
            bouts_f1: 2.0 * self.onset_errors.len() as f64 / (found_bouts + true_bouts) as f64,
            true_rows: self.rows[1],
            found_rows: self.rows[0],
            onset_error: median(&mut self.onset_errors),
            true_bouts,
            found_bouts,
        })
    }
}

fn median(values: &mut [f64]) -> Option<f64> {
    let middles = [values.len().checked_sub(1)? / 2, values.len() / 2];
    let [low, high] = middles.map(|middle| *values.select_nth_unstable_by(middle, f64::total_cmp).1);
    Some(low.midpoint(high))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::super::made_up::{random_rows, spelled};
    use super::*;

    fn agreement(said: &str, truth: &str) -> Vec<Agreement> {
        spelled("", said, 2.0).agreement(&spelled("", truth, 2.0), 3)
    }

    fn by_rows(said: &str, truth: &str, class: usize) -> Option<Agreement> {
        let (letter, truth) = (b'a' + class as u8, truth.as_bytes());
        let bouts = |rows: &[u8]| -> Vec<Vec<usize>> {
            let own = (0..rows.len()).filter(|&row| rows[row] == letter && truth[row] != b'.');
            Vec::from_iter(own).chunk_by(|a, b| a + 1 == *b).map(Vec::from).collect()
        };
        let shared = |a: &[usize], b: &[usize]| a.iter().filter(|row| b.contains(row)).count();
        let (found, wanted, mut errors) = (bouts(said.as_bytes()), bouts(truth), Vec::new());
        for (a, b) in found.iter().flat_map(|a| wanted.iter().map(move |b| (a, b))) {
            if 2 * shared(a, b) > a.len() + b.len() - shared(a, b) {
                errors.push(a[0].abs_diff(b[0]));
            }
        }
        errors.sort_unstable();
        let (ours, theirs, hits) = (found.concat(), wanted.concat(), errors.len());
        (!wanted.is_empty() || !found.is_empty()).then(|| Agreement {
            class,
            rows_f1: 2.0 * shared(&ours, &theirs) as f64 / (ours.len() + theirs.len()) as f64,
            bouts_f1: 2.0 * hits as f64 / (found.len() + wanted.len()) as f64,
            onset_error: (hits > 0).then(|| (errors[(hits - 1) / 2] + errors[hits / 2]) as f64 / 4.0),
            true_rows: theirs.len() as u64,
            found_rows: ours.len() as u64,
            true_bouts: wanted.len(),
            found_bouts: found.len(),
        })
    }

    #[test]
    fn a_bout_matches_by_more_than_half_of_the_union() {
        let a = Agreement {
            class: 0,
            rows_f1: 0.75,
            bouts_f1: 1.0,
            onset_error: Some(0.5),
            true_rows: 4,
            found_rows: 4,
            true_bouts: 1,
            found_bouts: 1,
        };
        let b =
            Agreement { class: 1, rows_f1: 4.0 / 6.0, bouts_f1: 0.0, onset_error: None, found_rows: 2, ..a };
        let c = Agreement { class: 2, rows_f1: 0.0, true_rows: 0, true_bouts: 0, found_bouts: 2, ..b };
        assert_eq!(agreement("caaaabbcbb", "aaaabbbb.."), [a, b, c]);
    }

    #[test]
    fn an_unscored_row_ends_a_bout_and_a_gap_in_time_does_not() {
        assert_eq!(agreement("aaaaaaa", ".aa.aa."), agreement(".aa.aa.", ".aa.aa."));
        let (whole, mut broken) = (spelled("", "aaaa", 1.0), spelled("", "aabb", 1.0));
        broken.bouts[1] = Bout { class: 0, span: 9.0..11.0, follows: false, ..broken.bouts[1].clone() };
        assert_eq!(broken.agreement(&whole, 1), whole.agreement(&whole, 1));
        assert_eq!(whole.agreement(&broken, 1), whole.agreement(&whole, 1));
    }

    #[test]
    fn only_known_classes_of_the_truth_are_scored() {
        assert_eq!(agreement("abc", ""), []);
        assert_eq!(agreement("zz", "zz"), []);
        assert_eq!(agreement("", "b"), Vec::from_iter(by_rows(".", "b", 1)));
    }

    #[test]
    fn it_is_what_the_definition_by_rows_gives() {
        let mut random = Pcg64::seed_from_u64(2);
        for case in 0..500 {
            let truth = random_rows(&mut random, 120);
            // The truth comes late, and is wrong from some row on, so that some bouts match and some do not.
            let late = random_rows(&mut random, case % 4) + &truth[..random.random_range(0..117)];
            let said = late.clone() + &random_rows(&mut random, 120 - late.len());
            let expected: Vec<_> = (0..3).filter_map(|class| by_rows(&said, &truth, class)).collect();
            assert_eq!(agreement(&said, &truth), expected, "\n{said}\n{truth}");
        }
    }
}
