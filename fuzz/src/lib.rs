//! What every target does with its input.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::LazyLock;

use starmesh_io::{BadRows, Batch, Checkpoint, Format, Input, Options, Source};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Writes a file for a reader that needs a path.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn pipe(bytes: &[u8]) -> Input {
    Input::stream("pipe", Cursor::new(bytes.to_vec()))
}

/// Cuts one input into several files, at each `~~`.
pub fn parts<const N: usize>(mut bytes: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let end = bytes.windows(2).position(|pair| pair == b"~~").unwrap_or(bytes.len());
        let part = &bytes[..end];
        bytes = bytes.get(end + 2..).unwrap_or_default();
        part
    })
}

/// Reads to the end. Any error is fine, but rows must be sound, and nothing may panic or hang.
pub fn drain(input: Input, format: Format, mut options: Options) {
    options.format = Some(format);
    options.bad_rows = BadRows::Skip;
    let Ok(mut source) = Source::open(vec![input], &options, None) else { return };
    let mut batch = Batch::default();
    while let Ok(true) = source.read(&mut batch) {
        assert_eq!(batch.values().len(), batch.usable_rows().count() * source.width());
        assert!(!batch.values().iter().any(|value| value.is_infinite()));
        assert!(batch.rows().all(|row| row.passed().count() == source.passed_columns().count()));
    }
    Checkpoint::from_bytes(&source.checkpoint().to_bytes()).unwrap();
}

/// A snapshot with the length and checksums that its bytes call for, or a fuzzer would never get past them.
pub fn sealed(snapshot: &[u8]) -> Vec<u8> {
    let mut bytes = snapshot.to_vec();
    if let Some((header, rest)) = bytes.split_first_chunk_mut::<24>()
        && let Some((body, sum)) = rest.split_last_chunk_mut::<4>()
    {
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        let header_sum = crc32fast::hash(&header[8..20]);
        header[20..].copy_from_slice(&header_sum.to_le_bytes());
        *sum = crc32fast::hash(body).to_le_bytes();
    }
    bytes
}

/// The same for each frame of a journal.
pub fn reframed(journal: &[u8]) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), journal);
    while let Some((header, after)) = rest.split_first_chunk::<12>() {
        let length = u32::from_le_bytes(*header.first_chunk().unwrap()).min(after.len() as u32);
        let payload;
        (payload, rest) = after.split_at(length as usize);
        let fields = [length, crc32fast::hash(payload)].map(u32::to_le_bytes).concat();
        let sum = crc32fast::hash(&[&(bytes.len() as u64).to_le_bytes()[..], &fields].concat());
        bytes.extend([&fields[..], &sum.to_le_bytes(), payload].concat());
    }
    bytes
}
