//! A WFDB record as one row a beat: `sample`, `time`, each lead's shape, the intervals, and `label`.

use std::collections::VecDeque;

use super::annotations::Annotation;
use super::{RHYTHM, Wfdb};
use crate::message::{Position, message};
use crate::records::{Cell, Declared, Header, Reader, Record, Step};
use crate::{Error, Result, names};

/// A shape has this many values a second, whatever the record's frequency.
const RATE: f64 = 120.0;
/// The values before the annotated sample and from it on: 0.25 s holds the P wave. After as long again,
/// the T wave and an early next beat vary more within a class than between classes.
const BEFORE: i32 = 30;
const AFTER: i32 = 30;
/// The usual interval and the usual shape are means over about this many beats.
const USUAL_BEATS: usize = 8;
/// Shapes drift with posture and rate by more than some classes differ, so this share of the usual one is
/// taken off. The rest tells long runs of different classes apart.
const USUAL_SHARE: f64 = 0.8;
/// A beat pulls on the usual shape as if it were at most this far off, so odd ones barely move it.
const MOST_PULL: f64 = 0.02;
/// A record lists its clearest lead first, so the others weigh less.
const OTHER_LEADS: f64 = 0.5;
/// The interval before a beat says whether it came early. The one after it says as much of the next beat.
const INTERVAL_WEIGHTS: [f64; 2] = [2.0, 0.75];
/// The most samples of all leads in a second.
const MAX_SAMPLES: f64 = 1e7;

pub(crate) struct Beats {
    record: Wfdb,
    header: Header,
    leads: usize,
    beats: Vec<Annotation>,
    others: std::iter::Peekable<std::vec::IntoIter<Annotation>>,
    rhythm: Option<String>,
    next: usize,
    /// The samples from `first` on, with the leads interleaved.
    samples: VecDeque<f64>,
    first: u64,
    /// Running means of the log interval and of a shape's squared length.
    usual_interval: f64,
    usual_energy: f64,
    /// For each lead. A value is NaN until some beat has had it.
    usual_shapes: Vec<Vec<f64>>,
}

impl Beats {
    pub(crate) fn new(mut record: Wfdb) -> Result<Self> {
        let annotations = std::mem::replace(&mut record.annotations, Vec::new().into_iter().peekable());
        let (mut beats, others): (Vec<_>, Vec<_>) = annotations.partition(Annotation::is_beat);
        beats.dedup_by_key(|beat| beat.sample);
        let (leads, rhythm) = (&record.leads, record.rhythm.clone());
        if beats.is_empty() {
            return Err(Error::data(
                "--beats needs annotated beats; --annotator names their file's extension",
            ));
        } else if record.frequency * leads.len() as f64 > MAX_SAMPLES {
            return Err(Error::data(message!("--beats takes at most {} samples a second", MAX_SAMPLES)));
        }
        let mut header = Header::from_iter([("sample", Declared::Aside), ("time", Declared::Aside)]);
        // Records differ in their leads, so only numbers let several of them form one stream.
        (1..=leads.len()).for_each(|lead| header.push(format!("lead_{lead}"), Declared::Numeric));
        header.push("intervals", Declared::Numeric);
        header.push(names::DEFAULT_LABEL, Declared::Aside);
        if rhythm.is_some() {
            header.push(RHYTHM, Declared::Aside);
            header.has_ranges = true;
        }
        let (leads, samples) = (leads.len(), VecDeque::new());
        Ok(Self {
            record,
            header,
            leads,
            beats,
            others: others.into_iter().peekable(),
            rhythm,
            next: 0,
            samples,
            first: 0,
            usual_interval: 0.0,
            usual_energy: 0.0,
            usual_shapes: vec![vec![f64::NAN; (BEFORE + AFTER) as usize]; leads],
        })
    }

    /// The first sample of one of a shape's values.
    fn edge(&self, beat: u64, value: i32) -> u64 {
        beat.saturating_add_signed((f64::from(value) * self.record.frequency / RATE).round() as i64)
    }

