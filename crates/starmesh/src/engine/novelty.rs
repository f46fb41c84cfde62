//! Joins the engine to [`novelty`](crate::novelty), for the option `unknown`.
//!
//! The engine describes only the columns that tell its classes apart, but a new state may show in any.
//! So the frames that are watched start with every column's level, and with the power of its steps.

use std::collections::BTreeSet;
use std::ops::Range;

use super::TrainingSet;
use super::framed::Framed;
use super::run::Run;
use crate::frames::{Causality, Columns, Framer, Quantity, Role, TimeScales};
use crate::kernel::ln;
use crate::labels::Passage;
use crate::matrix::{Matrix, evenly};
use crate::novelty::{Detail, Detector, Feature, Finding, Measure, Norms, Training, modes};
use crate::rows::{Rows, rows_at};

/// The most frames that the norms are made from: marked ones of all classes together, and unlabelled ones.
/// They are taken in pieces of the last number.
const MARKED: usize = 2048;
const UNLABELLED: usize = 4096;
const PIECE: usize = 256;
/// The most marked rows whose levels are measured, and the least room for one class.
const ROWS: [usize; 2] = [1024, 16];
/// So many tell which of its class's modes a piece is of.
const ROWS_A_PIECE: usize = 64;
/// The power under which a column is still, against its variance.
const SILENCE: f32 = 1e-6;
/// The say of the kernels that see shapes, against that of each other kind of feature. They are the least
/// moved by the loudness or posture in which a state returns.
const OF_SHAPES: f32 = 3.0;

#[derive(Debug)]
pub(super) struct Novelty {
    layout: Layout,
    /// The places of the slow octaves, where there are bands beside them.
    slow: Range<usize>,
    pub(super) norms: Norms,
}

/// What is in a watched frame.
#[derive(Debug)]
struct Layout {
    scales: TimeScales,
    columns: Columns,
    /// The spans of the engine's frame that follow the columns' own features.
    spans: Vec<Range<usize>>,
}

/// Where detection stands in one run of rows.
#[derive(Clone, Debug, Default)]
pub(super) struct NoveltyCursor {
    standardised: Vec<f32>,
    /// For each column: its last value, and for the unfinished hop, the sums of its values, its squared steps and 1.
    sums: Vec<[f32; 4]>,
    frame: Vec<f32>,
}

