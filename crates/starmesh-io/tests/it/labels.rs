//! Labels in a file of their own.

use starmesh_io::{MarkFormat, MarkRecord, write_marks};
use tempfile::TempDir;

use crate::{Reading, piped_with, write};

const DATED: &str = "\
id,time,x,label
p,2024-01-31 10:00:00,0,old
q,2024-01-31 10:00:01,0,old
r,2024-01-31 10:00:02,0,
s,2024-01-31 10:00:03,0,
";
const TIMED: &str = "who,frame,time,x\np,7,0.0,0\nq,7,0.5,0\np,8,1.0,0\nq,8,1.5,0\n";

fn read(data: &str, labels: &str, key: Option<&str>) -> Reading {
    let folder = TempDir::new().unwrap();
    piped_with(data, |o| {
        (o.labels, o.key) = (Some(write(&folder, "labels.csv", labels)), key.map(Into::into))
    })
}

/// `expected` has a letter for each row's class, or a dot.
#[track_caller]
fn check(data: &str, labels: &str, key: Option<&str>, expected: &str) {
    let reading = read(data, labels, key);
    assert!(reading.error.is_none(), "{reading:?}");
    let class = |row: &String| row.split('|').nth(1).unwrap().chars().next().unwrap_or('.');
    assert_eq!(reading.rows.iter().map(class).collect::<String>(), expected);
}

#[test]
fn rows_are_picked_by_number_name_or_time() {
    check(DATED, "row,label\n3,b\n1,a\n2,\n", None, ".a.b");
    check(DATED, "1,a\n3,b\n", None, ".a.b");
    check(DATED, "Class;ID\na;q\nb;s\n", None, ".a.b");
    check(DATED, "time,label\n2024-01-31T10:00:01,a\n31.01.2024 10:00:03,b\n", None, ".a.b");
    check(DATED, "{\"row\":1,\"label\":\"a\"}\n", None, ".a..");
    check(DATED, ",label\n1,a\n3,b\n", None, ".a.b");
    check(",x\n7,0\n0,0\n", ",label\n7,a\n", None, "a.");
    check(DATED, "label\n?\na\nNA\nb\n", None, ".a.b");
    check(DATED, "1\n0\n0\n1\n", None, "1001");
    read(DATED, "row,length,label\n1,2,a\n", None).says("columns not used: length");
    check(TIMED, "frame,label\n8.0,a\n", None, "..aa");
    check("file,x\ncats/1.jpg,0\n./2.jpg,0\n", "filename,label\n1.jpg,a\n2.jpg,b\n", None, "ab");
}

#[test]
fn a_range_has_both_ends_and_yields_to_one_that_starts_there() {
    check(DATED, "start,end,label\n1,2,a\n", None, ".aa.");
    check(DATED, "From,To,kind\n1,2,a\n", None, ".aa.");
    check(TIMED, "time_start,time_stop,label\n0,1,a\n", None, "aaa.");
    check(DATED, "2,3,b\n0,2,a\n", None, "aabb");
    check(DATED, "start,end,label\n0,3,a\n1,1,a\n2,3,a\n", None, "aaaa");
    check(DATED, "start,end,label\n2024/01/31 10:00:00.5,2024-01-31 10:00:02,a\n", None, ".aa.");
    check(TIMED, "start,end,label\n0.5,1,a\n", None, ".aa.");
    check(TIMED, "start_row,end_row,label\n0,1,a\n", None, "aa..");
    check(TIMED, "start_time,end_time,label\n0,1,a\n", None, "aaa.");
    check(TIMED, "start_frame,end_frame,label\n8,9,a\n", None, "..aa");
    let zoned = "time,x\n2024-01-31T09:00:00Z,0\n2024-01-31T10:00:00Z,0\n";
    check(zoned, "start,end,label\n2024-01-31 09:30+01:00,2024-01-31 10:30+01:00,a\n", None, "a.");
}

#[test]
fn labels_may_belong_to_one_key() {
    check(TIMED, "who,frame,label\nq,7,a\np,8,b\n", Some("who"), ".ab.");
    check(TIMED, "who,start_time,end_time,label\np,0,9,a\nq,1,9,b\n", Some("who"), "a.ab");
    read(TIMED, "who,frme,label\nq,7,a\n", Some("who")).fails(&["no column says which rows"]);
}

#[test]
fn doubt_is_an_error() {
    for (data, labels, words) in [
        (DATED, "row,label\n1,a\n4,b\n5,a\n", "labels.csv, line 3: this label matches no row"),
        (DATED, "id,label\nz,a\n", "matches no row"),
        (DATED, "start,end,label\n2,1,a\n", "ends before it starts"),
        (DATED, "start,end,label\n01/02/2024,02/02/2024,a\n", "day or the month first"),
        (DATED, "start,end,label\n2024-01-31T10:00Z,2024-01-31T11:00Z,a\n", "without a time zone"),
        (TIMED, "start,end,label\n0,1,a\n", "start_row,end_row or start_time,end_time"),
        (TIMED, "row,label\n", "no labels"),
        (TIMED, "row,kind,comment\n1,a,sure\n", "any of kind, comment"),
        (TIMED, "label\na\n\nb\na\n", "3 labels for 4 rows"),
    ] {
        read(data, labels, None).fails(&[words]);
    }
}

#[test]
fn written_marks_are_read_back() {
    let classes = |key: Option<&str>, marks: &[MarkRecord]| {
        let mut file = Vec::new();
        write_marks(&mut file, MarkFormat::Csv, key, marks).unwrap();
        let file = String::from_utf8(file).unwrap();
        assert!(!file.contains(",="), "{file}");
        let reading = read(TIMED, &file, key);
        assert!(reading.error.is_none(), "{reading:?}");
        reading.rows.iter().map(|row| row.split('|').nth(1).unwrap().to_owned()).collect::<Vec<_>>()
    };
    for class in ["a", "=1+1", "'=1+1", "'a", "-1", "a;b\t\"c\",\nd", "label", "# a"] {
        assert_eq!(classes(None, &[MarkRecord::row(class, 1)]), ["", class, "", ""]);
        let ranges = [MarkRecord::new(class, 0, 1).with_times("0.0", "0.5"), MarkRecord::new("z", 3, 3)];
        assert_eq!(classes(None, &ranges), [class, class, "", "z"]);
        assert_eq!(classes(None, &ranges[..1]), [class, class, "", ""]);
        assert_eq!(
            classes(Some("who"), &[MarkRecord::new(class, 0, 1).with_key("q")]),
            ["", class, "", class]
        );
    }
}
