//! Which files of a folder are its recordings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file_names::{self, extension};
use crate::formats::is_image;
use crate::input::parts;
use crate::message::{Message, counted, listed, message};
use crate::{Error, Format, Options, Result};

/// Sound that is not read. It is still a recording, so that it is named, and not passed over.
const OTHER_SOUND: [&str; 5] = ["opus", "m4a", "aac", "aif", "aiff"];

/// What a file is, by its name. A folder's recordings are those of the first kind that it has, since tables lie
/// beside sound as its marks, videos beside the poses that were tracked in them, and notes beside all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Signal,
    Arrays,
    Table,
    Video,
    Workbook,
    Text,
}

impl Kind {
    fn of_format(format: Format) -> Self {
        match format {
            Format::Wav | Format::Flac | Format::Mp3 | Format::Ogg | Format::Edf | Format::Wfdb => {
                Self::Signal
            }
            Format::Hdf5 | Format::Mat | Format::Las => Self::Arrays,
            Format::Video => Self::Video,
            Format::Xlsx => Self::Workbook,
            _ => Self::Table,
        }
    }

    fn of(name: &str) -> Option<Self> {
        match &*extension(name) {
            "txt" | "dat" | "json" | "log" => Some(Self::Text),
            extension if OTHER_SOUND.contains(&extension) => Some(Self::Signal),
            extension => extension.parse().ok().map(Self::of_format),
        }
    }

    /// Whether such files are a stray few among recordings, as a calibration or a list of animals is.
    fn is_outnumbered(self, names: &[String]) -> bool {
        let (own, others): (Vec<_>, Vec<_>) = names.iter().partition(|name| Self::of(name) == Some(self));
        let stems: HashSet<_> = own.iter().map(|name| file_names::stem(name)).collect();
        let is_stranger = |name: &&&String| {
            let is_rival = Self::of(name).is_some_and(|kind| kind != Self::Video);
            is_rival && !file_names::names_in(name).any(|stem| stems.contains(stem))
        };
        others.iter().filter(is_stranger).count() > own.len()
    }
}

#[derive(Default)]
pub(super) struct Listing {
    /// Each one's path within its folder, or else its name, and where it is.
    pub files: Vec<(String, PathBuf)>,
    /// Whether they could not be a stream. Parquet files in a folder could be the parts of one table.
    pub is_surely_study: bool,
    pub notices: Vec<Message>,
}

impl Listing {
    pub(super) fn of_names(paths: &[PathBuf]) -> Self {
        let name =
            |path: &PathBuf| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self { files: paths.iter().map(|path| (name(path), path.clone())).collect(), ..Self::default() }
    }
}

/// The files that `paths` stand for, unless one is a pipe, or a folder of pictures or of a table's parts.
pub(super) fn list(
    paths: &[PathBuf],
    options: &Options,
    is_output: &dyn Fn(&Path) -> bool,
) -> Result<Option<Listing>> {
    let mut all = Listing::default();
    for path in paths {
        let own = match path {
            _ if path == Path::new("-") || options.format == Some(Format::Images) => None,
            _ if path.is_dir() => {
                recordings(path, options, is_output).map_err(|error| error.in_file(path.display()))?
            }
            _ => Some(Listing::of_names(std::slice::from_ref(path))),
        };
        let Some(Listing { files, is_surely_study, notices }) = own else { return Ok(None) };
        all.files.extend(files);
        all.is_surely_study |= is_surely_study;
        all.notices.extend(notices);
    }
    Ok(Some(all).filter(|all| !all.files.is_empty()))
}

fn recordings(
    folder: &Path,
    options: &Options,
    is_output: &dyn Fn(&Path) -> bool,
) -> Result<Option<Listing>> {
    let root = folder.canonicalize()?;
    let labels = options.labels.as_ref().and_then(|path| path.canonicalize().ok());
    let is_of_marks = |name: &str| {
        labels.as_ref().is_some_and(|labels| {
            labels.starts_with(&root) && *labels != root && root.join(name).starts_with(labels)
        })
    };
    let mut names =
        parts::files_under(folder, |name| name == "__MACOSX" || name.starts_with("~$"), |_| true)?;
    names.retain(|name| !is_of_marks(name));
    let mut results: Vec<_> = names.extract_if(.., |name| is_output(&folder.join(name))).collect();

    let wanted = options
        .format
        .map(Kind::of_format)
        .or((options.embed.is_some() || options.fps.is_some()).then_some(Kind::Video));
    if names.is_empty() {
        return Err(Error::data("the folder has no recordings and no images"));
    }
    let strays = [Kind::Arrays, Kind::Workbook].map(|kind| kind.is_outnumbered(&names).then_some(kind));
    let rank = |&kind: &Kind| (Some(kind) != wanted, strays.contains(&Some(kind)), kind);
    let Some(kind) = names.iter().filter_map(|name| Kind::of(name)).min_by_key(rank) else { return Ok(None) };
    let (mut own, mut others): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| Kind::of(name) == Some(kind));
    let pictures = others.iter().filter(|name| is_image(Path::new(name))).count();
    if pictures > own.len() || own.iter().any(|name| parts::is_named_as_part(name)) {
        return Ok(None);
    }
    let stems: HashSet<_> = own.iter().map(|name| file_names::stem(name).to_owned()).collect();
    let holds_marks = labels == Some(root);
    let is_marks = |name: &mut String| {
        (holds_marks || file_names::has_suffix(name))
            && file_names::names_in(name).skip(1).any(|stem| stems.contains(stem))
    };
    let mut marks: Vec<_> = own.extract_if(.., is_marks).collect();
    marks.retain(|_| !holds_marks);
    // A recording's namesakes are its marks, its notes, or the rest of its record.
    let stems: HashSet<_> = own.iter().map(|name| file_names::stem(name)).collect();
    for names in [&mut others, &mut results] {
        names.retain(|name| !file_names::names_in(name).any(|stem| stems.contains(stem)));
    }
    let left_out = |names: &[String], why: &str| {
        let count = counted(names.len() as u64, "file");
        (!names.is_empty())
            .then(|| message!("left out {} {}: {}", count, why, listed(names)).in_file(folder.display()))
    };
    let notices = [
        left_out(&others, "of another kind"),
        left_out(&results, "of results"),
        left_out(&marks, "of marks"),
    ];
    let is_surely_study = own.iter().any(|name| extension(name) != "parquet");
    let files: Vec<_> =
        own.into_iter().map(|name| (folder.join(&name), name)).map(|(path, name)| (name, path)).collect();
    if files.is_empty() {
        return Err(Error::data("the folder has only marks, and no recording"));
    }
    Ok(Some(Listing { files, is_surely_study, notices: notices.into_iter().flatten().collect() }))
}
