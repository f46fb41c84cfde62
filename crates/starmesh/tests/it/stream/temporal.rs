//! What is particular to temporal label propagation.

use starmesh::synthetic::Rings;
use starmesh::{Error, Warning};

use super::*;

fn accuracy(options: &str, rings: Rings, rows: usize) -> f64 {
    let mut model = model(options);
    let samples = rings.take(rows);
    let right = samples.filter(|sample| {
        model.observe(&sample.values, sample.label()).unwrap().prediction() == Some(&sample.class)
    });
    right.count() as f64 / rows as f64
}

#[test]
fn tlp_follows_two_rings_for_a_hundred_turns_and_a_sliding_window_does_not() {
    let run =
        |method| accuracy(&format!("method={method} tau=40 sigma=0.1"), Rings::angular(2, 1000, 0), 100_002);
    assert_eq!(run("tlp"), 1.0);
    let sliding = run("swlp");
    assert!((0.55..0.65).contains(&sliding), "{sliding}");
}

#[test]
fn tlp_follows_four_rings() {
    assert_eq!(accuracy("method=tlp tau=100 sigma=0.1", Rings::angular(4, 2000, 0), 6000), 1.0);
}

#[test]
fn the_estimated_sigma_follows_two_rings() {
    assert_eq!(accuracy("method=tlp", Rings::angular(2, 1000, 0), 10_000), 1.0);
}

#[test]
fn a_sigma_that_isolates_most_rows_gets_a_warning_with_a_better_one() {
    let stream = Stream::blobs(200, 5, 1).map(|value| 1000.0 * value);
    for method in methods_with("sigma") {
        let mut poor = model(&format!("method={method} sigma=0.5"));
        stream.through(&mut poor);
        let [Warning::SigmaTooSmall { better, .. }] = poor.warnings()[..] else {
            panic!("{method}: no warning")
        };
        let mut mended = model(&format!("method={method} sigma={better}"));
        let answers = stream.through(&mut mended);
        assert_eq!(mended.warnings(), [], "{method}");
        assert!(answers.iter().filter(|said| said.basis == Basis::Graph).count() > 150, "{method}");
    }
}

#[test]
fn condensed_labels_answer_nearly_as_all_of_them_would() {
    let mut random = random(1);
    let labels: Vec<f64> = (0..6000).map(|_| random.random_range(0.0..10.0)).collect();
    let class = |x: f64| if x.sin() > 0.5 { "a" } else { "b" };
    let mut model = model("method=lolp sigma=0.5");
    Stream::of(labels.iter().map(|&x| (x, Some(class(x))))).through(&mut model);
    let a = model.classes().iter().position(|name| name == "a").unwrap();
    for query in (0..100).map(|n| f64::from(n) / 10.0) {
        let pull = |name| {
            labels
                .iter()
                .filter(|&&x| class(x) == name)
                .map(|x| (-((x - query) / 0.5).powi(2)).exp())
                .sum::<f64>()
        };
        let found = model.predict(&[query]).unwrap().scores()[a];
        assert!((found - pull("a") / (pull("a") + pull("b"))).abs() < 1e-3, "at {query}");
    }
}

#[test]
fn teach_reaches_the_recent_rows_and_names_the_oldest() {
    let mut model = model("method=tlp recent=10");
    Stream::blobs(50, 2, 1).through(&mut model);
    let before = model.to_bytes();
    assert_eq!(model.teach(39, "new"), Err(Error::ForgottenRow { row: 39, oldest: Some(40) }));
    assert_eq!(model.teach(50, "new"), Err(Error::FutureRow { row: 50, next: 50 }));
    assert!(model.to_bytes() == before);
    model.teach(40, "new").unwrap();
    assert_eq!(model.classes().last().unwrap(), "new");
}

#[test]
fn a_window_of_several_stripes_resumes_and_takes_labels_back() {
    let width = 9000;
    let values: Vec<f64> = (0..30 * width).map(|n| (n as f64 * 0.37).powi(2).sin()).collect();
    let labels: Vec<_> = (0..17).map(|row| ["a", "b", "a"].get(row).copied()).collect();
    let (first, rest) = values.split_at(17 * width);
    let mut whole = model("method=tlp tau=4 scale=true");
    whole.observe_many(first, width, &labels).unwrap();
    let mut resumed = Model::from_bytes(&whole.to_bytes()).unwrap();
    let id = whole.labels().next().unwrap().id;
    whole.retract(id).unwrap();
    resumed.retract(id).unwrap();
    let answers = whole.observe_many(rest, width, &[]).unwrap();
    for (row, answer) in rest.chunks(width).zip(answers.iter()) {
        assert_eq!(resumed.observe(row, None).unwrap(), answer);
    }
}
