//! The report's charts.

use indicatif::HumanCount;

/// The most columns in a ribbon.
const COLUMNS: usize = 480;
/// Okabe and Ito's colours, which colour-blind people can tell apart.
const PALETTE: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];

pub(super) fn colour(index: usize) -> String {
    match PALETTE.get(index) {
        Some(&colour) => colour.into(),
        None => format!("hsl({} 45% {}%)", index * 137 % 360, 30 + index % 3 * 22),
    }
}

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
    let mut paths = std::collections::BTreeMap::<usize, String>::new();
    for column in 0..columns {
        let rows = &classes[column * classes.len() / columns..(column + 1) * classes.len() / columns];
        let mut present: Vec<usize> = rows.iter().flatten().copied().collect();
        present.sort_unstable();
        let mut bottom = 100.0;
        for run in present.chunk_by(|a, b| a == b) {
            let height = 100.0 * run.len() as f64 / rows.len() as f64;
            *paths.entry(run[0]).or_default() += &format!("M{column} {bottom:.1}h1v-{height:.1}h-1z");
            bottom -= height;
        }
    }
    let paths: String = paths
        .iter()
        .map(|(&class, path)| format!(r#"<path fill="{}" d="{path}"/>"#, colour(class)))
        .collect();
    format!(
        r#"<svg viewBox="0 0 {columns} 100" preserveAspectRatio="none" shape-rendering="crispEdges" aria-hidden="true">{paths}</svg>"#
    )
}
