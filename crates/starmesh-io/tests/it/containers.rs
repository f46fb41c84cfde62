//! The seeds of the binary containers, with bytes changed at random. `PROPTEST_CASES` makes the run longer.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use starmesh_io::{Batch, Input, Options, Source};

use crate::{is_filled, whole};

/// Each seed, and the places of its bytes that are not padding.
static SEEDS: LazyLock<Vec<(Vec<u8>, Vec<usize>)>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
    let files =
        ["xlsx", "hdf5", "mat", "sound"].into_iter().flat_map(|target| root.join(target).read_dir().unwrap());
    let mut seeds: Vec<_> = files.map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    seeds.sort();
    let places =
        |seed: &[u8]| (0..seed.len()).filter(|&at| seed[at.saturating_sub(4)..=at] != [0; 5]).collect();
    seeds.iter().map(|seed| (seed.clone(), places(seed))).collect()
});

#[test]
fn every_seed_is_known_by_its_first_bytes_and_has_rows() {
    for (seed, _) in &*SEEDS {
        let reading = whole(seed, |_| {});
        assert!(reading.error.is_none() && reading.rows.len() >= 4, "{reading:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_damage_makes_a_container_panic(
        seed: Index,
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0..3_u8, Just(0xff)]), 1..5),
        cut in prop::option::weighted(0.1, any::<Index>()),
    ) {
        let (mut bytes, places) = seed.get(&SEEDS).clone();
        edits.into_iter().for_each(|(place, byte)| bytes[*place.get(&places)] = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let Ok(mut source) = Source::open(vec![Input::bytes("file", bytes)], &Options::default(), None) else {
            return Ok(());
        };
        let mut batch = Batch::default();
        while source.stream().checkpoint().rows() < 10_000 && source.read(&mut batch).unwrap_or(false) {
            prop_assert_eq!(batch.values().len(), batch.usable_rows().count() * batch.width());
            prop_assert!(is_filled(&batch));
        }
    }
}
