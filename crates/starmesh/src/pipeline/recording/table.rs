//! The fallback for rows that have no order: the pipeline of `window=none`.

use serde::{Deserialize, Serialize};

use super::{Call, Pipeline, Recording};
use crate::SnapshotError;
use crate::frames::window::Scale;
use crate::labels::{Example, excerpt};
use crate::limits::are_coordinates;
use crate::pipeline::windowed::{Windowed, spread_through};
use crate::rows::Rows;
use crate::rows::missing::LastValues;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;

/// The most past rows that a new table learns from.
const CATCH_UP: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct Table(pub(super) Windowed, StandIns);

/// What takes the place of missing values, which a table's learner cannot mask.
#[derive(Clone, Debug)]
struct StandIns {
    for_rows: LastValues,
    /// These never change, so that a mark is unlearned as the points that it was learned as.
    for_marks: LastValues,
}

#[derive(Serialize, Deserialize)]
struct StoredStandIns([Vec<f64>; 2]);

impl Stored for StoredStandIns {
    const TAG: &'static str = "stand-ins";
    const VERSION: u32 = 1;
}

impl Table {
    /// One that has seen the recording's last rows, and has met its marks where they came.
    pub(super) fn catch_up(recording: &Recording, call: &mut Call<'_>) -> Self {
        let buffer = &recording.history;
        let mut clock = buffer.first.max(buffer.end.saturating_sub(CATCH_UP));
        let first = LastValues::zeros(recording.columns).looking_ahead(buffer.rows(clock..buffer.end));
        let stand_ins = StandIns { for_rows: first.clone(), for_marks: first };
        let mut table = Self(Windowed::new(call.config, recording.columns), stand_ins);
        let mut pass_to = |table: &mut Self, end: u64, call: &mut Call<'_>| {
            let start = clock;
            clock = clock.max(end);
            table.observe(buffer.rows(start..clock), start - recording.origin, call, None);
        };
        for mark in &recording.marks.all {
            pass_to(&mut table, mark.end.unwrap_or(0), call);
            table.learn(&mark.example, call);
        }
        pass_to(&mut table, buffer.end, call);
        table
    }

    /// `row` is the number of the first of the rows.
    pub(super) fn observe(&mut self, rows: Rows<'_>, row: u64, call: &Call<'_>, out: Option<&mut Verdicts>) {
        let learned = &mut |_, _, _: Option<&Scale>| ();
        if rows.len > 0 {
            let (filled, call) = (self.1.for_rows.fill(rows), &mut Call { row, learned, ..*call });
            self.0.observe(rows.or_copy(filled.as_deref()), call, out.unwrap_or(&mut Verdicts::default()));
        }
    }

    pub(super) fn predict(&self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts) {
        let filled = self.1.for_rows.clone().fill(rows);
        self.0.predict(rows.or_copy(filled.as_deref()), call, out);
    }

    pub(super) fn learn(&mut self, mark: &Example, call: &mut Call<'_>) {
        self.0.learn(&self.points_of(mark), call);
    }

    pub(super) fn unlearn(&mut self, mark: &Example, call: &mut Call<'_>) {
        self.0.unlearn(&self.points_of(mark), call);
    }

    /// The rows that a table would have taken from a mark.
    pub(super) fn points_of(&self, mark: &Example) -> Example {
        let filled = self.1.for_marks.clone().looking_ahead(mark.points()).fill(mark.points());
        let rows = mark.points().or_copy(filled.as_deref());
        let lead = excerpt::pieces(mark).next().map_or(0, |piece| piece.lead);
        let places = spread_through(mark.rows.len() - lead).map(|at| lead + at);
        Example::of_points(mark.class, places.map(|at| (mark.rows[at], rows.row(at).to_vec())))
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        self.0.save(sections);
        sections.put(&StoredStandIns([self.1.for_rows.0.clone(), self.1.for_marks.0.clone()]));
    }

    pub(super) fn restore(
        columns: usize,
        sections: &mut Sections,
        call: &Call<'_>,
    ) -> Result<Self, SnapshotError> {
        let mut windowed = Windowed::new(call.config, columns);
        windowed.restore(sections, call)?;
        let zeros = || StoredStandIns([vec![0.0; columns], vec![0.0; columns]]);
        let StoredStandIns(stored) = sections.take_optional()?.unwrap_or_else(zeros);
        if !stored.iter().all(|values| values.len() == columns && are_coordinates(values)) {
            return Err(StoredStandIns::invalid());
        }
        let [for_rows, for_marks] = stored.map(LastValues);
        Ok(Self(windowed, StandIns { for_rows, for_marks }))
    }
}
