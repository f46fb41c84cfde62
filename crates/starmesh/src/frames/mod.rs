//! Rows become frames: a description of each hop, at a cost that does not depend on the time scales.
//!
//! The [`Framer`] makes each frame from the rows up to it. [`Context`] then adds what surrounds it.

mod channels;
mod columns;
mod context;
mod kernels;
mod level;
mod octaves;
mod order;
mod pose;
mod resonators;
mod sound;
mod time_scales;
pub(crate) mod window;

use std::fmt::Debug;
use std::ops::Range;

use channels::{Channels, Reading};
pub(crate) use columns::Columns;
pub(crate) use context::{Context, History};
use kernels::Kernels;
use level::Level;
use octaves::Octaves;
pub(crate) use order::is_orderless;
use resonators::Resonators;
use sound::Spectrogram;
pub use sound::real_fft;
pub(crate) use time_scales::{Causality, TimeScales, median};

use crate::kernel::vectorised;
use crate::labels::Passage;
use crate::matrix::{Matrix, add_scaled, quantile};
use crate::rows::medium::Medium;
use crate::rows::{Rows, rows_at};

/// A kind of feature. It reads rows of standardised channels, and its caller holds its memory.
pub(crate) trait Kind: Debug + Send + Sync {
    /// What its features are, in order.
    fn parts(&self) -> Vec<Part>;

    /// Its memory at the start of a run of rows, as if the first had always been there.
    fn start(&self, row: &[f32]) -> Vec<f32>;

    /// Sums each feature over some rows, into zeros. `clock` counts the rows of the run before these.
    fn add(&self, rows: &[f32], clock: usize, memory: &mut [f32], sums: &mut [f32]);

    /// Turns the means of those values into features.
    fn finish(&self, _means: &mut [f32]) {}
}

/// What the later stages do with a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Its course through time is described at every scale.
    Level,
    /// Its mean is taken at every scale.
    Energy,
    /// It is one of many that together describe a steady state, and is pooled over a few frames.
    Texture,
}

/// What a feature tells of the signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Level,
    /// The logarithm of a power.
    Power,
    /// Its shape at any level.
    Shape,
    /// Its shape and level together.
    Posture,
}

/// Consecutive features of a frame that are treated alike.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) role: Role,
    pub(crate) quantity: Quantity,
    pub(crate) span: Range<usize>,
    /// The variance under which a difference in one of them means nothing.
    pub(crate) resolution: f32,
    /// How many rows late its filters show a change.
    lag: usize,
    /// Feature `f` hears channel `f % period` alone, if there is such a channel.
    period: Option<usize>,
}

impl Part {
    fn new(role: Role, width: usize) -> Self {
        let quantity = if role == Role::Level { Quantity::Level } else { Quantity::Power };
        Self { role, quantity, span: 0..width, resolution: 0.0, lag: 0, period: None }
    }

    fn texture(width: usize) -> Self {
        Self::new(Role::Texture, width)
    }

    fn lagging(self, lag: usize) -> Self {
        Self { lag, ..self }
    }

    fn by_column(self, period: usize) -> Self {
        Self { period: Some(period), ..self }
    }
}

/// Turns runs of rows into frames.
#[derive(Debug)]
pub(crate) struct Framer {
    pub(crate) scales: TimeScales,
    channels: Channels,
    kinds: Vec<(Box<dyn Kind>, Range<usize>)>,
    /// The last is the share of the hop's values that are missing.
    pub(crate) parts: Vec<Part>,
    /// A usual frame. A masked feature takes its value, and so favours no class.
    usual: Vec<f32>,
}

/// A framer's place in one run of rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    reading: Reading,
    /// The channels of the unfinished hop.
    pending: Vec<f32>,
    memories: Vec<Vec<f32>>,
    /// The sums of the last hops, as a ring.
    sums: Vec<f32>,
    frames: usize,
    frame: Vec<f32>,
}

impl Cursor {
    /// The latest frame, once there has been a row.
    pub(crate) fn frame(&self) -> &[f32] {
        &self.frame
    }
}

