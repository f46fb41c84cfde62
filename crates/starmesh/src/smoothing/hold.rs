//! Steadies the predicted class, for the option `hold`.

use serde::{Deserialize, Serialize};

use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::{UNKNOWN, Verdict, Verdicts};
use crate::{Basis, SnapshotError};

/// A rival gains one for each row that it wins, and loses one for each row that the held class wins,
/// down to zero (Page's cumulative sum). Unlike a count of consecutive rows, one stray answer does
/// not send it back to the start. A row without an answer counts for nobody.
#[derive(Clone, Debug, Default)]
pub(super) struct Hold {
    held: Option<u16>,
    leads: Vec<(u16, usize)>,
}

#[derive(Serialize, Deserialize)]
struct StoredHold {
    held: Option<Option<u16>>,
    leads: Vec<(Option<u16>, usize)>,
}

impl Stored for StoredHold {
    const TAG: &'static str = "hold";
    const VERSION: u32 = 1;
}

impl Hold {
    /// Overrules each answer whose class does not yet lead the held one by `rows`.
    pub(super) fn steady(&mut self, rows: usize, answers: &mut Verdicts) {
        for index in 0..answers.len() {
            let (verdict, scores) = answers.get_mut(index);
            let Some(class) = verdict.class else { continue };
            match self.held.filter(|_| verdict.basis != Basis::Given) {
                Some(held) if held == class => self.leads.retain_mut(|(_, lead)| {
                    *lead -= 1;
                    *lead > 0
                }),
                // A label's class has no score until the learner has been given a point of it.
                Some(held)
                    if (held == UNKNOWN || usize::from(held) < scores.len())
                        && self.advance(class) < rows =>
                {
                    overrule(verdict, scores, held);
                }
                _ => {
                    self.held = Some(class);
                    self.leads.clear();
                }
            }
        }
    }

    fn advance(&mut self, rival: u16) -> usize {
        let at = self.leads.iter().position(|(class, _)| *class == rival).unwrap_or(self.leads.len());
        if at == self.leads.len() {
            self.leads.push((rival, 0));
        }
        self.leads[at].1 += 1;
        self.leads[at].1
    }

    pub(super) fn regroup(&mut self, places: &Places) {
        let moved =
            |class| places.get(usize::from(class)).map_or(Some(class), |place| Some((*place)? as u16));
        self.held = self.held.and_then(moved);
        self.leads.clear();
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        let leads = self.leads.iter().map(|&(class, lead)| (Some(class), lead)).collect();
        sections.put(&StoredHold { held: self.held.map(Some), leads });
    }

    pub(super) fn restore(
        sections: &mut Sections,
        rows: usize,
        is_class: impl Fn(u16) -> bool,
    ) -> Result<Self, SnapshotError> {
        let StoredHold { held, leads } = sections.take()?;
        let held = held.flatten();
        let leads: Vec<_> = leads.into_iter().filter_map(|(class, lead)| Some((class?, lead))).collect();
        let is_sound = leads.iter().all(|(_, lead)| (1..rows).contains(lead))
            && held.into_iter().chain(leads.iter().map(|lead| lead.0)).all(is_class);
        is_sound.then_some(Self { held, leads }).ok_or_else(StoredHold::invalid)
    }
}

/// Gives a verdict another class, with at most the confidence that its scores allow that class.
pub(super) fn overrule(verdict: &mut Verdict, scores: &[f64], class: u16) {
    let score = scores.get(usize::from(class)).copied().unwrap_or(1.0 - verdict.confidence);
    (verdict.class, verdict.confidence) = (Some(class), verdict.confidence.min(score));
}
