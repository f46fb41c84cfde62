//! Telling the notes above a table, and the units under its header, from its rows.

use super::candidate::{
    Candidate, Kind, are_alike, describes, has_numbers, is_dash, lacks_numbers_of, merit_as_header,
};
use super::dialect::{Dialect, Found, Search, used_width};
use super::timing::StatedTiming;
use crate::records::Bookmark;
use crate::values::time::{self, Time};
use crate::values::{number, unit};
use crate::{Separator, limits};

/// The most lines that a header has, with its units.
const HEADER_LINES: usize = 4;
/// The last lines looked at are taken to be rows.
const BODY_LINES: usize = 9;

impl Search<'_> {
    /// The lines of a file after the first that looked like a row.
    pub(super) fn look_ahead(&mut self) {
        if self.hints.may_look_ahead && self.ahead.is_none() {
            let here = self.lines.bookmark();
            let next = || (self.lines.held_bytes() < 1 << 20).then(|| self.next().ok()?)?;
            self.ahead = Some(std::iter::from_fn(next).take(limits::PREAMBLE_LINES + BODY_LINES).collect());
            self.lines.rewind(here);
        }
    }

    /// Whether a line such as `Label,` is one of the notes, since the rows are much wider.
    pub(super) fn is_a_setting(&mut self, dialect: &Dialect) -> bool {
        let width = dialect.header.as_deref().map_or(0, used_width);
        if self.above.is_empty() || width > 2 {
            return false;
        }
        self.look_ahead();
        let body = self.ahead.iter().flatten().rev().take(BODY_LINES);
        body.filter(|row| used_width(&row.cells(dialect.separator)) > width).count() > BODY_LINES / 2
    }

    /// In a file, numbers in the notes above the header need not be taken for data.
    pub(super) fn confirmed(&self, line: &Candidate, found: Found) -> Option<Found> {
        let ahead = self.ahead.as_deref().unwrap_or_default();
        let later = &ahead[ahead.partition_point(|other| other.line <= line.line)..];
        let is_words = |(dialect, _): &Found| {
            dialect.header.as_ref().is_some_and(|names| !names.iter().any(|name| number::is_number(name)))
        };
        let is_new = |(dialect, _): &Found| dialect.header != found.0.header;
        if later
            .iter()
            .take(20)
            .filter_map(|line| self.named_header(line))
            .any(|header| is_words(&header) && is_new(&header))
        {
            return None;
        }
        if self.hints.is_of_labels && self.is_a_block_of_settings(&found.0, line, later) {
            return None;
        }
        let (middle, body) = later.split_at(later.len().saturating_sub(BODY_LINES));
        let fits = |line: &Candidate, separator| {
            let cells = line.cells(separator);
            3 * body.iter().filter(|row| are_alike(&cells, &row.cells(separator))).count() >= body.len()
        };
        if self.hints.is_of_labels
            || body.len() < 3
            || fits(line, found.0.separator)
                && body.iter().any(|row| has_numbers(&row.cells(found.0.separator)))
        {
            return Some(found);
        }
        // Under a header it is a bad row, unless another header follows.
        let is_header = |line: &Candidate| {
            let cells = line.cells(self.widest(line));
            merit_as_header(&cells) > 1 && !has_numbers(&cells) && Some(cells) != found.0.header
        };
        let is_row =
            |line: &&Candidate| self.numeric_separator(line).is_some_and(|separator| fits(line, separator));
        let mut rest = middle.iter().chain(body);
        let has_rows = body.iter().any(|line| is_row(&line));
        let is_note =
            found.0.header.is_none() || rest.by_ref().take_while(|line| !is_row(line)).any(is_header);
        (!(has_rows && is_note)).then_some(found)
    }

    /// Whether `line` is a name and its value, as BORIS lists variables, above a table with a wider header.
    fn is_a_block_of_settings(&self, dialect: &Dialect, line: &Candidate, later: &[Candidate]) -> bool {
        let width = used_width(&line.cells(dialect.separator));
        later.windows(2).any(|pair| {
            let [names, row] = [&pair[0], &pair[1]].map(|line| line.cells(self.widest(&pair[0])));
            self.widest(&pair[0]) != Separator::Spaces
                && merit_as_header(&names) > width + 1
                && names.iter().all(|name| matches!(Kind::of(name), Kind::Word | Kind::Empty))
                && has_numbers(&row)
        })
    }

    /// Passes over the lines of units under a header, and gives R's row names a column.
    pub(super) fn pass_lines_under_header(&mut self, dialect: &mut Dialect) -> Option<Bookmark> {
        let mut line = self.next().ok()??;
        let (mut under, mut starts) = (Vec::new(), vec![line.before_blanks]);
        if self.hints.units_row {
            dialect.under.push(line.cells(dialect.separator));
            return Some(line.after);
        }
        let (names, separator) = (dialect.header.as_mut()?, dialect.separator);
        // R's `write.table` puts a quoted number before each row, and no name above it.
        if dialect.is_quoted && line.text.starts_with("\"1\"") && line.width(separator) == names.len() + 1 {
            names.insert(0, String::new());
        }
        while !has_numbers(&line.cells(separator)) {
            under.push(line.cells(separator));
            // A pipe is not awaited for the row after one that could be data.
            let could_describe = self.hints.may_look_ahead
                || under[0].iter().any(|cell| unit::is_known(cell) || is_dash(cell));
            match (could_describe && under.len() < HEADER_LINES).then(|| self.next().ok()?).flatten() {
                Some(next) => line = next,
                None => return Some(starts[0]),
            }
            starts.push(line.before_blanks);
        }
        let row = line.cells(separator);
        while under.pop_if(|cells| lacks_numbers_of(cells, &row)).is_some() {}
        if !under.iter().any(|cells| describes(cells, &row)) {
            return Some(starts[0]);
        }
        dialect.under = under;
        Some(starts[dialect.under.len()])
    }

    /// Some wearables write the Unix time of the start in every column, and then the rate.
    pub(super) fn pass_start_and_rate(&mut self, dialect: &mut Dialect) -> Option<Bookmark> {
        let mut same_in_all = || {
            let line = self.next().ok()??;
            let cells = line.cells(dialect.separator);
            Some((
                number::plain(cells.first()?).filter(|_| cells.iter().all(|cell| *cell == cells[0]))?,
                line.after,
            ))
        };
        let (start, _) = same_in_all().filter(|(start, _)| time::unix_unit(*start) == Some(1.0))?;
        let (rate, after) = same_in_all().filter(|(rate, _)| *rate > 0.0 && *rate < 1e6)?;
        dialect.timing = StatedTiming { rate: Some(rate), start: Time::recognise(&start.to_string(), None) };
        Some(after)
    }

    /// Of the lines of names, units and the like just above the rows, the place of the one that names them best.
    pub(super) fn best_header(&self, separator: Separator) -> usize {
        let last = self.above.len() - 1 - usize::from(self.hints.units_row);
        let lowest = self.above[last].names(separator);
        let block =
            (0..=last).rev().take(HEADER_LINES).map(|index| (index, self.above[index].names(separator)));
        let block = block.take_while(|(index, names)| {
            *index == last || names.len() == lowest.len() && !has_numbers(names)
        });
        let is_given = self.hints.units_row
            || separator == Separator::Spaces && !lowest.iter().any(|name| unit::is_known(name));
        // A line that holds a unit is no header, if there is another.
        let has_units =
            |names: &[String]| names.iter().filter(|name| unit::is_known(name) && name.len() <= 10).count();
        let rank = |(index, names): &(usize, Vec<String>)| {
            (merit_as_header(names), usize::MAX - has_units(names), *index)
        };
        block.max_by_key(rank).filter(|_| !is_given).map_or(last, |(index, _)| index)
    }
}
