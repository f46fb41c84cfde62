//! The files of a study, each with its key and its marks.

mod file_names;
mod folder;
mod keys;
mod marks;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::labels::{LabelTable, tracks};
use crate::message::message;
use crate::{Checkpoint, Error, Input, Message, Options, Result, SortFew, Source};

/// A file's name, without its folder and its extension.
pub fn key_of(path: &Path) -> String {
    file_names::stem(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).to_owned()
}

/// Many recordings of one kind, each read by itself.
pub struct StudyFiles {
    /// In the order of their keys.
    pub files: Vec<StudyFile>,
    /// The names of the marks' tracks, if there are several and [`Options::all_tracks`] takes them.
    pub tracks: Vec<String>,
    /// What the user should be told of how they were chosen.
    pub notices: Vec<Message>,
}

/// One recording of a study.
pub struct StudyFile {
    key: String,
    path: PathBuf,
    marks: Marks,
}

/// Where a recording's marks are.
enum Marks {
    Nowhere,
    /// In its own column of labels, if it has one.
    Within,
    /// In another file, which may have none for it, or be faulty.
    File(PathBuf, Result<Option<Box<LabelTable>>>),
}

impl StudyFiles {
    /// The study that `paths` are: a folder of recordings, or several files that [`Options::labels`] names. Any other
    /// input is a stream. Files that `is_output` accepts are no part of a folder.
    pub fn find(
        paths: &[PathBuf],
        options: &Options,
        is_output: &dyn Fn(&Path) -> bool,
    ) -> Result<Option<Self>> {
        let Some(listing) = folder::list(paths, options, is_output)? else { return Ok(None) };
        let is_one = listing.is_surely_study || options.labels.as_deref().is_some_and(Path::is_dir);
        // Marks on a pipe could not be read again for a stream.
        let could_be_one = || {
            listing.files.len() > 1
                && options.key.is_none()
                && options.labels.as_deref().is_some_and(Path::is_file)
                && keys::of(&listing.files, options.key_from_name.as_deref()).is_ok()
        };
        if !is_one && !could_be_one() {
            return Ok(None);
        }
        Self::with_marks(listing, options, is_output, is_one)
    }

    /// The same, for a caller who has said that it is a study. So each file may also have its own column of labels.
    pub fn marked(paths: &[PathBuf], options: &Options, is_output: &dyn Fn(&Path) -> bool) -> Result<Self> {
        let refusal = || Error::usage("a study is a folder of recordings, or a list of their files");
        let listing = folder::list(paths, options, is_output)?.ok_or_else(refusal)?;
        Self::with_marks(listing, options, is_output, true)?.ok_or_else(refusal)
    }

    /// There is none if the marks name no files, unless they `must`.
    fn with_marks(
        listing: folder::Listing,
        options: &Options,
        is_output: &dyn Fn(&Path) -> bool,
        must: bool,
    ) -> Result<Option<Self>> {
        let paths: Vec<_> = listing.files.iter().map(|(_, path)| path.as_path()).collect();
        let mut notices = Vec::new();
        let mut marks = match &options.labels {
            None => paths.iter().map(|_| Marks::Within).collect(),
            Some(folder) if folder.is_dir() => {
                marks::in_folder(folder, &paths, options, is_output, &mut notices)?
            }
            Some(file) => match marks::in_table(file, &paths, options, must)? {
                Some(marks) => marks,
                None => return Ok(None),
            },
        };
        let tracks = share_tracks(&mut marks, options, &mut notices)?;
        let mut study = Self { tracks, ..Self::of(listing, marks, options)? };
        study.notices.extend(notices);
        Ok(Some(study))
    }

    /// The recordings that `paths` are, for a model that has been learned already. Their labels are not read.
    pub fn unmarked(paths: &[PathBuf], options: &Options, is_output: &dyn Fn(&Path) -> bool) -> Result<Self> {
        let listing = match (folder::list(paths, options, is_output)?, paths) {
            (Some(listing), _) => listing,
            (None, paths) => folder::Listing::of_names(paths),
        };
        let marks = listing.files.iter().map(|_| Marks::Nowhere).collect();
        Self::of(listing, marks, options)
    }

