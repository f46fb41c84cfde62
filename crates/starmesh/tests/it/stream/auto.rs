//! The default method, on streams whose classes are known by construction.

use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use starmesh::Warning;
use starmesh::synthetic::Rings;

use super::*;

const CLASSES: [&str; 4] = ["a", "b", "c", "d"];

/// A stream and the class of each of its rows.
struct Known {
    stream: Stream,
    truth: Vec<&'static str>,
}

impl Known {
    /// Unit noise around the class and centre that `place` gives each row. The first are `labelled`.
    fn around<const WIDTH: usize>(
        rows: usize,
        labelled: usize,
        mut place: impl FnMut(usize) -> (usize, [f64; WIDTH]),
    ) -> Self {
        let (mut random, mut values, mut truth) = (random(7), Vec::new(), Vec::new());
        for row in 0..rows {
            let (class, centre) = place(row);
            values.extend(centre.map(|value| value + random.sample::<f64, _>(StandardNormal)));
            truth.push(CLASSES[class]);
        }
        let labels = (0..rows).map(|row| (row < labelled).then_some(truth[row])).collect();
        Self { stream: Stream { width: WIDTH, values, labels }, truth }
    }

    fn two_blobs(rows: usize, labelled: usize, gap: f64) -> Self {
        Self::around(rows, labelled, |row| (row % 2, [gap * (row % 2) as f64, 0.0]))
    }

    /// The classes take long turns and look alike, and labels keep coming.
    fn only_time_tells() -> Self {
        let mut known = Self::around(10_000, 0, |row| (row / 500 % 2, [0.0, 0.0]));
        for row in (0..10_000).step_by(37) {
            known.stream.labels[row] = Some(known.truth[row]);
        }
        known
    }

    /// Over the later half of the rows, leaving out the labelled ones.
    fn accuracy(&self, answers: &[Said]) -> f64 {
        let late = answers.iter().zip(&self.truth).skip(answers.len() / 2);
        let right: Vec<bool> =
            late.filter(|(said, _)| said.basis != Basis::Given).map(|(said, class)| said.is(class)).collect();
        right.iter().filter(|&&right| right).count() as f64 / right.len() as f64
    }

    #[track_caller]
    fn scores(&self, options: &str, expected: std::ops::RangeInclusive<f64>) {
        let accuracy = self.accuracy(&self.stream.answers(options));
        assert!(expected.contains(&accuracy), "{options:?} scored {accuracy}");
    }
}

#[test]
fn two_rings_need_no_options() {
    for rings in [Rings::angular(2, 1000, 0), Rings::random(2, 0)] {
        let mut model = model("");
        let is_right = |sample: &starmesh::synthetic::Sample| {
            model.observe(&sample.values, sample.label()).unwrap().prediction() == Some(&sample.class)
        };
        let right = rings.take(10_000).filter(is_right).count();
        assert!(right > 9900, "{right}");
    }
}

#[test]
fn rows_before_the_first_label_shape_the_graph() {
    let bridge = Stream::of((0..100).map(|n| (f64::from(n) / 50.0, None)));
    let other = Stream::of((0..20).map(|n| (2.7 + f64::from(n) / 50.0, None)));
    let rest = Stream::parse("0:a 2.7:b 1.9:?");
    assert!(rest.answers("")[2].is("b"));
    assert!(bridge.then(other).then(rest).answers("")[122].is("a"));
}

#[test]
fn a_lone_label_survives_beside_many_of_another_class() {
    let close = Stream::of((1..=10).map(|n| (f64::from(n) / 200.0, Some("b"))));
    let crowd = Known::around(2000, 0, |_| (1, [5.0])).stream;
    let stream = Stream::parse("0:a").then(close).then(crowd).then(Stream::parse("0:?"));
    let answers = stream.answers("memory=0.05");
    assert!(answers[2011].is("a"), "{:?}", answers[2011]);
}

#[test]
fn a_large_class_is_not_shared_out_among_small_ones() {
    let known = Known::around(2000, 8, |row| {
        let class = if row < 8 { row % 4 } else { (row % 20).saturating_sub(16) };
        (class, std::array::from_fn::<_, 12, _>(|column| 4.5 * f64::from(column == class)))
    });
    known.scores("", 0.95..=1.0);
}

#[test]
fn a_column_in_large_units_does_not_drown_the_others() {
    let mut known = Known::around(1000, 4, |row| (row % 2, [0.0, 8.0 * (row % 2) as f64, 0.0]));
    known.stream.values.iter_mut().step_by(3).for_each(|noise| *noise *= 1000.0);
    known.scores("", 0.95..=1.0);
}

