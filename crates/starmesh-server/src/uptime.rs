//! A clock that runs only while the server does, and goes on from where it stopped. Silence is measured on it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use crate::store::records::Moment;
use crate::threads::lock;

pub(crate) const TICK: Duration = Duration::from_millis(500);
/// The clock runs no further past a tick, so a server that was frozen has not been listening either.
const LONGEST_TICK: Duration = Duration::from_secs(1);

pub(crate) struct Uptime {
    path: PathBuf,
    /// The reading at the last tick, and when that was.
    ticked: Mutex<(f64, Instant)>,
}

impl Uptime {
    /// Its file is not synced, so it is also told the `latest` reading that any stream has.
    pub(crate) fn resume(store: &Path, latest: f64) -> Self {
        let path = store.join("uptime");
        let saved = fs::read_to_string(&path).ok().and_then(|text| text.trim().parse::<u64>().ok());
        let reading = latest.max(saved.unwrap_or(0) as f64 / 1e3);
        Self { path, ticked: (reading, Instant::now()).into() }
    }

    pub(crate) fn now(&self) -> Moment {
        let unix = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64 / 1e3;
        Moment { uptime: read(*lock(&self.ticked)), unix }
    }

    pub(crate) fn tick(&self) {
        let mut ticked = lock(&self.ticked);
        *ticked = (read(*ticked), Instant::now());
    }

    /// Saves the most that it can read before the next tick, so that it never goes back after a crash.
    pub(crate) fn save(&self) {
        let milliseconds = ((lock(&self.ticked).0 + LONGEST_TICK.as_secs_f64()) * 1e3) as u64;
        let file = File::options().write(true).create(true).truncate(false).open(&self.path);
        _ = file.and_then(|mut file| file.write_all(format!("{milliseconds:20}\n").as_bytes()));
    }
}

fn read((reading, at): (f64, Instant)) -> f64 {
    reading + at.elapsed().min(LONGEST_TICK).as_secs_f64()
}
