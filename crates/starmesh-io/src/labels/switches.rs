//! Ranges whose starts and stops are on rows of their own.

use std::collections::HashMap;

use super::ends::Ends;
use super::table::Rows;
use super::{LabelTable, boris, owners};
use crate::columns::names;
use crate::{Error, Result};

const STARTS: [&str; 3] = ["start", "begin", "onset"];
const STOPS: [&str; 3] = ["stop", "end", "offset"];

fn is(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn is_switch(cell: &str) -> bool {
    is(cell, &STARTS) || is(cell, &STOPS) || is(cell, &["point"])
}

/// The columns of the place and of the status, if the table has such rows.
pub(super) fn find(table: &LabelTable) -> Option<Ends> {
    let columns = || table.names.iter().enumerate().filter(|&(index, _)| Some(index) != table.named_class());
    // One stray line must not turn every start and stop into a point.
    let is_status = |&index: &usize| {
        2 * table.column(index).filter(|cell| is_switch(cell)).count() > table.rows.len()
            && table.column(index).any(|cell| is(cell, &STOPS))
    };
    let status = columns().map(|(index, _)| index).find(is_status)?;
    let (place, name) = columns().find(|(_, name)| names::is_time(name) || names::same(name, "row"))?;
    // Without another column, the words are the classes.
    (table.width() > 2).then(|| Ends::paired(place, status, name))
}

/// Turns a row for each start and each stop into a row for each range, whose end takes the place of its status.
pub(super) fn pair(table: &mut LabelTable, place: usize, status: usize) -> Result<()> {
    let file = || table.names.iter().position(|name| owners::names_files(name));
    let scope = [Some(table.class), table.key, table.titled(boris::OBSERVATION).or_else(file)];
    let (mut open, mut ranges) = (HashMap::new(), Rows::new());
    for (position, mut cells) in std::mem::take(&mut table.rows) {
        let whose = scope.map(|column| column.map(|column| cells[column].clone()));
        if !is_switch(&cells[status]) {
            return Err(
                Error::data("this is no start, stop or point; mend the line, or take it out").at(position)
            );
        } else if is(&cells[status], &STOPS) {
            let start: usize = open
                .remove(&whose)
                .ok_or_else(|| Error::data("this stops a class that has not started").at(position))?;
            ranges[start].1[status] = cells.swap_remove(place);
            continue;
        } else if is(&cells[status], &STARTS) && open.insert(whose, ranges.len()).is_some() {
            return Err(Error::data("this starts a class that has not stopped").at(position));
        }
        cells[status] = cells[place].clone();
        ranges.push((position, cells));
    }
    if let Some(&start) = open.values().min() {
        return Err(Error::data("this starts a class that never stops").at(ranges[start].0));
    }
    table.rows = ranges;
    Ok(())
}
