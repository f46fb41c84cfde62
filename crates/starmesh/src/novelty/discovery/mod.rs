//! Finds the states of finished recordings, without marks.
//!
//! A [`survey`] finds the time scale at which frames persist most, and their [`slow`] directions are where states
//! differ. There the frames are cut and [`grouping`] joins the pieces, and a sticky [`chain`] places the boundaries.
//! Marks only bound the scale and strike states out, so naming one state leaves the others as they were.

mod chain;
mod coverage;
mod grouping;
mod reasons;
mod slow;
mod survey;

use std::ops::Range;

use chain::Chain;
use slow::Slow;
use survey::{Survey, frames_of};

use crate::frames::Framer;
use crate::kernel::spread;
use crate::labels::{Census, Passage};
use crate::rows::medium::Medium;
use crate::verdicts::Reasons;

/// Rows are given their states so many frames at a time, with this many more on either side.
const BLOCK: usize = 4096;
const OVERLAP: usize = 64;

/// A state that no class covers.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// In order.
    pub(crate) visits: Vec<Visit>,
    /// The class that it is most like.
    pub(crate) nearest: Option<usize>,
    /// How it differs from that class, or else from the other states.
    pub(crate) reasons: Reasons,
}

/// Consecutive rows of one state.
#[derive(Clone, Debug)]
pub(crate) struct Visit {
    pub(crate) series: usize,
    pub(crate) rows: Range<usize>,
    /// The mean squared distance of its frames from the state's centre.
    pub(crate) oddness: f32,
}

/// `all` are whole series, numbered by their places, and each has a row.
pub(crate) fn discover(all: &[Passage<'_>], census: &Census, medium: &Medium, threads: usize) -> Vec<State> {
    if all.is_empty() {
        return Vec::new();
    }
    let states = Survey::best(all, census, medium, threads).map_or_else(
        || vec![all.iter().map(|own| Visit { series: own.series, rows: own.span(), oddness: 0.0 }).collect()],
        |survey| StateModel::new(survey).visits(all, threads),
    );
    let is_covered = coverage::covered(&states, all, census);
    let contrasts = reasons::contrasts(&states, all, census.classes());
    let states = states.into_iter().zip(contrasts).zip(is_covered).filter(|(_, is_covered)| !is_covered);
    states.map(|((visits, (nearest, reasons)), _)| State { visits, nearest, reasons }).collect()
}

/// What is learned from a survey, and gives any rows their states.
struct StateModel {
    framer: Framer,
    slow: Slow,
    chain: Chain,
}

impl StateModel {
    fn new(survey: Survey) -> Self {
        let slow = Slow::new(&survey);
        let places = slow.places(&survey.frames);
        let chain = Chain::fit(&places, &survey.runs, grouping::states(&places, &survey.runs));
        Self { framer: survey.framer, slow, chain }
    }

    /// Those of each state that has any.
    fn visits(&self, all: &[Passage<'_>], threads: usize) -> Vec<Vec<Visit>> {
        let size = BLOCK * self.framer.scales.hop;
        let mut blocks = Vec::new();
        for series in all {
            let starts = series.span().step_by(size);
            blocks.extend(starts.map(|start| (series, start..series.rows.len.min(start + size), Vec::new())));
        }
        spread(threads, blocks.iter_mut(), |(series, rows, found)| *found = self.read(series, rows.clone()));
        let mut states = vec![Vec::<Visit>::new(); self.chain.states()];
        for (state, visit) in blocks.into_iter().flat_map(|(.., found)| found) {
            let goes_on =
                |last: &&mut Visit| (last.series, last.rows.end) == (visit.series, visit.rows.start);
            if let Some(last) = states[state].last_mut().filter(goes_on) {
                last.rows.end = visit.rows.end;
                last.oddness +=
                    (visit.oddness - last.oddness) * visit.rows.len() as f32 / last.rows.len() as f32;
            } else {
                states[state].push(visit);
            }
        }
        states.retain(|visits| !visits.is_empty());
        states
    }

    /// The visits within one block, each with its state. Blind frames are in none.
    fn read(&self, series: &Passage<'_>, rows: Range<usize>) -> Vec<(usize, Visit)> {
        let hop = self.framer.scales.hop;
        let (frames, own) = frames_of(&self.framer, series, rows.clone(), OVERLAP);
        let places = self.slow.places(&frames);
        let path = self.chain.path(&places, 0..places.len());
        let state_of = |frame: usize| (!Framer::is_blind(frames.row(frame))).then_some(path[frame]);
        let (mut found, mut start) = (Vec::new(), rows.start);
        for run in Vec::from_iter(own).chunk_by(|&a, &b| state_of(a) == state_of(b)) {
            let rows = start..rows.end.min(start + run.len() * hop);
            start = rows.end;
            found.extend(state_of(run[0]).map(|state| {
                let sum: f32 = run.iter().map(|&frame| self.chain.cost(places.row(frame), state)).sum();
                (state, Visit { series: series.series, rows, oddness: sum / run.len() as f32 })
            }));
        }
        found
    }
}
