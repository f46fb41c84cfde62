//! Where the window is found, lengths of time, the events of a finished file, and new states.

use serde_json::{Value, json};

use crate::{Shell, run};

const MARKS: &str = "start_row,end_row,label\n0,199,low\n200,399,high\n";

/// Ten rows a second of two noisy columns. `flow` has each of `levels` for 200 rows.
fn recording(levels: &[f64]) -> String {
    let noise = |row: usize, column: usize| ((row * 2 + column).pow(2) as f64 * 0.618).fract() - 0.5;
    let row = |row: usize| {
        let (flow, heat) = (levels[row / 200] + noise(row, 0), noise(row, 1));
        format!("{}.{},{flow:.3},{heat:.3}\n", row / 10, row % 10)
    };
    "time,flow,heat\n".to_owned() + &(0..200 * levels.len()).map(row).collect::<String>()
}

fn marked() -> Shell {
    let shell = Shell::new();
    shell.write("marks.csv", MARKS);
    shell
}

fn options(shell: &Shell) -> Value {
    serde_json::from_str::<Value>(&shell.run("inspect s --json", "").ok().stdout).unwrap()["options"].take()
}

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

#[test]
fn the_window_is_found_only_for_a_recording_that_nobody_shaped() {
    for (flags, window) in [
        ("--labels marks.csv", json!("auto")),
        ("--labels marks.csv --freeze", json!("auto")),
        ("--ranges --hold 3", json!("auto")),
        ("--labels marks.csv --window 8", json!(8)),
        ("--labels marks.csv --window none", json!(null)),
        ("--labels marks.csv --hop 2", json!(null)),
        ("--labels marks.csv --method tlp", json!(null)),
        ("", json!(null)),
    ] {
        for command in ["label", "propagate"] {
            let shell = marked();
            shell.run(&format!("{command} --state s {flags}"), &recording(&[0.0, 9.0])).ok();
            assert_eq!(options(&shell)["window"], window, "{command} {flags}");
        }
    }
}

#[test]
fn what_was_chosen_is_told_and_kept() {
    let (shell, input) = (marked(), recording(&[0.0, 9.0, 0.0, 9.0]));
    shell.run("propagate --labels marks.csv", &input).ends(0, &["--window auto chose a window of"]);
    let told = shell.run("label --labels marks.csv --state s", &input).ok().stderr;
    let chosen = told.lines().rev().find_map(|line| line.split_once("--window auto chose ")).unwrap().1;
    assert!(shell.run("inspect s", "").ok().stdout.contains(&format!("chose    {chosen}\n")));
    let state: Value = serde_json::from_str(&shell.run("inspect s --json", "").stdout).unwrap();
    assert!(chosen.starts_with(&format!("a window of {} rows", state["choice"]["window"])), "{chosen}");
}

#[test]
fn a_state_without_a_window_is_resumed_without_one_whatever_the_labels() {
    let shell = marked();
    shell.run("label --state s --window none --labels marks.csv", &recording(&[0.0, 9.0])).ok();
    let later = shell.run("label --state s --ranges", "flow,heat\n9,0\n0,0\n").ok();
    assert_eq!((later.column("prediction"), &options(&shell)["window"]), (vec!["high", "low"], &json!(null)));
    shell
        .run("label --state s --window auto", "")
        .ends(2, &["--window is auto, but the saved model has none"]);
}

#[test]
fn a_time_is_as_many_rows_as_the_rate_makes_it() {
    let (shell, input) = (marked(), recording(&[0.0, 9.0, 0.0]));
    for command in ["label", "propagate"] {
        let answer = |flags: &str| shell.run(&format!("{command} --labels marks.csv {flags}"), &input);
        let in_time =
            answer("--window 1.6s --hop 400ms --hold 0.05min").ends(0, &["--window 1.6s is 16 rows"]);
        assert_eq!(in_time.stdout, answer("--window 16 --hop 4 --hold 30").ok().stdout);
        assert_eq!(answer("--window 2s --rate 8").ok().stdout, answer("--window 16").ok().stdout);
        answer("--window 1d").ends(2, &["at most 65536 rows", "864000 rows"]);
        answer("--hold 2weeks").ends(2, &["--hold", "such as 500ms"]);
        run(&format!("{command} --hold 2s"), "x,label\n1,a\n").ends(2, &["--hold is a time", "--rate"]);
        run(&format!("{command} --hold 2s"), "time,x,label\n").ok();
    }
}

