//! Finding a table's separator, header and first data row.
//!
//! The surest sign of a header is a cell that names a column we are looking for, such as `label`.
//! Failing that, it is the line above the first row of numbers. A pipe is read no further than that row.

use std::collections::HashSet;

use super::candidate::{
    Candidate, Kind, has_numbers, has_times_of, is_blank, is_of_label_track, is_rule, is_unit,
    lacks_numbers_of, merit_as_header,
};
use super::timing::StatedTiming;
use crate::message::{Position, message};
use crate::records::{Bookmark, Line, Lines, Record, Split, Splitter};
use crate::values::{number, unit};
use crate::{DateOrder, Error, Result, Separator, limits, names};

/// In order of preference: a comma is also found in decimals, and a space in anything.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Bar, Separator::Spaces];

/// What is known before looking.
#[derive(Debug, Default)]
pub(crate) struct DialectHints {
    pub separator: Option<Separator>,
    pub header_line: Option<u64>,
    pub units_row: bool,
    /// Names that only a header would hold.
    pub names: Vec<String>,
    /// The stream's columns so far. It takes most of them to prove a header, since a class may have a column's name.
    pub known: HashSet<String>,
    /// A line such as `walk,3` is a row, not a note above the table.
    pub expects_no_header: bool,
    pub may_look_ahead: bool,
    /// The table is of marks, so a first line that is unlike the later ones is no note.
    pub is_of_labels: bool,
    /// Names that a header would hold, but so might a row.
    pub hints: Vec<String>,
    pub date_order: Option<DateOrder>,
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub separator: Separator,
    pub header: Option<Vec<String>>,
    /// The lines of a header that has several, as they are written.
    pub levels: Vec<Vec<String>>,
    /// The column in which frames go by the names of their pictures.
    pub pictures: Option<usize>,
    pub width: usize,
    /// Lines of text above the table.
    pub skipped: usize,
    /// Lines of units and the like under the header.
    pub under: Vec<Vec<String>>,
    pub timing: StatedTiming,
    /// Whether the header starts with a quote.
    pub(super) is_quoted: bool,
}

impl Dialect {
    fn new(separator: Separator, width: usize, skipped: usize) -> Self {
        Self {
            separator,
            header: None,
            levels: Vec::new(),
            pictures: None,
            width,
            skipped,
            under: Vec::new(),
            timing: StatedTiming::default(),
            is_quoted: false,
        }
    }
}

/// Leaves `lines` just before the first data row.
pub(crate) fn detect(lines: &mut Lines, hints: &DialectHints) -> Result<Dialect> {
    let separators = hints.separator.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let mut search = Search { lines, hints, separators, above: Vec::new(), ahead: None };
    let (mut dialect, mut start) = search.run()?;
    let above = search.above.iter().take(dialect.skipped).map(|line| line.text.as_str());
    dialect.timing = StatedTiming::stated_in(above, hints.date_order);
    search.lines.rewind(start);
    // A fault in these lines is left for the real reading to report.
    start = match dialect.header {
        Some(_) => search.pass_lines_under_header(&mut dialect),
        None => search.pass_start_and_rate(&mut dialect),
    }
    .unwrap_or(start);
    lines.rewind(start);
    lines.release();
    Ok(dialect)
}

pub(super) struct Search<'a> {
    pub(super) lines: &'a mut Lines,
    pub(super) hints: &'a DialectHints,
    separators: Vec<Separator>,
    pub(super) above: Vec<Candidate>,
    pub(super) ahead: Option<Vec<Candidate>>,
}

pub(super) type Found = (Dialect, Bookmark);

