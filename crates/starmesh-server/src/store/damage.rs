//! What is done with a damaged file of the store: it is named, and never written over.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Makes way for a sound file at `path`, by renaming the one there to `NAME.COUNT.damaged`.
pub(crate) fn set_aside(path: &Path) -> io::Result<()> {
    let numbered = |count: u64| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{count}.damaged"));
        PathBuf::from(name)
    };
    let kept = (1..).map(numbered).find(|kept| kept.symlink_metadata().is_err()).unwrap_or_default();
    fs::rename(path, &kept)?;
    tracing::warn!(file = %path.display(), kept = %kept.display(), "set a damaged file aside");
    Ok(())
}

/// Whether a failure to read lies in the one file, so that waiting is no remedy.
pub(crate) fn is_damage(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    /// A bad sector, for which the standard library has no kind.
    const EIO: i32 = 5;
    matches!(error.kind(), InvalidData | NotFound | PermissionDenied | IsADirectory | NotADirectory)
        || cfg!(unix) && error.raw_os_error() == Some(EIO)
}
