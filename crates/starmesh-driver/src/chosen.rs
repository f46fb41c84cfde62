//! What the option `window=auto` chose, in the input's own terms.

use std::fmt;

use serde::Serialize;
use starmesh::Choice;

use crate::{Answered, Models};

/// A longer list of columns is cut short in a sentence.
const NAMED: usize = 8;

/// A [`Choice`], with names for its columns. It displays as a phrase.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Chosen {
    /// The rows in a window. There is none if the rows were taken as a table.
    pub window: Option<usize>,
    /// The rows from one window to the next.
    pub hop: Option<usize>,
    /// The columns that were left out as noise, if the columns have names.
    pub unused: Vec<String>,
    /// The library's own words for it.
    #[serde(skip)]
    phrase: String,
}

impl Chosen {
    pub(crate) fn new(choice: &Choice, names: &[String]) -> Self {
        let phrase = choice.to_string();
        let Choice::Recording { window, hop, columns, .. } = choice else {
            return Self { window: None, hop: None, unused: Vec::new(), phrase };
        };
        let unused = names.iter().enumerate().filter(|(place, _)| !columns.contains(place));
        Self {
            window: Some(*window),
            hop: Some(*hop),
            unused: unused.map(|(_, name)| name.clone()).collect(),
            phrase,
        }
    }
}

impl fmt::Display for Chosen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase)?;
        for (index, name) in self.unused.iter().take(NAMED).enumerate() {
            write!(f, "{}{}", if index == 0 { ", leaving out " } else { ", " }, name.escape_debug())?;
        }
        match self.unused.len().saturating_sub(NAMED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

impl Models {
    /// What a key's model has chosen so far.
    pub fn chosen(&self, key: &str) -> Option<Chosen> {
        Some(Chosen::new(&self.get(key).ok()?.choice()?, self.template().column_names()))
    }

    /// The first model that has chosen, with its key.
    pub fn first_chosen(&self) -> Option<(Option<&str>, Chosen)> {
        let is_choosing = self.template().config().window_is_auto();
        self.iter()
            .take_while(|_| is_choosing)
            .find_map(|(key, _)| Some((key, self.chosen(key.unwrap_or_default())?)))
    }
}

impl Answered {
    /// What was chosen for a finished table whose columns have these names, or none.
    pub fn chosen(&self, names: &[String]) -> Option<Chosen> {
        Some(Chosen::new(self.whole.as_ref()?.choice.as_ref()?, names))
    }
}
