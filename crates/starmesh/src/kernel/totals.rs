//! The sums of the lanes of several vectors. For short points this costs more than the distance.

use pulp::Simd;

#[derive(Clone, Copy)]
pub(super) struct Reducer {
    #[cfg(target_arch = "x86_64")]
    sets: (Option<pulp::x86::V3>, Option<pulp::x86::V4>),
}

impl Reducer {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            sets: (pulp::x86::V3::try_new(), pulp::x86::V4::try_new()),
        }
    }

    /// Each vector's lanes are added in the same order, whatever `N` is.
    #[inline(always)]
    pub(super) fn totals<S: Simd, const N: usize>(self, simd: S, vectors: [S::f32s; N]) -> [f32; N] {
        let mut totals = [0.0; N];
        for first in (0..N).step_by(4) {
            let at = |n: usize| vectors[(first + n).min(N - 1)];
            let (four, len) = ([at(0), at(1), at(2), at(3)], 4.min(N - first));
            totals[first..][..len].copy_from_slice(&self.four(simd, four, len)[..len]);
        }
        totals
    }

    #[inline(always)]
    fn four<S: Simd>(self, simd: S, four: [S::f32s; 4], _wanted: usize) -> [f32; 4] {
        #[cfg(target_arch = "x86_64")]
        match (S::F32_LANES, self.sets, bytemuck::bytes_of(&four)) {
            (16, (_, Some(avx512)), bytes) => return four_of_16(avx512, bytemuck::pod_read_unaligned(bytes)),
            (8, (Some(avx2), _), bytes) if _wanted > 1 => {
                return four_of_8(avx2, bytemuck::pod_read_unaligned(bytes));
            }
            _ => {}
        }
        let [a, b, c, d] = four;
        [simd.reduce_sum_f32s(a), simd.reduce_sum_f32s(b), simd.reduce_sum_f32s(c), simd.reduce_sum_f32s(d)]
    }
}

/// Transposes as it adds, in the order of `reduce_sum_f32s` and with half its instructions.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn four_of_8(simd: pulp::x86::V3, [a, b, c, d]: [pulp::f32x8; 4]) -> [f32; 4] {
    use pulp::cast;

    let (avx, [a, b, c, d]) = (simd.avx, [cast(a), cast(b), cast(c), cast(d)]);
    let ac = avx._mm256_add_ps(avx._mm256_permute2f128_ps::<0x21>(a, c), avx._mm256_blend_ps::<0xf0>(a, c));
    let bd = avx._mm256_add_ps(avx._mm256_permute2f128_ps::<0x21>(b, d), avx._mm256_blend_ps::<0xf0>(b, d));
    let pairs =
        avx._mm256_add_ps(avx._mm256_shuffle_ps::<0x44>(ac, bd), avx._mm256_shuffle_ps::<0xee>(ac, bd));
    let [ab, cd] = cast(pairs);
    cast(simd.sse3._mm_hadd_ps(ab, cd))
}

/// Transposes as it adds: 13 instructions, where four separate sums take 32.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn four_of_16(simd: pulp::x86::V4, [a, b, c, d]: [pulp::f32x16; 4]) -> [f32; 4] {
    use pulp::cast;

    let (wide, [a, b, c, d]) = (simd.avx512f, [cast(a), cast(b), cast(c), cast(d)]);
    let ab = cast(wide._mm512_add_ps(wide._mm512_unpacklo_ps(a, b), wide._mm512_unpackhi_ps(a, b)));
    let cd = cast(wide._mm512_add_ps(wide._mm512_unpacklo_ps(c, d), wide._mm512_unpackhi_ps(c, d)));
    let abcd =
        wide._mm512_add_ps(cast(wide._mm512_unpacklo_pd(ab, cd)), cast(wide._mm512_unpackhi_pd(ab, cd)));
    let [low, high]: [pulp::f32x8; 2] = cast(abcd);
    let [low, high]: [pulp::f32x4; 2] = cast(simd.add_f32x8(low, high));
    cast(simd.add_f32x4(low, high))
}
