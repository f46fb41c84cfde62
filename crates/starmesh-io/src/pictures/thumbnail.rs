//! A small copy of a picture, as text that a browser can show.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ExtendedColorType};

const SIDE: u32 = 160;
const QUALITY: u8 = 75;

pub(super) fn thumbnail(image: &DynamicImage) -> Result<String, String> {
    let is_small = image.width().max(image.height()) <= SIDE;
    let small = if is_small { image.to_rgb8() } else { image.thumbnail(SIDE, SIDE).into_rgb8() };
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
        .encode(&small, small.width(), small.height(), ExtendedColorType::Rgb8)
        .map_err(|error| error.to_string())?;
    Ok(format!("data:image/jpeg;base64,{}", STANDARD.encode(jpeg)))
}
