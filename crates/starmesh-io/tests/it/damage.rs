//! The fuzz targets' seeds, damaged at random. `PROPTEST_CASES` makes the run longer.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use starmesh_io::{BadRows, Batch, Checkpoint, Input, Source};
use tempfile::TempDir;

use crate::{is_filled, options, pipe, write};

const TOKENS: &[&str] = &[
    "",
    "",
    "0",
    "1",
    "-1",
    "999999999999",
    "1e308",
    "nan",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n\n",
    "\"",
    ":",
    "=",
    ".",
    "/",
    "-",
    "é",
    "°C",
    "\0",
    "\u{14}",
    "{",
    "}",
    "[",
    "]",
    "label",
    "time",
    "x2",
    " -> ",
    "24:00",
    "2024-01-31",
    " PM",
    "310",
    "8",
    "~",
];

/// Each seed, with the name of its target.
static SEEDS: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
    let of = |target| {
        root.join(target)
            .read_dir()
            .unwrap()
            .map(move |file| (target, std::fs::read(file.unwrap().path()).unwrap()))
    };
    let mut seeds: Vec<_> =
        ["table", "marks", "jsonl", "arff", "wav", "edf", "wfdb", "las"].into_iter().flat_map(of).collect();
    seeds.sort();
    seeds
});

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_damage_makes_a_reader_panic(
        seed: Index,
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(TOKENS), any::<bool>()), 0..8),
        (is_whole, is_open) in any::<(bool, bool)>(),
    ) {
        let (target, mut bytes) = seed.get(&SEEDS).clone();
        for (place, length, token, keeps_length) in edits {
            let start = place.index(bytes.len() + 1);
            let end = (start + if keeps_length { token.len() } else { length }).min(bytes.len());
            bytes.splice(start..end, token.bytes());
        }
        let folder = TempDir::new().unwrap();
        let mut options = options(|o| (o.bad_rows, o.windowed, o.open_keys, o.late_numbers) = (BadRows::Skip, true, is_open, is_open));
        let input = match target {
            "marks" => {
                options.labels = Some(write(&folder, if bytes.starts_with(b"[") { "m.json" } else { "m.csv" }, &bytes));
                pipe(if is_whole { "time,x\n0,1\n0.5,2\n1,0\n" } else { "at,x\n2024-01-31 10:00:00,1\n" })
            }
            "wfdb" => {
                ["r.dat", "r.atr"].iter().for_each(|name| _ = write(&folder, name, &bytes));
                Input::path(write(&folder, "r.hea", &bytes))
            }
            _ if is_whole => Input::bytes("file", bytes),
            _ => pipe(bytes),
        };
        let Ok(mut source) = Source::open(vec![input], &options, None) else { return Ok(()) };
        let mut batch = Batch::default();
        // A header may describe a gap of any length.
        while source.stream().checkpoint().rows() < 10_000 && source.read(&mut batch).unwrap_or(false) {
            prop_assert_eq!(batch.values().len(), batch.usable_rows().count() * batch.width());
            prop_assert!(is_filled(&batch));
        }
        prop_assert!(Checkpoint::from_bytes(&source.stream().checkpoint().to_bytes()).is_ok());
    }
}
