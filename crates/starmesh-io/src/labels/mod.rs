//! Labels kept in a file of their own.

pub(crate) mod background;

use std::collections::HashMap;
use std::path::Path;

use crate::columns::layout::{Layout, Role};
use crate::columns::names::{self, FILE_NAMES, Names};
use crate::formats::{self, Context};
use crate::message::{Message, Position, counted, listed, message, quoted};
use crate::output::marks::unguarded;
use crate::records::{Record, Step};
use crate::values::number;
use crate::values::time::{Clock, Time};
use crate::{DateOrder, Error, Input, Options, Result, Row};

const CLASS_NAMES: [&str; 2] = [names::DEFAULT_LABEL, "class"];
/// The words for a range's two ends.
const ENDS: [(&str, &str); 4] = [("start", "end"), ("start", "stop"), ("begin", "end"), ("from", "to")];

/// A labels file as read, before the data's columns are known.
pub(crate) struct LabelTable {
    file: String,
    /// Empty if the file has no header.
    names: Vec<String>,
    rows: Vec<(Position, Vec<String>)>,
    class: usize,
    /// Whether the header names the class's column, which is otherwise the last.
    is_class_named: bool,
    date_order: Option<DateOrder>,
}

impl LabelTable {
    pub(crate) fn read(path: &Path, options: &Options) -> Result<Self> {
        Self::parse(path, options).map_err(|error| error.in_file(path.display()))
    }

    fn parse(path: &Path, data: &Options) -> Result<Self> {
        let class_names = data.label_column.iter().map(String::as_str).chain(CLASS_NAMES);
        let header_names = class_names.clone().chain(["row", "id", "start"]).chain(FILE_NAMES);
        let mut context =
            Context { header_names: header_names.map(str::to_owned).collect(), ..Context::default() };
        context.options.encoding.clone_from(&data.encoding);
        let mut reader = formats::open_table(Input::path(path), &context)?;
        let mut header = reader.header().clone();
        header.names.iter_mut().for_each(|name| *name = unguarded(name).to_owned());
        let (mut rows, mut record) = (Vec::new(), Record::default());
        loop {
            match reader.read(&mut record, true)? {
                Step::Row => rows.push((
                    record.position,
                    (0..header.names.len())
                        .map(|i| unguarded(&record.cell(i).to_text()).to_owned())
                        .collect(),
                )),
                Step::Bad(fault) => return Err(fault.at(record.position)),
                Step::End | Step::Pending => break,
            }
        }
        if rows.is_empty() {
            return Err(Error::data("there are no labels in it"));
        }
        let names = Names::new(&header.names);
        let named = class_names.into_iter().find_map(|name| names.find(name));
        let class = named.unwrap_or(header.names.len() - 1);
        let names = if header.numbered { Vec::new() } else { header.names };
        Ok(Self {
            file: path.display().to_string(),
            names,
            rows,
            class,
            is_class_named: named.is_some(),
            date_order: data.date_order,
        })
    }

    /// The data column that this file picks rows by, which therefore is not a feature.
    pub(crate) fn referred(&self, key: Option<&str>) -> Option<String> {
        let named = || self.selectors().find(|(_, name)| !key.is_some_and(|key| names::same(key, name)));
        let of_ends = self.ends().map(|(_, _, of)| of);
        of_ends.or_else(|| named().map(|(_, name)| name.to_owned())).filter(|name| !name.is_empty())
    }

    fn selectors(&self) -> impl Iterator<Item = (usize, &str)> {
        self.names.iter().map(String::as_str).enumerate().filter(|&(index, _)| index != self.class)
    }

    /// Columns such as `start` and `end`, `start_X` and `end_X` or `X_start` and `X_end`, and that X.
    fn ends(&self) -> Option<(usize, usize, String)> {
        if self.names.is_empty() {
            return (self.class == 2).then(|| (0, 1, String::new()));
        }
        let rest = |name: &str, word: &str| {
            let name = name.to_lowercase();
            let after = name.strip_prefix(word).map(|rest| rest.trim_start_matches(['_', ' ']));
            after.or_else(|| name.strip_suffix(word)?.strip_suffix(['_', ' '])).map(str::to_owned)
        };
        ENDS.iter().find_map(|(first, last)| {
            self.selectors().find_map(|(start, name)| {
                let of = rest(name, first)?;
                let (end, _) = self.selectors().find(|(_, name)| rest(name, last).as_ref() == Some(&of))?;
                Some((start, end, of))
            })
        })
    }

