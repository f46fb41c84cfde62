//! The states that home automation logs in words.

use super::number;

const OFF: &str = "off closed not_home away unlocked below_horizon clear dry no false";
const ON: &str = "on open opening closing home locked above_horizon detected wet yes true";

/// 1 or 0, if `text` is one of the two states of a switch, a door or a presence.
pub(crate) fn switch(text: &str) -> Option<f64> {
    if !text.starts_with(char::is_alphabetic) {
        return None;
    }
    let is_among = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(text));
    [(OFF, 0.0), (ON, 1.0)].into_iter().find(|(words, _)| is_among(words)).map(|(_, value)| value)
}

/// Whether these are all the states of a switch. Beside `off`, any one word is its other state, as `heat` is.
pub(crate) fn are_of_switch(states: &[Box<str>]) -> bool {
    states.iter().all(|state| switch(state).is_some())
        || states.len() == 2 && states.iter().any(|state| state.eq_ignore_ascii_case("off"))
}

/// Whether `text` stands for a reading that is lost.
pub(crate) fn is_lost(text: &str) -> bool {
    number::is_unlabelled(text)
        || ["unavailable", "unknown", "undef"].iter().any(|word| word.eq_ignore_ascii_case(text))
}
