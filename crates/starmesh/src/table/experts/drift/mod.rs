//! Follows classes that move when no label comes.
//!
//! The [`tracker`]'s mixtures are dear, so unless the user has promised drift they start only on evidence:
//! in a stream that holds still, the nodes near a new point are no younger than the others.

mod clusters;
mod mixture;
mod shift;
mod stored;
mod tracker;

pub(crate) use stored::{StoredDrift, StoredTracker};
pub(super) use tracker::Vote;
use tracker::{KEPT, Tracker};

use super::{Expert, Knowledge, Label, Notes, Query, temper, tuning};
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::{Config, Warning};

/// With more classes, drift is followed only when it is promised.
const MOST_NOTICED: usize = 32;
/// The nodes near a point whose ages are taken.
const NEAR: usize = 4;
/// The mean time of all nodes is found again after this many points.
const CENSUS: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Promised,
    Watching,
    Off,
}

#[derive(Clone, Debug)]
pub(super) struct Drift {
    mode: Mode,
    signs: Signs,
    tracker: Option<Tracker>,
}

/// What shows whether classes may be moving.
#[derive(Clone, Debug, Default)]
struct Signs {
    /// The mean age of the nodes' points.
    age: f32,
    /// By what share of that the nodes near new points have lately been younger.
    youth: f32,
}

impl Mode {
    fn of(config: &Config) -> Self {
        if config.drift() {
            Self::Promised
        } else if config.window().is_some() || config.unknown().is_some() || config.freeze() {
            Self::Off
        } else {
            Self::Watching
        }
    }
}

/// The trajectories, and 22 components a class, each with a mean, a velocity and two shapes.
pub(super) fn memory_bound(config: &Config, width: usize, classes: usize) -> usize {
    let classes = match Mode::of(config) {
        Mode::Promised => classes,
        Mode::Watching => classes.min(MOST_NOTICED),
        Mode::Off => 0,
    };
    let shape = if width <= mixture::WIDEST_FULL { width * (width + 1) / 2 } else { width };
    classes * size_of::<f32>() * ((KEPT + 4) * (width + 8) + 22 * (2 * width + 2 * shape + 48))
}

impl Signs {
    fn note(&mut self, knowledge: &Knowledge, query: &Query) {
        let graph = &knowledge.graph;
        let mean_age = |nodes: &mut dyn Iterator<Item = usize>| {
            let (ages, mass) = nodes.fold((0.0, f32::MIN_POSITIVE), |(ages, mass), node| {
                let age = (graph.points as f64 - graph.times[node]) as f32;
                (ages + graph.masses[node] * age, mass + graph.masses[node])
            });
            ages / mass
        };
        if graph.points.is_multiple_of(CENSUS.max(graph.points.next_power_of_two() / 64).min(8 * CENSUS)) {
            self.age = mean_age(&mut (0..graph.len()));
        }
        if self.age > 0.0 {
            let youth =
                1.0 - mean_age(&mut query.search.nearest.iter().take(NEAR).map(|(node, _)| node)) / self.age;
            self.youth += (youth.max(-1.0) - self.youth) / tuning().youth_memory;
        }
    }
}

impl Drift {
    pub(super) fn new(config: &Config) -> Self {
        Self { mode: Mode::of(config), signs: Signs::default(), tracker: None }
    }

    /// Starts or stops the mixtures, as the signs say.
    fn watch(&mut self, knowledge: &Knowledge) {
        let (youth, classes) = (self.signs.youth / tuning().youth, knowledge.labels.classes());
        // Ranges mean that states come one at a time, and a state that lasts makes young nodes too.
        let is_mixed = knowledge.graph.order.lately() < tuning().most_order
            && (2..=MOST_NOTICED).contains(&classes)
            && knowledge.labels.list.last().is_some_and(|label| label.time.is_some());
        if self.tracker.is_none() && is_mixed && youth > 1.0 {
            self.tracker = Some(Tracker::from_graph(knowledge));
        } else if !is_mixed || youth < 0.0 {
            self.tracker = None;
        }
    }
}

impl Expert for Drift {
    fn name(&self) -> &'static str {
        StoredDrift::TAG
    }

    fn weigh(&self, _knowledge: &Knowledge, query: &Query, notes: &mut Notes, evidence: &mut [f32]) {
        evidence.fill(0.0);
        if let Some(tracker) = &self.tracker {
            tracker.vote(query.reading.point(), &mut notes.vote);
            notes.vote.is_cast = true;
            evidence.iter_mut().zip(&notes.vote.by_class).for_each(|(evidence, vote)| *evidence = *vote);
            temper(evidence, 1.0, 0.1 * tuning().least_likelihood);
        }
    }

    fn observe(&mut self, knowledge: &Knowledge, query: &Query, scores: &[f32], notes: &mut Notes) {
        let (point, vote) = (query.reading.point(), &mut notes.vote);
        // A class that moves leaves a path. Where there is none, this is some other state.
        let is_stranger = self.mode == Mode::Watching && !self.has_taken_over() && !query.has_path();
        if self.mode == Mode::Off || knowledge.labels.is_empty() || is_stranger {
            return;
        }
        if let Some(tracker) = &mut self.tracker {
            if !vote.is_cast {
                tracker.vote(point, vote);
            }
            tracker.follow_shares(vote);
            if !tracker.has_moved() {
                // The graph knows best so far, and keeps the mixtures to its classes.
                vote.by_class.copy_from_slice(scores);
            }
            tracker.follow(point, vote, &knowledge.metric);
        }
        if self.mode == Mode::Promised {
            self.tracker.get_or_insert_with(|| Tracker::from_graph(knowledge));
        } else if !self.has_taken_over() {
            self.signs.note(knowledge, query);
            self.watch(knowledge);
        }
    }

    fn learn(&mut self, knowledge: &Knowledge, label: &Label, query: &Query, notes: &mut Notes) {
        if self.mode == Mode::Promised && knowledge.labels.list.len() == 1 {
            self.tracker = Some(Tracker::new(knowledge.metric.width()));
        }
        if self.mode == Mode::Watching && knowledge.labels.classes() > MOST_NOTICED {
            self.tracker = None;
        }
        if let Some(tracker) = &mut self.tracker {
            tracker.label(query.reading.point(), label.class(), &mut notes.vote, &knowledge.metric);
            tracker.widen(knowledge.labels.classes());
        }
    }

    /// Until it has taken over, the tracker can start again from the corrected graph.
    fn unlabel(&mut self, point: &[f32], class: usize) {
        self.tracker.take_if(|tracker| !tracker.has_moved());
        self.tracker.iter_mut().for_each(|tracker| tracker.unlabel(point, class));
    }

    fn regroup(&mut self, places: &Places, classes: usize) {
        self.tracker.take_if(|tracker| !tracker.has_moved() || classes == 0);
        self.tracker.iter_mut().for_each(|tracker| tracker.regroup(places, classes));
    }

    fn rescale(&mut self, ratios: &[f64]) {
        self.tracker.iter_mut().for_each(|tracker| tracker.rescale(ratios));
    }

    fn has_taken_over(&self) -> bool {
        self.tracker.as_ref().is_some_and(Tracker::has_moved)
    }

    fn warning(&self) -> Option<Warning> {
        (self.mode == Mode::Watching && self.has_taken_over()).then_some(Warning::Drifting)
    }

    fn save(&self, sections: &mut Sections) {
        self.store(sections);
    }

    fn restore(&mut self, sections: &mut Sections, knowledge: &Knowledge) -> Option<()> {
        self.load(sections, knowledge)
    }
}
