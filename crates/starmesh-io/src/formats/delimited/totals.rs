//! Rows that sum up the others, which people add in a spreadsheet.

use super::candidate::Kind;
use crate::Separator;
use crate::records::{Lines, Record, Splitter};

/// What may start such a row. The earlier a word, the less likely it is to be a name or a class.
const WORDS: [&str; 26] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "subtotal",
    "avg",
    "median",
    "min",
    "max",
    "minimum",
    "maximum",
    "count",
    "std",
    "stdev",
    "std dev",
    "std. dev",
    "standard deviation",
    "sd",
    "sem",
    "variance",
    "gesamt",
    "summe",
    "mittelwert",
    "moyenne",
];
/// How many of them count in a column of classes, and in one of other text.
const AMONG_CLASSES: usize = 3;
const AMONG_TEXT: usize = 6;
/// So much of a file is looked at for what follows a row.
const FOLLOWING_BYTES: usize = 64 << 10;

/// Tells the rows of totals in one table.
pub(super) struct Totals {
    separator: Separator,
    /// The column of classes. In a table of marks, that may be any.
    label: Option<usize>,
    is_of_labels: bool,
    may_look_ahead: bool,
    /// What each cell of the first row of data is.
    kinds: Vec<Kind>,
    /// One of the words has been taken for a name, and so later ones are too.
    are_names: bool,
    is_footer: bool,
    follows_total: bool,
}

impl Totals {
    pub(super) fn new(separator: Separator, label: Option<usize>, hints: &super::DialectHints) -> Self {
        let super::DialectHints { is_of_labels, may_look_ahead, .. } = *hints;
        Self {
            separator,
            label,
            is_of_labels,
            may_look_ahead,
            kinds: Vec::new(),
            are_names: false,
            is_footer: false,
            follows_total: false,
        }
    }

    /// Whether `record`, whose first cell with anything in it is `lead` in `column`, is no row of data.
    #[inline]
    pub(super) fn is_one(&mut self, record: &Record, column: usize, lead: &str, lines: &mut Lines) -> bool {
        // pandas lists the quartiles between the least and the greatest.
        let is_total = self.follows_total && !self.kinds.is_empty() && ["25%", "50%", "75%"].contains(&lead)
            || rank(lead).is_some_and(|rank| self.judge(record, column, rank, lines));
        self.follows_total = is_total;
        if !is_total && self.kinds.is_empty() {
            self.kinds = record.texts().map(Kind::of).collect();
        }
        is_total
    }

    #[cold]
    fn judge(&mut self, record: &Record, column: usize, word: usize, lines: &mut Lines) -> bool {
        let has = |kind| record.texts().any(|cell| Kind::of(cell) == kind);
        if self.is_footer {
            return true;
        } else if self.are_names || record.len() < 2 || has(Kind::Time) {
            return false;
        }
        let is_first = self.kinds.is_empty();
        let is_measured = |kind: Option<Kind>| matches!(kind, Some(Kind::Number | Kind::Time));
        let may_be_class = self.label == Some(column);
        if !may_be_class && is_measured(self.kinds.get(column).copied()) {
            return true;
        }
        let (following, is_all) =
            if self.may_look_ahead { lines.peek(FOLLOWING_BYTES) } else { Default::default() };
        let cells = following.split(['\n', '\r']).filter_map(|line| {
            let mut row = Record::default();
            Splitter::new(self.separator).split(line, &mut row).ok()?;
            (!row.is_blank()).then(|| row.cell(column).to_text())
        });
        let cells: Vec<_> = cells.collect();
        let data = cells.iter().find(|cell| rank(cell).is_none());
        let is_telling = word < if may_be_class || self.is_of_labels { AMONG_CLASSES } else { AMONG_TEXT };
        self.is_footer = is_telling && !is_first && is_all && data.is_none();
        let heads_numbers = !may_be_class && is_measured(data.map(|cell| Kind::of(cell)));
        let heads_text = is_telling
            && data.is_some()
            && !may_be_class
            && cells.iter().all(|cell| rank(cell) != Some(word));
        let is_total = self.is_footer || is_first && (heads_numbers || heads_text && !self.is_of_labels);
        self.are_names = !is_total;
        is_total
    }
}

#[inline]
fn rank(cell: &str) -> Option<usize> {
    if !cell.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        return None;
    }
    let cell = cell.trim_end_matches([':', '.']);
    WORDS.iter().position(|word| word.eq_ignore_ascii_case(cell))
}
