//! One stream's file: its name, a base that holds its whole state, and the commits since.
//!
//! Each of those is a frame:
//!
//! | bytes | content |
//! |---|---|
//! | 4 | length of the payload |
//! | 4 | CRC-32 of the payload |
//! | 4 | CRC-32 of the frame's offset in the file (8 bytes) and the two fields above |
//! | length | the payload: UTF-8 for the name, and one of the [`records`](super::records) otherwise |
//!
//! Numbers are little-endian. A commit is synced before the next is written, so a crash can tear only
//! the last one, which nobody was told had succeeded. A new base goes to a draft that replaces the file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::cuts::{self, Cut};
use super::records::{Base, Entry};
use super::{DRAFT, is_damage, sync_name};
use crate::limits;

const HEADER: usize = 12;
/// Commits may outgrow the base by this factor, or reach the floor, before a new base is due.
const GROWTH: u64 = 3;
const GROWTH_FLOOR: u64 = 256 << 10;

pub(crate) struct Journal {
    path: PathBuf,
    name: String,
    base_end: u64,
    end: u64,
    /// Whether a power cut is known to leave `path` naming this file, and not the one before it.
    is_name_synced: bool,
    cuts: Vec<Cut>,
}

impl Journal {
    pub(crate) fn create(path: PathBuf, name: String, base: &Base) -> io::Result<Self> {
        let mut journal = Self { path, name, base_end: 0, end: 0, is_name_synced: false, cuts: Vec::new() };
        journal.rebase(base).inspect_err(|_| _ = fs::remove_file(&journal.path))?;
        Ok(journal)
    }

    /// The stream's name, without reading the rest.
    pub(super) fn name(path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        File::open(path)?.take((HEADER + limits::NAME_BYTES) as u64).read_to_end(&mut bytes)?;
        read_name(&bytes).ok_or_else(|| damaged(path, 0))
    }

    /// Reads all that was committed, and moves what follows it to a file of its own.
    pub(crate) fn open(path: &Path) -> io::Result<(Self, Base, Vec<Entry>)> {
        let bytes = fs::read(path).map_err(|error| unreadable(path, error))?;
        let name = read_name(&bytes).ok_or_else(|| damaged(path, 0))?;
        let base_start = HEADER + name.len();
        let base = payload(&bytes, base_start).ok_or_else(|| damaged(path, base_start))?;
        let base_end = base_start + HEADER + base.len();

        let (mut entries, mut end) = (Vec::new(), base_end);
        while let Some(commit) = payload(&bytes, end) {
            entries.append(&mut decode(commit, path)?);
            end += HEADER + commit.len();
        }
        if (end + 1..bytes.len()).any(|later| payload(&bytes, later).is_some()) {
            return Err(damaged(path, end));
        }
        let base = decode(base, path)?;

        if end < bytes.len() {
            let Cut { file, bytes } = cuts::keep(path, &bytes[end..])?;
            tracing::warn!(stream = name, file, bytes, "cut off the journal's unreadable end, and kept it");
        }
        // A process that was killed may have written what it never synced.
        let file = File::options().write(true).open(path).map_err(|error| unreadable(path, error))?;
        file.set_len(end as u64)?;
        file.sync_data()?;
        sync_name(path)?;
        let (base_end, end) = (base_end as u64, end as u64);
        Ok((
            Self { path: path.into(), name, base_end, end, is_name_synced: true, cuts: cuts::list(path) },
            base,
            entries,
        ))
    }

    /// Adds `entries`, all or none, and waits until the disk has them.
    pub(crate) fn commit(&mut self, entries: &[Entry]) -> io::Result<()> {
        let frame = frame(self.end, |frame| encode(entries, frame))?;
        self.sync_name()?;
        let mut file = File::options().write(true).open(&self.path)?;
        file.seek(SeekFrom::Start(self.end))?;
        if let Err(error) = file.write_all(&frame).and_then(|()| file.sync_data()) {
            _ = file.set_len(self.end);
            return Err(error);
        }
        self.end += frame.len() as u64;
        Ok(())
    }

    pub(crate) fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.end
    }

    pub(crate) fn has_commits(&self) -> bool {
        self.end > self.base_end
    }

    pub(crate) fn is_overgrown(&self) -> bool {
        self.end - self.base_end > (GROWTH * self.base_end).max(GROWTH_FLOOR)
    }

    /// Replaces everything with `base`.
    pub(crate) fn rebase(&mut self, base: &Base) -> io::Result<()> {
        let head = frame(0, |frame| Ok([&frame, self.name.as_bytes()].concat()))?;
        let body = frame(head.len() as u64, |frame| encode(base, frame))?;
        let draft = self.path.with_extension(DRAFT);
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&head)?;
            file.write_all(&body)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().inspect_err(|_| _ = fs::remove_file(&draft))?;
        self.base_end = (head.len() + body.len()) as u64;
        (self.end, self.is_name_synced) = (self.base_end, false);
        self.sync_name()
    }

    pub(crate) fn remove(path: &Path) -> io::Result<()> {
        // A later stream may get the same number.
        cuts::remove(path)?;
        if path.symlink_metadata().is_ok() {
            fs::remove_file(path)?;
        }
        sync_name(path)
    }

    fn sync_name(&mut self) -> io::Result<()> {
        if !self.is_name_synced {
            sync_name(&self.path)?;
            self.is_name_synced = true;
        }
        Ok(())
    }
}

