//! A window of one column as log powers in frequency bands, and its level.

use std::cell::{Cell, RefCell};
use std::f64::consts::PI;
use std::fmt;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use super::{Feature, Measure, Window};
use crate::kernel::with_scratch;

const MOST_BANDS: usize = 9;
/// Puts the taper's peak 63% of the way through the window.
const LEAN: f64 = 1.5;
/// Added to each power, in units of the column's variance, so that a flat line has a logarithm.
const FLOOR: f64 = 1e-6;
/// One spread of a column's level weighs as much as this change in the log power of one band.
const LEVEL_WEIGHT: f64 = 3.0;

pub(super) struct Bands {
    columns: usize,
    fft: Arc<dyn RealToComplex<f64>>,
    /// A Hann taper that leans toward the newest rows, since a label describes the last of them.
    taper: Box<[f64]>,
    /// The first frequency of each band, then the end of the last. Bands widen geometrically.
    edges: Vec<usize>,
}

#[derive(Default)]
struct Scratch {
    signal: Vec<f64>,
    spectrum: Vec<Complex<f64>>,
    fft: Vec<Complex<f64>>,
}

impl Bands {
    pub(super) fn new(columns: usize, rows: usize) -> Self {
        thread_local!(static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::default());
        let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(rows));
        let taper =
            (0..rows).map(|n| (PI * ((n as f64 + 0.5) / rows as f64).powf(LEAN)).sin().powi(2)).collect();
        let (end, count) = (rows / 2 + 1, MOST_BANDS.min(rows / 2));
        let edge =
            |band: usize| ((end as f64).powf(band as f64 / count as f64).round() as usize).max(band + 1);
        Self { columns, fft, taper, edges: (0..=count).map(edge).collect() }
    }

    /// The features of one column: the bands, then the level.
    fn len(&self) -> usize {
        self.edges.len()
    }

    /// Appends the features of one column's window. Powers are measured against `unit` squared.
    fn append_column(&self, column: impl Iterator<Item = f64>, unit: f64, out: &mut Vec<f64>) {
        thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        with_scratch(&SCRATCH, |Scratch { signal, spectrum, fft }| {
            signal.clear();
            signal.extend(column);
            // Summed from the first value, so that a flat line is exactly flat.
            let rises = signal.iter().zip(&*self.taper).map(|(value, taper)| (value - signal[0]) * taper);
            let level = signal[0] + rises.sum::<f64>() / self.taper.iter().sum::<f64>();
            let per_unit = if unit > 0.0 { 1.0 / unit } else { 0.0 };
            signal
                .iter_mut()
                .zip(&*self.taper)
                .for_each(|(value, taper)| *value = (*value - level) * per_unit * taper);
            spectrum.resize(self.fft.complex_len(), Complex::ZERO);
            fft.resize(self.fft.get_scratch_len(), Complex::ZERO);
            self.fft.process_with_scratch(signal, spectrum, fft).expect("the buffers were just sized for it");
            let power =
                |band: &[usize]| spectrum[band[0]..band[1]].iter().map(Complex::norm_sqr).sum::<f64>();
            out.extend(self.edges.windows(2).map(|band| (power(band) + FLOOR).ln()));
            out.push(level);
        });
    }
}

impl Feature for Bands {
    fn width(&self) -> usize {
        self.columns.saturating_mul(self.len())
    }

    fn append(&self, window: &Window, units: &[f64], out: &mut Vec<f64>) {
        units
            .iter()
            .enumerate()
            .for_each(|(column, &unit)| self.append_column(window.column(column), unit, out));
    }

    fn measure(&self, value: usize) -> Option<(usize, f64)> {
        (value + 1).is_multiple_of(self.len()).then_some((value / self.len(), LEVEL_WEIGHT))
    }

    fn meaning(&self, value: usize) -> (usize, Measure) {
        (value / self.len(), if self.measure(value).is_some() { Measure::Level } else { Measure::Power })
    }

    fn wants_units(&self) -> bool {
        true
    }
}

impl fmt::Debug for Bands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bands").field("edges", &self.edges).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_cover_every_frequency_once() {
        for rows in 1..300 {
            let edges = Bands::new(1, rows).edges;
            assert_eq!((edges[0], edges[edges.len() - 1]), (1, rows / 2 + 1));
            assert!(edges.is_sorted_by(|a, b| a < b), "{rows}: {edges:?}");
        }
    }

    #[test]
    fn equals_the_fourier_sum() {
        let signal: Vec<f64> = (0..50).map(|n| 7.0 + f64::from(n * n % 11)).collect();
        let (bands, mut found) = (Bands::new(1, 50), Vec::new());
        bands.append_column(signal.iter().copied(), 2.0, &mut found);

        let hann = |n: usize| 0.5 - 0.5 * (2.0 * PI * ((n as f64 + 0.5) / 50.0).powf(1.5)).cos();
        let mean = (0..50).map(|n| signal[n] * hann(n)).sum::<f64>() / (0..50).map(hann).sum::<f64>();
        let term = |k: usize, n: usize| {
            Complex::from_polar((signal[n] - mean) / 2.0 * hann(n), -2.0 * PI * (k * n) as f64 / 50.0)
        };
        let power = |k| (0..50).map(|n| term(k, n)).sum::<Complex<f64>>().norm_sqr();
        let logs =
            bands.edges.windows(2).map(|band| ((band[0]..band[1]).map(power).sum::<f64>() + 1e-6).ln());
        assert_eq!(found.len(), 10);
        for (found, expected) in found.iter().zip(logs.chain([mean])) {
            assert!((found - expected).abs() < 1e-9, "{found} against {expected}");
        }
    }
}
