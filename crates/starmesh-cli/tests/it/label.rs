//! The contract of `label`.

use crate::{Shell, run};

const TLP: &str = "label --method tlp --tau 5 --sigma 0.2";

/// A table of one feature from rows written as `0:a 0.5:`.
fn table(rows: &str) -> String {
    format!("x,label\n{}\n", rows.replace(':', ",").replace(' ', "\n"))
}

#[test]
fn each_row_gets_one_record_with_its_basis() {
    let outcome = run(TLP, &table("0.3: 0:a 1:b 50:? 0.1:?")).ok();
    assert!(outcome.stdout.starts_with("row,prediction,confidence,basis\n0,,0.0,none\n1,a,1.0,given\n"));
    assert_eq!(outcome.column("prediction"), ["", "a", "b", "b", "a"]);
    assert_eq!(outcome.column("basis"), ["none", "given", "given", "nearest", "graph"]);
}

#[test]
fn json_lines_have_scores_and_ties_go_to_the_first_class() {
    let outcome = run(&format!("{TLP} --format jsonl"), &table("0:a 0:b 0:")).ok();
    let last: serde_json::Value = serde_json::from_str(outcome.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(
        (&last["prediction"], &last["scores"]),
        (&"a".into(), &serde_json::json!({"a": 0.5, "b": 0.5}))
    );
}

#[test]
fn classes_are_text_shown_as_first_spelled() {
    assert_eq!(run(TLP, &table("0:-1 1:+1 0.9:")).ok().column("prediction"), ["-1", "+1", "+1"]);
    assert_eq!(run(TLP, &table("0:1 1:2.0 0:1.0 0.9:")).ok().column("prediction"), ["1", "2.0", "1", "2.0"]);
    assert_eq!(run("label --unlabelled -1", &table("0:-1 1:b")).ok().column("prediction"), ["", "b"]);
}

#[test]
fn two_rings_need_the_whole_stream() {
    let rings = run("generate rings --rows 10000 --truth", "").ok().stdout;
    let accuracy = |method| {
        let outcome = run(&format!("label --method {method} --tau 40 --sigma 0.1"), &rings).ok();
        outcome.column("truth").iter().zip(outcome.column("prediction")).filter(|(a, b)| *a == b).count()
    };
    assert_eq!(accuracy("tlp"), 10_000);
    assert!(accuracy("swlp") < 7000);
}

#[test]
fn answers_depend_on_neither_threads_nor_later_rows() {
    let sensor = run("generate sensor --rows 6000", "").ok().stdout;
    let whole = run("label --window 32 --hop 4 --format jsonl --threads 1", &sensor).ok().stdout;
    let start: String = sensor.split_inclusive('\n').take(4501).collect();
    let part = run("label --window 32 --hop 4 --format jsonl --threads 3", &start).ok().stdout;
    assert!(part.lines().eq(whole.lines().take(4500)));
}

#[test]
fn questions_have_a_column_and_keep_to_their_budget() {
    let sensor = run("generate sensor --rows 3000", "").ok().stdout;
    let outcome = run("label --ask 0.01", &sensor).ok();
    assert!((20..=30).contains(&outcome.column("ask").iter().filter(|&&ask| ask == "1").count()));
    assert!(run("label --ask 0.01 --format jsonl", &sensor).ok().stdout.contains(r#""ask":true"#));
}

#[test]
fn a_bad_row_stops_the_run_after_the_answers_and_state_before_it() {
    let shell = Shell::new();
    shell.run(&format!("{TLP} --state clean"), &table("0:a 1:b")).ok();
    for value in ["oops", "inf", "1e308"] {
        shell.write("data.csv", table(&format!("0:a 1:b {value}:c 0.9:")));
        let stopped = shell.run(&format!("{TLP} data.csv --state {value}"), "");
        assert_eq!(stopped.ends(1, &["data.csv, line 4, column \"x\""]).column("row"), ["0", "1"]);
        assert_eq!(shell.read(value), shell.read("clean"));

        let skipped =
            shell.run(&format!("{TLP} data.csv --on-bad-row skip"), "").ends(0, &["1 bad row skipped"]);
        assert_eq!(skipped.column("prediction"), ["a", "b", "", "b"]);
    }
}

#[test]
fn too_many_classes_are_refused_at_their_line() {
    let rows: Vec<_> = (0..1100).map(|row| format!("{row}:c{row}")).collect();
    let outcome =
        run("label --method lolp --sigma 1", &table(&rows.join(" "))).ends(1, &["line 1026", "classes"]);
    assert_eq!(outcome.column("row").len(), 1024);
}

#[test]
fn a_sigma_that_isolates_the_rows_gets_a_warning() {
    let rows: Vec<_> = (2..400).map(|row| format!("{}:", 100 * row)).collect();
    run(TLP, &table(&format!("0:a 100:b {}", rows.join(" ")))).ends(0, &["try --sigma"]);
}

#[test]
fn bad_usage_has_status_2_and_names_the_flag() {
    for (flags, words) in [
        ("--method tlp --tau 0", "--tau must be"),
        ("--method tlp --sigma NaN", "--sigma must be"),
        ("--method tlp --half-life soon", "--half-life must be"),
        ("--method lolp --tau 3", "does not use --tau"),
        ("--label-column kind", "no column \"kind\""),
        ("--threads 0", "--threads"),
        (".stdin --output .stdin", "overwrite"),
    ] {
        assert_eq!(run(&format!("label {flags}"), &table("0:a")).ends(2, &[words]).stdout, "");
    }
    run("label nowhere.csv", "").ends(1, &["nowhere.csv"]);
}

#[test]
fn the_output_file_sets_the_format() {
    let shell = Shell::new();
    let outcome = shell.run("label -q -o out.jsonl", &table("0:a")).ok();
    assert_eq!(outcome.stdout + &outcome.stderr, "");
    assert!(shell.read("out.jsonl").starts_with(b"{\"row\":0,"));
}

#[test]
fn far_rows_and_late_classes_do_not_upset_the_graph() {
    let far: Vec<_> = (0..15).map(|row| format!("50.0{row}:")).collect();
    let outcome = run(TLP, &table(&format!("0:a 1:b {} 0.9: 9:c 9.1:", far.join(" ")))).ok();
    assert_eq!(outcome.column("prediction")[2..], [&["b"; 16][..], &["c"; 2]].concat());
    assert_eq!(outcome.column("basis")[2..18], [&["nearest"; 15][..], &["graph"]].concat());
}

#[test]
fn without_options_the_unit_and_origin_do_not_matter() {
    let predictions = |scale: f64, shift: f64| {
        let row = |n: u32| {
            let x = f64::from(n % 2 * 8 + n * n % 5) * scale + shift;
            format!("{x}:{}", ["a", "b", ""][n.min(2) as usize])
        };
        run("label", &table(&(0..200).map(row).collect::<Vec<_>>().join(" ")))
            .ok()
            .column("prediction")
            .concat()
    };
    for (scale, shift) in [(1.0, 0.0), (1.0 / 16.0, 0.0), (1000.0, 0.0), (1.0, 1e9)] {
        assert_eq!(predictions(scale, shift), "ab".repeat(100));
    }
}