#[test]
fn a_spike_changes_little() {
    for (row, options) in [(2, ""), (300, ""), (300, "drift=true")] {
        let mut known = Known::two_blobs(1000, 10, 7.0);
        known.stream.values[2 * row] = 1e12;
        known.scores(options, 0.98..=1.0);
    }
}

#[test]
fn wrong_labels_are_outvoted_however_long_they_come() {
    let (mut known, mut random) = (Known::two_blobs(20_000, 0, 8.0), random(1));
    for (row, label) in known.stream.labels.iter_mut().enumerate() {
        *label = random.random_bool(0.2).then_some(CLASSES[(row + usize::from(random.random_bool(0.1))) % 2]);
    }
    known.scores("memory=0.2", 0.98..=1.0);
}

#[test]
fn labels_teach_it_to_trust_time_where_the_columns_say_nothing() {
    Known::only_time_tells().scores("memory=0.2", 0.9..=1.0);
}

#[test]
fn where_labels_slip_a_lone_dissenter_is_followed_only_after_a_stir() {
    // The classes look alike, and a jolt marks each change. To follow the latest label would score 0.85.
    let mut known =
        Known::around(12_000, 0, |row| (row / 400 % 2, [if row % 400 < 5 { 30.0 } else { 0.0 }, 0.0]));
    for (number, row) in (10..12_000).step_by(40).enumerate() {
        known.stream.labels[row] = Some(CLASSES[(row / 400 + usize::from(number % 7 == 3)) % 2]);
    }
    known.scores("memory=0.2", 0.9..=1.0);
}

#[test]
fn a_late_label_counts_at_its_own_time() {
    let mut model = model("memory=0.2");
    Known::only_time_tells().stream.through(&mut model);
    let now = |model: &Model| Said::from(model.predict(&[0.0, 0.0]).unwrap());
    model.teach(9300, "a").unwrap();
    assert!(now(&model).is("b") && now(&model).confidence > 0.9, "{:?}", now(&model));
    model.teach(9999, "a").unwrap();
    assert!(now(&model).is("a"), "{:?}", now(&model));
}

#[test]
fn the_last_label_of_one_stream_does_not_colour_the_next() {
    let mut model = model("memory=0.2");
    Known::only_time_tells().stream.through(&mut model);
    let later = Known::around(100, 0, |_| (0, [0.0, 0.0])).stream;
    let score_of_b =
        |mut model| later.through(&mut model).iter().map(|said| said.scores[1]).sum::<f64>() / 100.0;
    assert!((0.45..0.55).contains(&score_of_b(model.fork())));
    assert!(score_of_b(model.clone()) > 0.7);
    assert!(later.through(&mut model).iter().filter(|said| said.is("b")).count() > 90);
}

#[test]
fn labels_travel_with_classes_that_trade_places() {
    let known = Known::around(6000, 40, |row| {
        let angle = std::f64::consts::PI * (row as f64 / 4500.0 + (row % 2) as f64);
        (row % 2, [2.0 * angle.cos(), 2.0 * angle.sin()])
    });
    known.scores("drift=true memory=0.2", 0.95..=1.0);
    let mut unasked = model("memory=0.2");
    assert!(known.accuracy(&known.stream.through(&mut unasked)) > 0.93);
    assert_eq!(unasked.warnings(), [Warning::Drifting]);

    let mut watching_for_strangers = model("memory=0.2 unknown=other");
    known.stream.through(&mut watching_for_strangers);
    assert_eq!(watching_for_strangers.warnings(), []);
}

#[test]
fn classes_that_hold_still_are_not_taken_to_move() {
    let mut model = model("memory=0.2");
    Known::two_blobs(20_000, 10, 3.0).stream.through(&mut model);
    assert_eq!(model.warnings(), []);
}

/// Classes in a row, `gap` apart, that come at random from among those that are `present` at each row.
fn coming_and_going<const WIDTH: usize>(gap: f64, present: fn(usize) -> &'static [usize]) -> Known {
    let (mut random, classes) = (random(3), present(0).len());
    Known::around(16_000, 3 * classes, |row| {
        let turn = if row < 3 * classes { row } else { random.random_range(0..12) };
        let class = present(row)[turn % present(row).len()];
        (class, std::array::from_fn::<_, WIDTH, _>(|column| f64::from(column == 0) * gap * class as f64))
    })
}

