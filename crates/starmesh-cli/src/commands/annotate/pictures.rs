//! A folder of images or a video, as the table with thumbnails that the page takes.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use starmesh_io::{BadRows, Format, Input, Options, Source};

use crate::failure::{Failure, Result};
use crate::vectors;

/// The page takes rows of up to 4,096 values.
const PIXELS: &str = "32x32";
/// Links may form a loop.
const DEEPEST: usize = 8;
/// Goes up when tables come to hold more, so that those from before are made again.
const EDITION: u8 = 2;

#[derive(clap::Args)]
pub(super) struct PictureArgs {
    /// Turn a folder's images or a video's frames into this network's embeddings, as `starmesh embed` does
    #[arg(long, value_name = "MODEL", requires = "files")]
    pub embed: Option<String>,

    /// Read at most this many frames of each second of a video [default: all]
    #[arg(long, value_name = "N", requires = "files")]
    pub fps: Option<f64>,

    /// Keep each feature's greatest value over the whole picture, for small things in a scene
    #[arg(long, requires = "embed")]
    patches: bool,
}

pub(super) fn are_pictures(path: &Path) -> bool {
    path.is_dir()
        || path.extension().and_then(|extension| extension.to_str()?.parse().ok()) == Some(Format::Video)
}

/// The table, after a word on the pictures that it lacks.
pub(super) fn table(path: &Path, args: &PictureArgs, store: &Path) -> Result<PathBuf> {
    let table = cached(path, args, store)?;
    let source = Source::open(vec![Input::path(&table)], &Options::default(), None)?;
    source
        .stream()
        .skipped_pictures()
        .inspect(|notice| eprintln!("starmesh: {}", notice.cause(str::to_owned)));
    Ok(table)
}

/// The table is kept in the `store`, and made again only if it, the pictures or the options have changed.
fn cached(path: &Path, PictureArgs { embed, fps, patches }: &PictureArgs, store: &Path) -> Result<PathBuf> {
    let unread = |error| Failure::in_file(path, error);
    let whole = path.canonicalize().map_err(unread)?;
    let folder = store.join("pictures").join(digest(&whole));
    let mut name = whole.file_name().unwrap_or("pictures".as_ref()).to_owned();
    name.push(".parquet");
    let (table, stamp_file) = (folder.join(name), folder.join("stamp"));
    let contents = state_of(&whole, &store.canonicalize().map_err(unread)?, DEEPEST).map_err(unread)?;
    let stamp = || {
        checksum(&table).map(|sum| digest((EDITION, &contents, embed, patches, fps.map(f64::to_bits), sum)))
    };
    if fs::read_to_string(&stamp_file).is_ok_and(|earlier| stamp().is_ok_and(|stamp| stamp == earlier)) {
        return Ok(table);
    }

    let mut options = Options::default();
    (options.embed, options.patches, options.fps) = (embed.clone(), *patches, fps.filter(|_| !path.is_dir()));
    (options.thumbnails, options.bad_rows) = (true, BadRows::Skip);
    options.format = path.is_dir().then_some(Format::Images);
    options.image_size = PIXELS.parse().ok().filter(|_| embed.is_none());
    let unsaved = |error| Failure::in_file(&folder, error);
    fs::create_dir_all(&folder).and_then(|()| fs::write(&stamp_file, "")).map_err(unsaved)?;
    vectors::save(vec![Input::path(path)], options, &table, Format::Parquet, false)?;
    stamp().and_then(|stamp| fs::write(&stamp_file, stamp)).map_err(unsaved)?;
    if embed.is_none() {
        eprintln!(
            "starmesh: each picture is read as {PIXELS} pixels; for photographs, --embed resnet18 is far more accurate"
        );
    }
    Ok(table)
}

/// A digest of the names, sizes and times of the files at `path`. The store may lie among them.
fn state_of(path: &Path, store: &Path, depth: usize) -> io::Result<String> {
    // A broken link is the reader's to report.
    let Ok(details) = path.metadata() else { return Ok(digest(path)) };
    if !details.is_dir() {
        return Ok(digest((path, details.len(), details.modified().ok())));
    } else if depth == 0 || path == store {
        return Ok(String::new());
    }
    let inner = path.read_dir()?.map(|entry| state_of(&entry?.path(), store, depth - 1));
    let mut states = inner.collect::<io::Result<Vec<_>>>()?;
    states.sort();
    Ok(digest(states))
}

fn checksum(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), DefaultHasher::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.write(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hasher.finish())
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
