//! Unknown stretches that are alike, and the option `unknown` on a model that exists.

use std::ops::RangeInclusive;

use rand_distr::StandardNormal;
use starmesh::{Error, Fleet, Shift};

use super::*;

const WINDOWS: [&str; 3] = ["window=none", "window=32", "window=auto"];
const COLUMNS: usize = 6;
const SPELL: usize = 400;

/// A spell of unit noise for each entry, which may move one column by about eight deviations.
fn spells(moved: &[Option<usize>], seed: u64) -> Stream {
    let (mut random, mut values) = (random(seed), Vec::new());
    for moved in moved {
        let size = random.random_range(7.0..9.0);
        let centre = |value: usize| if Some(value % COLUMNS) == *moved { size } else { 0.0 };
        values.extend(
            (0..SPELL * COLUMNS).map(|value| centre(value) + random.sample::<f64, _>(StandardNormal)),
        );
    }
    Stream { width: COLUMNS, values, labels: vec![None; SPELL * moved.len()] }
}

/// A model that has had one marked spell of usual rows, and one unmarked.
fn taught(options: &str) -> Model {
    let (mut model, mut usual) = (model(options), spells(&[None, None], 1));
    usual.labels[..SPELL].fill(Some("usual"));
    model.observe_ranges(&usual.values, COLUMNS, &usual.labels).unwrap();
    model
}

fn share(said: &[Said], class: &str) -> f64 {
    said.iter().filter(|said| said.is(class)).count() as f64 / said.len() as f64
}

/// The number of the spell that holds a stretch's middle, counted from the end of [`taught`].
fn spell_of(stretch: &RangeInclusive<u64>) -> usize {
    stretch.start().midpoint(*stretch.end()) as usize / SPELL - 2
}

#[test]
fn three_states_that_return_five_times_are_three_questions_and_one_name_labels_all_five() {
    let apart = [Some(0), None, Some(2), None, Some(5), None];
    let abutting = [Some(0), Some(2), Some(5), None];
    for (window, cycle) in WINDOWS.into_iter().flat_map(|window| [(window, &apart[..]), (window, &abutting)])
    {
        let (mut model, moved) =
            (taught(&format!("{window} unknown=new ask=0.00001 recent=0")), cycle.repeat(5));
        let said = spells(&moved, 2).through(&mut model);
        let states = Vec::from_iter(model.new_states());
        assert_eq!(states.len(), 3, "{window}: {states:?}");
        for (state, column) in states.iter().zip([0, 2, 5]) {
            let spells = Vec::from_iter((0..moved.len()).filter(|&spell| moved[spell] == Some(column)));
            assert_eq!(Vec::from_iter(state.stretches.iter().map(spell_of)), spells, "{window}: {state:?}");
            let reason = state.reasons().next().unwrap();
            assert_eq!((reason.column, reason.shift, state.nearest), (column, Shift::Higher, Some("usual")));
        }
        let asked =
            Vec::from_iter(said.iter().filter(|said| said.ask && said.is("new")).map(|said| said.row));
        assert!(asked.len() == 3 && asked.iter().all(|row| model.asked().any(|own| own == *row)), "{window}");

        let stretches = states[0].stretches.to_vec();
        model.teach(asked[0], "leak").unwrap();
        let named =
            model.labels().filter(|label| label.class == "leak").map(|label| label.first..=label.last);
        assert_eq!(Vec::from_iter(named), stretches, "{window}");
        let said = spells(&[Some(0), None, Some(2)], 3).through(&mut model);
        for (said, class) in said.chunks(SPELL).zip(["leak", "usual", "new"]) {
            assert!(share(said, class) > 0.8, "{window}: {class} {}", share(said, class));
        }
        assert_eq!(Vec::from_iter(model.new_states().map(|state| state.count)), [6, 5], "{window}");
    }
}

