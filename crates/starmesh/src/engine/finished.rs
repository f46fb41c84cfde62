//! Labels finished recordings, in which every answer sees the rows after it too.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::confidence::{UNMARKED_SERIES, push_answer, support};
use super::framed::Framed;
use super::{Choice, Engine, TrainingSet, excerpts};
use crate::decode::Belief;
use crate::frames::Causality;
use crate::kernel::spread;
use crate::labels::Passage;
use crate::matrix::{Matrix, add_scaled};
use crate::novelty::Finding;
use crate::verdicts::Stretches;

/// What was not studied is labelled so many frames at a time, with at least this many more on either side.
const BLOCK: usize = 8192;
const OVERLAP: usize = 256;
/// Baum and Welch's rounds with the final evidence.
const ROUNDS: usize = 2;

/// How much work goes into finished rows. It changes no answer that is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub(crate) threads: usize,
    /// The shares of the rows between which answers are needed.
    pub(crate) focus: [f64; 2],
}

impl Effort {
    pub(crate) const WHOLE: Self = Self { threads: 1, focus: [0.0, 1.0] };
}

/// For each of some frames, the blend's chances, the chain's beliefs, and whether it is blind.
pub(super) struct Found {
    chances: Matrix,
    pub(super) beliefs: Vec<Belief>,
    is_blind: Vec<bool>,
    /// With the option `unknown`.
    findings: Vec<Finding>,
}

