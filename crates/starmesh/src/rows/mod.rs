//! A caller's batch of rows, borrowed as it is.

mod check;
pub(crate) mod medium;
pub(crate) mod missing;

use std::ops::Range;
use std::sync::Arc;

use crate::matrix::evenly;
use crate::{Error, Result};

/// The type of a row's values: `f64` or `f32`.
pub trait Value: Copy + sealed::Sealed {}

impl Value for f64 {}
impl Value for f32 {}

mod sealed {
    #[derive(Clone, Copy, Debug)]
    pub enum Values<'a> {
        Double(&'a [f64]),
        Single(&'a [f32]),
    }

    pub trait Sealed: Sized {
        fn wrap(values: &[Self]) -> Values<'_>;
    }

    impl Sealed for f64 {
        fn wrap(values: &[Self]) -> Values<'_> {
            Values::Double(values)
        }
    }

    impl Sealed for f32 {
        fn wrap(values: &[Self]) -> Values<'_> {
            Values::Single(values)
        }
    }
}

pub(crate) use sealed::Values;

/// Rows of one width, one after the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rows<'a> {
    pub(crate) values: Values<'a>,
    pub(crate) width: usize,
    pub(crate) len: usize,
    /// Whether a check has shown that no value is missing, which saves reading them all again.
    is_complete: bool,
}

impl<'a> Rows<'a> {
    pub(crate) fn new<T: Value>(values: &'a [T], width: usize) -> Result<Self> {
        if width == 0 {
            return Err(Error::NoColumns);
        }
        match values.len() % width {
            0 => Ok(Self::whole(values, width)),
            found => Err(Error::Length { what: "values in the last row", expected: width, found }),
        }
    }

    /// For values that are known to be whole rows.
    pub(crate) fn whole<T: Value>(values: &'a [T], width: usize) -> Self {
        Self { values: T::wrap(values), width, len: values.len() / width, is_complete: false }
    }

    #[inline]
    pub(crate) fn slice(self, rows: Range<usize>) -> Self {
        let range = rows.start * self.width..rows.end * self.width;
        let values = match self.values {
            Values::Double(values) => Values::Double(&values[range]),
            Values::Single(values) => Values::Single(&values[range]),
        };
        Self { values, len: rows.len(), ..self }
    }

    #[inline]
    pub(crate) fn row(self, index: usize) -> Self {
        self.slice(index..index + 1)
    }

    #[inline]
    pub(crate) fn value(self, row: usize, column: usize) -> f64 {
        match self.values {
            Values::Double(values) => values[row * self.width + column],
            Values::Single(values) => values[row * self.width + column].into(),
        }
    }

    pub(crate) fn has_missing(self) -> bool {
        match self.values {
            _ if self.is_complete => false,
            // No early exit, so that the loop is vectorised.
            Values::Double(values) => values.iter().fold(false, |any, value| any | value.is_nan()),
            Values::Single(values) => values.iter().fold(false, |any, value| any | value.is_nan()),
        }
    }

    /// These rows, or the `copy` that was made to take their place.
    pub(crate) fn or_copy(self, copy: Option<&'a [f64]>) -> Self {
        copy.map_or(self, |values| Self::whole(values, self.width))
    }

    pub(crate) fn append_to(self, out: &mut impl Extend<f64>) {
        match self.values {
            Values::Double(values) => out.extend(values.iter().copied()),
            Values::Single(values) => out.extend(values.iter().map(|&value| f64::from(value))),
        }
    }

    /// The memory of each row's values in these columns.
    pub(crate) fn bytes(self, columns: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
        let (bytes, size): (&[u8], _) = match self.values {
            Values::Double(values) => (bytemuck::cast_slice(values), size_of::<f64>()),
            Values::Single(values) => (bytemuck::cast_slice(values), size_of::<f32>()),
        };
        bytes.chunks_exact(self.width * size).map(move |row| &row[columns.start * size..columns.end * size])
    }

    pub(crate) fn to_vec(self) -> Vec<f64> {
        let mut values = Vec::new();
        self.append_to(&mut values);
        values
    }

    /// The mean of each row.
    pub(crate) fn means(self) -> Vec<f32> {
        let sum = |row| (0..self.width).map(|column| self.value(row, column)).sum::<f64>();
        (0..self.len).map(|row| (sum(row) / self.width as f64) as f32).collect()
    }

    pub(crate) fn to_shared(self) -> Arc<[f64]> {
        match self.values {
            Values::Double(values) => values.into(),
            Values::Single(values) => values.iter().copied().map(f64::from).collect(),
        }
    }
}

/// Values and their width, in the precision that they came in.
#[derive(Debug)]
pub(crate) enum OwnedRows {
    Double(Vec<f64>, usize),
    Single(Vec<f32>, usize),
}

impl OwnedRows {
    pub(crate) fn rows(&self) -> Rows<'_> {
        match self {
            Self::Double(values, width) => Rows::whole(values, *width),
            Self::Single(values, width) => Rows::whole(values, *width),
        }
    }
}

impl From<Rows<'_>> for OwnedRows {
    fn from(rows: Rows<'_>) -> Self {
        match rows.values {
            Values::Double(values) => Self::Double(values.into(), rows.width),
            Values::Single(values) => Self::Single(values.into(), rows.width),
        }
    }
}

/// Up to `most` rows spread evenly through the runs, each as its run and its place there.
pub(crate) fn rows_at<'a>(runs: &[Rows<'a>], most: usize) -> impl Iterator<Item = (Rows<'a>, usize)> {
    let (mut run, mut before) = (0, 0);
    evenly(runs.iter().map(|run| run.len).sum(), most).map(move |row| {
        while row >= before + runs[run].len {
            before += runs[run].len;
            run += 1;
        }
        (runs[run], row - before)
    })
}
