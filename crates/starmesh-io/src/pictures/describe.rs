//! The ways from a picture to numbers.

use std::sync::Arc;

use image::DynamicImage;
use image::imageops::FilterType;

use super::{Embedding, PIXELS};
use crate::records::Weights;
use crate::{ImageSize, Options, Result};

/// The values that all threads' rows of pixels may have between them.
const VALUES_IN_HAND: usize = 1 << 24;

pub(super) trait Describer: Send + Sync {
    fn column(&self) -> &'static str;

    fn weights(&self) -> Option<Weights> {
        None
    }

    fn most_threads(&self) -> usize {
        usize::MAX
    }

    /// The error is that of this picture alone.
    fn describe(&self, image: DynamicImage) -> Result<Vec<f64>, String>;
}

/// The network that the options or the stream so far call for, or else pixels.
pub(super) fn choose(options: &Options, embedding: &Embedding) -> Result<Arc<dyn Describer>> {
    let saved = embedding.weights.as_ref().map(|weights| &weights.model);
    match options.embed.as_ref().or(saved) {
        None => Ok(Arc::new(options.image_size.unwrap_or_default())),
        #[cfg(feature = "embed")]
        Some(model) => Ok(embedding.load(model, options)?),
        #[cfg(not(feature = "embed"))]
        Some(_) => {
            Err(crate::Error::usage("this build has no --embed; build with the cargo feature `embed`"))
        }
    }
}

/// Red, green and blue from 0 to 255, at this size.
impl Describer for ImageSize {
    fn column(&self) -> &'static str {
        PIXELS
    }

    fn most_threads(&self) -> usize {
        VALUES_IN_HAND / (3 * self.width as usize * self.height as usize)
    }

    fn describe(&self, image: DynamicImage) -> Result<Vec<f64>, String> {
        let scaled = image.resize_exact(self.width, self.height, FilterType::Triangle);
        Ok(scaled.into_rgb16().iter().map(|&value| f64::from(value) / 257.0).collect())
    }
}
