//! A shrunken linear discriminant with heavy tails. The unlabelled frames give part of its scatter.

use super::cloud::squares;
use super::samples::some;
use super::{Point, Sample, Source, soften};
use crate::kernel::{LANES, Lanes, ln, with_sixteen};
use crate::matrix::{Cholesky, Matrix, Projection, add_scaled, add_to_diagonal, largest};

/// The most marked frames behind the scatter, and the most others, which count for this share.
const ROWS: [usize; 2] = [600, 400];
const OF_SPREAD: f32 = 0.15;
/// The most frames that show the scatter among the discriminants, and its shrinkage.
const PLACED: usize = 1000;
const SHRINKAGE: f32 = 0.3;
/// Student's degrees of freedom, and the most dimensions that count toward the tails' steepness.
const FREEDOM: f32 = 4.0;
const STEEPEST: usize = 12;
/// The most centres. Its cost grows with their square.
const MOST_CENTRES: usize = 5 * LANES;

#[derive(Debug)]
pub(crate) struct Discriminant {
    has_phases: bool,
    projection: Projection,
    /// The label or the class of each centre.
    labels: Vec<usize>,
    /// For each sixteen centres, a coordinate at a time.
    centres: Vec<Vec<Lanes>>,
}

impl Discriminant {
    /// One with a centre for each class, and one with a centre for each phase, unless those are too many.
    pub(crate) fn pair(contexts: &Matrix, samples: &[Sample], ridge: f32) -> [Option<Self>; 2] {
        let of_classes = Centres::new(contexts, samples, |sample| sample.class);
        if of_classes.labels.len() > MOST_CENTRES {
            return [None, None];
        }
        let of_phases = Centres::new(contexts, samples, Sample::label);
        // One scatter serves both, with each frame taken from between its class's centre and its phase's.
        let (marked, others) = (some(samples, ROWS[0]), contexts.sample(ROWS[1]));
        let rows = marked.len() + others.len();
        let per_weight = rows as f32 / marked.clone().map(|sample| sample.weight).sum::<f32>();
        let mut table = Matrix::zeros(rows, contexts.width);
        for (row, sample) in table.rows_mut().zip(marked.clone()) {
            let root = (sample.weight * per_weight).sqrt();
            add_scaled(row, root, contexts.row(sample.frame));
            add_scaled(row, -0.5 * root, of_classes.of(sample.class));
            add_scaled(row, -0.5 * root, of_phases.of(sample.label()));
        }
        let root = (OF_SPREAD * rows as f32 / others.len() as f32).sqrt();
        add_scaled(&mut table.values[marked.len() * contexts.width..], root, &others.values);
        let mut scatter = table.scatter();
        add_to_diagonal(&mut scatter, contexts.width, ridge);
        let (factor, placed) = (Cholesky::of_square(&scatter, contexts.width), contexts.sample(PLACED));
        [(of_classes, false), (of_phases, true)].map(|(centres, has_phases)| {
            (centres.labels.len() <= MOST_CENTRES).then(|| Self::new(centres, has_phases, &factor, &placed))
        })
    }

    fn new(Centres { labels, means }: Centres, has_phases: bool, factor: &Cholesky, placed: &Matrix) -> Self {
        let mut offsets = means.clone();
        offsets.centre();
        let discriminants = offsets.in_double(|rows| factor.solve(rows));

        // The marks lie closer to their centres than other frames do, so those set the distances' scale.
        let (mut residuals, centres) = (placed.products(&discriminants), means.products(&discriminants));
        let width = residuals.width;
        for residual in residuals.rows_mut() {
            let closeness =
                |centre: &[f32]| -centre.iter().zip(&*residual).map(|(a, b)| (a - b) * (a - b)).sum::<f32>();
            let nearest = largest(&Vec::from_iter(centres.rows().map(closeness)));
            add_scaled(residual, -1.0, centres.row(nearest));
        }
        let mut scatter = residuals.scatter();
        let usual = scatter.iter().step_by(width + 1).sum::<f32>() / labels.len() as f32;
        add_to_diagonal(&mut scatter, width, SHRINKAGE * usual + 1e-9);
        let factor = Cholesky::of_square(&scatter, width);
        let weights = discriminants.transposed().in_double(|rows| factor.whiten(rows));
        let mut centres = Projection::onto(&means.times(&weights)).0;
        // Distances take the coordinates in pairs.
        centres.iter_mut().for_each(|block| block.resize(width.next_multiple_of(2), [0.0; LANES]));
        Self { has_phases, centres, projection: Projection::onto(&weights.transposed()), labels }
    }
}

/// The weighted mean of each label that has samples.
struct Centres {
    labels: Vec<usize>,
    means: Matrix,
}

impl Centres {
    fn new(contexts: &Matrix, samples: &[Sample], label: impl Fn(&Sample) -> usize) -> Self {
        let mut samples: Vec<_> = samples.iter().collect();
        samples.sort_by_cached_key(|sample| label(sample));
        let groups: Vec<_> = samples.chunk_by(|a, b| label(a) == label(b)).collect();
        let mut means = Matrix::zeros(groups.len(), contexts.width);
        for (mean, group) in means.rows_mut().zip(&groups) {
            let total: f32 = group.iter().map(|sample| sample.weight).sum();
            group
                .iter()
                .for_each(|sample| add_scaled(mean, sample.weight / total, contexts.row(sample.frame)));
        }
        Self { labels: groups.iter().map(|group| label(group[0])).collect(), means }
    }

    fn of(&self, label: usize) -> &[f32] {
        self.means.row(self.labels.partition_point(|&other| other < label))
    }
}

impl Source for Discriminant {
    fn has_phases(&self) -> bool {
        self.has_phases
    }

    fn floor(&self) -> f32 {
        0.1
    }

    fn chances(&self, point: Point<'_>, chances: &mut [f32]) {
        let (mut place, mut logs) = ([0.0; MOST_CENTRES], [0.0; MOST_CENTRES]);
        let power = -(FREEDOM - 1.0 + self.labels.len().min(STEEPEST) as f32) / 2.0;
        with_sixteen!(|simd| {
            self.projection.apply(simd, point.context, &mut place);
            for (block, logs) in self.centres.iter().zip(logs.as_chunks_mut::<LANES>().0) {
                *logs = squares(simd, block, &place);
                logs.iter_mut().for_each(|log| *log = power * ln(1.0 + *log / FREEDOM));
            }
            soften(&mut logs[..self.labels.len()]);
        });
        self.labels.iter().zip(logs).for_each(|(&label, chance)| chances[label] = chance);
    }
}