    /// Whether the file is a bare list, with a class for each row of the data in turn.
    fn is_list(&self) -> bool {
        self.class == 0 && if self.is_class_named { self.names.len() == 1 } else { self.names.is_empty() }
    }

    /// Names the columns that play no part. One of them could be the class, unless that is named.
    fn check_unused(&self, used: &[Option<usize>]) -> Result<Option<Message>> {
        let unused =
            self.selectors().filter(|&(index, name)| !used.contains(&Some(index)) && !name.is_empty());
        match listed(unused.map(|(_, name)| name)) {
            unused if unused.is_empty() => Ok(None),
            unused if self.is_class_named => {
                Ok(Some(message!("columns not used: {}", unused).in_file(&self.file)))
            }
            unused => Err(Error::data(format!(
                "the class could be in any of {unused}, {}; name its column `label`",
                listed(self.names.get(self.class))
            ))),
        }
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |(_, cells)| cells[index].as_str())
    }

    /// Which columns pick the rows, and by what.
    fn selection(&self, layout: &Layout, first_time: Option<&str>) -> Result<(usize, usize, By)> {
        let time = layout.time.as_ref().and_then(|name| layout.passed_index(name));
        let by_time =
            || time.map(By::Time).ok_or_else(|| Error::data("the data has no times; give --time-column"));
        if self.is_list() {
            return Ok((0, 0, By::Row));
        } else if let Some((start, end, of)) = self.ends() {
            let by = match (of.as_str(), layout.passed_index(&of)) {
                ("row", _) => By::Row,
                ("key_row", _) => By::KeyRow,
                (_, Some(column)) => By::Time(column),
                ("", _) if self.ends_are_rows(start, end, first_time)? => By::Row,
                ("" | "time" | "date", _) => by_time()?,
                _ => return Err(Error::data(format!("the data has no column {}", quoted(&of)))),
            };
            return Ok((start, end, by));
        }
        let file = FILE_NAMES.iter().find_map(|name| layout.passed_index(name));
        if self.names.is_empty() && self.class == 1 {
            let are_rows = self.column(0).all(|cell| cell.parse::<u64>().is_ok());
            let by = if are_rows { Some(By::Row) } else { file.or(layout.passed_index("id")).map(By::Name) };
            return by.map(|by| (0, 0, by)).ok_or_else(|| no_selector(layout));
        }
        let key = layout.named(Role::Key);
        let (keys, others): (Vec<_>, Vec<_>) =
            self.selectors().partition(|(_, name)| key.is_some_and(|key| names::same(key, name)));
        let found = if others.is_empty() { keys } else { others }.into_iter().find_map(|(index, name)| {
            let is_file = FILE_NAMES.iter().any(|other| names::same(name, other));
            let by = match layout.passed_index(name).or(file.filter(|_| is_file)) {
                _ if names::same(name, "row") => By::Row,
                _ if names::same(name, "key_row") => By::KeyRow,
                Some(column) if Some(column) == time => By::Time(column),
                Some(column) => By::Name(column),
                None => By::Time(time.filter(|_| names::is_time(name))?),
            };
            Some((index, index, by))
        });
        // pandas saves a series with its index unnamed.
        let by_index = || {
            let by = layout.passed_index("index").map_or(By::Row, By::Name);
            matches!(&self.names[..], [index, _] if index.is_empty()).then_some((0, 0, by))
        };
        found.or_else(by_index).ok_or_else(|| no_selector(layout))
    }

    /// Whether a bare `start,end` counts rows rather than time.
    fn ends_are_rows(&self, start: usize, end: usize, first_time: Option<&str>) -> Result<bool> {
        let ends = self
            .column(start)
            .chain(self.column(end))
            .map(|cell| number::plain(cell).filter(|n| n.fract() == 0.0));
        let Some(ends) = ends.collect::<Option<Vec<_>>>() else { return Ok(false) };
        match first_time
            .and_then(|time| Time::recognise(time, None))
            .filter(|time| time.clock == Clock::Number)
        {
            None => Ok(true),
            Some(first) if ends.iter().all(|&end| end < first.value) => Ok(true),
            // Nobody labels the billionth row by hand, but Unix times start there.
            Some(_) if ends.iter().all(|&end| end >= 1e9) => Ok(false),
            Some(_) => Err(Error::data(
                "start and end could be rows or times; name the columns start_row,end_row or start_time,end_time",
            )),
        }
    }
}

fn no_selector(layout: &Layout) -> Error {
    let choices = listed(["row", "start,end"].into_iter().chain(layout.passed()));
    Error::data(format!(
        "no column says which rows are meant; beside `label`, the header needs one of: {choices}"
    ))
}

