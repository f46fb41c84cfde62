//! Numbers that stand for "no reading", such as -9999.

use std::collections::BTreeSet;

use crate::columns::layout::Layout;
use crate::columns::names::Names;
use crate::message::{Message, message};
use crate::records::{Declared, Header, Record};
use crate::values::number;

const USUAL: [f64; 11] =
    [999.0, 999.25, 999.9, 999.99, 6999.0, 7999.0, 9999.0, 9999.9, 9999.99, 99_999.0, 999_999.0];
/// In a column with readings below this, a usual code could be one of them.
const DEEP: f64 = -500.0;

fn is_usual(value: f64) -> bool {
    value.abs() as u32 % 1000 == 999 && USUAL.contains(&value.abs())
}

fn has_large(values: &[f64]) -> bool {
    values.iter().fold(false, |is_large, value| is_large | (value.abs() > -DEEP))
}

/// The features that `rows` show to go far below 0.
pub(crate) fn deep_features(layout: &Layout, header: &Header, rows: &[&Record]) -> BTreeSet<usize> {
    let names = Names::new(&header.names);
    let is_deep = |cell: usize| {
        let mut values = rows.iter().filter_map(|row| row.cell(cell).number());
        header.declared[cell] == Declared::Nothing && values.any(|value| value < DEEP && !is_usual(value))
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
    has_told: [bool; 2],
}

impl Codes {
    pub(super) fn new(given: &[String], header: &Header, width: usize, deep: &BTreeSet<usize>) -> Self {
        Self {
            given: given.iter().filter_map(|code| number::either(code)).collect(),
            knows_usual: given.is_empty() && !header.declared.contains(&Declared::Numeric),
            is_deep: (0..width).map(|feature| deep.contains(&feature)).collect(),
            has_told: [false; 2],
        }
    }

    /// Whether [`Self::screen`] could have anything to do in these values.
    pub(super) fn may_be_among(&self, values: &[f64]) -> bool {
        self.given.iter().any(|code| values.contains(code)) || self.knows_usual && has_large(values)
    }

    /// Makes the codes in a row NaN. The first of each kind is returned with its feature, for the user to hear of.
    #[inline]
    pub(super) fn screen(
        &mut self,
        row: &mut [f64],
        deep: &mut BTreeSet<usize>,
        last: impl Fn(usize) -> f64,
    ) -> Vec<(usize, Message)> {
        for code in &self.given {
            row.iter_mut().filter(|value| *value == code).for_each(|value| *value = f64::NAN);
        }
        if !self.knows_usual || !has_large(row) {
            return Vec::new();
        }
        let mut notices = Vec::new();
        for (feature, value) in row.iter_mut().enumerate() {
            let code = *value;
            if !is_usual(code) {
                if code < DEEP && !std::mem::replace(&mut self.is_deep[feature], true) {
                    deep.insert(feature);
                }
            } else if code < 0.0 && !self.is_deep[feature] {
                *value = f64::NAN;
                if !std::mem::replace(&mut self.has_told[0], true) {
                    notices.push((
                        feature,
                        message!(
                            "{} is taken to mean no reading; --missing-value none keeps it as a number",
                            code
                        ),
                    ));
                }
            } else if !self.has_told[1] && code.abs() > 999.0 && last(feature).abs() < code.abs() / 10.0 {
                self.has_told[1] = true;
                notices.push((
                    feature,
                    message!("{} is learned from; if it means no reading, name it in --missing-value", code),
                ));
            }
        }
        notices
    }
}
