//! Options, which cross from Python by name and as text.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use starmesh::{OptionKind, Options};
use starmesh_driver::Settings;

use crate::error::raise;

pub(crate) type OptionTexts = BTreeMap<String, String>;

pub(crate) fn parse(texts: &OptionTexts) -> PyResult<Settings> {
    let mut options = Settings::default();
    texts.iter().try_for_each(|(name, text)| options.set(name, text)).map_err(raise)?;
    Ok(options)
}

#[derive(IntoPyObject)]
pub(crate) struct OptionInfo {
    name: &'static str,
    help: &'static str,
    /// The name of a Python type.
    kind: &'static str,
    choices: Vec<&'static str>,
    /// Whether it also takes text: a time, or one of its `choices`.
    takes_text: bool,
    default: Option<String>,
    methods: Vec<String>,
}

/// The rows in a second, from the first cells of a column of times.
#[pyfunction]
pub(crate) fn rate_of(column: &str, times: Vec<String>) -> Option<f64> {
    starmesh_io::rate_of(column, &times, None)
}

#[pyfunction]
pub(crate) fn catalogue() -> Vec<OptionInfo> {
    let describe = |option: starmesh::OptionInfo| {
        let (kind, choices) = match option.kind {
            OptionKind::Flag => ("bool", Vec::new()),
            OptionKind::Count => ("int", option.words.to_vec()),
            OptionKind::Number => ("float", Vec::new()),
            OptionKind::Choice(words) => ("str", words.to_vec()),
            _ => ("str", Vec::new()),
        };
        let methods = option.methods.iter().map(ToString::to_string).collect();
        let (name, takes_text) = (option.name, Settings::LENGTHS.contains(&option.name));
        OptionInfo { name, help: option.help, kind, choices, takes_text, default: option.default, methods }
    };
    Options::catalogue().into_iter().map(describe).collect()
}
