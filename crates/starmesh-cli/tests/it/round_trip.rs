//! Marks and events that are written and read again cover the same rows.

use super::*;

const ROWS: usize = 90;

/// A table's time columns, each row's cells in them, and the flags that go with them.
type Clock = (&'static str, fn(usize) -> String, &'static str);

const UNTIMED: Clock = ("id", |row| format!("r{row}"), "");
const TIMED: [Clock; 13] = [
    ("time", |row| (row as f64 / 4.0).to_string(), ""),
    ("time", |row| (100.0 + row as f64 / 30.0).to_string(), ""),
    ("time_ms", |row| (row * 33).to_string(), ""),
    ("timestamp", |row| (1_706_695_200.0 + row as f64 / 7.0).to_string(), ""),
    ("frame", |row| row.to_string(), "--rate 20"),
    ("frame", |row| (1000 + row).to_string(), "--rate 29.97"),
    ("frame", |row| (1000 + row).to_string(), "--rate 29.97 --time-column frame"),
    ("frame", |row| row.to_string(), "--rate 3 --start 2024-01-31T23:59:50"),
    ("time", |row| format!("2024-01-31T10:{:02}:{:02}.25+01:00", row / 60, row % 60), ""),
    ("time", past_midnight, ""),
    ("date,time", |row| format!("2024-01-{},{}", if row < 45 { 30 } else { 31 }, past_midnight(row)), ""),
    ("year,month,day", |row| format!("2024,{},{}", 1 + row / 28, 1 + row % 28), ""),
    ("Time (min)", |row| (row as f64 / 7.0).to_string(), "--time-column 1"),
];

fn past_midnight(row: usize) -> String {
    if row < 45 { format!("23:59:{:02}", 15 + row) } else { format!("00:00:{:02}", row - 45) }
}

