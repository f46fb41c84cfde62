//! The resonators alone, on every column: one that is only noise in the marks may be the one that changes.

use crate::frames::{Columns, Kind, MOST_COLUMNS, Resonators, stretches};
use crate::missing::LastValues;
use crate::rows::Rows;

#[derive(Debug)]
pub(super) struct Spectrum {
    columns: Columns,
    filters: Resonators,
    /// Each column's median.
    pub(super) usual: LastValues,
}

/// A spectrum's place in one run of rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Ringing {
    standardised: Vec<f32>,
    memory: Vec<f32>,
    powers: Vec<f32>,
}

impl Spectrum {
    /// `marked` has the runs of rows that labels describe, and must not be empty.
    pub(super) fn new(reach: usize, marked: &[Rows<'_>]) -> Self {
        let all = Columns::all(marked);
        let usual = LastValues(all.centres().collect());
        let columns = if all.len() > MOST_COLUMNS { all.telling(marked, &[]) } else { all };
        let read = |rows: Rows<'_>, out: &mut Vec<f32>| {
            columns.standardise(rows.or_copy(usual.clone().fill(rows).as_deref()), out);
        };
        let filters = Resonators::new(columns.len(), reach, &stretches(marked, 32, 2 * reach, read));
        Self { columns, filters, usual }
    }

    pub(super) fn width(&self) -> usize {
        self.filters.silence.len()
    }

    /// The column of each band.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        Vec::from_iter(self.columns.places()).into_iter().cycle().take(self.width())
    }

    /// Each band's mean power over the next rows, which is never zero.
    pub(super) fn powers<'a>(&self, ringing: &'a mut Ringing, rows: Rows<'_>) -> &'a [f32] {
        let Ringing { standardised, memory, powers } = ringing;
        standardised.clear();
        self.columns.standardise(rows, standardised);
        if memory.is_empty() {
            *memory = self.filters.start(&standardised[..self.columns.len()]);
        }
        powers.clear();
        powers.resize(self.width(), 0.0);
        self.filters.add(standardised, 0, memory, powers);
        let per_row = 1.0 / rows.len as f32;
        powers
            .iter_mut()
            .zip(&self.filters.silence)
            .for_each(|(power, silence)| *power = *power * per_row + silence);
        powers
    }
}
