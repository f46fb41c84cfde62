//! Labels kept in a file of their own.

mod align;
pub(crate) mod background;
mod ends;
mod group;
mod places;
mod selection;
mod studio;
mod table;

use std::collections::{BTreeMap, HashMap};

use group::{Group, Label};
use places::Places;
use selection::By;
pub(crate) use table::{Cells, LabelTable};

use crate::by_key::ByKey;
use crate::columns::clock::Timing;
use crate::columns::layout::Layout;
use crate::message::{Message, counted, message};
use crate::values::number;
use crate::values::time::{Clock, Time};
use crate::{DateOrder, Error, Options, Result, Row};

/// What is known of the rows that labels are for.
pub(crate) struct Data<'a> {
    pub layout: &'a Layout,
    pub timing: &'a Timing,
    pub options: &'a Options,
    pub is_resumed: bool,
}

impl Data<'_> {
    fn time_column(&self) -> Option<usize> {
        self.layout.passed_index(self.layout.time.as_ref()?)
    }
}

/// A labels file, ready to be asked about each row.
#[derive(Debug)]
pub(crate) struct Labels {
    file: String,
    by: By,
    clock: Clock,
    keyed: bool,
    rows_are_thinned: bool,
    pub rows_are_images: bool,
    pub are_ranges: bool,
    groups: ByKey<Group>,
    date_order: Option<DateOrder>,
    /// The length of a bare list, which must be that of the data.
    list_length: Option<u64>,
    key_rows: HashMap<String, u64>,
    /// The time of the last row, until time has once started again.
    latest: Option<f64>,
    pub notices: Vec<Message>,
}

impl Labels {
    pub(crate) fn new(table: &LabelTable, data: &Data) -> Result<Self> {
        Self::index(table, data).map_err(|error| error.in_file(&table.file))
    }

    fn index(table: &LabelTable, data: &Data) -> Result<Self> {
        let mut notices = Vec::new();
        let (column, by) = selection::find(table, data, &mut notices)?;
        notices.extend(table.check_unused(column)?);
        if by == By::KeyRow && data.is_resumed {
            return Err(Error::usage(
                "key_row counts from the start of a stream, and this one is resumed; mark rows or times",
            ));
        } else if by != By::Time && data.options.label_offset.is_some() {
            return Err(Error::usage("--label-offset moves times, and these labels have none"));
        }
        // BIDS writes n/a where an event has no type.
        let has_class =
            |class: &str| !number::is_unlabelled(class) && (class != "n/a" || table.ends.is_none());
        let rows: Vec<_> =
            table.rows.iter().enumerate().filter(|(_, (_, cells))| has_class(&cells[table.class])).collect();
        let mut places = Places::new(table, column, by, data);
        if matches!(by, By::Time | By::Ordered(_)) {
            places.align(rows.iter().map(|(_, row)| *row))?;
        }
        let mut groups = BTreeMap::<_, Group>::new();
        for (number, (position, cells)) in rows {
            let group = groups.entry(table.key.map_or("", |key| &cells[key]).to_owned()).or_default();
            let label = |ends| Label::new(&cells[table.class], *position, ends);
            match by {
                By::Name(_) => group.name(&cells[column], label([0.0; 2]))?,
                _ if table.is_list() => group.ranges.push(label([number as f64; 2])),
                _ => match places.of(cells).map_err(|error| error.at(*position))? {
                    [start, end] if start == end && by == By::Time => group.points.push(label([start, end])),
                    ends => group.ranges.push(label(ends)),
                },
            }
        }
        groups
            .values_mut()
            .try_for_each(|group| group.sort(data.timing.least_step.filter(|_| by == By::Time)))?;
        let (clock, notice) =
            places.alignment.map_or((Clock::Number, None), |alignment| (alignment.clock, alignment.notice));
        Ok(Self {
            file: table.file.clone(),
            by,
            clock,
            keyed: table.key.is_some(),
            rows_are_thinned: data.options.fps.is_some(),
            rows_are_images: false,
            are_ranges: table.ends.is_some(),
            groups: groups.into_iter().collect(),
            date_order: places.order,
            list_length: table.is_list().then_some(table.rows.len() as u64),
            key_rows: HashMap::new(),
            latest: (by == By::Time && matches!(clock, Clock::Number | Clock::Elapsed)).then_some(0.0),
            notices: notices.into_iter().chain(notice).map(|notice| notice.in_file(&table.file)).collect(),
        })
    }

