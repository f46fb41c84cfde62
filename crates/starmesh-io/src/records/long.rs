//! Long tables, with a row for each series and time, turned into a row for each time.

use std::collections::{HashMap, HashSet};

use super::{Declared, Header, Reader, Record, Sampled, Slot, Step};
use crate::columns::names::{self, Names};
use crate::formats::Context;
use crate::message::{Message, Position, counted, message, quoted};
use crate::values::number;
use crate::values::time::{self, Time};
use crate::{BadRows, Error, Result, limits};

const VALUE_NAMES: [&str; 6] = ["value", "val", "state", "reading", "measure", "values"];
const SERIES_WORDS: &str = "series entity variable metric field parameter param signal channel tag tagname topic item quantity measurement sensor name type";
/// Columns of numbers that say something of a value, and measure nothing themselves.
const COMPANIONS: [&str; 6] = ["table", "quality", "status", "flag", "flags", "ns"];
/// What home automation writes for a reading that is lost.
const LOST: [&str; 2] = ["unavailable", "unknown"];

/// Which columns of a long table are which.
struct Long {
    series: usize,
    time: usize,
    value: usize,
    key: Option<usize>,
    label: Option<usize>,
}

/// `table` itself, unless it is long. `again` opens it a second time, if it is a whole file.
pub(crate) fn widen(
    table: Box<dyn Reader>,
    context: &Context,
    again: Option<impl FnOnce() -> Result<Box<dyn Reader>>>,
) -> Result<Box<dyn Reader>> {
    let (header, options) = (table.header(), &context.options);
    let names = Names::new(&header.names);
    let bare = |index: &usize| header.names[*index].trim_matches(['_', ' ']).to_lowercase();
    let value = (0..header.names.len()).find(|index| VALUE_NAMES.contains(&bare(index).as_str()));
    let given = match options.series.as_deref() {
        Some("none") => return Ok(table),
        Some(name) => Some(names.require(name, "--series")?),
        None => None,
    };
    // A stream that learns from the column of values, or was told to, goes on doing so.
    let is_feature = |index: usize| context.is_feature(&header.names[index]);
    if given.is_none() && value.is_none_or(is_feature) {
        return Ok(table);
    }
    let mut sample = Sampled::new(table);
    sample.hold_past_blanks();
    if again.is_some() {
        sample.hold_all();
    }
    let Some(long) = Long::find(&sample, context, given, value) else {
        let fault = "--series needs a column of times, and one of values";
        return if given.is_some() { Err(Error::usage(fault)) } else { Ok(Box::new(sample)) };
    };
    let is_long = match again {
        _ if given.is_some() => true,
        Some(again) => long.has_several_series(again()?)?,
        None => {
            let name = quoted(&sample.header().names[long.series]);
            sample.tell(message!(
                "if {} names several series, they are pooled here; --series turns them into columns",
                name
            ));
            false
        }
    };
    Ok(if is_long { Box::new(Wide::new(sample, &long, context)?) } else { Box::new(sample) })
}

impl Long {
    fn find(
        sample: &Sampled,
        context: &Context,
        series: Option<usize>,
        value: Option<usize>,
    ) -> Option<Self> {
        let (header, options, first) = (sample.header(), &context.options, sample.rows().next()?);
        let names = Names::new(&header.names);
        let given = |name: &str| names.require(name, "").ok();
        let (key, label) = (options.key.as_deref().and_then(given), given(context.label()));
        let rest = || (0..header.names.len()).filter(|&index| ![key, label, series].contains(&Some(index)));
        let time = (options.time_column.as_deref().and_then(given))
            .or_else(|| rest().find(|&index| names::is_time(&header.names[index])))
            .or_else(|| rest().find(|&index| time::is_date(&first.cell(index).to_text())))
            .or_else(|| {
                rest().find(|&index| first.cell(index).number().and_then(time::unix_unit).is_some())
            })?;
        let is_numeric = |index: usize| sample.rows().any(|row| row.cell(index).number().is_some());
        let varies = |index: usize| sample.rows().any(|row| row.cell(index) != first.cell(index));
        let is_named = |&index: &usize| {
            names::words(&header.names[index])
                .iter()
                .any(|word| SERIES_WORDS.split(' ').any(|other| other == word))
        };
        let is_id = |index: usize| header.names[index].to_lowercase().ends_with("id");
        let is_measured = |&index: &usize| {
            let name = &header.names[index];
            index != time
                && is_numeric(index)
                && !names::is_bookkeeping(name)
                && !is_id(index)
                && !COMPANIONS.contains(&&*name.to_lowercase())
        };
        let value = value.filter(|&value| Some(value) != label).or_else(|| rest().rfind(is_measured))?;
        let is_ignored = |index: usize| options.ignore.iter().any(|name| given(name) == Some(index));
        let others = || rest().filter(|&index| index != time && index != value && !is_ignored(index));
        if series.is_none() && (!is_numeric(value) || others().filter(is_measured).any(varies)) {
            return None;
        }
        // Unless its name says so, a column names the series if it tells apart the rows that share a time.
        let distinct = |columns: &[Option<usize>]| {
            let cells = |row: &Record| {
                columns.iter().flatten().map(|&index| row.cell(index).to_text()).collect::<Vec<_>>()
            };
            sample.rows().map(cells).collect::<HashSet<_>>().len()
        };
        let rows = sample.rows().count();
        let tells_apart = |&index: &usize| {
            3 * distinct(&[Some(time), key]) <= 2 * rows
                && distinct(&[Some(time), key, Some(index)]) == rows
                && 2 * distinct(&[Some(index)]) <= rows
        };
        let texts = || others().filter(|&index| !is_numeric(index));
        let series = series
            .or_else(|| texts().find(is_named))
            .or_else(|| others().filter(|&index| !is_numeric(index) || is_id(index)).find(tells_apart))?;
        Some(Self { series, time, value, key, label })
    }

