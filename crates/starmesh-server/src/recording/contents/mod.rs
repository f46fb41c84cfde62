//! A recording's file, read into memory.

pub(super) mod origins;
pub(super) mod pictures;
pub(super) mod sound;
mod suspects;
mod times;

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

use serde_json::{Value, json};
use starmesh::Event;
use starmesh_driver::{Origin, Table};
use starmesh_io::{Batch, Checkpoint, Input, Missing, Options, Row, Samples, Source, StudyFile};

use self::origins::{Origins, line_of};
use self::pictures::{Picture, Subfolders, THUMBNAIL};
use self::sound::Spectrogram;
use self::suspects::looks_like_classes;
use self::times::Times;
use super::problem::{Problem, worded};
use crate::limits;
use crate::refusal::Result;
use crate::view::{Scope, View};

/// A wide view is drawn from the extremes of blocks of this many rows.
const BLOCK: u64 = 64;
/// Blocks of sound that may wait for the table.
const WAITING_BLOCKS: usize = 32;

#[derive(Default)]
pub(crate) struct Contents {
    pub table: Table,
    /// Skipped rows count, as they do in a file of marks.
    pub rows: u64,
    pub width: usize,
    /// Empty if some column is a vector.
    pub names: Vec<String>,
    pub sound_rate: Option<f64>,
    pub checkpoint: Checkpoint,
    pub origin: Origin,
    pub origins: Origins,
    /// Each row's, in a gallery.
    pub pictures: Vec<Picture>,
    /// The number of each skipped row, and the place of the next that has features.
    skipped: Vec<u64>,
    skips: Vec<u64>,
    /// The rows' own, if they have any.
    times: Times,
    first_time: Option<String>,
    rate: Option<f64>,
    /// The least and greatest value of each channel, block after block.
    extremes: Vec<[f64; 2]>,
    /// The greatest magnitude of any value, in sound.
    pub peak: f64,
    pub spectrogram: Spectrogram,
    labelled_rows: u64,
    subfolders: Subfolders,
    /// The channels that may hold classes rather than measurements.
    suspects: Vec<String>,
    pub passed: Vec<String>,
    /// The rows are pictures in no order, so marks are no ranges.
    pub is_gallery: bool,
    pub rows_stand_alone: bool,
    notices: Vec<String>,
}

impl Contents {
    /// A file of a study is held to the features of the stream that it is `like`.
    pub(super) fn read(
        path: &Path,
        options: &Options,
        like: Option<&Checkpoint>,
        progress: &AtomicU64,
    ) -> Result<Self, Problem> {
        let explain = |error| Problem::of(&error, path);
        let source = match like {
            Some(like) => StudyFile::unmarked(path).open(options, like, false),
            None => Source::open(vec![Input::path(path)], options, None),
        };
        let mut source = source.map_err(explain)?;
        let (mut read, mut batch) =
            (Self { width: source.stream().width(), ..Self::default() }, Batch::default());
        if read.width > limits::WIDTH {
            return Err(Problem::plain(format_args!(
                "a row has more than the limit of {} values",
                limits::WIDTH
            )));
        }
        let stream = source.stream_mut();
        read.times = Times::new(stream.sound_rate().or(stream.rate()));
        // Pictures may be read as a table, which cannot mask a missing value.
        let has_pictures = stream.rows_stand_alone() || stream.passed_columns().any(|name| name == THUMBNAIL);
        if options.missing == Missing::Mask && has_pictures {
            stream.set_missing(Missing::Last);
        }
        while source.read(&mut batch).map_err(explain)? {
            read.table.push(&batch).map_err(explain)?;
            batch.rows().for_each(|row| read.note(row));
            batch.rows().filter(|_| has_pictures).for_each(|row| read.subfolders.note(row));
            // Rows of plain sound carry on the times and the lines of those before.
            if source.stream().sound_rate().is_some() && read.times.are_even(read.rows) {
                read.read_sound(&mut source, progress).map_err(Problem::plain)?;
            }
            progress.store(read.rows, Ordering::Relaxed);
            if read.bytes() > limits::RECORDING_BYTES {
                let limit = limits::RECORDING_BYTES >> 30;
                return Err(Problem::plain(format_args!(
                    "its rows take more than the limit of {limit} GiB of memory; split it, or leave columns out"
                )));
            }
        }
        if read.table.is_empty() {
            return Err(Problem::plain("it has no rows"));
        }
        let stream = source.stream_mut();
        // The page has its own ways of listing the columns and of asking for labels.
        let notices = stream.take_notices();
        let is_widened = notices.iter().any(|notice| notice.options().any(|name| name == "series"));
        let notices = notices
            .into_iter()
            .filter(|notice| !notice.is_routine() && !notice.options().any(|name| name == "labels"));
        read.notices = notices.map(|notice| worded(&notice, path)).collect();
        read.names = stream.feature_names().unwrap_or_default();
        read.sound_rate = stream.sound_rate();
        read.origin = Origin::new("", Some(path), stream);
        if read.sound_rate.is_some() {
            read.peak = read.extremes.as_flattened().iter().fold(0.0, |peak, value| value.abs().max(peak));
        }
        read.passed = stream.passed_columns().map(String::from).collect();
        (read.rate, read.checkpoint) = (stream.rate(), stream.checkpoint().clone());
        read.is_gallery = read.has_thumbnails() && read.seconds(0).is_none();
        read.rows_stand_alone = read.is_gallery || stream.rows_stand_alone();
        read.pictures = read.list_pictures();
        read.origins = match std::mem::take(&mut read.origins).finish() {
            _ if read.is_video() => Origins::by_time(read.times.all()),
            Some(lines) if is_widened => lines.with_all_series(path, options).unwrap_or(lines),
            Some(lines) => lines,
            None if is_widened => Origins::by_time(read.times.all()),
            None => Origins::by_count(read.rows, options.newest_first),
        };
        let table = &read.table;
        let column = |channel| (0..table.len()).map(move |place| table.value(place, channel));
        let is_suspect = |channel| read.sound_rate.is_none() && looks_like_classes(column(channel));
        let suspects = read.names.iter().enumerate().filter(|&(channel, _)| is_suspect(channel));
        read.suspects = suspects.map(|(_, name)| name.clone()).collect();
        Ok(read)
    }

