//! The ledgers of a fleet's keys, and the classes that they have in common.

use std::ops::RangeInclusive;

use super::Fleet;
use crate::labels::{Classes, check_unreserved};
use crate::regrouping::Places;
use crate::{Error, Label, Model, Result};

impl Fleet {
    /// [`Model::teach`] for a key. The row is numbered within the key.
    pub fn teach(&mut self, key: &str, row: u64, label: &str) -> Result<()> {
        self.act(self.known(key)?, |model| model.teach(row, label))
    }

    /// [`Model::teach_range`] for a key.
    pub fn teach_range(&mut self, key: &str, rows: RangeInclusive<u64>, label: &str) -> Result<()> {
        self.act(self.known(key)?, |model| model.teach_range(rows, label))
    }

    /// [`Model::name_state`] for a key.
    pub fn name_state(&mut self, key: &str, id: u64, class: &str) -> Result<Vec<u64>> {
        self.act(self.known(key)?, |model| model.name_state(id, class))
    }

    /// [`Model::dismiss_state`] for a key.
    pub fn dismiss_state(&mut self, key: &str, id: u64) -> Result<()> {
        self.act(self.known(key)?, |model| model.dismiss_state(id))
    }

    /// [`Model::labels`] of each key in turn. A shared label is listed by the key that it was given to.
    pub fn labels(&self) -> impl DoubleEndedIterator<Item = Label<'_>> {
        let keyed = self.models.iter();
        keyed.flat_map(|(key, model)| model.labels().map(move |label| Label { key: Some(key), ..label }))
    }

    /// [`Model::stamp_labels`] for a key. One that has had no rows needs none.
    pub fn stamp_labels(&mut self, key: &str, time_of: impl FnMut(u64) -> Option<String>) {
        if let Some(model) = self.models.get_mut(key) {
            model.stamp_labels(time_of);
        }
    }

    /// [`Model::retract`] for a key. If labels are shared, every key that learned it unlearns it.
    pub fn retract(&mut self, key: &str, id: u64) -> Result<()> {
        self.act(self.known(key)?, |model| model.retract(id))
    }

    /// [`Model::rename`] in every key that has the class, and for those yet to come.
    pub fn rename(&mut self, class: &str, name: &str) -> Result<()> {
        Classes::check_name(name)?;
        check_unreserved(&[Some(name)], self.template.config())?;
        self.in_each_with(class, |model| model.rename(class, name))
    }

    /// [`Model::remove`] in every key that has the class, and for those yet to come.
    pub fn remove(&mut self, class: &str) -> Result<()> {
        self.in_each_with(class, |model| model.remove(class))
    }

    fn in_each_with(&mut self, class: &str, action: impl Fn(&mut Model) -> Result<()>) -> Result<()> {
        let has_class = |model: &Model| model.class_list().find(class).is_some();
        if !has_class(&self.template) && !self.models.values().any(has_class) {
            return Err(Error::UnknownClass { name: class.into() });
        }
        if let Some(sharing) = &mut self.sharing {
            sharing.labels_of.clear();
            self.models.values_mut().for_each(|model| model.take_classes(self.template.class_list()));
        }
        self.models
            .values_mut()
            .chain([&mut self.template])
            .filter(|model| has_class(model))
            .try_for_each(action)
    }

    /// Changes the classes that the keys share.
    pub(super) fn regroup(&mut self, classes: &Classes, places: &Places) {
        for model in self.models.values_mut() {
            model.take_classes(self.template.class_list());
            model.regroup(classes.clone(), places);
        }
        self.template.regroup(classes.clone(), places);
        self.sharing.iter_mut().for_each(|sharing| sharing.labels_of.clear());
    }

    fn known(&self, key: &str) -> Result<usize> {
        self.models.get_index_of(key).ok_or_else(|| Error::UnknownKey { key: key.into() })
    }
}
