//! Roles of columns, missing values and warnings.

use starmesh_io::{BadRows, Missing};

use crate::{from_file, names, piped, piped_with};

#[test]
fn text_dates_and_indices_are_passed_through() {
    piped(",Time (s),day,user_id,x,note,label\n0,0.5,31.01.2024,7,1,ok,a\n")
        .gives(&["1|a|0,0.5,31.01.2024,7,ok"])
        .says("1 feature: x; label: label; passed through: index, Time (s), day, user_id, note");
    piped("Unnamed: 0.1,PatientID,userId,GRID,Acid\n0,1,2,3,4\n").gives(&["3 4||0,1,2"]);
}

#[test]
fn booleans_are_features_unless_they_are_the_class() {
    piped("on,label\nTrue,True\nFALSE,\n").gives(&["1|True|", "0||"]);
    piped("{\"on\":true}\n{\"on\":false}\n").gives(&["1||", "0||"]);
    from_file("t.csv", "x,on\n1,\n2,true\n").gives(&["1 1||", "2 1||"]);
}

#[test]
fn flags_override_the_roles() {
    let table = "time,x,y,z,label\n1,2,3,4,a\n";
    piped_with(table, |o| o.features = names("TIME,3-4")).gives(&["1 3 4|a|2"]);
    piped_with(table, |o| o.ignore = names("y")).gives(&["2 4|a|1,3"]);
    piped_with(table, |o| o.ignore = names("why")).fails(&["--ignore", "why", "time, x, y, z, label"]);
    piped_with(table, |o| o.features = names("x,label")).fails(&["is the label"]);
}

#[test]
fn one_bad_cell_does_not_turn_a_feature_into_text() {
    let table = "x,y,label\n1,error,a\n2,3,\n4,5,\n";
    piped(table).fails(&["line 3", "column \"y\"", "--features or --ignore"]);
    piped_with(table, |o| o.bad_rows = BadRows::Skip).fails(&["line 3"]);
    from_file("t.csv", table).fails(&["line 2", "column \"y\"", "not a number"]);
    piped_with(table, |o| o.ignore = names("y")).gives(&["1|a|error", "2||3", "4||5"]);
}

#[test]
fn a_file_settles_a_column_that_starts_empty_by_later_rows() {
    from_file("t.csv", "x,y,note,label\n1,,,\n2,3,hi,a\n").gives(&["1 3||", "2 3|a|hi"]);
}

#[test]
fn a_missing_value_takes_the_last_one_of_its_key() {
    let table = "who,x,y,label\np,1,2,\nq,3,4,\np,7,NaN,\nq,5,n/a,\n";
    piped_with(table, |o| o.key = Some("who".into()))
        .gives(&["1 2||p", "3 4||q", "7 2||p", "5 4||q"])
        .says("2 missing values");
    piped_with(table, |o| o.missing = Missing::Error).fails(&["line 4", "column \"y\"", "missing"]);
}

#[test]
fn only_the_stated_values_mean_unlabelled() {
    let table = "x,label\n1,-1\n2,0.0\n3,NaN\n4,none\n";
    piped(table).gives(&["1|-1|", "2|0.0|", "3||", "4|none|"]);
    piped_with(table, |o| o.unlabelled = names("0,none")).gives(&["1|-1|", "2||", "3||", "4||"]);
}

#[test]
fn doubtful_labels_get_a_warning() {
    piped("x,label\n1,Walk\n2,walk\n3,\n").says("\"Walk\" and \"walk\" differ only in case");
    for lookalike in ["cafe\u{301}", "café.", "ｃａｆé"] {
        piped(format!("x,label\n1,café\n2,{lookalike}\n3,\n")).says("differ only in how they are typed");
    }
    piped("x,label\n1,a\n2,N/A\n3,\n").says("\"N/A\" counts as a class");
    piped_with("x,label\n1,0\n", |o| o.unlabelled = vec!["0,7".into()]).says("repeat it");
    piped("x,label\n1,a\n2,b\n").says("every row is labelled");
    piped("x,y,label\n5,0,0\n6,1,1\n7,1,1\n8,0,\n").says("\"y\" equals the label");
    piped("x,class\n1,a\n").says("--label-column");
    piped("x,label\n1,\n").says("no row was labelled");
    assert_eq!(piped("x,label\n1,1\n2,2\n3,\n").notices, "1 feature: x; label: label");
}
