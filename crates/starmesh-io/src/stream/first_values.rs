//! A second reading of a stream's files, which runs ahead to find the first value of a column that starts without one.

use super::parser::Parser;
use super::{Labelling, Stream};
use crate::by_key::ByKey;
use crate::{BadRows, Batch, Checkpoint, Input, Missing, Options};

/// It opens nothing until it is asked, and reads no further than the answer.
#[derive(Default)]
pub(super) struct FirstValues {
    unopened: Option<Box<(Vec<Input>, Options, Checkpoint)>>,
    /// Until the files have ended. A fault ends them too, and is left for the real reading to report.
    reading: Option<Box<(Stream, Parser)>>,
    /// For each key, NaN where there has been no value.
    firsts: ByKey<Vec<f64>>,
}

impl FirstValues {
    /// `columns` is a checkpoint in which they are settled.
    pub(super) fn new(inputs: Vec<Input>, options: &Options, columns: Checkpoint) -> Self {
        let options = Options {
            labels: None,
            label_column: None,
            background: None,
            reviewed: None,
            refuses_repeats: false,
            missing: Missing::Mask,
            bad_rows: BadRows::Skip,
            ..options.clone()
        };
        Self { unopened: Some(Box::new((inputs, options, columns))), ..Self::default() }
    }

    /// The first value that `key` has of `feature`, if it has any.
    pub(super) fn first(&mut self, key: &str, feature: usize) -> Option<f64> {
        if let Some((inputs, options, columns)) = self.unopened.take().map(|unopened| *unopened) {
            self.reading =
                Stream::open(inputs, &options, Some(columns), Labelling::AsOptionsSay).ok().map(Box::new);
        }
        let mut batch = Batch::default();
        loop {
            if let Some(first) =
                self.firsts.get(key).map(|firsts| firsts[feature]).filter(|first| !first.is_nan())
            {
                return Some(first);
            }
            let (stream, parser) = self.reading.as_deref_mut()?;
            if !stream.read(parser, &mut batch).unwrap_or(false) {
                self.reading = None;
            }
            for (row, values) in batch.rows().filter_map(|row| Some((row, row.features()?))) {
                let firsts = self.firsts.or_insert_with(row.key().unwrap_or(""), || values.to_vec());
                firsts
                    .iter_mut()
                    .zip(values)
                    .filter(|(first, _)| first.is_nan())
                    .for_each(|(first, value)| *first = *value);
            }
        }
    }
}
