//! With the option `unknown`, a judge stands before the learner, and lets through only what fits a class.

use std::sync::Arc;

use super::sliding::Role;
use super::{Call, Windowed};
use crate::learner::Verdicts;
use crate::rows::Rows;

impl Windowed {
    pub(super) fn judge_point(
        &mut self,
        point: Rows<'_>,
        role: Role,
        call: &mut Call<'_>,
        out: &mut Verdicts,
    ) {
        let values = point.to_vec();
        let finding = self.judge.as_ref().and_then(|judge| judge.assess(&values));
        let is_unknown = finding.is_some_and(|finding| finding.is_unknown());
        self.consult_learner(point, if is_unknown { Role::Query } else { role }, call, out);
        let (Some(judge), Some(finding)) = (&mut self.judge, finding) else { return };
        out.judge(
            finding.confidence(),
            is_unknown.then(|| self.features.reasons(judge.deviations(&values, finding.class))),
        );
        if is_unknown {
            out.get_mut(out.len() - 1).0.ask =
                call.config.ask().is_some() && self.strangers.meet(&values, judge);
        }
        if role == Role::Unlabelled && judge.is_learning() {
            Arc::make_mut(judge).note(&values, finding);
        }
    }
}
