//! Tracked body points become their distances and speeds, which are the same in any corner and heading.

use crate::kernel::{LANES, Lanes, Sixteen, with_sixteen};
use crate::matrix::{Matrix, evenly, quantile};
use crate::rows::{Rows, rows_at};

const FEWEST_POINTS: usize = 3;
const MOST_POINTS: usize = 24;
/// The distances between points are mixed into at most so many measures of posture.
const POSTURES: usize = 12;
/// What trackers call their trust in a point.
const LIKELIHOODS: [&str; 7] =
    ["likelihood", "score", "confidence", "conf", "visibility", "probability", "p"];
/// A point is masked where that is under this, or under half of the point's own median.
const UNLIKELY: f32 = 0.5;
/// Words that start the names of vectors which are not places.
const NOT_PLACES: [&str; 18] = [
    "acc", "gyr", "mag", "grav", "rot", "quat", "vel", "speed", "force", "torque", "orient", "euler",
    "angle", "angular", "vib", "imu", "lin", "compass",
];
/// A body's distances vary by less than this, as the deviation of their logarithms.
const MOST_PLIANT: f32 = 0.4;
/// A speed is measured across this many rows.
const STEP: usize = 2;

#[derive(Debug)]
struct Point {
    axes: Vec<usize>,
    /// The column of its likelihood, and the least that is believed.
    likelihood: Option<(usize, f64)>,
}

#[derive(Debug)]
pub(super) struct Pose {
    points: Vec<Point>,
    /// The columns that are no part of a point.
    others: Vec<usize>,
    /// Added to a distance and to a speed before its logarithm is taken: less is the tracker's jitter.
    jitter: [f32; 2],
    /// Each log distance's mean, and its share in each posture.
    means: Vec<f32>,
    postures: Vec<Lanes>,
}

/// A point's place, which is NaN while it is masked.
type Place = [f64; 3];

/// The places in the last rows, oldest first.
pub(super) type Trajectory = Vec<Place>;

impl Pose {
    /// There is one if the names are those of points, such as `nose_x` and `nose_y`.
    pub(super) fn find(names: &[String], runs: &[Rows<'_>]) -> Option<Self> {
        let (mut points, others) = points(names);
        if points.len() < FEWEST_POINTS {
            return None;
        }
        points = keep_evenly(points);
        let sample: Vec<_> = rows_at(runs, 1024).collect();
        for (column, least) in points.iter_mut().filter_map(|point| point.likelihood.as_mut()) {
            let seen = sample.iter().map(|&(run, row)| run.value(row, *column) as f32);
            *least = UNLIKELY.min(quantile(seen.filter(|value| !value.is_nan()).collect(), 0.5) / 2.0).into();
        }
        let mut pose = Self { points, others, jitter: [0.0; 2], means: Vec::new(), postures: Vec::new() };
        let (mut distances, mut speeds) = (Vec::new(), Vec::new());
        for &(run, row) in &sample {
            let [now, then] =
                [row, row.saturating_sub(STEP)].map(|row| Vec::from_iter(pose.places(run, row)));
            distances.extend(pairs(&now));
            speeds.extend(now.iter().zip(&then).map(|(now, then)| distance(now, then)));
        }
        let usual =
            |values: &[f32]| quantile(values.iter().copied().filter(|&value| value > 0.0).collect(), 0.5);
        let spacing = usual(&distances);
        pose.jitter = [0.05 * spacing + 1e-20, 0.1 * usual(&speeds) + 1e-20];
        let logs = distances.into_iter().map(|distance| (distance + pose.jitter[0]).ln());
        let pliancy = pose.learn_postures(Matrix::of(logs.collect(), pose.pairs()));
        // Sensors are named after limbs too. Only points that roam together surely have no use for their own values.
        let places: Vec<_> = sample.iter().flat_map(|&(run, row)| pose.places(run, row).next()).collect();
        let roaming = usual(&Vec::from_iter(
            places.iter().zip(&places[places.len() / 2..]).map(|(a, b)| distance(a, b)),
        ));
        let is_body = roaming > spacing && pliancy < MOST_PLIANT;
        let doubtful = pose.points.iter().filter(|point| !is_body && point.likelihood.is_none());
        pose.others.extend(Vec::from_iter(doubtful.flat_map(|point| &point.axes[..2])));
        Some(pose)
    }

    /// Gives the usual deviation of a log distance.
    fn learn_postures(&mut self, mut logs: Matrix) -> f32 {
        let seen = |pair| {
            Matrix::of(logs.column(pair).into_iter().filter(|log| !log.is_nan()).collect(), 1).moments()
        };
        let (means, factors): (Vec<_>, Vec<_>) =
            (0..logs.width).map(seen).map(|(mean, deviation)| (mean[0], 1.0 / (deviation[0] + 0.01))).unzip();
        for row in logs.rows_mut() {
            for ((log, mean), factor) in row.iter_mut().zip(&means).zip(&factors) {
                *log = if log.is_nan() { 0.0 } else { (*log - mean) * factor };
            }
        }
        let pliancy = 1.0 / quantile(factors.clone(), 0.5);
        let directions = logs.principal_directions().into_iter().zip(factors);
        self.postures = directions.map(|(shares, factor)| shares.map(|share| share * factor)).collect();
        self.means = means;
        pliancy
    }

    fn pairs(&self) -> usize {
        self.points.len() * (self.points.len() - 1) / 2
    }

    fn posture_count(&self) -> usize {
        if self.pairs() <= LANES { self.pairs() } else { POSTURES }
    }

    /// Postures, each point's speed and the body's, the heights of points that have one, and the other columns.
    pub(super) fn width(&self) -> usize {
        let heights = self.points.iter().filter(|point| point.axes.len() == 3).count();
        self.posture_count() + self.points.len() + 1 + heights + self.others.len()
    }

    /// The columns that it reads.
    pub(super) fn columns(&self) -> Vec<usize> {
        let own =
            |point: &Point| [point.axes.clone(), Vec::from_iter(point.likelihood.map(|(column, _)| column))];
        let mut columns: Vec<_> =
            self.points.iter().flat_map(own).flatten().chain(self.others.clone()).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn places(&self, rows: Rows<'_>, row: usize) -> impl Iterator<Item = Place> {
        self.points.iter().map(move |point| match point.likelihood {
            Some((column, least)) if rows.value(row, column) < least => [f64::NAN; 3],
            _ => std::array::from_fn(|axis| {
                point.axes.get(axis).map_or(0.0, |&column| rows.value(row, column))
            }),
        })
    }

    /// Appends each row's measures. Those that need a masked point are missing.
    pub(super) fn measure(&self, rows: Rows<'_>, trajectory: &mut Trajectory, out: &mut Vec<f64>) {
        let (count, mut logs) = (self.points.len(), Vec::new());
        for row in 0..rows.len {
            trajectory.drain(..trajectory.len().saturating_sub(STEP * count));
            trajectory.extend(self.places(rows, row));
            let (then, now) = (&trajectory[..count], &trajectory[trajectory.len() - count..]);
            logs.clear();
            logs.extend(
                pairs(now).zip(&self.means).map(|(distance, mean)| (distance + self.jitter[0]).ln() - mean),
            );
            if logs.iter().any(|log| !log.is_nan()) {
                logs.iter_mut().filter(|log| log.is_nan()).for_each(|log| *log = 0.0);
            }
            let postures = with_sixteen!(|simd| simd.combine(&logs, &self.postures));
            out.extend(postures[..self.posture_count()].iter().copied().map(f64::from));

            let speeds = now.iter().zip(then).map(|(now, then)| distance(now, then));
            out.extend(
                speeds.chain([travel(now, then)]).map(|speed| f64::from((speed + self.jitter[1]).ln())),
            );
            let upright = self.points.iter().zip(now).filter(|(point, _)| point.axes.len() == 3);
            out.extend(upright.map(|(_, place)| place[2]));
            out.extend(self.others.iter().map(|&column| rows.value(row, column)));
        }
    }
}

fn distance(a: &Place, b: &Place) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt() as f32
}

fn pairs(places: &[Place]) -> impl Iterator<Item = f32> {
    places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(move |b| distance(a, b)))
}

