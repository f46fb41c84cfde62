//! MAT-files of level 5 and of version 7.3.

#![no_main]

use starmesh_fuzz::drain;
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drain(Input::bytes("workspace", bytes.to_vec()), Format::Mat, Options::default());
});
