//! Names, numbers and times as the page writes them.

use super::super::Unit;
use crate::html::escape;

/// Heads a column of bars, for screen readers alone.
pub(super) const UNSEEN_HEAD: &str = r#"<span class="unseen">bar</span>"#;
/// Longer text loses its middle. Paths differ at the end, and messages at the start.
const MOST_LETTERS: usize = 300;
/// A name longer than this may be cut short by its box, so it is also shown on hover.
const MOST_SEEN: usize = 12;

/// A user's text as HTML with no tags, fit for an attribute too.
pub(super) fn plain(text: &str) -> String {
    let mut letters: Vec<_> =
        text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
    if letters.len() > MOST_LETTERS {
        letters.splice(MOST_LETTERS / 2..letters.len() - MOST_LETTERS / 2, ['…']);
    }
    escape(&String::from_iter(letters)).into_owned()
}

/// A key or a class, kept from changing the direction of the text around it.
pub(super) fn name(text: &str) -> String {
    match text.chars().count() {
        0 => "<bdi>(no name)</bdi>".into(),
        1..=MOST_SEEN => format!("<bdi>{}</bdi>", plain(text)),
        _ => format!(r#"<bdi title="{0}">{0}</bdi>"#, plain(text)),
    }
}

/// A file's name on one line. Paths differ at the end, so it is the start that is cut to fit.
pub(super) fn file_name(key: &str) -> String {
    format!(r#"<span class="file">{}</span>"#, name(key))
}

pub(super) fn grouped(count: u64) -> String {
    if count < 1_000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1_000), count % 1_000) }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(super) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "&lt;0.1%".into() } else { format!("{:.1}%", 100.0 * share) }
}

/// A length, to two or three figures.
pub(super) fn duration(length: f64, unit: Unit) -> String {
    match (unit, length) {
        (Unit::Rows, _) => counted(length.round() as u64, "row"),
        (_, ..0.9995) => format!("{:.0} ms", 1e3 * length),
        (_, ..120.0) => format!("{length:.1} s"),
        (_, ..7_200.0) => format!("{:.1} min", length / 60.0),
        (_, ..360_000.0) => format!("{:.1} h", length / 3_600.0),
        _ => format!("{} h", grouped((length / 3_600.0).round() as u64)),
    }
}

/// Hours, minutes and seconds, to a thousandth.
pub(super) fn clock(seconds: f64) -> String {
    let ms = (seconds * 1e3).round() as u64;
    format!("{}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60, ms % 1_000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_times_read_well() {
        assert_eq!([0, 999, 1_002_003].map(grouped), ["0", "999", "1,002,003"]);
        assert_eq!([0.0, 1e-5, 0.1234].map(percent), ["0.0%", "&lt;0.1%", "12.3%"]);
        assert_eq!([59.9996, 3_723.25].map(clock), ["0:01:00.000", "1:02:03.250"]);
        let durations = [0.08, 0.9999, 150.0, 9_000.0, 3.6e6].map(|length| duration(length, Unit::Seconds));
        assert_eq!(durations, ["80 ms", "1.0 s", "2.5 min", "2.5 h", "1,000 h"]);
    }

    #[test]
    fn long_text_keeps_its_ends() {
        assert_eq!(
            plain(&format!("<{}\n>", "é".repeat(999))),
            format!("&lt;{}…{} &gt;", "é".repeat(149), "é".repeat(148))
        );
    }
}
