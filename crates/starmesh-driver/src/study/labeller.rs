//! Labels a file of a study in one track.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use starmesh::Warning;
use starmesh::study::{Study, StudyModel};
use starmesh_io::{Message, StudyFile};

use super::gathered::first_of;
use super::plan::Contents;
use super::{Gathered, Plan};
use crate::{Answered, Chosen, Digest, Error, Likeness, Origin, Reporting, Result, Settings, Table, Track};

/// A study's model, and how files are read for it.
pub struct Labeller {
    gathered: Gathered,
    failures: Mutex<BTreeMap<PathBuf, Error>>,
    model: StudyModel,
    settings: Settings,
    track: Track,
}

/// One file's results.
pub struct Labelled {
    /// Its events and bouts.
    pub digest: Digest,
    /// What its reader had to say.
    pub notices: Vec<Message>,
    /// What the model had to say.
    pub warnings: Vec<Warning>,
    /// Its rows and their answers, if they were asked for.
    pub rows: Option<(Table, Answered)>,
}

impl Labeller {
    /// Learns the model.
    pub fn new(mut gathered: Gathered) -> Result<Self> {
        let (study, failures) = (&gathered.study, std::mem::take(&mut gathered.failures).into());
        let settings = Settings::from(study.options().clone());
        let classes = study.classes().iter().cloned().chain(settings.get("unknown")).collect();
        let background = study.background().or(gathered.layout.background());
        let reporting = Reporting::new(study.options(), study.column_names(), background);
        Ok(Self {
            model: study.learn()?,
            gathered,
            failures,
            settings,
            track: Track { name: None, classes, reporting },
        })
    }

    /// What it was learned from.
    pub fn gathered(&self) -> &Gathered {
        &self.gathered
    }

    /// The library's part.
    pub fn model(&self) -> &StudyModel {
        &self.model
    }

    /// All that its answers may have, the name of unknown rows included.
    pub fn classes(&self) -> &[String] {
        &self.track.classes
    }

    /// What its results have.
    pub fn track(&self) -> &Track {
        &self.track
    }

    pub(super) fn named(mut self, track: Option<String>) -> Self {
        self.track.name = track;
        self
    }

    /// What `window=auto` chose.
    pub fn chosen(&self) -> Option<Chosen> {
        Some(Chosen::new(&self.model.choice()?, self.gathered.study.column_names()))
    }

    pub(super) fn first_origin(&self, files: &[StudyFile], plan: &Plan) -> Result<Origin> {
        let mut failures = Vec::new();
        for file in files {
            match plan.open(file, &self.settings, &self.gathered.layout, false) {
                Ok(decoder) if decoder.stream().has_columns() => {
                    return Ok(Origin::new(file.key(), Some(file.path()), decoder.stream()));
                }
                Ok(_) => {}
                Err(error) => failures.push((file.path().to_owned(), error)),
            }
        }
        Err(first_of(failures, Error::NoRows))
    }

    pub(super) fn set_threads(&mut self, threads: usize) {
        self.model.set_threads(threads);
    }

    pub(super) fn label_file(&self, file: &StudyFile, plan: &Plan, keyed: bool) -> Result<Labelled> {
        let failure = self.failures.lock().unwrap_or_else(PoisonError::into_inner).remove(file.path());
        self.label(failure.map_or_else(|| self.read(file, plan, file.may_be_marked()), Err)?, keyed)
    }

    pub(super) fn read(&self, file: &StudyFile, plan: &Plan, marked: bool) -> Result<Contents> {
        let decoder = plan.open(file, &self.settings, &self.gathered.layout, marked)?;
        Plan::read(file, decoder, &self.settings, marked)
    }

    pub(super) fn label(&self, mut contents: Contents, keyed: bool) -> Result<Labelled> {
        if contents.table.is_empty() {
            return Err(Error::NoRows);
        } else if keyed {
            contents.table.set_key(&contents.origin.key);
        }
        let (Contents { table, origin, .. }, marks) = (&contents, contents.marks());
        let answered = Answered::from(self.model.label(&table.recording(&marks, origin)?)?);
        let mut digest =
            Digest::new(table, &marks, &answered, origin.clone(), &self.track.classes, &self.track.reporting);
        digest.likeness = Likeness::of(&answered, &self.gathered.study);
        let warnings = answered.warnings().into();
        Ok(Labelled { digest, notices: contents.notices, warnings, rows: Some((contents.table, answered)) })
    }
}

impl Likeness {
    /// Of a recording that was `answered` by this study's model.
    pub fn of(answered: &Answered, study: &Study) -> Option<Self> {
        let likeness = answered.whole()?.likeness.as_ref()?;
        let name = |&column: &usize| {
            study.column_names().get(column).cloned().unwrap_or_else(|| format!("feature {column}"))
        };
        let reason = match &likeness.dead_columns[..] {
            [] => likeness.is_one_bout.then(|| "most of it came out as one bout".into()),
            _ if study.is_sound() => Some("it is silent throughout".into()),
            [only] => Some(format!("{} never changes", name(only))),
            [first, rest @ ..] => Some(format!("{} and {} more never change", name(first), rest.len())),
        };
        Some(Self { distance: likeness.distance, is_unlike: likeness.is_unlike(), reason })
    }
}
