//! The layouts of marks, one for each tool.

pub(super) mod audacity;
pub(super) mod bids;
pub(super) mod boris;
pub(super) mod boris_project;
pub(super) mod csv;
pub(super) mod elan;
pub(super) mod raven;
pub(super) mod studio;
pub(super) mod textgrid;

use crate::options::choices;

choices! {
    /// A layout of marks.
    #[derive(Default)]
    MarkFormat {
        /// Comma-separated values, with a header.
        #[default]
        Csv = "csv",
        /// A label track: start and end in seconds, and the class.
        Audacity = "audacity",
        /// An `events.tsv`: `onset`, `duration` and `trial_type`.
        Bids = "bids",
        /// A time series task with one annotation, as Label Studio imports it.
        LabelStudio = "label-studio" | "label_studio",
        /// A selection table.
        Raven = "raven",
        /// A table of aggregated events, as BORIS exports it.
        Boris = "boris",
        /// A `.boris` project, which BORIS opens.
        BorisProject = "boris-project" | "boris_project",
        /// An `.eaf` document.
        Elan = "elan",
        /// Praat's TextGrid, in its long form.
        TextGrid = "textgrid" | "praat",
    }
}

impl MarkFormat {
    /// Whether one file can hold several keys or recordings.
    pub fn holds_keys(self) -> bool {
        matches!(self, Self::Csv | Self::Bids | Self::Raven | Self::Boris | Self::BorisProject)
    }

    /// Whether it places marks in seconds, so that the rows need times or a rate.
    pub fn counts_seconds(self) -> bool {
        !matches!(self, Self::Csv | Self::LabelStudio)
    }
}

/// To the microsecond, which tells the samples of any sound apart.
fn decimal(seconds: f64) -> String {
    format!("{seconds:.6}")
}
