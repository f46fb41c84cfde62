//! Which stretches of a recording fit no marked class, for the option `unknown`. See `docs/unknown.md`.
//!
//! A stretch must be near some class both in its [`bands`] and in its [`levels`].

mod bands;
pub(crate) mod discovery;
mod gauge;
mod levels;
pub(crate) mod likeness;
pub(crate) mod points;
mod spectrum;
pub(crate) mod states;
mod ticks;
mod watch;

pub(crate) use watch::Watch;

use crate::Config;
use crate::labels::{Census, Passage};
use crate::learner::{Reason, Reasons, Shift};
use crate::rows::Rows;
use bands::Bands;
use gauge::Gauge;
use levels::Levels;
use points::normal_quantile;
use spectrum::Spectrum;
use ticks::{Piece, Ticks};

/// Returns of a state differ more than a normal variable would, so the limits lie this much further out.
const ALLOWANCE: f64 = 1.45;

/// What the marked classes are like.
#[derive(Debug)]
pub(crate) struct Norms {
    ticks: Ticks,
    spectrum: Spectrum,
    bands: Bands,
    /// There are none with `drift`, which says that the levels move.
    levels: Option<Levels>,
}

impl Norms {
    /// `None` unless the options ask for it.
    pub(crate) fn new(config: &Config, census: &Census, passages: &[Passage<'_>]) -> Option<Self> {
        config.unknown()?;
        let ticks = Ticks::new(census, passages);
        let (pieces, runs) = (ticks.pieces(passages, census), ticks.studied(passages));
        let margin = ALLOWANCE * normal_quantile(config.false_alarms());
        let spectrum = Spectrum::new(ticks.reach, &Vec::from_iter(pieces.iter().map(|piece| piece.rows)));
        let amplitudes = |piece: &Piece<'_>| {
            let mut all = Vec::new();
            Gauge::follow(&spectrum, ticks, piece.rows, |end, gauge| {
                all.extend(if end > piece.lead { &gauge.amplitudes[..] } else { &[] });
            });
            all
        };
        let means = |&run: &Rows<'_>| {
            let mut all = Vec::new();
            Gauge::follow(&spectrum, ticks, run, |_, gauge| {
                all.extend(if gauge.is_settled() { &gauge.bands[..] } else { &[] })
            });
            all
        };
        let classes = || pieces.chunk_by(|a, b| a.class == b.class);
        let marked: Vec<_> = classes().map(|pieces| pieces.iter().map(amplitudes).collect()).collect();
        let bands =
            Bands::new(&marked, &Vec::from_iter(runs.iter().map(means)), spectrum.width(), margin as f32);
        let rows: Vec<_> =
            classes().map(|pieces| pieces.iter().map(|piece| piece.inside()).collect()).collect();
        let levels = (!config.drift()).then(|| Levels::new(&rows, &spectrum.usual, margin));
        Some(Self { ticks, spectrum, bands, levels })
    }

    /// For each marked class, how far the gauge's bands and levels are from it, as shares of their limits.
    fn measure(&self, gauge: &Gauge) -> impl Iterator<Item = [f32; 2]> {
        let levels = self.levels.iter().flat_map(|levels| levels.excesses(&gauge.levels));
        let bands = (0..self.bands.classes()).map(|class| self.bands.excess(&gauge.bands, class));
        bands.zip(levels.chain(std::iter::repeat(0.0))).map(Into::into)
    }

    /// Levels are the plainer reason, so they are given where they would be enough.
    fn reasons(&self, gauge: &Gauge, class: usize) -> Reasons {
        let of_bands = self.bands.excess(&gauge.bands, class).min(1.0);
        let is_out =
            |levels: &&Levels| levels.excesses(&gauge.levels).nth(class).is_some_and(|own| own >= of_bands);
        if let Some(levels) = self.levels.as_ref().filter(is_out) {
            return Reasons::strongest(levels.reasons(&gauge.levels, class));
        }
        // For each column, the sums of its bands' squared deviations above the class's, and below.
        let mut sums = vec![[0.0_f64; 2]; gauge.levels.len()];
        for (column, deviation) in self.spectrum.columns().zip(self.bands.deviations(&gauge.bands, class)) {
            sums[column][usize::from(deviation < 0.0)] += f64::from(deviation).powi(2);
        }
        let bands = self.spectrum.width() as f64
            / sums.iter().filter(|sums| **sums != [0.0; 2]).count().max(1) as f64;
        Reasons::strongest(sums.into_iter().enumerate().map(|(column, [above, below])| {
            let shift = match (above > 2.0 * below, below > 2.0 * above) {
                (true, _) => Shift::VariesMore,
                (_, true) => Shift::VariesLess,
                _ => Shift::OtherPattern,
            };
            Reason { column, shift, deviations: ((above + below) / bands).sqrt() }
        }))
    }
}
