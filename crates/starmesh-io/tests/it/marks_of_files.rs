//! Marks that are of one file among several.

use serde_json::{Value, json};
use starmesh_io::{Input, Options};
use tempfile::TempDir;

use crate::marks::classes;
use crate::{Reading, options, write};

/// Four rows, a second apart.
const SECONDS: &str = "time,x\n0,1\n1,5\n2,2\n3,4\n";

fn read(files: &[(&str, &str)], marks: &str, change: impl FnOnce(&mut Options)) -> Reading {
    let folder = TempDir::new().unwrap();
    let inputs = files.iter().map(|(name, rows)| Input::path(write(&folder, name, rows))).collect();
    let mut options = options(change);
    options.labels = Some(write(&folder, if marks.starts_with('[') { "m.json" } else { "m.csv" }, marks));
    Reading::of(inputs, &options, None)
}

fn on(names: &[&str], marks: &str) -> Reading {
    read(&Vec::from_iter(names.iter().map(|&name| (name, SECONDS))), marks, |_| {})
}

fn keyed(options: &mut Options) {
    options.key_from_name = Some("^[a-z]".into());
}

#[test]
fn marks_that_name_no_file_are_refused_where_time_starts_again() {
    let (marks, asks) = ("start_time,end_time,label\n1,2,p\n", ["b.csv", "starts again", "column `file`"]);
    on(&["a.csv", "b.csv"], marks).fails(&asks);
    on(&["a.csv", "b.csv"], "time,label\n0,p\n").fails(&asks);
    read(&[("a.csv", SECONDS), ("b.csv", SECONDS)], marks, keyed).fails(&asks);
    let frames = [("a.csv", "frame,x\n1,1\n2,5\n3,2\n"), ("b.csv", "frame,x\n1,1\n2,5\n3,2\n")];
    read(&frames, "start_frame,end_frame,label\n1,2,p\n", |_| {}).fails(&asks);
    read(&frames, "frame,label\n2,p\n", |_| {}).fails(&asks);
    read(&frames, marks, |o| o.rate = Some(1.0)).fails(&asks);
    read(&[("a.csv", "time,x\n0,1\n1,5\n2,2\n0,4\n1,3\n")], marks, |_| {}).fails(&["line 5", "--key"]);

    let reviewed = |o: &mut Options| (o.background, o.reviewed) = (Some("z".into()), Some("0..2".into()));
    read(&[("a.csv", SECONDS), ("b.csv", SECONDS)], "file,time,label\na,1,p\n", reviewed)
        .fails(&["b.csv", "--reviewed"]);

    assert_eq!(classes(on(&["a.csv", "b.csv"], "start_row,end_row,label\n3,4,p\n")), "...pp...");
    let later = ("b.csv", "time,x\n4,1\n5,5\n");
    assert_eq!(classes(read(&[later, ("a.csv", SECONDS)], marks, |_| {})), "...pp.");
    let by_key = "key,start_time,end_time,label,file\nb,1,2,p,v.mp4\n";
    assert_eq!(classes(read(&[("a.csv", SECONDS), ("b.csv", SECONDS)], by_key, keyed)), ".....pp.");
}

#[test]
fn rows_and_seconds_count_from_the_start_of_the_file_that_is_named() {
    let dated = |day| {
        format!("time,x\n{}", [0, 1, 2, 3].map(|n| format!("2024-01-{day} 10:00:0{n},{}\n", n % 2)).concat())
    };
    for [first, second] in [[SECONDS.into(), SECONDS.into()], [dated(30), dated(31)]] {
        let files = [("day/a.csv", &*first), ("day/b.1.csv", &*second)];
        for [a, b] in
            [["a", "b.1"], ["a.csv", "./b.1.csv"], ["day/a", "day\\b.1.csv"], ["C:\\v\\a.mp4", "/v/b.1.mp4"]]
        {
            for ends in ["start_row,end_row", "start_time,end_time", "start_s,end_s"] {
                let marks = format!("file,{ends},label\n{b},1,2,q\n{a},0,1,p\n");
                assert_eq!(classes(read(&files, &marks, |_| {})), "pp...qq.", "{marks}");
                assert_eq!(classes(read(&files, &marks, keyed)), "pp...qq.", "{marks}");
            }
        }
    }
    assert_eq!(classes(on(&["a.csv", "b.csv"], "file,row,label\nb,0,q\n")), "....q...");
    on(&["a.csv", "b.csv"], "file,row,label\na,4,q\n").fails(&["matches no row"]);
    let joined = [("all.csv", "file,time,x\na,0,1\na,1,5\nb,0,2\nb,1,4\n")];
    assert_eq!(classes(read(&joined, "file,start_time,end_time,label\nb,0,1,q\n", |_| {})), "..qq");
}

