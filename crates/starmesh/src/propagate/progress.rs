//! How much of a table has been labelled.

use std::fmt;
use std::sync::Arc;

/// The caller's callback, if there is one.
#[derive(Clone, Default)]
pub(super) struct Progress(pub(super) Option<Arc<dyn Fn(f32) + Send + Sync>>);

impl Progress {
    /// Reports the share of a group of `rows` as that of the table's `total`, of which some came `before`.
    pub(super) fn of_group(&self, before: usize, rows: usize, total: usize) -> impl Fn(f32) + Sync {
        move |share| {
            let done = before as f64 + f64::from(share.clamp(0.0, 1.0)) * rows as f64;
            self.0.iter().for_each(|report| report((done / total as f64) as f32));
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
