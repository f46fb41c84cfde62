//! Files that appear under their names whole, or not at all.
//!
//! Until then a file `NAME` is `.NAME.draft`, under a lock. The system holds that, so it ends with the process,
//! and the next writer takes over what a kill left.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Leaves room for a dot and a suffix in the 255 bytes that file systems allow.
const NAME_CHARS: usize = 56;

/// A file that is being written. Unless it is [finished](Self::finish), what was there stays.
#[derive(Debug)]
pub struct Draft {
    out: BufWriter<File>,
    /// Its own path, and its final one. A pipe or a device is written as it is.
    paths: Option<[PathBuf; 2]>,
}

impl Draft {
    /// Waits for any other writer of the file.
    pub fn new(path: &Path) -> io::Result<Self> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file())
            || path.starts_with("/dev") && !path.starts_with("/dev/shm")
        {
            return Ok(Self { out: BufWriter::new(File::create(path)?), paths: None });
        }
        // Following a link keeps it from being replaced by a plain file.
        let path = destination(path)?;
        let own = beside(&path, "draft");
        let draft = Self { out: BufWriter::new(open_locked(&own, File::lock)?), paths: Some([own, path]) };
        draft.out.get_ref().set_len(0)?;
        old.map(|old| draft.out.get_ref().set_permissions(old.permissions())).transpose()?;
        Ok(draft)
    }

    /// Waits until the disk has what was written.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.out.flush().and_then(|()| self.out.get_ref().sync_all())
    }

    /// Gives it its name.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()?;
        self.paths.as_ref().map(|[own, path]| fs::rename(own, path)).transpose()?;
        self.paths = None;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.paths.iter().for_each(|[own, _]| _ = fs::remove_file(own));
    }
}

/// The file that writing to `path` reaches through any links, whether or not it has been made.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => {
            match path.read_link() {
                Ok(target) => destination(&folder.join(target)),
                Err(_) => Ok(folder.canonicalize()?.join(name)),
            }
        }
        (outcome, _) => outcome,
    }
}

pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.char_indices().nth(NAME_CHARS) {
        None => path.with_file_name(format!(".{name}.{suffix}")),
        Some((cut, _)) => {
            path.with_file_name(format!(".{}{:08x}.{suffix}", &name[..cut], crc32fast::hash(name.as_bytes())))
        }
    }
}

/// Opens or makes a file, and locks it. Its last holder may rename or remove it meanwhile.
pub(crate) fn open_locked(path: &Path, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<File> {
    loop {
        if path.is_symlink() {
            return Err(io::Error::other(format!("{} is a link; remove it", path.display())));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        match lock(&file) {
            // Some network file systems have no locks.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => return Ok(file),
            outcome => outcome?,
        }
        if is_named(&file, path)? {
            return Ok(file);
        }
    }
}

#[cfg(unix)]
pub(crate) fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    let open = file.metadata()?;
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        named => named.map(|named| (named.dev(), named.ino()) == (open.dev(), open.ino())),
    }
}

#[cfg(not(unix))]
pub(crate) fn is_named(_: &File, path: &Path) -> io::Result<bool> {
    path.try_exists()
}
