//! A picture in memory: upright, and with nothing transparent.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits, RgbImage};

use super::Picture;
use crate::message::quoted;

pub(super) fn decode(picture: Picture) -> Result<DynamicImage, String> {
    match picture {
        Picture::File { path, name } => read(&path).map_err(|cause| {
            let is_mangled = name.contains(char::REPLACEMENT_CHARACTER) && !path.exists();
            let cause =
                if is_mangled { "its name is not UTF-8; rename it".into() } else { cause.to_string() };
            format!("cannot read the image {}: {}", quoted(&name), cause.trim())
        }),
        Picture::Frame { width, height, rgb } => RgbImage::from_raw(width, height, rgb)
            .map(Into::into)
            .ok_or_else(|| "the frame is cut short".into()),
    }
}

pub(super) fn read(path: &Path) -> ImageResult<DynamicImage> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(crate::limits::IMAGE_BYTES);
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    if reader.format() == Some(ImageFormat::Jpeg) && !is_whole_jpeg(BufReader::new(File::open(path)?))? {
        return Err(io::Error::other("the file is cut short").into());
    }
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    if image.color().has_alpha() {
        // What is clear shows white, as on a page. That comes before scaling, which would mix hidden colours in.
        limits.reserve(8 * u64::from(image.width()) * u64::from(image.height()))?;
        let mut pixels = image.into_rgba16();
        for image::Rgba([red, green, blue, alpha]) in pixels.pixels_mut() {
            let over_white =
                |value: u16| u16::MAX - (u32::from(!value) * u32::from(*alpha) / u32::from(u16::MAX)) as u16;
            (*red, *green, *blue) = (over_white(*red), over_white(*green), over_white(*blue));
        }
        image = if is_deep { pixels.into() } else { DynamicImage::from(pixels).into_rgb8().into() };
    }
    Ok(image)
}

/// Whether the picture's closing marker is there (ITU T.81, B.1.1). The decoder paints what is missing grey.
fn is_whole_jpeg(mut file: BufReader<File>) -> io::Result<bool> {
    let mut length = [0; 2];
    loop {
        file.skip_until(0xff)?;
        match file.fill_buf()?.first() {
            None => return Ok(false),
            Some(0xd9) => return Ok(true),
            // These have no length.
            Some(0x00 | 0x01 | 0xd0..=0xd8 | 0xff) => {}
            // A segment may hold a thumbnail, with a closing marker of its own.
            Some(_) => {
                file.consume(1);
                file.read_exact(&mut length)?;
                file.seek_relative(i64::from(u16::from_be_bytes(length).saturating_sub(2)))?;
            }
        }
    }
}
