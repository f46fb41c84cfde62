//! A learner, and the origin that its points are measured from.
//!
//! Learners hold points as `f32`, which keeps their detail only near the origin. The first point
//! serves until a few are in. Since it may be a spike, the origin then moves to their median, and
//! the learner starts again from those few. Until then or the first label it need not exist, which keeps
//! a key that has had only a row or two small.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::methods;
use super::origin::Origin;
use crate::frames::window::median;
use crate::labels::Example;
use crate::learner::{Learner, Points};
use crate::limits::are_coordinates;
use crate::matrix::{evenly, fair_share};
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Config, SnapshotError, Warning};

const OPENING_POINTS: usize = 9;
/// Wider points are images, whose values are bounded, and too large to hold twice.
const WIDEST_OPENING: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(crate) struct Centred {
    learner: Option<Box<dyn Learner>>,
    width: usize,
    origin: Option<Origin>,
    /// Each point so far and how it came, until the origin is settled.
    opening: Option<Vec<(Vec<f64>, Arrival)>>,
    continuity: Continuity,
}

/// What the learner has been told since its last point. Telling it again changes nothing, and would
/// cost those that share it a copy each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Continuity {
    Running,
    Stopped,
    Interrupted,
}

#[derive(Clone, Copy, Debug)]
struct Arrival {
    class: Option<usize>,
    /// How many points before the last it belongs, for a late label.
    ago: Option<u64>,
    /// Whether it came in its turn in the stream.
    is_in_turn: bool,
}

impl Arrival {
    fn in_turn(class: Option<usize>) -> Self {
        Self { class, ago: None, is_in_turn: true }
    }
}

/// What the learner's calls need from the rest of the model.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) config: &'a Config,
    pub(crate) factors: &'a [f64],
    pub(crate) threads: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredOrigin {
    origin: Vec<f64>,
    opening: Option<Vec<StoredArrival>>,
    /// Whether the learner's sections follow.
    has_learner: bool,
}

/// The point, then the fields of [`Arrival`].
type StoredArrival = (Vec<f64>, Option<usize>, Option<u64>, bool);

impl Stored for StoredOrigin {
    const TAG: &'static str = "origin";
    const VERSION: u32 = 2;
}

#[derive(Serialize, Deserialize)]
struct StoredOrigin1 {
    origin: Vec<f64>,
    opening: Option<Vec<(Vec<f64>, Option<usize>)>>,
}

impl Stored for StoredOrigin1 {
    const TAG: &'static str = "origin";
    const VERSION: u32 = 1;
}

impl From<StoredOrigin1> for StoredOrigin {
    fn from(StoredOrigin1 { origin, opening }: StoredOrigin1) -> Self {
        let in_turn = |(point, class)| (point, class, None, true);
        Self {
            origin,
            opening: opening.map(|points| points.into_iter().map(in_turn).collect()),
            has_learner: true,
        }
    }
}

