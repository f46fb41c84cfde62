//! How far the powers and patterns of a stretch are from each class's.

use super::view::{Noise, View};
use super::{Measure, Training, pick, sample};
use crate::kernel::{LANES, exp, ln, squared_distance, vectorised};
use crate::matrix::{Matrix, evenly, largest, quantile};
use crate::verdicts::{Reason, Shift};

/// The most frames behind each estimate.
const SAMPLES: usize = 256;
/// Keeps the logarithm of a squared distance from running off near zero.
const OFFSET: f32 = 0.01;
/// A class that comes in bursts has lulls. They may be this many deviations of its loudness deep,
/// and in any case no deeper than the second.
const LULL: [f32; 2] = [7.0, 4.0];
/// The weight of a band that has fallen, against one that has risen.
const OF_FALLS: f32 = 0.3;

#[derive(Debug)]
struct Class {
    white: Vec<f32>,
    /// For each power: its mean, the reciprocal of that as an amplitude, and of its deviation.
    powers: Vec<f32>,
    per_amplitude: Vec<f32>,
    per_deviation: Vec<f32>,
    /// The mean of its powers, and that's deviation from frame to frame.
    loudness: f32,
    burstiness: f32,
}

#[derive(Debug)]
pub(super) struct Textures {
    /// The frames that a running mean spans.
    pub(super) span: f32,
    views: Vec<View>,
    /// The places of the powers, and their columns.
    powers: Vec<usize>,
    columns: Vec<Option<usize>>,
    /// How many of the first powers are in no view. Each is that of a whole column.
    whole: usize,
    classes: Vec<Class>,
    /// The mean of all frames, marked or not, whitened.
    centre: Vec<f32>,
}

/// How a stretch stands to the classes. A distance is the mean over the views of the log of its square.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    /// From each class.
    pub(super) distances: Vec<f32>,
    pub(super) nearest: usize,
    /// How much less the least would be, if each view could choose its own class.
    pub(super) discord: f32,
    /// From the mean of all frames.
    pub(super) from_centre: f32,
    /// How much quieter it is than the nearest class, as far as that may be a lull.
    pub(super) lull: f32,
    /// The log of a squared distance that is led by the few bands that have changed most.
    pub(super) surge: f32,
    /// The most deviations by which the power of a whole column has changed.
    pub(super) swell: f32,
    powers: Vec<f32>,
    amplitudes: Vec<f32>,
}

impl Standing {
    pub(super) fn distance(&self) -> f32 {
        self.distances[self.nearest]
    }

    /// How much farther the next class is, if there is one.
    pub(super) fn lead(&self) -> Option<f32> {
        let others = self.distances.iter().enumerate().filter(|&(class, _)| class != self.nearest);
        others.map(|(_, distance)| distance - self.distance()).reduce(f32::min)
    }
}

impl Textures {
    /// `marks` has each class's, and `means` their means. `views` has the places of each, and its say.
    pub(super) fn new(
        training: Training<'_>,
        marks: &[Vec<&Matrix>],
        means: &Matrix,
        views: &[(Vec<usize>, f32)],
        span: f32,
    ) -> Self {
        let runs = Vec::from_iter(marks.iter().flatten().copied().chain(training.unlabelled));
        let (middle, room) = (means.mean(), (SAMPLES / marks.len()).max(2));
        let samples = marks.iter().map(|own| sample(own, room)).zip(means.rows());
        let samples = samples.filter(|(frames, _)| frames.len() > 1);
        let noise = Noise {
            marks: samples
                .flat_map(|(frames, mean)| frames.into_iter().map(move |own| (own, mean)))
                .collect(),
            steps: pairs(&runs, (2.0 * span / 3.0).round() as usize, SAMPLES * 5 / 4),
            classes: means.rows().map(|mean| (mean, &middle[..])).collect(),
            overlap: training.overlap,
        };
        let total = views.iter().map(|(_, say)| say).sum::<f32>();
        let powers = training.features.iter().enumerate().filter(|(_, own)| own.measure == Measure::Power);
        let (powers, columns): (Vec<_>, _) = powers.map(|(place, feature)| (place, feature.column)).unzip();
        let is_unseen = |place: &&usize| views.iter().all(|(places, _)| !places.contains(place));
        let mut textures = Self {
            span,
            whole: powers.iter().take_while(is_unseen).count(),
            views: views.iter().map(|(places, say)| View::new(places.clone(), say / total, &noise)).collect(),
            powers,
            columns,
            classes: Vec::new(),
            centre: Vec::new(),
        };
        // The median of a normal variable's squared steps is 0.91 of its variance.
        let stepped = |&place: &usize| {
            quantile(noise.steps.iter().map(|(a, b)| (a[place] - b[place]).powi(2)).collect(), 0.5) / 0.91
        };
        let stepped = Vec::from_iter(textures.powers.iter().map(stepped));
        let classes = marks.iter().zip(means.rows());
        textures.classes = classes.map(|(own, mean)| textures.class(own, mean, &stepped)).collect();
        let all = Matrix::of_rows(sample(&runs, 4 * SAMPLES).into_iter(), means.width);
        textures.centre = textures.whitened(&all.mean());
        textures
    }

