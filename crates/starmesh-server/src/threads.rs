//! Locks, and work that blocks.
//!
//! The runtime is given only boxed closures, since it compiles a whole task for each type that it meets.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::refusal::{Refusal, Result};

/// The outcome of some work, whatever its type.
pub(crate) type Erased = Result<Box<dyn Any + Send>>;

pub(crate) fn erase<T: Send + 'static>(outcome: Result<T>) -> Erased {
    Ok(Box::new(outcome?))
}

/// Undoes [`erase`].
pub(crate) fn restore<T: 'static>(outcome: Erased) -> Result<T> {
    outcome?.downcast().map(|value| *value).map_err(|_| Refusal::internal("a result has the wrong type"))
}

/// Runs `work` on a thread that may wait. Once begun, it runs to its end even if the client hangs up.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    restore(spawn(Box::new(|| erase(work()))).await)
}

pub(crate) async fn spawn(work: Box<dyn FnOnce() -> Erased + Send>) -> Erased {
    match tokio::task::spawn_blocking(work).await {
        // Only a runtime that is shutting down cancels work, and it is about to drop the caller too.
        Err(error) if error.is_cancelled() => std::future::pending().await,
        outcome => outcome.map_err(Refusal::internal)?,
    }
}

/// [`blocking`] on this thread, for work that borrows.
pub(crate) fn in_place<T: Send + 'static>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let run = |work: Box<dyn FnOnce() -> Erased + '_>| tokio::task::block_in_place(work);
    restore(run(Box::new(|| erase(work()))))
}

/// No lock here guards data that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