    /// Takes in as much plain sound as comes next. Fresh memory is as slow to touch as the file is to
    /// decode, so another thread fills the table.
    fn read_sound(&mut self, source: &mut Source, progress: &AtomicU64) -> std::io::Result<()> {
        let mut table = std::mem::take(&mut self.table);
        let outcome = thread::scope(|scope| {
            let ((send, blocks), table) = (mpsc::sync_channel::<Samples>(WAITING_BLOCKS), &mut table);
            thread::Builder::new().spawn_scoped(scope, move || {
                // Past the limit, the sender finds nobody there, and the caller refuses the file.
                while let Some(samples) =
                    blocks.recv().ok().filter(|_| table.bytes() <= limits::RECORDING_BYTES)
                {
                    table.push_samples(&samples);
                }
            })?;
            while let Some(samples) = source.take_samples() {
                self.note_samples(&samples);
                progress.store(self.rows, Ordering::Relaxed);
                if send.send(samples.into_owned()).is_err() {
                    break;
                }
            }
            Ok(())
        });
        self.table = table;
        outcome
    }

    /// What [`Self::note`] would do for each of these rows.
    fn note_samples(&mut self, samples: &Samples) {
        let (rows, width, mut values) = (samples.rows(), self.width, samples.values());
        self.origins.push_run(rows.start as i64, self.rows..self.rows + (rows.end - rows.start));
        while !values.is_empty() {
            let count = ((BLOCK - self.rows % BLOCK) as usize).min(values.len() / width);
            let part;
            (part, values) = values.split_at(count * width);
            for (channel, [low, high]) in self.open_block().iter_mut().enumerate() {
                // No sample is NaN, so plain comparisons do, which are far quicker than `min` and `max`.
                let (mut least, mut greatest) = (part[channel], part[channel]);
                for row in part.chunks_exact(width) {
                    least = if row[channel] < least { row[channel] } else { least };
                    greatest = if row[channel] > greatest { row[channel] } else { greatest };
                }
                (*low, *high) = (low.min(least), high.max(greatest));
            }
            self.rows += count as u64;
        }
        self.times.go_on_evenly(self.rows);
    }

    /// The extremes of the block that the next row is in.
    fn open_block(&mut self) -> &mut [[f64; 2]] {
        let block = (self.rows / BLOCK) as usize * self.width;
        self.extremes.resize(block + self.width, [f64::NAN; 2]);
        &mut self.extremes[block..]
    }

