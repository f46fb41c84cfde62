//! Saving and resuming.

use crate::{Shell, run};

#[test]
fn a_run_resumed_anywhere_equals_an_unbroken_one() {
    let rows: Vec<_> = (0..60)
        .map(|row| {
            let x = if row % 7 == 5 { String::new() } else { (row * row % 11).to_string() };
            format!("{row};{x};{},5;{}\n", row % 4, ["a", "b", ""][(row % 9).min(2)])
        })
        .collect();
    let table = |rows: &[String]| format!("id;x;y;kind\n{}", rows.concat());
    for flags in ["", "--method tlp --tau 5", "--method tlp --tau 5 --window 8 --hop 3 --scale"] {
        let label = format!("label --format jsonl --label-column kind {flags}");
        let unbroken = run(&label, &table(&rows)).ok().stdout;
        for cut in [0, 1, 4, 5, 6, 12, 33] {
            let shell = Shell::new();
            let first = shell.run(&format!("{label} --state s"), &table(&rows[..cut])).ok().stdout;
            // Once a row has been read, the state knows the options and the columns.
            let again = if cut == 0 { &label } else { "label --format jsonl" };
            let second = shell.run(&format!("{again} --state s"), &table(&rows[cut..])).ok().stdout;
            assert_eq!(first + &second, unbroken, "{flags} at {cut}");
        }
    }
}

#[test]
fn a_refused_state_is_left_alone() {
    let shell = Shell::new();
    shell.run("label --method tlp --tau 5 --state s", "x,label\n0,a\n").ok();
    let good = shell.read("s");
    shell.run("label --tau 6 --state s", "x\n1\n").ends(2, &["--tau is 6, but the saved model has 5"]);
    shell.run("label --state s", "y\n1\n").ends(1, &["no column \"x\""]);
    assert_eq!(shell.read("s"), good);

    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    // The header has the format's version at byte 8, and its own checksum at byte 20.
    let mut newer = good.clone();
    newer[8] += 1;
    let checksum = crc32fast::hash(&newer[8..20]);
    newer[20..24].copy_from_slice(&checksum.to_le_bytes());
    for (bytes, words) in [
        (&good[..good.len() - 3], "truncated"),
        (&flipped, "damaged"),
        (&newer, "newer"),
        (b"x,label\n0,a\n", "not a"),
    ] {
        shell.write("s", bytes);
        shell.run("label --state s", "x\n1\n").ends(1, &[words]);
        assert_eq!(shell.read("s"), bytes);
    }
}

#[test]
fn a_file_that_a_state_has_learned_is_refused() {
    type Time = fn(usize) -> String;
    let cases: [(&str, Time); 3] = [
        ("", |_| String::new()),
        ("time,", |row| format!("{},", row as f64 / 2.0)),
        ("time,", |row| format!("2024-01-31 10:{:02}:{:02},", row / 60, row % 60)),
    ];
    for ((name, time), first) in cases.into_iter().zip(["label", "propagate", "label"]) {
        let table = |rows: std::ops::Range<usize>| {
            let row =
                |row| format!("{}{},{}\n", time(row), row * row % 101, ["a", "b", ""][(row % 9).min(2)]);
            format!("{name}x,label\n{}", rows.map(row).collect::<String>())
        };
        let shell = Shell::new();
        for (file, rows) in [("a", 0..40), ("copy", 0..40), ("b", 40..80), ("grown", 0..60), ("c", 80..84)] {
            shell.write(file, table(rows));
        }
        shell.run(&format!("{first} a --state s"), "").ok();
        shell.run("label b c --state s", "").ok();
        let before = shell.read("s");
        for (file, words) in
            [("a", "this file"), ("copy", "this file"), ("c", "this file"), ("grown", "first 40 rows")]
        {
            let refused =
                shell.run(&format!("label {file} --state s"), "").ends(1, &["already learned", words]);
            assert!(refused.stdout.is_empty() && shell.read("s") == before);
        }
        shell.run("label a copy --state other", "").ends(1, &["copy: the state has already learned"]);
        assert_eq!(shell.run("label a --from s", "").ok().column("row").len(), 40);
    }
}

#[test]
fn rows_that_recur_by_chance_are_new_to_a_state() {
    let shell = Shell::new();
    for rows in ["0,a\n9,b\n", "0,a\n9,b\n4,\n", "5,\n5,\n", "5,\n5,\n"] {
        shell.write("poll.csv", format!("x,label\n{rows}"));
        shell.run("label poll.csv --state s", "").ok();
    }
}

#[test]
fn a_state_that_cannot_be_saved_fails_before_any_work() {
    assert_eq!(run("label --state nowhere/s", "x,label\n0,a\n").ends(1, &["cannot save"]).stdout, "");
}

#[test]
fn a_model_saved_by_the_library_is_resumed_by_its_column_names() {
    let mut model = starmesh::Model::new(starmesh::Config::default());
    model.set_column_names(vec!["x".into(), "y".into()]).unwrap();
    model.observe_many(&[0.0, 9.0, 9.0, 0.0], 2, &[Some("a"), Some("b")]).unwrap();
    let shell = Shell::new();
    shell.write("s", model.to_bytes());
    let outcome = shell.run("label --state s", "y,x\n8.5,0.5\n").ok();
    assert_eq!((outcome.column("row"), outcome.column("prediction")), (vec!["2"], vec!["a"]));
}

#[test]
fn inspect_describes_a_state() {
    let shell = Shell::new();
    shell.run("label --method tlp --tau 7 --key who --state s", "who,x,label\np,0,a\nq,1,b\np,2,\n").ok();
    let text = shell.run("inspect s", "").ok().stdout;
    for words in ["--tau 7", "key: who", "3 (2 labelled)", "2: a, b", "2: p, q"] {
        assert!(text.contains(words), "{text}");
    }
    let json: serde_json::Value =
        serde_json::from_str(&shell.run("inspect s --json", "").ok().stdout).unwrap();
    assert_eq!((&json["options"]["tau"], &json["keys"][0]["rows"]), (&7.into(), &2.into()));
}
