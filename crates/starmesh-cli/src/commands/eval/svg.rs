//! The report's charts.

use indicatif::HumanCount;
use starmesh_driver::html::{COLUMNS, Patches};

/// Lines of shares over the rows. Each has a style, and a value for each of some equal stretches.
pub(super) fn line_chart<'a>(
    rows: usize,
    lines: impl Iterator<Item = (String, &'a [Option<f64>])>,
) -> String {
    let mut svg = r#"<svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label="Accuracy over time">"#.to_owned();
    svg += r#"<path class="grid" d="M0 0h1000M0 25h1000M0 50h1000M0 75h1000M0 100h1000"/>"#;
    for (style, values) in lines {
        let point = |(index, value): (usize, &Option<f64>)| {
            Some(format!(
                "{:.1},{:.1} ",
                1000.0 * (index as f64 + 0.5) / values.len() as f64,
                100.0 - 100.0 * (*value)?
            ))
        };
        let points: String = values.iter().enumerate().filter_map(point).collect();
        svg += &format!(r#"<polyline style="{style}" points="{points}"/>"#);
    }
    // The scales are text outside the drawing, so that they do not shrink with it.
    let shares: String = (0..=4).rev().map(|quarter| format!("<span>{}%</span>", 25 * quarter)).collect();
    let places: String =
        (0..=2).map(|half| format!("<span>row {}</span>", HumanCount((rows * half / 2) as u64))).collect();
    format!(
        r#"<div class="chart"><div class="shares">{shares}</div>{svg}</svg><div class="places">{places}</div></div>"#
    )
}

/// The rows from left to right. Where a column holds several classes, each has its share of the height.
pub(super) fn ribbon(classes: &[Option<usize>], colour: impl Fn(usize) -> String) -> String {
    let columns = COLUMNS.min(classes.len());
    let mut patches = Patches::default();
    patches.add_ribbon(classes, columns, 0..100);
    patches.to_svg(columns, 100, |class| (colour(class), None))
}
