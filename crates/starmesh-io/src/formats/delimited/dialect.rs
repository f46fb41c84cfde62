//! Finding a table's separator, header and first data row.
//!
//! The surest sign of a header is a cell that names a column we are looking for, such as `label`.
//! Failing that, it is the line above the first row of numbers. A pipe is read no further than that row.

use std::collections::HashSet;

use crate::columns::names;
use crate::message::{Position, message};
use crate::records::{Bookmark, Line, Lines, Record, Split, Splitter};
use crate::values::{number, time};
use crate::{Error, Result, Separator, limits};

/// In order of preference: a comma is also found in decimals, and a space in anything.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Bar, Separator::Spaces];

/// What is known before looking.
#[derive(Debug, Default)]
pub(crate) struct Clues {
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
}

#[derive(Debug)]
pub(crate) struct Dialect {
    pub separator: Separator,
    pub header: Option<Vec<String>>,
    pub width: usize,
    /// Lines of text above the table.
    pub skipped: usize,
    /// Whether the header starts with a quote.
    is_quoted: bool,
}

/// A line near the top, with the lines that its quotes take in.
struct Candidate {
    text: String,
    line: u64,
    before: Bookmark,
    after: Bookmark,
}

impl Candidate {
    fn cells(&self, separator: Separator) -> Vec<String> {
        let mut record = Record::default();
        match Splitter::new(separator).split(&self.text, &mut record) {
            Ok(Split::Whole) => record.texts().map(str::to_owned).collect(),
            _ => Vec::new(),
        }
    }

    /// The cells as column names. NumPy's `savetxt` puts `# ` before them.
    fn names(&self, separator: Separator) -> Vec<String> {
        let mut names = self.cells(separator);
        match names.first_mut() {
            Some(first) if first == "#" && separator == Separator::Spaces => _ = names.remove(0),
            Some(first) if first.starts_with("# ") => *first = first[2..].to_owned(),
            _ => {}
        }
        names
    }
}

/// Leaves `lines` just before the first data row.
pub(crate) fn detect(lines: &mut Lines, clues: &Clues) -> Result<Dialect> {
    let separators = clues.separator.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
    let mut search = Search { lines, clues, separators, above: Vec::new() };
    let (mut dialect, mut start) = search.run()?;
    if let Some(names) = dialect.header.as_mut().filter(|_| clues.units_row || dialect.is_quoted) {
        search.lines.rewind(start);
        // A fault in this line is left for the real reading to report.
        match search.next().ok().flatten() {
            Some(units) if clues.units_row => start = units.after,
            // R's `write.table` puts a quoted number before each row, and no name above it.
            Some(row)
                if row.text.starts_with("\"1\"") && row.cells(dialect.separator).len() == names.len() + 1 =>
            {
                names.insert(0, String::new());
            }
            _ => {}
        }
    }
    lines.rewind(start);
    lines.release();
    Ok(dialect)
}

struct Search<'a> {
    lines: &'a mut Lines,
    clues: &'a Clues,
    separators: Vec<Separator>,
    above: Vec<Candidate>,
}

type Found = (Dialect, Bookmark);

