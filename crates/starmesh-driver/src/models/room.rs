//! Refuses new keys while there is still memory to say so, and to save.

use std::fs;

use starmesh::{Error, Fleet, Result};

/// Memory is looked at each time that the keys pass a multiple of this.
const STEP: usize = 1024;
/// More than a model takes for its first rows.
const NEW_KEY_BYTES: usize = 16 << 10;
/// What a young key adds to a snapshot while it is being written.
const SAVED_KEY_BYTES: usize = 3 << 10;

pub(super) fn check(fleet: &Fleet, keys: &[&str]) -> Result<()> {
    let known = fleet.iter().len();
    if known % STEP + keys.len() < STEP {
        return Ok(());
    }
    let mut new: Vec<_> = keys.iter().filter(|key| fleet.get(key).is_none()).collect();
    new.sort_unstable();
    new.dedup();
    if known % STEP + new.len() < STEP || is_free(new.len() * NEW_KEY_BYTES + known * SAVED_KEY_BYTES) {
        return Ok(());
    }
    Err(Error::TooLarge { what: "keys for the memory that is free", limit: known })
}

/// A reservation meets the process's limits. Linux grants one past the machine's or a container's, so those are read.
fn is_free(bytes: usize) -> bool {
    let number = |file: &str, label: &str| {
        let text = fs::read_to_string(file).ok()?;
        text.split_once(label)?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    let machine = number("/proc/meminfo", "MemAvailable:").map(|kib| kib << 10);
    let container = number("/sys/fs/cgroup/memory.max", "")
        .zip(number("/sys/fs/cgroup/memory.stat", "anon "))
        .map(|(limit, used)| limit.saturating_sub(used));
    let mut reservation = Vec::<u8>::new();
    let is_granted = reservation.try_reserve_exact(bytes).is_ok();
    // The compiler may drop an allocation that nothing uses.
    std::hint::black_box(&reservation);
    is_granted && machine.into_iter().chain(container).all(|free| free >= bytes as u64)
}
