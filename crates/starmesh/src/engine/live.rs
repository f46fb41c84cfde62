//! Follows a live recording with one engine.

use std::sync::Arc;

use super::Engine;
use super::confidence::{push_answer, support};
use super::newcomers::Centroids;
use super::novelty::NoveltyCursor;
use crate::decode::{Filter, Likelihoods};
use crate::evidence::Point;
use crate::frames::{Cursor, Framer, History};
use crate::matrix::largest;
use crate::novelty::Detector;
use crate::rows::Rows;
use crate::verdicts::{Basis, Verdicts};

/// The answer changes only for a class that is this many times as likely.
const RELUCTANCE: f32 = 3.0;
/// Each class's support follows the evidence over this share of a typical bout.
const SUPPORT_SPAN: f32 = 0.15;

#[derive(Clone, Debug)]
pub(crate) struct LiveEngine {
    engine: Arc<Engine>,
    cursor: Cursor,
    history: Option<History>,
    filter: Filter,
    novelty_cursor: NoveltyCursor,
    detector: Detector,
    centroids: Option<Centroids>,
    scratch: Scratch,
    support: Vec<f32>,
    class: Option<usize>,
    /// The answer for every row until the next frame, once it has been asked for.
    answer: Verdicts,
}

/// A frame on its way through the stages.
#[derive(Clone, Debug, Default)]
struct Scratch {
    context: Vec<f32>,
    place: Vec<f32>,
    votes: Vec<f32>,
    chances: Vec<f32>,
    likelihoods: Vec<Likelihoods>,
    beliefs: Vec<f32>,
}

impl Engine {
    /// After this many rows, a live engine has all but forgotten where it began.
    pub(crate) fn warm_up(&self) -> usize {
        let watched = self.novelty.as_ref().map_or(0, |novelty| novelty.norms.memory());
        (self.scales().margin() + watched.max(2 * self.scales().bout() as usize)) * self.scales().hop
    }
}

impl LiveEngine {
    /// For the start of a run of rows.
    pub(crate) fn new(engine: Arc<Engine>) -> Self {
        let classes = engine.decoder.classes();
        Self {
            cursor: Cursor::default(),
            history: engine.views.context.as_ref().map(|(context, _)| context.start()),
            filter: engine.decoder.start(),
            novelty_cursor: NoveltyCursor::default(),
            detector: Detector::default(),
            centroids: engine.centroids.clone(),
            scratch: Scratch { chances: vec![0.0; engine.blend.width()], ..Scratch::default() },
            support: vec![0.0; classes],
            class: None,
            answer: Verdicts::default(),
            engine,
        }
    }

    /// Frames start afresh. The state may well have lasted through the break, so what led up to that stays their
    /// context, and half of the belief in it stays too.
    pub(crate) fn interrupt(&mut self) {
        if self.cursor.frame().is_empty() {
            return;
        }
        let mut fresh = Self::new(self.engine.clone());
        fresh.filter.meet_halfway(&self.filter);
        *self = Self { history: self.history.take(), centroids: self.centroids.take(), ..fresh };
    }

    /// Takes note of a mark that the engine was made without, and says whether it can answer for its class.
    /// The first `lead` of its rows only lead up to it.
    pub(crate) fn meet(&mut self, rows: Rows<'_>, lead: usize, class: usize) -> bool {
        self.answer.clear();
        let Self { engine, centroids, .. } = self;
        engine.decoder.knows(class)
            || centroids.as_mut().is_some_and(|own| own.add(&engine.framer, rows, lead, class))
    }

    /// Takes the last row's class as known.
    pub(crate) fn pin(&mut self, class: usize) {
        if self.engine.decoder.knows(class) {
            self.engine.decoder.pin_last(&mut self.filter, class);
            self.detector.lower();
            self.class = Some(class);
            self.answer.clear();
        }
    }

    /// Moves past the rows, and answers for them if there is an `out`, with scores for so many classes.
    pub(crate) fn pass(&mut self, mut rows: Rows<'_>, mut out: Option<(&mut Verdicts, usize)>) {
        while rows.len > 0 {
            let due = self.engine.framer.rows_due(&self.cursor);
            let taken = due.min(rows.len);
            self.repeat_answer(taken.min(due - 1), &mut out);
            self.step(rows.slice(0..taken));
            if taken == due {
                self.answer.clear();
                self.repeat_answer(1, &mut out);
            }
            rows = rows.slice(taken..rows.len);
        }
    }

    /// Takes rows up to the end of a frame at most.
    fn step(&mut self, rows: Rows<'_>) {
        let Engine { framer, views, blend, decoder, novelty, .. } = &*self.engine;
        let frame = framer.push(&mut self.cursor, rows);
        novelty
            .iter()
            .for_each(|novelty| novelty.push(&mut self.novelty_cursor, &mut self.detector, rows, frame));
        let Some(frame) = frame else { return };
        let Scratch { context, place, votes, chances, likelihoods, beliefs } = &mut self.scratch;
        context.clear();
        place.clear();
        likelihoods.clear();
        views.metric.iter().for_each(|metric| metric.append_place(frame, place));
        if let (Some((describer, scalings)), Some(history)) = (&views.context, &mut self.history) {
            describer.push(history, frame, context);
            scalings.apply(0, context);
        }
        blend.weigh(Point { number: 0, context, place }, votes, chances);
        decoder.hear(chances, likelihoods);
        decoder.filter(&mut self.filter, likelihoods, beliefs);

        let best = largest(beliefs);
        self.class = self.class.filter(|&held| RELUCTANCE * beliefs[held] >= beliefs[best]).or(Some(best));
        let rate = (SUPPORT_SPAN * framer.scales.bout()).clamp(1.0, 16.0).recip();
        self.support.iter_mut().zip(support(chances)).for_each(|(mean, now)| *mean += rate * (now - *mean));
    }

    fn repeat_answer(&mut self, rows: usize, out: &mut Option<(&mut Verdicts, usize)>) {
        let Some((out, classes)) = out.as_mut().filter(|_| rows > 0) else { return };
        if self.answer.len() == 0 || self.answer.get(0).1.len() != *classes {
            self.make_answer(*classes);
        }
        (0..rows).for_each(|_| out.push_from(&self.answer, 0));
    }

    fn make_answer(&mut self, classes: usize) {
        let Self { engine, cursor, centroids, detector, support, class, answer, .. } = self;
        answer.clear();
        if Framer::is_blind(cursor.frame()) && !engine.names_blindness {
            answer.push_none();
        } else if let Some(odds) = centroids.as_ref().and_then(|own| own.newcomer(cursor.frame(), classes)) {
            answer.push(Basis::Nearest, odds);
        } else {
            push_answer(answer, &engine.decoder, class.unwrap_or(0), (support, engine.slope()), classes);
            engine.novelty.iter().for_each(|novelty| detector.finding(&novelty.norms).apply(answer));
        }
    }
}
