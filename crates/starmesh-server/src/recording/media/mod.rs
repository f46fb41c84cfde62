//! What lets a recording be heard and seen: its sound, its pictures, and a video beside it.

mod frames;
mod video;

use std::path::{Component, Path};
use std::sync::Arc;

use axum::http::StatusCode;
pub(crate) use frames::frames_of;
use serde::Deserialize;
use starmesh_io::original_picture;
pub(crate) use video::{Video, is_video};

use super::contents::Contents;
use super::contents::sound::{Passage, ROWS, Tile, VALUES};
use super::{Original, Recording};
use crate::refusal::{Refusal, Result};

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

    /// The media type and the bytes of a row's image. Only `annotate` gives a recording a folder, never an upload.
    pub(crate) fn original_picture(&self, row: u64) -> Result<(&'static str, Vec<u8>)> {
        let document = self.document();
        let contents = self.contents(&document)?;
        let find = || {
            let Some(Original::Folder(folder)) = &document.original else { return None };
            let file = Path::new(&contents.pictures.get(usize::try_from(row).ok()?)?.name);
            let is_within = file.components().all(|part| matches!(part, Component::Normal(_)));
            original_picture(&is_within.then(|| Path::new(folder).join(file))?, &contents.thumbnail(row)?)
        };
        find().ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "the server has no original of this image"))
    }

    fn sound_contents(&self) -> Result<Arc<Contents>> {
        let contents = Some(self.contents(&self.document())?);
        contents
            .filter(|contents| contents.sound_rate.is_some())
            .ok_or_else(|| Refusal::invalid("it is not sound"))
    }
}

fn little_endian(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