impl Search<'_> {
    fn run(&mut self) -> Result<Found> {
        let top = self.lines.bookmark();
        while let Some(line) = self.next()? {
            if let Some(separator) =
                line.text.trim_matches('"').strip_prefix("sep=").and_then(|s| s.parse().ok())
            {
                self.separators = vec![self.hints.separator.unwrap_or(separator)];
                continue;
            }
            if self.hints.header_line.is_none()
                && let Some(found) = self.levelled_header(&line)?
            {
                return Ok(found);
            }
            let found = match self.hints.header_line {
                Some(0) => {
                    Some(self.first_row(&line, self.numeric_separator(&line).unwrap_or(self.widest(&line))))
                }
                Some(wanted) => (line.line >= wanted).then(|| self.header(&line, self.widest(&line))),
                None if self.is_a_timed_mark(&line) => Some(self.first_row(&line, self.widest(&line))),
                None => self.named_header(&line).filter(|(dialect, _)| !self.is_a_setting(dialect)).or_else(
                    || {
                        let valueless = self.above.split_off(self.first_without_values(&line));
                        let found = self.table_from_data(&line);
                        self.above.extend(valueless);
                        let found = found?;
                        self.look_ahead();
                        self.confirmed(&line, found)
                    },
                ),
            };
            if let Some(found) = found {
                return Ok(found);
            }
            self.above.push(line);
            if self.hints.header_line.is_none() && self.above.len() > limits::PREAMBLE_LINES {
                return self.table_of_text();
            }
        }
        match &self.above[..] {
            [] if self.hints.known.is_empty() => {
                Ok((Dialect::new(Separator::Comma, 0, 0), self.lines.bookmark()))
            }
            [] => self.table_of_blanks(top),
            [first, ..] if self.hints.header_line.is_none() => Ok(self.header(first, self.widest(first))),
            _ => Err(Error::usage("--header-line is past the end of the file")),
        }
    }

    /// Whether a first line of marks has a start and an end that are times, as no header or title has.
    fn is_a_timed_mark(&self, line: &Candidate) -> bool {
        let separator = self.widest(line);
        let times = || line.cells(separator).iter().filter(|cell| Kind::of(cell) == Kind::Time).count();
        self.hints.is_of_labels
            && self.above.is_empty()
            && (separator == Separator::Tab || line.text.starts_with('"'))
            && times() >= 2
    }

    /// The next line that is not blank.
    pub(super) fn next(&mut self) -> Result<Option<Candidate>> {
        let mut before_blanks = self.lines.bookmark();
        loop {
            let before = self.lines.bookmark();
            if self.lines.advance(true)? == Line::End {
                return Ok(None);
            }
            let (mut text, line) = (self.lines.text()?.to_owned(), self.lines.number());
            if text.bytes().filter(|&byte| byte == 0).count() > text.len() / 4 {
                return Err(Error::data(
                    "this is not text, or is UTF-16 without a mark; try --encoding utf-16le",
                ));
            }
            for _ in 0..limits::PREAMBLE_LINES {
                if !self.ends_in_quotes(&text, line)? || self.lines.advance(true)? == Line::End {
                    break;
                }
                text = text + "\n" + self.lines.text()?;
            }
            let after = self.lines.bookmark();
            if is_rule(&text) {
                before_blanks = after;
            } else if !is_blank(&text)
                || self.hints.header_line == Some(line) && text.contains(char::is_alphabetic)
            {
                return Ok(Some(Candidate { text, line, before, before_blanks, after }));
            }
        }
    }

    fn ends_in_quotes(&self, text: &str, line: u64) -> Result<bool> {
        if !text.contains('"') && text.len() < limits::COLUMNS
            || self.hints.is_of_labels && is_of_label_track(text)
        {
            return Ok(false);
        }
        let mut open = false;
        for &separator in &self.separators {
            let mut record = Record::default();
            match Splitter::new(separator).split(text, &mut record) {
                Err(error) if record.len() >= limits::COLUMNS => return Err(error.at(Position::Line(line))),
                outcome => open |= matches!(outcome, Ok(Split::Open)),
            }
        }
        Ok(open && text.matches('"').count() % 2 == 1)
    }

    pub(super) fn header(&self, line: &Candidate, separator: Separator) -> Found {
        let names = line.names(separator);
        let plain =
            Dialect::new(separator, names.len(), self.above.partition_point(|above| above.line < line.line));
        (Dialect { header: Some(names), is_quoted: line.text.starts_with('"'), ..plain }, line.after)
    }

    fn first_row(&self, line: &Candidate, separator: Separator) -> Found {
        let width = line.width(separator);
        // Under a title, empty cells only set the table apart.
        let start = if self.above.is_empty() { line.before_blanks } else { line.before };
        (Dialect::new(separator, width, self.above.len()), start)
    }

    /// More of a stream, in which no line from `top` on has a value.
    fn table_of_blanks(&mut self, top: Bookmark) -> Result<Found> {
        self.lines.rewind(top);
        let mut text = String::new();
        while text.is_empty() && self.lines.advance(true)? == Line::Ready {
            text = self.lines.text()?.trim_matches(' ').to_owned();
        }
        let line = Candidate { text, line: 1, before: top, before_blanks: top, after: top };
        Ok((Dialect::new(self.widest(&line), self.hints.known.len(), 0), top))
    }

    /// Where rows such as `10:00,,` and `10:00,off` start among the lines above `row`, if they lie between it and its header.
    fn first_without_values(&self, row: &Candidate) -> usize {
        let all = self.above.len();
        let Some(separator) = self.numeric_separator(row).filter(|_| !self.hints.is_of_labels) else {
            return all;
        };
        let cells = row.cells(separator);
        let is_row = |above: &[String]| lacks_numbers_of(above, &cells) || has_times_of(above, &cells);
        let last = self.above.iter().rposition(|line| !is_row(&line.cells(separator)));
        let could_name = |&last: &usize| {
            let names = self.above[last].names(separator);
            names.len() >= cells.len() && !has_numbers(&names)
        };
        last.filter(could_name).map_or(all, |last| last + 1)
    }

    pub(super) fn widest(&self, line: &Candidate) -> Separator {
        let width = |separator: &Separator| match line.width(*separator) {
            count if *separator == Separator::Spaces && count > 1 => 3,
            count => 2 * count,
        };
        // Spaces rank above a single cell and below any other separator. Of equals, the last wins.
        let widest = self.separators.iter().copied().rev().max_by_key(width).filter(|best| width(best) > 2);
        widest.or(self.hints.separator).unwrap_or(Separator::Comma)
    }

    pub(super) fn named_header(&self, line: &Candidate) -> Option<Found> {
        let separator = self.widest(line);
        let others = self
            .separators
            .iter()
            .copied()
            .filter(move |&other| other != Separator::Spaces && other != separator);
        let separator = [separator].into_iter().chain(others).find(|&separator| {
            let cells = line.names(separator);
            let has_any =
                |names: &[String]| cells.iter().any(|cell| names.iter().any(|name| names::same(name, cell)));
            // A mark starts with its place, and its class may have any name.
            let is_mark = self.hints.is_of_labels
                && matches!(&cells[..], [first, _, ..] if matches!(Kind::of(first), Kind::Number | Kind::Time));
            if is_mark && !is_pandas_numbering(&cells) {
                return false;
            }
            // A row has numbers, and a header above it.
            has_any(&self.hints.names)
                && !(has_numbers(&cells) && self.header_above(&cells, separator).is_some())
                || !has_numbers(&cells) && has_any(&self.hints.hints)
                || cells.iter().filter(|&cell| self.hints.known.contains(cell)).count() > cells.len() / 2
                || is_pandas_numbering(&cells) && self.header_above(&cells, separator).is_none()
        })?;
        Some(self.header(line, separator)).filter(|(dialect, _)| {
            // A title may have the word "label" in it.
            separator != Separator::Spaces
                || self.hints.separator.is_some()
                || dialect.width > 1 && !is_prose(&line.text)
        })
    }

    /// A table of nothing but text has its header in its first line, if all lines are as wide.
    fn table_of_text(&self) -> Result<Found> {
        let separator = self.widest(&self.above[0]);
        let width = self.above[0].width(separator);
        if separator == Separator::Spaces
            || width < 2
            || self.above.iter().any(|line| line.width(separator) != width)
        {
            return Err(no_table());
        }
        Ok(self.header(&self.above[0], separator))
    }

    /// The table that `line` is the first row of, if it looks like a row.
    fn table_from_data(&self, line: &Candidate) -> Option<Found> {
        let separator = self.numeric_separator(line)?;
        let cells = line.cells(separator);
        if line.text.starts_with('#') || cells[0].ends_with(':') {
            return None;
        }
        if self.header_above(&cells, separator).is_some() {
            let best = self.best_header(separator);
            let (dialect, after) = self.header(&self.above[best], separator);
            let under = self.above[best + 1..].iter().filter(|_| !self.hints.units_row);
            let under: Vec<_> = under.map(|line| line.cells(separator)).collect();
            let start = self.above.last().filter(|_| !under.is_empty()).map_or(after, |last| last.after);
            return Some((Dialect { under, ..dialect }, start));
        }
        let words = cells.iter().filter(|cell| is_word(cell)).count();
        let is_note = separator == Separator::Spaces && 2 * words > cells.len()
            || is_word(&cells[0]) && used_width(&cells) <= 2 && !self.hints.expects_no_header;
        (!is_note).then(|| self.first_row(line, separator))
    }

    /// The line before a row of `cells`, or before its units, if it could name them.
    fn header_above(&self, cells: &[String], separator: Separator) -> Option<&Candidate> {
        self.above.iter().nth_back(usize::from(self.hints.units_row)).filter(|previous| {
            let names = previous.names(separator);
            // Rows may leave out their last cells.
            let most = if separator == Separator::Spaces || is_prose(&previous.text) || has_numbers(&names) {
                cells.len()
            } else {
                cells.len() * 2
            };
            // A line of units may have none for the last columns.
            let is_of_units = || {
                let upper =
                    self.above.iter().nth_back(1).map(|line| line.names(separator)).unwrap_or_default();
                names.iter().any(|name| is_unit(name))
                    && merit_as_header(&upper) >= used_width(cells)
                    && upper.len() == names.len()
                    && !has_numbers(&upper)
                    && !has_numbers(&names)
            };
            // Somebody may have typed a note beside the first row.
            let has_note_beside = || {
                let (own, rest) = cells.split_at(used_width(&names).min(cells.len()));
                names.len() == cells.len()
                    && own.len() > 2
                    && merit_as_header(&names) == own.len()
                    && !has_numbers(&names)
                    && has_numbers(own)
                    && rest.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| is_word(cell))
            };
            ((used_width(cells)..=most).contains(&used_width(&names)) || is_of_units() || has_note_beside())
                && !names.iter().any(|name| name.ends_with(':'))
        })
    }

    /// The separator that finds numbers in `line`, fits the line above, and leaves the fewest words.
    pub(super) fn numeric_separator(&self, line: &Candidate) -> Option<Separator> {
        if unit::split(line.text.trim())
            .is_some_and(|(digits, unit)| number::plain(digits).is_some() && unit::is_known(unit))
            && self.hints.separator.is_none()
            && self.above.last().is_none_or(|above| above.width(self.widest(above)) == 1)
        {
            return Some(Separator::Comma);
        } else if number::plain(line.text.trim()).is_some() {
            // One number may be all that a row of two columns writes.
            let above = self.above.last().filter(|_| self.above.len() == 1).map(|above| self.widest(above));
            return Some(
                above.filter(|&separator| separator != Separator::Spaces).unwrap_or(self.widest(line)),
            );
        }
        let scored = self.separators.iter().filter_map(|&separator| {
            let cells = line.cells(separator);
            let words = cells.iter().filter(|cell| is_word(cell)).count();
            let rank =
                (separator == Separator::Spaces, self.header_above(&cells, separator).is_none(), words);
            (cells.len() > 1 && has_numbers(&cells)).then_some((separator, rank))
        });
        scored.min_by_key(|&(_, rank)| rank).map(|(separator, _)| separator)
    }
}

fn is_word(cell: &str) -> bool {
    Kind::of(cell) == Kind::Word
}

/// Whether a line of words reads as a title rather than as names.
fn is_prose(text: &str) -> bool {
    text.split_whitespace()
        .any(|word| word.ends_with([':', '.']) || ["the", "of", "for", "with", "and", "by"].contains(&word))
}

/// The number of cells, less empty ones at the end.
pub(crate) fn used_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// Whether `cells` are `0,1,2,...`, as pandas names the columns of a bare array.
fn is_pandas_numbering(cells: &[String]) -> bool {
    let numbers = cells.strip_prefix(&[String::new()]).unwrap_or(cells);
    cells.len() > 3 && numbers.iter().enumerate().all(|(index, cell)| *cell == index.to_string())
}

fn no_table() -> Error {
    Error::data(message!(
        "no header or row of numbers in the first {} lines; give --header-line, --separator or --input-format",
        limits::PREAMBLE_LINES
    ))
}
