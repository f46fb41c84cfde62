//! The memory that a stream uses, which for a young one is far less than its options allow.

use super::state::State;

/// What any stream takes, with its checkpoint and its place in the registry.
const LEAST_BYTES: usize = 16 << 10;
/// A model takes at most about this many times its snapshot, with room to grow until it is next measured.
const TIMES_SNAPSHOT: usize = 3;

/// A model is measured by its snapshot, again each time that its rows or its labels have grown by a quarter.
#[derive(Default)]
pub(super) struct Footprint {
    model_bytes: usize,
    due_at: [u64; 2],
}

impl Footprint {
    pub(super) fn of(&mut self, state: &State) -> usize {
        let model = state.model();
        let counts = [model.rows(), model.labelled_rows()];
        if counts.iter().zip(self.due_at).any(|(&count, due_at)| count >= due_at) {
            self.model_bytes = TIMES_SNAPSHOT * model.to_bytes().len();
            self.due_at = counts.map(|count| count.saturating_add(count / 4 + 1));
        }
        let model_bytes = self.model_bytes.min(model.config().memory_bound(model.width().unwrap_or(1)));
        LEAST_BYTES + model_bytes + state.receipts.bytes() + state.trace.bytes()
    }
}
