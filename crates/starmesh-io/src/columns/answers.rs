//! The columns that starmesh itself adds, in a file that is read again.

use std::ops::Range;

/// The answers of one run, or of one of its tracks.
pub(crate) struct Answers<'a> {
    /// What comes before the name of each column: nothing, a track's name and a point, or `input_`.
    pub prefix: &'a str,
    pub columns: Range<usize>,
}

/// They are told by standing together in the order in which they are written, so a lone `confidence` is the user's.
pub(crate) fn among(names: &[String]) -> impl Iterator<Item = Answers<'_>> {
    names.iter().enumerate().filter_map(|(start, name)| {
        let prefix = unnumbered(name).strip_suffix("prediction")?;
        let fields = names[start + 1..].iter().map_while(|name| unnumbered(name).strip_prefix(prefix));
        let mut fields = fields.peekable();
        fields.next_if_eq(&"confidence")?;
        let has_basis = fields.next_if_eq(&"basis").is_some();
        let further = fields.take_while(|field| matches!(field.split('.').next(), Some("ask" | "scores")));
        let end = start + 2 + usize::from(has_basis) + further.count();
        (has_basis || prefix.ends_with('.')).then_some(Answers { prefix, columns: start..end })
    })
}

/// Without the number that sets a name apart from an earlier column's.
fn unnumbered(name: &str) -> &str {
    name.rsplit_once('_').filter(|(_, end)| end.parse::<usize>().is_ok()).map_or(name, |(stem, _)| stem)
}
