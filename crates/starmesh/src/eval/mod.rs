//! Finds out how well a method would do, by hiding most labels of a labelled stream.
//!
//! ```
//! use starmesh::Config;
//! use starmesh::eval::{Contender, Protocol, Recording, evaluate};
//! use starmesh::synthetic::Rings;
//!
//! let mut recording = Recording::default();
//! for sample in Rings::angular(2, 500, 0).take(1500) {
//!     recording.push("", &sample.values, Some(&sample.class))?;
//! }
//! let mut protocol = Protocol::default();
//! protocol.share = 0.05;
//!
//! let contenders = [Contender::Stream(Config::default()), Contender::Majority];
//! let scores = evaluate(&recording, &protocol, &contenders, 0..3)?;
//! assert!(scores[0].balanced_accuracy.mean > 0.8);
//! assert_eq!(scores[1].balanced_accuracy.mean, 0.5);
//! # Ok::<(), starmesh::Error>(())
//! ```

mod metrics;
mod play;
mod protocol;
mod recording;
mod reliability;

use std::ops::Range;

use metrics::Tally;
pub use metrics::{ClassScore, EventScore, Figure, Score};
use protocol::Draw;
pub use protocol::{Placement, Protocol};
pub use recording::Recording;
pub use reliability::ConfidenceBand;

use crate::{Config, Error, Method, Options, Propagator, Result};

/// Where a model finds its own window, a label that is moved to the front takes this many rows along.
const AUTO_WINDOW: usize = 128;

/// A way to label the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contender {
    /// A model, which sees the rows in order. If it asks for labels, it is given them.
    Stream(Config),
    /// Propagation through the whole recording, which sees all rows and labels at once.
    Whole(Propagator),
    /// Always the commonest class of the scored rows.
    Majority,
}

impl Contender {
    /// The class of the nearest label so far, on the points that these options make of the rows.
    /// With `window=auto` those are the rows themselves.
    pub fn nearest_label(like: &Options) -> Result<Self> {
        // So narrow a similarity leaves no path to any label, and the nearest one answers.
        let mut options = Options::new().method(Method::Lolp).sigma(1e-30).recent(0);
        for (name, text) in like.entries() {
            if ["window", "hop", "window_features", "scale", "unit_length"].contains(&name) && text != "auto"
            {
                options.set(name, &text)?;
            }
        }
        options.build().map(Self::Stream)
    }

    /// The same model, on the same features, but with unlabelled rows that teach it nothing. The gap
    /// between the two is what those rows gave.
    pub fn labels_only(like: &Options) -> Result<Self> {
        like.clone().freeze(true).build().map(Self::Stream)
    }

    fn window(&self) -> Option<usize> {
        match self {
            Self::Stream(config) => config.window().or(config.window_is_auto().then_some(AUTO_WINDOW)),
            Self::Whole(_) | Self::Majority => None,
        }
    }
}

/// Scores each contender, on one thread. For each seed, all are given the same labels.
///
/// A protocol that leaves nothing to chance is run only once.
pub fn evaluate(
    recording: &Recording,
    protocol: &Protocol,
    contenders: &[Contender],
    seeds: Range<u64>,
) -> Result<Vec<Score>> {
    protocol.check(recording)?;
    let truth = protocol.truth(recording);
    let background = protocol.background_in(recording)?;
    let window = contenders.iter().filter_map(Contender::window).max().unwrap_or(1);
    let mut tallies: Vec<_> = contenders.iter().map(|_| Tally::new(recording, &truth, background)).collect();
    if seeds.is_empty() {
        return Err(Error::bad_option("seeds", 0, "at least 1"));
    }
    for seed in seeds.take(if protocol.is_random() { usize::MAX } else { 1 }) {
        let draw = Draw::new(recording, protocol, &truth, window, seed)?;
        for (contender, tally) in contenders.iter().zip(&mut tallies) {
            tally.add(&draw, play::play(contender, &draw)?);
        }
    }
    Ok(tallies.into_iter().map(Tally::finish).collect())
}
