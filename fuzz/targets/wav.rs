//! WAV, or FLAC if it starts as that does.

#![no_main]

use starmesh_fuzz::drain;
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = if bytes.starts_with(b"fLaC") { Format::Flac } else { Format::Wav };
    drain(Input::bytes("sound", bytes.to_vec()), format, Options::default());
});
