//! Marks that are not written as tidy ranges.

use starmesh_io::{Input, Options};
use tempfile::TempDir;

use crate::marks::{classes, clocks, read};
use crate::{Reading, options, write};

/// Eight rows, half a second apart.
fn timed(marks: &str) -> String {
    classes(read(&clocks()[0], "m.csv", marks, |_| {}))
}

fn table(header: &str, rows: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| format!("{text}{row}\n"))
}

/// Poses of which three frames were skipped.
fn poses(column: &str) -> String {
    table(&format!("{column},x"), [0, 1, 2, 6, 7, 8].map(|frame| format!("{frame},{}", frame % 2)))
}

#[test]
fn starts_and_stops_are_paired_however_they_are_written() {
    for marks in [
        "time,label\n0.5,a start\n1,a stop\n2,b start\n3,b stop\n",
        "time,event\n0.5,START: a\n1,END: a\n2,b_onset\n3,b_offset\n",
        "Time_Relative_sf,Duration_sf,Behavior,Event_Type\n0.5,0.5,a,State start\n1,0,a,State stop\n2,1,b,State start\n3,0,b,State stop\n",
        "row,label,status\n1,a,start\n2,a,stop\n4,b,start\n6,b,stop\n",
    ] {
        assert_eq!(timed(marks), ".aa.bbb.", "{marks}");
    }
    assert_eq!(timed("time,label\n0.5,bus stop\n2,walk\n"), ".b..w...");
}

#[test]
fn a_start_without_a_stop_teaches_nothing() {
    let marks = "time,label,status\n0,b,stop\n0.5,a,start\n1,a,stop\n2,b,start\n3,b,stop\n3.5,a,start\n";
    let reading = read(&clocks()[0], "m.csv", marks, |_| {})
        .says("line 2: this is a start without")
        .says("2 such lines");
    assert_eq!(classes(reading), ".aa.bbb.");
    assert!(timed("time,label,status\n0,a,start\n1,b,stop\n").contains("each start needs a stop"));
}

#[test]
fn a_state_lasts_until_the_next() {
    for marks in [
        "time,state\n0.4,a\n1.5,?\n2.5,b\n",
        "time,mode\n2.5,b\n1.5,\n0.4,a\n",
        "entity_id,state,last_changed\nswitch.pump,a,0.4\nswitch.pump,unavailable,1.5\nswitch.pump,b,2.5\n",
    ] {
        assert_eq!(
            classes(read(&clocks()[0], "m.csv", marks, |_| {}).says("until the next")),
            ".aa..bbb",
            "{marks}"
        );
    }
    let dated = "Date,Time,Status\n2024-01-31,10:00:01,a\n2024-01-31,10:00:03,b\n";
    assert_eq!(classes(read(&clocks()[3], "m.csv", dated, |_| {})), "..aaaabb");
    // Steps of one length are epochs, and the last is no longer. Spot checks are neither.
    assert_eq!(timed("time,stage\n0,a\n0.5,a\n1,b\n1.5,b\n2,a\n"), "aabba...");
    assert_eq!(timed("time,state\n0,a\n1,a\n3,b\n"), "a.a...b.");
    assert_eq!(timed("time,stage\n0,a\n0.5,a\n1,a\n2,b\n2.5,b\n3,b\n"), "aaa.bbb.");
    assert_eq!(timed("time,label,last_changed\n0.5,a,2\n1.5,b,3\n"), ".a.b....");
    assert_eq!(timed("time,state\n-9,b\n-7,a\n-4,b\n-1,a\n"), "aaaaaaaa");
    let night = "time,x\n2024-01-31 23:57:00,0\n2024-01-31 23:59:00,1\n2024-02-01 00:01:00,0\n2024-02-01 00:03:00,1\n";
    assert_eq!(classes(read(night, "m.csv", "time,state\n23:58:00,a\n00:02:00,b\n", |_| {})), ".aab");
}

