//! Rows that hold a burst of samples in one cell, as animal tags send them, turned into a row for each sample.

use crate::context::Context;
use crate::message::{Message, counted, listed, message, quoted};
use crate::names::{self, Names, has_word};
use crate::records::{Cell, Declared, Header, Reader, Record, Sampled, Slot, Step};
use crate::reshape::Ahead;
use crate::values::time::{self, Clock, Time};
use crate::values::{number, unit};
use crate::{DateOrder, Error, Result};

/// Words that name a column of bursts. Beside a column of rates, any name will do.
const BURST_WORDS: &str = "raw samples burst bursts waveform";
/// Fewer numbers in a cell could be one number with its thousands apart.
const FEWEST_SAMPLES: usize = 4;
/// A burst's other cells are repeated for each of its samples, so they may take no more than this.
const REPEATED_BYTES: usize = 16 << 10;

/// One column of bursts.
struct Signal {
    column: usize,
    rate: Option<usize>,
    /// The column that says which axes a burst has, in the order in which they take turns.
    order: Option<usize>,
    /// A letter for each column that it becomes. Without any, it becomes one.
    axes: Vec<char>,
}

struct Bursts {
    table: Sampled,
    header: Header,
    signals: Vec<Signal>,
    /// The columns that are repeated for each sample, and the time among them.
    others: Vec<usize>,
    time: usize,
    order: Option<DateOrder>,
    /// The rate that the user gives, and that which the file states for all its rows.
    rates: [Option<f64>; 2],
    row: Record,
    burst: Burst,
    without: u64,
    notices: Vec<Message>,
}

/// The samples in hand.
#[derive(Default)]
struct Burst {
    start: Option<Time>,
    /// In the unit of the time column.
    step: f64,
    /// One after the other, the values of each new column, which has none if its axis is left out.
    columns: Vec<Vec<f64>>,
    left: std::ops::Range<usize>,
}

/// `table` itself, unless it has times and cells of text that list samples.
pub(super) fn unpack(
    table: Box<dyn Reader>,
    context: &Context,
    ahead: &mut Ahead,
) -> Result<Box<dyn Reader>> {
    let (own, options) = (table.header(), &context.options);
    let has_rates = own.names.iter().any(|name| is_rate(name));
    if !has_rates && !own.names.iter().any(|name| has_word(name, BURST_WORDS)) {
        return Ok(table);
    }
    let (own, mut table) = (own.clone(), Sampled::new(table));
    table.hold_first(ahead.exists());
    let ignored = Names::new(&own.names).select(&options.ignore, "").unwrap_or_default();
    let is_named = |column: usize| has_word(&own.names[column], BURST_WORDS);
    let candidates = (0..own.names.len()).filter(|&column| {
        let name = &own.names[column];
        (has_rates || is_named(column))
            && ignored.get(column) != Some(&true)
            && !context.is_feature(name)
            && !names::same(name, context.label())
    });
    let candidates: Vec<_> = candidates.collect();
    let has_list = |row: &Record| candidates.iter().any(|&column| is_list(row.cell(column)));
    // A tag's positions may all come before its first burst.
    let may_come = has_rates
        && !table.rows().any(has_list)
        && candidates
            .iter()
            .any(|&column| is_named(column) && table.rows().all(|row| row.cell(column).is_empty()));
    let late = if may_come { ahead.find(has_list)? } else { None };
    let rows: Vec<_> = table.rows().chain(&late).filter(|row| has_list(row)).collect();
    let columns =
        candidates.iter().copied().filter(|&column| rows.iter().any(|row| is_list(row.cell(column))));
    let columns: Vec<_> = columns.collect();
    let time = table.time_column(&context.options, |column| !columns.contains(&column));
    let Some(time) = time.filter(|_| !columns.is_empty()) else { return Ok(Box::new(table)) };

    let signals =
        columns.iter().map(|&column| Signal::new(column, &own, &rows)).collect::<Result<Vec<_>>>()?;
    let others: Vec<_> = (0..own.names.len()).filter(|column| !columns.contains(column)).collect();
    let mut header: Header = others.iter().map(|&column| (&own.names[column], Declared::Aside)).collect();
    header.units = others.iter().map_while(|&column| own.units.get(column).cloned()).collect();
    for Signal { column, axes, .. } in &signals {
        let name = &own.names[*column];
        axes.iter().for_each(|axis| header.push(format!("{name}.{axis}"), Declared::Numeric));
        if axes.is_empty() {
            header.push(name, Declared::Numeric);
        }
    }
    let rates = [options.rate, own.rate];
    (header.separator, header.rate) = (own.separator, signals[0].rate(rows[0], rates).ok());
    let order =
        options.date_order.or_else(|| time::only_order(table.rows().map(|row| row.cell(time).to_text())));
    let names = listed(columns.iter().map(|&column| &own.names[column]));
    let notices = vec![message!("each sample of the bursts in {} became a row, at its own time", names)];
    let (row, burst) = Default::default();
    Ok(Box::new(Bursts {
        table,
        header,
        signals,
        others,
        time,
        order,
        rates,
        row,
        burst,
        without: 0,
        notices,
    }))
}

