//! The log power of each column in a few bands, from two complex one-pole filters in series.

use std::f32::consts::PI;

use super::{Kind, Part};
use crate::kernel::{LANES, Lanes, Sixteen, ln, vectorised, with_sixteen};

/// The bands of all columns together, and the fewest and most of one.
const BANDS: usize = 160;
const BANDS_A_COLUMN: [usize; 2] = [3, 40];
/// Power under this share of a band's mean in the marks is silence.
const SILENCE: f32 = 1e-4;
/// Keeps a silent filter away from subnormal numbers.
const HUM: f32 = 1e-12;

/// Filters side by side.
#[derive(Clone, Debug, Default)]
struct Bank {
    real: Lanes,
    imaginary: Lanes,
    gain: Lanes,
}

#[derive(Debug)]
pub(super) struct Resonators {
    columns: usize,
    receptive_field: usize,
    /// Filter `f` hears column `f % columns`.
    banks: Vec<Bank>,
    silence: Vec<f32>,
}

impl Resonators {
    pub(super) fn new(columns: usize, receptive_field: usize, samples: &[Vec<f32>]) -> Self {
        let bands = (BANDS / columns).clamp(BANDS_A_COLUMN[0], BANDS_A_COLUMN[1]);
        // Bands widen toward high frequencies, and faster if they are few.
        let (lowest, warp) = (0.5 / receptive_field as f32, if bands > 20 { 2 } else { 3 });
        let edge = |band: usize| lowest + (0.5 - lowest) * (band as f32 / bands as f32).powi(warp);
        let width = bands * columns;
        let mut banks = vec![Bank::default(); width.div_ceil(LANES)];
        for filter in 0..width {
            let (low, high) = (edge(filter / columns), edge(filter / columns + 1));
            let (radius, angle) = ((-PI * (high - low).max(lowest)).exp(), PI * (low + high));
            let (bank, lane) = (&mut banks[filter / LANES], filter % LANES);
            (bank.real[lane], bank.imaginary[lane]) = (radius * angle.cos(), radius * angle.sin());
            bank.gain[lane] = 1.0 - radius;
        }
        let mut filters = Self { columns, receptive_field, banks, silence: vec![0.0; width] };
        let mut power = vec![0.0; width];
        for sample in samples {
            filters.add(sample, 0, &mut filters.start(&sample[..columns]), &mut power);
        }
        let rows = samples.iter().map(|sample| sample.len() / columns).sum::<usize>() as f32;
        filters.silence = power.iter().map(|power| SILENCE * power / rows + 1e-10).collect();
        filters
    }
}

impl Kind for Resonators {
    fn parts(&self) -> Vec<Part> {
        vec![Part::texture(self.silence.len()).lagging(self.receptive_field / 4).by_column(self.columns)]
    }

    /// Both stages of each bank, each bank's power, room for a row's steps, and the last row.
    fn start(&self, row: &[f32]) -> Vec<f32> {
        let mut memory = vec![0.0; 5 * LANES * self.banks.len() + self.columns + LANES];
        memory.extend(row);
        memory
    }

    fn add(&self, rows: &[f32], _clock: usize, memory: &mut [f32], sums: &mut [f32]) {
        let (columns, filters) = (self.columns, LANES * self.banks.len());
        let (stages, rest) = memory.split_at_mut(4 * filters);
        let (powers, rest) = rest.split_at_mut(filters);
        let (steps, last) = rest.split_at_mut(columns + LANES);
        let stages: &mut [[Lanes; 4]] = bytemuck::cast_slice_mut(stages);
        powers.fill(0.0);
        with_sixteen!(|simd| {
            for row in rows.chunks_exact(columns) {
                // The steps repeat, so that each bank reads its own as one slice.
                let mut column = 0;
                for step in steps.iter_mut() {
                    *step = row[column] - last[column];
                    column = if column + 1 == columns { 0 } else { column + 1 };
                }
                last.copy_from_slice(row);
                let (mut first, turn) = (0, LANES % columns);
                let powers = powers.as_chunks_mut().0;
                for ((bank, stages), power) in self.banks.iter().zip(&mut *stages).zip(powers) {
                    bank.ring(simd, steps[first..].as_chunks().0[0], stages, power);
                    first += turn;
                    first -= if first >= columns { columns } else { 0 };
                }
            }
            sums.iter_mut().zip(&*powers).for_each(|(sum, power)| *sum += power);
        });
    }

    fn finish(&self, means: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || means.iter_mut().zip(&self.silence).for_each(|(power, silence)| *power = ln(*power + silence)),
        );
    }
}

impl Bank {
    #[inline(always)]
    fn ring(&self, simd: impl Sixteen, input: Lanes, stages: &mut [Lanes; 4], power: &mut Lanes) {
        let [a, b, c, d] = *stages;
        let input = [simd.times_plus(self.gain, input, simd.everywhere(HUM)), simd.everywhere(0.0)];
        let [a, b] = self.turn(simd, [a, b], input);
        let [c, d] = self.turn(simd, [c, d], [simd.times(self.gain, a), simd.times(self.gain, b)]);
        (*stages, *power) = ([a, b, c, d], simd.times_plus(c, c, simd.times_plus(d, d, *power)));
    }

    /// The pole times a complex number, plus another.
    #[inline(always)]
    fn turn(&self, simd: impl Sixteen, [x, y]: [Lanes; 2], input: [Lanes; 2]) -> [Lanes; 2] {
        [
            simd.minus(simd.times_plus(self.real, x, input[0]), simd.times(self.imaginary, y)),
            simd.times_plus(self.imaginary, x, simd.times_plus(self.real, y, input[1])),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_is_loudest_in_its_own_band_and_column() {
        let tone = |t: usize| (2.0 * PI * 0.11 * t as f32).sin();
        let rows: Vec<f32> = (0..2000).flat_map(|t| [0.0, tone(t), 0.0]).collect();
        let filters = Resonators::new(3, 64, std::slice::from_ref(&rows));
        let mut power = vec![0.0; filters.silence.len()];
        filters.add(&rows, 0, &mut filters.start(&rows[..3]), &mut power);
        let loudest = (0..power.len()).max_by(|&a, &b| power[a].total_cmp(&power[b])).unwrap();
        let bank = &filters.banks[loudest / LANES];
        let frequency = bank.imaginary[loudest % LANES].atan2(bank.real[loudest % LANES]) / (2.0 * PI);
        assert_eq!(loudest % 3, 1);
        assert!((frequency - 0.11).abs() < 0.01, "{frequency}");
    }
}
