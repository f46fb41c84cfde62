//! All the streams: who may use one now, and which are in memory.
//!
//! A stream serves one caller at a time, on a blocking thread, and stays locked until what the caller
//! did is on disk. So nobody sees a change that a crash could undo, and streams never wait for each other.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use starmesh::Model;
use starmesh_io::SortFew;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::feed::Feed;
use crate::limits;
use crate::metrics::Metrics;
use crate::queues::Queues;
use crate::refusal::{Refusal, Result};
use crate::store::{Found, Journal, Store, is_damage};
use crate::stream::{InputOptions, Sketcher, Stream, Summary};
use crate::threads::{self, Erased, blocking, erase, lock, restore};
use crate::uptime::Uptime;

const CLOSERS: usize = 16;

type StreamWork = Box<dyn FnOnce(&mut Stream) -> Erased + Send>;
/// It is also given its turn at the processor, if it had to wait for one.
type SlotWork = Box<dyn FnOnce(&Registry, &Slot, &mut State, Option<OwnedSemaphorePermit>) -> Erased + Send>;

pub(crate) struct Registry {
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
    /// Held while a stream is created, so that no name is taken twice.
    store: Arc<tokio::sync::Mutex<Store>>,
    queues: Queues,
    /// The memory that the loaded streams use.
    loaded_bytes: AtomicUsize,
    pub metrics: Metrics,
    pub uptime: Uptime,
}

pub(crate) struct Slot {
    pub name: String,
    pub feed: Feed,
    path: PathBuf,
    state: Arc<tokio::sync::Mutex<State>>,
    queue: Arc<Semaphore>,
    /// What can be said without waiting for the stream. It has a presence while it is in memory.
    presence: Mutex<Option<Presence>>,
    report: Mutex<Report>,
}

enum State {
    OnDisk,
    Loaded(Box<Stream>),
    /// The journal names no stream of its own, for this reason.
    Nameless(String),
    Deleted,
}

struct Presence {
    used: Instant,
    bytes: usize,
}

#[derive(Default)]
struct Report {
    /// There is none until the stream has been loaded, if its file was missing or stale.
    summary: Option<Arc<Summary>>,
    /// Why it last failed to load, if that will not pass.
    damage: Option<String>,
}

impl Slot {
    fn new(name: String, path: PathBuf, state: State) -> Arc<Self> {
        let report = Mutex::new(match &state {
            State::Nameless(error) => Report { summary: None, damage: Some(error.clone()) },
            _ => Report { summary: Summary::read(&path).map(Arc::new), damage: None },
        });
        let state = Arc::new(tokio::sync::Mutex::new(state));
        let queue = Arc::new(Semaphore::new(limits::QUEUE));
        Arc::new(Self { name, path, state, queue, feed: Feed::default(), presence: Mutex::default(), report })
    }

    pub(crate) fn is_loaded(&self) -> bool {
        lock(&self.presence).is_some()
    }

    pub(crate) fn summary(&self) -> Arc<Summary> {
        lock(&self.report).summary.clone().unwrap_or_default()
    }

    pub(crate) fn damage(&self) -> Option<String> {
        lock(&self.report).damage.clone()
    }

    pub(crate) fn sketcher(&self, summary: &Summary) -> Option<Sketcher> {
        Sketcher::on_disk(&self.path, summary)
    }

    /// Takes the summary of its stream, whose changes are all on disk.
    fn post(&self, stream: &Stream) {
        let summary = stream.summary();
        summary.write(&self.path, stream.journal_bytes());
        *lock(&self.report) = Report { summary: Some(summary.into()), damage: None };
    }
}

