//! The classes as the page shows them.

use std::ops::Range;

use starmesh_io::SortFew;

use super::super::Bout;
use super::words;
use crate::html::{self, MOST_CLASSES};

/// In natural order, with the background last. Throughout the report, a class is its place in this order.
#[derive(Debug)]
pub(super) struct Classes {
    names: Vec<String>,
    /// For each class as bouts number it.
    places: Vec<usize>,
    pub(super) background: Option<usize>,
}

impl Classes {
    pub(super) fn new(names: &[String], background: Option<usize>) -> Self {
        let mut order = html::in_natural_order(names);
        order.sort_few_by_key(|&class| Some(class) == background);
        let mut places = vec![0; names.len()];
        order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        Self {
            names: order.iter().map(|&class| names[class].clone()).collect(),
            background: background.and_then(|class| places.get(class).copied()),
            places,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    /// All but the background.
    pub(super) fn events(&self) -> Range<usize> {
        0..self.background.unwrap_or(self.len())
    }

    pub(super) fn place(&self, class: usize) -> Option<usize> {
        self.places.get(class).copied()
    }

    pub(super) fn of(&self, bout: &Bout) -> Option<usize> {
        self.place(bout.class)
    }

    pub(super) fn name(&self, class: usize) -> String {
        words::name(&self.names[class])
    }

    /// Its colour and its name, for a line of text.
    pub(super) fn label(&self, class: usize) -> String {
        format!(r#"<span class="class">{}{}</span>"#, html::swatch(&self.colour(class)), self.name(class))
    }

    /// Its colour and its name, for a drawing.
    pub(super) fn look(&self, class: usize) -> (String, Option<String>) {
        (self.colour(class), Some(words::plain(&self.names[class])))
    }

    pub(super) fn colour(&self, class: usize) -> String {
        if Some(class) == self.background { "var(--quiet)".into() } else { html::colour(class) }
    }

    pub(super) fn legend(&self) -> impl Iterator<Item = String> {
        let rest = self.events().len().checked_sub(MOST_CLASSES).filter(|&rest| rest > 0);
        let shown = self.events().take(MOST_CLASSES).chain(self.background);
        shown.map(|class| self.label(class)).chain(rest.map(|rest| format!("and {rest} more")))
    }
}
