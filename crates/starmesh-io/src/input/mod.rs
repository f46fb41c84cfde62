//! Where bytes come from.

pub(crate) mod parts;
pub(crate) mod programs;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// One file, folder or pipe of a stream.
pub struct Input {
    pub(crate) name: String,
    origin: Origin,
    /// Columns that the folders above a data set's part stand for.
    pub(crate) constants: Vec<(String, String)>,
}

enum Origin {
    Path(PathBuf),
    Memory(Memory),
    Stream(Box<dyn Read + Send>),
    Camera(String),
}

#[derive(Clone)]
struct Memory(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl Input {
    /// A file or folder. `-` is standard input.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        if path == Path::new("-") {
            return Self::stream("standard input", io::stdin());
        }
        Self { name: path.display().to_string(), origin: Origin::Path(path), constants: Vec::new() }
    }

    /// Bytes that are read once, as from a pipe. Messages call them `name`.
    pub fn stream(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), origin: Origin::Stream(Box::new(bytes)), constants: Vec::new() }
    }

    /// A whole file that is in memory. As in any file, later rows settle what the first leaves in doubt.
    pub fn bytes(name: impl Into<String>, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), origin: Origin::Memory(Memory(Arc::new(bytes))), constants: Vec::new() }
    }

    /// A camera by its device, such as `/dev/video0`, or a stream of video by its address, such as `rtsp://host/live`.
    pub fn camera(source: impl Into<String>) -> Self {
        let source = source.into();
        Self { name: without_secrets(&source), origin: Origin::Camera(source), constants: Vec::new() }
    }

    pub(crate) fn as_camera(&self) -> Option<&str> {
        if let Origin::Camera(source) = &self.origin { Some(source) } else { None }
    }

    /// The same bytes for a second reading, unless they can be read only once.
    pub(crate) fn again(&self) -> Option<Self> {
        let origin = match &self.origin {
            Origin::Memory(bytes) => Origin::Memory(bytes.clone()),
            _ => Origin::Path(self.as_file()?.to_owned()),
        };
        Some(Self { name: self.name.clone(), origin, constants: Vec::new() })
    }

    /// As [`Self::again`], but of a folder or a record's name too, and with the columns that its path stands for.
    pub(crate) fn twin(&self) -> Option<Self> {
        let is_pipe = |path: &&Path| path.exists() && !path.is_dir();
        let twin = self.again().or_else(|| self.as_path().filter(|path| !is_pipe(path)).map(Self::path))?;
        Some(Self { constants: self.constants.clone(), ..twin })
    }

    /// Whether it is all there already, and so can be looked ahead in.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.origin, Origin::Memory(_)) || self.as_file().is_some()
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) => Some(path),
            Origin::Memory(_) | Origin::Stream(_) | Origin::Camera(_) => None,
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
            Origin::Memory(bytes) => Box::new(io::Cursor::new(bytes)),
            Origin::Stream(stream) => stream,
            Origin::Camera(_) => return Err(Error::usage("a camera cannot be read here")),
        };
        let mut bytes = BufReader::new(Counted { raw, progress: progress.clone() });
        // No text starts with gzip's first byte, so a slow pipe need not be awaited for the second.
        Ok(match bytes.fill_buf()?.first() {
            Some(0x1f) => Box::new(BufReader::new(MultiGzDecoder::new(bytes))),
            _ => Box::new(bytes),
        })
    }
}

/// An address without its password and its query, which messages must not repeat.
fn without_secrets(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.to_owned() };
    let rest = rest.rsplit('@').next().unwrap_or(rest);
    format!("{scheme}://{}", rest.split('?').next().unwrap_or(rest))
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
