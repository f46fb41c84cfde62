//! Labels kept in a file of their own.
//!
//! The file is read as a `table`, with help for some tools. The `selection` says by what its marks pick rows, and
//! `owners` of which files. The marks of each file are `placed` on its clock, in a `group` for each key.

mod align;
pub(crate) mod background;
mod boris;
mod ends;
mod extent;
pub(crate) mod files;
mod group;
mod label;
mod owners;
mod placed;
mod places;
mod points;
mod ranges;
mod raven;
mod selection;
mod studio;
mod switches;
mod table;
mod tracks;

use label::Claim;
use owners::Owners;
use placed::Placed;
use selection::{By, Selection};
pub(crate) use table::{Cells, LabelTable};

use crate::columns::clock::Timing;
use crate::columns::layout::{Layout, Role};
use crate::message::{Message, Position, counted, message};
use crate::{Batch, Error, Options, Result, Row};

/// What is known of the rows that labels are for.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub layout: &'a Layout,
    pub timing: &'a Timing,
    pub options: &'a Options,
    pub is_resumed: bool,
    /// The labels name this file among those of the stream, and so count from its start.
    pub is_named: bool,
}

impl Data<'_> {
    fn time_column(&self) -> Option<usize> {
        self.layout.passed_index(self.layout.time.as_ref()?)
    }

    fn key_column(&self) -> Option<usize> {
        self.layout.passed_index(self.layout.named(Role::Key)?)
    }
}

/// What the labels say of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marked<'a> {
    No,
    As(&'a str),
    /// It is under marks of two classes.
    InDoubt,
}

/// A labels file, ready to be asked about each row.
pub(crate) struct Labels {
    table: LabelTable,
    selection: Selection,
    /// The labels of the file in hand, if it has any.
    placed: Option<Placed>,
    /// The labels of the files to come, if each has its own.
    waiting: Option<Waiting>,
    files: u64,
    /// The table's rows that have a class and are for this data.
    rows: Vec<usize>,
    rows_are_thinned: bool,
    pub rows_are_images: bool,
    pub are_ranges: bool,
    /// The class and position of each label that has had no row.
    unused: Vec<(String, Position)>,
    clipped: Vec<Position>,
    rows_in_doubt: u64,
    /// The marks over the first of those rows.
    first_rivals: [Position; 2],
    pub notices: Vec<Message>,
}

/// Labels that can be placed only once their file shows when it starts.
struct Waiting {
    owners: Owners,
    layout: Layout,
    timing: Timing,
    options: Options,
}

impl Labels {
    pub(crate) fn new(table: LabelTable, data: &Data) -> Result<Self> {
        let file = table.file.clone();
        Self::index(table, data).map_err(|error| error.in_file(file))
    }

    fn index(mut table: LabelTable, data: &Data) -> Result<Self> {
        let mut notices = Vec::new();
        let selection = selection::find(&table, data, &mut notices)?;
        let mut rows = table.rows_with_a_class(&mut notices);
        let (file_column, owners) = owners::find(&mut table, &rows, selection, &mut notices)?.unzip();
        let key_column = selection.key.map(|[own, _]| own);
        notices.extend(table.check_unused([Some(selection.column), key_column, file_column])?);
        if selection.by == By::KeyRow && data.is_resumed && owners.is_none() {
            return Err(Error::usage(
                "key_row counts from the start of a stream, and this one is resumed; mark rows or times",
            ));
        } else if selection.by != By::Time && data.options.label_offset.is_some() {
            return Err(Error::usage("--label-offset moves times, and these labels have none"));
        }
        // A mark that cannot be read is told before any work, whichever file it is of.
        if let Some(owners) = &owners {
            rows = owners.values().flatten().copied().collect();
            rows.sort_unstable();
        }
        let mut placed =
            Placed::new(&table, &rows, selection, &Data { is_named: owners.is_some(), ..*data })?;
        notices.extend(placed.notice.take());
        let Data { layout, timing, options, .. } = *data;
        Ok(Self {
            selection,
            placed: owners.is_none().then_some(placed),
            waiting: owners.map(|owners| Waiting {
                owners,
                layout: layout.clone(),
                timing: timing.clone(),
                options: options.clone(),
            }),
            files: 0,
            rows,
            rows_are_thinned: options.fps.is_some(),
            rows_are_images: false,
            are_ranges: table.ends.is_some(),
            unused: Vec::new(),
            clipped: Vec::new(),
            rows_in_doubt: 0,
            first_rivals: Default::default(),
            notices: notices.into_iter().map(|notice| notice.in_file(&table.file)).collect(),
            table,
        })
    }

