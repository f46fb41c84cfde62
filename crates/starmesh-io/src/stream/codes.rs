//! Numbers that stand for "no reading", such as -9999.

use std::collections::BTreeSet;

use crate::columns::layout::Layout;
use crate::message::{Message, message};
use crate::names::Names;
use crate::records::{Cell, Header, Record};
use crate::values::number;

const USUAL: [f32; 11] =
    [999.0, 999.25, 999.9, 999.99, 6999.0, 7999.0, 9999.0, 9999.9, 9999.99, 99_999.0, 999_999.0];
/// The ends of the integer types. One sensor may clip there, but all at once have no reading.
const RAILS: [f64; 6] = [32_767.0, -32_768.0, 65_535.0, 2_147_483_647.0, -2_147_483_648.0, 4_294_967_295.0];
/// A code stands out from readings that are this many times smaller.
const JUMP: f64 = 4.0;
/// In a column with readings below this, a usual code could be one of them.
const DEEP: f64 = -500.0;

fn is_usual(value: f64) -> bool {
    // As `f32`, so that a code is found in a column of either precision. Many displays saturate at 999.
    value.abs() as u32 % 1000 == 999 && value != 999.0 && USUAL.contains(&(value.abs() as f32))
}

/// `all` without a branch for each value, so that it becomes vector code.
fn all_of(values: &[f64], holds: impl Fn(f64) -> bool) -> bool {
    values.chunks(1024).all(|part| part.iter().fold(true, |all, &value| all & holds(value)))
}

fn has_large(values: &[f64]) -> bool {
    values.iter().fold(false, |is_large, value| is_large | (value.abs() > -DEEP))
}

/// The code that every value of a row is, but for those that are missing.
fn common_code(row: impl Iterator<Item = f64>) -> Option<(f64, usize)> {
    let mut values = row.filter(|value| !value.is_nan());
    let code = values.next().filter(|&code| is_usual(code) || RAILS.contains(&code))?;
    values.try_fold(1, |count, value| (value == code).then_some(count + 1)).map(|count| (code, count))
}

/// Tells the rows in which every sensor reads one code, such as -999, for rows that no reader has screened.
#[derive(Clone, Debug, Default)]
pub struct Sentinels {
    /// The least and the greatest reading so far.
    range: [f64; 2],
}

impl Sentinels {
    /// Whether the next row is such. Among readings as large, it takes three columns to rule out chance.
    #[inline]
    pub fn is_dropout(&mut self, row: impl Iterator<Item = f64> + Clone) -> bool {
        let [least, most] = self.range;
        let is_apart = |code: f64| !(least * 2.0..=most * JUMP).contains(&code);
        if common_code(row.clone()).is_some_and(|(code, count)| count >= 3 || is_apart(code)) {
            return true;
        }
        self.range = row.fold(self.range, |[least, most], value| [least.min(value), most.max(value)]);
        false
    }
}

/// The features that `rows` show to go far below 0.
pub(crate) fn deep_features(layout: &Layout, header: &Header, rows: &[&Record]) -> BTreeSet<usize> {
    let names = Names::new(&header.names);
    let is_deep = |cell: usize| {
        let is_unsigned = |text: &str| matches!(text.as_bytes(), [b'0'..=b'9', .., b'0'..=b'9']);
        let cells = rows.iter().map(|row| row.cell(cell));
        let mut values = cells
            .filter(|cell| !matches!(cell, Cell::Text(text) if is_unsigned(text)))
            .filter_map(Cell::number);
        values.any(|value| value < DEEP && !is_usual(value))
    };
    layout
        .placed()
        .filter(|(_, column)| names.find(&column.name).is_some_and(is_deep))
        .map(|(at, _)| at)
        .collect()
}

#[derive(Debug)]
pub(super) struct Codes {
    given: Vec<f64>,
    /// The usual codes are looked for in tables, and only if the user has named none.
    knows_usual: bool,
    /// Which features go far below 0. It mirrors the checkpoint's set, which is too slow to ask for each value.
    is_deep: Vec<bool>,
    has_told: bool,
}

impl Codes {
    pub(super) fn new(given: &[String], header: &Header, width: usize, deep: &BTreeSet<usize>) -> Self {
        Self {
            given: given.iter().filter_map(|code| number::either(code)).collect(),
            knows_usual: given.is_empty() && !header.is_recording,
            is_deep: (0..width).map(|feature| deep.contains(&feature)).collect(),
            has_told: false,
        }
    }

    /// Whether these rows lack no value, and [`Self::screen`] would have nothing to do in them.
    pub(super) fn are_plain(&self, values: &[f64]) -> bool {
        let is_plain = |row: &[f64]| {
            let is_news = |(&value, &is_deep): (&f64, &bool)| value < DEEP && !is_deep || is_usual(value);
            let has_code = || RAILS.contains(&row[0]) || row.iter().zip(&self.is_deep).any(is_news);
            !(row.iter().any(|value| value.is_nan()) || self.knows_usual && has_code())
        };
        // The first two tests settle most batches, and NaN fails both.
        let is_unlike_codes = |value: f64| {
            USUAL
                .iter()
                .fold(value as f32 > DEEP as f32, |is_unlike, &code| is_unlike & (value as f32 != code))
        };
        let rows = || values.chunks(self.is_deep.len().max(1));
        !self.given.iter().any(|code| values.contains(code))
            && (all_of(values, |value| value.abs() <= -DEEP)
                || all_of(values, is_unlike_codes) && rows().all(|row| !RAILS.contains(&row[0]))
                || rows().all(is_plain))
    }

    pub(super) fn are_sought(&self) -> bool {
        self.knows_usual || !self.given.is_empty()
    }

    /// Makes the codes in a row NaN. The first usual one is returned with its feature, for the user to hear of.
    #[inline]
    pub(super) fn screen(
        &mut self,
        row: &mut [f64],
        deep: &mut BTreeSet<usize>,
        last: impl Fn(usize) -> f64,
    ) -> Option<(usize, Message)> {
        for code in &self.given {
            row.iter_mut().filter(|value| *value == code).for_each(|value| *value = f64::NAN);
        }
        if !self.knows_usual || !has_large(row) {
            return None;
        }
        let (common, mut first) = (common_code(row.iter().copied()), None);
        // In a stream's first row there is no last value, and nothing to say that a code is a reading.
        let is_near = |feature: usize, code: f64| JUMP * last(feature).abs() >= code.abs();
        let is_dropout = common.is_some_and(|(code, count)| {
            let is_reading =
                |feature| is_near(feature, code) || code < 0.0 && is_usual(code) && self.is_deep[feature];
            let has_crept_up = (0..row.len()).all(|feature| (last(feature) / code - 1.0).abs() < 0.01);
            count >= 3 && !has_crept_up || !(0..row.len()).any(is_reading)
        });
        for (feature, value) in row.iter_mut().enumerate() {
            let code = *value;
            let is_sudden = || !last(feature).is_nan() && !is_near(feature, code);
            if is_dropout || is_usual(code) && (code < 0.0 && !self.is_deep[feature] || is_sudden()) {
                (*value, first) = (f64::NAN, first.or(Some((feature, code)).filter(|_| !code.is_nan())));
            } else if code < DEEP && !is_usual(code) && !std::mem::replace(&mut self.is_deep[feature], true) {
                deep.insert(feature);
            }
        }
        let (feature, code) = first.filter(|_| !std::mem::replace(&mut self.has_told, true))?;
        Some((
            feature,
            message!("{} is taken to mean no reading; --missing-value none keeps it as a number", code),
        ))
    }
}