    fn class(&self, marks: &[&Matrix], mean: &[f32], stepped: &[f32]) -> Class {
        let frames = sample(marks, SAMPLES).into_iter().flat_map(|frame| pick(frame, &self.powers));
        let frames = Matrix::of(frames.collect(), self.powers.len());
        let loudness = Matrix::of(frames.rows().map(mean_of).collect(), 1).moments();
        // A few frames may agree by chance, so the steps have the more say.
        let share = 0.5 * frames.len() as f32 / (frames.len() as f32 + 4.0);
        let (powers, deviations) = frames.moments();
        let variances =
            deviations.iter().zip(stepped).map(|(own, stepped)| stepped + share * (own * own - stepped));
        Class {
            white: self.whitened(mean),
            per_amplitude: powers.iter().map(|power| exp(-0.5 * power)).collect(),
            per_deviation: variances.map(|variance| (variance + 1e-3).sqrt().recip()).collect(),
            powers,
            loudness: loudness.0[0],
            burstiness: loudness.1[0],
        }
    }

    /// The deviation of a distance, if all the features were independent.
    pub(super) fn chance(&self) -> f32 {
        (2.0 / self.views.iter().map(|view| view.places.len()).sum::<usize>() as f32).sqrt()
    }

    pub(super) fn views(&self) -> usize {
        self.views.len()
    }

    pub(super) fn whiten(&self, frame: &[f32], scratch: &mut Vec<f32>, out: &mut Vec<f32>) {
        out.clear();
        for view in &self.views {
            let start = out.len();
            out.resize(start + view.width(), 0.0);
            view.whiten(frame, scratch, &mut out[start..]);
        }
    }

    fn whitened(&self, frame: &[f32]) -> Vec<f32> {
        let mut white = Vec::new();
        self.whiten(frame, &mut Vec::new(), &mut white);
        white
    }

    /// Measures a stretch by its `mean`, as it is and whitened.
    pub(super) fn measure(&self, mean: &[f32], white: &[f32], standing: &mut Standing) {
        let Standing { distances, powers, amplitudes, .. } = standing;
        *distances = vec![0.0; self.classes.len()];
        powers.clear();
        powers.extend(pick(mean, &self.powers));
        amplitudes.resize(powers.len(), 0.0);
        let (loudness, mut start, mut by_view, mut from_centre) = (mean_of(powers), 0, 0.0, 0.0);
        let surge = vectorised(
            #[inline(always)]
            || {
                for view in &self.views {
                    let span = start..start + view.width();
                    let from = |other: &[f32]| {
                        view.say * ln(OFFSET + squared_distance(&white[span.clone()], &other[span.clone()]))
                    };
                    let mut least = f32::MAX;
                    for (distance, class) in distances.iter_mut().zip(&self.classes) {
                        let own = from(&class.white);
                        (*distance, least) = (*distance + own, least.min(own));
                    }
                    (by_view, from_centre, start) =
                        (by_view + least, from_centre + from(&self.centre), span.end);
                }
                amplitudes
                    .iter_mut()
                    .zip(&*powers)
                    .for_each(|(amplitude, power)| *amplitude = exp(0.5 * power));
                let mut least = f32::MAX;
                for class in &self.classes {
                    least = least.min(class.surge(powers, amplitudes, class.lull(loudness)));
                }
                least
            },
        );
        let swells =
            self.classes.iter().map(|class| class.swell(&powers[..self.whole], class.lull(loudness)));
        standing.swell = swells.fold(f32::MAX, f32::min);
        standing.nearest = largest(&Vec::from_iter(distances.iter().map(|distance| -distance)));
        standing.discord = standing.distance() - by_view;
        standing.lull = self.classes[standing.nearest].lull(loudness);
        (standing.from_centre, standing.surge) = (from_centre, surge);
    }