    /// A file may list all of one series before the next.
    fn has_several_series(&self, mut table: Box<dyn Reader>) -> Result<bool> {
        let (mut record, mut first) = (Record::default(), None);
        loop {
            match table.read(&mut record, true)? {
                Step::Row if record.is_blank() => {}
                Step::Row => {
                    let series = record.cell(self.series).to_text();
                    if *first.get_or_insert_with(|| series.clone()) != series {
                        return Ok(true);
                    }
                }
                Step::Bad(_) => {}
                Step::End | Step::Pending => return Ok(false),
            }
        }
    }
}

/// One row of the long table.
struct Entry {
    seconds: f64,
    /// The time, key, label and value.
    cells: [Box<str>; 4],
    series: usize,
    position: Position,
}

struct Wide {
    header: Header,
    /// By time and key.
    entries: std::iter::Peekable<std::vec::IntoIter<Entry>>,
    /// The columns of the time, the key and the label.
    columns: [Option<usize>; 3],
    notices: Vec<Message>,
}

impl Wide {
    fn new(mut table: Sampled, long: &Long, context: &Context) -> Result<Self> {
        let (own, options) = (table.header().clone(), &context.options);
        let order = options
            .date_order
            .or_else(|| time::only_order(table.rows().map(|row| row.cell(long.time).to_text())));
        let mut header = Header { separator: own.separator, ..Header::default() };
        let columns = [Some(long.time), long.key, long.label].map(|column| {
            header.push(&own.names[column?], Declared::Aside);
            Some(header.names.len() - 1)
        });
        let (mut entries, mut places, mut record, mut bytes, mut bad) =
            (Vec::new(), HashMap::new(), Record::default(), 0, 0);
        loop {
            let time = match table.read(&mut record, true)? {
                Step::Row if record.is_blank() => continue,
                Step::Row => Time::parse(&record.cell(long.time).to_text(), order),
                Step::Bad(fault) => Err(fault),
                Step::End | Step::Pending => break,
            };
            let seconds = match time {
                Ok(time) => time.value,
                Err(fault) if options.bad_rows == BadRows::Stop || fault.is_lasting() => {
                    return Err(fault.at(record.position));
                }
                Err(_) => {
                    bad += 1;
                    continue;
                }
            };
            let series = *places.entry(record.cell(long.series).to_text()).or_insert_with_key(|name| {
                header.push(name, Declared::Nothing);
                header.names.len() - 1
            });
            let cells = [Some(long.time), long.key, long.label, Some(long.value)].map(|column| {
                column.map(|column| record.cell(column).to_text()).unwrap_or_default().into_boxed_str()
            });
            bytes += size_of::<Entry>() + cells.iter().map(|cell| cell.len() + 16).sum::<usize>();
            if bytes > limits::HELD_BYTES || places.len() > limits::SERIES {
                let (limit, series) = (limits::HELD_BYTES >> 20, limits::SERIES);
                return Err(Error::data(message!(
                    "a long table is turned wide up to {} MiB and {} series; --series none reads it as it is",
                    limit,
                    series
                )));
            }
            entries.push(Entry { seconds, cells, series, position: record.position });
        }
        entries.sort_by(|a, b| a.seconds.total_cmp(&b.seconds).then_with(|| a.cells[1].cmp(&b.cells[1])));
        let mut notices = table.take_notices();
        notices.push(message!(
            "the {} series in {} became columns, with a row for each time; --key keeps them apart instead, and --series none pools them",
            places.len(), quoted(&own.names[long.series])
        ));
        notices.extend((bad > 0).then(|| message!("{} skipped", counted(bad, "bad row"))));
        Ok(Self { header, entries: entries.into_iter().peekable(), columns, notices })
    }
}

impl Reader for Wide {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some(first) = self.entries.peek() else { return Ok(Step::End) };
        let (seconds, key, mut step) = (first.seconds, first.cells[1].clone(), Step::Row);
        record.start(first.position);
        record.slots.resize(self.header.names.len(), Slot::EMPTY);
        while let Some(entry) = self.entries.next_if(|next| next.seconds == seconds && next.cells[1] == key) {
            let columns = self.columns.into_iter().chain([Some(entry.series)]);
            for (place, (column, text)) in columns.zip(&entry.cells).enumerate() {
                let is_empty =
                    place >= 2 && number::is_unlabelled(text) || place == 3 && LOST.contains(&&**text);
                let Some(column) = column.filter(|_| !is_empty) else { continue };
                let before = record.cell(column).to_text();
                if place >= 2 && !before.is_empty() && before != **text {
                    let fault = message!(
                        "it is both {} and {} at one time; give --key if the rows are of several sources, or --series none",
                        quoted(&before),
                        quoted(text)
                    );
                    step = Step::Bad(
                        Error::data(fault).in_column(&self.header.names[column]).at(entry.position),
                    );
                }
                record.slots[column] = record.store_text(text);
            }
        }
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