    #[inline(always)]
    fn place_of(&self, row: Row) -> Result<Option<f64>> {
        Ok(match self.by {
            _ if self.groups.is_empty() => None,
            By::Time => row.time_on(self.clock, "--labels")?,
            By::Ordered(column) if row.cell(column).is_empty() => None,
            By::Ordered(column) => {
                let place = Time::parse(row.cell(column), self.date_order)?.on(self.clock);
                Some(place.ok_or_else(|| {
                    Error::data("--labels writes this column's values another way").lasting()
                })?)
            }
            By::KeyRow => Some(self.key_rows.get(row.key().unwrap_or("")).map_or(0.0, |&count| count as f64)),
            By::Row | By::Name(_) => Some(row.number() as f64),
        })
    }

    /// The class of `row`, or an empty string.
    #[inline]
    pub(crate) fn class_of(&mut self, row: Row) -> Result<&str> {
        let place = self.place_of(row)?;
        if let Some(place) = place.filter(|_| row.key().is_none()) {
            self.watch_time(row, place);
        }
        let group = self.groups.get_mut(row.key().filter(|_| self.keyed).unwrap_or(""));
        Ok(match (group.zip(place), self.by) {
            (Some((group, _)), By::Name(column)) => group.class_named(row.cell(column)),
            (Some((group, place)), _) => group.class_at(place),
            (None, _) => "",
        })
    }

    /// Each video or sound file counts from 0, and marks that were made on one would fall on the next too.
    #[inline(always)]
    fn watch_time(&mut self, row: Row, place: f64) {
        let Some(latest) = self.latest else { return };
        let starts_again = latest > 0.0 && place < latest / 2.0 && self.reach_as_far_as(row);
        self.latest = (!starts_again).then_some(place);
        if starts_again {
            self.tell_of_restart(row);
        }
    }

    #[cold]
    fn tell_of_restart(&mut self, row: Row) {
        let words = message!(
            "time starts again at row {}, so its marks label the rows from there on too; if they are of one file, \
             give that alone with --state, and the others afterwards without --labels",
            row.number()
        );
        self.notices.push(words.in_file(&self.file));
    }

    /// Notes that `row` goes to its model.
    #[inline]
    pub(crate) fn count(&mut self, row: Row) {
        if self.by == By::KeyRow {
            *self.key_rows.entry(row.key().unwrap_or("").to_owned()).or_default() += 1;
        }
    }

    pub(crate) fn go_by_time(&self) -> bool {
        matches!(self.by, By::Time | By::Ordered(_))
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().flat_map(|(_, group)| group.classes())
    }

    /// Whether `row` comes no later than the last label of its key.
    fn reach_as_far_as(&self, row: Row) -> bool {
        let reach =
            self.groups.get(row.key().filter(|_| self.keyed).unwrap_or("")).and_then(|group| group.reach);
        reach.zip(self.place_of(row).ok().flatten()).is_some_and(|(reach, place)| place <= reach)
    }

    /// Fails if some label has matched none of the stream's `rows`, unless its class is one of `unlabelled`.
    pub(crate) fn finish(&mut self, rows: u64, unlabelled: &[String]) -> Result<()> {
        if let Some(length) = self.list_length.filter(|&length| length != rows) {
            return Err(Error::data(format!(
                "it lists {} for {}, so the answers are not to be trusted; write ? for a row without a class, \
                 or add a column `row`",
                counted(length, "label"),
                counted(rows, "row")
            ))
            .in_file(&self.file));
        }
        let unused = self.groups.iter().flat_map(|(_, group)| group.unused());
        let unused: Vec<_> = unused
            .filter(|(class, _)| unlabelled.iter().all(|mark| mark != class))
            .map(|(_, at)| at)
            .collect();
        let Some(&first) = unused.iter().min() else { return Ok(()) };
        // Images come and go in a folder. Only if no name fits is the file for another.
        if self.rows_are_images && matches!(self.by, By::Name(_)) && unused.len() < self.classes().count() {
            let labels = counted(unused.len() as u64, "such label");
            let notice = message!("this label is not used, since its image is not there ({} in all)", labels);
            self.notices.push(notice.in_file(&self.file).at(first));
            return Ok(());
        }
        let fault =
            format!("this label matches no row ({} in all)", counted(unused.len() as u64, "such label"));
        let hint = match self.by {
            By::Row => "; rows count from 0, as in the output",
            By::Time if self.rows_are_thinned => "; it may lie between the frames that --fps keeps",
            By::Time => "; --label-offset moves marks that were made on another clock",
            _ => "",
        };
        Err(Error::data(fault).adding(hint).in_file(&self.file).at(first))
    }
}
