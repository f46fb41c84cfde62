//! The files that a stream has had, known by their rows, so that none is learned twice.

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use crate::message::{counted, message};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Result, SortFew};

/// Older files are forgotten.
const MOST_FILES: usize = 1024;
/// Rows that have changed less often than this may recur by chance, so they count only as a whole file.
const TELLING_CHANGES: u64 = 16;

/// The rows that were read of one file. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    rows: u64,
    /// The checksums of the first row, and of all.
    first: u32,
    all: u32,
}

/// The oldest first. It is stored as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprints(Vec<Fingerprint>);

impl Fingerprints {
    /// With `goes_on`, it is of more rows of the file that came last.
    pub(crate) fn add(&mut self, file: Fingerprint, goes_on: bool) {
        if goes_on {
            self.0.pop();
        } else if self.0.len() >= MOST_FILES {
            self.0.remove(0);
        }
        self.0.push(file);
    }

    /// Fails if a file starts with all the rows of one of these. `reopen` is called only if its `first` row fits.
    pub(crate) fn check(
        &self,
        mut fingerprinter: Fingerprinter,
        first: &Record,
        reopen: impl FnOnce() -> Result<Box<dyn Reader>>,
    ) -> Result<()> {
        let first = fingerprinter.clone().add(first).first;
        let mut alike: Vec<_> = self.0.iter().filter(|file| file.first == first).collect();
        alike.sort_few_by_key(|file| file.rows);
        if alike.is_empty() {
            return Ok(());
        }
        let (mut reader, mut record, mut known) = (reopen()?, Record::default(), None);
        // A fault is left for the real reading to report.
        let mut advance = |fingerprinter: &mut Fingerprinter| loop {
            match reader.read(&mut record, true) {
                Ok(Step::Row) => return Some(fingerprinter.add(&record)),
                Ok(Step::Bad(_)) => {}
                _ => return None,
            }
        };
        for file in alike {
            while fingerprinter.so_far.rows < file.rows && advance(&mut fingerprinter).is_some() {}
            known =
                (fingerprinter.so_far == *file).then_some((file.rows, fingerprinter.is_telling())).or(known);
        }
        let fault = match known {
            Some((rows, _)) if rows == fingerprinter.so_far.rows && advance(&mut fingerprinter).is_none() => {
                message!("the state has already learned this file; leave it out")
            }
            Some((rows, true)) => message!(
                "the state has already learned the first {} of this file; give only those after them",
                counted(rows, "row")
            ),
            _ => return Ok(()),
        };
        Err(Error::data(fault).adding(", or give the state to --from to answer for all its rows again"))
    }
}

/// Makes the fingerprint of a file, row by row.
#[derive(Clone)]
pub(crate) struct Fingerprinter {
    so_far: Fingerprint,
    hasher: Hasher,
    /// The columns that may hold readings, as the time of a sample does not.
    is_reading: Vec<bool>,
    bytes: Vec<u8>,
    readings: u32,
    changes: u64,
}

impl Fingerprinter {
    /// Labels that are `unlabelled` make other rows of the same cells.
    pub(crate) fn new(header: &Header, unlabelled: &[String]) -> Self {
        let mut hasher = Hasher::new();
        unlabelled.iter().for_each(|mark| hasher.update(mark.as_bytes()));
        let is_reading = header.declared.iter().map(|&declared| declared != Declared::Aside).collect();
        Self {
            so_far: Fingerprint::default(),
            hasher,
            is_reading,
            bytes: Vec::new(),
            readings: 0,
            changes: 0,
        }
    }

    pub(crate) fn add(&mut self, record: &Record) -> Fingerprint {
        if !self.is_telling() {
            let readings = record.slots.iter().zip(&self.is_reading).filter(|(_, is_reading)| **is_reading);
            let readings = crc32fast::hash(spell(record, readings.map(|(slot, _)| slot), &mut self.bytes));
            let before = std::mem::replace(&mut self.readings, readings);
            self.changes += u64::from(self.so_far.rows > 0 && before != readings);
        }
        self.hasher.update(spell(record, record.slots.iter(), &mut self.bytes));
        let (rows, all) = (self.so_far.rows + 1, self.hasher.clone().finalize());
        self.so_far = Fingerprint { rows, first: if rows == 1 { all } else { self.so_far.first }, all };
        self.so_far
    }

    /// Whether the rows so far would hardly recur by chance.
    pub(crate) fn is_telling(&self) -> bool {
        self.changes >= TELLING_CHANGES
    }

    /// The fingerprint of a file that has ended, unless it has just one reading, as an idle sensor gives again and again.
    pub(crate) fn of_whole(&self) -> Option<Fingerprint> {
        (self.changes > 0).then_some(self.so_far)
    }
}

/// The cells as bytes. Empty ones add none, since a resumed stream may have more columns than its file.
fn spell<'a>(record: &Record, slots: impl Iterator<Item = &'a Slot>, bytes: &'a mut Vec<u8>) -> &'a [u8] {
    bytes.clear();
    for slot in slots {
        match *slot {
            Slot::Text(start, end) if start == end => continue,
            Slot::Text(start, end) => bytes.extend(&record.text.as_bytes()[start..end]),
            Slot::Number(number) => bytes.extend(number.to_le_bytes()),
            Slot::Vector(start, end) => {
                record.numbers[start..end].iter().for_each(|number| bytes.extend(number.to_le_bytes()))
            }
        }
        bytes.push(b',');
    }
    bytes.push(b'\n');
    bytes
}
