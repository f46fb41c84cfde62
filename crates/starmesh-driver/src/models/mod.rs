//! One model, or one for each key, behind the same calls. A single model ignores the key that a call is given.

/// Calls a method that [`Model`] and [`Fleet`] both have.
macro_rules! either {
    ($models:expr, $each:ident => $call:expr) => {
        match $models {
            Inner::One($each) => $call,
            Inner::Keyed($each) => $call,
        }
    };
}

mod answering;
mod labels;
mod options;
mod room;

use std::borrow::Cow;

use indexmap::IndexSet;
pub use labels::Correction;
use starmesh::{Config, Fleet, Model, SnapshotError, Warning};
use starmesh_io::Checkpoint;

use crate::Result;
use crate::error::Misfit;

/// The name under which a snapshot keeps the reader's checkpoint.
const CHECKPOINT: &str = "input";

/// How rows are divided among models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    /// All go to one model.
    None,
    /// Each key has a model of its own.
    Apart,
    /// Each key has a model of its own, and a label teaches them all.
    SharingLabels,
}

impl Keys {
    /// Refuses to share labels without keys.
    pub fn new(has_keys: bool, share_labels: bool) -> Result<Self> {
        match (has_keys, share_labels) {
            (false, false) => Ok(Self::None),
            (false, true) => Err(Misfit::SharingWithoutKeys.into()),
            (true, false) => Ok(Self::Apart),
            (true, true) => Ok(Self::SharingLabels),
        }
    }
}

/// The models of a stream.
#[derive(Debug, Clone)]
pub struct Models(Inner);

#[derive(Debug, Clone)]
enum Inner {
    One(Model),
    Keyed(Fleet),
}

impl From<Model> for Models {
    fn from(model: Model) -> Self {
        Self(Inner::One(model))
    }
}

impl Models {
    /// Models that have seen nothing.
    pub fn new(config: Config, keys: Keys) -> Self {
        Self::starting_from(Model::new(config), keys)
    }

    fn starting_from(model: Model, keys: Keys) -> Self {
        Self(match keys {
            Keys::None => Inner::One(model),
            Keys::Apart => Inner::Keyed(Fleet::new(&model)),
            Keys::SharingLabels => Inner::Keyed(Fleet::sharing_labels(&model)),
        })
    }

    /// Models for another stream, which start at row 0 with what these have learned in common.
    pub fn fork(&self, keys: Keys) -> Result<Self> {
        match self.keys() {
            Keys::Apart => Err(Misfit::NoCommonModel.into()),
            Keys::None | Keys::SharingLabels => {
                Ok(Self::starting_from(self.template().fork(), keys).with_lengths(self.lengths()))
            }
        }
    }

    /// These models, for rows that are divided by `keys`. A single model is the start of each key.
    pub fn carry_on(self, keys: Keys) -> Result<Self> {
        let lengths = self.lengths();
        match (self.keys(), keys, self.0) {
            (_, _, Inner::One(model)) => Ok(Self::starting_from(model, keys).with_lengths(lengths)),
            (_, Keys::None, _) => Err(Misfit::KeysMissing.into()),
            (Keys::Apart, Keys::SharingLabels, _) => Err(Misfit::KeysApart.into()),
            (_, _, fleet) => Ok(Self(fleet)),
        }
    }

    /// Opens a snapshot of either kind.
    pub fn from_bytes(bytes: &[u8]) -> starmesh::Result<Self> {
        match Model::from_bytes(bytes) {
            Err(starmesh::Error::Snapshot(SnapshotError::Keyed)) => {
                Fleet::from_bytes(bytes).map(Inner::Keyed)
            }
            model => model.map(Inner::One),
        }
        .map(Self)
    }

    /// The whole state.
    pub fn to_bytes(&self) -> Vec<u8> {
        either!(&self.0, each => each.to_bytes())
    }

    /// Writes the whole state into an empty file. That of many keys is never held in memory.
    pub fn write_to(&self, mut file: &std::fs::File) -> std::io::Result<()> {
        match &self.0 {
            Inner::One(model) => std::io::Write::write_all(&mut file, &model.to_bytes()),
            Inner::Keyed(fleet) => fleet.write_to(file),
        }
    }