    fn of(listing: folder::Listing, marks: Vec<Marks>, options: &Options) -> Result<Self> {
        if options.key.is_some() {
            return Err(Error::usage("each file of a study is a key, so --key does not apply"));
        }
        let keys = keys::of(&listing.files, options.key_from_name.as_deref())?;
        let file = |((key, (_, path)), marks)| StudyFile { key, path, marks };
        let mut files: Vec<_> = keys.into_iter().zip(listing.files).zip(marks).map(file).collect();
        files.sort_few_by_key(|file| (crate::input::parts::natural_order(&file.key), file.key.clone()));
        Ok(Self { files, tracks: Vec::new(), notices: listing.notices })
    }
}

/// Finds the tracks in the marks of all files, since two behaviours may overlap in one and not in the next.
fn share_tracks(marks: &mut [Marks], options: &Options, notices: &mut Vec<Message>) -> Result<Vec<String>> {
    let mut tables = Vec::new();
    for marks in marks {
        if let Marks::File(_, Ok(Some(table))) = marks {
            tables.push(table);
        }
    }
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let all: Arc<[_]> =
        tracks::find(&Vec::from_iter(tables.iter().map(|table| table.as_part())), options)?.into();
    notices.extend(tracks::tell(&all, options)?);
    tables.into_iter().for_each(|table| table.tracks = Some(all.clone()));
    Ok(all.iter().filter(|_| all.len() > 1).map(|track| track.name.clone()).collect())
}

impl StudyFile {
    /// One that goes by its name, and whose labels do not count.
    pub fn unmarked(path: &Path) -> Self {
        Self { key: key_of(path), path: path.into(), marks: Marks::Nowhere }
    }

    /// Its path within the folder, or else its name, without the extension.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that has its marks, if that is another.
    pub fn path_of_marks(&self) -> Option<&Path> {
        match &self.marks {
            Marks::File(path, _) => Some(path),
            Marks::Nowhere | Marks::Within => None,
        }
    }

    /// Whether the labels of its rows count. Those of a file that [`Options::labels`] passes over do not.
    pub fn may_be_marked(&self) -> bool {
        !matches!(self.marks, Marks::Nowhere)
    }

    /// Opens it, with its marks if it is to be `marked`. It is held to the features of the stream that it is `like`.
    pub fn open(&self, options: &Options, like: &Checkpoint, marked: bool) -> Result<Source> {
        let input = || vec![Input::path(&self.path)];
        let bare = Options {
            labels: None,
            label_offset: None,
            reviewed: None,
            key_from_name: None,
            ..options.clone()
        };
        let open = |options: &Options, table| Source::of_study(input(), options, like.clone(), table);
        let reviewed = Options { reviewed: options.reviewed.clone(), ..bare.clone() };
        let with = |path: &Path, table| {
            let (labels, label_offset) = (Some(path.to_owned()), options.label_offset);
            open(&Options { labels, label_offset, ..reviewed.clone() }, Some(table))
        };
        match &self.marks {
            Marks::File(path, table) if marked => match table.clone()? {
                Some(table) => with(path, *table),
                // Somebody looked, and found nothing to mark.
                None => open(&reviewed, None).and_then(|source| check_unit(source, options, path)),
            },
            Marks::Within if marked && reviewed.reviewed.is_some() => match open(&bare, None)? {
                source if source.stream().checkpoint().label_column().is_none() => Ok(source),
                _ => open(&reviewed, None),
            },
            _ => open(&bare, None),
        }
    }
}

/// Whole numbers in [`Options::reviewed`] count as a file's marks do, which empty `marks` cannot show.
fn check_unit(source: Source, options: &Options, marks: &Path) -> Result<Source> {
    let ends = options.reviewed.iter().flat_map(|span| span.split("..")).map(str::trim);
    let mut ends = ends.filter(|end| !end.is_empty()).peekable();
    match ends.peek().copied().filter(|_| source.stream().checkpoint().has_times()) {
        Some(end) if ends.all(|end| end.parse::<u64>().is_ok()) => Err(Error::usage(message!(
            "--reviewed: {} has no marks to show whether {} is a row or a time; write a time, such as {}.0",
            marks.display(),
            end,
            end
        ))),
        _ => Ok(source),
    }
}
