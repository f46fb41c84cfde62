//! Which keys of a fleet learned a shared label, so that the same keys can unlearn it.

/// Every `stride`th of the `keys` that there were, from `phase` on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Audience {
    pub(crate) keys: u32,
    pub(crate) stride: u32,
    pub(crate) phase: u32,
}

impl Audience {
    pub(crate) const EVERY_KEY: Self = Self { keys: 0, stride: 1, phase: 0 };

    /// Whether the model that new keys start from is among them.
    pub(crate) fn has_template(self) -> bool {
        self.phase == 0
    }

    /// The places of those that have the label, now that there are `keys`.
    pub(crate) fn among(self, keys: usize) -> impl Iterator<Item = usize> {
        let then = keys.min(self.keys as usize);
        let since = then..if self.has_template() { keys } else { then };
        (self.phase as usize..then).step_by(self.stride as usize).chain(since)
    }
}
