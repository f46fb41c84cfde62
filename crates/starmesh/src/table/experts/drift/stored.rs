//! The drift expert as a snapshot holds it. The tracker's layout is that of the first release too.

use serde::{Deserialize, Serialize};

use super::mixture::{Component, Mixture};
use super::shift::Shift;
use super::tracker::{KEPT, MISSES, Tracker, Trajectory};
use super::{Drift, Knowledge, Mode, Signs};
use crate::limits::is_count;
use crate::snapshot::{Sections, Stored, refill, require};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredDrift {
    age: f32,
    youth: f32,

    tracker: Option<StoredTracker>,
}

impl Stored for StoredDrift {
    const TAG: &'static str = "drift";
    const VERSION: u32 = 1;
}

/// Each class's evidence of a shift, which earlier states do not have.
#[derive(Serialize, Deserialize)]
struct StoredShifts(Vec<[f32; 2]>);

impl Stored for StoredShifts {
    const TAG: &'static str = "shifts";
    const VERSION: u32 = 1;
}

impl Drift {
    pub(super) fn store(&self, sections: &mut Sections) {
        sections.put(&StoredDrift::of(self));
        if let Some(tracker) = &self.tracker {
            sections
                .put(&StoredShifts(tracker.classes.iter().map(|trajectory| trajectory.shift.0).collect()));
        }
    }

    pub(super) fn load(&mut self, sections: &mut Sections, knowledge: &Knowledge) -> Option<()> {
        if let Some(stored) = sections.take_optional::<StoredDrift>().ok()? {
            stored.fill(self, knowledge)?;
        }
        if let Some((StoredShifts(shifts), tracker)) =
            sections.take_optional().ok()?.zip(self.tracker.as_mut())
        {
            tracker
                .classes
                .iter_mut()
                .zip(shifts)
                .for_each(|(trajectory, shift)| trajectory.shift = Shift(shift));
        }
        Some(())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTracker {
    mixtures: Vec<StoredMixture>,
    anchor: Option<StoredMixture>,
    trajectories: Vec<StoredTrajectory>,
    points: u64,
    previous: usize,
    repeats: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredTrajectory {
    count: f32,
    recent: Vec<Vec<f32>>,
    missed: Vec<Vec<f32>>,
}

#[derive(Serialize, Deserialize)]
struct StoredMixture {
    components: Vec<StoredComponent>,
    pooled: Vec<f32>,
    handicaps: Vec<f32>,
    fit: f32,
    dissent: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredComponent {
    class: usize,
    share: f32,
    count: f32,
    mean: Vec<f32>,
    velocity: Vec<f32>,
    shape: Vec<f32>,
    whitener: Vec<f32>,
    staleness: f32,
}

impl StoredDrift {
    pub(crate) fn with(tracker: Option<StoredTracker>) -> Self {
        Self { tracker, ..Self::default() }
    }

    fn of(drift: &Drift) -> Self {
        let Signs { age, youth } = drift.signs;
        Self { age, youth, tracker: drift.tracker.clone().map(StoredTracker::of) }
    }

    fn fill(self, drift: &mut Drift, knowledge: &Knowledge) -> Option<()> {
        let Self { age, youth, tracker } = self;
        drift.signs = Signs { age, youth };
        if let Some(stored) = tracker.filter(|_| drift.mode != Mode::Off) {
            let width = knowledge.metric.width();
            stored.fill(drift.tracker.insert(Tracker::new(width)), width, knowledge.labels.classes())?;
        }
        Some(())
    }
}

impl StoredTracker {
    fn of(Tracker { mixtures, anchor, classes, points, previous, repeats }: Tracker) -> Self {
        let trajectory = |Trajectory { count, recent, missed, .. }| StoredTrajectory {
            count,
            recent: recent.into(),
            missed,
        };
        let mixtures = mixtures.into_iter().map(StoredMixture::of).collect();
        let anchor = anchor.map(StoredMixture::of);
        Self {
            mixtures,
            anchor,
            trajectories: classes.into_iter().map(trajectory).collect(),
            points,
            previous,
            repeats,
        }
    }

    fn fill(self, tracker: &mut Tracker, width: usize, classes: usize) -> Option<()> {
        require(self.mixtures.len() == tracker.mixtures.len() && self.trajectories.len() == classes)?;
        for StoredTrajectory { count, recent, missed } in self.trajectories {
            require(recent.len() <= KEPT && missed.len() < MISSES)?;
            require(recent.iter().chain(&missed).all(|point| point.len() == width))?;
            tracker.classes.push(Trajectory {
                count,
                recent: recent.into(),
                missed,
                ..Trajectory::default()
            });
        }
        for (stored, mixture) in self.mixtures.into_iter().zip(&mut tracker.mixtures) {
            stored.fill(mixture, classes)?;
        }
        match self.anchor {
            Some(stored) => stored.fill(tracker.anchor.as_mut()?, classes)?,
            None => tracker.anchor = None,
        }
        (tracker.points, tracker.previous, tracker.repeats) = (self.points, self.previous, self.repeats);
        require(is_count(self.points))
    }
}

impl StoredMixture {
    fn of(Mixture { components, pooled, handicaps, fit, dissent, .. }: Mixture) -> Self {
        let component =
            |Component { class, share, count, mean, velocity, shape, whitener, staleness, .. }| {
                let (shape, whitener) = (shape.values, whitener.0.values);
                StoredComponent { class, share, count, mean, velocity, shape, whitener, staleness }
            };
        Self { components: components.into_iter().map(component).collect(), pooled, handicaps, fit, dissent }
    }

    fn fill(self, mixture: &mut Mixture, classes: usize) -> Option<()> {
        require(
            self.handicaps.len() == classes
                && self.components.len() <= mixture.parts * crate::limits::MAX_CLASSES,
        )?;
        refill(&mut mixture.pooled, &self.pooled)?;
        for StoredComponent { class, share, count, mean, velocity, shape, whitener, staleness } in
            self.components
        {
            require(class < classes && mean.len() == self.pooled.len())?;
            let mut component = Component { share, count, staleness, ..Component::at(class, mean) };
            refill(&mut component.velocity, &velocity)?;
            refill(&mut component.shape.values, &shape)?;
            refill(&mut component.whitener.0.values, &whitener)?;
            component.log_gain = component.whitener.log_gain();
            mixture.components.push(component);
        }
        (mixture.handicaps, mixture.fit, mixture.dissent) = (self.handicaps, self.fit, self.dissent);
        Some(())
    }
}
