//! JSON Lines, from a pipe or a file, with keys that are fixed or open.

#![no_main]

use starmesh_fuzz::{drain, pipe};
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = if bytes.len() % 2 == 0 { pipe(bytes) } else { Input::bytes("file", bytes.to_vec()) };
    let mut options = Options::default();
    (options.open_keys, options.late_numbers) = (bytes.len() % 3 == 0, bytes.len() % 3 == 0);
    drain(input, Format::JsonLines, options);
});
