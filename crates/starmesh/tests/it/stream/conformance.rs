//! What every method promises, with every kind of features.

use super::*;

/// Every method with each way to make points, and the options that change how a method runs.
fn configurations() -> Vec<String> {
    let features = [
        "",
        "scale=true",
        "unit_length=true hop=3",
        "window=8 hop=3",
        "window=3 hold=4",
        "window=4 window_features=raw scale=true",
        "window=5 hop=2 window_features=differences scale=true",
    ];
    let plain =
        Method::ALL.iter().flat_map(|method| features.map(|features| format!("method={method} {features}")));
    let variants = [
        "method=auto memory=0.05 ask=0.1 min_confidence=0.6",
        "method=auto memory=0.05 drift=true scale=true",
        "method=tlp tau=1 sigma=0.5",
        "method=tlp tau=5 join=window half_life=7",
        "method=tlp tau=40 half_life=30",
        "method=swlp tau=30 join=window",
        "method=tlp tau=5 read_out=mass",
        "method=cg tau=12 read_out=mass",
        "method=cg tau=1",
        "method=cg tau=12 neighbours=3",
        "method=qlp tau=1",
        "window=auto",
        "window=auto ask=0.1 hold=3",
        "window=auto freeze=true",
        "method=auto unknown=new false_alarms=0.2 ask=0.1 hold=2",
        "method=auto unknown=new drift=true window=4 hop=2",
        "method=tlp unknown=new false_alarms=0.2 scale=true",
        "method=auto freeze=true window=4 hop=2",
        "window=auto unknown=new false_alarms=0.2 ask=0.1",
        "method=tlp freeze=true scale=true unknown=new",
    ];
    plain.chain(variants.map(String::from)).collect()
}

fn stream() -> Stream {
    Stream::blobs(300, 3, 1)
}

#[test]
fn answers_are_well_formed() {
    let stream = stream();
    for options in configurations() {
        for (row, (said, label)) in stream.answers(&options).iter().zip(&stream.labels).enumerate() {
            assert_eq!(said.row, row as u64);
            assert_eq!(said.basis == Basis::Given, label.is_some(), "{options}: {said:?}");
            assert!(label.is_none_or(|label| said.is(label)), "{options}: {said:?}");
            assert_eq!(said.basis == Basis::None, said.prediction.is_none(), "{options}: {said:?}");
            let may_abstain = options.contains("min_confidence") && !said.scores.is_empty();
            let total = if said.basis == Basis::None && !may_abstain { 0.0 } else { 1.0 };
            assert!((said.scores.iter().sum::<f64>() - total).abs() < 1e-9, "{options}: {said:?}");
            assert!(
                said.scores.iter().chain([&said.confidence]).all(|x| (0.0..=1.0).contains(x)),
                "{options}"
            );
        }
    }
}

#[test]
fn batches_of_any_size_equal_single_rows() {
    let stream = stream();
    for options in configurations() {
        let mut single = model(&options);
        let observe = |row| Said::from(single.observe(stream.row(row), stream.labels[row]).unwrap());
        let expected: Vec<_> = (0..stream.len()).map(observe).collect();
        for size in [7, 300] {
            let mut batched = model(&options);
            let parts = (0..300).step_by(size).map(|start| stream.part(start..(start + size).min(300)));
            let found: Vec<_> = parts.flat_map(|part| part.through(&mut batched)).collect();
            assert_eq!(found, expected, "{options}");
            assert!(batched.to_bytes() == single.to_bytes(), "{options}");
        }
    }
}

#[test]
fn single_precision_rows_equal_the_same_values_in_double() {
    let stream = stream().map(|value| f64::from(value as f32));
    let single: Vec<f32> = stream.values.iter().map(|&value| value as f32).collect();
    for options in configurations() {
        let found = model(&options).observe_many(&single, stream.width, &stream.labels).unwrap();
        assert_eq!(found.iter().map(Said::from).collect::<Vec<_>>(), stream.answers(&options), "{options}");
    }
}

