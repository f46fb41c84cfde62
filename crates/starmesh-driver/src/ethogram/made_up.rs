//! Ethograms for the tests.

use rand::Rng;

use super::{Bout, Ethogram, Unit};

/// A letter is a row of a class, from `a` on, and a capital is marked. Anything else is a row with no class.
pub(super) fn spelled(key: &str, rows: &str, rate: f64) -> Ethogram {
    let (mut bouts, mut start) = (Vec::<Bout>::new(), 0);
    for run in rows.as_bytes().chunk_by(u8::eq_ignore_ascii_case) {
        let end = start + run.len() as u64;
        if run[0].is_ascii_alphabetic() {
            bouts.push(Bout {
                class: usize::from(run[0].to_ascii_lowercase() - b'a'),
                span: start as f64 / rate..end as f64 / rate,
                rows: start..end,
                confidence: 1.0,
                marked: run.iter().filter(|row| row.is_ascii_uppercase()).count() as u64,
                follows: bouts.last().is_some_and(|last| last.rows.end == start),
            });
        }
        start = end;
    }
    Ethogram { key: key.into(), unit: Unit::Seconds, length: start as f64 / rate, bouts }
}

/// Runs of `a`, `b`, `c` and no class.
pub(super) fn random_rows(random: &mut impl Rng, rows: usize) -> String {
    let run = || ["a", "b", "c", "."][random.random_range(0..4)].repeat(random.random_range(1..9));
    std::iter::repeat_with(run).flat_map(String::into_bytes).map(char::from).take(rows).collect()
}
