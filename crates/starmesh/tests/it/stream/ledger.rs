//! Labels that are listed, taken back and replaced, and classes that are renamed, merged and removed.

use starmesh::limits::LEDGER_LABELS;
use starmesh::{Error, Fleet};

use super::*;

fn listed(model: &Model) -> Vec<(u64, u64, u64, &str)> {
    model.labels().map(|label| (label.id, label.first, label.last, label.class)).collect()
}

fn newest(model: &Model) -> u64 {
    model.labels().next_back().unwrap().id
}

/// Stretches of 100 rows of the classes 0, 1 and 2 in turn, with no labels.
fn stretches(count: usize, seed: u64) -> Stream {
    let mut random = random(seed);
    let mut value = |row: usize, column| f64::from(row / 100 % 3 == column) + random.random_range(-0.3..0.3);
    let values = (0..300 * count).map(|n| value(n / 3, n % 3)).collect();
    Stream { width: 3, values, labels: vec![None; 100 * count] }
}

/// A model that has seen six stretches, and has had a range of each of the first three.
fn marked(options: &str) -> Model {
    let mut model = model(options);
    stretches(6, 1).through(&mut model);
    for (first, class) in [(20, "a"), (120, "b"), (220, "c")] {
        model.teach_range(first..=first + 60, class).unwrap();
    }
    model
}

fn each_kind() -> impl Iterator<Item = String> {
    let features = ["", "scale=true hold=3", "window=4 hop=3 window_features=raw"];
    Method::ALL.iter().flat_map(move |method| features.map(|features| format!("method={method} {features}")))
}

#[test]
fn rows_and_ranges_are_listed_whatever_the_batches() {
    let mut model = model("");
    model.observe_many(&[0.0, 0.1, 5.0], 1, &[Some("a"), Some("a"), None]).unwrap();
    for value in [5.0, 5.1, 5.2] {
        model.observe_ranges(&[value], 1, &[Some("b")]).unwrap();
        model.stamp_labels(|row| Some(format!("t{row}")));
    }
    model.teach(2, "b").unwrap();
    let model = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!(listed(&model), [(1, 0, 0, "a"), (2, 1, 1, "a"), (3, 3, 5, "b"), (4, 2, 2, "b")]);
    let range = model.labels().nth(2).unwrap();
    assert_eq!((range.is_range, range.first_time, range.last_time), (true, Some("t3"), Some("t5")));
}

#[test]
fn a_slip_that_is_taken_back_or_relabelled_leaves_no_trace() {
    let later = stretches(9, 2);
    for options in each_kind() {
        let (mut clean, mut slipped) = (marked(&options), marked(&options));
        slipped.teach_range(410..=449, "a").unwrap();
        slipped.teach_range(451..=490, "a").unwrap();
        slipped.teach_range(510..=590, "typo").unwrap();
        let (mut unmended, typo) = (slipped.clone(), newest(&slipped));
        slipped.retract(typo - 2).unwrap();
        slipped.retract(typo - 1).unwrap();
        for model in [&mut clean, &mut slipped] {
            model.teach_range(510..=590, "c").unwrap();
        }
        assert_eq!((slipped.classes(), slipped.labelled_rows()), (clean.classes(), clean.labelled_rows()));
        let mut slipped = Model::from_bytes(&slipped.to_bytes()).unwrap();
        let expected = later.through(&mut clean);
        assert!(agreement(&later.through(&mut slipped), &expected) >= 0.99, "{options}");
        assert!(agreement(&later.through(&mut unmended), &expected) < 0.99, "{options}");
    }
}

#[test]
fn a_removed_or_merged_class_is_never_predicted_again() {
    let later = stretches(3, 2);
    for options in each_kind() {
        let (mut removed, mut merged) = (marked(&options), marked(&options));
        for model in [&mut removed, &mut merged] {
            stretches(3, 3).through(model);
        }
        removed.remove("c").unwrap();
        merged.rename("c", "a").unwrap();
        assert_eq!(listed(&removed), [(1, 20, 80, "a"), (2, 120, 180, "b")]);
        assert_eq!(listed(&merged)[2], (3, 220, 280, "a"));
        for model in [&mut removed, &mut merged] {
            *model = Model::from_bytes(&model.to_bytes()).unwrap();
            let said = later.through(model);
            assert!(said.iter().all(|said| said.is("a") || said.is("b")), "{options}");
            assert!(said[150].is("b") && said[150].scores.len() == 2, "{options}");
        }
        assert!(later.through(&mut merged)[250].is("a"), "{options}");
    }
}

