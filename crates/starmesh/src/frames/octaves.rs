//! The log power of each column in each octave. The filters are blunt, so that they are sharp in time.

use super::level::asinh;
use super::{Kind, Part, Role, silence};
use crate::kernel::{LANES, Lanes, Sixteen, ln, vectorised, with_sixteen};
use crate::matrix::Matrix;

const MOST_OCTAVES: usize = 9;
/// Columns that do not fit one vector are mixed into this many.
const MIXES: usize = 10;
/// Keeps a silent filter away from subnormal numbers.
const HUM: f32 = 1e-12;

#[derive(Debug)]
pub(super) struct Octaves {
    columns: usize,
    /// Takes a row to a vector.
    mixes: Vec<Lanes>,
    /// The lanes that are in use.
    channels: usize,
    octaves: usize,
    silence: Vec<f32>,
}

impl Octaves {
    /// The slowest octave has a time constant of at most `slowest` rows.
    pub(super) fn new(columns: usize, slowest: usize, samples: &[Vec<f32>]) -> Self {
        let (mixes, channels) = if columns > LANES {
            let mut rows = Matrix::of(samples.concat(), columns).sample(1024);
            rows.values.iter_mut().for_each(|value| *value = asinh(*value / 2.5));
            (rows.principal_directions(), MIXES)
        } else {
            (
                (0..columns).map(|column| std::array::from_fn(|lane| f32::from(lane == column))).collect(),
                columns,
            )
        };
        let octaves = (slowest.max(2).ilog2() as usize + 1).min(MOST_OCTAVES);
        let mut filters = Self { columns, mixes, channels, octaves, silence: Vec::new() };
        let mut powers = Matrix::zeros(samples.len(), octaves * filters.outputs());
        for (sample, powers) in samples.iter().zip(powers.rows_mut()) {
            filters.add(sample, 0, &mut filters.start(&sample[..columns]), powers);
            powers.iter_mut().for_each(|power| *power *= columns as f32 / sample.len() as f32);
        }
        filters.silence = silence(&powers);
        filters
    }

    /// An octave has each channel's power, and if there are several, their mean.
    fn outputs(&self) -> usize {
        self.channels + usize::from(self.channels > 1)
    }
}

impl Kind for Octaves {
    fn parts(&self) -> Vec<Part> {
        let part = |octave: usize| {
            let part = Part::new(Role::Energy, self.outputs()).lagging((2 << octave) - 1);
            if self.channels == self.columns { part.by_column(self.outputs()) } else { part }
        };
        (0..self.octaves).map(part).collect()
    }

    /// For each octave, the smoothed signal, the smoothed power, and its sum.
    fn start(&self, row: &[f32]) -> Vec<f32> {
        [pulp::Scalar::new().combine(row, &self.mixes), [0.0; LANES], [0.0; LANES]]
            .concat()
            .repeat(self.octaves)
    }

    fn add(&self, rows: &[f32], _clock: usize, memory: &mut [f32], sums: &mut [f32]) {
        let states: &mut [[Lanes; 3]] = bytemuck::cast_slice_mut(memory);
        with_sixteen!(|simd| {
            for row in rows.chunks_exact(self.columns) {
                let input = simd.plus(simd.combine(row, &self.mixes), simd.everywhere(HUM));
                let (mut finer, mut span) = (input, 1.0);
                for [smooth, power, sum] in &mut *states {
                    *smooth = simd.times_plus(
                        simd.everywhere(1.0 / (span + 1.0)),
                        simd.minus(input, *smooth),
                        *smooth,
                    );
                    let band = simd.minus(finer, *smooth);
                    let now = simd.times_plus(band, band, simd.everywhere(HUM));
                    *power = simd.times_plus(
                        simd.everywhere(1.0 / (0.5 * span + 0.5)),
                        simd.minus(now, *power),
                        *power,
                    );
                    (*sum, finer, span) = (simd.plus(*sum, *power), *smooth, 2.0 * span);
                }
            }
        });
        for ([.., sum], sums) in states.iter_mut().zip(sums.chunks_exact_mut(self.outputs())) {
            let powers = &std::mem::take(sum)[..self.channels];
            sums[..self.channels].copy_from_slice(powers);
            sums[self.outputs() - 1] = powers.iter().sum::<f32>() / self.channels as f32;
        }
    }

    fn finish(&self, means: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || means.iter_mut().zip(&self.silence).for_each(|(power, silence)| *power = ln(*power + silence)),
        );
    }
}
