//! Stopping cleanly on SIGINT and SIGTERM.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};

use crate::failure::{Failure, Result};

/// Makes a write past the limit on a file's size fail as on a full disk, instead of ending the process.
pub(crate) fn survive_file_limits() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// While this lives, a first signal only asks for a stop. A second ends the process at once.
pub(crate) struct Signals {
    received: Arc<AtomicUsize>,
    handlers: Vec<SigId>,
}

impl Signals {
    pub(crate) fn catch() -> Result<Self> {
        Self::register().map_err(|error| Failure::Data(format!("cannot handle signals: {error}")))
    }

    fn register() -> io::Result<Self> {
        let (received, is_repeat) = (Arc::default(), Arc::<AtomicBool>::default());
        let mut handlers = Vec::new();
        for signal in [SIGINT, SIGTERM] {
            handlers.push(flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&is_repeat))?);
            handlers.push(flag::register(signal, Arc::clone(&is_repeat))?);
            handlers.push(flag::register_usize(signal, Arc::clone(&received), signal as usize)?);
        }
        Ok(Self { received, handlers })
    }

    /// Fails once a signal has come.
    pub(crate) fn check(&self) -> Result {
        match self.received.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Signal(signal as u8)),
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.handlers.iter().for_each(|&handler| _ = low_level::unregister(handler));
    }
}