#[test]
fn states_are_the_same_in_any_batches_and_after_any_restart() {
    let stream = spells(&[Some(1), Some(3), None, Some(1)], 4);
    for window in WINDOWS {
        let mut whole = taught(&format!("{window} unknown=new ask=0.01 hold=3"));
        let (mut broken, mut said) = (whole.clone(), Vec::new());
        for (number, start) in (0..stream.len()).step_by(25).enumerate() {
            if number % 7 == 3 {
                broken = Model::from_bytes(&broken.to_bytes()).unwrap();
            }
            said.extend(stream.part(start..start + 25).through(&mut broken));
        }
        assert_eq!(said, stream.through(&mut whole), "{window}");
        assert!(whole.new_states().count() == 2 && whole.to_bytes() == broken.to_bytes(), "{window}");
    }
}

#[test]
fn a_question_goes_with_a_mark_or_a_dismissal_and_returns_if_its_labels_are_taken_back() {
    let mut model = taught("unknown=new");
    spells(&[Some(1), None, Some(1), None, Some(3), None], 5).through(&mut model);
    let ids = |model: &Model| Vec::from_iter(model.new_states().map(|state| state.id));
    let (both, latest) = (ids(&model), model.new_states().last().unwrap().stretches[0].clone());

    let labels = model.name_state(both[0], "leak").unwrap();
    assert_eq!(model.name_state(both[0], "leak"), Err(Error::UnknownState { id: both[0] }));
    labels.into_iter().for_each(|id| model.retract(id).unwrap());
    assert_eq!((ids(&model), model.classes()), (both.clone(), &["usual".to_owned()][..]));

    model.teach_range(*latest.end() - 2..=*latest.end() + 99, "usual").unwrap();
    assert_eq!(ids(&model), both);
    model.teach_range(*latest.start() + 300..=*latest.start() + 350, "clog").unwrap();
    model.dismiss_state(both[0]).unwrap();
    assert!(share(&spells(&[Some(1)], 6).through(&mut model), "new") > 0.9 && ids(&model).is_empty());
}

#[test]
fn the_single_rows_of_a_shuffled_table_are_grouped_and_stray_alarms_are_not() {
    let (mut model, mut random) = (taught("unknown=new ask=0.00001"), random(7));
    let mut table = spells(&[None; 20], 8);
    let moved = Vec::from_iter((0..table.len()).map(|_| random.random_range(0..40)));
    (0..)
        .zip(&moved)
        .filter(|(_, column)| **column < 2)
        .for_each(|(row, column)| table.values[row * COLUMNS + column] += 12.0);
    let said = table.through(&mut model);
    assert_eq!(
        (model.new_states().count(), said.iter().filter(|said| said.ask && said.is("new")).count()),
        (2, 2)
    );
    for state in model.new_states() {
        let column = state.reasons().next().unwrap().column;
        let rows = Vec::from_iter(state.stretches.iter().cloned().flatten());
        let own = rows.iter().filter(|&&row| moved[row as usize - 2 * SPELL] == column).count();
        assert!(own > 170 && own > rows.len() * 95 / 100, "{own} of {}", rows.len());
    }
}

#[test]
fn the_option_can_be_switched_on_a_saved_model_and_on_its_forks() {
    let later = spells(&[None, Some(4)], 9);
    for options in WINDOWS.into_iter().chain(["method=tlp scale=true", "method=cg window=32 hop=4"]) {
        let saved = Model::from_bytes(&taught(options).to_bytes()).unwrap();
        for mut model in [saved.fork(), saved] {
            assert!(matches!(
                model.set_unknown(Some("usual")),
                Err(Error::BadOption { name: "unknown", .. })
            ));
            model.set_unknown(Some("new")).unwrap();
            let said = later.through(&mut model);
            let shares = [&said[..SPELL], &said[SPELL..]].map(|said| share(said, "new"));
            assert!(shares[0] < 0.1 && shares[1] > 0.9, "{options}: {shares:?}");

            model.set_unknown(None).unwrap();
            let mut model = Model::from_bytes(&model.to_bytes()).unwrap();
            assert_eq!((model.event().unwrap().class, model.new_states().count()), ("new", 0), "{options}");
            assert_eq!(share(&later.through(&mut model), "usual"), 1.0, "{options}");
        }
    }
}

