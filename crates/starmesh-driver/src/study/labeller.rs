//! Labels the files of a study, on many threads.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use starmesh::Warning;
use starmesh::study::StudyModel;
use starmesh_io::{AnswerWriter, Message, StudyFile};

use super::gathered::first_of;
use super::plan::Contents;
use super::queue::in_order;
use super::{Gathered, Plan};
use crate::{Answered, Chosen, Digest, Error, Likeness, Origin, Reporting, Result, Settings, Table};

/// Digests are small, so each thread may have made this many while a long file holds up their turn.
const DIGESTS_AHEAD: usize = 32;

/// A study's model, and how files are read for it.
pub struct Labeller {
    gathered: Gathered,
    failures: Mutex<BTreeMap<PathBuf, Error>>,
    model: StudyModel,
    settings: Settings,
    classes: Vec<String>,
    reporting: Reporting,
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
        Ok(Self { model: study.learn()?, gathered, failures, settings, classes, reporting })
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
        &self.classes
    }

    /// Which events are reported.
    pub fn reporting(&self) -> &Reporting {
        &self.reporting
    }

    /// What `window=auto` chose.
    pub fn chosen(&self) -> Option<Chosen> {
        Some(Chosen::new(&self.model.choice()?, self.gathered.study.column_names()))
    }

    /// What the start of the first file that can be opened shows. All results are laid out as for that.
    pub fn first_origin(&self, files: &[StudyFile], plan: &Plan) -> Result<Origin> {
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

    /// Lets each file use this many threads. It changes no answer.
    pub fn set_threads(&mut self, threads: usize) {
        self.model.set_threads(threads);
    }

    /// Gives `each` the results of every file, in order, or the reason why there are none.
    pub fn label_all<E>(
        &self,
        files: &[StudyFile],
        plan: &Plan,
        Wanted { rows, keys }: Wanted,
        each: impl FnMut(&StudyFile, Result<Labelled>) -> Result<(), E>,
    ) -> Result<(), E> {
        let label = |file: &StudyFile| {
            let failure = self.failures.lock().unwrap_or_else(PoisonError::into_inner).remove(file.path());
            let contents = failure.map_or_else(|| self.read(file, plan, file.may_be_marked()), Err)?;
            let labelled = self.label(contents, keys)?;
            Ok(Labelled { rows: labelled.rows.filter(|_| rows), ..labelled })
        };
        let ahead = if rows { plan.threads.saturating_sub(1) } else { DIGESTS_AHEAD * plan.threads };
        in_order(files, [plan.threads, ahead], label, each)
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
            Digest::new(table, &marks, &answered, origin.clone(), &self.classes, &self.reporting);
        digest.likeness = answered.likeness().map(|likeness| self.worded(likeness));
        let warnings = answered.warnings().into();
        Ok(Labelled { digest, notices: contents.notices, warnings, rows: Some((contents.table, answered)) })
    }

    fn worded(&self, likeness: &starmesh::study::Likeness) -> Likeness {
        let study = &self.gathered.study;
        let name = |&column: &usize| {
            study.column_names().get(column).cloned().unwrap_or_else(|| format!("feature {column}"))
        };
        let reason = match &likeness.dead_columns[..] {
            [] => likeness.is_one_bout.then(|| "most of it came out as one bout".into()),
            _ if study.is_sound() => Some("it is silent throughout".into()),
            [only] => Some(format!("{} never changes", name(only))),
            [first, rest @ ..] => Some(format!("{} and {} more never change", name(first), rest.len())),
        };
        Likeness { distance: likeness.distance, is_unlike: likeness.is_unlike(), reason }
    }
}

/// What is wanted of each file, beside its digest.
#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    /// Its rows and their answers.
    pub rows: bool,
    /// Its key, on its rows and events.
    pub keys: bool,
}

impl Labelled {
    /// Writes a record for each row, with its key if it `has_key`, and its cells in these passed-through `columns`.
    pub fn write(
        &self,
        writer: &mut AnswerWriter<impl Write>,
        has_key: bool,
        columns: &[String],
    ) -> io::Result<()> {
        let (Some((table, answered)), origin) = (&self.rows, &self.digest.origin) else { return Ok(()) };
        let place = |name: &String| origin.passed.iter().position(|own| own.eq_ignore_ascii_case(name));
        let places: Vec<_> = columns.iter().map(place).collect();
        table.for_each_record(answered, |row, cells, verdict| {
            let cells = places
                .iter()
                .map(|place| place.and_then(|place| cells.get(place)).map_or("", String::as_str));
            writer.write_cells(row, has_key.then_some(&*origin.key).into_iter().chain(cells), verdict)
        })
    }
}
