//! Points stored the way the distance kernel reads them.

use std::ops::Range;

use super::Buffer;
use crate::limits::{MAX_VALUE, are_coordinates};

/// The `f32`s in the widest vector.
const LANES: usize = 16;

/// Points of one width, each padded with zeros to whole vectors.
#[derive(Clone, Debug)]
pub(crate) struct PointSet {
    width: usize,
    stride: usize,
    values: Buffer<f32>,
}

impl Default for PointSet {
    fn default() -> Self {
        Self::new(0)
    }
}

impl PointSet {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, stride: width.max(1).next_multiple_of(LANES), values: Buffer::default() }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() / self.stride
    }

    /// Grows with points at zero, or drops the last ones.
    pub(crate) fn resize(&mut self, len: usize) {
        self.values.resize(len * self.stride);
    }

    /// Makes room for at least `len` points of `width`, for use as scratch. Their values are stale.
    pub(crate) fn recycle(&mut self, width: usize, len: usize) {
        if width != self.width {
            self.values.resize(0);
            (self.width, self.stride) = (width, width.max(1).next_multiple_of(LANES));
        }
        if self.values.len() < len * self.stride {
            self.resize(len);
        }
    }

    #[inline(always)]
    pub(crate) fn point(&self, index: usize) -> &[f32] {
        &self.values[index * self.stride..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn point_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.stride..][..self.width]
    }

    /// A point with its padding, as the distance kernel takes it.
    #[inline(always)]
    pub(crate) fn padded(&self, index: usize) -> &[f32] {
        &self.values[index * self.stride..][..self.stride]
    }

    /// All the padded points, end to end.
    pub(super) fn all_padded(&self) -> &[f32] {
        &self.values
    }

    /// These points, each from `column` on, which must start a whole vector.
    #[inline]
    pub(crate) fn tails(
        &self,
        column: usize,
        slots: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = &[f32]> {
        let (values, stride) = (&self.values[..], self.stride);
        slots.into_iter().map(move |slot| &values[slot * stride + column..])
    }

    /// The padded points of these slots, end to end, and the length of each.
    pub(crate) fn slots_mut(&mut self, slots: Range<usize>) -> (&mut [f32], usize) {
        (&mut self.values[slots.start * self.stride..slots.end * self.stride], self.stride)
    }

    /// The points in these slots, end to end.
    pub(crate) fn save(&self, slots: impl Iterator<Item = usize>) -> Vec<f32> {
        slots.flat_map(|slot| self.point(slot)).copied().collect()
    }

    /// Takes back the `len` points that `save` gave, if that is what they are.
    pub(crate) fn restore(&mut self, values: &[f32], len: usize) -> Option<()> {
        if Some(values.len()) != len.checked_mul(self.width) || !are_coordinates(values) {
            return None;
        }
        self.resize(len);
        for (slot, point) in values.chunks_exact(self.width).enumerate() {
            self.point_mut(slot).copy_from_slice(point);
        }
        Some(())
    }

    /// Moves point `index` the given share of the way to point `toward`.
    pub(crate) fn blend(&mut self, index: usize, toward: usize, share: f32) {
        let places = [index, toward].map(|slot| slot * self.stride..(slot + 1) * self.stride);
        if let Ok([point, target]) = self.values.get_disjoint_mut(places) {
            point.iter_mut().zip(target).for_each(|(value, target)| *value += share * (*target - *value));
        }
    }

    /// Drops a point, and puts the last in its place.
    pub(crate) fn swap_remove(&mut self, index: usize) {
        let last = self.len() - 1;
        self.values.copy_within(last * self.stride.., index * self.stride);
        self.resize(last);
    }

    /// Multiplies each column by its factor.
    pub(crate) fn rescale(&mut self, factors: &[f64]) {
        for point in self.values.chunks_exact_mut(self.stride) {
            for (value, factor) in point.iter_mut().zip(&factors[..self.width]) {
                *value = (f64::from(*value) * factor).clamp(-MAX_VALUE, MAX_VALUE) as f32;
            }
        }
    }
}
