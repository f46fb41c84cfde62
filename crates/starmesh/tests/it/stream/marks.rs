//! Holding a class, events, breaks, ranges and shared labels.

use starmesh::{Answers, Error, Fleet};

use super::*;

fn classes(said: &[Said]) -> String {
    said.iter().map(|said| said.prediction.as_deref().unwrap_or("-")).collect()
}

/// A row near 0 for each `a`, and near 1 for each `b`. Capitals are labelled.
fn spelled(text: &str) -> Stream {
    Stream::of(text.chars().map(|letter| match letter {
        'A' => (0.0, Some("a")),
        'B' => (1.0, Some("b")),
        'a' => (0.1, None),
        _ => (0.9, None),
    }))
}

fn events(answers: &Answers) -> Vec<(String, u64, Option<u64>, f64)> {
    answers
        .events()
        .map(|(_, event)| (event.class.into(), event.start, event.end, event.confidence))
        .collect()
}

fn as_ranges(stream: &Stream, model: &mut Model) -> Vec<Said> {
    model
        .observe_ranges(&stream.values, stream.width, &stream.labels)
        .unwrap()
        .iter()
        .map(Said::from)
        .collect()
}

/// Runs of one label, up to 60 rows long, on a third of the rows.
fn marked(rows: usize, seed: u64) -> Stream {
    let mut stream = Stream::blobs(rows, 3, seed);
    for (n, part) in stream.labels.chunks_mut(60).enumerate() {
        part.fill(None);
        part[..[2, 50, 9, 60, 1][n % 5]].fill(Some(["a", "b", "c"][n % 3]));
    }
    stream
}

#[test]
fn a_class_is_held_until_another_leads_it() {
    let held = |text| classes(&spelled(text).answers("method=lolp sigma=1 hold=3"));
    assert_eq!(held("BAabbaabaaa"), "baaaaaaaaaa");
    assert_eq!(held("BAbbbbaaaa"), "baaabbbbaa");
    assert_eq!(held("BAbbabbb"), "baaaaabb", "one stray row costs one, not all");
    assert_eq!(held("aBAaB"), "-baab", "a label changes it at once");
}

#[test]
fn an_abstention_does_not_release_the_held_class() {
    let stream = Stream::parse("1:b 0:a 0:? 0.5:? 1:? 0:? 1:? 0.5:? 1:? 1:?");
    assert_eq!(classes(&stream.answers("method=lolp sigma=0.5 hold=3 min_confidence=0.7")), "baa-aaa-ab");
}

#[test]
fn events_are_the_runs_of_the_predictions_whatever_the_breaks() {
    let stream = Stream::blobs(300, 3, 5);
    let whole = model("hold=2").observe_many(&stream.values, 3, &stream.labels).unwrap();
    let (said, mut expected): (Vec<_>, _) = (whole.iter().map(Said::from).collect(), Vec::new());
    for run in said.chunk_by(|a, b| a.prediction == b.prediction) {
        let Some(class) = run[0].prediction.clone() else { continue };
        let mean = run.iter().map(|said| said.confidence).sum::<f64>() / run.len() as f64;
        expected.push((class.clone(), run[0].row, None, run[0].confidence));
        expected.push((class, run[0].row, Some(run[run.len() - 1].row), mean));
    }
    let unfinished = expected.pop().unwrap();
    assert!(expected.len() > 20 && events(&whole) == expected);
    assert!(
        whole.events().all(|(index, event)| index as u64 == event.end.map_or(event.start, |end| end + 1))
    );

    let (mut resumed, mut found) = (model("hold=2"), Vec::new());
    for row in 0..300 {
        resumed = Model::from_bytes(&resumed.to_bytes()).unwrap();
        found.extend(events(&resumed.observe_many(stream.row(row), 3, &stream.labels[row..=row]).unwrap()));
    }
    assert_eq!(found, expected);
    assert_eq!(resumed.event().map(|event| (event.start, event.end)), Some((unfinished.1, None)));
}

#[test]
fn no_window_or_event_spans_a_break() {
    let mut model = model("method=lolp sigma=1 window=3 window_features=raw");
    spelled("aaAbbB").through(&mut model);
    model.interrupt();
    let answers = model.observe_many(&[0.9, 0.9, 0.9], 1, &[]).unwrap();
    assert_eq!(classes(&answers.iter().map(Said::from).collect::<Vec<_>>()), "--b");
    let spans: Vec<_> = answers.events().map(|(_, event)| (event.start, event.end)).collect();
    assert_eq!(spans, [(5, Some(5)), (8, None)]);
}

#[test]
fn labels_of_a_piece_shorter_than_the_window_stay_with_that_piece() {
    let mut model = model("method=lolp sigma=1 window=3 window_features=raw");
    for piece in ["A", "bb"] {
        spelled(piece).through(&mut model);
        model.interrupt();
    }
    model.teach(1, "b").unwrap();
    assert_eq!(classes(&spelled("bbbaaa").through(&mut model)), "--bbaa");
}

#[test]
fn a_long_range_does_not_outvote_a_short_one() {
    let stream =
        Stream::of([vec![(0.0, Some("a")); 5000], vec![(1.0, Some("b")); 20], vec![(0.5, None)]].concat());
    let said = as_ranges(&stream, &mut model("method=lolp sigma=1"));
    assert!(said[..5020].iter().all(|said| said.basis == Basis::Given));
    assert!((said[5020].scores[0] - 0.5).abs() < 1e-6, "{:?}", said[5020]);
}

