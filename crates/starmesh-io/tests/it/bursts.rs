//! Rows that hold many samples in one cell.

use starmesh_io::{BadRows, Missing};

use crate::{names, piped, piped_with, whole};

const TAG: &str =
    "timestamp,eobs:acceleration-axes,eobs:acceleration-sampling-frequency-per-axis,eobs:accelerations-raw";

#[test]
fn each_sample_is_a_row_at_its_own_time() {
    let table =
        format!("{TAG}\n2024-03-15 10:00:00.000,XYZ,10,1 2 3 4 5 6\n2024-03-15 10:02:00,ZX,4,7 8 9 10\n");
    let rows = [
        "1 2 3||2024-03-15T10:00:00,XYZ,10",
        "4 5 6||2024-03-15T10:00:00.1,XYZ,10",
        "8 NaN 7||2024-03-15T10:02:00,ZX,4",
        "10 NaN 9||2024-03-15T10:02:00.25,ZX,4",
    ];
    whole(&table, |o| o.missing = Missing::Mask).gives(&rows).says("eobs:accelerations-raw.x");
    piped_with(&table, |o| o.missing = Missing::Mask).gives(&rows);
}

#[test]
fn a_list_may_be_written_in_several_ways() {
    for list in ["1.5 2 3 4", "1,5 2 3 4", "1.5;2;3;4", "[1.5, 2, 3, 4]", "1.5,2,3,4"] {
        piped(format!("time_ms,fs,ecg,label\n1000,4,\"{list}\",a\n")).gives(&[
            "1.5|a|1000,4",
            "2|a|1250,4",
            "3|a|1500,4",
            "4|a|1750,4",
        ]);
    }
    piped("{\"time\":0,\"fs\":4,\"samples\":[1,2,3,4]}\n").gives(&["4 1 2 3 4||0"]);
}

#[test]
fn each_series_may_have_its_own_bursts() {
    whole("values,time,channel,fs\n1 2 3 4,0,a,1\n5 6 7 8,0,b,1\n", |_| {})
        .gives(&["1 5||0", "2 6||1", "3 7||2", "4 8||3"]);
}

#[test]
fn bursts_need_a_rate() {
    let table = "time,left_samples,right_samples\n0,1 2 3 4,5 6 7 8\n";
    piped(table).fails(&["line 2", "left_samples", "--rate"]);
    piped_with(table, |o| o.rate = Some(2.0)).gives(&["1 5||0", "2 6||0.5", "3 7||1", "4 8||1.5"]);
}

#[test]
fn positions_are_left_out_and_animals_kept_apart() {
    let fixes = "0,,,,47.1,a\n".repeat(1500);
    let table = format!(
        "{TAG},location-lat,individual-local-identifier\n{fixes}1,XY,1,1 2 3 4,,a\n3,XY,1,1 2 3 4,,a\n1,XY,1,5 6 7 8,,b\n"
    );
    let reading = whole(table, |_| {}).says("left out 1500 rows").says("key: individual-local-identifier");
    assert_eq!(reading.rows[4..], ["5 6||1,XY,1,,b", "7 8||2,XY,1,,b"]);
}

#[test]
fn a_tag_may_have_one_sample_a_row() {
    whole(
        "event-id,visible,timestamp,acceleration-raw-x,tag-local-identifier\n1,true,0,3,55\n7,true,0,4,56\n",
        |_| {},
    )
    .says("1 feature: acceleration-raw-x; key: tag-local-identifier");
}

#[test]
fn sensors_that_are_not_sampled_together_need_a_choice() {
    let table = format!(
        "{TAG},mag:magnetic-field-sampling-frequency-per-axis,mag:magnetic-fields-raw\n0,Z,1,1 2 3 4,,\n9,,,,2,1 2 3 4 5 6\n"
    );
    whole(&table, |_| {}).fails(&["not sampled together", "--ignore"]);
    whole(&table, |o| o.ignore = names("eobs:accelerations-raw"))
        .gives(&["1 2 3||9,,,,2", "4 5 6||9.5,,,,2"]);
}

#[test]
fn a_damaged_burst_is_a_bad_row() {
    for (burst, words) in [
        ("XY,1,1 2 3", "cut off"),
        ("XY,1,1 x", "\"x\" in this burst"),
        ("Z,1,1", "axes \"z\""),
        ("XY,0,1 2", "rate"),
    ] {
        let table = format!("{TAG}\n0,XY,1,1 2 3 4\n5,{burst}\n");
        piped(&table).fails(&["line 3", "accelerations-raw", words]);
        assert_eq!(piped_with(&table, |o| o.bad_rows = BadRows::Skip).says("1 bad row").rows.len(), 3);
    }
}
