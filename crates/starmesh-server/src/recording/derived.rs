//! A value that is costly to make, and is kept until what it was made from changes.

use std::sync::Mutex;

use crate::refusal::Result;
use crate::threads::lock;

pub(super) struct Derived<K, T> {
    latest: Mutex<Option<(K, T)>>,
    /// Held while a value is made, so that those who want the same one wait for it.
    turn: Mutex<()>,
}

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self { latest: None.into(), turn: ().into() }
    }
}

impl<K: PartialEq, T: Clone> Derived<K, T> {
    pub(super) fn get(&self, source: K, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let _turn = lock(&self.turn);
        if let Some((_, value)) = lock(&self.latest).as_ref().filter(|(made_from, _)| *made_from == source) {
            return Ok(value.clone());
        }
        make().inspect(|value| *lock(&self.latest) = Some((source, value.clone())))
    }

    /// Whatever it was made from. This never waits.
    pub(super) fn latest(&self) -> Option<T> {
        lock(&self.latest).as_ref().map(|(_, value)| value.clone())
    }

    /// What that was made from.
    pub(super) fn source(&self) -> Option<K>
    where
        K: Copy,
    {
        lock(&self.latest).as_ref().map(|(source, _)| *source)
    }

    pub(super) fn forget(&self) {
        lock(&self.latest).take();
    }
}
