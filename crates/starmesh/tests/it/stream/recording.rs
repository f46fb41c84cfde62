//! `window=auto`, live and in finished files, on a made-up machine whose states are known.

use starmesh::{Choice, Propagator};

use super::*;

const STATES: [&str; 3] = ["slow", "fast", "rough"];
const BOUT: usize = 400;

/// Bouts of three states, in turn. The first of each is marked. No row by itself tells its state.
fn machine(bouts: usize, seed: u64) -> Stream {
    let (mut random, mut stream) =
        (random(seed), Stream { width: 2, values: Vec::new(), labels: Vec::new() });
    for row in 0..bouts * BOUT {
        let (frequency, roughness) = [(0.3, 0.3), (0.9, 0.3), (0.3, 1.0)][row / BOUT % 3];
        let tone = (frequency * row as f64).sin();
        stream
            .values
            .extend([tone + random.random_range(-0.3..0.3), random.random_range(-roughness..roughness)]);
        stream.labels.push((row < 3 * BOUT && (40..360).contains(&(row % BOUT))).then(|| truth(row)));
    }
    stream
}

fn truth(row: usize) -> &'static str {
    STATES[row / BOUT % 3]
}

fn unlabelled(mut stream: Stream) -> Stream {
    stream.labels.fill(None);
    stream
}

fn feed(model: &mut Model, stream: &Stream) -> Vec<Said> {
    model
        .observe_ranges(&stream.values, stream.width, &stream.labels)
        .unwrap()
        .iter()
        .map(Said::from)
        .collect()
}

fn live(stream: &Stream) -> Vec<Said> {
    feed(&mut model("window=auto"), stream)
}

fn finished(stream: &Stream) -> Vec<Said> {
    let propagator = Propagator::new(&Options::new().auto_window()).unwrap().ranges(true);
    propagator
        .propagate(&stream.values, stream.width, &stream.labels)
        .unwrap()
        .answers
        .iter()
        .map(Said::from)
        .collect()
}

/// The share of right answers after the marks.
fn accuracy(answers: &[Said]) -> f64 {
    let right = answers.iter().enumerate().skip(3 * BOUT).filter(|(row, said)| said.is(truth(*row)));
    right.count() as f64 / (answers.len() - 3 * BOUT) as f64
}

fn with_columns(stream: &Stream, mut change: impl FnMut(&[f64]) -> Vec<f64>) -> Stream {
    let values: Vec<f64> = stream.values.chunks(stream.width).flat_map(&mut change).collect();
    Stream { width: values.len() / stream.len(), values, labels: stream.labels.clone() }
}

#[test]
fn one_mark_a_state_labels_the_rest() {
    let stream = machine(12, 1);
    assert!(accuracy(&live(&stream)) > 0.93);
    let answers = finished(&stream);
    let changes: Vec<_> =
        (1..stream.len()).filter(|&row| answers[row].prediction != answers[row - 1].prediction).collect();
    assert_eq!(changes.len(), 11, "{changes:?}");
    assert!(changes.iter().zip(1..).all(|(row, bout)| row.abs_diff(bout * BOUT) <= 20), "{changes:?}");
}

#[test]
fn a_state_that_never_returns_is_not_invented() {
    let (whole, mut stream) = (machine(30, 3), machine(3, 3));
    for row in (3 * BOUT..whole.len()).filter(|&row| truth(row) != "rough") {
        stream.values.extend(&whole.values[2 * row..][..2]);
        stream.labels.push(None);
    }
    for answers in [live(&stream), finished(&stream)] {
        let invented = answers[4 * BOUT..].iter().filter(|said| said.is("rough")).count();
        assert!(invented < answers.len() / 100, "{invented}");
    }
}

#[test]
fn single_rows_serve_as_marks() {
    let mut stream = unlabelled(machine(12, 2));
    (0..3 * BOUT)
        .filter(|row| [200, 300].contains(&(row % BOUT)))
        .for_each(|row| stream.labels[row] = Some(truth(row)));
    assert!(accuracy(&stream.answers("window=auto")) > 0.85);
    assert!(accuracy(&finished(&stream)) > 0.9);
}

