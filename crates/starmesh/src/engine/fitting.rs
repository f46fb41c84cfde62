//! Learns an engine's stages from some frames.

use std::sync::Arc;

use super::TrainingSet;
use super::flanks::{Background, WeighedFlanks, flanks};
use super::framed::Framed;
use super::scaling::{Scalings, relevance};
use super::teaching::{SelfTraining, View};
use super::wholeness::wholeness;
use crate::ablation::uses;
use crate::decode::Decoder;
use crate::evidence::{Blend, Discriminant, Exemplars, Forest, Forests, Harmonic, Metric, Sample, Source};
use crate::frames::{Causality, Context, Framer, TimeScales};
use crate::labels::Census;
use crate::matrix::Matrix;

/// A source's say if the marks are whole bouts, and if they are parts of states.
type Says = [f32; 2];
pub(super) type Sources = Vec<(Says, Arc<dyn Source>)>;

const TREES: Says = [0.6, 0.0];
const DISCRIMINANTS: Says = [0.2, 0.0];
const EXEMPLARS: Says = [0.45, 0.7];
const GRAPH: Says = [0.15, 0.3];

/// About the most frames that show how textures vary.
const SURVEYED: usize = 1500;
/// How far every class is expected to show up among the unlabelled frames, from 0 to 1: in a finished
/// recording, and where one may be yet to return or be rare.
const EVENING: [f32; 2] = [0.5, 0.35];
/// Baum and Welch's rounds in a first pass.
const ROUNDS: usize = 3;

/// What the sources read.
#[derive(Clone, Debug, Default)]
pub(super) struct Views {
    pub(super) metric: Option<Arc<Metric>>,
    pub(super) context: Option<(Arc<Context>, Scalings)>,
}

/// Which frames taught the sources of each view, so that they can teach again.
#[derive(Debug, Default)]
pub(super) struct Targets {
    pub(super) textures: Vec<Sample>,
    pub(super) contexts: Vec<Sample>,
    pub(super) relevance: Vec<f32>,
    /// What the contexts taught.
    pub(super) sources: Sources,
}

/// The stages after the framer.
pub(super) struct Fit {
    pub(super) views: Views,
    pub(super) blend: Blend,
    pub(super) decoder: Decoder,
    pub(super) targets: Targets,
}

/// The frames are left with what the blend reads.
pub(super) fn fit(framer: &Framer, framed: &mut Framed, training: &TrainingSet<'_>) -> Fit {
    let (&TrainingSet { census, progress, .. }, scales) = (training, framer.scales);
    let (mut flanks, mut views, mut targets) = (flanks(framed, scales), Views::default(), Targets::default());
    // What borders a mark of the background is mostly more of it.
    flanks.retain(|flank| census.background != Some(flank.beside));
    let self_training = SelfTraining::new(framed, census, &flanks, scales);
    let mut background = census.background.map(|class| Background { class, certainty: 1.0 });
    let mut textures = Sources::new();
    if scales.has_texture() {
        let (samples, surveyed) =
            (self_training.first_samples(View::Texture, background), surveyed(framed, scales));
        // Several marks of a class show themselves how it strays, and more surely.
        let metric = Metric::new(framer, &framed.frames, &samples, &surveyed, census.marks_a_class().recip());
        textures = learn_textures(&metric, framed.add_places(&metric), &samples, &surveyed, census, scales);
        (views.metric, targets.textures) = (Some(metric.into()), samples);
    }
    let of_textures = blend(census, 0.0, &textures, &[]);
    let going_on =
        views.metric.as_ref().and_then(|_| WeighedFlanks::new(framed, &flanks, &of_textures).going_on());
    let wholeness = wholeness(census, scales, going_on);
    let mut decoder = Decoder::new(census, scales, wholeness);
    progress(0.2);
    if wholeness == 0.0 && views.metric.is_some() {
        return Fit { views, blend: of_textures, decoder, targets };
    }

    let context = Context::new(framer, &framed.frames);
    let contexts = framed.contexts_by(&context);
    let relevance = relevance(&context, &contexts, &framed.is_marked, census, scales);
    let scalings = Scalings::new(&contexts, &framed.runs, &relevance, scales);
    framed.add_contexts(contexts, &scalings);
    views.context = Some((context.into(), scalings));
    let blend = |sources: &Sources| blend(census, wholeness, &textures, sources);
    let trainer = Trainer { framed, self_training: &self_training, census, relevance: &relevance, scales };
    progress(0.35);

    let first_sources =
        |background| trainer.learn(&self_training.first_samples(View::Context, background), &[], Pass::First);
    let mut first = first_sources(background);
    if background.is_none() && uses("background") {
        background = WeighedFlanks::new(framed, &flanks, &blend(&first)).background(census);
        first = if background.is_some() { first_sources(background) } else { first };
    }
    // A first pass learns the stays and the order, and shows what borders the marks and which frames are sure.
    let beliefs = decoder.learn(&framed.hear(&decoder, &framed.weigh(&blend(&first))), ROUNDS);
    progress(0.65);
    let sure = if trusts_itself(census, background.is_some(), scales) {
        self_training.sure(&beliefs)
    } else {
        Vec::new()
    };
    let known = self_training.second_samples(&beliefs, wholeness, background);
    targets.sources = trainer.learn(&known, &sure, Pass::Second);
    let blend = blend(&targets.sources);
    progress(0.85);
    (targets.contexts, targets.relevance) = ([known, sure].concat(), relevance);
    Fit { views, blend, decoder, targets }
}