#[test]
fn a_class_that_was_away_for_long_comes_back_under_its_own_name() {
    let streams = [
        coming_and_going::<2>(8.0, |row| if (2000..12_000).contains(&row) { &[0] } else { &[0, 1] }),
        coming_and_going::<2>(6.0, |row| if (1000..12_000).contains(&row) { &[1] } else { &[0, 1] }),
        coming_and_going::<1>(8.0, |row| if (200..12_000).contains(&row) { &[1] } else { &[0, 1] }),
        coming_and_going::<5>(7.0, |row| if (1000..12_000).contains(&row) { &[1] } else { &[0, 1, 2] }),
        coming_and_going::<2>(8.0, |row| [&[0, 1][..], &[0], &[1], &[0], &[0, 1], &[0, 1]][row / 3000]),
    ];
    for (number, known) in streams.iter().enumerate() {
        for options in ["", "drift=true"] {
            let accuracy = known.accuracy(&known.stream.answers(options));
            assert!(accuracy > 0.97, "stream {number} with {options:?} scored {accuracy}");
        }
    }
}

#[test]
fn a_model_that_is_saved_while_a_class_leaves_resumes_exactly() {
    let known = Known::around(900, 20, |row| {
        let class = if row < 600 { row % 2 } else { 0 };
        (class, [4.0 * class as f64 + row as f64 / 100.0, 0.0])
    });
    let mut unbroken = model("drift=true");
    known.stream.part(0..615).through(&mut unbroken);
    let (mut resumed, later) =
        (Model::from_bytes(&unbroken.to_bytes()).unwrap(), known.stream.part(615..900));
    assert!(later.through(&mut resumed) == later.through(&mut unbroken));
    assert!(resumed.to_bytes() == unbroken.to_bytes());
}

#[test]
fn drift_costs_nothing_while_the_classes_hold_still() {
    // Spirals, which no few blobs can follow.
    let known = Known::around(4000, 60, |row| {
        let along = 1.0 + 8.0 * (0.618_034 * (row / 2) as f64).fract();
        let angle = along + std::f64::consts::PI * (row % 2) as f64;
        (row % 2, [4.0 * along * angle.cos(), 4.0 * along * angle.sin()])
    });
    known.scores("drift=true", 0.98..=1.0);
}

#[test]
fn later_labels_set_a_lost_tracker_right() {
    let mut known =
        Known::around(4000, 20, |row| (row % 2, [8.0 * ((row + usize::from(row > 1000)) % 2) as f64]));
    for row in (1001..1500).step_by(25) {
        known.stream.labels[row] = Some(known.truth[row]);
    }
    known.scores("drift=true memory=0.2", 0.98..=1.0);
}

#[test]
fn wide_rows_are_folded_into_the_budget() {
    let known = Known::around(300, 4, |row| (row % 2, [(row % 2) as f64; 5000]));
    let mut model = model("memory=0.25 recent=0");
    assert!(known.accuracy(&known.stream.through(&mut model)) > 0.98);
    // The ledger has a budget of its own, and a fork leaves it behind.
    assert!(model.fork().to_bytes().len() < 1 << 18);
}

#[test]
fn questions_stay_in_budget_and_find_a_class_without_labels() {
    let known = Known::around(3000, 2, |row| {
        let class = if row > 1000 && row % 10 == 0 { 2 } else { row % 2 };
        (class, [10.0 * class as f64, 0.0])
    });
    let (mut model, mut asked) = (model("ask=0.005"), Vec::new());
    for row in 0..3000 {
        if model.observe(known.stream.row(row), known.stream.labels[row]).unwrap().ask() {
            model.teach(row as u64, known.truth[row]).unwrap();
            asked.push(row);
            assert!(asked.len() as f64 <= 0.005 * row as f64);
        }
    }
    assert!(asked.len() >= 7, "{asked:?}");
    assert!(asked.iter().filter(|&&row| row > 1000).take(2).any(|&row| known.truth[row] == "c"), "{asked:?}");
}

#[test]
fn confidence_is_low_between_classes_and_far_from_them() {
    let mut model = model("min_confidence=0.9");
    Known::two_blobs(2000, 20, 5.0).stream.through(&mut model);
    let at = |x: f64| Said::from(model.predict(&[x, 0.0]).unwrap());
    assert!(at(0.0).is("a") && at(5.0).is("b"));
    assert!((15..35).any(|tenths| at(f64::from(tenths) / 10.0).basis == Basis::None));
    assert!(at(-50.0).confidence < 0.05 && at(-50.0).prediction.is_none());
}

