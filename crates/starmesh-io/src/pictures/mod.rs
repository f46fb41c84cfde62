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
#[cfg(feature = "images")]
mod thumbnail;

use std::path::PathBuf;

#[cfg(feature = "images")]
pub(crate) use ahead::open;
#[cfg(feature = "embed")]
pub(crate) use network::Loaded;
#[cfg(feature = "images")]
pub use original::original_picture;
use serde::{Deserialize, Serialize};

use crate::message::{Message, counted, listed, message, quoted, shown};
use crate::records::{Header, Record, Step};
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
pub(crate) trait Album: Send {
    /// Waits for the next row. Any other step has no picture.
    fn next(&mut self, record: &mut Record) -> Result<(Step, Option<Picture>)>;

    fn take_notices(&mut self) -> Vec<Message>;
}

#[cfg(not(feature = "images"))]
pub(crate) fn open(
    _: &crate::formats::Context,
    _: impl FnOnce() -> Result<(Header, Box<dyn Album>)>,
) -> Result<Box<dyn crate::records::Reader>> {
    Err(crate::formats::left_out("images", "images"))
}

/// This build decodes no image.
#[cfg(not(feature = "images"))]
pub fn original_picture(_: &std::path::Path, _: &str) -> Option<(&'static str, Vec<u8>)> {
    None
}

/// What a file's rows are made from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Medium {
    #[default]
    Numbers,
    Images,
    Video,
    /// Pictures that an earlier run turned into numbers.
    Saved,
}

/// The network that some embeddings are from. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    /// As the user named it.
    pub model: String,
    pub fingerprint: String,
    pub patches: bool,
}

impl Weights {
    /// Embeddings from other weights would be read without fault, and mean nothing.
    pub(crate) fn check_against(&self, earlier: Option<&Self>) -> Result<()> {
        Err(Error::usage(match earlier {
            Some(earlier) if earlier.fingerprint != self.fingerprint => message!(
                "the rows so far were embedded by {} (weights {}), and these by {} (weights {}); give --embed the same \
                 weights, or start a new state",
                quoted(&earlier.model),
                shown(&earlier.fingerprint),
                quoted(&self.model),
                shown(&self.fingerprint)
            ),
            Some(earlier) if earlier.patches != self.patches => message!(
                "the rows so far were embedded {} --patches; do the same, or start a new state",
                if earlier.patches { "with" } else { "without" }
            ),
            _ => return Ok(()),
        }))
    }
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
