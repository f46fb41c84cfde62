//! A labels file as read, before the data's columns are known.

use std::sync::Arc;

use indexmap::IndexMap;

use super::counters;
use super::files::DataFile;
use super::titles::{self, SUBJECTS};
use crate::columns::clock::Timing;
use crate::message::{Message, Position, counted, listed, message, quoted};
use crate::names::{self, Names};
use crate::values::number;
use crate::values::time::{self, Clock};
use crate::{Error, Result};

/// The class of the marks in a file where none has a name.
const UNNAMED: &str = "marked";
/// What BORIS writes for marks that are of the whole scene.
const NO_SUBJECT: &str = "No focal subject";

pub(super) type Rows = Vec<(Position, Vec<String>)>;

/// The marks of one recording, as rows of a table.
pub(crate) type Part<'a> = (&'a LabelTable, Vec<usize>);

#[derive(Clone, Default)]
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
    /// From a table of 0 and 1, the column that is filled where a row says that its class is absent.
    pub(super) absence: Option<usize>,
    /// Where runs were made of a line for each row of the data, the number of those lines.
    pub(super) listed: Option<usize>,
    /// When its seconds count from, if it says so.
    pub(super) origin: Option<time::Time>,
    /// Whether the label column that the options name is here.
    pub has_label_column: bool,
    /// The files that its marks could name.
    pub(super) data: Vec<DataFile>,
    /// The tracks of the study that it is of.
    pub tracks: Option<Arc<[Track]>>,
    /// On how it was read.
    pub(super) notices: Vec<Message>,
}

/// The two columns that say where each range starts and ends.
#[derive(Debug, Clone)]
pub(super) struct Ends {
    pub start: usize,
    pub end: usize,
    /// The second column holds the range's length.
    pub is_duration: bool,
    /// A range lasts until its end, or without one for ever.
    pub excludes_end: bool,
    /// The X of `start_X` or `X_start`.
    pub of: String,
    /// The column of dates, where the ends are only times of day.
    pub date: Option<usize>,
    /// The seconds in one unit of each column, if that is beyond doubt.
    pub units: [Option<f64>; 2],
}

impl Ends {
    pub(super) fn uses(&self, column: usize) -> bool {
        [Some(self.start), Some(self.end), self.date].contains(&Some(column))
    }
}

/// A set of classes that exclude one another.
#[derive(Debug, Clone)]
pub(crate) struct Track {
    pub name: String,
    /// The title of each column that tells tracks apart, and the value that this one's marks have there.
    pub(super) tier: Vec<(String, String)>,
    /// Where a tier is several tracks, the classes that this one alone has, and those that it lacks.
    pub(super) own: Vec<String>,
    pub(super) others: Vec<String>,
}

impl LabelTable {
    /// Finds the column that confines each mark to a value of the data's `key`.
    pub(crate) fn set_key(&mut self, key: Option<&str>) {
        let Some(key) = key.filter(|_| self.key.is_none()) else { return };
        let index = Names::new(&self.names);
        // Events call their key so, whatever the data does. And one tool's subjects are another's tracks.
        let subjects = || self.subject_column().filter(|_| titles::names_tracks(key));
        self.key = index.find(key).or_else(|| index.find(names::KEY_FROM_NAME)).or_else(subjects);
    }

    pub(super) fn width(&self) -> usize {
        self.rows.first().map_or(self.names.len(), |(_, cells)| cells.len())
    }

    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(_, cells)| cells[index].as_str())
    }

    /// The [words](names::words) of a column's name, with spaces between them.
    pub(super) fn title(&self, column: usize) -> String {
        self.names.get(column).map(|name| names::words(name).join(" ")).unwrap_or_default()
    }

    /// The column that has this [title](Self::title).
    pub(super) fn titled(&self, title: &str) -> Option<usize> {
        (0..self.names.len()).find(|&column| self.title(column) == title)
    }

    /// The columns that may tell tracks apart.
    pub(super) fn track_columns(&self) -> Vec<usize> {
        let is_free = |column: usize| Some(column) != self.named_class() && Some(column) != self.key;
        (0..self.names.len())
            .filter(|&column| is_free(column) && titles::names_tracks(&self.names[column]))
            .collect()
    }

    /// The one among them that names subjects.
    pub(super) fn subject_column(&self) -> Option<usize> {
        let names_any =
            |&column: &usize| self.column(column).any(|cell| !number::is_missing(cell) && cell != NO_SUBJECT);
        self.track_columns()
            .into_iter()
            .filter(|&column| SUBJECTS.contains(&&*self.title(column)))
            .find(names_any)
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

    /// The rows of each file, in a part for each key.
    pub(super) fn parts(&self, of_files: &[Vec<usize>]) -> Vec<Part<'_>> {
        let of_keys = |rows: &Vec<usize>| {
            let mut keys = IndexMap::<_, Vec<_>>::new();
            rows.iter().for_each(|&row| {
                keys.entry(self.key.map(|key| &self.rows[row].1[key])).or_default().push(row)
            });
            keys.into_values().map(|rows| (self, rows))
        };
        of_files.iter().flat_map(of_keys).collect()
    }

    /// Its marks, as those of one recording.
    pub(crate) fn as_part(&self) -> Part<'_> {
        let has_class = |&row: &usize| !number::is_unlabelled(&self.rows[row].1[self.class]);
        (self, (0..self.rows.len()).filter(has_class).collect())
    }

    /// What the data may call the columns that this file picks rows by, which therefore are not features.
    pub(crate) fn referred(&self) -> Vec<String> {
        let named = || self.selectors().find(|&(index, _)| Some(index) != self.key).map(|(_, name)| name);
        let name = self.ends.as_ref().map(|ends| &*ends.of).or_else(named).filter(|name| !name.is_empty());
        let synonyms = counters::synonyms(name.unwrap_or_default()).iter().copied();
        let subjects = self.subject_column().map(|column| &*self.names[column]);
        name.into_iter().chain(synonyms).chain(subjects).map(str::to_owned).collect()
    }

    /// The seconds by which it starts later than the data, if both say when they start.
    pub(crate) fn lag(&mut self, data: &Timing) -> Option<f64> {
        let start =
            data.origin.or(data.first).filter(|start| matches!(start.clock, Clock::Local | Clock::Zoned))?;
        let lag = Some(time::rounded(self.origin?.value - start.value)).filter(|&lag| lag != 0.0)?;
        self.notices
            .push(message!("by its orig_time, its marks count from {} s after the data's start", lag));
        Some(lag)
    }

    /// The named columns that are not the class's.
    pub(super) fn selectors(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.names.iter().map(String::as_str).enumerate().filter(|&(index, _)| index != self.class)
    }

    pub(super) fn named_class(&self) -> Option<usize> {
        self.is_class_named.then_some(self.class)
    }

    /// Whether the file is a bare list, with a class for each row of the data in turn.
    pub(crate) fn is_list(&self) -> bool {
        self.width() == 1 && (self.is_class_named || self.names.is_empty())
    }

    /// Names the columns that play no part. One of them could be the class, unless that is named.
    pub(super) fn check_unused(&self, used: [Option<usize>; 2]) -> Result<Option<Message>> {
        let tiers = self.track_columns();
        let is_used = |index| {
            used.contains(&Some(index))
                || Some(index) == self.key
                || tiers.contains(&index)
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
