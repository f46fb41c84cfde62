//! Turns at the processor. Large requests wait for those of their own size, and never hold up smaller ones.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The bytes of rows from which each queue starts. Smaller requests need no turn.
const STARTS: [usize; 3] = [2 << 10, 16 << 10, 256 << 10];

pub(crate) struct Queues([Arc<Semaphore>; STARTS.len()]);

impl Queues {
    /// Each queue alone can keep every core busy.
    pub(crate) fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self(STARTS.map(|_| Semaphore::new(cores).into()))
    }

    pub(crate) async fn turn(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let queue = STARTS.iter().rposition(|&start| bytes >= start)?;
        self.0[queue].clone().acquire_owned().await.ok()
    }
}
