//! Proposals, slips, and the accuracy from checks.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use starmesh::review::{Accuracy, Slip, Tally, check, propose, slips};
use starmesh::study::Recording;
use starmesh::{Options, Propagated, Propagator};

const STATES: [&str; 3] = ["idle", "slow", "fast"];
const BOUT: usize = 60;

/// Thirty bouts of the three states in turn.
fn motor(seed: u64) -> Vec<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let value = |row: usize| {
        let (level, speed) = [(0.0, 0.0), (2.0, 0.5), (4.0, 2.0)][row / BOUT % 3];
        level + (speed * row as f64).sin() + 0.3 * random.random::<f64>()
    };
    (0..30 * BOUT).map(value).collect()
}

fn rows_of(bout: usize) -> Range<usize> {
    bout * BOUT..(bout + 1) * BOUT
}

/// These bouts have their true classes, but for the `wrong` one.
fn marked<'a>(values: &'a [f64], bouts: &[usize], wrong: Option<usize>) -> Recording<'a> {
    bouts.iter().fold(Recording::new(values, 1).unwrap(), |recording, &bout| {
        recording.mark(rows_of(bout), STATES[(bout + usize::from(Some(bout) == wrong)) % 3])
    })
}

fn auto() -> Propagator {
    Propagator::new(&Options::new().auto_window()).unwrap().ranges(true)
}

fn labelled(values: &[f64], bouts: &[usize]) -> Propagated {
    let label = |row: usize| bouts.contains(&(row / BOUT)).then(|| STATES[row / BOUT % 3]);
    auto().propagate(values, 1, &Vec::from_iter((0..values.len()).map(label))).unwrap()
}

#[test]
fn a_planted_slip_is_found_and_right_marks_are_left_alone() {
    let (values, bouts) = (motor(0), [0, 2, 4, 6, 8, 10, 12, 14, 16]);
    assert_eq!(slips(&auto(), &[marked(&values, &bouts, None)]).unwrap(), []);
    let slip = Slip { recording: 0, rows: rows_of(10), likelier: "slow".into() };
    assert_eq!(slips(&auto(), &[marked(&values, &bouts, Some(10))]).unwrap(), [slip]);
}

#[test]
fn a_slip_keeps_its_file_and_rows_through_gaps_dropouts_and_another_rate() {
    let (first, mut second) = (motor(1), motor(2));
    second[70..110].fill(f64::NAN);
    let study = [
        marked(&first, &[], None),
        marked(&first, &[0, 2, 4, 6, 8, 10], None).rate(100.0),
        marked(&second, &[12, 14, 16, 18], Some(14)).gap_before(300).rate(110.0),
    ];
    let slip = Slip { recording: 2, rows: rows_of(14), likelier: "fast".into() };
    assert_eq!(slips(&auto(), &study).unwrap(), [slip]);
}

#[test]
fn a_slip_is_found_among_rows_that_stand_alone() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let values: Vec<f64> = (0..300).map(|row| f64::from(row % 3) * 5.0 + random.random::<f64>()).collect();
    let table = (0..24).fold(Recording::new(&values, 1).unwrap(), |table, row| {
        table.mark(row..row + 1, if row == 7 { "idle" } else { STATES[row % 3] })
    });
    let found = slips(&Propagator::new(&Options::new()).unwrap(), &[table]).unwrap();
    assert_eq!(found, [Slip { recording: 0, rows: 7..8, likelier: "slow".into() }]);
}

#[test]
fn few_or_blank_marks_have_no_slips_and_bad_ones_are_refused() {
    let values = motor(0);
    for bouts in [&[][..], &[0], &[0, 3], &[0, 1, 2]] {
        assert_eq!(slips(&auto(), &[marked(&values, bouts, None)]).unwrap(), []);
    }
    for value in [0.0, f64::NAN] {
        assert_eq!(slips(&auto(), &[marked(&[value; 9 * BOUT], &[1, 2, 3, 4, 5, 6], None)]).unwrap(), []);
    }
    assert!(slips(&auto(), &[marked(&values, &[0, 1, 30], None)]).is_err());
}

