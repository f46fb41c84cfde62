//! A table's features, in single precision for as long as that loses nothing.

use std::ops::Range;

#[derive(Debug)]
pub(super) enum Values {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Default for Values {
    fn default() -> Self {
        Self::Single(Vec::new())
    }
}

impl Values {
    pub(super) fn extend(&mut self, more: &[f64]) {
        let is_exact = |value: &f64| (f64::from(*value as f32) == *value) | value.is_nan();
        match self {
            // Without a way out, the check becomes vector code.
            Self::Single(values) if more.iter().fold(true, |all, value| all & is_exact(value)) => {
                values.extend(more.iter().map(|&value| value as f32));
            }
            Self::Single(values) => {
                *self = Self::Double(
                    values.iter().map(|&value| value.into()).chain(more.iter().copied()).collect(),
                );
            }
            Self::Double(values) => values.extend(more),
        }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }

    /// One `feature` of the rows that make up `span`.
    pub(super) fn copy_column(&self, span: Range<usize>, width: usize, feature: usize, out: &mut [f32]) {
        match self {
            Self::Single(values) if width == 1 => out[..span.len()].copy_from_slice(&values[span]),
            Self::Single(values) => {
                values[span].chunks_exact(width).zip(out).for_each(|(row, out)| *out = row[feature]);
            }
            Self::Double(values) => {
                values[span].chunks_exact(width).zip(out).for_each(|(row, out)| *out = row[feature] as f32);
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Single(values) => size_of_val(&**values),
            Self::Double(values) => size_of_val(&**values),
        }
    }
}
