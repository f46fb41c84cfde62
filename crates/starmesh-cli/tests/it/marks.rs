//! Ranges, reviewed rows, events, gaps and shared labels.

use super::*;

/// A row a second from 10:00:00 on. `x` is near 0 for each `.` of `pattern`, and near 9 for each `#`.
fn log(first_second: usize, pattern: &str) -> String {
    let row = |(n, mark)| format!("10:{:02}:{:02},{}\n", n / 60, n % 60, if mark == '#' { 9 } else { 0 });
    "time,x\n".to_owned() + &(first_second..).zip(pattern.chars()).map(row).collect::<String>()
}

fn initials(outcome: &Outcome, column: &str) -> String {
    outcome.column(column).iter().map(|cell| cell.chars().next().unwrap_or('-')).collect()
}

fn marked() -> Shell {
    let shell = Shell::new();
    shell.write("marks.csv", "start,end,label\n10:00:03,10:00:05,fault\n");
    shell
}

const LEARN: &str = "label --method lolp --sigma 0.1 --labels marks.csv --background ok";

#[test]
fn the_reviewed_rows_are_given_the_background() {
    let (shell, rows) = (marked(), log(0, "...###..##"));
    for (span, expected) in
        [("--reviewed ..10:00:05", 6), ("--reviewed ..10:00:07", 8), ("--reviewed ..", 10)]
    {
        let outcome = shell.run(&format!("{LEARN} {span}"), &rows).ends(0, &["became \"ok\""]);
        assert_eq!(outcome.column("basis").iter().filter(|&&basis| basis == "given").count(), expected);
        assert_eq!(initials(&outcome, "prediction"), if expected < 10 { "ooofffooff" } else { "ooofffoooo" });
    }
    shell.run("label --labels marks.csv", &rows).ends(0, &["only class", "--background"]);
    shell.run(&format!("{LEARN} --reviewed 10:00:07"), &rows).ends(2, &["START..END"]);
    let by_row = run("label --background ok --reviewed 1..1", "x,label\n1,\n1,\n9,fault\n").ok();
    assert_eq!(by_row.column("prediction"), ["", "ok", "fault"]);
}

#[test]
fn events_are_announced_and_a_resumed_run_writes_the_same_ones() {
    let (shell, pattern) = (marked(), "...###....#...#####....###");
    shell.run(&format!("{LEARN} --reviewed ..10:00:05 --hold 2 --events whole.csv"), &log(0, pattern)).ok();
    let whole = String::from_utf8(shell.read("whole.csv")).unwrap();
    let spans: Vec<_> =
        whole.lines().map(|line| line.split(',').take(4).collect::<Vec<_>>().join(" ")).collect();
    let expected =
        ["key start end class", " 10:00:03  fault", " 10:00:03 10:00:06 fault", " 10:00:15  fault"];
    assert_eq!((&spans[..4], spans.len()), (&expected.map(String::from)[..], 7));
    assert_eq!(spans[6], " 10:00:24 10:00:25 fault");

    shell
        .run(&format!("{LEARN} --reviewed .. --hold 2 --state s --events parts.csv"), &log(0, &pattern[..6]))
        .ok();
    for (start, end) in [(6, 17), (17, 20), (20, 26)] {
        shell.run("label --state s --events parts.csv", &log(start, &pattern[start..end])).ok();
    }
    let parts = String::from_utf8(shell.read("parts.csv")).unwrap();
    assert_eq!(parts.lines().collect::<Vec<_>>(), whole.lines().take(6).collect::<Vec<_>>());
    shell.run("label --labels marks.csv --events marks.csv", "").ends(2, &["--events would overwrite"]);
}

