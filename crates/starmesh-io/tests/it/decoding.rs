//! What front ends ask of a source: its rate, and messages in their own words.

use starmesh_io::{Batch, Input, Options, Position, Source};

use crate::{options, pipe};

#[test]
fn a_front_end_words_the_options_and_users_text_stays() {
    let table = "--ignore,label\n1,a\n--features {},\n";
    let mut source = Source::open(vec![pipe(table)], &Options::default(), None).unwrap();
    let mut batch = Batch::default();
    assert!(source.read(&mut batch).unwrap());
    let error = source.read(&mut batch).unwrap_err();
    let message = error.message();
    assert_eq!(
        (message.file(), message.position(), message.column()),
        (Some("pipe"), Some(Position::Line(3)), Some("--ignore"))
    );
    assert_eq!(message.options().collect::<Vec<_>>(), ["missing_value", "ignore"]);
    assert_eq!(
        message.worded(|option| format!("input.{option}")),
        "pipe, line 3, column \"--ignore\": \"--features {}\" is not a number; mend the cell, name it in input.missing_value, or input.ignore the \
         column if it is not a feature"
    );
}

#[test]
fn bytes_in_memory_are_looked_ahead_in() {
    let source = Source::open(vec![Input::bytes("body", "x,y\n1,\n2,3\n")], &Options::default(), None);
    assert_eq!(source.unwrap().stream().width(), 2);
}

#[test]
fn the_rate_is_known_before_the_first_row() {
    let rate = |name: &str, time: &dyn Fn(u64) -> String| {
        let rows: String = (0..1500).map(|row| format!("{},{},1\n", row % 2, time(row / 2))).collect();
        let options = options(|o| (o.needs_rate, o.key) = (true, Some("who".into())));
        let table = format!("who,{name},x\n{rows}");
        [pipe(&table), Input::bytes("file", table)]
            .map(|input| Source::open(vec![input], &options, None).unwrap().stream().rate())
    };
    let fifty = [Some(50.0); 2];
    assert_eq!(rate("time", &|row| (row as f64 / 50.0).to_string()), fifty);
    assert_eq!(rate("time_ms", &|row| (20 * row + 9000 * (row / 12)).to_string()), fifty);
    assert_eq!(rate("timestamp", &|row| (1_700_000_000_000 + 20 * row).to_string()), fifty);
    assert_eq!(rate("when", &|row| format!("2024-01-31 10:00:{:02}", (row + 7) / 50)), fifty);
    assert_eq!(rate("time_ms", &|row| (row / 5 * 100 + row % 5).to_string()), fifty);
    assert_eq!(rate("note", &|_| "text".into()), [None; 2]);
}
