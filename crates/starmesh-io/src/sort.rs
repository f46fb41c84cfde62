//! Stable sorting for short lists, with one copy of the algorithm.
//!
//! The standard sort is compiled anew for each comparison, which came to a tenth of the code of the front ends.

use std::cmp::Ordering;

/// `sort_by` and `sort_by_key`, for where their speed does not matter.
pub trait SortFew<T> {
    /// Sorts by a comparison.
    fn sort_few_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts by a key, which is worked out once for each item.
    fn sort_few_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> SortFew<T> for [T] {
    fn sort_few_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }

    fn sort_few_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        for (a, b) in swaps(self.len(), &|a, b| keys[a].cmp(&keys[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that put so many items in order.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let (mut sources, mut swaps) = (Vec::from_iter(0..count), Vec::new());
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        // The item at `start` is carried round its cycle.
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::SortFew;

    proptest::proptest! {
        #[test]
        fn it_sorts_as_the_standard_library_does(items: Vec<u8>) {
            let (mut expected, mut by_key, mut by_comparison) = (items.clone(), items.clone(), items);
            expected.sort_by_key(|item| item % 16);
            by_key.sort_few_by_key(|item| item % 16);
            by_comparison.sort_few_by(|a, b| (a % 16).cmp(&(b % 16)));
            assert_eq!([by_key, by_comparison], [&expected[..]; 2]);
        }
    }
}
