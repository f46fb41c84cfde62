//! `--unknown` on a saved state, and the new states that it then finds.

use serde_json::Value;

use crate::Shell;

/// For two pumps in turn, 300 rows for each rise of the first one's pressure.
fn pumps(rises: &[f64]) -> String {
    let noise = |row: usize| ((row * row) as f64).sin();
    let row = |row: usize| {
        let (pump, rise) = if row.is_multiple_of(2) { ("a", rises[row / 600]) } else { ("b", 0.0) };
        format!("{pump},{:.3},{:.3}\n", noise(2 * row), noise(2 * row + 1) + rise)
    };
    format!("pump,flow,pressure\n{}", String::from_iter((0..600 * rises.len()).map(row)))
}

#[test]
fn a_saved_state_starts_watching_and_its_new_state_is_named() {
    let shell = Shell::new();
    shell.write("marks.csv", "pump,start_row,end_row,label\na,0,299,usual\nb,0,299,usual\n");
    shell
        .run("label --key pump --labels marks.csv --window 16 --state s --events old.csv", &pumps(&[0.0]))
        .ok();
    shell.run("labels new s", "").ends(0, &["only with --unknown"]);

    let later = pumps(&[0.0, 9.0, 0.0, 9.0, 0.0]);
    shell
        .run("label --state s --unknown usual", &later)
        .ends(2, &["--unknown must be a name that no class has"]);
    shell.run("label --state s --unknown new --events old.csv", &later).ends(1, &["a new file"]);
    shell.run("label --state s --unknown new", &later).ends(0, &["without a name: 1"]);
    let found: Value = serde_json::from_str(&shell.run("labels new s --json", "").ok().stdout).unwrap();
    let state = &found["states"][0];
    assert_eq!(
        [&state["key"], &state["nearest"], &state["reasons"][0]["column"]],
        ["a", "usual", "pressure"]
    );
    assert!(state["count"] == 2 && shell.run("labels new s", "").stdout.contains("pressure higher"));

    shell.run(&format!("labels name s {} blocked", state["id"]), "").ends(2, &["--key"]);
    shell.run("labels dismiss s 99 --key a", "").ends(2, &["no new state 99"]);
    shell.run(&format!("labels name s {} blocked --key a", state["id"]), "").ok();
    assert_eq!(shell.run("labels list s", "").stdout.matches("blocked").count(), 2);
    assert_eq!(shell.run("label --state s", &pumps(&[9.0])).ok().column("prediction")[598], "blocked");
    assert_eq!(
        shell.run("label --state s --no-unknown", &pumps(&[-9.0])).ok().column("prediction")[598],
        "usual"
    );
}
