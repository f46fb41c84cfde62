//! Rows that fit no class, and models that are frozen.

use rand_distr::StandardNormal;
use starmesh::{Error, Propagator, Shift};

use super::*;

/// Five columns of unit noise about `centre(row)`, with `label(row)`.
fn noisy(
    rows: usize,
    seed: u64,
    centre: impl Fn(usize) -> [f64; 5],
    label: impl Fn(usize) -> Option<&'static str>,
) -> Stream {
    let mut random = random(seed);
    let values =
        (0..rows).flat_map(centre).map(|mean| mean + random.sample::<f64, _>(StandardNormal)).collect();
    Stream { width: 5, values, labels: (0..rows).map(label).collect() }
}

const A: [f64; 5] = [0.0; 5];
const B: [f64; 5] = [8.0, 8.0, 0.0, 0.0, 0.0];
const NEW: [f64; 5] = [0.0, 0.0, 0.0, -18.0, 9.0];

fn taught(options: &str, labels_a_class: usize) -> Model {
    let mut model = model(options);
    noisy(2 * labels_a_class, 1, |row| [A, B][row % 2], |row| Some(["a", "b"][row % 2])).through(&mut model);
    noisy(300, 2, |row| [A, B][row / 50 % 2], |_| None).through(&mut model);
    model
}

fn share_unknown(said: &[Said]) -> f64 {
    said.iter().filter(|said| said.is("new")).count() as f64 / said.len() as f64
}

#[test]
fn a_slow_creep_raises_an_alarm_that_stays_on_unless_the_classes_may_move() {
    let creep = noisy(6000, 3, |row| [0.0, 0.0, 0.005 * row as f64, 0.0, 0.0], |_| None);
    for (method, labels) in Method::ALL.iter().zip([1, 50, 3].into_iter().cycle()) {
        let said = creep.through(&mut taught(&format!("method={method} unknown=new"), labels));
        assert!(share_unknown(&said[..200]) < 0.05, "{method}");
        assert_eq!(share_unknown(&said[2000..]), 1.0, "{method}");
        assert!(said[5999].scores.len() == 2 && said[5999].basis != Basis::None, "{method}");
    }
    assert!(share_unknown(&creep.through(&mut taught("unknown=new drift=true", 50))) < 0.03);
}

#[test]
fn the_dial_bounds_the_false_alarms() {
    let usual = noisy(8000, 4, |row| [A, B][row / 40 % 2], |_| None);
    for dial in [0.002, 0.02, 0.1] {
        let share = share_unknown(
            &usual.through(&mut taught(&format!("method=lolp unknown=new false_alarms={dial}"), 100)),
        );
        assert!((dial / 10.0..1.2 * dial).contains(&share), "{share} at {dial}");
    }
}

#[test]
fn one_class_is_enough_and_events_name_the_columns() {
    let stream = noisy(600, 5, |row| if row < 400 { A } else { NEW }, |row| (row < 100).then_some("a"));
    let options = Options::new().unknown("new").hold(3);
    let mut model = Model::new(options.build().unwrap());
    model.observe_ranges(&stream.values, 5, &stream.labels).unwrap();
    let whole =
        Propagator::new(&options).unwrap().ranges(true).propagate(&stream.values, 5, &stream.labels).unwrap();
    assert!(model.warnings().is_empty() && whole.warnings.is_empty() && whole.events().len() == 2);
    for (event, start) in [(model.event().unwrap(), 402), (whole.events().last().unwrap(), 400)] {
        let reasons: Vec<_> = event.reasons().map(|reason| (reason.column, reason.shift)).collect();
        assert_eq!((event.class, event.start), ("new", start));
        assert_eq!(reasons, [(3, Shift::Lower), (4, Shift::Higher)]);
        assert!((13.0..23.0).contains(&event.reasons().next().unwrap().deviations));
    }
}

#[test]
fn unknown_rows_teach_nothing() {
    let (mut plain, mut visited) = (taught("unknown=new", 5), taught("unknown=new", 5));
    assert_eq!(share_unknown(&noisy(500, 6, |_| NEW, |_| None).through(&mut visited)), 1.0);
    let later = noisy(100, 7, |_| [3.0, 3.0, 0.0, -2.0, 1.0], |_| None);
    let scores = |model| later.through(model).into_iter().map(|said| said.scores).collect::<Vec<_>>();
    assert_eq!(scores(&mut visited), scores(&mut plain));
}

