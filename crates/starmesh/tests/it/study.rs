//! Learning from some recordings, and labelling others.

use starmesh::study::{Recording, Study, StudyModel};
use starmesh::{Basis, Error, Model, Options, Propagated, Propagator};

const CLASSES: [&str; 2] = ["resting", "running"];

/// A motor that rests and runs by turns, with a vibration and a current.
struct Motor {
    period: usize,
    values: Vec<f64>,
}

/// A sequence without pattern, from -1 to 1.
fn noise(at: usize) -> f64 {
    ((at * at) as f64 * 0.731).sin()
}

impl Motor {
    fn new(period: usize) -> Self {
        Self::of(period, |row, running| [running * 3.0 * (row as f64).sin(), running * 2.0])
    }

    /// `signal` is given 1 while it runs, and 0 at rest.
    fn of(period: usize, signal: impl Fn(usize, f64) -> [f64; 2]) -> Self {
        let values = (0..1200).flat_map(|row| signal(row, (row / period % 2) as f64));
        Self { period, values: values.zip(period..).map(|(value, at)| value + 0.2 * noise(at)).collect() }
    }

    fn unmarked(&self) -> Recording<'_> {
        Recording::new(&self.values, 2).unwrap()
    }

    fn marked(&self) -> Recording<'_> {
        let bout = |bout: usize| (bout * self.period..(bout + 1) * self.period, CLASSES[bout % 2]);
        (0..6).map(bout).fold(self.unmarked(), |recording, (rows, class)| recording.mark(rows, class))
    }

    fn share_right(&self, model: &StudyModel) -> f64 {
        share_right(&model.label(&self.unmarked()).unwrap(), self.period)
    }
}

fn share_right(found: &Propagated, period: usize) -> f64 {
    let answers = found.answers.iter().enumerate();
    let right = answers.filter(|(row, answer)| answer.prediction() == Some(CLASSES[row / period % 2]));
    right.count() as f64 / found.answers.len() as f64
}

