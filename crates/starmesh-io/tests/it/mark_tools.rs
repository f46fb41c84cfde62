//! Each tool's own files of marks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::marks::{classes, clocks, read};
use crate::{from_path, write};

const LONG_GRID: &str = r#"File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 4
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "words"
        xmin = 0
        xmax = 4
        intervals: size = 4
        intervals [1]:
            xmin = 0
            xmax = 0.5
            text = ""
        intervals [2]:
            xmin = 0.5
            xmax = 1
            text = "a ""12""
! no comment"
        intervals [3]:
            xmin = 1
            xmax = 2 ! 3 "comments"
            text = " "
        intervals [4]:
            xmin = 2
            xmax = 3
            text = "b"
    item [2]:
        class = "TextTier"
        name = "unused"
        xmin = 0
        xmax = 4
        points: size = 0
"#;
const SHORT_GRID: &str = "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n0\n4\n<exists>\n1\n\"IntervalTier\"\n\"w\"\n0\n4\n2\n0.5\n1\n\"a\"\n2\n3\n\"b\"\n";
const DOCUMENT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0">
<HEADER TIME_UNITS="milliseconds"><MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" TIME_ORIGIN="500"/></HEADER>
<TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="t2"/><TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="2000"/>
</TIME_ORDER>
<TIER TIER_ID="parts &amp; such">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2"><ANNOTATION_VALUE>&lt;a</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3"><ANNOTATION_VALUE>b</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
</TIER>
<TIER TIER_ID="halves">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a2"><ANNOTATION_VALUE>c</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a2"><ANNOTATION_VALUE>d</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
</TIER>
</ANNOTATION_DOCUMENT>
"#;
const PROJECT: &str = r#"{"behaviors_conf": {"0": {"code": "a", "type": "State event"}, "1": {"code": "b", "type": "State event"}},
"observations": {"one": {"type": "MEDIA", "time offset": 10, "file": {"1": ["v.mp4"]},
"events": [[10.5, "", "a", "", ""], [12, "", "b", "", ""], [11, "", "a", "", ""], [13, "", "b", "", ""]]}}}"#;

#[test]
fn each_tools_marks_fit_any_clock() {
    for (name, marks) in [
        ("m.TextGrid", LONG_GRID),
        ("grid.txt", SHORT_GRID),
        ("m.boris", PROJECT),
        ("m.txt", "0.5\t1.0\ta\n2.0\t3.0\tb\n"),
        ("elan.txt", "tier\t\t00:00:00.500\t00:00:01.000\ta\ntier\t\t00:00:02.000\t00:00:03.000\tb\n"),
        (
            "elan.txt",
            "Begin Time - hh:mm:ss.ms\tEnd Time - hh:mm:ss.ms\tDuration - hh:mm:ss.ms\tposture\n\
             00:00:00.500\t00:00:01.000\t00:00:00.500\ta\n00:00:02.000\t00:00:03.000\t00:00:01.000\tb\n",
        ),
        (
            "raven.txt",
            "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tSpecies\tNotes\n\
             1\tSpectrogram 1\t1\t0.5\t1\t900\ta\tfaint\n2\tSpectrogram 1\t1\t2\t3\t900\tb\t\n",
        ),
        (
            "events.tsv",
            "stim_onset\tstim_offset\tonset\tduration\ttrial_type\n9\t10\t0.5\t0.5\ta\n11\t12\t2\t1\tb\n",
        ),
        (
            "mne.csv",
            "onset,duration,description\n1970-01-01 00:00:00.500,0.5,a\n1970-01-01 00:00:02.000,1.0,b\n",
        ),
        ("mne.txt", "# MNE-Annotations\n# onset, duration, description\n0.5,0.5,a\n2.0,1.0,b\n"),
    ] {
        for data in clocks() {
            assert_eq!(classes(read(&data, name, marks, |_| {})), ".aa.bbb.", "{marks} on {data}");
        }
    }
    let later =
        "# MNE-Annotations\n# orig_time : 2024-01-31 10:00:01\n# onset, duration, description\n0.5,0.5,a\n";
    assert_eq!(classes(read(&clocks()[3], "mne.txt", later, |_| {}).says("orig_time")), "...aa...");
    let whole_seconds = "tier\t\t00:00:01\t00:00:02\ta\n";
    assert_eq!(classes(read(&clocks()[0], "elan.txt", whole_seconds, |_| {})), "..aaa...");
}