fn is_rate(name: &str) -> bool {
    has_word(name, "sampling sample") && has_word(name, "rate frequency freq hz")
        || ["rate", "ratehz", "fs", "fshz", "hz", "frequency", "frequencyhz", "samplerate"]
            .contains(&names::words(name).concat().as_str())
}

/// `1 2 3`, `1;2;3`, `1,2,3` or `[1, 2, 3]`. Between spaces or semicolons, a comma is a decimal mark.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim().trim_matches(['[', ']', '(', ')', '{', '}']).trim();
    let has_commas = !list.contains([';', '|']) && (list.contains(", ") || !list.contains(' '));
    let separates =
        move |letter: char| letter.is_whitespace() || ";|".contains(letter) || has_commas && letter == ',';
    list.split(separates).filter(|item| !item.is_empty())
}

/// A format's own lists of numbers are no text, and stay one feature an element.
fn is_list(cell: Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    let is_sample = |item: &&str| number::is_number(item) || number::is_missing(item);
    items(text).take(FEWEST_SAMPLES).filter(is_sample).count() == FEWEST_SAMPLES
}

impl Signal {
    /// `rows` are the first with bursts.
    fn new(column: usize, header: &Header, rows: &[&Record]) -> Result<Self> {
        let name = &header.names[column];
        let stems = |name: &str| {
            Vec::from_iter(names::words(name).iter().map(|word| word.trim_end_matches('s').to_owned()))
        };
        let own = stems(name);
        // A tag has a rate and axes for each of its sensors, named after the sensor and filled only in its rows.
        let beside = |fits: fn(&str) -> bool| {
            let with_burst = || rows.iter().filter(|row| is_list(row.cell(column)));
            let is_filled = |&other: &usize| with_burst().any(|row| !row.cell(other).is_empty());
            let kinship =
                |&other: &usize| stems(&header.names[other]).iter().filter(|stem| own.contains(stem)).count();
            (0..header.names.len())
                .rev()
                .filter(|&other| fits(&header.names[other]))
                .filter(is_filled)
                .max_by_key(kinship)
        };
        let (rate, mut order) = (beside(is_rate), beside(|name| has_word(name, "axes")));
        let mut axes = Vec::new();
        if has_word(name, "quaternions") {
            (axes, order) = (vec!['w', 'x', 'y', 'z'], None);
        } else if let Some(order) = order {
            axes.extend(rows.iter().flat_map(|row| letters(row.cell(order))));
            axes.sort_unstable();
            axes.dedup();
            if axes.is_empty() {
                let fault = "the axes of a burst are letters in the order of its samples, such as XYZ";
                return Err(Error::data(fault).in_column(&header.names[order]));
            }
        } else if has_word(name, "magnetic") {
            axes = vec!['x', 'y', 'z'];
        } else if has_word(name, "accelerations") {
            let fault = "these are bursts, and no column says which axes take turns in them; add one named `axes`, \
                         with cells such as XYZ";
            return Err(Error::data(fault).in_column(name));
        }
        Ok(Self { column, rate, order, axes })
    }

    fn rate(&self, row: &Record, [given, stated]: [Option<f64>; 2]) -> Result<f64> {
        let own = self.rate.and_then(|column| {
            let text = row.cell(column).to_text();
            let (digits, unit) = unit::split(&text).unwrap_or((&text, "Hz"));
            Some(number::either(digits)? * unit::ratio(unit, "Hz")?)
        });
        let rate = given.or(own).or(stated).filter(|rate| rate.is_normal() && *rate > 0.0);
        rate.ok_or_else(|| {
            Error::data("this is a burst of samples without a rate; give --rate, or --ignore the column")
        })
    }

