//! From predictions to figures.

use std::collections::BTreeMap;

use super::Recording;
use super::play::Outcome;
use super::protocol::Draw;
use super::reliability::{ConfidenceBand, Reliability};

/// The number of stretches in [`Score::accuracy_over_time`].
const STRETCHES: usize = 100;

/// How one contender did, over all seeds. A row without a prediction counts as wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// How many seeds were run.
    pub seeds: usize,
    /// The share of scored rows that were right.
    pub accuracy: Figure,
    /// The mean of the classes' sensitivities. With keys, it is found for each and then averaged.
    pub balanced_accuracy: Figure,
    /// Each key's balanced accuracy, if it has scored rows.
    pub keys: Vec<Option<f64>>,
    /// One for each of the recording's classes.
    pub classes: Vec<ClassScore>,
    /// How stretches of a class were found.
    pub events: EventScore,
    /// How often its answers were right, by their confidence. Bands without answers are left out.
    pub reliability: Vec<ConfidenceBand>,
    /// The accuracy in each of up to 100 equal stretches of the recording, if it has scored rows.
    pub accuracy_over_time: Vec<Option<f64>>,
    /// Each row's predicted class, for the first seed.
    pub predictions: Vec<Option<usize>>,
    /// How many labels it was given in one pass, those that it asked for included.
    pub labels: f64,
    /// The model's time for a row, unless it has no model.
    pub seconds_a_row: Option<f64>,
    /// The size of its snapshot at the end, if it has one.
    pub state_bytes: Option<usize>,
}

/// A share from 0 to 1 that varies with the seed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// Its mean.
    pub mean: f64,
    /// Its sample standard deviation; 0 for one seed.
    pub deviation: f64,
}

/// How one class fared, with all keys and seeds pooled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassScore {
    /// The share of its rows that were given it, if it has scored rows.
    pub sensitivity: Option<f64>,
    /// The share of the other scored rows that were not given it, if there are any.
    pub specificity: Option<f64>,
    /// How many of its rows were given each class, and last how many had no prediction.
    pub confusion: Vec<u64>,
}

/// Counts for one seed, on average. An event is a stretch of one class other than the background.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EventScore {
    /// The true events.
    pub actual: f64,
    /// The true events in which some row was given their class.
    pub caught: f64,
    /// The predicted events.
    pub raised: f64,
    /// The predicted events in which no row has their class.
    pub false_alarms: f64,
    /// The mean number of rows from the start of a caught event to its first right prediction.
    pub delay: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Hits {
    right: u64,
    all: u64,
}

impl Hits {
    fn add(&mut self, is_right: bool) {
        self.right += u64::from(is_right);
        self.all += 1;
    }

    fn share(self) -> Option<f64> {
        (self.all > 0).then(|| self.right as f64 / self.all as f64)
    }
}

