//! Ranges whose starts and stops are on rows of their own.

use std::collections::HashMap;

use crate::labels::table::{Ends, Rows};
use crate::labels::tools::boris;
use crate::labels::{LabelTable, titles};
use crate::message::{counted, message};
use crate::values::class;
use crate::{Error, Result, names};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Switch {
    Start,
    Stop,
    Point,
}

impl Switch {
    /// The Observer writes `State start` where BORIS writes `START`.
    fn of(cell: &str) -> Option<Self> {
        match cell.to_lowercase().trim_start_matches("state ") {
            "start" | "begin" | "onset" => Some(Self::Start),
            "stop" | "end" | "offset" => Some(Self::Stop),
            "point" => Some(Self::Point),
            _ => None,
        }
    }

    /// `walk start` or `STOP: walk`, as its class and its word.
    fn split(cell: &str) -> Option<[&str; 2]> {
        const JOINS: [char; 5] = [' ', '_', '-', ':', '/'];
        let at_start = cell.split_once(JOINS).map(|(word, class)| [class, word]);
        let mut splits = cell.rsplit_once(JOINS).map(Into::into).into_iter().chain(at_start);
        let [class, word]: [&str; 2] = splits.find(|[_, word]| Self::of(word).is_some())?;
        Some([class.trim_matches(JOINS), word])
    }
}

fn place(table: &LabelTable) -> Option<usize> {
    let is_time = |name: &str| names::is_time(name) || names::same(name, "onset");
    let find = |fits: &dyn Fn(&str) -> bool| table.names.iter().position(|name| fits(name));
    table
        .titled("time relative sf")
        .or_else(|| find(&is_time))
        .or_else(|| find(&|name| names::same(name, "row") || names::is_frame(name)))
}

/// The columns of the place and of the status, if the table has such rows.
pub(in crate::labels) fn find(table: &LabelTable) -> Option<Ends> {
    // One stray line must not turn every start and stop into a point.
    let is_status = |&index: &usize| {
        let switches = || table.column(index).filter_map(Switch::of);
        Some(index) != table.named_class()
            && 2 * switches().count() > table.rows.len()
            && (switches().any(|switch| switch == Switch::Stop)
                || boris::is_export(table) && has_starts(table, index))
    };
    let (status, place) = ((0..table.names.len()).find(is_status)?, place(table)?);
    // Without another column, the words are the classes.
    (table.width() > 2).then(|| Ends::paired(table, place, status))
}

fn has_starts(table: &LabelTable, column: usize) -> bool {
    table.column(column).any(|cell| Switch::of(cell) == Some(Switch::Start))
}

/// The same, where the classes have those words in them. The words then get a column of their own.
pub(in crate::labels) fn find_in_classes(table: &mut LabelTable) -> Option<Ends> {
    let (class, place) = (table.class, place(table)?);
    let mut switches = HashMap::<_, Vec<_>>::new();
    for [class, word] in table.column(class).filter_map(Switch::split) {
        switches.entry(class.to_owned()).or_default().extend(Switch::of(word));
    }
    // `bus stop` is a class, unless a bus starts too.
    switches.retain(|_, own| own.contains(&Switch::Start) && own.contains(&Switch::Stop));
    if 2 * switches.values().map(Vec::len).sum::<usize>() <= table.rows.len() {
        return None;
    }
    for (_, cells) in &mut table.rows {
        let split = Switch::split(&cells[class]).filter(|[class, _]| switches.contains_key(*class));
        let [name, word] = split.unwrap_or([&cells[class], "point"]).map(str::to_owned);
        cells[class] = name;
        cells.push(word);
    }
    table.names.push(String::new());
    Some(Ends::paired(table, place, table.width() - 1))
}

/// Turns a row for each start and each stop into a row for each range, whose end takes the place of its status.
pub(in crate::labels) fn pair(
    table: &mut LabelTable,
    &Ends { start: place, end: status, .. }: &Ends,
) -> Result<()> {
    let file = || table.names.iter().position(|name| titles::names_files(name));
    let modifiers = (0..table.width()).filter(|&column| table.title(column).starts_with("modifier"));
    let scope = [Some(table.class), table.key, table.titled(titles::OBSERVATION).or_else(file)];
    let scope = Vec::from_iter(scope.into_iter().flatten().chain(table.track_columns()).chain(modifiers));
    let (mut open, mut ranges, mut unpaired) = (HashMap::<_, usize>::new(), Rows::new(), Vec::new());
    for (position, mut cells) in std::mem::take(&mut table.rows) {
        let whose = Vec::from_iter(scope.iter().map(|&column| class::outline(&cells[column])));
        let stray =
            || Error::data("this is no start, stop or point; mend the line, or take it out").at(position);
        match Switch::of(&cells[status]).ok_or_else(stray)? {
            Switch::Stop => match open.remove(&whose) {
                Some(start) => ranges[start].1[status] = cells.swap_remove(place),
                None => unpaired.push(position),
            },
            switch => {
                cells[status] = cells[place].clone();
                if switch == Switch::Start {
                    cells[status].clear();
                    open.insert(whose, ranges.len());
                }
                ranges.push((position, cells));
            }
        }
    }
    unpaired
        .extend(ranges.extract_if(.., |(_, cells)| cells[status].is_empty()).map(|(position, _)| position));
    if let Some(&first) = unpaired.iter().min() {
        let count = counted(unpaired.len() as u64, "such line");
        let words = message!("this is a start without a stop, or a stop without a start ({} in all)", count)
            .at(first);
        if unpaired.len() > ranges.len() {
            return Err(Error::data(words).adding("; each start needs a stop of its class below it"));
        }
        table.notices.push(words.and("; such lines teach nothing"));
    }
    table.rows = ranges;
    Ok(())
}
