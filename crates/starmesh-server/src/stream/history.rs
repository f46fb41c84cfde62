//! A stream's latest rows and answers, in a file of bounded size beside its journal, for the page to draw.
//!
//! The file is a header and a ring of records. Nothing depends on it, so it is not synced, and a failure
//! to write it leaves a gap. Each record has its row's number, by which a stale or missing one is told.
//!
//! | bytes | content |
//! |---|---|
//! | 8, 8, 8 | the header: [`MAGIC`], when the stream was made, and the row of the first record |
//! | 8, 8 | a record: its row plus one, and its time in seconds |
//! | 4, 2, 1, 1 | the CRC-32 of the prediction, the number of classes, the confidence in 255ths, and flags |
//! | 8 each | the features |
//!
//! Numbers are little-endian.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::limits::HISTORY_BYTES;
use crate::store::set_aside;

const MAGIC: [u8; 8] = *b"history1";
const HEADER: usize = 24;
/// The bytes of a record before its features.
const PREFIX: usize = 24;
const CLASS: Range<usize> = 16..20;
const CHUNK_BYTES: usize = 1 << 20;

const HAS_CLASS: u8 = 1;
const IS_GIVEN: u8 = 2;
const STARTS_EVENT: u8 = 4;

#[derive(Clone)]
pub(super) struct History {
    path: PathBuf,
    /// In microseconds from 1970. It tells a stream from an earlier one of the same name.
    pub birth: u64,
    start: u64,
}

/// A row to be kept.
pub(super) struct Entry<'a, V> {
    pub row: u64,
    pub values: V,
    pub seconds: f64,
    pub prediction: Option<&'a str>,
    pub classes: usize,
    pub confidence: f64,
    pub is_given: bool,
    pub starts_event: bool,
}

pub(super) struct Record<'a>(&'a [u8]);

impl Record<'_> {
    fn field<const N: usize>(&self, at: usize) -> [u8; N] {
        self.0[at..at + N].try_into().unwrap_or([0; N])
    }

    pub(super) fn seconds(&self) -> f64 {
        f64::from_le_bytes(self.field(8))
    }

    /// The [`code`] of the prediction.
    pub(super) fn class(&self) -> Option<u32> {
        (self.0[23] & HAS_CLASS != 0).then(|| u32::from_le_bytes(self.field(CLASS.start)))
    }

    /// How many classes the model had.
    pub(super) fn classes(&self) -> usize {
        u16::from_le_bytes(self.field(20)).into()
    }

    pub(super) fn confidence(&self) -> f32 {
        f32::from(self.0[22]) / 255.0
    }

    pub(super) fn is_given(&self) -> bool {
        self.0[23] & IS_GIVEN != 0
    }

    pub(super) fn starts_event(&self) -> bool {
        self.0[23] & STARTS_EVENT != 0
    }

    pub(super) fn value(&self, channel: usize) -> f64 {
        f64::from_le_bytes(self.field(PREFIX + 8 * channel))
    }
}

