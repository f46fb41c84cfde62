//! A study's files, and what can be done with them.

mod model;
mod outcome;
mod request;

use std::path::{Path, PathBuf};

pub(crate) use model::StudyModel;
use outcome::{Outcome, Score};
use pyo3::prelude::*;
use request::Request;
use starmesh_driver::{
    Destinations, Error, Labelled, Labellers, LeftOut, Origin, Plan, Remarks, Results, StudyStates, Unit,
    Wanted, is_result,
};
use starmesh_io::{StudyFile, StudyFiles};

use crate::batch::Batch;
use crate::error::{raise, value_error};
use crate::states::State;

/// Recordings, with how they are read and where their results go.
#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct Study {
    files: Vec<StudyFile>,
    plan: Plan,
    to: Destinations,
    title: String,
    /// On how the files were chosen.
    #[pyo3(get)]
    notices: Vec<String>,
    /// Their names, if the marks have several.
    #[pyo3(get)]
    tracks: Vec<String>,
}

/// What the first file that can be opened shows. All results are laid out as for that.
#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct Layout(Origin);

#[pymethods]
impl Layout {
    #[getter]
    fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    #[getter]
    fn unit(&self) -> &'static str {
        if self.0.unit() == Unit::Seconds { "seconds" } else { "rows" }
    }
}

#[pymethods]
impl Study {
    /// Finds the recordings, and their marks if it is to be `marked`.
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, marked: bool, request: Request) -> PyResult<Self> {
        let (mut plan, to) = (request.plan()?, request.destinations()?);
        plan.reading.all_tracks = true;
        py.detach(|| {
            let found = match marked {
                true => StudyFiles::marked(&paths, &plan.reading, &is_result),
                false => StudyFiles::unmarked(&paths, &plan.reading, &is_result),
            };
            let StudyFiles { files, tracks, notices } = found.map_err(raise)?;
            plan.check_destinations(&to, &files, []).map_err(raise)?;
            let notices = notices.iter().map(|notice| notice.worded(str::to_owned)).collect();
            Ok(Self { files, plan, to, title: starmesh_driver::title(&paths), notices, tracks })
        })
    }

    /// Each one's key and path.
    fn files(&self) -> Vec<(&str, &Path)> {
        self.files.iter().map(|file| (file.key(), file.path())).collect()
    }

    fn learn(&self, py: Python<'_>) -> PyResult<StudyModel> {
        py.detach(|| Labellers::learn(&self.files, &self.tracks, &self.plan)).map(StudyModel).map_err(raise)
    }

    fn layout(&self, py: Python<'_>, model: &StudyModel) -> PyResult<Layout> {
        let like = py.detach(|| model.0.first_origin(&self.files, &self.plan)).map_err(raise)?;
        // Without files, this only refuses a bin that does not suit the recordings.
        self.results(model, &like, &Destinations { bin: self.to.bin.clone(), ..Destinations::default() })?;
        Ok(Layout(like))
    }

    /// Labels every file, and writes the results. It gives their outcomes, and the remarks on them all.
    fn label(
        &self,
        py: Python<'_>,
        model: &StudyModel,
        layout: &Layout,
    ) -> PyResult<(Vec<Outcome>, Vec<String>)> {
        py.detach(|| {
            let mut results = self.results(model, &layout.0, &self.to)?;
            let (mut outcomes, mut remarks) = (Vec::new(), Remarks::default());
            let wanted = Wanted { rows: false, keys: true };
            model.0.label_all(&self.files, &self.plan, wanted, |file, labelled| {
                Python::attach(|py| py.check_signals())?;
                let mut outcome = Outcome::new(file, &model.0);
                match labelled.and_then(|labelled| fitting(labelled, &results, layout)) {
                    Ok(mut labelled) => {
                        outcome.notices = remarks_on(&mut labelled, &mut remarks);
                        results
                            .add(&Vec::from_iter(labelled.iter().map(|own| &own.digest)))
                            .map_err(raise)?;
                        let mut tracks = labelled.into_iter().zip(model.0.all());
                        tracks
                            .try_for_each(|(own, labeller)| {
                                outcome.add(own.digest, &results, labeller.track())
                            })
                            .map_err(raise)?;
                    }
                    Err(error) => {
                        let cause = error.worded_for(file.path(), str::to_owned);
                        results.add_failure(file.key(), outcome.error.insert(cause));
                    }
                }
                outcomes.push(outcome);
                Ok::<_, PyErr>(())
            })?;
            results.finish().map_err(raise)?;
            Ok((outcomes, remarks.closing()))
        })
    }

    /// The answers for the rows of its only file, and the remarks on it.
    fn answers(&self, py: Python<'_>, model: &StudyModel) -> PyResult<(Batch, Vec<String>)> {
        if self.files.len() != 1 {
            return Err(value_error("this takes one file; starmesh.study(..., model=model) labels a folder"));
        }
        model.0.only().map_err(raise)?;
        py.detach(|| {
            let (mut rows, mut notices, mut remarks) = (None, Vec::new(), Remarks::default());
            let wanted = Wanted { rows: true, keys: false };
            model.0.label_all(&self.files, &self.plan, wanted, |file, labelled| {
                let mut labelled =
                    labelled.map_err(|error| value_error(error.worded_for(file.path(), str::to_owned)))?;
                notices = remarks_on(&mut labelled, &mut remarks);
                rows = labelled.pop().and_then(|only| only.rows);
                Ok::<_, PyErr>(())
            })?;
            notices.extend(remarks.closing());
            let (_, answered) = rows.unwrap_or_default();
            Ok((Batch::pooled(answered, &model.classes()), notices))
        })
    }

    /// Each marked file's scores from the marks of the others, and why any file could not be used.
    fn leave_out(&self, py: Python<'_>) -> PyResult<(Vec<Score>, Vec<String>)> {
        self.check_one_track()?;
        let heed = |_, _| Python::attach(|py| py.check_signals()).map_err(Stop);
        let left_out =
            py.detach(|| LeftOut::unless_stopped(&self.files, &self.plan, heed)).map_err(|Stop(why)| why)?;
        let errors = left_out.failures.iter().map(|(path, error)| error.worded_for(path, str::to_owned));
        Ok((outcome::scores(&left_out), errors.collect()))
    }

    /// The states that the marks do not cover, why any file could not be used, and a remark on those passed over.
    fn states(&self, py: Python<'_>) -> PyResult<(Vec<State>, Vec<String>, Option<String>)> {
        self.check_one_track()?;
        let states = py.detach(|| StudyStates::find(&self.files, &self.plan)).map_err(raise)?;
        let errors =
            states.failures.iter().map(|(path, error)| error.worded_for(path, str::to_owned)).collect();
        let remark = states.remark();
        Ok((states.found.states.into_iter().map(State::from).collect(), errors, remark))
    }
}