#[test]
fn threads_change_nothing() {
    let mut long = Stream::blobs(500, 600, 2);
    long.labels[40..].fill(None);
    let wide = Stream::blobs(60, 20_000, 3);
    let methods = Method::ALL.iter().map(|method| format!("method={method}"));
    for options in methods.chain(["method=tlp tau=70".into()]) {
        for stream in [&long, &wide] {
            let (mut one, mut three) = (model(&options), model(&options));
            three.set_threads(3);
            assert_eq!(stream.through(&mut one), stream.through(&mut three), "{options}");
            assert!(one.to_bytes() == three.to_bytes(), "{options}");
        }
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let stream = stream();
    for options in configurations() {
        let mut unbroken = model(&options);
        let expected = stream.through(&mut unbroken);
        let (mut resumed, mut found) = (model(&options), Vec::new());
        // Around the opening, each window and each tau, every row is a break.
        let breaks: Vec<usize> = (0..50).chain([149, 233, 300]).collect();
        for pair in breaks.windows(2) {
            resumed = Model::from_bytes(&resumed.to_bytes()).unwrap();
            found.extend(stream.part(pair[0]..pair[1]).through(&mut resumed));
        }
        assert_eq!(found, expected, "{options}");
        assert!(resumed.to_bytes() == unbroken.to_bytes(), "{options}");
    }
}

#[test]
fn predict_foretells_observe_and_changes_nothing() {
    let stream = stream();
    for options in configurations() {
        let mut model = model(&options);
        for row in 0..stream.len() {
            let before = model.to_bytes();
            let predicted = Said::from(model.predict(stream.row(row)).unwrap());
            assert!(model.to_bytes() == before, "{options}");
            let observed = Said::from(model.observe(stream.row(row), stream.labels[row]).unwrap());
            assert!(
                stream.labels[row].is_some() || predicted == observed,
                "{options}: {predicted:?} {observed:?}"
            );
        }
    }
}

#[test]
fn a_predicted_batch_learns_nothing() {
    let (stream, queries) = (stream(), Stream::blobs(20, 3, 9));
    for options in Method::ALL.iter().flat_map(|m| [format!("method={m}"), format!("method={m} scale=true")])
    {
        let mut model = model(&options);
        stream.through(&mut model);
        let batch = model.predict_many(&queries.values, 3).unwrap();
        for (row, answer) in batch.iter().enumerate() {
            assert_eq!(answer.scores(), model.predict(queries.row(row)).unwrap().scores(), "{options}");
        }
    }
}

#[test]
fn teaching_a_row_equals_its_arriving_again_with_a_label() {
    let (stream, later) = (stream(), Stream::blobs(50, 3, 4));
    // The default method knows when the row came, and so does better.
    for method in Method::ALL.iter().filter(|&&method| method != Method::Auto) {
        let mut taught = model(&format!("method={method}"));
        stream.through(&mut taught);
        assert_eq!(stream.labels[280], None);
        let mut repeated = taught.clone();
        taught.teach(280, "new").unwrap();
        repeated.observe(stream.row(280), Some("new")).unwrap();
        for (a, b) in later.through(&mut taught).into_iter().zip(later.through(&mut repeated)) {
            assert_eq!((a.scores.len(), a.scores), (4, b.scores), "{method}");
        }
    }
}

#[test]
fn a_fork_keeps_the_labels_and_starts_at_row_zero() {
    for method in Method::ALL {
        let mut parent = model(&format!("method={method}"));
        stream().through(&mut parent);
        let mut fork = parent.fork();
        let said = Said::from(fork.observe(&[0.3, 1.3, 0.3], None).unwrap());
        assert!(said.is("b") && said.row == 0, "{method}: {said:?}");
    }
}

#[test]
fn the_state_stops_growing() {
    for method in Method::ALL {
        let mut model = model(&format!("method={method}"));
        let mut size_after = |seed| {
            let mut stream = Stream::blobs(6000, 3, seed);
            let truth = |row: &[f64]| Some(if row[0] > 0.7 { "a" } else { "b" });
            stream.labels = stream
                .values
                .chunks(3)
                .enumerate()
                .map(|(n, row)| truth(row).filter(|_| n % 2 == 0))
                .collect();
            stream.through(&mut model);
            // The ledger has a budget of its own, and a fork leaves it behind.
            model.fork().to_bytes().len() as f64
        };
        let (early, late) = (size_after(1), size_after(2));
        assert!(late < 1.15 * early, "{method}: {early} bytes, then {late}");
    }
}