/// A class for each row, in bouts of 1 to 12.
fn bouts(seed: u64, classes: &[&'static str]) -> Vec<&'static str> {
    let mut state = seed;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let bout = || vec![classes[below(classes.len())]; 1 + below(12)];
    std::iter::repeat_with(bout).flatten().take(ROWS).collect()
}

fn shell_with((names, time, _): Clock, classes: &[&str]) -> Shell {
    let line = |(row, class)| format!("{},{},{class}\n", time(row), row * 7 % 5);
    let shell = Shell::new();
    shell.write(
        "in.csv",
        format!("{names},x,label\n") + &classes.iter().enumerate().map(line).collect::<String>(),
    );
    shell
}

#[track_caller]
fn check_read_back(shell: &Shell, flags: &str, file: &str, expected: &[&str]) {
    let back = shell.run(&format!("label in.csv --window 1 {flags} --labels {file}"), "");
    let written = String::from_utf8(shell.read(file)).unwrap();
    assert_eq!(back.status, Some(0), "{flags}: {}{written}", back.stderr);
    let answers = back.column("prediction").into_iter().zip(back.column("basis"));
    let given: Vec<_> = answers.map(|(class, basis)| if basis == "given" { class } else { "" }).collect();
    assert_eq!(given, expected, "{flags}: {written}");
    assert!(!back.stderr.contains("two classes") && !back.stderr.contains("clipped"), "{}", back.stderr);
}

fn clocks() -> impl Iterator<Item = (u64, Clock)> {
    (0..).zip(TIMED.into_iter().chain([UNTIMED]))
}

/// Each with the name of a file. Without times there are no seconds to write.
fn formats(clock: Clock) -> impl Iterator<Item = (&'static str, &'static str)> {
    let all = [
        ("csv", "m.csv"),
        ("label-studio", "m.json"),
        ("audacity", "m.txt"),
        ("bids", "m.tsv"),
        ("raven", "m.txt"),
        ("boris", "m.tsv"),
    ];
    all.into_iter().take(if clock.0 == UNTIMED.0 { 2 } else { all.len() })
}

#[test]
fn events_are_read_back_onto_their_rows() {
    for (seed, clock @ (_, _, flags)) in clocks() {
        let classes = bouts(seed, &["a", "b", "c"]);
        let shell = shell_with(clock, &classes);
        for command in ["label", "propagate"] {
            for (format, file) in formats(clock).chain([("csv", "m.jsonl")]) {
                let events = format!("--events {file} --events-format {format}");
                shell.run(&format!("{command} in.csv --window 1 {flags} {events}"), "").ok();
                check_read_back(&shell, flags, file, &classes);
            }
        }
    }
}

#[test]
fn marks_are_read_back_onto_their_rows() {
    for (seed, clock @ (_, _, flags)) in clocks() {
        let classes = bouts(seed, &["a", "b", ""]);
        let shell = shell_with(clock, &classes);
        for (state, command) in ["label", "label --ranges", "propagate --ranges"].into_iter().enumerate() {
            shell.run(&format!("{command} in.csv --window 1 {flags} --state {state}"), "").ok();
            for (format, file) in formats(clock).chain([("csv --by-time", "m.csv")]) {
                shell.write(
                    file,
                    shell.run(&format!("labels export {state} --format {format}"), "").ok().stdout,
                );
                check_read_back(&shell, flags, file, &classes);
            }
        }
    }
}

#[test]
fn the_events_of_keys_are_read_back() {
    let classes = bouts(1, &["a", "b"]);
    let shell = shell_with(("who", |row| ["p", "q"][row % 2].into(), ""), &classes);
    for command in ["label", "propagate"] {
        for (format, file) in [("csv", "m.csv"), ("bids", "m.tsv"), ("raven", "m.txt"), ("boris", "m.tsv")] {
            let flags = "--key who --rate 20";
            shell
                .run(
                    &format!("{command} in.csv --window 1 {flags} --events {file} --events-format {format}"),
                    "",
                )
                .ok();
            check_read_back(&shell, flags, file, &classes);
        }
    }
}

#[test]
fn frames_become_seconds_at_the_rate() {
    let shell = Shell::new();
    let line = |frame| format!("{frame},{}\n", if (200..400).contains(&frame) { "9,bout" } else { "0,rest" });
    shell.write("in.csv", "frame,x,label\n".to_owned() + &(0..600).map(line).collect::<String>());
    for command in ["label", "propagate", "propagate --time-column frame"] {
        for (format, bout) in [("audacity", "10.000000\t19.950000\tbout"), ("bids", "10\t9.95\tbout")] {
            shell
                .run(
                    &format!("{command} in.csv --window 1 --rate 20 --events e --events-format {format}"),
                    "",
                )
                .ok();
            let events = String::from_utf8(shell.read("e")).unwrap();
            assert!(events.lines().any(|line| line == bout), "{command}: {events}");
        }
    }
}

#[test]
fn recordings_that_each_count_from_0_are_not_written_as_one() {
    let shell = shell_with(TIMED[0], &bouts(0, &["a", "b"]));
    for command in ["label", "propagate"] {
        let words = format!("{command} in.csv in.csv --window 1 --events e --events-format audacity");
        shell.run(&words, "").ends(1, &["time starts again"]);
    }
    shell.write("next.csv", shell_with(TIMED[0], &bouts(1, &["a", "b"])).read("in.csv"));
    shell.run("label in.csv next.csv --window 1 --ranges --state s", "").ok();
    shell.run("labels export s --format bids", "").ends(1, &["time starts again"]);
}

#[test]
fn frames_that_were_left_out_still_take_their_time() {
    let shell = Shell::new();
    let line = |frame| format!("{frame},{}\n", if (400..600).contains(&frame) { "9,bout" } else { "0,rest" });
    let dropped = Vec::from_iter((0..150).chain(350..800));
    for (frames, flags) in [(dropped, ""), ((0..800).step_by(2).collect(), "--time-column frame")] {
        shell.write(
            "in.csv",
            "frame,x,label\n".to_owned() + &frames.into_iter().map(line).collect::<String>(),
        );
        shell
            .run(
                &format!("propagate in.csv --window 1 --rate 20 {flags} --events e --events-format audacity"),
                "",
            )
            .ok();
        let events = String::from_utf8(shell.read("e")).unwrap();
        assert!(events.lines().any(|line| line.starts_with("20.000000\t29.9")), "{flags}: {events}");
    }
}

#[test]
fn a_column_about_frames_does_not_count_them() {
    let shell = Shell::new();
    let line = |row| format!("{},{}\n", row * row % 97, if row < 20 { "0,rest" } else { "9,bout" });
    shell.write("in.csv", "frame_len,x,label\n".to_owned() + &(0..40).map(line).collect::<String>());
    shell
        .run("propagate in.csv --window 1 --ignore frame_len --rate 20 --events e --events-format bids", "")
        .ok();
    assert!(String::from_utf8(shell.read("e")).unwrap().ends_with("1\t0.95\tbout\n"));
}

#[test]
fn an_event_ends_at_its_last_reading() {
    let shell = Shell::new();
    let line = |row| if matches!(row, 10 | 20..50 | 60..) { ",,\n" } else { "1,2,a\n" };
    shell.write("in.csv", "x,y,label\n".to_owned() + &(0..63).map(line).collect::<String>());
    for command in ["label", "propagate"] {
        shell.run(&format!("{command} in.csv --events e.csv"), "").ok();
        let events = String::from_utf8(shell.read("e.csv")).unwrap();
        let ended = Vec::from_iter(events.lines().skip(1).filter(|line| !line.ends_with(',')));
        assert!(matches!(ended[..], [a, b] if a.ends_with(",0,19") && b.ends_with(",50,59")), "{events}");
    }
}