    /// Adds the values of each of its new columns, and says how many samples there are.
    fn read(&self, row: &Record, columns: &mut Vec<Vec<f64>>) -> Result<usize> {
        let sample = |item: &str| {
            let value = number::either(item).or(number::is_missing(item).then_some(f64::NAN));
            value.ok_or_else(|| Error::data(format!("{} in this burst is not a number", quoted(item))))
        };
        let values = items(&row.cell(self.column).to_text()).map(sample).collect::<Result<Vec<_>>>()?;
        let order = self.order.map_or_else(|| self.axes.clone(), |column| letters(row.cell(column)));
        if self.axes.is_empty() {
            let count = values.len();
            columns.push(values);
            return Ok(count);
        } else if values.is_empty() {
            return Ok(0);
        } else if order.is_empty() || order.iter().any(|axis| !self.axes.contains(axis)) {
            let [own, first] = [&order, &self.axes].map(|axes| quoted(&String::from_iter(axes)));
            return Err(Error::data(format!(
                "this burst has the axes {own}, where the first ones have {first}"
            )));
        } else if !values.len().is_multiple_of(order.len()) {
            let (values, axes) = (counted(values.len() as u64, "value"), order.len());
            return Err(Error::data(format!(
                "this burst has {values}, which {axes} axes cannot share; is it cut off?"
            )));
        }
        let of_turn = |turn: usize| values.iter().copied().skip(turn).step_by(order.len()).collect();
        let turns = self.axes.iter().map(|axis| order.iter().position(|other| other == axis));
        columns.extend(turns.map(|turn| turn.map(of_turn).unwrap_or_default()));
        Ok(values.len() / order.len())
    }
}

fn letters(axes: Cell) -> Vec<char> {
    axes.to_text().to_lowercase().chars().filter(|letter| ('w'..='z').contains(letter)).collect()
}

impl Bursts {
    /// The samples of the row in hand, if it has any.
    fn burst(&self) -> Result<Burst> {
        let (own, row, mut columns, mut paces) = (self.table.header(), &self.row, Vec::new(), Vec::new());
        for signal in &self.signals {
            let here = |fault: Error| fault.in_column(&own.names[signal.column]);
            let count = signal.read(row, &mut columns).map_err(here)?;
            paces.push((count, if count > 0 { signal.rate(row, self.rates).map_err(here)? } else { 0.0 }));
        }
        let (count, rate) = paces[0];
        if paces.iter().any(|&pace| pace != (count, rate)) {
            let names = listed(self.signals.iter().map(|signal| &own.names[signal.column]));
            let fault =
                message!("the bursts in {} are not sampled together; name all but one in --ignore", names);
            return Err(Error::data(fault).lasting());
        } else if count == 0 {
            return Ok(Burst::default());
        }
        let text = |&column: &usize| row.cell(column).to_text();
        if self.others.iter().map(|column| size_of::<Slot>() + text(column).len()).sum::<usize>()
            > REPEATED_BYTES
        {
            let limit = REPEATED_BYTES >> 10;
            return Err(Error::data(format!(
                "the cells beside this burst take more than the limit of {limit} KiB"
            )));
        }
        let name = &own.names[self.time];
        let start = Time::parse(&text(&self.time), self.order).map_err(|fault| fault.in_column(name))?;
        let stated = format!("{name} {}", own.units.get(self.time).map_or("", String::as_str));
        let unit = if start.clock == Clock::Number { time::unit_of(&stated, start.value) } else { 1.0 };
        Ok(Burst { start: Some(start), step: 1.0 / (rate * unit), columns, left: 0..count })
    }

    fn write(&self, start: Time, sample: usize, record: &mut Record) {
        for &column in &self.others {
            let from = record.text.len();
            if column == self.time {
                let value = time::rounded(start.value + sample as f64 * self.burst.step);
                Time { value, ..start }.write_to(&mut record.text);
            } else {
                self.row.cell(column).write_to(&mut record.text);
            }
            record.slots.push(Slot::Text(from, record.text.len()));
        }
        for values in &self.burst.columns {
            record.push_number(values.get(sample).copied().unwrap_or(f64::NAN));
        }
    }
}

impl Reader for Bursts {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        loop {
            if let Some((start, sample)) = self.burst.start.zip(self.burst.left.next()) {
                record.start(self.row.position);
                self.write(start, sample, record);
                return Ok(Step::Row);
            }
            let step = self.table.read(&mut self.row, wait)?;
            record.start(self.row.position);
            match step {
                Step::Row => match self.burst() {
                    Ok(burst) => self.burst = burst,
                    Err(fault) => return Ok(Step::Bad(fault)),
                },
                Step::End if self.without > 0 => {
                    let rows = counted(std::mem::take(&mut self.without), "row");
                    self.notices.push(message!("left out {} without a burst", rows));
                    return Ok(step);
                }
                step => return Ok(step),
            }
            self.without += u64::from(self.burst.left.is_empty() && !self.row.is_blank());
        }
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.table.take_notices().into_iter().chain(self.notices.drain(..)).collect()
    }
}