#[test]
fn a_state_that_one_key_names_is_known_to_those_that_share_its_labels() {
    let mut fleet = Fleet::sharing_labels(&taught("window=32"));
    fleet.set_unknown(Some("new")).unwrap();
    let feed = |fleet: &mut Fleet, key, seed| {
        let stream = spells(&[None, Some(2)], seed);
        let answers = fleet.observe_many(&[key; 2 * SPELL], &stream.values, COLUMNS, &[]).unwrap();
        Vec::from_iter(answers.iter().skip(SPELL).map(Said::from))
    };
    assert!(share(&feed(&mut fleet, "a", 10), "new") > 0.9);
    let id = fleet.get("a").unwrap().new_states().next().unwrap().id;
    fleet.name_state("a", id, "leak").unwrap();
    assert!(share(&feed(&mut fleet, "b", 11), "leak") > 0.8);
}

#[test]
fn a_noisy_fault_stays_unknown_however_long_it_lasts() {
    let fault = spells(&[None; 60], 12).map(|value| 3.0 * value + 6.0);
    for window in WINDOWS {
        let mut model = taught(&format!("{window} unknown=new"));
        let lasting = share(&fault.through(&mut model)[SPELL..], "new");
        let after = share(&spells(&[None; 2], 13).through(&mut model)[SPELL..], "usual");
        assert!(lasting > 0.95 && after > 0.9, "{window}: {lasting} {after}");
    }
}

#[test]
fn a_state_that_is_named_as_a_known_class_hides_no_shift_of_its_column() {
    for window in WINDOWS {
        let mut model = taught(&format!("{window} unknown=new hold=40"));
        spells(&[Some(1), None], 14).through(&mut model);
        let ids = Vec::from_iter(model.new_states().map(|state| state.id));
        assert_eq!((ids.len(), model.name_state(ids[0], "usual").is_ok()), (1, true), "{window}");
        let said = spells(&[Some(1), None, None], 14)
            .then(spells(&[Some(1)], 15).map(|value| -value))
            .through(&mut model);
        let shares = Vec::from_iter(said.chunks(SPELL).map(|said| share(&said[100..], "new")));
        // The second spell begins with a step, after which slow filters ring.
        assert!(shares[0] + shares[2] < 0.1 && shares[3] > 0.95, "{window}: {shares:?}");
    }
}

#[test]
fn a_slip_from_before_the_option_was_switched_on_can_be_taken_back() {
    let (mut model, fault) = (taught("scale=true"), spells(&[Some(3)], 16));
    model.observe_ranges(&fault.values, COLUMNS, &[Some("usual"); SPELL]).unwrap();
    spells(&[None], 17).through(&mut model);
    model.set_unknown(Some("new")).unwrap();
    assert!(share(&fault.through(&mut model), "new") < 0.1);
    model.retract(2).unwrap();
    assert!(share(&fault.through(&mut model), "new") > 0.95);
}

#[test]
fn small_faults_of_one_among_distant_classes_are_told_apart_even_if_every_row_is_labelled() {
    let at = |level: f64, moved: &[Option<usize>], seed| spells(moved, seed).map(|value| value + level);
    let labelled =
        |level, class| Stream { labels: vec![Some(class); SPELL], ..at(level, &[None], level as u64) };
    let fall = at(-80.0, &[Some(1), None], 18).map(|value| -value);
    for window in WINDOWS {
        let mut model = model(&format!("{window} unknown=new"));
        labelled(0.0, "idle").then(labelled(40.0, "low")).then(labelled(80.0, "high")).through(&mut model);
        at(80.0, &[None, Some(1), None], 19).then(fall.clone()).through(&mut model);
        let told = |state: starmesh::NewState| {
            (state.nearest.map(String::from), state.reasons().next().map(|why| (why.column, why.shift)))
        };
        let expected = [Shift::Higher, Shift::Lower].map(|shift| (Some("high".into()), Some((1, shift))));
        // Until it has seen some unlabelled rows, it may find even usual ones strange.
        let later = model.new_states().filter(|state| spell_of(&state.stretches[0]) > 1);
        assert_eq!(Vec::from_iter(later.map(told)), expected, "{window}");
    }
}