    fn note(&mut self, row: Row) {
        let block = self.open_block();
        match row.features() {
            Some(values) => (block.iter_mut().zip(values))
                .for_each(|([low, high], &value)| (*low, *high) = (low.min(value), high.max(value))),
            None => {
                self.skips.push(self.rows - self.skipped.len() as u64);
                self.skipped.push(self.rows);
            }
        }
        if let Some(seconds) = row.seconds() {
            self.times.push(self.rows, seconds);
            self.first_time.get_or_insert_with(|| row.time().map_or_else(|| seconds.to_string(), Into::into));
        }
        self.labelled_rows += u64::from(row.label().is_some());
        self.origins.push(line_of(row), self.rows);
        self.rows += 1;
    }

    pub(super) fn bytes(&self) -> usize {
        self.table.bytes()
            + self.times.bytes()
            + size_of_val(&self.extremes[..])
            + 2 * size_of_val(&self.skipped[..])
            + self.origins.bytes()
    }

    /// The places of those of `rows` that have features.
    pub(super) fn places(&self, rows: Range<u64>) -> Range<usize> {
        let place =
            |row: u64| row.min(self.rows) as usize - self.skipped.partition_point(|&skipped| skipped < row);
        place(rows.start)..place(rows.end)
    }

    /// The rows from the first of some places to the last.
    pub(super) fn rows_at(&self, places: Range<usize>) -> Range<u64> {
        let row = |place: usize| (place + self.skips.partition_point(|&next| next <= place as u64)) as u64;
        row(places.start)..row(places.end.saturating_sub(1)) + 1
    }

    /// Fills `out` with a channel's values from row `first` on, and with `absent` where there is no such row.
    pub(super) fn copy_channel(&self, channel: usize, first: i64, absent: f32, out: &mut [f32]) {
        out.fill(absent);
        let [mut row, end] =
            [first, first + out.len() as i64].map(|row| row.clamp(0, self.rows as i64) as u64);
        let skipped = &self.skipped[self.skipped.partition_point(|&skipped| skipped < row)..];
        for stop in skipped.iter().copied().take_while(|&skipped| skipped < end).chain([end]) {
            if row < stop {
                let out = &mut out[(row as i64 - first) as usize..];
                self.table.copy_column(self.places(row..stop), channel, out);
            }
            row = stop + 1;
        }
    }

    /// The rows of an event, whose ends are places.
    pub(super) fn rows_of(&self, event: &Event) -> Range<u64> {
        self.rows_at(event.start as usize..event.end.unwrap_or(event.start) as usize + 1)
    }

    pub(super) fn seconds(&self, row: u64) -> Option<f64> {
        match self.first_time {
            Some(_) => self.times.get(row),
            None => self.rate.map(|rate| row as f64 / rate),
        }
    }

    pub(super) fn outline(&self) -> Value {
        json!({
            "rows": self.rows,
            "width": self.width,
            "features": self.names,
            "passed": self.passed,
            "suspects": self.suspects,
            "label_column": self.checkpoint.label_column(),
            "labelled_rows": self.labelled_rows,
            "subfolders": self.subfolders,
            "numbering": self.origins.digest(),
            "first_time": self.first_time,
            "rate": self.rate,
            "timeline": self.timeline(),
            "sound_rate": self.sound_rate,
            "has_thumbnails": self.has_thumbnails(),
            "is_gallery": self.is_gallery,
            "notices": self.notices,
        })
    }

    pub(super) fn view(&self, scope: &Scope) -> Result<View> {
        let mut view = View::new(scope, self.width)?;
        let rows = view.within(0..self.rows);
        for row in rows.clone().step_by(view.step as usize) {
            let bucket = view.bucket(row);
            view.seconds[bucket] = self.seconds(row).unwrap_or(f64::NAN);
        }
        if view.step >= BLOCK {
            for row in rows.step_by(BLOCK as usize) {
                let block = &self.extremes[(row / BLOCK) as usize * self.width..];
                view.widen(view.bucket(row), |channel| block[channel]);
            }
        } else {
            for (row, place) in rows.filter_map(|row| Some((row, self.places(row..row + 1).next()?))) {
                view.widen(view.bucket(row), |channel| [self.table.value(place, channel); 2]);
            }
        }
        Ok(view)
    }
}