#[test]
fn a_textgrid_keeps_its_text() {
    let reading = read(&clocks()[0], "m.TextGrid", LONG_GRID, |_| {});
    assert_eq!(reading.rows[1], "1|a \"12\"\n! no comment|0.5");
    let miscounted = LONG_GRID.replace("size = 4", "size = 3");
    read(&clocks()[0], "m.TextGrid", &miscounted, |_| {}).fails(&["line 29", "stands where", "Praat"]);
    read(&clocks()[0], "m.TextGrid", "ooBinaryFile\u{8}TextGrid", |_| {}).fails(&["Save as text file"]);
}

#[test]
fn elans_dependent_tiers_get_their_times_from_above() {
    let tier = |name: &str| classes(read(&clocks()[0], "m.eaf", DOCUMENT, |o| o.track = Some(name.into())));
    assert_eq!(tier("parts & such"), ".<<bbb..");
    assert_eq!(tier("halves"), "...cdd..");
    let with_own =
        DOCUMENT.replace("</HEADER>", r#"<MEDIA_DESCRIPTOR MEDIA_URL="file:///my%20d.csv"/></HEADER>"#);
    read(&clocks()[0], "m.eaf", &with_own, |_| {}).fails(&["media start at different times"]);
    let folder = TempDir::new().unwrap();
    let marks = write(&folder, "m.eaf", with_own);
    let own = from_path(write(&folder, "my d.csv", &clocks()[0]), |o| {
        (o.labels, o.track) = (Some(marks), Some("halves".into()))
    });
    assert_eq!(classes(own), "..cdd...");
    let circle = DOCUMENT.replace(r#""a3" ANNOTATION_REF="a2""#, r#""a3" ANNOTATION_REF="a3""#);
    read(&clocks()[0], "m.eaf", &circle, |_| {}).fails(&["line 12", "has no times"]);
}

#[test]
fn label_studios_frames_count_from_1() {
    let marks = r#"[{"data": {"video": "v.mp4"}, "annotations": [{"result": [{"from_name": "l", "type": "timelinelabels",
        "value": {"ranges": [{"start": 2, "end": 3}], "timelinelabels": ["a"]}}]}]}]"#;
    assert_eq!(classes(read("x\n1\n5\n2\n4\n", "m.json", marks, |_| {})), ".aa.");
    assert_eq!(classes(read("frame_idx,x\n0,1\n2,5\n3,2\n", "m.json", marks, |_| {})), ".a.");
}

#[test]
fn ranges_without_any_class_are_of_one() {
    let marks = "start_seconds,stop_seconds,duration\n0.5,1,0.5\n";
    assert_eq!(classes(read(&clocks()[0], "m.csv", marks, |_| {}).says("\"marked\"")), ".mm.....");
}

#[test]
fn poses_go_by_the_video_that_they_were_tracked_in() {
    let folder = TempDir::new().unwrap();
    let marks = write(&folder, "m.csv", "file,start_row,end_row,label\nm1.mp4,0,0,a\nm2.mp4,1,1,b\n");
    for name in ["m2DLC_resnet50_arenaMar15shuffle1_100000.csv", "labels.v001.000_m2.analysis.csv"] {
        let reading = from_path(write(&folder, name, "x\n1\n5\n"), |o| o.labels = Some(marks.clone()));
        assert_eq!(classes(reading), ".b");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_file_that_is_cut_off_is_refused(file in 0..3usize, share in 0.0..1.0) {
        let (name, text) = [("m.TextGrid", LONG_GRID), ("m.eaf", DOCUMENT), ("m.boris", PROJECT)][file];
        let cut = &text[..(share * text.trim_end().len() as f64) as usize];
        prop_assert!(read(&clocks()[0], name, cut, |o| o.all_tracks = true).error.is_some());
    }
}
