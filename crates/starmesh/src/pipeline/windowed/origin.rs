//! The point that a learner's points are measured from.

use crate::kernel::Buffer;
use crate::rows::{Rows, Values};

/// Held in the type of the rows that it came from: for a video frame, `f32` halves what must be read.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Double(Buffer<f64>),
    Single(Buffer<f32>),
}

impl Origin {
    pub(super) fn at(point: Rows<'_>) -> Self {
        match point.values {
            Values::Double(values) => Self::Double(values.into()),
            Values::Single(values) => Self::Single(values.into()),
        }
    }

    /// As `f32`, if that loses nothing.
    pub(super) fn narrowed(values: &[f64]) -> Self {
        let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        if singles.iter().zip(values).all(|(&single, &value)| f64::from(single) == value) {
            Self::Single(singles[..].into())
        } else {
            Self::Double(values.into())
        }
    }

    pub(super) fn values(&self) -> Values<'_> {
        match self {
            Self::Double(values) => Values::Double(values),
            Self::Single(values) => Values::Single(values),
        }
    }

    pub(super) fn to_vec(&self) -> Vec<f64> {
        match self {
            Self::Double(values) => values.to_vec(),
            Self::Single(values) => Rows::whole(values, 1).to_vec(),
        }
    }
}
