//! How often random dilated kernels exceed a threshold, after MiniRocket (Dempster et al. 2021).

use rand::seq::{SliceRandom, index};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use super::{Kind, Part, Quantity};
use crate::kernel::{LANES, Lanes, Sixteen, with_sixteen};

const TAPS: usize = 9;
/// The rows whose outputs are summed together, so that each tap is loaded once for all and no sum waits for another.
const TILE: usize = 4;
/// The kernels of a group share a dilation, and fill a vector.
const GROUPS: usize = 8;
/// Lifts a threshold clear of the output that it was drawn from, which a stepped signal repeats exactly.
const CLEARANCE: f32 = 1e-3;

#[derive(Debug)]
struct Group {
    dilation: usize,
    /// Each kernel reads a signed sum of a few columns.
    mixes: Vec<Lanes>,
    taps: [Lanes; TAPS],
    thresholds: Lanes,
}

#[derive(Debug)]
pub(super) struct Kernels {
    quantity: Quantity,
    columns: usize,
    receptive_field: usize,
    groups: Vec<Group>,
}

impl Kernels {
    /// Kernels that sum to zero, and so see a signal's shape at any level.
    pub(super) fn of_shapes(columns: usize, receptive_field: usize, samples: &[Vec<f32>]) -> Self {
        Self::new(columns, receptive_field, samples, Quantity::Shape, |random| {
            let mut taps = [2.0, 2.0, 2.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0];
            taps.shuffle(random);
            taps
        })
    }

    /// Kernels that see level and shape together. They saturate where a column drifts out of the marks' range.
    pub(super) fn of_postures(columns: usize, receptive_field: usize, samples: &[Vec<f32>]) -> Self {
        Self::new(columns, receptive_field, samples, Quantity::Posture, |random| {
            [(); TAPS].map(|()| random.sample(StandardNormal))
        })
    }

    fn new(
        columns: usize,
        receptive_field: usize,
        samples: &[Vec<f32>],
        quantity: Quantity,
        draw_taps: impl Fn(&mut Pcg64Mcg) -> [f32; TAPS],
    ) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(if quantity == Quantity::Shape { 1 } else { 2 });
        let widest = (receptive_field as f32 / (TAPS - 1) as f32).max(1.0);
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
            // The output at a random marked row is a random quantile of the outputs.
            let outputs: Vec<Lanes> = samples.iter().map(|sample| group.at_end_of(sample)).collect();
            for lane in 0..LANES {
                let drawn = outputs[random.random_range(0..outputs.len())];
                group.thresholds[lane] = drawn[lane] + CLEARANCE;
            }
            group
        };
        Self { quantity, columns, receptive_field, groups: (0..GROUPS).map(group).collect() }
    }
}

impl Group {
    /// The length of its ring of mixed rows. The first [`TILE`] come again at its end, so that any so many lie together.
    fn ring(&self) -> usize {
        ((TAPS - 1) * self.dilation + TILE).next_power_of_two() + TILE
    }

    /// Takes up to [`TILE`] rows from the clock `now` on into a ring of mixed rows, and gives the kernels' outputs at each.
    #[inline(always)]
    fn outputs(&self, simd: impl Sixteen, rows: &[f32], now: usize, ring: &mut [Lanes]) -> [Lanes; TILE] {
        let (turn, mut outputs) = (ring.len() - TILE, [simd.everywhere(0.0); TILE]);
        for (now, row) in (now..).zip(rows.chunks(self.mixes.len())) {
            let (place, mixed) = (now & (turn - 1), simd.combine(row, &self.mixes));
            ring[place] = mixed;
            ring.get_mut(turn + place).into_iter().for_each(|again| *again = mixed);
        }
        for (tap, &weights) in self.taps.iter().enumerate() {
            let mixed = &ring[now.wrapping_sub(tap * self.dilation) & (turn - 1)..][..TILE];
            for at in 0..TILE {
                outputs[at] = simd.times_plus(weights, mixed[at], outputs[at]);
            }
        }
        outputs
    }

    /// The outputs at the last of some rows.
    fn at_end_of(&self, rows: &[f32]) -> Lanes {
        with_sixteen!(|simd| {
            let mut output = simd.everywhere(0.0);
            for (tap, &weights) in self.taps.iter().enumerate() {
                let row = &rows[rows.len().saturating_sub((tap * self.dilation + 1) * self.mixes.len())..];
                output = simd.times_plus(weights, simd.combine(row, &self.mixes), output);
            }
            output
        })
    }
}

impl Kind for Kernels {
    fn parts(&self) -> Vec<Part> {
        vec![Part {
            quantity: self.quantity,
            ..Part::texture(GROUPS * LANES).lagging(self.receptive_field / 4)
        }]
    }

    fn start(&self, row: &[f32]) -> Vec<f32> {
        let ring = |group: &Group| vec![pulp::Scalar::new().combine(row, &group.mixes); group.ring()];
        self.groups.iter().flat_map(ring).flatten().collect()
    }

    fn add(&self, rows: &[f32], clock: usize, memory: &mut [f32], sums: &mut [f32]) {
        with_sixteen!(|simd| {
            let mut rings: &mut [Lanes] = memory.as_chunks_mut().0;
            for (group, sums) in self.groups.iter().zip(sums.as_chunks_mut().0) {
                let (ring, mut counts) = (rings.split_off_mut(..group.ring()).unwrap_or_default(), *sums);
                for (now, tile) in (clock..).step_by(TILE).zip(rows.chunks(TILE * self.columns)) {
                    let outputs = group.outputs(simd, tile, now, ring);
                    for (at, &output) in outputs.iter().enumerate() {
                        let one = f32::from(at * self.columns < tile.len());
                        counts = simd.if_less(
                            group.thresholds,
                            output,
                            simd.plus(counts, simd.everywhere(one)),
                            counts,
                        );
                    }
                }
                *sums = counts;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rolling_counts_equal_those_of_each_row_on_its_own() {
        let rows: Vec<f32> = (0..600).map(|at| (at * at % 17) as f32 - 8.0).collect();
        let kernels = Kernels::of_postures(3, 64, &[rows[..300].to_vec(), rows.clone()]);
        let (mut memory, mut found) = (kernels.start(&rows[..3]), vec![0.0; GROUPS * LANES]);
        for (batch, rows) in rows.chunks(3 * 7).enumerate() {
            kernels.add(rows, 7 * batch, &mut memory, &mut found);
        }
        for (at, found) in found.into_iter().enumerate() {
            let (group, lane) = (&kernels.groups[at / LANES], at % LANES);
            let exceeds = |&end: &usize| group.at_end_of(&rows[..3 * end])[lane] > group.thresholds[lane];
            assert_eq!(found, (1..=200).filter(exceeds).count() as f32);
        }
    }
}
