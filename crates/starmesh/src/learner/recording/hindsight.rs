//! Labels a finished recording, in which every answer sees the rows after it too.

use std::collections::VecDeque;
use std::ops::Range;

use super::atlas::{self, Atlas, NODE_STRIDE, NODE_TICKS};
use super::classifier::RULED_OUT;
use super::matrix::add_scaled;
use super::novelty::Watch;
use super::tracker::push_answer;
use super::{Choice, Fit, HINDSIGHT, HINDSIGHT_GAIN, Material};
use crate::learner::Stretches;
use crate::rows::Rows;
use crate::smoothing::{Chain, likeliest};

/// The ticks that share one answer's scores, at most.
const SCORED_TICKS: usize = 8;

pub(crate) struct Hindsight {
    fit: Fit,
    atlas: Option<Atlas>,
}

impl Hindsight {
    pub(crate) fn new(material: Material<'_>, threads: usize) -> Self {
        let (fit, ticks) = Fit::new(material, HINDSIGHT);
        Self { atlas: Atlas::new(&fit.classifier, &ticks, threads), fit }
    }

    pub(crate) fn choice(&self) -> Choice {
        self.fit.choice()
    }

    /// Answers for a run of rows, of which `marks` gives some their classes.
    pub(crate) fn label(
        &self,
        rows: Rows<'_>,
        marks: impl Iterator<Item = (Range<usize>, usize)>,
    ) -> Stretches {
        let (classes, hop) = (self.fit.classifier.classes, self.fit.pace().hop);
        let (evidence, remoteness) = self.evidence(rows);
        let mut pinned = evidence.clone();
        for (rows, class) in marks {
            let ticks = &mut pinned[rows.start / hop * classes..rows.end.div_ceil(hop) * classes];
            ticks
                .iter_mut()
                .enumerate()
                .for_each(|(at, value)| *value = RULED_OUT * f32::from(at % classes != class));
        }
        let beliefs = Chain::in_hindsight(&pinned, classes, HINDSIGHT_GAIN);
        let found: Vec<usize> = beliefs.chunks_exact(classes).map(likeliest).collect();
        drop((pinned, beliefs));

        let (mut answers, mut end, mut support) = (Stretches::default(), 0, vec![0.0; classes]);
        for ticks in found.chunk_by(|a, b| a == b).flat_map(|bout| bout.chunks(SCORED_TICKS)) {
            let around =
                usize::saturating_sub(end, SCORED_TICKS)..found.len().min(end + ticks.len() + SCORED_TICKS);
            support.fill(0.0);
            for tick in around.clone() {
                add_scaled(&mut support, 1.0 / around.len() as f32, &evidence[tick * classes..]);
            }
            let remoteness = remoteness[around.clone()].iter().sum::<f32>() / around.len() as f32;
            end += ticks.len();
            push_answer(&mut answers.verdicts, ticks[0], &support, remoteness, classes);
            answers.ends.push(rows.len.min(end * hop));
        }
        match &self.fit.norms {
            Some(norms) => Watch::in_hindsight(norms, rows, &answers),
            None => answers,
        }
    }

    /// For each `hop` rows, each class's evidence from the window that is centred on them, and its remoteness.
    fn evidence(&self, rows: Rows<'_>) -> (Vec<f32>, Vec<f32>) {
        let Fit { lens, classifier, .. } = &self.fit;
        let (classes, ticks) = (classifier.classes, rows.len.div_ceil(lens.pace.hop));
        let (mut evidence, mut recent) = (Vec::with_capacity((ticks + 2) * classes), VecDeque::new());
        let (mut of_atlas, mut remoteness) = (Vec::new(), Vec::with_capacity(ticks));
        lens.describe(rows, |_, point| {
            let place = classifier.place(point);
            remoteness.push(classifier.weigh(&place, &mut evidence));
            if recent.len() == NODE_TICKS {
                recent.pop_front();
            }
            recent.push_back(place);
            if let Some(atlas) = self.atlas.as_ref().filter(|_| (evidence.len() / classes) % NODE_STRIDE == 0)
            {
                of_atlas.push(atlas.evidence(&atlas::pool(recent.iter())));
            }
        });
        for (tick, sums) in evidence.chunks_exact_mut(classes).enumerate() {
            let node =
                of_atlas.get((tick + (NODE_TICKS - NODE_STRIDE) / 2) / NODE_STRIDE).or(of_atlas.last());
            add_scaled(sums, 1.0, node.copied().unwrap_or_default());
        }
        let delay = (lens.pace.pooled / 2 + 1).min(ticks - 1);
        (0..delay).for_each(|_| evidence.extend_from_within(evidence.len() - classes..));
        evidence.drain(..delay * classes);
        remoteness.extend(vec![remoteness[ticks - 1]; delay]);
        (evidence, remoteness.split_off(delay))
    }
}
