//! Smoothing for a finished series, where a change can be put where it began.

use super::events::Segment;
use super::hold::overrule;
use crate::verdicts::Stretches;
use crate::{Basis, Config};

/// Settles the answers of a whole series.
pub(crate) fn settle(config: &Config, answers: &mut Stretches) {
    config.min_confidence().inspect(|&least| answers.verdicts.abstain(least));
    config.hold().inspect(|&rows| hold(answers, rows));
}

/// The events of a whole series.
pub(crate) fn events_of(answers: &Stretches) -> Vec<Segment> {
    let (mut events, mut current) = (Vec::new(), None::<Segment>);
    for index in 0..answers.ends.len() {
        let ((verdict, scores), rows) = (answers.verdicts.get(index), answers.rows_of(index));
        let last = rows.end as u64 - 1;
        events.extend(current.take_if(|event| !event.goes_on(verdict.class, scores, last)));
        let Some(class) = verdict.class else { continue };
        let event = current.get_or_insert_with(|| Segment::starting(class, rows.start as u64));
        event.extend(last, rows.len() as u64, verdict.confidence, answers.verdicts.reasons(index));
    }
    events.extend(current);
    events.iter_mut().for_each(|event| event.is_over = true);
    events
}

/// The cumulative sums of a live [`Hold`](super::hold::Hold). Once a rival leads by `rows`, the change
/// is dated back to where its lead last stood at zero, which is Page's estimate of it.
fn hold(answers: &mut Stretches, rows: usize) {
    let mut held = commonest_at_start(answers, rows.saturating_mul(2));
    let mut chosen = vec![held; answers.ends.len()];
    // Each rival, its lead, and the stretch at which that began.
    let mut leads: Vec<(u16, usize, usize)> = Vec::new();
    for (index, verdict) in answers.verdicts.verdicts().enumerate() {
        let length = answers.rows_of(index).len();
        match verdict.class {
            None => {}
            class if class == held && verdict.basis != Basis::Given => leads.retain_mut(|(_, lead, _)| {
                *lead = lead.saturating_sub(length);
                *lead > 0
            }),
            Some(class) => {
                let known = leads.iter().position(|lead| lead.0 == class);
                let (_, lead, since) = known.map_or((class, 0, index), |place| leads.swap_remove(place));
                if lead + length >= rows || verdict.basis == Basis::Given {
                    held = Some(class);
                    chosen[since..index].fill(held);
                    leads.clear();
                } else {
                    leads.push((class, lead + length, since));
                }
            }
        }
        chosen[index] = held;
    }
    for (index, class) in chosen.into_iter().enumerate() {
        let (verdict, scores) = answers.verdicts.get_mut(index);
        if let (Some(own), Some(class)) = (verdict.class, class)
            && own != class
        {
            overrule(verdict, scores, class);
        }
    }
}

fn commonest_at_start(answers: &Stretches, rows: usize) -> Option<u16> {
    let mut counts = indexmap::IndexMap::<u16, usize>::new();
    let answered =
        answers.verdicts.verdicts().enumerate().filter_map(|(index, verdict)| Some((index, verdict.class?)));
    answered.fold(rows, |left, (index, class)| {
        let taken = answers.rows_of(index).len().min(left);
        *counts.entry(class).or_default() += taken;
        left - taken
    });
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(class, _)| class)
}