impl Centred {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        let opening = (width <= WIDEST_OPENING).then(Vec::new);
        // Scales and questions move on with every point, so a learner that has them must see each as it comes.
        let can_wait =
            opening.is_some() && config.ask().is_none() && config.window().is_none() && !config.scale();
        Self {
            learner: (!can_wait).then(|| methods::new(config, width)),
            width,
            origin: None,
            opening,
            continuity: Continuity::Interrupted,
        }
    }

    pub(crate) fn observe(&mut self, mut points: Rows<'_>, context: Context<'_>, out: &mut Verdicts) {
        while points.len > 0 {
            let now = points.slice(0..if self.opening.is_some() { 1 } else { points.len });
            self.take_in(now, Arrival::in_turn(None), context, out);
            points = points.slice(now.len..points.len);
        }
    }

    /// See [`Learner::label`].
    pub(crate) fn label(&mut self, point: Rows<'_>, class: usize, context: Context<'_>) {
        self.take_in(point, Arrival::in_turn(Some(class)), context, &mut Verdicts::default());
    }

    /// [`Learner::late`] if it is known how long `ago` the point came, and otherwise [`Learner::untimed`].
    pub(crate) fn late(&mut self, point: Rows<'_>, class: usize, ago: Option<u64>, context: Context<'_>) {
        let arrival = Arrival { class: Some(class), ago, is_in_turn: false };
        self.take_in(point, arrival, context, &mut Verdicts::default());
    }

    pub(crate) fn untimed(&mut self, points: Rows<'_>, class: usize, context: Context<'_>) {
        (0..points.len).for_each(|index| self.late(points.row(index), class, None, context));
    }

    pub(crate) fn unlabel(&mut self, points: Rows<'_>, class: usize, context: Context<'_>) {
        if let Some(opening) = &mut self.opening {
            for point in (0..points.len).map(|index| points.row(index).to_vec()) {
                let place = opening.iter().position(|(own, how)| how.class == Some(class) && *own == point);
                place.map(|place| opening.remove(place));
            }
        }
        self.learner
            .iter_mut()
            .for_each(|learner| learner.unlabel(centre(points, &mut self.origin, context), class));
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        for (_, how) in self.opening.iter_mut().flatten() {
            how.class = how.class.and_then(|class| places[class]);
        }
        self.opening
            .iter_mut()
            .for_each(|opening| opening.retain(|(_, how)| how.is_in_turn || how.class.is_some()));
        self.learner.iter_mut().for_each(|learner| learner.regroup(places));
    }

    pub(crate) fn predict(&self, point: Rows<'_>, context: Context<'_>, out: &mut Verdicts) {
        let Some(learner) = &self.learner else { return out.push_none() };
        let Some(origin) = &self.origin else { return self.clone().observe(point, context, out) };
        learner.predict(Points::new(point, origin.values(), context.factors), out, context.threads);
    }

    pub(crate) fn continuity(&self) -> Continuity {
        self.continuity
    }

    pub(crate) fn doubts(&self, points: Rows<'_>, class: usize, factors: &[f64]) -> bool {
        let Some((learner, origin)) = self.learner.as_ref().zip(self.origin.as_ref()) else { return false };
        learner.doubts(Points::new(points, origin.values(), factors), class)
    }

    /// About `most` of the labelled points, as they came, by class. The largest classes lose points from all through them.
    pub(crate) fn labelled(&self, factors: &[f64], most: usize) -> Vec<Example> {
        let Some((learner, origin)) = self.learner.as_ref().zip(self.origin.as_ref()) else {
            return Vec::new();
        };
        let (mut labelled, origin) = (learner.labelled(), origin.to_vec());
        labelled.sort_by_cached_key(|&(class, _)| class);
        let classes = Vec::from_iter(labelled.chunk_by(|a, b| a.0 == b.0));
        let each = fair_share(classes.iter().map(|own| own.len()), most);
        // A value without a factor has not varied.
        let unit = |at: usize| {
            factors.get(at).map_or(1.0, |&factor| if factor > 0.0 { factor.recip() } else { 0.0 })
        };
        let as_it_came = |point: &[f32]| {
            Vec::from_iter(
                point.iter().enumerate().map(|(at, &value)| origin[at] + f64::from(value) * unit(at)),
            )
        };
        let example = |own: &[(usize, Cow<'_, [f32]>)]| {
            Example::of_points(own[0].0, evenly(own.len(), each).map(|at| (0, as_it_came(&own[at].1))))
        };
        classes.iter().copied().map(example).collect()
    }

    pub(crate) fn stop_time(&mut self) {
        self.continuity = Continuity::Stopped;
        self.learner.iter_mut().for_each(|learner| learner.stop_time());
    }

    pub(crate) fn rescale(&mut self, ratios: &[f64]) {
        self.learner.iter_mut().for_each(|learner| learner.rescale(ratios));
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        self.learner.iter().flat_map(|learner| learner.warnings()).collect()
    }

    pub(crate) fn forget_recent(&mut self, context: Context<'_>) {
        self.wake(context);
        self.continuity = Continuity::Interrupted;
        self.learner.iter_mut().for_each(|learner| learner.forget_recent());
        if self.origin.is_some() {
            self.opening = None;
        }
    }

    fn take_in(&mut self, point: Rows<'_>, how: Arrival, context: Context<'_>, out: &mut Verdicts) {
        if how.class.is_some() {
            self.wake(context);
        }
        let (centred, threads) = (centre(point, &mut self.origin, context), context.threads);
        self.continuity = Continuity::Running;
        match (&mut self.learner, how.class, how.ago) {
            (None, ..) => out.push_none(),
            (Some(learner), None, _) => learner.observe(centred, out, threads),
            (Some(learner), Some(class), _) if how.is_in_turn => learner.label(centred, class, threads),
            (Some(learner), Some(class), Some(ago)) => learner.late(centred, class, ago, threads),
            (Some(learner), Some(class), None) => learner.untimed(centred, class, threads),
        }
        if let Some(opening) = &mut self.opening {
            opening.reserve_exact(1);
            opening.push((point.to_vec(), how));
        }
        let Some(opening) = self.opening.take_if(|opening| opening.len() == OPENING_POINTS) else { return };
        let middle =
            |column| median(&mut std::array::from_fn::<_, OPENING_POINTS, _>(|n| opening[n].0[column]));
        self.origin = Some(Origin::narrowed(&(0..point.width).map(middle).collect::<Vec<_>>()));
        self.start_from(&opening, context);
    }

    /// Makes the learner if it has been put off, and shows it the points so far.
    fn wake(&mut self, context: Context<'_>) {
        if self.learner.is_none() {
            let opening = self.opening.replace(Vec::new()).unwrap_or_default();
            self.start_from(&opening, context);
        }
    }

    fn start_from(&mut self, points: &[(Vec<f64>, Arrival)], context: Context<'_>) {
        self.learner = Some(methods::new(context.config, self.width));
        for (point, how) in points {
            self.take_in(Rows::whole(point, point.len()), *how, context, &mut Verdicts::default());
        }
    }

    pub(crate) fn save(&self, sections: &mut Sections) {
        let origin = self.origin.as_ref().map(Origin::to_vec).unwrap_or_default();
        let stored = |(point, how): &(Vec<f64>, Arrival)| (point.clone(), how.class, how.ago, how.is_in_turn);
        let opening = self.opening.as_ref().map(|points| points.iter().map(stored).collect());
        sections.put(&StoredOrigin { origin, opening, has_learner: self.learner.is_some() });
        self.learner.iter().for_each(|learner| learner.save(sections));
    }

    pub(crate) fn restore(
        &mut self,
        sections: &mut Sections,
        config: &Config,
        classes: usize,
    ) -> Result<(), SnapshotError> {
        let StoredOrigin { origin, opening, has_learner } =
            sections.take_converted::<StoredOrigin1, _>()?.ok_or_else(StoredOrigin::invalid)?;
        let working = |(point, class, ago, is_in_turn)| (point, Arrival { class, ago, is_in_turn });
        let opening: Option<Vec<(Vec<f64>, _)>> =
            opening.map(|points| points.into_iter().map(working).collect());
        let is_point = |values: &[f64]| values.len() == self.width && are_coordinates(values);
        let points = opening.as_deref().unwrap_or_default();
        let is_sound = (origin.is_empty() || is_point(&origin))
            && (has_learner || opening.is_some() && points.iter().all(|(_, how)| how.class.is_none()))
            && points.len() < OPENING_POINTS
            && points
                .iter()
                .all(|(point, how)| is_point(point) && how.class.is_none_or(|class| class < classes));
        if !is_sound {
            return Err(StoredOrigin::invalid());
        }
        (self.origin, self.opening) = ((!origin.is_empty()).then(|| Origin::narrowed(&origin)), opening);
        self.continuity = Continuity::Running;
        self.learner = has_learner.then(|| methods::new(config, self.width));
        self.learner.iter_mut().try_for_each(|learner| learner.restore(sections, classes))
    }
}

/// The first point of all becomes the origin.
fn centre<'a>(points: Rows<'a>, origin: &'a mut Option<Origin>, context: Context<'a>) -> Points<'a> {
    Points::new(points, origin.get_or_insert_with(|| Origin::at(points.row(0))).values(), context.factors)
}