impl Registry {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let (store, journals) = Store::open(folder)?;
        let (mut slots, metrics) = (BTreeMap::new(), Metrics::new().map_err(io::Error::other)?);
        for Found { path, name } in journals {
            match name {
                Ok(name) => _ = slots.insert(name.clone(), Slot::new(name, path, State::OnDisk)),
                // It goes by the name of its file, under which it can be seen and deleted.
                Err(error) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                    tracing::error!(stream = name, error, "out of service");
                    metrics.store_errors.inc();
                    slots
                        .entry(name.clone())
                        .or_insert_with(|| Slot::new(name, path, State::Nameless(error)));
                }
            }
        }
        let arrivals = slots.values().filter_map(|slot| Some(slot.summary().expectation?.last.uptime));
        let (store, uptime) = (Arc::new(store.into()), Uptime::resume(folder, arrivals.fold(0.0, f64::max)));
        Ok(Self {
            slots: slots.into(),
            store,
            queues: Queues::new(),
            loaded_bytes: 0.into(),
            metrics,
            uptime,
        })
    }

    /// Loads for a moment each stream whose summary is not known: after a crash, or from an earlier release.
    pub(crate) async fn survey(self: Arc<Self>) {
        let is_unknown = |slot: &Slot| matches!(*lock(&slot.report), Report { summary: None, damage: None });
        for slot in self.slots().into_iter().filter(|slot| is_unknown(slot)) {
            let look: SlotWork = Box::new(move |registry, slot, _, _| {
                if is_unknown(slot) {
                    registry.load(slot).map_err(|error| registry.store_failed(slot, error))?;
                }
                erase(Ok(()))
            });
            _ = self.hold(&slot.name, 0, look).await;
        }
    }

    pub(crate) fn tick(&self) {
        self.uptime.tick();
        if !lock(&self.slots).is_empty() {
            self.uptime.save();
        }
    }

    /// In order of name.
    pub(crate) fn slots(&self) -> Vec<Arc<Slot>> {
        lock(&self.slots).values().cloned().collect()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Arc<Slot>> {
        lock(&self.slots).get(name).cloned().ok_or_else(|| Refusal::no_stream(name))
    }

    /// Makes a stream of `model`, or gives the model back if the name is taken.
    pub(crate) async fn create(
        self: &Arc<Self>,
        name: &str,
        model: Model,
        input: InputOptions,
    ) -> Result<Option<Model>> {
        check_name(name)?;
        let (registry, name) = (self.clone(), name.to_owned());
        let mut store = self.store.clone().lock_owned().await;
        blocking(move || {
            if registry.find(&name).is_ok() {
                return Ok(Some(model));
            }
            if lock(&registry.slots).len() >= limits::STREAMS {
                let limit = limits::STREAMS;
                return Err(Refusal::conflict(format_args!(
                    "the limit is {limit} streams; delete one first"
                )));
            }
            let path = store.allot();
            Stream::create(path.clone(), name.clone(), model, input)?;
            tracing::info!(stream = name, "created");
            lock(&registry.slots).insert(name.clone(), Slot::new(name, path, State::OnDisk));
            Ok(None)
        })
        .await
    }

    pub(crate) async fn delete(self: &Arc<Self>, name: &str) -> Result {
        let delete: SlotWork = Box::new(|registry, slot, state, _| {
            Journal::remove(&slot.path)?;
            Stream::remove_derived(&slot.path);
            *state = State::Deleted;
            registry.note(slot, None);
            registry.metrics.forget(&slot.name);
            lock(&registry.slots).remove(&slot.name);
            slot.feed.end("deleted");
            tracing::info!(stream = slot.name, "deleted");
            erase(Ok(()))
        });
        self.hold(name, 0, delete).await.map(drop)
    }

    /// Runs `work` on a stream, and returns its result once its changes are durable.
    pub(crate) async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        name: &str,
        work: impl FnOnce(&mut Stream) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_rows(name, 0, work).await
    }

    /// [`Self::with`] for work on this many `bytes` of rows, which may have to wait its turn.
    pub(crate) async fn with_rows<T: Send + 'static>(
        self: &Arc<Self>,
        name: &str,
        bytes: usize,
        work: impl FnOnce(&mut Stream) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        restore(self.with_erased(name, bytes, Box::new(|stream| erase(work(stream)))).await)
    }

    async fn with_erased(self: &Arc<Self>, name: &str, bytes: usize, work: StreamWork) -> Erased {
        self.hold(
            name,
            bytes,
            Box::new(|registry, slot, state, turn| {
                if let State::Nameless(error) = state {
                    return Err(Refusal::internal(format_args!("{error}, and restart the server")));
                }
                let failed = |error| registry.store_failed(slot, error);
                // The stream goes back only if it matches the disk. After a failure or a panic it is read afresh.
                let mut stream = match std::mem::replace(state, State::OnDisk) {
                    State::Loaded(stream) => stream,
                    _ => registry.load(slot).map_err(failed)?,
                };
                stream.begin(slot.feed.is_followed(), registry.uptime.now());
                let outcome = work(&mut stream);
                // Waiting for the disk takes no core.
                drop(turn);
                let progress = stream.commit().inspect_err(|_| registry.note(slot, None)).map_err(failed)?;
                if !progress.news.is_empty() {
                    slot.feed.publish(progress.news.into());
                }
                registry.metrics.rows.with_label_values(&[&slot.name]).inc_by(progress.rows);
                registry.metrics.labels.with_label_values(&[&slot.name]).inc_by(progress.labels);
                let is_due = stream.is_due_to_compact();
                if is_due {
                    _ = stream.compact().map_err(failed);
                }
                if is_due || progress.has_changes {
                    slot.post(&stream);
                }
                registry.note(slot, Some(&mut stream));
                *state = State::Loaded(stream);
                if registry.is_over_budget() {
                    registry.sweep(Duration::MAX);
                }
                outcome
            }),
        )
        .await
    }

    /// Takes streams out of memory: those unused for `idle`, and the least recently used past the budget.
    pub(crate) fn sweep(&self, idle: Duration) {
        let used = |slot: Arc<Slot>| Some((lock(&slot.presence).as_ref()?.used, slot.clone()));
        let mut loaded: Vec<_> = self.slots().into_iter().filter_map(used).collect();
        loaded.sort_few_by_key(|&(used, _)| used);
        for (used, slot) in loaded {
            if used.elapsed() < idle && !self.is_over_budget() {
                break;
            }
            self.unload(&slot);
        }
    }

    /// Takes every idle stream out of memory, many at once, since each waits for the disk.
    pub(crate) fn close(&self) {
        let slots = Mutex::new(self.slots().into_iter());
        let unload_all = || std::iter::from_fn(|| lock(&slots).next()).for_each(|slot| self.unload(&slot));
        std::thread::scope(|scope| {
            (1..CLOSERS).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, unload_all));
            unload_all();
        });
    }

    fn unload(&self, slot: &Slot) {
        let Ok(mut state) = slot.state.try_lock() else { return };
        if let State::Loaded(stream) = &mut *state {
            _ = stream.compact().map_err(|error| self.store_failed(slot, error));
            slot.post(stream);
            *state = State::OnDisk;
        }
        self.note(slot, None);
    }

    async fn hold(self: &Arc<Self>, name: &str, bytes: usize, work: SlotWork) -> Erased {
        let (registry, slot) = (self.clone(), self.find(name)?);
        let place = slot.queue.clone().try_acquire_owned().map_err(|_| {
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests are waiting for this stream")
        })?;
        let mut state = slot.state.clone().lock_owned().await;
        if matches!(*state, State::Deleted) {
            return Err(Refusal::no_stream(name));
        }
        let turn = self.queues.turn(bytes).await;
        threads::spawn(Box::new(move || {
            let _place = place;
            work(&registry, &slot, &mut state, turn)
        }))
        .await
    }

    fn load(&self, slot: &Slot) -> io::Result<Box<Stream>> {
        let stream = Stream::load(&slot.path).inspect_err(|error| {
            lock(&slot.report).damage = is_damage(error).then(|| error.to_string());
        })?;
        slot.post(&stream);
        self.metrics.note_cut_bytes(&slot.name, stream.cut_bytes());
        Ok(stream.into())
    }

    /// Records that the slot's stream was just used, or is no longer in memory.
    fn note(&self, slot: &Slot, stream: Option<&mut Stream>) {
        let now = stream.map(|stream| Presence { used: Instant::now(), bytes: stream.memory_used() });
        self.loaded_bytes.fetch_add(now.as_ref().map_or(0, |now| now.bytes), Ordering::Relaxed);
        let before = std::mem::replace(&mut *lock(&slot.presence), now);
        self.loaded_bytes.fetch_sub(before.map_or(0, |before| before.bytes), Ordering::Relaxed);
    }

    fn is_over_budget(&self) -> bool {
        self.loaded_bytes.load(Ordering::Relaxed) > limits::LOADED_BYTES
    }

    fn store_failed(&self, slot: &Slot, error: io::Error) -> Refusal {
        tracing::error!(stream = slot.name, error = error.to_string(), "the store failed");
        self.metrics.store_errors.inc();
        error.into()
    }
}

fn check_name(name: &str) -> Result {
    // Browsers and proxies rewrite `.` and `..` in a URL, however they are escaped.
    if name.len() > limits::NAME_BYTES || matches!(name, "" | "." | "..") || name.contains(char::is_control) {
        return Err(Refusal::invalid(format_args!(
            "a stream's name has 1 to {} bytes and no control characters, and is not \".\" or \"..\"",
            limits::NAME_BYTES
        )));
    }
    Ok(())
}
