//! Which columns are worth describing, and on what scale.

use crate::matrix::{Matrix, evenly};
use crate::rows::{Rows, Values, rows_at};

/// The most columns that are described.
const MOST: usize = 64;
/// The values that set the columns' scales, and the fewest and most rows that may hold them.
const SCALE_VALUES: usize = 1 << 15;
const SCALE_ROWS: [usize; 2] = [256, 1024];
/// A standardised value grows only as its logarithm past this, so that a spike spoils only its own window.
const FARTHEST: f64 = 1000.0;
/// Order is looked for in this many stretches of this many rows.
const STRETCHES: usize = 32;
pub(super) const STRETCH: usize = 128;
/// In deviations from what independent rows would give.
const PLAIN_ORDER: f32 = 3.5;
const PLAIN_DIFFERENCE: f32 = 4.5;

#[derive(Clone, Copy, Debug)]
struct Column {
    place: usize,
    /// Whether it is the length of the vector whose three axes start there.
    is_length: bool,
    centre: f64,
    factor: f64,
}

/// Some of a row's columns, each with a centre and a scale.
#[derive(Clone, Debug)]
pub(crate) struct Columns(Vec<Column>);

impl Columns {
    /// Every column, measured on these runs of rows, which must not be empty.
    pub(crate) fn all(runs: &[Rows<'_>]) -> Self {
        Self(Column::measured(0..runs[0].width, false, runs))
    }

    /// Adds the length of each vector, such as `ax`, `ay` and `az`, which is the same however its sensor is turned.
    pub(super) fn with_lengths(mut self, names: &[String], runs: &[Rows<'_>]) -> Self {
        let starts: Vec<_> =
            self.places().filter(|&place| are_axes(names.get(place..).unwrap_or_default())).collect();
        if !starts.is_empty() {
            self.0.extend(Column::measured(starts.into_iter(), true, runs));
        }
        self
    }

    /// Leaves out the columns that are only noise, in the runs and in each class's marks, unless all are.
    pub(crate) fn telling(self, runs: &[Rows<'_>], marked: &[(usize, Rows<'_>)]) -> Self {
        fn of<'a>(marks: &[(usize, Rows<'a>)]) -> Vec<Rows<'a>> {
            stretches(&Vec::from_iter(marks.iter().map(|&(_, rows)| rows)))
        }
        let classes: Vec<_> = marked.chunk_by(|a, b| a.0 == b.0).collect();
        let classes: Vec<_> = evenly(classes.len(), MOST).map(|class| of(classes[class])).collect();
        let (anywhere, in_marks) = (stretches(runs), of(marked));
        let tells = |column: &&Column| {
            column.has_order(&in_marks)
                || column.has_order(&anywhere)
                || column.sets_apart(&classes, &anywhere)
        };
        let telling: Vec<_> = self.0.iter().filter(tells).copied().collect();
        if telling.is_empty() { self } else { Self(telling) }
    }

    /// For each column, whether it is more than noise in these stretches.
    pub(super) fn have_order(&self, stretches: &[Rows<'_>]) -> impl Iterator<Item = bool> {
        self.0.iter().map(|column| column.has_order(stretches))
    }

    /// If there are too many, the classes take turns to pick the column that sets them most apart.
    pub(crate) fn fewest(self, marked: &[(usize, Rows<'_>)]) -> Self {
        if self.len() <= MOST {
            return self;
        }
        let classes: Vec<Vec<_>> =
            marked.chunk_by(|a, b| a.0 == b.0).map(|runs| runs.iter().map(|run| run.1).collect()).collect();
        let classes: Vec<_> = evenly(classes.len(), MOST).map(|class| stretches(&classes[class])).collect();
        let contrasts: Vec<Vec<f32>> = self.0.iter().map(|column| column.contrasts(&classes)).collect();
        let mut left: Vec<usize> = (0..self.len()).collect();
        let pick = |class: usize| {
            let best = (0..left.len())
                .max_by(|&a, &b| contrasts[left[a]][class].total_cmp(&contrasts[left[b]][class]));
            Some(self.0[left.remove(best?)])
        };
        let mut picked: Vec<_> = (0..classes.len()).cycle().take(MOST).filter_map(pick).collect();
        picked.sort_by_cached_key(|column| column.place);
        Self(picked)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|column| !column.is_length).map(|column| column.place)
    }

    /// The place in a row of one of them, unless it is a length.
    pub(super) fn place(&self, at: usize) -> Option<usize> {
        self.0.get(at).filter(|column| !column.is_length).map(|column| column.place)
    }

    /// Appends its columns of each row. A missing value stays NaN.
    pub(crate) fn standardise(&self, rows: Rows<'_>, out: &mut Vec<f32>) {
        fn append<T: Copy + Into<f64>>(columns: &[Column], values: &[T], width: usize, out: &mut Vec<f32>) {
            let start = out.len();
            out.resize(start + values.len() / width * columns.len(), 0.0);
            for (row, out) in values.chunks_exact(width).zip(out[start..].chunks_exact_mut(columns.len())) {
                out.iter_mut().zip(columns).for_each(|(out, column)| *out = column.read(column.value(row)));
            }
        }
        match rows.values {
            Values::Double(values) => append(&self.0, values, rows.width, out),
            Values::Single(values) => append(&self.0, values, rows.width, out),
        }
    }
}

/// Whether the first three names differ only in an x, a y and a z.
fn are_axes(names: &[String]) -> bool {
    let Some([x, y, z]) =
        names.first_chunk().map(|names: &[_; 3]| names.each_ref().map(|name| name.to_lowercase()))
    else {
        return false;
    };
    let renamed = |at: usize, axis: &str| [&x[..at], axis, &x[at + 1..]].concat();
    x.match_indices('x').any(|(at, _)| renamed(at, "y") == y && renamed(at, "z") == z)
}

impl Column {
    fn measured(places: impl Iterator<Item = usize>, is_length: bool, runs: &[Rows<'_>]) -> Vec<Self> {
        let (width, mut sample) = (runs[0].width, Vec::new());
        let most = (SCALE_VALUES / width).clamp(SCALE_ROWS[0], SCALE_ROWS[1]);
        rows_at(runs, most).for_each(|(run, row)| run.row(row).append_to(&mut sample));
        let measure = |place| {
            let column = Self { place, is_length, centre: 0.0, factor: 0.0 };
            let values = sample.chunks_exact(width).map(|row| column.value(row));
            column.scaled_by(values.filter(|value| !value.is_nan()).collect())
        };
        places.map(measure).collect()
    }

    /// The scale comes from quantiles, so that a spike does not set it.
    fn scaled_by(self, mut values: Vec<f64>) -> Self {
        let Some(last) = values.len().checked_sub(1) else { return self };
        let mut ranked = |rank: usize| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
        let centre = ranked(last / 2);
        // The centiles from either end, and how many deviations of a normal variable lie between them.
        let mut spreads = [(10, 2.56), (1, 4.65), (0, 4.65)].into_iter().map(|(centile, deviations)| {
            (ranked(last - last * centile / 100) - ranked(last * centile / 100)) / deviations
        });
        // Any change in a column that has been constant is as large as can be.
        let spread = spreads.find(|&spread| spread > 1e-150);
        Self { centre, factor: 1.0 / spread.unwrap_or(1e-12 * centre.abs() + 1e-150), ..self }
    }

    #[inline(always)]
    fn value<T: Copy + Into<f64>>(&self, row: &[T]) -> f64 {
        let length = || row[self.place..][..3].iter().map(|&axis| axis.into().powi(2)).sum::<f64>().sqrt();
        if self.is_length { length() } else { row[self.place].into() }
    }

    #[inline(always)]
    fn read(&self, value: f64) -> f32 {
        let standard = (value - self.centre) * self.factor;
        (if standard.abs() > FARTHEST { drawn_in(standard) } else { standard }) as f32
    }

    /// Its values in these runs, with the far ones drawn in.
    fn tamed(&self, runs: &[Rows<'_>]) -> Vec<f32> {
        let (alone, mut values) = (Columns(vec![*self]), Vec::new());
        runs.iter().for_each(|&rows| alone.standardise(rows, &mut values));
        values.retain(|value| !value.is_nan());
        values.iter_mut().for_each(|value| *value = value.clamp(-2.0, 2.0));
        values
    }

    /// Whether its values, or their sizes, are plainly not independent.
    fn has_order(&self, stretches: &[Rows<'_>]) -> bool {
        let values = self.tamed(stretches);
        dependence(&values) >= PLAIN_ORDER
            || dependence(&Vec::from_iter(values.iter().map(|value| value.abs()))) >= PLAIN_ORDER
    }

    /// Whether its values, or their sizes, plainly differ in some class from those anywhere. A rare event shows only so.
    fn sets_apart(&self, classes: &[Vec<Rows<'_>>], anywhere: &[Rows<'_>]) -> bool {
        let moments = |runs: &[Rows<'_>]| {
            let pairs =
                Matrix::of(self.tamed(runs).into_iter().flat_map(|value| [value, value.abs()]).collect(), 2);
            (pairs.len() as f32, pairs.moments())
        };
        let (count, (usual, deviations)) = moments(anywhere);
        classes.iter().map(|runs| moments(runs)).any(|(own, (means, _))| {
            let error = (1.0 / own + 1.0 / count).sqrt();
            (0..2)
                .any(|at| (means[at] - usual[at]).abs() > PLAIN_DIFFERENCE * error * (deviations[at] + 1e-3))
        })
    }

    /// How far each class is from the nearest other, in this column's mean value, size and step.
    fn contrasts(&self, classes: &[Vec<Rows<'_>>]) -> Vec<f32> {
        let summary = |runs: &Vec<Rows<'_>>| {
            let values = self.tamed(runs);
            let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
            let sums: [f32; 3] = [values.iter().sum(), values.iter().map(|value| value.abs()).sum(), steps];
            sums.map(|sum| sum / values.len().max(1) as f32)
        };
        let summaries: Vec<_> = classes.iter().map(summary).collect();
        let apart = |a: usize, b: usize| (0..3).map(|at| (summaries[a][at] - summaries[b][at]).abs()).sum();
        let all = || 0..classes.len();
        all()
            .map(|own| {
                all().filter(|&other| other != own).map(|other| apart(own, other)).fold(f32::MAX, f32::min)
            })
            .collect()
    }
}

#[cold]
fn drawn_in(standard: f64) -> f64 {
    (FARTHEST * (1.0 + (standard.abs() / FARTHEST).ln())).copysign(standard)
}

pub(super) fn stretches<'a>(runs: &[Rows<'a>]) -> Vec<Rows<'a>> {
    let cut = |&run: &Rows<'a>| {
        (0..run.len).step_by(STRETCH).map(move |at| run.slice(at..run.len.min(at + STRETCH)))
    };
    let all: Vec<_> = runs.iter().flat_map(cut).collect();
    evenly(all.len(), STRETCHES).map(|at| all[at]).collect()
}

