//! The classes that a stream no longer has. Its history still has answers of theirs, and must go on showing them.

use crate::store::records::{FormerClass, FormerClasses};

const KEPT: usize = 256;

impl FormerClasses {
    /// Follows a change in the possible predictions. `heir` is the class that took the labels of any that went.
    pub(super) fn follow(&mut self, before: &[String], after: &[String], heir: Option<&str>) {
        self.0.retain(|former| !after.contains(&former.name));
        for name in before.iter().filter(|name| !after.contains(name)) {
            if let Some(heir) = heir {
                let bequests = self.0.iter_mut().filter(|former| former.heir.as_ref() == Some(name));
                bequests.for_each(|former| former.heir = Some(heir.into()));
            }
            self.0.push(FormerClass { name: name.clone(), heir: heir.map(Into::into) });
        }
        self.0.drain(..self.0.len().saturating_sub(KEPT));
    }

    /// The name under which answers of `class` are shown.
    pub(super) fn shown<'a>(&'a self, class: &'a str) -> &'a str {
        self.0
            .iter()
            .find(|former| former.name == class)
            .and_then(|former| former.heir.as_deref())
            .unwrap_or(class)
    }
}
