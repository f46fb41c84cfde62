//! A stream's `input`: the command line's flags for reading, as fields of the same names.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use starmesh_io::{Format, Input, Missing, Options, Source};

use crate::refusal::{Refusal, Result, field};

/// How a stream's rows are read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InputOptions {
    label_column: Option<String>,
    pub(super) unlabelled: Vec<String>,
    features: Vec<String>,
    ignore: Vec<String>,
    time_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rate: Option<f64>,
    date_order: Option<String>,
    max_gap: Option<f64>,
    ranges: bool,
    missing: Option<String>,
    encoding: Option<String>,
    separator: Option<String>,
    decimal: Option<String>,
    header_line: Option<u64>,
    units_row: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    open_keys: bool,
    missing_value: Vec<String>,
    start: Option<String>,
    series: Option<String>,
    newest_first: bool,
}

impl InputOptions {
    /// The reader's options for a body in `format`, and a model that `can_mask` missing values or cannot.
    pub(crate) fn for_reader(&self, format: Format, can_mask: bool) -> Result<Options> {
        for (option, number) in [("max_gap", self.max_gap), ("rate", self.rate)] {
            if number.is_some_and(|number| number <= 0.0) {
                return Err(Refusal::invalid(format_args!("{}: expected a number above 0", field(option))));
            }
        }
        let mut options = Options::default();
        options.format = Some(format);
        options.fully_labelled = true;
        (options.open_keys, options.late_numbers) = (self.open_keys, true);
        options.label_column = self.label_column.clone();
        options.unlabelled = self.unlabelled.clone();
        options.features = self.features.clone();
        options.ignore = self.ignore.clone();
        options.time_column = self.time_column.clone();
        options.date_order = choice("date_order", &self.date_order)?;
        options.rate = self.rate;
        options.max_gap = self.max_gap;
        options.ranges = self.ranges;
        options.missing_values = self.missing_value.clone();
        options.start = self.start.clone();
        (options.series, options.newest_first) = (self.series.clone(), self.newest_first);
        options.missing =
            choice("missing", &self.missing)?.unwrap_or(if can_mask { Missing::Mask } else { Missing::Last });
        if format != Format::JsonLines {
            options.encoding = self.encoding.clone();
            options.separator = choice("separator", &self.separator)?;
            options.decimal = choice("decimal", &self.decimal)?;
            options.header_line = self.header_line;
            options.units_row = self.units_row;
        }
        Ok(options)
    }

    /// Refuses now what would otherwise refuse every batch.
    pub(crate) fn check(&self) -> Result {
        // Only the reader knows the names of encodings.
        let mut options = Options::default();
        options.encoding = self.for_reader(Format::Csv, false)?.encoding;
        (options.rate, options.start) = (self.rate, self.start.clone());
        match Source::open(vec![Input::bytes("input", [])], &options, None) {
            Ok(_) => Ok(()),
            Err(error) => Err(Refusal::invalid(error.message().cause(field))),
        }
    }
}

fn choice<T: FromStr<Err = String>>(option: &str, word: &Option<String>) -> Result<Option<T>> {
    let refuse = |error| Refusal::invalid(format_args!("{}: {error}", field(option)));
    word.as_deref().map(str::parse).transpose().map_err(refuse)
}
