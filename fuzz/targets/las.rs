//! Well logs.

#![no_main]

use starmesh_fuzz::{drain, pipe};
use starmesh_io::{Format, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drain(pipe(bytes), Format::Las, Options::default());
});
