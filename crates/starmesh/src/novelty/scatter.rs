//! How the levels vary within a class: in its marks, from step to step, and by wandering.

use std::f64::consts::FRAC_1_SQRT_2;

use super::{pick, sample};
use crate::matrix::{Matrix, quantile};

/// The most marked frames that are measured, of all classes together, and the least room for one class.
const MARKED: [usize; 2] = [1024, 16];
/// Steps make up for marks that have less freedom than the first number. The oldest are taken, up to the
/// second, so that a new state that lasts does not come to set the scale.
const STEPS: [usize; 2] = [96, 128];
/// The steps count as this many residuals in each variance.
const STEPS_AS_RESIDUALS: f64 = 8.0;
/// A step has crossed a change of state if its square is so many times the usual: the first number, and the
/// second divided by the width.
const LEAP: [f32; 2] = [3.0, 20.0];
/// A level wanders if the means of its marks' quarters hold this share of its variance, and more than
/// the second divided by the frames of a class, which chance would give.
const WANDERING: [f64; 2] = [0.12, 25.0];
/// Its path is followed in means of so many frames. It jumps if two steps pass so many deviations of the
/// marks, and as many times their usual size.
const STRIDE: usize = 2;
const JUMP: f32 = 4.0;
/// A trend will go on, so its variance counts this many times, up to so many variances of the marks.
const OF_TREND: [f64; 2] = [100.0, 3000.0];

pub(super) type Point = Vec<f64>;

pub(super) struct Class {
    pub(super) mean: Point,
    pub(super) residuals: Vec<Point>,
}

pub(super) struct Scatter {
    pub(super) classes: Vec<Class>,
    /// Differences between residuals, over the square root of two, which vary as a residual does.
    pub(super) steps: Vec<Point>,
}

impl Scatter {
    /// Of the features at these `places`. Steps are taken between `unlabelled` frames that are `lag` apart.
    pub(super) fn new(places: &[usize], marks: &[Vec<&Matrix>], unlabelled: &[&Matrix], lag: usize) -> Self {
        let point = |frame: &[f32]| Point::from_iter(pick(frame, places).map(f64::from));
        let class = |own: &Vec<&Matrix>| {
            let points =
                Vec::from_iter(sample(own, (MARKED[0] / marks.len()).max(MARKED[1])).into_iter().map(point));
            let mean = mean_of(&points);
            Class { residuals: points.iter().map(|point| difference(point, &mean)).collect(), mean }
        };
        let mut scatter = Self { classes: marks.iter().map(class).collect(), steps: Vec::new() };
        let pairs =
            unlabelled.iter().flat_map(|run| run.rows().zip(run.rows().skip(lag)).step_by(lag.div_ceil(2)));
        let wanted = if scatter.freedom() < STEPS[0] * lag { STEPS[1] } else { 0 };
        let ends = Vec::from_iter(pairs.take(wanted).map(|(a, b)| [a, b].map(point)));
        // Neighbours may be of different classes, which only a scale can tell. Their plain steps give the first.
        scatter.steps = ends.iter().map(|[a, b]| step(a, b)).collect();
        for _ in 0..3 {
            let weights =
                Point::from_iter(scatter.variances().iter().map(|variance| 1.0 / (variance + 1e-30)));
            let size =
                |point: &Point| point.iter().zip(&weights).map(|(a, weight)| a * a * weight).sum::<f64>();
            let residual = |point: &Point| {
                let all = scatter.classes.iter().map(|class| difference(point, &class.mean));
                let nearest = all.map(|own| (size(&own), own)).min_by(|a, b| a.0.total_cmp(&b.0));
                nearest.map_or_else(Point::new, |(_, own)| own)
            };
            let mut steps = Vec::from_iter(ends.iter().map(|[a, b]| step(&residual(a), &residual(b))));
            let usual = quantile(steps.iter().map(|step| size(step) as f32).collect(), 0.5);
            let most = (LEAP[0] + LEAP[1] / places.len() as f32) * usual;
            steps.retain(|step| size(step) as f32 <= most || usual == 0.0);
            scatter.steps = steps;
        }
        scatter
    }

    /// The residuals, less one for each mean that was taken from them.
    pub(super) fn freedom(&self) -> usize {
        self.classes.iter().map(|class| class.residuals.len() - 1).sum()
    }

    /// All that varies as a frame does about its class's mean.
    pub(super) fn samples(&self) -> impl Iterator<Item = &Point> {
        let classes = self.classes.iter().filter(|class| class.residuals.len() > 1);
        classes.flat_map(|class| &class.residuals).chain(&self.steps)
    }

