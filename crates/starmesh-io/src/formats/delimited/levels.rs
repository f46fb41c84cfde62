//! Headers of several lines, as pandas writes a `MultiIndex`, and so DeepLabCut its poses.

use std::collections::HashSet;

use super::candidate::{Candidate, Kind, has_numbers, is_unit};
use super::dialect::{Dialect, Found, Search, used_width};
use crate::records::{Record, Slot};
use crate::values::number;
use crate::{Result, Separator, names};

const MOST_LEVELS: usize = 5;
/// What DeepLabCut and its heirs call their levels. The last is always there.
const POSE_LEVELS: [&str; 4] = ["scorer", "individuals", "bodyparts", "coords"];

type Cells = Vec<String>;

impl Search<'_> {
    /// The table whose header starts with `top`, if it takes that line and some under it to tell the columns apart.
    pub(super) fn levelled_header(&mut self, top: &Candidate) -> Result<Option<Found>> {
        let separator = self.widest(top);
        let first = top.cells(separator);
        let is_pose = first.first().is_some_and(|cell| is_pose_level(cell));
        let could_be = is_pose || first.len() > 2 && !has_numbers(&first) && !are_distinct(&first);
        if !could_be || separator == Separator::Spaces || self.hints.is_of_labels {
            return Ok(None);
        }
        let found = self.read_levels(top, separator, is_pose);
        self.lines.rewind(top.after);
        found
    }

    fn read_levels(&mut self, top: &Candidate, separator: Separator, is_pose: bool) -> Result<Option<Found>> {
        let (mut levels, mut after) = (vec![top.cells(separator)], top.after);
        let is_whole = |levels: &[Cells]| match is_pose {
            true => levels.last().is_some_and(|level| names::same(&level[0], POSE_LEVELS[3])),
            false => levels.len() > 1 && are_distinct(&joined(levels)),
        };
        while !is_whole(&levels) {
            let Some(line) = self.next()?.filter(|_| levels.len() < MOST_LEVELS) else { return Ok(None) };
            let cells = line.cells(separator);
            let is_level = match is_pose {
                true => cells.first().is_some_and(|cell| is_pose_level(cell)),
                false => cells.len() == levels[0].len() && is_of_names(&cells),
            };
            if !is_level {
                return Ok(None);
            }
            levels.push(cells);
            after = line.after;
        }
        // A line that the lower ones can do without is a title.
        if !is_pose && are_distinct(&joined(&levels[1..])) {
            return Ok(None);
        }
        let (mut names, mut pictures) = (if is_pose { pose_names(&levels) } else { joined(&levels) }, None);
        let Some(mut line) = self.next()? else { return Ok(None) };
        let mut row = line.cells(separator);
        // The names of the index have a line of their own.
        let index = used_width(&row);
        let is_name = |cell: &String| Kind::of(cell) == Kind::Word && !cell.contains(['.', '/', '\\']);
        if (1..names.len()).contains(&index)
            && row[..index].iter().all(is_name)
            && names.iter().take(index).skip(1).all(String::is_empty)
        {
            names[..index].clone_from_slice(&row[..index]);
            levels.push(row);
            after = line.after;
            line = self.next()?.unwrap_or(line);
            row = line.cells(separator);
        } else if is_pose && row.first().is_some_and(|cell| !number::is_number(cell)) {
            // Frames that were labelled for training go by the path of their picture, in one column or three.
            let index = 1 + names.iter().skip(1).take_while(|name| name.is_empty()).count().min(2);
            names[..index].clone_from_slice(&["folder", "video", "frame"].map(str::to_owned)[3 - index..]);
            pictures = Some(index - 1);
        }
        // In a workbook, pandas leaves that line empty.
        if (is_pose || names[0].is_empty()) && line.after != after {
            after = line.before;
        }
        let is_row = is_pose || has_numbers(&row) || row.iter().any(|cell| is_unit(cell));
        let (dialect, _) = self.header(top, separator);
        Ok(is_row.then_some((Dialect { header: Some(names), levels, pictures, ..dialect }, after)))
    }
}

fn is_pose_level(cell: &str) -> bool {
    POSE_LEVELS.iter().any(|level| names::same(level, cell))
}

/// Neither a row nor units.
fn is_of_names(cells: &[String]) -> bool {
    let named = cells.iter().filter(|cell| !cell.is_empty()).count();
    cells.iter().all(|cell| matches!(Kind::of(cell), Kind::Word | Kind::Empty))
        && named > 0
        && 2 * cells.iter().filter(|cell| is_unit(cell)).count() <= named
}

/// Whether each column has a name of its own, but for those of an index before them and empty ones after.
fn are_distinct(names: &[String]) -> bool {
    let mut seen = HashSet::new();
    let mut named = names[..used_width(names)].iter().skip_while(|name| name.is_empty());
    named.all(|name| !name.is_empty() && seen.insert(name))
}

/// Each column's names in all levels, with dots between them.
fn joined(levels: &[Cells]) -> Cells {
    let width = levels.iter().map(Vec::len).max().unwrap_or(0);
    let mut parts = vec![Vec::<&str>::new(); width];
    let lowest = levels.last().map_or(&[][..], Vec::as_slice);
    let mut seen = HashSet::new();
    let recurring: HashSet<_> =
        lowest.iter().filter(|name| !name.is_empty() && !seen.insert(*name)).collect();
    for level in levels {
        let mut left = "";
        for (column, cell) in level.iter().enumerate() {
            // A spreadsheet saves merged cells as one name and blanks. pandas reads a blank as `Unnamed: 1_level_0`.
            let is_merged =
                cell.is_empty() && lowest.get(column).is_some_and(|name| recurring.contains(name));
            left = if is_merged { left } else { cell };
            if !left.is_empty() && !left.starts_with("Unnamed: ") && parts[column].last() != Some(&left) {
                parts[column].push(left);
            }
        }
    }
    parts.into_iter().map(|parts| parts.join(".")).collect()
}

/// The scorer is the network's name, which differs from one run to the next.
fn pose_names(levels: &[Cells]) -> Cells {
    let has_scorer = names::same(&levels[0][0], POSE_LEVELS[0]);
    let (mut names, full) = (joined(&levels[usize::from(has_scorer)..]), joined(levels));
    names.resize(full.len(), String::new());
    // A column that was added later, such as `label`, may have no other name.
    names
        .iter_mut()
        .zip(&full)
        .filter(|(name, _)| name.is_empty())
        .for_each(|(name, full)| name.clone_from(full));
    let index = names.iter().skip(1).take_while(|name| name.is_empty()).count();
    if !are_distinct(&names[1 + index..]) {
        names = full;
    }
    names[0] = "frame".to_owned();
    names
}

/// Leaves of `labeled-data/trial/img0042.png` the number of its frame, 42.
pub(super) fn number_picture(record: &mut Record, column: usize) {
    let Some(&Slot::Text(start, end)) = record.slots.get(column) else { return };
    let Some((stem, _)) = record.text[start..end].rsplit_once('.') else { return };
    let digits = &stem[stem.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..];
    if let Ok(frame) = digits.parse::<u64>() {
        record.slots[column] = record.store_text(frame);
    }
}