    /// For each column, how a stretch's mean powers differ from a class's, by the deviations of the band that differs most.
    pub(super) fn reasons(&self, mean: &[f32], class: usize) -> impl Iterator<Item = Reason> {
        let Class { powers, per_deviation, .. } = &self.classes[class];
        // The squared deviations of the amplitudes that rose and of those that fell, and the most of a power.
        let mut sums = vec![[0.0_f32; 3]; self.columns.iter().flatten().max().map_or(0, |last| last + 1)];
        for (band, power) in pick(mean, &self.powers).enumerate() {
            let Some(column) = self.columns[band] else { continue };
            let (change, sums) = (power - powers[band], &mut sums[column]);
            sums[usize::from(change < 0.0)] +=
                ((exp(0.5 * change) - 1.0) * per_deviation[band]).min(1e9).powi(2);
            sums[2] = sums[2].max(change.abs() * per_deviation[band]);
        }
        sums.into_iter().enumerate().map(|(column, [above, below, most])| {
            let shift = match (above > 2.0 * below, below > 2.0 * above) {
                (true, _) => Shift::VariesMore,
                (_, true) => Shift::VariesLess,
                _ => Shift::OtherPattern,
            };
            Reason { column, shift, deviations: f64::from(most).max(f64::EPSILON) }
        })
    }
}

impl Class {
    fn lull(&self, loudness: f32) -> f32 {
        (self.loudness - loudness).min(LULL[0] * self.burstiness).clamp(0.0, LULL[1])
    }

    fn swell(&self, powers: &[f32], lull: f32) -> f32 {
        let changes =
            powers.iter().zip(&self.powers).map(|(power, usual)| (power - usual).max(usual - power - lull));
        changes
            .zip(&self.per_deviation)
            .map(|(change, per_deviation)| change * per_deviation)
            .fold(0.0, f32::max)
    }

    /// A rise counts by its amplitude and a fall by its logarithm, so that neither a new noise nor silence is small.
    #[inline(always)]
    fn surge(&self, powers: &[f32], amplitudes: &[f32], lull: f32) -> f32 {
        let mut sums = [0.0; LANES];
        for start in (0..powers.len()).step_by(LANES) {
            let rises = amplitudes[start..].iter().zip(&self.per_amplitude[start..]);
            let falls = powers[start..].iter().zip(&self.powers[start..]);
            let bands = rises.zip(falls).zip(&self.per_deviation[start..]);
            for (sum, (((amplitude, per_usual), (power, usual)), per_deviation)) in sums.iter_mut().zip(bands)
            {
                let change =
                    (2.0 * (amplitude * per_usual - 1.0)).max(OF_FALLS * (usual - power - lull)).max(0.0);
                *sum += (change * per_deviation).min(1e6).powi(4);
            }
        }
        0.5 * ln(sums.iter().sum::<f32>() / powers.len() as f32 + 1e-4)
    }
}

fn mean_of(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

/// Up to `most` pairs of frames that are `lag` apart, spread evenly through some runs.
fn pairs<'a>(runs: &[&'a Matrix], lag: usize, most: usize) -> Vec<(&'a [f32], &'a [f32])> {
    let all = Vec::from_iter(runs.iter().flat_map(|run| run.rows().zip(run.rows().skip(lag))));
    evenly(all.len(), most).map(|at| all[at]).collect()
}
