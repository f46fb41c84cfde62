//! Rows without any value, which get no class and teach nothing.

use std::ops::Range;

use starmesh::Propagator;

use super::*;

const PIPELINES: [&str; 4] = ["", "window=8 hop=2", "window=auto", "method=tlp"];

/// Two states that take turns every 100 rows. Most of the first four bouts is marked.
fn turns() -> Stream {
    let (mut random, class) = (random(1), |row: usize| row / 100 % 2);
    let values = (0..2400).map(|at| 4.0 * class(at / 2) as f64 + random.random_range(-1.0..1.0)).collect();
    let labels =
        (0..1200).map(|row| (row < 400 && row % 100 < 80).then_some(["a", "b"][class(row)])).collect();
    Stream { width: 2, values, labels }
}

/// Puts in dropouts with a label, so that they come to have these row numbers.
fn with_dropouts(stream: &Stream, dropouts: &[(Range<usize>, Option<&'static str>)]) -> Stream {
    dropouts.iter().fold(stream.clone(), |stream, (rows, label)| {
        let empty =
            Stream { width: 2, values: vec![f64::NAN; 2 * rows.len()], labels: vec![*label; rows.len()] };
        stream.part(0..rows.start).then(empty).then(stream.part(rows.start..stream.len()))
    })
}

fn propagator(options: &str) -> Propagator {
    let mut parsed = Options::new();
    options
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .for_each(|(name, text)| parsed.set(name, text).unwrap());
    Propagator::new(&parsed).unwrap()
}

fn finished(stream: &Stream, options: &str) -> Vec<Said> {
    let done = propagator(options).propagate(&stream.values, 2, &stream.labels).unwrap();
    done.answers.iter().map(Said::from).collect()
}

#[test]
fn the_other_rows_are_answered_as_without_them() {
    let dropouts =
        [(0..3, None), (40..45, Some("a")), (450..950, Some("b")), (1200..1201, None), (1709..1720, None)];
    let (clean, is_dropout) = (turns(), |row| dropouts.iter().any(|(rows, _)| rows.contains(&row)));
    let gappy = with_dropouts(&clean, &dropouts);
    let check = |label: &dyn Fn(&Stream) -> Vec<Said>| {
        let (lost, read): (Vec<_>, Vec<_>) =
            label(&gappy).into_iter().partition(|said| is_dropout(said.row as usize));
        assert!(
            lost.len() == 520
                && lost.iter().all(|said| (said.prediction.is_none(), said.basis) == (true, Basis::None))
        );
        assert!((0..).zip(read).map(|(row, said)| Said { row, ..said }).eq(label(&clean)));
    };
    PIPELINES.iter().for_each(|options| check(&|stream| stream.answers(options)));
    PIPELINES[..3].iter().for_each(|options| check(&|stream| finished(stream, options)));
    for options in PIPELINES {
        let mut model = model(options);
        clean.through(&mut model);
        check(&|stream| {
            let answers = model.predict_many(&stream.values, 2).unwrap();
            answers.iter().map(|answer| Said { row: answer.row() - 1200, ..answer.into() }).collect()
        });
    }
}

#[test]
fn late_labels_and_questions_go_by_the_streams_own_row_numbers() {
    let clean = turns();
    let gappy = with_dropouts(&clean, &[(450..750, None)]);
    for options in ["ask=0.02", "window=8 ask=0.02", "window=auto ask=0.02"] {
        let (mut plain, mut model) = (model(options), model(options));
        clean.through(&mut plain);
        gappy.through(&mut model);
        let mut model = Model::from_bytes(&model.to_bytes()).unwrap();
        assert!(model.asked().eq(plain.asked().map(|row| if row < 450 { row } else { row + 300 })));

        plain.teach_range(1110..=1190, "c").unwrap();
        model.teach_range(1410..=1490, "c").unwrap();
        model.teach_range(500..=600, "b").unwrap();
        let next = clean.part(400..800);
        assert_eq!(agreement(&next.through(&mut model), &next.through(&mut plain)), 1.0, "{options}");
    }
}

#[test]
fn an_event_outlasts_a_lost_packet_but_not_an_outage() {
    let clean = Stream { width: 2, values: vec![0.0; 200], labels: vec![Some("a"); 100] };
    let gappy = with_dropouts(&clean, &[(20..22, None), (50..80, None)]);
    let done = propagator("").propagate(&gappy.values, 2, &gappy.labels).unwrap();
    assert!(done.events().map(|event| (event.start, event.end)).eq([(0, Some(49)), (80, Some(131))]));
    let answers = model("").observe_many(&gappy.values, 2, &gappy.labels).unwrap();
    let live = Vec::from_iter(answers.events().map(|(_, event)| (event.start, event.end)));
    assert_eq!(live, [(0, None), (0, Some(49)), (80, None)]);
}

#[test]
fn a_class_whose_marks_alone_keep_losing_the_signal_accounts_for_short_dropouts() {
    let mut random = random(2);
    let values = (0..3000).flat_map(|row| {
        let is_lost = (row % 100 > 84 && row % 100 < 95) || (2000..2500).contains(&row);
        let level = if row % 100 < 80 { 0.0 } else { 5.0 };
        [if is_lost { f64::NAN } else { level + random.random_range(-1.0..1.0) }; 2]
    });
    let labels = (0..3000).map(|row| (row < 400).then_some(if row % 100 < 80 { "open" } else { "blink" }));
    let answers =
        finished(&Stream { width: 2, values: values.collect(), labels: labels.collect() }, "window=auto");
    assert!((4..19).all(|bout| answers[100 * bout + 90].is("blink")));
    assert!(answers[2000..2500].iter().all(|said| said.prediction.is_none()));
}

#[test]
fn part_of_an_old_mark_can_be_labelled_anew_after_any_number_of_dropouts() {
    let level = |row: usize| {
        if row % 9 == 4 { f64::NAN } else { 3.0 * f64::from(row >= 1400) + (row % 7) as f64 / 20.0 }
    };
    let marked = Stream::of((0..2000).map(|row| (level(row), Some("p"))));
    let lossy = Stream::of((0..6000).map(|row| (if row % 2 == 0 { f64::NAN } else { 20.0 }, None)));
    let mut model = model("recent=100");
    for stream in [marked, lossy] {
        model.observe_ranges(&stream.values, 1, &stream.labels).unwrap();
    }
    assert!(model.teach(3001, "q").is_err());
    model.teach_range(1400..=1999, "q").unwrap();
    assert_eq!([0.1, 3.1].map(|value| model.predict(&[value]).unwrap().prediction()), [Some("p"), Some("q")]);
}

#[test]
fn marks_on_either_side_of_an_outage_are_two_unless_it_is_marked_too() {
    let clean = Stream { width: 2, values: vec![0.0; 200], labels: vec![Some("a"); 100] };
    for (label, expected) in [(None, &[(0, 49), (80, 129)][..]), (Some("a"), &[(0, 129)])] {
        let mut model = model("window=auto");
        with_dropouts(&clean, &[(50..80, label)]).through(&mut model);
        assert_eq!(Vec::from_iter(model.labels().map(|label| (label.first, label.last))), expected);
    }
}
