//! Where bytes come from.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::MultiGzDecoder;

use crate::Result;

/// One file, folder or pipe of a stream.
pub struct Input {
    pub(crate) name: String,
    origin: Origin,
    is_in_memory: bool,
}

enum Origin {
    Path(PathBuf),
    Stream(Box<dyn Read + Send>),
}

impl Input {
    /// A file or folder. `-` is standard input.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        if path == Path::new("-") {
            return Self::stream("standard input", io::stdin());
        }
        Self { name: path.display().to_string(), origin: Origin::Path(path), is_in_memory: false }
    }

    /// Bytes that are read once, as from a pipe. Messages call them `name`.
    pub fn stream(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), origin: Origin::Stream(Box::new(bytes)), is_in_memory: false }
    }

    /// A whole file that is in memory. As in any file, later rows settle what the first leaves in doubt.
    pub fn bytes(name: impl Into<String>, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self { is_in_memory: true, ..Self::stream(name, io::Cursor::new(bytes)) }
    }

    /// Whether it is all there already, and so can be looked ahead in.
    pub(crate) fn is_whole(&self) -> bool {
        self.is_in_memory || self.as_file().is_some()
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) => Some(path),
            Origin::Stream(_) => None,
        }
    }

    /// The path of a plain file.
    pub(crate) fn as_file(&self) -> Option<&Path> {
        self.as_path().filter(|path| path.is_file())
    }

    /// The bytes, unzipped if need be.
    pub(crate) fn open(self, progress: &Progress) -> Result<Bytes> {
        let raw: Box<dyn Read + Send> = match self.origin {
            Origin::Path(path) => Box::new(File::open(path)?),
            Origin::Stream(stream) => stream,
        };
        let mut bytes = BufReader::new(Counted { raw, progress: progress.clone() });
        // No text starts with gzip's first byte, so a slow pipe need not be awaited for the second.
        Ok(match bytes.fill_buf()?.first() {
            Some(0x1f) => Box::new(BufReader::new(MultiGzDecoder::new(bytes))),
            _ => Box::new(bytes),
        })
    }
}

pub(crate) type Bytes = Box<dyn BufRead + Send>;

/// A count of the bytes taken from the inputs, shared with the thread that reads them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Progress(Arc<AtomicU64>);

impl Progress {
    pub(crate) fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

struct Counted {
    raw: Box<dyn Read + Send>,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.raw.read(buffer)?;
        self.progress.0.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
