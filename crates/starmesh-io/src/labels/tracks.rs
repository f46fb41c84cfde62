//! Tracks: the sets of classes that exclude one another.
//!
//! Marks are one track unless a recording has several tiers or subjects, or behaviours that happen at once.

use indexmap::{IndexMap, IndexSet};

use super::overlaps;
use super::table::{LabelTable, Part, Track};
use super::titles::{SUBJECTS, TIERS};
use crate::message::{Message, listed, message, quoted};
use crate::values::number;
use crate::{Error, Options, Result, limits, names};

/// The tracks of some recordings' marks, or the one among them that the options pick. There is at least one.
pub(crate) fn find(parts: &[Part], options: &Options) -> Result<Vec<Track>> {
    let tracks = split(parts, false);
    let Some(name) = options.track.as_deref() else { return Ok(tracks) };
    // A tier or a column of 0 and 1 can be picked even if nothing sets it apart.
    let picked = pick(&tracks, name).or_else(|| pick(&split(parts, true), name));
    picked.map(|track| vec![track]).ok_or_else(|| {
        Error::usage(match &tracks[..] {
            [_] => message!("--track: there is no track {}, since the marks are all of one", quoted(name)),
            _ => message!("--track: there is no track {}; give one of {}", quoted(name), names_of(&tracks)),
        })
    })
}

/// What is said of several tracks. They are refused unless the caller takes all.
pub(crate) fn tell(tracks: &[Track], options: &Options) -> Result<Option<Message>> {
    let cause = match tracks {
        [] | [_] => return Ok(None),
        [first, ..] if first.tier.is_empty() => "behaviours that overlap",
        [first, ..] if SUBJECTS.contains(&&*first.tier[0].0) => "several subjects",
        _ => "several tiers",
    };
    let words =
        message!("the marks have {}, and so are {} tracks: {}", cause, tracks.len(), names_of(tracks));
    match options.all_tracks {
        true if tracks.len() > limits::TRACKS => Err(Error::usage(
            words.and(message!("; the limit is {}, so pick one with --track", limits::TRACKS)),
        )),
        true => Ok(Some(words.and("; each is labelled by itself, and --track picks one"))),
        false => Err(Error::usage(words.and("; pick one with --track"))),
    }
}

fn names_of(tracks: &[Track]) -> String {
    listed(tracks.iter().map(|track| &track.name))
}

/// By its name, or by a class that it alone has.
pub(crate) fn pick(tracks: &[Track], name: &str) -> Option<Track> {
    let only =
        |fits: &dyn Fn(&Track) -> bool| match Vec::from_iter(tracks.iter().filter(|track| fits(track)))[..] {
            [only] => Some(only.clone()),
            _ => None,
        };
    only(&|track| track.name == name)
        .or_else(|| only(&|track| names::same(&track.name, name)))
        .or_else(|| only(&|track| track.own.iter().any(|class| names::same(class, name))))
}

/// If it is `eager`, every tier and every column of 0 and 1 is a track.
fn split(parts: &[Part], eager: bool) -> Vec<Track> {
    let mut titles = IndexSet::new();
    for (table, rows) in parts {
        let cell = |row: usize, column: usize| &table.rows[row].1[column];
        let varies =
            |&column: &usize| eager || rows.iter().any(|&row| cell(row, column) != cell(rows[0], column));
        titles.extend(table.track_columns().into_iter().filter(varies).map(|column| table.title(column)));
    }
    let mut tiers = IndexMap::<Vec<&str>, Vec<Part>>::new();
    for (table, rows) in parts {
        let columns = Vec::from_iter(titles.iter().map(|title| table.titled(title)));
        let mut own = IndexMap::<_, Vec<_>>::new();
        for &row in rows {
            let values = columns.iter().map(|column| column.map_or("", |column| &table.rows[row].1[column]));
            own.entry(Vec::from_iter(values)).or_default().push(row);
        }
        own.into_iter().for_each(|(values, rows)| tiers.entry(values).or_default().push((table, rows)));
    }
    let mut tracks = Vec::new();
    for (values, parts) in tiers {
        let tier = Vec::from_iter(titles.iter().cloned().zip(values.iter().map(|&value| value.to_owned())));
        let values = values.iter().map(|value| if number::is_missing(value) { "unnamed" } else { value });
        let is_tier =
            |(table, _): &Part| table.track_columns().iter().any(|&own| TIERS.contains(&&*table.title(own)));
        let sets =
            if parts.iter().all(is_tier) { Vec::new() } else { overlaps::exclusive_sets(&parts, eager) };
        let track = |own: &[String]| {
            let name = values.clone().map(str::to_owned).chain((!own.is_empty()).then(|| own.join("+")));
            let others = sets.iter().flatten().filter(|class| !own.contains(class));
            Track {
                name: Vec::from_iter(name).join("/"),
                tier: tier.clone(),
                own: own.into(),
                others: others.cloned().collect(),
            }
        };
        tracks.extend(sets.iter().map(|own| track(own)).chain(sets.is_empty().then(|| track(&[]))));
    }
    if tracks.is_empty() {
        tracks.push(Track { name: String::new(), tier: Vec::new(), own: Vec::new(), others: Vec::new() });
    }
    tracks
}

impl Track {
    /// Those of the `rows` that are its marks. A row that says that its class is absent gets a class for that.
    pub(super) fn take(&self, table: &mut LabelTable, rows: &[usize], options: &Options) -> Vec<usize> {
        let tier = Vec::from_iter(self.tier.iter().map(|(title, value)| (table.titled(title), value)));
        let (class, absence) = (table.class, table.absence);
        let is_own = |&row: &usize| {
            let cells = &mut table.rows[row].1;
            let is_in_tier =
                tier.iter().all(|&(column, value)| column.map_or("", |own| &cells[own]) == value);
            match (absence, &self.own[..]) {
                _ if !is_in_tier || self.others.contains(&cells[class]) => false,
                (Some(_), [own]) if *own != cells[class] => false,
                (Some(absence), [own]) if !cells[absence].is_empty() => {
                    cells[class] = options.background.clone().unwrap_or_else(|| format!("no {own}"));
                    true
                }
                _ => absence.is_none_or(|absence| cells[absence].is_empty()),
            }
        };
        rows.iter().copied().filter(is_own).collect()
    }
}
