//! Tiles of a spectrogram, for any zoom.
//!
//! A column has the greatest power of the half-overlapping frames in it, so no call is too short to show.
//! Close views have shorter windows, which keeps a tile as sharp in time as in frequency.

use std::f32::consts::TAU;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::thread;

use realfft::RealToComplex;
use realfft::num_complex::Complex;
use serde::Deserialize;

use super::{Contents, ROWS};
use crate::recording::derived::Derived;
use crate::refusal::{Refusal, Result};
use crate::threads::lock;

const COLUMNS: usize = 256;
/// From 0 to the top of the band, both included.
const BINS: usize = 257;
const FFT: usize = 2 * (BINS - 1);
const SHORTEST_WINDOW: usize = 128;
const MOST_ZOOM: usize = 32;
/// Columns of this many rows are made once for the whole recording, and wider ones from them.
const COARSE_STEP: usize = 4096;
/// The background is judged from this many frames.
const PROBES: u64 = 512;

/// A level counts half decibels, up to 255 for the greatest power that a frame can have.
type Column = [u8; BINS];
const LEVELS_A_DECADE: f32 = 20.0;
/// The fewest and the most levels between paper and full ink: 30 and 75 dB.
const CONTRAST: [u8; 2] = [60, 150];

/// The tile `number` of those whose columns have `step` rows, and the lowest `1 / zoom` of the band.
#[derive(Deserialize)]
pub(crate) struct Tile {
    number: u64,
    step: u64,
    zoom: usize,
    /// Their powers are averaged, so that no channel cancels another.
    channels: String,
}

#[derive(Clone, PartialEq)]
struct Band {
    channels: Vec<usize>,
    zoom: usize,
}

#[derive(Default)]
pub(crate) struct Spectrogram(Derived<Band, Arc<Survey>>);

/// What is known of a whole recording.
struct Survey {
    coarse: Vec<Column>,
    /// The levels of its background, and of its loudest sounds.
    floor: u8,
    ceiling: u8,
}

impl Spectrogram {
    /// The levels to draw as paper and as full ink, and then those of each column, from 0 Hz up.
    pub(crate) fn tile(&self, contents: &Contents, tile: &Tile) -> Result<Vec<u8>> {
        let Tile { number, step, zoom, ref channels } = *tile;
        let end = number.saturating_add(1).saturating_mul(step).saturating_mul(COLUMNS as u64);
        if !(step.is_power_of_two() && end <= ROWS && zoom.is_power_of_two() && zoom <= MOST_ZOOM) {
            return Err(Refusal::invalid(format_args!(
                "a tile's step and zoom are powers of two, and its zoom is at most {MOST_ZOOM}"
            )));
        }
        let band = Band { channels: contents.channels_in(channels)?, zoom };
        let survey = self.0.get(band.clone(), || Ok(Survey::of(contents, &band).into()))?;
        let (step, mut columns) = (step as usize, vec![[0; BINS]; COLUMNS]);
        let first = number as usize * COLUMNS;
        match step / band.coarse_step() {
            0 => Analyser::new(contents, &band, step).fill(first, &mut columns),
            pooled => {
                for (column, parts) in columns.iter_mut().zip(survey.coarse.chunks(pooled).skip(first)) {
                    for part in parts {
                        column.iter_mut().zip(part).for_each(|(level, &own)| *level = own.max(*level));
                    }
                }
            }
        }
        // The greatest of n frames of noise has about ln n + 0.58 times the mean power of one.
        let frames = step / band.hop(step.min(band.coarse_step()));
        let frames = if step < band.window(step) { 1.0 } else { frames as f32 };
        let lift = LEVELS_A_DECADE * (frames.ln() + 0.58).max(1.0).log10();
        let paper = survey.floor.saturating_add(lift as u8);
        Ok([&[paper, survey.ceiling], columns.as_flattened()].concat())
    }
}

impl Band {
    fn coarse_step(&self) -> usize {
        COARSE_STEP * self.zoom
    }

    /// A window of 64 √step rows blurs about as many pixels across as up.
    fn window(&self, step: usize) -> usize {
        let even = 64_usize << ((step / self.zoom).clamp(1, COARSE_STEP).ilog2() / 2);
        even.clamp(SHORTEST_WINDOW, FFT) * self.zoom
    }

    fn hop(&self, step: usize) -> usize {
        step.min(self.window(step) / 2)
    }
}

