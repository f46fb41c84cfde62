//! A labels file as read, before the data's columns are known.

use std::path::Path;

use super::ends::Ends;
use super::files::DataFile;
use super::{boris, owners, raven, studio, switches, tracks};
use crate::columns::names::{self, FILE_NAMES, Names};
use crate::formats::{self, Context};
use crate::message::{Message, Position, counted, listed, message, quoted};
use crate::output::events;
use crate::output::marks::unguarded;
use crate::records::{Record, Step};
use crate::values::{class, number, time};
use crate::{Error, Input, Options, Result, Separator};

const CLASS_NAMES: [&str; 2] = [names::DEFAULT_LABEL, "class"];
/// What else the class's column is called, the surest first. They count only among several columns.
const OTHER_CLASS_NAMES: &str = "labels trial_type behavior behaviour annotation activity stage event event_type event_label \
                                 category state tag tags description text name value";
/// The class of the marks in a file where none has a name.
const UNNAMED: &str = "marked";

pub(crate) type Rows = Vec<(Position, Vec<String>)>;

/// The names of the columns, if there are any, and the rows.
pub(crate) type Cells = (Vec<String>, Rows);

#[derive(Clone)]
pub(crate) struct LabelTable {
    pub(super) file: String,
    /// Empty if the file has no header.
    pub(super) names: Vec<String>,
    pub(super) rows: Rows,
    pub(super) class: usize,
    /// Whether the header names the class's column, which is otherwise the last.
    pub(super) is_class_named: bool,
    pub(super) key: Option<usize>,
    pub(super) ends: Option<Ends>,
    /// Whether the label column that the options name is here.
    pub has_label_column: bool,
    /// The files that its marks could name.
    pub(super) data: Vec<DataFile>,
}

impl LabelTable {
    /// `data` are the stream's files.
    pub(crate) fn read(path: &Path, options: &Options, key: Option<&str>, data: &[Input]) -> Result<Self> {
        let table = Self::read_any(path, options, key, data)?;
        table.ok_or_else(|| Error::data("there are no labels in it").in_file(path.display()))
    }

    /// Nothing if the file has no marks at all.
    pub(crate) fn read_any(
        path: &Path,
        options: &Options,
        key: Option<&str>,
        data: &[Input],
    ) -> Result<Option<Self>> {
        if path.is_dir() {
            let fault = "a folder of marks is for a study; give it to `starmesh propagate`, or give one file of marks";
            return Err(Error::usage(fault).in_file(path.display()));
        }
        let data = DataFile::all(data, options.key_from_name.as_deref());
        let read = || match studio::read(path, &data)? {
            Some(table) => Ok(table),
            None => formats::edf_annotations(path).unwrap_or_else(|| read_cells(path, options)),
        };
        let table = read().and_then(|(names, rows)| {
            (!rows.is_empty()).then(|| Self::new(path, names, rows, options, key)).transpose()
        });
        Ok(table.map_err(|error| error.in_file(path.display()))?.map(|table| Self { data, ..table }))
    }

    /// There must be a row.
    fn new(
        path: &Path,
        names: Vec<String>,
        rows: Rows,
        options: &Options,
        key: Option<&str>,
    ) -> Result<Self> {
        let width = rows[0].1.len();
        let index = Names::new(&names);
        let given = options.label_column.as_deref().and_then(|name| index.find(name));
        let named = given.or_else(|| CLASS_NAMES.iter().find_map(|name| index.find(name)));
        let mut table = Self {
            file: path.display().to_string(),
            // Events call their key so, whatever the data does.
            key: key.and_then(|key| index.find(key).or_else(|| index.find(names::KEY_FROM_NAME))),
            names,
            rows,
            class: named.unwrap_or(width - 1),
            is_class_named: named.is_some(),
            ends: None,
            has_label_column: given.is_some(),
            data: Vec::new(),
        };
        if named.is_none() && table.decode_one_hot()? {
            return Ok(table);
        }
        boris::name_unit(&mut table);
        let ends = Ends::find(&table);
        let switches = switches::find(&table).filter(|_| ends.as_ref().is_none_or(|ends| ends.is_duration));
        let paired = switches.as_ref().map(|ends| (ends.start, ends.end));
        table.ends = switches.or(ends);
        if named.is_none() {
            table.choose_class();
        }
        if table.ends.as_ref().is_some_and(|ends| ends.uses(table.class)) {
            return Err(Error::data("no column beside the ranges holds a class; add one named `label`"));
        }
        for (_, cells) in &mut table.rows {
            if let Some(class) = class::visible(&cells[table.class]) {
                cells[table.class] = class;
            }
        }
        if let Some((place, status)) = paired {
            switches::pair(&mut table, place, status)?;
        }
        boris::remove_offset(&mut table, path, options)?;
        raven::count_from_files(&mut table)?;
        Ok(table)
    }

