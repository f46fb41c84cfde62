//! Arithmetic on sixteen `f32`s at a time, in as many vectors as that takes.

use pulp::Simd;

pub(crate) const LANES: usize = 16;

pub(crate) type Lanes = [f32; LANES];

/// Compiles an expression for each instruction set, which it gets as a [`Sixteen`].
macro_rules! with_sixteen {
    (|$simd:ident| $work:expr) => {
        match $crate::kernel::arch() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => with_sixteen!(@on $simd, $work),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => with_sixteen!(@on $simd, $work),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => with_sixteen!(@on $simd, $work),
            _ => {
                let $simd = pulp::Scalar::new();
                $work
            }
        }
    };
    (@on $simd:ident, $work:expr) => {
        pulp::Simd::vectorize($simd, #[inline(always)] || $work)
    };
}
pub(crate) use with_sixteen;

/// Applies an operation to each vector of the operands.
macro_rules! each {
    (|$($operand:ident),*| $operation:expr) => {{
        let mut result = [0.0; LANES];
        for (at, out) in Self::as_mut_simd_f32s(&mut result).0.iter_mut().enumerate() {
            $(let $operand = Self::as_simd_f32s(&$operand).0[at];)*
            *out = $operation;
        }
        result
    }};
}

pub(crate) trait Sixteen: Simd {
    #[inline(always)]
    fn plus(self, a: Lanes, b: Lanes) -> Lanes {
        each!(|a, b| self.add_f32s(a, b))
    }

    #[inline(always)]
    fn minus(self, a: Lanes, b: Lanes) -> Lanes {
        each!(|a, b| self.sub_f32s(a, b))
    }

    #[inline(always)]
    fn times(self, a: Lanes, b: Lanes) -> Lanes {
        each!(|a, b| self.mul_f32s(a, b))
    }

    /// `a * b + sum`.
    #[inline(always)]
    fn times_plus(self, a: Lanes, b: Lanes, sum: Lanes) -> Lanes {
        each!(|a, b, sum| self.mul_add_e_f32s(a, b, sum))
    }

    #[inline(always)]
    fn lesser(self, a: Lanes, b: Lanes) -> Lanes {
        each!(|a, b| self.min_f32s(a, b))
    }

    #[inline(always)]
    fn greater(self, a: Lanes, b: Lanes) -> Lanes {
        each!(|a, b| self.max_f32s(a, b))
    }

    /// `then` where `a` is less than `b`, and `otherwise` elsewhere.
    #[inline(always)]
    fn if_less(self, a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes {
        each!(|a, b, then, otherwise| self.select_f32s(self.less_than_f32s(a, b), then, otherwise))
    }

    /// A bit for each lane, which is set where `a` is at most `b`.
    #[inline(always)]
    fn at_most(self, a: Lanes, b: Lanes) -> u16 {
        let mut bits = 0;
        for (at, (&a, &b)) in Self::as_simd_f32s(&a).0.iter().zip(Self::as_simd_f32s(&b).0).enumerate() {
            bits |= mask_bits::<Self>(self.less_than_or_equal_f32s(a, b)) << (at * Self::F32_LANES);
        }
        bits
    }

    #[inline(always)]
    fn everywhere(self, value: f32) -> Lanes {
        let mut lanes = [0.0; LANES];
        Self::as_mut_simd_f32s(&mut lanes).0.fill(self.splat_f32s(value));
        lanes
    }

    #[inline(always)]
    fn least(self, lanes: Lanes) -> f32 {
        let mut least = f32::MAX;
        for &vector in Self::as_simd_f32s(&lanes).0 {
            least = least.min(self.reduce_min_f32s(vector));
        }
        least
    }

    #[inline(always)]
    fn total(self, lanes: Lanes) -> f32 {
        let mut total = 0.0;
        for &vector in Self::as_simd_f32s(&lanes).0 {
            total += self.reduce_sum_f32s(vector);
        }
        total
    }

    /// A vector times a matrix of sixteen columns, over the shorter of the two.
    #[inline(always)]
    fn combine(self, weights: &[f32], tall: &[Lanes]) -> Lanes {
        // Four sums, so that each need not wait for the last.
        let (len, mut sums) = (weights.len().min(tall.len()), [self.everywhere(0.0); 4]);
        let ((weights, last_weights), (tall, last)) =
            (weights[..len].as_chunks::<4>(), tall[..len].as_chunks::<4>());
        for (weights, rows) in weights.iter().zip(tall) {
            for part in 0..4 {
                sums[part] = self.times_plus(self.everywhere(weights[part]), rows[part], sums[part]);
            }
        }
        for (&weight, &row) in last_weights.iter().zip(last) {
            sums[0] = self.times_plus(self.everywhere(weight), row, sums[0]);
        }
        self.plus(self.plus(sums[0], sums[1]), self.plus(sums[2], sums[3]))
    }
}

impl<S: Simd> Sixteen for S {}

/// A bit for each lane of a mask.
#[inline(always)]
fn mask_bits<S: Simd>(mask: S::m32s) -> u16 {
    let bytes = bytemuck::bytes_of(&mask);
    // The compiler does not find this one instruction by itself.
    #[cfg(target_arch = "x86_64")]
    if let (Ok(lanes), Some(avx)) =
        (bytemuck::try_pod_read_unaligned(bytes), pulp::core_arch::x86::Avx::try_new())
    {
        return avx._mm256_movemask_ps(lanes) as u16;
    }
    match bytes {
        // AVX-512's masks are bits already.
        &[low, high] => u16::from_le_bytes([low, high]),
        _ => {
            let lanes = bytes.chunks_exact(bytes.len() / S::F32_LANES).enumerate();
            lanes.fold(0, |bits, (lane, bytes)| bits | u16::from(bytes[0] & 1) << lane)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn every_instruction_set_equals_the_definition() {
        let tall: Vec<Lanes> =
            (0..7).map(|row| std::array::from_fn(|lane| (row * lane % 5) as f32 - 2.0)).collect();
        let weights = [3.0, -1.0, 2.0, 5.0, 1.0, -4.0];
        let expected: Lanes =
            std::array::from_fn(|lane| (0..6).map(|row| weights[row] * tall[row][lane]).sum());
        on_every_arch(|| {
            with_sixteen!(|simd| {
                assert_eq!(simd.combine(&weights, &tall), expected);
                assert_eq!((simd.least(tall[1]), simd.total(tall[1])), (-2.0, -2.0));
                assert_eq!(simd.if_less(tall[1], tall[2], tall[1], tall[2]), simd.lesser(tall[1], tall[2]));
                let set = (0..LANES).filter(|&lane| tall[1][lane] <= tall[2][lane]);
                assert_eq!(simd.at_most(tall[1], tall[2]), set.map(|lane| 1 << lane).sum::<u16>());
            })
        });
    }
}
