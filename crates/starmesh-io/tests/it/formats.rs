//! JSON Lines, ARFF, WFDB, NumPy and images. `tests/test_formats.py` checks them against their peers.

use starmesh_io::{BadRows, Format, Input, Missing};
use tempfile::TempDir;

use crate::{Reading, from_file, from_path, names, options, piped, piped_with, write};

#[test]
fn json_keys_may_come_in_any_order_but_not_misspelt() {
    let rows = "{\"x\":1,\"y\":2}\n\n{\"label\":1.0,\"Y\":4,\"x\":\"3\"}\n";
    piped(rows).gives(&["1 2||", "3 4|1.0|"]);
    let misspelt = format!("{rows}{{\"x\":5,\"why\":6}}\n");
    piped(&misspelt).fails(&["line 4", "\"why\""]);
    piped_with(&misspelt, |o| o.ignore = names("why")).gives(&["1 2||", "3 4|1.0|", "5 4||6"]);
    piped("{\"x\":1,\"x\":2}\n").fails(&["twice"]);
}

#[test]
fn json_objects_may_be_in_an_array_or_spread_over_lines() {
    for text in [
        r#"[{"v":[1,2],"label":"}\"é"},{"v":[3,4]}]"#,
        "[\n {\"v\": [1, 2], \"label\": \"}\\\"é\"},\n\n {\"v\": [3, 4]}\n]\n",
        "{\n \"v\": [\n  1,\n  2\n ],\n \"label\": \"}\\\"é\"\n}\n{\n \"v\": [3, 4]\n}",
    ] {
        piped(text).gives(&["1 2|}\"é|", "3 4||"]);
    }
    assert_eq!(piped("[{\"x\":1},").fails(&["truncated"]).rows, ["1||"]);
    piped("[\n{\"x\":1},\n{\"x\":\n\"no\"}]").fails(&["line 3", "not a number"]);
    piped("[\n[1,2]\n]").fails(&["line 2", "an object for each row"]);
    piped("[s],[m]\n1,2\n").gives(&["1 2||"]);
}

#[test]
fn keel_names_its_class() {
    let header = "%made up\n@relation r\n@attribute x real [0, 9]\n@attribute y integer [0, 1]\n";
    piped(format!("{header}@inputs x\n@outputs y\n@data\n5, 1\n")).gives(&["5|1|"]);
}

#[test]
fn json_may_nest_and_have_pythons_nan() {
    let rows = r#"{"id":12345678901234567890,"v":[[1,2],[3,4]],"acc":{"z":5},"note":"NaN \"x\""}
                  {"id":2,"v":[NaN,null,6,7],"acc":{"z":NaN},"note":null}"#;
    piped(rows).gives(&["1 2 3 4 5||12345678901234567890,NaN \"x\"", "1 2 6 7 5||2,"]).says("v, acc.z");
    piped("{\"v\":[1,2]}\n{\"v\":[1]}\n").fails(&["line 2", "1 value where earlier rows have 2"]);
    piped(format!("{}1{}", "{\"a\":".repeat(5000), "}".repeat(5000))).fails(&["nested"]);
}

#[test]
fn arff_has_quotes_comments_and_sparse_rows() {
    let header = "% made up\n@RELATION r\n@attribute x numeric\n@attribute c { a, 'b, z' }\n@data\n";
    let rows = format!("{header}\n1,a,\n2,'b, z'\n3,?\n% note\n{{0 1.5}}\n");
    piped(&rows).gives(&["1|a|", "2|b, z|", "3||", "1.5|a|"]);
    from_file("r.ARFF", format!("{header}{{1 \"b, z\"}}, {{2}}\n")).gives(&["0|b, z|"]);
    piped(format!("{header}1,b\n")).fails(&["line 6", "column \"c\"", "declared"]);
    piped(format!("{header}1\n")).fails(&["2 attributes"]);
    piped(format!("{header}{{99999999999 1}}\n")).fails(&["index from 0 to 1"]);
}

fn record(header: &str, signal: &[u8], annotations: Option<&[u8]>, missing: Missing) -> Reading {
    let folder = TempDir::new().unwrap();
    write(&folder, "r.hea", header);
    write(&folder, "r.dat", signal);
    annotations.map(|bytes| write(&folder, "r.atr", bytes));
    from_path(folder.path().join("r"), |o| o.missing = missing)
}

#[test]
fn wfdb_format_212_has_signs_odd_lengths_and_missing_samples() {
    let reading = record("r 1 2 3\nr.dat 212 1\n", &[0x01, 0xf0, 0xff, 0x00, 0x08], None, Missing::Error);
    assert_eq!(reading.fails(&["row 2", "missing"]).rows, ["1||0,0", "-1||1,0.5"]);
}

#[test]
fn wfdb_annotations_may_step_back_in_time() {
    let read = |bytes| record("r 1\nr.dat 16\n", &[0; 800], Some(bytes), Missing::Last);
    let rows = read(&[0x2c, 0x05, 0x00, 0xec, 0xff, 0xff, 0x9c, 0xff, 0x00, 0x14, 0, 0]).rows;
    assert_eq!(
        rows.iter().filter(|row| !row.contains("||")).collect::<Vec<_>>(),
        ["0|V|200,0.8,", "0|N|300,1.2,"]
    );
    read(&[0x2c, 0x05, 0x00]).fails(&["r.atr", "truncated"]);
}