#[test]
fn a_new_name_changes_nothing_else() {
    let (later, mut plain, mut renamed) = (stretches(3, 2), marked(""), marked(""));
    renamed.rename("b", "walking").unwrap();
    assert_eq!(renamed.classes(), ["a", "walking", "c"]);
    let scores = |model| later.through(model).into_iter().map(|said| said.scores).collect::<Vec<_>>();
    assert_eq!(scores(&mut renamed), scores(&mut plain));
}

#[test]
fn the_event_of_a_removed_class_ends_under_its_own_name() {
    let mut model = marked("");
    stretches(1, 2).through(&mut model);
    model.remove("a").unwrap();
    let answers =
        Model::from_bytes(&model.to_bytes()).unwrap().observe_many(&[0.0, 1.0, 0.0], 3, &[]).unwrap();
    let events: Vec<_> = answers.events().map(|(_, event)| (event.class, event.end)).collect();
    assert_eq!(events, [("a", Some(699)), ("b", None)]);
}

#[test]
fn a_new_label_replaces_others_only_on_its_own_rows() {
    let mut model = marked("");
    model.teach_range(40..=49, "b").unwrap();
    model.teach_range(170..=230, "a").unwrap();
    let expected =
        [(4, 20, 39, "a"), (5, 50, 80, "a"), (6, 40, 49, "b"), (7, 120, 169, "b"), (8, 231, 280, "c")];
    assert_eq!(listed(&model), [&expected[..], &[(9, 170, 230, "a")]].concat());
    assert_eq!(model.labelled_rows(), 61 + 161);
}

#[test]
fn a_listed_label_can_be_relabelled_after_its_rows_are_forgotten() {
    let mut model = marked("method=lolp recent=600");
    stretches(6, 2).through(&mut model);
    model.teach_range(120..=180, "walking").unwrap();
    assert_eq!(model.classes(), ["a", "c", "walking"]);
    assert_eq!(model.predict(&[0.0, 1.0, 0.0]).unwrap().prediction(), Some("walking"));
    assert!(matches!(model.teach_range(100..=180, "b"), Err(Error::ForgottenRow { .. })));
}

#[test]
fn a_label_can_be_taken_back_before_it_has_points() {
    for method in Method::ALL {
        let mut model = model(&format!("method={method} window=3 window_features=raw"));
        model.observe(&[0.0], Some("waits")).unwrap();
        model.retract(1).unwrap();
        model.observe_many(&[0.0, 0.0, 0.0], 1, &[None, None, Some("a")]).unwrap();
        model.observe_ranges(&[9.0; 5], 1, &[Some("open"); 5]).unwrap();
        model.retract(newest(&model)).unwrap();
        assert_eq!(model.classes(), ["a"]);
        assert!(Stream::parse("9:? 9:? 0:?").through(&mut model).iter().all(|said| said.is("a")), "{method}");
    }
}

#[test]
fn every_label_can_go_and_the_model_starts_afresh() {
    for options in each_kind() {
        let mut model = marked(&options);
        (1..=3).for_each(|id| model.retract(id).unwrap());
        let mut model = Model::from_bytes(&model.to_bytes()).unwrap();
        assert!(
            stretches(2, 2).through(&mut model).iter().all(|said| said.basis == Basis::None),
            "{options}"
        );
        model.teach_range(610..=690, "x").unwrap();
        model.teach_range(710..=790, "y").unwrap();
        let said = stretches(2, 3).through(&mut model);
        assert!(said[60].is("x") && said[160].is("y"), "{options}");
    }
}

