//! The engine behind `window=auto`: frames, evidence and a decoder, joined. `docs/recordings.md` has it on one page.
//!
//! An [`Engine`] is a pure function of the marks and of some unlabelled rows, so it is never stored or mended:
//! when either changes, it is made again. A live one and one for a finished recording differ in their [`Outlook`].

mod choice;
mod confidence;
mod excerpts;
mod finished;
mod fitting;
mod flanks;
mod live;
mod newcomers;
mod scaling;
mod study;
mod teaching;
mod wholeness;

pub use choice::Choice;
pub(crate) use finished::label;
pub(crate) use live::Tracker;

use crate::Config;
use crate::decode::Decoder;
use crate::evidence::Blend;
use crate::frames::{Framer, Outlook, Pace};
use crate::labels::{Census, Passage};
use crate::medium::Medium;
use crate::novelty::Norms;
use excerpts::excerpts;
use fitting::Views;
use newcomers::Centroids;
use study::Study;

/// A live engine of so many classes can stand in for new ones: see [`Tracker::meet`].
pub(crate) const MANY_CLASSES: usize = 12;

/// What an engine is made from.
#[derive(Clone, Copy)]
pub(crate) struct Material<'a> {
    /// In the order of their series. Each has a row, and one at least a mark.
    pub(crate) passages: &'a [Passage<'a>],
    pub(crate) census: &'a Census,
    pub(crate) medium: &'a Medium,
    pub(crate) config: &'a Config,
    /// Takes the share of the work that is done.
    pub(crate) progress: &'a (dyn Fn(f32) + Sync),
}

/// Everything that is learned from a recording.
#[derive(Debug)]
pub(crate) struct Engine {
    framer: Framer,
    views: Views,
    blend: Blend,
    decoder: Decoder,
    /// Whether a class is marked on blind frames, as "out of view" would be. Otherwise those get none.
    names_blindness: bool,
    /// With the option `unknown`.
    norms: Option<Norms>,
    /// Live, with many classes.
    centroids: Option<Centroids>,
}

impl Engine {
    /// For answers that see only the rows so far.
    pub(crate) fn live(material: Material<'_>) -> Self {
        let (engine, study) = Self::new(material, pace(&material, Outlook::Live));
        let classes = material.census.classes();
        let centroids = (classes >= MANY_CLASSES).then(|| Centroids::new(&engine.framer, &study, classes));
        Self { decoder: engine.decoder.for_filtering(), centroids, ..engine }
    }

    /// It also gives the frames that it studied.
    fn new(material: Material<'_>, pace: Pace) -> (Self, Study) {
        let passages = excerpts(material.passages, pace, material.census.classes());
        let mut framer = Framer::new(pace, material.medium, &passages);
        let mut study = Study::new(&framer, &passages);
        framer.settle(&study.frames);
        let (views, blend, decoder) = fitting::fit(&framer, &mut study, &material);
        let names_blindness = study.has_blind_class(material.census.classes());
        let norms = Norms::new(material.config, material.census, material.passages);
        (Self { framer, views, blend, decoder, names_blindness, norms, centroids: None }, study)
    }

    pub(crate) fn pace(&self) -> Pace {
        self.framer.pace
    }

    /// The rows from which a frame's level and texture are taken.
    pub(crate) fn window(&self) -> usize {
        self.pace().hop * if self.views.metric.is_some() { self.pace().pooled() } else { 1 }
    }

    pub(crate) fn choice(&self) -> Choice {
        let pace = self.pace();
        let widest = self.views.context.as_ref().map_or(0, |(context, _)| context.widest() * pace.hop);
        let reach = widest.max(if self.views.metric.is_some() { pace.reach() } else { 0 });
        Choice::Recording { window: self.window(), hop: pace.hop, reach, columns: self.framer.columns() }
    }
}

fn pace(material: &Material<'_>, outlook: Outlook) -> Pace {
    let lengths = material.passages.iter().map(|passage| passage.rows.len);
    Pace::new(
        material.census,
        material.medium.sound,
        outlook,
        lengths.clone().sum(),
        lengths.max().unwrap_or(1),
    )
}
