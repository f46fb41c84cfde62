//! The parts that the reports share. Each report is one page, with no script and nothing to fetch.
//!
//! Every `&str` that these functions take is HTML, so a user's text goes through [`escape`] first.

mod order;
mod patches;

pub use html_escape::encode_safe as escape;
pub use order::in_natural_order;
pub use patches::{COLUMNS, Patches, colour};

/// The most classes in a legend or a matrix.
pub const MOST_CLASSES: usize = 40;
const STYLE: &str = include_str!("page.css");

/// A whole report.
pub struct Page<'a> {
    /// What made it, such as `starmesh eval`.
    pub brand: &'a str,
    /// What it is about.
    pub title: &'a str,
    /// Style rules of its own, which follow the shared ones.
    pub style: &'a str,
    /// What was found, in a sentence.
    pub conclusion: &'a str,
    /// What that rests on.
    pub summary: &'a str,
    /// Its [`section`]s.
    pub sections: &'a [String],
}

impl Page<'_> {
    /// The document.
    pub fn to_html(&self) -> String {
        let Self { brand, title, style, conclusion, summary, sections } = self;
        format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\
             <title>{title} · {brand}</title><style>{STYLE}{style}</style>\n\
             <header><p class=\"brand\">{brand}</p><h1>{title}</h1>\
             <p class=\"conclusion\">{conclusion}</p><p>{summary}</p></header>\n<main>{}</main></html>\n",
            sections.concat(),
        )
    }
}

/// A card with a heading. The note may be empty.
pub fn section(title: &str, note: &str, body: &str) -> String {
    let note = if note.is_empty() { String::new() } else { format!("<p>{note}</p>") };
    format!("<section><h2>{title}</h2>{note}{body}</section>\n")
}

/// On a narrow screen it scrolls, by keyboard too.
pub fn wide(title: &str, body: &str) -> String {
    format!(r#"<div class="wide" tabindex="0" role="group" aria-label="{title}">{body}</div>"#)
}

/// A table that is headed by its first line and its first column.
pub fn figures(title: &str, lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |(index, cells): (usize, Vec<String>)| {
        let cell = |(column, html): (usize, &String)| {
            let tag = if index == 0 || column == 0 { "th" } else { "td" };
            format!("<{tag}>{html}</{tag}>")
        };
        format!("<tr>{}</tr>", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let lines: String = lines.into_iter().enumerate().map(line).collect();
    wide(title, &format!(r#"<table class="figures">{lines}</table>"#))
}

/// A small square of a colour.
pub fn swatch(colour: &str) -> String {
    format!(r#"<i class="swatch" style="background:{colour}"></i>"#)
}

/// Each entry is a [`swatch`] and a name.
pub fn legend(entries: impl Iterator<Item = String>) -> String {
    let entries: String = entries.map(|entry| format!("<li>{entry}</li>")).collect();
    format!(r#"<ul class="legend">{entries}</ul>"#)
}

/// A matrix's cell: a count as a percentage of its line, shaded to match.
pub fn share_cell(count: u64, all: u64) -> String {
    let share = count as f64 / all.max(1) as f64;
    let text = if share >= 0.005 { format!("{:.0}", 100.0 * share) } else { String::new() };
    // The shades between would be too dark for dark text, and too pale for white.
    let (shade, ink) =
        if share > 0.6 { (0.8 + 0.2 * share, ";color:#fff") } else { (0.04 + 0.7 * share, "") };
    format!(r#"<td style="background:rgb(0 94 150/{shade:.2}){ink}" title="{count} of {all}">{text}</td>"#)
}
