//! Long tables of states that are listed when they change.

use starmesh_io::Missing;

use crate::{Reading, names, whole};

fn history(rows: &str) -> Reading {
    whole(format!("entity_id,state,last_changed\n{rows}"), |o| o.missing = Missing::Mask)
}

#[test]
fn a_switch_is_a_feature_that_holds_until_it_changes() {
    for [off, on] in [["off", "on"], ["closed", "open"], ["not_home", "home"], ["OFF", "ON"], ["off", "heat"]]
    {
        let switch = format!("s,{off},10:00\ns,{on},10:02\ns,unavailable,10:03\ns,{off},10:05\n");
        history(&format!("{switch}v,7,10:00\nv,8,10:01\nv,9,10:04\n")).gives(&[
            "0 7||10:00",
            "0 8||10:01",
            "1 8||10:02",
            "NaN 8||10:03",
            "NaN 9||10:04",
            "0 9||10:05",
        ]);
    }
}

#[test]
fn a_history_may_have_no_number_for_long_or_at_all() {
    let state = |second: u32| {
        format!("s,{},10:{:02}:{:02}\n", ["off", "on"][second as usize % 2], second / 60, second % 60)
    };
    for count in [3, 400, 1200] {
        let switch: String = (0..count).map(state).collect();
        assert_eq!(history(&switch).rows[..2], ["0||10:00:00", "1||10:00:01"]);
        assert_eq!(history(&format!("{switch}v,7,10:00:00\n")).rows[..2], ["0 7||10:00:00", "1 7||10:00:01"]);
    }
    history("v,unknown,10:00\nv,7,10:01\n").gives(&["NaN||10:00", "7||10:01"]);
}

#[test]
fn a_misspelt_series_is_pointed_out() {
    history("hall,1,10:00\nHall,2,10:01\n").says("\"hall\" and \"Hall\" are two series");
}

#[test]
fn other_states_are_text_and_attributes_are_columns() {
    let table = "entity_id,state,last_changed,current_temperature\nhall,heat,10:00,19\nhall,idle,10:02,21\nv,7,10:00\nv,8,10:01\n";
    whole(table, |_| {})
        .gives(&["19 7||10:00,heat", "19 8||10:01,heat", "21 8||10:02,idle"])
        .says("hall.current_temperature");
    whole(table, |o| o.features = names("hall")).gives(&[
        "1 0||10:00,19,7",
        "1 0||10:01,19,8",
        "0 1||10:02,21,8",
    ]);
}