/// One contender's results so far.
pub(super) struct Tally<'a> {
    recording: &'a Recording,
    truth: &'a [Option<usize>],
    background: Option<usize>,
    accuracies: Vec<f64>,
    balanced: Vec<f64>,
    balanced_by_key: Vec<Vec<f64>>,
    confusion: Vec<Vec<u64>>,
    stretches: Vec<Hits>,
    reliability: Reliability,
    /// Sums over the seeds, with the delays summed apart.
    events: EventScore,
    delays: usize,
    /// The first seed's predictions, and the costs of all seeds.
    total: Outcome,
    passes: usize,
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        recording: &'a Recording,
        truth: &'a [Option<usize>],
        background: Option<usize>,
    ) -> Self {
        let classes = recording.classes().len();
        Self {
            recording,
            truth,
            background,
            accuracies: Vec::new(),
            balanced: Vec::new(),
            balanced_by_key: vec![Vec::new(); recording.keys.len()],
            confusion: vec![vec![0; classes + 1]; classes],
            stretches: vec![Hits::default(); STRETCHES.min(recording.len())],
            reliability: Reliability::default(),
            events: EventScore::default(),
            delays: 0,
            total: Outcome::default(),
            passes: 0,
        }
    }

    pub(super) fn add(&mut self, draw: &Draw<'_>, outcome: Outcome) {
        let (recording, said) = (self.recording, &outcome.predictions);
        let (mut overall, mut of_keys) = (Hits::default(), Vec::new());
        for (key, series) in recording.series.iter().enumerate() {
            let mut by_class: BTreeMap<usize, Hits> = BTreeMap::new();
            for (row, class) in series.iter().filter_map(|&row| Some((row, draw.scored(row)?))) {
                let stretch = row * self.stretches.len() / recording.len();
                for hits in [&mut overall, by_class.entry(class).or_default(), &mut self.stretches[stretch]] {
                    hits.add(said[row] == Some(class));
                }
                if let (Some(&confidence), Some(said)) = (outcome.confidences.get(row), said[row]) {
                    self.reliability.add(confidence, said == class);
                }
                self.confusion[class][said[row].unwrap_or(recording.classes().len())] += 1;
            }
            let balanced = mean(&by_class.values().filter_map(|hits| hits.share()).collect::<Vec<_>>());
            self.balanced_by_key[key].extend(balanced);
            of_keys.extend(balanced);
            self.count_events(draw, series, said);
        }
        self.accuracies.extend(overall.share());
        self.balanced.extend(mean(&of_keys));
        self.passes += draw.passes().len();
        self.total.labels += outcome.labels;
        self.total.rows += outcome.rows;
        self.total.time += outcome.time;
        self.total.state_bytes = self.total.state_bytes.max(outcome.state_bytes);
        if self.total.predictions.is_empty() {
            self.total.predictions = outcome.predictions;
        }
    }

    /// Only the scored rows of an event count, and one without any does not.
    fn count_events(&mut self, draw: &Draw<'_>, series: &[usize], said: &[Option<usize>]) {
        let (truth, background) = (self.truth, self.background);
        let is_right = |&row: &usize| draw.scored(row).is_some() && said[row] == truth[row];
        let is_event = |rows: &[usize], classes: &[Option<usize>]| {
            classes[rows[0]].is_some_and(|class| Some(class) != background)
                && rows.iter().any(|&row| draw.scored(row).is_some())
        };
        for rows in series.chunk_by(|&a, &b| truth[a] == truth[b]).filter(|rows| is_event(rows, truth)) {
            self.events.actual += 1.0;
            if let Some(delay) = rows.iter().position(is_right) {
                self.events.caught += 1.0;
                self.delays += delay;
            }
        }
        let is_joined =
            |&a: &usize, &b: &usize| said[a] == said[b] && !draw.recording.entries[b].follows_break;
        for rows in series.chunk_by(is_joined).filter(|rows| is_event(rows, said)) {
            self.events.raised += 1.0;
            self.events.false_alarms += f64::from(!rows.iter().any(|&row| said[row] == truth[row]));
        }
    }

    pub(super) fn finish(self) -> Score {
        let (seeds, confusion, total) = (self.accuracies.len(), &self.confusion, self.total);
        let all: u64 = confusion.iter().flatten().sum();
        let class_score = |(class, own): (usize, &Vec<u64>)| {
            let (rows, called) =
                (own.iter().sum::<u64>(), confusion.iter().map(|row| row[class]).sum::<u64>());
            ClassScore {
                sensitivity: Hits { right: own[class], all: rows }.share(),
                specificity: Hits { right: all - rows - (called - own[class]), all: all - rows }.share(),
                confusion: own.clone(),
            }
        };
        let EventScore { actual, caught, raised, false_alarms, .. } = self.events;
        let delay = (caught > 0.0).then(|| self.delays as f64 / caught);
        let [actual, caught, raised, false_alarms] =
            [actual, caught, raised, false_alarms].map(|sum| sum / seeds as f64);
        Score {
            seeds,
            accuracy: figure(&self.accuracies),
            balanced_accuracy: figure(&self.balanced),
            keys: self.balanced_by_key.iter().map(|values| mean(values)).collect(),
            classes: confusion.iter().enumerate().map(class_score).collect(),
            events: EventScore { actual, caught, raised, false_alarms, delay },
            reliability: self.reliability.bands(),
            accuracy_over_time: self.stretches.iter().map(|hits| hits.share()).collect(),
            labels: total.labels as f64 / self.passes as f64,
            seconds_a_row: (total.rows > 0).then(|| total.time.as_secs_f64() / total.rows as f64),
            state_bytes: total.state_bytes,
            predictions: total.predictions,
        }
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn figure(values: &[f64]) -> Figure {
    let mean = mean(values).unwrap_or(0.0);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Figure { mean, deviation: (squares / (values.len().max(2) - 1) as f64).sqrt() }
}
