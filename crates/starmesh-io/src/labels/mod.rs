//! Labels kept in a file of their own.
//!
//! One of the `tools` reads the file, and it becomes a `table` of ranges or points, whichever of the `shapes` it had.
//! The `selection` says by what its marks pick rows, `owners` of which files, and `tracks` which belong together.
//! The marks of each track and file are `placed` on its clock, in a `group` for each key.

mod align;
pub(crate) mod background;
mod class_column;
mod counters;
mod ends;
mod extent;
pub(crate) mod files;
pub(crate) mod fit;
mod group;
mod label;
mod overlaps;
mod owners;
mod placed;
mod places;
mod points;
mod ranges;
mod reading;
mod selection;
mod serial_dates;
mod shapes;
mod strays;
mod table;
mod titles;
mod tools;
pub(crate) mod tracks;

use std::sync::Arc;

use files::Owners;
use label::Claim;
use placed::Placed;
use selection::{By, Selection};
pub(crate) use shapes::epochs::Length;
pub(crate) use table::{LabelTable, Track};
pub(crate) use tools::edf::edf_lag;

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
    /// The format holds nothing but signals, at a rate of their own.
    pub is_recording: bool,
}

impl Data<'_> {
    fn time_column(&self) -> Option<usize> {
        self.layout.passed_index(self.layout.time.as_ref()?)
    }

    /// Whether nothing says that the rows come at another pace than a video's frames.
    fn are_rows_frames(&self) -> bool {
        self.time_column().is_none() && !self.is_recording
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

/// One track of a labels file, ready to be asked about each row.
pub(crate) struct Labels {
    /// Empty unless the file has others.
    pub track: String,
    table: Arc<LabelTable>,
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
    why_unused: Option<Message>,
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
    is_recording: bool,
}

impl Labels {
    /// One for each track that is wanted. The data's length is asked for only if the marks could be epochs.
    pub(crate) fn of_tracks(
        table: LabelTable,
        data: &Data,
        measure: impl FnOnce() -> Option<Length>,
    ) -> Result<Vec<Self>> {
        let file = table.file.clone();
        Self::index(table, data, measure).map_err(|error| error.in_file(file))
    }

    fn index(
        mut table: LabelTable,
        data: &Data,
        measure: impl FnOnce() -> Option<Length>,
    ) -> Result<Vec<Self>> {
        table.set_key(data.layout.named(Role::Key));
        shapes::epochs::spread(&mut table, data, measure)?;
        let mut notices = std::mem::take(&mut table.notices);
        let selection = selection::find(&table, data, &mut notices)?;
        table.key = selection.key.map(|[own, _]| own).or(table.key);
        let rows = table.rows_with_a_class(&mut notices);
        let (file_column, owners) = owners::find(&mut table, &rows, selection, &mut notices)?.unzip();
        notices.extend(table.check_unused([Some(selection.column), file_column])?);
        if selection.by == By::KeyRow && data.is_resumed && owners.is_none() {
            return Err(Error::usage(
                "key_row counts from the start of a stream, and this one is resumed; mark rows or times",
            ));
        } else if selection.by != By::Time && data.options.label_offset.is_some() {
            return Err(Error::usage("--label-offset moves times, and these labels have none"));
        }
        let mut of_files = owners.as_ref().map_or(vec![rows], |owners| owners.values().cloned().collect());
        of_files.sort();
        let tracks = match table.tracks.as_deref() {
            Some(all) => data
                .options
                .track
                .as_ref()
                .and_then(|name| tracks::pick(all, name))
                .map_or(all.into(), |own| vec![own]),
            None => tracks::find(&table.parts(&of_files), data.options)?,
        };
        notices.extend(tracks::tell(&tracks, data.options)?);

        let mut rows = of_files.concat();
        rows.sort_unstable();
        let taken = Vec::from_iter(tracks.iter().map(|track| track.take(&mut table, &rows, data.options)));
        let table = Arc::new(table);
        let of_track = |(track, rows): (&Track, Vec<usize>)| {
            let mut owners = owners.clone();
            let of_files = owners.iter_mut().flat_map(|owners| owners.values_mut());
            of_files.for_each(|own| own.retain(|row| rows.binary_search(row).is_ok()));
            let mut labels = Self::new(table.clone(), rows, selection, owners, data)?;
            labels.track = if tracks.len() > 1 { track.name.clone() } else { String::new() };
            labels.notices.splice(..0, notices.drain(..).map(|notice| notice.in_file(&labels.table.file)));
            Ok(labels)
        };
        tracks.iter().zip(taken).map(of_track).collect()
    }

    fn new(
        table: Arc<LabelTable>,
        rows: Vec<usize>,
        selection: Selection,
        owners: Option<Owners>,
        data: &Data,
    ) -> Result<Self> {
        // A mark that cannot be read is told before any work, whichever file it is of.
        let mut placed =
            Placed::new(&table, &rows, selection, &Data { is_named: owners.is_some(), ..*data })?;
        let Data { layout, timing, options, is_recording, .. } = *data;
        Ok(Self {
            track: String::new(),
            selection,
            notices: placed.notice.take().map(|notice| notice.in_file(&table.file)).into_iter().collect(),
            placed: owners.is_none().then_some(placed),
            waiting: owners.map(|owners| Waiting {
                owners,
                layout: layout.clone(),
                timing: timing.clone(),
                options: options.clone(),
                is_recording,
            }),
            files: 0,
            rows,
            rows_are_thinned: options.fps.is_some(),
            rows_are_images: false,
            are_ranges: table.ends.is_some(),
            unused: Vec::new(),
            why_unused: None,
            clipped: Vec::new(),
            rows_in_doubt: 0,
            first_rivals: Default::default(),
            table,
        })
    }

    /// Turns to the file that `batch` is the first of.
    pub(crate) fn start_file(&mut self, batch: &Batch) -> Result<()> {
        self.files += 1;
        if self.waiting.is_some() {
            self.put_away();
        }
        let Some(Waiting { owners, layout, timing, options, is_recording }) = &mut self.waiting else {
            return Ok(());
        };
        let Some(rows) = owners.remove(&*batch.origin.name) else { return Ok(()) };
        timing.first = batch.rows().find_map(Row::stamp).or(timing.first);
        timing.origin = batch.origin.date;
        let data =
            Data { layout, timing, options, is_resumed: false, is_named: true, is_recording: *is_recording };
        let placed = Placed::new(&self.table, &rows, self.selection, &data);
        self.placed.insert(placed.map_err(|error| error.in_file(&self.table.file))?).first_row =
            batch.first_row;
        Ok(())
    }

    /// Notes what has become of the labels in hand.
    fn put_away(&mut self) {
        if let Some(placed) = self.placed.take() {
            self.unused.extend(placed.unused().map(|label| (label.class.clone(), label.position)));
            self.why_unused =
                self.why_unused.take().or_else(|| placed.unused().next().and(placed.why_unused()));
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
}
