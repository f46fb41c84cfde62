//! One label, and what the labels of a row come to.

use crate::message::Position;
use crate::values::class;

#[derive(Debug)]
pub(super) struct Label {
    pub class: String,
    pub position: Position,
    pub start: f64,
    pub end: f64,
    /// The place of the first row that it was given to.
    pub used_at: Option<f64>,
}

impl Label {
    pub(super) fn new(class: &str, position: Position, [start, end]: [f64; 2]) -> Self {
        Self { class: class.to_owned(), position, start, end, used_at: None }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        class::same(&self.class, &other.class)
    }
}

/// The label that a row has, and one of another class that has as good a claim to it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Claim<T> {
    pub label: T,
    pub rival: Option<T>,
}

impl Claim<usize> {
    /// The claim of those of `labels` that are `equals` at a row.
    pub(super) fn among(labels: &[Label], equals: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut equals = equals.into_iter();
        let label = equals.next()?;
        Some(Self { label, rival: equals.find(|&other| !labels[other].agrees_with(&labels[label])) })
    }

    #[inline]
    pub(super) fn of(self, labels: &[Label]) -> Claim<&Label> {
        Claim { label: &labels[self.label], rival: self.rival.map(|rival| &labels[rival]) }
    }
}
