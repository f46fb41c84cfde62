//! `starmesh labels`, on a saved state.

use serde_json::Value;

use crate::Shell;

/// Rows near 0, 5 and 9 in turn, ten of each. With keys, two take turns.
fn rows(count: usize, keyed: bool) -> String {
    let row = |row: usize| {
        let (key, step) = if keyed { (["a,", "b,"][row % 2], row / 2) } else { ("", row) };
        let x = [0.0, 5.0, 9.0][step / 10 % 3] + (row * 7 % 10) as f64 / 50.0;
        format!("{key}08:{:02}:{:02},{x}\n", step / 60, step % 60)
    };
    format!("{}time,x\n{}", if keyed { "unit," } else { "" }, (0..count).map(row).collect::<String>())
}

fn taught(marks: &str, flags: &str) -> Shell {
    let shell = Shell::new();
    shell.write("marks.csv", marks);
    shell
        .run(&format!("label --labels marks.csv --state s {flags}"), &rows(120, flags.contains("--key")))
        .ok();
    shell
}

fn listed(shell: &Shell, field: &str) -> Vec<String> {
    let list: Value = serde_json::from_str(&shell.run("labels list s --json", "").ok().stdout).unwrap();
    let text = |label: &Value| label[field].as_str().map_or(label[field].to_string(), Into::into);
    list["labels"].as_array().unwrap().iter().map(text).collect()
}

fn answers(shell: &Shell) -> String {
    shell.run("label --from s", "x\n0.1\n5.1\n9.1\n").ok().column("prediction").join(" ")
}

const MARKS: &str = "start_row,end_row,label\n0,9,low\n10,19,mid\n20,29,hihg\n30,39,-1\n";

#[test]
fn slips_are_mended_in_a_saved_state() {
    for method in ["auto", "tlp", "cg"] {
        let shell = taught(MARKS, &format!("--window none --method {method}"));
        assert_eq!(listed(&shell, "label"), ["low", "mid", "hihg", "-1"]);
        assert_eq!(listed(&shell, "last_time")[1], "08:00:19");

        shell.run("labels retract s 4", "").ok();
        shell.run("labels rename s hihg high", "").ok();
        assert_eq!(answers(&shell), "low mid high");
        shell.run("labels merge s mid high --into on", "").ok();
        assert_eq!(answers(&shell), "low on on");
        shell.run("labels remove s low", "").ok();
        assert_eq!(answers(&shell), "on on on");
        assert_eq!(listed(&shell, "id"), ["2", "3"]);
    }
}

#[test]
fn a_refused_correction_leaves_the_file_alone() {
    let shell = taught(MARKS, "--window none --unlabelled 0");
    let before = shell.read("s");
    for (words, message) in [
        ("retract s 1 9", "no label 9"),
        ("retract s 1 --key a", "no keys"),
        ("remove s -1 absent", "no class \"absent\""),
        ("rename s low NA", "means unlabelled"),
        ("merge s low --into 0.0", "means unlabelled"),
    ] {
        shell.run(&format!("labels {words}"), "").ends(2, &[message]);
        assert_eq!(shell.read("s"), before);
    }
}

#[test]
fn exported_labels_give_the_same_run_again() {
    let keyed = "unit,start_row,end_row,label\na,0,19,low\nb,20,39,\"=mid, or so\"\na,40,59,high\n";
    for (marks, flags) in [
        (MARKS, ""),
        ("row,label\n3,low\n14,mid\n15,mid\n", ""),
        (keyed, "--key unit"),
        (keyed, "--key unit --share-labels"),
    ] {
        let (shell, input) = (taught(marks, flags), rows(120, flags.contains("--key")));
        let expected = shell.run(&format!("label --labels marks.csv {flags}"), &input).ok().stdout;
        for export in ["labels export s", "labels export s --by-time"] {
            shell.write("again.csv", shell.run(export, "").ok().stdout);
            assert_eq!(shell.run(&format!("label --labels again.csv {flags}"), &input).ok().stdout, expected);
        }
    }
}

#[test]
fn each_key_has_its_own_ids_and_a_shared_label_is_taken_back_from_all() {
    let marks = "unit,start_row,end_row,label\na,2,19,low\nb,20,39,mid\na,40,59,high\n";
    let shell = taught(marks, "--window none --key unit --share-labels");
    assert_eq!(listed(&shell, "key"), ["a", "a", "b"]);
    assert_eq!(listed(&shell, "first"), ["1", "20", "10"]);
    shell.run("labels retract s 1", "").ends(2, &["give --key"]);
    shell.run(&format!("labels retract s {} --key b", listed(&shell, "id")[2]), "").ok();
    let later = shell.run("label --state s", "unit,x\na,5\nb,5\nc,5\n").ok();
    assert!(later.column("prediction").iter().all(|class| ["low", "high"].contains(class)), "{later:?}");
}

#[test]
fn a_label_after_a_skipped_row_has_its_own_row_and_time() {
    let shell = Shell::new();
    shell.run("label --state s --on-bad-row skip", "time,x,label\n1,0,a\n2,oops,\n3,5,b\n").ok();
    assert_eq!(
        (listed(&shell, "first"), listed(&shell, "first_time")),
        (["0", "2"].map(String::from).into(), ["1", "3"].map(String::from).into())
    );
}

#[test]
fn an_export_says_when_it_is_not_all_that_was_learned() {
    let shell = taught(MARKS, "--window none");
    shell.run("labels retract s 4", "").ok();
    assert_eq!(shell.run("labels export s", "").ok().stderr, "");
    shell.run("label --from s --state t", "x,label\n0,low\n").ok();
    shell.run("labels export t", "").ends(0, &["more labels"]);
}

#[test]
fn a_renamed_background_still_makes_no_events() {
    let shell =
        taught("start_row,end_row,label\n20,29,fault\n", "--window none --background ok --reviewed ..29");
    shell.run("labels rename s ok normal", "").ok();
    let later = shell.run("label --state s --events e.csv", "x\n0\n9\n0\n").ok();
    assert_eq!(later.column("prediction"), ["normal", "fault", "normal"]);
    assert!(!String::from_utf8(shell.read("e.csv")).unwrap().contains("normal"));
}
