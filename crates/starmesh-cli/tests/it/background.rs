//! `--background` without `--reviewed`: only some of the events are marked.

use std::ops::Range;

use crate::{Outcome, Shell, run};

const CALLS: usize = 30;
const MARKED: [usize; 5] = [1, 4, 9, 12, 17];

fn call(number: usize) -> Range<usize> {
    let start = 200 + 600 * number + number * 37 % 200;
    start..start + 80
}

/// Noise, with a tone during each call.
fn recording() -> String {
    let row = |row: usize| {
        let noise = (row.pow(2) as f64 * 0.618_034).fract() - 0.5;
        let tone = if call(row / 600).contains(&row) { (0.9 * row as f64).sin() } else { 0.0 };
        format!("{:.3}\n", noise + tone)
    };
    "x\n".to_owned() + &(0..600 * CALLS).map(row).collect::<String>()
}

fn marked() -> Shell {
    let shell = Shell::new();
    let marks = MARKED.map(call).map(|rows| format!("{},{},call\n", rows.start, rows.end - 1));
    shell.write("marks.csv", "start_row,end_row,label\n".to_owned() + &marks.concat());
    shell
}

/// Every call from the `first` on is found, and little else is taken for one.
fn check_calls(outcome: &Outcome, first: usize) {
    let said = outcome.column("prediction");
    let share = |rows: Range<usize>, class| {
        said[rows.clone()].iter().filter(|&&said| said == class).count() as f64 / rows.len() as f64
    };
    for number in first..CALLS - 1 {
        assert!(share(call(number), "call") > 0.5, "call {number} was missed");
        assert!(share(call(number).end..call(number + 1).start, "rest") > 0.85, "after call {number}");
    }
}

#[test]
fn propagate_finds_the_events_between_the_marks() {
    check_calls(&marked().run("propagate --labels marks.csv --background rest", &recording()).ok(), 0);
}

#[test]
fn label_finds_the_events_between_the_marks() {
    check_calls(&marked().run("label --labels marks.csv --background rest", &recording()).ok(), 5);
}

#[test]
fn unmarked_rows_are_no_labels_and_one_marked_class_is_enough() {
    for command in ["label", "propagate"] {
        let shell = marked();
        let outcome =
            shell.run(&format!("{command} --labels marks.csv --background rest --state s"), &recording());
        assert!(
            !outcome.stderr.contains("only class") && !outcome.stderr.contains("became"),
            "{}",
            outcome.stderr
        );
        assert_eq!(outcome.ok().column("basis").iter().filter(|&&basis| basis == "given").count(), 5 * 80);
        shell.run("labels rename s rest quiet", "").ok();
        assert_eq!(starmesh::Model::from_bytes(&shell.read("s")).unwrap().background(), Some("quiet"));
        shell.run("label --state s --background rest", "x\n0\n").ends(2, &["--background", "quiet"]);
        shell.run("label --state s --background quiet", "x\n0\n").ok();
    }
}

#[test]
fn a_model_that_cannot_learn_the_background_needs_marks_of_it() {
    let shell = marked();
    for words in [
        "label --window 8",
        "label --method tlp",
        "propagate --window none",
        "propagate --method tlp --state s",
    ] {
        let outcome = shell.run(&format!("{words} --labels marks.csv --background rest"), &recording());
        assert_eq!(outcome.ends(2, &["--reviewed", "--window auto"]).stdout, "");
    }
    for command in ["label", "propagate"] {
        let words = format!("{command} --window none --background rest");
        run(&words, "x,label\n1,\n9,call\n").ends(2, &["--reviewed"]);
        run(&words, "x,label\n1,rest\n9,call\n").ok();
    }
    shell.run("label --window none --background rest --state t", "x,label\n1,rest\n9,call\n").ok();
    shell.run("label --background rest --state t", "x\n1\n").ok();
}
