//! Files from the Hugging Face hub, kept in the cache that its other clients use.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use hf_hub::{Cache, Repo};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};

use crate::Result;

/// How long the hub may take to connect, and to start its reply.
const PATIENCE: Duration = Duration::from_secs(60);
/// The hub redirects within itself when a repository has been renamed.
const REDIRECTS: usize = 5;

/// What to do about a file that is not in the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fetch {
    /// Fail.
    Never,
    /// Download it.
    Silently,
    /// Download it, with a progress bar if standard error is a terminal.
    WithBar,
}

pub(crate) struct Repository {
    name: String,
    cache: Cache,
    fetch: Fetch,
}

impl Repository {
    pub(crate) fn is_name(text: &str) -> bool {
        text.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name))
    }

    pub(crate) fn new(name: &str, fetch: Fetch) -> Result<Self> {
        let folder = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home()?.join("hub")));
        let folder = folder.ok_or("there is no home folder to keep models in; set HF_HOME")?;
        Ok(Self { name: name.to_owned(), cache: Cache::new(folder), fetch })
    }

    /// The path of a file in the cache. One that is there already is never checked for a newer version.
    pub(crate) fn get(&self, file: &str) -> Result<PathBuf> {
        if let Some(path) = self.cache.model(self.name.clone()).get(file) {
            return Ok(path);
        }
        let name = &self.name;
        let downloaded = match self.fetch {
            Fetch::Never => return Err(format!("{file} of {name} is not in the cache")),
            _ if is_set("HF_HUB_OFFLINE") => Err(io::Error::other("HF_HUB_OFFLINE is set")),
            _ => self.download(file),
        };
        downloaded.map_err(|error| {
            format!(
                "cannot download {file} of {name}: {error}. Without a network, copy model.safetensors and the .json \
                 files from https://huggingface.co/{name} into a folder, and give that folder as the model"
            )
        })
    }

    fn download(&self, file: &str) -> io::Result<PathBuf> {
        let folder = self.cache.path().join(Repo::model(self.name.clone()).folder_name());
        // A model's files must all be of one commit.
        let known = fs::read_to_string(folder.join("refs/main")).ok().filter(|commit| is_plain(commit));
        let (client, revision) = (Client::new(), known.as_deref().unwrap_or("main"));
        let path = format!("/{}/resolve/{revision}/{file}", self.name);
        let (commit, tag) = client.describe(&path)?;

        let (blobs, snapshot) = (folder.join("blobs"), folder.join("snapshots").join(&commit));
        [&blobs, &snapshot].into_iter().try_for_each(fs::create_dir_all)?;
        if !blobs.join(&tag).is_file() {
            // Under a name of its own until it is whole, so that runs may race or be killed.
            let mut partial = tempfile::Builder::new().make_in(&blobs, |path| fs::File::create_new(path))?;
            let body = client.get(&path)?;
            let bar = self.bar(file, body.content_length());
            copy_checked(bar.wrap_read(body.into_reader()), &mut partial, &tag)?;
            partial.as_file().sync_all()?;
            partial.persist(blobs.join(&tag))?;
        }
        let pointer = snapshot.join(file);
        link(&blobs, &tag, &pointer).or_else(|error| if pointer.is_file() { Ok(()) } else { Err(error) })?;
        if known.is_none() {
            self.cache.model(self.name.clone()).create_ref(&commit)?;
        }
        Ok(pointer)
    }

    fn bar(&self, file: &str, bytes: Option<u64>) -> ProgressBar {
        let is_shown = self.fetch == Fetch::WithBar && !is_set("HF_HUB_DISABLE_PROGRESS_BARS");
        let bar = bytes.filter(|_| is_shown).map_or_else(ProgressBar::hidden, ProgressBar::new);
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left");
        bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(format!("{} {file}", self.name))
            .with_finish(ProgressFinish::AndClear)
    }
}

struct Client {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

impl Client {
    fn new() -> Self {
        let roots = rustls_native_certs::load_native_certs().certs;
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and aws-lc takes minutes to build"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned())))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("starmesh/", env!("CARGO_PKG_VERSION")))
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE));
        let stored = || {
            let path = variable("HF_TOKEN_PATH").map(PathBuf::from).or_else(|| Some(home()?.join("token")));
            fs::read_to_string(path?).ok()
        };
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Self {
            agent: config.build().into(),
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            token: variable("HF_TOKEN").or_else(stored).filter(|token| !token.trim().is_empty()),
        }
    }

    /// The file's commit, and the tag of its contents.
    fn describe(&self, path: &str) -> io::Result<(String, String)> {
        let mut path = path.to_owned();
        for _ in 0..=REDIRECTS {
            let request = self.agent.head(format!("{}{path}", self.endpoint));
            let reply = self.call(request.config().max_redirects(0).build())?;
            let header = |name| reply.headers().get(name).and_then(|value| value.to_str().ok());
            let tag = header("x-linked-etag").or(header("etag"));
            let tag = tag.map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
            match (header("location"), header("x-repo-commit"), tag) {
                (Some(next), ..) if next.starts_with('/') => path = next.to_owned(),
                // Both become names of files.
                (_, Some(commit), Some(tag)) if is_plain(commit) && is_plain(tag) => {
                    return Ok((commit.to_owned(), tag.to_owned()));
                }
                _ => break,
            }
        }
        Err(io::Error::other("the reply is not that of a model hub"))
    }

    fn get(&self, path: &str) -> io::Result<Body> {
        self.call(self.agent.get(format!("{}{path}", self.endpoint))).map(Response::into_body)
    }

    fn call(&self, request: RequestBuilder<ureq::typestate::WithoutBody>) -> io::Result<Response<Body>> {
        let request = match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {}", token.trim())),
            None => request,
        };
        request.call().map_err(|error| match error {
            ureq::Error::StatusCode(status @ (401 | 403 | 404)) => io::Error::other(format!(
                "the hub has no such file, or keeps it private (status {status}); check the name, or set HF_TOKEN"
            )),
            other => other.into_io(),
        })
    }
}

/// The hub tags a large file with its SHA-256.
fn copy_checked(mut from: impl Read, to: &mut impl io::Write, tag: &str) -> io::Result<()> {
    let (mut digest, mut chunk) = (ring::digest::Context::new(&ring::digest::SHA256), vec![0; 1 << 16]);
    while let length @ 1.. = from.read(&mut chunk)? {
        digest.update(&chunk[..length]);
        to.write_all(&chunk[..length])?;
    }
    let sum: String = digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    if tag.len() == sum.len() && tag != sum {
        return Err(io::Error::other("it was damaged on the way; try again"));
    }
    Ok(())
}

#[cfg(unix)]
fn link(_blobs: &Path, tag: &str, pointer: &Path) -> io::Result<()> {
    _ = fs::remove_file(pointer);
    std::os::unix::fs::symlink(Path::new("../../blobs").join(tag), pointer)
}

#[cfg(not(unix))]
fn link(blobs: &Path, tag: &str, pointer: &Path) -> io::Result<()> {
    fs::rename(blobs.join(tag), pointer)
}

/// Whether the text is safe as one part of a path or an address.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}

fn home() -> Option<PathBuf> {
    let caches =
        || variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches()?.join("huggingface")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}
