//! The states that are found without marks.

use pyo3::prelude::*;
use starmesh::study::Recording;
use starmesh_driver::{NamedState, Search, Span};

use crate::coded::Coded;
use crate::error::{raise, raise_in};
use crate::input;
use crate::row::{Table, with_table};
use crate::tidy::Tidier;

/// The first row, the last, and any key.
type Stretch = (u64, u64, Option<String>);

/// The Python half takes this as a dict.
#[derive(IntoPyObject)]
pub(crate) struct State {
    name: String,
    rows: usize,
    stretches: Vec<Stretch>,
    typical: Vec<Stretch>,
    nearest: Option<String>,
    reasons: Vec<(String, &'static str, f64)>,
}

impl From<NamedState> for State {
    fn from(NamedState { name, rows, stretches, typical, nearest, reasons }: NamedState) -> Self {
        let [stretches, typical] = [stretches, typical]
            .map(|spans| spans.into_iter().map(|Span { key, rows, .. }| (rows[0], rows[1], key)).collect());
        let reasons = reasons.into_iter().map(|why| (why.column, why.shift, why.deviations)).collect();
        Self { name, rows, stretches, typical, nearest, reasons }
    }
}

/// Those of one recording.
#[pyfunction]
pub(crate) fn find_states(
    py: Python<'_>,
    rows: Table<'_>,
    labels: Option<Coded<'_>>,
    names: Vec<String>,
    background: Option<String>,
    sound_rate: Option<f64>,
    threads: usize,
) -> PyResult<Vec<State>> {
    let search = Search { names: &names, background: background.as_deref(), threads };
    let propagator = search.propagator().map_err(raise)?;
    with_table!(&Tidier::new(sound_rate.is_some()).table(rows)?, table => {
        let rows = input::rows(table, &labels, &None)?;
        let recording = Recording::new(rows.values, rows.width).map_err(raise)?;
        let mut recording = sound_rate.into_iter().fold(recording, Recording::sound_rate);
        let (mut classes, mut start) = (Vec::from_iter(search.background), 0);
        for run in rows.labels.chunk_by(|a, b| a == b) {
            if let Some(class) = run[0] {
                recording = recording.mark(start..start + run.len(), class);
                classes.push(class);
            }
            start += run.len();
        }
        let found = py.detach(|| propagator.find_states(&[recording])).map_err(|error| raise_in(error, &names))?;
        let states = search.named(found, &classes, |stretch| {
            let rows = [stretch.rows.start as u64, stretch.rows.end as u64 - 1];
            Span { key: None, rows, times: [None, None] }
        });
        Ok(states.into_iter().map(State::from).collect())
    })
}
