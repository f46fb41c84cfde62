//! The table of the stretches most worth marking next.

use super::super::{Bout, Unit};
use super::Report;
use super::classes::Classes;
use super::file_summary::FileSummary;
use super::picking::spread;
use super::words::{clock, duration, file_name};
use crate::html;

const TITLE: &str = "Worth marking next";

pub(super) fn section(report: &Report) -> Option<String> {
    let files: Vec<_> = report.trusted().collect();
    let of_files =
        files.iter().enumerate().flat_map(|(at, file)| file.suggestions.iter().map(move |bout| (at, bout)));
    let picked = spread(of_files.collect());
    if picked.is_empty() {
        let note = "No unmarked bout is both unsure and long enough to teach.";
        return files.iter().any(|file| file.has_classes()).then(|| html::section(TITLE, note, ""));
    }
    let head = ["file", "start", "end", "length", "labelled as", "confidence"].map(String::from).into();
    let lines = picked.into_iter().map(|(at, bout)| line(files[at], bout, &report.classes));
    let table = html::figures(TITLE, [head].into_iter().chain(lines));
    let note =
        "Unsure bouts, spread over files and classes. Mark them with their true classes, and run again.";
    Some(html::section(TITLE, note, &format!(r#"<div class="suggestions">{table}</div>"#)))
}

fn line(file: &FileSummary, bout: &Bout, classes: &Classes) -> Vec<String> {
    let [start, end] = match file.unit {
        Unit::Seconds => [bout.span.start, bout.span.end].map(clock),
        // A mark names its last row.
        Unit::Rows => [bout.rows.start, bout.rows.end - 1].map(|row| format!("row {row}")),
    };
    let class = classes.of(bout).map(|class| classes.label(class)).unwrap_or_default();
    vec![
        file_name(&file.key),
        start,
        end,
        duration(bout.length(), file.unit),
        class,
        format!("{:.2}", bout.confidence),
    ]
}
