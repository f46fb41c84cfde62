//! What a source must remember to go on in a later run.

pub(crate) mod last;
mod stored;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::last::{LastTimes, LastValues};
use crate::columns::layout::{Column, Layout, Role};
use crate::columns::units::Units;
use crate::message::{message, quoted, shown};
use crate::pictures::PIXELS;
use crate::records::Weights;
use crate::records::fingerprint::Fingerprints;
use crate::values::time::{Clock, DAY_SECONDS, Time, rounded};
use crate::{DateOrder, Decimal, Error, ImageSize, Options, Result, Separator, names};

/// A stream's dialect, column roles, last values and row count.
#[derive(Debug, Clone, Default)]
pub struct Checkpoint {
    pub(crate) rows: u64,
    pub(crate) layout: Layout,
    pub(crate) separator: Option<Separator>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) image_size: Option<ImageSize>,
    pub(crate) unlabelled: Vec<String>,
    pub(crate) last: LastValues,
    pub(crate) last_times: LastTimes,
    kept: Kept,
    pub(crate) later: Later,
    pub(crate) picture_settings: PictureSettings,
    pub(crate) history: History,
}

/// What the files and rows so far bind later ones to. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    pub units: Units,
    pub files: Fingerprints,
    /// The features that have been 0 for want of a first value. The layout tells those whose columns began empty.
    pub waiting: BTreeSet<usize>,
}

/// How pictures became rows. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PictureSettings {
    pub weights: Option<Weights>,
    fps: Option<f64>,
}

/// What later releases added. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Later {
    missing_values: Vec<String>,
    rate: Option<f64>,
    start: Option<String>,
    series: Option<String>,
    pub date_order: Option<String>,
    /// The second at which the recording starts, and the seconds in one unit of a time that is a plain number.
    pub timebase: Option<(f64, f64)>,
    /// No step of up to this many seconds is a gap, since rows have been seen to come in bursts.
    pub burst: Option<f64>,
    /// The features that go far below 0.
    pub deep: BTreeSet<usize>,
    pub shifts: BTreeMap<usize, f64>,
}

/// The options that hold for later runs too. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Kept {
    background: Option<String>,
    key_from_name: Option<String>,
    max_gap: Option<f64>,
    beats: bool,
}

impl Checkpoint {
    /// The checkpoint of a stream that was not read by a source, of which only the features' names are known.
    pub fn of_features(names: &[String]) -> Self {
        let columns = names.iter().map(|name| Column::new(name, Role::Feature(1))).collect();
        Self { layout: Layout { columns, time: None }, ..Self::default() }
    }

    /// The number of rows read so far, skipped ones included.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The same, but with `row` as the number of the next row.
    pub fn at_row(self, row: u64) -> Self {
        Self { rows: row, ..self }
    }

    /// The start of another stream that has the same features.
    pub fn for_new_stream(mut self) -> Self {
        self.layout.columns.retain(|column| matches!(column.role, Role::Feature(_)));
        let kept = Kept { key_from_name: None, ..self.kept };
        let Later { missing_values, deep, shifts, .. } = self.later;
        let later = Later { missing_values, deep, shifts, ..Later::default() };
        Self {
            layout: self.layout,
            image_size: self.image_size,
            kept,
            later,
            picture_settings: self.picture_settings,
            history: History { files: Fingerprints::default(), ..self.history },
            ..Self::default()
        }
    }

    /// The same, but for a stream that may have any features.
    pub fn without_features(self) -> Self {
        Self { layout: Layout::default(), history: History::default(), ..self }
    }

    /// What it takes to read the same features from the stream's files, as they are written.
    pub(crate) fn columns_only(&self) -> Self {
        let later = Later { shifts: BTreeMap::new(), ..self.later.clone() };
        let history = History { units: self.history.units.clone(), ..History::default() };
        let Self { separator, decimal, image_size, .. } = *self;
        let (layout, picture_settings) = (self.layout.clone(), self.picture_settings.clone());
        Self { layout, separator, decimal, image_size, later, picture_settings, history, ..Self::default() }
    }

    /// What lay between the cells of the last file, if it was CSV or the like.
    pub fn separator(&self) -> Option<Separator> {
        self.separator
    }

    /// The name of the key column, if there is one.
    pub fn key_column(&self) -> Option<&str> {
        self.layout.named(Role::Key)
    }

    /// The name of the column of times, if there is one.
    pub fn time_column(&self) -> Option<&str> {
        self.layout.time.as_deref()
    }

    /// The class of the unmarked rows, as named in this run or an earlier one.
    pub fn background(&self) -> Option<&str> {
        self.kept.background.as_deref()
    }

    /// The same, but with another name for the [background](Self::background).
    pub fn with_background(mut self, class: &str) -> Self {
        self.kept.background = Some(class.into());
        self
    }

    /// The name of the label column, if there is one.
    pub fn label_column(&self) -> Option<&str> {
        self.layout.named(Role::Label)
    }

    /// The further labels that mean "no class".
    pub fn unlabelled(&self) -> &[String] {
        &self.unlabelled
    }

    /// The same, but with this key column, label column and further marks for "no class".
    pub fn with_roles(mut self, key: Option<&str>, label: Option<&str>, unlabelled: &[String]) -> Self {
        for (name, role) in [(key, Role::Key), (label, Role::Label)] {
            if self.layout.named(role) != name {
                self.layout.columns.retain(|column| column.role != role && Some(&*column.name) != name);
                self.layout.columns.extend(name.map(|name| Column::new(name, role)));
            }
        }
        Self { unlabelled: unlabelled.into(), ..self }
    }