#[test]
fn epochs_are_neither_rows_nor_seconds() {
    let night = table("time,x", (0..9).map(|row| format!("{},{}", 500 + row * 10, row % 2)));
    let stages = |marks: &str, epoch: Option<f64>| classes(read(&night, "m.csv", marks, |o| o.epoch = epoch));
    for marks in [
        "Epoch,Stage\n0,W\n1,N2\n2,R\n",
        "epoch,stage\n1,W\n2,N2\n3,R\n",
        ",Stage\n0,W\n1,N2\n2,R\n",
        "label\nW\nN2\nR\n",
        "Stage\nW\nN2\nR\n",
    ] {
        assert_eq!(stages(marks, None), "WWWNNNRRR", "{marks}");
        assert_eq!(stages(marks, Some(20.0)), "WWNNRR...", "{marks}");
    }
    assert_eq!(stages("W\nN2\nW\n", None), "WWWNNNWWW");
    assert_eq!(stages("epoch,stage\n0,?\n1,W\n", Some(30.0)), "...WWW...");
    assert_eq!(stages(",label\n0,a\n1,b\n2,a\n", None), "aba......");
    assert!(stages("epoch,stage\n0,W\n", None).contains("--epoch"));
    assert!(stages("epoch,stage\n2,W\n", Some(30.0)).contains("from 0 or from 1"));
    assert!(stages("row,label\n0,W\n", Some(30.0)).contains("--epoch is for"));
}

#[test]
fn columns_of_0_and_1_are_classes() {
    let steps =
        (-4..5).map(|time| format!("{time},{},{}", u8::from(time == 3), u8::from(time == 1 || time == 2)));
    assert_eq!(timed(&table("time,b,a", steps)), "..aaa.b.");
    assert_eq!(timed("time,b,a\n0,0,1\n1,0,1\n2,0,1\n3,1,0\n"), "a.a.a.b.");
    assert_eq!(timed("row,a,b\n0,1,0\n3,1,0\n6,1,0\n"), "a..a..a.");
    let unplaced = read(&clocks()[0], "m.csv", "a,b\n1,0\n1,1\n1,0\n", |o| o.all_tracks = true);
    unplaced.fails(&["lists 3 labels for 8 rows"]);
    assert_eq!(timed(",a,b,c\n0,-1,-1,-1\n1,1,0,0\n2,1,1,0\n3,0,1,0\n4,0,0,0\n5,,,\n"), ".abb....");
    assert_eq!(timed("start_time,end_time,a,b\n0,1,1,0\n2,3,0,1\n"), "aaa.bbb.");
    // Nobody has looked at the rows that are left out.
    assert_eq!(timed("row,a,b\n0,1,0\n1,1,0\n2,1,0\n6,1,0\n7,0,1\n"), "aaa...ab");
    let of_frames =
        table(",a,b", (0..9).map(|frame| format!("{frame},{},{}", u8::from(frame < 2), u8::from(frame > 6))));
    assert_eq!(classes(read(&poses("frame_idx"), "m.csv", &of_frames, |_| {})), "aa..bb");
    let by_name = "file,cat,dog\nb.png,0,1\na.png,1,0\n";
    assert_eq!(classes(read("file,x\na.png,1\nb.png,2\n", "m.csv", by_name, |_| {})), "cd");
}

#[test]
fn frames_go_by_their_numbers() {
    for column in ["frame", "frame_idx", "FrameNumber"] {
        let check = |marks: &str| classes(read(&poses(column), "m.csv", marks, |_| {}));
        assert_eq!(check("start_frame,end_frame,label\n2,6,a\n"), "..aa..");
        assert_eq!(check("file,start_frame,end_frame,label\nm.mp4,2,6,a\n"), "..aa..");
        assert_eq!(check("frame,label\n7,a\n"), "....a.");
        assert_eq!(check("start,end,label\n1,2,a\n"), ".aa...");
        assert!(check("start,end,label\n2,4,a\n").contains("could be frames or rows"));
    }
    assert_eq!(classes(read("x\n1\n5\n2\n", "m.csv", "start_frame,end_frame,label\n1,2,a\n", |_| {})), ".aa");
    assert!(timed("start_frame,end_frame,label\n1,2,a\n").contains("no column `frame`"));
}

