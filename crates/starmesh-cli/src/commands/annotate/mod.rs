//! `starmesh annotate`: opens recordings in the page.

mod pictures;

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use starmesh_server::{Server, Settings, Start};
use tracing_subscriber::filter::LevelFilter;

use self::pictures::PictureArgs;
use super::serve::{ADDRESS, DATA, address, failure};
use crate::failure::{Failure, Result};
use crate::signals::Signals;

const EXAMPLES: &str = "\
Examples:
  starmesh annotate walk.csv
      Mark each state once in the browser, and see the rest filled in. The same command later finds the marks again.
  starmesh annotate recordings/ --labels marks/ --background quiet
      A study, in which marks on one file teach all. It starts from marks that were made elsewhere.
  starmesh annotate photos --embed dinov2-small
      A folder of images as a grid. A video opens with a strip of its frames.

How a file is read is set in the page. Environment: STARMESH_TOKEN.";

/// Mark recordings in the browser, and see the rest of each labelled
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Annotate {
    /// Each file is copied into the store, unless it is there already. A folder of recordings is a study, and is read where it lies
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Start from the marks in this file, or for a study in this folder; a recording that has marks keeps its own
    #[arg(long, value_name = "FILE", requires = "files")]
    labels: Option<PathBuf>,

    /// Take only this tier, subject or behaviour, where --labels has several that can happen at once
    #[arg(long, value_name = "NAME", requires = "labels")]
    track: Option<String>,

    /// Show this video beside the one FILE [default: one of the same name, in the same folder]
    #[arg(long, value_name = "FILE", requires = "files")]
    video: Option<PathBuf>,

    /// The class of most rows that have no mark, so that only events need marking
    #[arg(long, value_name = "CLASS", requires = "files")]
    background: Option<String>,

    /// Rows a second, for files that have no times
    #[arg(long, value_name = "HZ", requires = "files")]
    rate: Option<f64>,

    #[command(flatten)]
    pictures: PictureArgs,

    /// The store's folder, which keeps the recordings and their marks
    #[arg(long, value_name = "FOLDER", default_value = DATA)]
    data: PathBuf,

    /// Where to listen; any address but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = ADDRESS, value_parser = address)]
    listen: SocketAddr,

    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

impl Annotate {
    pub(crate) fn run(self) -> Result {
        if self.labels.is_some() && self.files.len() > 1 {
            return Err(Failure::Usage(
                "--labels is for one FILE; load the others' marks in the page".into(),
            ));
        }
        if self.video.is_some() && !matches!(&self.files[..], [file] if !pictures::are_pictures(file)) {
            return Err(Failure::Usage(
                "--video is for one FILE of signals; for several, give each video its recording's name"
                    .into(),
            ));
        }
        if (self.pictures.embed.is_some() || self.pictures.fps.is_some())
            && !self.files.iter().any(|file| pictures::are_pictures(file))
        {
            return Err(Failure::Usage("--embed and --fps are for a folder of images or a video".into()));
        }
        let records =
            self.files.iter().map(|file| files_of(file).map_err(|error| Failure::in_file(file, error)));
        let records = records.collect::<Result<Vec<_>>>()?;
        let mut settings = Settings::new(self.listen, &self.data);
        settings.token = std::env::var("STARMESH_TOKEN").ok();
        // Damage in the store, and doubts about the labels, are told through the server's log.
        let log =
            tracing_subscriber::fmt().with_max_level(LevelFilter::WARN).with_target(false).without_time();
        _ = log.with_writer(io::stderr).log_internal_errors(false).try_init();
        let server = Server::bind(settings).map_err(failure)?;

        let (mut first, mut start) = (None, Start::default());
        (start.labels, start.track) = (self.labels.as_deref(), self.track.as_deref());
        (start.background, start.rate, start.video) =
            (self.background.as_deref(), self.rate, self.video.as_deref());
        let wants_pictures = self.pictures.embed.is_some();
        for (file, files) in self.files.iter().zip(records) {
            let study =
                (file.is_dir() && !wants_pictures).then(|| server.add_study(file, &start).transpose());
            let added = match study.flatten() {
                Some(added) => added,
                None if pictures::are_pictures(file) => {
                    server.add_pictures(&pictures::table(file, &self.pictures, &self.data)?, file, &start)
                }
                None => server.add_recording(&files, &start),
            };
            first.get_or_insert(added.map_err(|error| Failure::in_file(file, error))?);
        }
        let url = first.unwrap_or_else(|| format!("http://{}/", server.address()));
        let signals = Signals::catch()?;
        eprintln!("Open {url} in a browser. Marks are saved in {}. Ctrl-C stops.", self.data.display());
        if !self.no_browser && io::stderr().is_terminal() {
            _ = open::that_detached(&url);
        }
        server.run(|| signals.check().is_err()).map_err(failure)
    }
}

/// The file, or all those of the WFDB record that it names.
fn files_of(path: &Path) -> io::Result<Vec<PathBuf>> {
    let header = path.with_extension("hea");
    let is_part =
        path.extension().is_none_or(|extension| ["hea", "dat", "atr"].iter().any(|part| extension == *part));
    if is_part && header.is_file() {
        let header = std::path::absolute(header)?;
        let beside = header.with_file_name("").read_dir()?.map(|entry| Ok(entry?.path()));
        let mut files = beside.collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.file_stem() == header.file_stem() && file.is_file());
        files.sort();
        Ok(files)
    } else {
        path.metadata().map(|_| vec![path.to_owned()])
    }
}
