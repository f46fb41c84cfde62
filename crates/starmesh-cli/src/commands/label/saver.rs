//! Keeps the state no further on than what has been written.
//!
//! The models learn a batch before its answers go out, so they are ahead whenever the output fails or stalls.
//! The saver therefore holds a recent snapshot and the batches written since, from which it can make the
//! state of the last whole batch at any time, on any thread.

use std::fs::File;
use std::time::{Duration, Instant};

use starmesh_driver::{Models, StateFile};
use starmesh_io::{Batch, Checkpoint};

use super::learning::Learning;
use super::snapshot::Snapshot;
use crate::failure::{Failure, Result};
use crate::state;

/// The name under which a snapshot keeps how much of the file of events its rows have made.
const EVENT_BYTES: &str = "event bytes";
/// A new snapshot is due when the batches since the last one have this many bytes, and a quarter of its own.
const TRAIL_BYTES: usize = 2 << 20;
/// It is also due when they would take this long to learn again, and many times longer than it took.
const TRAIL_TIME: Duration = Duration::from_millis(500);
const TIMES_LONGER: u32 = 20;
/// About what a row of a batch takes besides its values.
const ROW_BYTES: usize = 128;

/// How far the input had been read, and the events written.
pub(super) struct Progress {
    pub checkpoint: Checkpoint,
    pub labels_are_ranges: bool,
    pub event_bytes: Option<u64>,
}

pub(super) struct Saver {
    file: StateFile,
    event_file: Option<File>,
    save_every: Duration,
    saved_at: Instant,
    is_saved: bool,
    snapshot: Snapshot,
    snapshot_time: Duration,
    /// The batches since the snapshot, each with whether its labels are ranges.
    trail: Vec<(Batch, bool)>,
    trail_bytes: usize,
    trail_time: Duration,
    progress: Option<Progress>,
    /// Emptied batches, whose memory the reader can use again.
    spare: Vec<Batch>,
}

/// How much of the file of events the rows of these models have made.
pub(super) fn event_bytes(models: &Models) -> Option<u64> {
    Some(u64::from_le_bytes(models.template().attachment(EVENT_BYTES)?.try_into().ok()?))
}

impl Saver {
    /// It has nothing to save until it is [settled](Self::settle).
    pub(super) fn new(file: StateFile, event_file: Option<File>, save_every: Duration) -> Self {
        Self {
            file,
            event_file,
            save_every,
            saved_at: Instant::now(),
            is_saved: true,
            snapshot: Snapshot::Held(Vec::new()),
            snapshot_time: Duration::ZERO,
            trail: Vec::new(),
            trail_bytes: 0,
            trail_time: Duration::ZERO,
            progress: None,
            spare: Vec::new(),
        }
    }

    /// Takes a batch whose answers and events are all written, and which took `time` to learn.
    pub(super) fn follow(
        &mut self,
        batch: &mut Batch,
        time: Duration,
        learning: &mut Learning,
        progress: Progress,
    ) {
        self.is_saved = false;
        self.trail_bytes += size_of_val(batch.values()) + batch.len() * ROW_BYTES + size_of::<Batch>();
        self.trail_time += time;
        if self.trail_bytes > TRAIL_BYTES.max(self.snapshot.len() / 4)
            || self.trail_time > TRAIL_TIME.max(TIMES_LONGER * self.snapshot_time)
        {
            self.settle(learning, &progress);
        } else {
            let batch = std::mem::replace(batch, self.spare.pop().unwrap_or_default());
            self.trail.push((batch, progress.labels_are_ranges));
            self.progress = Some(progress);
        }
    }

    /// Takes a snapshot of models that are not ahead of the output.
    pub(super) fn settle(&mut self, learning: &mut Learning, progress: &Progress) {
        let start = Instant::now();
        if let Some(bytes) = progress.event_bytes {
            learning.models.attach(EVENT_BYTES, bytes.to_le_bytes().into());
        }
        self.snapshot.renew(learning.ready_to_save(&progress.checkpoint), &self.file);
        self.spare = self.trail.drain(..).map(|(batch, _)| batch).collect();
        (self.trail_bytes, self.trail_time, self.progress) = (0, Duration::ZERO, None);
        self.snapshot_time = start.elapsed();
    }

    /// Whether there are unsaved rows, and their save has been due for `lateness`.
    pub(super) fn is_due(&self, lateness: Duration) -> bool {
        !self.is_saved && self.saved_at.elapsed() >= self.save_every.saturating_add(lateness)
    }

    /// Saves the state of the last batch that was written, unless the file has it.
    pub(super) fn rescue(&mut self) -> Result {
        if let Some(progress) = self.progress.as_ref() {
            let bytes = self.snapshot.bytes().map_err(|error| state::unsaved(self.file.path(), &error));
            let models = Models::from_bytes(&bytes?)?;
            let mut learning = Learning::new(models, &progress.checkpoint, true)?;
            for (batch, labels_are_ranges) in &self.trail {
                // A refused row ended the run the first time too.
                let (answered, _) = learning.learn(batch, *labels_are_ranges);
                learning.follow_events(batch, &answered, &mut |_| Ok(()))?;
            }
            self.progress.take().inspect(|progress| self.settle(&mut learning, progress));
        }
        if self.is_saved { Ok(()) } else { self.save() }
    }

    /// Saves the latest snapshot.
    pub(super) fn save(&mut self) -> Result {
        self.saved_at = Instant::now();
        let synced = self.event_file.as_ref().map_or(Ok(()), File::sync_data);
        synced.map_err(|error| Failure::Data(format!("cannot write the events: {error}")))?;
        self.snapshot.save(&self.file).map_err(|error| state::unsaved(self.file.path(), &error))?;
        (self.saved_at, self.is_saved) = (Instant::now(), true);
        Ok(())
    }
}
