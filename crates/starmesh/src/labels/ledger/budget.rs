//! Keeps the ledger within its budget, and lists every label for as long as that can be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Entry, Ledger};
use crate::labels::excerpt::shorten;
use crate::limits::{LEDGER_BYTES, LEDGER_LABELS};

/// What a budget is cut back to, so that the work is seldom done.
fn slackened(budget: usize) -> usize {
    budget - budget / 16
}

impl Ledger {
    /// The label `spared` stays, however wide its points are.
    pub(super) fn keep_to_budget(&mut self, spared: u64) {
        if self.entries.len() > LEDGER_LABELS {
            self.fold(self.entries.len() - slackened(LEDGER_LABELS), spared, |_| 1);
        }
        if self.bytes > LEDGER_BYTES {
            // The model has less room for marks than the ledger, so it has shortened them more.
            self.bytes =
                shorten(self.entries.iter_mut().map(|entry| &mut entry.example), slackened(LEDGER_BYTES));
            self.fold(self.bytes.saturating_sub(slackened(LEDGER_BYTES)), spared, |entry| {
                entry.example.bytes()
            });
        }
    }

    /// Forgets labels until their sizes come to `excess`. The first to go have the most later labels of
    /// their class and kind, and so the least say: a rare class keeps all of its own.
    fn fold(&mut self, mut excess: usize, spared: u64, size: impl Fn(&Entry) -> usize) {
        let (mut later, mut order) = (BTreeMap::new(), Vec::new());
        for (place, entry) in self.entries.iter().enumerate().rev() {
            let later: &mut usize = later.entry((entry.example.class, entry.is_range)).or_default();
            if entry.id != spared && size(entry) > 0 {
                order.push((Reverse(*later), place));
            }
            *later += size(entry);
        }
        order.sort_unstable();
        let mut is_kept = vec![true; self.entries.len()];
        for (_, place) in order {
            if excess == 0 {
                break;
            }
            let entry = &self.entries[place];
            is_kept[place] = false;
            excess = excess.saturating_sub(size(entry));
            self.bytes -= entry.example.bytes();
            self.folded_through = self.folded_through.max(entry.id);
            if let Err(place) = self.folded.binary_search(&entry.example.class) {
                self.folded.insert(place, entry.example.class);
            }
        }
        let mut is_kept = is_kept.into_iter();
        self.entries.retain(|_| is_kept.next() == Some(true));
    }
}

#[cfg(test)]
mod tests {
    use super::super::Example;
    use super::*;

    /// After 150 ranges, of a megabyte each in so many points.
    fn filled(points: u64) -> Ledger {
        let (mut ledger, point) = (Ledger::default(), vec![0.0; 125_000 / points as usize]);
        for first in (0..150).map(|range| range * points) {
            let id = ledger.open(first..=first + points - 1, usize::from(first > 0), true);
            let rows = (first..first + points).map(|row| (row, &point));
            ledger.fill(id, Example::of_points(usize::from(first > 0), rows));
            assert!(ledger.entries.iter().map(|entry| entry.example.bytes()).sum::<usize>() <= LEDGER_BYTES);
        }
        ledger
    }

    #[test]
    fn long_marks_are_shortened_and_none_is_folded() {
        assert_eq!(filled(1000).entries.len(), 150);
    }

    #[test]
    fn wide_points_are_folded_but_for_those_of_a_rare_class() {
        let ids: Vec<u64> = filled(10).entries.iter().map(|entry| entry.id).collect();
        assert!(ids.len() > 55 && ids[0] == 1 && ids[1..].iter().copied().eq(152 - ids.len() as u64..=150));
    }
}
