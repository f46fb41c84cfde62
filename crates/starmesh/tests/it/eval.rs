//! Protocols and metrics, on recordings small enough to score by hand.

use starmesh::eval::{Contender, Placement, Protocol, Recording, Score, evaluate};
use starmesh::{Error, Model, Options, Propagator};

/// One key's rows. `looks` says which class each row resembles, and `truth` which it has.
fn add(recording: &mut Recording, key: &str, looks: &str, truth: &str) {
    for (look, class) in looks.bytes().zip(truth.chars()) {
        let class = class.to_string();
        recording.push(key, &[f64::from(look)], (class != "?").then_some(&class)).unwrap();
    }
}

fn recording(looks: &str, truth: &str) -> Recording {
    let mut recording = Recording::default();
    add(&mut recording, "", looks, truth);
    recording
}

fn protocol(change: impl FnOnce(&mut Protocol)) -> Protocol {
    let mut protocol = Protocol::default();
    change(&mut protocol);
    protocol
}

fn nearest(recording: &Recording, protocol: &Protocol) -> Score {
    let contenders = [Contender::nearest_label(&Options::new()).unwrap()];
    evaluate(recording, protocol, &contenders, 0..4).unwrap().remove(0)
}

#[test]
fn reliability_counts_each_answer_in_the_band_of_its_confidence() {
    // With sigma 1 and labels at 0 and 1, a row at x has the confidence 1 / (1 + exp(-|1 - 2x|)).
    let mut recording = Recording::default();
    for (value, class) in [(0.0, "a"), (1.0, "b"), (0.4, "a"), (0.4, "b"), (0.45, "b"), (-1.0, "a")] {
        recording.push("", &[value], Some(class)).unwrap();
    }
    let mut protocol = Protocol::default();
    protocol.first = 2;
    let options = starmesh::Options::new().method(starmesh::Method::Tlp).sigma(1.0);
    let contenders = [Contender::labels_only(&options).unwrap(), Contender::Majority];
    let scores = evaluate(&recording, &protocol, &contenders, 0..1).unwrap();
    let bands: Vec<_> =
        scores[0].reliability.iter().map(|band| (band.from, band.share, band.accuracy)).collect();
    assert_eq!(bands, [(0.5, 0.75, 1.0 / 3.0), (0.9, 0.25, 1.0)]);
    assert!((scores[0].reliability[1].confidence - 1.0 / (1.0 + (-3.0_f64).exp())).abs() < 1e-6);
    assert!(scores[1].reliability.is_empty());
}

#[test]
fn figures_equal_those_worked_out_by_hand() {
    let recording = recording("abaabaaaabbabaa", "abaaaabbbbbbaa?");
    let protocol = protocol(|p| (p.first, p.background) = (2, Some("a".into())));
    let score = nearest(&recording, &protocol);
    // Of the 12 scored rows, a has 4 of 6 right and b has 2 of 6.
    assert_eq!((score.seeds, score.labels, score.accuracy.mean), (1, 2.0, 0.5));
    assert_eq!((&score.classes[0].confusion, &score.classes[1].confusion), (&vec![4, 2, 0], &vec![4, 2, 0]));
    assert_eq!(
        (score.classes[1].sensitivity, score.classes[1].specificity),
        (Some(2.0 / 6.0), Some(4.0 / 6.0))
    );
    let events = score.events;
    assert_eq!([events.actual, events.caught, events.raised, events.false_alarms], [1.0, 1.0, 3.0, 2.0]);
    assert_eq!(events.delay, Some(3.0));
    assert_eq!(score.accuracy_over_time[1..5], [None, Some(1.0), Some(1.0), Some(0.0)]);
}

#[test]
fn the_majority_is_accurate_but_not_balanced() {
    let recording = recording("abbbbbbbbaa", "abbbbbbbbaa");
    let scores = evaluate(&recording, &protocol(|p| p.first = 1), &[Contender::Majority], 0..1).unwrap();
    assert_eq!((scores[0].accuracy.mean, scores[0].balanced_accuracy.mean), (0.8, 0.5));
}

#[test]
fn labels_in_front_serve_rows_that_come_before_them() {
    let recording = recording("aaaaaabbbbbb", "aaaaaabbbbbb");
    let accuracy =
        |placement| nearest(&recording, &protocol(|p| (p.per_class, p.placement) = (1, placement))).accuracy;
    assert_eq!([Placement::Front, Placement::Earliest].map(|placement| accuracy(placement).mean), [1.0; 2]);
    let anywhere = accuracy(Placement::Anywhere);
    assert!(anywhere.mean < 1.0 && anywhere.deviation > 0.0, "{anywhere:?}");

    let whole = [Contender::Whole(Propagator::new(&Options::new()).unwrap())];
    let protocol = protocol(|p| (p.per_class, p.placement) = (1, Placement::Anywhere));
    assert_eq!(evaluate(&recording, &protocol, &whole, 0..4).unwrap()[0].accuracy.mean, 1.0);
}

#[test]
fn a_late_label_comes_after_exactly_its_delay() {
    let recording = recording("aaaaaaaaaa", "aaaaaaaaaa");
    let score = nearest(&recording, &protocol(|p| (p.share, p.delay) = (1.0, 3)));
    assert_eq!(score.predictions, [[None; 4].as_slice(), &[Some(0); 6]].concat());
    assert_eq!((score.accuracy.mean, score.labels), (0.6, 6.0));
}

#[test]
fn a_key_that_is_left_out_is_answered_from_the_others_alone() {
    let mut recording = Recording::default();
    add(&mut recording, "odd", "bbbaaa", "aaabbb");
    ["x", "y"].iter().for_each(|key| add(&mut recording, key, "aaaccc", "aaaccc"));
    let score =
        nearest(&recording, &protocol(|p| (p.per_class, p.share_labels, p.leave_out) = (1, true, true)));
    assert_eq!(score.predictions[3..6], [Some(0); 3]);
    assert_eq!((score.labels, score.classes[1].sensitivity), (4.0, Some(0.0)));
}

#[test]
fn a_rare_class_can_be_left_aside() {
    let score = nearest(&recording("aaazbbb", "aaazbbb"), &protocol(|p| (p.per_class, p.min_rows) = (1, 2)));
    assert_eq!((score.labels, score.balanced_accuracy.mean, score.classes[1].sensitivity), (2.0, 1.0, None));
}

#[test]
fn a_stream_is_scored_on_the_answers_that_a_model_gives() {
    let samples: Vec<_> = starmesh::synthetic::Rings::angular(2, 100, 0).take(400).collect();
    let config = Options::new().window(3).hop(2).hold(2).build().unwrap();
    let (mut recording, mut model, mut expected) =
        (Recording::default(), Model::new(config.clone()), Vec::new());
    for (row, sample) in samples.iter().enumerate() {
        if row == 200 {
            recording.interrupt("");
            model.interrupt();
        }
        recording.push("", &sample.values, Some(&sample.class)).unwrap();
        expected
            .push(model.observe(&sample.values, (row < 30).then_some(&sample.class)).unwrap().class_index());
    }
    let scores =
        evaluate(&recording, &protocol(|p| p.first = 30), &[Contender::Stream(config)], 0..1).unwrap();
    assert_eq!(scores[0].predictions, expected);
}

#[test]
fn a_protocol_that_hides_nothing_is_refused() {
    let refusal = evaluate(&recording("ab", "ab"), &protocol(|p| p.first = 2), &[Contender::Majority], 0..1);
    assert_eq!(refusal.err(), Some(Error::NothingToScore));
}
