//! Charts with a lane for each file, and the ethogram, which is one of them.

use std::ops::Range;

use super::super::Unit;
use super::Report;
use super::classes::Classes;
use super::file_summary::{DEPTH, FileSummary};
use super::words::{grouped, name};
use crate::html::{self, COLUMNS, Patches};

/// About the most samples in an ethogram, which bounds the page. Past it, lanes lose depth and then columns.
const MOST_SAMPLES: usize = 120_000;
const FEWEST_COLUMNS: usize = 60;
/// A taller chart scrolls, so that the sections below it can be reached.
const TALLEST: usize = 700;
/// The most steps on an axis, so that its labels fit a telephone.
const MOST_STEPS: f64 = 5.0;

/// Files from top to bottom. Heights are in pixels.
pub(super) struct Lanes<'a> {
    pub(super) files: &'a [&'a FileSummary],
    /// From one lane to the next.
    pub(super) pitch: usize,
}

impl Lanes<'_> {
    /// The part of a lane that is coloured. The rest leaves room for marks below it.
    pub(super) fn band(&self, lane: usize) -> Range<usize> {
        let margin = if self.pitch < 30 { 2 } else { 4 };
        lane * self.pitch + margin..(lane + 1) * self.pitch - margin - 1
    }

    pub(super) fn height(&self) -> usize {
        self.files.len() * self.pitch
    }

    /// Puts names beside `drawings`, and an axis over them. Each tick has a place from 0 to 1 and a label.
    pub(super) fn chart(&self, title: &str, drawings: &str, ticks: &[(f64, String)]) -> String {
        let key = |file: &&FileSummary| {
            format!("<li{}>{}", if file.is_unlike() { r#" class="unlike""# } else { "" }, name(&file.key))
        };
        let tick = |(place, label): &(f64, String)| {
            let side = if *place > 0.85 { r#" class="last""# } else { "" };
            format!(r#"<span{side} style="left:{:.2}%">{label}</span>"#, 100.0 * place)
        };
        let (scrolls, hint) = if self.height() > TALLEST {
            (
                " scrolls",
                format!(
                    r#"<p class="hint">The chart scrolls through {} files.</p>"#,
                    grouped(self.files.len() as u64)
                ),
            )
        } else {
            ("", String::new())
        };
        format!(
            r#"<div class="lanes{scrolls}" style="--pitch:{}px" tabindex="0" role="group" aria-label="{title}"><div class="axis"><div>{}</div></div><ul>{}</ul><div class="drawings">{drawings}</div></div>{hint}"#,
            self.pitch,
            ticks.iter().map(tick).collect::<String>(),
            self.files.iter().map(key).collect::<String>(),
        )
    }
}

pub(super) fn section(report: &Report) -> Option<String> {
    let charts: String =
        report.by_unit().map(|(unit, files)| ethogram(&files, unit, &report.classes)).collect();
    let has_marks = report.files.iter().any(|file| !file.marks.is_empty());
    let mark = has_marks.then(|| r#"<i class="swatch mark"></i>a bout with a mark"#.to_owned());
    let legend = html::legend(report.classes.legend().chain(mark));
    let note = "Each file from its start. Where bouts are too brief to draw apart, each class keeps about its share.";
    (!charts.is_empty()).then(|| html::section("Ethogram", note, &(legend + &charts)))
}

fn ethogram(files: &[&FileSummary], unit: Unit, classes: &Classes) -> String {
    let pitch = match files.len() {
        ..=2 => 69,
        3..=12 => 39,
        13..=40 => 17,
        _ => 15,
    };
    let lanes = Lanes { files, pitch };
    let allowed = MOST_SAMPLES / files.len();
    let (width, depth) = (allowed.clamp(FEWEST_COLUMNS, COLUMNS), (allowed / COLUMNS).clamp(1, DEPTH));
    let longest = files.iter().map(|file| file.length).fold(0.0, f64::max);
    let (mut bouts, mut marks) = (Patches::default(), Patches::default());
    // Even the shortest span has a column.
    let columns = |span: &Range<f64>, width: usize| {
        let [start, end] =
            [span.start, span.end].map(|time| (time / longest * width as f64).round() as usize);
        let start = start.min(width - 1);
        start..end.clamp(start + 1, width)
    };
    for (lane, file) in files.iter().enumerate() {
        let (band, count) = (lanes.band(lane), columns(&(0.0..file.length), width).len());
        for span in &file.marks {
            marks.add(0, columns(span, COLUMNS), band.end + 1..band.end + if pitch < 30 { 3 } else { 4 });
        }
        bouts.add_ribbon(&file.samples(count * depth, classes.background), count, band);
    }
    let drawings = bouts.to_svg(width, lanes.height(), |class| classes.look(class))
        + &marks.to_svg(COLUMNS, lanes.height(), |_| ("currentColor".into(), None));
    lanes.chart("Ethogram", &drawings, &ticks(longest, unit))
}

/// Round times from 0 to `length`.
fn ticks(length: f64, unit: Unit) -> Vec<(f64, String)> {
    let (scale, suffix) = match unit {
        Unit::Rows => (1.0, ""),
        Unit::Seconds if length >= 5.0 * 86_400.0 => (86_400.0, " d"),
        Unit::Seconds if length >= 3.0 * 3_600.0 => (3_600.0, " h"),
        Unit::Seconds if length >= 3.0 * 60.0 => (60.0, " min"),
        Unit::Seconds if length >= 3.0 => (1.0, " s"),
        Unit::Seconds => (1e-3, " ms"),
    };
    let length = length / scale;
    let least = (length / MOST_STEPS).max(1.0);
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * power);
    let label = |time: f64| match unit {
        Unit::Rows if time == 0.0 => "row 0".into(),
        _ => grouped(time as u64) + suffix,
    };
    let times = (0..=MOST_STEPS as u32).map(|nth| f64::from(nth) * step);
    times.filter(|&time| time <= length && length > 0.0).map(|time| (time / length, label(time))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_in_a_unit_that_suits_the_length() {
        let labels = |length, unit| ticks(length, unit).into_iter().map(|tick| tick.1).collect::<Vec<_>>();
        assert_eq!(labels(3_600.0, Unit::Seconds), ["0 min", "20 min", "40 min", "60 min"]);
        assert_eq!(labels(1.2, Unit::Seconds), ["0 ms", "500 ms", "1,000 ms"]);
        assert_eq!(labels(2.0, Unit::Rows), ["row 0", "1", "2"]);
        assert_eq!(ticks(12_500.0, Unit::Rows)[2], (0.8, "10,000".into()));
        assert_eq!(ticks(0.0, Unit::Seconds), []);
    }
}
