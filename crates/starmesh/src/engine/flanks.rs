//! What lies beside the marks. If a mark is a whole bout, that is another class, which nobody had to mark.

use super::framed::Framed;
use crate::evidence::{Blend, PHASES, Phase};
use crate::frames::TimeScales;
use crate::labels::Census;
use crate::matrix::{Matrix, add_scaled, evenly, largest, normalise};

/// A mark's flanks are this share of its length, or of a typical one.
const DEPTH: f32 = 0.2;
/// The most flanks that are looked at.
const LOOKED_AT: usize = 2000;
/// The log of a class's lead, as the neighbour of the others, at which it may be a background, and surely is.
const LEADS: [f32; 2] = [0.3, 0.7];
/// What is taken off that lead if a single class attests it.
const THIN_WITNESS: f32 = 0.6;

/// An unmarked frame beside a mark.
#[derive(Clone, Copy)]
pub(super) struct Flank {
    pub(super) frame: usize,
    pub(super) beside: usize,
    /// In its own bout, which ends or starts at the mark.
    pub(super) phase: Phase,
    /// A mark's come to 1.
    pub(super) weight: f32,
    /// See [`TimeScales::suspicion`].
    pub(super) suspicion: f32,
}

/// The class of most unmarked rows, and how sure that is.
#[derive(Clone, Copy)]
pub(super) struct Background {
    pub(super) class: usize,
    pub(super) certainty: f32,
}

pub(super) fn flanks(framed: &Framed, scales: TimeScales) -> Vec<Flank> {
    let mut flanks = Vec::new();
    for (first, bout) in framed.bouts() {
        let depth = ((DEPTH * scales.bout().min(bout.len as f32)) as usize).max(1);
        let [before, after] = bout.flanks(depth);
        let before = before.rev().zip([Phase::Offset].into_iter().chain(std::iter::repeat(Phase::Late)));
        let after = after.zip([Phase::Onset].into_iter().chain(std::iter::repeat(Phase::Early)));
        let (beside, weight, suspicion) = (bout.class, 0.5 / depth as f32, bout.suspicion);
        let free = before.chain(after).filter(|(frame, _)| !framed.is_marked[first + frame]);
        flanks.extend(free.map(|(frame, phase)| Flank {
            frame: first + frame,
            beside,
            phase,
            weight,
            suspicion,
        }));
    }
    flanks
}

impl Flank {
    /// Its weight as a witness of what borders a bout.
    pub(super) fn credit(&self) -> f32 {
        self.weight * (1.1 - self.suspicion)
    }
}

/// Some of the flanks, each with its chance of each class.
pub(super) struct WeighedFlanks(Vec<(Flank, Vec<f32>)>);

impl WeighedFlanks {
    pub(super) fn new(framed: &Framed, flanks: &[Flank], blend: &Blend) -> Self {
        let (mut chances, mut scratch) = (vec![0.0; blend.width()], Vec::new());
        let look = |flank: Flank| {
            blend.weigh(framed.point(flank.frame, 0), &mut scratch, &mut chances);
            (flank, chances.chunks_exact(PHASES).map(|phases| phases.iter().sum()).collect())
        };
        Self(evenly(flanks.len(), LOOKED_AT).map(|at| flanks[at]).map(look).collect())
    }

    /// The share of the flanks that look like their own marks, if there are any.
    pub(super) fn going_on(&self) -> Option<f32> {
        let own = self.0.iter().filter(|(flank, chances)| largest(chances) == flank.beside);
        let all: f32 = self.0.iter().map(|(flank, _)| flank.credit()).sum();
        (all > 0.0).then(|| own.map(|(flank, _)| flank.credit()).sum::<f32>() / all)
    }

    /// The class that lies on both sides of the others' marks, if one does. It is a background, though nobody said so.
    pub(super) fn background(&self, census: &Census) -> Option<Background> {
        // For each class, what lies before its marks and what after. In a cycle, those differ.
        let classes = census.classes();
        let mut sides = Matrix::zeros(2 * classes, classes);
        for (flank, chances) in &self.0 {
            let mut others: Vec<_> = chances.iter().map(|chance| chance * chance).collect();
            others[flank.beside] = 0.0;
            normalise(&mut others);
            let side = usize::from(matches!(flank.phase, Phase::Onset | Phase::Early));
            add_scaled(sides.row_mut(2 * flank.beside + side), flank.credit(), &others);
        }
        sides.rows_mut().for_each(normalise);
        let around = |class: usize| {
            (0..classes).map(|own| (sides.row(2 * own)[class] * sides.row(2 * own + 1)[class]).sqrt()).sum()
        };
        let mut scores: Vec<f32> = (0..classes).map(around).collect();
        let class = largest(&scores);
        let lead = (std::mem::take(&mut scores[class]) / (scores[largest(&scores)] + 1e-3)).ln();
        // Only the classes beside those two can tell which of them it is.
        let witnesses = (0..classes).filter(|&class| census.knows(class)).count().saturating_sub(2);
        let lead = lead - THIN_WITNESS / (witnesses as f32).powi(2);
        // Where marks touch, they show all that there is between them.
        let certainty = ((lead - LEADS[0]) / (LEADS[1] - LEADS[0])).min(1.0) * (1.0 - census.touching());
        (certainty > 0.0).then_some(Background { class, certainty })
    }
}
