//! What the command says of a recording or a study that it opens.

use std::path::Path;

use super::Document;
use super::change::Change;

/// What a recording or a study starts from.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Start<'a> {
    /// A file of marks, or for a study a folder of them. A recording that has marks keeps its own.
    pub labels: Option<&'a Path>,
    /// The only one of their tracks to take.
    pub track: Option<&'a str>,
    /// The class of most unmarked rows.
    pub background: Option<&'a str>,
    /// The rows in a second.
    pub rate: Option<f64>,
    /// A video to show beside a recording, in place of any that lies beside it under its name. It is not copied.
    pub video: Option<&'a Path>,
}

impl Start<'_> {
    /// The way of reading and the background that a recording is to have, which is `like` another where this says nothing.
    pub(super) fn change(&self, like: &Document) -> Change {
        let mut input = like.input.clone();
        input.rate = self.rate.or(input.rate);
        let background = self.background.or(like.background.as_deref()).unwrap_or_default();
        Change {
            input: Some(input),
            skip_bad_rows: Some(like.skip_bad_rows),
            background: Some(background.into()),
            ..Change::default()
        }
    }
}
