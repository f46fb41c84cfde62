//! A bounded sample of the frames, at the time scale that shows states best.

use std::ops::{Range, RangeInclusive};

use crate::frames::{Causality, Framer, Part, Role, TimeScales};
use crate::kernel::spread;
use crate::labels::{Census, Mark, Passage};
use crate::matrix::{Matrix, evenly};
use crate::rows::medium::Medium;

/// The hops that are tried are the powers of two in this range, and for sound no shorter than so many seconds.
const HOPS: [usize; 2] = [4, 1 << 14];
const SOUND_HOP: f64 = 0.002;
/// A typical mark lasts this many frames at least.
const FRAMES_A_MARK: usize = 4;
/// The most frames by which a scale is judged, and from which the states are learned.
const TRIED: usize = 2048;
const STUDIED: usize = 8192;
/// A longer recording is sampled so many frames at a time, each with this many more for the filters to settle.
const EXCERPT: usize = 96;
const SETTLING: usize = 8;
/// Frames this far apart share no rows.
pub(super) const APART: usize = 4;
/// Persistence is the mean correlation at these lags. They are consecutive, so that no period can feign it.
const LAGS: RangeInclusive<usize> = APART..=12;
/// The finest scale needs so many pairs of frames at the longest lag, and any other the second number.
const FEWEST_PAIRS: [usize; 2] = [12, 48];
/// Persistence is weighed by this power of the hop, since any smooth signal persists over a few rows.
const COARSENESS: f32 = 0.2;
/// It is first lessened by this over the root of the number of frames, since a few may persist by chance.
const CAUTION: f32 = 0.5;
/// The framer chooses the columns that tell classes apart. So many equal parts of the rows stand in for those.
const PARTS: usize = 16;

pub(super) struct Survey {
    pub(super) framer: Framer,
    pub(super) frames: Matrix,
    /// Consecutive frames of one series.
    pub(super) runs: Vec<Range<usize>>,
    /// The series of each frame.
    series: Vec<usize>,
}

impl Survey {
    /// There is none if the series are too short to show any change.
    pub(super) fn best(
        all: &[Passage<'_>],
        census: &Census,
        medium: &Medium,
        threads: usize,
    ) -> Option<Self> {
        let marked = TimeScales::of(all, census, medium.sound, Causality::Finished);
        let finest = medium.sound.map_or(0, |rate| (rate * SOUND_HOP) as usize).clamp(HOPS[0], HOPS[1]);
        let finest = finest.next_power_of_two();
        let coarsest = if marked.has_only_instants { HOPS[1] } else { marked.typical / FRAMES_A_MARK };
        let has_pairs = |hop: usize| {
            let pairs = all.iter().map(|series| (series.rows.len / hop).saturating_sub(*LAGS.end()));
            pairs.sum::<usize>() >= FEWEST_PAIRS[usize::from(hop > finest)]
        };
        let hops = std::iter::successors(Some(finest), |hop| Some(2 * hop))
            .take_while(|&hop| hop <= coarsest.clamp(finest, HOPS[1]) && has_pairs(hop));
        let parts = in_parts(all);
        let survey = |hop, most| Self::new(Framer::new(TimeScales::unmarked(hop), medium, &parts), all, most);
        let mut trials = Vec::from_iter(hops.map(|hop| (hop, 0.0)));
        spread(threads, trials.iter_mut(), |(hop, merit)| {
            *merit = survey(*hop, TRIED).persistence() * (*hop as f32).powf(COARSENESS);
        });
        trials.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(hop, _)| survey(hop, STUDIED))
    }