    /// Moves the samples in hand to those around a beat, and says whether the record reaches it.
    fn advance_to(&mut self, beat: u64) -> Result<bool> {
        let (start, end) = (self.edge(beat, -BEFORE), self.edge(beat, AFTER));
        let mut frame = Record::default();
        loop {
            while self.first < start && self.samples.len() > self.leads {
                self.samples.drain(..self.leads);
                self.first += 1;
            }
            if self.record.next > end || !matches!(self.record.read(&mut frame, true)?, Step::Row) {
                return Ok(self.record.next > beat && self.leads > 0);
            }
            let value = |lead| if let Cell::Number(value) = frame.cell(2 + lead) { value } else { f64::NAN };
            self.samples.extend((0..self.leads).map(value));
        }
    }

    /// A lead around a beat, less its mean. Past either end of the record, the sample there repeats.
    fn shape(&self, beat: u64, lead: usize) -> Vec<f64> {
        let at = |sample: u64| {
            let sample = sample.clamp(self.first, self.record.next - 1) - self.first;
            self.samples[sample as usize * self.leads + lead]
        };
        let mean = |value| {
            let (start, end) = (self.edge(beat, value), self.edge(beat, value + 1));
            (start..end.max(start + 1)).map(at).sum::<f64>() / (end - start).max(1) as f64
        };
        let shape: Vec<f64> = (-BEFORE..AFTER).map(mean).collect();
        let known = shape.iter().filter(|value| !value.is_nan());
        let baseline = known.clone().sum::<f64>() / known.count() as f64;
        let weight = if lead == 0 { 1.0 } else { OTHER_LEADS };
        shape.iter().map(|value| weight * (value - baseline)).collect()
    }

    /// The logarithms of the intervals before and after the next beat, over the usual interval.
    fn intervals(&mut self) -> [f64; 2] {
        let ending_at = |beat: usize| {
            let pair = self.beats.get(beat.checked_sub(1)?..=beat)?;
            Some(((pair[1].sample - pair[0].sample) as f64).ln())
        };
        let (before, after) = (ending_at(self.next), ending_at(self.next + 1));
        let (before, after) = (before.or(after).unwrap_or(0.0), after.or(before).unwrap_or(0.0));
        self.usual_interval += (before - self.usual_interval) / USUAL_BEATS.min(self.next + 1) as f64;
        let unusual = |interval: f64| (interval - self.usual_interval).clamp(-1.0, 1.0);
        [INTERVAL_WEIGHTS[0] * unusual(before), INTERVAL_WEIGHTS[1] * unusual(after)]
    }
}

impl Reader for Beats {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some(beat) = self.beats.get(self.next).cloned() else { return Ok(Step::End) };
        if !self.advance_to(beat.sample)? {
            return Ok(Step::End);
        }
        record.start(Position::Row(self.next as u64));
        record.push_number(beat.sample as f64);
        record.push_number(self.record.seconds(beat.sample));
        let shapes: Vec<_> = (0..self.leads).map(|lead| self.shape(beat.sample, lead)).collect();
        // A usual beat has length 1, so that shapes weigh the same against intervals at any gain.
        let energy: f64 =
            shapes.iter().flatten().map(|value| value * value).filter(|square| !square.is_nan()).sum();
        self.usual_energy += (energy - self.usual_energy) / (self.next + 1) as f64;
        let length = self.usual_energy.sqrt().max(f64::MIN_POSITIVE);
        for (shape, usual) in shapes.iter().zip(&mut self.usual_shapes) {
            record
                .push_vector(shape.iter().zip(usual).map(|(value, usual)| departure(value / length, usual)));
        }
        record.push_vector(self.intervals());
        while let Some(other) = self.others.next_if(|other| other.sample <= beat.sample) {
            other.change(&mut self.rhythm);
        }
        beat.change(&mut self.rhythm);
        record.push_text(beat);
        self.rhythm.iter().for_each(|rhythm| record.push_text(rhythm));
        self.next += 1;
        Ok(Step::Row)
    }
}

/// `value` less most of the `usual` one, which then moves toward it.
fn departure(value: f64, usual: &mut f64) -> f64 {
    if usual.is_nan() {
        *usual = value;
    }
    let departure = value - USUAL_SHARE * *usual;
    if !value.is_nan() {
        *usual += (value - *usual).clamp(-MOST_PULL, MOST_PULL) / USUAL_BEATS as f64;
    }
    departure
}
