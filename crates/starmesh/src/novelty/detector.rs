//! Raises and lowers the alarm, frame by frame.

use super::drift::Drift;
use super::evidence::Evidence;
use super::levels::Centre;
use super::norms::Judged;
use super::shift::Shifted;
use super::tails::confidence_at;
use super::{Finding, Norms};
use crate::matrix::Matrix;
use crate::verdicts::Reasons;

/// The frames for which a level must be out.
const PATIENCE: usize = 2;
/// A class whose textures are this much farther than the nearest's cannot vouch for a level.
const UNLIKE: f32 = 0.4;
/// What moves may come to rest in any posture. A lull that is deeper than the first number moves the
/// limit of a level out by the second number of deviations, for each unit more.
const AT_REST: [f32; 2] = [0.5, 3.0];
/// When a shift of so many running means ends, only what is plain raises the alarm for the second number more.
const RINGING: [usize; 2] = [3, 5];

#[derive(Clone, Debug, Default)]
pub(crate) struct Detector {
    frame: Vec<f32>,
    drift: Option<Drift>,
    /// Against every class, and against those with the right textures.
    shifted: [Shifted; 2],
    evidence: Evidence,
    /// The nearest class, and the squared distance from it as a share of the limit.
    nearest: usize,
    excess: f64,
    /// Whether the frame or its stretch is far from every class, and whether a level has stayed out.
    is_far: bool,
    lasting: Option<Shifted>,
    /// For how many more frames the end of a shift may pass for a strange texture.
    ringing: usize,
}

impl Detector {
    pub(crate) fn push(&mut self, norms: &Norms, frame: &[f32]) {
        self.frame.clear();
        self.frame.extend(frame);
        let (all, caution) = (0..norms.classes.len(), norms.caution);
        match (&norms.judged, &norms.levels) {
            (Judged::Frames { limit }, Some(levels)) => {
                self.drift = self.drift.take().or_else(|| norms.moved.clone().map(Drift::new));
                let (reading, centres) = (levels.read(frame), centres(&self.drift, norms));
                let (nearest, distance) = levels.nearest(&reading, centres);
                self.shifted[0].push(frame, (levels, centres), all, caution.into());
                (self.nearest, self.excess, self.is_far) = (nearest, distance / limit, distance > *limit);
                self.drift.iter_mut().for_each(|drift| drift.follow(nearest, &reading));
            }
            (Judged::Frames { .. }, None) => {}
            (Judged::Stretches { textures, returns }, levels) => {
                if self.ringing > 0 {
                    self.ringing -= 1;
                    self.evidence.lower();
                }
                self.evidence.push(frame, (textures, returns), levels.as_ref(), caution);
                let Evidence { standing, total, is_raised, .. } = &self.evidence;
                (self.nearest, self.excess) = (standing.nearest, f64::from(*total).exp());
                self.is_far = *is_raised;
                if let Some(levels) = levels {
                    let leeway = f64::from(caution + AT_REST[1] * (standing.lull - AT_REST[0]).max(0.0));
                    let alike = all
                        .clone()
                        .filter(|&class| standing.distances[class] <= standing.distance() + UNLIKE);
                    self.shifted[0].push(frame, (levels, &levels.centres), all, leeway);
                    self.shifted[1].push(frame, (levels, &levels.centres), alike, leeway);
                }
            }
        }
        // Textures show a change of state later than levels do, and overlapping frames show it gradually.
        let [anywhere, among_alike] = self.shifted;
        let passing = if anywhere.is_between && self.lasting.is_none() { norms.mixed - 1 } else { 0 };
        let has_lasted = self.lasting.is_some_and(|own| own.frames >= RINGING[0] * norms.span());
        self.lasting = [(among_alike, norms.span()), (anywhere, passing)]
            .into_iter()
            .find_map(|(shifted, wait)| (shifted.frames >= PATIENCE + wait).then_some(shifted));
        if has_lasted && norms.rings && among_alike.frames == 0 {
            self.ringing = RINGING[1] * norms.span();
        }
    }