#[test]
fn a_click_that_slipped_over_three_rows_sets_no_time_scale() {
    let mut stream = unlabelled(machine(12, 2));
    [300, 700, 1100, 1101, 1102].into_iter().for_each(|row| stream.labels[row] = Some(truth(row)));
    assert!(accuracy(&finished(&stream)) > 0.85);
}

#[test]
fn a_model_with_a_label_always_answers() {
    let answers = Stream::parse("3:? 0:a 0.1:? 9:b 9.1:? 9:?").answers("window=auto");
    assert_eq!(
        answers.iter().map(|said| said.prediction.is_some()).collect::<Vec<_>>(),
        [false, true, true, true, true, true]
    );
    for text in ["1:a", "1:a 1:?", "0:? 1e16:a -1e16:b 1e-300:?"] {
        assert!(finished(&Stream::parse(text)).iter().all(|said| said.prediction.is_some()), "{text}");
    }
}

#[test]
fn units_noise_constants_and_spikes_change_little() {
    let (stream, mut random) = (machine(9, 3), random(4));
    let rescaled = with_columns(&stream, |row| vec![1e-6 * row[0], 5e4 * row[1] + 1.7e9]);
    let padded = with_columns(&stream, |row| vec![random.random(), row[0], 7.0, row[1], random.random()]);
    let mut spiked = stream.clone();
    [200, 1001, 4000].into_iter().for_each(|at| spiked.values[at] = 1e9);
    for label in [live, finished] {
        let plain = label(&stream);
        assert!(agreement(&label(&rescaled), &plain) > 0.995);
        assert!(accuracy(&label(&padded)) > accuracy(&plain) - 0.02);
        assert!(accuracy(&label(&spiked)) > accuracy(&plain) - 0.03);
    }
    let mut model = model("window=auto");
    feed(&mut model, &padded);
    let Some(Choice::Recording { window, columns, .. }) = model.choice() else { panic!() };
    assert_eq!((window, columns), (12, vec![1, 3]));
}

#[test]
fn hundreds_of_columns_and_classes_are_answered() {
    let mut random = random(5);
    let wide = with_columns(&machine(5, 5), |row| {
        (0..300).map(|at| row[at % 2] + random.random_range(-0.1..0.1)).collect()
    });
    assert!(accuracy(&live(&wide)) > 0.85);

    let names: Vec<String> = (0..300).map(|class| class.to_string()).collect();
    let values: Vec<f64> = (0..=300 * 32).map(|row| f64::from(row / 32 % 300)).collect();
    let labels: Vec<_> = (0..values.len()).map(|row| names.get(row / 32).map(String::as_str)).collect();
    let answers = model("window=auto").observe_ranges(&values, 1, &labels).unwrap();
    assert_eq!(answers.iter().last().unwrap().scores().len(), 300);
}

#[test]
fn late_marks_teach_and_wrong_ones_can_be_taken_back() {
    let stream = unlabelled(machine(9, 6));
    let mut model = model("window=auto");
    let mut answers = feed(&mut model, &stream.part(0..3 * BOUT));
    model.teach_range(40..=359, "slow").unwrap();
    model.teach_range(440..=759, "quick").unwrap();
    let (mut slipped, mut rest) = (model.clone(), Vec::new());
    slipped.teach_range(840..=1159, "slow").unwrap();
    slipped.retract(3).unwrap();
    for model in [&mut model, &mut slipped] {
        model.teach_range(840..=1159, "rough").unwrap();
        model.rename("quick", "fast").unwrap();
        rest.push(feed(model, &stream.part(3 * BOUT..9 * BOUT)));
    }
    assert_eq!(rest[0], rest[1]);
    answers.append(&mut rest[0]);
    assert!(accuracy(&answers) > 0.93);

    model.remove("slow").unwrap();
    model.rename("rough", "fast").unwrap();
    assert!(feed(&mut model, &stream.part(0..50)).iter().all(|said| said.is("fast")));
}

