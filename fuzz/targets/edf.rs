//! EDF, EDF+ and BDF, from a pipe or a file.

#![no_main]

use starmesh_fuzz::{drain, pipe};
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = if bytes.len() % 2 == 0 { pipe(bytes) } else { Input::bytes("file", bytes.to_vec()) };
    drain(input, Format::Edf, Options::default());
});