#[test]
fn the_first_of_thousands_of_labels_can_be_taken_back() {
    for options in ["memory=0.2", "method=lolp"] {
        let (mut model, mut random) = (model(options), random(1));
        let later =
            (0..3000).map(|n| (5.0 * (n % 2) as f64 + random.random::<f64>(), Some(["a", "b"][n % 2])));
        Stream::parse("50:slip").then(Stream::of(later)).through(&mut model);
        let mut model = Model::from_bytes(&model.to_bytes()).unwrap();
        assert_eq!(
            (model.labels().count(), model.predict(&[50.0]).unwrap().prediction()),
            (3001, Some("slip"))
        );
        model.retract(1).unwrap();
        assert_eq!(model.predict(&[50.0]).unwrap().prediction(), Some("b"), "{options}");
    }
}

#[test]
fn past_the_budget_the_class_with_most_labels_has_its_oldest_folded_in() {
    let mut model = model("method=lolp");
    model.observe_ranges(&[0.0, 0.0], 1, &[Some("a"); 2]).unwrap();
    model.observe(&[9.0], Some("rare")).unwrap();
    Stream::of(vec![(0.0, Some("a")); LEDGER_LABELS - 2]).through(&mut model);
    assert_eq!(model.labels().count(), LEDGER_LABELS);
    model.observe(&[0.0], Some("a")).unwrap();
    let mut model = Model::from_bytes(&model.to_bytes()).unwrap();
    assert!((LEDGER_LABELS * 9 / 10..LEDGER_LABELS).contains(&model.labels().count()));
    assert_eq!(listed(&model)[..2], [(1, 0, 1, "a"), (2, 2, 2, "rare")]);
    let before = model.to_bytes();
    assert_eq!(model.retract(3), Err(Error::FoldedLabel { id: 3 }));
    assert_eq!(model.retract(999_999), Err(Error::UnknownLabel { id: 999_999 }));
    assert_eq!(model.rename("nobody", "a"), Err(Error::UnknownClass { name: "nobody".into() }));
    assert_eq!(model.rename("a", ""), Err(Error::BadClassName));
    assert!(model.to_bytes() == before);

    model.remove("a").unwrap();
    assert_eq!(model.predict(&[0.0]).unwrap().prediction(), Some("rare"));
}

#[test]
fn corrections_reach_every_key_that_shares_labels() {
    for method in Method::ALL {
        let mut fleet = Fleet::sharing_labels(&model(&format!("method={method}")));
        let labels = [Some("low"), Some("slip"), Some("high"), None];
        fleet.observe_many(&["x", "y", "y", "z"], &[0.0, 3.0, 9.0, 1.0], 1, &labels).unwrap();
        let listed: Vec<_> =
            fleet.labels().map(|label| (label.key.unwrap(), label.id, label.class)).collect();
        assert_eq!(listed, [("x", 1, "low"), ("y", 1, "slip"), ("y", 2, "high")]);

        fleet.retract("y", 1).unwrap();
        fleet.rename("low", "idle").unwrap();
        let mut fleet = Fleet::from_bytes(&fleet.to_bytes()).unwrap();
        let answers = fleet.observe_many(&["x", "y", "z", "new"], &[2.0; 4], 1, &[]).unwrap();
        assert!(answers.iter().all(|answer| answer.classes() == ["idle", "high"]), "{method}");
        assert!(answers.iter().all(|answer| answer.prediction() == Some("idle")), "{method}");
    }
}

#[test]
fn a_shared_state_grows_in_proportion_to_its_keys_and_can_still_be_corrected() {
    let fleet_of = |count: usize| {
        let mut fleet = Fleet::sharing_labels(&model("method=lolp sigma=1"));
        for key in 0..count {
            let (class, value) = [("a", 0.0), ("b", 9.0)][key % 2];
            fleet.observe_many(&[&key.to_string()], &[value], 1, &[Some(class)]).unwrap();
        }
        fleet
    };
    let (small, mut large) = (fleet_of(400), fleet_of(1600));
    assert!(large.to_bytes().len() < 6 * small.to_bytes().len());

    let scores = |fleet: &Fleet| -> Vec<f64> {
        fleet.iter().map(|(_, model)| model.predict(&[4.5]).unwrap().scores()[0]).collect()
    };
    let before = scores(&large);
    large.observe_many(&["7"], &[4.0], 1, &[Some("a")]).unwrap();
    assert_ne!(scores(&large), before);
    large.retract("7", 2).unwrap();
    assert_eq!(scores(&large), before);
}
