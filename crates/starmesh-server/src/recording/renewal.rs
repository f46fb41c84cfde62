//! Keeping a recording's answers in step with the marks: first those in view, and then all.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::Recording;
use super::answers::{self, Answers};
use crate::refusal::Result;
use crate::threads::lock;
use crate::view::{Scope, View};

impl Recording {
    /// It has the latest answers that there are, and does not wait for newer ones.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let (document, preview) = (self.document(), lock(&self.preview).clone());
        let mut view = self.contents(&document)?.view(scope)?;
        let is_of_these_rows = |answers: &Arc<Answers>| answers.document.how_read() == document.how_read();
        let [whole, preview] =
            [self.answers.latest(), preview.map(|(_, own)| own)].map(|own| own.filter(is_of_these_rows));
        answers::show(whole.as_deref(), preview.as_deref(), &mut view);
        Ok(view)
    }

    /// Renews the answers for some rows, which in a long recording is much quicker than for all.
    pub(crate) fn preview(&self, rows: Range<u64>) -> Result {
        let marking = self.marking();
        if self.answers.source() != Some(marking.generation()) {
            let answers = Answers::new(&marking, marking.file_of(self)?, rows)?;
            let (mut preview, generation) = (lock(&self.preview), marking.generation());
            if preview.as_ref().map(|(own, _)| *own) <= Some(generation)
                && self.answers.source() < Some(generation)
            {
                *preview = Some((generation, answers.into()));
            }
        }
        Ok(())
    }

    /// Renews the answers, and sums them up.
    pub(crate) fn summary(&self) -> Result<Value> {
        Ok(self.answers()?.summary())
    }

    pub(super) fn answers(&self) -> Result<Arc<Answers>> {
        let marking = self.marking();
        let answers = self.answers.get(marking.generation(), || {
            Answers::new(&marking, marking.file_of(self)?, 0..u64::MAX).map(Arc::new)
        });
        lock(&self.preview).take_if(|(generation, _)| *generation <= marking.generation());
        answers
    }
}
