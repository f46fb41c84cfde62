//! The states that are found without marks.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use starmesh::study::{FoundState, Recording};
use starmesh::{Error, Options, Propagator, Shift};

const WIDTH: usize = 5;
const BOUT: usize = 300;
/// In each bout, the column that is six deviations higher. The first is no column, and is the usual state.
const COURSE: [usize; 12] = [9, 1, 9, 2, 9, 1, 9, 3, 9, 2, 9, 1];

fn plant(course: &[usize], bout: usize) -> Vec<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(bout as u64);
    let shift = |at: usize| if course[at / WIDTH / bout] == at % WIDTH { 6.0 } else { 0.0 };
    (0..course.len() * bout * WIDTH).map(|at| shift(at) + random.sample::<f64, _>(StandardNormal)).collect()
}

fn propagator() -> Propagator {
    Propagator::new(&Options::new().auto_window()).unwrap()
}

fn find(values: &[f64]) -> Vec<FoundState> {
    propagator().find_states(&[Recording::new(values, WIDTH).unwrap()]).unwrap()
}

/// The bouts that each state's stretches in one recording are, to within a tenth of their length.
fn bouts(states: &[FoundState], recording: usize, bout: usize) -> Vec<Vec<usize>> {
    let of_state = |state: &FoundState| {
        let own = state.stretches.iter().filter(|stretch| stretch.recording == recording);
        Vec::from_iter(own.map(|stretch| {
            let number = (stretch.rows.start + bout / 2) / bout;
            let off =
                [stretch.rows.start.abs_diff(number * bout), stretch.rows.end.abs_diff((number + 1) * bout)];
            assert!(off.iter().all(|&off| off <= bout / 10), "{stretch:?}");
            number
        }))
    };
    states.iter().map(of_state).collect()
}

#[test]
fn states_come_largest_first_with_their_stretches_and_reasons() {
    let values = plant(&COURSE, BOUT);
    let states = find(&values);
    assert_eq!(bouts(&states, 0, BOUT), [&[0, 2, 4, 6, 8, 10][..], &[1, 5, 11], &[3, 9], &[7]]);
    for (column, state) in states.iter().enumerate().skip(1) {
        assert_eq!((state.reasons[0].column, state.reasons[0].shift), (column, Shift::Higher));
        assert!(state.typical.iter().all(|stretch| state.stretches.contains(stretch)));
    }
    assert_eq!(states[0].typical.len(), 3);
    assert_eq!(
        propagator().threads(3).find_states(&[Recording::new(&values, WIDTH).unwrap()]).unwrap(),
        states
    );
}

#[test]
fn naming_a_state_leaves_the_others_as_they_were() {
    let values = plant(&COURSE, BOUT);
    let (before, recording) = (find(&values), Recording::new(&values, WIDTH).unwrap());
    let typical = before[0].typical.iter();
    let marked = typical.fold(recording.clone(), |all, stretch| all.mark(stretch.rows.clone(), "normal"));
    let after = propagator().find_states(&[marked]).unwrap();
    assert!(after.iter().map(|state| &state.stretches).eq(before[1..].iter().map(|state| &state.stretches)));
    assert_eq!(after[0].nearest.as_deref(), Some("normal"));
    assert!((5.0..7.0).contains(&after[0].reasons[0].deviations));
    assert_eq!(propagator().background("normal").find_states(&[recording]).unwrap().len(), 3);
}

#[test]
fn marked_rows_and_long_dropouts_are_in_no_state() {
    let mut values = plant(&COURSE, BOUT);
    values[1000 * WIDTH..1050 * WIDTH].fill(f64::NAN);
    values[2200 * WIDTH..2203 * WIDTH].fill(f64::NAN);
    values.iter_mut().step_by(97).for_each(|value| *value = f64::NAN);
    let recording = Recording::new(&values, WIDTH).unwrap().mark(0..340, "normal").gap_before(1650);
    let states = propagator().find_states(&[recording]).unwrap();
    let rows = Vec::from_iter(states.iter().flat_map(|state| &state.stretches).map(|own| own.rows.clone()));
    assert_eq!(states.len(), 3);
    assert!([340, 1050, 1650].iter().all(|&start| rows.iter().any(|rows| rows.start == start)), "{rows:?}");
    assert!(rows.iter().all(|rows| !rows.contains(&339) && !rows.contains(&1000)));
    assert!(rows.iter().any(|rows| rows.contains(&2199) && rows.contains(&2203)));
}

#[test]
fn recordings_of_other_rates_share_their_states() {
    let (slow, fast) = (plant(&COURSE[..6], BOUT), plant(&[1, 9, 2, 9], BOUT));
    let doubled = Vec::from_iter(fast.chunks(WIDTH).flat_map(|row| row.repeat(2)));
    let recordings = [(&slow, 10.0), (&doubled, 20.0)];
    let recordings = recordings.map(|(values, rate)| Recording::new(values, WIDTH).unwrap().rate(rate));
    let states = propagator().find_states(&recordings).unwrap();
    assert_eq!(bouts(&states, 0, BOUT), [&[0, 2, 4][..], &[1, 5], &[3]]);
    assert_eq!(bouts(&states, 1, 2 * BOUT), [&[1, 3][..], &[0], &[2]]);

    let other = [recordings[0].clone(), Recording::new(&slow, 1).unwrap()];
    assert!(matches!(propagator().find_states(&other), Err(Error::OtherKind { .. })));
}

#[test]
fn a_recording_too_long_to_study_whole_is_covered_whole() {
    let course = COURSE.repeat(40);
    let states = find(&plant(&course, 100));
    assert_eq!(Vec::from_iter(bouts(&states, 0, 100).iter().map(Vec::len)), [240, 120, 80, 40]);
}

#[test]
fn steady_rows_are_one_state_and_no_rows_are_none() {
    for values in [plant(&[9], 3000), plant(&[9], 1), plant(&[9], 100), vec![7.0; 2000 * WIDTH]] {
        let states = find(&values);
        assert_eq!(Vec::from_iter(states.iter().map(FoundState::rows)), [values.len() / WIDTH]);
    }
    assert_eq!(find(&[]), []);
    assert_eq!(find(&[f64::NAN; 200 * WIDTH]), []);
    assert_eq!(propagator().find_states(&[]).unwrap(), []);
}
