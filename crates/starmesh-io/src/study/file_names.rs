//! The names of recordings, and of the files of their marks.

use std::path::Path;

/// What tools and people add to a recording's name for the file of its marks.
pub(super) const SUFFIXES: [&str; 5] = ["labels", "label", "marks", "events", "annotations"];

/// In small letters, and without `.gz`.
pub(super) fn extension(name: &str) -> String {
    let name = name.to_lowercase();
    let extension = Path::new(name.trim_end_matches(".gz")).extension();
    extension.unwrap_or_default().to_string_lossy().into_owned()
}

/// A name without its extension.
pub(super) fn stem(name: &str) -> &str {
    let length = extension(name).len();
    let name = name.strip_suffix(".gz").or(name.strip_suffix(".GZ")).unwrap_or(name);
    name.get(..name.len().saturating_sub(length + 1)).filter(|_| length > 0).unwrap_or(name)
}

/// Whether a name ends as those of marks do, as `a_labels.csv`.
pub(super) fn has_suffix(name: &str) -> bool {
    stem(name).rsplit(['.', '_', '-', ' ']).next().is_some_and(is_suffix)
}

fn is_suffix(word: &str) -> bool {
    SUFFIXES.iter().any(|suffix| word.eq_ignore_ascii_case(suffix))
}

/// The names that a file of marks could be for, the longest first: `a.Table.1.selections.txt` may be for `a`.
pub(super) fn names_in(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(stem(name)), |name| {
        let (rest, last) = name.rsplit_once(['.', '_', '-', ' ', '/'])?;
        let is_added = match name.as_bytes()[rest.len()] {
            b'/' => false,
            b'.' => true,
            _ => is_suffix(last),
        };
        let before_dot = || Some(name.rsplit_once('.').filter(|(_, last)| !last.contains('/'))?.0);
        if is_added { Some(rest) } else { before_dot() }
    })
}
