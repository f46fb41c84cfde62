//! Marks as annotation tools write and read them.

use starmesh_io::{Mark, MarkFormat, Options, write_marks};
use tempfile::TempDir;

use crate::{Reading, whole, write};

/// Eight rows, half a second apart, on each kind of clock.
fn clocks() -> [String; 4] {
    let table = |name: &str, time: &dyn Fn(u64) -> String| {
        format!("{name},x\n") + &(0..8).map(|row| format!("{},{}\n", time(row), row % 3)).collect::<String>()
    };
    [
        table("time", &|row| (row as f64 / 2.0).to_string()),
        table("time_ms", &|row| (row * 500).to_string()),
        table("timestamp", &|row| (1_706_695_200_000 + row * 500).to_string()),
        table("at", &|row| format!("2024-01-31 10:00:0{}", row as f64 / 2.0)),
    ]
}

fn read(data: &str, name: &str, marks: &str, change: impl FnOnce(&mut Options)) -> Reading {
    let folder = TempDir::new().unwrap();
    whole(data, |options| {
        options.labels = Some(write(&folder, name, marks));
        change(options);
    })
}

/// A letter for each row's class, or a dot; or the error.
fn classes(reading: Reading) -> String {
    let class = |row: &String| row.split('|').nth(1).unwrap().chars().next().unwrap_or('.');
    reading.error.map_or_else(|| reading.rows.iter().map(class).collect(), |error| error.to_string())
}

#[test]
fn marks_in_seconds_fit_any_clock() {
    let studio = r#"[{"annotations":[{"result":[{"value":{"start":0.5,"end":1,"labels":["a"]}},
        {"value":{"start":2,"end":3,"labels":["b"]}}]},{"was_cancelled":true,"result":[{"value":{"start":0,"end":1,"labels":["c"]}}]}]}]"#;
    for (name, marks) in [
        ("track.txt", "0.500000\t1.000000\ta\n\\\t100.0\t200.0\n2.000000\t3.000000\tb, loud\n"),
        ("events.tsv", "onset\tduration\tsample\ttrial_type\n0.5\t0.5\t1\ta\n1.5\tn/a\t3\tn/a\n2\t1\t4\tb\n"),
        (
            "tiers.txt",
            "tier\tp\t00:00:00.500\t0.5\t00:00:01.000\t1.0\ta\ntier\tp\t00:00:02.000\t2.0\t00:00:03.000\t3.0\tb\n",
        ),
        (
            "picks.txt",
            "Selection\tView\tBegin Time (s)\tEnd Time (s)\tAnnotation\n1\tWave\t0.5\t1\ta\n2\tWave\t2\t3\tb\n",
        ),
        ("bouts.csv", "Subject,Behavior,startMs,endMs,Comment\nrat,a,500,1000,hm\nrat,b,2000,3000,\n"),
        ("keys.csv", "Time (s),Behavior,Status\n0.5,a,START\n1,a,STOP\n2,b,START\n3,b,STOP\n"),
        ("project.json", studio),
    ] {
        for data in clocks() {
            assert_eq!(classes(read(&data, name, marks, |_| {})), ".aa.bbb.", "{name} on {data}");
        }
    }
    read("x\n1\n2\n", "t.txt", "0.000000\t1.000000\ta\n", |_| {}).fails(&["--rate"]);
    assert_eq!(
        classes(read("x\n1\n2\n1\n2\n", "t.txt", "0.000000\t1.000000\ta\n", |o| o.rate = Some(2.0))),
        "aaa."
    );
}

#[test]
fn marks_may_be_on_another_clock() {
    let [seconds, _, unix, local] = clocks();
    let utc = "start,end,label\n2024-01-31T09:00:01Z,2024-01-31T09:00:02Z,a\n";
    read(&local, "m.csv", utc, |_| {}).fails(&["--time-zone"]);
    assert_eq!(classes(read(&local, "m.csv", utc, |o| o.time_zone = Some("+01:00".into()))), "..aaa...");
    assert_eq!(classes(read(&unix, "m.csv", utc, |o| o.label_offset = Some(3600.5))), "...aaa..");
    let apart = "Date,Start,End,Activity\n2024-01-31,11:00:01,11:00:02,a\n";
    assert_eq!(
        classes(read(&unix, "m.csv", apart, |o| o.time_zone = Some("Europe/Berlin".into()))),
        "..aaa..."
    );
    assert_eq!(classes(read(&local, "m.csv", "start,end,label\n10:00:01,10:00:02,a\n", |_| {})), "..aaa...");
    read(&seconds, "m.csv", utc, |_| {}).fails(&["write them the same way"]);
}

#[test]
fn points_go_to_the_nearest_row_and_inner_marks_win() {
    let data = &clocks()[0];
    let check = |marks: &str| classes(read(data, "m.csv", marks, |_| {}));
    assert_eq!(check("time,label\n0.1,a\n1.3,b\n2.2,c\n"), "a..bc...");
    assert_eq!(check("start_time,end_time,label\n0,3.5,a\n1,2.5,b\n1.5,1.6,c\n3.1,3.1,d\n"), "aabcbbda");
    assert_eq!(check("start_time,end_time,label\n0,1.201,a\n1.2,2,b\n"), "aaabb...");
    assert!(check("start_time,end_time,label\n0,2,a\n1,3,b\n").contains("overlap"));
    assert!(check("time,label\n9,a\n").contains("matches no row"));
}

#[test]
fn one_hot_rows_are_a_list_of_classes() {
    let check = |marks: &str| classes(read("x\n1\n5\n2\n", "m.csv", marks, |_| {}));
    assert_eq!(check("0,1,0\n0,0,0\n1,0,0\n"), "1.0");
    assert_eq!(check("a,b\nFalse,True\nFalse,False\nTrue,False\n"), "b.a");
    assert!(check("1,1,0\n0,0,0\n1,0,0\n").contains("several"));
}

#[test]
fn marks_written_for_other_tools_are_read_back() {
    for data in clocks() {
        let time = |row: usize| data.lines().nth(row + 1).unwrap().split(',').next().unwrap();
        let stream = whole(&data, |_| {}).checkpoint.unwrap();
        let marks = [("a b", 1, 2), ("=c", 4, 4), ("d", 5, 7)].map(|(class, first, last)| {
            Mark::new(class, first as u64, last as u64).with_times(time(first), time(last)).timed_in(&stream)
        });
        for (format, name) in [
            (MarkFormat::Audacity, "m.txt"),
            (MarkFormat::Bids, "m.tsv"),
            (MarkFormat::LabelStudio, "m.json"),
        ] {
            let mut file = Vec::new();
            write_marks(&mut file, format, None, &marks).unwrap();
            let file = String::from_utf8(file).unwrap();
            assert_eq!(classes(read(&data, name, &file, |_| {})), ".aa.=ddd", "{file}");
        }
    }
    assert!(write_marks(&mut Vec::new(), MarkFormat::Bids, None, &[Mark::row("a", 0)]).is_err());
}

#[test]
fn labels_by_name_stay_text_and_are_read_back() {
    let mut file = Vec::new();
    starmesh_io::write_labels_by(&mut file, "file", [["=a,1.png".into(), "@cat".into()]]).unwrap();
    let file = String::from_utf8(file).unwrap();
    assert_eq!(file, "file,label\n\"'=a,1.png\",'@cat\n");
    assert_eq!(classes(read("file,x\nb.png,1\n\"=a,1.png\",2\n", "names.csv", &file, |_| {})), ".@");
}
