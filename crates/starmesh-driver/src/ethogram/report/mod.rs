//! A study as one HTML page.

mod attention;
mod budgets;
mod classes;
mod file_summary;
mod lanes;
mod picking;
mod suggestions;
#[cfg(test)]
mod tests;
mod transitions;
mod words;

use classes::Classes;
use file_summary::FileSummary;
use starmesh_io::SortFew;
use transitions::Transitions;
use words::{counted, duration, percent, plain};

use super::{Ethogram, Unit};
use crate::html::Page;

/// How like the marked files a file is.
#[derive(Debug, Clone, PartialEq)]
pub struct Likeness {
    /// See [`starmesh::study::Likeness::distance`].
    pub distance: f64,
    /// It is probably another kind of recording, and its answers are not to be trusted.
    pub is_unlike: bool,
    /// Such as "ax is constant".
    pub reason: Option<String>,
}

/// The report of a study, gathered a file at a time. What it keeps of a file does not grow with the file's bouts.
///
/// Files that are unlike the marks are drawn, but left out of the means, the transitions and the suggestions.
#[derive(Debug)]
pub struct Report {
    title: String,
    classes: Classes,
    files: Vec<FileSummary>,
    /// Keys and causes.
    failures: Vec<(String, String)>,
    transitions: Transitions,
}

impl Report {
    /// `background` is the place among `classes` of the one whose bouts are not events.
    pub fn new(title: &str, classes: &[String], background: Option<usize>) -> Self {
        Self {
            title: title.into(),
            classes: Classes::new(classes, background),
            files: Vec::new(),
            failures: Vec::new(),
            transitions: Transitions::default(),
        }
    }

    /// Adds a file. Files are shown in the order in which they come.
    pub fn add(&mut self, ethogram: &Ethogram, likeness: Option<Likeness>) {
        let file = FileSummary::new(ethogram, likeness, &self.classes);
        if !file.is_unlike() {
            self.transitions.count(&ethogram.bouts, &self.classes);
        }
        self.files.push(file);
    }

    /// Adds a file that could not be read.
    pub fn add_failure(&mut self, key: &str, cause: &str) {
        self.failures.push((key.into(), cause.into()));
    }

    /// The page, which has no script and fetches nothing.
    pub fn to_html(&self) -> String {
        self.page(&self.conclusion(), &self.summary(), &self.sections())
    }

    /// One page with a part for each of several tracks, by their names.
    pub fn of_tracks(tracks: &[(&str, &Self)]) -> String {
        let part = |(name, report): &(&str, &Self)| {
            let (name, conclusion, summary) = (plain(name), report.conclusion(), report.summary());
            let head = format!(
                r#"<div class="track"><h2>Track “{name}”</h2><p class="conclusion">{conclusion}</p><p>{summary}</p></div>"#
            );
            [head].into_iter().chain(report.sections())
        };
        let names = Vec::from_iter(tracks.iter().map(|(name, _)| format!("“{}”", plain(name))));
        let conclusion = format!("Each of {} tracks was labelled by itself.", tracks.len());
        let sections = Vec::from_iter(tracks.iter().flat_map(part));
        tracks
            .first()
            .map(|(_, first)| first.page(&conclusion, &names.join(" · "), &sections))
            .unwrap_or_default()
    }

    fn page(&self, conclusion: &str, summary: &str, sections: &[String]) -> String {
        let (title, style) = (&plain(&self.title), include_str!("report.css"));
        Page { brand: "starmesh", title, style, conclusion, summary, sections }.to_html()
    }

    fn sections(&self) -> Vec<String> {
        let sections = [
            attention::problems(self),
            lanes::section(self),
            budgets::section(self),
            self.transitions.section(&self.classes),
            attention::least_alike(self),
            suggestions::section(self),
        ];
        sections.into_iter().flatten().collect()
    }

    fn trusted(&self) -> impl Iterator<Item = &FileSummary> {
        self.files.iter().filter(|file| !file.is_unlike())
    }

    /// The files that count seconds, then those that count rows. The two have no axis or total in common.
    fn by_unit(&self) -> impl Iterator<Item = (Unit, Vec<&FileSummary>)> {
        let with_files =
            |unit| (unit, self.files.iter().filter(|file| file.unit == unit).collect::<Vec<_>>());
        [Unit::Seconds, Unit::Rows].into_iter().map(with_files).filter(|(_, files)| !files.is_empty())
    }

    fn conclusion(&self) -> String {
        let files: Vec<_> = self.trusted().filter(|file| file.has_classes()).collect();
        let mean = |class| files.iter().map(|file| file.share(class)).sum::<f64>() / files.len() as f64;
        let mut shares: Vec<_> = self.classes.events().map(|class| (class, mean(class))).collect();
        shares.retain(|&(_, share)| share > 0.0);
        shares.sort_few_by(|a, b| b.1.total_cmp(&a.1));
        let name = |class| format!("“{}”", self.classes.name(class));
        let takes = |(class, share)| format!("{} takes {} of the time", name(class), percent(share));
        let found = match shares[..] {
            [] => "no event was found".into(),
            [only] => takes(only),
            [(class, share), ..] if self.classes.background.is_some() => {
                let all = percent(shares.iter().map(|(_, share)| share).sum());
                format!("events take {all} of the time, led by {} with {}", name(class), percent(share))
            }
            [first, (class, share), ..] => format!("{} and {} {}", takes(first), name(class), percent(share)),
        };
        let finding = match files.len() {
            0 if self.files.iter().any(FileSummary::has_classes) => "No file has answers to trust".into(),
            0 => "Nothing was labelled".into(),
            1 => format!("In {}, {found}", words::file_name(&files[0].key)),
            count if shares.is_empty() => format!("In {}, {found}", counted(count as u64, "file")),
            count => format!("On average over {}, {found}", counted(count as u64, "file")),
        };
        match self.failures.len() + self.files.len() - self.trusted().count() {
            0 => format!("{finding}."),
            1 => format!("{finding}; <b>1 file needs attention</b>."),
            count => format!("{finding}; <b>{} need attention</b>.", counted(count as u64, "file")),
        }
    }

    fn summary(&self) -> String {
        let total = |(unit, files): (_, Vec<&FileSummary>)| {
            duration(files.iter().map(|file| file.length).sum(), unit)
        };
        let bouts = self.files.iter().flat_map(|file| &file.totals).map(|total| total.bouts).sum();
        let marked = self.files.iter().filter(|file| !file.marks.is_empty()).count();
        let mut facts =
            vec![format!("{} read, {marked} with marks", counted(self.files.len() as u64, "file"))];
        facts.extend(self.by_unit().map(total));
        facts.push(counted(bouts, "bout"));
        facts.join(" · ")
    }
}
