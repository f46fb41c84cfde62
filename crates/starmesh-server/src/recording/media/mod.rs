//! What lets a recording be heard and seen: its sound, and a video beside it.

mod frames;
mod resample;
mod spectrogram;
mod video;

use std::sync::Arc;

pub(crate) use frames::frames_of;
use resample::Passage;
use serde::Deserialize;
pub(super) use spectrogram::Spectrogram;
use spectrogram::Tile;
pub(crate) use video::{Video, is_video};

use super::Recording;
use super::contents::Contents;
use crate::refusal::{Refusal, Result};

/// The most channels that are analysed or played together, and the most values in a reply.
const MIXED_CHANNELS: usize = 32;
const VALUES: usize = 1 << 20;
/// More than any recording has, and few enough that no sum overflows.
const ROWS: u64 = 1 << 40;

/// `count` rows from `first` on.
#[derive(Deserialize)]
pub(crate) struct Block {
    first: u64,
    count: usize,
}

impl Recording {
    pub(crate) fn spectrogram(&self, tile: &Tile) -> Result<Vec<u8>> {
        let contents = self.sound_contents()?;
        contents.spectrogram.tile(&contents, tile)
    }

    /// Some of its sound at another rate, as little-endian `f32`, one ear after the other.
    pub(crate) fn sound(&self, passage: &Passage) -> Result<Vec<u8>> {
        passage.resampled(&*self.sound_contents()?).map(|samples| little_endian(&samples))
    }

    /// Each channel's values in turn, as little-endian `f32`. Those that are missing are NaN.
    pub(crate) fn values(&self, &Block { first, count }: &Block) -> Result<Vec<u8>> {
        let contents = self.contents(&self.document())?;
        if count == 0 || count.saturating_mul(contents.width) > VALUES || first > ROWS {
            return Err(Refusal::invalid(format_args!("a block has 1 to {VALUES} values")));
        }
        let mut values = vec![0.0; count * contents.width];
        for (channel, own) in values.chunks_mut(count).enumerate() {
            contents.copy_channel(channel, first as i64, f32::NAN, own);
        }
        Ok(little_endian(&values))
    }

    fn sound_contents(&self) -> Result<Arc<Contents>> {
        let contents = Some(self.contents(&self.document())?);
        contents
            .filter(|contents| contents.sound_rate.is_some())
            .ok_or_else(|| Refusal::invalid("it is not sound"))
    }
}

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

fn little_endian(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
