//! The object behind `starmesh.Model`. Where a call takes a key, a model without keys ignores it.

use std::sync::{Mutex, MutexGuard};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyTuple};
use starmesh::{Answer, Label, Model};
use starmesh_driver::{Correction, Keys, Models, Rows};

use crate::batch::{
    Batch, ChoiceFields, EventFields, ReasonFields, choice_fields, event_fields, reason_fields,
};
use crate::coded::Coded;
use crate::error::{raise, raise_in, value_error};
use crate::input;
use crate::options::{self, OptionTexts};
use crate::roles::Roles;
use crate::row::{Row, Table, with_table};
use crate::steps::{self, StepSize};
use crate::tidy::Tidier;

/// Row, prediction, confidence, basis, ask, classes, and their scores as packed doubles. The prediction
/// is a place in the classes, or -1 for an unknown row.
type Fields<'py> = (u64, Option<isize>, f64, &'static str, bool, Bound<'py, PyTuple>, Bound<'py, PyBytes>);

/// Class, id, first row, last row, key, the times of those rows, and whether it is doubted.
type LabelFields = (String, u64, u64, u64, Option<String>, Option<String>, Option<String>, bool);

fn label_fields(label: Label, key: Option<&str>) -> LabelFields {
    let [key, first_time, last_time] =
        [key, label.first_time, label.last_time].map(|text| text.map(Into::into));
    (label.class.into(), label.id, label.first, label.last, key, first_time, last_time, label.is_doubted)
}

/// Id, stretches, their count and their rows, the nearest class, and the reasons.
type StateFields = (u64, Vec<(u64, u64)>, u64, u64, Option<String>, ReasonFields);

fn state_fields(state: starmesh::NewState) -> StateFields {
    let stretches = state.stretches.iter().map(|rows| (*rows.start(), *rows.end())).collect();
    (
        state.id,
        stretches,
        state.count,
        state.rows,
        state.nearest.map(Into::into),
        reason_fields(state.reasons()),
    )
}

#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct Stream(Mutex<State>);

struct State {
    models: Models,
    step_size: StepSize,
    names: ClassNames,
    tidier: Tidier,
}

/// The last answer's classes, which the next answer nearly always shares.
#[derive(Default)]
struct ClassNames(Option<(Vec<String>, Py<PyTuple>)>);

impl ClassNames {
    fn fields<'py>(&mut self, py: Python<'py>, answer: &Answer<'_>) -> PyResult<Fields<'py>> {
        let (_, classes) = match &mut self.0 {
            Some(kept) if kept.0 == answer.classes() => kept,
            slot => slot.insert((answer.classes().into(), PyTuple::new(py, answer.classes())?.unbind())),
        };
        let (classes, scores) =
            (classes.bind(py).clone(), PyBytes::new(py, bytemuck::cast_slice(answer.scores())));
        let basis = answer.basis().as_str();
        let place = answer.class_index().map(|place| place as isize).or(answer.is_unknown().then_some(-1));
        Ok((answer.row(), place, answer.confidence(), basis, answer.ask(), classes, scores))
    }
}

impl From<Models> for Stream {
    fn from(models: Models) -> Self {
        let tidier = Tidier::of(&models);
        Self(Mutex::new(State {
            models,
            step_size: StepSize::default(),
            names: ClassNames::default(),
            tidier,
        }))
    }
}

impl Stream {
    /// Waits for other threads. A signal handler must not wait, since its own thread may hold the lock.
    fn state(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, State>> {
        let state =
            if steps::is_in_handler() { self.0.try_lock().ok() } else { self.0.lock_py_attached(py).ok() };
        state.ok_or_else(|| PyRuntimeError::new_err("the model is in the middle of a batch"))
    }

    fn correct(&self, py: Python<'_>, correction: Correction) -> PyResult<()> {
        let models = &mut self.state(py)?.models;
        py.detach(|| models.correct(correction)).map_err(raise)
    }

    fn read<R>(&self, py: Python<'_>, read: impl FnOnce(&Model) -> R) -> PyResult<R> {
        Ok(read(self.state(py)?.models.template()))
    }
}

#[pymethods]
impl Stream {
    #[new]
    fn new(options: OptionTexts, keyed: bool, share_labels: bool) -> PyResult<Self> {
        let keys = Keys::new(keyed, share_labels).map_err(raise)?;
        Ok(Models::of(&options::parse(&options)?, keys).map_err(raise)?.into())
    }

    /// Any of `options` that differs from the saved one is an error.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], options: OptionTexts) -> PyResult<Self> {
        let mut models = py.detach(|| Models::from_bytes(data)).map_err(raise)?;
        models.resume(&options::parse(&options)?, None).map_err(raise)?;
        Ok(models.into())
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let models = &self.state(py)?.models;
        Ok(py.detach(|| models.to_bytes()))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(self.state(py)?.models.clone().into())
    }

