//! One record of output for each row of input.

use std::io::{self, Write};

use crate::options::choices;
use crate::values::formula::is_formula;
use crate::{Row, names};

choices! {
    /// A kind of output.
    #[derive(Default)]
    OutputFormat {
        /// Comma-separated values, with a header.
        #[default]
        Csv = "csv",
        /// One JSON object a line, with each class's score.
        JsonLines = "jsonl" | "ndjson",
    }
}

/// What is said of one row.
#[derive(Debug, Clone, Copy)]
pub struct Verdict<'a> {
    pub(super) prediction: Option<&'a str>,
    pub(super) confidence: f64,
    pub(super) basis: &'a str,
    classes: &'a [String],
    scores: &'a [f64],
    ask: bool,
}

impl<'a> Verdict<'a> {
    /// The empty answer.
    pub const NONE: Verdict<'static> = Verdict::new(None, 0.0, "none");

    /// An answer without scores.
    pub const fn new(prediction: Option<&'a str>, confidence: f64, basis: &'a str) -> Self {
        Self { prediction, confidence, basis, classes: &[], scores: &[], ask: false }
    }

    /// Adds a score for each of the first `scores.len()` classes.
    pub fn with_scores(self, classes: &'a [String], scores: &'a [f64]) -> Self {
        Self { classes, scores, ..self }
    }

    /// Says whether a label is wanted for the row.
    pub fn with_ask(self, ask: bool) -> Self {
        Self { ask, ..self }
    }
}

type Cells<'a, 'b> = &'a mut dyn Iterator<Item = &'b str>;

const OWN_COLUMNS: [&str; 5] = ["row", "prediction", "confidence", "basis", "scores"];
const FLUSH_BYTES: usize = 64 << 10;

/// Writes answers as CSV or JSON Lines, without allocating for a row. Call [`Self::flush`] after each batch.
#[derive(Debug)]
pub struct AnswerWriter<W: Write> {
    out: W,
    records: Records,
}

/// The text that is yet to be written.
#[derive(Debug)]
struct Records {
    format: OutputFormat,
    passed: Vec<String>,
    /// What comes before the names of each track's fields. Without tracks, there is one that is empty.
    prefixes: Vec<String>,
    asks: bool,
    buffer: Vec<u8>,
}

impl<W: Write> AnswerWriter<W> {
    /// `passed` names the input's passed-through columns, and `asks` adds the column `ask`.
    pub fn new<'a>(
        out: W,
        format: OutputFormat,
        passed: impl IntoIterator<Item = &'a str>,
        asks: bool,
    ) -> Self {
        Self::of_tracks(out, format, passed, asks, &[])
    }

    /// For answers in each of several `tracks`, whose columns bear their names. Without any, it is [`Self::new`].
    pub fn of_tracks<'a>(
        out: W,
        format: OutputFormat,
        passed: impl IntoIterator<Item = &'a str>,
        asks: bool,
        tracks: &[String],
    ) -> Self {
        Self { out, records: Records::new(format, Vec::from_iter(passed), asks, tracks) }
    }

    /// Adds the record for `row`.
    pub fn write(&mut self, row: Row, verdict: Verdict) -> io::Result<()> {
        self.write_tracks(row.number(), row.passed(), &[verdict])
    }

    /// Adds the record for a row by its number and its passed-through cells, with a verdict for each track.
    #[inline]
    pub fn write_tracks<'a>(
        &mut self,
        row: u64,
        mut passed: impl Iterator<Item = &'a str>,
        verdicts: &[Verdict],
    ) -> io::Result<()> {
        match self.records.format {
            OutputFormat::Csv => self.records.push_csv(row, &mut passed, verdicts)?,
            OutputFormat::JsonLines => self.records.push_json(row, &mut passed, verdicts)?,
        }
        if self.records.buffer.len() >= FLUSH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Sends out all the records so far.
    pub fn flush(&mut self) -> io::Result<()> {
        let written = self.out.write_all(&self.records.buffer);
        self.records.buffer.clear();
        written.and_then(|()| self.out.flush())
    }
}

impl Records {
    fn new(format: OutputFormat, passed: Vec<&str>, asks: bool, tracks: &[String]) -> Self {
        let prefixes =
            tracks.iter().map(|track| format!("{track}.")).chain(tracks.is_empty().then(String::new));
        let prefixes = Vec::from_iter(prefixes);
        let is_own = |name: &str| OWN_COLUMNS.contains(&name) || asks && name == "ask";
        let is_taken = |name: &str| {
            is_own(name) || prefixes.iter().any(|own| name.strip_prefix(own).is_some_and(is_own))
        };
        let rename = |name: &str| if is_taken(name) { format!("input_{name}") } else { name.to_owned() };
        let mut passed: Vec<_> = passed.into_iter().map(rename).collect();
        names::make_distinct(&mut passed);
        let mut buffer = Vec::new();
        if format == OutputFormat::Csv {
            buffer.extend(b"row");
            passed.iter().for_each(|name| push_csv_cell(&mut buffer, name));
            for prefix in &prefixes {
                let further = [("basis", tracks.is_empty()), ("ask", asks)];
                let further = further.into_iter().filter_map(|(name, is_shown)| is_shown.then_some(name));
                for name in ["prediction", "confidence"].into_iter().chain(further) {
                    push_csv_cell(&mut buffer, &format!("{prefix}{name}"));
                }
            }
            buffer.push(b'\n');
        }
        Self { format, passed, prefixes, asks, buffer }
    }