    /// Within the classes, pooled.
    pub(super) fn variances(&self) -> Point {
        let width = self.classes[0].mean.len();
        let marked = squares(self.classes.iter().flat_map(|class| &class.residuals), width);
        let prior = STEPS_AS_RESIDUALS.min(self.steps.len() as f64);
        let variance = |(marked, stepped): (f64, f64)| {
            let stepped = stepped / self.steps.len().max(1) as f64;
            // A few labels may agree by chance, but a class varies at least as much as its steps do.
            ((marked + prior * stepped) / (self.freedom() as f64 + prior).max(1.0)).max(stepped)
        };
        marked.into_iter().zip(squares(&self.steps, width)).map(variance).collect()
    }

    /// The variance that each level is allowed for wandering. One that is steady in its marks has none,
    /// so that it is not followed if it creeps away. Nor does a jump count. So many marked frames may `overlap`.
    pub(super) fn wandering(
        &self,
        places: &[usize],
        unlabelled: &[&Matrix],
        lag: usize,
        overlap: usize,
    ) -> Point {
        let (classes, mut shares) = (self.classes.len() as f64, vec![0.0; places.len()]);
        for Class { residuals, .. } in &self.classes {
            let quarters = Vec::from_iter(residuals.chunks(residuals.len().div_ceil(4)).map(mean_of));
            let both = squares(&quarters, places.len()).into_iter().zip(squares(residuals, places.len()));
            let weight = residuals.len() as f64 / quarters.len() as f64 / classes;
            shares
                .iter_mut()
                .zip(both)
                .for_each(|(share, (slow, all))| *share += weight * slow / (all + 1e-300));
        }
        let least = WANDERING[0].max(WANDERING[1] * classes * overlap as f64 / self.freedom() as f64);
        let allowance = |((&place, share), variance): ((&usize, f64), f64)| {
            let path = (share > least).then(|| path(unlabelled, place, STRIDE * lag, variance));
            let [all, of_trend] = path.map_or([0.0; 2], spread).map(|own| (own - variance).max(0.0));
            (all + OF_TREND[0] * of_trend).min(OF_TREND[1] * variance)
        };
        places.iter().zip(shares).zip(self.variances()).map(allowance).collect()
    }
}

/// A feature's path, with its jumps taken out.
fn path(runs: &[&Matrix], place: usize, stride: usize, variance: f64) -> Point {
    let mut steps = Vec::new();
    for values in runs.iter().map(|run| run.column(place)) {
        let means =
            Vec::from_iter(values.chunks_exact(stride).map(|own| own.iter().sum::<f32>() / stride as f32));
        steps.extend(means.windows(2).map(|pair| pair[1] - pair[0]));
    }
    // A jump may fall in two steps.
    let doubles = Vec::from_iter(steps.windows(2).map(|pair| (pair[0] + pair[1]).abs()));
    let most = JUMP * quantile(doubles.clone(), 0.5).max(variance.sqrt() as f32);
    let is_smooth =
        |&at: &usize| doubles.iter().take(at + 1).skip(at.saturating_sub(1)).all(|&size| size <= most);
    let walk = |level: &mut f64, at: usize| {
        *level += f64::from(steps[at]);
        Some(*level)
    };
    (0..steps.len()).filter(is_smooth).scan(0.0, walk).collect()
}

/// A path's variance, and the part of that which a straight line explains.
fn spread(path: Point) -> [f64; 2] {
    let count = path.len().max(2) as f64;
    let (mean, middle) = (path.iter().sum::<f64>() / count, (count - 1.0) / 2.0);
    let covariance =
        (0..).zip(&path).map(|(at, level)| (f64::from(at) - middle) * (level - mean)).sum::<f64>() / count;
    let variance = path.iter().map(|level| (level - mean).powi(2)).sum::<f64>() / count;
    [variance, 12.0 * covariance * covariance / (count * count - 1.0)]
}

pub(super) fn difference(a: &[f64], b: &[f64]) -> Point {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn step(from: &[f64], to: &[f64]) -> Point {
    from.iter().zip(to).map(|(from, to)| FRAC_1_SQRT_2 * (to - from)).collect()
}

/// Summed from the first point, so that a constant value's mean is exact.
pub(super) fn mean_of(points: &[Point]) -> Point {
    let rise = |value: usize| points.iter().map(|point| point[value] - points[0][value]).sum::<f64>();
    points[0].iter().enumerate().map(|(value, first)| first + rise(value) / points.len() as f64).collect()
}

/// The sum of each value's squares.
pub(super) fn squares<'a>(points: impl IntoIterator<Item = &'a Point>, width: usize) -> Point {
    let mut sums = vec![0.0; width];
    for point in points {
        sums.iter_mut().zip(point).for_each(|(sum, value)| *sum += value * value);
    }
    sums
}
