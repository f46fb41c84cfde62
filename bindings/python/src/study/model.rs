//! What was learned from a study's marks.

use pyo3::prelude::*;
use starmesh_driver::{Gathered, Labeller, Labellers};

use crate::batch::{ChoiceFields, choice_fields};
use crate::error::raise;
use crate::options::{self, OptionTexts};

#[pyclass(frozen, module = "starmesh._core")]
pub(crate) struct StudyModel(pub(super) Labellers);

impl StudyModel {
    /// All tracks have the same columns and options.
    fn first(&self) -> &Labeller {
        &self.0.all()[0]
    }
}

#[pymethods]
impl StudyModel {
    /// Learns from a saved state. The `options` take the place of its own.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], options: OptionTexts) -> PyResult<Self> {
        let given = options::parse(&options)?;
        py.detach(|| Gathered::from_bytes(data, &given).and_then(Labellers::of).map(Self)).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.only()?.gathered().to_bytes()).map_err(raise)
    }

    pub(super) fn classes(&self) -> Vec<String> {
        let all = self.0.all().iter().flat_map(|track| track.gathered().study().classes());
        let mut classes = Vec::new();
        all.for_each(|class| classes.extend((!classes.contains(class)).then(|| class.clone())));
        classes
    }

    fn column_names(&self) -> &[String] {
        self.first().gathered().study().column_names()
    }

    fn options(&self) -> Vec<(&'static str, String)> {
        self.first().gathered().study().options().entries()
    }

    fn choice(&self) -> Option<ChoiceFields> {
        self.first().chosen().map(choice_fields)
    }

    fn warnings(&self) -> Vec<String> {
        self.0
            .all()
            .iter()
            .flat_map(|track| track.model().warnings())
            .map(|warning| warning.worded(str::to_owned))
            .collect()
    }
}
