//! Missing values, which are masked with `--window auto` and filled without.

use crate::{Shell, run};

/// `y` has no value in the first five rows, of which three are labelled, nor in every tenth.
fn gappy() -> String {
    let row = |row: usize| {
        let y = if row < 5 || row.is_multiple_of(10) { String::new() } else { (row % 3).to_string() };
        let label = ["a", "a", "a"].get(row).unwrap_or(if (60..80).contains(&row) { &"b" } else { &"" });
        format!("{}.{},{y},{label}\n", row / 50 % 2 * 9, row * 7 % 10)
    };
    "x,y,label\n".to_owned() + &(0..200).map(row).collect::<String>()
}

#[test]
fn the_window_decides_what_becomes_of_a_missing_value() {
    for command in ["label --features x,y", "propagate --features x,y"] {
        let with = |flags| run(&format!("{command} {flags}"), &gappy());
        assert_eq!(with("--ranges").ends(0, &["24 missing values masked"]).column("basis")[0], "given");
        for flags in ["--ranges --missing last", "--window 2"] {
            assert_eq!(with(flags).ends(0, &["19 missing values took"]).column("basis")[2], "given");
        }
        with("--ranges --missing error").ends(1, &["the value is missing"]);
        with("--window 4 --missing mask").ends(2, &["--window auto"]);
    }
}

#[test]
fn a_resumed_run_masks_as_an_unbroken_one() {
    let (shell, rows) = (Shell::new(), gappy());
    let (first, rest) = rows.split_at(rows.match_indices('\n').nth(70).unwrap().0 + 1);
    shell.run("label --ranges --features x,y --state whole", &rows).ok();
    shell.run("label --ranges --features x,y --state parts", first).ok();
    shell.run("label --state parts", rest).ends(0, &["13 missing values masked"]);
    assert!(shell.read("whole") == shell.read("parts"));
}

#[test]
fn marks_teach_where_a_column_has_yet_to_start() {
    let row = |row: usize| {
        let y = if row < 1600 { String::new() } else { format!("1000.{}", row * 3 % 10) };
        let class = ["a", "b"][row / 5 % 2];
        format!("{}.{},{y},{}\n", row / 5 % 2 * 9, row * 7 % 10, if row < 20 { class } else { "" })
    };
    let (shell, rows) = (Shell::new(), "x,y,label\n".to_owned() + &(0..2000).map(row).collect::<String>());
    shell.write("late.csv", &rows);
    for words in ["label", "label late.csv", "propagate", "propagate late.csv"] {
        let outcome = shell.run(words, &rows).ends(0, &["2 features"]);
        let classes = outcome.column("prediction");
        assert!((0..2000).all(|row| classes[row] == ["a", "b"][row / 5 % 2]), "{words}");
    }
}
