//! Files of marks that are written for Raven, BORIS, ELAN and Praat.

use std::io;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use starmesh_io::MarkFormat::{
    self, Audacity, Bids, Boris, BorisProject, Csv, Elan, LabelStudio, Raven, TextGrid,
};
use starmesh_io::{Input, MarkRecord, MarkWriter, Recorded};
use tempfile::TempDir;

use crate::marks::classes;
use crate::{Reading, options, whole, write};

const FORMATS: [MarkFormat; 9] =
    [Csv, Audacity, Bids, LabelStudio, Raven, Boris, BorisProject, Elan, TextGrid];

/// Each a class, with its first and last row.
fn at_rate(rate: f64, marks: &[(&str, u64, u64)]) -> Vec<MarkRecord> {
    let stream = whole("x\n1\n", |options| options.rate = Some(rate)).checkpoint.unwrap();
    marks.iter().map(|&(class, first, last)| MarkRecord::new(class, first, last).timed_in(&stream)).collect()
}

fn written(
    format: MarkFormat,
    key: Option<&str>,
    recordings: &[(Recorded, Vec<MarkRecord>)],
) -> io::Result<String> {
    let mut writer = MarkWriter::new(Vec::new(), format, key);
    recordings.iter().try_for_each(|(recording, marks)| writer.write(recording, marks))?;
    Ok(String::from_utf8(writer.finish()?).unwrap())
}

fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let index = table.lines().next().unwrap().split('\t').position(|title| title == name).unwrap();
    table.lines().skip(1).map(|line| line.split('\t').nth(index).unwrap()).collect()
}

/// The intervals of each tier of a TextGrid.
fn tiers(grid: &str) -> Vec<Vec<(f64, f64, &str)>> {
    fn interval(text: &str) -> (f64, f64, &str) {
        let values = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once(" = ")?.1)));
        (values[0].parse().unwrap(), values[1].parse().unwrap(), values[2].trim_matches('"'))
    }
    let tiers = grid.split("IntervalTier").skip(1);
    tiers.map(|tier| tier.split("intervals [").skip(1).map(interval).collect()).collect()
}

fn project(key: Option<&str>, recordings: &[(Recorded, Vec<MarkRecord>)]) -> Value {
    serde_json::from_str(&written(BorisProject, key, recordings).unwrap()).unwrap()
}

/// One field of each item in a list of a BORIS project.
fn fields<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let numbers = 0..list.as_object().unwrap().len();
    numbers.map(|number| list[number.to_string()][field].as_str().unwrap()).collect()
}

/// The time, subject and code of each event of an observation.
fn events(observation: &Value) -> Vec<(f64, &str, &str)> {
    let rows = observation["events"].as_array().unwrap().iter();
    rows.map(|row| (row[0].as_f64().unwrap(), row[1].as_str().unwrap(), row[2].as_str().unwrap())).collect()
}

#[test]
fn several_recordings_in_one_file_are_read_back() {
    let folder = TempDir::new().unwrap();
    let paths = ["day1/a.csv", "day2/a.csv", "day2/a 2.csv", "b.csv"]
        .map(|name| write(&folder, name, "time,x\n0,1\n0.333333,5\n0.666667,2\n1,4\n"));
    let marks: [&[_]; 4] = [&[("p", 1, 2)], &[], &[("=q", 0, 0), ("\"r", 1, 3)], &[("s, \"t\"", 2, 2)]];
    let recordings = Vec::from_iter(paths.iter().zip(marks).map(|(path, marks)| {
        let (path, key) = (Some(&**path), if path.ends_with("b.csv") { "b" } else { "a" });
        let recording = Recorded { key, path, rate: Some(3.0), is_sound: false, seconds: Some(4.0 / 3.0) };
        (recording, at_rate(3.0, marks))
    }));
    for format in [Raven, Boris] {
        for (key, pattern) in [(None, None), (Some("key"), None), (Some("key"), Some("^."))] {
            let file = written(format, key, &recordings).unwrap();
            let options = options(|options| {
                options.labels = Some(write(&folder, "marks.txt", &file));
                options.key_from_name = pattern.map(str::to_owned);
            });
            let reading = Reading::of(paths.iter().map(Input::path).collect(), &options, None);
            assert_eq!(classes(reading), ".pp.....=\"\"\"..s.", "{file}");
        }
    }
    let table = written(Raven, None, &recordings).unwrap();
    assert_eq!(column(&table, "Selection"), ["1", "2", "3", "4"]);
    assert_eq!(column(&table, "Begin Time (s)"), ["0.333333", "2.666667", "3.000000", "4.666667"]);
    assert_eq!(column(&table, "File Offset (s)"), ["0.333333", "0.000000", "0.333333", "0.666667"]);
    assert_eq!(column(&table, "Begin File"), ["a.csv", "a 2.csv", "a 2.csv", "b.csv"]);
    assert_eq!(column(&table, "Annotation"), ["p", "'=q", "\"\"\"r\"", "s, \"t\""]);
}

