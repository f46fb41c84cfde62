//! The video beside a recording. `video.json`, in the recording's folder, says which it is.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use starmesh_driver::StateFile;
use starmesh_io::Format;

use crate::recording::Recording;
use crate::recording::draft::Draft;
use crate::recording::files::{FILES, sync};
use crate::refusal::{Refusal, Result};

const RECORD: &str = "video.json";
const UPLOADED: &str = "video";
/// Of several videos with one name, these are taken first, since browsers play them.
const PLAYABLE: [&str; 5] = ["mp4", "webm", "m4v", "mov", "mkv"];
/// What trackers put after a video's name, to name their table of it.
const TRACKERS: [&str; 3] = ["DLC_", "DLC-", "DeepCut_"];
/// In seconds. It leaves a double its microseconds.
const LONGEST_OFFSET: f64 = 1e9;

/// It is stored, so its fields never change. A video that the user has removed is stored as `null`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Video {
    pub name: String,
    /// Where it lies on this machine, unless it was uploaded.
    pub path: Option<PathBuf>,
    /// Its time at the recording's first row, in seconds.
    pub offset: f64,
}

impl Recording {
    pub(crate) fn video(&self) -> Option<Video> {
        self.video_record().flatten()
    }

    /// Where the bytes of its `video` are, or were.
    pub(crate) fn video_file(&self, video: &Video) -> PathBuf {
        video.path.clone().unwrap_or_else(|| self.folder.join(UPLOADED))
    }

    /// Shows a video of this machine beside it. The file is not copied.
    pub(crate) fn attach_video(&self, path: &Path) -> Result {
        let refuse =
            |cause: &dyn std::fmt::Display| Refusal::invalid(format_args!("{}: {cause}", path.display()));
        let whole = path.canonicalize().map_err(|error| refuse(&error))?;
        if !is_video(path) || !whole.is_file() {
            return Err(refuse(&"this is not a video file, such as NAME.mp4"));
        } else if whole.to_str().is_none() {
            return Err(refuse(&"its path is not UTF-8; rename it"));
        }
        File::open(&whole).map_err(|error| refuse(&error))?;
        let _stored = self.hold()?;
        self.replace_video(&path.file_name().unwrap_or_default().to_string_lossy(), Some(whole))
    }

    /// Attaches the video beside the `file` that it was made of, unless it has one, or the user removed that.
    pub(crate) fn find_video(&self, file: &Path) -> Result {
        let is_settled = |record: Option<Video>| {
            // A video that no browser plays is converted, and the new file lies beside the old.
            record.is_none_or(|video| self.video_file(&video).is_file() && rank(video.name.as_ref()).is_ok())
        };
        if !self.video_record().is_some_and(is_settled)
            && let Some(Err(refusal)) = video_beside(file).map(|video| self.attach_video(&video))
        {
            // Nobody asked for it, so the recording opens without.
            tracing::warn!("{}", refusal.message);
        }
        Ok(())
    }

    /// Keeps the one file of `draft` as its video.
    pub(crate) fn store_video(&self, mut draft: Draft) -> Result {
        draft.finish()?;
        let (_stored, name) = (self.hold()?, &draft.files[0].name);
        fs::rename(draft.folder().join(FILES).join(name), self.folder.join(UPLOADED))?;
        sync(&[&self.folder]);
        self.replace_video(name, None)
    }

    pub(crate) fn set_video_offset(&self, offset: f64) -> Result {
        if offset.abs() > LONGEST_OFFSET {
            return Err(Refusal::invalid(format_args!("an offset is at most {LONGEST_OFFSET} seconds")));
        }
        let _stored = self.hold()?;
        let video = self.video().ok_or_else(|| Refusal::conflict("the video has been removed"))?;
        self.save_video(Some(Video { offset, ..video }))
    }

    /// Only an uploaded file is deleted.
    pub(crate) fn remove_video(&self) -> Result {
        let _stored = self.hold()?;
        self.save_video(None)
    }

    /// None if it never had a video. A record that cannot be read is as good as none.
    fn video_record(&self) -> Option<Option<Video>> {
        serde_json::from_slice(&fs::read(self.folder.join(RECORD)).ok()?).ok()
    }

    /// A video that was moved or converted keeps its offset.
    fn replace_video(&self, name: &str, path: Option<PathBuf>) -> Result {
        let is_same = |earlier: &Video| Path::new(&earlier.name).file_stem() == Path::new(name).file_stem();
        let offset = self.video().filter(is_same).map_or(0.0, |earlier| earlier.offset);
        self.save_video(Some(Video { name: name.into(), path, offset }))
    }

    fn save_video(&self, video: Option<Video>) -> Result {
        StateFile::replace(&self.folder.join(RECORD), &serde_json::to_vec(&video).map_err(io::Error::from)?)?;
        if video.is_none_or(|video| video.path.is_some()) {
            _ = fs::remove_file(self.folder.join(UPLOADED));
        }
        Ok(())
    }
}

impl Video {
    /// Refuses a `name` that is no video's.
    pub(crate) fn check_name(name: &str) -> Result {
        let refusal = || Refusal::invalid(format_args!("{name:?} is not a video file, such as NAME.mp4"));
        is_video(name.as_ref()).then_some(()).ok_or_else(refusal)
    }
}

fn extension(path: &Path) -> Option<String> {
    path.extension().and_then(OsStr::to_str).map(str::to_lowercase)
}

pub(crate) fn is_video(path: &Path) -> bool {
    Format::of_path(path) == Some(Format::Video)
}

/// Its place among the playable kinds, or an error, which sorts after them all.
fn rank(path: &Path) -> Result<usize, ()> {
    extension(path).and_then(|own| PLAYABLE.iter().position(|&kind| kind == own)).ok_or(())
}

/// The video in the folder of `file` that has its name, or the longest start of it that ends at a dot or a
/// tracker's suffix: `a.mp4` for `a.csv.gz` or `aDLC_resnet50.h5`.
fn video_beside(file: &Path) -> Option<PathBuf> {
    if is_video(file) && rank(file).is_ok() {
        return Some(file.into());
    }
    let file = std::path::absolute(file).ok().filter(|file| file.is_file())?;
    let name = file.file_name()?.to_str()?;
    let fit = |path: PathBuf| {
        let rest = name.strip_prefix(path.file_stem()?.to_str()?)?;
        // `a.1.csv` is not of `a.mp4`, but of `a.1.mp4`.
        let is_extension = rest.strip_prefix('.').is_some_and(|rest| !rest.starts_with(char::is_numeric));
        let fits = is_extension || TRACKERS.iter().any(|tracker| rest.starts_with(tracker));
        (fits && is_video(&path) && path.is_file()).then(|| (rest.len(), rank(&path), path))
    };
    let beside = file.parent()?.read_dir().ok()?.flatten();
    beside.filter_map(|entry| fit(entry.path())).min().map(|(.., path)| path)
}