impl Search<'_> {
    fn run(&mut self) -> Result<Found> {
        while let Some(line) = self.next()? {
            if let Some(separator) =
                line.text.trim_matches('"').strip_prefix("sep=").and_then(|s| s.parse().ok())
            {
                self.separators = vec![self.clues.separator.unwrap_or(separator)];
                continue;
            }
            let found = match self.clues.header_line {
                Some(0) => {
                    Some(self.first_row(&line, self.numeric_separator(&line).unwrap_or(self.widest(&line))))
                }
                Some(wanted) => (line.line >= wanted).then(|| self.header(&line, self.widest(&line), 0)),
                None => match self.named_header(&line, 0) {
                    None => {
                        self.table_from_data(&line).map(|found| self.named_header_ahead().unwrap_or(found))
                    }
                    found => found,
                },
            };
            if let Some(found) = found {
                return Ok(found);
            }
            self.above.push(line);
            if self.clues.header_line.is_none() && self.above.len() > limits::PREAMBLE_LINES {
                return Err(no_table());
            }
        }
        match &self.above[..] {
            [] => Ok((
                Dialect { separator: Separator::Comma, header: None, width: 0, skipped: 0, is_quoted: false },
                self.lines.bookmark(),
            )),
            [first, ..] if self.clues.header_line.is_none() => {
                let (dialect, start) = self.header(first, self.widest(first), 0);
                Ok((Dialect { skipped: 0, ..dialect }, start))
            }
            _ => Err(Error::usage("--header-line is past the end of the file")),
        }
    }

    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<Candidate>> {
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
            if !text.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
                return Ok(Some(Candidate { text, line, before, after: self.lines.bookmark() }));
            }
        }
    }

    fn ends_in_quotes(&self, text: &str, line: u64) -> Result<bool> {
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

    fn header(&self, line: &Candidate, separator: Separator, passed: usize) -> Found {
        let names = line.names(separator);
        (
            Dialect {
                separator,
                width: names.len(),
                header: Some(names),
                skipped: self.above.len() + passed,
                is_quoted: line.text.starts_with('"'),
            },
            line.after,
        )
    }

    fn first_row(&self, line: &Candidate, separator: Separator) -> Found {
        let width = line.cells(separator).len();
        (Dialect { separator, header: None, width, skipped: self.above.len(), is_quoted: false }, line.before)
    }

    fn widest(&self, line: &Candidate) -> Separator {
        let width = |separator: &Separator| match line.cells(*separator).len() {
            count if *separator == Separator::Spaces && count > 1 => 3,
            count => 2 * count,
        };
        // Spaces rank above a single cell and below any other separator. Of equals, the last wins.
        let widest = self.separators.iter().copied().rev().max_by_key(width).filter(|best| width(best) > 2);
        widest.or(self.clues.separator).unwrap_or(Separator::Comma)
    }

    fn named_header(&self, line: &Candidate, passed: usize) -> Option<Found> {
        let separator = self.widest(line);
        let others = self.separators.iter().copied().filter(|&other| other != Separator::Spaces);
        let separator = [separator].into_iter().chain(others).find(|&separator| {
            let cells = line.names(separator);
            cells.iter().any(|cell| self.clues.names.iter().any(|name| names::same(name, cell)))
                || cells.iter().filter(|&cell| self.clues.known.contains(cell)).count() > cells.len() / 2
                || is_pandas_numbering(&cells) && self.header_above(&cells, separator).is_none()
        })?;
        Some(self.header(line, separator, passed)).filter(|(dialect, _)| {
            // A title may have the word "label" in it.
            separator != Separator::Spaces
                || self.clues.separator.is_some()
                || dialect.width > 1 && !is_prose(&line.text)
        })
    }

    /// In a file, numbers in the notes above the header need not be taken for data.
    fn named_header_ahead(&mut self) -> Option<Found> {
        for passed in 1..=20 {
            if !self.clues.may_look_ahead || self.lines.held_bytes() > 1 << 20 {
                break;
            }
            let line = self.next().ok()??;
            let found = self.named_header(&line, passed);
            let is_words = |names: &Vec<String>| !names.iter().any(|name| number::is_number(name));
            if found.as_ref().is_some_and(|(dialect, _)| dialect.header.as_ref().is_some_and(is_words)) {
                return found;
            }
        }
        None
    }

    /// The table that `line` is the first row of, if it looks like a row.
    fn table_from_data(&self, line: &Candidate) -> Option<Found> {
        let separator = self.numeric_separator(line)?;
        let cells = line.cells(separator);
        if line.text.starts_with('#') || cells[0].ends_with(':') {
            return None;
        }
        if let Some(previous) = self.header_above(&cells, separator) {
            let (dialect, start) = self.header(previous, separator, 0);
            let skipped = dialect.skipped - 1 - usize::from(self.clues.units_row);
            return Some((Dialect { skipped, ..dialect }, start));
        }
        let words = cells.iter().filter(|cell| is_word(cell)).count();
        let is_note = separator == Separator::Spaces && 2 * words > cells.len()
            || is_word(&cells[0]) && used_width(&cells) <= 2 && !self.clues.expects_no_header;
        (!is_note).then(|| self.first_row(line, separator))
    }

    /// The line before a row of `cells`, or before its units, if it could name them.
    fn header_above(&self, cells: &[String], separator: Separator) -> Option<&Candidate> {
        self.above.iter().nth_back(usize::from(self.clues.units_row)).filter(|previous| {
            let names = previous.names(separator);
            (used_width(cells)..=cells.len()).contains(&used_width(&names))
                && !names.iter().any(|name| name.ends_with(':'))
        })
    }

    /// The separator that finds numbers in `line`, fits the line above, and leaves the fewest words.
    fn numeric_separator(&self, line: &Candidate) -> Option<Separator> {
        if number::plain(line.text.trim()).is_some() {
            return Some(self.widest(line));
        }
        let scored = self.separators.iter().filter_map(|&separator| {
            let cells = line.cells(separator);
            let words = cells.iter().filter(|cell| is_word(cell)).count();
            let rank =
                (separator == Separator::Spaces, self.header_above(&cells, separator).is_none(), words);
            (cells.len() > 1 && cells.iter().any(|cell| number::is_meant_as_number(cell)))
                .then_some((separator, rank))
        });
        scored.min_by_key(|&(_, rank)| rank).map(|(separator, _)| separator)
    }
}

fn is_word(cell: &str) -> bool {
    !(number::is_meant_as_number(cell) || number::is_missing(cell) || time::is_date(cell))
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
