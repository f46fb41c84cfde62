//! Keeps a group's dropouts from its labeller, and gives them no class.

use super::series::Series;
use crate::Result;
use crate::labels::Mark;
use crate::rows::Rows;
use crate::rows::missing::{Spell, readings, spells};
use crate::verdicts::Stretches;

/// Dropouts are a class's sign if one in so many of its marked rows is one, and they are this many times rarer in the others.
const LEAD: usize = 10;
/// It then accounts for those of up to so many times its longest mark.
const STRETCH: usize = 3;

/// Answers for each series of a group, with the marked rows given their labels. `labeller` sees only the readings.
pub(super) fn label(
    group: &[Series<'_>],
    sign: Option<Sign>,
    classes: usize,
    labeller: impl FnOnce(&[Series<'_>]) -> Result<Vec<Stretches>>,
) -> Result<Vec<Stretches>> {
    let readings = Readings::new(group, sign);
    let read = readings.series();
    let found = if read.is_empty() { Vec::new() } else { labeller(&read)? };
    let mut found = read.iter().zip(&found).map(|(series, found)| series.with_marks(found, classes));
    let whole = |spells: &Vec<Spell>| match spells[..] {
        [Spell { is_dropout: true, ref rows }] => Stretches::unanswered(rows.len()),
        [_] => found.next().unwrap_or_default(),
        _ => found.next().unwrap_or_default().with_dropouts(spells),
    };
    let answers = readings.spells.iter().map(whole).zip(group);
    Ok(match sign {
        Some(sign) => {
            answers.map(|(answers, series)| sign.alone_in_dropouts(&answers, series.rows)).collect()
        }
        None => answers.map(|(answers, _)| answers).collect(),
    })
}

/// A group without its dropouts, but for those that are the sign of a class.
pub(super) struct Readings<'a> {
    group: &'a [Series<'a>],
    spells: Vec<Vec<Spell>>,
    copies: Vec<Option<Vec<f64>>>,
}

impl<'a> Readings<'a> {
    pub(super) fn new(group: &'a [Series<'a>], sign: Option<Sign>) -> Self {
        let longest = sign.map_or(0, |sign| sign.longest);
        let unnamed =
            |spell: Spell| Spell { is_dropout: spell.is_dropout && spell.rows.len() > longest, ..spell };
        let spells: Vec<Vec<_>> =
            group.iter().map(|series| spells(series.rows).map(unnamed).collect()).collect();
        let copies = group.iter().zip(&spells).map(|(series, own)| readings(series.rows, own)).collect();
        Self { group, spells, copies }
    }

    /// Those that have a row.
    pub(super) fn series(&self) -> Vec<Series<'_>> {
        let all =
            self.group.iter().zip(&self.spells).zip(&self.copies).map(|((series, spells), copy)| Series {
                rows: series.rows.or_copy(copy.as_deref()),
                marks: marks_of_readings(&series.marks, spells),
            });
        all.filter(|series| series.rows.len > 0).collect()
    }
}

/// The marks, numbered as if there were no dropouts.
fn marks_of_readings(marks: &[Mark], spells: &[Spell]) -> Vec<Mark> {
    let (mut moved, mut read) = (Vec::new(), 0);
    for Spell { rows, .. } in spells.iter().filter(|spell| !spell.is_dropout) {
        let later = &marks[marks.partition_point(|mark| mark.rows.end <= rows.start)..];
        for mark in later.iter().take_while(|mark| mark.rows.start < rows.end) {
            let place = |row: usize| read + row.clamp(rows.start, rows.end) - rows.start;
            Mark { rows: place(mark.rows.start)..place(mark.rows.end), ..*mark }.join_to(&mut moved);
        }
        read += rows.len();
    }
    moved
}

/// What one class's marks hold.
#[derive(Clone, Copy, Default)]
struct Tally {
    marks: usize,
    longest: usize,
    rows: usize,
    dropouts: usize,
    /// The marks that have both dropouts and readings.
    witnesses: usize,
}

/// Dropouts that are the sign of a class, as losing the pupil is of a blink.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sign {
    pub(super) class: usize,
    /// The most rows of one.
    pub(super) longest: usize,
}

impl Sign {
    /// The signal must be lost within two of the class's marks at least, within most, and hardly within any other.
    pub(super) fn find(group: &[Series<'_>], classes: usize) -> Option<Self> {
        let dropouts_in = |rows: Rows<'_>| -> usize {
            spells(rows).filter(|spell| spell.is_dropout).map(|spell| spell.rows.len()).sum()
        };
        let mut tallies = vec![Tally::default(); classes];
        for (rows, mark) in
            group.iter().flat_map(|series| series.marks.iter().map(|mark| (series.rows, mark)))
        {
            let (own, len, dropouts) =
                (&mut tallies[mark.class], mark.rows.len(), dropouts_in(rows.slice(mark.rows.clone())));
            (own.marks, own.longest) = (own.marks + 1, own.longest.max(len));
            (own.rows, own.dropouts) = (own.rows + len, own.dropouts + dropouts);
            own.witnesses += usize::from((1..len).contains(&dropouts));
        }
        let (rows, dropouts) =
            tallies.iter().fold((0, 0), |all, own| (all.0 + own.rows, all.1 + own.dropouts));
        let is_named = |own: &Tally| {
            own.witnesses >= 2
                && LEAD * own.dropouts >= own.rows
                && 2 * own.witnesses > own.marks
                && own.dropouts * (rows - own.rows) > LEAD * (dropouts - own.dropouts) * own.rows
        };
        tallies
            .iter()
            .position(is_named)
            .map(|class| Self { class, longest: STRETCH * tallies[class].longest })
    }

    /// Takes any other class from the dropouts among these rows.
    fn alone_in_dropouts(&self, answers: &Stretches, rows: Rows<'_>) -> Stretches {
        let mut all = Stretches::default();
        for Spell { rows, is_dropout } in spells(rows) {
            while all.rows() < rows.end {
                let stretch = answers.ends.partition_point(|&end| end <= all.rows());
                let end = answers.ends[stretch].min(rows.end);
                if is_dropout && answers.verdicts.get(stretch).0.class != Some(self.class as u16) {
                    all.push_none(end);
                } else {
                    all.push_from(&answers.verdicts, stretch, end);
                }
            }
        }
        all
    }
}
