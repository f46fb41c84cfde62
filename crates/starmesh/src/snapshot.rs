//! The snapshot format: a checksummed container of models, each a list of tagged, versioned sections.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | `STARMESH` |
//! | 4 | format version |
//! | 8 | length of the body |
//! | 4 | CRC-32 of the version and the length |
//! | length | the [`Container`], in postcard |
//! | 4 | CRC-32 of the body |
//!
//! Numbers are little-endian. The header keeps this layout in every version.

use std::io::{self, BufWriter, Seek, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Result, SnapshotError};

const MAGIC: &[u8; 8] = b"STARMESH";
const VERSION: u32 = 1;
const HEADER_LEN: usize = 24;

/// A type that is written to snapshots, kept apart from the working types.
///
/// Once released, its fields never change. A new layout is a new type with the same tag and a higher
/// version, and the old type stays, to be read and converted.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const TAG: &'static str;
    const VERSION: u32;

    fn invalid() -> SnapshotError {
        SnapshotError::Invalid { section: Self::TAG }
    }
}

#[derive(Serialize, Deserialize)]
struct Section {
    tag: String,
    version: u32,
    bytes: ByteBuf,
}

/// One model's state.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sections(Vec<Section>);

impl Sections {
    pub(crate) fn put<T: Stored>(&mut self, value: &T) {
        self.0.push(Section {
            tag: T::TAG.into(),
            version: T::VERSION,
            bytes: encode(value, Vec::new()).into(),
        });
    }

    /// Removes and reads a section, if there is one.
    pub(crate) fn take_optional<T: Stored>(&mut self) -> Result<Option<T>, SnapshotError> {
        let Some(at) = self.0.iter().position(|section| section.tag == T::TAG) else { return Ok(None) };
        let Section { version, bytes, .. } = self.0.remove(at);
        if version > T::VERSION {
            return Err(SnapshotError::Newer { what: format!("{} section {version}", T::TAG) });
        }
        postcard::from_bytes(&bytes).map(Some).map_err(|_| T::invalid())
    }

    /// The version of the section with this tag, so that an old one can be read as its own type.
    pub(crate) fn version_of(&self, tag: &str) -> Option<u32> {
        self.0.iter().find(|section| section.tag == tag).map(|section| section.version)
    }

    /// [`take_optional`](Self::take_optional) for a section that may still have its `Old` layout.
    pub(crate) fn take_converted<Old: Stored + Into<T>, T: Stored>(
        &mut self,
    ) -> Result<Option<T>, SnapshotError> {
        if self.version_of(Old::TAG) == Some(Old::VERSION) {
            return Ok(self.take_optional::<Old>()?.map(Old::into));
        }
        self.take_optional()
    }

    pub(crate) fn take<T: Stored>(&mut self) -> Result<T, SnapshotError> {
        self.take_optional()?.ok_or_else(T::invalid)
    }

    /// Refuses a section that nothing has read: going on without it would lose state.
    pub(crate) fn finish(self) -> Result<(), SnapshotError> {
        match self.0.first() {
            Some(unread) => Err(SnapshotError::Newer { what: format!("a section named {:?}", unread.tag) }),
            None => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Container<Keyed = Vec<(String, Sections)>> {
    /// The only model, or the one that new keys start from.
    pub(crate) model: Sections,
    pub(crate) keyed: Option<Keyed>,
}

impl<Keyed: Serialize> Container<Keyed> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.write_over(Vec::new())
    }

    /// Writes into an empty vector, which may have room set aside.
    pub(crate) fn write_over(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.resize(HEADER_LEN, 0);
        bytes = encode(self, bytes);
        let (start, body) = bytes.split_at_mut(HEADER_LEN);
        start.copy_from_slice(&header(body.len() as u64));
        let sum = checksum(body);
        bytes.extend(sum);
        bytes
    }

    /// Writes the same bytes into an empty file, without holding them.
    pub(crate) fn write_to(&self, mut file: impl Write + Seek) -> io::Result<()> {
        file.write_all(&[0; HEADER_LEN])?;
        let body = BufWriter::with_capacity(1 << 16, Summed { file, sum: crc32fast::Hasher::new() });
        let Summed { mut file, sum } = postcard::to_io(self, body).map_err(io::Error::other)?.into_inner()?;
        let length = file.stream_position()? - HEADER_LEN as u64;
        file.write_all(&sum.finalize().to_le_bytes())?;
        file.rewind()?;
        file.write_all(&header(length))
    }
}

fn header(body_length: u64) -> Vec<u8> {
    let fields = [&VERSION.to_le_bytes()[..], &body_length.to_le_bytes()].concat();
    [&MAGIC[..], &fields, &checksum(&fields)].concat()
}

/// A writer that keeps the checksum of what passes.
struct Summed<W> {
    file: W,
    sum: crc32fast::Hasher,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.sum.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Container {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let truncated = SnapshotError::Truncated { found: bytes.len() };
        let has_magic = bytes.iter().zip(MAGIC).all(|(found, expected)| found == expected);
        let Some((header, rest)) = bytes.split_first_chunk::<HEADER_LEN>() else {
            return Err(if has_magic { truncated } else { SnapshotError::Foreign });
        };
        match (has_magic, header[20..] == checksum(&header[8..20])) {
            (true, true) => {}
            (false, false) => return Err(SnapshotError::Foreign),
            _ => return Err(SnapshotError::Damaged),
        }
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let (version, length) = (number(&header[8..12]), number(&header[12..20]));
        if version > VERSION.into() {
            return Err(SnapshotError::Newer { what: format!("format {version}") });
        }
        let whole = rest.split_last_chunk::<4>().filter(|(body, _)| body.len() as u64 >= length);
        let (body, sum) = whole.ok_or(truncated)?;
        if *sum != checksum(body) {
            return Err(SnapshotError::Damaged);
        }
        postcard::from_bytes(body).map_err(|_| SnapshotError::Invalid { section: "container" })
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

fn encode(value: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, start).expect("stored types are plain data, and a vector never fills")
}

/// One check of what was stored, to be used with `?`.
pub(crate) fn require(is_sound: bool) -> Option<()> {
    is_sound.then_some(())
}

/// Copies values over as many others.
pub(crate) fn refill<T: Copy>(place: &mut [T], values: &[T]) -> Option<()> {
    (place.len() == values.len()).then(|| place.copy_from_slice(values))
}
