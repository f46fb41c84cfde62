//! Marks in terms of the data that they were made on, from which their rows follow under any reading.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::origins::{Key, Span};
use super::pictures::{Picture, singly};
use super::{Document, Mark};
use crate::limits;
use crate::refusal::Result;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Anchor {
    pub label: String,
    on: Site,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Site {
    Spans(Key, Vec<Span>),
    Picture(Picture),
}

impl Document {
    /// Makes the anchors say what the marks do. Those that have no rows here are kept for when they do.
    pub(super) fn anchor_marks(&mut self, contents: &Contents) {
        let mut anchors = self.anchors.take().unwrap_or_default();
        let mut is_held = vec![false; self.marks.len()];
        let mut found = locate(&mut anchors, contents).into_iter();
        (self.unplaced, self.rows) = (0, contents.rows);
        // A mark that was not moved keeps its anchor, which may be finer than these rows are.
        anchors.retain_mut(|anchor| {
            let mark_on = |rows: Range<u64>| {
                let at = self.marks.binary_search_by_key(&rows.start, |mark| mark.first).ok()?;
                (self.marks[at].rows() == rows).then_some(at)
            };
            let marks: Option<Vec<_>> = found.next().into_iter().flatten().map(mark_on).collect();
            match marks.as_deref() {
                Some([]) => self.unplaced += 1,
                Some(own @ [first, ..])
                    if own.iter().all(|&at| self.marks[at].label == self.marks[*first].label) =>
                {
                    own.iter().for_each(|&at| is_held[at] = true);
                    anchor.label.clone_from(&self.marks[*first].label);
                }
                _ => return false,
            }
            true
        });
        let new = self.marks.iter().zip(is_held).filter(|(_, is_held)| !is_held);
        anchors.extend(anchors_of(&Vec::from_iter(new.map(|(mark, _)| mark.clone())), contents));
        self.anchors = Some(anchors);
    }

    /// Makes the marks say what the anchors do.
    pub(super) fn place_marks(&mut self, contents: &Contents) -> Result {
        let anchors = self.anchors.get_or_insert_default();
        let found = locate(anchors, contents);
        self.rows = contents.rows;
        self.unplaced = found.iter().filter(|rows| rows.is_empty()).count();
        let marks = anchors.iter().zip(found).flat_map(|(Anchor { label, .. }, rows)| {
            rows.into_iter().map(|rows| Mark { first: rows.start, last: rows.end - 1, label: label.clone() })
        });
        self.marks = marks.collect();
        self.marks.sort_by_key(|mark| mark.first);
        if self.marks.len() > limits::MARKS {
            self.marks.dedup_by(|next, kept| {
                let is_joined = next.first == kept.last + 1 && next.label == kept.label;
                kept.last = if is_joined { next.last } else { kept.last };
                is_joined
            });
        }
        let order = std::mem::take(&mut self.classes);
        self.tidy(&order)
    }

    pub(super) fn forget_unplaced(&mut self, contents: &Contents) {
        let anchors = self.anchors.get_or_insert_default();
        let mut found = locate(anchors, contents).into_iter();
        anchors.retain(|_| found.next().is_some_and(|rows| !rows.is_empty()));
        self.unplaced = 0;
    }
}

fn anchors_of(marks: &[Mark], contents: &Contents) -> Vec<Anchor> {
    if contents.is_gallery {
        let anchor = |Mark { first, label, .. }| {
            Some(Anchor { label, on: Site::Picture(contents.pictures.get(first as usize)?.clone()) })
        };
        return singly(marks).map_while(anchor).collect();
    }
    let anchor = |(mark, spans): (&Mark, Vec<Span>)| {
        let on = match spans.is_empty() {
            false => Site::Spans(contents.origins.key, spans),
            // An earlier release could leave a mark past the last row.
            true => Site::Spans(Key::Count, vec![[mark.first as i64, mark.last as i64]]),
        };
        Anchor { label: mark.label.clone(), on }
    };
    marks.iter().zip(contents.origins.spans(marks)).map(anchor).collect()
}

/// Each anchor's rows. Where two have a row, it is the later one's.
fn locate(anchors: &mut [Anchor], contents: &Contents) -> Vec<Vec<Range<u64>>> {
    let mut found = locate_pictures(anchors, &contents.pictures);
    let mut taken = BTreeMap::new();
    for (anchor, found) in anchors.iter().zip(&mut found).rev() {
        if let Site::Spans(key, spans) = &anchor.on
            && *key == contents.origins.key
        {
            *found =
                contents.origins.rows(spans).into_iter().flat_map(|rows| claim(rows, &mut taken)).collect();
        }
    }
    found
}

/// Takes the parts of `rows` that are free. `taken` has the end of each part so far, by its start.
fn claim(rows: Range<u64>, taken: &mut BTreeMap<u64, u64>) -> Vec<Range<u64>> {
    let before = taken.range(..rows.start).next_back();
    let (mut start, mut free) = (rows.start, Vec::new());
    for (&from, &to) in before.into_iter().chain(taken.range(rows.clone())).chain([(&rows.end, &rows.end)]) {
        free.extend((start < from).then_some(start..from));
        start = start.max(to);
    }
    taken.extend(free.iter().map(|part| (part.start, part.end)));
    free
}

/// A label follows what a picture shows, since a name may pass to another. Names only tell copies apart.
fn locate_pictures(anchors: &mut [Anchor], pictures: &[Picture]) -> Vec<Vec<Range<u64>>> {
    let mut free = HashMap::<u64, VecDeque<usize>>::new();
    pictures
        .iter()
        .enumerate()
        .for_each(|(row, picture)| free.entry(picture.digest).or_default().push_back(row));
    let mut found = vec![Vec::new(); anchors.len()];
    for may_be_renamed in [false, true] {
        for (anchor, found) in anchors.iter_mut().zip(&mut found).rev().filter(|(_, found)| found.is_empty())
        {
            let Site::Picture(own) = &mut anchor.on else { continue };
            let Some(copies) = free.get_mut(&own.digest) else { continue };
            let at = copies.iter().position(|&row| may_be_renamed || pictures[row].name == own.name);
            if let Some(row) = at.and_then(|at| copies.remove(at)) {
                own.name.clone_from(&pictures[row].name);
                found.push(row as u64..row as u64 + 1);
            }
        }
    }
    found
}
