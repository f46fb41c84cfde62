//! CSV and its relatives.

mod candidate;
mod dialect;
mod levels;
mod preamble;
mod timing;
mod totals;

pub(super) use dialect::DialectHints;
use totals::Totals;

use crate::message::{Message, counted, message, quoted};
use crate::names::{self, Names};
use crate::records::{self, Declared, Header, Line, Lines, Reader, Record, Slot, Split, Splitter, Step};
use crate::{Error, Result, Separator, limits};

pub(crate) struct Delimited {
    lines: Lines,
    splitter: Splitter,
    header: Header,
    /// The lines of the header as written, to know them again where files were joined end to end.
    written: Vec<Vec<String>>,
    /// The column in which frames go by the names of their pictures.
    pictures: Option<usize>,
    totals: Totals,
    has_told_of_totals: bool,
    /// Marks without a header may be Audacity's, where a quote need not be closed.
    may_be_label_track: bool,
    /// Between spaces an empty cell cannot be written, so an unlabelled row is one cell short.
    may_omit_last: bool,
    /// Marks say where they belong, unless they are a bare list, so among them a row of empty cells means nothing.
    skips_blank_rows: bool,
    notices: Vec<Message>,
}

impl Delimited {
    pub(crate) fn open(mut lines: Lines, hints: &DialectHints, label: &str) -> Result<Self> {
        let dialect = dialect::detect(&mut lines, hints)?;
        let mut written = dialect.header.unwrap_or_default();
        written.truncate(dialect::used_width(&written));
        if written.iter().filter(|name| name.as_str() == label).count() > 1 {
            return Err(Error::data("two columns have this name; rename one").in_column(label));
        }
        let mut header = match &written[..] {
            [] => Header::numbered(dialect.width, Declared::Nothing),
            names => names.iter().map(|name| (name, Declared::Nothing)).collect(),
        };
        (header.separator, header.rate, header.start) =
            (Some(dialect.separator), dialect.timing.rate, dialect.timing.start);
        let ends_in_label = written.last().is_some_and(|last| names::same(last, label))
            || label.parse() == Ok(header.names.len());
        let mut notices = Vec::new();
        if dialect.skipped > 0 && hints.header_line.is_none() {
            let skipped = counted(dialect.skipped as u64, "line");
            notices.push(message!("skipped {} above the table; --header-line says where it starts", skipped));
        }
        header.units = dialect.under.first().cloned().unwrap_or_default();
        if !dialect.under.is_empty() && !hints.units_row {
            let lines = counted(dialect.under.len() as u64, "line");
            notices.push(message!("skipped {} of units or the like under the header", lines));
        }
        let written = if dialect.levels.is_empty() { vec![written] } else { dialect.levels };
        let label = Names::new(&header.names).require(label, "").ok();
        Ok(Self {
            pictures: dialect.pictures,
            totals: Totals::new(dialect.separator, label, hints),
            has_told_of_totals: false,
            may_be_label_track: hints.is_of_labels && header.numbered && dialect.separator == Separator::Tab,
            skips_blank_rows: hints.is_of_labels && header.names.len() > 1,
            lines,
            splitter: Splitter::new(dialect.separator),
            header,
            written,
            may_omit_last: dialect.separator == Separator::Spaces && ends_in_label,
            notices,
        })
    }

    fn check_width(&self, record: &mut Record) -> Result<()> {
        let (found, expected) = (record.len(), self.header.names.len());
        // With single spaces, two in a row or one at the start may be an empty cell further left.
        let could_hide_a_cell = || {
            self.lines.text().is_ok_and(|line| line.split(' ').count() == expected && !line.ends_with(' '))
        };
        if found == expected
            || found > expected && record.texts().skip(expected).all(str::is_empty)
            || found + 1 == expected && self.may_omit_last && !could_hide_a_cell()
        {
            return Ok(());
        }
        if found < expected && self.header.separator != Some(Separator::Spaces) {
            // Whether the cells left out were needed is known only once the columns have their roles.
            record.short = Some(found);
            record.slots.resize(expected, Slot::EMPTY);
            return Ok(());
        }
        Err(records::wrong_width(found, expected, self.header.separator))
    }

    /// Whether the line of a blank `record` writes its cells, as `,,` and `""` do, and is not just empty.
    fn has_cells(&self, record: &Record) -> bool {
        let is_tabbed = record.len() >= self.header.names.len().max(2);
        is_tabbed || self.lines.text().is_ok_and(|line| !line.trim().is_empty())
    }

    /// A row may well start with `#`, so only a line that cannot be one is a comment, or a rule.
    fn is_comment(&self, record: &Record) -> bool {
        record.len() != self.header.names.len()
            && self.lines.text().is_ok_and(|line| line.starts_with("# ") || candidate::is_rule(line))
    }

    /// `lead` is the first cell with anything in it, and is in `column`. For most rows it is enough to tell.
    #[inline]
    fn repeats_header(&self, record: &Record, column: usize, lead: &str) -> bool {
        let lead = lead.strip_prefix('\u{feff}').unwrap_or(lead);
        self.written.iter().any(|line| {
            line.get(column).is_some_and(|name| name == lead)
                && record.texts().map(|cell| cell.trim_start_matches('\u{feff}')).take(line.len()).eq(line)
        })
    }

    #[inline]
    fn split(&mut self, record: &mut Record) -> Result<Split> {
        let line = self.lines.text()?;
        match self.splitter.split(line, record) {
            Ok(Split::Open) | Err(_) if self.may_be_label_track && candidate::is_of_label_track(line) => {
                self.splitter.split_verbatim(line, record)
            }
            split => split,
        }
    }

    fn tell_of_totals(&mut self, record: &Record, lead: &str) {
        if !std::mem::replace(&mut self.has_told_of_totals, true) {
            let notice =
                message!("skipped the row {} and any like it, which sum up the others", quoted(lead));
            self.notices.push(notice.at(record.position));
        }
    }
}

impl Reader for Delimited {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        loop {
            match self.lines.advance(wait)? {
                Line::Ready => {}
                Line::Pending => return Ok(Step::Pending),
                Line::End if self.splitter.is_open() => return Err(unclosed_quote(record)),
                Line::End => return Ok(Step::End),
            }
            let continued = self.splitter.is_open();
            if !continued {
                record.start(self.lines.position());
            }
            match self.split(record) {
                Ok(Split::Whole) => {}
                Ok(Split::Open) if record.text.len() > limits::LINE_BYTES => {
                    return Err(unclosed_quote(record));
                }
                Ok(Split::Open) => continue,
                // Rows may have been swallowed, so skipping this one would not be the end of it.
                Err(error) if continued => return Err(error.at(record.position)),
                Err(error) => return Ok(Step::Bad(error)),
            }
            let Some((column, lead)) = record.texts().enumerate().find(|(_, cell)| !cell.is_empty()) else {
                if self.has_cells(record) && !self.skips_blank_rows {
                    record.slots.clear();
                    record.slots.resize(self.header.names.len(), Slot::EMPTY);
                    return Ok(Step::Row);
                }
                continue;
            };
            if self.repeats_header(record, column, lead) || self.is_comment(record) {
                continue;
            } else if self.totals.is_one(record, column, lead, &mut self.lines) {
                self.tell_of_totals(record, lead);
                continue;
            }
            self.pictures.inspect(|&column| levels::number_picture(record, column));
            return Ok(self.check_width(record).map_or_else(Step::Bad, |()| Step::Row));
        }
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}

fn unclosed_quote(record: &Record) -> Error {
    Error::data("a quote opens here and is never closed").at(record.position)
}