#[test]
fn a_new_state_is_asked_about_once_and_its_name_serves_its_returns() {
    let mut model = taught("unknown=new ask=0.05", 20);
    let said = noisy(400, 8, |row| [NEW, A][row / 100 % 2], |_| None).through(&mut model);
    let asked: Vec<_> = said.iter().filter(|said| said.ask && said.is("new")).map(|said| said.row).collect();
    assert_eq!(asked.len(), 1);
    model.teach_range(asked[0]..=asked[0] + 20, "leak").unwrap();
    let said = noisy(200, 9, |_| NEW, |_| None).through(&mut model);
    assert!(said.iter().filter(|said| said.is("leak")).count() > 190);
}

#[test]
fn the_name_for_unknown_rows_cannot_be_a_class() {
    let mut model = taught("unknown=new", 2);
    let refusal = Error::ReservedClass { row: 0, name: "new".into() };
    assert_eq!(model.observe(&A, Some("new")).unwrap_err(), refusal);
    assert_eq!((model.teach(200, "new"), model.rename("a", "new")), (Err(refusal.clone()), Err(refusal)));
}

#[test]
fn a_frozen_model_answers_alike_whatever_came_before_and_still_takes_labels() {
    let file = noisy(200, 10, |row| [A, [4.0, 4.0, 0.0, 0.0, 0.0], B][row / 30 % 3], |_| None);
    for method in Method::ALL {
        for features in ["", "scale=true unknown=new", "window=8 hop=4"] {
            let mut fresh = taught(&format!("method={method} {features}"), 10);
            fresh.set_frozen(true);
            let mut used = Model::from_bytes(&fresh.to_bytes()).unwrap();
            noisy(400, 11, |row| [row as f64; 5], |_| None).through(&mut used);
            let answers =
                |model| file.through(model).into_iter().skip(12).map(|said| (said.prediction, said.scores));
            assert!(answers(&mut fresh).eq(answers(&mut used)), "{method} {features}");

            noisy(40, 12, |_| NEW, |row| (row >= 20).then_some("c")).through(&mut used);
            assert!(
                noisy(9, 13, |_| NEW, |_| None).through(&mut used)[8].scores[2] > 0.5,
                "{method} {features}"
            );
        }
    }
}

