//! NaN as a missing value beside numbers, which only `window=auto` allows.

use starmesh::eval::{Contender, Protocol, Recording, evaluate};
use starmesh::{Choice, Error, Fleet, Propagator};

use super::*;

/// Rows of two classes in no order, and their truth. The first forty are labelled, and one value in 23 is missing.
fn gappy_table() -> (Stream, Vec<&'static str>) {
    let mut random = random(1);
    let truth = Vec::from_iter((0..1500).map(|_| if random.random() { "high" } else { "low" }));
    let value = |at: usize| match at % 23 {
        0 => f64::NAN,
        _ => 1000.0 + f64::from(truth[at / 4] == "high") + random.random_range(-0.2..0.2),
    };
    let values = (0..4 * truth.len()).map(value).collect();
    let labels = truth.iter().enumerate().map(|(row, &class)| (row < 40).then_some(class)).collect();
    (Stream { width: 4, values, labels }, truth)
}

fn accuracy(answers: &[Said], truth: &[&str]) -> f64 {
    answers.iter().zip(truth).filter(|(said, class)| said.is(class)).count() as f64 / truth.len() as f64
}

#[test]
fn only_the_window_auto_takes_nan_and_none_takes_infinity() {
    for (options, value, is_taken) in [
        ("window=auto", f64::NAN, true),
        ("window=auto", f64::INFINITY, false),
        ("window=4", f64::NAN, false),
    ] {
        let (start, mut given) = (model(options), Options::new());
        given.set("window", &options[7..]).unwrap();
        for outcome in [
            start.clone().observe(&[0.0, value], None).map(drop),
            start.predict(&[0.0, value as f32]).map(drop),
            Fleet::new(&start).observe_many(&["a"], &[0.0, value], 2, &[]).map(drop),
            Propagator::new(&given).unwrap().propagate(&[0.0, value], 2, &[None]).map(drop),
        ] {
            assert_eq!(matches!(outcome, Err(Error::BadValue { .. })), !is_taken, "{options} {value}");
            assert_eq!(outcome.is_ok(), is_taken);
        }
    }
}

#[test]
fn rows_in_no_order_have_their_gaps_filled() {
    let (stream, truth) = gappy_table();
    let propagator = Propagator::new(&Options::new().auto_window()).unwrap();
    let done = propagator.propagate(&stream.values, stream.width, &stream.labels).unwrap();
    assert_eq!(done.choice, Some(Choice::Table));
    assert!(accuracy(&Vec::from_iter(done.answers.iter().map(Said::from)), &truth) > 0.97);

    let mut model = model("window=auto");
    let live = stream.through(&mut model);
    assert_eq!(model.choice(), Some(Choice::Table));
    assert!(accuracy(&live[500..], &truth[500..]) > 0.97);
}

#[test]
fn a_run_with_gaps_resumes_exactly() {
    let (stream, _) = gappy_table();
    let (mut model, mut answers) = (model("window=auto"), Vec::new());
    for start in (0..stream.len()).step_by(23) {
        answers.extend(stream.part(start..stream.len().min(start + 23)).through(&mut model));
        model = Model::from_bytes(&model.to_bytes()).unwrap();
    }
    assert!(answers == stream.answers("window=auto"));
}

#[test]
fn eval_fills_the_gaps_for_those_that_cannot_mask() {
    let ((stream, truth), mut recording, mut protocol) =
        (gappy_table(), Recording::default(), Protocol::default());
    truth
        .iter()
        .enumerate()
        .for_each(|(row, class)| recording.push("", stream.row(row), Some(class)).unwrap());
    protocol.first = 40;
    let whole = Contender::Whole(Propagator::new(&Options::new()).unwrap());
    let contenders = [Contender::nearest_label(&Options::new()).unwrap(), whole];
    let scores = evaluate(&recording, &protocol, &contenders, 0..1).unwrap();
    assert!(scores.iter().all(|score| score.balanced_accuracy.mean > 0.95));
}
