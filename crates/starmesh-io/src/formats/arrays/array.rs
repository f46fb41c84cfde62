//! A view of numbers or texts along any number of axes, as NumPy has it.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::formats::element::Element;
use crate::message::Position;
use crate::records::Record;
use crate::{Error, Result};

/// What stored numbers stand for. Times are counts of `tick` nanoseconds.
#[derive(Clone)]
pub(crate) enum Meaning {
    Plain,
    Instant {
        tick: i128,
        is_utc: bool,
    },
    Duration {
        tick: i128,
    },
    /// The name of each code. Any other code is missing.
    Category(Arc<HashMap<i64, String>>),
}

#[derive(Clone)]
enum Values {
    Numbers(Arc<Vec<u8>>, Element, Meaning),
    Texts(Arc<Vec<String>>),
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: usize,
}

/// Offsets and strides count bytes of numbers, or whole texts. Each of its places lies within the values.
#[derive(Clone)]
pub(crate) struct Array {
    values: Values,
    offset: usize,
    axes: Vec<Axis>,
}

impl Array {
    /// The last axis varies fastest.
    pub(in crate::formats) fn of_numbers(bytes: Vec<u8>, element: Element, shape: &[usize]) -> Result<Self> {
        Self::of_field(Arc::new(bytes), element, (0, element.size), shape, &[])
    }

    /// A field at `offset` in records of `size` bytes, which may be an array of its own with the shape `inner`.
    pub(in crate::formats) fn of_field(
        bytes: Arc<Vec<u8>>,
        element: Element,
        (offset, size): (usize, usize),
        shape: &[usize],
        inner: &[usize],
    ) -> Result<Self> {
        let (mut axes, total) = packed(shape, size)?;
        let (inner, field) = packed(inner, element.size)?;
        if total != bytes.len() || offset.saturating_add(field) > size {
            return Err(misshapen());
        }
        axes.extend(inner);
        Ok(Self { values: Values::Numbers(bytes, element, Meaning::Plain), offset, axes })
    }

    pub(crate) fn of_texts(texts: Vec<String>, shape: &[usize]) -> Result<Self> {
        let (axes, total) = packed(shape, 1)?;
        if total != texts.len() {
            return Err(misshapen());
        }
        Ok(Self { values: Values::Texts(Arc::new(texts)), offset: 0, axes })
    }

    pub(crate) fn meaning(mut self, new: Meaning) -> Self {
        if let Values::Numbers(.., meaning) = &mut self.values {
            *meaning = new;
        }
        self
    }

    /// Empties the texts that are `missing`.
    pub(crate) fn without(mut self, missing: &str) -> Self {
        if let Values::Texts(texts) = &mut self.values {
            Arc::make_mut(texts).iter_mut().filter(|text| *text == missing).for_each(String::clear);
        }
        self
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.values, Values::Texts(_))
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.length).collect()
    }

    /// The length of the first axis.
    pub(crate) fn rows(&self) -> usize {
        self.axes.first().map_or(1, |axis| axis.length)
    }

    pub(crate) fn transposed(mut self) -> Self {
        self.axes.reverse();
        self
    }

    /// `order` has each of its axes once.
    pub(crate) fn permuted(self, order: &[usize]) -> Self {
        Self { axes: order.iter().map(|&axis| self.axes[axis]).collect(), ..self }
    }

    /// Without the axes of length 1.
    pub(crate) fn squeezed(mut self) -> Self {
        self.axes.retain(|axis| axis.length != 1);
        self
    }

    /// The columns of a matrix. A vector is its own.
    pub(crate) fn columns(&self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let (rows, across) = match self.axes[..] {
            [rows] => (rows, Axis { length: 1, stride: 0 }),
            [rows, across] => (rows, across),
            _ => return Err(misshapen()),
        };
        Ok((0..across.length).map(move |column| Self {
            values: self.values.clone(),
            offset: self.offset + column * across.stride,
            axes: vec![rows],
        }))
    }

    /// Adds the value at `index` to `record`.
    #[inline]
    pub(crate) fn push_to(&self, index: &[usize], record: &mut Record) {
        let place = self.place(index);
        let (bytes, element, meaning) = match &self.values {
            Values::Texts(texts) => return record.push_text(&texts[place]),
            Values::Numbers(bytes, element, meaning) => (&bytes[place..][..element.size], element, meaning),
        };
        // The lowest count is NumPy's "not a time".
        let nanos =
            |tick| Some(element.bits(bytes) as i64).filter(|&n| n > i64::MIN).map(|n| i128::from(n) * tick);
        match *meaning {
            Meaning::Plain => record.push_number(element.value(bytes)),
            Meaning::Category(ref names) => {
                record.push_text(names.get(&(element.value(bytes) as i64)).map_or("", String::as_str));
            }
            Meaning::Instant { tick, is_utc } => match nanos(tick).map(Timestamp::from_nanosecond) {
                Some(Ok(time)) if is_utc => record.push_text(time),
                Some(Ok(time)) => record.push_text(Offset::UTC.to_datetime(time)),
                _ => record.push_text(""),
            },
            Meaning::Duration { tick } => record.push_text(nanos(tick).map(duration).unwrap_or_default()),
        }
    }

    /// The number at `index`, or that which its text spells.
    pub(crate) fn number(&self, index: &[usize]) -> Option<f64> {
        match &self.values {
            Values::Texts(texts) => texts[self.place(index)].trim().parse().ok(),
            Values::Numbers(bytes, element, _) => {
                Some(element.value(&bytes[self.place(index)..][..element.size]))
            }
        }
    }

    /// The values of a vector or a scalar, as text.
    pub(crate) fn texts(&self) -> impl Iterator<Item = String> {
        let mut record = Record::default();
        let is_empty = self.axes.iter().any(|axis| axis.length == 0);
        (0..if is_empty { 0 } else { self.rows() }).map(move |row| {
            record.start(Position::default());
            self.push_to(&[row], &mut record);
            record.cell(0).to_text()
        })
    }

    #[inline]
    fn place(&self, index: &[usize]) -> usize {
        self.offset + self.axes.iter().zip(index).map(|(axis, at)| axis.stride * at).sum::<usize>()
    }
}

/// The axes of items of `size` that lie side by side, and the size of them all.
fn packed(shape: &[usize], size: usize) -> Result<(Vec<Axis>, usize)> {
    let (mut axes, mut stride) = (Vec::new(), size);
    for &length in shape.iter().rev() {
        axes.insert(0, Axis { length, stride });
        stride = stride.checked_mul(length).ok_or_else(misshapen)?;
    }
    Ok((axes, stride))
}

/// As pandas writes it: `-1 days +23:59:59.500000`.
fn duration(nanos: i128) -> String {
    const DAY: i128 = 86_400_000_000;
    let (days, micros) = ((nanos / 1000).div_euclid(DAY), (nanos / 1000).rem_euclid(DAY));
    let (sign, seconds) = (if days < 0 { "+" } else { "" }, micros / 1_000_000);
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    format!("{days} days {sign}{hours:02}:{minutes:02}:{:02}.{:06}", seconds % 60, micros % 1_000_000)
}

pub(crate) fn misshapen() -> Error {
    Error::data("the file is damaged: an array does not have the shape that is stated for it")
}
