//! The names of classes.

use unicode_normalization::UnicodeNormalization;

use super::number;

/// Whether two labels name one class, as `1` and `1.0` do.
#[inline]
pub(crate) fn same(a: &str, b: &str) -> bool {
    a == b || number::plain(a).is_some_and(|a| number::plain(b) == Some(a))
}

/// What is left of a name without the differences that are hard to see.
pub(crate) fn outline(name: &str) -> String {
    let letters: String =
        name.nfkc().filter(|letter| !letter.is_whitespace() && !letter.is_control()).collect();
    // `1.` and `1` are one class already.
    let bare = letters.strip_suffix('.').filter(|bare| number::plain(bare).is_none());
    bare.unwrap_or(&letters).to_lowercase()
}

/// A label without what cannot be seen in it, which would make a class of its own: the NUL that pads a string, a byte
/// order mark, or the zero-width and no-break spaces that come with pasted text. Nothing, if it has none.
#[inline]
pub fn visible(label: &str) -> Option<String> {
    if label.bytes().all(|byte| matches!(byte, b' '..=b'~')) { None } else { cleaned(label) }
}

#[inline(never)]
fn cleaned(label: &str) -> Option<String> {
    let is_unseen = |letter: char| {
        letter.is_control() && !letter.is_whitespace()
            || matches!(letter, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let is_odd_space = |letter: char| letter.is_whitespace() && !letter.is_ascii();
    // Joiners belong to the spelling of Persian and of emoji, but join nothing at an end.
    let is_joiner = |letter: char| matches!(letter, '\u{200c}' | '\u{200d}');
    let inner = label.trim_matches(|letter| is_unseen(letter) || is_joiner(letter) || letter.is_whitespace());
    if inner == label.trim() && !inner.contains(|letter| is_unseen(letter) || is_odd_space(letter)) {
        return None;
    }
    let seen = inner.chars().filter(|&letter| !is_unseen(letter));
    Some(seen.map(|letter| if is_odd_space(letter) { ' ' } else { letter }).collect())
}
