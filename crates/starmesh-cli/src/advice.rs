//! What the rows themselves say about the window, and what the model chose.

use std::collections::HashMap;

use starmesh::{Method, Warning};
use starmesh_driver::{Chosen, Models, Rows, Settings};
use starmesh_io::Batch;

use crate::failure::flag;

/// The numbers of rows at which a stream is examined, since a signal may start at rest. A shorter
/// table that is sorted by class could pass for a signal.
const SAMPLES: [usize; 3] = [256, 1024, 4096];
/// Rows any wider are images or embeddings, and each is a whole observation.
const MOST_COLUMNS: usize = 128;
/// A column is ordered if it has this correlation with itself at one of these lags. A fast vibration
/// has none at the first.
const ORDERED: f64 = 0.7;
const LAGS: [usize; 4] = [1, 2, 3, 4];

pub(crate) struct Advice {
    /// The first key and its first rows, while a window may yet be suggested.
    sample: Option<(Option<String>, Vec<f64>)>,
    /// The window's length and each key's rows since its last break, until some window has filled.
    filling: Option<(usize, HashMap<String, usize>)>,
    /// The choice that the user was last told of.
    told: Option<Chosen>,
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
            told: None,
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
        let (before, most) = (sample.len(), SAMPLES[SAMPLES.len() - 1] * rows.width);
        own.take((most - before) / rows.width).for_each(|(_, row)| sample.extend_from_slice(row));
        let mut reached = SAMPLES
            .iter()
            .map(|size| size * rows.width)
            .filter(|size| (before + 1..=sample.len()).contains(size));
        let is_signal = reached.any(|size| is_signal(&sample[..size], rows.width));
        self.sample.take_if(|(_, sample)| is_signal || sample.len() == most);
        is_signal.then_some(
            "these rows look like an ordered signal, and each is being judged alone; try --window auto, or say --window none",
        )
    }

    /// What `--window auto` has chosen: its first choice, and at the end its last, if that is another.
    pub(crate) fn choice(&mut self, models: &Models, is_end: bool) -> Option<String> {
        let (key, chosen) = (is_end || self.told.is_none()).then(|| models.first_chosen())??;
        let words = chose(key, &chosen);
        (self.told.replace(chosen) != self.told).then_some(words)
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

/// What goes before a notice about one track or key.
pub(crate) fn whose(track: Option<&str>, key: Option<&str>) -> String {
    let parts = [("track", track), ("key", key)];
    parts.into_iter().filter_map(|(what, name)| Some(format!("{what} {:?}: ", name?))).collect()
}

/// A warning of the library's, with the mend that only the command has.
pub(crate) fn worded(warning: &Warning) -> String {
    warning.worded(flag) + if matches!(warning, Warning::OneClass(_)) { ", or give --background" } else { "" }
}

pub(crate) fn chose(key: Option<&str>, chosen: &Chosen) -> String {
    format!(
        "--window auto chose{} {chosen}",
        key.map(|key| format!(", for the key {key:?},")).unwrap_or_default()
    )
}

/// Whether most of the columns that vary are ordered.
fn is_signal(sample: &[f64], width: usize) -> bool {
    // Every pass goes row by row, as the sample lies in memory.
    let (rows, first) = (sample.chunks_exact(width), &sample[..width]);
    let mut means = vec![0.0; width];
    for row in rows.clone() {
        means.iter_mut().zip(row).zip(first).for_each(|((sum, value), first)| *sum += value - first);
    }
    means.iter_mut().zip(first).for_each(|(sum, first)| *sum = first + *sum / rows.len() as f64);
    let covariances = |lag: usize| {
        let mut sums = vec![0.0; width];
        for (row, later) in rows.clone().zip(rows.clone().skip(lag)) {
            for (((sum, a), b), mean) in sums.iter_mut().zip(row).zip(later).zip(&means) {
                *sum += (a - mean) * (b - mean);
            }
        }
        sums
    };
    let (variances, lagged) = (covariances(0), LAGS.map(covariances));
    let varying = || (0..width).filter(|&column| variances[column] > 0.0);
    let is_ordered =
        |&column: &usize| lagged.iter().any(|sums| sums[column].abs() >= ORDERED * variances[column]);
    2 * varying().filter(is_ordered).count() > varying().count()
}