#[test]
fn beds_go_by_depth() {
    let well = table("DEPT,gr", (0..6).map(|row| format!("{},{}", 1500.0 + f64::from(row) / 2.0, row % 2)));
    for marks in [
        "top,base,label\n1500.4,1501.1,a\n1502,1502.5,b\n",
        "Top (m),Bottom (m),Facies\n1500.5,1501,a\n1502,1502.5,b\n",
    ] {
        assert_eq!(classes(read(&well, "m.csv", marks, |_| {})), ".aa.bb", "{marks}");
    }
    assert_eq!(classes(read(&well, "m.csv", "top,formation\n1500.5,a\n1502,b\n", |_| {})), ".aaabb");
}

#[test]
fn a_spreadsheets_serial_dates_are_dates() {
    // 10:00:01 to 10:00:03 on 31 January 2024.
    for marks in ["45322.416678,45322.416701", "45322.4166782407,45322.4167013889"] {
        let marks = format!("start,end,label\n{marks},a\n");
        assert_eq!(classes(read(&clocks()[3], "m.csv", &marks, |_| {})), "..aaaaa.");
    }
}

#[test]
fn a_line_of_units_is_obeyed_and_is_no_mark() {
    for units in ["ms,ms,", "[ms],[ms],-"] {
        assert_eq!(timed(&format!("start,end,label\n{units}\n500,1000,a\n")), ".aa.....", "{units}");
    }
    assert_eq!(timed("Time,Subject,Behavior,Status\n-,,,\n0.5,x,a,START\n1,x,a,STOP\n"), ".aa.....");
    assert_eq!(timed("Pump log\n\ntime,state\n0.4,a\n2.5,b\n"), ".aaaabbb");
}

#[test]
fn a_few_marks_may_match_no_row() {
    let reading = read(&clocks()[0], "m.csv", "start_time,end_time,label\n0,1,a\n9,10,b\n2,3,b\n", |_| {});
    assert_eq!(classes(reading.says("line 3: this label matches no row (1 of 3 labels)")), "aaa.bbb.");
}

#[test]
fn if_most_match_none_the_likely_cause_is_told_before_any_row() {
    let [seconds, _, _, dated] = clocks();
    for (data, marks, cause) in [
        (&seconds, "start_time,end_time,label\n500,1000,a\n2000,3000,b\n", "start_ms and end_ms"),
        (
            &seconds,
            "start_time,end_time,label\n0,1,a\n4,5,a\n6,7,b\n",
            "from 0 to 7, and the rows from 0 to 3.5; they may be of another file",
        ),
        (&dated, "start,end,label\n2024-01-31 08:00:01,2024-01-31 08:00:02,a\n", "--label-offset 2h"),
    ] {
        let folder = TempDir::new().unwrap();
        let change =
            |o: &mut Options| (o.labels, o.tries_labels) = (Some(write(&folder, "m.csv", marks)), true);
        let reading = Reading::of(vec![Input::path(write(&folder, "d.csv", data))], &options(change), None);
        assert!(reading.fails(&["matches no row", cause]).rows.is_empty());
    }
}

#[test]
fn seconds_count_from_the_videos_start_whenever_an_animal_appears() {
    let rows = [("p", 2), ("p", 3), ("p", 4), ("q", 4), ("p", 5), ("q", 5)];
    let data = table(
        "track,frame_idx,nose.x,nose.y",
        rows.map(|(track, frame)| format!("{track},{frame},{},7", frame % 2)),
    );
    let folder = TempDir::new().unwrap();
    let data = write(&folder, "v.csv", data);
    let check = |marks: &str| {
        let marks = write(&folder, "m.csv", marks);
        classes(crate::from_path(&data, |o| (o.labels, o.rate) = (Some(marks), Some(2.0))))
    };
    assert_eq!(check("start_s,end_s,label\n1.9,2.1,a\n"), "..aa..");
    assert_eq!(check("file,subject,start_s,end_s,label\nv.mp4,q,1.9,2.1,a\n"), "...a..");
    assert_eq!(check("file,track,start_frame,end_frame,label\nv.mp4,p,3,4,a\n"), ".aa...");
}