fn study_of(options: Options, recordings: &[Recording<'_>]) -> Study {
    let mut study = Study::new(Propagator::new(&options).unwrap());
    recordings.iter().for_each(|recording| study.add(recording).unwrap());
    study
}

fn study() -> Study {
    study_of(Options::new().auto_window(), &[Motor::new(30).marked()])
}

fn answers(model: &StudyModel, motor: &Motor) -> Vec<(Option<String>, f64)> {
    let found = model.label(&motor.unmarked()).unwrap();
    found.answers.iter().map(|answer| (answer.prediction().map(String::from), answer.confidence())).collect()
}

#[test]
fn every_kind_of_model_labels_another_recording() {
    let auto = || Options::new().auto_window();
    for options in [auto(), auto().freeze(true), Options::new().window(4), Options::new()] {
        let model = study_of(options.clone(), &[Motor::new(30).marked()]).learn().unwrap();
        assert!(Motor::new(40).share_right(&model) > 0.9, "{options:?}");
    }
}

#[test]
fn answers_depend_on_neither_threads_nor_unmarked_recordings_nor_earlier_calls() {
    let (marked, other, motor) = (Motor::new(30), Motor::new(55), Motor::new(40));
    let mut model =
        study_of(Options::new().auto_window(), &[other.unmarked(), marked.marked()]).learn().unwrap();
    model.set_threads(3);
    answers(&model, &other);
    assert_eq!(answers(&model, &motor), answers(&study().learn().unwrap(), &motor));
}

#[test]
fn a_marked_recording_keeps_its_marks() {
    let motor = Motor::new(40);
    let found = study().learn().unwrap().label(&motor.unmarked().mark(0..10, "jammed")).unwrap();
    let said = |row| found.answers.get(row).map(|answer| (answer.prediction(), answer.basis())).unwrap();
    assert_eq!([said(9), said(20)], [(Some("jammed"), Basis::Given), (Some("resting"), Basis::Blend)]);
}

#[test]
fn a_recording_of_one_state_is_not_rescaled_into_two() {
    let level = |_, running: f64| [running, -running];
    let model = study_of(Options::new().auto_window(), &[Motor::of(30, level).marked()]).learn().unwrap();
    assert_eq!(Motor::of(1200, level).share_right(&model), 1.0);
}

#[test]
fn another_sensors_offset_is_taken_out() {
    let level = |offset: f64| move |_, running: f64| [running + offset, offset - running * 0.1];
    let model =
        study_of(Options::new().auto_window(), &[Motor::of(30, level(0.0)).marked()]).learn().unwrap();
    assert!(Motor::of(40, level(0.8)).share_right(&model) > 0.95);
}

#[test]
fn a_faster_recording_is_answered_row_for_row() {
    let slow = |row: usize, running: f64| [running * 3.0 * (row as f64 / 2.0).sin(), running * 2.0];
    let model =
        study_of(Options::new().auto_window(), &[Motor::new(30).marked().rate(50.0)]).learn().unwrap();
    let motor = Motor::of(80, slow);
    let found = model.label(&motor.unmarked().rate(100.0)).unwrap();
    assert_eq!(found.answers.len(), 1200);
    assert!(share_right(&found, 80) > 0.95);
    assert!(matches!(model.label(&motor.unmarked().rate(5000.0)), Err(Error::OtherKind { .. })));
}

#[test]
fn noise_and_a_dead_sensor_are_unlike_the_marks_and_get_no_confidence() {
    let model = study().learn().unwrap();
    let judged = |motor: Motor| {
        let found = model.label(&motor.unmarked()).unwrap();
        let surest = found.answers.iter().map(|answer| answer.confidence()).fold(0.0, f64::max);
        let likeness = found.likeness.unwrap();
        (likeness.is_unlike(), likeness.dead_columns, surest > 0.9)
    };
    let with_current = |value: f64| {
        let mut motor = Motor::new(40);
        motor.values.iter_mut().skip(1).step_by(2).for_each(|current| *current = value);
        motor
    };
    assert_eq!(judged(Motor::new(40)), (false, vec![], true));
    assert_eq!(
        judged(Motor::of(40, |row, _| [9.0 * noise(3 * row), 9.0 * noise(5 * row)])),
        (true, vec![], false)
    );
    assert_eq!(judged(with_current(1.0)), (true, vec![1], false));
    assert_eq!(judged(with_current(f64::NAN)), (true, vec![1], false));
}

#[test]
fn a_recording_that_is_all_one_rare_bout_is_doubted() {
    // It runs for one period in three.
    let signal = |row: usize| [row / 30 % 3 / 2, 0].map(|running| running as f64 * 3.0 * (row as f64).sin());
    let motor = Motor::of(30, |row, _| signal(row));
    let marks = (0..3).flat_map(|turn| {
        [(90 * turn..90 * turn + 60, "resting"), (90 * turn + 60..90 * turn + 90, "running")]
    });
    let marked = marks.fold(motor.unmarked(), |recording, (rows, class)| recording.mark(rows, class));
    let model = study_of(Options::new().auto_window(), &[marked]).learn().unwrap();
    let is_doubted = |size: f64| {
        let values: Vec<_> = (0..4000)
            .flat_map(|row| [size * (row as f64).sin() + 0.2 * noise(row), 0.2 * noise(3 * row)])
            .collect();
        model.label(&Recording::new(&values, 2).unwrap()).unwrap().likeness.unwrap().is_one_bout
    };
    assert_eq!([is_doubted(3.0), is_doubted(0.0)], [true, false]);
}

#[test]
fn recordings_of_any_length_are_answered() {
    let (model, motor) = (study().learn().unwrap(), Motor::new(40));
    for rows in [0, 1, 2, 3, 17] {
        let recording = Recording::new(&motor.values[..2 * rows], 2).unwrap();
        assert_eq!(model.label(&recording.gap_before(1)).unwrap().answers.len(), rows);
    }
    assert_eq!(model.label(&Recording::new(&[f64::NAN; 20], 2).unwrap()).unwrap().events().len(), 0);
}

#[test]
fn a_refused_recording_changes_nothing() {
    let (mut study, motor) = (study(), Motor::new(40));
    let before = study.to_bytes().unwrap();
    let one_column = Recording::new(&motor.values, 1).unwrap();
    for recording in [
        one_column.clone().mark(0..9, "new"),
        one_column.sound_rate(8000.0).mark(0..9, "new"),
        motor.unmarked().mark(0..9, "new").mark(8..20, "resting"),
        motor.unmarked().mark(1190..1201, "new"),
        motor.unmarked().mark(0..9, "new").rate(-1.0),
    ] {
        assert!(study.add(&recording).is_err());
    }
    assert_eq!(study.to_bytes().unwrap(), before);
    assert!(matches!(study_of(Options::new(), &[motor.unmarked()]).learn(), Err(Error::NoMarks)));
}

#[test]
fn a_saved_study_gives_the_same_answers_until_its_labels_change() {
    let (study, motor) = (study(), Motor::new(40));
    let bytes = study.to_bytes().unwrap();
    let reopened = Study::from_bytes(&bytes).unwrap().learn().unwrap();
    assert_eq!(answers(&reopened, &motor), answers(&study.learn().unwrap(), &motor));

    let mut model = Model::from_bytes(&bytes).unwrap();
    model.rename("running", "pumping").unwrap();
    let renamed = Study::from_model(&model).unwrap();
    assert_eq!(renamed.classes(), ["resting", "pumping"]);
    assert_eq!(answers(&renamed.learn().unwrap(), &motor)[60].0.as_deref(), Some("pumping"));
}

#[test]
fn a_class_that_one_of_very_many_recordings_has_is_kept() {
    let (usual, jammed) = (Motor::new(30), Motor::of(30, |_, running| [0.0, running * -9.0]));
    let mut recordings = vec![usual.marked(); 150];
    recordings[101] = jammed.unmarked().mark(0..30, "resting").mark(30..60, "jammed");
    let model = study_of(Options::new().auto_window(), &recordings).learn().unwrap();
    assert_eq!(answers(&model, &jammed)[105].0.as_deref(), Some("jammed"));
}
