//! A model's options as a user gives them: some perhaps as lengths of time, and some left to the input.

use std::collections::BTreeMap;

use starmesh::{Config, Error, Method, Options, Propagator};

use crate::Result;
use crate::error::Misfit;

/// With any of these, the user has chosen how rows become points, or points a graph.
const BY_HAND: [&str; 6] = ["window", "hop", "window_features", "unit_length", "neighbours", "sigma"];
/// What a length stands for until the rate is known: more rows than it takes to see the rate.
const PROVISIONAL_ROWS: usize = 32;

/// Options by name and as text.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    options: Options,
    /// Each as written, and in seconds.
    lengths: BTreeMap<&'static str, (String, f64)>,
}

impl From<Options> for Settings {
    fn from(options: Options) -> Self {
        Self { options, lengths: BTreeMap::new() }
    }
}

impl Settings {
    /// The options that count rows, and so can be given as a time, such as `2s`.
    pub const LENGTHS: [&str; 3] = ["window", "hop", "hold"];

    /// Sets an option, in place of any value that it had.
    pub fn set(&mut self, name: &str, text: &str) -> starmesh::Result<()> {
        let Some(&name) = Self::LENGTHS.iter().find(|length| **length == name) else {
            return self.options.set(name, text);
        };
        if let Some(seconds) = seconds(text) {
            self.lengths.insert(name, (text.trim().into(), seconds));
            return self.options.set(name, &PROVISIONAL_ROWS.to_string());
        }
        self.lengths.remove(name);
        self.options.set(name, text).map_err(|mut error| {
            if let Error::BadOption { expected, .. } = &mut error {
                *expected += ", or a time such as 500ms, 2s, 5min or 1h";
            }
            error
        })
    }

    /// The name and text of each option that is set.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let as_given = |(name, rows)| (name, self.lengths.get(name).map_or(rows, |(text, _)| text.clone()));
        self.options.entries().into_iter().map(as_given).collect()
    }

    /// The text of an option, if it is set.
    pub fn get(&self, name: &str) -> Option<String> {
        self.entries().into_iter().find_map(|(other, text)| (other == name).then_some(text))
    }

    /// Those of the options that `keep` accepts.
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        let mut kept = Self::default();
        for (name, text) in self.entries().into_iter().filter(|(name, _)| keep(name)) {
            _ = kept.set(name, &text);
        }
        kept
    }

    /// Those that `propagate` uses, and those for the stream that it hands over to.
    pub fn split_for_handover(&self) -> (Self, Self) {
        let is_for_graph = |name: &str| matches!(name, "neighbours" | "sigma");
        (self.only(|name| Propagator::OPTIONS.contains(&name)), self.only(|name| !is_for_graph(name)))
    }

    /// The options for rows that are known to be a recording. The default method then finds its own
    /// window, unless windows were shaped by hand.
    #[must_use]
    pub fn for_recording(mut self) -> Self {
        let is_default_method = self.get("method").is_none_or(|method| method == Method::Auto.to_string());
        if is_default_method && BY_HAND.iter().all(|name| self.get(name).is_none()) {
            self.options = self.options.auto_window();
        }
        self
    }

    /// Whether rows will go through a window, so that gaps in time are breaks.
    pub fn is_windowed(&self) -> bool {
        self.get("window").is_some_and(|window| window != "none")
    }

    /// Whether the window is found from the marks.
    pub fn window_is_auto(&self) -> bool {
        self.get("window").is_some_and(|window| window == "auto")
    }

    /// Whether any option is a time.
    pub fn needs_rate(&self) -> bool {
        !self.lengths.is_empty()
    }

    /// The options, with a few rows in place of each time. They serve to find faults before any row is read.
    pub fn provisional(&self) -> &Options {
        &self.options
    }

    /// The options for a stream of `rate` rows a second. A time becomes the nearest number of rows, and at least one.
    pub fn at_rate(&self, rate: Option<f64>) -> Result<Options> {
        let mut options = self.options.clone();
        for (&name, (text, seconds)) in &self.lengths {
            let rate = rate.ok_or(Misfit::NoRate(name))?;
            let rows = (seconds * rate).round().max(1.0);
            let range = Options::catalogue()
                .into_iter()
                .find(|option| option.name == name)
                .and_then(|option| option.range);
            if let Some(most) = range.map(|range| *range.end()).filter(|&most| rows > most) {
                let found = format!("{text}, which is {rows} rows at {rate} a second");
                return Err(Error::BadOption { name, found, expected: format!("at most {most} rows") }.into());
            }
            options.set(name, &rows.to_string())?;
        }
        Ok(options)
    }

    /// What the times came to in `config`, such as `2s is 100 rows`, by option.
    pub fn lengths_in(&self, config: &Options) -> impl Iterator<Item = (&'static str, String)> {
        let describe = |(name, rows)| Some((name, format!("{} is {rows} rows", self.lengths.get(name)?.0)));
        config.entries().into_iter().filter_map(describe)
    }

    /// The options without the times that `saved` has too, however they are written.
    pub(crate) fn without_lengths_of(&self, saved: &Self) -> Self {
        let seconds = |settings: &Self, name: &str| settings.lengths.get(name).map(|&(_, seconds)| seconds);
        self.only(|name| seconds(self, name).is_none() || seconds(self, name) != seconds(saved, name))
    }

    /// A line for each time, as `window=2s`.
    pub(crate) fn length_lines(&self) -> String {
        self.lengths.iter().map(|(name, (text, _))| format!("{name}={text}\n")).collect()
    }
}

/// Whether the rows of a model with these options go through a window.
pub fn is_windowed(config: &Config) -> bool {
    config.window().is_some() || config.window_is_auto()
}

pub(crate) fn seconds(text: &str) -> Option<f64> {
    let text = text.trim();
    // A bare number counts rows.
    starmesh_io::seconds_in(text)
        .filter(|seconds| text.ends_with(char::is_alphabetic) && seconds.is_normal() && *seconds > 0.0)
}

/// For a model that cannot learn the background from unmarked rows: refuses one that was not reviewed, and is not
/// among the `marked` classes either.
pub fn check_background<'a>(
    reading: &starmesh_io::Options,
    mut marked: impl Iterator<Item = &'a str>,
) -> Result {
    match reading.background.as_deref().map(str::trim).filter(|_| reading.reviewed.is_none()) {
        Some(class) if !marked.any(|other| starmesh::same_class(class, other)) => {
            Err(crate::Error::UnmarkedBackground(class.into()))
        }
        _ => Ok(()),
    }
}