#[test]
fn proposals_avoid_the_marks_and_each_other_and_find_what_is_unclear() {
    let (mut values, bouts) = (motor(0), [0, 4, 8]);
    // One bout lies halfway between two states.
    values[rows_of(18)]
        .iter_mut()
        .zip(0..)
        .for_each(|(value, row)| *value += 1.0 + (0.5 * row as f64).sin() / 2.0);
    let proposals = propose(&labelled(&values, &bouts), &[], BOUT, 20);
    assert_eq!(proposals.len(), 20);
    assert!(proposals.is_sorted_by(|a, b| a.worth >= b.worth));
    let is_unclear = |rows: &Range<usize>| rows.clone().any(|row| row / BOUT == 18);
    assert!(proposals[..3].iter().any(|proposal| is_unclear(&proposal.rows)), "{proposals:?}");
    let mut taken =
        Vec::from_iter(proposals.into_iter().map(|proposal| proposal.rows).chain(bouts.map(rows_of)));
    taken.sort_by_key(|rows| rows.start);
    assert!(taken.windows(2).all(|pair| !pair[0].is_empty() && pair[0].end <= pair[1].start));
    assert_eq!(propose(&labelled(&values, &Vec::from_iter(0..30)), &[], 0, 5), []);
}

#[test]
fn proposals_favour_the_class_with_the_fewest_marks() {
    let proposals = propose(&labelled(&motor(0), &[0, 1, 2, 3, 4, 6, 7, 9, 10]), &[], BOUT, 2);
    let classes = proposals.iter().map(|proposal| proposal.rows.start.midpoint(proposal.rows.end) / BOUT % 3);
    assert_eq!(Vec::from_iter(classes), [2, 2]);
}

#[test]
fn checks_take_every_row_once_before_any_recurs() {
    for (rows, mark_rows) in [(1, 0), (50, 9), (4001, 60), (100_003, 7)] {
        let (mut taken, first) = (vec![0; rows], check(0, 3, rows, mark_rows));
        let others = (1..).map(|number| check(number, 3, rows, mark_rows)).take_while(|own| *own != first);
        others.chain([first.clone()]).flatten().for_each(|row| taken[row] += 1);
        assert!(taken.iter().all(|&times| times == 1), "{rows} rows");
    }
    assert_eq!(check(usize::MAX, u64::MAX, 0, 0), 0..0);
    assert!(!check(5, 0, usize::MAX, 1).is_empty());
}

#[test]
fn the_interval_holds_the_true_accuracy_nine_times_in_ten() {
    const ROWS: usize = 20_000;
    let mut random = Pcg64Mcg::seed_from_u64(0);
    // Errors are rare or common, and come singly or in runs far longer than a check.
    for (errors, run) in [(0.02, 200), (0.1, 1), (0.1, 400), (0.3, 50), (0.5, 100)] {
        let runs: Vec<_> = (0..ROWS / run).map(|_| !random.random_bool(errors)).collect();
        let right = |rows: Range<usize>| rows.filter(|row| runs[row / run]).count();
        let truth = right(0..ROWS) as f64 / ROWS as f64;
        for count in [10, 40] {
            let holds = |seed: &u64| {
                let checks = (0..count).map(|number| check(number, *seed, ROWS, 20));
                let tallies =
                    Vec::from_iter(checks.map(|rows| Tally { rows: rows.len(), right: right(rows) }));
                Accuracy::among(&tallies, ROWS).is_some_and(|found| (found.low..=found.high).contains(&truth))
            };
            let held = (0..400).filter(holds).count();
            assert!(held >= 350, "{held} of 400, with {errors} wrong in runs of {run} and {count} checks");
        }
    }
}

#[test]
fn checks_without_rows_count_for_nothing() {
    let checks = [Tally { right: 90, rows: 100 }; 40];
    let found = Accuracy::of(&checks).unwrap();
    assert!(found.share == 0.9 && found.high - found.low < 0.15);
    assert_eq!(Accuracy::of(&[&checks[..], &[Tally::default(); 9]].concat()), Some(found));
    assert_eq!(Accuracy::of(&[Tally::default(); 40]), None);
}

#[test]
fn the_interval_narrows_as_less_is_left_unchecked() {
    let checks = [0, 100].repeat(20).into_iter().map(|right| Tally { right, rows: 100 }).collect::<Vec<_>>();
    let width = |unmarked| Accuracy::among(&checks, unmarked).map_or(1.0, |found| found.high - found.low);
    // Forty tosses of a coin, whose Wilson interval is 0.252 wide.
    assert!((width(usize::MAX) - 0.252).abs() < 0.005);
    assert!(width(8000) < 0.19 && width(4000) < 0.06 && width(0) == width(4000));
}

#[test]
fn marks_in_other_files_count_toward_their_class() {
    let found = labelled(&motor(0), &[0, 1, 2]);
    for (rare, name) in STATES.into_iter().enumerate() {
        let elsewhere = Vec::from_iter(STATES.repeat(20).into_iter().filter(|&other| other != name));
        let Range { start, end } = propose(&found, &elsewhere, BOUT, 1)[0].rows;
        assert_eq!(start.midpoint(end) / BOUT % 3, rare);
    }
}
