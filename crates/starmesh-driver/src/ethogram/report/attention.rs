//! The files to check: those that could not be read, and those least like the marks.

use starmesh_io::SortFew;

use super::words::{UNSEEN_HEAD, counted, file_name, grouped, plain};
use super::{Likeness, Report};
use crate::html;

/// A longer list is folded after this many, so that the ethogram stays in sight.
const UNFOLDED: usize = 5;
const MOST_RANKED: usize = 10;

pub(super) fn problems(report: &Report) -> Option<String> {
    let unread = report.failures.iter().map(|(key, cause)| (key.as_str(), plain(cause)));
    let unlike =
        ranked(report).into_iter().filter(|(_, likeness)| likeness.is_unlike).map(|(key, likeness)| {
            let distance =
                || format!("its distance from them is {}, where under 1 is usual", distance(likeness));
            (key, likeness.reason.as_deref().map_or_else(distance, plain))
        });
    let body = list("could not be read.", unread.collect())
        + &list(
            "may be another kind of recording than the marked ones. Do not trust these answers.",
            unlike.collect(),
        );
    (!body.is_empty())
        .then(|| format!(r#"<div class="attention">{}</div>"#, html::section("Needs attention", "", &body)))
}

fn list(problem: &str, files: Vec<(&str, String)>) -> String {
    let items = |files: &[(&str, String)]| {
        let item =
            |(key, cause): &(&str, String)| format!("<li><b>{}</b> <span>{cause}</span>", file_name(key));
        format!("<ul>{}</ul>", files.iter().map(item).collect::<String>())
    };
    let body = match files.len() {
        0 => return String::new(),
        count if count <= UNFOLDED + 1 => items(&files),
        count => {
            let (first, rest) = files.split_at(UNFOLDED);
            let more = grouped((count - UNFOLDED) as u64);
            format!("{}<details><summary>{more} more</summary>{}</details>", items(first), items(rest))
        }
    };
    format!("<p>{} {problem}</p>{body}", counted(files.len() as u64, "file"))
}

pub(super) fn least_alike(report: &Report) -> Option<String> {
    const TITLE: &str = "Least like the marks";
    let mut files = ranked(report);
    files.truncate(MOST_RANKED);
    let distances = files.iter().map(|(_, likeness)| likeness.distance);
    let full = distances.filter(|distance| distance.is_finite()).fold(1.0, f64::max);
    let line = |(key, likeness): &(&str, &Likeness)| {
        let width = (100.0 * likeness.distance / full).abs().min(100.0);
        let colour = if likeness.is_unlike { "var(--alarm)" } else { "var(--calm)" };
        let verdict = likeness.is_unlike.then(|| r#"<b class="unlike">unlike</b>"#.to_owned());
        vec![
            file_name(key),
            distance(likeness),
            format!(r#"<span class="gauge"><i style="width:{width:.1}%;background:{colour}"></i></span>"#),
            Vec::from_iter(verdict.into_iter().chain(likeness.reason.as_deref().map(plain))).join(": "),
        ]
    };
    let head = ["file", "distance", UNSEEN_HEAD, "note"].map(String::from).into();
    let table = html::figures(TITLE, [head].into_iter().chain(files.iter().map(line)));
    let note = "A marked file has a distance of about 0, another subject about 0.4, and another kind of recording over 1. The further a file is, the more its answers need a look.";
    (!files.is_empty()).then(|| html::section(TITLE, note, &format!(r#"<div class="ranks">{table}</div>"#)))
}

/// The unlike first, then by distance.
fn ranked(report: &Report) -> Vec<(&str, &Likeness)> {
    let mut files: Vec<_> =
        report.files.iter().filter_map(|file| Some((file.key.as_str(), file.likeness.as_ref()?))).collect();
    // The sign of a NaN is chance, and would decide its end of the list.
    files.sort_few_by(|(_, a), (_, b)| {
        b.is_unlike.cmp(&a.is_unlike).then(b.distance.abs().total_cmp(&a.distance.abs()))
    });
    files
}

fn distance(likeness: &Likeness) -> String {
    match likeness.distance {
        ..100.0 => format!("{:.2}", likeness.distance),
        100.0.. => "over 100".into(),
        _ => "unknown".into(),
    }
}