impl Survey {
    fn of(contents: &Contents, band: &Band) -> Self {
        let step = band.coarse_step();
        let mut coarse = vec![[0; BINS]; (contents.rows as usize).div_ceil(step)];
        let parts = Mutex::new((0..).step_by(COLUMNS).zip(coarse.chunks_mut(COLUMNS)));
        let work = || {
            let (mut analyser, next) = (Analyser::new(contents, band, step), || lock(&parts).next());
            std::iter::from_fn(next).for_each(|(first, part)| analyser.fill(first, part));
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism().map_or(1, NonZeroUsize::get) {
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });

        let hop = band.hop(step);
        let (mut analyser, frames) = (Analyser::new(contents, band, hop), contents.rows / hop as u64);
        let probe = |probe| analyser.column((frames * (2 * probe + 1) / (2 * PROBES)) as usize);
        let background = quantile(&Vec::from_iter((0..PROBES).map(probe)), 0.5);
        let ceiling = quantile(&coarse, 0.995).max(background.saturating_add(CONTRAST[0]));
        Self { coarse, floor: background.max(ceiling.saturating_sub(CONTRAST[1])), ceiling }
    }
}

/// Digital silence is left out, since it says nothing of the background.
fn quantile(columns: &[Column], share: f64) -> u8 {
    let mut counts = [0_u64; 256];
    columns.as_flattened().iter().for_each(|&level| counts[usize::from(level)] += 1);
    let (wanted, mut reached) = (share * counts[1..].iter().sum::<u64>() as f64, 0);
    let is_reached = |&level: &u8| {
        reached += counts[usize::from(level)];
        reached as f64 >= wanted
    };
    (1..=u8::MAX).find(is_reached).unwrap_or(u8::MAX)
}

/// Makes columns of `step` rows.
struct Analyser<'a> {
    contents: &'a Contents,
    channels: &'a [usize],
    step: usize,
    hop: usize,
    /// Hann's, scaled so that noise has one level whatever its length.
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    /// What a column's frames cover, of each channel in turn.
    samples: Vec<f32>,
    frame: Vec<f32>,
    spectrum: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl<'a> Analyser<'a> {
    fn new(contents: &'a Contents, band: &'a Band, step: usize) -> Self {
        let (length, hop, size) = (band.window(step), band.hop(step), FFT * band.zoom);
        let scale = 2.0 / ((length * size * band.channels.len()) as f32).sqrt();
        let window = (0..length).map(|at| scale * (0.5 - 0.5 * (TAU * at as f32 / length as f32).cos()));
        let fft = starmesh::real_fft(size);
        Self {
            contents,
            channels: &band.channels,
            step,
            hop,
            window: window.collect(),
            samples: vec![0.0; (step - hop + length) * band.channels.len()],
            frame: fft.make_input_vec(),
            spectrum: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    fn fill(&mut self, first: usize, columns: &mut [Column]) {
        let count = (self.contents.rows as usize).div_ceil(self.step);
        (first..count).zip(columns).for_each(|(number, column)| *column = self.column(number));
    }

    /// Its frames are centred on the middles of its hops.
    fn column(&mut self, number: usize) -> Column {
        let (length, span) = (self.window.len(), self.samples.len() / self.channels.len());
        let first = (number * self.step + self.hop / 2) as i64 - (length / 2) as i64;
        for (&channel, own) in self.channels.iter().zip(self.samples.chunks_mut(span)) {
            self.contents.copy_sound(channel, first, own);
        }
        let mut greatest = [0_f32; BINS];
        for start in (0..self.step).step_by(self.hop) {
            let mut power = [0_f32; BINS];
            for own in self.samples.chunks(span) {
                let (taken, padding) = self.frame.split_at_mut(length);
                let tapered = own[start..start + length].iter().zip(&self.window);
                taken.iter_mut().zip(tapered).for_each(|(out, (sample, weight))| *out = sample * weight);
                padding.fill(0.0);
                // It fails only on buffers of other lengths than its own.
                _ = self.fft.process_with_scratch(&mut self.frame, &mut self.spectrum, &mut self.scratch);
                power.iter_mut().zip(&self.spectrum).for_each(|(power, bin)| *power += bin.norm_sqr());
            }
            greatest
                .iter_mut()
                .zip(&power)
                .for_each(|(most, &own)| *most = if own > *most { own } else { *most });
        }
        greatest.map(|power| (255.5 + LEVELS_A_DECADE * std::f32::consts::LOG10_2 * power.log2()) as u8)
    }
}
