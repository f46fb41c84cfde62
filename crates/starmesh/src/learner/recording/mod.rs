//! The learner behind `window=auto`. `docs/recordings.md` has the design on one page.
//!
//! A [`Fit`] is a pure function of the marks and of some unlabelled rows, so it is never stored or mended:
//! when either changes, it is made again.

mod atlas;
mod choice;
mod classifier;
mod cloud;
mod hindsight;
pub(crate) mod mark;
mod matrix;
mod metric;
mod novelty;
mod survey;
mod ticks;
mod tracker;

pub use choice::Choice;
pub(crate) use hindsight::Hindsight;
pub(crate) use ticks::SHORTEST_RANGE;
pub(crate) use tracker::{Tracker, WARM_TICKS};

use crate::Config;
use crate::features::rolling::{Columns, Lens, Pace, evenly};
use crate::ledger::Lesson;
use crate::rows::Rows;
use crate::smoothing::{Chain, likeliest};
use classifier::Classifier;
use metric::Moments;
use novelty::Norms;
use ticks::Ticks;

/// What differs between live answers and those in hindsight.
#[derive(Clone, Copy)]
struct Outlook {
    /// The ticks that a point pools.
    pooled: usize,
    /// How far every class is expected to show up among the unlabelled rows, from 0 to 1.
    evening: f32,
}

/// A live answer must be quick, and a class may be yet to return.
const LIVE: Outlook = Outlook { pooled: 3, evening: 0.2 };
const HINDSIGHT: Outlook = Outlook { pooled: 6, evening: 0.55 };
/// How much one tick's evidence counts in hindsight.
const HINDSIGHT_GAIN: f32 = 1.0;
/// The most unlabelled ticks that are studied, in parts of this many.
const STUDIED_TICKS: usize = 12_288;
const PART_TICKS: usize = 256;
/// The ticks over which a class's straying from its marks is averaged.
const STRAY_TICKS: usize = 24;

/// Everything that is learned from a recording.
#[derive(Debug)]
pub(crate) struct Fit {
    lens: Lens,
    classifier: Classifier,
    /// With the option `unknown`.
    norms: Option<Norms>,
}

/// What a fit is made from.
#[derive(Clone, Copy)]
pub(crate) struct Material<'a> {
    /// Oldest first. There must be one at least.
    pub(crate) marks: &'a [&'a Lesson],
    /// Unbroken runs of rows, whose labels are not used.
    pub(crate) runs: &'a [Rows<'a>],
    pub(crate) classes: usize,
    pub(crate) config: &'a Config,
}

impl Fit {
    /// For answers that see only the rows so far.
    pub(crate) fn live(material: Material<'_>) -> Self {
        Self::new(material, LIVE).0
    }

    fn new(Material { marks, runs, classes, config }: Material<'_>, outlook: Outlook) -> (Self, Ticks) {
        let Outlook { pooled, evening } = outlook;
        let pace = ticks::pace(marks, marks[0].points().width, pooled);
        let pieces = ticks::chosen_pieces(marks, pace, classes);
        let marked: Vec<_> = pieces.iter().map(|(_, piece)| piece.rows).collect();
        let by_class: Vec<_> = pieces.iter().map(|&(class, piece)| (class, piece.inside())).collect();
        let lens = Lens::new(pace, Columns::all(&marked).telling(&marked).fewest(&by_class), &marked);
        let runs = studied(runs, pace);
        let ticks = Ticks::new(&lens, &pieces, &runs);
        let lag = pooled.min(4);
        let mut moments = std::array::from_fn(|kind| Moments::new(&ticks, lens.kind(kind), classes, lag));
        let mut classifier = Classifier::new(&moments, &ticks, classes);

        // A first pass over the unlabelled rows shows how the classes stray from their marks. That goes
        // into the metric only: moving the classes themselves would let errors feed on themselves.
        if ticks.unlabelled().map(|run| run.len()).sum::<usize>() > ticks.marked().len() + 2 * STRAY_TICKS {
            let guesses: Vec<_> = ticks.unlabelled().map(|run| guess(&classifier, &ticks, run)).collect();
            let stretches: Vec<_> = guesses.iter().flat_map(|run| run.chunks(STRAY_TICKS / 2)).collect();
            // Several marks of a class show that themselves, and more surely.
            let weight = (classes as f32 / marks.len() as f32).min(1.0);
            moments.iter_mut().for_each(|moments| moments.allow_for(&ticks, &stretches, weight));
            classifier = Classifier::new(&moments, &ticks, classes);
            classifier.adapt(guesses.iter().flatten().map(|&(tick, _)| ticks.point(tick)), evening);
        }
        (Self { lens, classifier, norms: Norms::new(config, pace, &pieces, &runs) }, ticks)
    }

    pub(crate) fn pace(&self) -> Pace {
        self.lens.pace
    }

    pub(crate) fn choice(&self) -> Choice {
        Choice::of_recording(self.lens.pace, self.lens.columns.places().collect())
    }
}

/// The runs, or if they are too long, parts spread evenly through them.
fn studied<'a>(runs: &[Rows<'a>], pace: Pace) -> Vec<Rows<'a>> {
    let rows: usize = runs.iter().map(|run| run.len).sum();
    if rows <= STUDIED_TICKS * pace.hop {
        return runs.to_vec();
    }
    let part = PART_TICKS * pace.hop;
    let cut =
        |&run: &Rows<'a>| (0..run.len).step_by(part).map(move |at| run.slice(at..run.len.min(at + part)));
    let parts: Vec<_> = runs.iter().flat_map(cut).collect();
    evenly(parts.len(), (parts.len() * STUDIED_TICKS * pace.hop).div_ceil(rows)).map(|at| parts[at]).collect()
}

/// Every other tick of a run, with its likeliest class.
fn guess(classifier: &Classifier, ticks: &Ticks, run: std::ops::Range<usize>) -> Vec<(usize, usize)> {
    let (run, mut evidence) = (run.step_by(2), Vec::new());
    run.clone().for_each(|tick| _ = classifier.weigh(&classifier.place(ticks.point(tick)), &mut evidence));
    let beliefs = Chain::in_hindsight(&evidence, classifier.classes, 2.0 * HINDSIGHT_GAIN);
    run.zip(beliefs.chunks_exact(classifier.classes).map(likeliest)).collect()
}
