//! Dropouts, which are rows without any value, and stand-ins for the learners that cannot mask a missing one.

use std::ops::Range;

use crate::rows::Rows;

/// An event or a range lasts through a dropout of up to this many rows, so that lost packets do not shatter it.
pub(crate) const BRIDGED: u64 = 10;

/// Consecutive rows that are all dropouts, or all readings.
pub(crate) struct Spell {
    pub(crate) rows: Range<usize>,
    pub(crate) is_dropout: bool,
}

pub(crate) fn spells(rows: Rows<'_>) -> impl Iterator<Item = Spell> {
    let (is_dropout, mut end) =
        (move |row| (0..rows.width).all(|column| rows.value(row, column).is_nan()), 0);
    let is_whole = !rows.has_missing();
    std::iter::from_fn(move || {
        let (start, first) = (end, (end < rows.len).then(|| is_dropout(end))?);
        let change = if is_whole { None } else { (start..rows.len).find(|&row| is_dropout(row) != first) };
        end = change.unwrap_or(rows.len);
        Some(Spell { rows: start..end, is_dropout: first })
    })
}

/// A copy of the rows without the dropouts among their `spells`, if there are any.
pub(crate) fn readings(rows: Rows<'_>, spells: &[Spell]) -> Option<Vec<f64>> {
    spells.iter().any(|spell| spell.is_dropout).then(|| {
        let (read, mut values) = (spells.iter().filter(|spell| !spell.is_dropout), Vec::new());
        read.for_each(|spell| rows.slice(spell.rows.clone()).append_to(&mut values));
        values
    })
}

/// The last value of each column, which takes the place of a NaN.
#[derive(Clone, Debug)]
pub(crate) struct LastValues(pub(crate) Vec<f64>);

impl LastValues {
    /// For columns of which nothing is known.
    pub(crate) fn zeros(width: usize) -> Self {
        Self(vec![0.0; width])
    }

    /// Takes the first value that each column has in `rows`, which then fills a gap at their start.
    #[must_use]
    pub(crate) fn looking_ahead(mut self, rows: Rows<'_>) -> Self {
        for (column, last) in self.0.iter_mut().enumerate() {
            let mut values = (0..rows.len).map(|row| rows.value(row, column));
            *last = values.find(|value| !value.is_nan()).unwrap_or(*last);
        }
        self
    }

    /// Moves past `rows`. If they have gaps, it gives a copy with those filled.
    pub(crate) fn fill(&mut self, rows: Rows<'_>) -> Option<Vec<f64>> {
        if !rows.has_missing() {
            if let Some(row) = rows.len.checked_sub(1) {
                self.0.clear();
                rows.row(row).append_to(&mut self.0);
            }
            return None;
        }
        let mut values = rows.to_vec();
        values.chunks_exact_mut(rows.width).for_each(|row| self.fill_row(row));
        Some(values)
    }

    pub(crate) fn fill_row(&mut self, row: &mut [f64]) {
        for (value, last) in row.iter_mut().zip(&mut self.0) {
            *last = if value.is_nan() { *last } else { *value };
            *value = *last;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_takes_the_last_value_or_else_the_first() {
        let gap = f64::NAN;
        let values = [gap, 1.0, gap, 2.0, gap, gap, gap, 3.0, gap];
        let rows = Rows::whole(&values, 3);
        let mut last = LastValues::zeros(3).looking_ahead(rows);
        assert_eq!(last.fill(rows).unwrap(), [2.0, 1.0, 0.0, 2.0, 1.0, 0.0, 2.0, 3.0, 0.0]);
        assert_eq!(last.fill(Rows::whole(&[4.0, 5.0, 6.0], 3)), None);
        assert_eq!(last.fill(rows.row(0)).unwrap(), [4.0, 1.0, 6.0]);
    }
}
