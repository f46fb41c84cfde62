//! With the option `unknown`, a monitor stands before the learner, which learns only from what fits a class.

use super::monitor::Monitor;
use super::sliding::Role;
use super::{Call, Windowed};
use crate::rows::Rows;
use crate::verdicts::Verdicts;

impl Windowed {
    pub(super) fn judge_point(
        &mut self,
        (row, point): (u64, Rows<'_>),
        role: Role,
        call: &mut Call<'_>,
        out: &mut Verdicts,
    ) {
        let pass =
            |own: &mut Monitor| own.pass((row, point), role == Role::Unlabelled, call.config, &self.features);
        // The rows of a range are known, whatever they look like.
        let finding = self.monitor.as_deref_mut().and_then(pass).filter(|_| self.range.is_none());
        let is_unknown = finding.is_some_and(|finding| finding.reasons.is_some());
        self.consult_learner(point, if is_unknown { Role::Query } else { role }, call, out);
        finding.iter().for_each(|finding| finding.apply(out));
        // Unknown rows are asked about as new states.
        out.get_mut(out.len() - 1).0.ask &= !is_unknown;
    }
}
