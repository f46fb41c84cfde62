//! The errors of the library and of the readers, and the few that arise only between them.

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
    /// The options do not fit the models.
    Misfit(Misfit),
}

/// A way in which options do not fit the models.
#[derive(Debug, Clone, Copy)]
pub enum Misfit {
    SharingWithoutKeys,
    KeysMissing,
    KeysApart,
    NoCommonModel,
    /// This option is a time, and the rate is not known.
    NoRate(&'static str),
}

impl Error {
    /// The message, with each option's name as `spell` gives it.
    pub fn worded(&self, spell: impl Fn(&str) -> String) -> String {
        match self {
            Self::Model(error) => error.worded(spell),
            Self::Input(error) => error.message().worded(spell),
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