    /// Turns to the file that `batch` is the first of.
    pub(crate) fn start_file(&mut self, batch: &Batch) -> Result<()> {
        self.files += 1;
        if self.waiting.is_some() {
            self.put_away();
        }
        let Some(Waiting { owners, layout, timing, options }) = &mut self.waiting else { return Ok(()) };
        let Some(rows) = owners.remove(&*batch.origin.name) else { return Ok(()) };
        timing.first = batch.rows().find_map(Row::stamp).or(timing.first);
        timing.origin = batch.origin.date;
        let data = Data { layout, timing, options, is_resumed: false, is_named: true };
        let placed = Placed::new(&self.table, &rows, self.selection, &data);
        self.placed.insert(placed.map_err(|error| error.in_file(&self.table.file))?).first_row =
            batch.first_row;
        Ok(())
    }

    /// Notes what has become of the labels in hand.
    fn put_away(&mut self) {
        if let Some(placed) = self.placed.take() {
            self.unused.extend(placed.unused().map(|label| (label.class.clone(), label.position)));
            self.clipped.extend(placed.clipped().map(|label| label.position));
        }
    }

    #[inline]
    pub(crate) fn of(&mut self, row: Row) -> Result<Marked<'_>> {
        let Some(placed) = &mut self.placed else { return Ok(Marked::No) };
        Ok(match placed.claim_on(row, self.files)? {
            None => Marked::No,
            Some(Claim { label, rival: None }) => Marked::As(&label.class),
            Some(Claim { label, rival: Some(rival) }) => {
                if self.rows_in_doubt == 0 {
                    self.first_rivals = [label.position, rival.position];
                    self.first_rivals.sort();
                }
                self.rows_in_doubt += 1;
                Marked::InDoubt
            }
        })
    }

    /// Notes that `row` goes to its model.
    #[inline]
    pub(crate) fn count(&mut self, row: Row) {
        self.placed.iter_mut().for_each(|placed| placed.count(row));
    }

    pub(crate) fn go_by_time(&self) -> bool {
        matches!(self.selection.by, By::Time | By::Ordered(_))
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|&row| self.table.rows[row].1[self.table.class].as_str())
    }

    /// The notice that counts the rows in doubt since the last call.
    pub(crate) fn take_doubts(&mut self) -> Option<Message> {
        let (rows, [first, second]) = (std::mem::take(&mut self.rows_in_doubt), self.first_rivals);
        let words = message!(
            "{} under marks of two classes taught neither; the first that overlap are in {} and {}",
            counted(rows, "row"),
            first,
            second
        );
        (rows > 0).then(|| words.in_file(&self.table.file))
    }

    /// Fails if some label has matched none of the stream's `rows`, unless its class is one of `unlabelled`.
    pub(crate) fn finish(&mut self, rows: u64, unlabelled: &[String]) -> Result<()> {
        self.put_away();
        let LabelTable { file, rows: marks, class, .. } = &self.table;
        if self.table.is_list() && marks.len() as u64 != rows {
            return Err(Error::data(format!(
                "it lists {} for {}, so the answers are not to be trusted; write ? for a row without a class, \
                 or add a column `row`",
                counted(marks.len() as u64, "label"),
                counted(rows, "row")
            ))
            .in_file(file));
        }
        if let Some(&first) = self.clipped.iter().min() {
            let count = counted(self.clipped.len() as u64, "such mark");
            let words =
                message!("this mark runs past an end of the data, and was clipped ({} in all)", count);
            self.notices.push(words.in_file(file).at(first));
        }
        // A file without rows never starts.
        let of_empty_files = self.waiting.iter().flat_map(|waiting| waiting.owners.values().flatten());
        let of_empty_files = of_empty_files.map(|&row| (&marks[row].1[*class], marks[row].0));
        let unused = self.unused.iter().map(|(class, position)| (class, *position)).chain(of_empty_files);
        let unused: Vec<_> =
            unused.filter(|(class, _)| !unlabelled.contains(class)).map(|(_, at)| at).collect();
        let Some(&first) = unused.iter().min() else { return Ok(()) };
        // Images come and go in a folder. Only if no name fits is the file for another.
        if self.rows_are_images && matches!(self.selection.by, By::Name(_)) && unused.len() < marks.len() {
            let labels = counted(unused.len() as u64, "such label");
            let notice = message!("this label is not used, since its image is not there ({} in all)", labels);
            self.notices.push(notice.in_file(file).at(first));
            return Ok(());
        }
        let fault =
            format!("this label matches no row ({} in all)", counted(unused.len() as u64, "such label"));
        let hint = match self.selection.by {
            By::Row if self.waiting.is_some() => "; rows count from 0 in each file",
            By::Row => "; rows count from 0, as in the output",
            By::Time if self.rows_are_thinned => "; it may lie between the frames that --fps keeps",
            By::Time => "; --label-offset moves marks that were made on another clock",
            _ => "",
        };
        Err(Error::data(fault).adding(hint).in_file(file).at(first))
    }
}
