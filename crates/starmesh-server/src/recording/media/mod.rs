//! What lets a recording be heard and seen: its sound, and a video beside it.

mod video;

pub(crate) use video::Video;