    /// A label says that the present state is known.
    pub(crate) fn lower(&mut self) {
        (self.shifted, self.lasting, self.is_far) = Default::default();
        self.evidence.lower();
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.is_far || self.lasting.is_some()
    }

    pub(crate) fn finding(&self, norms: &Norms) -> Finding {
        self.finding_if(norms, self.is_raised())
    }

    fn finding_if(&self, norms: &Norms, is_unknown: bool) -> Finding {
        let shifted = self.lasting.or(Some(self.shifted[0]).filter(|own| own.frames > 0));
        let nearest = shifted.map_or(self.nearest, |own| own.outlier.class);
        let excess = self.excess.max(shifted.map_or(0.0, |own| own.excess));
        // Levels that fit a class are no reason, whichever class the textures are least far from.
        let fitting = self.shifted.iter().rfind(|own| own.frames == 0).filter(|_| norms.levels.is_some());
        let fitting = fitting.filter(|_| matches!(norms.judged, Judged::Stretches { .. }));
        let nearest = fitting.map_or(nearest, |own| own.outlier.class);
        Finding {
            confidence: confidence_at(if is_unknown { excess.max(1.0) } else { excess.min(1.0) }),
            nearest: super::modes::class_of(norms.classes[nearest]),
            reasons: is_unknown.then(|| self.reasons(norms, nearest, shifted.is_some() && fitting.is_none())),
        }
    }

    /// Levels are the plainer reason, so they are given alone where they would be enough.
    fn reasons(&self, norms: &Norms, class: usize, is_shifted: bool) -> Reasons {
        let (centres, Evidence { stretch, ties, .. }) = (centres(&self.drift, norms), &self.evidence);
        let of_levels = |frame: &[f32], are_ties: bool| {
            norms
                .levels
                .as_ref()
                .map_or_else(Vec::new, |levels| levels.reasons(frame, centres, class, are_ties))
        };
        match &norms.judged {
            Judged::Stretches { textures, .. } if !is_shifted => match *ties > 0.0 {
                true => Reasons::strongest(of_levels(&stretch.mean, true)),
                false => Reasons::strongest(
                    textures.reasons(&stretch.mean, class).chain(of_levels(&stretch.mean, false)),
                ),
            },
            _ => Reasons::strongest(of_levels(&self.frame, !is_shifted)),
        }
    }

    /// Judges a finished run. A detector lags behind a change, so the run is watched from both ends, and a
    /// frame is unknown only if it is so from both.
    pub(crate) fn offline(norms: &Norms, frames: &Matrix) -> Vec<Finding> {
        let (mut backward, mut from_after) = (Self::default(), Vec::new());
        for frame in frames.rows().rev() {
            backward.push(norms, frame);
            from_after.push((backward.is_raised(), backward.suspicion(norms)));
        }
        // Classes that move start where they were marked.
        let drift = norms.moved.is_some().then(|| Drift::new(centres(&None, norms).to_vec()));
        let mut forward = Self { drift, ..Self::default() };
        let judge = |(frame, (is_raised, suspicion)): (&[f32], (bool, Option<bool>))| {
            forward.push(norms, frame);
            let is_doubted = [suspicion, forward.suspicion(norms)].contains(&Some(false));
            forward.finding_if(norms, (is_raised || forward.is_raised()) && !is_doubted)
        };
        frames.rows().zip(from_after.into_iter().rev()).map(judge).collect()
    }

    /// Whether the frame is strange, once it has seen enough to say. It need not wait to be sure, since
    /// the two directions are misled on opposite sides of a change.
    fn suspicion(&self, norms: &Norms) -> Option<bool> {
        let is_out = self.is_raised() || self.shifted.iter().any(|own| own.frames > 0);
        match &norms.judged {
            Judged::Stretches { .. } if !is_out => self.evidence.is_suspect,
            _ => Some(is_out),
        }
    }
}

fn centres<'a>(drift: &'a Option<Drift>, norms: &'a Norms) -> &'a [Centre] {
    let marked = || norms.levels.as_ref().map_or(&[][..], |levels| &levels.centres);
    drift.as_ref().map_or_else(marked, |drift| &drift.centres)
}