#[test]
fn wfdb_beats_are_rows_with_padded_shapes_and_intervals() {
    // A spike at each beat: N at 0, N at 100 and V at 150, with a change of rhythm at 40.
    let spike = |sample| if [0, 100, 150].contains(&sample) { [200, 0] } else { [0, 0] };
    let folder = TempDir::new().unwrap();
    write(&folder, "r.hea", "r 1 120\nr.dat 16\n");
    write(&folder, "r.dat", (0..160).flat_map(spike).collect::<Vec<u8>>());
    write(&folder, "r.atr", [0, 1 << 2, 40, 28 << 2, 60, 1 << 2, 50, 5 << 2, 0, 0]);
    let rows = from_path(folder.path().join("r"), |o| o.beats = true).rows;
    let (features, rest): (Vec<_>, Vec<_>) = rows.iter().filter_map(|row| row.split_once('|')).unzip();
    assert_eq!(rest, ["N|0,0", "N|100,0.833333", "V|150,1.25"]);

    let numbers = |row: &str| row.split(' ').map(|value| value.parse().unwrap()).collect::<Vec<f64>>();
    let features: Vec<_> = features.into_iter().map(numbers).collect();
    let raised = |beat: &Vec<f64>| (0..60).filter(|&at| beat[at] > 0.0).collect::<Vec<_>>();
    assert_eq!(raised(&features[0]), Vec::from_iter(0..=30));
    let length = features[0].iter().map(|value| value * value).sum::<f64>().sqrt();
    assert!((length - 0.2).abs() < 1e-9, "most of a usual beat is taken off");
    assert!(features[1..].iter().all(|beat| (0..60).all(|at| at == 30 || beat[at] < beat[30])));
    assert_eq!(features[0][60..], [0.0, 0.0]);
    assert!(features[1][61] < 0.0 && features[2][60] < 0.0, "the last beat came early");
    let twice = ["r", "r"].map(|name| Input::path(folder.path().join(name)));
    assert!(!Reading::of(twice.into(), &options(|o| o.beats = true), None).notices.contains("backwards"));
    piped_with("x\n1\n", |o| o.beats = true).fails(&["WFDB"]);
}

#[test]
fn wfdb_headers_are_not_believed() {
    let read = |header| record(header, &[0; 4], None, Missing::Last);
    read("r 1 250 99999999999999\nr.dat 16\n").fails(&["r.dat, row 2", "truncated"]);
    read("r 99999999999\nr.dat 16\n").fails(&["claims 99999999999 signals"]);
    read("r 1\n../r.dat 16\n").fails(&["beside its header"]);
    read("r 1\nr.dat 312\n").fails(&["line 2", "312"]);
    read("r 1\nr.dat 16:99999999999\n").fails(&["limit"]);
    read("r/1 1\n../s 5\n").fails(&["beside its header"]);
}

pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npy_is_read_in_either_order_and_its_header_is_not_believed() {
    piped(npy(">i2", "False", "2, 1", &[0xff, 0xfe, 1, 0])).gives(&["-2||", "256||"]);
    from_file("a.npy", npy("|u1", "True", "3, 2", &[1, 2, 3, 4, 5, 6])).gives(&["1 4||", "2 5||", "3 6||"]);
    from_file("a.npy", npy("<f8", "False", "99999999999, 2", &[0; 16])).fails(&["truncated"]);
    piped(npy("<f8", "False", "1, 99999999999, 99999999999", &[])).fails(&["limit"]);
    piped(npy("|O", "False", "1,", &[])).fails(&["astype"]);
    piped(b"\x93NUMPY\x02\x00\xff\xff\xff\xff").fails(&["limit"]);
}

#[test]
#[cfg(feature = "images")]
fn images_come_from_a_folder_or_an_index() {
    use image::{Rgb, RgbImage};

    let folder = TempDir::new().unwrap();
    for (name, red) in [("cat/10.png", 10), ("cat/9.PNG", 9), ("unlabelled/1.png", 1)] {
        RgbImage::from_pixel(5, 3, Rgb([red, 0, 255])).save(write(&folder, name, "")).unwrap();
    }
    let index = write(&folder, "index.csv", "file,frame,label\ncat/10.png,1,a\nlost.png,2,\n");
    from_path(folder.path(), |o| o.image_size = "1".parse().ok())
        .gives(&["9 0 255|cat|cat/9.PNG", "10 0 255|cat|cat/10.png", "1 0 255||unlabelled/1.png"])
        .says("1 other file");
    from_path(&index, |o| (o.image_size, o.bad_rows) = ("2x1".parse().ok(), BadRows::Skip))
        .gives(&["10 0 255 10 0 255|a|cat/10.png,1", "-||lost.png,2"])
        .says("line 3: cannot read the image \"lost.png\"");
    from_path(&index, |o| o.format = Some(Format::Csv)).gives(&["1|a|cat/10.png", "2||lost.png"]);
}
