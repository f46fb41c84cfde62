//! The fallback for rows that have no order: the pipeline of `window=none`.

use super::{Call, Pipeline, Recording};
use crate::features::Scale;
use crate::learner::Verdicts;
use crate::learner::recording::mark;
use crate::ledger::Lesson;
use crate::pipeline::windowed::{Windowed, spread_through};
use crate::rows::Rows;

/// The most past rows that a new table learns from.
const CATCH_UP: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct Table(pub(super) Windowed);

impl Table {
    /// One that has seen the recording's last rows, and has met its marks where they came.
    pub(super) fn catch_up(recording: &Recording, call: &mut Call<'_>) -> Self {
        let (mut table, tape) = (Self(Windowed::new(call.config, recording.columns)), &recording.history);
        let mut clock = tape.first.max(tape.end.saturating_sub(CATCH_UP));
        let mut pass_to = |table: &mut Self, end: u64, call: &mut Call<'_>| {
            let start = clock;
            clock = clock.max(end);
            table.observe(tape.rows(start..clock), start - recording.origin, call, None);
        };
        for mark in &recording.marks.all {
            pass_to(&mut table, mark.end.unwrap_or(0), call);
            table.learn(&mark.lesson, call);
        }
        pass_to(&mut table, tape.end, call);
        table
    }

    /// `row` is the number of the first of the rows.
    pub(super) fn observe(&mut self, rows: Rows<'_>, row: u64, call: &Call<'_>, out: Option<&mut Verdicts>) {
        let (&Call { config, threads, classes, .. }, learned) = (call, &mut |_, _, _: Option<&Scale>| ());
        if rows.len > 0 {
            let call = &mut Call { config, threads, row, classes, learned };
            self.0.observe(rows, call, out.unwrap_or(&mut Verdicts::default()));
        }
    }

    pub(super) fn learn(&mut self, mark: &Lesson, call: &mut Call<'_>) {
        self.0.learn(&points_of(mark), call);
    }

    pub(super) fn unlearn(&mut self, mark: &Lesson, call: &mut Call<'_>) {
        self.0.unlearn(&points_of(mark), call);
    }
}

/// The rows that a table would have taken from a mark.
fn points_of(mark: &Lesson) -> Lesson {
    let lead = mark::pieces(mark).next().map_or(0, |piece| piece.lead);
    let places = spread_through(mark.rows.len() - lead).map(|at| lead + at);
    Lesson::of_points(mark.class, places.map(|at| (mark.rows[at], mark.points().row(at).to_vec())))
}
