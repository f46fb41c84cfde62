//! The one loop that moves the window: rows become points, and every row gets an answer.

use std::cell::Cell;
use std::sync::Arc;

use super::{Call, Tag, Windowed};
use crate::frames::window::Step;
use crate::kernel::with_scratch;
use crate::rows::Rows;
use crate::verdicts::Verdicts;

/// Points are gathered for the learner until they hold this many values.
const GATHERED_VALUES: usize = 1 << 16;

/// What a run of rows is to the learner.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It answers for them, and learns from them.
    Unlabelled,
    /// It only answers.
    Query,
    /// It learns the label of the only row.
    Labelled(Tag),
}

#[derive(Default)]
struct Scratch {
    row: Vec<f64>,
    points: Vec<f64>,
    /// For each row that awaits its answer, whether it made one of the points.
    made_point: Vec<bool>,
    answers: Verdicts,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

impl Windowed {
    pub(super) fn slide(&mut self, rows: Rows<'_>, role: Role, call: &mut Call<'_>, out: &mut Verdicts) {
        if self.features.is_identity() {
            let before = out.len();
            self.hand_over(rows, role, call.row, call, out);
            let is_asked = |index| !matches!(role, Role::Labelled(_)) && out.get(before + index).0.ask;
            return self.keep(call.row, rows, is_asked);
        }
        let tag = if let Role::Labelled(tag) = role { Some(tag) } else { None };
        let class = tag.map(|tag| tag.class);
        let starts_label =
            std::mem::replace(&mut self.schedule.last_class, class) != class && class.is_some();
        let moves_scale = role != Role::Query || !call.config.freeze();
        with_scratch(&SCRATCH, |scratch| {
            for index in 0..rows.len {
                let row = call.row + index as u64;
                let step = self.features.push(rows.row(index), moves_scale, &mut scratch.row);
                if let (Some(tag), Step::Filling | Step::Filled) = (tag, step) {
                    self.schedule.wait(tag);
                }
                let is_due =
                    matches!(step, Step::Filled | Step::OnHop) || step == Step::OffHop && starts_label;
                if step == Step::Filled
                    || is_due && (self.monitor.is_some() || self.features.factors_are_stale())
                    || scratch.points.len() >= GATHERED_VALUES
                {
                    self.answer_gathered(scratch, role, row, call, out);
                }
                match step {
                    Step::Filled => self.make_first_point(row, call, &mut scratch.points),
                    _ if is_due => self.make_point(&mut scratch.points),
                    _ => {}
                }
                scratch.made_point.push(is_due);
                if let (Some(tag), true) = (tag, is_due) {
                    let point = Rows::whole(&scratch.points, self.features.width());
                    if step != Step::Filled {
                        self.hand_over(point, role, row, call, out);
                    }
                    self.recent.keep(row, point);
                    self.schedule.hold_class(tag.class, call.classes);
                    scratch.points.clear();
                    return scratch.made_point.clear();
                }
            }
            self.answer_gathered(scratch, role, call.row + rows.len as u64, call, out);
        });
    }

    /// Appends the window's point, on a scale that is up to date.
    pub(super) fn make_point(&mut self, points: &mut Vec<f64>) {
        if self.features.factors_are_stale() {
            Arc::make_mut(&mut self.learner).rescale(&self.features.renew_factors());
        }
        self.features.append_point(points);
    }

    /// The first point takes the labels that were waiting for it, and answers for their rows.
    pub(super) fn make_first_point(&mut self, row: u64, call: &mut Call<'_>, point: &mut Vec<f64>) {
        self.make_point(point);
        let point = Rows::whole(point, self.features.width());
        for tag in std::mem::take(&mut self.schedule.waiting) {
            self.label(point, row, tag, call);
        }
        if self.schedule.window_start < row {
            self.recent.keep(self.schedule.window_start, point);
        }
    }

    /// After a correction, the rows up to the next point must not repeat an answer from before it.
    pub(super) fn answer_again(&mut self, call: &mut Call<'_>) {
        self.schedule.forget_answer();
        if self.features.is_full() {
            let (mut point, mut answer) = (Vec::new(), Verdicts::default());
            self.features.append_point(&mut point);
            self.without_recent().hand_over(
                Rows::whole(&point, point.len()),
                Role::Query,
                call.row,
                call,
                &mut answer,
            );
            self.schedule.hold_last(&answer);
        }
    }

    /// The first point is that of `row`. If there is a monitor, any others are of the rows that follow it.
    fn hand_over(&mut self, points: Rows<'_>, role: Role, row: u64, call: &mut Call<'_>, out: &mut Verdicts) {
        match role {
            _ if points.len == 0 => {}
            Role::Labelled(tag) => self.label(points, row, tag, call),
            _ if self.monitor.is_some() => {
                (0..points.len)
                    .for_each(|at| self.judge_point((row + at as u64, points.row(at)), role, call, out));
            }
            _ => self.consult_learner(points, role, call, out),
        }
    }

    pub(super) fn consult_learner(
        &mut self,
        points: Rows<'_>,
        role: Role,
        call: &Call<'_>,
        out: &mut Verdicts,
    ) {
        if role == Role::Unlabelled {
            let (learner, context) = self.learner(call);
            learner.observe(points, context, out);
        } else {
            (0..points.len)
                .for_each(|index| self.learner.predict(points.row(index), self.context(call), out));
        }
    }

    /// Hands the gathered points to the learner, and answers for the rows before `end` that are waiting.
    fn answer_gathered(
        &mut self,
        scratch: &mut Scratch,
        role: Role,
        end: u64,
        call: &mut Call<'_>,
        out: &mut Verdicts,
    ) {
        let points = Rows::whole(&scratch.points, self.features.width());
        scratch.answers.clear();
        let (start, mut index) = (end - scratch.made_point.len() as u64, 0);
        let first = start + scratch.made_point.iter().take_while(|made_point| !**made_point).count() as u64;
        self.hand_over(points, role, first, call, &mut scratch.answers);
        for (row, made_point) in (start..).zip(scratch.made_point.drain(..)) {
            if made_point {
                out.push_from(&scratch.answers, index);
                self.schedule.hold_last(out);
                self.keep(row, points.row(index), |_| scratch.answers.get(index).0.ask);
                index += 1;
            } else {
                self.schedule.repeat(out);
            }
        }
        scratch.points.clear();
    }

    /// Keeps the points of consecutive rows for the labels that may follow.
    fn keep(&mut self, first_row: u64, points: Rows<'_>, is_asked: impl Fn(usize) -> bool) {
        self.recent.keep(first_row, points);
        if let Some(range) = &mut self.range {
            return range.offer(first_row, points);
        }
        for index in (0..points.len).filter(|&index| is_asked(index)) {
            self.recent.keep_asked(first_row + index as u64, points.row(index));
        }
    }
}
