//! What the rows themselves say about the choice of window.

use std::collections::HashMap;

use starmesh::Method;
use starmesh_driver::{Models, Rows, Settings};
use starmesh_io::Batch;

/// Rows that show whether a stream is a signal. A short table that is sorted by class could pass for one.
const SAMPLE_ROWS: usize = 256;
/// Rows any wider are images or embeddings, and each is a whole observation.
const MOST_COLUMNS: usize = 128;
/// A column follows its last value closely if their correlation is at least this.
const ORDERED: f64 = 0.8;

#[derive(Default)]
pub(crate) struct Advice {
    /// The first key and its first rows, while a window may yet be suggested.
    sample: Option<(Option<String>, Vec<f64>)>,
    /// The window's length and each key's rows since its last break, until some window has filled.
    filling: Option<(usize, HashMap<String, usize>)>,
}

impl Advice {
    /// For `models` that are about to be given rows.
    pub(crate) fn new(models: &Models, given: &Settings) -> Self {
        let (config, is_new) = (models.template().config(), models.classes().is_empty());
        let could_be_auto = given.clone().for_recording().is_windowed() && given.get("window").is_none();
        let lacks_window =
            config.method() == Method::Auto && config.window().is_none() && !config.window_is_auto();
        let so_far =
            models.iter().map(|(key, model)| (key.unwrap_or_default().into(), model.rows() as usize));
        Self {
            sample: (is_new && could_be_auto && lacks_window && !config.drift()).then(Default::default),
            filling: config.window().map(|window| (window, so_far.collect())),
        }
    }

    /// Has a word to say as soon as the rows prove to be a signal.
    pub(crate) fn follow(&mut self, batch: &Batch) -> Option<&'static str> {
        let rows = (self.sample.is_some() || self.filling.is_some()).then(|| Rows::of_batch(batch, false))?;
        let key = |place: usize| rows.keys.get(place).copied().unwrap_or_default();
        if let Some((window, runs)) = &mut self.filling {
            let mut fills = |place: usize| {
                let run = runs.entry(key(place).into()).or_default();
                *run = 1 + if rows.breaks.binary_search(&place).is_ok() { 0 } else { *run };
                *run >= *window
            };
            if (0..rows.len()).any(&mut fills) {
                self.filling = None;
            }
        }
        self.sample.take_if(|_| rows.width > MOST_COLUMNS);
        let (first_key, sample) = self.sample.as_mut().filter(|_| !rows.is_empty())?;
        let first_key = first_key.get_or_insert_with(|| key(0).into());
        let own = rows.values.chunks(rows.width).enumerate().filter(|&(place, _)| key(place) == first_key);
        sample.extend(own.flat_map(|(_, row)| row).take(SAMPLE_ROWS * rows.width - sample.len()));
        let (_, sample) = self.sample.take_if(|(_, sample)| sample.len() == SAMPLE_ROWS * rows.width)?;
        is_signal(&sample, rows.width).then_some(
            "these rows look like an ordered signal, and each is being judged alone; try --window auto, or say --window none",
        )
    }

    /// What to say once the input has ended.
    pub(crate) fn at_end(&self) -> Option<String> {
        let (window, _) = self.filling.as_ref().filter(|(_, runs)| runs.values().any(|&run| run > 0))?;
        Some(format!(
            "the window of {window} rows never filled, so no unlabelled row got an answer; give a shorter --window, \
             or a longer --max-gap if gaps cut the rows short"
        ))
    }
}

/// Whether most of the columns that vary follow their last value closely.
fn is_signal(sample: &[f64], width: usize) -> bool {
    let correlation = |column: usize| {
        let values: Vec<f64> = sample.iter().skip(column).step_by(width).copied().collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let steps: f64 = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        // Von Neumann's ratio.
        (steps > 0.0).then(|| 1.0 - steps / (2.0 * spread))
    };
    let correlations: Vec<_> = (0..width).filter_map(correlation).collect();
    2 * correlations.iter().filter(|&&correlation| correlation >= ORDERED).count() > correlations.len()
}
