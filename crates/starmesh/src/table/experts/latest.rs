//! The class of the label that is latest in the stream, for as long as it is fresh.

use serde::{Deserialize, Serialize};

use super::{Expert, Knowledge, Label, Notes, Query, tuning};
use crate::snapshot::{Sections, Stored, require};

#[derive(Clone, Debug, Default)]
pub(super) struct Latest {
    /// Its class and time.
    label: Option<(usize, u64)>,
    /// The usual number of points from one label to the next, and how many gaps that is the mean of.
    gap: f32,
    gaps: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredLatest(Option<(usize, u64)>, f32, f32);

impl Stored for StoredLatest {
    const TAG: &'static str = "latest";
    const VERSION: u32 = 1;
}

impl Latest {
    fn note(&mut self, label: &Label) {
        let Some(time) = label.time.filter(|&time| self.label.is_none_or(|(_, last)| last <= time)) else {
            return;
        };
        if let Some((_, last)) = self.label.replace((label.class(), time)) {
            self.gaps = (self.gaps + 1.0).min(tuning().gap_memory);
            self.gap += ((time - last) as f32 - self.gap) / self.gaps;
        }
    }
}

impl Expert for Latest {
    fn name(&self) -> &'static str {
        StoredLatest::TAG
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        evidence.fill(0.0);
        let Some(((class, time), now)) = self.label.zip(query.time) else { return };
        let is_cut_off = (time < knowledge.resumed) != (now < knowledge.resumed);
        let staleness = now.abs_diff(time) as f32 / self.gap.max(1.0) / tuning().fresh_gaps;
        if !is_cut_off && staleness < 20.0 {
            evidence[class] = tuning().fresh * (-staleness).exp();
        }
    }

    fn learn(&mut self, _knowledge: &Knowledge, label: &Label, _query: &Query, _notes: &mut Notes) {
        self.note(label);
    }

    fn remake(&mut self, knowledge: &Knowledge) {
        *self = Self::default();
        knowledge.labels.in_order().into_iter().for_each(|index| self.note(&knowledge.labels.list[index]));
    }

    fn save(&self, sections: &mut Sections) {
        sections.put(&StoredLatest(self.label, self.gap, self.gaps));
    }

    fn restore(&mut self, sections: &mut Sections, knowledge: &Knowledge) -> Option<()> {
        if let Some(StoredLatest(label, gap, gaps)) = sections.take_optional().ok()? {
            *self = Self { label, gap, gaps };
        }
        require(self.label.is_none_or(|(class, _)| class < knowledge.labels.classes()))
    }
}