    /// One line that says which column is which, unless no row has been read.
    pub fn describe_columns(&self) -> Option<String> {
        let weights =
            self.picture_settings.weights.as_ref().map(|Weights { model, fingerprint, patches }| {
                let patches = if *patches { ", with patches" } else { "" };
                format!("; embedded by {} (weights {}){patches}", quoted(model), shown(fingerprint))
            });
        (self.layout.width() > 0).then(|| self.layout.describe() + &weights.unwrap_or_default())
    }

    /// Reconciles the saved settings with a new run's `options`, in both directions.
    pub(crate) fn adopt(&mut self, options: &mut Options) -> Result<()> {
        let has_begun = self.layout.width() > 0;
        if has_begun && options.image_size.is_some_and(|size| size != self.image_size.unwrap_or_default()) {
            let saved = self.image_size.unwrap_or_default();
            return Err(Error::usage(message!("--image-size is {} in the saved state", saved)));
        }
        self.adopt_picture_settings(options)?;
        self.image_size = self.image_size.or(options.image_size);
        options.image_size = self.image_size;
        let Kept { background, key_from_name, max_gap, beats } = std::mem::take(&mut self.kept);
        options.key_from_name = options.key_from_name.take().or(key_from_name);
        (options.max_gap, options.beats) = (options.max_gap.or(max_gap), options.beats || beats);
        if options.key_from_name.is_some() {
            options.key = Some(names::KEY_FROM_NAME.to_owned());
        }
        self.kept = Kept {
            background: options.background.as_ref().map(|class| class.trim().to_owned()).or(background),
            key_from_name: options.key_from_name.clone(),
            max_gap: options.max_gap,
            beats: options.beats,
        };
        self.adopt_later(options)?;
        if self.rows > 0 && options.key.is_some() && self.key_column().is_none() {
            return Err(Error::usage(
                "the saved state has no keys; give it to --from to start each key from it",
            ));
        }
        for mark in options.unlabelled.iter().map(|mark| mark.trim().to_owned()) {
            if !self.unlabelled.contains(&mark) {
                self.unlabelled.push(mark);
            }
        }
        if options.label_column.is_none() {
            options.label_column = self.layout.named(Role::Label).map(str::to_owned);
        }
        Ok(())
    }

    fn adopt_picture_settings(&mut self, options: &mut Options) -> Result<()> {
        if options.embed.is_some() && self.layout.features().any(|(name, _)| name == PIXELS) {
            return Err(Error::usage(
                "the saved state learned from pixels; leave --embed out, or start a new state",
            ));
        } else if options.image_size.is_some()
            && (options.embed.is_some() || self.picture_settings.weights.is_some())
        {
            return Err(Error::usage("--image-size is for pixels; with --embed, the network sets the size"));
        } else if options.fps.is_some_and(|fps| !(1e-6..=1e6).contains(&fps)) {
            return Err(Error::usage("--fps: expected a number from 0.000001 to 1000000"));
        }
        options.fps = options.fps.or(self.picture_settings.fps);
        self.picture_settings.fps = options.fps;
        Ok(())
    }

    fn adopt_later(&mut self, options: &mut Options) -> Result<()> {
        if options.rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
            return Err(Error::usage("--rate: expected a number above 0"));
        }
        let later = &mut self.later;
        if options.start.is_some() && options.start != later.start {
            self.last_times = LastTimes::default();
        }
        options.rate = options.rate.or(later.rate);
        options.start = options.start.take().or(later.start.take());
        options.series = options.series.take().or(later.series.take());
        (later.rate, later.start, later.series) =
            (options.rate, options.start.clone(), options.series.clone());
        for code in options.missing_values.iter().map(|code| code.trim().to_owned()) {
            if !later.missing_values.contains(&code) {
                later.missing_values.push(code);
            }
        }
        options.missing_values.clone_from(&later.missing_values);
        Ok(())
    }

    /// The order of dates that an earlier run found.
    pub(crate) fn date_order(&self) -> Option<DateOrder> {
        self.later.date_order.as_ref()?.parse().ok()
    }

    /// Whether the rows have times or a rate, so that marks on them can be [timed](crate::MarkRecord::timed_in).
    pub fn has_times(&self) -> bool {
        self.later.timebase.is_some() || self.later.rate.is_some()
    }

    /// The rows in a second, as that was given or as the latest times showed it, unless it has keys.
    pub fn rate(&self) -> Option<f64> {
        let shown = || {
            crate::values::rate::rounded(
                (self.last_times.get("")?.usual_step * self.later.timebase?.1).recip(),
            )
        };
        self.later.rate.or_else(shown).filter(|rate| rate.is_normal() && *rate > 0.0)
    }

    /// The seconds from the start of the recording to the row with this time, or failing that, this number.
    pub fn seconds_at(&self, time: Option<&str>, row: u64) -> Option<f64> {
        let by_time = || {
            let ((start, unit), time) = (self.later.timebase?, Time::recognise(time?, self.date_order())?);
            let seconds = time.seconds(unit) - start;
            Some(if time.clock == Clock::Day { seconds.rem_euclid(DAY_SECONDS) } else { seconds })
        };
        by_time().or_else(|| Some(row as f64 / self.later.rate?)).map(rounded)
    }

    /// The seconds from the start of the recording to its latest row, unless it has keys.
    pub(crate) fn latest_seconds(&self) -> Option<f64> {
        let (start, unit) = self.later.timebase?;
        Some(self.last_times.get("")?.latest? * unit - start)
    }

    /// What is taken off each feature that began without a value: its first number. Rows from elsewhere need the same.
    pub fn shifts(&self) -> impl Iterator<Item = (usize, f64)> {
        self.later.shifts.iter().map(|(&feature, &shift)| (feature, shift))
    }
}
