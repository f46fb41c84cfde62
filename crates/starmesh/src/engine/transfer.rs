//! Carries what was learned from some recordings over to another, which may be of another subject.
//!
//! The framer and the chain stay. The sources are learned again, from the frames that taught them and from the
//! recording's own.

use super::fitting::{self, Pass, Sources, Targets, Trainer};
use super::framed::Framed;
use super::likeness::{Likeness, Reference};
use super::teaching::SelfTraining;
use super::{Choice, Effort, Engine, TrainingSet, excerpts, rescaling};
use crate::ablation::uses;
use crate::evidence::Sample;
use crate::frames::Causality;
use crate::labels::{Census, Passage};
use crate::matrix::{Matrix, largest};
use crate::smoothing::events_of;
use crate::verdicts::Stretches;

/// No bout is expected to be so many times as long as the longest mark of its class.
const OVERLONG: usize = 20;
/// Baum and Welch's rounds in a first pass. The chain has learned from the marked recordings already.
const ROUNDS: usize = 1;

/// An engine, with the frames that taught it.
#[derive(Debug)]
pub(crate) struct Transfer {
    engine: Engine,
    census: Census,
    /// Their samples count among the `places` and the `contexts`.
    targets: Targets,
    /// Whether a recording's sure frames teach. The `targets` then have only the light sources of a first pass.
    trusts_itself: bool,
    places: Option<Matrix>,
    surveyed: Vec<usize>,
    /// With the spread of all the marked recordings' contexts, taught or not.
    contexts: Option<(Matrix, f32)>,
    reference: Reference,
    /// The class of most frames of the marked recordings. Another may well have nothing else.
    commonest: usize,
    is_frozen: bool,
}

impl Transfer {
    pub(crate) fn new(training: TrainingSet<'_>, threads: usize) -> Self {
        let scales = training.scales(Causality::Finished);
        let (mut engine, framed, mut targets) = Engine::new(training, scales, threads);
        let census = training.census;
        let trusts_itself = fitting::trusts_itself(census, census.background.is_some(), scales);
        if trusts_itself {
            let (self_training, relevance) =
                (&SelfTraining::new(&framed, census, &[], scales), &targets.relevance);
            let trainer = Trainer { framed: &framed, self_training, census, relevance, scales };
            targets.sources = trainer.learn(&targets.contexts, &[], Pass::First);
        }
        let contexts = framed.contexts.as_ref().map(|all| {
            let taught = targets.contexts.iter().map(|sample| all.row(sample.frame));
            (Matrix::of_rows(taught, all.width), rescaling::spread(all.sample(1024)))
        });
        targets.contexts.iter_mut().enumerate().for_each(|(row, sample)| sample.frame = row);
        let (places, surveyed) = (framed.places.clone(), fitting::surveyed(&framed, scales));
        let reference = Reference::new(&engine.framer, &framed, training.passages);
        let (found, mut frames) = (engine.revise(framed, &[]), vec![0.0; census.classes()]);
        engine.decoder.classes_of(&found.beliefs).into_iter().for_each(|class| frames[class] += 1.0);
        let commonest = largest(&frames);
        let (census, is_frozen) = (census.clone(), training.config.freeze());
        Self {
            engine,
            census,
            targets,
            trusts_itself,
            places,
            surveyed,
            contexts,
            reference,
            commonest,
            is_frozen,
        }
    }

    pub(crate) fn choice(&self) -> Choice {
        self.engine.choice()
    }

    /// Answers for the series of one recording, whose marks are of classes that it knows.
    pub(crate) fn label(&self, all: &[Passage<'_>], effort: Effort) -> (Vec<Stretches>, Likeness) {
        let passages = excerpts(all, self.engine.scales(), self.census.classes(), 1);
        let mut framed = Framed::new(&self.engine.framer, &passages, effort.threads);
        let likeness = self.reference.measure(&framed, all);
        let mut engine = Engine { familiarity: likeness.familiarity(), ..self.engine.clone() };
        let found = (!self.is_frozen && uses("transfer")).then(|| {
            let textures = self.learn_textures(&mut framed);
            self.learn_contexts(&mut engine, &mut framed, &textures);
            engine.revise(framed, &passages)
        });
        let answers = engine.label(all, found, effort, &|_| ());
        if !self.is_one_bout(&answers) {
            return (answers, likeness);
        }
        let likeness = likeness.in_one_bout();
        (Engine { familiarity: likeness.familiarity(), ..engine }.label(all, None, effort, &|_| ()), likeness)
    }

    /// Whether overlong bouts fill half of a recording. That is how features fail that have all moved to one side.
    fn is_one_bout(&self, answers: &[Stretches]) -> bool {
        let overlong = answers.iter().flat_map(events_of).filter_map(|event| {
            let (class, rows) = (usize::from(event.class), (event.last + 1 - event.start) as usize);
            let longest = self.census.lengths.get(class)?.iter().max()?;
            let may_last = class == self.commonest || Some(class) == self.census.background;
            (!may_last && rows / OVERLONG > *longest).then_some(rows)
        });
        self.engine.decoder.wholeness() > 0.5
            && 2 * overlong.sum::<usize>() > answers.iter().map(Stretches::rows).sum()
    }

    fn learn_textures(&self, framed: &mut Framed) -> Sources {
        let Some((metric, marked)) = self.engine.views.metric.as_ref().zip(self.places.as_ref()) else {
            return Sources::new();
        };
        let (scales, own) = (self.engine.scales(), framed.len());
        let mut surveyed = fitting::surveyed(framed, scales);
        surveyed.extend(self.surveyed.iter().map(|frame| own + frame));
        let places = framed.add_places(metric);
        places.values.extend(&marked.values);
        let samples = after(own, &self.targets.textures);
        fitting::learn_textures(metric, places, &samples, &surveyed, &self.census, scales)
    }

    /// Gives the engine its scalings and its blend.
    fn learn_contexts(&self, engine: &mut Engine, framed: &mut Framed, textures: &Sources) {
        let (census, scales, Targets { sources, relevance, .. }) =
            (&self.census, engine.scales(), &self.targets);
        let wholeness = engine.decoder.wholeness();
        engine.blend = fitting::blend(census, wholeness, textures, sources);
        let (Some((context, scalings)), Some((marked, spread))) = (&mut engine.views.context, &self.contexts)
        else {
            return;
        };
        let contexts = framed.contexts_by(context);
        *scalings = rescaling::choose(scalings, *spread, (framed, &contexts), &engine.blend);
        framed.add_contexts(contexts, scalings);
        if !self.trusts_itself {
            return;
        }
        let heard = framed.hear(&engine.decoder, &framed.weigh(&engine.blend));
        let beliefs = engine.decoder.clone().learn(&heard, ROUNDS);
        framed.contexts.iter_mut().for_each(|own| own.values.extend(&marked.values));
        let self_training = SelfTraining::new(framed, census, &[], scales);
        let (known, sure) = (after(framed.len(), &self.targets.contexts), self_training.sure(&beliefs));
        let trainer = Trainer { framed, self_training: &self_training, census, relevance, scales };
        engine.blend =
            fitting::blend(census, wholeness, textures, &trainer.learn(&known, &sure, Pass::Second));
    }
}

/// Samples of the marked frames, once those follow so many of a recording's own.
fn after(own: usize, samples: &[Sample]) -> Vec<Sample> {
    samples.iter().map(|sample| Sample { frame: own + sample.frame, ..*sample }).collect()
}
