//! `starmesh serve` in a build without the server, which takes any flags and says how to get it.

use std::ffi::OsString;

use crate::failure::{Failure, Result};

/// Not in this build, which lacks the cargo feature `server`
#[derive(clap::Args)]
pub(crate) struct Serve {
    #[arg(hide = true, allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

impl Serve {
    pub(crate) fn run(self) -> Result {
        Err(Failure::Usage("this build has no server; build with the cargo feature `server`".into()))
    }
}
