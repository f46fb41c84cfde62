//! A change to the list of classes, which every stage must follow.

/// The new number of each class. Several may merge into one, and `None` removes a class.
pub(crate) type Places = [Option<usize>];

/// How many classes become of the first `classes`.
pub(crate) fn count_after(places: &Places, classes: usize) -> usize {
    places.iter().take(classes).flatten().max().map_or(0, |last| last + 1)
}

/// Moves one number a class to its new place, summing those that merge.
pub(crate) fn regrouped<T: Copy + Default + std::ops::AddAssign>(places: &Places, values: &[T]) -> Vec<T> {
    let mut sums = vec![T::default(); count_after(places, values.len())];
    for (&value, place) in values.iter().zip(places) {
        place.iter().for_each(|&place| sums[place] += value);
    }
    sums
}
