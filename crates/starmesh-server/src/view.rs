//! What the page draws of some rows, whether they are a recording's or a stream's.
//!
//! Rows are taken in buckets. Each bucket keeps its least and greatest value, so no spike is lost.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::refusal::{Refusal, Result};

const BUCKETS: usize = 8192;
const LANES: usize = 32;
/// More than any stream will have, and few enough that no sum overflows.
const ROWS: u64 = 1 << 48;

/// `count` buckets of `step` rows, from bucket number `start` on.
#[derive(Deserialize)]
pub(crate) struct Scope {
    start: u64,
    step: u64,
    count: usize,
    /// Numbers of features, between commas.
    channels: String,
}

/// A bucket without a value or a time has `null` for it.
#[derive(Serialize)]
pub(crate) struct View {
    pub first: u64,
    pub step: u64,
    pub lanes: Vec<Lane>,
    /// The time of each bucket's first row.
    pub seconds: Vec<f64>,
    /// What the numbers in `answers` stand for.
    pub classes: Vec<String>,
    answers: Vec<Votes>,
    /// A recording's `classes` and `answers`, for each of its tracks.
    tracks: BTreeMap<String, Track>,
}

#[derive(Serialize)]
struct Track {
    classes: Vec<String>,
    answers: Vec<Votes>,
}

#[derive(Serialize)]
pub(crate) struct Lane {
    pub channel: usize,
    low: Vec<f64>,
    high: Vec<f64>,
}

/// Boyer and Moore's vote, which finds the class of the majority if there is one.
#[derive(Clone, Default)]
struct Votes {
    leader: Option<u16>,
    lead: u32,
    count: u32,
    confidence: f32,
}

impl Serialize for Votes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let percent = (100.0 * self.confidence / self.count.max(1) as f32).round() as u8;
        self.leader.map(|class| (class, percent)).serialize(serializer)
    }
}

impl View {
    pub(crate) fn new(Scope { start, step, count, channels }: &Scope, width: usize) -> Result<Self> {
        let channels = channels.split(',').filter(|number| !number.is_empty());
        let channels: Option<Vec<usize>> =
            channels.map(|number| number.parse().ok().filter(|&channel| channel < width)).collect();
        let end = start.saturating_add(*count as u64).saturating_mul(*step);
        let is_sound = *count <= BUCKETS && step.is_power_of_two() && end <= ROWS;
        let Some(channels) = channels.filter(|channels| is_sound && channels.len() <= LANES) else {
            return Err(Refusal::invalid(format_args!(
                "a view has up to {BUCKETS} buckets whose step is a power of two, and up to {LANES} channels below {width}"
            )));
        };
        let nothing = || vec![f64::NAN; *count];
        Ok(Self {
            first: start * step,
            step: *step,
            lanes: channels
                .into_iter()
                .map(|channel| Lane { channel, low: nothing(), high: nothing() })
                .collect(),
            seconds: nothing(),
            classes: Vec::new(),
            answers: vec![Votes::default(); *count],
            tracks: BTreeMap::new(),
        })
    }

    /// Those of its rows that are among `rows`.
    pub(crate) fn within(&self, rows: Range<u64>) -> Range<u64> {
        rows.start.max(self.first)..rows.end.min(self.first + self.step * self.answers.len() as u64)
    }

    pub(crate) fn bucket(&self, row: u64) -> usize {
        ((row - self.first) >> self.step.trailing_zeros()) as usize
    }

    /// Takes in the least and the greatest value that `range_of` gives for each channel.
    pub(crate) fn widen(&mut self, bucket: usize, range_of: impl Fn(usize) -> [f64; 2]) {
        for Lane { channel, low, high } in &mut self.lanes {
            let [least, greatest] = range_of(*channel);
            (low[bucket], high[bucket]) = (low[bucket].min(least), high[bucket].max(greatest));
        }
    }

    /// Files the votes so far under a track, and starts afresh.
    pub(crate) fn close_track(&mut self, name: &str, classes: &[String]) {
        let blank = vec![Votes::default(); self.answers.len()];
        let answers = std::mem::replace(&mut self.answers, blank);
        self.tracks.insert(name.into(), Track { classes: classes.into(), answers });
    }

    pub(crate) fn vote(&mut self, bucket: usize, class: Option<u16>, confidence: f32) {
        let votes = &mut self.answers[bucket];
        if votes.lead == 0 {
            votes.leader = class;
        }
        votes.lead = if votes.leader == class { votes.lead + 1 } else { votes.lead - 1 };
        votes.count += 1;
        votes.confidence += confidence;
    }
}
