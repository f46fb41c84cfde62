//! Saves and stops for a run that cannot, because nobody reads what it writes.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::keeper::Keeper;
use crate::failure::Failure;
use crate::signals::Signals;

const INTERVAL: Duration = Duration::from_millis(100);
/// How long the run has to answer a signal, or to make a save that is due, by itself.
const GRACE: Duration = Duration::from_secs(1);

/// The keeper, if there is a state.
pub(super) struct Shared(Mutex<Option<Keeper>>);

impl Shared {
    pub(super) fn new(keeper: Option<Keeper>) -> Self {
        Self(keeper.into())
    }

    /// Nothing that can stall may be done while this is held.
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Keeper>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn watched<T>(keeper: &Shared, signals: &Signals, run: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // Should the system refuse a thread, only a stalled run is the worse for it.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            let mut signalled = None;
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let mut keeper = keeper.lock();
                if let Err(signal) = signals.check()
                    && signalled.get_or_insert_with(Instant::now).elapsed() >= GRACE
                {
                    let saved = keeper.take().map_or(Ok(()), |mut keeper| keeper.rescue());
                    signal_hook::low_level::exit(Failure::report(saved.err().unwrap_or(signal)).into());
                }
                if let Some(keeper) = keeper.as_mut().filter(|keeper| keeper.is_due(GRACE)) {
                    // The run meets the same error when it next saves, and can report it.
                    _ = keeper.rescue();
                }
            }
        });
        run()
    })
}
