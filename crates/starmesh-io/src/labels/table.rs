//! A labels file as read, before the data's columns are known.

use std::collections::HashMap;
use std::path::Path;

use super::ends::Ends;
use super::studio;
use crate::columns::names::{self, FILE_NAMES, Names};
use crate::formats::{self, Context};
use crate::message::{Message, Position, listed, message};
use crate::output::marks::unguarded;
use crate::records::{Record, Step};
use crate::values::{number, time};
use crate::{Error, Input, Options, Result};

const CLASS_NAMES: [&str; 2] = [names::DEFAULT_LABEL, "class"];
/// What else the class's column is called, the surest first. They count only among several columns.
const OTHER_CLASS_NAMES: &str = "labels trial_type behavior behaviour annotation activity stage event event_type event_label \
                                 category state tag tags description text name value";

pub(crate) type Rows = Vec<(Position, Vec<String>)>;

/// The names of the columns, if there are any, and the rows.
pub(crate) type Cells = (Vec<String>, Rows);

pub(crate) struct LabelTable {
    pub(super) file: String,
    /// Empty if the file has no header.
    pub(super) names: Vec<String>,
    pub(super) rows: Rows,
    pub(super) class: usize,
    /// Whether the header names the class's column, which is otherwise the last.
    is_class_named: bool,
    pub(super) key: Option<usize>,
    pub(super) ends: Option<Ends>,
    /// Whether the label column that the options name is here.
    pub has_label_column: bool,
}

impl LabelTable {
    /// `data` tells which task of a project is meant.
    pub(crate) fn read(path: &Path, options: &Options, key: Option<&str>, data: &[Input]) -> Result<Self> {
        let read = || match studio::read(path, data)? {
            Some(table) => Ok(table),
            None => formats::edf_annotations(path).unwrap_or_else(|| read_cells(path, options)),
        };
        let table = read().and_then(|(names, rows)| Self::new(path, names, rows, options, key));
        table.map_err(|error| error.in_file(path.display()))
    }

    fn new(
        path: &Path,
        names: Vec<String>,
        rows: Rows,
        options: &Options,
        key: Option<&str>,
    ) -> Result<Self> {
        let width = rows.first().ok_or_else(|| Error::data("there are no labels in it"))?.1.len();
        let index = Names::new(&names);
        let given = options.label_column.as_deref().and_then(|name| index.find(name));
        let named = given.or_else(|| CLASS_NAMES.iter().find_map(|name| index.find(name)));
        let mut table = Self {
            file: path.display().to_string(),
            key: key.and_then(|key| index.find(key)),
            names,
            rows,
            class: named.unwrap_or(width - 1),
            is_class_named: named.is_some(),
            ends: None,
            has_label_column: given.is_some(),
        };
        if named.is_none() && table.decode_one_hot()? {
            return Ok(table);
        }
        table.ends = Ends::find(&table);
        if named.is_none() {
            table.choose_class();
        }
        if table.ends.as_ref().is_some_and(|ends| ends.uses(table.class)) {
            return Err(Error::data("no column beside the ranges holds a class; add one named `label`"));
        } else if table.ends.is_none() {
            table.pair_starts_and_stops()?;
        }
        Ok(table)
    }

