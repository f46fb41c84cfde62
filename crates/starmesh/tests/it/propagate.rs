//! Labelling a finished table.

use std::sync::mpsc;

use starmesh::{Basis, Error, Options, Propagated, Propagator, Solver, Stretch, Warning};

fn propagator(options: Options) -> Propagator {
    Propagator::new(&options).unwrap()
}

/// One column, written as `0:a 1:b 0.1:?`.
fn run(propagator: &Propagator, text: &str) -> Propagated {
    let rows = text.split_whitespace().map(|row| row.split_once(':').unwrap());
    let (values, labels): (Vec<f64>, Vec<_>) =
        rows.map(|(value, label)| (value.parse::<f64>().unwrap(), (label != "?").then_some(label))).unzip();
    propagator.propagate(&values, 1, &labels).unwrap()
}

fn classes(done: &Propagated) -> String {
    done.answers.iter().map(|answer| answer.prediction().unwrap_or("-")).collect()
}

/// A sequence without pattern, from -1 to 1.
fn noise(at: usize) -> f64 {
    ((at * at) as f64 * 0.731).sin()
}

#[test]
fn every_solver_follows_two_rings_from_their_last_rows() {
    let point = |at: usize| {
        let (radius, angle) = (1.0 + 0.3 * (at % 2) as f64, at as f64 * 0.0125);
        [radius * angle.cos(), radius * angle.sin()]
    };
    let mut labels = vec![None; 500];
    (labels[249], labels[498]) = (Some("b"), Some("a"));
    let values: Vec<f64> = (0..500).flat_map(point).collect();
    for &solver in Solver::ALL {
        for change in [|x| x, |x| x / 16.0, |x| x * 1000.0, |x| x + 1e9] as [fn(f64) -> f64; 4] {
            let values: Vec<f64> = values.iter().copied().map(change).collect();
            let done = propagator(Options::new()).solver(solver).propagate(&values, 2, &labels).unwrap();
            assert_eq!((classes(&done), &done.warnings[..]), ("ab".repeat(250), &[][..]), "{solver}");
            assert!(
                done.answers.iter().all(|answer| (answer.scores().iter().sum::<f64>() - 1.0).abs() < 1e-9)
            );
        }
    }
}

#[test]
fn the_default_does_not_assume_that_classes_are_alike_in_size() {
    // Two touching clouds, 20 to 1.
    let is_rare = |row: usize| row.is_multiple_of(21);
    let cloud = |at: usize| (0..3).map(|n| noise(3 * at + n)).sum::<f64>() / 1.2;
    let values: Vec<f64> = (0..4200).map(|at| cloud(at) + if is_rare(at / 2) { 2.7 } else { 0.0 }).collect();
    let labels: Vec<_> = (0..2100)
        .map(|row| (row < 105 && row % 21 < 2).then_some(["c", "r"][usize::from(is_rare(row))]))
        .collect();
    let errors = |propagator: Propagator| {
        let found = classes(&propagator.propagate(&values, 2, &labels).unwrap());
        found.chars().enumerate().filter(|&(row, class)| (class == 'r') != is_rare(row)).count()
    };
    let mass = propagator(Options::new()).solver(Solver::Mass);
    let with_priors = errors(mass.clone().priors(vec![("r".into(), 1.0), ("c".into(), 20.0)]));
    let (default, equal) = (errors(propagator(Options::new())), errors(mass));
    assert!(default < 60 && with_priors < 60 && equal > 2 * default, "{default} {with_priors} {equal}");
}

#[test]
fn a_long_chain_equals_the_direct_solve() {
    for rows in [2000, 5000] {
        let values: Vec<f64> = (0..rows).map(|row| row as f64).collect();
        let mut labels = vec![None; rows];
        (labels[0], labels[rows - 1]) = (Some("a"), Some("b"));
        let chain = propagator(Options::new().neighbours(1).sigma(1.0)).solver(Solver::Harmonic);
        for (row, answer) in chain.propagate(&values, 1, &labels).unwrap().answers.iter().enumerate() {
            assert!((answer.scores()[1] - row as f64 / (rows - 1) as f64).abs() < 1e-9, "{answer:?}");
        }
    }
}

#[test]
fn a_row_out_of_reach_takes_the_nearest_label_and_most_rows_so_get_a_warning() {
    let narrow = propagator(Options::new().sigma(0.2));
    let done = run(&narrow, "0:a 1:b 50:? 0.1:?");
    assert_eq!((classes(&done).as_str(), done.answers.get(2).unwrap().basis()), ("abba", Basis::Nearest));
    assert!(matches!(run(&narrow, "0:a 1:b 50:? 70:? 90:?").warnings[..], [Warning::SigmaTooSmall { .. }]));
}

#[test]
fn equal_rows_and_missing_labels_have_defined_answers() {
    for &solver in Solver::ALL {
        let plain = propagator(Options::new()).solver(solver);
        assert_eq!(run(&plain, "0:a 0:b 0:?").answers.get(2).unwrap().scores(), [0.5, 0.5]);
        assert_eq!(classes(&run(&plain, &format!("{} 1:a 9:b", "0:? ".repeat(30)))), "a".repeat(31) + "b");
        assert_eq!(classes(&run(&plain, "0:? 1:?")), "--");
        assert_eq!(classes(&run(&plain, "0:1 1:? 2:1.0")), "111");
        assert!(run(&plain, "").answers.is_empty());
    }
}

