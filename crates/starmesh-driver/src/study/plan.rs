//! How a study's files are read and labelled.

use std::path::Path;

use starmesh::{Options, Propagator, Solver};
use starmesh_io::{Batch, Checkpoint, Message, Missing, Source, StudyFile};

use crate::{Destinations, Marks, Origin, Result, Settings, Table};

/// What the user has said of a study.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// How each file is read, with the marks and the background.
    pub reading: starmesh_io::Options,
    /// What to do with a missing value, if that was said.
    pub missing: Option<Missing>,
    /// The model's options.
    pub settings: Settings,
    /// With a solver, the rows are taken as a table.
    pub solver: Option<Solver>,
    /// For the solver `mass`.
    pub priors: Vec<(String, f64)>,
    /// How many files are worked on at once.
    pub threads: usize,
}

/// One file, in memory.
pub(super) struct Contents {
    pub table: Table,
    pub origin: Origin,
    pub notices: Vec<Message>,
    /// The names of its features, if they have any.
    pub names: Vec<String>,
    pub are_ranges: bool,
    pub is_marked: bool,
}

impl Contents {
    pub(super) fn marks(&self) -> Marks<'_> {
        if self.is_marked { self.table.marks(self.are_ranges) } else { Marks::default() }
    }
}

impl Plan {
    /// Refuses results that would overwrite the `files`, their marks or `other` inputs, or be taken for marks later.
    pub fn check_destinations<'a>(
        &'a self,
        to: &Destinations,
        files: &'a [StudyFile],
        other: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let marks = self.reading.labels.as_deref();
        let inputs = files.iter().flat_map(|file| [Some(file.path()), file.path_of_marks()]).flatten();
        to.check(inputs.chain(marks).chain(other), files.iter().map(StudyFile::key))?;
        marks.filter(|path| path.is_dir()).map_or(Ok(()), |folder| to.check_apart_from_marks(folder))
    }

    /// The same for one of several tracks, if any is named.
    pub(super) fn of_track(&self, track: Option<&String>) -> Self {
        let mut plan = self.clone();
        plan.reading.track = track.cloned().or(plan.reading.track);
        plan
    }

    /// Its settings for new marks. A study's files are recordings, unless the user has said otherwise.
    pub(super) fn suited(&self) -> Settings {
        let chooses_solver = self.solver.is_some() || !self.priors.is_empty();
        if chooses_solver { self.settings.clone() } else { self.settings.clone().for_recording() }
    }

    pub(super) fn propagator(&self, options: &Options) -> Result<Propagator> {
        Ok(Propagator::new(options)?.solver(self.solver.unwrap_or_default()).priors(self.priors.clone()))
    }

    /// Opens a file for a model with these `settings`, with the features of the stream that it is `like`.
    pub(super) fn open(
        &self,
        file: &StudyFile,
        settings: &Settings,
        like: &Checkpoint,
        marked: bool,
    ) -> Result<Source> {
        let mut options = self.reading.clone();
        let usual = if settings.window_is_auto() { Missing::Mask } else { Missing::Last };
        (options.missing, options.windowed, options.needs_rate) =
            (self.missing.unwrap_or(usual), settings.is_windowed(), true);
        Ok(file.open(&options, like, marked)?)
    }

    /// Reads the rest of a file, and keeps its labels if it `is_marked`.
    pub(super) fn read(
        file: &StudyFile,
        mut source: Source,
        settings: &Settings,
        is_marked: bool,
    ) -> Result<Contents> {
        let (mut table, mut batch) = (Table::new(settings.get("unknown")), Batch::default());
        while source.read(&mut batch)? {
            table.push(&batch)?;
        }
        let stream = source.stream_mut();
        Ok(Contents {
            is_marked: is_marked && !table.classes().is_empty(),
            table,
            origin: Origin::new(file.key(), Some(file.path()), stream),
            notices: stream.take_notices(),
            names: stream.feature_names().unwrap_or_default(),
            are_ranges: stream.labels_are_ranges(),
        })
    }
}
