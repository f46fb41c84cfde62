//! Marks of things that can happen at once.

use starmesh_io::{Batch, Input, Options, Source};
use tempfile::TempDir;

use crate::marks::{classes, clocks, read};
use crate::{options, write};

/// Each track's name, and a letter for each row's class in it.
fn tracks_of(data: &str, marks: &str, change: impl FnOnce(&mut Options)) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    let options = options(|o| {
        (o.labels, o.all_tracks) = (Some(write(&folder, "m.txt", marks)), true);
        change(o);
    });
    let mut source = Source::open(vec![Input::bytes("d", data.to_owned())], &options, None).unwrap();
    let (names, mut batch) = (source.stream().tracks().to_vec(), Batch::default());
    assert!(source.read(&mut batch).unwrap());
    let track = |number: usize| {
        batch.turn_to(number);
        let letters =
            batch.rows().map(|row| row.label().and_then(|class| class.chars().next()).unwrap_or('.'));
        format!("{}:{}", names.get(number).map_or("", String::as_str), String::from_iter(letters))
    };
    (0..names.len().max(1)).map(track).collect()
}

fn tracks(marks: &str) -> Vec<String> {
    tracks_of(&clocks()[0], marks, |_| {})
}

fn boris(events: &str) -> String {
    let lines = events.split(' ').map(|event| format!("one,{event}\n"));
    "Observation id,Subject,Behavior,Start (s),Stop (s)\n".to_owned() + &lines.collect::<String>()
}

#[test]
fn tiers_and_subjects_are_never_merged() {
    for marks in [
        "track,start_time,end_time,label\nx,0,1,a\ny,2,3,b\n",
        "x\t\t0.0\t1.0\ta\ny\t\t2.0\t3.0\tb\n",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tx\ty\n0.0\t1.0\ta\t\n2.0\t3.0\t\tb\n",
        "Time,Subject,Behavior,Status\n0,x,a,START\n1,x,a,STOP\n2,y,b,START\n3,y,b,STOP\n",
        &boris("x,a,0,1 y,b,2,3"),
        "\"x\",\"\",0.0,1.0,1.0,\"a\"\n\"y\",\"\",2.0,3.0,1.0,\"b\"\n",
    ] {
        assert_eq!(tracks(marks), ["x:aaa.....", "y:....bbb."], "{marks}");
        assert_eq!(tracks_of(&clocks()[0], marks, |o| o.track = Some("Y".into())), [":....bbb."]);
        read(&clocks()[0], "m.txt", marks, |_| {}).fails(&["2 tracks: x, y", "--track"]);
        read(&clocks()[0], "m.txt", marks, |o| o.track = Some("z".into())).fails(&["no track \"z\"", "x, y"]);
    }
    let alike = "Time,Subject,Behavior,Status\n0,x,a,START\n1,y,a,START\n2,x,a,STOP\n3,y,a,STOP\n";
    assert_eq!(tracks(alike), ["x:aaaaa...", "y:..aaaaa."]);
    assert_eq!(tracks("start_time,end_time,speaker\n0,1,x\n2,3,y\n"), [":xxx.yyy."]);
}

#[test]
fn subjects_that_the_data_has_are_its_keys() {
    let data = "track,time,x\np,0,1\nq,0,5\np,1,2\nq,1,4\n";
    for marks in ["track,start_time,end_time,label\np,0,0.5,a\nq,0.5,1,b\n", &boris("p,a,0,0.5 q,b,0.5,1")] {
        assert_eq!(tracks_of(data, marks, |o| o.key = Some("track".into())), [":a..b"]);
    }
}

#[test]
fn a_numbered_subject_in_the_data_is_no_feature_and_no_track() {
    let marks = "subject,start_row,end_row,label\n1,0,2,a\n2,1,3,b\n";
    assert_eq!(tracks_of("subject,x\n1,1\n2,5\n1,2\n2,4\n", marks, |_| {}), [":abab"]);
}

#[test]
fn a_stray_track_costs_the_others_nothing() {
    let marks = "tier,start_time,end_time,label\nx,0,1,a\nx,2,3,b\nnotes,8,9,c\n";
    let reading = read(&clocks()[0], "m.csv", marks, |o| o.all_tracks = true);
    assert_eq!(classes(reading.says("1 of 3 labels")), "aaa.bbb.");
}

#[test]
fn behaviours_that_mostly_overlap_are_tracks() {
    let plain = |marks: &str| tracks(&format!("start_time,end_time,label\n{marks}"));
    assert_eq!(plain("0,2,a\n1,3,b\n"), ["a:aaaaa...", "b:..bbbbb."]);
    assert_eq!(plain("0,2,a\n1.9,3,b\n"), [":aaaa.bb."]);
    assert_eq!(plain("0,3,a\n1,2,b\n"), [":aabbbaa."]);
    assert_eq!(tracks("track,start_time,end_time,label\nx,0,2,a\nx,1,3,b\n"), [":aa...bb."]);
    // In BORIS, one within another is no exception. What overlaps nothing is in every track.
    assert_eq!(tracks(&boris(",a,0,2 ,b,0.5,1 ,c,3,3.5")), ["a:aaaaa.cc", "b:.bb...cc"]);
    assert_eq!(tracks(&boris(",a,0,1.4 ,b,1.5,3 ,c,0.5,2.5")), ["a+b:aaabbbb.", "c:.ccccc.."]);
    assert_eq!(tracks(&boris(",a,0,1.6 ,b,1.4,3")), [":aaa.bbb."]);
}

#[test]
fn each_column_of_0_and_1_is_a_track_if_any_overlap() {
    let marks = ",background,a,b\n0,1,0,0\n1,0,1,0\n2,0,1,1\n3,0,1,0\n4,-1,-1,-1\n5,0,-1,1\n";
    assert_eq!(tracks(marks), ["a:naaa....", "b:nnbn.b.."]);
    assert_eq!(
        tracks_of(&clocks()[0], marks, |o| o.background = Some("z".into())),
        ["a:zaaa....", "b:zzbz.b.."]
    );
    let apart = "row,a,b\n0,1,0\n1,0,1\n2,0,0\n";
    assert_eq!(classes(read(&clocks()[0], "m.csv", apart, |o| o.track = Some("b".into()))), "nbn.....");
}
