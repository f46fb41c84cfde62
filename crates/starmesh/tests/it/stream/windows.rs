//! How rows become points, and which rows make one.

use starmesh::synthetic::Sensor;

use super::*;

/// The points that `make` gives for each full window, with the labels of their last rows.
fn points(stream: &Stream, window: usize, make: impl Fn(&[f64]) -> Vec<f64>) -> Stream {
    let made: Vec<_> =
        (window..=stream.len()).map(|end| make(&stream.part(end - window..end).values)).collect();
    Stream { width: made[0].len(), values: made.concat(), labels: stream.labels[window - 1..].to_vec() }
}

fn unit(values: Vec<f64>) -> Vec<f64> {
    let length = values.iter().map(|value| value * value).sum::<f64>().sqrt();
    values.iter().map(|value| value / length).collect()
}

#[test]
fn windows_equal_their_definitions() {
    let mut stream = Stream::blobs(120, 2, 3);
    stream.labels[..4].fill(None);
    let differences = |rows: &[f64]| unit(rows[2..].iter().zip(rows).map(|(new, old)| new - old).collect());
    for (options, made) in [
        ("window=4 window_features=raw", points(&stream, 4, <[f64]>::to_vec)),
        ("window=4 window_features=differences", points(&stream, 4, differences)),
        ("unit_length=true", points(&stream, 1, |row| unit(row.to_vec()))),
    ] {
        let found = stream.answers(&format!("method=tlp sigma=1 {options}"));
        for (found, expected) in found.iter().rev().zip(made.answers("method=tlp sigma=1").iter().rev()) {
            assert_eq!(found.basis, expected.basis);
            assert!(
                found.scores.iter().zip(&expected.scores).all(|(a, b)| (a - b).abs() < 1e-6),
                "{options}"
            );
        }
    }
}

#[test]
fn rows_between_hops_repeat_the_latest_answer() {
    let stream = Stream::parse("0:? 0:a 0:? 0:? 9:? 9:b 9:? 0:? 0:? 0:? 0:?");
    let answers = stream.answers("method=lolp sigma=4 window=3 hop=4 window_features=raw");
    let summary: Vec<_> = answers
        .iter()
        .map(|said| format!("{}:{}", said.prediction.as_deref().unwrap_or(""), said.basis))
        .collect();
    let expected = ":none a:given a:graph a:graph a:graph b:given b:graph b:graph b:graph b:graph a:graph";
    assert_eq!(summary.join(" "), expected);
    assert!(answers[7..10].iter().all(|said| said.scores == answers[6].scores));
}

#[test]
fn a_run_of_one_label_makes_points_only_at_its_start_and_on_the_hop() {
    // Points at rows 0, 3 and 5 for a and at 7 for b: three labels against one.
    let stream = Stream::parse("0:a 0:a 0:? 0:a 0:a 0:a 0:a 0:b 0:b 0:? 0:?");
    let answers = stream.answers("method=lolp hop=5");
    assert_eq!((answers[2].basis, answers[4].basis), (Basis::Graph, Basis::Given));
    assert_eq!(answers[10].scores, [0.75, 0.25]);
}

#[test]
fn teach_finds_the_point_that_answered_for_a_row() {
    let mut model = model("method=lolp window=2 hop=4 window_features=raw");
    Stream::parse("0:?").through(&mut model);
    model.teach(0, "low").unwrap();
    Stream::parse("0:? 1:? 1:? 9:? 9:? 0:? 0:? 8:?").through(&mut model);
    model.teach(7, "high").unwrap();
    assert_eq!(model.predict(&[8.0]).unwrap().prediction(), Some("high"));
}

#[test]
fn a_predicted_batch_moves_a_copy_of_the_window() {
    let mut model = model("method=lolp window=3 window_features=raw");
    Stream::parse("0:? 0:? 0:a 9:? 9:? 9:b").through(&mut model);
    let answers = model.predict_many(&[0.0, 0.0, 0.0], 1).unwrap();
    assert_eq!(answers.iter().filter_map(|answer| answer.prediction()).collect::<String>(), "baa");
}

#[test]
fn band_powers_tell_a_sensors_states_apart_and_survive_a_flat_line() {
    let mut samples: Vec<_> = Sensor::new(1).take(12_000).collect();
    samples[3000..3200].iter_mut().for_each(|sample| sample.values.fill(0.0));
    let (mut model, mut outcomes) = (model("window=64 hop=4"), Vec::new());
    for (row, sample) in samples.iter().enumerate() {
        let answer = model.observe(&sample.values, sample.label()).unwrap();
        assert!(answer.scores().iter().all(|score| score.is_finite()));
        // A window that spans two states has no right answer.
        if row >= 4000 && samples[row - 68].class == sample.class {
            outcomes.push(answer.prediction() == Some(&sample.class));
        }
    }
    let right = outcomes.iter().filter(|&&right| right).count();
    assert!(right * 100 > outcomes.len() * 95, "{right} of {}", outcomes.len());
}

/// Bouts of 400 rows of noise, each given as its class, level and loudness. Those of `taught` have a
/// few labels; gives the share of the settled rows of `later` that are answered rightly.
fn share_right(taught: [(&'static str, f64, f64); 3], later: [(&'static str, f64, f64); 3]) -> f64 {
    let (mut random, bouts) = (random(1), [taught, taught, taught, later, later].concat());
    let stream = Stream::of((0..400 * bouts.len()).map(|row| {
        let (class, level, loudness) = bouts[row / 400];
        let is_labelled = row < 3600 && row % 200 == 150;
        (level + loudness * random.random_range(-1.0..1.0), is_labelled.then_some(class))
    }));
    let answers = stream.answers("window=64 hop=4");
    let settled: Vec<_> = (3600..stream.len()).filter(|row| row % 400 >= 68).collect();
    settled.iter().filter(|&&row| answers[row].is(bouts[row / 400].0)).count() as f64 / settled.len() as f64
}

#[test]
fn faint_noise_does_not_outvote_a_posture() {
    let walk = ("walk", 0.0, 1.0);
    let taught = [("sit", 0.2, 0.003), ("stand", -0.2, 0.009), walk];
    let share = share_right(taught, [("sit", 0.2, 0.009), ("stand", -0.2, 0.003), walk]);
    assert!(share > 0.95, "{share}");
}

#[test]
fn a_faint_hum_differs_from_silence_beside_a_loud_state() {
    let bouts = [("off", 0.0, 0.001), ("idle", 0.0, 0.004), ("running", 0.0, 1.0)];
    let share = share_right(bouts, bouts);
    assert!(share > 0.95, "{share}");
}