/// What picks a label's rows. The numbers count among the passed-through columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum By {
    Row,
    /// A count of the usable rows of one key, which is how its model numbers them.
    KeyRow,
    Time(usize),
    Name(usize),
}

#[derive(Debug)]
struct Label {
    class: String,
    position: Position,
    start: f64,
    end: f64,
    /// The furthest end among this label and those that start before it.
    reach: f64,
    used: bool,
}

/// The labels for one key, or for all.
#[derive(Debug, Default)]
struct Group {
    /// Sorted by start.
    ranges: Vec<Label>,
    named: HashMap<String, Label>,
}

/// A labels file, ready to be asked about each row.
#[derive(Debug)]
pub(crate) struct Labels {
    file: String,
    by: By,
    clock: Option<Clock>,
    keyed: bool,
    pub are_ranges: bool,
    groups: HashMap<String, Group>,
    date_order: Option<DateOrder>,
    /// The length of a bare list, which must be that of the data.
    list_length: Option<u64>,
    key_rows: HashMap<String, u64>,
    pub notice: Option<Message>,
}

impl Labels {
    pub(crate) fn new(table: &LabelTable, layout: &Layout, first_time: Option<&str>) -> Result<Self> {
        Self::index(table, layout, first_time).map_err(|error| error.in_file(&table.file))
    }

    fn index(table: &LabelTable, layout: &Layout, first_time: Option<&str>) -> Result<Self> {
        let (start, end, by) = table.selection(layout, first_time)?;
        let key = layout.named(Role::Key).and_then(|key| Names::new(&table.names).find(key));
        let mut labels = Self {
            file: table.file.clone(),
            by,
            clock: None,
            keyed: key.is_some(),
            are_ranges: start != end,
            groups: HashMap::new(),
            key_rows: HashMap::new(),
            date_order: table.date_order,
            list_length: table.is_list().then_some(table.rows.len() as u64),
            notice: table.check_unused(&[Some(start), Some(end), key])?,
        };
        for (number, (position, cells)) in table.rows.iter().enumerate() {
            if number::is_unlabelled(&cells[table.class]) {
                continue;
            }
            let row = table.is_list().then(|| number.to_string());
            let [start, end] = [start, end].map(|column| row.as_ref().unwrap_or(&cells[column]));
            let key = key.map_or("", |key| &cells[key]);
            let added = labels.add(key, start, end, &cells[table.class], *position);
            added.map_err(|error| error.at(*position))?;
        }
        labels.groups.values_mut().try_for_each(Group::sort)?;
        Ok(labels)
    }

    fn add(&mut self, key: &str, start: &str, end: &str, class: &str, position: Position) -> Result<()> {
        let mut label =
            Label { class: class.to_owned(), position, start: 0.0, end: 0.0, reach: 0.0, used: false };
        if let By::Name(_) = self.by {
            let named = &mut self.groups.entry(key.to_owned()).or_default().named;
            return match named.insert(plain_name(start).to_owned(), label) {
                Some(other) if other.class != class => Err(conflict(&other)),
                _ => Ok(()),
            };
        }
        (label.start, label.end) = (self.place(start)?, self.place(end)?);
        if label.end < label.start {
            return Err(Error::data("the range ends before it starts"));
        }
        self.groups.entry(key.to_owned()).or_default().ranges.push(label);
        Ok(())
    }

    /// A row number or a time, as a place on one line. The first time sets the clock for all.
    fn place(&mut self, text: &str) -> Result<f64> {
        if matches!(self.by, By::Row | By::KeyRow) {
            let row = number::plain(text).filter(|row| *row >= 0.0 && row.fract() == 0.0);
            return row.ok_or_else(|| Error::data(format!("{} is not a row number", quoted(text))));
        }
        let time = Time::parse(text, self.date_order)?;
        match *self.clock.get_or_insert(time.clock) {
            clock if clock == time.clock => Ok(time.value),
            clock => Err(Error::data(format!(
                "{} is {}, but {} starts with {}; write all times the same way",
                quoted(text),
                time.clock.describe(),
                self.file,
                clock.describe()
            ))
            .lasting()),
        }
    }

    /// The class of `row`, or an empty string.
    pub(crate) fn class_of(&mut self, row: Row) -> Result<&str> {
        let place = match self.by {
            By::Time(column) if row.cell(column).is_empty() => return Ok(""),
            By::Time(column) => self.place(row.cell(column))?,
            By::KeyRow => self.key_row(row),
            By::Row | By::Name(_) => row.number() as f64,
        };
        let Some(group) = self.groups.get_mut(row.key().filter(|_| self.keyed).unwrap_or("")) else {
            return Ok("");
        };
        Ok(if let By::Name(column) = self.by {
            group.class_named(row.cell(column))
        } else {
            group.class_at(place)
        })
    }

