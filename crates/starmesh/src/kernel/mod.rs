//! The vector code. Instructions are chosen at run time: AVX-512, AVX2, NEON or plain.
//!
//! Every kernel does its arithmetic in an order fixed by the problem's shape, never by the size of
//! a batch or the number of threads, so that answers do not depend on either.

mod blocked;
mod buffer;
mod columns;
mod distance;
mod exp;
mod lanes;
mod one_to_many;
mod plain;
mod point_set;
mod short;
mod sixteen;
mod solve;
mod step;
mod totals;
mod triangle;

use std::cell::Cell;
use std::thread::LocalKey;

use aligned_vec::{AVec, ConstAlign};
pub(crate) use buffer::Buffer;
pub(crate) use columns::Columns;
pub(crate) use distance::Distances;
pub(crate) use exp::similarities;
pub(crate) use one_to_many::{one_to_many, one_to_some, products};
pub(crate) use plain::{dot, exp, ln, short_dot, squared_distance};
pub(crate) use point_set::PointSet;
use pulp::{Arch, Simd};
pub(crate) use sixteen::{LANES, Lanes, Sixteen, with_sixteen};
pub(crate) use triangle::{Eviction, Triangle};

/// The `f64`s in the widest vector. Rows of weights are padded to a multiple of this.
pub(crate) const F64_LANES: usize = 8;

/// A vector that starts on a cache line.
type Aligned<T> = AVec<T, ConstAlign<64>>;

fn aligned_zeros<T: Clone + Default>(len: usize) -> Aligned<T> {
    let mut zeros = Aligned::with_capacity(64, len);
    zeros.resize(len, T::default());
    zeros
}

/// The best instruction set of this processor.
#[inline]
pub(crate) fn arch() -> Arch {
    #[cfg(test)]
    if let Some(forced) = testing::FORCED.get() {
        return forced;
    }
    Arch::new()
}

/// Compiles a closure of plain loops, marked `#[inline(always)]`, for each instruction set.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    // The bound matters: any other kind of closure is called through a shim, which is not inlined.
    arch().dispatch(work)
}

/// Asks for the cache line at this address, which need not be valid, to be brought near.
#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

/// Zeroes subnormal weights, which some processors multiply a hundred times more slowly.
#[inline(always)]
fn flush<S: Simd>(simd: S, weights: S::f64s) -> S::f64s {
    let normal = simd.greater_than_or_equal_f64s(weights, simd.splat_f64s(f64::MIN_POSITIVE));
    // Where the mask is a vector, a selection may become a masked store, which is slow on AMD.
    match bytemuck::try_cast(normal) {
        Ok(mask) if S::F64_LANES > 1 => simd.and_f64s(mask, weights),
        _ => simd.select_f64s(normal, weights, simd.splat_f64s(0.0)),
    }
}

/// Lends this thread's scratch memory, so that ten thousand models need no more of it than one.
pub(crate) fn with_scratch<T: Default, R>(
    home: &'static LocalKey<Cell<Option<Box<T>>>>,
    work: impl FnOnce(&mut T) -> R,
) -> R {
    // Taken, not borrowed: a waiting rayon thread may come back here for another job.
    let mut scratch = home.take().unwrap_or_default();
    let result = work(&mut scratch);
    home.set(Some(scratch));
    result
}

/// Does every job, on at most `threads` threads.
pub(crate) fn spread<J: Send>(threads: usize, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
    if threads <= 1 {
        return jobs.for_each(work);
    }
    let (mut jobs, work): (Vec<J>, _) = (jobs.collect(), &work);
    let share = jobs.len().div_ceil(threads).max(1);
    // The caller takes a share: if it slept instead, short jobs would often wake onto one core.
    rayon::in_place_scope(|scope| {
        while jobs.len() > share {
            let theirs = jobs.split_off(jobs.len() - share);
            scope.spawn(move |_| theirs.into_iter().for_each(work));
        }
        jobs.into_iter().for_each(work);
    });
}

#[cfg(test)]
pub(crate) mod testing {
    use super::*;

    thread_local!(pub(super) static FORCED: Cell<Option<Arch>> = const { Cell::new(None) });

    /// Runs `work` once on each instruction set of this processor, the plain one first.
    pub(crate) fn on_every_arch<R>(mut work: impl FnMut() -> R) -> Vec<R> {
        let mut sets = vec![Arch::Scalar];
        #[cfg(target_arch = "x86_64")]
        sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
        sets.push(Arch::new());
        let run = |set| {
            FORCED.set(Some(set));
            work()
        };
        let results = sets.into_iter().map(run).collect();
        FORCED.set(None);
        results
    }
}