    fn fork(&self, py: Python<'_>, keyed: bool, share_labels: bool) -> PyResult<Self> {
        let keys = Keys::new(keyed, share_labels).map_err(raise)?;
        Ok(self.state(py)?.models.fork(keys).map_err(raise)?.into())
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
        mut row: Row,
        label: Option<&str>,
        key: &str,
    ) -> PyResult<Fields<'py>> {
        let State { models, names, tidier, .. } = &mut *self.state(py)?;
        tidier.row(&mut row.0);
        models.settle(None).map_err(raise)?;
        let fields = models.observe_one(key, &row.0, label, |answer| names.fields(py, answer));
        fields.map_err(|error| raise_in(error, models.template().column_names()))?
    }

    fn predict<'py>(&self, py: Python<'py>, mut row: Row, key: &str) -> PyResult<Fields<'py>> {
        let State { models, names, tidier, .. } = &mut *self.state(py)?;
        tidier.clone().row(&mut row.0);
        let fields = models.next_for(key).predict(&row.0).map(|answer| names.fields(py, &answer));
        fields.map_err(|error| raise_in(error, models.template().column_names()))?
    }

    /// `time_at` gives the time of a row as text. It is asked only about the ends of labels.
    fn observe_many(
        &self,
        py: Python<'_>,
        rows: Table<'_>,
        labels: Option<Coded<'_>>,
        keys: Option<Coded<'_>>,
        ranges: bool,
        time_at: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Batch> {
        let State { models, step_size, tidier, .. } = &mut *self.state(py)?;
        models.settle(None).map_err(raise)?;
        with_table!(&tidier.table(rows)?, table => {
            let rows = Rows { labels_are_ranges: ranges, ..input::rows(table, &labels, &keys)? };
            let answered = py.detach(|| input::observe(models, &rows, step_size))?;
            if let Some(time_at) = time_at {
                let time_at = |place| time_at.call1((place,)).ok()?.extract().ok();
                models.stamp_observed(&rows, 0, &answered, time_at);
            }
            Ok(Batch::new(answered, models))
        })
    }

    fn predict_many(&self, py: Python<'_>, rows: Table<'_>, keys: Option<Coded<'_>>) -> PyResult<Batch> {
        let State { models, tidier, .. } = &*self.state(py)?;
        with_table!(&tidier.clone().table(rows)?, table => {
            let rows = input::rows(table, &None, &keys)?;
            py.detach(|| Ok(Batch::new(input::predict(models, &rows)?, models)))
        })
    }

    fn teach(&self, py: Python<'_>, row: u64, label: &str, key: &str) -> PyResult<()> {
        self.state(py)?.models.teach(key, row, label).map(drop).map_err(raise)
    }

    fn teach_range(&self, py: Python<'_>, first: u64, last: u64, label: &str, key: &str) -> PyResult<()> {
        self.state(py)?.models.teach_range(key, first..=last, label).map(drop).map_err(raise)
    }

    fn new_states(&self, py: Python<'_>, key: &str) -> PyResult<Vec<StateFields>> {
        Ok(self.state(py)?.models.get(key).map_err(raise)?.new_states().map(state_fields).collect())
    }

    fn name_state(&self, py: Python<'_>, id: u64, label: &str, key: &str) -> PyResult<()> {
        self.state(py)?.models.name_state(key, id, label).map(drop).map_err(raise)
    }

    fn dismiss_state(&self, py: Python<'_>, id: u64, key: &str) -> PyResult<()> {
        self.state(py)?.models.dismiss_state(key, id).map_err(raise)
    }

    /// Those of one key, or of all.
    fn labels(&self, py: Python<'_>, key: Option<&str>) -> PyResult<Vec<LabelFields>> {
        let models = &self.state(py)?.models;
        Ok(match key {
            Some(key) => {
                models.get(key).map_err(raise)?.labels().map(|label| label_fields(label, Some(key))).collect()
            }
            None => models.labels().map(|label| label_fields(label, label.key)).collect(),
        })
    }

    fn export_labels(&self, py: Python<'_>, format: &str, by_time: bool) -> PyResult<Vec<u8>> {
        let format = format.parse().map_err(|error| value_error(format_args!("format: {error}")))?;
        let mut file = Vec::new();
        self.state(py)?.models.export_labels(format, by_time, &mut file)?;
        Ok(file)
    }

    fn retract(&self, py: Python<'_>, id: u64, key: &str) -> PyResult<()> {
        self.correct(py, Correction::Retract { key, id })
    }

    fn rename(&self, py: Python<'_>, text: &str, name: &str) -> PyResult<()> {
        self.correct(py, Correction::Rename { class: text, name })
    }

    fn remove(&self, py: Python<'_>, text: &str) -> PyResult<()> {
        self.correct(py, Correction::Remove { class: text })
    }

    fn interrupt(&self, py: Python<'_>, key: &str) -> PyResult<()> {
        self.state(py)?.models.interrupt(key);
        Ok(())
    }

    fn event(&self, py: Python<'_>, key: &str) -> PyResult<Option<EventFields>> {
        Ok(self.state(py)?.models.get(key).map_err(raise)?.event().map(event_fields))
    }

    fn choice(&self, py: Python<'_>, key: &str) -> PyResult<Option<ChoiceFields>> {
        let models = &self.state(py)?.models;
        models.get(key).map_err(raise)?;
        Ok(py.detach(|| models.chosen(key)).map(choice_fields))
    }

    fn shares_labels(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.state(py)?.models.keys() == Keys::SharingLabels)
    }

    fn asked(&self, py: Python<'_>, key: &str) -> PyResult<Vec<u64>> {
        Ok(self.state(py)?.models.get(key).map_err(raise)?.asked().collect())
    }

    /// None for a model without keys.
    fn keys(&self, py: Python<'_>) -> PyResult<Option<Vec<String>>> {
        let models = &self.state(py)?.models;
        let keys = models.iter().filter_map(|(key, _)| key.map(str::to_owned));
        Ok((models.keys() != Keys::None).then(|| keys.collect()))
    }

    /// The classes of every key, in each spelling.
    fn classes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok(self.state(py)?.models.classes().into_iter().map(str::to_owned).collect())
    }

    /// Each warning's key, kind and text.
    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<(Option<String>, String, String)>> {
        let describe = |(key, warning): (Option<&str>, starmesh::Warning)| {
            (key.map(str::to_owned), format!("{:?}", std::mem::discriminant(&warning)), warning.to_string())
        };
        Ok(self.state(py)?.models.warnings().map(describe).collect())
    }

    fn options(&self, py: Python<'_>) -> PyResult<Vec<(&'static str, String)>> {
        let models = &self.state(py)?.models;
        Ok(if models.awaits_rate() {
            models.settings().entries()
        } else {
            models.template().config().options().entries()
        })
    }

    fn awaits_rate(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.state(py)?.models.awaits_rate())
    }

    fn settle(&self, py: Python<'_>, rate: Option<f64>) -> PyResult<()> {
        self.state(py)?.models.settle(rate).map_err(raise)
    }

    fn set_frozen(&self, py: Python<'_>, frozen: bool) -> PyResult<()> {
        self.state(py)?.models.set_frozen(frozen);
        Ok(())
    }

    fn set_unknown(&self, py: Python<'_>, name: Option<&str>) -> PyResult<()> {
        self.state(py)?.models.set_unknown(name).map_err(raise)
    }

    fn rows(&self, py: Python<'_>) -> PyResult<u64> {
        self.read(py, Model::rows)
    }

    fn column_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.read(py, |model| model.column_names().into())
    }

    fn set_column_names(&self, py: Python<'_>, names: Vec<String>) -> PyResult<()> {
        self.state(py)?.models.name_columns(&names).map_err(raise)
    }

    fn background(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.read(py, |model| model.background().map(Into::into))
    }

    fn set_background(&self, py: Python<'_>, text: &str) -> PyResult<()> {
        self.state(py)?.models.set_background(text).map_err(raise)
    }

    fn set_sound_rate(&self, py: Python<'_>, rate: f64) -> PyResult<()> {
        let State { models, tidier, .. } = &mut *self.state(py)?;
        models.describe_input(&[], Some(rate)).map_err(raise)?;
        *tidier = Tidier::of(models);
        Ok(())
    }

    fn set_threads(&self, py: Python<'_>, threads: usize) -> PyResult<()> {
        self.state(py)?.models.set_threads(threads);
        Ok(())
    }

    fn saved_roles(&self, py: Python<'_>) -> PyResult<Roles> {
        Roles::of(&self.state(py)?.models)
    }

    fn save_roles(&self, py: Python<'_>, roles: Roles) -> PyResult<()> {
        roles.save(&mut self.state(py)?.models)
    }

    fn attachment(&self, py: Python<'_>, name: &str) -> PyResult<Option<Vec<u8>>> {
        self.read(py, |model| model.attachment(name).map(Vec::from))
    }

    fn attach(&self, py: Python<'_>, name: &str, data: &[u8]) -> PyResult<()> {
        self.state(py)?.models.attach(name, data.into());
        Ok(())
    }
}
