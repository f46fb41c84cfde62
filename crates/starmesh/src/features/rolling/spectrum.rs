//! A lens's resonators alone, on every column: one that is only noise in the marks may be the one that changes.

use super::{Columns, Kind, Pace, Resonators, columns, samples};
use crate::rows::Rows;

#[derive(Debug)]
pub(crate) struct Spectrum {
    columns: Columns,
    filters: Resonators,
}

/// A spectrum's place in one run of rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ringing {
    standardised: Vec<f32>,
    memory: Vec<f32>,
    powers: Vec<f32>,
}

impl Spectrum {
    /// `marked` is as for a [`Lens`](super::Lens).
    pub(crate) fn new(pace: Pace, marked: &[Rows<'_>]) -> Self {
        let all = Columns::all(marked);
        let columns = if all.len() > columns::MOST { all.telling(marked) } else { all };
        Self {
            filters: Resonators::new(columns.len(), pace.reach, &samples(&columns, marked, pace)),
            columns,
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.filters.width()
    }

    /// The column of each band.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        Vec::from_iter(self.columns.places()).into_iter().cycle().take(self.width())
    }

    /// Each band's mean power over the next rows, which is never zero.
    pub(crate) fn powers<'a>(&self, ringing: &'a mut Ringing, rows: Rows<'_>) -> &'a [f32] {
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
