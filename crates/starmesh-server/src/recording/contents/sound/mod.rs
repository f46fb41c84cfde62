//! A recording's rows as sound, to be drawn and played.

mod resample;
mod spectrogram;

pub(crate) use resample::Passage;
pub(crate) use spectrogram::{Spectrogram, Tile};

use super::Contents;
use crate::refusal::{Refusal, Result};

/// The most channels that are analysed or played together, and the most values in a reply.
const MIXED_CHANNELS: usize = 32;
pub(crate) const VALUES: usize = 1 << 20;
/// More than any recording has, and few enough that no sum overflows.
pub(crate) const ROWS: u64 = 1 << 40;

impl Contents {
    /// The channels that `list` has the numbers of, between commas.
    fn channels_in(&self, list: &str) -> Result<Vec<usize>> {
        let numbers =
            list.split(',').map(|number| number.parse().ok().filter(|&channel| channel < self.width));
        let channels =
            numbers.collect::<Option<Vec<_>>>().filter(|channels| channels.len() <= MIXED_CHANNELS);
        channels.ok_or_else(|| {
            Refusal::invalid(format_args!(
                "channels: expected 1 to {MIXED_CHANNELS} numbers below {}",
                self.width
            ))
        })
    }

    /// A channel's sound from row `first` on, scaled so that the recording's peak is 1. What is missing is silent.
    fn copy_sound(&self, channel: usize, first: i64, out: &mut [f32]) {
        self.copy_channel(channel, first, 0.0, out);
        let gain = (1.0 / self.peak).min(1e30) as f32;
        out.iter_mut().for_each(|sample| *sample = if sample.is_nan() { 0.0 } else { *sample * gain });
    }
}