#[test]
fn events_of_keys_stay_apart_in_json() {
    let shell = Shell::new();
    shell.run("label --key k --events e.jsonl", "k,x,label\np,0,=a\nq,0,b\np,0,\nq,9,c\n").ok();
    let text = String::from_utf8(shell.read("e.jsonl")).unwrap();
    let events: Vec<serde_json::Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ended = events.iter().filter(|event| !event["end"].is_null());
    let ended: Vec<_> =
        ended.map(|e| format!("{}{}{}-{}", e["key"], e["class"], e["start_row"], e["end_row"])).collect();
    assert_eq!(ended, [r#""q""b"1-1"#, r#""p""=a"0-2"#, r#""q""c"3-3"#]);
}

#[test]
fn no_window_spans_a_gap_a_step_back_or_two_recordings() {
    let shell = marked();
    for (name, first_second) in [("0.csv", 0), ("1.csv", 8), ("late.csv", 100)] {
        shell.write(name, log(first_second, "...###.."));
    }
    let unanswered = |files: &str, words| {
        let outcome =
            shell.run(&format!("{LEARN} --reviewed ..10:00:05 --window 3 {files}"), "").ends(0, words);
        outcome.column("basis").iter().filter(|&&basis| basis == "none").count()
    };
    assert_eq!(unanswered("0.csv 1.csv", &[]), 0);
    assert_eq!(unanswered("0.csv late.csv", &["late.csv", "gap in time"]), 2);
    assert_eq!(unanswered("0.csv late.csv --max-gap 95", &[]), 0);
    assert_eq!(unanswered("0.csv late.csv 1.csv", &["1.csv", "backwards", "10.csv before 2.csv"]), 4);

    shell.write("untimed.csv", "x,label\n0,\n0,\n0,a\n0,\n");
    let twice = shell.run("label --window 3 untimed.csv untimed.csv", "").ok();
    assert_eq!(initials(&twice, "prediction"), "--aa--aa");

    shell.run(&format!("{LEARN} --reviewed ..10:00:05 --window 3 --state s 0.csv"), "").ok();
    let resumed = shell.run("label --state s late.csv", "").ends(0, &["gap in time"]);
    assert_eq!(resumed.column("basis")[..2], ["none"; 2]);
}

#[test]
fn keys_from_file_names_can_share_their_labels() {
    let shell = Shell::new();
    shell.write("day1_ann.csv", "x,label\n0,sit\n9,run\n");
    shell.write("day1_bo.csv", "x\n8\n");
    shell.write("day2_bo.csv", "x\n1\n");
    let files = "label day1_ann.csv day1_bo.csv day2_bo.csv --key-from-name _(.+)";
    let apart = shell.run(files, "").ends(0, &["\"bo\"", "--share-labels"]);
    assert_eq!(apart.column("prediction")[2..], ["", ""]);
    let shared = shell.run(&format!("{files} --share-labels --state s"), "").ok();
    assert_eq!(
        (shared.column("key"), initials(&shared, "prediction")),
        (vec!["ann", "ann", "bo", "bo"], "srrs".into())
    );

    shell.write("day3_cy.csv", "x\n8.5\n");
    assert_eq!(shell.run("label day3_cy.csv --state s", "").ok().column("prediction"), ["run"]);
    assert_eq!(shell.run("label --from s", "x\n0.5\n").ok().column("prediction"), ["sit"]);
    shell.run("label day1_ann.csv --share-labels", "").ends(2, &["--key"]);
    shell.run("label day1_ann.csv --key-from-name user", "").ends(2, &["matches nothing"]);
}

#[test]
fn a_file_whose_labels_come_late_is_pointed_to_propagate() {
    let (shell, rows) = (Shell::new(), format!("x,label\n0,a\n{}9,b\n", "8,\n".repeat(150)));
    shell.write("late.csv", &rows);
    shell.run("label late.csv", "").ends(0, &["starmesh propagate"]);
    assert!(!run("label", &rows).ok().stderr.contains("propagate"));
}

#[test]
fn label_carries_on_from_the_state_that_propagate_saves() {
    let (shell, flags) =
        (marked(), "--labels marks.csv --background ok --reviewed ..10:00:05 --window 2 --hold 2 --state");
    shell.run(&format!("propagate {flags} whole"), &log(0, "...###..##.")).ok();
    shell.run(&format!("label {flags} stream"), &log(0, "...###..##.")).ok();
    shell.run(&format!("propagate {flags} whole"), "").ends(2, &["exists"]);
    let [whole, stream] =
        ["whole", "stream"].map(|state| shell.run(&format!("label --state {state}"), &log(11, ".###.")).ok());
    assert_eq!(whole.column("row"), ["11", "12", "13", "14", "15"]);
    assert_eq!(whole.stdout, stream.stdout);
}
