//! The service behind `starmesh serve`: named streams in a durable store, over HTTP and MQTT, and a page
//! for watching and labelling them.
//!
//! ```no_run
//! use starmesh_server::{Server, Settings};
//!
//! let server = Server::bind(Settings::new("127.0.0.1:7827".parse()?, "starmesh-data"))?;
//! server.run(|| false)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `http`, `mqtt` and `demo` borrow a `stream` from the `registry`, which commits it to the `store`.
mod attention;
mod demo;
mod feed;
mod http;
mod limits;
mod metrics;
mod mqtt;
mod queues;
mod recording;
mod refusal;
mod registry;
mod sketch;
mod store;
mod stream;
mod threads;
mod timeline;
mod uptime;
mod view;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use mqtt::Mqtt;
pub use recording::Start;
use recording::{Library, Original};
use registry::Registry;
use threads::blocking;
use tokio::sync::watch;
use tokio::task::JoinSet;

const SHORTEST_TOKEN: usize = 16;
/// How long requests under way have to finish, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);
/// How long the first request is kept waiting for the list of streams to be right.
const SURVEY: Duration = Duration::from_secs(3);
/// Streams that can work or wait for the disk at once.
const WORKERS: usize = 256;

/// Where a server listens and keeps its streams, and what else it does.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The address to listen on. Any but loopback needs a `token`.
    pub listen: SocketAddr,
    /// The store's folder, which is made if need be.
    pub data: PathBuf,
    /// The bearer token that requests must carry.
    pub token: Option<String>,
    /// How long a stream stays in memory after its last use.
    pub idle: Duration,
    /// A broker to take rows from.
    pub mqtt: Option<Mqtt>,
    /// Whether to play a made-up sensor into a stream.
    pub demo: bool,
}

impl Settings {
    /// The default of [`idle`](Self::idle).
    pub const IDLE: Duration = Duration::from_secs(300);

    /// HTTP alone, with no token.
    pub fn new(listen: SocketAddr, data: impl Into<PathBuf>) -> Self {
        Self { listen, data: data.into(), token: None, idle: Self::IDLE, mqtt: None, demo: false }
    }

    fn check(&self) -> Result<(), String> {
        let is_fit =
            |token: &str| token.len() >= SHORTEST_TOKEN && token.bytes().all(|b| b.is_ascii_graphic());
        match &self.token {
            None if !self.listen.ip().is_loopback() => Err(format!(
                "other machines could reach {}, so it needs a token; set STARMESH_TOKEN or give --token-file",
                self.listen
            )),
            Some(token) if !is_fit(token) => Err(format!(
                "a token has at least {SHORTEST_TOKEN} ASCII characters and no spaces; `openssl rand -hex 16` makes one"
            )),
            _ => self.mqtt.as_ref().map_or(Ok(()), Mqtt::check),
        }
    }
}

/// A server that has its address and its store, and is ready to [run](Self::run).
pub struct Server {
    settings: Settings,
    listener: TcpListener,
    registry: Arc<Registry>,
    library: Arc<Library>,
    broker: Option<mqtt::Link>,
}

impl Server {
    /// Takes the address and opens the store. Settings that cannot work are [`io::ErrorKind::InvalidInput`].
    pub fn bind(mut settings: Settings) -> io::Result<Self> {
        settings.check().map_err(|message| io::Error::new(io::ErrorKind::InvalidInput, message))?;
        let listener = TcpListener::bind(settings.listen).map_err(|error| {
            io::Error::other(format!("cannot listen on {}: {error}; try another --listen", settings.listen))
        })?;
        listener.set_nonblocking(true)?;
        settings.listen = listener.local_addr()?;
        let failed = |error| {
            io::Error::other(format!("cannot open the store in {}: {error}", settings.data.display()))
        };
        let registry = Registry::open(&settings.data).map_err(failed)?;
        let library = Library::open(&settings.data).map_err(failed)?.into();
        let broker = settings.mqtt.take().map(|mqtt| mqtt::Link::new(mqtt, &settings.data)).transpose()?;
        Ok(Self { settings, listener, registry: registry.into(), library, broker })
    }

    /// The address, with the port that the system chose if the settings gave 0.
    pub fn address(&self) -> SocketAddr {
        self.settings.listen
    }

    /// Stores a recording, unless the store has it already, and returns the address of its page.
    ///
    /// It has one file, or the several of a WFDB record.
    pub fn add_recording(&self, files: &[PathBuf], start: &Start) -> io::Result<String> {
        let recording = self.library.copy_in(files, None, start)?;
        match start.video {
            Some(video) => recording.attach_video(video),
            None => files.first().map_or(Ok(()), |file| recording.find_video(file)),
        }?;
        Ok(self.page_of("recording", &recording.document().name))
    }