    fn key_row(&self, row: Row) -> f64 {
        self.key_rows.get(row.key().unwrap_or("")).map_or(0.0, |&count| count as f64)
    }

    /// Notes that `row` goes to its model.
    pub(crate) fn count(&mut self, row: Row) {
        if self.by == By::KeyRow {
            *self.key_rows.entry(row.key().unwrap_or("").to_owned()).or_default() += 1;
        }
    }

    pub(crate) fn count_within_keys(&self) -> bool {
        self.by == By::KeyRow
    }

    pub(crate) fn go_by_time(&self) -> bool {
        matches!(self.by, By::Time(_))
    }

    pub(crate) fn have_an_order(&self) -> bool {
        !matches!(self.by, By::Name(_))
    }

    /// Whether `row` comes no later than the last label of its key.
    pub(crate) fn reach_as_far_as(&self, row: Row) -> bool {
        let place = match self.by {
            By::Time(column) => Time::recognise(row.cell(column), self.date_order).map(|time| time.value),
            By::KeyRow => Some(self.key_row(row)),
            By::Row | By::Name(_) => Some(row.number() as f64),
        };
        let group = self.groups.get(row.key().filter(|_| self.keyed).unwrap_or(""));
        group
            .and_then(|group| group.ranges.last())
            .zip(place)
            .is_some_and(|(last, place)| place <= last.reach)
    }

    /// Fails if some label has matched none of the stream's `rows`.
    pub(crate) fn finish(&self, rows: u64) -> Result<()> {
        if let Some(length) = self.list_length.filter(|&length| length != rows) {
            return Err(Error::data(format!(
                "it lists {} for {}, so the answers are not to be trusted; write ? for a row without a class, \
                 or add a column `row`",
                counted(length, "label"),
                counted(rows, "row")
            ))
            .in_file(&self.file));
        }
        let labels = self.groups.values().flat_map(|group| group.ranges.iter().chain(group.named.values()));
        let unused: Vec<_> = labels.filter(|label| !label.used).map(|label| label.position).collect();
        let Some(&first) = unused.iter().min() else { return Ok(()) };
        let hint = if self.by == By::Row { "; rows count from 0, as in the output" } else { "" };
        let message = format!(
            "this label matches no row ({} in all){hint}",
            counted(unused.len() as u64, "such label")
        );
        Err(Error::data(message).in_file(&self.file).at(first))
    }
}

impl Group {
    /// Sorts the ranges. Those of different classes may touch, but not overlap.
    fn sort(&mut self) -> Result<()> {
        self.ranges.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end)));
        let mut furthest = 0;
        for index in 0..self.ranges.len() {
            let (label, other) = (&self.ranges[index], &self.ranges[furthest]);
            if label.class != other.class && (label.start < other.end || label.start == other.start) {
                return Err(conflict(other).at(label.position));
            }
            if label.end >= other.end {
                furthest = index;
            }
            self.ranges[index].reach = self.ranges[furthest].end;
        }
        Ok(())
    }

    /// Both ends belong to a range. Where two touch, the later one has the row.
    fn class_at(&mut self, place: f64) -> &str {
        let started = self.ranges.partition_point(|label| label.start <= place);
        let mut class = None;
        for label in self.ranges[..started].iter_mut().rev().take_while(|label| label.reach >= place) {
            if label.end >= place {
                // Once a used range is met, those before it have had their chance.
                let was_used = std::mem::replace(&mut label.used, true);
                class = class.or(Some(label.class.as_str()));
                if was_used {
                    break;
                }
            }
        }
        class.unwrap_or("")
    }

    /// A file may be named by its whole path, or by the last part of it.
    fn class_named(&mut self, cell: &str) -> &str {
        let whole = plain_name(cell);
        let name = if self.named.contains_key(whole) {
            whole
        } else {
            whole.rsplit(['/', '\\']).next().unwrap_or(whole)
        };
        self.named.get_mut(name).map_or("", |label| {
            label.used = true;
            &label.class
        })
    }
}

/// A name without the `./` of a path, or the `.0` that pandas gives whole numbers.
fn plain_name(name: &str) -> &str {
    let whole = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(name.trim_start_matches("./"))
}

fn conflict(other: &Label) -> Error {
    Error::data(format!(
        "these rows have the class {} already, from {}",
        quoted(&other.class),
        other.position
    ))
}
