//! The picture that a thumbnail was made of, as a browser can show it.

use std::fs;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ImageFormat, ImageReader};

use super::{decode, thumbnail};
use crate::limits;

/// The media type and the bytes of the image at `path`, unless it is gone or no longer shows what `small` does.
pub fn original_picture(path: &Path, small: &str) -> Option<(&'static str, Vec<u8>)> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= limits::IMAGE_BYTES)?;
    let image =
        decode::read(path).ok().filter(|image| thumbnail::thumbnail(image).is_ok_and(|new| new == small))?;
    match ImageReader::open(path).ok()?.with_guessed_format().ok()?.format()? {
        format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::WebP) => {
            Some((format.to_mime_type(), fs::read(path).ok()?))
        }
        _ => {
            let mut png = Vec::new();
            image.into_rgb8().write_with_encoder(PngEncoder::new(&mut png)).ok()?;
            Some((ImageFormat::Png.to_mime_type(), png))
        }
    }
}
