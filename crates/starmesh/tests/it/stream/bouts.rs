//! `window=auto` on made-up recordings of short bouts: cycles, rare events, songs and an animal's pose.

use starmesh::Propagator;

use super::*;

/// A stream without labels, and each row's class.
struct Truth {
    stream: Stream,
    classes: Vec<&'static str>,
}

impl Truth {
    /// `row` makes a row from its class and its place in its bout.
    fn new(bouts: &[(&'static str, usize)], mut row: impl FnMut(&str, usize) -> Vec<f64>) -> Self {
        let rows = || bouts.iter().flat_map(|&(class, len)| (0..len).map(move |at| (class, at)));
        let (values, classes): (Vec<_>, Vec<_>) = rows().map(|(class, at)| (row(class, at), class)).unzip();
        let stream =
            Stream { width: values[0].len(), values: values.concat(), labels: vec![None; classes.len()] };
        Self { stream, classes }
    }

    /// Marks the whole bouts with these numbers.
    fn marking(mut self, is_marked: impl Fn(usize) -> bool) -> Self {
        let bouts = self.classes.chunk_by(|a, b| a == b).enumerate();
        let labels = bouts.flat_map(|(number, bout)| vec![is_marked(number).then_some(bout[0]); bout.len()]);
        self.stream.labels = labels.collect();
        self
    }

    fn label(&self, propagator: Propagator) -> Vec<Said> {
        let Stream { width, values, labels } = &self.stream;
        propagator.propagate(values, *width, labels).unwrap().answers.iter().map(Said::from).collect()
    }

    fn live(&self, mut model: Model) -> Vec<Said> {
        let Stream { width, values, labels } = &self.stream;
        model.observe_ranges(values, *width, labels).unwrap().iter().map(Said::from).collect()
    }

    /// The F1 of the worst class, on the unmarked rows from this one on.
    fn worst_f1(&self, answers: &[Said], first: usize) -> f64 {
        let rows = || (first..answers.len()).filter(|&row| self.stream.labels[row].is_none());
        let f1 = |class: &str| {
            let count = |is: &dyn Fn(usize) -> bool| rows().filter(|&row| is(row)).count() as f64;
            let (is_true, is_found) =
                (|row: usize| self.classes[row] == class, |row: usize| answers[row].is(class));
            2.0 * count(&|row| is_true(row) && is_found(row)) / (count(&is_true) + count(&is_found))
        };
        let classes: std::collections::BTreeSet<_> = self.classes.iter().copied().collect();
        classes.into_iter().map(f1).fold(1.0, f64::min)
    }
}

fn finished() -> Propagator {
    Propagator::new(&Options::new().auto_window()).unwrap().ranges(true)
}

/// The two silences look alike, and only their place in the cycle tells them apart.
fn heart(beats: usize) -> Truth {
    let mut random = random(1);
    let cycle = [("first", 14), ("systole", 30), ("second", 10), ("diastole", 50)].repeat(beats);
    let bouts: Vec<_> =
        cycle.into_iter().map(|(class, len)| (class, len + random.random_range(0..=len / 5))).collect();
    Truth::new(&bouts, |class, _| {
        let level = match class {
            "first" => 2.0,
            "second" => -2.0,
            _ => 0.0,
        };
        vec![level + random.random_range(-1.0..1.0)]
    })
}

#[test]
fn a_cycle_keeps_its_order() {
    let heart = heart(60).marking(|bout| [8, 13, 18, 23, 40, 45, 50, 55, 80, 85, 90, 95].contains(&bout));
    let answers = heart.label(finished());
    assert!(heart.worst_f1(&answers, 0) > 0.85, "{}", heart.worst_f1(&answers, 0));
    let found: Vec<_> = answers.chunk_by(|a, b| a.prediction == b.prediction).map(|bout| &bout[0]).collect();
    let slips = found.windows(5).filter(|run| run[0].prediction != run[4].prediction).count();
    assert!(slips <= 5, "{slips}");
}

#[test]
fn a_live_cycle_is_followed_from_its_first_beats() {
    let heart = heart(60).marking(|bout| bout < 60);
    let f1 = heart.worst_f1(&heart.live(model("window=auto")), 0);
    assert!(f1 > 0.8, "{f1}");
}

/// It is too long to be studied whole, so it is labelled in blocks.
#[test]
fn rare_short_events_are_found_beside_long_ones_on_any_number_of_threads() {
    let mut random = random(2);
    let bouts = [("idle", 900), ("spike", 5), ("idle", 700), ("running", 400)].repeat(20);
    let truth = Truth::new(&bouts, |class, _| {
        vec![
            3.0 * f64::from(class == "running")
                + 6.0 * f64::from(class == "spike")
                + random.random_range(-1.0..1.0),
        ]
    });
    let truth = truth.marking(|bout| bout % 2 == 1 && bout % 28 < 4);
    let [alone, shared] = [1, 3].map(|threads| truth.label(finished().background("idle").threads(threads)));
    assert!(truth.worst_f1(&alone, 0) > 0.85, "{}", truth.worst_f1(&alone, 0));
    assert!(alone == shared);
}

#[test]
fn syllables_are_told_by_their_spectra() {
    const RATE: f64 = 16_000.0;
    let mut random = random(3);
    let song = ["low", "rising", "high"].repeat(15);
    let bouts: Vec<_> = song
        .into_iter()
        .flat_map(|class| [("quiet", random.random_range(500..2000)), (class, 800)])
        .collect();
    let truth = Truth::new(&bouts, |class, at| {
        let hertz = match class {
            "low" => 1000.0,
            "rising" => 1000.0 + 1.5 * at as f64,
            "high" => 3000.0,
            _ => 0.0,
        };
        vec![
            0.3 * (std::f64::consts::TAU * hertz * at as f64 / RATE).sin() + random.random_range(-0.05..0.05),
        ]
    });
    let truth = truth.marking(|bout| bout % 2 == 1 && bout < 18);
    let f1 = truth.worst_f1(&truth.label(finished().sound_rate(RATE).background("quiet")), 0);
    assert!(f1 > 0.85, "{f1}");
}

#[test]
fn a_behaviour_is_the_same_in_another_corner_and_lost_points_are_masked() {
    let (mut random, mut row, mut walked) = (random(4), 0, 0.0);
    let truth = Truth::new(&[("resting", 30), ("walking", 25), ("grooming", 35)].repeat(30), |class, _| {
        (row, walked) =
            (row + 1, walked + f64::from(class == "walking") * (row as f64 / 45.0).sin().signum());
        // After the marks, the animal is far away and faces another way.
        let (corner, heading): (f64, f64) = if row > 400 { (900.0, 2.0) } else { (0.0, 0.0) };
        let point = |along: f64| {
            let is_lost = row > 400 && random.random_range(0..25) == 0;
            let [x, y] = [heading.cos(), heading.sin()]
                .map(|axis| corner + axis * (walked + along) + random.random_range(-0.1..0.1));
            if is_lost { [-500.0, 2000.0, 0.01] } else { [x, y, 0.99] }
        };
        [if class == "grooming" { 6.0 } else { 10.0 }, 4.0, 0.0, -8.0].map(point).concat()
    });
    let truth = truth.marking(|bout| bout < 12);
    let axes = |point| ["x", "y", "likelihood"].map(|axis| format!("{point}_{axis}"));
    let names = ["Nose", "neck", "hip", "tail"].map(axes).concat();
    let f1 = truth.worst_f1(&truth.label(finished().column_names(names)), 450);
    assert!(f1 > 0.85, "{f1}");
    assert!(truth.worst_f1(&truth.label(finished()), 450) < f1 - 0.1);
}

#[test]
fn corrections_help_with_shared_labels() {
    let mut random = random(5);
    let bouts = [("a", 30), ("b", 30), ("c", 30)].repeat(60);
    let mut row = 0;
    // The second subject's `b` is at the level of the first's `c`.
    let truth = Truth::new(&bouts, |class, _| {
        row += 1;
        let [b, c] = if row > 2700 { [2.0, -1.0] } else { [1.0, 2.0] };
        vec![f64::from(class == "b") * b + f64::from(class == "c") * c + random.random_range(-0.5..0.5)]
    });
    let places: Vec<_> = (0..5400).map(|row| (0, row / 2700)).collect();
    let f1 = |truth: &Truth| {
        let done =
            finished().propagate_apart(&truth.stream.values, 1, &truth.stream.labels, &places).unwrap();
        truth.worst_f1(&Vec::from_iter(done.answers.iter().map(Said::from)), 2700)
    };
    let truth = truth.marking(|bout| bout < 9);
    let before = f1(&truth);
    let after = f1(&truth.marking(|bout| bout < 9 || (100..106).contains(&bout)));
    assert!(after > 0.85 && after > before, "{before} {after}");
}

/// Steps of two sizes, far above the noise of one column, beside a second column that has nothing to do with them.
fn appliances() -> Truth {
    let (mut random, mut row) = (random(6), 0.0_f64);
    let truth =
        Truth::new(&[("off", 900), ("lamp", 40), ("off", 700), ("kettle", 40)].repeat(8), |class, _| {
            row += 1.0;
            let watts = 60.0 * f64::from(class == "lamp") + 2000.0 * f64::from(class == "kettle");
            vec![watts + random.random_range(-0.01..0.01), (row / 9.0).sin()]
        });
    truth.marking(|bout| bout % 2 == 1 && bout < 12)
}

#[test]
fn a_column_that_moves_only_in_rare_events_tells_their_sizes_apart() {
    let truth = appliances();
    let f1 = truth.worst_f1(&truth.label(finished().background("off")), 0);
    assert!(f1 > 0.85, "{f1}");
}

#[test]
fn a_background_without_marks_is_not_unknown() {
    let truth = appliances();
    let watchful = Propagator::new(&Options::new().auto_window().unknown("new")).unwrap().ranges(true);
    let answers = truth.label(watchful.background("off"));
    let unknown = answers.iter().filter(|said| said.is("new")).count();
    assert!(unknown < answers.len() / 20, "{unknown}");
}

#[test]
fn sensors_named_after_limbs_keep_their_directions() {
    let mut random = random(7);
    let truth = Truth::new(&[("left", 30), ("right", 30)].repeat(20), |class, _| {
        let gravity = [if class == "left" { -1.0 } else { 1.0 }, 0.0, 0.0].repeat(3);
        gravity.into_iter().map(|value| value + random.random_range(-0.2..0.2)).collect()
    });
    let truth = truth.marking(|bout| [2, 5, 10, 15, 20, 25].contains(&bout));
    for stems in [["wrist", "hip", "ankle"], ["wristAccel", "hipAccel", "ankleAccel"]] {
        let names = stems.map(|stem| ["x", "y", "z"].map(|axis| format!("{stem}_{axis}"))).concat();
        let f1 = truth.worst_f1(&truth.label(finished().column_names(names)), 0);
        assert!(f1 > 0.9, "{stems:?} {f1}");
    }
}

#[test]
fn a_movement_is_the_same_when_the_sensor_is_turned() {
    let (mut random, mut row) = (random(8), 0);
    let truth = Truth::new(&[("standing", 30), ("lifting", 25), ("falling", 20)].repeat(30), |class, _| {
        row += 1;
        let force = 9.8 + 4.0 * (f64::from(class == "lifting") - f64::from(class == "falling"));
        let down = if row < 600 { [0.0, 0.6, 0.8] } else { [0.8, -0.6, 0.0] };
        Vec::from(down.map(|share| share * force + random.random_range(-0.5..0.5)))
    });
    let truth = truth.marking(|bout| bout < 18);
    let f1 = |names: [&str; 3]| {
        truth.worst_f1(&truth.label(finished().column_names(names.map(String::from).into())), 650)
    };
    let (named, unnamed) = (f1(["AccX (g)", "AccY (g)", "AccZ (g)"]), f1(["a", "b", "c"]));
    assert!(named > 0.8 && unnamed < named - 0.2, "{named} {unnamed}");
}

#[test]
fn a_body_that_is_lost_whole_has_no_behaviour() {
    let (mut random, mut row) = (random(9), 0);
    let truth = Truth::new(&[("resting", 30), ("grooming", 30)].repeat(20), |class, _| {
        row += 1;
        let likelihood = if (801..=900).contains(&row) { 0.01 } else { 0.99 };
        let point = |along: f64| [along + random.random_range(-0.1..0.1), 0.0, likelihood];
        [if class == "grooming" { 6.0 } else { 10.0 }, 4.0, 0.0].map(point).concat()
    });
    let truth = truth.marking(|bout| bout < 8);
    let names =
        ["nose", "neck", "hip"].map(|point| ["x", "y", "likelihood"].map(|axis| format!("{point}_{axis}")));
    let mut live = model("window=auto");
    live.set_column_names(names.concat()).unwrap();
    for answers in [truth.label(finished().column_names(names.concat())), truth.live(live)] {
        assert!(answers[805..895].iter().all(|said| said.prediction.is_none()));
        assert!(truth.worst_f1(&answers, 930) > 0.8);
    }
}

/// A model is not fitted again for each new class among many, so the newest are answered by their means.
#[test]
fn each_of_many_classes_is_known_as_soon_as_it_is_marked() {
    let mut random = random(10);
    let names: Vec<&str> = (0..40).map(|class| &*class.to_string().leak()).collect();
    let bouts = Vec::from_iter(names.iter().flat_map(|&name| [(name, 100)])).repeat(2);
    let mut truth = Truth::new(&bouts, |class, _| {
        let class: u32 = class.parse().unwrap();
        Vec::from(
            [class % 4, class / 4 % 4, class / 16]
                .map(|at| f64::from(10 * at) + random.random_range(-1.0..1.0)),
        )
    });
    (0..4000)
        .filter(|row| row % 100 < 60)
        .for_each(|row| truth.stream.labels[row] = Some(truth.classes[row]));
    let answers = truth.live(model("window=auto"));
    let settled = || (0..8000).filter(|row| row % 100 >= 60);
    assert!(settled().filter(|&row| !answers[row].is(truth.classes[row])).count() < 30);
    let by_mean = answers.iter().position(|said| said.basis == Basis::Nearest).unwrap();

    let (mut resumed, cut) = (model("window=auto"), by_mean + 120);
    truth.stream.part(0..cut).through(&mut resumed);
    let mut resumed = Model::from_bytes(&resumed.to_bytes()).unwrap();
    assert!(truth.stream.part(cut..8000).through(&mut resumed) == answers[cut..]);
}

#[test]
fn a_plain_event_is_found_though_it_is_far_shorter_than_its_marks() {
    let mut random = random(11);
    let bouts = [
        [("ok", 3000), ("fault", 3000)].repeat(2),
        [("ok", 2000), ("fault", 250)].repeat(5),
        vec![("ok", 2000)],
    ];
    let truth = Truth::new(&bouts.concat(), |class, _| {
        Vec::from([(); 2].map(|()| 6.0 * f64::from(class == "fault") + random.random_range(-1.0..1.0)))
    });
    let truth = truth.marking(|bout| bout < 4);
    let answers = truth.label(finished());
    assert!((0..5).all(|fault| answers[14_125 + 2250 * fault].is("fault")));
}

#[test]
fn a_run_with_breaks_resumes_exactly() {
    let stream = heart(20).marking(|bout| bout < 24).stream;
    let run = |is_resumed: bool| {
        let (mut model, mut answers) = (model("window=auto"), Vec::new());
        for (part, start) in (0..stream.len()).step_by(37).enumerate() {
            answers.extend(stream.part(start..stream.len().min(start + 37)).through(&mut model));
            (0..[1, 0, 0, 2, 0][part % 5]).for_each(|_| model.interrupt());
            if is_resumed {
                model = Model::from_bytes(&model.to_bytes()).unwrap();
            }
        }
        answers
    };
    assert!(run(true) == run(false));
}