#[test]
fn a_key_is_that_of_the_mark_or_else_of_the_recording() {
    let of = |key, marks| (Recorded { key, ..Recorded::default() }, marks);
    let marks = at_rate(1.0, &[("p", 1, 2)]);
    let own = vec![marks[0].clone().with_key("own")];
    let recordings = [of("none", Vec::new()), of("=a", marks), of("b", own)];
    for (format, name) in [(Bids, "who"), (Raven, "who"), (Boris, "who"), (Boris, "Subject")] {
        assert_eq!(column(&written(format, Some(name), &recordings).unwrap(), name), ["'=a", "own"]);
    }
    let table = written(Csv, Some("who"), &recordings).unwrap();
    assert_eq!(table, "who,start_key_row,end_key_row,label\n'=a,1,2,p\nown,1,2,p\n");
    assert!(written(Raven, Some("channel"), &recordings).unwrap_err().to_string().contains("another name"));
}

#[test]
fn formats_refuse_what_they_cannot_hold() {
    let nothing = || (Recorded::default(), Vec::new());
    for format in FORMATS {
        assert_eq!(written(format, None, &[]).unwrap(), written(format, None, &[nothing()]).unwrap());
        assert_eq!(written(format, None, &[nothing(), nothing()]).is_ok(), format.holds_keys(), "{format}");
        let untimed = (Recorded::default(), vec![MarkRecord::row("a", 0)]);
        assert_eq!(written(format, None, &[untimed]).is_err(), format.counts_seconds(), "{format}");
    }
    let of = |marks| (Recorded::default(), marks);
    assert!(
        written(Csv, None, &[of(vec![MarkRecord::row("a", 0)]), of(vec![MarkRecord::new("a", 0, 1)])])
            .is_err()
    );
    assert!(written(Elan, None, &[of(at_rate(1.0, &[("a", 0, 50 * 86_400)]))]).is_err());
    assert!(written(BorisProject, None, &[of(at_rate(1.0, &[("a", 0, 1 << 31)]))]).is_err());
    assert!(written(TextGrid, None, &[of(at_rate(1.0, &[("a", 0, u64::MAX)]))]).is_err());
}

#[test]
fn intervals_end_a_row_later_and_inner_ones_get_a_tier_of_their_own() {
    let marks = at_rate(2.0, &[("c", 6, 11), ("a", 1, 1), ("b", 2, 4), ("inner", 8, 8)]);
    let grid = written(TextGrid, None, &[(Recorded { seconds: Some(7.0), ..Recorded::default() }, marks)]);
    let first =
        [(0.0, 0.5, ""), (0.5, 1.0, "a"), (1.0, 2.5, "b"), (2.5, 3.0, ""), (3.0, 6.0, "c"), (6.0, 7.0, "")];
    assert_eq!(tiers(&grid.unwrap()), [&first[..], &[(0.0, 4.0, ""), (4.0, 4.5, "inner"), (4.5, 7.0, "")]]);
}

