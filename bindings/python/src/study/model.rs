//! What was learned from a study's marks.

use pyo3::prelude::*;
use starmesh_driver::{Gathered, Labeller};

use crate::batch::{ChoiceFields, choice_fields};
use crate::error::raise;
use crate::options::{self, OptionTexts};

#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct StudyModel(pub(super) Labeller);

impl StudyModel {
    pub(super) fn learn(gathered: Gathered) -> PyResult<Self> {
        Labeller::new(gathered).map(Self).map_err(raise)
    }
}

#[pymethods]
impl StudyModel {
    /// Learns from a saved state. The `options` take the place of its own.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], options: OptionTexts) -> PyResult<Self> {
        let given = options::parse(&options)?;
        py.detach(|| Self::learn(Gathered::from_bytes(data, &given).map_err(raise)?))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.gathered().to_bytes()).map_err(raise)
    }

    pub(super) fn classes(&self) -> &[String] {
        self.0.gathered().study().classes()
    }

    fn column_names(&self) -> &[String] {
        self.0.gathered().study().column_names()
    }

    fn options(&self) -> Vec<(&'static str, String)> {
        self.0.gathered().study().options().entries()
    }

    fn choice(&self) -> Option<ChoiceFields> {
        self.0.chosen().map(choice_fields)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.model().warnings().iter().map(|warning| warning.worded(str::to_owned)).collect()
    }
}
