//! A library's panic on a damaged file, as an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

pub(super) fn guarded<T>(format: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).map_err(|_| Error::data(format!("the {format} file is damaged")))?
}