    /// [`add_recording`](Self::add_recording) for a `table` that was made of a folder of images or a video.
    ///
    /// It takes the place of an earlier table of the same `original`, whose marks stay on their pictures.
    pub fn add_pictures(&self, table: &Path, original: &Path, start: &Start) -> io::Result<String> {
        let recording = self.library.copy_in(&[table.into()], Some(Original::at(original)?), start)?;
        recording.find_video(original)?;
        Ok(self.page_of("recording", &recording.document().name))
    }

    /// The same for a folder of recordings, which are read where they lie. There is no page if it is no such folder.
    pub fn add_study(&self, folder: &Path, start: &Start) -> io::Result<Option<String>> {
        Ok(self.library.add_study(folder, start)?.map(|name| self.page_of("study", &name)))
    }

    fn page_of(&self, kind: &str, name: &str) -> String {
        let name: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
        format!("http://{}/#{kind}/{}", self.address(), name.replace('+', "%20"))
    }

    /// Serves until `should_stop`, which is asked many times a second. Then it finishes the requests under way.
    pub fn run(self, should_stop: impl Fn() -> bool) -> io::Result<()> {
        self.run_until(&should_stop)
    }

    /// It is not generic, so that the runtime is compiled once, and here.
    fn run_until(self, should_stop: &dyn Fn() -> bool) -> io::Result<()> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().max_blocking_threads(WORKERS).enable_all().build()?;
        let registry = self.registry.clone();
        let deadline = runtime.block_on(self.serve(should_stop))?;
        runtime.shutdown_timeout(deadline.saturating_duration_since(Instant::now()));
        // This leaves nothing to replay, so the next release starts from exactly this state.
        registry.close();
        tracing::info!("stopped");
        Ok(())
    }

    /// Returns when the grace for work under way ends.
    async fn serve(self, should_stop: &dyn Fn() -> bool) -> io::Result<Instant> {
        let Self { settings, listener, registry, library, broker } = self;
        // Tasks are dropped at a stop, but the listeners finish what has come through them.
        let (mut tasks, mut listeners, (stop, mut stopped)) =
            (JoinSet::new(), JoinSet::new(), watch::channel(()));
        tasks.spawn(sweep(registry.clone(), library.clone(), settings.idle));
        tasks.spawn(tick(registry.clone()));
        let mut survey = JoinSet::new();
        survey.spawn(registry.clone().survey());
        _ = tokio::time::timeout(SURVEY, survey.join_next()).await;
        let bridge = broker.as_ref().map(mqtt::Link::health);
        if let Some(broker) = broker {
            listeners.spawn(broker.run(registry.clone(), stopped.clone()));
        }
        if settings.demo {
            tasks.spawn(demo::run(registry.clone()));
        }
        let listener = http::Connections(tokio::net::TcpListener::from_std(listener)?);
        let http = axum::serve(listener, http::router(registry.clone(), library, bridge, settings.token));
        listeners.spawn(async move {
            _ = http.with_graceful_shutdown(async move { _ = stopped.changed().await }).await
        });
        let (url, data) = (format!("http://{}/", settings.listen), settings.data.display().to_string());
        tracing::info!(url, data, streams = registry.slots().len(), "listening");

        while !should_stop() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        drop((stop, tasks, survey));
        registry.slots().iter().for_each(|slot| slot.feed.end("shutdown"));
        let deadline = Instant::now() + GRACE;
        _ = tokio::time::timeout(GRACE, async { while listeners.join_next().await.is_some() {} }).await;
        Ok(deadline)
    }
}

async fn sweep(registry: Arc<Registry>, library: Arc<Library>, idle: Duration) {
    loop {
        tokio::time::sleep((idle / 4).clamp(Duration::from_millis(100), Duration::from_secs(10))).await;
        let (registry, library) = (registry.clone(), library.clone());
        _ = blocking(move || Ok((registry.sweep(idle), library.sweep(idle)))).await;
    }
}

async fn tick(registry: Arc<Registry>) {
    loop {
        let registry = registry.clone();
        let tick = move || {
            registry.tick();
            Ok(())
        };
        _ = blocking(tick).await;
        tokio::time::sleep(uptime::TICK).await;
    }
}

/// Loads a journal. If it loads, it must do so again once compacted.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub fn reload_journal(path: &std::path::Path) {
    if let Ok(mut stream) = stream::Stream::load(path) {
        _ = (stream.describe(), stream.asked(), stream.summary(), stream.memory_used());
        stream.compact().expect("the disk has room");
        stream::Stream::load(path).expect("what was written can be read");
    }
    _ = store::Journal::remove(path);
}
