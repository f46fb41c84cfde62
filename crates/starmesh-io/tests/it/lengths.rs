//! Files that do not hold what their headers say. `tests/test_lengths.py` cuts those that other libraries write.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::edf::Edf;
use crate::formats::npy;
use crate::{Reading, from_file, from_path, piped, whole, write};

const TRAILERS: &[&[u8]] = &[
    b"",
    b"LIST\x0e\0\0\0INFOISFT\x02\0\0\0a\0",
    b"id3 \x03\0\0\0ID3\0cue \x04\0\0\0\0\0\0\0",
    b"bext\x02\0\0\0abvndr\x01\0\0\0c",
];

/// One channel of 16 bits, whose header says that it has `stated` bytes.
fn wav(samples: &[i16], stated: u64, trailer: &[u8], is_rf64: bool) -> Vec<u8> {
    let format = b"fmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data";
    let rest = stated + 36 + trailer.len() as u64;
    let head = match is_rf64 {
        true => {
            let sizes = [rest + 36, stated, stated / 2].map(u64::to_le_bytes).concat();
            [&b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0"[..], &sizes, &[0; 4], format, &[0xff; 4]].concat()
        }
        false => {
            [&b"RIFF"[..], &(rest as u32).to_le_bytes(), b"WAVE", format, &(stated as u32).to_le_bytes()]
                .concat()
        }
    };
    [&head, &bytes_of(samples), trailer].concat()
}

fn bytes_of(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

/// Never the lowest value, which WFDB keeps for a missing one.
fn samples(most: usize) -> impl Strategy<Value = Vec<i16>> {
    prop::collection::vec(-i16::MAX..=i16::MAX, 1..most)
}

impl Reading {
    /// The features are the first `count` of `samples`, each over `scale`.
    #[track_caller]
    fn holds(self, samples: &[i16], count: usize, scale: f64) -> Self {
        assert!(self.error.is_none(), "{:?}", self.error);
        let cells = self.rows.iter().flat_map(|row| row.split('|').next().unwrap().split(' '));
        let found: Vec<_> = cells.map(|cell| (cell.parse::<f64>().unwrap() * scale).round() as i16).collect();
        assert_eq!(found.len(), count, "{}", self.notices);
        assert!(found == samples[..count]);
        self
    }

    #[track_caller]
    fn tells_of_length(self, is_wrong: bool) {
        assert_eq!(self.notices.contains(" whole "), is_wrong, "{}", self.notices);
    }
}

fn read(bytes: &[u8], is_file: bool) -> Reading {
    if is_file { whole(bytes, |_| {}) } else { piped(bytes) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_wav_gives_all_its_samples_and_no_more_whatever_its_header_says(
        samples in prop_oneof![7 => samples(200), 1 => samples(20_000)],
        (claim, place) in (0..8_usize, any::<Index>()),
        (trailer, is_rf64) in (select(TRAILERS), any::<bool>()),
    ) {
        let length = 2 * samples.len() as u64;
        let any = 2 * place.index(2 * samples.len()) as u64;
        let stated = [length, any, any, 0, 0x7fff_efff, 0x7fff_effc, 0x8000_0000, 0xffff_ffff][claim];
        let reading = whole(wav(&samples, stated, trailer, is_rf64), |_| {});
        reading.holds(&samples, samples.len(), 32768.0).tells_of_length(stated != length);
    }

    #[test]
    fn a_wav_that_is_cut_gives_its_whole_samples(
        samples in samples(60),
        cut: Index,
        (trailer, is_rf64, is_file) in (select(TRAILERS), any::<bool>(), any::<bool>()),
    ) {
        let file = wav(&samples, 2 * samples.len() as u64, trailer, is_rf64);
        let (head, cut) = (file.len() - trailer.len() - 2 * samples.len(), 12 + cut.index(file.len() - 12));
        let reading = read(&file[..cut], is_file);
        match cut.checked_sub(head).map(|bytes| samples.len().min(bytes / 2)) {
            Some(count) => reading.holds(&samples, count, 32768.0).tells_of_length(count < samples.len()),
            None => _ = reading.fails(&["truncated"]),
        }
    }

    #[test]
    fn an_edf_gives_its_whole_records(
        samples in samples(200),
        (stated, cut) in any::<(Option<Index>, Option<Index>)>(),
        (is_bdf, is_plus, is_file) in any::<(bool, bool, bool)>(),
    ) {
        let records = samples.len().div_ceil(4);
        let mut samples = samples;
        samples.resize(4 * records, 0);
        let stated = stated.map_or(records as i64, |stated| stated.index(2 * records + 1) as i64 - 1);
        let notes = is_plus.then(Vec::new);
        let file = Edf { samples: samples.clone(), stated: Some(stated), is_bdf, notes, ..Edf::default() }.bytes();
        let head = if is_plus { 768 } else { 512 };
        let cut = cut.map_or(file.len(), |cut| 256 + cut.index(file.len() - 256));
        let (reading, record) = (read(&file[..cut], is_file), (file.len() - head) / records);
        match cut.checked_sub(head) {
            Some(bytes) => reading.holds(&samples, 4 * (bytes / record), 1.0).tells_of_length(bytes as i64 != stated * record as i64),
            None => _ = reading.fails(&["truncated"]),
        }
    }

    #[test]
    fn an_array_gives_all_its_rows_or_the_cause(samples in samples(99), stated: Index, cut: Option<Index>, is_file: bool) {
        let (stated, body) = (stated.index(samples.len() + 2), bytes_of(&samples));
        let body = &body[..cut.map_or(body.len(), |cut| cut.index(body.len()))];
        let file = npy("<i2", "False", &format!("{stated},"), body);
        let reading = if is_file { from_file("a.npy", &file) } else { piped(&file) };
        match body.len() < 2 * stated {
            true => _ = reading.fails(&["truncated"]),
            false => reading.holds(&samples, body.len() / 2, 1.0).tells_of_length(body.len() > 2 * stated),
        }
    }

    #[test]
    fn a_record_gives_all_its_samples_or_the_cause(samples in samples(99), stated: Index, cut: Option<Index>) {
        let (stated, body, folder) = (1 + stated.index(samples.len() + 1), bytes_of(&samples), TempDir::new().unwrap());
        let body = &body[..cut.map_or(body.len(), |cut| cut.index(body.len()))];
        write(&folder, "r.dat", body);
        let reading = from_path(write(&folder, "r.hea", format!("r 1 250 {stated}\nr.dat 16 1\n")), |_| {});
        match body.len() / 2 {
            count if count < stated => _ = reading.fails(&["r.dat", "truncated"]),
            count => reading.holds(&samples, count, 1.0).tells_of_length(count > stated),
        }
    }
}

#[test]
fn sound_that_spells_a_chunk_is_still_sound() {
    let spelt =
        b"..LIST\x02\0\0\0..cue \0\0\0\0....".as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair));
    let samples: Vec<_> = spelt.collect();
    for stated in [24, 0, 0xffff_ffff] {
        piped(wav(&samples, stated, b"", false)).holds(&samples, 12, 32768.0);
    }
}

#[test]
fn a_tag_or_an_unknown_chunk_after_a_wav_is_no_sound() {
    let tag = [&b"TAG"[..], &[b'a'; 125]].concat();
    for trailer in [&tag[..], b"ID3\x04\0\0\0\0\0\0", b"vndr\x02\0\0\0ab"] {
        let file = [&wav(&[1, 2], 4, b"", false), trailer].concat();
        whole(file, |_| {}).holds(&[1, 2], 2, 32768.0).tells_of_length(false);
    }
    piped(wav(&[1, 2], 0xffff_ffff, b"", false)).tells_of_length(false);
}

#[test]
fn files_that_are_joined_end_to_end_are_refused() {
    let edf = Edf { samples: vec![0; 200], per_record: 100, ..Edf::default() }.bytes();
    for file in [wav(&[1, 2], 4, b"", false), edf, npy("|u1", "False", "2,", &[1, 2])] {
        whole(file.repeat(2), |_| {}).fails(&["a second"]);
    }
    from_file("a.npy", npy("|u1", "True", "2, 2", &[0; 6])).fails(&["stale"]);
}
