//! How much memory a packed file may take, so that a small one cannot ask for all of it.

use std::cell::Cell;
use std::io::Read;

use crate::input::{Bytes, Progress};
use crate::{Error, Result, limits};

/// The bytes that a file may still unpack to.
#[derive(Debug, Clone)]
pub(super) struct Allowance {
    total: u64,
    spent: Cell<u64>,
}

impl Allowance {
    pub(super) fn of_file(bytes: u64) -> Self {
        let total = bytes.saturating_mul(limits::UNPACKED_RATIO);
        let total = total.clamp(*limits::UNPACKED_BYTES.start(), *limits::UNPACKED_BYTES.end());
        Self { total, spent: Cell::new(0) }
    }

    pub(super) fn left(&self) -> u64 {
        self.total - self.spent.get()
    }

    /// To be called before memory is taken and kept.
    pub(super) fn spend(&self, bytes: u64) -> Result<()> {
        self.check(bytes).map(|()| self.spent.update(|spent| spent + bytes))
    }

    /// The same, for memory that is soon given back.
    pub(super) fn check(&self, bytes: u64) -> Result<()> {
        if bytes > self.left() {
            return Err(Error::data(format!(
                "it unpacks to more than the limit of {} MiB for a file of its size; save its rows as CSV or Parquet",
                self.total >> 20
            )));
        }
        Ok(())
    }
}

/// A file in memory.
pub(super) struct Whole {
    pub bytes: Vec<u8>,
    pub allowance: Allowance,
}

/// A way to read all of the input that is opened next. Its allowance goes by what `progress` counts, before any gzip.
pub(super) fn whole_from_here(progress: &Progress) -> impl Fn(Bytes) -> Result<Whole> {
    let start = progress.bytes();
    move |mut input| {
        let mut bytes = Vec::new();
        loop {
            let count = input.by_ref().take(1 << 20).read_to_end(&mut bytes)?;
            let allowance = Allowance::of_file(progress.bytes() - start);
            allowance.check(bytes.len() as u64)?;
            if count == 0 {
                return Ok(Whole { bytes, allowance });
            }
        }
    }
}
