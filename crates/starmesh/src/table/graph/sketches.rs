//! A short form of each node's centre, laid out so that all are searched in one quick pass.
//!
//! A narrow centre is its own sketch. A wide one is projected on the centres' principal components.

use crate::kernel::{Columns, PointSet, products};
use crate::matrix::{Matrix, add_scaled, subspace_iteration};
use crate::table::scatter::toward;
use crate::table::tuning::tuning;

/// Points up to this many times as wide as a sketch gain nothing by one.
const NARROW: f32 = 2.0;
/// The components are found after these many points, and then at the interval of the last.
const REVIEWS: [u64; 4] = [128, 512, 2048, 8192];
/// They are found from this many differences between centres.
const SAMPLE: usize = 384;

#[derive(Clone, Debug)]
pub(crate) struct Sketches {
    /// Orthonormal directions: none for narrow points, and none until the first review.
    pub(crate) basis: PointSet,
    pub(crate) columns: Columns,
}

fn is_narrow(width: usize) -> bool {
    width as f32 <= NARROW * tuning().sketch_width as f32
}

impl Sketches {
    pub(super) fn new(width: usize) -> Self {
        Self { basis: PointSet::new(width), columns: Columns::new(if is_narrow(width) { width } else { 0 }) }
    }

    pub(crate) fn are_projected(&self) -> bool {
        self.basis.len() > 0
    }

    /// Whether a stored basis may have this many directions.
    pub(crate) fn could_have(&self, directions: usize) -> bool {
        directions == 0 || directions == tuning().sketch_width && !is_narrow(self.basis.width())
    }

    pub(super) fn resize(&mut self, len: usize) {
        self.columns.resize(len);
    }

    /// The sketch of a padded point, which is empty while wide points have no basis.
    pub(super) fn draw(&self, point: &[f32], sketch: &mut Vec<f32>) {
        sketch.clear();
        sketch.extend(&point[..self.columns.width()]);
        if self.are_projected() {
            products(point, &self.basis, sketch);
        }
    }

    pub(crate) fn get(&self, node: usize, sketch: &mut Vec<f32>) {
        sketch.clear();
        sketch.extend(self.columns.point(node));
    }

    pub(crate) fn set(&mut self, node: usize, sketch: &[f32]) {
        self.columns.point_mut(node).zip(sketch).for_each(|(own, value)| *own = *value);
    }

    /// Moves a node's sketch this share of the way to another.
    pub(super) fn shift(&mut self, node: usize, sketch: &[f32], share: f32) {
        self.columns.point_mut(node).zip(sketch).for_each(|(own, value)| *own = toward(*own, *value, share));
    }

    pub(super) fn blend(&mut self, kept: usize, freed: usize, share: f32) {
        self.columns.blend(kept, freed, share);
    }

    pub(super) fn measure(&self, sketch: &[f32], distances: &mut Vec<f32>) {
        self.columns.measure(sketch, distances);
    }

    /// Draws every node's sketch again.
    pub(crate) fn redraw(&mut self, centres: &PointSet) {
        if self.are_projected() {
            self.columns = Columns::new(self.basis.len());
        }
        self.columns.resize(centres.len());
        let mut sketch = Vec::new();
        for node in 0..centres.len() {
            self.draw(centres.padded(node), &mut sketch);
            self.set(node, &sketch);
        }
    }

    /// Improves the basis by subspace iteration, if that is due after this many points.
    pub(super) fn review(&mut self, centres: &PointSet, points: u64) {
        let is_due = REVIEWS.contains(&points) || points.is_multiple_of(REVIEWS[REVIEWS.len() - 1]);
        let size = tuning().sketch_width;
        if !is_due || is_narrow(centres.width()) || centres.len() < 3 * size {
            return;
        }
        let sample = differences(centres);
        let start = |index| if self.are_projected() { self.basis.point(index) } else { sample.row(index) };
        let basis =
            subspace_iteration(Matrix::of_rows((0..size).map(start), sample.width), 1, &|directions| {
                let mut turned = directions.products(&sample).times(&sample);
                // A direction that has died out gets a new start.
                add_scaled(&mut turned.values, 0.01, &sample.values);
                turned
            });
        self.basis.resize(size);
        basis.rows().enumerate().for_each(|(index, row)| self.basis.point_mut(index).copy_from_slice(row));
        self.redraw(centres);
    }
}

fn differences(centres: &PointSet) -> Matrix {
    let (len, count) = (centres.len(), SAMPLE.min(centres.len()));
    let mut sample = Matrix::zeros(count, centres.width());
    for (index, difference) in sample.rows_mut().enumerate() {
        let node = index * len / count;
        difference.copy_from_slice(centres.point(node));
        add_scaled(difference, -1.0, centres.point((node + 1 + index * 7919 % (len - 1)) % len));
    }
    sample.with_unit_rows()
}