impl Study {
    fn check_one_track(&self) -> PyResult<()> {
        if self.tracks.is_empty() {
            return Ok(());
        }
        let tracks = self.tracks.join(", ");
        Err(value_error(format!("the marks have several tracks: {tracks}; pick one with track")))
    }

    fn results(&self, StudyModel(model): &StudyModel, like: &Origin, to: &Destinations) -> PyResult<Results> {
        Results::open(to, &self.title, like, Some("key"), &model.tracks()).map_err(raise)
    }
}

/// Refuses a file whose results would not fit beside the others'. Here there is always a summary.
fn fitting(
    labelled: Vec<Labelled>,
    results: &Results,
    Layout(like): &Layout,
) -> Result<Vec<Labelled>, Error> {
    results.check(&labelled[0].digest)?;
    match (like.unit(), labelled[0].digest.origin.unit()) {
        (Unit::Seconds, Unit::Rows) => {
            Err(Error::Destination("summary", "counts seconds; give time_column or rate".into()))
        }
        _ => Ok(labelled),
    }
}

/// A list of columns is worth no warning.
fn remarks_on(labelled: &mut [Labelled], remarks: &mut Remarks) -> Vec<String> {
    labelled.iter_mut().for_each(|track| track.notices.retain(|notice| !notice.is_routine()));
    remarks.of(labelled, str::to_owned)
}

/// Why a run ended early: the driver refused, or a signal's handler raised.
struct Stop(PyErr);

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self(raise(error))
    }
}
