//! One model a key.

use starmesh::{Error, Fleet};

use super::*;

const KEYS: [&str; 5] = ["ann", "bo", "", "7", "ann "];

#[test]
fn a_keyed_run_equals_separate_runs_whatever_the_threads_and_breaks() {
    let (stream, mut random) = (Stream::blobs(600, 3, 1), random(2));
    let keys: Vec<&str> = (0..600).map(|_| KEYS[random.random_range(0..5)]).collect();
    let mut alone = KEYS.map(|_| model("window=3"));
    let observe = |row: usize| {
        let model = &mut alone[KEYS.iter().position(|key| *key == keys[row]).unwrap()];
        Said::from(model.observe(stream.row(row), stream.labels[row]).unwrap())
    };
    let expected: Vec<_> = (0..600).map(observe).collect();
    for (threads, size) in [(1, 600), (2, 1), (3, 50)] {
        let (mut fleet, mut found) = (Fleet::new(&model("window=3")), Vec::new());
        for start in (0..600).step_by(size) {
            fleet = Fleet::from_bytes(&fleet.to_bytes()).unwrap();
            fleet.set_threads(threads);
            let part = stream.part(start..start + size);
            let answers = fleet.observe_many(&keys[start..][..size], &part.values, 3, &part.labels).unwrap();
            found.extend(answers.iter().map(Said::from));
        }
        assert_eq!((fleet.rows(), &found), (600, &expected));
    }
}

#[test]
fn new_keys_start_from_the_given_model() {
    let mut start = model("");
    Stream::parse("0:a 1:b 0.2:?").through(&mut start);
    let answers = Fleet::new(&start).observe_many(&["x", "y"], &[0.9, 0.1], 1, &[]).unwrap();
    assert_eq!(answers.iter().filter_map(|answer| answer.prediction()).collect::<String>(), "ba");
}

#[test]
fn a_refused_batch_names_its_first_bad_row_and_changes_no_key() {
    let mut fleet = Fleet::new(&model(""));
    let before = fleet.to_bytes();
    let mut file = std::io::Cursor::new(Vec::new());
    fleet.write_to(&mut file).unwrap();
    assert!(file.into_inner() == before);
    let labels = [Some("a"), None, Some(""), None];
    let error =
        fleet.observe_many(&["x", "y", "y", "x"], &[0.0, 0.0, 0.0, f64::NAN], 1, &labels).unwrap_err();
    assert_eq!(error, Error::BadClass { row: 2 });
    assert!(fleet.to_bytes() == before);
}
