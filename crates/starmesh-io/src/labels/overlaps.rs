//! Which classes happen at once, going by how their marks overlap.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::LabelTable;
use super::table::Part;
use super::tools::boris;
use crate::SortFew;
use crate::values::time;

/// Past this many, classes are words or numbers, and no behaviours.
const MOST_CLASSES: usize = 256;

/// What an overlap means in some marks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overlap {
    /// A slip of the hand, or an exception within a range, unless half of a class's time crosses the other's edges.
    Untidy,
    /// BORIS stops a state when one that it excludes starts, so only a slow key makes the two touch.
    Allowed,
    /// A table has a 1 for both.
    Stated,
}

/// The sets of classes that exclude one another, or none if all do. A class that excludes all others is in no set.
pub(super) fn exclusive_sets(parts: &[Part], splits_indicators: bool) -> Vec<Vec<String>> {
    let meaning = |(table, _): &Part| match table.absence {
        Some(_) => Overlap::Stated,
        None if boris::is_export(table) => Overlap::Allowed,
        None => Overlap::Untidy,
    };
    let meaning = parts.iter().map(meaning).max().unwrap_or(Overlap::Untidy);
    let (mut lengths, mut shared) = (IndexMap::<&str, f64>::new(), HashMap::<[usize; 2], f64>::new());
    for (table, rows) in parts {
        let mut spans = Vec::new();
        for (class, span) in spans_of(table, rows) {
            let entry = lengths.entry(class);
            spans.push((entry.index(), span));
            entry.or_default();
        }
        if lengths.len() > MOST_CLASSES {
            return Vec::new();
        }
        let mut open = Vec::<(usize, [f64; 2])>::new();
        for (class, [start, end]) in joined(spans) {
            lengths[class] += end - start;
            open.retain(|(_, other)| other[1] > start || *other == [start, end]);
            for &(other, span) in &open {
                let is_exception = end <= span[1] && span != [start, end];
                if meaning != Overlap::Untidy || !is_exception {
                    *shared.entry([class.min(other), class.max(other)]).or_default() +=
                        end.min(span[1]) - start;
                }
            }
            open.push((class, [start, end]));
        }
    }
    shared.retain(|&[a, b], &mut time| match meaning {
        Overlap::Untidy => time > 0.0 && time >= 0.499 * lengths[a].min(lengths[b]),
        Overlap::Allowed => time > 0.0 && time >= 0.199 * lengths[a].min(lengths[b]),
        Overlap::Stated => true,
    });
    let name = |class: usize| lengths.get_index(class).map_or("", |(name, _)| name).to_owned();
    if meaning == Overlap::Stated && (splits_indicators || !shared.is_empty()) {
        // DeepEthogram's background is only where the others are not.
        let names = (0..lengths.len()).map(name).filter(|name| !name.eq_ignore_ascii_case("background"));
        return names.map(|name| vec![name]).collect();
    }
    let overlap = |a: usize, b: usize| shared.contains_key(&[a.min(b), a.max(b)]);
    let mut sets = Vec::<Vec<usize>>::new();
    for class in (0..lengths.len()).filter(|&class| (0..lengths.len()).any(|other| overlap(class, other))) {
        match sets.iter_mut().find(|set| set.iter().all(|&other| !overlap(class, other))) {
            Some(set) => set.push(class),
            None => sets.push(vec![class]),
        }
    }
    sets.into_iter().map(|set| set.into_iter().map(name).collect()).collect()
}

/// The class and the ends of each range that can be read without the data.
fn spans_of<'a>(table: &'a LabelTable, rows: &'a [usize]) -> impl Iterator<Item = (&'a str, [f64; 2])> {
    let ends = table.ends.as_ref().filter(|ends| !ends.excludes_end);
    let order = ends.and_then(|ends| time::only_order(table.column(ends.date.unwrap_or(ends.start))));
    rows.iter().filter_map(move |&row| {
        let (ends, cells) = (ends?, &table.rows[row].1);
        let start = ends.time(cells, ends.start, order).ok()?.seconds(ends.units[0].unwrap_or(1.0));
        let end = match ends.is_duration {
            true => {
                start + time::Time::recognise(&cells[ends.end], None)?.seconds(ends.units[1].unwrap_or(1.0))
            }
            false => ends.time(cells, ends.end, order).ok()?.seconds(ends.units[1].unwrap_or(1.0)),
        };
        let is_present = table.absence.is_none_or(|absence| cells[absence].is_empty());
        (is_present && start <= end).then_some((&*cells[table.class], [start, end]))
    })
}

/// With the marks of one class that overlap made one, by start, and outer ones first.
fn joined(mut spans: Vec<(usize, [f64; 2])>) -> Vec<(usize, [f64; 2])> {
    spans.sort_few_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])));
    spans.dedup_by(|(class, next), (own, span)| {
        let overlaps = class == own && (next[0] < span[1] || next[0] == span[0]);
        span[1] = if overlaps { span[1].max(next[1]) } else { span[1] };
        overlaps
    });
    spans.sort_few_by(|(_, a), (_, b)| a[0].total_cmp(&b[0]).then(b[1].total_cmp(&a[1])));
    spans
}
