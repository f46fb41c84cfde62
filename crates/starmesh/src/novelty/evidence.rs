//! Weighs how novel a stretch is, and gathers that from frame to frame.
//!
//! All is in logarithms of squared distances, and zero is the limit. The weights were fitted to recordings.

use super::levels::Levels;
use super::returns::{Returns, Usual, ties};
use super::stretch::Stretch;
use super::textures::{Standing, Textures};

/// How much farther than a usual return a stretch may be, and how much more for each deviation of caution.
const MARGIN: f32 = 1.68;
const OF_CAUTION: f32 = 0.4;

/// A sign of novelty. It counts by how far it is from what is usual, within bounds, so that none has a veto.
struct Sign {
    weight: f32,
    usual: f32,
    bounds: [f32; 2],
}

/// It is much nearer to one class than to the next. A class that has no rival leads by the last number.
const LEAD: Sign = Sign { weight: -1.0, usual: 0.7, bounds: [0.0, 1.5] };
const LONE_LEAD: f32 = 0.5;
/// It is farther from its class than from the mean of all frames, as in a relative Mahalanobis distance.
const REMOTENESS: Sign = Sign { weight: 1.45, usual: 0.0, bounds: [-1.0, 1.0] };
/// The views choose different classes, as they do while one state gives way to another.
const DISCORD: Sign = Sign { weight: -1.0, usual: 0.0, bounds: [0.0, 2.0] };
const LULL: Sign = Sign { weight: -1.25, usual: 0.0, bounds: [0.0, 4.0] };
const SURGE: Sign = Sign { weight: 0.4, usual: 0.0, bounds: [-1.0, 2.0] };
/// Its class returns far from its marks, and so also in many ways.
const STRAYING: Sign = Sign { weight: -0.9, usual: 0.0, bounds: [-1.2, 1.0] };
/// Its class has seldom returned, so what is usual for that is a generous guess.
const GUESSED: Sign = Sign { weight: 0.9, usual: 0.0, bounds: [0.0, 1.0] };
/// The marks are more restless than chance would make them. Steady ones hide how much their states vary.
const UNREST: Sign = Sign { weight: 6.0, usual: 0.325, bounds: [0.125, 0.525] };
/// The distance has so few features that it varies much by chance.
const CHANCE: Sign = Sign { weight: -2.0, usual: 0.075, bounds: [0.0, 1.5] };

/// The most that one frame counts against novelty, and for it.
const BOUNDS: [f32; 2] = [-1.4, 0.35];
/// The trend is taken against a mean that is so many times as quick, and counts up to the second number.
const TREND: [f32; 2] = [2.4, 0.5];
/// A surge that is this far beyond the usual is enough by itself.
const PLAIN_SURGE: f32 = 6.0;
/// So is a swell of this many deviations, as when one sensor dies.
const PLAIN_SWELL: f32 = 7.0;
/// So are levels that are this far beyond the usual. Their squared distance may always be the first
/// number, and never more than the second and one for each level.
const PLAIN_TIES: f32 = 2.4;
const TIES: [f32; 2] = [33.0, 41.0];
/// After a change to a known state the means lie far from it, but close in. So no alarm is raised until
/// the stretch has this share of its span, nor while the trend is under the second number.
const SETTLED: [f32; 2] = [0.7, -0.05];
/// The evidence that raises the alarm, and the opposite of that which lowers it.
const HYSTERESIS: f32 = 0.07;

#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    pub(super) stretch: Stretch,
    pub(super) standing: Standing,
    frames: usize,
    /// Whether the stretch is novel as it now is, and not closing in on a class, once it has seen enough to say.
    pub(super) is_suspect: Option<bool>,
    /// Running means of its novelty.
    quick: f32,
    slow: f32,
    /// By how much the ties between the levels pass their limit.
    pub(super) ties: f32,
    /// What decides, and what it has decided.
    pub(super) total: f32,
    pub(super) is_raised: bool,
}

impl Evidence {
    pub(super) fn push(
        &mut self,
        frame: &[f32],
        (textures, returns): (&Textures, &Returns),
        levels: Option<&Levels>,
        caution: f32,
    ) {
        self.stretch.push(textures, frame);
        textures.measure(&self.stretch.mean, &self.stretch.white, &mut self.standing);
        self.frames += 1;
        let (standing, span, leeway) = (&self.standing, textures.span, OF_CAUTION * caution);
        let novelty = novelty(standing, returns, textures.chance()) - leeway;
        // The mean of a stretch that has just begun is noisy.
        let leeway = leeway + (span / self.stretch.count).ln();
        self.ties = levels.map_or(f32::MIN, |levels| {
            let limit =
                (returns.ties + PLAIN_TIES).clamp(TIES[0].ln(), (TIES[1] + levels.width() as f32).ln());
            // A mean is slow to come back from afar, so the frame must be out too.
            ties(levels, &self.stretch.mean).min(ties(levels, frame)) - limit - standing.lull - leeway
        });
        let (surge, swell) =
            (standing.surge - returns.surge - PLAIN_SURGE, 2.0 * (standing.swell / PLAIN_SWELL).ln());
        let plain = self.ties.max(surge.max(swell) - leeway);
        let now = novelty.max(plain);
        if self.frames as f32 <= span {
            (self.quick, self.total) = (now, BOUNDS[0]);
            return;
        }

        self.slow += (novelty.clamp(BOUNDS[0], BOUNDS[1]) - self.slow) / span;
        self.quick += (now - self.quick) * TREND[0] / span.max(3.0);
        // Means lag, so it matters where they are heading.
        let trend = (now - self.quick).clamp(-TREND[1], TREND[1]);
        self.total = (self.slow + trend).max(plain);
        let is_suspect = now > 0.0 && trend >= SETTLED[1];
        self.is_suspect = Some(is_suspect);
        self.is_raised = match self.is_raised {
            true => self.total > -HYSTERESIS,
            false => self.total > HYSTERESIS && is_suspect && self.stretch.count >= SETTLED[0] * span,
        };
    }

    pub(super) fn lower(&mut self) {
        (self.slow, self.total, self.is_raised) = (BOUNDS[0], BOUNDS[0], false);
    }
}

fn novelty(standing: &Standing, returns: &Returns, chance: f32) -> f32 {
    let Usual { value: usual, guessed } = returns.distances[standing.nearest];
    let signs = LEAD.of(standing.lead().unwrap_or(LONE_LEAD))
        + REMOTENESS.of(standing.distance() - standing.from_centre)
        + DISCORD.of(standing.discord)
        + LULL.of(standing.lull)
        + SURGE.of(standing.surge - returns.surge)
        + STRAYING.of(usual)
        + GUESSED.of(guessed)
        + UNREST.of(returns.unrest - chance)
        + CHANCE.of(chance);
    standing.distance() - usual - MARGIN + signs
}

impl Sign {
    fn of(&self, value: f32) -> f32 {
        self.weight * (value.clamp(self.bounds[0], self.bounds[1]) - self.usual)
    }
}
