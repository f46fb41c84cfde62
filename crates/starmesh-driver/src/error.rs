//! The errors of the library and of the readers, and the few that arise only between them.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a call that involves both the models and their input.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each front end words it, in its own names for options.
#[derive(Debug)]
pub enum Error {
    /// The library refused.
    Model(starmesh::Error),
    /// The input is at fault, or what a snapshot says of it.
    Input(starmesh_io::Error),
    /// The stream takes this name to mean "no class".
    NotAClass(String),
    /// The background has no marks, and the model cannot learn it without.
    UnmarkedBackground(String),
    /// The options do not fit the models.
    Misfit(Misfit),
    /// This option, which says where or how results are written, cannot be followed, for this reason.
    Destination(&'static str, String),
    /// A recording of a study has no row with a value.
    NoRows,
    /// No marked file of a study could be used, and this is the first.
    Unusable(PathBuf, Box<Error>),
    /// A file cannot be written.
    Unwritten(PathBuf, io::Error),
}

/// A way in which options do not fit the models.
#[derive(Debug, Clone, Copy)]
pub enum Misfit {
    SharingWithoutKeys,
    KeysMissing,
    KeysApart,
    NoCommonModel,
    OneMarkedFile,
    SeveralTracks,
    /// The events of recordings that each count from 0 would lie on top of one another.
    TimeStartsAgain(starmesh_io::MarkFormat),
    /// This option is a time, and the rate is not known.
    NoRate(&'static str),
    /// This option needs times, and the rows have none.
    NoSeconds(&'static str),
}

impl Error {
    /// The message, with each option's name as `spell` gives it.
    pub fn worded(&self, spell: impl Fn(&str) -> String) -> String {
        match self {
            Self::Model(error) => error.worded(spell),
            Self::Input(error) => error.message().worded(spell),
            Self::Destination(name, cause) => format!("{} {cause}", spell(name)),
            Self::Unwritten(path, error) => format!("{}: {error}", path.display()),
            Self::Misfit(Misfit::NoSeconds(name)) => {
                format!("{} counts seconds; give {} or {}", spell(name), spell("time_column"), spell("rate"))
            }
            Self::Unusable(path, error) => error.worded_for(path, &spell as &dyn Fn(&str) -> String),
            Self::UnmarkedBackground(class) => format!(
                "{}: no row is marked {class:?}, and only {} auto learns it from unmarked rows; give the rows that \
                 were looked at in {} START..END, or mark some of it",
                spell("background"),
                spell("window"),
                spell("reviewed")
            ),
            Self::Misfit(Misfit::SeveralTracks) => {
                format!(
                    "this takes the model of one track, and the marks have several; pick one with {}",
                    spell("track")
                )
            }
            Self::NoRows => "there are no rows in it".into(),
            Self::Misfit(Misfit::OneMarkedFile) => {
                format!("{} needs marks on two files at least", spell("leave_out"))
            }
            Self::Misfit(Misfit::TimeStartsAgain(format)) => format!(
                "{} {format} holds one recording, and time starts again in the input; give one file at a time, or \
                 leave the flag out for events by row",
                spell("events_format")
            ),
            Self::NotAClass(name) => format!("{name:?} means unlabelled, so it cannot name a class"),
            Self::Misfit(Misfit::SharingWithoutKeys) => {
                format!("{} needs {}", spell("share_labels"), spell("key"))
            }
            Self::Misfit(Misfit::KeysMissing) => {
                format!("the saved state has a model for each key; give {}", spell("key"))
            }
            Self::Misfit(Misfit::KeysApart) => format!(
                "the saved state's keys do not share labels; leave {} out, or start a new state",
                spell("share_labels")
            ),
            Self::Misfit(Misfit::NoRate(name)) => format!(
                "{} is a time, but the rows have no times that show their rate; give {}, or a number of rows",
                spell(name),
                spell("rate")
            ),
            Self::Misfit(Misfit::NoCommonModel) => {
                "a new stream starts from a single model, but this state has one for each key".into()
            }
        }
    }
}

/// For `map_err`, in writing to a file.
pub(crate) fn unwritten(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Unwritten(path.to_owned(), error)
}

impl Error {
    /// [`worded`](Self::worded), and beginning with the file that it is about.
    pub fn worded_for(&self, file: &Path, spell: impl Fn(&str) -> String) -> String {
        let (words, file) = (self.worded(spell), file.display().to_string());
        if words.starts_with(&file) { words } else { format!("{file}: {words}") }
    }

    /// Whether the options are at fault, and not the data.
    pub fn is_of_usage(&self) -> bool {
        match self {
            Self::Unusable(_, error) => {
                matches!(&**error, Self::Input(error) if error.kind() == starmesh_io::ErrorKind::Usage)
            }
            other => !matches!(
                other,
                Self::NoRows | Self::Unwritten(..) | Self::Misfit(Misfit::TimeStartsAgain(_))
            ),
        }
    }
}

/// The same refusal, with its row moved to where it stood in the caller's batch.
pub(crate) fn placed(mut refusal: starmesh::Error, place: impl Fn(usize) -> usize) -> starmesh::Error {
    use starmesh::Error::{BadClass, BadValue, ReservedClass, TooManyClasses, TooManyKeys};
    if let BadValue { row, .. }
    | BadClass { row }
    | TooManyClasses { row }
    | TooManyKeys { row }
    | ReservedClass { row, .. } = &mut refusal
    {
        *row = place(*row);
    }
    refusal
}

impl From<starmesh::Error> for Error {
    fn from(error: starmesh::Error) -> Self {
        Self::Model(error)
    }
}

impl From<starmesh_io::Error> for Error {
    fn from(error: starmesh_io::Error) -> Self {
        Self::Input(error)
    }
}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::Misfit(misfit)
    }
}