    /// Where the input stopped. Models that no reader fed know only their columns' names.
    pub fn checkpoint(&self) -> Result<Checkpoint, starmesh_io::Error> {
        let model = self.template();
        let saved = model.attachment(CHECKPOINT).map(Checkpoint::from_bytes).transpose()?;
        Ok(saved.unwrap_or_else(|| Checkpoint::of_features(model.column_names())).at_row(model.rows()))
    }

    /// Keeps the bytes of a [`Checkpoint`], for [`checkpoint`](Self::checkpoint).
    pub fn set_checkpoint(&mut self, bytes: Vec<u8>) {
        self.attach(CHECKPOINT, bytes);
    }

    /// See [`Model::attach`].
    pub fn attach(&mut self, name: &str, bytes: Vec<u8>) {
        either!(&mut self.0, each => each.attach(name, bytes));
    }

    /// Has the state carry a study of the same marks, until its labels change.
    pub fn carry(&mut self, study: &starmesh::study::Study) {
        let (name, bytes) = study.attachment_for(self.template());
        self.attach(&name, bytes);
    }

    /// Names the columns, unless they have names or `names` is empty.
    pub fn name_columns(&mut self, names: &[String]) -> starmesh::Result<()> {
        if names.is_empty() || !self.template().column_names().is_empty() {
            return Ok(());
        }
        either!(&mut self.0, each => each.set_column_names(names.into()))
    }

    /// Tells the models what their input is, as far as they do not know: the names of its columns, which may
    /// have none, and its rate if it is sound.
    pub fn describe_input(&mut self, names: &[String], sound_rate: Option<f64>) -> starmesh::Result<()> {
        if let (Some(rate), None) = (sound_rate, self.template().sound_rate()) {
            either!(&mut self.0, each => each.set_sound_rate(rate))?;
        }
        self.name_columns(names)
    }

    /// See [`Model::set_background`].
    pub fn set_background(&mut self, class: &str) -> starmesh::Result<()> {
        either!(&mut self.0, each => each.set_background(class))
    }

    /// See [`Model::set_threads`].
    pub fn set_threads(&mut self, threads: usize) {
        either!(&mut self.0, each => each.set_threads(threads));
    }

    /// How rows are divided among these models.
    pub fn keys(&self) -> Keys {
        match &self.0 {
            Inner::One(_) => Keys::None,
            Inner::Keyed(fleet) if fleet.shares_labels() => Keys::SharingLabels,
            Inner::Keyed(_) => Keys::Apart,
        }
    }

    /// The model that holds the options, the column names and the count of all rows.
    pub fn template(&self) -> &Model {
        match &self.0 {
            Inner::One(model) => model,
            Inner::Keyed(fleet) => fleet.template(),
        }
    }

    /// Each model that rows go to, with its key.
    pub fn iter(&self) -> Box<dyn ExactSizeIterator<Item = (Option<&str>, &Model)> + '_> {
        match &self.0 {
            Inner::One(model) => Box::new([(None, model)].into_iter()),
            Inner::Keyed(fleet) => Box::new(fleet.iter().map(|(key, model)| (Some(key), model))),
        }
    }

    /// The model of a key that has been seen.
    pub fn get(&self, key: &str) -> starmesh::Result<&Model> {
        match &self.0 {
            Inner::One(model) => Ok(model),
            Inner::Keyed(fleet) => {
                fleet.get(key).ok_or_else(|| starmesh::Error::UnknownKey { key: key.into() })
            }
        }
    }

    /// The model that the key's next row would go to.
    pub fn next_for(&self, key: &str) -> Cow<'_, Model> {
        self.get(key).map_or_else(|_| Cow::Owned(self.template().fork()), Cow::Borrowed)
    }

    /// The classes of every key, in each spelling, in the order first seen.
    pub fn classes(&self) -> IndexSet<&str> {
        let of_keys = self.iter().flat_map(|(_, model)| model.classes());
        self.template().classes().iter().chain(of_keys).map(String::as_str).collect()
    }

    /// Each model's warnings, with its key.
    pub fn warnings(&self) -> impl Iterator<Item = (Option<&str>, Warning)> {
        self.iter().flat_map(|(key, model)| model.warnings().into_iter().map(move |warning| (key, warning)))
    }
}