impl Novelty {
    /// `framed` has the frames of the `passages`.
    pub(super) fn new(
        training: &TrainingSet<'_>,
        framer: &Framer,
        passages: &[Passage<'_>],
        framed: &Framed,
    ) -> Option<Self> {
        let (TrainingSet { config, census, .. }, scales) = (training, framer.scales);
        config.unknown()?;
        let columns = Columns::all(&Vec::from_iter(passages.iter().map(|passage| passage.rows)));
        let of_columns =
            |measure| (0..columns.len()).map(move |column| Feature { column: Some(column), measure });
        let mut features = Vec::from_iter(of_columns(Measure::Level).chain(of_columns(Measure::Power)));
        let (mut spans, mut views, mut slow) = (Vec::new(), Vec::new(), 0..0);
        for alike in framer.parts.chunk_by(|a, b| (a.role, a.quantity) == (b.role, b.quantity)) {
            let is_slow = alike[0].role == Role::Energy && scales.has_texture();
            let (measure, say) = match alike[0].quantity {
                // Slow octaves ring long after a step in level, so where there are bands, those are the powers.
                Quantity::Power if is_slow => (Measure::Pattern, 1.0),
                Quantity::Power => (Measure::Power, 1.0),
                Quantity::Shape => (Measure::Pattern, OF_SHAPES),
                Quantity::Posture if !config.drift() => (Measure::Pattern, 1.0),
                Quantity::Posture | Quantity::Level => continue,
            };
            let first = features.len();
            for part in alike {
                features.extend(framer.columns_of(part).map(|column| Feature { column, measure }));
                spans.push(part.span.clone());
            }
            if is_slow {
                slow = first..features.len();
            }
            views.push(((first..features.len()).collect(), say));
        }
        let layout = Layout { scales, columns, spans };

        let unmarked = census.background.filter(|&class| census.lengths[class].is_empty());
        let (mut by_class, mut free) = (vec![Vec::new(); census.classes()], Vec::new());
        for (number, run) in framed.runs.iter().enumerate() {
            let pieces = |frames: Range<usize>| {
                frames.clone().step_by(PIECE).map(move |at| (number, at..frames.end.min(at + PIECE)))
            };
            for bout in &run.bouts {
                by_class[bout.class].extend(pieces(unmixed(bout.inside(), scales)));
            }
            for gap in gaps(run, &framed.is_marked) {
                let borders = borders(&gap, run.frames.len(), scales).flat_map(pieces);
                unmarked.into_iter().zip([borders]).for_each(|(class, own)| by_class[class].extend(own));
                free.extend(pieces(gap));
            }
        }
        let watched = |(run, frames): &(usize, Range<usize>)| {
            let first = framed.runs[*run].frames.start;
            layout.describe(passages[*run].rows, frames.clone(), |frame| framed.frames.row(first + frame))
        };
        let (mut marked, mut rows) = (Vec::new(), Vec::new());
        for (class, pieces) in by_class.iter().enumerate().filter(|(_, pieces)| !pieces.is_empty()) {
            let pieces = some(pieces, MARKED / census.classes());
            let rows_of =
                |(run, frames): &(usize, Range<usize>)| layout.rows_of(passages[*run].rows, frames.clone());
            let levels = pieces.iter().map(|piece| layout.levels(&[rows_of(piece)], ROWS_A_PIECE));
            let modes = modes::number(class, levels, modes::APART);
            marked.extend(modes.iter().copied().zip(pieces.iter().map(watched)));
            for mode in BTreeSet::from_iter(&modes) {
                let runs = modes.iter().zip(&pieces).filter(|own| own.0 == mode).map(|own| rows_of(own.1));
                rows.push((
                    *mode,
                    layout.levels(&Vec::from_iter(runs), (ROWS[0] / census.classes()).max(ROWS[1])),
                ));
            }
        }
        let training = Training {
            features: &features,
            marked: &marked,
            unlabelled: &Vec::from_iter(some(&free, UNLABELLED).iter().map(watched)),
            overlap: scales.pooled(),
            bout: Some(scales.bout() as usize),
        };
        let norms = Norms::with_detail(config, training, Detail { views: &views, rows: &rows })?;
        Some(Self { layout, slow, norms })
    }

    /// Takes rows up to the end of a hop at most, and with the last of them, the engine's `frame`.
    pub(super) fn push(
        &self,
        novelty_cursor: &mut NoveltyCursor,
        detector: &mut Detector,
        rows: Rows<'_>,
        frame: Option<&[f32]>,
    ) {
        self.layout.add(novelty_cursor, rows);
        frame
            .into_iter()
            .for_each(|frame| detector.push(&self.norms, self.layout.close_hop(novelty_cursor, frame)));
    }

    /// The frames that it would watch in a run of rows, given the engine's. A short run cannot warm the slow
    /// octaves, so those are zero.
    pub(super) fn watched(&self, run: Rows<'_>, frames: &Matrix) -> Matrix {
        let mut watched = self.layout.describe(run, 0..frames.len(), |frame| frames.row(frame));
        watched.rows_mut().for_each(|frame| frame[self.slow.clone()].fill(0.0));
        watched
    }

    /// A finding for each frame of some finished passages.
    pub(super) fn judge(&self, passages: &[Passage<'_>], framed: &Framed) -> Vec<Finding> {
        let judge = |(passage, Run { frames, .. }): (&Passage<'_>, &Run)| {
            let watched = self
                .layout
                .describe(passage.rows, 0..frames.len(), |at| framed.frames.row(frames.start + at));
            Detector::offline(&self.norms, &watched)
        };
        passages.iter().zip(&framed.runs).flat_map(judge).collect()
    }
}

impl Layout {
    /// The rows of a run that some frames describe. A live frame ends with the row at which a finished one starts.
    fn rows_of<'a>(&self, run: Rows<'a>, frames: Range<usize>) -> Rows<'a> {
        let late = if self.scales.causality == Causality::Live { self.scales.hop - 1 } else { 0 };
        let [start, end] =
            [frames.start, frames.end].map(|frame| (frame * self.scales.hop).saturating_sub(late));
        run.slice(start.min(run.len)..end.min(run.len))
    }

