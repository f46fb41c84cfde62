//! A labels file, as a table or in a tool's own format, for rows on each kind of clock.

#![no_main]

use starmesh_fuzz::{drain, file};
use starmesh_io::{Format, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = [
        "time,x\n0,1\n0.5,2\n1,0\n",
        "ts,x\n1706695200000,1\n1706695200500,2\n",
        "at,x\n2024-01-31 10:00:00,1\n2024-01-31 10:00:01,2\n",
        "at,x\n2024-01-31T10:00:00Z,1\n",
        "id,x\na,1\nb,2\n",
    ];
    let mut options = Options::default();
    // TextGrids and ELAN's documents are told by how they start.
    let name = match bytes.first() {
        Some(b'[') => "marks.json",
        Some(b'{') => "marks.boris",
        _ => "marks.csv",
    };
    (options.labels, options.all_tracks) = (Some(file(name, bytes)), true);
    options.time_zone = Some("+01:00".into());
    drain(Input::bytes("data", data[bytes.len() % data.len()]), Format::Csv, options);
});
