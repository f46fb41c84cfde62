//! The engine behind `window=auto`: frames, evidence and a decoder, joined. `docs/methods.md` has it on one page.
//!
//! An [`Engine`] is a pure function of the marks and of some unlabelled rows, so it is never stored or mended:
//! when either changes, it is made again. A live one and one for a finished recording differ in their [`Causality`].

mod choice;
mod confidence;
mod embeddings;
mod excerpts;
mod finished;
mod fitting;
mod flanks;
mod framed;
mod likeness;
mod live;
mod newcomers;
mod novelty;
mod rescaling;
mod run;
mod samples;
mod scaling;
mod teaching;
mod transfer;
mod wholeness;

use std::sync::Arc;

pub use choice::Choice;
pub(crate) use embeddings::embeddings;
pub(crate) use excerpts::excerpts;
pub(crate) use finished::{Effort, label};
use fitting::{Fit, Targets, Views};
use framed::Framed;
pub use likeness::Likeness;
pub(crate) use live::LiveEngine;
use newcomers::Centroids;
use novelty::Novelty;
pub(crate) use transfer::Transfer;

use crate::Config;
use crate::decode::Decoder;
use crate::evidence::Blend;
use crate::frames::{Causality, Framer, TimeScales};
use crate::labels::{Census, Passage};
use crate::rows::medium::Medium;

/// A live engine of so many classes can stand in for new ones: see [`LiveEngine::meet`].
pub(crate) const MANY_CLASSES: usize = 12;

/// What an engine is made from.
#[derive(Clone, Copy)]
pub(crate) struct TrainingSet<'a> {
    /// In the order of their series. Each has a row, and one at least a mark.
    pub(crate) passages: &'a [Passage<'a>],
    pub(crate) census: &'a Census,
    pub(crate) medium: &'a Medium,
    pub(crate) config: &'a Config,
    /// Takes the share of the work that is done.
    pub(crate) progress: &'a (dyn Fn(f32) + Sync),
}

/// Everything that is learned from a recording.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    framer: Arc<Framer>,
    views: Views,
    blend: Blend,
    decoder: Decoder,
    /// Whether a class is marked on blind frames, as "out of view" would be. Otherwise those get none.
    names_blindness: bool,
    /// With the option `unknown`.
    novelty: Option<Arc<Novelty>>,
    /// Live, with many classes.
    centroids: Option<Centroids>,
    /// How far its confidence holds for the rows in hand, from 0 to 1.
    familiarity: f32,
}

impl Engine {
    /// For answers that see only the rows so far.
    pub(crate) fn live(training: TrainingSet<'_>) -> Self {
        let (engine, framed, _) = Self::new(training, training.scales(Causality::Live), 1);
        let classes = training.census.classes();
        let centroids = (classes >= MANY_CLASSES).then(|| Centroids::new(&engine.framer, &framed, classes));
        Self { decoder: engine.decoder.for_filtering(), centroids, ..engine }
    }

    /// It also gives the frames that it studied, and which of them taught what.
    fn new(training: TrainingSet<'_>, scales: TimeScales, threads: usize) -> (Self, Framed, Targets) {
        let passages = excerpts(training.passages, scales, training.census.classes(), 1);
        let mut framer = Framer::new(scales, training.medium, &passages);
        let mut framed = Framed::new(&framer, &passages, threads);
        framer.settle(&framed.frames);
        let Fit { views, blend, decoder, targets } = fitting::fit(&framer, &mut framed, &training);
        let names_blindness = framed.has_blind_class(training.census.classes());
        let novelty = Novelty::new(&training, &framer, &passages, &framed).map(Arc::new);
        let (framer, centroids) = (Arc::new(framer), None);
        (
            Self { framer, views, blend, decoder, names_blindness, novelty, centroids, familiarity: 1.0 },
            framed,
            targets,
        )
    }

    pub(crate) fn scales(&self) -> TimeScales {
        self.framer.scales
    }

    /// The rows from which a frame's level and texture are taken.
    pub(crate) fn window(&self) -> usize {
        self.scales().hop * if self.views.metric.is_some() { self.scales().pooled() } else { 1 }
    }

    pub(crate) fn choice(&self) -> Choice {
        let scales = self.scales();
        let widest = self.views.context.as_ref().map_or(0, |(context, _)| context.widest() * scales.hop);
        let reach = widest.max(if self.views.metric.is_some() { scales.receptive_field() } else { 0 });
        Choice::Recording { window: self.window(), hop: scales.hop, reach, columns: self.framer.columns() }
    }
}

impl TrainingSet<'_> {
    fn scales(&self, causality: Causality) -> TimeScales {
        TimeScales::of(self.passages, self.census, self.medium.sound, causality)
    }
}
