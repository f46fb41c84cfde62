//! Raven's selection tables, whose times run on through a sequence of files.

use crate::labels::LabelTable;
use crate::message::quoted;
use crate::values::number;
use crate::{Error, Result};

/// Counts each selection from the start of the file that it begins in, if the table says where that is.
pub(in crate::labels) fn count_from_files(table: &mut LabelTable) -> Result<()> {
    let names_files = table.titled("begin file").or(table.titled("begin path")).is_some();
    let columns = table.titled("begin time s").zip(table.titled("file offset s"));
    let Some((begin, offset)) = columns.filter(|_| names_files) else { return Ok(()) };
    let seconds = |cell: &String| {
        number::either(cell)
            .ok_or_else(|| Error::data(format!("{} is not a number of seconds", quoted(cell))))
    };
    table.move_times(|cells| Ok(seconds(&cells[offset])? - seconds(&cells[begin])?))
}