/// How far the points that are seen have moved together over the floor.
fn travel(now: &[Place], then: &[Place]) -> f32 {
    let steps = now.iter().zip(then).map(|(now, then)| [now[0] - then[0], now[1] - then[1]]);
    let seen = steps.filter(|[x, y]| !(x + y).is_nan());
    let [x, y, count] = seen.fold([0.0; 3], |[x, y, count], step| [x + step[0], y + step[1], count + 1.0]);
    (x.hypot(y) / count) as f32
}

/// The points that these columns name, and the other columns.
fn points(names: &[String]) -> (Vec<Point>, Vec<usize>) {
    let names: Vec<_> = names.iter().map(|name| in_words(name.trim())).collect();
    let split = names.iter().map(|name| name.rsplit_once(['_', '.', ' ', '-', ':', '/']).unwrap_or_default());
    let columns: indexmap::IndexMap<(&str, &str), usize> = split.zip(0..).collect();
    let is_place = |stem: &str| {
        let mut words = stem.split(|letter: char| !letter.is_alphabetic());
        !words.any(|word| {
            NOT_PLACES.iter().any(|other| word.starts_with(other))
                || word.contains("acc")
                || word.contains("gyr")
        })
    };
    let stems = columns
        .keys()
        .filter(|&&(stem, axis)| axis == "x" && columns.contains_key(&(stem, "y")) && is_place(stem));
    let point = |&(stem, _): &(&str, &str)| {
        let find = |suffix| columns.get(&(stem, suffix)).copied();
        let likelihood = LIKELIHOODS.into_iter().find_map(find).map(|column| (column, 0.0));
        Point { axes: ["x", "y", "z"].into_iter().filter_map(find).collect(), likelihood }
    };
    let (points, mut is_other) = (Vec::from_iter(stems.map(point)), vec![true; names.len()]);
    for Point { axes, likelihood } in &points {
        axes.iter()
            .chain(likelihood.iter().map(|(column, _)| column))
            .for_each(|&column| is_other[column] = false);
    }
    (points, (0..names.len()).filter(|&column| is_other[column]).collect())
}

/// In lower case, with `wristAccelX` as `wrist_accel_x`.
fn in_words(name: &str) -> String {
    let mut words = String::new();
    for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        words.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        words.extend(letter.to_lowercase());
    }
    words
}

fn keep_evenly(points: Vec<Point>) -> Vec<Point> {
    let kept: Vec<_> = evenly(points.len(), MOST_POINTS).collect();
    points.into_iter().enumerate().filter(|(at, _)| kept.contains(at)).map(|(_, point)| point).collect()
}
