//! The note that a Parquet file of pictures' rows has.

use serde::{Deserialize, Serialize};

use super::{EMBEDDING, PIXELS};
use crate::records::{Declared, Header, Medium, Weights};

/// What the file must say for its rows to be read as the pictures would have been.
#[derive(Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub weights: Option<Weights>,
    pub rate: Option<f64>,
    pub ranges: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
}

impl Provenance {
    pub(crate) const KEY: &str = "starmesh.pictures";

    pub(crate) fn apply(text: &str, header: &mut Header) {
        let Ok(Self { weights, rate, ranges, skipped }) = serde_json::from_str(text) else { return };
        for (name, declared) in header.names.iter().zip(&mut header.declared) {
            *declared =
                if [EMBEDDING, PIXELS].contains(&&**name) { Declared::Numeric } else { Declared::Aside };
        }
        (header.medium, header.weights, header.has_ranges) = (Medium::Saved, weights, ranges);
        header.skipped_pictures = skipped;
        header.rate = rate.filter(|&rate| rate > 0.0);
    }
}