impl Framer {
    /// The kind of input decides the kinds of feature. The passages must have a row.
    pub(crate) fn new(scales: TimeScales, medium: &Medium, passages: &[Passage<'_>]) -> Self {
        let channels = Channels::new(medium, passages);
        let runs: Vec<_> = passages.iter().map(|passage| passage.rows).collect();
        let samples = |runs: &[Rows<'_>], count, rows| {
            stretches(runs, count, rows, |rows, out| channels.read(rows, &mut Reading::default(), out))
        };
        let (columns, receptive_field, mut kinds) =
            (channels.len(), scales.receptive_field(), Vec::<Box<dyn Kind>>::new());
        if let Some(rate) = medium.sound {
            let samples = samples(&runs, 128, Spectrogram::size(rate, scales));
            kinds.push(Box::new(Spectrogram::new(columns, rate, scales, &samples)));
        } else {
            let slowest = (scales.typical / 4).min(256);
            kinds.extend(Level::courses(columns).map(|level| Box::new(level) as _));
            // A live model is fitted often, and on few rows at first.
            let (count, rows) = (if scales.causality == Causality::Live { 24 } else { 64 }, 2 * slowest + 8);
            kinds.push(Box::new(Octaves::new(columns, slowest, &samples(&runs, count, rows))));
        }
        if scales.has_texture() && medium.sound.is_none() {
            let marked = passages
                .iter()
                .flat_map(|passage| passage.marks.iter().map(|mark| passage.rows_of(&mark.rows)));
            let marked: Vec<_> = marked.collect();
            let samples =
                samples(if scales.has_only_instants { &runs } else { &marked }, 32, 2 * receptive_field);
            kinds.push(Box::new(Level::texture(columns)));
            kinds.push(Box::new(Resonators::new(columns, receptive_field, &samples)));
            kinds.push(Box::new(Kernels::of_shapes(columns, receptive_field, &samples)));
            kinds.push(Box::new(Kernels::of_postures(columns, receptive_field, &samples)));
        }
        let mut framer = Self { scales, channels, kinds: Vec::new(), parts: Vec::new(), usual: Vec::new() };
        for kind in kinds {
            let start = framer.width();
            kind.parts().into_iter().for_each(|part| framer.append(part));
            framer.kinds.push((kind, start..framer.width()));
        }
        framer.append(Part::new(Role::Level, 1));
        if runs.iter().any(|run| run.has_missing()) || framer.channels.masks() {
            let last_frame = |(run, row): (Rows<'_>, usize)| {
                let mut cursor = Cursor::default();
                framer.walk(
                    run.slice(row.saturating_sub(2 * (receptive_field + scales.hop))..row + 1),
                    &mut cursor,
                    |_| (),
                );
                cursor.frame
            };
            framer.settle(&Matrix::of(rows_at(&runs, 16).flat_map(last_frame).collect(), framer.width()));
        }
        framer
    }

    /// Learns what a usual frame is, unless it needed that to make these.
    pub(crate) fn settle(&mut self, frames: &Matrix) {
        if self.usual.is_empty() {
            self.usual = frames.sample(64).mean();
        }
    }

    /// Whether a frame had no value of any channel, as when a tracker has lost the whole body.
    pub(crate) fn is_blind(frame: &[f32]) -> bool {
        frame.last().is_some_and(|&missing| missing > 0.999)
    }

    fn append(&mut self, part: Part) {
        self.parts.push(Part { span: self.width()..self.width() + part.span.len(), ..part });
    }

    pub(crate) fn width(&self) -> usize {
        self.parts.last().map_or(0, |part| part.span.end)
    }

    /// The places of the columns that it reads.
    pub(crate) fn columns(&self) -> Vec<usize> {
        self.channels.columns()
    }

    /// For each feature of a part, the column that it hears, if it is only one.
    pub(crate) fn columns_of(&self, part: &Part) -> impl Iterator<Item = Option<usize>> {
        (0..part.span.len()).map(|feature| self.channels.column(feature % part.period?))
    }

    /// How many more rows make a frame. A run's first row is a frame by itself, so every row has one.
    pub(crate) fn rows_due(&self, cursor: &Cursor) -> usize {
        if cursor.frames == 0 { 1 } else { self.scales.hop - cursor.pending.len() / self.channels.len() }
    }

    /// Takes at most [`rows_due`](Self::rows_due) rows, and gives the frame that they complete.
    pub(crate) fn push<'a>(&self, cursor: &'a mut Cursor, rows: Rows<'_>) -> Option<&'a [f32]> {
        let is_whole = rows.len == self.rows_due(cursor);
        self.channels.read(rows, &mut cursor.reading, &mut cursor.pending);
        is_whole.then(|| self.close_hop(cursor))
    }

    /// Appends a frame for each hop of a run. In a finished one, each part is moved back to the rows that it shows.
    pub(crate) fn describe(&self, run: Rows<'_>, frames: &mut Matrix) {
        let first = frames.len();
        self.walk(run, &mut Cursor::default(), |frame| frames.values.extend_from_slice(frame));
        if self.scales.causality == Causality::Finished {
            let (last, width) = (frames.len() - 1, frames.width);
            let delays = self.parts.iter().map(|part| (&part.span, self.delay(part)));
            let delays: Vec<_> = delays.filter(|&(_, delay)| delay > 0).collect();
            for frame in first..last {
                for &(span, delay) in &delays {
                    let later = (frame + delay).min(last) * width;
                    frames
                        .values
                        .copy_within(later + span.start..later + span.end, frame * width + span.start);
                }
            }
        }
    }

    /// How many frames late a part describes the hop that starts at a frame's last row.
    fn delay(&self, part: &Part) -> usize {
        let pooling =
            if part.role == Role::Texture { (self.scales.pooled() - 1) * self.scales.hop / 2 } else { 0 };
        self.scales.frame_at(self.scales.hop - 1 + part.lag + pooling)
    }

    fn walk(&self, run: Rows<'_>, cursor: &mut Cursor, mut each: impl FnMut(&[f32])) {
        let mut start = 0;
        for end in (1..=run.len).step_by(self.scales.hop) {
            self.push(cursor, run.slice(start..end)).into_iter().for_each(&mut each);
            start = end;
        }
    }

    fn close_hop<'a>(&self, cursor: &'a mut Cursor) -> &'a [f32] {
        let Cursor { reading, pending, memories, sums, frames, frame } = cursor;
        let (hop, width, rows) = (self.scales.hop, self.width(), pending.len() / self.channels.len());
        if *frames == 0 {
            *memories = self.kinds.iter().map(|(kind, _)| kind.start(pending)).collect();
            (*sums, *frame) = (vec![0.0; self.scales.pooled() * width], vec![0.0; width]);
        }
        let pooled = sums.len() / width;
        let newest = *frames % pooled * width..(*frames % pooled + 1) * width;
        sums[newest.clone()].fill(0.0);
        let clock = (*frames * hop + 1).saturating_sub(hop);
        for ((kind, span), memory) in self.kinds.iter().zip(memories) {
            kind.add(pending, clock, memory, &mut sums[newest.clone()][span.clone()]);
        }
        sums[newest.end - 1] = reading.missing.iter().sum::<usize>() as f32 / self.channels.len() as f32;
        let pooled_rows = (*frames * hop + 1).min(pooled * hop);
        vectorised(
            #[inline(always)]
            || {
                frame.fill(0.0);
                for Part { role, span, .. } in &self.parts {
                    let (hops, rows) = if *role == Role::Texture {
                        (&sums[..], pooled_rows)
                    } else {
                        (&sums[newest.clone()], rows)
                    };
                    for sums in hops.chunks_exact(width) {
                        add_scaled(&mut frame[span.clone()], 1.0 / rows as f32, &sums[span.clone()]);
                    }
                }
            },
        );
        self.kinds.iter().for_each(|(kind, span)| kind.finish(&mut frame[span.clone()]));
        if frame[width - 1] > 0.0 {
            self.mask(frame, |channel| {
                reading.missing.get(channel).is_some_and(|&missing| 2 * missing > rows)
            });
            reading.missing.fill(0);
        }
        pending.clear();
        *frames += 1;
        frame
    }

    /// A stand-in is smooth, so the powers of a missing channel would otherwise say that it is still.
    fn mask(&self, frame: &mut [f32], is_missing: impl Fn(usize) -> bool) {
        for part in self.parts.iter().filter(|part| part.resolution == 0.0 && !self.usual.is_empty()) {
            let Some(period) = part.period else { continue };
            let masked = part.span.clone().filter(|feature| is_missing((feature - part.span.start) % period));
            masked.for_each(|feature| frame[feature] = self.usual[feature]);
        }
    }
}

/// What `read` makes of `count` stretches of up to so many `rows`, whose ends are spread evenly through the runs.
pub(crate) fn stretches(
    runs: &[Rows<'_>],
    count: usize,
    rows: usize,
    read: impl Fn(Rows<'_>, &mut Vec<f32>),
) -> Vec<Vec<f32>> {
    let stretch = |(run, row): (Rows<'_>, usize)| {
        let (end, mut values) = ((row + 1).max(rows.min(run.len)), Vec::new());
        read(run.slice(end.saturating_sub(rows)..end), &mut values);
        values
    };
    rows_at(runs, count).map(stretch).collect()
}

/// For each column of a sample of powers, the power under which differences mean nothing.
fn silence(powers: &Matrix) -> Vec<f32> {
    let floor =
        |(column, mean): (usize, f32)| 0.03 * quantile(powers.column(column), 0.5) + 1e-4 * mean + 1e-10;
    powers.mean().into_iter().enumerate().map(floor).collect()
}
