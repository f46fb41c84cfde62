//! A fleet whose keys share their labels.
//!
//! The template holds what is common: the classes, each column's scale, and every label, for the keys
//! yet to come. Rows are taken strictly in order, since any of them may change what the next is told.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Fleet;
use crate::labels::Audience;
use crate::model::{Change, Labelling};
use crate::rows::Rows;
use crate::snapshot::Stored;
use crate::{Answers, Model};

/// A class's first labels reach every key. If all did, the work would grow with the square of the keys,
/// so each later one reaches about as many keys as this.
const LABELS_FOR_ALL: u32 = 32;
const AUDIENCE: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Sharing {
    /// The place of the key that had the latest row.
    pub(super) latest: Option<usize>,
    /// How many labels each class has had since the classes were last changed.
    pub(super) labels_of: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSharing {
    pub(super) latest: Option<usize>,
    pub(super) labels_of: Vec<u32>,
}

impl Stored for StoredSharing {
    const TAG: &'static str = "sharing";
    const VERSION: u32 = 2;
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSharing1 {
    latest: Option<usize>,
}

impl Stored for StoredSharing1 {
    const TAG: &'static str = "sharing";
    const VERSION: u32 = 1;
}

impl From<StoredSharing1> for StoredSharing {
    fn from(StoredSharing1 { latest }: StoredSharing1) -> Self {
        Self { latest, labels_of: Vec::new() }
    }
}

impl Sharing {
    fn next_audience(&mut self, class: usize, keys: usize) -> Audience {
        self.labels_of.resize(self.labels_of.len().max(class + 1), 0);
        let count = self.labels_of[class];
        self.labels_of[class] = count.wrapping_add(1);
        let stride = if count < LABELS_FOR_ALL { 1 } else { keys.div_ceil(AUDIENCE) as u32 };
        Audience { keys: keys as u32, stride, phase: count % stride }
    }
}

impl Fleet {
    pub(super) fn observe_in_turn(
        &mut self,
        keys: &[&str],
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
    ) -> Answers {
        let (mut runs, mut places) = (Vec::new(), Vec::with_capacity(keys.len()));
        for turn in keys.chunk_by(|a, b| a == b) {
            // Where keys come one after another, a range at the end of one would otherwise stay open.
            if let (Some(&Sharing { latest: Some(latest), .. }), None) =
                (self.sharing.as_ref(), self.get(turn[0]))
            {
                self.act(latest, Model::give_range);
            }
            let (index, threads) = (self.index(turn[0]), self.threads);
            let span = places.len()..places.len() + turn.len();
            let labels = labels.get(span.clone()).unwrap_or_default();
            places.extend((0..turn.len()).map(|place| (runs.len(), place)));
            runs.push(self.act(index, |model| {
                model.set_threads(threads);
                model.observe_checked(rows.slice(span), labels, labelling)
            }));
            self.sharing.iter_mut().for_each(|sharing| sharing.latest = Some(index));
        }
        Answers::interleaved(runs, places)
    }

    /// Does something to one key's model, and passes on what it learns if labels are shared.
    pub(super) fn act<T>(&mut self, index: usize, action: impl FnOnce(&mut Model) -> T) -> T {
        let model = &mut self.models[index];
        if self.sharing.is_none() {
            return action(model);
        }
        model.align_with(&self.template);
        let (result, changes) = model.noting_changes(action);
        self.template.align_with(model);
        if !changes.is_empty() {
            self.pass_on(index, &changes);
        }
        result
    }

    fn pass_on(&mut self, from: usize, changes: &[Change]) {
        let Self { template, models, sharing: Some(sharing), .. } = self else { return };
        let classes = template.class_list().clone();
        // A label may be replaced in the very call in which it is learned.
        let mut audiences = HashMap::new();
        let mut bereft = Vec::new();
        for change in changes {
            let audience = match change {
                Change::Learned { id, example, .. } => {
                    let audience = sharing.next_audience(example.class, models.len());
                    models[from].set_audience(*id, audience);
                    *audiences.entry(*id).insert_entry(audience).get()
                }
                Change::Withdrawn(entry) => {
                    bereft.push(entry.example.class);
                    audiences.get(&entry.id).copied().unwrap_or(entry.audience)
                }
            };
            for other in audience.among(models.len()).filter(|&other| other != from) {
                models[other].follow(change, &classes);
            }
            if audience.has_template() {
                template.follow(change, &classes);
            }
        }
        bereft.retain(|&class| !models.values().chain([&*template]).any(|model| model.needs_class(class)));
        if !bereft.is_empty() {
            let (classes, places) = classes.without(&bereft);
            self.regroup(&classes, &places);
        }
    }
}
