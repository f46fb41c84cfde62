//! The parsers against independent writers, and against damage.

use std::io::{Cursor, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use starmesh_io::{BadRows, Format, Input, Options};
use tempfile::TempDir;

use crate::formats::npy;
use crate::{Reading, from_path, names, options, piped, piped_with, write};

/// Hands over a few bytes at a time, as a slow pipe does.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

/// Three features and a class that is awkward to quote.
fn rows() -> impl Strategy<Value = Vec<([f64; 3], String)>> {
    let value = || prop_oneof![-1e15..1e15, -1.0..1.0, (-9..9).prop_map(f64::from)];
    vec(([value(), value(), value()], "(c[a-c,;\"'\\\\%{}\t\né |]{0,40}c)?"), 1..12)
}

fn expected(rows: &[([f64; 3], String)]) -> Vec<String> {
    rows.iter().map(|([x, y, z], class)| format!("{x} {y} {z}|{class}|")).collect()
}

fn damaged(sample: &[u8], edits: &[(Index, u8, u8)]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for &(place, kind, byte) in edits {
        let (place, borrowed) = (place.index(bytes.len()), sample[usize::from(byte) % sample.len()]);
        match kind % 4 {
            0 => bytes[place] = byte,
            1 => bytes[place] = borrowed,
            2 => bytes.insert(place, borrowed),
            _ => _ = bytes.remove(place),
        }
    }
    bytes
}

/// A panic on the reading thread shows as this message.
fn survived(reading: &Reading) -> bool {
    !reading.error.as_ref().is_some_and(|error| error.to_string().contains("the reader failed"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_the_csv_crate_writes_is_read_back_however_it_is_chunked(
        rows in rows(),
        separator in select(&b",;\t|"[..]),
        (quote_all, crlf) in any::<(bool, bool)>(),
        chunk in 1..200usize,
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(if quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .terminator(if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(Vec::new());
        writer.write_record(["x", "label", "y", "z"]).unwrap();
        for ([x, y, z], class) in &rows {
            writer.write_record([&x.to_string(), class, &y.to_string(), &format!("{z:e}")]).unwrap();
        }
        let input = Input::stream("pipe", Trickle(Cursor::new(writer.into_inner().unwrap()), chunk));
        prop_assert_eq!(Reading::of(vec![input], &Options::default(), None).rows, expected(&rows));
    }

    #[test]
    fn what_serde_json_writes_is_read_back(rows in rows()) {
        let line = |([x, y, z], class): &([f64; 3], String)| serde_json::json!({"a": {"x": x}, "b": [y, z], "label": class}).to_string();
        prop_assert_eq!(piped(rows.iter().map(line).collect::<Vec<_>>().join("\n")).rows, expected(&rows));
    }

    #[test]
    fn a_json_array_is_read_back_however_it_arrives(rows in rows(), indented in any::<bool>(), chunk in 1..40usize) {
        let array: serde_json::Value = rows.iter().map(|(v, class)| serde_json::json!({"v": v, "label": class})).collect();
        let text = if indented { format!("{array:#}") } else { array.to_string() };
        let input = Input::stream("pipe", Trickle(Cursor::new(text.into_bytes()), chunk));
        prop_assert_eq!(Reading::of(vec![input], &Options::default(), None).rows, expected(&rows));
    }

    #[test]
    fn dense_and_sparse_arff_agree(rows in rows(), sparse in any::<bool>()) {
        let mut text = "@relation r\n@attribute x real\n@attribute y real\n@attribute z real\n".to_owned();
        text += "@attribute class string\n@data\n";
        for ([x, y, z], class) in &rows {
            let pairs = [x, y, z].into_iter().enumerate().filter(|(_, value)| **value != 0.0);
            let pairs: String = pairs.map(|(index, value)| format!("{index} {value}, ")).collect();
            text += &if sparse { format!("{{{pairs}3 {class:?}}}\n") } else { format!("{x},{y}, {z},{class:?}\n") };
        }
        prop_assert_eq!(piped(text).rows, expected(&rows));
    }

    #[test]
    fn wfdb_pairs_unpack_to_what_was_packed(pairs in vec((-2047..2048i32, -2047..2048i32), 1..9)) {
        let folder = TempDir::new().unwrap();
        let pack = |&(a, b): &(i32, i32)| [a as u8, ((a >> 8) & 15 | (b >> 8) << 4) as u8, b as u8];
        write(&folder, "r.dat", pairs.iter().flat_map(pack).collect::<Vec<_>>());
        let header = write(&folder, "r.hea", "r 2 1\nr.dat 212 1\nr.dat 212 1\n");
        let expected: Vec<_> = pairs.iter().enumerate().map(|(n, (a, b))| format!("{a} {b}||{n},{n}")).collect();
        prop_assert_eq!(from_path(header, |_| {}).rows, expected);
    }

    #[test]
    fn damage_causes_errors_and_never_a_panic(edits in vec(any::<(Index, u8, u8)>(), 1..6)) {
        let table = "Title\ntime;x;note;label\r\n10:00;1.234,5;\"a\"\"\n\";é\n10:01;NaN;;\n";
        let arff = "@relation r\n@attribute 'x' real\n@attribute c {a,'b'}\n@data\n1,'b'\n{0 1,1 a}\n";
        let json = "{\"a\":{\"x\":1},\"v\":[1,NaN],\"s\":\"\\né\"}\n{\"v\":[2,3],\"label\":1}\n";
        for (format, sample) in [
            (Format::Csv, table.as_bytes()),
            (Format::Arff, arff.as_bytes()),
            (Format::JsonLines, json.as_bytes()),
            (Format::JsonLines, format!("[{json}]").as_bytes()),
            (Format::Npy, &npy("<f2", "False", "2, 2", &[60; 8])),
        ] {
            let reading = piped_with(damaged(sample, &edits), |o| (o.format, o.bad_rows) = (Some(format), BadRows::Skip));
            prop_assert!(survived(&reading));
        }

        let folder = TempDir::new().unwrap();
        let labels = write(&folder, "labels.csv", damaged(b"start,end,label\n10:00,10:00:30,a\n", &edits));
        let options = options(|o| (o.labels, o.ignore) = (Some(labels), names("note")));
        prop_assert!(survived(&Reading::of(vec![crate::pipe(table)], &options, None)));

        write(&folder, "r.dat", [7; 12]);
        write(&folder, "r.atr", damaged(b"\x01\x04\x02\xfc##\x00\xec\x00\x00\x01\x00\x00\x14\x00\x00", &edits));
        let header = b"r 1 360/1 4\nr.dat 212x1:0+0 200(4)/mV 11 1024 0 0 0 lead\n";
        for header in [header.to_vec(), damaged(header, &edits)] {
            let reading = from_path(write(&folder, "r.hea", header), |_| {});
            prop_assert!(survived(&reading));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_time_in_a_binary_file_is_written_as_rust_would(millionths in 0_u64..5_000_000_000_000_000, cut in 0_u32..16) {
        let time = (millionths / 10_u64.pow(cut)) as f64 / 1e6;
        let array = crate::formats::npy("<f8", "False", "1, 2", &[time.to_le_bytes(), [0; 8]].concat());
        crate::piped_with(array, |o| o.ignore = crate::names("1")).gives(&[&format!("0||{time}")]);
    }
}
