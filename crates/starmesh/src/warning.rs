//! Signs that a model is not being used as its user thinks.

use std::fmt;

/// Something that a user should know, though it stops nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The given sigma cuts most rows off from every label.
    #[non_exhaustive]
    SigmaTooSmall {
        /// The sigma that was given.
        sigma: f64,
        /// The share of answers that fell back on the nearest label.
        isolated: f64,
        /// A value that suits those rows.
        better: f64,
    },
    /// Two class names differ only in letter case or spaces.
    LookalikeClasses(String, String),
    /// Only this class has been seen, so every row gets it.
    OneClass(String),
    /// A marked range has too few rows to teach much.
    #[non_exhaustive]
    ShortMark {
        /// Its first row.
        first: u64,
        /// Its last row.
        last: u64,
        /// Its class.
        class: String,
        /// How many rows it should have.
        wanted: usize,
    },
    /// The classes were seen to move, and are being followed as if `drift` had been given.
    Drifting,
    /// Some labels look like slips. [`Label::is_doubted`](crate::Label::is_doubted) says which.
    DoubtedLabels,
    /// The harmonic solution is nearly flat, so that one class takes nearly every row.
    FlatSolution,
    /// An iterative solver gave up on a whole table.
    #[non_exhaustive]
    StoppedEarly {
        /// How many iterations it ran.
        iterations: usize,
        /// The error that may remain.
        error: f64,
    },
}

impl Warning {
    /// The message, with each option named as `spell` names it.
    pub fn worded(&self, spell: impl Fn(&str) -> String) -> String {
        match self {
            Self::SigmaTooSmall { sigma, isolated, better } => format!(
                "{name} {sigma} cuts {:.0}% of the rows off from every label; try {name} {}, or leave it out",
                100.0 * isolated,
                format!("{better:.1e}").parse().unwrap_or(*better),
                name = spell("sigma"),
            ),
            Self::StoppedEarly { iterations, error } => format!(
                "the solver stopped after {iterations} iterations with an error of up to {error:.1e}, so answers \
                 may be wrong; try more {}, or leave {} out",
                spell("neighbours"),
                spell("sigma"),
            ),
            Self::ShortMark { first, last, class, wanted } => format!(
                "the mark of {class:?} on rows {first} to {last} is too short to teach much; mark {wanted} rows or more"
            ),
            Self::LookalikeClasses(a, b) => {
                format!("the classes {a:?} and {b:?} differ only in case or spaces, and count as two")
            }
            Self::Drifting => String::from(
                "the classes are moving, so their labels now follow them; a new label now and then keeps \
                 them right",
            ),
            Self::DoubtedLabels => String::from(
                "some labels disagree with the rows and labels around them, and count for less; the list \
                 of labels marks them as doubted",
            ),
            Self::FlatSolution => {
                format!("one class is taking nearly every row by a slim lead; try {} mass", spell("read_out"))
            }
            Self::OneClass(name) => {
                format!("{name:?} is the only class so far, so every row gets it; label some rows of another")
            }
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(str::to_owned))
    }
}
