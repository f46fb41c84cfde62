//! What a file's rows are made from, and by which network.

use serde::{Deserialize, Serialize};

use crate::message::{message, quoted, shown};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Medium {
    #[default]
    Numbers,
    Images,
    Video,
    /// Pictures that an earlier run turned into numbers.
    Saved,
}

/// The network that some embeddings are from. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    /// As the user named it.
    pub model: String,
    pub fingerprint: String,
    pub patches: bool,
}

impl Weights {
    /// Embeddings from other weights would be read without fault, and mean nothing.
    pub(crate) fn check_against(&self, earlier: Option<&Self>) -> Result<()> {
        Err(Error::usage(match earlier {
            Some(earlier) if earlier.fingerprint != self.fingerprint => message!(
                "the rows so far were embedded by {} (weights {}), and these by {} (weights {}); give --embed the same \
                 weights, or start a new state",
                quoted(&earlier.model),
                shown(&earlier.fingerprint),
                quoted(&self.model),
                shown(&self.fingerprint)
            ),
            Some(earlier) if earlier.patches != self.patches => message!(
                "the rows so far were embedded {} --patches; do the same, or start a new state",
                if earlier.patches { "with" } else { "without" }
            ),
            _ => return Ok(()),
        }))
    }
}
