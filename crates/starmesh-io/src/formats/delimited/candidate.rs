//! Lines near the top of a table, and what their cells look like.

use std::collections::HashSet;

use crate::Separator;
use crate::records::{Bookmark, Record, Split, Splitter};
use crate::values::{number, time, unit};

/// A line near the top, with the lines that its quotes take in.
#[derive(Clone)]
pub(super) struct Candidate {
    pub text: String,
    pub line: u64,
    /// The place before it, and that before any rows without values that lead up to it.
    pub before: Bookmark,
    pub before_blanks: Bookmark,
    pub after: Bookmark,
}

impl Candidate {
    pub(super) fn cells(&self, separator: Separator) -> Vec<String> {
        self.split(separator).texts().map(str::to_owned).collect()
    }

    pub(super) fn width(&self, separator: Separator) -> usize {
        self.split(separator).len()
    }

    /// It has no cells if the line is malformed.
    fn split(&self, separator: Separator) -> Record {
        let mut record = Record::default();
        let mut splitter = Splitter::new(separator);
        let is_split = matches!(splitter.split(&self.text, &mut record), Ok(Split::Whole))
            || separator == Separator::Tab
                && is_of_label_track(&self.text)
                && splitter.split_verbatim(&self.text, &mut record).is_ok();
        if is_split { record } else { Record::default() }
    }

    /// The cells as column names. NumPy's `savetxt` puts `# ` before them.
    pub(super) fn names(&self, separator: Separator) -> Vec<String> {
        let mut names = self.cells(separator);
        match names.first_mut() {
            Some(first) if first == "#" && separator == Separator::Spaces => _ = names.remove(0),
            Some(first) if first.starts_with("# ") => *first = first[2..].to_owned(),
            _ => {}
        }
        names
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Empty,
    Number,
    Time,
    Word,
}

impl Kind {
    pub(super) fn of(cell: &str) -> Self {
        match () {
            () if number::is_missing(cell) => Self::Empty,
            () if number::is_meant_as_number(cell)
                || unit::split(cell).is_some_and(|(_, unit)| unit::is_known(unit)) =>
            {
                Self::Number
            }
            () if time::is_date(cell) => Self::Time,
            () => Self::Word,
        }
    }
}

pub(super) fn has_numbers(cells: &[String]) -> bool {
    cells.iter().any(|cell| Kind::of(cell) == Kind::Number)
}

/// Whether two lines could be rows of one table. One cell may be bad or left out, but not the first.
pub(super) fn are_alike(a: &[String], b: &[String]) -> bool {
    let kind = |cells: &[String], index: usize| cells.get(index).map(|cell| Kind::of(cell));
    let differs = |&index: &usize| match [kind(a, index), kind(b, index)] {
        [Some(Kind::Empty), _]
        | [_, Some(Kind::Empty)]
        | [None, Some(Kind::Word)]
        | [Some(Kind::Word), None] => false,
        [a, b] => a != b,
    };
    let width = a.len().max(b.len());
    !differs(&0) && (a.len() > 1) == (b.len() > 1) && (1..width).filter(differs).count() <= 1 + width / 8
}

/// How many columns a line would name well: each name is its own, and no unit.
pub(super) fn merit_as_header(cells: &[String]) -> usize {
    let is_name = |cell: &&String| {
        !cell.is_empty() && (cell.chars().count() == 1 && *cell != "%" && !is_dash(cell) || !is_unit(cell))
    };
    cells.iter().filter(is_name).collect::<HashSet<_>>().len()
}

/// A dash stands for the unit of a quantity that has none.
pub(super) fn is_unit(cell: &str) -> bool {
    is_dash(cell) || unit::is_known(cell) && (cell.len() <= 10 || cell.starts_with(['(', '[']))
}

pub(super) fn is_dash(cell: &str) -> bool {
    !cell.is_empty() && cell.chars().all(|letter| "-–—−".contains(letter))
}

/// Whether a line is a start, an end and a label between tabs, as Audacity writes it, with quotes as they were typed.
pub(super) fn is_of_label_track(line: &str) -> bool {
    line.splitn(3, '\t').map(number::is_number).take(3).eq([true, true, false])
}

/// Whether a line between the header and a `row` says more of the columns, as units do, and is no bad row.
pub(super) fn describes(cells: &[String], row: &[String]) -> bool {
    let over_numbers =
        || cells.iter().zip(row).filter(|(_, below)| Kind::of(below) == Kind::Number).map(|(cell, _)| cell);
    let words: HashSet<_> = over_numbers().filter(|cell| Kind::of(cell) == Kind::Word).collect();
    cells.iter().all(|cell| Kind::of(cell) != Kind::Time)
        && (words.len() > 1 || words.iter().any(|word| is_unit(word)))
}

/// Whether a line has nothing but separators and marks for a missing value, as `,,` and `NA,NA` have.
pub(super) fn is_blank(text: &str) -> bool {
    text.split(|letter: char| letter.is_whitespace() || ",;|\"".contains(letter)).all(number::is_missing)
}

/// Whether `cells` are like `row`, but with a missing value for each of its numbers.
pub(super) fn lacks_numbers_of(cells: &[String], row: &[String]) -> bool {
    let lacks =
        |(cell, below): (&String, &String)| Kind::of(below) != Kind::Number || number::is_missing(cell);
    cells.len() == row.len() && cells.iter().zip(row).all(lacks)
}

/// Whether `cells` have a time wherever `row` has one, and it has some. Names have none, whatever else a row lacks.
pub(super) fn has_times_of(cells: &[String], row: &[String]) -> bool {
    let is_time = |cell: &String| Kind::of(cell) == Kind::Time;
    let mut pairs = cells.iter().zip(row).filter(|(_, below)| is_time(below)).peekable();
    pairs.peek().is_some() && pairs.all(|(cell, _)| is_time(cell)) && !has_numbers(cells)
}

/// Whether a line is only drawn, as `-----` under a header is.
pub(super) fn is_rule(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
        && ["---", "===", "***", "___", "```", "───"].iter().any(|run| text.contains(run))
}
