//! The time budgets: each class over the files, and each file by class.

use super::super::Unit;
use super::Report;
use super::classes::Classes;
use super::file_summary::FileSummary;
use super::lanes::Lanes;
use super::words::{UNSEEN_HEAD, duration, grouped, percent};
use crate::html::{self, Patches};

const TITLE: &str = "Time budgets";
/// The steps in a bar's width.
const STEPS: usize = 1_000;

pub(super) fn section(report: &Report) -> Option<String> {
    let counted: Vec<_> = report.trusted().filter(|file| file.has_classes()).collect();
    let mut note = "Shares are of the time that has a class.".to_owned();
    if counted.len() > 1 {
        note +=
            " ± is the standard deviation over the files, and the thin line runs from the least to the most.";
    }
    if !counted.is_empty() && report.files.iter().any(FileSummary::is_unlike) {
        note += " The table leaves out files that are unlike the marks.";
    }
    let table = (!counted.is_empty()).then(|| table(&counted, &report.classes));
    let bars = (report.files.len() > 1).then(|| bars(&Vec::from_iter(&report.files), &report.classes));
    let body: String = table.into_iter().chain(bars).collect();
    report.files.iter().any(FileSummary::has_classes).then(|| html::section(TITLE, &note, &body))
}

/// A class's share, over the files.
#[derive(Debug, PartialEq)]
struct Spread {
    mean: f64,
    /// One file has none.
    deviation: Option<f64>,
    least: f64,
    most: f64,
}

impl Spread {
    fn of(shares: &[f64]) -> Self {
        let count = shares.len() as f64;
        let mean = shares.iter().sum::<f64>() / count;
        let squares: f64 = shares.iter().map(|share| (share - mean).powi(2)).sum();
        Self {
            mean,
            deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()),
            least: shares.iter().copied().fold(1.0, f64::min),
            most: shares.iter().copied().fold(0.0, f64::max),
        }
    }

    /// A bar for the mean and a line for the range, where the share `full` fills the width.
    fn gauge(&self, colour: &str, full: f64) -> String {
        let [mean, left, range] =
            [self.mean, self.least, self.most - self.least].map(|share| 100.0 * share / full);
        format!(
            r#"<span class="gauge" title="{} to {}"><i style="width:{mean:.1}%;background:{colour}"></i><b style="left:{left:.1}%;width:{range:.1}%"></b></span>"#,
            percent(self.least),
            percent(self.most),
        )
    }
}

fn table(files: &[&FileSummary], classes: &Classes) -> String {
    let spread = |class| Spread::of(&Vec::from_iter(files.iter().map(|file| file.share(class))));
    let spreads: Vec<_> = (0..classes.len()).map(spread).collect();
    // On the background's scale, rare events would have no bars to compare.
    let gauged = if classes.events().len() > 1 { classes.events() } else { 0..classes.len() };
    let full = spreads[gauged.clone()].iter().map(|spread| spread.most).fold(f64::MIN_POSITIVE, f64::max);
    let is_many = files.len() > 1;
    let line = |(class, spread): (usize, &Spread)| {
        let deviation =
            spread.deviation.map(|deviation| format!(" <small>± {:.1}</small>", 100.0 * deviation));
        let bouts = files.iter().map(|file| file.totals[class].bouts);
        let mut cells = vec![
            classes.label(class),
            percent(spread.mean) + &deviation.unwrap_or_default(),
            if gauged.contains(&class) { spread.gauge(&classes.colour(class), full) } else { String::new() },
            grouped(bouts.clone().sum()),
            mean_bout(files, class),
        ];
        cells.extend(is_many.then(|| grouped(bouts.filter(|&bouts| bouts > 0).count() as u64)));
        cells
    };
    let head = ["class", if is_many { "mean share" } else { "share" }, UNSEEN_HEAD, "bouts", "mean bout"];
    let head = head.into_iter().chain(is_many.then_some("files")).map(String::from).collect();
    let table = html::figures(TITLE, [head].into_iter().chain(spreads.iter().enumerate().map(line)));
    format!(r#"<div class="budgets">{table}</div>"#)
}

fn mean_bout(files: &[&FileSummary], class: usize) -> String {
    let mean = |unit| {
        let totals = files.iter().filter(|file| file.unit == unit).map(|file| &file.totals[class]);
        let (time, bouts) =
            totals.fold((0.0, 0), |(time, bouts), total| (time + total.time, bouts + total.bouts));
        (bouts > 0).then(|| duration(time / bouts as f64, unit))
    };
    Vec::from_iter([Unit::Seconds, Unit::Rows].into_iter().filter_map(mean)).join(", ")
}

fn bars(files: &[&FileSummary], classes: &Classes) -> String {
    let lanes = Lanes { files, pitch: if files.len() <= 12 { 23 } else { 15 } };
    let mut patches = Patches::default();
    for (lane, file) in files.iter().enumerate() {
        let (mut sum, mut left) = (0.0, 0);
        for class in 0..classes.len() {
            sum += file.share(class);
            let right = (sum * STEPS as f64).round() as usize;
            patches.add(class, left..right, lanes.band(lane));
            left = right;
        }
    }
    let ticks = [0, 25, 50, 75, 100].map(|share| (f64::from(share) / 100.0, format!("{share}%")));
    lanes.chart(
        "Each file's time budget",
        &patches.to_svg(STEPS, lanes.height(), |class| classes.look(class)),
        &ticks,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deviation_is_that_of_a_sample() {
        assert_eq!(
            Spread::of(&[0.75, 0.25, 0.5]),
            Spread { mean: 0.5, deviation: Some(0.25), least: 0.25, most: 0.75 }
        );
        assert_eq!(Spread::of(&[0.5]).deviation, None);
    }
}
