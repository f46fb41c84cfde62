//! Which columns are features, and what the others are for.

use super::reading::Reading;
use crate::message::{counted, listed, quoted};
use crate::names::{self, Names};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// This many features: one, or the length of a vector.
    Feature(usize),
    Label,
    Key,
    Passed,
    /// Passed through on the evidence of the first rows alone, so a number in it is an error.
    PresumedText,
    /// A vector that is not used, and too long to pass through.
    Dropped,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: String,
    pub role: Role,
    pub reading: Reading,
}

impl Column {
    pub(crate) fn new(name: impl Into<String>, role: Role) -> Self {
        Self { name: name.into(), role, reading: Reading::Plain }
    }

    pub(crate) fn is_passed(&self) -> bool {
        matches!(self.role, Role::Key | Role::Passed | Role::PresumedText) || self.reading == Reading::Late
    }
}

/// The columns of a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub columns: Vec<Column>,
    /// The passed-through column that holds times.
    pub time: Option<String>,
}

impl Layout {
    /// Holds the features to those of an earlier run, and puts them in its order.
    pub(super) fn continue_from(&mut self, earlier: &Self, names: &Names) -> Result<()> {
        let mut places = Vec::new();
        for (name, width) in earlier.features() {
            let place = names.find(name).ok_or_else(|| {
                Error::data(format!(
                    "there is no column {}; the model's features are {}",
                    quoted(name),
                    listed(earlier.features().map(|(name, _)| name))
                ))
            })?;
            if let Role::Feature(found) = self.columns[place].role
                && found != width
            {
                let message =
                    format!("it has {}, but the saved model has {width}", counted(found as u64, "value"));
                return Err(Error::data(message).in_column(name));
            }
            places.push(place);
        }
        let mut slots = places.clone();
        slots.sort_unstable();
        let current =
            (0..self.columns.len()).filter(|&index| matches!(self.columns[index].role, Role::Feature(_)));
        if !current.eq(slots.iter().copied()) {
            return Err(Error::usage(format!(
                "these options choose other features than the saved model's ({}); drop them, or start a new state",
                listed(earlier.features().map(|(name, _)| name))
            )));
        }
        let ordered: Vec<_> = places.iter().map(|&place| self.columns[place].clone()).collect();
        slots.into_iter().zip(ordered).for_each(|(slot, column)| self.columns[slot] = column);
        Ok(())
    }

    /// The name and width of each feature column.
    pub(crate) fn features(&self) -> impl Iterator<Item = (&str, usize)> {
        self.columns.iter().filter_map(|column| match column.role {
            Role::Feature(width) => Some((column.name.as_str(), width)),
            _ => None,
        })
    }

    pub(crate) fn width(&self) -> usize {
        self.features().map(|(_, width)| width).sum()
    }

    /// Each feature column, and the number of its first feature.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns
            .iter()
            .scan(0, |next, column| {
                let Role::Feature(width) = column.role else { return Some(None) };
                Some(Some((std::mem::replace(next, *next + width), column)))
            })
            .flatten()
    }

    /// The column that feature number `index` comes from.
    pub(crate) fn feature_column(&self, mut index: usize) -> &str {
        let holds = |&(_, width): &(&str, usize)| index.checked_sub(width).map(|rest| index = rest).is_none();
        self.features().find(holds).map_or("", |(name, _)| name)
    }

    pub(crate) fn passed(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.is_passed()).map(|column| column.name.as_str())
    }

    pub(crate) fn passed_index(&self, name: &str) -> Option<usize> {
        self.passed()
            .position(|other| other == name)
            .or_else(|| self.passed().position(|other| names::same(other, name)))
    }

    pub(crate) fn named(&self, role: Role) -> Option<&str> {
        self.columns.iter().find(|column| column.role == role).map(|column| column.name.as_str())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// One line that says which column is which.
    pub(crate) fn describe(&self) -> String {
        let features = listed(self.features().map(|(name, _)| name));
        let mut line = format!("{}: {features}", counted(self.width() as u64, "feature"));
        let named = |fits: fn(&Column) -> bool| {
            listed(self.columns.iter().filter(|column| fits(column)).map(|column| column.name.as_str()))
        };
        for (title, names) in [
            (
                "empty at first, and learned from when numbers come",
                named(|column| column.reading == Reading::Late),
            ),
            ("label", listed(self.named(Role::Label))),
            ("key", listed(self.named(Role::Key))),
            ("passed through", named(|column| matches!(column.role, Role::Passed | Role::PresumedText))),
        ] {
            if !names.is_empty() {
                line += &format!("; {title}: {names}");
            }
        }
        line
    }
}