    /// Some frames of a run, given the engine's.
    fn describe<'a>(
        &self,
        run: Rows<'_>,
        frames: Range<usize>,
        engine: impl Fn(usize) -> &'a [f32],
    ) -> Matrix {
        let width = 2 * self.columns.len() + self.spans.iter().map(Range::len).sum::<usize>();
        let (mut watched, mut novelty_cursor) =
            (Matrix::with_capacity(frames.len(), width), NoveltyCursor::default());
        for frame in frames.start.saturating_sub(1)..frames.end {
            self.add(&mut novelty_cursor, self.rows_of(run, frame..frame + 1));
            let own = self.close_hop(&mut novelty_cursor, engine(frame));
            watched.values.extend(if frames.contains(&frame) { own } else { &[] });
        }
        watched
    }

    /// The levels of up to `most` rows, spread evenly. A missing value is taken to be the last that was not.
    fn levels(&self, runs: &[Rows<'_>], most: usize) -> Matrix {
        let mut levels = Matrix::with_capacity(most, self.columns.len());
        rows_at(runs, most).for_each(|(run, row)| self.columns.standardise(run.row(row), &mut levels.values));
        let first = |column| levels.rows().map(|row| row[column]).find(|value: &f32| !value.is_nan());
        let mut last = Vec::from_iter((0..levels.width).map(|column| first(column).unwrap_or(0.0)));
        for (value, column) in levels.values.iter_mut().zip((0..last.len()).cycle()) {
            last[column] = if value.is_nan() { last[column] } else { *value };
            *value = last[column];
        }
        levels
    }

    fn add(&self, NoveltyCursor { standardised, sums, .. }: &mut NoveltyCursor, rows: Rows<'_>) {
        standardised.clear();
        self.columns.standardise(rows, standardised);
        sums.resize(self.columns.len(), [f32::NAN, 0.0, 0.0, 0.0]);
        for row in standardised.chunks_exact(sums.len()) {
            for ([last, sum, squares, count], &value) in
                sums.iter_mut().zip(row).filter(|(_, own)| !own.is_nan())
            {
                let step = if last.is_nan() { 1.0 } else { value - *last };
                (*last, *sum, *squares, *count) = (value, *sum + value, *squares + step * step, *count + 1.0);
            }
        }
    }

    /// A column that had no value keeps its last features.
    fn close_hop<'a>(
        &self,
        NoveltyCursor { sums, frame, .. }: &'a mut NoveltyCursor,
        engine: &[f32],
    ) -> &'a [f32] {
        frame.resize(2 * sums.len(), 0.0);
        let (levels, powers) = frame.split_at_mut(sums.len());
        for (([last, sum, squares, count], level), power) in sums.iter_mut().zip(levels).zip(powers) {
            if *count > 0.0 {
                // A constant column stays exactly so.
                *level = if *squares == 0.0 { *last } else { *sum / *count };
                *power = ln(*squares / *count + SILENCE);
            }
            (*sum, *squares, *count) = (0.0, 0.0, 0.0);
        }
        self.spans.iter().for_each(|span| frame.extend(&engine[span.clone()]));
        frame
    }
}

/// A mark's frames, without those whose textures reach past it, if it is long enough to spare them.
fn unmixed(frames: Range<usize>, scales: TimeScales) -> Range<usize> {
    let pooled = if frames.len() > 3 * scales.pooled() { scales.pooled() } else { 0 };
    let [before, after] = if scales.causality == Causality::Live { [pooled, 0] } else { [pooled / 2; 2] };
    frames.start + before..frames.end - after
}

/// The unmarked frames of a run.
fn gaps<'a>(run: &Run, is_marked: &'a [bool]) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let spells = is_marked[run.frames.clone()].chunk_by(|a, b| a == b).scan(0, |end, own| {
        *end += own.len();
        Some((own[0], *end - own.len()..*end))
    });
    spells.filter_map(|(is_marked, frames)| (!is_marked).then_some(frames))
}

/// The parts of a gap that lie beside a mark, which stand for a background that has no marks.
fn borders(
    gap: &Range<usize>,
    frames: usize,
    scales: TimeScales,
) -> impl Iterator<Item = Range<usize>> + use<> {
    let (length, ringing) =
        (2 * scales.bout() as usize, scales.pooled() + 2 * scales.receptive_field().div_ceil(scales.hop));
    let (start, end) = (gap.start + ringing, gap.end.saturating_sub(scales.pooled()));
    let after = start..if gap.start > 0 { end.min(start + length) } else { start };
    let before = if gap.end < frames { end.saturating_sub(length).max(after.end) } else { end }..end;
    [after, before].into_iter().filter(|side| !side.is_empty())
}

/// Pieces with about `most` frames in all, spread evenly.
fn some(pieces: &[(usize, Range<usize>)], most: usize) -> Vec<(usize, Range<usize>)> {
    let frames = pieces.iter().map(|(_, frames)| frames.len()).sum::<usize>().max(1);
    evenly(pieces.len(), (pieces.len() * most).div_ceil(frames).max(1)).map(|at| pieces[at].clone()).collect()
}
