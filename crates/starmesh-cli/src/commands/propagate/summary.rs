//! How much of a recording each class has.

use indicatif::HumanCount;
use starmesh_driver::{Answered, ClassTotal, totals};

use crate::columns::aligned;

/// A table of each class's rows and bouts, with its time if the `rate` is known.
pub(super) fn summary(answered: &Answered, rate: Option<f64>) -> Option<String> {
    let totals = totals(answered);
    let line = |cells: [String; 5]| {
        let is_shown = [true, rate.is_some(), true, true, true];
        cells.into_iter().zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
    };
    let of_class = |(class, ClassTotal { rows, bouts }): (&&str, &ClassTotal)| {
        let time = rate.map(|rate| clock(*rows as f64 / rate)).unwrap_or_default();
        let share = format!("{:.1}%", 100.0 * *rows as f64 / answered.len() as f64);
        line([(*class).into(), time, HumanCount(*rows).to_string(), share, HumanCount(*bouts).to_string()])
    };
    let header = line(["class", "time", "rows", "share", "bouts"].map(String::from));
    let lines: Vec<_> = [header].into_iter().chain(totals.iter().map(of_class)).collect();
    (!totals.is_empty()).then(|| format!("in all\n  {}", aligned(&lines, 1).join("\n  ")))
}

/// Hours, minutes and seconds, to a tenth.
fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    format!("{}:{:02}:{:02}.{}", tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60, tenths % 10)
}
