//! The running mean of the frames since the state last changed.

use super::textures::Textures;
use crate::kernel::squared_distance;

/// A frame starts a new stretch if its squared distance from the mean is many times this, in usual ones.
const CHANGE: f32 = 4.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Stretch {
    /// About how many frames are in the means.
    pub(super) count: f32,
    pub(super) mean: Vec<f32>,
    pub(super) white: Vec<f32>,
    latest: Vec<f32>,
    scratch: Vec<f32>,
}

impl Stretch {
    /// One that has lasted, with this mean.
    pub(super) fn at(textures: &Textures, mean: &[f32]) -> Self {
        let mut stretch = Self::default();
        stretch.push(textures, mean);
        Self { count: textures.span, ..stretch }
    }

    pub(super) fn push(&mut self, textures: &Textures, frame: &[f32]) {
        textures.whiten(frame, &mut self.scratch, &mut self.latest);
        self.mean.resize(frame.len(), 0.0);
        self.white.resize(self.latest.len(), 0.0);
        // As in a Kalman filter, the part of a surprise that noise cannot explain is taken at once.
        let surprise = squared_distance(&self.latest, &self.white) / textures.views() as f32;
        let gain = (self.count + 1.0).min(textures.span).recip().max(1.0 - CHANGE / surprise);
        for (means, values) in [(&mut self.mean, frame), (&mut self.white, &self.latest[..])] {
            means.iter_mut().zip(values).for_each(|(mean, value)| *mean += gain * (value - *mean));
        }
        self.count = gain.recip();
    }
}
