//! The tables of pose trackers.

use starmesh_io::{Input, Missing, Options};

use crate::{Reading, names, options, piped, piped_with, whole};

const DEEPLABCUT: &str = "scorer,net,net,net,net,net,net\nbodyparts,nose,nose,nose,tail,tail,tail\n\
                          coords,x,y,likelihood,x,y,likelihood\n";
const SLEAP: &str = "track,frame_idx,instance.score,nose.x,nose.y,nose.score\n";

fn masked(table: impl AsRef<[u8]>) -> Reading {
    whole(table, |o| o.missing = Missing::Mask)
}

fn features(reading: Reading) -> Vec<String> {
    assert!(reading.error.is_none(), "{reading:?}");
    reading.rows.iter().map(|row| row.split('|').next().unwrap().to_owned()).collect()
}

#[test]
fn deeplabcut_has_a_column_for_each_axis_and_loses_unlikely_points() {
    let table = format!("{DEEPLABCUT}0,1,2,0.01,3,4,0.9\n{DEEPLABCUT}1,5,6,0.4,7,8,1.0\n");
    for reading in [masked(&table), piped_with(&table, |o| o.missing = Missing::Mask)] {
        reading
            .gives(&["NaN NaN 3 4||0,0.01,0.9", "5 6 7 8||1,0.4,1.0"])
            .says("nose.x, nose.y, tail.x, tail.y; passed through: frame, nose.likelihood")
            .says("1 point with a likelihood under 0.1");
    }
    let chosen = whole(&table, |o| o.features = names("2-4"));
    assert_eq!(features(chosen), ["1 2 0.01", "5 6 0.4"]);
}

#[test]
fn an_animal_may_come_late() {
    let header = "scorer,n,n,n,n,n,n,label\nindividuals,1,1,1,2,2,2,\nbodyparts,nose,nose,nose,nose,nose,nose,\n\
                  coords,x,y,likelihood,x,y,likelihood,\n";
    whole(format!("{header}0,1,2,1,,,,a\n1,3,4,1,5,6,1,\n"), |_| {})
        .gives(&["1 2 5 6|a|0,1,", "3 4 5 6||1,1,1"])
        .says("1.nose.x, 1.nose.y, 2.nose.x, 2.nose.y");
}

#[test]
fn labelled_frames_go_by_the_numbers_of_their_pictures() {
    masked("scorer,me,me\nbodyparts,nose,nose\ncoords,x,y\nlabeled-data/v/img000.png,,\nlabeled-data/v/img042.png,1,2\n")
        .gives(&["NaN NaN||0", "1 2||42"]);
    masked("scorer,,,me,me\nbodyparts,,,nose,nose\ncoords,,,x,y\nlabeled-data,v,img042.png,1,2\n")
        .gives(&["1 2||labeled-data,v,42"])
        .says("folder, video, frame");
}

#[test]
fn each_tracker_spells_its_trust_in_its_own_way() {
    for header in [
        "Ear_1_x,Ear_1_y,Ear_1_p,Ear_2_x,Ear_2_y,Ear_2_p",
        "x_nose,y_nose,conf_nose,x_tail,y_tail,conf_tail",
        "x0,y0,c0,x1,y1,c1",
        "NoseX,NoseY,NoseScore,TailX,TailY,TailScore",
        "left_index_x,left_index_y,left_index_visibility,hip x (px),hip y (px),hip visibility",
    ] {
        let reading = masked(format!("{header}\n1,2,0.9,3,4,0.02\n0,0,0,7,8,0.8\n"));
        assert_eq!(features(reading), ["1 2 NaN NaN", "NaN NaN 7 8"], "{header}");
    }
    let anipose = "a_x,a_y,a_z,a_error,a_ncams,a_score,M_00,center_0,fnum\n1,2,3,0.5,2,0.9,1,0,0\n";
    assert_eq!(features(masked(anipose)), ["1 2 3"]);
    let trex = "frame,missing,SPEED (cm/s),X#wcentroid (cm),Y#wcentroid (cm)\n0,0,inf,1,2\n1,1,inf,inf,inf\n2,0,3,4,5\n";
    assert_eq!(features(masked(trex)), ["NaN 1 2", "NaN NaN NaN", "3 4 5"]);
}

