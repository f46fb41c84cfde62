//! MP3, or Ogg or FLAC if it starts as they do, after any ID3 tag.

#![no_main]

use starmesh_fuzz::{drain, pipe};
use starmesh_io::{Format, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drain(pipe(bytes), Format::Mp3, Options::default());
});
