//! Which column is which in a table that is in memory, by the rules that files are read with.

use starmesh_io::{ColumnRole, Content, Options, assign_roles, is_bookkeeping};

/// A name that no table has. It stands in for a label column that is absent, or is wanted as a feature.
const NO_COLUMN: &str = "\0";

/// The roles of a table's columns.
#[derive(Debug, Default)]
pub struct Columns {
    /// In the order in which they were asked for, or else in the table's.
    pub features: Vec<String>,
    /// The column of times.
    pub time: Option<String>,
    /// Those that are left out only because they hold text.
    pub texts: Vec<String>,
}

impl Columns {
    /// The `label_column` of `options` is exact, and may be absent: see [`label_column`].
    pub fn new(
        mut columns: Vec<(String, Content)>,
        mut options: Options,
    ) -> Result<Self, starmesh_io::Error> {
        if options.label_column.is_none() {
            options.label_column = Some(NO_COLUMN.into());
            columns.push((NO_COLUMN.into(), Content::Text));
        }
        let mut found = Self::default();
        for (role, (name, content)) in assign_roles(&columns, &options)?.into_iter().zip(columns) {
            let is_left_out = || options.ignore.contains(&name) || is_bookkeeping(&name);
            match role {
                ColumnRole::Feature => found.features.push(name),
                ColumnRole::Time => found.time = Some(name),
                ColumnRole::Passed if content == Content::Text && !is_left_out() => found.texts.push(name),
                _ => {}
            }
        }
        if !options.features.is_empty() {
            let chosen: std::collections::HashSet<_> = found.features.drain(..).collect();
            found.features = options.features.into_iter().filter(|name| chosen.contains(name)).collect();
            found.texts.clear();
        }
        Ok(found)
    }
}

/// The place of the column of labels among `names`, if it is there. Here a number is a name, not a place.
pub fn label_column(names: &[String], wanted: Option<String>) -> Option<usize> {
    if let Some(number) = wanted.as_ref().filter(|name| name.trim().parse::<usize>().is_ok()) {
        return names.iter().position(|name| name == number);
    }
    let mut options = Options::default();
    options.label_column = wanted;
    let columns: Vec<_> = names.iter().map(|name| (name, Content::Numbers)).collect();
    assign_roles(&columns, &options).ok()?.iter().position(|&role| role == ColumnRole::Label)
}
