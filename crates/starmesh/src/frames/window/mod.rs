//! From rows to points, for a window of a given length, or none.
//!
//! Points leave here unscaled. Scaling is a metric that keeps improving, so it is kept apart: when
//! the factors change, the learner's stored points are changed with them, and early labels stay valid.

mod bands;
mod scale;
mod shingle;
mod sliding;
mod spread;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use scale::Scale;
use scale::reciprocal;
use serde::{Deserialize, Serialize};
use sliding::Window;
pub(crate) use spread::{Spread, StoredSpread, median};

use crate::limits::MAX_WIDTH;
use crate::rows::Rows;
use crate::snapshot::{Sections, Stored};
use crate::{Config, Error, Result, SnapshotError, WindowFeatures};

/// What it means for a feature to differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Level,
    /// The logarithm of a power.
    Power,
    Pattern,
}

/// A way to describe a window of rows.
trait Feature: Debug + Send + Sync {
    /// The number of values that it makes.
    fn width(&self) -> usize;

    /// Appends its values for a full window. `units` has each column's first spread, if it wants them.
    fn append(&self, window: &Window, units: &[f64], out: &mut Vec<f64>);

    /// The column whose spread a value is measured in, and its weight; `None` if the value has no unit.
    fn measure(&self, value: usize) -> Option<(usize, f64)>;

    /// The column that a value describes, and what it measures of it.
    fn meaning(&self, value: usize) -> (usize, Measure);

    /// Whether it needs `units`, and so always scales its columns.
    fn wants_units(&self) -> bool {
        false
    }
}

fn feature(config: &Config, columns: usize) -> Arc<dyn Feature> {
    match (config.window(), config.window_features()) {
        (None, _) => Arc::new(shingle::Raw { columns, rows: 1 }),
        (Some(rows), WindowFeatures::Raw) => Arc::new(shingle::Raw { columns, rows }),
        (Some(rows), WindowFeatures::Differences) => Arc::new(shingle::Differences { columns, rows }),
        (Some(rows), WindowFeatures::Bands) => Arc::new(bands::Bands::new(columns, rows)),
    }
}

/// What a row did to the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// It is not full yet.
    Filling,
    /// It has just become full, which is always on the hop.
    Filled,
    OnHop,
    OffHop,
}

#[derive(Clone, Debug)]
pub(crate) struct Features {
    feature: Arc<dyn Feature>,
    window: Window,
    pub(crate) scale: Scale,
    unit_length: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredFeatures {
    window: Vec<f64>,
    phase: usize,
    spread: Option<StoredSpread>,
    factors: Vec<f64>,
    units: Vec<f64>,
}

impl Stored for StoredFeatures {
    const TAG: &'static str = "features";
    const VERSION: u32 = 1;
}

impl Features {
    pub(crate) fn check_size(config: &Config, columns: usize) -> Result<()> {
        if columns.saturating_mul(config.window().unwrap_or(1)) > MAX_WIDTH {
            return Err(Error::TooLarge { what: "values in a row or a window", limit: MAX_WIDTH });
        }
        Ok(())
    }

    /// The width of the points that these options make.
    pub(crate) fn width_for(config: &Config, columns: usize) -> usize {
        feature(config, columns).width()
    }

    /// Which values are log powers, in the points of this `width` that these options make.
    pub(crate) fn log_powers(config: &Config, width: usize) -> Vec<usize> {
        let has_bands = config.window_features() == WindowFeatures::Bands && !config.unit_length();
        let bands = config.window().filter(|_| has_bands).map(|rows| bands::Bands::new(1, rows));
        bands.iter().flat_map(|bands| (0..width).filter(|&value| bands.measure(value).is_none())).collect()
    }

    pub(crate) fn new(config: &Config, columns: usize) -> Self {
        let feature = feature(config, columns);
        let takes_differences =
            config.window().is_some() && config.window_features() == WindowFeatures::Differences;
        let unit_length = config.unit_length() || takes_differences;
        Self {
            scale: Scale::new(&*feature, columns, config.scale(), unit_length),
            window: Window::new(columns, config.window().unwrap_or(1), config.hop()),
            feature,
            unit_length,
        }
    }

    pub(crate) fn columns(&self) -> usize {
        self.window.columns
    }

    /// The number of rows in a window.
    pub(crate) fn span(&self) -> usize {
        self.window.span
    }

    /// The rows that it takes to make a few points, of which the first and the last share none.
    pub(crate) fn piece(&self) -> usize {
        self.window.span.max(if self.window.hop > 1 { 4 * self.window.hop } else { 1 })
    }

    /// The width of a point.
    pub(crate) fn width(&self) -> usize {
        self.feature.width()
    }

    /// The column that a value of a point describes, and what it measures of it.
    pub(crate) fn meaning(&self, value: usize) -> (usize, Measure) {
        self.feature.meaning(value)
    }

    /// Whether every row is a point as it stands, so that it need not pass through here.
    pub(crate) fn is_identity(&self) -> bool {
        self.window.span == 1 && self.window.hop == 1 && !self.unit_length && !self.scale.is_measured()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.window.is_full()
    }

    /// Moves the window on by one row, which also counts toward the scale if it `teaches`.
    pub(crate) fn push(&mut self, row: Rows<'_>, teaches: bool, scratch: &mut Vec<f64>) -> Step {
        scratch.clear();
        row.append_to(scratch);
        if teaches {
            self.scale.update(scratch);
        }
        self.window.push(scratch)
    }

    pub(crate) fn empty_window(&mut self) {
        self.window.empty();
    }

    /// Fills a window that has some rows, but not all, by repeating them. Says whether it did.
    pub(crate) fn pad_window(&mut self) -> bool {
        self.window.pad()
    }

    /// Appends the point that the full window makes.
    pub(crate) fn append_point(&mut self, out: &mut Vec<f64>) {
        let start = out.len();
        self.feature.append(&self.window, self.scale.units(), out);
        if self.unit_length {
            let point = &mut out[start..];
            // No factor could be applied to a point after this, so it takes the scale of its moment.
            self.scale.apply(&*self.feature, point);
            let per_length = reciprocal(point.iter().map(|value| value * value).sum::<f64>().sqrt());
            point.iter_mut().for_each(|value| *value *= per_length);
        }
    }

    /// Scales finished points, once every row has counted toward the scale.
    pub(crate) fn scale_points(&self, points: &mut [f64]) {
        if !self.unit_length {
            self.scale.apply(&*self.feature, points);
        }
    }

    pub(crate) fn factors_are_stale(&self) -> bool {
        self.scale.is_stale()
    }

    /// Renews the factors, and gives the ratios that bring stored points up to them.
    pub(crate) fn renew_factors(&mut self) -> Vec<f64> {
        self.scale.renew(&*self.feature)
    }

    pub(crate) fn save(&self, sections: &mut Sections) {
        let ((window, phase), (spread, factors, units)) = (self.window.save(), self.scale.save());
        sections.put(&StoredFeatures { window, phase, spread, factors, units });
    }

    pub(crate) fn restore(&mut self, sections: &mut Sections) -> Result<(), SnapshotError> {
        let StoredFeatures { window, phase, spread, factors, units } = sections.take()?;
        let restored = self.window.restore(window, phase).and(self.scale.restore(spread, factors, units));
        restored.ok_or_else(StoredFeatures::invalid)
    }
}
