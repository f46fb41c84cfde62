//! A batch's answers, which become arrays a column at a time, as they are asked for.

use std::collections::HashMap;

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use starmesh::{Answer, Basis, Event, same_class};
use starmesh_driver::{Answered, Chosen, Keys, Models};

/// Each reason's column, shift and deviations.
pub(crate) type ReasonFields = Vec<(usize, &'static str, f64)>;

pub(crate) fn reason_fields(reasons: impl Iterator<Item = starmesh::Reason>) -> ReasonFields {
    reasons.map(|reason| (reason.column, reason.shift.as_str(), reason.deviations)).collect()
}

/// An event's class, first row, last row, confidence and reasons.
pub(crate) type EventFields = (String, u64, Option<u64>, f64, ReasonFields);

pub(crate) fn event_fields(event: Event<'_>) -> EventFields {
    (event.class.into(), event.start, event.end, event.confidence, reason_fields(event.reasons()))
}

/// The window, the hop and the unused columns.
pub(crate) type ChoiceFields = (Option<usize>, Option<usize>, Vec<String>);

pub(crate) fn choice_fields(chosen: Chosen) -> ChoiceFields {
    (chosen.window, chosen.hop, chosen.unused)
}

#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct Batch {
    answered: Answered,
    #[pyo3(get)]
    classes: Vec<String>,
    /// For each of the keys' lists of classes, by its address: where its classes stand in `classes`.
    /// Empty without keys, where every list is the start of `classes`.
    columns: HashMap<usize, Vec<usize>>,
}

fn address(answer: &Answer<'_>) -> usize {
    answer.classes().as_ptr().addr()
}

impl Batch {
    /// What `models` have just answered.
    pub(crate) fn new(answered: Answered, models: &Models) -> Self {
        let classes = models.template().classes();
        match models.keys() {
            Keys::None => Self { answered, classes: classes.into(), columns: HashMap::new() },
            _ => Self::pooled(answered, classes),
        }
    }

    /// The answers of many models, whose classes are pooled after those that they all `share`.
    pub(crate) fn pooled(answered: Answered, share: &[String]) -> Self {
        let mut classes = share.to_vec();
        let mut spellings = HashMap::new();
        let mut columns = HashMap::<usize, Vec<usize>>::new();
        for answer in answered.iter() {
            let known = columns.entry(address(&answer)).or_default();
            for name in answer.classes().iter().skip(known.len()) {
                known.push(*spellings.entry(name).or_insert_with(|| {
                    classes.iter().position(|class| same_class(class, name)).unwrap_or_else(|| {
                        classes.push(name.clone());
                        classes.len() - 1
                    })
                }));
            }
        }
        Self { answered, classes, columns }
    }

    fn column<'py, T: Element>(
        &self,
        py: Python<'py>,
        read: impl Fn(u64, &Answer<'_>) -> T,
    ) -> PyResult<Bound<'py, PyArray1<T>>> {
        let array = PyArray1::zeros(py, self.answered.len(), false);
        let mut guard = array.readwrite();
        let column = guard.as_slice_mut()?;
        self.answered.for_each(|place, row, answer| column[place] = read(row, answer));
        Ok(array)
    }

    fn columns_of(&self, answer: &Answer<'_>) -> Option<&Vec<usize>> {
        self.columns.get(&address(answer))
    }
}

#[pymethods]
impl Batch {
    /// What the codes of [`basis`](Self::basis) stand for.
    #[classattr]
    const BASES: [&'static str; 5] = ["given", "graph", "nearest", "none", "blend"];

    fn __len__(&self) -> usize {
        self.answered.len()
    }

    fn row<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        self.column(py, |row, _| row as i64)
    }

    /// Places in `classes`; or the place after the last for an unknown row, and -1 for no prediction.
    fn prediction<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        self.column(py, |_, answer| {
            let place = |class: usize| self.columns_of(answer).map_or(class, |columns| columns[class]);
            let unknown = answer.is_unknown().then_some(self.classes.len());
            answer.class_index().map(place).or(unknown).map_or(-1, |place| place as i32)
        })
    }

    fn confidence<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        self.column(py, |_, answer| answer.confidence())
    }

    fn basis<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        self.column(py, |_, answer| match answer.basis() {
            Basis::Given => 0,
            Basis::Graph => 1,
            Basis::Nearest => 2,
            Basis::Blend => 4,
            _ => 3,
        })
    }

    fn ask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.column(py, |_, answer| answer.ask())
    }

    /// Each start and end of an event, with the place of the row that made it known.
    fn events(&self) -> Vec<(usize, EventFields)> {
        self.answered.events().map(|(place, event)| (place, event_fields(event))).collect()
    }

    fn choice(&self, names: Vec<String>) -> Option<ChoiceFields> {
        self.answered.chosen(&names).map(choice_fields)
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let width = self.classes.len();
        // NumPy's own call, because it raises MemoryError where the crate's would panic.
        let zeros = py.import("numpy")?.call_method1("zeros", ((self.answered.len(), width),))?;
        let array = zeros.cast_into::<PyArray2<f64>>()?;
        let mut guard = array.readwrite();
        let table = guard.as_slice_mut()?;
        self.answered.for_each(|row, _, answer| {
            let (row, scores) = (&mut table[row * width..][..width], answer.scores());
            match self.columns_of(answer) {
                Some(columns) => columns.iter().zip(scores).for_each(|(&at, &score)| row[at] = score),
                None => row[..scores.len()].copy_from_slice(scores),
            }
        });
        Ok(array)
    }
}
