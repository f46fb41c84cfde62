//! The running means by which a recording's present state is judged.

use super::spectrum::{Ringing, Spectrum};
use super::ticks::Ticks;
use crate::missing::LastValues;
use crate::rows::Rows;

/// How far each tick moves the bands' powers, and then the means. The means span about a fifth of a mark.
const POWER_RATE: f32 = 0.4;
pub(super) const RATE: f32 = 0.15;
/// The ticks that the means need before they are steady enough to judge by.
const SETTLING: usize = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Gauge {
    ringing: Ringing,
    /// What stands in for missing values.
    last: Option<LastValues>,
    rows: usize,
    /// The ticks since the filters became warm.
    ticks: usize,
    powers: Vec<f32>,
    /// Each band's amplitude now, and its running mean.
    pub(super) amplitudes: Vec<f32>,
    pub(super) bands: Vec<f32>,
    /// Each column's running mean.
    pub(super) levels: Vec<f64>,
    sums: Vec<f64>,
}

impl Gauge {
    /// Takes in the rows of one tick.
    pub(super) fn tick(&mut self, spectrum: &Spectrum, ticks: Ticks, rows: &[f64], columns: usize) {
        let last = self.last.get_or_insert_with(|| spectrum.usual.clone());
        let filled = last.fill(Rows::whole(rows, columns));
        let rows = filled.as_deref().unwrap_or(rows);
        let rows_now = rows.len() / columns;
        self.rows += rows_now;
        self.ticks += usize::from(self.rows > ticks.reach);
        let rate = |rate: f32| rate.max(1.0 / self.ticks.max(1) as f32);
        let (quick, slow) = (rate(POWER_RATE), rate(RATE));

        let heard = spectrum.powers(&mut self.ringing, Rows::whole(rows, columns));
        for values in [&mut self.powers, &mut self.amplitudes, &mut self.bands] {
            values.resize(heard.len(), 0.0);
        }
        let own = self.powers.iter_mut().zip(&mut self.amplitudes).zip(&mut self.bands);
        for (((power, amplitude), band), heard) in own.zip(heard) {
            *power = (1.0 - quick) * *power + quick * heard;
            *amplitude = power.sqrt();
            *band = (1.0 - slow) * *band + slow * *amplitude;
        }

        // Summed from the means so far, so that a constant column stays exactly so.
        if self.levels.is_empty() {
            self.levels = rows[..columns].to_vec();
        }
        self.sums.clear();
        self.sums.resize(columns, 0.0);
        for row in rows.chunks_exact(columns) {
            self.sums
                .iter_mut()
                .zip(row)
                .zip(&self.levels)
                .for_each(|((sum, value), level)| *sum += value - level);
        }
        let share = f64::from(slow) / rows_now as f64;
        self.levels.iter_mut().zip(&self.sums).for_each(|(level, sum)| *level += share * sum);
    }

    pub(super) fn is_settled(&self) -> bool {
        self.ticks >= SETTLING
    }

    /// Calls `each` after every tick of a run, with the number of rows up to it.
    pub(super) fn follow(
        spectrum: &Spectrum,
        ticks: Ticks,
        run: Rows<'_>,
        mut each: impl FnMut(usize, &Self),
    ) {
        let (mut gauge, mut values, mut start) = (Self::default(), Vec::new(), 0);
        for end in (1..=run.len).step_by(ticks.hop) {
            values.clear();
            run.slice(start..end).append_to(&mut values);
            gauge.tick(spectrum, ticks, &values, run.width);
            each(end, &gauge);
            start = end;
        }
    }
}
