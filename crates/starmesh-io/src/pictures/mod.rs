//! Pictures as rows, whether they come from files or from a video.

#[cfg(feature = "images")]
mod ahead;
#[cfg(feature = "images")]
mod decode;
#[cfg(feature = "images")]
mod describe;
#[cfg(feature = "embed")]
mod network;
#[cfg(feature = "images")]
mod original;
#[cfg(feature = "parquet")]
mod provenance;
#[cfg(feature = "images")]
mod thumbnail;

use std::path::PathBuf;

#[cfg(feature = "images")]
pub(crate) use ahead::open;
#[cfg(feature = "images")]
pub use original::original_picture;
#[cfg(feature = "parquet")]
pub(crate) use provenance::Provenance;

use crate::message::{Message, counted, listed, message};
use crate::records::{Header, Medium, Record, Step, Weights};
use crate::{Error, Options, Result};

pub(crate) const PIXELS: &str = "pixels";
pub(crate) const EMBEDDING: &str = "embedding";
pub(crate) const THUMBNAIL: &str = "thumbnail";

#[cfg_attr(not(feature = "images"), expect(dead_code))]
pub(crate) enum Picture {
    /// `name` is what messages call it.
    File {
        path: PathBuf,
        name: String,
    },
    Frame {
        width: u32,
        height: u32,
        rgb: Vec<u8>,
    },
}

/// Rows that each come with a picture.
#[cfg_attr(not(feature = "images"), expect(dead_code))]
pub(crate) trait PictureSource: Send {
    /// Waits for the next row. Any other step has no picture.
    fn next(&mut self, record: &mut Record) -> Result<(Step, Option<Picture>)>;

    fn take_notices(&mut self) -> Vec<Message>;
}

#[cfg(not(feature = "images"))]
pub(crate) fn open(
    _: &Options,
    _: &Embedding,
    _: impl FnOnce() -> Result<(Header, Box<dyn PictureSource>)>,
) -> Result<Box<dyn crate::records::Reader>> {
    Err(Error::left_out("images", "images"))
}

/// This build decodes no image.
#[cfg(not(feature = "images"))]
pub fn original_picture(_: &std::path::Path, _: &str) -> Option<(&'static str, Vec<u8>)> {
    None
}

/// The network of a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct Embedding {
    /// Those that made its rows so far.
    pub weights: Option<Weights>,
    #[cfg(feature = "embed")]
    network: network::Loaded,
}

/// Refuses the options for pictures where they would do nothing.
pub(crate) fn check_options(options: &Options, header: &Header) -> Result<()> {
    match header.medium {
        Medium::Numbers | Medium::Saved if options.embed.is_some() => {
            Err(Error::usage("--embed is for images and video, and these rows are numbers already"))
        }
        Medium::Numbers | Medium::Saved | Medium::Images if options.fps.is_some() => {
            Err(Error::usage("--fps is for video; --rate gives the rate of other rows"))
        }
        _ if options.patches && (header.weights.is_none() || header.medium == Medium::Saved) => {
            Err(Error::usage("--patches needs --embed"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn about_skipped(names: &[String]) -> Option<Message> {
    let count = counted(names.len() as u64, "picture");
    (!names.is_empty()).then(|| {
        message!(
            "skipped {} that cannot be read: {}; mend such files, or save them as JPEG or PNG",
            count,
            listed(names)
        )
    })
}

/// For a new stream of pixels whose size the user has not thought about.
pub(crate) fn suggestion(options: &Options, header: &Header) -> Option<Message> {
    let are_pixels = matches!(header.medium, Medium::Images | Medium::Video) && header.weights.is_none();
    (are_pixels && options.image_size.is_none()).then(|| {
        message!("each picture is read as raw pixels; for photographs, --embed resnet18 is far more accurate")
    })
}
