//! Marks as annotation tools write and read them.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use starmesh_io::{MarkFormat, MarkRecord, Options, write_marks};
use tempfile::TempDir;

use crate::{Reading, whole, write};

/// Eight rows, half a second apart, on each kind of clock.
pub(crate) fn clocks() -> [String; 4] {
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

pub(crate) fn read(data: &str, name: &str, marks: &str, change: impl FnOnce(&mut Options)) -> Reading {
    let folder = TempDir::new().unwrap();
    whole(data, |options| {
        options.labels = Some(write(&folder, name, marks));
        change(options);
    })
}

/// A letter for each row's class, or a dot; or the error.
pub(crate) fn classes(reading: Reading) -> String {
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
    assert!(check("time,label\n9,a\n").contains("matches no row"));
}

#[test]
fn one_hot_rows_are_a_list_of_classes() {
    let check = |marks: &str| classes(read("x\n1\n5\n2\n", "m.csv", marks, |_| {}));
    assert_eq!(check("0,1,0\n0,0,0\n1,0,0\n"), "1.0");
    assert_eq!(check("a,b\nFalse,True\nFalse,False\nTrue,False\n"), "b.a");
    assert!(check("1,1,0\n0,0,0\n1,0,0\n").contains("2 tracks"));
}

#[test]
fn marks_written_for_other_tools_are_read_back() {
    for data in clocks() {
        let time = |row: usize| data.lines().nth(row + 1).unwrap().split(',').next().unwrap();
        let stream = whole(&data, |_| {}).checkpoint.unwrap();
        let marks = [("a b", 1, 2), ("=c", 4, 4), ("d", 5, 7)].map(|(class, first, last)| {
            MarkRecord::new(class, first as u64, last as u64)
                .with_times(time(first), time(last))
                .timed_in(&stream)
        });
        for (format, name) in [
            (MarkFormat::Audacity, "m.txt"),
            (MarkFormat::Bids, "m.tsv"),
            (MarkFormat::LabelStudio, "m.json"),
            (MarkFormat::Raven, "m.txt"),
            (MarkFormat::Boris, "m.tsv"),
        ] {
            let mut file = Vec::new();
            write_marks(&mut file, format, None, &marks).unwrap();
            let file = String::from_utf8(file).unwrap();
            assert_eq!(classes(read(&data, name, &file, |_| {})), ".aa.=ddd", "{file}");
        }
    }
    assert!(write_marks(&mut Vec::new(), MarkFormat::Bids, None, &[MarkRecord::row("a", 0)]).is_err());
}

#[test]
fn labels_by_name_stay_text_and_are_read_back() {
    let mut file = Vec::new();
    starmesh_io::write_labels_by(&mut file, "file", [["=a,1.png".into(), "@cat".into()]]).unwrap();
    let file = String::from_utf8(file).unwrap();
    assert_eq!(file, "file,label\n\"'=a,1.png\",'@cat\n");
    assert_eq!(classes(read("file,x\nb.png,1\n\"=a,1.png\",2\n", "names.csv", &file, |_| {})), ".@");
}

#[test]
fn rows_under_two_classes_teach_neither() {
    let data = &clocks()[0];
    let marks = "0.000000\t1.600000\ta\n0.900000\t3.000000\tb\n";
    let reading = read(data, "m.txt", marks, |_| {})
        .says("2 rows under marks of two classes")
        .says("line 1 and line 2");
    assert_eq!(classes(reading), "aa..bbb.");
    let reviewed = |o: &mut Options| (o.background, o.reviewed) = (Some("z".into()), Some("..".into()));
    assert_eq!(classes(read(data, "m.txt", marks, reviewed)), "aa..bbbz");
    for marks in ["row,label\n1,a\n1,b\n2,a\n", "time,label\n0.5,a\n0.5,b\n1,a\n", "x,label\n1,a\n1,b\n2,a\n"]
    {
        let reading = read("time,x,y\n0,0,1\n0.5,1,3\n1,2,2\n", "m.csv", marks, |_| {});
        assert_eq!(classes(reading.says("1 row under marks of two classes")), "..a");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_row_has_the_class_that_its_innermost_marks_agree_on(
        marks in vec((0..12usize, 0..8usize, select(&['a', 'b', 'c'])), 1..7),
        frames in Just(Vec::from_iter(0..12usize)).prop_shuffle(),
    ) {
        let marks: Vec<_> = marks.into_iter().map(|(start, length, class)| (start..=start + length, class)).collect();
        let class_at = |frame: &usize| {
            let open = || marks.iter().filter(|(own, _)| own.contains(frame));
            let hands_over = |own: &RangeInclusive<usize>| {
                open().any(|(other, _)| own.start() < other.start() && own.end() == other.start())
            };
            let over = || open().filter(|(own, _)| !hands_over(own));
            let yields = |own: &RangeInclusive<usize>| {
                over().any(|(other, _)| other != own && own.start() <= other.start() && other.end() <= own.end())
            };
            let classes: Vec<_> = over().filter(|(own, _)| !yields(own)).map(|&(_, class)| class).collect();
            classes.first().copied().filter(|first| classes.iter().all(|class| class == first)).unwrap_or('.')
        };
        let lines = marks.iter().map(|(frames, class)| format!("all,{},{},{class}\n", frames.start(), frames.end()));
        let file = "track,start_frame,end_frame,label\n".to_owned() + &lines.collect::<String>();
        for frames in [frames, Vec::from_iter(0..12)] {
            let data = "frame,x\n".to_owned() + &frames.iter().map(|frame| format!("{frame},0\n")).collect::<String>();
            prop_assert_eq!(classes(read(&data, "m.csv", &file, |_| {})), frames.iter().map(class_at).collect::<String>());
        }
    }
}

#[test]
fn marks_are_clipped_to_the_data() {
    let data = &clocks()[0];
    for marks in ["start_time,end_time,label\n-2,0.5,a\n3,9,b\n", "start_row,end_row,label\n-2,1,a\n6,8,b\n"]
    {
        let reading =
            read(data, "m.csv", marks, |_| {}).says("line 2: this mark runs past").says("2 such marks");
        assert_eq!(classes(reading), "aa....bb");
    }
    assert!(!read(data, "m.txt", "0.000000\t4.000000\ta\n", |_| {}).notices.contains("clipped"));
}

#[test]
fn marks_without_a_name_do_not_vanish() {
    let data = &clocks()[0];
    for marks in [
        "0.500000\t1.000000\t\n2.000000\t3.000000\t\n",
        "0.500000\t1.000000\n2.000000\t3.000000\n",
        "tier\t\t0.5\t1.0\t0.5\t\ntier\t\t2.0\t3.0\t1.0\t\n",
        "Selection\tView\tBegin Time (s)\tEnd Time (s)\tAnnotation\n1\tWave\t0.5\t1\t\n2\tWave\t2\t3\t\n",
    ] {
        assert_eq!(
            classes(read(data, "m.txt", marks, |_| {}).says("class \"marked\"")),
            ".mm.mmm.",
            "{marks}"
        );
    }
    let some = read(data, "m.txt", "0.500000\t1.000000\t\n2.000000\t3.000000\tb\n", |_| {});
    assert_eq!(classes(some.says("line 1: this mark has an empty class")), "....bbb.");
}

#[test]
fn what_cannot_be_seen_makes_no_class() {
    for label in ["a b\0", "\u{feff}a b", "a b\u{200b}", "a\u{a0}b\u{a0}", "a \u{200b}b\u{200d}", "a b \0\0"]
    {
        whole(format!("x,label\n1,a b\n2,{label}\n3,\0\n"), |_| {}).gives(&["1|a b|", "2|a b|", "3||"]);
        let marks = format!("start_row,end_row,label\n0,1,a b\n1,2,{label}\n0,2,{label}\n");
        read("x\n1\n5\n2\n", "m.csv", &marks, |_| {}).gives(&["1|a b|", "5|a b|", "2|a b|"]);
    }
    whole("x,label\n1,a\u{200c}b\n", |_| {}).gives(&["1|a\u{200c}b|"]);
}

#[test]
fn boris_times_are_those_of_the_media() {
    let tabular = |events: &[(&str, &str, f64)]| {
        let line =
            |(class, status, time): &(&str, &str, f64)| format!("one,2.5,10,4.000,{class},{status},{time}\n");
        "Observation id,Observation duration,Time offset (s),Media duration (s),Behavior,Behavior type,Time\n"
            .to_owned()
            + &events.iter().map(line).collect::<String>()
    };
    let states =
        tabular(&[("a", "START", 10.5), ("a", "STOP", 11.0), ("b", "START", 12.0), ("b", "STOP", 13.0)]);
    let aggregated = "Observation id,Time offset (s),Observation duration by subject by observation,Behavior,Start (s),Stop (s)\n\
                      one,-0.5,1.5,a,0,0.5\none,-0.5,1.5,b,1.5,2.5\n";
    let totalled = read(&clocks()[0], "m.csv", &format!("{states}Total,,,,,,47\n"), |_| {});
    assert_eq!(classes(totalled), ".aa.bbb.");
    let older = "Observation id,one,,,,\nDescription,,,,,\nTime offset (s),10.0,,,,\n\
                 Time,Media file path,Total length,FPS,Behavior,Status\n\
                 10.5,v.mp4,4,25,a,START\n11,v.mp4,4,25,a,STOP\n12,v.mp4,4,25,b,START\n13,v.mp4,4,25,b,STOP\n";
    for data in clocks() {
        for marks in [&*states, aggregated, older] {
            assert_eq!(classes(read(&data, "m.csv", marks, |_| {})), ".aa.bbb.", "{marks} on {data}");
        }
        let points = tabular(&[("a", "POINT", 10.5), ("b", "POINT", 12.0)]);
        assert_eq!(classes(read(&data, "m.csv", &points, |_| {})), ".a..b...");
    }
}

#[test]
fn elan_without_a_header_counts_time() {
    for [first, second] in [
        ["1000\t2000", "3000\t3500"],
        ["1000\t2000\t1000", "3000\t3500\t500"],
        ["1.0\t2.0", "3.0\t4.0"],
        ["1\t2", "3\t4"],
        ["1.0\t1000\t2.0\t2000\t1.0\t1000", "3.0\t3000\t3.5\t3500\t0.5\t500"],
        ["00:00:01.000\t1000\t00:00:02.000\t2000", "00:00:03.000\t3000\t00:00:03.500\t3500"],
    ] {
        for data in clocks() {
            let marks = format!("tier\t\t{first}\ta\ntier\t\t{second}\tb\n");
            assert_eq!(classes(read(&data, "m.txt", &marks, |_| {})), "..aaa.bb", "{marks} on {data}");
        }
    }
    for marks in
        ["tier\t7\t1000\t2000\ta\n", "1\t1.0\t2.0\ta\n", "1.0\t2.0\t3000.0\ta\n", "t\t1.0\t2.0\ta\tv.eaf\n"]
    {
        assert_eq!(classes(read(&clocks()[0], "m.txt", marks, |_| {})), "..aaa...", "{marks}");
    }
    read(&clocks()[0], "m.txt", "tier\t\t100\t900\ta\n", |_| {}).fails(&["seconds, milliseconds or rows"]);
}

#[test]
fn label_studio_counts_rows_where_there_is_no_time_column() {
    let marks = r#"[{"annotations":[{"result":[{"value":{"start":1,"end":2,"timeserieslabels":["a"]}}]}]}]"#;
    assert_eq!(classes(read("x\n1\n5\n2\n4\n1\n", "m.json", marks, |o| o.rate = Some(2.0))), ".aa..");
    assert_eq!(classes(read(&clocks()[3], "m.json", marks, |_| {})), ".aa.....");
    assert_eq!(classes(read(&clocks()[0], "m.json", marks, |_| {})), "..aaa...");
}