#[test]
fn a_point_that_nobody_rated_is_kept() {
    let table = format!("{SLEAP}a,0,,1,2,\na,1,0,3,4,0\na,7,0.8,5,6,1.2\n");
    masked(table).gives(&["1 2||a,0,,", "3 4||a,1,0,0", "5 6||a,7,0.8,1.2"]);
    assert_eq!(features(masked("thumb_x,thumb_y,thumb_visibility\n1,2,0\n3,4,0\n")), ["1 2", "3 4"]);
}

#[test]
fn other_tables_keep_their_features() {
    masked("x,y,score\n1,2,0.01\n").gives(&["1 2 0.01||"]);
    masked("pen_x,pen_y,pen_p\n1,2,0\n").gives(&["1 2 0||"]);
    masked("x1,y1,v1,x2,y2,v2\n1,2,0,3,4,17\n").gives(&["1 2 0 3 4 17||"]);
    masked("id,frame,x,y\n1,0,1,2\n2,0,3,4\n").gives(&["1 2||1,0", "3 4||2,0"]);
}

#[test]
fn several_tracks_are_never_pooled() {
    let key = |reading: &Reading| reading.checkpoint.as_ref().unwrap().key_column().map(str::to_owned);
    let one = format!("{SLEAP}{}", (0..2000).map(|frame| format!("a,{frame},1,1,2,1\n")).collect::<String>());
    let two = format!("{one}b,1999,1,3,4,1\n");
    assert_eq!(key(&masked(&two).says("\"track\" tells several individuals apart")).unwrap(), "track");
    assert_eq!(key(&masked("frame,id,x,y\n0,1,5,6\n0,2,7,8\n1,1,5,6\n")).unwrap(), "id");
    assert_eq!(key(&masked(&one)), None);
    let pooled = whole(&two, |o| o.ignore = names("track"));
    assert_eq!((key(&pooled), pooled.rows.len()), (None, 2001));

    let refusal = ["line 2002", "\"b\" follows \"a\"", "--key"];
    piped(&two).fails(&refusal);
    assert_eq!(piped_with(&two, |o| o.key = Some("track".into())).rows.len(), 2001);
    let file = |table: &str| Input::bytes("file", table.to_owned());
    Reading::of(vec![file(&one), file(&two)], &Options::default(), None).fails(&refusal);
    Reading::of(vec![file(&two)], &Options::default(), masked(&one).checkpoint).fails(&refusal);
    let resumed = Reading::of(vec![crate::pipe(&two)], &options(|_| {}), masked(&two).checkpoint);
    assert_eq!(resumed.rows.len(), 2001);
    masked(format!("{SLEAP},0,1,1,2,1\n,0,1,3,4,1\n")).fails(&["line 3", "frame 0 has several rows"]);
}

#[test]
fn stacked_points_are_joined() {
    let table = "frame_idx,node,x,y,track,instance_score,score\n0,nose,1,2,a,1,1\n0,tail,3,4,a,1,0.01\n\
                 0,nose,5,6,b,1,1\n0,tail,7,8,b,1,1\n";
    let rows = ["1 2 NaN NaN||0,a,1,0.01", "5 6 7 8||0,b,1,1"];
    masked(table).gives(&rows).says("nose.x, nose.y, tail.x, tail.y; key: track");
    piped(table).fails(&["\"node\"", "--series"]);
    let joined = piped_with(table, |o| {
        (o.series, o.key, o.missing) = (Some("node".into()), Some("track".into()), Missing::Mask)
    });
    joined.gives(&rows);
    masked("time,space,keypoints,individuals,position,confidence\n0,x,nose,a,1,0.9\n0,y,nose,a,2,0.9\n")
        .gives(&["1 2||0,a,0.9"]);
}