/// A hum in the first column, with the given cycles a row and size, over noise about `centre(row)`.
fn humming(
    rows: usize,
    state: impl Fn(usize) -> (f64, f64, [f64; 5]),
    marks: &[(usize, &'static str)],
) -> Stream {
    let centre = |row: usize| {
        let (cycles, size, mut centre) = state(row);
        centre[0] += size * (std::f64::consts::TAU * cycles * row as f64).sin();
        centre
    };
    noisy(rows, 20, centre, |row| {
        marks.iter().find(|(first, _)| (*first..first + 400).contains(&row)).map(|mark| mark.1)
    })
}

/// The unknown events of a live model and of a finished table, as their rows and their first reasons.
fn alarms(stream: &Stream) -> [Vec<(u64, u64, usize, Shift)>; 2] {
    let options = Options::new().auto_window().unknown("new");
    let mut model = Model::new(options.build().unwrap());
    let live = model.observe_ranges(&stream.values, 5, &stream.labels).unwrap();
    let whole =
        Propagator::new(&options).unwrap().ranges(true).propagate(&stream.values, 5, &stream.labels).unwrap();
    let ended = live.events().map(|(_, event)| event).filter(|event| event.end.is_some());
    [ended.chain(model.event()).collect::<Vec<_>>(), whole.events().collect()].map(|events| {
        let unknown = events.into_iter().filter_map(|event| Some((event, event.reasons().next()?)));
        unknown
            .map(|(event, why)| (event.start, event.end.unwrap_or(u64::MAX), why.column, why.shift))
            .collect()
    })
}

#[test]
fn a_recording_raises_alarms_for_new_states_and_none_between_known_ones() {
    let state = |row| match row / 600 {
        4 => (0.31, 9.0, A),
        7 => (0.05, 4.0, NEW),
        other if other % 2 == 0 => (0.05, 4.0, A),
        _ => (0.12, 4.0, B),
    };
    let [live, whole] = alarms(&humming(6000, state, &[(100, "a"), (700, "b")]));
    // Until it is marked, the second state is new too.
    assert!((600..700).contains(&live[0].0) && live[0].1 == 699, "{live:?}");
    for (alarms, slack) in [(&live[1..], 220), (&whole[..], 70)] {
        let reasons: Vec<_> = alarms.iter().map(|alarm| (alarm.2, alarm.3)).collect();
        assert_eq!(reasons, [(0, Shift::VariesMore), (3, Shift::Lower)], "{alarms:?}");
        for (alarm, first) in alarms.iter().zip([2400, 4200]) {
            assert!(alarm.0.abs_diff(first) < slack && alarm.1.abs_diff(first + 600) < slack, "{alarms:?}");
        }
    }
}

#[test]
fn a_creep_in_a_recording_is_caught_within_ten_deviations_for_good() {
    for (column, size) in [(2, 0.0), (1, 0.0), (4, 4.0)] {
        let state = |row: usize| {
            let mut centre = if (400..800).contains(&row) { B } else { A };
            centre[column] -= 0.005 * row.saturating_sub(1500) as f64;
            (0.05, size, centre)
        };
        for alarms in alarms(&humming(12_000, state, &[(0, "a"), (400, "b")])) {
            let &(start, end, named, shift) = alarms.last().unwrap();
            assert!(alarms[0].0 > 1500 && start < 3500 && end >= 11_999, "{alarms:?}");
            assert_eq!((named, shift), (column, Shift::Lower));
        }
    }
}

#[test]
fn a_recording_asks_about_a_new_state_once() {
    let stream = humming(5000, |row| (0.05, 4.0, if row / 1000 % 2 == 1 { NEW } else { A }), &[(100, "a")]);
    let mut model = model("window=auto unknown=new ask=0.001");
    let said = stream.through(&mut model);
    let asked: Vec<_> = said.iter().filter(|said| said.ask && said.is("new")).map(|said| said.row).collect();
    assert_eq!(asked.len(), 1);
    model.teach_range(asked[0]..=asked[0] + 400, "leak").unwrap();
    assert!(stream.part(3000..4000).through(&mut model)[200..].iter().all(|said| said.is("leak")));
}

/// Columns of unit deviation: a hum whose pitch tells two marked states apart, one that wanders, and noise.
/// From row 3000 on, one of them is six deviations higher.
fn shifted(width: usize, column: usize) -> Stream {
    let (mut random, mut wander, mut values) = (random(30), 0.0, Vec::new());
    for row in 0..5000 {
        let mut noise = || random.sample::<f64, _>(StandardNormal);
        let hum = 1.2 * (std::f64::consts::TAU * [0.05, 0.12][row / 600 % 2] * row as f64).sin();
        wander = 0.98 * wander + 0.18 * noise();
        values.extend([hum + 0.53 * noise(), wander + 0.43 * noise()]);
        values.extend((2..width).map(|_| noise()));
        values[row * width + column] += if row < 3000 { 0.0 } else { 6.0 };
    }
    let label = |row: usize| (row < 1200 && row % 600 >= 100).then(|| ["a", "b"][row / 600]);
    Stream { width, values, labels: (0..5000).map(label).collect() }
}

#[test]
fn a_lasting_shift_in_any_one_column_is_unknown_with_any_window() {
    for (width, column) in [(10, 0), (10, 1), (10, 9), (200, 117)] {
        let Stream { values, labels, .. } = shifted(width, column);
        for window in ["", "window=64 hop=16", "window=auto"] {
            let mut model = model(&format!("{window} unknown=new"));
            let answers = model.observe_ranges(&values, width, &labels).unwrap();
            let said = Vec::from_iter(answers.iter().map(Said::from));
            let [before, after] = [&said[1300..3000], &said[3000..]].map(share_unknown);
            assert!(before < 0.03 && after > 0.95, "{window} {width} {column}: {before} {after}");
            let reason = model.event().unwrap().reasons().next().unwrap();
            assert_eq!((reason.column, reason.shift), (column, Shift::Higher), "{window} {width}");
        }
    }
}
