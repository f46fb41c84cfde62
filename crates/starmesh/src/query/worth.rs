//! What a label is worth: margin sampling, weighted by what the label would bear on.

use std::ops::Sub;

/// The doubt that is left in the surest answer, so that promise still ranks those.
const LEAST_DOUBT: f32 = 0.01;

/// The best score's lead over the second. With fewer than two classes there is none.
pub(crate) fn margin<T: Copy + Default + PartialOrd + Sub<Output = T>>(scores: &[T]) -> T {
    let (mut best, mut second) = (T::default(), T::default());
    for &score in scores.iter().filter(|_| scores.len() > 1) {
        if score > best {
            (best, second) = (score, best);
        } else if score > second {
            second = score;
        }
    }
    best - second
}

/// The doubt in an answer, times the `promise` of its label: how much else that would bear on.
pub(crate) fn worth(margin: f32, promise: f32) -> f32 {
    (1.0 + LEAST_DOUBT - margin) * promise
}
