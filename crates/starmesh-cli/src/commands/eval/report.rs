//! An evaluation as one HTML page, with no script and nothing to fetch.

use std::path::PathBuf;

use starmesh::eval::Score;
use starmesh_driver::html::{
    self, MOST_CLASSES, Page, colour, escape, in_natural_order, section, share_cell, swatch, wide,
};

use super::contenders::BASELINES;
use super::findings::{Findings, Table};
use super::report_terms::{TERMS, conclusion};
use super::svg::{line_chart, ribbon};

pub(super) fn page(findings: &Findings, files: &[PathBuf]) -> String {
    let mut tables: Vec<_> = findings.tables().iter().map(table).collect();
    let details = tables.split_off(1 + usize::from(findings.protocol.background.is_some()));
    let figures =
        [tables.concat(), over_time(findings), stream(findings), confusions(findings), details.concat()];
    framed(files, &conclusion(findings).unwrap_or_default(), &findings.summary(), &figures)
}

/// A page that has only tables.
pub(super) fn of_tables(conclusion: &str, tables: &[Table], files: &[PathBuf]) -> String {
    framed(files, conclusion, "", &Vec::from_iter(tables.iter().map(table)))
}

fn framed(files: &[PathBuf], conclusion: &str, summary: &str, sections: &[String]) -> String {
    Page {
        brand: "starmesh eval",
        title: &escape(&starmesh_driver::title(files)),
        style: include_str!("report.css"),
        conclusion: &escape(conclusion),
        summary: &escape(summary),
        sections,
    }
    .to_html()
}

fn table(table: &Table) -> String {
    let lines = table.lines.iter().map(|cells| cells.iter().map(|text| escape(text).into_owned()).collect());
    section(table.title, "", &(html::figures(table.title, lines) + &terms(table)))
}

/// Explains the words that head a table. The baselines are explained where they name its lines.
fn terms(table: &Table) -> String {
    let is_by_method = table.lines[0][0] == "method";
    let cells = table.lines.iter().flatten().filter(|_| is_by_method);
    let uses = |term: &str| {
        table.title.to_lowercase().contains(term)
            || cells.clone().any(|cell| {
                cell == term || cell.starts_with(&format!("{term} in")) || term == "±" && cell.contains(term)
            })
    };
    let used = TERMS.iter().filter(|(term, _)| uses(term));
    let entries: String =
        used.map(|(term, meaning)| format!("<div><dt>{term}</dt><dd>{meaning}</dd></div>")).collect();
    format!("<dl>{entries}</dl>")
}

fn legend<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> String {
    html::legend(entries.map(|(name, colour)| swatch(&colour) + &escape(name)))
}

/// The methods, and the nearest label. The majority's pictures would only repeat the truth.
fn pictured(findings: &Findings) -> &[(String, Score)] {
    &findings.scores[..findings.scores.len() - 1]
}

fn over_time(findings: &Findings) -> String {
    let scores = pictured(findings);
    let stroke =
        |index: usize| if scores[index].0 == BASELINES[0] { "#7b8592".into() } else { colour(index) };
    let line = |index| (format!("stroke:{}", stroke(index)), scores[index].1.accuracy_over_time.as_slice());
    let chart = line_chart(findings.recording.len(), (0..scores.len()).rev().map(line));
    let legend = legend(scores.iter().enumerate().map(|(index, (name, _))| (name, stroke(index))));
    section("Accuracy over time", "The share of hidden labels recovered in each stretch.", &(legend + &chart))
}

fn stream(findings: &Findings) -> String {
    let truth: Vec<_> = findings.recording.truth().collect();
    let names = findings.recording.classes();
    let classes = in_natural_order(names).into_iter().take(MOST_CLASSES);
    let mut body = legend(classes.map(|class| (&names[class], colour(class))));
    body += &format!(r#"<div class="ribbons"><b>truth</b><div>{}</div>"#, ribbon(&truth, colour));
    for (name, Score { predictions, .. }) in pictured(findings) {
        let is_wrong = |(truth, said): (&Option<usize>, _)| (truth.is_some() && truth != said).then_some(0);
        let errors: Vec<_> = truth.iter().zip(predictions).map(is_wrong).collect();
        let (said, errors) = (ribbon(predictions, colour), ribbon(&errors, |_| "currentColor".into()));
        body += &format!("<b>{}</b><div>{said}{errors}</div>", escape(name));
    }
    let note = "Rows from left to right, for the first seed. The thin band under a method marks its errors.";
    section("The stream by class", note, &(body + "</div>"))
}

fn confusions(findings: &Findings) -> String {
    let names = findings.recording.classes();
    let sorted = in_natural_order(names);
    let matrix = |(method, score): &(String, Score)| {
        let has_rows = |&class: &usize| score.classes[class].sensitivity.is_some();
        let rows: Vec<usize> = sorted.iter().copied().filter(has_rows).take(MOST_CLASSES).collect();
        let is_said = |column: usize| rows.iter().any(|&row| score.classes[row].confusion[column] > 0);
        let is_shown = |column: &usize| rows.contains(column) || is_said(*column);
        let columns: Vec<usize> =
            sorted.iter().copied().chain([names.len()]).filter(is_shown).take(MOST_CLASSES + 1).collect();
        let head = |&class: &usize| format!("<th>{}</th>", names.get(class).map_or("none".into(), escape));
        let mut lines = format!("<tr><td></td>{}</tr>", columns.iter().map(head).collect::<String>());
        for row in &rows {
            let counts = &score.classes[*row].confusion;
            let cells = columns.iter().map(|&column| share_cell(counts[column], counts.iter().sum()));
            lines += &format!("<tr>{}{}</tr>", head(row), cells.collect::<String>());
        }
        format!(r#"<table class="confusion matrix"><caption>{}</caption>{lines}</table>"#, escape(method))
    };
    let matrices: String = pictured(findings).iter().map(matrix).collect();
    let note = "Each line is a true class, split by what its rows were called, in %.";
    section("Confusion", note, &wide("Confusion", &format!(r#"<div class="matrices">{matrices}</div>"#)))
}
