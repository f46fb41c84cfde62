//! How a feature's cell becomes numbers.

use serde::{Deserialize, Serialize};

use crate::message::quoted;
use crate::values::number::{self, Numbers};
use crate::values::unit;
use crate::{Error, Result};

/// Features that are kept for the values of a category that its first rows do not show.
const SPARE: usize = 8;

/// It is stored as it is, so a variant may be added at the end, but not changed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reading {
    #[default]
    Plain,
    /// A number that is followed by this unit.
    Unit(String),
    /// A feature for each of the sorted `values`, which is 1 where the cell has it.
    Category { values: Vec<String>, is_open: bool },
    /// The column began empty. It is passed through too, and text in it is no reading.
    Late,
}

impl Reading {
    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Self::Plain => None,
            Self::Unit(_) | Self::Late => Some(1),
            Self::Category { values, is_open } => Some(values.len() + SPARE * usize::from(*is_open)),
        }
    }

    pub(crate) fn push(&self, text: &str, numbers: &mut Numbers, out: &mut Vec<f64>) -> Result<()> {
        match self {
            Self::Plain => out.push(numbers.parse(text)?),
            Self::Late => out.push(numbers.parse(text).unwrap_or(f64::NAN)),
            Self::Unit(own) => {
                let (digits, found) = unit::split(text).unwrap_or((text, own));
                let ratio = unit::ratio(found, own).ok_or_else(|| {
                    let mend = "; save the column in one unit, or --ignore it";
                    Error::data(format!("{} is not in {}, as earlier rows are", quoted(text), quoted(own)))
                        .adding(mend)
                })?;
                out.push(numbers.parse(digits)? * ratio);
            }
            Self::Category { values, is_open } => {
                let place = values.binary_search_by(|value| value.as_str().cmp(text)).ok();
                let is_new = place.is_none() && !number::is_missing(text);
                if is_new && number::is_number(text) && !values.iter().any(|value| number::is_number(value)) {
                    let message = "this is a number, but the column began with text, and so was taken for a category; \
                                   mend its first cell, or name that in --missing-value";
                    return Err(Error::data(message).lasting());
                }
                out.extend((0..values.len()).map(|index| f64::from(place == Some(index))));
                if *is_open {
                    out.extend(if is_new { signature(text) } else { [0.0; SPARE] });
                }
            }
        }
        Ok(())
    }
}

/// A direction of length 1 that depends only on `text`, by its FNV-1a hash, so new values need no memory.
fn signature(text: &str) -> [f64; SPARE] {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let bits = hash.to_le_bytes().into_iter().fold(0, |bits, byte| bits ^ byte);
    std::array::from_fn(|bit| if bits >> bit & 1 == 1 { 1.0 } else { -1.0 } / (SPARE as f64).sqrt())
}