/// The largest z-score among a series' first autocorrelations and the variances of its blocks' sums.
fn dependence(values: &[f32]) -> f32 {
    let len = values.len().max(1) as f32;
    let mean = values.iter().sum::<f32>() / len;
    let centred: Vec<f32> = values.iter().map(|value| value - mean).collect();
    let product = |lag: usize| crate::kernel::dot(&centred, centred.get(lag..).unwrap_or_default());
    let variance = product(0) / len;
    if variance < 1e-9 {
        return 0.0;
    }
    let correlation = |lag| product(lag).abs() / variance / len.sqrt();
    let blocks = |size: usize| {
        let freedom = (values.len() / size).checked_sub(1).filter(|&freedom| freedom > 0)? as f32;
        let squares: f32 = centred.chunks_exact(size).map(|block| block.iter().sum::<f32>().powi(2)).sum();
        // Wilson and Hilferty's cube root makes a chi-squared variable nearly normal.
        let (ratio, spread) = (squares / (size as f32 * variance * freedom), 2.0 / (9.0 * freedom));
        Some((ratio.cbrt() - 1.0 + spread) / spread.sqrt())
    };
    [1, 2].map(correlation).into_iter().chain([8, 64].into_iter().filter_map(blocks)).fold(0.0, f32::max)
}