/// The frame to write at `offset`. `fill` appends the payload to the room left for the header.
fn frame(offset: u64, fill: impl FnOnce(Vec<u8>) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
    let mut frame = fill(vec![0; HEADER])?;
    let (header, payload) = frame.split_at_mut(HEADER);
    header[..4].copy_from_slice(&u32::try_from(payload.len()).map_err(io::Error::other)?.to_le_bytes());
    header[4..8].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let sum = header_sum(offset, &header[..8]);
    header[8..].copy_from_slice(&sum);
    Ok(frame)
}

/// The payload of the frame at `offset`, if a sound one is there.
fn payload(bytes: &[u8], offset: usize) -> Option<&[u8]> {
    let (header, rest) = bytes.get(offset..)?.split_first_chunk::<HEADER>()?;
    let payload = rest.get(..u32::from_le_bytes(*header.first_chunk()?) as usize)?;
    let is_sound = header[8..] == header_sum(offset as u64, &header[..8])
        && header[4..8] == crc32fast::hash(payload).to_le_bytes();
    is_sound.then_some(payload)
}

fn header_sum(offset: u64, fields: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&offset.to_le_bytes());
    sum.update(fields);
    sum.finalize().to_le_bytes()
}

fn read_name(bytes: &[u8]) -> Option<String> {
    String::from_utf8(payload(bytes, 0)?.into()).ok()
}

fn encode(record: &(impl serde::Serialize + ?Sized), frame: Vec<u8>) -> io::Result<Vec<u8>> {
    postcard::to_extend(record, frame).map_err(io::Error::other)
}

/// The checksum has passed, so a record that cannot be read is of a kind added later.
fn decode<T: serde::de::DeserializeOwned>(payload: &[u8], path: &Path) -> io::Result<T> {
    let newer = |_| invalid(format!("{} is from a newer starmesh; upgrade to open it", path.display()));
    postcard::from_bytes(payload).map_err(newer)
}

fn damaged(path: &Path, offset: usize) -> io::Error {
    invalid(format!("{} is damaged at byte {offset}; restore it from a backup, or remove it", path.display()))
}

/// Names the journal in an error that will not pass.
pub(super) fn unreadable(path: &Path, error: io::Error) -> io::Error {
    if !is_damage(&error) || error.kind() == io::ErrorKind::InvalidData {
        return error;
    }
    invalid(format!("{} cannot be opened: {error}; restore it from a backup, or remove it", path.display()))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A journal with three commits, and where each ends.
    fn sample(folder: &Path) -> (PathBuf, Vec<usize>) {
        let path = folder.join("1.journal");
        let mut journal = Journal::create(path.clone(), "a/b".into(), &Base::V1(Default::default())).unwrap();
        let mut ends = vec![journal.end as usize];
        for row in 0..3 {
            let label = || Entry::Label { first: row, last: row, class: "walk".into() };
            journal.commit(&[label(), label()]).unwrap();
            ends.push(journal.end as usize);
        }
        (path, ends)
    }

    #[test]
    fn a_file_cut_or_zeroed_anywhere_keeps_its_whole_commits_and_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let (path, ends) = sample(folder.path());
        let bytes = fs::read(&path).unwrap();
        for (cut, zeros) in (ends[0]..=bytes.len()).flat_map(|cut| [(cut, 0), (cut, 100)]) {
            fs::write(&path, [&bytes[..cut], &vec![0; zeros]].concat()).unwrap();
            let whole = ends[1..].iter().filter(|&&end| end <= cut).count();
            let (mut journal, _, entries) = Journal::open(&path).unwrap();
            assert_eq!(entries.len(), 2 * whole);
            let kept = journal.cuts.iter().map(|cut| fs::read(folder.path().join(&cut.file)).unwrap());
            let parts: Vec<_> = [fs::read(&path).unwrap()].into_iter().chain(kept).collect();
            assert_eq!(parts.concat(), [&bytes[..cut], &vec![0; zeros]].concat());
            cuts::remove(&path).unwrap();
            journal.commit(&[Entry::Label { first: 9, last: 9, class: "run".into() }]).unwrap();
            assert_eq!(Journal::open(&path).unwrap().2.len(), 2 * whole + 1);
        }
    }

    #[test]
    fn a_flipped_byte_before_the_last_commit_is_reported_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (path, ends) = sample(folder.path());
        let sound = fs::read(&path).unwrap();
        for at in 0..ends[2] {
            let mut bytes = sound.clone();
            bytes[at] ^= 0x10;
            fs::write(&path, &bytes).unwrap();
            assert!(Journal::open(&path).err().unwrap().to_string().contains("damaged"), "byte {at}");
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }
}
