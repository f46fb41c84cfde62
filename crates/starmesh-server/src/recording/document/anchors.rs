//! Marks in terms of the data that they were made on, from which their rows follow under any reading.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Document;
use crate::limits;
use crate::recording::contents::Contents;
use crate::recording::contents::origins::{Key, Span};
use crate::recording::contents::pictures::Picture;
use crate::recording::mark::{self, Layer, StoredMark, singly};
use crate::refusal::Result;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Anchor {
    pub label: String,
    on: Site,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    track: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<u32>,
}

impl Anchor {
    fn new(StoredMark { label, track, check, .. }: StoredMark, on: Site) -> Self {
        Self { label, on, track, check }
    }

    fn layer(&self) -> Layer<'_> {
        (self.check, &self.track)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Site {
    Spans(Key, Vec<Span>),
    Picture(Picture),
}

impl Document {
    /// Makes the anchors say what the marks do. Those that have no rows here are kept for when they do.
    pub(crate) fn anchor_marks(&mut self, contents: &Contents) {
        let mut anchors = self.anchors.take().unwrap_or_default();
        let all = Vec::from_iter(self.all_marks().cloned());
        let mut is_held = vec![false; all.len()];
        let mut found = locate(&mut anchors, contents).into_iter();
        (self.unplaced, self.rows) = (0, contents.rows);
        // A mark that was not moved keeps its anchor, which may be finer than these rows are.
        anchors.retain_mut(|anchor| {
            let mark_on = |rows: Range<u64>| {
                let at = all.binary_search_by_key(&(anchor.layer(), rows.start), StoredMark::place).ok()?;
                (all[at].rows() == rows).then_some(at)
            };
            let marks: Option<Vec<_>> = found.next().into_iter().flatten().map(mark_on).collect();
            match marks.as_deref() {
                Some([]) => self.unplaced += 1,
                Some(own @ [first, ..]) if own.iter().all(|&at| all[at].label == all[*first].label) => {
                    own.iter().for_each(|&at| is_held[at] = true);
                    anchor.label.clone_from(&all[*first].label);
                }
                _ => return false,
            }
            true
        });
        let new = Vec::from_iter(
            all.into_iter().zip(is_held).filter(|(_, is_held)| !is_held).map(|(mark, _)| mark),
        );
        anchors.extend(
            new.chunk_by(|a, b| a.layer() == b.layer()).flat_map(|layer| anchors_of(layer, contents)),
        );
        self.anchors = Some(anchors);
    }

    /// Makes the marks say what the anchors do.
    pub(crate) fn place_marks(&mut self, contents: &Contents) -> Result {
        let anchors = self.anchors.get_or_insert_default();
        let found = locate(anchors, contents);
        self.rows = contents.rows;
        self.unplaced = found.iter().filter(|rows| rows.is_empty()).count();
        let marks = anchors.iter().zip(found).flat_map(|(anchor, rows)| {
            rows.into_iter().map(|rows| StoredMark::new(rows, &anchor.label, anchor.layer()))
        });
        (self.marks, self.checks) = marks.partition(|mark| mark.check.is_none());
        mark::sort(&mut self.marks);
        if self.marks.len() > limits::MARKS {
            self.marks.dedup_by(|next, kept| {
                let is_joined = next.place() == (kept.layer(), kept.last + 1) && next.label == kept.label;
                kept.last = if is_joined { next.last } else { kept.last };
                is_joined
            });
        }
        let order = std::mem::take(&mut self.classes);
        self.tidy(&order)
    }

    pub(crate) fn forget_unplaced(&mut self, contents: &Contents) {
        let anchors = self.anchors.get_or_insert_default();
        let mut found = locate(anchors, contents).into_iter();
        anchors.retain(|_| found.next().is_some_and(|rows| !rows.is_empty()));
        self.unplaced = 0;
    }
}

/// For marks of one layer.
fn anchors_of(marks: &[StoredMark], contents: &Contents) -> Vec<Anchor> {
    if contents.is_gallery {
        let anchor = |mark: StoredMark| {
            let picture = contents.pictures.get(mark.first as usize)?.clone();
            Some(Anchor::new(mark, Site::Picture(picture)))
        };
        return singly(marks).map_while(anchor).collect();
    }
    let anchor = |(mark, spans): (&StoredMark, Vec<Span>)| {
        let on = match spans.is_empty() {
            false => Site::Spans(contents.origins.key, spans),
            // An earlier release could leave a mark past the last row.
            true => Site::Spans(Key::Count, vec![[mark.first as i64, mark.last as i64]]),
        };
        Anchor::new(mark.clone(), on)
    };
    marks.iter().zip(contents.origins.spans(marks)).map(anchor).collect()
}

/// Each anchor's rows. Where two of a layer have a row, it is the later one's.
fn locate(anchors: &mut [Anchor], contents: &Contents) -> Vec<Vec<Range<u64>>> {
    let mut found = locate_pictures(anchors, &contents.pictures);
    let mut taken = HashMap::<Layer, _>::new();
    for (anchor, found) in anchors.iter().zip(&mut found).rev() {
        if let Site::Spans(key, spans) = &anchor.on
            && *key == contents.origins.key
        {
            let taken = taken.entry(anchor.layer()).or_default();
            *found = contents.origins.rows(spans).into_iter().flat_map(|rows| claim(rows, taken)).collect();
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
