//! Marked ranges, and which of them a row has.

use super::label::{Claim, Label};

/// A sweep over ranges, which costs nothing between one end and the next.
#[derive(Debug)]
pub(super) struct Ranges {
    /// By start, and outer ones first.
    pub labels: Vec<Label>,
    /// For each, the latest end so far, which bounds a search backwards.
    reaches: Vec<f64>,
    /// Places that differ by no more than this are one.
    tolerance: f64,
    /// How many had begun at the last row, and those of them that had not ended.
    begun: usize,
    open: Vec<usize>,
    /// The last row's claim, and the places between which it holds.
    claim: Option<Claim<usize>>,
    holds: [f64; 2],
}

impl Ranges {
    pub(super) fn new(mut labels: Vec<Label>, tolerance: f64) -> Self {
        labels.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
        let reach = |reach: &mut f64, label: &Label| {
            *reach = reach.max(label.end);
            Some(*reach)
        };
        let reaches = labels.iter().scan(f64::NEG_INFINITY, reach).collect();
        Self {
            labels,
            reaches,
            tolerance,
            begun: 0,
            open: Vec::new(),
            claim: None,
            holds: [f64::INFINITY; 2],
        }
    }

    pub(super) fn reach(&self) -> f64 {
        let latest_start = self.labels.last().map_or(f64::NEG_INFINITY, |label| label.start);
        // A state that never ends reaches no further than the marks go.
        self.reaches.last().copied().filter(|reach| reach.is_finite()).unwrap_or(latest_start)
    }

    /// Both ends belong to a range.
    #[inline]
    pub(super) fn at(&mut self, place: f64) -> Option<Claim<&Label>> {
        if !(self.holds[0]..self.holds[1]).contains(&place) {
            self.move_to(place);
        }
        self.claim.map(|claim| claim.of(&self.labels))
    }

    #[inline(never)]
    fn move_to(&mut self, place: f64) {
        let (early, late) = (place - self.tolerance, place + self.tolerance);
        if place < self.holds[0] {
            self.open.clear();
            self.begun = self.reaches.partition_point(|&reach| reach < early);
        }
        let newly = self.labels[self.begun..].partition_point(|label| label.start <= late);
        self.open.extend(self.begun..self.begun + newly);
        self.begun += newly;
        self.open.retain(|&index| self.labels[index].end >= early);
        let mut change = self.labels.get(self.begun).map_or(f64::INFINITY, |next| next.start);
        for &index in &self.open {
            self.labels[index].used_at.get_or_insert(place);
            change = change.min(self.labels[index].end);
        }
        self.holds = [place, change - self.tolerance];
        self.claim = Claim::among(&self.labels, self.innermost());
    }

    /// The open ranges, but for those that hold another, or only end where another starts.
    fn innermost(&self) -> impl Iterator<Item = usize> {
        let latest_start = self.open.last().map_or(0.0, |&index| self.labels[index].start);
        let mut inner: Option<&Label> = None;
        self.open.iter().rev().copied().filter(move |&index| {
            let label = &self.labels[index];
            let counts = inner.is_none_or(|inner| {
                (label.start, label.end) == (inner.start, inner.end)
                    || label.end < inner.end && label.end > latest_start + self.tolerance
            });
            if counts {
                inner = Some(label);
            }
            counts
        })
    }
}
