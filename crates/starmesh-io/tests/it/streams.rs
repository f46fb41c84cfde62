//! Live pipes, several files and resumed runs.

use std::io::Write;
use std::time::Duration;

use starmesh_io::{Batch, Checkpoint, DateOrder, Input, Options, Poll, Source};

use crate::{Reading, names, options, pipe, piped, piped_with};

#[test]
fn a_whole_row_is_never_kept_waiting() {
    for (first, second, rest) in [
        ("x,label\r\n1,a\r", "\n2,\n3,\"b", "\n\"\n"),
        ("1 5\n", "2 5\n3", " 5\n"),
        ("{\"x\":1}\n", "{\"x\":2}\n{\"x\"", ":3}\n"),
        ("@relation r\n@attribute x real\n@data\n1\n", "2\n3", "\n"),
    ] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(first.as_bytes()).unwrap();
        let mut source =
            Source::open(vec![Input::stream("pipe", reader)], &Options::default(), None).unwrap();
        let mut batch = Batch::default();
        for (value, next) in [(1.0, second), (2.0, rest), (3.0, "")] {
            assert_eq!(source.poll(&mut batch, Duration::from_secs(60)).unwrap(), Poll::Rows);
            assert_eq!((batch.len(), batch.values()[0]), (1, value));
            assert_eq!(source.poll(&mut batch, Duration::from_millis(1)).unwrap(), Poll::Waiting);
            writer.write_all(next.as_bytes()).unwrap();
        }
        drop(writer);
        assert!(!source.read(&mut batch).unwrap());
    }
}

#[test]
fn several_files_are_one_stream_matched_by_name() {
    let read = |files: &[&str]| Reading::of(files.iter().map(pipe).collect(), &Options::default(), None);
    read(&["x,label\n", "id,x,y,label\n7,1,2,a\n", "", "Y;z;X\n4,5;0;3\n", "{\"y\":6,\"label\":\"b\"}\n"])
        .gives(&["1 2|a|7", "3 4.5||", "3 6|b|"])
        .says("left out columns that the first file lacks: z");
    read(&["x,y\n1,2\n", "x,z\n3,4\n"]).fails(&["no column \"y\""]);
}

#[test]
fn gaps_are_seen_in_each_spelling_of_time() {
    let table = |header: &str, date: &str, zone: &str| {
        let rows = ["10:00:00", "10:00:01", "11:00:00"].map(|time| format!("{date}{time}{zone},1\n"));
        format!("{header},x\n{}", rows.concat())
    };
    for (table, order) in [
        (table("when", "2024-01-02T", "+01:00"), None),
        (table("when", "2024-01-02 ", " UTC"), None),
        (table("date,time", "2024-01-02,", ""), None),
        (table("when", "13/01/2024 ", ""), Some(DateOrder::DayFirst)),
        (table("when", "1/13/24 ", " AM"), Some(DateOrder::MonthFirst)),
    ] {
        let options = options(|o| (o.windowed, o.date_order) = (true, order));
        let (mut source, mut batch) =
            (Source::open(vec![pipe(&table)], &options, None).unwrap(), Batch::default());
        assert!(source.read(&mut batch).unwrap());
        assert_eq!(
            batch.rows().map(|row| row.follows_break()).collect::<Vec<_>>(),
            [false, false, true],
            "{table}"
        );
    }
    piped_with(table("when", "01/02/2024 ", ""), |o| o.windowed = true)
        .says("gaps in time cannot be seen")
        .says("--date-order");
}

#[test]
fn a_checkpoint_carries_roles_dialect_and_last_values() {
    let first = piped_with("x;y;z;kind\n1,5;2;3;a\n", |o| {
        (o.label_column, o.ignore, o.unlabelled) = (Some("kind".into()), names("z"), names("0"));
    });
    let resume =
        |table: &str, options: Options| Reading::of(vec![pipe(table)], &options, first.checkpoint.clone());
    let next = resume("kind;z;y;x\n0;9;4;\n", Options::default()).gives(&["1.5 4||9"]);
    assert_eq!(next.checkpoint.unwrap().rows(), 2);
    resume("5;6;7;b\n", Options::default()).gives(&["5 6|b|7"]);
    resume("x,y\n5.5,6\n", Options::default()).gives(&["5.5 6||"]);
    resume("5.5;6;7;b\n", Options::default()).fails(&["--decimal"]);
    resume("x;w\n5;6\n", Options::default()).fails(&["no column \"y\""]);
    resume("5;6;7;b\n", options(|o| o.ignore = names("y"))).fails(&["other features"]);
    resume("5;6;7;b\n", options(|o| o.label_column = Some("z".into())))
        .fails(&["\"kind\" in the saved state"]);
    resume("5;6;7;b\n", options(|o| o.key = Some("z".into()))).fails(&["no keys"]);
}

#[test]
fn a_refused_row_leaves_no_trace_in_the_checkpoint() {
    let bytes = |table| piped(table).checkpoint.unwrap().to_bytes();
    assert_eq!(bytes("x,y\n1,2\n3.5,inf\n5.5,6\n"), bytes("x,y\n1,2\n"));
}

#[test]
fn the_first_stored_checkpoint_still_opens() {
    let stored =
        b"\0\x03\x02\x01x\0\x01\x05label\x01\0\x01\x05comma\0\0\0\x01\0\x01\0\0\0\0\0\0\xf8\x3f\0\0\0\0\0";
    let checkpoint = Checkpoint::from_bytes(stored).unwrap();
    assert_eq!(checkpoint.to_bytes(), stored);
    Reading::of(vec![pipe("2,a\n")], &Options::default(), Some(checkpoint)).gives(&["2|a|"]);
    assert!(Checkpoint::from_bytes(&stored[..stored.len() - 1]).is_err());
}