    pub(super) fn width(&self) -> usize {
        self.rows[0].1.len()
    }

    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(_, cells)| cells[index].as_str())
    }

    /// The column whose name has these [words](names::words), with spaces between them.
    pub(super) fn titled(&self, title: &str) -> Option<usize> {
        self.names.iter().position(|name| names::words(name).join(" ") == title)
    }

    /// Whether a column's name says that it numbers the rows of a recording.
    pub(super) fn is_counter(&self, column: usize) -> bool {
        self.names.get(column).is_some_and(|name| names::has_word(name, "frame"))
    }

    /// Adds to each mark's times, which are plain numbers, the `seconds` that its cells call for.
    pub(super) fn move_times(&mut self, seconds: impl Fn(&[String]) -> Result<f64>) -> Result<()> {
        let columns = match &self.ends {
            Some(ends) => [Some(ends.start), Some(ends.end).filter(|_| !ends.is_duration)],
            None => [self.names.iter().position(|name| names::is_time(name)), None],
        };
        for (position, cells) in &mut self.rows {
            let seconds = seconds(cells).map_err(|error| error.at(*position))?;
            for column in columns.into_iter().flatten().filter(|_| seconds != 0.0) {
                let time =
                    time::Time::parse_length(&cells[column], None).map_err(|error| error.at(*position))?;
                cells[column] = time::rounded(time.value + seconds).to_string();
            }
        }
        Ok(())
    }

    /// The numbers of the rows that give a class. A stretch that was marked but not named is never passed over in silence.
    pub(super) fn rows_with_a_class(&mut self, notices: &mut Vec<Message>) -> Vec<usize> {
        let (class, are_ranges) = (self.class, self.ends.is_some());
        let unnamed = self.rows.iter().filter(|(_, cells)| are_ranges && cells[class].is_empty());
        let unnamed: Vec<_> = unnamed.map(|(position, _)| *position).collect();
        if unnamed.len() == self.rows.len() {
            self.rows.iter_mut().for_each(|(_, cells)| cells[class] = UNNAMED.to_owned());
            notices.push(message!(
                "every mark has an empty class, so they are all of the class {}",
                quoted(UNNAMED)
            ));
        } else if let Some(&first) = unnamed.first() {
            let words = message!(
                "this mark has an empty class, and teaches nothing ({} in all); name its class, or write ? for none",
                counted(unnamed.len() as u64, "such mark")
            );
            notices.push(words.at(first));
        }
        // BIDS writes n/a where an event has no type.
        let has_class = |class: &str| !(number::is_unlabelled(class) || class == "n/a" && are_ranges);
        self.column(class).enumerate().filter(|(_, class)| has_class(class)).map(|(row, _)| row).collect()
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
        // Raven's `View` is text too.
        let is_aside = |index: usize| {
            let name = &self.names[index];
            name.to_lowercase().contains("comment") || names::same(name, "view") || owners::names_files(name)
        };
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
                .or(Some(*only).filter(|&index| !is_aside(index))),
            _ => OTHER_CLASS_NAMES.split_whitespace().find_map(by_name),
        };
        // Marks may all have been left without a name.
        let empty = || {
            let mut named = OTHER_CLASS_NAMES.split_whitespace().filter_map(|name| self.titled(name));
            named
                .find(|&index| self.column(index).all(str::is_empty))
                .filter(|_| texts.iter().all(|&text| is_aside(text)))
        };
        if let Some(class) = found.or_else(|| empty().filter(|_| self.ends.is_some())) {
            (self.class, self.is_class_named) = (class, true);
        }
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
    pub(super) fn check_unused(&self, used: [Option<usize>; 3]) -> Result<Option<Message>> {
        let is_used = |index| {
            used.contains(&Some(index))
                || Some(index) == self.key
                || Some(index) == self.titled("file offset s")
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
    if header.numbered {
        let is_track = header.separator == Some(Separator::Tab);
        let names = if is_track { tracks::header(&mut rows)? } else { None };
        return Ok((names.unwrap_or_default(), rows));
    }
    let names: Vec<_> = header.names.iter().map(|name| unguarded(name).to_owned()).collect();
    Ok(if events::is_header(&names) { events_by_row(&names, rows) } else { (names, rows) })
}

/// A file of `--events`, by its rows, which are beyond doubt. Of an event that has only begun, one row is known.
fn events_by_row(names: &[String], mut rows: Rows) -> Cells {
    let kept = ["key", "start_row", "end_row", "class"];
    let columns = kept.map(|kept| names.iter().position(|name| name == kept));
    for (_, cells) in &mut rows {
        let [key, start, end, class] =
            columns.map(|column| column.map(|column| cells[column].clone()).unwrap_or_default());
        *cells = vec![key, start.clone(), if end.is_empty() { start } else { end }, class];
    }
    let is_keyed = rows.iter().any(|(_, cells)| !cells[0].is_empty());
    let names = kept.map(|name| if name == "key" && !is_keyed { "" } else { name }.to_owned());
    (names.into(), rows)
}
