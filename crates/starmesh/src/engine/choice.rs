//! What `window=auto` chose.

use std::fmt;

/// How a model with the option `window=auto` reads its rows, given its marks so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// As a recording.
    #[non_exhaustive]
    Recording {
        /// How many rows are pooled into one frame.
        window: usize,
        /// The rows from one frame to the next.
        hop: usize,
        /// The longest pattern that a feature follows, in rows.
        reach: usize,
        /// The places of the columns that tell the classes apart. The others looked like noise.
        columns: Vec<usize>,
    },
    /// As a table, since they show no order.
    Table,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recording { window, hop, reach, columns } => {
                let counted =
                    |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
                let [window, reach] = [*window, *reach].map(|rows| counted(rows, "row"));
                let columns = counted(columns.len(), "column");
                write!(
                    f,
                    "a window of {window} at a hop of {hop}, with patterns of up to {reach} in {columns}"
                )
            }
            Self::Table => f.write_str("no window, since the rows show no order"),
        }
    }
}
