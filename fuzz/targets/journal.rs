//! A server's journal, as it is or with its checksums mended. Whatever loads must load again once it is compacted.

#![no_main]

use starmesh_fuzz::{file, reframed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = if bytes.len() % 8 == 0 { bytes.into() } else { reframed(bytes) };
    starmesh_server::reload_journal(&file("1.journal", &bytes));
});
