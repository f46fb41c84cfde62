//! Saves and stops for a run that cannot, because nobody reads what it writes.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::saver::Saver;
use crate::failure::Failure;
use crate::signals::Signals;

const INTERVAL: Duration = Duration::from_millis(100);
/// How long the run has to answer a signal, or to make a save that is due, by itself.
const GRACE: Duration = Duration::from_secs(1);

/// The saver, if there is a state.
pub(super) struct Shared(Mutex<Option<Saver>>);

impl Shared {
    pub(super) fn new(saver: Option<Saver>) -> Self {
        Self(saver.into())
    }

    /// Nothing that can stall may be done while this is held.
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Saver>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn watched<T>(saver: &Shared, signals: &Signals, run: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // Should the system refuse a thread, only a stalled run is the worse for it.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            let mut signalled = None;
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let mut saver = saver.lock();
                if let Err(signal) = signals.check()
                    && signalled.get_or_insert_with(Instant::now).elapsed() >= GRACE
                {
                    let saved = saver.take().map_or(Ok(()), |mut saver| saver.rescue());
                    signal_hook::low_level::exit(Failure::report(saved.err().unwrap_or(signal)).into());
                }
                if let Some(saver) = saver.as_mut().filter(|saver| saver.is_due(GRACE)) {
                    // The run meets the same error when it next saves, and can report it.
                    _ = saver.rescue();
                }
            }
        });
        run()
    })
}
