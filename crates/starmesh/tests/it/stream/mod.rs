//! Models and the streaming graph.

mod auto;
mod background;
mod bouts;
mod conformance;
mod definition;
mod dropouts;
mod exact;
mod fleet;
mod hard_inputs;
mod ledger;
mod marks;
mod medium;
mod memory;
mod missing;
mod new_states;
mod options;
mod recording;
mod rivals;
mod snapshots;
mod temporal;
mod unknown;
mod windows;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use starmesh::{Answer, Basis, Method, Model, Options};

fn random(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

/// A model of options written as `name=value name=value`.
fn model(options: &str) -> Model {
    let mut parsed = Options::new();
    for (name, text) in options.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        parsed.set(name, text).unwrap();
    }
    Model::new(parsed.build().unwrap())
}

/// The methods that use an option.
fn methods_with(option: &str) -> &'static [Method] {
    Options::catalogue().into_iter().find(|info| info.name == option).unwrap().methods
}

/// An answer that outlives its model.
#[derive(Clone, Debug, PartialEq)]
struct Said {
    row: u64,
    prediction: Option<String>,
    basis: Basis,
    confidence: f64,
    ask: bool,
    scores: Vec<f64>,
}

impl Said {
    fn is(&self, class: &str) -> bool {
        self.prediction.as_deref() == Some(class)
    }
}

impl From<Answer<'_>> for Said {
    fn from(answer: Answer<'_>) -> Self {
        Self {
            row: answer.row(),
            prediction: answer.prediction().map(String::from),
            basis: answer.basis(),
            confidence: answer.confidence(),
            ask: answer.ask(),
            scores: answer.scores().to_vec(),
        }
    }
}

#[derive(Clone, Debug)]
struct Stream {
    width: usize,
    values: Vec<f64>,
    labels: Vec<Option<&'static str>>,
}

impl Stream {
    /// One column, written as `0:a 1:b 0.1:?`.
    fn parse(text: &'static str) -> Self {
        let rows = text.split_whitespace().map(|row| row.split_once(':').unwrap());
        Self::of(rows.map(|(value, label)| (value.parse().unwrap(), (label != "?").then_some(label))))
    }

    fn of(rows: impl IntoIterator<Item = (f64, Option<&'static str>)>) -> Self {
        let (values, labels) = rows.into_iter().unzip();
        Self { width: 1, values, labels }
    }

    /// Spells of rows around three centres. A tenth are labelled, and the third class comes late.
    fn blobs(rows: usize, width: usize, seed: u64) -> Self {
        let (mut random, mut class) = (random(seed), 0);
        let mut stream = Self { width, values: Vec::new(), labels: Vec::new() };
        for row in 0..rows {
            if random.random_bool(0.2) {
                class = random.random_range(0..if 2 * row < rows { 2 } else { 3 });
            }
            let centre = |column: usize| f64::from((column % 3 == class) as u8) + 0.3 * class as f64;
            stream.values.extend((0..width).map(|column| centre(column) + random.random_range(-0.4..0.4)));
            stream.labels.push(random.random_bool(0.1).then_some(["a", "b", "c"][class]));
        }
        stream
    }

    fn len(&self) -> usize {
        self.labels.len()
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    fn part(&self, rows: std::ops::Range<usize>) -> Self {
        let values = self.values[rows.start * self.width..rows.end * self.width].to_vec();
        Self { width: self.width, values, labels: self.labels[rows].to_vec() }
    }

    fn then(mut self, next: Self) -> Self {
        self.values.extend(next.values);
        self.labels.extend(next.labels);
        self
    }

    fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().copied().map(change).collect(), ..self.clone() }
    }

    fn through(&self, model: &mut Model) -> Vec<Said> {
        model.observe_many(&self.values, self.width, &self.labels).unwrap().iter().map(Said::from).collect()
    }

    fn answers(&self, options: &str) -> Vec<Said> {
        self.through(&mut model(options))
    }
}

/// The share of rows on which two runs predict the same.
fn agreement(a: &[Said], b: &[Said]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a.prediction == b.prediction).count() as f64 / a.len() as f64
}
