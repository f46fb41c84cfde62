//! What a fleet needs of its models.

use super::Model;
use crate::labels::{Audience, Classes, Entry, Example, Ledger};
use crate::rows::Rows;

/// Something that happened to one key's labels, on its way to the other keys.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// `factors` say how its own model scaled it.
    Learned {
        id: u64,
        example: Example,
        factors: Vec<f64>,
    },
    Withdrawn(Entry),
}

impl Model {
    /// Takes note of rows that went to a fleet's keys.
    pub(crate) fn count(&mut self, rows: Rows<'_>) {
        if rows.len > 0 {
            self.fix_width(rows.width);
        }
        self.rows += rows.len as u64;
    }

    /// A fork for one of a fleet's keys. If labels are `shared`, it leaves the account of those that it
    /// starts with to the fleet.
    pub(crate) fn fork_for_key(&self, shared: bool) -> Self {
        if shared { Self { ledger: Ledger::default(), ..self.fork() } } else { self.fork() }
    }

    pub(crate) fn take_medium(&mut self, template: &Self) {
        self.medium.clone_from(&template.medium);
        self.input_changed();
    }

    pub(crate) fn class_list(&self) -> &Classes {
        &self.classes
    }

    /// Whether the class has labels here, or is the background, which needs none.
    pub(crate) fn needs_class(&self, class: usize) -> bool {
        self.classes.background() == Some(class) || self.ledger.has_class(class)
    }

    /// Takes over the classes and the column scales of `other`, which must be no older than its own.
    pub(crate) fn align_with(&mut self, other: &Self) {
        self.take_classes(&other.classes);
        let own = self.pipeline.as_mut().and_then(|pipeline| pipeline.scale_mut());
        if let (Some(own), Some(other)) = (own, other.pipeline.as_ref().and_then(|other| other.scale())) {
            own.measure_like(other);
        }
    }

    /// `classes` must start with its own.
    pub(crate) fn take_classes(&mut self, classes: &Classes) {
        if self.classes.len() < classes.len() {
            self.classes.clone_from(classes);
        }
    }

    /// Runs `action`, and also returns what happened to the model's labels meanwhile.
    pub(crate) fn noting_changes<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> (T, Vec<Change>) {
        self.changes = Some(Vec::new());
        let result = action(self);
        (result, self.changes.take().unwrap_or_default())
    }

    pub(crate) fn set_audience(&mut self, id: u64, audience: Audience) {
        self.ledger.get_mut(id).into_iter().for_each(|entry| entry.audience = audience);
    }

    /// Does as another key did. Both measure on one scale.
    pub(crate) fn follow(&mut self, change: &Change, classes: &Classes) {
        self.take_classes(classes);
        self.with_pipeline(|pipeline, call| match change {
            Change::Learned { example, factors, .. } => {
                pipeline.scale_mut().into_iter().for_each(|scale| scale.fill_factors(factors));
                pipeline.learn(example, call);
            }
            Change::Withdrawn(entry) if entry.example.is_empty() => {}
            Change::Withdrawn(entry) => pipeline.unlearn(&entry.example, call),
        });
    }

    /// Learns from the open range now, if any window lies inside it.
    pub(crate) fn give_range(&mut self) {
        self.with_pipeline(|pipeline, call| pipeline.close_range(true, call));
    }
}
