//! How often random dilated kernels exceed a threshold, after MiniRocket (Dempster et al. 2021).

use rand::seq::{SliceRandom, index};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use super::Kind;
use crate::kernel::vectorised;

const TAPS: usize = 9;
/// Kernels that share a dilation, and the number of such groups.
const LANES: usize = 8;
const GROUPS: usize = 8;
const THRESHOLDS: usize = 2;
/// Lifts a threshold clear of the output that it was drawn from, which a stepped signal repeats exactly.
const CLEARANCE: f32 = 1e-3;

type Lanes = [f32; LANES];

#[derive(Debug)]
struct Group {
    dilation: usize,
    /// Each kernel reads a signed sum of a few columns.
    mixes: Vec<Lanes>,
    taps: [Lanes; TAPS],
    thresholds: [Lanes; THRESHOLDS],
}

#[derive(Debug)]
pub(super) struct Kernels {
    columns: usize,
    groups: Vec<Group>,
}

impl Kernels {
    /// Kernels that sum to zero, and so see a signal's shape at any level.
    pub(super) fn of_shapes(columns: usize, reach: usize, samples: &[Vec<f32>]) -> Self {
        Self::new(columns, reach, samples, 1, |random| {
            let mut taps = [2.0, 2.0, 2.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0];
            taps.shuffle(random);
            taps
        })
    }

    /// Kernels that see level and shape together. They saturate where a column drifts out of the marks' range.
    pub(super) fn of_postures(columns: usize, reach: usize, samples: &[Vec<f32>]) -> Self {
        Self::new(columns, reach, samples, 2, |random| [(); TAPS].map(|()| random.sample(StandardNormal)))
    }

    fn new(
        columns: usize,
        reach: usize,
        samples: &[Vec<f32>],
        seed: u64,
        draw_taps: impl Fn(&mut Pcg64Mcg) -> [f32; TAPS],
    ) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let widest = (reach as f32 / (TAPS - 1) as f32).max(1.0);
        let group = |number: usize| {
            let mut group = Group {
                dilation: widest.powf((number as f32 + 0.5) / GROUPS as f32) as usize,
                mixes: vec![[0.0; LANES]; columns],
                taps: Default::default(),
                thresholds: Default::default(),
            };
            for lane in 0..LANES {
                let mixed = (random.random_range(0.0..1.9f32).exp2() as usize).min(columns);
                for column in index::sample(random, columns, mixed) {
                    group.mixes[column][lane] = if random.random() { 1.0 } else { -1.0 };
                }
                group.taps.iter_mut().zip(draw_taps(random)).for_each(|(taps, tap)| taps[lane] = tap);
            }
            let outputs: Vec<Lanes> = samples.iter().map(|sample| group.at_end_of(sample)).collect();
            for lane in 0..LANES {
                let mut sorted: Vec<f32> = outputs.iter().map(|output| output[lane]).collect();
                sorted.sort_by(f32::total_cmp);
                for (part, thresholds) in group.thresholds.iter_mut().enumerate() {
                    let quantile = (part as f32 + random.random_range(0.0..0.999)) / THRESHOLDS as f32;
                    thresholds[lane] = sorted[(quantile * sorted.len() as f32) as usize] + CLEARANCE;
                }
            }
            group
        };
        Self { columns, groups: (0..GROUPS).map(group).collect() }
    }
}

impl Group {
    /// The length of its ring of mixed rows.
    fn ring(&self) -> usize {
        ((TAPS - 1) * self.dilation + 1).next_power_of_two()
    }

    #[inline(always)]
    fn mix(&self, row: &[f32]) -> Lanes {
        let mut mixed = [0.0; LANES];
        for (weights, value) in self.mixes.iter().zip(row) {
            (0..LANES).for_each(|lane| mixed[lane] += weights[lane] * value);
        }
        mixed
    }

    /// `mixed` gives the mixed row of so many rows ago.
    #[inline(always)]
    fn output(&self, mixed: impl Fn(usize) -> Lanes) -> Lanes {
        let mut output = [0.0; LANES];
        for (tap, weights) in self.taps.iter().enumerate() {
            let past = mixed(tap * self.dilation);
            (0..LANES).for_each(|lane| output[lane] += weights[lane] * past[lane]);
        }
        output
    }

    fn at_end_of(&self, rows: &[f32]) -> Lanes {
        let columns = self.mixes.len();
        self.output(|ago| self.mix(&rows[rows.len().saturating_sub((ago + 1) * columns)..]))
    }
}

impl Kind for Kernels {
    fn width(&self) -> usize {
        GROUPS * THRESHOLDS * LANES
    }

    fn start(&self, row: &[f32]) -> Vec<f32> {
        self.groups
            .iter()
            .flat_map(|group| std::iter::repeat_n(group.mix(row), group.ring()))
            .flatten()
            .collect()
    }

    fn add(&self, rows: &[f32], clock: usize, memory: &mut [f32], sums: &mut [f32]) {
        let mut rings: &mut [Lanes] = memory.as_chunks_mut().0;
        let sums: &mut [[Lanes; THRESHOLDS]] = bytemuck::cast_slice_mut(sums);
        vectorised(
            #[inline(always)]
            || {
                for (group, sums) in self.groups.iter().zip(sums) {
                    let (ring, mut counts, mask);
                    (ring, rings) = std::mem::take(&mut rings).split_at_mut(group.ring());
                    (counts, mask) = (*sums, ring.len() - 1);
                    for (now, row) in (clock..).zip(rows.chunks_exact(self.columns)) {
                        ring[now & mask] = group.mix(row);
                        let output = group.output(
                            #[inline(always)]
                            |ago| ring[now.wrapping_sub(ago) & mask],
                        );
                        for (counts, thresholds) in counts.iter_mut().zip(&group.thresholds) {
                            for lane in 0..LANES {
                                counts[lane] += if output[lane] > thresholds[lane] { 1.0 } else { 0.0 };
                            }
                        }
                    }
                    *sums = counts;
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rolling_counts_equal_those_of_each_row_on_its_own() {
        let rows: Vec<f32> = (0..600).map(|at| (at * at % 17) as f32 - 8.0).collect();
        let kernels = Kernels::of_postures(3, 64, &[rows[..300].to_vec(), rows.clone()]);
        let (mut memory, mut found) = (kernels.start(&rows[..3]), vec![0.0; kernels.width()]);
        for (tick, rows) in rows.chunks(3 * 7).enumerate() {
            kernels.add(rows, 7 * tick, &mut memory, &mut found);
        }
        let count = |group: &Group, part: usize, lane: usize| {
            let exceeds =
                |&end: &usize| group.at_end_of(&rows[..3 * end])[lane] > group.thresholds[part][lane];
            (1..=200).filter(exceeds).count() as f32
        };
        for (at, found) in found.into_iter().enumerate() {
            assert_eq!(
                found,
                count(&kernels.groups[at / LANES / THRESHOLDS], at / LANES % THRESHOLDS, at % LANES)
            );
        }
    }
}
