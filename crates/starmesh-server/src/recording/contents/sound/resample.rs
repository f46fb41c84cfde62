//! Sound at the rate of the browser's output, whatever its own rate and the speed of playback.
//!
//! This is band-limited interpolation with a windowed sinc. It keeps no state, so passages join without a click.

use std::f64::consts::PI;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Contents, ROWS, VALUES};
use crate::refusal::{Refusal, Result};

/// The zero crossings on each side of the kernel, and its entries from one to the next.
const CROSSINGS: usize = 16;
const PHASES: usize = 256;
/// Of the lower rate's band. The rest is left for the filter to fall in.
const PASSED: f64 = 0.9;

/// One side of a sinc under a Blackman window.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let entry = |at: usize| {
        let angle = PI * at as f64 / PHASES as f64;
        let turn = angle / CROSSINGS as f64;
        let sinc = if at == 0 { 1.0 } else { angle.sin() / angle };
        (sinc * (0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos())) as f32
    };
    (0..=CROSSINGS * PHASES).map(entry).collect()
});

/// `count` samples, `step` rows apart, from row `first` on. Neither need be whole.
#[derive(Deserialize)]
pub(crate) struct Passage {
    first: f64,
    step: f64,
    count: usize,
    channels: String,
}

impl Passage {
    /// Two channels are two ears. Any other number is mixed for one.
    pub(crate) fn resampled(&self, contents: &Contents) -> Result<Vec<f32>> {
        let (&Self { first, step, count, .. }, channels) = (self, contents.channels_in(&self.channels)?);
        let rows = count as f64 * step.max(1.0);
        if !((0.0..ROWS as f64).contains(&first) && step > 0.0 && (1.0..=VALUES as f64).contains(&rows)) {
            return Err(Refusal::invalid(format_args!("a passage has 1 to {VALUES} samples and rows")));
        }
        let cutoff = PASSED / step.max(1.0);
        let reach = (CROSSINGS as f64 / cutoff).ceil();
        let start = first.floor() - reach;
        let mut own = vec![0.0; (count as f64 * step + 2.0 * reach) as usize + 2];
        let mut samples = Vec::new();
        for ear in channels.chunks(if channels.len() == 2 { 1 } else { channels.len() }) {
            let mut mix = vec![0.0; own.len()];
            for &channel in ear {
                contents.copy_sound(channel, start as i64, &mut own);
                mix.iter_mut().zip(&own).for_each(|(mix, own)| *mix += own / ear.len() as f32);
            }
            samples.extend((0..count).map(|at| interpolate(&mix, first - start + at as f64 * step, cutoff)));
        }
        Ok(samples)
    }
}

/// The value of `signal` at `place`, without what lies above `cutoff`, which is a share of its band.
fn interpolate(signal: &[f32], place: f64, cutoff: f64) -> f32 {
    let (kernel, reach) = (&KERNEL[..], CROSSINGS as f64 / cutoff);
    let near =
        signal.iter().enumerate().take((place + reach) as usize + 1).skip((place - reach).ceil() as usize);
    let term = |(row, sample): (usize, &f32)| {
        let entry = (row as f64 - place).abs() * cutoff * PHASES as f64;
        let whole = entry as usize;
        let [low, high] = *kernel.get(whole..)?.first_chunk()?;
        Some(sample * (low + (high - low) * (entry - whole as f64) as f32))
    };
    cutoff as f32 * near.filter_map(term).sum::<f32>()
}