#[test]
fn a_name_fits_one_file() {
    let marks = |a: &str, b: &str| format!("file,start_row,end_row,label\n{a},0,0,p\n{b},1,1,q\n");
    on(&["a.csv", "b.csv"], &marks("a", "c")).fails(&["line 3", "no file of the data fits c"]);
    on(&["a.csv", "b.csv"], &marks("a", "")).fails(&["line 3", "names no file"]);
    on(&["1/a.csv", "2/a.csv"], &marks("a", "a")).fails(&["fits several", "1/a.csv"]);
    on(&["a.csv"], &marks("b", "c")).fails(&["no marks for", "b, c"]);
    on(&["a.csv"], &marks("b.csv", "b.csv")).fails(&["no marks for", "b.csv"]);
    on(&["a.csv"], &marks("x/a.csv", "y/a.csv")).fails(&["x/a.csv, y/a.csv"]);
    assert_eq!(classes(on(&["1/a.csv", "2/a.csv"], &marks("2/a", "1/a.csv"))), ".q..p...");
    assert_eq!(classes(on(&["1/a.csv"], &marks("2/a.csv", "1/a.csv"))), ".q..");
    assert_eq!(classes(on(&["a.csv"], &marks("a", "b")).says("left out 1 mark of other files: b")), "p...");
    assert_eq!(classes(on(&["poses.csv"], &marks("v.mp4", "v.mp4")).says("taken for")), "pq..");
}

#[test]
fn boris_and_raven_name_their_files() {
    let boris = |lines: [&str; 2]| {
        let header = "Observation id,Source,Media duration (s),Media file name,Behavior,Start (s),Stop (s)";
        format!("{header}\n{}\n", lines.join("\n"))
    };
    let raven = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n\
                 1\tWaveform 1\t0\t1\ta.wav\t0\tp\n2\tWaveform 1\t5\t6\tb.wav\t1\tq\n";
    for marks in [
        boris(["one,player #1:v/a.mp4,4,v/a.mp4,p,0,1", "two,player #1:v/b.mp4,4,v/b.mp4,q,1,2"]),
        boris(["a,player #1:1.mp4,4,1.mp4,p,0,1", "b,player #1:2.mp4,4,2.mp4,q,1,2"]),
        boris([
            "one,player #1:a.mp4;b.mp4,4.000;4.000,a.mp4,p,0,1",
            "one,player #1:a.mp4;b.mp4,4.000;4.000,b.mp4,q,5,6",
        ]),
        raven.to_owned(),
    ] {
        assert_eq!(classes(on(&["a.csv", "b.csv"], &marks)), "pp...qq.", "{marks}");
        assert_eq!(
            classes(read(&[("a_pose.csv", SECONDS), ("b_pose.csv", SECONDS)], &marks, keyed)),
            "pp...qq."
        );
        assert_eq!(classes(on(&["b.csv"], &marks)), ".qq.", "{marks}");
    }
    on(&["a.csv"], &boris(["ann,,4,a.mp4,p,0,1", "bo,,4,a.mp4,q,1,2"]))
        .fails(&["several observations: ann, bo"]);
}

fn annotation(author: u32, ranges: &[(u32, u32, &str)]) -> Value {
    let result = |&(start, end, class)| json!({"value": {"start": start, "end": end, "labels": [class]}});
    let results: Vec<_> = ranges.iter().map(|range: &(u32, u32, &str)| result(range)).collect();
    json!({"completed_by": author, "result": results})
}

fn project(tasks: &[(&str, &[&Value])]) -> String {
    let task = |(file, annotations): &(&str, &[&Value])| json!({"data": {"audio": file}, "annotations": annotations});
    Value::from_iter(tasks.iter().map(task)).to_string()
}

#[test]
fn a_label_studio_task_is_for_its_own_file() {
    let (p, q) = (annotation(1, &[(0, 1, "p")]), annotation(1, &[(2, 3, "q")]));
    on(&["b.csv"], &project(&[("a.csv", &[&p]), ("b.csv", &[])])).fails(&["no marks for", "b.csv"]);
    on(&["b.csv"], &project(&[("a.csv", &[&p])])).fails(&["no marks for", "b.csv"]);
    on(&["b.wav"], &project(&[("a.mp3", &[&p])])).fails(&["no marks for", "b.wav"]);
    let very_long = ("/data/upload/1/ab12cd34-very-long.csv", &[&p][..]);
    on(&["long.csv"], &project(&[very_long, ("other.csv", &[&q])])).fails(&["no marks for"]);
    for address in [
        "/data/upload/1/12345678-so_long.csv",
        "/data/local-files/?d=night/so%20long.csv",
        "https://bucket/so%20long.csv?signature=1",
    ] {
        let marks = project(&[very_long, (address, &[&q])]);
        assert_eq!(classes(on(&["so long.csv"], &marks)), "..qq");
        assert_eq!(classes(on(&["so long.csv", "unmarked.csv", "very-long.csv"], &marks)), "..qq....pp..");
    }
}

#[test]
fn two_annotators_are_not_merged() {
    let (first, mut second) = (annotation(4, &[(0, 1, "p")]), annotation(7, &[(2, 3, "q")]));
    on(&["a.csv"], &project(&[("a.csv", &[&first, &second])])).fails(&["annotators 4, 7"]);
    let minimal = |author, start| json!({"audio": "a.csv", "annotator": author, "label": [{"start": start, "end": 3, "labels": ["p"]}]});
    on(&["a.csv"], &json!([minimal(4, 0), minimal(7, 2)]).to_string()).fails(&["annotators 4, 7"]);
    assert_eq!(classes(on(&["a.csv"], &json!([minimal(4, 2), minimal(7, 2)]).to_string())), "..pp");
    second["ground_truth"] = true.into();
    assert_eq!(classes(on(&["a.csv"], &project(&[("a.csv", &[&first, &second])]))), "..qq");
}
