//! Columns that place a row without being its time, under the names that tools give them.

use super::Data;
use crate::names;

const FRAMES: [&str; 9] = [
    "frame",
    "frames",
    "frame_idx",
    "frame_index",
    "frame_number",
    "frame_no",
    "frame_num",
    "frame_id",
    "fnum",
];
pub(super) const DEPTHS: [&str; 4] = ["depth", "dept", "md", "depth_md"];

fn is_among(name: &str, list: &[&str]) -> bool {
    let bare = name.split(['(', '[']).next().unwrap_or(name);
    list.contains(&&*names::words(bare).join("_"))
}

pub(super) fn is_index(name: &str) -> bool {
    is_among(name, &["row", "index", "idx", "unnamed_0"])
}

/// All that the data may call what the marks call `name`.
pub(super) fn synonyms(name: &str) -> &'static [&'static str] {
    match () {
        () if names::is_frame(name) => &FRAMES,
        () if is_among(name, &DEPTHS) => &DEPTHS,
        () => &[],
    }
}

impl Data<'_> {
    /// The passed-through column that has this name, or else one of its synonyms.
    pub(super) fn column_like(&self, name: &str) -> Option<usize> {
        let like = || {
            self.layout.passed().position(|own| !synonyms(own).is_empty() && synonyms(own) == synonyms(name))
        };
        self.layout.passed_index(name).or_else(like)
    }
}