#[test]
fn a_range_teaches_windows_from_all_through_it_and_none_from_before() {
    // The rows count up, and 100 to 899 are marked. A faraway label competes for each window.
    let stream = Stream::of((0..1000).map(|row| (f64::from(row), (100..900).contains(&row).then_some("in"))));
    let options = "method=lolp sigma=0.001 window=40 window_features=raw recent=1000";
    let (mut live, mut late) = (model(options), model(options));
    as_ranges(&stream, &mut live);
    late.observe_many(&stream.values, 1, &[]).unwrap();
    late.teach_range(100..=899, "in").unwrap();
    for mut model in [live, late] {
        model.teach(99, "out").unwrap();
        model.teach(960, "out").unwrap();
        let class_of = |end: u32| {
            let window: Vec<f64> = (end - 39..=end).map(f64::from).collect();
            model.predict_many(&window, 1).unwrap().get(39).unwrap().prediction().unwrap().to_owned()
        };
        assert_eq!([118, 150, 500, 899].map(class_of), ["out", "in", "in", "in"]);
    }
}

#[test]
fn a_range_that_cannot_be_taught_changes_nothing() {
    let mut model = model("recent=5");
    spelled("aaaaaaaaaa").through(&mut model);
    let before = model.to_bytes();
    assert_eq!(model.teach_range(2..=9, "a"), Err(Error::ForgottenRow { row: 2, oldest: Some(5) }));
    assert_eq!(model.teach_range(8..=10, "a"), Err(Error::FutureRow { row: 10, next: 10 }));
    let (first, last) = (8, 7);
    assert_eq!(model.teach_range(first..=last, "a"), Err(Error::BackwardRange { first, last }));
    assert!(model.to_bytes() == before);
}

#[test]
fn ranges_do_not_depend_on_batches_or_restarts_and_predict_foretells_their_end() {
    let stream = marked(300, 1);
    for method in Method::ALL {
        for features in ["", "window=8 hop=3 hold=2"] {
            let options = format!("method={method} {features}");
            let (mut whole, mut single) = (model(&options), model(&options));
            for (row, expected) in as_ranges(&stream, &mut whole).into_iter().enumerate() {
                single = Model::from_bytes(&single.to_bytes()).unwrap();
                let predicted = Said::from(single.predict(stream.row(row)).unwrap());
                assert!(stream.labels[row].is_some() || predicted == expected, "{options}");
                assert_eq!(as_ranges(&stream.part(row..row + 1), &mut single), [expected], "{options}");
            }
            assert!(single.to_bytes() == whole.to_bytes(), "{options}");
        }
    }
}

#[test]
fn shared_labels_do_not_depend_on_batches_threads_or_restarts() {
    let (stream, mut random) = (marked(300, 2), random(3));
    let keys: Vec<&str> = (0..300).map(|row| ["x", "y", "z"][random.random_range(0..=row / 100)]).collect();
    for method in Method::ALL {
        for (features, ranges) in
            [("scale=true", false), ("window=6 hop=2 hold=2", false), ("window=4", true)]
        {
            let options = format!("method={method} {features}");
            let run = |threads, size| {
                let (mut fleet, mut found) = (Fleet::sharing_labels(&model(&options)), Vec::new());
                for start in (0..300).step_by(size) {
                    fleet = Fleet::from_bytes(&fleet.to_bytes()).unwrap();
                    fleet.set_threads(threads);
                    let part = stream.part(start..start + size);
                    let observe = if ranges { Fleet::observe_ranges } else { Fleet::observe_many };
                    let answers = observe(&mut fleet, &keys[start..][..size], &part.values, 3, &part.labels);
                    found.extend(answers.unwrap().iter().map(Said::from));
                }
                (found, fleet.to_bytes())
            };
            let expected = run(1, 300);
            assert!(expected.0.iter().all(|said| said.scores.iter().all(|score| score.is_finite())));
            assert!(run(1, 1) == expected && run(3, 50) == expected, "{options}");
        }
    }
}

#[test]
fn a_key_without_labels_is_answered_from_the_others_with_a_window_of_its_own() {
    let wave =
        |rows, period: f64, size: f64| (0..rows).map(move |row| size * (f64::from(row) / period).sin());
    for method in Method::ALL {
        let mut fleet = Fleet::sharing_labels(&model(&format!("method={method} window=32 hop=4")));
        // The classes differ only in strength, so each key's own scale would make them equal.
        for (key, size, class) in [("x", 1.0, "calm"), ("y", 30.0, "wild")] {
            let values: Vec<f64> = wave(200, 0.7, size).collect();
            fleet.observe_ranges(&[key; 200], &values, 1, &[Some(class); 200]).unwrap();
        }
        let values: Vec<f64> =
            wave(60, 0.7, 28.0).zip(wave(60, 0.7, 1.1)).flat_map(<[f64; 2]>::from).collect();
        let answers = fleet.observe_many(&["p", "q"].repeat(60), &values, 1, &[]).unwrap();
        let said: Vec<_> = answers.iter().map(|answer| answer.prediction()).collect();
        assert_eq!(said[..62], [None; 62], "{method}");
        assert_eq!(said[62..], [Some("wild"), Some("calm")].repeat(29), "{method}");
    }
}

#[test]
fn a_class_whose_first_point_comes_late_does_no_harm() {
    for method in Method::ALL {
        let mut fleet =
            Fleet::sharing_labels(&model(&format!("method={method} window=2 window_features=raw")));
        let labels = [Some("late"), None, Some("b"), None, None, None, None, None];
        let values = [0.0, 5.0, 5.0, 5.1, 0.0, 5.2, 0.1, 0.1];
        let answers =
            fleet.observe_many(&["x", "y", "y", "y", "x", "y", "x", "x"], &values, 1, &labels).unwrap();
        let said: Vec<_> = answers.iter().map(Said::from).collect();
        assert!(said[3].is("b") && said[5].is("b") && said[7].is("late"), "{method}: {said:?}");
    }
}
