//! The methods `qlp`, `ilp` and `cg`, against the offline solution on the graphs that define them.

use starmesh::graph::Graph;

use super::*;

/// A label of each class, then `points`, with one more label among them.
fn stream_of(points: impl Iterator<Item = f64>) -> Stream {
    let rest = points.enumerate().map(|(at, x)| (x, (at == 5).then_some("a")));
    Stream::parse("0:a 3:b").then(Stream::of(rest))
}

fn scattered(rows: usize) -> Stream {
    let mut random = random(5);
    stream_of((0..rows).map(|_| random.random_range(0.0..3.0)))
}

fn weight(stream: &Stream, a: usize, b: usize) -> f64 {
    (-(stream.values[a] - stream.values[b]).powi(2) / 0.25).exp()
}

/// The score of class a at each row up to `last`, where each row is joined to `earlier(row)`.
fn offline(stream: &Stream, last: usize, earlier: impl Fn(usize) -> Vec<usize>) -> Vec<f64> {
    let edges = (0..=last).flat_map(|a| earlier(a).into_iter().map(move |b| (a, b, weight(stream, a, b))));
    let labels: Vec<_> =
        stream.labels[..=last].iter().map(|label| label.map(|name| usize::from(name == "b"))).collect();
    let scores = Graph::from_edges(last + 1, edges).unwrap().harmonic(&labels).unwrap();
    (0..=last).map(|row| scores.row(row)[0]).collect()
}

fn every_earlier(row: usize) -> Vec<usize> {
    (0..row).collect()
}

#[track_caller]
fn assert_scores(stream: &Stream, options: &str, tolerance: f64, expected: impl Fn(usize) -> f64) {
    for (row, said) in
        stream.answers(options).iter().enumerate().filter(|(_, said)| said.basis != Basis::Given)
    {
        assert!(
            (said.scores[0] - expected(row)).abs() < tolerance,
            "row {row}: {said:?}, not {}",
            expected(row)
        );
    }
}

/// Proposition 1 of Valko et al.
#[test]
fn qlp_counts_equal_points_as_the_whole_graph_would() {
    let stream = stream_of((0..60).map(|at| f64::from(at * at % 7) * 0.4));
    assert_scores(&stream, "method=qlp tau=4 sigma=0.5", 1e-5, |row| {
        offline(&stream, row, every_earlier)[row]
    });
}

#[test]
fn qlp_stays_near_the_whole_graph_with_a_tenth_of_its_points() {
    let stream = scattered(200);
    assert_scores(&stream, "method=qlp tau=20 sigma=0.5", 0.1, |row| {
        offline(&stream, row, every_earlier)[row]
    });
}

#[test]
fn ilp_regresses_on_its_first_points_and_learns_no_more() {
    let stream = scattered(60);
    // Three labels and ten unlabelled points.
    let trained = offline(&stream, 12, every_earlier);
    assert_scores(&stream, "method=ilp tau=10 sigma=0.5", 1e-5, |row| match row {
        ..=12 => offline(&stream, row, every_earlier)[row],
        _ => {
            let weights = (0..=12).map(|other| weight(&stream, row, other));
            weights.clone().zip(&trained).map(|(weight, score)| weight * score).sum::<f64>()
                / weights.sum::<f64>()
        }
    });
}

#[test]
fn cg_is_the_harmonic_solution_until_it_merges_and_near_it_after() {
    let stream = scattered(200);
    let nearest = |row: usize| {
        let mut earlier = every_earlier(row);
        earlier.sort_by(|&a, &b| weight(&stream, row, b).total_cmp(&weight(&stream, row, a)));
        earlier.truncate(4);
        earlier
    };
    let expected: Vec<f64> = (0..stream.len()).map(|row| offline(&stream, row, nearest)[row]).collect();
    assert_scores(&stream, "method=cg neighbours=4 sigma=0.5", 1e-5, |row| expected[row]);
    let merged = stream.answers("method=cg neighbours=4 sigma=0.5 tau=60");
    let error =
        merged.iter().zip(&expected).map(|(said, score)| (said.scores[0] - score).abs()).sum::<f64>() / 200.0;
    assert!(error > 1e-4 && error < 0.04, "{error}");
}

#[test]
fn merging_never_loses_a_class() {
    let crowd = (1..=10).map(|at| (f64::from(at) * 0.005, Some("b")));
    let rows = (0..500).map(|at| (f64::from(at % 97) * 0.001 - 0.04, None));
    let stream =
        Stream::parse("0:a").then(Stream::of(crowd.chain(rows))).then(Stream::parse("-0.03:? 0.04:?"));
    for options in ["method=cg tau=20 sigma=0.01", "method=cg"] {
        let said = stream.answers(options);
        assert!(said[511].is("a") && said[512].is("b"), "{options}: {:?}", &said[511..]);
    }
}

#[test]
fn the_mass_read_out_rescues_a_flat_solution_and_a_warning_points_to_it() {
    // The kernel is wide, and one class has three labels to the other's one.
    let mut random = random(3);
    let truth: Vec<bool> = (0..600).map(|_| random.random()).collect();
    let rows = truth.iter().map(|&is_b| (f64::from(is_b) + random.random_range(-0.2..0.2), None));
    let stream = Stream::parse("0:a 0.1:a -0.1:a 1:b").then(Stream::of(rows));
    for method in ["tlp", "swlp", "lolp", "qlp", "ilp"] {
        for (read_out, expected, warnings) in
            [("harmonic", 0.4..0.6, vec![starmesh::Warning::FlatSolution]), ("mass", 0.9..1.01, vec![])]
        {
            let mut model = model(&format!("method={method} sigma=1.5 read_out={read_out}"));
            let said = stream.through(&mut model);
            let right = said[4..].iter().zip(&truth).filter(|(said, is_b)| said.is("b") == **is_b).count();
            assert!(expected.contains(&(right as f64 / 600.0)), "{method} {read_out}: {right}");
            assert_eq!(model.warnings(), warnings, "{method} {read_out}");
        }
    }
}
