//! Sound as a log-mel spectrogram.

use std::f32::consts::PI;
use std::fmt;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::{Causality, Kind, Part, Role, TimeScales, silence};
use crate::kernel::{dot, ln};
use crate::matrix::Matrix;

/// The window covers this many seconds or two hops, within these numbers of samples.
const WINDOW: f64 = 0.016;
const SAMPLES: [usize; 2] = [64, 8192];
const MOST_BANDS: usize = 40;
/// The mel scale is linear below this many hertz, and logarithmic above.
const KNEE: f64 = 700.0;
/// So many bands make one of the coarse ones that are followed through time.
const GROUP: usize = 4;

pub(super) struct Spectrogram {
    channels: usize,
    scales: TimeScales,
    transform: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    /// Each band's first bin, and its weights from there on.
    bands: Vec<(usize, Vec<f32>)>,
    silence: Vec<f32>,
}

impl fmt::Debug for Spectrogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spectrogram({} samples, {} bands)", self.taper.len(), self.bands.len())
    }
}

impl Spectrogram {
    /// The samples in a window.
    pub(super) fn size(rate: f64, scales: TimeScales) -> usize {
        let wanted = (rate * WINDOW).max(2.0 * scales.hop as f64);
        (wanted.log2().round().exp2() as usize).clamp(SAMPLES[0], SAMPLES[1])
    }

    pub(super) fn new(channels: usize, rate: f64, scales: TimeScales, samples: &[Vec<f32>]) -> Self {
        let size = Self::size(rate, scales);
        // A live window leans toward its newest samples.
        let lean = if scales.causality == Causality::Live { 2 } else { 1 };
        let taper =
            (0..size).map(|at| (PI * ((at as f32 + 0.5) / size as f32).powi(lean)).sin().powi(2)).collect();
        let (count, mel) =
            (MOST_BANDS.min(size / 4), |bin: usize| (bin as f64 * rate / size as f64 / KNEE).ln_1p());
        let places: Vec<_> =
            (0..=size / 2).map(|bin| (mel(bin) / mel(size / 2)) as f32 * (count + 1) as f32).collect();
        let band = |peak: f32| {
            let first = places.partition_point(|&place| place <= peak - 1.0);
            let weights = places[first..].iter().map(|place| 1.0 - (place - peak).abs());
            (first, weights.take_while(|&weight| weight > 0.0).collect())
        };
        let bands = (1..=count).map(|peak| band(peak as f32)).collect();
        let transform = real_fft(size);
        let mut spectrogram = Self { channels, scales, transform, taper, bands, silence: Vec::new() };
        let powers = samples.iter().flat_map(|rows| spectrogram.powers(rows, &mut vec![0.0; size])).collect();
        spectrogram.silence = silence(&Matrix::of(powers, count + 1));
        spectrogram
    }

    /// Moves the window on by some rows. Gives each band's power, and then that of the rows alone.
    fn powers(&self, rows: &[f32], window: &mut [f32]) -> Vec<f32> {
        let new = (rows.len() / self.channels).min(window.len());
        window.copy_within(new.., 0);
        let mixed = rows[rows.len() - new * self.channels..]
            .chunks_exact(self.channels)
            .map(|row| row.iter().sum::<f32>());
        let old = window.len() - new;
        window[old..].iter_mut().zip(mixed).for_each(|(sample, mixed)| *sample = mixed);

        let mut tapered: Vec<_> =
            window.iter().zip(&self.taper).map(|(sample, taper)| sample * taper).collect();
        let mut spectrum = self.transform.make_output_vec();
        // It fails only on buffers of the wrong size.
        _ = self.transform.process(&mut tapered, &mut spectrum);
        let bins: Vec<_> = spectrum.iter().map(|bin| bin.norm_sqr()).collect();
        let bands = self.bands.iter().map(|(first, weights)| dot(&bins[*first..], weights));
        bands.chain([dot(rows, rows) / rows.len() as f32]).collect()
    }
}

impl Kind for Spectrogram {
    fn parts(&self) -> Vec<Part> {
        let (bands, lag) = (self.bands.len(), self.taper.len().saturating_sub(self.scales.hop) / 2);
        let mut spectral =
            vec![Part::new(Role::Level, 1 + bands / GROUP), Part::new(Role::Energy, 2 * bands)];
        spectral.extend(vec![Part::texture(bands); if self.scales.has_texture() { 2 } else { 0 }]);
        [Part::new(Role::Level, 1)]
            .into_iter()
            .chain(spectral.into_iter().map(|part| part.lagging(lag)))
            .collect()
    }

    /// The window, and the last spectrum.
    fn start(&self, _row: &[f32]) -> Vec<f32> {
        [vec![0.0; self.taper.len()], self.silence.iter().map(|&silence| ln(silence)).collect()].concat()
    }

    fn add(&self, rows: &[f32], _clock: usize, memory: &mut [f32], sums: &mut [f32]) {
        let (window, last) = memory.split_at_mut(self.taper.len());
        let mut logs = self.powers(rows, window);
        logs.iter_mut().zip(&self.silence).for_each(|(power, silence)| *power = ln(*power + silence));
        let (bands, power) = logs.split_at(self.bands.len());
        let mean = |bands: &[f32]| bands.iter().sum::<f32>() / bands.len() as f32;
        let loudness = mean(bands);
        let levels = [power[0], loudness].into_iter().chain(bands.chunks_exact(GROUP).map(mean));
        let energies = bands.iter().copied().chain(bands.iter().map(|band| band - loudness));
        let textures =
            bands.iter().copied().chain(bands.iter().zip(&*last).map(|(band, last)| (band - last).abs()));
        let count = (rows.len() / self.channels) as f32;
        sums.iter_mut()
            .zip(levels.chain(energies).chain(textures))
            .for_each(|(sum, value)| *sum = count * value);
        last.copy_from_slice(&logs);
    }
}

/// A transform of real samples. The server shares it, since each crate that plans one compiles all of `rustfft`.
pub fn real_fft(size: usize) -> Arc<dyn RealToComplex<f32>> {
    RealFftPlanner::new().plan_fft_forward(size)
}