#[test]
fn elan_links_only_what_it_can_play() {
    let linked = |path, is_sound| {
        let recording = Recorded { path: Some(Path::new(path)), is_sound, ..Recorded::default() };
        let document = written(Elan, None, &[(recording, Vec::new())]).unwrap();
        document.lines().find_map(|line| Some(line.split_once("MEDIA_URL=")?.1.to_owned()))
    };
    assert_eq!(linked("/a & b.MP4", false).unwrap(), r#""file:///a &amp; b.MP4" MIME_TYPE="video/mp4"/>"#);
    assert_eq!(linked("/a.flac", true).unwrap(), r#""file:///a.flac" MIME_TYPE="audio/*"/>"#);
    assert_eq!(linked("/a.csv", false), None);
}

#[test]
fn a_boris_project_has_an_observation_for_each_recording() {
    let of = |key, path: &'static str, marks| {
        let (is_sound, path) = (path.ends_with("wav"), Some(Path::new(path)));
        (Recorded { key, path, rate: Some(2.0), is_sound, seconds: Some(5.0) }, at_rate(2.0, marks))
    };
    let recordings = [
        of("ann", "/a.wav", &[("q", 2, 2), ("p", 0, 1)]),
        of("bo", "/b.mp4", &[("p", 4, 9)]),
        of("ann", "/c.csv", &[("r", 1, 2)]),
        of("ann", "/c.csv", &[]),
    ];
    let project = project(Some("who"), &recordings);
    assert_eq!(fields(&project["behaviors_conf"], "code"), ["p", "q", "r"]);
    assert_eq!(fields(&project["subjects_conf"], "name"), ["ann", "bo"]);
    let all = ["/a.wav", "/b.mp4", "/c.csv", "/c.csv (2)"].map(|id| &project["observations"][id]);
    assert_eq!(all.map(|observation| &observation["type"]), ["MEDIA", "MEDIA", "LIVE", "LIVE"]);
    let [sound, video, table, again] = all;
    assert_eq!(events(sound), [(0.0, "ann", "p"), (1.0, "ann", "p"), (1.0, "ann", "q"), (1.5, "ann", "q")]);
    assert_eq!(events(video), [(2.0, "bo", "p"), (5.0, "bo", "p")]);
    assert_eq!(events(table), [(0.5, "ann", "r"), (1.5, "ann", "r")]);
    assert_eq!(events(again), []);
    assert_eq!(video["file"]["1"], json!(["/b.mp4"]));
    assert_eq!(video["media_info"]["length"], json!({"/b.mp4": 5.0}));
    assert_eq!(video["media_info"]["fps"], json!({"/b.mp4": 2.0}));
}

#[test]
fn a_subjects_states_of_one_class_are_joined_where_they_meet() {
    let mut marks = at_rate(1.0, &[("p", 0, 3), ("p", 1, 1), ("p", 4, 4), ("p", 6, 6)]);
    marks.extend(at_rate(1.0, &[("p", 6, 7)]).into_iter().map(|mark| mark.with_key("b")));
    let project = project(Some("who"), &[(Recorded { key: "a", ..Recorded::default() }, marks)]);
    let expected = [(0.0, "a"), (5.0, "a"), (6.0, "a"), (6.0, "b"), (7.0, "a"), (8.0, "b")];
    assert_eq!(events(&project["observations"]["a"]), expected.map(|(time, subject)| (time, subject, "p")));
}

#[test]
fn a_class_of_single_rows_is_a_point_event() {
    let stream = whole("x\n1\n", |options| options.rate = Some(1.0)).checkpoint.unwrap();
    let of = |key, marks: [MarkRecord; 3]| {
        let recording = Recorded { key, rate: Some(1.0), ..Recorded::default() };
        (recording, marks.map(|mark| mark.timed_in(&stream)).to_vec())
    };
    let first = of("a", [MarkRecord::row("p", 0), MarkRecord::row("q", 2), MarkRecord::new("q", 4, 5)]);
    let second = of("b", [MarkRecord::new("p", 0, 1), MarkRecord::row("q", 3), MarkRecord::row("q", 3)]);
    let project = project(None, &[first, second]);
    assert_eq!(fields(&project["behaviors_conf"], "code"), ["p", "q", "p (2)"]);
    assert_eq!(fields(&project["behaviors_conf"], "type"), ["Point event", "State event", "State event"]);
    let [first, second] = ["a", "b"].map(|id| events(&project["observations"][id]));
    assert_eq!(first, [(0.0, "", "p"), (2.0, "", "q"), (3.0, "", "q"), (4.0, "", "q"), (6.0, "", "q")]);
    assert_eq!(second, [(0.0, "", "p (2)"), (2.0, "", "p (2)"), (3.0, "", "q"), (4.0, "", "q")]);
}

#[test]
fn names_that_boris_forbids_are_changed_and_stay_apart() {
    let marks = at_rate(1.0, &[("a|b", 0, 0), ("a¦b", 1, 1), (" 1\n", 2, 2), (" ", 3, 3), ("=🐦", 4, 4)]);
    let recording = Recorded { key: "No focal subject", ..Recorded::default() };
    let project = project(Some("who"), &[(recording, marks)]);
    assert_eq!(fields(&project["behaviors_conf"], "code"), ["a¦b", "a¦b (2)", "1", "unnamed", "=🐦"]);
    assert_eq!(fields(&project["subjects_conf"], "name"), ["No focal subject (2)"]);
}

proptest! {
    #[test]
    fn marks_that_touch_fill_one_tier(
        rate in select(&[0.1, 29.97, 44_100.0, 384_000.0][..]),
        lengths in vec(1..5_u64, 1..30),
    ) {
        let mut rows = 0;
        let marks = Vec::from_iter(lengths.iter().map(|length| {
            rows += length;
            ("a", rows - length, rows - 1)
        }));
        let recording = Recorded { rate: Some(rate), seconds: Some(rows as f64 / rate), ..Recorded::default() };
        let grid = written(TextGrid, None, &[(recording, at_rate(rate, &marks))]).unwrap();
        let tiers = tiers(&grid);
        prop_assert_eq!((tiers.len(), tiers[0].len()), (1, marks.len()));
        for (&(start, end, _), &(_, first, last)) in tiers[0].iter().zip(&marks) {
            prop_assert!((start - first as f64 / rate).abs() < 1e-6 && (end - (last + 1) as f64 / rate).abs() < 1e-6);
        }
    }
}
