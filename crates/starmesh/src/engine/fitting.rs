//! Learns an engine's stages from a study.

use std::sync::Arc;

use super::Material;
use super::flanks::{Background, Look, flanks};
use super::scaling::{Scalings, relevance};
use super::study::Study;
use super::teaching::{Teacher, View};
use super::wholeness::wholeness;
use crate::ablation::uses;
use crate::decode::Decoder;
use crate::evidence::{Blend, Discriminant, Exemplars, Forest, Forests, Harmonic, Metric, Sample, Source};
use crate::frames::{Context, Framer, Outlook, Pace};
use crate::labels::Census;

/// A source's say if the marks are whole bouts, and if they are parts of states.
type Says = [f32; 2];
type Sources = Vec<(Says, Arc<dyn Source>)>;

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
#[derive(Debug, Default)]
pub(super) struct Views {
    pub(super) metric: Option<Metric>,
    pub(super) context: Option<(Context, Scalings)>,
}

/// The stages after the framer. The study is left with what the blend reads.
pub(super) fn fit(framer: &Framer, study: &mut Study, material: &Material<'_>) -> (Views, Blend, Decoder) {
    let (&Material { census, progress, .. }, pace) = (material, framer.pace);
    let (flanks, mut views) = (flanks(study, pace), Views::default());
    let teacher = Teacher::new(study, census, &flanks, pace);
    let mut background = census.background.map(|class| Background { class, certainty: 1.0 });
    let mut textures = Sources::new();
    if pace.has_texture() {
        let (metric, sources) =
            learn_textures(framer, study, &teacher.first_lesson(View::Texture, background), census);
        (views.metric, textures) = (Some(metric), sources);
    }
    let blend = |wholeness: f32, more: &[(Says, Arc<dyn Source>)]| {
        let say = |([whole, parts], source): (Says, _)| (parts + wholeness * (whole - parts), source);
        Blend::new(census.classes(), textures.iter().chain(more).cloned().map(say).collect())
    };
    let going_on = views.metric.as_ref().and_then(|_| Look::new(study, &flanks, &blend(0.0, &[])).going_on());
    let wholeness = wholeness(census, pace, going_on);
    let mut decoder = Decoder::new(census, pace, wholeness);
    progress(0.2);
    if wholeness == 0.0 && views.metric.is_some() {
        return (views, blend(0.0, &[]), decoder);
    }

    let context = Context::new(framer, &study.frames);
    let contexts = study.contexts_by(&context);
    let relevance = relevance(&context, &contexts, &study.is_marked, census, pace);
    let scalings = Scalings::new(&contexts, &study.runs, &relevance, pace);
    study.add_contexts(contexts, &scalings);
    views.context = Some((context, scalings));
    // Without textures, the contexts are all that there is to go by.
    let blend = |sources: &Sources| blend(if textures.is_empty() { 1.0 } else { wholeness }, sources);
    let pupil = Pupil { study, teacher: &teacher, census, relevance, pace };
    progress(0.35);

    let first_sources =
        |background| pupil.learn(teacher.first_lesson(View::Context, background), Vec::new(), Pass::First);
    let mut first = first_sources(background);
    if background.is_none() && uses("background") {
        background = Look::new(study, &flanks, &blend(&first)).background(census);
        first = if background.is_some() { first_sources(background) } else { first };
    }
    // A first pass learns the stays and the order, and shows what borders the marks and which frames are sure.
    let beliefs = decoder.learn(&study.hear(&decoder, &study.weigh(&blend(&first))), ROUNDS);
    progress(0.65);
    // Sure frames repeat the first pass's errors. Live they add nothing, and with a mark or two they hide events in a background.
    let is_safe =
        pace.outlook == Outlook::Finished && (background.is_none() || census.marks_a_class() >= 3.0);
    let sure = if is_safe && uses("sure") { teacher.sure(&beliefs) } else { Vec::new() };
    let second = pupil.learn(teacher.second_lesson(&beliefs, wholeness, background), sure, Pass::Second);
    progress(0.85);
    (views, blend(&second), decoder)
}

fn learn_textures(
    framer: &Framer,
    study: &mut Study,
    samples: &[Sample],
    census: &Census,
) -> (Metric, Sources) {
    let (pooled, is_live) = (framer.pace.pooled(), framer.pace.outlook == Outlook::Live);
    let stride = (2 * pooled).div_ceil(3).max(study.len() / SURVEYED).min(3 * pooled);
    let surveyed: Vec<_> = (0..study.len()).step_by(stride).collect();
    // Several marks of a class show themselves how it strays, and more surely.
    let metric = Metric::new(framer, &study.frames, samples, &surveyed, census.marks_a_class().recip());
    study.add_places(&metric);
    let place = |frame| study.point(frame, 0).place;
    let mut exemplars = Exemplars::new(&metric, place, samples);
    let evening = EVENING[usize::from(is_live || census.background.is_some())];
    exemplars.adapt(surveyed.iter().map(|&frame| place(frame)), evening);
    // Live, the graph adds nothing: the states that have moved are yet to come.
    let places = study.places.as_ref().filter(|_| !is_live && uses("graph"));
    let graph = places
        .and_then(|places| Harmonic::new(places, &exemplars.says, samples, &surveyed, census.classes()));
    let mut sources: Sources = Vec::from_iter(graph.map(|graph| (GRAPH, Arc::new(graph) as _)));
    if uses("exemplars") || sources.is_empty() {
        sources.push((EXEMPLARS, Arc::new(exemplars)));
    }
    (metric, sources)
}

#[derive(Clone, Copy)]
enum Pass {
    First,
    Second,
}

/// Learns the sources that read the contexts.
struct Pupil<'a> {
    study: &'a Study,
    teacher: &'a Teacher<'a>,
    census: &'a Census,
    relevance: Vec<f32>,
    pace: Pace,
}

impl Pupil<'_> {
    fn learn(&self, known: Vec<Sample>, sure: Vec<Sample>, pass: Pass) -> Sources {
        let Some(contexts) = &self.study.contexts else { return Sources::new() };
        let marks = self.census.marks_a_class();
        let (trees, fewest) = match pass {
            Pass::First => (16, 2),
            Pass::Second => (if marks > 8.0 { 48 } else { 32 }, 1),
        };
        let turns = if sure.is_empty() { 1 } else { 2 };
        let block = ((8.0 * self.pace.bout()) as usize).min(self.study.len() / 8).max(16);
        let grow = |turn: usize| {
            let is_elsewhere = |sample: &&Sample| self.study.number_of(sample.frame) / block % turns != turn;
            let others = sure.iter().filter(is_elsewhere);
            let samples = self.teacher.balanced(known.iter().chain(others).copied().collect());
            Forest::grow(contexts, &self.relevance, &samples, trees, fewest, turn as u64)
        };
        let mut sources = Sources::new();
        if uses("trees") {
            sources.push((TREES, Arc::new(Forests { forests: (0..turns).map(grow).collect(), block })));
        }
        if uses("discriminants") {
            // With many marks they need less shrinking, but the trees have overtaken them.
            let (samples, fewness) = (self.teacher.balanced([known, sure].concat()), (3.0 / marks).min(1.0));
            let pair = Discriminant::pair(contexts, &samples, fewness.powf(0.4)).into_iter().flatten();
            let says = DISCRIMINANTS.map(|say| say * fewness.powf(0.25));
            sources.extend(pair.map(|discriminant| (says, Arc::new(discriminant) as _)));
        }
        sources
    }
}
