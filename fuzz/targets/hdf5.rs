//! HDF5, with the layouts of pandas and SLEAP.

#![no_main]

use starmesh_fuzz::drain;
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drain(Input::bytes("arrays", bytes.to_vec()), Format::Hdf5, Options::default());
});
