//! The readers' choice of columns, for tables that are in memory already.

use super::first_rows::FirstRows;
use super::layout::{Layout, Role};
use crate::records::{Declared, Header, LateRows, Record};
use crate::{Options, Result};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Numbers or booleans.
    Numbers,
    /// This many numbers in each row.
    Vector(usize),
    /// Anything else.
    Text,
    /// Dates, times of day or durations.
    Times,
}

/// What a column is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnRole {
    /// It is learned from.
    Feature,
    /// It holds the classes.
    Label,
    /// It says which stream a row belongs to.
    Key,
    /// It is the stream's clock.
    Time,
    /// It plays no part.
    Passed,
}

/// The role of each column, by the rules and the `options` that files are read with.
///
/// ```
/// use starmesh_io::{ColumnRole::*, Content::*, Options, assign_roles};
///
/// let columns = [("at", Times), ("user_id", Numbers), ("x", Numbers), ("note", Text), ("Label", Text)];
/// assert_eq!(assign_roles(&columns, &Options::default())?, [Time, Passed, Feature, Passed, Label]);
/// # Ok::<(), starmesh_io::Error>(())
/// ```
pub fn assign_roles(columns: &[(impl AsRef<str>, Content)], options: &Options) -> Result<Vec<ColumnRole>> {
    let (mut header, mut example) = (Header::default(), Record::default());
    for (name, content) in columns {
        let (declared, cell) = match content {
            Content::Numbers | Content::Vector(_) => (Declared::Numeric, "0"),
            Content::Text => (Declared::Aside, "text"),
            Content::Times => (Declared::Aside, "2000-01-01 00:00:00"),
        };
        header.push(name.as_ref(), declared);
        example.push_text(cell);
    }
    let first_rows = FirstRows {
        header: &header,
        rows: &[&example],
        options,
        earlier: None,
        referred: &[],
        is_complete: true,
        late_rows: &LateRows::new(),
        is_open: false,
        is_label_elsewhere: false,
    };
    let (layout, _) = Layout::settle(&first_rows)?;
    let roles = layout.columns.iter().map(|column| match column.role {
        Role::Feature(_) => ColumnRole::Feature,
        Role::Label => ColumnRole::Label,
        Role::Key => ColumnRole::Key,
        _ if layout.time.as_ref() == Some(&column.name) => ColumnRole::Time,
        _ => ColumnRole::Passed,
    });
    Ok(roles.collect())
}