/// What stands for a class in a record. Unlike the class's number, it outlasts the removal of others.
pub(super) fn code(class: &str) -> u32 {
    crc32fast::hash(class.as_bytes())
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl History {
    /// The history of the stream with this `journal`, if it has one that fits. Any other is set aside.
    pub(super) fn open(journal: &Path, next_row: u64) -> Option<Self> {
        let (path, history) = (Self::path(journal), Self::peek(journal).filter(|own| own.start <= next_row));
        if history.is_none()
            && File::open(&path).and_then(|file| file.metadata()).is_ok_and(|file| file.len() > 0)
        {
            _ = set_aside(&path);
        }
        history
    }

    /// The same for one who does not hold the stream, and so may change nothing.
    pub(super) fn peek(journal: &Path) -> Option<Self> {
        let (path, mut header) = (Self::path(journal), [[0; 8]; 3]);
        File::open(&path).ok()?.read_exact(header.as_flattened_mut()).ok()?;
        let [_, birth, start] = header.map(u64::from_le_bytes);
        (header[0] == MAGIC).then_some(Self { path, birth, start })
    }

    /// An empty history, whose first row will be `start`.
    pub(super) fn start(journal: &Path, start: u64) -> Self {
        let (path, birth) = (Self::path(journal), now().as_micros() as u64);
        _ = fs::write(&path, [MAGIC, birth.to_le_bytes(), start.to_le_bytes()].as_flattened());
        Self { path, birth, start }
    }

    pub(super) fn remove(journal: &Path) {
        _ = fs::remove_file(Self::path(journal));
    }

    pub(super) fn restart(&mut self, next_row: u64) {
        *self = Self::start(&self.path, next_row);
    }

    fn path(journal: &Path) -> PathBuf {
        journal.with_extension("history")
    }

    pub(super) fn file(&self) -> &Path {
        &self.path
    }

    /// How many rows it can keep.
    pub(super) fn capacity(width: usize) -> u64 {
        ((HISTORY_BYTES - HEADER) / size(width)) as u64
    }

    /// The rows that are kept, of a stream whose next is `next_row`.
    pub(super) fn kept(&self, width: usize, next_row: u64) -> Range<u64> {
        self.start.max(next_row.saturating_sub(Self::capacity(width)))..next_row
    }

    /// A failure leaves a gap.
    pub(super) fn append<'a>(
        &self,
        width: usize,
        entries: impl Iterator<Item = Entry<'a, impl Iterator<Item = f64>>>,
    ) {
        if let Err(error) = self.write(width, entries) {
            tracing::debug!(error = error.to_string(), "rows are missing from a history");
        }
    }

    fn write<'a>(
        &self,
        width: usize,
        entries: impl Iterator<Item = Entry<'a, impl Iterator<Item = f64>>>,
    ) -> io::Result<()> {
        let mut file = File::options().write(true).open(&self.path)?;
        let (mut bytes, mut end) = (Vec::new(), 0);
        for entry in entries {
            let offset = self.offset(width, entry.row);
            if offset != end {
                file.write_all(&std::mem::take(&mut bytes))?;
                file.seek(SeekFrom::Start(offset))?;
            }
            end = offset + size(width) as u64;
            let flags = (u8::from(entry.prediction.is_some()) * HAS_CLASS)
                | (u8::from(entry.is_given) * IS_GIVEN)
                | (u8::from(entry.starts_event) * STARTS_EVENT);
            bytes.extend((entry.row + 1).to_le_bytes());
            bytes.extend(entry.seconds.to_le_bytes());
            bytes.extend(entry.prediction.map_or(0, code).to_le_bytes());
            bytes.extend((entry.classes as u16).to_le_bytes());
            bytes.extend([(entry.confidence * 255.0).round() as u8, flags]);
            entry.values.for_each(|value| bytes.extend(value.to_le_bytes()));
        }
        file.write_all(&bytes)
    }

    /// Visits those of `rows` that have a record. They must be among the [kept](Self::kept).
    pub(super) fn read(
        &self,
        width: usize,
        rows: Range<u64>,
        visit: impl FnMut(u64, Record),
    ) -> io::Result<()> {
        self.read_all(width, [rows], visit)
    }

    pub(super) fn read_all(
        &self,
        width: usize,
        ranges: impl IntoIterator<Item = Range<u64>>,
        mut visit: impl FnMut(u64, Record),
    ) -> io::Result<()> {
        self.for_chunks(width, ranges, |first, _, bytes| {
            for (row, record) in (first..).zip(bytes.chunks_exact(size(width)).map(Record)) {
                if u64::from_le_bytes(record.field(0)) == row + 1 {
                    visit(row, record);
                }
            }
            Ok(())
        })
    }

    pub(super) fn rename(&self, width: usize, next_row: u64, class: &str, name: &str) -> io::Result<()> {
        let (old, new) = (code(class).to_le_bytes(), code(name).to_le_bytes());
        let mut file = File::options().write(true).open(&self.path)?;
        self.for_chunks(width, [self.kept(width, next_row)], |_, offset, bytes| {
            let classes = bytes.chunks_exact_mut(size(width)).map(|record| &mut record[CLASS]);
            classes.filter(|class| *class == old).for_each(|class| class.copy_from_slice(&new));
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(bytes)
        })
    }

    /// Gives `visit` the first row, the offset and the bytes of each chunk.
    fn for_chunks(
        &self,
        width: usize,
        ranges: impl IntoIterator<Item = Range<u64>>,
        mut visit: impl FnMut(u64, u64, &mut [u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        for Range { start: mut row, end } in ranges {
            while row < end {
                let until_wrap = Self::capacity(width) - (row - self.start) % Self::capacity(width);
                let count = (end - row).min(until_wrap).min((CHUNK_BYTES / size(width)) as u64);
                let offset = file.seek(SeekFrom::Start(self.offset(width, row)))?;
                bytes.clear();
                (&mut file).take(count * size(width) as u64).read_to_end(&mut bytes)?;
                visit(row, offset, &mut bytes)?;
                row += count;
            }
        }
        Ok(())
    }

    fn offset(&self, width: usize, row: u64) -> u64 {
        HEADER as u64 + row.saturating_sub(self.start) % Self::capacity(width) * size(width) as u64
    }
}

fn size(width: usize) -> usize {
    PREFIX + 8 * width
}