#[test]
fn a_cluster_that_no_label_reaches_takes_the_nearest_with_no_confidence() {
    let far = Known::around(300, 0, |_| (1, [1000.0, 0.0])).stream;
    let answers = Known::two_blobs(1000, 4, 8.0).stream.then(far).answers("");
    let is_adrift = |said: &Said| said.is("b") && said.basis == Basis::Nearest && said.confidence < 0.05;
    assert!(answers[1200..].iter().all(is_adrift), "{:?}", answers[1299]);
}

#[test]
fn a_slip_taken_back_long_after_leaves_no_trace() {
    let mut known = Known::around(6000, 0, |row| (row % 3, [3.0 * (row % 3) as f64, 0.0, 0.0]));
    for row in (0..3000).step_by(50) {
        known.stream.labels[row] = Some(known.truth[row]);
    }
    let (mut clean, mut slipped) = (model(""), model(""));
    known.stream.part(0..4000).through(&mut clean);
    known.stream.part(0..1000).through(&mut slipped);
    slipped.teach_range(951..=999, "c").unwrap();
    let slip = slipped.labels().next_back().unwrap().id;
    known.stream.part(1000..4000).through(&mut slipped);
    let (later, mut unmended) = (known.stream.part(4000..6000), slipped.clone());
    slipped.retract(slip).unwrap();
    let expected = later.through(&mut clean);
    let agreed = agreement(&later.through(&mut slipped), &expected);
    assert!(agreed >= 0.99, "{agreed}");
    assert!(agreement(&later.through(&mut unmended), &expected) < 0.97);
}

#[test]
fn slips_are_doubted_and_a_new_class_is_not() {
    let mut known = Known::around(4200, 0, |row| (row % 3, [6.0 * (row % 3) as f64, 0.0]));
    let slips = [800, 1600, 2400, 3200];
    for row in (0..4000).step_by(40) {
        known.stream.labels[row] = Some(CLASSES[(row + usize::from(slips.contains(&row))) % 3]);
    }
    let mut right = known.stream.clone();
    slips.iter().for_each(|&row| right.labels[row] = None);
    let (mut slipped, mut clean) = (model(""), model(""));
    assert!(known.accuracy(&known.stream.through(&mut slipped)) > 0.985);
    right.through(&mut clean);
    assert_eq!((slipped.warnings(), clean.warnings()), (vec![Warning::DoubtedLabels], vec![]));

    slipped.observe(&[6.0, 1.0], Some("new")).unwrap();
    let doubted = slipped.labels().filter(|label| label.is_doubted).map(|label| label.first as usize);
    assert_eq!(doubted.collect::<Vec<_>>(), slips);
    assert_eq!(slipped.predict(&[6.0, 1.0]).unwrap().prediction(), Some("new"));
}

#[test]
fn a_hundred_classes_each_spread_along_their_own_line() {
    // Lines are labelled at alternate ends, so each one's far end is nearer to another's label.
    let (classes, steps, mut model) = (100, 16, model(""));
    let place = |class: usize, step: usize| {
        let along = if class.is_multiple_of(2) { step } else { steps - 1 - step };
        [(25 * (class / 10) + along) as f64, (9 * (class % 10)) as f64]
    };
    let mut rows: Vec<_> = (0..steps * classes).map(|row| (row / classes, row % classes)).collect();
    rows[classes..].shuffle(&mut random(2));
    for (step, class) in rows {
        model.observe(&place(class, step), (step == 0).then(|| class.to_string()).as_deref()).unwrap();
    }
    let model = Model::from_bytes(&model.to_bytes()).unwrap();
    let is_right = |class: &usize| {
        model.predict(&place(*class, steps - 2)).unwrap().prediction() == Some(&class.to_string())
    };
    let right = (0..classes).filter(is_right).count();
    assert!(right >= 90, "{right}");
}

#[test]
fn wide_points_find_their_neighbours_through_sketches_and_a_lens_and_resume_exactly() {
    // Two spirals in a plane that lies aslant in 48 columns.
    let known = Known::around::<48>(2600, 60, |row| {
        let along = 1.0 + 8.0 * (0.618_034 * (row / 2) as f64).fract();
        let angle = along + std::f64::consts::PI * (row % 2) as f64;
        (row % 2, std::array::from_fn(|column| 3.0 * along * (angle + column as f64).cos()))
    });
    let (mut unbroken, mut resumed) = (model("memory=0.7"), model("memory=0.7"));
    let expected = known.stream.through(&mut unbroken);
    assert!(known.accuracy(&expected) > 0.98, "{}", known.accuracy(&expected));
    known.stream.part(0..1500).through(&mut resumed);
    let mut resumed = Model::from_bytes(&resumed.to_bytes()).unwrap();
    assert!(known.stream.part(1500..2600).through(&mut resumed) == expected[1500..]);
}