#[test]
fn the_same_time_resumes_a_state_even_from_one_row() {
    let shell = marked();
    shell.run("label --state s --window 2s", "").ok();
    shell.run("label --state s --window 2s --labels marks.csv", &recording(&[0.0, 9.0])).ok();
    assert_eq!(options(&shell)["window"], 20);
    for (row, window) in ["2s", "2000ms", "20"].into_iter().enumerate() {
        let later = shell
            .run(&format!("label --state s --window {window}"), &format!("time,flow,heat\n40.{row},9,0\n"));
        assert_eq!(later.ok().column("prediction"), ["high"]);
    }
    shell.run("label --state s --window 3s", "time,flow,heat\n41,9,0\n").ends(2, &["saved model has 2s"]);
}

#[test]
fn a_finished_file_has_whole_events_and_a_summary() {
    let (shell, input) = (marked(), recording(&[0.0, 9.0, 0.0, 9.0, 0.0]));
    let flags =
        "--labels marks.csv --window none --hold 1s --events e.csv --background low --on-bad-row skip";
    let outcome = shell.run(&format!("propagate {flags}"), &input.replace("\n50.0,", "\n50.0,x")).ok();
    let events = text(&shell, "e.csv");
    let spans: Vec<Vec<_>> = events.lines().map(|line| line.split(',').collect()).collect();
    let spans: Vec<_> = spans.iter().map(|cells| [&cells[1..4], &cells[5..]].concat().join(" ")).collect();
    assert_eq!(
        spans,
        ["start end class start_row end_row", "20.0 39.9 high 200 399", "60.0 79.9 high 600 799"]
    );
    let summary = outcome.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(summary.ends_with("low 0:01:00.0 599 60.0% 3 high 0:00:40.0 400 40.0% 2"), "{summary}");
}

#[test]
fn a_new_state_is_an_event_with_its_reasons() {
    let (shell, input) = (marked(), recording(&[0.0, 9.0, 0.0, -20.0]));
    for command in ["label", "propagate"] {
        let flags = format!("{command} --labels marks.csv --window none --hold 5 --unknown new");
        let outcome = shell.run(&format!("{flags} --events e.csv"), &input).ok();
        assert!(outcome.column("prediction")[650..].iter().all(|&class| class == "new"));
        let events = text(&shell, "e.csv");
        assert!(events.lines().next().unwrap().ends_with(",end_row,reasons"));
        assert!(events.lines().last().unwrap().contains("flow lower ("), "{events}");

        shell.run(&format!("{flags} --events e.jsonl"), &input).ok();
        let last: Value = serde_json::from_str(text(&shell, "e.jsonl").lines().last().unwrap()).unwrap();
        assert_eq!([&last["reasons"][0]["column"], &last["reasons"][0]["shift"]], ["flow", "lower"]);
        run(&format!("{command} --unknown new"), "x,label\n1,a\n2,new\n").ends(1, &["line 3"]);
    }
}

#[test]
fn a_saved_state_is_frozen_and_thawed() {
    let shell = marked();
    shell.run("label --state s --window none --labels marks.csv", &recording(&[0.0, 9.0])).ok();
    let probe = || shell.run("label --from s --freeze --format jsonl", "flow,heat\n4,0\n").ok().stdout;
    shell.run("label --state s --freeze", "flow,heat\n0,0\n").ok();
    let before = probe();
    shell.run("label --state s", &recording(&[3.0, 4.0])).ends(0, &["frozen", "--no-freeze"]);
    assert_eq!(probe(), before);
    shell.run("label --state s --no-freeze", &recording(&[3.0, 4.0])).ok();
    assert_ne!(probe(), before);
}

#[test]
fn a_poor_choice_of_window_gets_a_notice() {
    let table = |step: u32| {
        (0..300).fold("x\n".to_owned(), |all, row: u64| format!("{all}{}\n", row.pow(step) % 1009))
    };
    let suggests = |flags: &str, step| {
        run(&format!("label {flags}"), &table(step)).ok().stderr.contains("--window auto")
    };
    assert!(suggests("", 1));
    assert!(!suggests("", 3) && !suggests("--window none", 1) && !suggests("--method tlp", 1));

    let fills = |flags: &str| {
        !run(&format!("label {flags}"), &recording(&[0.0])).ok().stderr.contains("never filled")
    };
    assert!(fills("--window 200") && !fills("--window 201") && !fills("--window 2 --max-gap 0.01"));
}
