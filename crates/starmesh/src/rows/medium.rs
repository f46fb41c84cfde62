//! What kind of input the rows are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::snapshot::Stored;
use crate::{Error, Result};

/// What the input says of its rows, beside their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Medium {
    /// One for each column, or none.
    pub(crate) names: Arc<[String]>,
    /// Samples a second, if the rows are sound.
    pub(crate) sound: Option<f64>,
}

impl Medium {
    /// Refuses a description that does not fit rows of this width.
    pub(crate) fn check(&self, width: usize) -> Result<()> {
        if ![0, width].contains(&self.names.len()) {
            return Err(Error::Length { what: "column names", expected: width, found: self.names.len() });
        }
        self.sound.map_or(Ok(()), check_sound_rate)
    }
}

/// The range is that which the formats of sound can state.
pub(crate) fn check_sound_rate(rate: f64) -> Result<()> {
    match (1.0..=u32::MAX.into()).contains(&rate) {
        true => Ok(()),
        false => Err(Error::bad_option("sound_rate", rate, format_args!("from 1 to {}", u32::MAX))),
    }
}

/// Only a model of sound has this section.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSound {
    pub(crate) rate: f64,
}

impl Stored for StoredSound {
    const TAG: &'static str = "sound";
    const VERSION: u32 = 1;
}
