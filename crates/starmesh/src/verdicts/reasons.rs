//! Why a row fits no class.

use std::fmt;

use crate::regrouping::Places;

/// The most columns that are named.
const NAMED: usize = 3;
/// A column is left out if it differs less than this share of the one that differs most.
const LEAST_SHARE: f64 = 0.4;

/// How a column differs from the nearest class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shift {
    /// Its level is higher.
    Higher,
    /// Its level is lower.
    Lower,
    /// It varies more.
    VariesMore,
    /// It varies less.
    VariesLess,
    /// It moves in another pattern, or no longer with the other columns.
    OtherPattern,
}

impl Shift {
    const ALL: [Self; 5] =
        [Self::Higher, Self::Lower, Self::VariesMore, Self::VariesLess, Self::OtherPattern];

    /// `higher`, `lower`, `varies more`, `varies less` or `other pattern`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::VariesMore => "varies more",
            Self::VariesLess => "varies less",
            Self::OtherPattern => "other pattern",
        }
    }
}

impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One way in which unknown rows differ from the nearest class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// The column's place in a row.
    pub column: usize,
    /// Which way it differs.
    pub shift: Shift,
    /// By how many of the class's standard deviations.
    pub deviations: f64,
}

/// The column, the shift's name and the deviations; or the nearest class, [`NEAREST`] and zero.
pub(crate) type StoredReason = (usize, String, f64);
const NEAREST: &str = "nearest";

/// A few reasons, the strongest first, and the class that they are told against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reasons<const N: usize = NAMED>([Option<Reason>; N], Option<usize>);

impl<const N: usize> Default for Reasons<N> {
    fn default() -> Self {
        Self([None; N], None)
    }
}

impl Reasons {
    /// The strongest reason of each of the few columns that differ most.
    pub(crate) fn strongest(all: impl IntoIterator<Item = Reason>) -> Self {
        let mut reasons = Self::default();
        all.into_iter().for_each(|reason| reasons.offer(reason, |own| own.column == reason.column, f64::max));
        let least = reasons.0[0].map_or(0.0, |top| LEAST_SHARE * top.deviations);
        Self(reasons.0.map(|reason| reason.filter(|reason| reason.deviations >= least)), None)
    }
}

impl<const N: usize> Reasons<N> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Reason> + use<N> {
        self.0.into_iter().flatten()
    }

    pub(crate) fn against(self, nearest: Option<usize>) -> Self {
        Self(self.0, nearest)
    }

    pub(crate) fn nearest(&self) -> Option<usize> {
        self.1
    }

    pub(crate) fn nearest_of<'a>(&self, classes: &'a [String]) -> Option<&'a str> {
        classes.get(self.1?).map(String::as_str)
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        self.1 = self.1.and_then(|class| *places.get(class)?);
    }

    /// Adds to the running sum of a reason, if that is among the largest.
    pub(crate) fn add(&mut self, reason: Reason) {
        let is_same = |own: &Reason| (own.column, own.shift) == (reason.column, reason.shift);
        self.offer(reason, is_same, |sum, more| sum + more);
    }

    fn offer(&mut self, mut reason: Reason, is_same: impl Fn(&Reason) -> bool, join: fn(f64, f64) -> f64) {
        let size = |reason: &Option<Reason>| reason.map_or(0.0, |reason| reason.deviations);
        let same = self.0.iter().position(|own| own.as_ref().is_some_and(&is_same));
        if let Some(place) = same {
            reason.deviations = join(size(&self.0[place]), reason.deviations);
        }
        let slot = &mut self.0[same.unwrap_or(N - 1)];
        if reason.deviations > size(slot) {
            *slot = Some(reason);
            self.0.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
    }

    pub(crate) fn save(&self) -> Vec<StoredReason> {
        let reasons = self.iter().map(|reason| (reason.column, reason.shift.to_string(), reason.deviations));
        reasons.chain(self.1.map(|class| (class, NEAREST.into(), 0.0))).collect()
    }

    pub(crate) fn restore(mut stored: Vec<StoredReason>, columns: usize) -> Option<Self> {
        let mut reasons = Self([None; N], stored.pop_if(|last| last.1 == NEAREST).map(|last| last.0));
        for (place, (column, shift, deviations)) in stored.into_iter().enumerate() {
            let shift = Shift::ALL.into_iter().find(|known| known.as_str() == shift)?;
            (column < columns && (0.0..1e200).contains(&deviations)).then_some(())?;
            *reasons.0.get_mut(place)? = Some(Reason { column, shift, deviations });
        }
        Some(reasons)
    }
}
