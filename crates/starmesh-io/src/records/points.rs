//! Body points, told by the names of their columns: `nose.x`, `Nose_1_p`, `x_nose`, `poseX0`, `X#wcentroid (cm)`.

use std::collections::BTreeMap;

use crate::names;
use crate::records::{Declared, Header};

/// How a tracker's vectors that are no places begin.
const SENSORS: [&str; 3] = ["acc", "gyr", "magn"];
/// Words that only a column about the tracking itself has.
const DIAGNOSTICS: &str = "likelihood ncams zscore nll ens posterior";
/// What has a score, other than a point.
const WHOLES: &str = "instance inst track tracking box bbox detection";

/// What a tracker calls its trust in a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    Likelihood,
    /// No probability, and a point that a person placed has none, or 0.
    Score,
    /// A model that does not estimate it writes 0.
    Visibility,
    /// `p`, `c` or `v`, which could as well be a pressure or a velocity.
    Initial,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Axis(usize),
    Trust(Trust),
    /// A further measure of how well the point is known.
    Error,
}

impl Part {
    pub(crate) fn named(word: &str) -> Option<Self> {
        Some(match word {
            "x" => Self::Axis(0),
            "y" => Self::Axis(1),
            "z" => Self::Axis(2),
            "likelihood" | "confidence" | "conf" | "probability" | "prob" => Self::Trust(Trust::Likelihood),
            "score" => Self::Trust(Trust::Score),
            "visibility" | "visible" | "vis" => Self::Trust(Trust::Visibility),
            "p" | "c" | "v" => Self::Trust(Trust::Initial),
            "error" | "presence" => Self::Error,
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Point {
    pub axes: [Option<usize>; 3],
    pub trust: Option<(usize, Trust)>,
}

/// The words of a name that are left without that of its part.
type Stem = Vec<String>;

/// The points of a table, by their stems.
pub(crate) struct Points(pub BTreeMap<Stem, Point>);

impl Points {
    pub(crate) fn of(header: &Header) -> Self {
        let mut points = BTreeMap::<Stem, Point>::new();
        let has_frames = header.names.iter().any(|name| names::is_frame(name));
        for (column, name) in header.names.iter().enumerate() {
            match split(name) {
                Some((stem, Part::Axis(axis))) if header.declared[column] != Declared::Aside => {
                    points.entry(stem).or_default().axes[axis].get_or_insert(column);
                }
                // Any table may have an x, a y and a score.
                Some((stem, Part::Trust(trust)))
                    if !stem.is_empty() || has_frames || names::same(name, "likelihood") =>
                {
                    points.entry(stem).or_default().trust.get_or_insert((column, trust));
                }
                _ => {}
            }
        }
        let is_sensor = |word: &String| SENSORS.iter().any(|sensor| word.starts_with(sensor));
        points
            .retain(|stem, point| matches!(point.axes, [Some(_), Some(_), _]) && !stem.iter().any(is_sensor));
        Self(points)
    }

    pub(crate) fn have_trust(&self) -> bool {
        self.0.values().any(|point| point.trust.is_some())
    }

    /// Whether a column that is no point's place or trust is about the tracking, and not about the body.
    pub(crate) fn is_diagnostic(&self, name: &str) -> bool {
        let is_whole = |stem: &Stem| {
            let is_animal =
                self.0.range(stem.clone()..).next().is_some_and(|(point, _)| point.starts_with(stem));
            is_animal || names::has_word(&stem.join(" "), WHOLES)
        };
        match split(name) {
            _ if names::has_word(name, DIAGNOSTICS) => true,
            Some((stem, Part::Error)) => self.0.contains_key(&stem),
            Some((stem, Part::Trust(Trust::Likelihood | Trust::Score))) => is_whole(&stem),
            _ => names::words(name).last().is_some_and(|word| ["track", "idx"].contains(&word.as_str())),
        }
    }
}

/// Whether the columns name any points.
pub(crate) fn has_points(header: &Header) -> bool {
    !Points::of(header).0.is_empty()
}

fn split(name: &str) -> Option<(Stem, Part)> {
    let bare = name.rsplit_once(" (").map_or(name, |(bare, _unit)| bare);
    let mut words = Stem::new();
    for word in names::words(bare) {
        let (letters, digits) =
            word.split_at(word.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
        words.extend([letters, digits].into_iter().filter(|part| !part.is_empty()).map(str::to_owned));
    }
    let mut places = words.len().checked_sub(1).into_iter().chain(0..words.len());
    let (place, part) = places.find_map(|place| Some((place, Part::named(&words[place])?)))?;
    words.remove(place);
    Some((words, part))
}