/// Wide rows make the row buffer short, so that it turns over many times.
#[test]
fn a_long_run_resumes_exactly_in_bounded_state() {
    let mut stream = with_columns(&machine(24, 7), |row| row.iter().copied().chain([0.0; 126]).collect());
    (3000..5000).step_by(23).for_each(|row| stream.labels[row] = Some(truth(row)));
    let (mut unbroken, mut resumed) = (model("window=auto ask=0.01"), model("window=auto ask=0.01"));
    let (expected, mut found, mut sizes) = (feed(&mut unbroken, &stream), Vec::new(), Vec::new());
    for start in (0..stream.len()).step_by(480) {
        found.extend(feed(&mut resumed, &stream.part(start..start + 480)));
        let bytes = resumed.to_bytes();
        sizes.push(bytes.len());
        resumed = Model::from_bytes(&bytes).unwrap();
    }
    assert!(found == expected && resumed.to_bytes() == unbroken.to_bytes());
    assert!(sizes[19] < sizes[11] + 1000, "{sizes:?}");
    assert!((20..=96).contains(&found.iter().filter(|said| said.ask).count()));
}

#[test]
fn a_frozen_model_owes_nothing_to_the_rows_before() {
    let mut trained = model("window=auto");
    feed(&mut trained, &machine(6, 8));
    trained.set_frozen(true);
    let (file, mut misled) = (unlabelled(machine(6, 9)), trained.clone());
    feed(&mut misled, &unlabelled(machine(30, 10)).map(|value| 3.0 * value + 1.0).part(0..10_003));
    let [plain, after] = [trained, misled].map(|mut model| feed(&mut model, &file).split_off(BOUT));
    assert!(agreement(&plain, &after) > 0.99);
}

#[test]
fn a_shuffled_table_is_labelled_as_one() {
    let mut random = random(11);
    let classes: Vec<usize> =
        (0..1500).map(|row| if row < 30 { row / 10 } else { random.random_range(0..3) }).collect();
    let value = |at: usize| f64::from(at % 4 == classes[at / 4]) + random.random_range(-0.5..0.5);
    let labels = (0..1500).map(|row| (row < 30).then(|| STATES[classes[row]])).collect();
    let stream = Stream { width: 4, values: (0..6000).map(value).collect(), labels };
    let right = |answers: Vec<Said>| {
        answers.iter().zip(&classes).filter(|(said, class)| said.is(STATES[**class])).count()
    };
    let plain = right(feed(&mut model(""), &stream));
    assert!(right(live(&stream)) + 30 > plain && right(finished(&stream)) + 30 > plain, "{plain}");

    let mut model = model("window=auto");
    feed(&mut model, &stream.part(0..700));
    let mut resumed = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!(resumed.choice(), Some(Choice::Table));
    assert_eq!(feed(&mut resumed, &stream.part(700..1500)), feed(&mut model, &stream.part(700..1500)));
}

#[test]
fn a_steady_state_of_white_noise_is_still_a_recording() {
    let mut random = random(12);
    let row = |row: usize| {
        let size = if row < BOUT { 1.0 } else { 2.0 };
        (random.random_range(-size..size), STATES.get(row / BOUT).filter(|_| row < 2 * BOUT).copied())
    };
    let answers = live(&Stream::of((0..6 * BOUT).map(row)));
    assert!(answers[2 * BOUT..].iter().filter(|said| said.is("fast")).count() > 39 * BOUT / 10);
}

#[test]
fn missing_values_are_masked() {
    let mut row = 0;
    let gappy = with_columns(&machine(12, 3), |values| {
        row += 1;
        // The tone drops out now and then, and a third column starts only after the marks.
        let tone = if row % 200 < 15 { f64::NAN } else { values[0] };
        vec![tone, values[1], if row < 4 * BOUT { f64::NAN } else { 500.0 }]
    });
    for (answers, least) in [(live(&gappy), 0.8), (finished(&gappy), 0.9)] {
        assert!(answers.iter().flat_map(|said| &said.scores).all(|score| score.is_finite()));
        assert!(accuracy(&answers) > least, "{}", accuracy(&answers));
    }
}