    fn new(framer: Framer, all: &[Passage<'_>], most: usize) -> Self {
        let hop = framer.scales.hop;
        let frames: usize = all.iter().map(|series| series.rows.len.div_ceil(hop)).sum();
        let size = hop * if frames <= most { most } else { EXCERPT };
        let mut excerpts = Vec::new();
        for series in all {
            let starts = series.span().step_by(size);
            excerpts.extend(starts.map(|start| (series, start..series.rows.len.min(start + size))));
        }
        let count = (excerpts.len() * most).div_ceil(frames);
        let frames = Matrix::with_capacity(frames.min(most), framer.width());
        let mut survey = Self { framer, frames, runs: Vec::new(), series: Vec::new() };
        for (series, rows) in evenly(excerpts.len(), count).map(|at| excerpts[at].clone()) {
            let (frames, own) = frames_of(&survey.framer, series, rows, SETTLING);
            survey.runs.push(survey.frames.len()..survey.frames.len() + own.len());
            survey.series.extend(own.clone().map(|_| series.series));
            survey.frames.values.extend(&frames.values[own.start * frames.width..own.end * frames.width]);
        }
        survey
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = &Part> {
        self.framer.parts.iter().filter(|part| part.role == Role::Texture)
    }

    /// The frames of each series that has any.
    pub(super) fn by_series(&self) -> impl Iterator<Item = Matrix> {
        let mut frames = self.frames.rows();
        let series = self.series.chunk_by(|a, b| a == b);
        series.map(move |own| Matrix::of_rows(frames.by_ref().take(own.len()), self.frames.width))
    }

    /// The pairs of frames that are so far apart in one run.
    pub(super) fn pairs(&self, lag: usize) -> impl Iterator<Item = (&[f32], &[f32])> {
        let firsts = self.runs.iter().flat_map(move |run| run.start..run.end.saturating_sub(lag));
        firsts.map(move |frame| (self.frames.row(frame), self.frames.row(frame + lag)))
    }

    /// The share of the textures' variance within a series that lasts. At too fine a scale noise hides the states, and at too
    /// coarse a one they are over too soon. Nothing is fitted, so scales with few frames are not flattered.
    fn persistence(&self) -> f32 {
        let (mut steps, mut count) = (vec![0.0; self.frames.width], 0.0);
        for (a, b) in LAGS.flat_map(|lag| self.pairs(lag)) {
            steps.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += (a - b) * (a - b));
            count += 2.0;
        }
        let (frames, mut variances) = (self.frames.len() as f32, vec![0.0; self.frames.width]);
        for own in self.by_series() {
            let share = own.len() as f32 / frames;
            variances
                .iter_mut()
                .zip(own.moments().1)
                .for_each(|(sum, deviation)| *sum += share * deviation.powi(2));
        }
        let of_part = |part: &Part| {
            let lasting =
                |at: usize| (variances[at] - steps[at] / count) / (variances[at] + part.resolution + 1e-6);
            part.span.clone().map(lasting).sum::<f32>() / part.span.len() as f32
        };
        let lasting = self.textures().map(of_part).sum::<f32>() / self.textures().count() as f32;
        if count > 0.0 { lasting - CAUTION / frames.sqrt() } else { -1.0 }
    }
}

/// The frames of some rows and of a `margin` of frames around them, and which are the rows' own.
pub(super) fn frames_of(
    framer: &Framer,
    series: &Passage<'_>,
    rows: Range<usize>,
    margin: usize,
) -> (Matrix, Range<usize>) {
    let hop = framer.scales.hop;
    let (first, mut frames) =
        (rows.start.saturating_sub(margin * hop), Matrix::with_capacity(0, framer.width()));
    framer.describe(series.rows_of(&(first..rows.end + margin * hop)), &mut frames);
    (frames, (rows.start - first) / hop..(rows.end - first).div_ceil(hop))
}

/// The series, with each of [`PARTS`] of all their rows marked as a class, in place of their own marks.
fn in_parts<'a>(all: &[Passage<'a>]) -> Vec<Passage<'a>> {
    let size = all.iter().map(|series| series.rows.len).sum::<usize>().div_ceil(PARTS);
    let mut before = 0;
    let parted = |series: &Passage<'a>| {
        let (first, end) = (before, before + series.rows.len);
        let mark = |class: usize| Mark {
            rows: (class * size).max(first) - first..end.min((class + 1) * size) - first,
            class,
        };
        before = end;
        Passage { marks: (first / size..end.div_ceil(size)).map(mark).collect(), ..*series }
    };
    all.iter().map(parted).collect()
}
