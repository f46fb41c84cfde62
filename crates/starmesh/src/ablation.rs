//! Leaves parts of the engine for recordings out, to measure what each gives.

/// Whether a part is in use. With the cargo feature `tuning`, the variable `STARMESH_WITHOUT` lists
/// those that are not, as in `trees,order`. Otherwise all are.
#[inline(always)]
pub(crate) fn uses(part: &str) -> bool {
    !cfg!(feature = "tuning")
        || std::env::var("STARMESH_WITHOUT").map_or(true, |parts| parts.split(',').all(|other| other != part))
}