/// Answers for each of `all`, which are whole series, and says how it read them.
pub(crate) fn label(
    training: TrainingSet<'_>,
    all: &[Passage<'_>],
    effort: Effort,
) -> (Vec<Stretches>, Choice) {
    let scales = training.scales(Causality::Finished);
    let frames: usize = all.iter().map(|series| series.rows.len.div_ceil(scales.hop)).sum();
    let learning = (8.0 * BLOCK as f32 / frames as f32).min(1.0);
    let progress = &|share| (training.progress)(learning * share);
    let (mut engine, framed, _) = Engine::new(TrainingSet { progress, ..training }, scales, effort.threads);
    let found = engine.revise(framed, &excerpts(training.passages, scales, training.census.classes(), 1));
    let progress = &|share| (training.progress)(learning + (1.0 - learning) * share);
    let answers = engine.label(all, Some(found).filter(|_| !training.config.freeze()), effort, progress);
    (answers, engine.choice())
}

impl Engine {
    /// Learns the stays and the order from the final evidence. `framed` has the frames of the `passages`.
    pub(super) fn revise(&mut self, framed: Framed, passages: &[Passage<'_>]) -> Found {
        let chances = framed.weigh(&self.blend);
        let beliefs = self.decoder.learn(&framed.hear(&self.decoder, &chances), ROUNDS);
        Found { chances, beliefs, is_blind: framed.blindness(), findings: self.judge(passages, &framed) }
    }

    fn judge(&self, passages: &[Passage<'_>], framed: &Framed) -> Vec<Finding> {
        self.novelty.as_ref().map_or_else(Vec::new, |novelty| novelty.judge(passages, framed))
    }

    /// Answers for whole series. What was `found` in learning serves again, if it covers them.
    pub(super) fn label(
        &self,
        all: &[Passage<'_>],
        found: Option<Found>,
        Effort { threads, focus }: Effort,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Vec<Stretches> {
        let hop = self.scales().hop;
        let frames_of = |series: &Passage<'_>| series.rows.len.div_ceil(hop);
        let mut answers = vec![Stretches::default(); all.len()];
        if let Some(found) = found.filter(|found| found.chances.len() == all.iter().map(frames_of).sum()) {
            all.iter().zip(&mut answers).fold(0, |first, (series, answers)| {
                self.answer(&found, first, series, series.span(), answers);
                first + frames_of(series)
            });
        } else {
            let (rows, done) = (BLOCK * hop, AtomicUsize::new(0));
            let total = all.iter().map(|series| series.rows.len).sum::<usize>() as f64;
            let (mut blocks, mut passed) = (Vec::new(), 0);
            for (number, series) in all.iter().enumerate() {
                for first in (0..series.rows.len).step_by(rows) {
                    let block = first..series.rows.len.min(first + rows);
                    let [from, to] = [block.start, block.end].map(|row| (passed + row) as f64 / total);
                    let is_needed = from < focus[1] && focus[0] < to;
                    blocks.push((Stretches::unanswered(block.end), number, is_needed.then_some(block)));
                }
                passed += series.rows.len;
            }
            let needed = blocks
                .iter_mut()
                .filter_map(|(answers, series, rows)| Some((answers, *series, rows.take()?)));
            let needed: Vec<_> = needed.collect();
            let count = needed.len() as f32;
            spread(threads, needed.into_iter(), |(answers, series, rows)| {
                *answers = self.label_block(&all[series], rows);
                progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / count);
            });
            for (Stretches { verdicts, ends }, series, _) in blocks {
                ends.iter().enumerate().for_each(|(at, &end)| answers[series].push_from(&verdicts, at, end));
            }
        }
        answers
    }

    fn label_block(&self, series: &Passage<'_>, rows: Range<usize>) -> Stretches {
        let scales = self.scales();
        let margin = (scales.margin() + OVERLAP.max(4 * scales.bout() as usize).min(BLOCK)) * scales.hop;
        let passage = series.part(rows.start.saturating_sub(margin)..rows.end + margin);
        let mut framed = Framed::new(&self.framer, std::slice::from_ref(&passage), 1);
        self.views.metric.iter().for_each(|metric| _ = framed.add_places(metric));
        self.views
            .context
            .iter()
            .for_each(|(context, scalings)| framed.add_contexts(framed.contexts_by(context), scalings));
        let chances = framed.weigh(&self.blend);
        let beliefs = self.decoder.smooth(&framed.hear(&self.decoder, &chances));
        let findings = self.judge(std::slice::from_ref(&passage), &framed);
        let found = Found { chances, beliefs, is_blind: framed.blindness(), findings };
        let (first, mut answers) = ((rows.start - passage.first) / scales.hop, Stretches::default());
        self.answer(&found, first, series, rows, &mut answers);
        answers
    }

    /// Appends the answers of some rows of a series, whose frames start at `first`. A few frames of a bout share their scores.
    fn answer(
        &self,
        found: &Found,
        first: usize,
        series: &Passage<'_>,
        rows: Range<usize>,
        answers: &mut Stretches,
    ) {
        let (classes, scales) = (self.decoder.classes(), self.scales());
        let frames = first..first + rows.len().div_ceil(scales.hop);
        let slope = self.slope() * if series.marks.is_empty() { UNMARKED_SERIES } else { 1.0 };
        let beliefs = &found.beliefs[frames.start * classes..frames.end * classes];
        let seen = self.decoder.classes_of(beliefs).into_iter().zip(&found.is_blind[frames.clone()]);
        let likeliest: Vec<_> =
            seen.map(|(class, &is_blind)| (!is_blind || self.names_blindness).then_some(class)).collect();
        let width = found.chances.width;
        let supports = Matrix::of(
            support(&found.chances.values[frames.start * width..frames.end * width]).collect(),
            classes,
        );
        let mut mean = vec![0.0; classes];
        let (shared, mut end) = ((scales.bout() / 6.0).ceil().min(16.0) as usize, frames.start);
        for bout in likeliest.chunk_by(|a, b| a == b) {
            let whole = end..end + bout.len();
            let is_unknown =
                |frame: usize| found.findings.get(frame).is_some_and(|own| own.reasons.is_some());
            while end < whole.end {
                let part =
                    (end..whole.end).take(shared).take_while(|&at| is_unknown(at) == is_unknown(end)).count();
                let near = end.saturating_sub(2 * shared).max(whole.start)..whole.end.min(end + 3 * shared);
                mean.fill(0.0);
                near.clone().for_each(|frame| {
                    add_scaled(&mut mean, 1.0 / near.len() as f32, supports.row(frame - frames.start))
                });
                match bout[0] {
                    Some(class) => {
                        push_answer(&mut answers.verdicts, &self.decoder, class, (&mean, slope), classes)
                    }
                    None => answers.verdicts.push_none(),
                }
                found.findings.get(end + part / 2).inspect(|own| own.apply(&mut answers.verdicts));
                end += part;
                answers.ends.push(rows.end.min(rows.start + (end - frames.start) * scales.hop));
            }
        }
    }
}
