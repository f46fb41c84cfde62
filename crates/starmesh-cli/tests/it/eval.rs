//! `starmesh eval`.

use serde_json::Value;

use super::*;

/// Two clusters of 60 rows, in spells of 10. One class has a name that is markup.
fn table() -> String {
    let row = |n: usize| {
        format!("{},{}\n", (n / 10 % 2 * 100) as f64 + n as f64 / 100.0, ["ok", "<b>hot"][n / 10 % 2])
    };
    "x,label\n".to_owned() + &(0..120).map(row).collect::<String>()
}

fn methods(outcome: Outcome) -> Vec<Value> {
    serde_json::from_str::<Value>(&outcome.ok().stdout).unwrap()["methods"].as_array().unwrap().clone()
}

#[test]
fn the_baselines_stand_beside_the_methods() {
    let found = methods(run("eval --json --per-class 2 --methods tlp,lolp,propagate --tau 5", &table()));
    let names: Vec<_> = found.iter().map(|method| method["method"].as_str().unwrap()).collect();
    assert_eq!(names, ["tlp", "lolp", "propagate", "labels only", "nearest label", "majority"]);
    let balanced: Vec<_> = found.iter().map(|method| method["balanced_accuracy"].as_f64().unwrap()).collect();
    assert_eq!(balanced, [1.0, 1.0, 1.0, 1.0, 1.0, 0.5]);
    assert!(found[0]["seconds_a_row"].as_f64() > Some(0.0) && found[0]["state_bytes"].as_u64() > Some(0));
}

#[test]
fn the_reliability_table_accounts_for_every_answer() {
    let found = methods(run("eval --json --per-class 2", &table()));
    let of_bands = |field| {
        found[0]["reliability"].as_array().unwrap().iter().map(move |band| band[field].as_f64().unwrap())
    };
    let right: f64 = of_bands("share").zip(of_bands("accuracy")).map(|(share, right)| share * right).sum();
    assert!((right - found[0]["accuracy"].as_f64().unwrap()).abs() < 1e-9 && right > 0.9);
    assert!(run("eval", &table()).ok().stdout.contains("Reliability"));
}

#[test]
fn events_are_scored_against_the_background() {
    let found =
        methods(run("eval --json --first 20 --ranges --method lolp --hold 4 --background ok", &table()));
    let events =
        ["actual", "caught", "false_alarms", "delay_rows"].map(|name| found[0]["events"][name].as_f64());
    assert_eq!(events, [5.0, 5.0, 0.0, 3.0].map(Some));
}

#[test]
fn the_report_fetches_nothing_and_keeps_names_as_text() {
    let shell = Shell::new();
    let outcome = shell.run("eval --share 20% --delay 2 --report out.html", &table()).ok();
    assert!(["20% at random", "nearest label", "<b>hot"].iter().all(|word| outcome.stdout.contains(word)));
    let page = String::from_utf8(shell.read("out.html")).unwrap();
    assert!(["Accuracy over time", "Confusion", "&lt;b&gt;hot"].iter().all(|word| page.contains(word)));
    assert!(["<b>hot", "<script", "src=", "href=", "url("].iter().all(|word| !page.contains(word)));
}

#[test]
fn mistakes_are_named() {
    for (flags, status, words) in [
        ("--methods tpl", 2, "tlp"),
        ("--methods lolp --tau 5", 2, "--tau"),
        ("--share 2", 2, "from 0 to 1"),
        ("--seeds 0", 2, "--seeds"),
        ("--background fine", 2, "ok, <b>hot"),
        ("--first 120", 1, "nothing to score"),
    ] {
        run(&format!("eval {flags}"), &table()).ends(status, &[words]);
    }
    run("eval", "x,label\n1,\n2,\n").ends(1, &["no row has a class"]);
}
