//! Something for each key, which a stream without keys reaches with no search.

use indexmap::IndexMap;

/// The rows of a stream without keys have the empty key.
#[derive(Debug, Clone)]
pub(crate) struct ByKey<T> {
    unkeyed: Option<T>,
    keyed: IndexMap<String, T>,
}

impl<T> ByKey<T> {
    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        if key.is_empty() { self.unkeyed.as_ref() } else { self.keyed.get(key) }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut T> {
        if key.is_empty() { self.unkeyed.as_mut() } else { self.keyed.get_mut(key) }
    }

    /// The key's value, which `new` makes if it has none.
    #[inline]
    pub(crate) fn or_insert_with(&mut self, key: &str, new: impl FnOnce() -> T) -> &mut T {
        if key.is_empty() {
            return self.unkeyed.get_or_insert_with(new);
        }
        let place =
            self.keyed.get_index_of(key).unwrap_or_else(|| self.keyed.insert_full(key.into(), new()).0);
        &mut self.keyed[place]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.unkeyed.is_none() && self.keyed.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        let keyed = self.keyed.iter().map(|(key, value)| (key.as_str(), value));
        self.unkeyed.iter().map(|value| ("", value)).chain(keyed)
    }
}

impl<T> Default for ByKey<T> {
    fn default() -> Self {
        Self { unkeyed: None, keyed: IndexMap::new() }
    }
}

impl<K: Into<String>, T> FromIterator<(K, T)> for ByKey<T> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(entries: I) -> Self {
        let mut keyed: IndexMap<_, _> = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self { unkeyed: keyed.shift_remove(""), keyed }
    }
}
