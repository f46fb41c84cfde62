//! WAV.

#![no_main]

use starmesh_fuzz::drain;
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drain(Input::bytes("sound", bytes.to_vec()), Format::Wav, Options::default());
});
