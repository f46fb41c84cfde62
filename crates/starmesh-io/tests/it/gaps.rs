//! Rows without values, and columns whose values come late.

use starmesh_io::{Input, Missing, Options};
use tempfile::TempDir;

use crate::formats::npy;
use crate::{Reading, from_path, names, options, pipe, piped, piped_with, whole, write};

const BLANK: &str = "NaN NaN||";

#[test]
fn a_row_of_empty_cells_keeps_its_place() {
    let numbers = [f64::NAN, f64::NAN, 1.0, 2.0, f64::NAN, f64::NAN, 3.0, 4.0, f64::NAN, f64::NAN];
    let array = npy("<f8", "False", "5, 2", &numbers.map(f64::to_le_bytes).concat());
    for table in [
        &b"x,y\n,\n1,2\n\n,\n3,4\n,\n\n"[..],
        b",\n1,2\n,\n3,4\n,\n",
        b"x;y;label\r\n;;\r\n1;2;\r\n;;\r\n3;4;\r\n;;\r\n",
        b"x\ty\n\t\n1\t2\n \n\t\n3\t4\n\t\n",
        b"x,y\n\"\",\"\"\n1,2\n , \n3,4\n,,,\n",
        b"x,y\nNA,NA\n1,2\nNA,NA\n3,4\nNA,NA\n",
        b"nan nan\n1 2\nnan nan\n3 4\nnan nan\n",
        b",\nReport,\n,\nx,y\n,\n1,2\n,\n3,4\n,\n",
        b"x,y\n[mV],[mV]\n,\n1,2\n,\n3,4\n,\n",
        b"{}\n{\"x\":1,\"y\":2}\n{}\n{\"x\":3,\"y\":4}\n{\"x\":null}\n",
        b"[{\"x\":null,\"y\":null},{\"x\":1,\"y\":2},{},{\"x\":3,\"y\":4},{ }]",
        b"@relation r\n@attribute x real\n@attribute y real\n@data\n?,?\n1,2\n?,?\n3,4\n?,?\n",
        &array,
    ] {
        println!("{}", String::from_utf8_lossy(table));
        for reading in [piped(table), whole(table, |_| {})] {
            reading.gives(&[BLANK, "1 2||", BLANK, "3 4||", BLANK]).says("3 rows had no value");
        }
    }
    whole("Rate 5 Hz,\n,\n1,2\n", |_| {}).gives(&["1 2||"]);
    whole("at,x,y\n10:00,,\n10:01,1,2\n", |_| {}).gives(&["NaN NaN||10:00", "1 2||10:01"]);
    whole("x,y\n".to_owned() + &",\n".repeat(1600) + "1,2\n", |_| {}).says("2 features: x, y");
    piped_with("who,x\np,1\n,\np,2\n", |o| o.key = Some("who".into())).gives(&["1||p", "-||", "2||p"]);
    whole("at,metric,value\n10:00,x,1\n,,\n10:00,y,2\n,,\n", |_| {}).gives(&["1 2||10:00"]);
}

#[test]
fn marks_after_empty_rows_stay_on_their_rows() {
    let folder = TempDir::new().unwrap();
    let data = write(&folder, "x.csv", "x\n1\n2\n\"\"\n\"\"\n5\n\"\"\n");
    for marks in
        ["row,label\n0,a\n,\n4,b\n,\n", "label\na\n\"\"\n\"\"\n\"\"\nb\n\"\"\n", "label\na\n?\n?\n?\nb\n"]
    {
        from_path(&data, |o| o.labels = Some(write(&folder, "marks.csv", marks)))
            .gives(&["1|a|", "2||", "NaN||", "NaN||", "5|b|", "NaN||"]);
    }
}

#[test]
fn a_resumed_stream_may_start_with_empty_rows() {
    let resume = |rows| Reading::of(vec![pipe(rows)], &Options::default(), piped("x;y\n1;2\n").checkpoint);
    resume(";\n3;\n").gives(&[BLANK, "3 2||"]);
    resume(";\n;\n").gives(&[BLANK, BLANK]);
    resume("x;y\n;\n").gives(&[BLANK]);
}

/// `y` has `gap` for a value in the first 1,600 rows, of which the first is marked, and is then 20 and 23.
fn late(gap: &str) -> String {
    let rows: String = (1..1600).map(|row| format!("{},{gap},\n", row % 3)).collect();
    format!("x,y,label\n0,{gap},a\n{rows}1,20,\n2,23,b\n")
}

#[test]
fn a_column_that_starts_late_in_a_file_starts_with_its_first_value() {
    for (gap, features) in [("", ""), ("", "x,y"), ("NaN", ""), ("-999", "")] {
        let choose = |o: &mut Options| o.features.extend(features.split_terminator(',').map(Into::into));
        let rows = whole(late(gap), choose).says("2 features: x, y").rows;
        assert_eq!([&rows[0], &rows[1599], &rows[1601]], ["0 20|a|", "0 20||", "2 23|b|"]);
    }
    assert_eq!(whole(late(""), |o| o.missing = Missing::Mask).rows[0], "0 NaN|a|");
    assert_eq!(
        whole(late("").replace(",20,", ",on,").replace(",23,", ",off,"), |_| {}).rows[1601],
        "2|b|off"
    );
    whole("who,x,y\np,1,2\nq,3,\nq,4,50\n", |o| o.key = Some("who".into()))
        .gives(&["1 2||p", "3 50||q", "4 50||q"]);
    let files = ["x,y\n1,NA\n", "x,y\n2,7\n"].map(|table| Input::bytes("file", table));
    Reading::of(files.into(), &Options::default(), None).gives(&["1 7||", "2 7||"]);
}

#[test]
fn a_column_that_starts_late_on_a_pipe_counts_from_its_first_value() {
    for (gap, ends) in [("", ["0 0|a|", "2 3|b|23"]), ("NaN", ["0 0|a|", "2 3|b|"])] {
        let table = late(gap);
        let unbroken = piped(&table).rows;
        assert_eq!([&unbroken[0], &unbroken[1601]], ends);
        let (first, rest) = table.split_at(table.match_indices('\n').nth(800).unwrap().0 + 1);
        let first = piped(first);
        let rest = Reading::of(vec![pipe(rest)], &Options::default(), first.checkpoint);
        assert_eq!([first.rows, rest.rows].concat(), unbroken);
    }
    piped("x,notes\n1,\n").says("1 feature: x; passed through: notes");
    piped_with("who,x,y\np,1,2\nq,3,\n", |o| o.key = Some("who".into())).gives(&["1 2||p", "3 2||q"]);
    let saved = piped("x,y\n1,\n").checkpoint;
    Reading::of(vec![pipe("x\n2\n")], &Options::default(), saved).gives(&["2 0||"]);
}

#[test]
fn a_model_from_elsewhere_gets_no_made_up_value() {
    let taught = starmesh_io::Checkpoint::of_features(&names("x,y"));
    Reading::of(vec![pipe("x,y,label\n1,,a\n2,30,\n")], &options(|_| {}), Some(taught))
        .gives(&["-|a|", "2 30||"])
        .says("line 2, column \"y\"")
        .says("its label is lost")
        .says("1 label on such rows");
}