#[test]
fn windows_are_centred() {
    let values: Vec<f64> = (0..400).map(|at| f64::from(at >= 200) + 0.01 * noise(at)).collect();
    let mut labels = vec![None; 400];
    (labels[0], labels[399]) = (Some("a"), Some("b"));
    let options = Options::new().window(41).hop(1).window_features(starmesh::WindowFeatures::Raw);
    let found = classes(&propagator(options.clone()).propagate(&values, 1, &labels).unwrap());
    assert!(found.find('b').unwrap().abs_diff(200) <= 5 && !found[210..].contains('a'), "{found}");
    assert_eq!(classes(&run(&propagator(options), "0:a 1:?")), "a-");
}

#[test]
fn groups_share_nothing_and_series_share_labels() {
    let (values, labels) = ([0.0, 0.1, 5.0, 4.9, 0.2], [Some("a"), None, Some("b"), None, None]);
    let apart =
        |places| classes(&propagator(Options::new()).propagate_apart(&values, 1, &labels, places).unwrap());
    assert_eq!(apart(&[(0, 0), (1, 0), (1, 0), (0, 0), (2, 0)]), "abba-");
    assert_eq!(apart(&[(0, 0), (0, 1), (0, 1), (0, 0), (0, 2)]), "aabba");
}

#[test]
fn what_does_not_apply_is_refused() {
    assert!(Propagator::new(&Options::new().tau(5)).unwrap_err().to_string().contains("tau"));
    let refusal = |propagator: Propagator, value: f64| {
        propagator.propagate(&[0.0, value], 1, &[Some("a"), Some("b")]).unwrap_err().to_string()
    };
    let one_prior = propagator(Options::new()).priors(vec![("a".into(), 1.0)]);
    assert!(refusal(one_prior.clone(), 1.0).contains("solver mass"));
    let mass = one_prior.solver(Solver::Mass);
    assert!(refusal(mass.clone(), 1.0).contains("none for \"b\""));
    let repeated = ["a", "b", "a"].map(|class| (class.into(), 1.0));
    assert!(refusal(mass.priors(repeated.into()), 1.0).contains("two for \"a\""));
    assert!(refusal(propagator(Options::new()), f64::INFINITY).contains("row 1"));
}

#[test]
fn a_table_can_be_described_and_answered_by_stretches() {
    let (plain, values) = (propagator(Options::new()), [0.0, 0.1, 0.2, 5.0, 5.1, 5.2]);
    let stretches = |last| {
        [(2, Some("a")), (0, Some("none")), (3, None), (1, Some(last))].map(|(rows, label)| Stretch {
            rows,
            label,
            ..Stretch::default()
        })
    };
    let done = plain.propagate_stretches(&values, 1, &stretches("b")).unwrap();
    assert!(done.answers.iter().eq(run(&plain, "0:a 0.1:a 0.2:? 5:? 5.1:? 5.2:b").answers.iter()));
    let spread = done.stretches().map(|(rows, answer)| answer.prediction().unwrap().repeat(rows.len()));
    assert_eq!(String::from_iter(spread), "aaabbb");
    assert_eq!(plain.propagate_stretches(&values, 1, &stretches("")).err(), Some(Error::BadClass { row: 5 }));
    assert!(matches!(plain.propagate_stretches(&values[1..], 1, &stretches("b")), Err(Error::Length { .. })));
}

#[test]
fn each_group_has_its_share_of_the_progress() {
    let (tell, told) = mpsc::channel();
    let propagator = propagator(Options::new()).progress(move |share| tell.send(share).unwrap());
    let places = [(0, 0), (1, 0), (1, 0), (1, 0)];
    propagator
        .propagate_apart(&[0.0, 1.0, 2.0, 3.0], 1, &[Some("a"), Some("b"), None, None], &places)
        .unwrap();
    assert_eq!(Vec::from_iter(told.try_iter()), [0.25, 1.0]);
}

#[test]
fn the_rows_in_focus_get_the_answers_that_they_have_in_the_whole() {
    let value = |row: usize| (row as f64).sin() * [0.2, 2.0][row / 24 % 2];
    let values = Vec::from_iter((0..150_000).map(value));
    let labels = Vec::from_iter((0..values.len()).map(|row| ["rest", "run"].get(row / 24).copied()));
    let propagator = Propagator::new(&Options::new().auto_window()).unwrap().ranges(true);
    let [whole, part] = [propagator.clone(), propagator.focus(0.5, 0.6).threads(2)]
        .map(|own| own.propagate(&values, 1, &labels).unwrap().answers);
    let said = |answers: &starmesh::Answers, row| {
        answers.get(row).map(|answer| (answer.prediction().map(str::to_owned), answer.confidence()))
    };
    assert!((75_000..90_000).all(|row| said(&whole, row) == said(&part, row)));
    assert!(
        whole.get(149_000).unwrap().prediction().is_some()
            && part.get(149_000).unwrap().prediction().is_none()
    );
}
