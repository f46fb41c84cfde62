//! Theorem 5.3: every answer is the harmonic solution on the whole temporal vicinity graph.

use faer::Mat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng as _;
use starmesh::graph::TemporalGraph;

use super::definition::{Shape, by_linear_solve, by_log_walk, log_weights};
use super::{Basis, Stream, random};

type Reference = fn(&Mat<f64>, &[Option<usize>], usize) -> Vec<f64>;

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() }
}

/// Both sides of the switch between the two solvers.
fn taus() -> impl Strategy<Value = usize> {
    prop_oneof![1_usize..10, 20_usize..45]
}

fn fades() -> impl Strategy<Value = f64> {
    prop_oneof![Just(1.0), 0.8..1.0]
}

fn worst_error(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, |worst, error| if error <= worst { worst } else { error })
}

/// Streams random weights from `10^-decades` to 1 through the graph.
fn check_graph(shape: Shape, most_classes: usize, decades: f64, seed: u64, reference: Reference) {
    let (mut random, nodes) = (random(seed), shape.tau + 35);
    let logs = Mat::from_fn(nodes, nodes, |_, _| -random.random_range(0.0..decades) * 10_f64.ln());
    let labels: Vec<_> =
        (0..nodes).map(|_| random.random_bool(0.2).then(|| random.random_range(0..most_classes))).collect();
    let (mut graph, mut classes) = (TemporalGraph::new(shape.tau).unwrap(), 0);
    for new in 0..nodes {
        let weight = |old: usize| logs[(new, old)].exp();
        let window = (0..new).rev().filter(|&old| labels[old].is_none()).take(shape.tau);
        let to_window: Vec<f64> = window.map(weight).collect();
        graph.fade(shape.fade).unwrap();
        if let Some(class) = labels[new] {
            classes = classes.max(class + 1);
            graph.push_labelled(&to_window, class).unwrap();
            continue;
        }
        let to_class = |class| (0..new).filter(|&old| labels[old] == Some(class)).map(weight).sum();
        let found =
            graph.push_unlabelled(&to_window, &(0..classes).map(to_class).collect::<Vec<f64>>()).unwrap();
        assert_eq!(found.is_some(), classes > 0);
        if let Some(found) = found {
            let so_far = &labels[..=new];
            let expected = reference(&log_weights(so_far, shape, |a, b| logs[(a, b)]), so_far, classes);
            assert!(worst_error(&found, &expected) < 1e-9, "node {new}: {found:?} against {expected:?}");
        }
    }
}

/// Streams rows through a model whose graph keeps only the last `kept_unlabelled` unlabelled rows.
fn check_model(options: &str, shape: Shape, width: usize, seed: u64, kept_unlabelled: usize) {
    let stream = Stream::blobs(shape.tau + 45, width, seed).map(|value| value + 1.7e9);
    let sigma = 0.4 * (width as f64).sqrt();
    let answers = stream.answers(&format!("{options} sigma={sigma}"));
    let mut names = Vec::new();
    let mut labels = Vec::new();
    for (row, said) in answers.iter().enumerate() {
        names.extend(stream.labels[row].filter(|name| !names.contains(name)));
        labels.push(names.iter().position(|&name| Some(name) == stream.labels[row]));
        if said.basis != Basis::Graph {
            assert!(said.basis == Basis::Given || names.is_empty(), "{said:?}");
            continue;
        }
        let log_sim = |a, b| {
            -stream.row(a).iter().zip(stream.row(b)).map(|(a, b)| ((a - b) / sigma).powi(2)).sum::<f64>()
        };
        let logs = log_weights(&labels, shape, log_sim);
        let is_kept = |&node: &usize| {
            labels[node].is_some() || labels[node..].iter().filter(|l| l.is_none()).count() <= kept_unlabelled
        };
        let kept: Vec<usize> = (0..=row).filter(is_kept).collect();
        let logs = Mat::from_fn(kept.len(), kept.len(), |i, j| logs[(kept[i], kept[j])]);
        let expected =
            by_linear_solve(&logs, &kept.iter().map(|&node| labels[node]).collect::<Vec<_>>(), names.len());
        assert!(worst_error(&said.scores, &expected) < 1e-4, "{options}: {said:?} against {expected:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_graph_equals_a_dense_solve(tau in taus(), fade in fades(), classes in 1_usize..20, seed: u64) {
        check_graph(Shape { tau, window_only: false, fade }, classes, 2.0, seed, by_linear_solve);
    }

    #[test]
    fn the_graph_is_exact_across_150_decades(tau in taus(), classes in 2_usize..10, seed: u64) {
        check_graph(Shape { tau, window_only: false, fade: 1.0 }, classes, 150.0, seed, by_log_walk);
    }

    #[test]
    fn tlp_equals_a_dense_solve(tau in taus(), fade in fades(), window_only: bool, width in 1_usize..70, seed: u64) {
        let join = if window_only { "window" } else { "labels" };
        let half_life = if fade < 1.0 { format!("half_life={}", -1.0 / fade.log2()) } else { String::new() };
        let options = format!("method=tlp tau={tau} join={join} {half_life}");
        check_model(&options, Shape { tau, window_only, fade }, width, seed, usize::MAX);
    }

    #[test]
    fn the_baselines_equal_a_dense_solve_of_what_they_keep(tau in taus(), width in 1_usize..20, seed: u64) {
        let shape = Shape { tau, window_only: false, fade: 1.0 };
        check_model(&format!("method=swlp tau={tau}"), shape, width, seed, tau);
        check_model("method=lolp", shape, width, seed, 1);
    }
}

#[test]
fn rows_that_span_many_panels_equal_a_dense_solve() {
    for width in [1025, 9001] {
        check_model(
            "method=tlp tau=3",
            Shape { tau: 3, window_only: false, fade: 1.0 },
            width,
            1,
            usize::MAX,
        );
    }
}

#[test]
fn the_graph_refuses_what_is_not_a_weight() {
    let mut graph = TemporalGraph::new(2).unwrap();
    assert!(graph.push_unlabelled(&[1.0], &[]).is_err(), "the window is empty");
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(graph.push_unlabelled(&[], &[weight]).is_err());
    }
    assert!(graph.push_labelled(&[], usize::MAX).is_err());
    assert_eq!(graph.push_unlabelled(&[], &[1.0, 3.0]).unwrap(), Some(vec![0.25, 0.75]));
}
