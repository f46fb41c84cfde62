//! The marked files of a study, read and cut down to what is learned from; or the same, from a saved state.

use std::collections::BTreeMap;
use std::path::PathBuf;

use starmesh::study::Study;
use starmesh_io::{Checkpoint, StudyFile};

use super::Plan;
use super::plan::Contents;
use super::queue::in_order;
use crate::error::Misfit;
use crate::{Error, Keys, Models, Result, Settings, check_background};

/// What a study's model is learned from.
pub struct Gathered {
    pub(super) study: Study,
    /// The features that every file is held to: those of the first marked one.
    pub(super) layout: Checkpoint,
    /// The keys of the files that have marks.
    pub marked: Vec<String>,
    /// Whether a file that may have marks could not be used, so that the model may not be the one that was meant.
    pub has_lost_marks: bool,
    /// The files that might have had marks and could not be used.
    pub(super) failures: BTreeMap<PathBuf, Error>,
}

impl Gathered {
    /// Reads the files that have marks. It fails only if none can be used.
    pub fn new(files: &[&StudyFile], plan: &Plan) -> Result<Self> {
        let settings = plan.suited();
        let study = Study::new(plan.propagator(settings.provisional())?);
        let mut all = Self::of(study, Checkpoint::default());
        let read = |file: &StudyFile, like: &Checkpoint| {
            let decoder = plan.open(file, &settings, like, true)?;
            let has_labels = file.path_of_marks().is_some()
                || decoder.stream().labels_are_ranges() && plan.reading.reviewed.is_some()
                || decoder.stream().marked_classes().is_none_or(|mut classes| classes.next().is_some());
            let contents = has_labels.then(|| Plan::read(file, decoder, &settings, true)).transpose()?;
            if file.path_of_marks().is_some() && contents.as_ref().is_some_and(|own| own.table.is_empty()) {
                return Err(Error::NoRows);
            }
            Ok(contents.filter(|contents| contents.is_marked))
        };
        let mut files = files.iter().filter(|file| file.may_be_marked());
        while all.marked.is_empty()
            && let Some(file) = files.next()
        {
            all.take(file, read(file, &Checkpoint::default()), plan);
        }
        let (rest, like) = (Vec::from_iter(files), all.layout.clone());
        in_order(
            &rest,
            [plan.threads, plan.threads.saturating_sub(1)],
            |file| read(file, &like),
            |file, contents| {
                all.take(file, contents, plan);
                Ok::<_, Error>(())
            },
        )?;
        if all.marked.is_empty() {
            return Err(first_of(all.failures, starmesh::Error::NoMarks.into()));
        }
        check_background(&plan.reading, all.study.classes().iter().map(String::as_str))?;
        all.study.set_options(&settings.at_rate(all.study.rate())?)?;
        Ok(all)
    }

    fn of(study: Study, layout: Checkpoint) -> Self {
        Self { study, layout, marked: Vec::new(), has_lost_marks: false, failures: BTreeMap::new() }
    }

    fn take(&mut self, file: &StudyFile, contents: Result<Option<Contents>>, plan: &Plan) {
        let added =
            contents.and_then(|contents| contents.map(|contents| self.add(&contents, plan)).transpose());
        match added {
            Ok(added) => self.marked.extend(added.map(|()| file.key().to_owned())),
            Err(error) => {
                self.has_lost_marks = true;
                self.failures.insert(file.path().to_owned(), error);
            }
        }
    }

    fn add(&mut self, contents: &Contents, plan: &Plan) -> Result<()> {
        let Contents { table, origin, names, are_ranges, .. } = contents;
        if self.marked.is_empty() {
            let (settings, background) = (plan.suited(), plan.reading.background.as_deref().map(str::trim));
            let propagator =
                plan.propagator(settings.provisional())?.ranges(*are_ranges).column_names(names.clone());
            let background = background.filter(|_| settings.window_is_auto());
            self.study =
                Study::new(background.into_iter().fold(propagator, starmesh::Propagator::background));
            self.layout = layout_of(origin.stream.clone(), origin.sound_rate.is_some());
        }
        Ok(self.study.add(&table.recording(&contents.marks(), origin)?)?)
    }

    /// From a saved state. The `given` options take the place of its own.
    pub fn from_bytes(bytes: &[u8], given: &Settings) -> Result<Self> {
        let models = Models::from_bytes(bytes)?;
        if models.keys() == Keys::Apart {
            return Err(Misfit::NoCommonModel.into());
        }
        let (mut study, stream) = (Study::from_model(models.template())?, models.checkpoint()?);
        stream.rate().filter(|_| study.rate().is_none()).map(|rate| study.assume_rate(rate)).transpose()?;
        study.set_options(&given.at_rate(study.rate())?)?;
        let layout = layout_of(stream, study.is_sound());
        Ok(Self::of(study, layout))
    }

    /// A state, which serves `label` too.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(Models::of_study(&self.study, &self.layout)?.to_bytes())
    }

    /// The library's part.
    pub fn study(&self) -> &Study {
        &self.study
    }
}

impl Models {
    /// The state of a `study` whose first marked file is this `stream`.
    pub fn of_study(study: &Study, stream: &Checkpoint) -> Result<Self> {
        let mut models = Self::from(study.to_model()?);
        models.set_checkpoint(layout_of(stream.clone(), study.is_sound()).to_bytes());
        Ok(models)
    }
}

/// The first of some files' failures, or else the error that there would be without any.
pub(super) fn first_of(failures: impl IntoIterator<Item = (PathBuf, Error)>, otherwise: Error) -> Error {
    failures.into_iter().next().map_or(otherwise, |(path, error)| Error::Unusable(path, error.into()))
}

/// Sound may have any channels.
pub(super) fn layout_of(stream: Checkpoint, is_sound: bool) -> Checkpoint {
    let layout = stream.for_new_stream();
    if is_sound { layout.without_features() } else { layout }
}