    pub(super) fn width(&self) -> usize {
        self.rows[0].1.len()
    }

    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(_, cells)| cells[index].as_str())
    }

    /// Turns a column for each class, with a 1 in at most one of them, into a list of classes.
    fn decode_one_hot(&mut self) -> Result<bool> {
        let bit = |cell: &String| {
            number::plain(cell).or(number::boolean(cell)).filter(|&bit| bit == 0.0 || bit == 1.0)
        };
        let is_selector = |name: &String| names::is_bookkeeping(name) || name.is_empty();
        if self.width() < 2
            || self.rows.len() < 3
            || self.names.iter().any(is_selector)
            || self.key.is_some()
            || !self.rows.iter().flat_map(|(_, cells)| cells).all(|cell| bit(cell).is_some())
        {
            return Ok(false);
        }
        for (position, cells) in &mut self.rows {
            let ones: Vec<_> = (0..cells.len()).filter(|&index| bit(&cells[index]) == Some(1.0)).collect();
            *cells = vec![match ones[..] {
                [] => String::new(),
                [class] => self.names.get(class).cloned().unwrap_or_else(|| class.to_string()),
                _ => {
                    return Err(
                        Error::data("a row can have one class, but this has a 1 for several").at(*position)
                    );
                }
            }];
        }
        (self.names, self.class) = (Vec::new(), 0);
        Ok(true)
    }

    fn choose_class(&mut self) {
        let is_place = |index: usize| match &self.ends {
            Some(ends) => ends.uses(index),
            None => {
                self.names.get(index).is_some_and(|name| names::same(name, "row") || names::is_time(name))
            }
        };
        let is_filled = |index: usize| self.column(index).any(|cell| !number::is_missing(cell));
        let rest: Vec<_> = (0..self.width())
            .filter(|&index| !is_place(index) && Some(index) != self.key && is_filled(index))
            .collect();
        let is_text = |&index: &usize| {
            self.column(index)
                .any(|cell| !number::is_missing(cell) && !number::is_number(cell) && !time::is_date(cell))
        };
        let by_name = |name: &str| {
            rest.iter()
                .copied()
                .find(|&index| self.names.get(index).is_some_and(|own| names::words(own).join("_") == name))
        };
        let has_place = (0..self.width()).any(is_place);
        let texts: Vec<_> = rest.iter().copied().filter(is_text).collect();
        let found = match (&rest[..], &texts[..]) {
            _ if !has_place => None,
            ([only], _) => Some(*only),
            // A tier or a speaker comes before the times, and the annotation after them.
            _ if self.names.is_empty() => texts
                .iter()
                .chain(rest.last())
                .find(|&&index| self.ends.as_ref().is_some_and(|ends| index > ends.end))
                .or(texts.last())
                .copied(),
            (_, [only]) => OTHER_CLASS_NAMES
                .split_whitespace()
                .find_map(by_name)
                .or(Some(*only).filter(|&index| !self.names[index].to_lowercase().contains("comment"))),
            _ => OTHER_CLASS_NAMES.split_whitespace().find_map(by_name),
        };
        if let Some(class) = found {
            (self.class, self.is_class_named) = (class, true);
        }
    }

    /// Turns a row for each start and each stop into a row for each range.
    fn pair_starts_and_stops(&mut self) -> Result<()> {
        let is = |cell: &str, words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
        let (starts, stops) = (["start", "begin", "onset"], ["stop", "end", "offset"]);
        let is_status = |&(index, _): &(usize, &str)| {
            self.column(index).all(|cell| is(cell, &starts) || is(cell, &stops) || is(cell, &["point"]))
                && self.column(index).any(|cell| is(cell, &stops))
        };
        let status = self.selectors().find(is_status).map(|(index, _)| index);
        let place = self.selectors().find(|(_, name)| names::is_time(name) || names::same(name, "row"));
        let Some((status, (place, name))) = status.zip(place) else { return Ok(()) };
        self.ends = Some(Ends::paired(place, status, name));
        let (mut open, mut ranges) = (HashMap::new(), Rows::new());
        for (position, mut cells) in std::mem::take(&mut self.rows) {
            let whose = (self.key.map(|key| cells[key].clone()), cells[self.class].clone());
            if is(&cells[status], &stops) {
                let start: usize = open
                    .remove(&whose)
                    .ok_or_else(|| Error::data("this stops a class that has not started").at(position))?;
                ranges[start].1[status] = cells.swap_remove(place);
                continue;
            } else if is(&cells[status], &starts) && open.insert(whose, ranges.len()).is_some() {
                return Err(Error::data("this starts a class that has not stopped").at(position));
            }
            cells[status] = cells[place].clone();
            ranges.push((position, cells));
        }
        if let Some(&start) = open.values().min() {
            return Err(Error::data("this starts a class that never stops").at(ranges[start].0));
        }
        self.rows = ranges;
        Ok(())
    }

    /// The data column that this file picks rows by, which therefore is not a feature.
    pub(crate) fn referred(&self) -> Option<String> {
        let named =
            || self.selectors().find(|&(index, _)| Some(index) != self.key).map(|(_, name)| name.to_owned());
        self.ends.as_ref().map(|ends| ends.of.clone()).or_else(named).filter(|name| !name.is_empty())
    }

    /// The named columns that are not the class's.
    pub(super) fn selectors(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.names.iter().map(String::as_str).enumerate().filter(|&(index, _)| index != self.class)
    }

    pub(super) fn named_class(&self) -> Option<usize> {
        self.is_class_named.then_some(self.class)
    }

    /// Whether the file is a bare list, with a class for each row of the data in turn.
    pub(super) fn is_list(&self) -> bool {
        self.width() == 1 && (self.is_class_named || self.names.is_empty())
    }

    /// Names the columns that play no part. One of them could be the class, unless that is named.
    pub(super) fn check_unused(&self, place: usize) -> Result<Option<Message>> {
        let is_used = |index| {
            index == place
                || Some(index) == self.key
                || self.ends.as_ref().is_some_and(|ends| ends.uses(index))
        };
        let unused = listed(
            self.selectors()
                .filter(|&(index, name)| !is_used(index) && !name.is_empty())
                .map(|(_, name)| name),
        );
        let class = listed(self.names.get(self.class));
        match unused.is_empty() {
            true => Ok(None),
            false if self.is_class_named => {
                Ok(Some(message!("the class is in {}; columns not used: {}", class, unused)))
            }
            false => Err(Error::data(message!(
                "the class could be in any of {}, {}; name its column with --label-column",
                unused,
                class
            ))),
        }
    }
}

fn read_cells(path: &Path, data: &Options) -> Result<Cells> {
    let names = data
        .label_column
        .iter()
        .map(String::as_str)
        .chain(CLASS_NAMES)
        .chain(["row", "id", "start", "onset"]);
    let header_names = names.chain(FILE_NAMES).map(str::to_owned).collect();
    let mut context = Context { header_names, is_of_labels: true, ..Context::default() };
    context.options.encoding.clone_from(&data.encoding);
    let mut reader = formats::open_table(Input::path(path), &context)?;
    let header = reader.header().clone();
    let (mut rows, mut record) = (Rows::new(), Record::default());
    loop {
        match reader.read(&mut record, true)? {
            // Audacity puts the frequencies of a spectral selection on a line of their own.
            Step::Row if record.cell(0).to_text() == "\\" => {}
            Step::Row => {
                let cells =
                    (0..header.names.len()).map(|index| unguarded(&record.cell(index).to_text()).to_owned());
                rows.push((record.position, cells.collect()));
            }
            Step::Bad(fault) => return Err(fault.at(record.position)),
            Step::End | Step::Pending => break,
        }
    }
    let names = header.names.iter().filter(|_| !header.numbered).map(|name| unguarded(name).to_owned());
    Ok((names.collect(), rows))
}