    fn push_csv(&mut self, row: u64, passed: Cells, verdicts: &[Verdict]) -> io::Result<()> {
        let out = &mut self.buffer;
        push_json(out, b"", &row)?;
        passed.for_each(|cell| push_csv_cell(out, cell));
        for (prefix, verdict) in self.prefixes.iter().zip(verdicts) {
            push_csv_cell(out, verdict.prediction.unwrap_or(""));
            push_confidence(out, verdict.confidence)?;
            if prefix.is_empty() {
                out.push(b',');
                out.extend(verdict.basis.as_bytes());
            }
            if self.asks {
                out.extend(if verdict.ask { b",1" } else { b",0" });
            }
        }
        out.push(b'\n');
        Ok(())
    }

    fn push_json(&mut self, row: u64, passed: Cells, verdicts: &[Verdict]) -> io::Result<()> {
        let out = &mut self.buffer;
        push_json(out, b"{\"row\":", &row)?;
        for (name, cell) in self.passed.iter().zip(passed) {
            push_json(out, b",", name)?;
            push_json(out, b":", cell)?;
        }
        for (prefix, verdict) in self.prefixes.iter().zip(verdicts) {
            let key = |out: &mut Vec<u8>, field: &str| {
                if prefix.is_empty() {
                    out.extend(b",\"");
                } else {
                    // The name goes on within the prefix's quotes.
                    push_json(out, b",", prefix)?;
                    out.pop();
                }
                out.extend(field.as_bytes());
                io::Result::Ok(())
            };
            key(out, "prediction").and_then(|()| push_json(out, b"\":", &verdict.prediction))?;
            key(out, "confidence").and_then(|()| push_json(out, b"\":", &verdict.confidence))?;
            key(out, "basis").and_then(|()| push_json(out, b"\":", verdict.basis))?;
            if self.asks {
                key(out, "ask").and_then(|()| push_json(out, b"\":", &verdict.ask))?;
            }
            key(out, "scores")?;
            out.extend(b"\":{");
            for (index, (class, score)) in verdict.classes.iter().zip(verdict.scores).enumerate() {
                push_json(out, if index == 0 { b"" } else { b"," }, class)?;
                push_json(out, b":", score)?;
            }
            out.push(b'}');
        }
        out.extend(b"}\n");
        Ok(())
    }
}

fn push_json(out: &mut Vec<u8>, before: &[u8], value: &(impl serde::Serialize + ?Sized)) -> io::Result<()> {
    out.extend(before);
    Ok(serde_json::to_writer(out, value)?)
}

/// Adds a comma and the number to six decimals, as JSON has it. Most need no search for their shortest form.
fn push_confidence(out: &mut Vec<u8>, confidence: f64) -> io::Result<()> {
    let millionths = (confidence * 1e6).round();
    if !(100.0..1e6).contains(&millionths) {
        return push_json(out, b",", &(millionths / 1e6));
    }
    let (mut text, mut rest) = (*b",0.000000", millionths as u32);
    for digit in text[3..].iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend(text);
    while out.pop_if(|digit| *digit == b'0').is_some() {}
    Ok(())
}

/// Adds a comma and `text`. What a spreadsheet would run as a formula gets an apostrophe before it.
pub fn push_csv_cell(out: &mut Vec<u8>, text: &str) {
    // Where spreadsheets split at semicolons or tabs, those would start a new cell.
    let needs_quotes = text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
    out.push(b',');
    out.extend(needs_quotes.then_some(b'"'));
    out.extend(is_formula(text).then_some(b'\''));
    if needs_quotes {
        text.bytes().for_each(|byte| out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"'))));
        out.push(b'"');
    } else {
        out.extend(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confidence_is_written_as_json_would() {
        for millionths in (0..2000).chain((0..=1_000_000).step_by(625)).chain([999_999]) {
            let (confidence, mut short, mut general) = (f64::from(millionths) / 1e6, Vec::new(), Vec::new());
            push_confidence(&mut short, confidence)
                .and_then(|()| push_json(&mut general, b",", &confidence))
                .unwrap();
            assert_eq!(short, general);
        }
    }
}