/// Sure frames repeat the first pass's errors. Live they add nothing, and with a mark or two they hide events in a background.
pub(super) fn trusts_itself(census: &Census, has_background: bool, scales: TimeScales) -> bool {
    scales.causality == Causality::Finished
        && (!has_background || census.marks_a_class() >= 3.0)
        && uses("sure")
}

/// Gives each source its say. Without textures, the contexts are all that there is to go by.
pub(super) fn blend(
    census: &Census,
    wholeness: f32,
    textures: &Sources,
    contexts: &[(Says, Arc<dyn Source>)],
) -> Blend {
    let wholeness = if textures.is_empty() { 1.0 } else { wholeness };
    let say = |([whole, parts], source): (Says, _)| (parts + wholeness * (whole - parts), source);
    Blend::new(census.classes(), textures.iter().chain(contexts).cloned().map(say).collect())
}

/// The frames that show how textures vary.
pub(super) fn surveyed(framed: &Framed, scales: TimeScales) -> Vec<usize> {
    let stride = (2 * scales.pooled()).div_ceil(3).max(framed.len() / SURVEYED).min(3 * scales.pooled());
    (0..framed.len()).step_by(stride).collect()
}

/// Learns the sources that read the places.
pub(super) fn learn_textures(
    metric: &Metric,
    places: &Matrix,
    samples: &[Sample],
    surveyed: &[usize],
    census: &Census,
    scales: TimeScales,
) -> Sources {
    let (place, is_live) = (|frame| places.row(frame), scales.causality == Causality::Live);
    let mut exemplars = Exemplars::new(&metric.directions(), place, samples);
    let evening = EVENING[usize::from(is_live || census.background.is_some())];
    exemplars.adapt(surveyed.iter().map(|&frame| place(frame)), evening);
    // Live, the graph adds nothing: the states that have moved are yet to come.
    let graph = Some(places)
        .filter(|_| !is_live && uses("graph"))
        .and_then(|places| Harmonic::new(places, &exemplars.says, samples, surveyed, census.classes()));
    let mut sources: Sources = Vec::from_iter(graph.map(|graph| (GRAPH, Arc::new(graph) as _)));
    if uses("exemplars") || sources.is_empty() {
        sources.push((EXEMPLARS, Arc::new(exemplars)));
    }
    sources
}

#[derive(Clone, Copy)]
pub(super) enum Pass {
    First,
    Second,
}

/// Learns the sources that read the contexts.
pub(super) struct Trainer<'a> {
    pub(super) framed: &'a Framed,
    pub(super) self_training: &'a SelfTraining<'a>,
    pub(super) census: &'a Census,
    pub(super) relevance: &'a [f32],
    pub(super) scales: TimeScales,
}

impl Trainer<'_> {
    pub(super) fn learn(&self, known: &[Sample], sure: &[Sample], pass: Pass) -> Sources {
        let Some(contexts) = &self.framed.contexts else { return Sources::new() };
        let marks = self.census.marks_a_class();
        let (trees, fewest) = match pass {
            Pass::First => (16, 2),
            Pass::Second => (if marks > 8.0 { 48 } else { 32 }, 1),
        };
        let turns = if sure.is_empty() { 1 } else { 2 };
        let block = ((8.0 * self.scales.bout()) as usize).min(self.framed.len() / 8).max(16);
        let grow = |turn: usize| {
            let is_elsewhere = |sample: &&Sample| self.framed.number_of(sample.frame) / block % turns != turn;
            let others = sure.iter().filter(is_elsewhere);
            let samples = self.self_training.balanced(known.iter().chain(others).copied().collect());
            Forest::grow(contexts, self.relevance, &samples, trees, fewest, turn as u64)
        };
        let mut sources = Sources::new();
        if uses("trees") {
            sources.push((TREES, Arc::new(Forests { forests: (0..turns).map(grow).collect(), block })));
        }
        if uses("discriminants") {
            // With many marks they need less shrinking, but the trees have overtaken them.
            let (samples, fewness) =
                (self.self_training.balanced([known, sure].concat()), (3.0 / marks).min(1.0));
            let pair = Discriminant::pair(contexts, &samples, fewness.powf(0.4)).into_iter().flatten();
            let says = DISCRIMINANTS.map(|say| say * fewness.powf(0.25));
            sources.extend(pair.map(|discriminant| (says, Arc::new(discriminant) as _)));
        }
        sources
    }
}
