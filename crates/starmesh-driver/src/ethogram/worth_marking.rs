//! The bouts from which a mark would teach most.

use std::collections::HashMap;

use starmesh_io::SortFew;

use super::{Bout, Ethogram};

/// A mark on a bout this confident would mostly repeat the answer.
const SURE: f64 = 0.9;
/// Fewer rows than this are a flicker, unless the recording has nothing longer.
const FEWEST_ROWS: u64 = 5;

impl Ethogram {
    /// The unmarked bouts that are unsure and long enough to teach, the least sure first.
    ///
    /// Long enough is at least half the mean of its class, so that a brief call counts as much as a long rest.
    pub(crate) fn worth_marking(&self, most: usize) -> Vec<&Bout> {
        let rows = |bout: &Bout| bout.rows.end.saturating_sub(bout.rows.start);
        let fewest = self.bouts.iter().map(rows).max().unwrap_or(0).clamp(1, FEWEST_ROWS);
        let mut totals = HashMap::<usize, (f64, f64)>::new();
        for bout in &self.bouts {
            let (all_rows, bouts) = totals.entry(bout.class).or_default();
            *all_rows += rows(bout) as f64;
            *bouts += 1.0;
        }
        let is_long = |bout: &Bout| {
            let (all_rows, bouts) = totals[&bout.class];
            rows(bout) >= fewest && 2.0 * rows(bout) as f64 >= all_rows / bouts
        };
        let is_worth = |bout: &&Bout| bout.marked == 0 && bout.confidence < SURE && is_long(bout);
        let mut worth: Vec<_> = self.bouts.iter().filter(is_worth).collect();
        worth.sort_few_by(|a, b| a.confidence.total_cmp(&b.confidence));
        worth.truncate(most);
        worth
    }
}

#[cfg(test)]
mod tests {
    use super::super::made_up::spelled;

    fn starts(runs: &[(&str, usize, f64)], most: usize) -> Vec<u64> {
        let rows: String = runs.iter().map(|(class, rows, _)| class.repeat(*rows)).collect();
        let mut ethogram = spelled("", &rows, 1.0);
        ethogram.bouts.iter_mut().zip(runs).for_each(|(bout, run)| bout.confidence = run.2);
        ethogram.worth_marking(most).iter().map(|bout| bout.rows.start).collect()
    }

    #[test]
    fn marked_sure_and_short_bouts_are_passed_over() {
        let (marked, sure, flicker, scrap) =
            (("A", 100, 0.1), ("c", 10, 0.95), ("b", 4, 0.1), ("a", 10, 0.1));
        let runs = [marked, sure, ("a", 100, 0.7), ("b", 6, 0.5), scrap, flicker, ("c", 10, f64::NAN)];
        assert_eq!(starts(&runs, 9), [210, 110]);
        assert_eq!(starts(&runs, 1), [210]);
    }

    #[test]
    fn single_rows_will_do_where_nothing_is_longer() {
        assert_eq!(starts(&[("a", 1, 0.6), ("b", 1, 0.4)], 9), [1, 0]);
        assert!(starts(&[], 9).is_empty());
    }
}
