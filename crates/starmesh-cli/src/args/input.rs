//! What to read, and how.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use starmesh_driver::{Keys, Origin, Plan, Settings};
use starmesh_io::{
    BadRows, DateOrder, Decimal, Format, ImageSize, Input, Missing, Options, Separator, Source, StudyFiles,
};

use crate::failure::{Failure, Result};

const COLUMNS: &str = "Columns (by name, or by number from 1)";
const MARKS: &str = "Ranges, keys and gaps";
const PICTURES: &str = "Images and video";
const READING: &str = "Reading";

#[derive(clap::Args)]
pub(crate) struct InputArgs {
    /// Files that form one stream, in order, such as tables, recordings, videos or a folder of images [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The column of classes [default: label]
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    pub label_column: Option<String>,

    /// A value that means "no class", besides empty, ?, NA, NaN and null; may be repeated
    #[arg(long, alias = "unlabeled", value_name = "VALUE", allow_negative_numbers = true, help_heading = COLUMNS)]
    pub unlabelled: Vec<String>,

    /// Take the labels from this table of rows, ids, file names or start,end ranges, or for a study from a folder of such
    #[arg(long, value_name = "FILE", help_heading = COLUMNS)]
    pub labels: Option<PathBuf>,

    /// Use only these columns, or WFDB leads, as features; 2-5 is a range
    #[arg(long, alias = "leads", value_name = "A,B", value_delimiter = ',', help_heading = COLUMNS)]
    pub features: Vec<String>,

    /// Pass these columns through instead of using them as features
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = COLUMNS)]
    pub ignore: Vec<String>,

    /// Keep an independent model for each value of this column
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    pub key: Option<String>,

    /// The column of times [default: the first that is named or looks like one]
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    pub time_column: Option<String>,

    /// Rows a second [default: as the file states, or as its times show]
    #[arg(long, value_name = "HZ", value_parser = finite, help_heading = COLUMNS)]
    pub rate: Option<f64>,

    /// The time of the first row, for rows that have a rate and no times
    #[arg(long, value_name = "TIME", help_heading = COLUMNS)]
    pub start: Option<String>,

    /// Turn a long table wide, with a column for each value of this one; none leaves it [default: by content]
    #[arg(long, value_name = "NAME", help_heading = COLUMNS)]
    pub series: Option<String>,

    /// Take only this tier, subject or behaviour, where --labels has several that can happen at once
    #[arg(long, alias = "tier", value_name = "NAME", requires = "labels", help_heading = MARKS)]
    pub track: Option<String>,

    /// How long each class lasts, such as 30s, where --labels has one for each epoch [default: the usual length that spans the data]
    #[arg(long, value_name = "LENGTH", value_parser = length, requires = "labels", help_heading = MARKS)]
    pub epoch: Option<f64>,

    /// Add this to each time in --labels: seconds, or a length such as -1h or 250ms
    #[arg(long, value_name = "TIME", value_parser = offset, allow_hyphen_values = true, requires = "labels", help_heading = MARKS)]
    pub label_offset: Option<f64>,

    /// The zone of times that name none, such as Europe/Berlin or +01:00, where --labels and the data differ in that
    #[arg(long, alias = "timezone", value_name = "ZONE", allow_hyphen_values = true, help_heading = MARKS)]
    pub time_zone: Option<String>,

    /// Take consecutive rows with one label as a marked range, as those of a --labels file of ranges are
    #[arg(long, help_heading = MARKS)]
    pub ranges: bool,

    /// The class of most unmarked rows, so that only events need marks; its stretches are not events
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true, help_heading = MARKS)]
    pub background: Option<String>,

    /// The rows that were looked at, by number or time, where what is unmarked is surely --background; either end may be left out
    #[arg(long, value_name = "START..END", requires = "background", help_heading = MARKS)]
    pub reviewed: Option<String>,

    /// Take each file's key from its name: what this regular expression matches, or .+ for all of it
    #[arg(long, value_name = "PATTERN", conflicts_with = "key", help_heading = MARKS)]
    pub key_from_name: Option<String>,

    /// Let the labels of each key teach all keys; windows and unlabelled rows stay apart
    #[arg(long, help_heading = MARKS)]
    pub share_labels: bool,

    /// No window or event spans a longer step in time, in seconds or the column's unit [default: with a
    /// window, ten usual steps]
    #[arg(long, value_name = "TIME", value_parser = positive, help_heading = MARKS)]
    pub max_gap: Option<f64>,

    /// Read a WFDB record as one row for each annotated beat
    #[arg(long, help_heading = READING)]
    pub beats: bool,

    /// stop, or skip: give a bad row an empty answer, and count it
    #[arg(long, value_name = "ACTION", default_value_t, help_heading = READING)]
    pub on_bad_row: BadRows,

    /// mask: a missing value is left out; last: it takes its column's last one; error: its row is bad
    /// [default: mask with --window auto, or else last]
    #[arg(long, value_name = "ACTION", help_heading = READING)]
    pub missing: Option<Missing>,

    /// A value that means "no reading"; may be repeated [default: the usual codes, such as -9999]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = READING)]
    pub missing_value: Vec<String>,

    /// Read a file that lists its newest row first from its end; the answers come oldest first
    #[arg(long, help_heading = READING)]
    pub newest_first: bool,

    /// Go on when JSON rows on a pipe gain keys, or have numbers where they began with null
    #[arg(long, help_heading = READING)]
    pub open_keys: bool,

    /// The format, by its usual extension, such as csv, jsonl, wav or xlsx; or wfdb, images or video [default: by name and content]
    #[arg(long, value_name = "FORMAT", help_heading = READING)]
    pub input_format: Option<Format>,

    /// The sheet, variable or dataset that holds the rows, in a file that has several
    #[arg(long, aliases = ["sheet", "variable", "dataset"], value_name = "NAME", help_heading = READING)]
    pub table: Option<String>,

    /// comma, semicolon, tab, bar or spaces [default: by content]
    #[arg(long, alias = "delimiter", value_name = "NAME", help_heading = READING)]
    pub separator: Option<Separator>,

    /// point or comma [default: by content]
    #[arg(long, value_name = "MARK", help_heading = READING)]
    pub decimal: Option<Decimal>,

    /// The line of the header, from 1, or 0 if there is none [default: by content]
    #[arg(long, value_name = "N", help_heading = READING)]
    pub header_line: Option<u64>,

    /// Skip the line under the header, which holds units
    #[arg(long, help_heading = READING)]
    pub units_row: bool,

    /// dmy, mdy or ymd: how to read dates such as 01/02/24 [default: the only order that fits]
    #[arg(long, value_name = "ORDER", help_heading = READING)]
    pub date_order: Option<DateOrder>,

    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub encoding: Option<String>,

    /// The extension of a WFDB record's annotation file [default: atr]
    #[arg(long, value_name = "EXT", help_heading = READING)]
    pub annotator: Option<String>,

    /// Turn each picture into a pretrained network's embedding: resnet18 (fast), dinov2-small (accurate), a
    /// repository on the Hugging Face hub, or a folder. It is downloaded once
    #[arg(long, value_name = "MODEL", help_heading = PICTURES)]
    pub embed: Option<String>,

    /// With --embed: keep each feature's greatest value over the whole picture, for small things in a scene
    #[arg(long, help_heading = PICTURES)]
    pub patches: bool,

    /// Read at most this many frames of each second of a video [default: all]
    #[arg(long, value_name = "N", value_parser = finite, help_heading = PICTURES)]
    pub fps: Option<f64>,

    /// Read a camera, such as /dev/video0, or a stream of video, such as rtsp://host/live
    #[arg(long, value_name = "SOURCE", conflicts_with = "files", help_heading = PICTURES)]
    pub camera: Option<String>,

    #[arg(long, value_name = "WxH", help_heading = PICTURES)]
    #[arg(help = format!("Without --embed, scale pictures to this size [default: {}]", ImageSize::default()))]
    pub image_size: Option<ImageSize>,

    // The command's own flags of these names, which bear on reading too.
    #[arg(skip)]
    pub threads: Option<NonZeroUsize>,
    #[arg(skip)]
    pub quiet: bool,
    /// Whether the rows go into a state.
    #[arg(skip)]
    pub are_kept: bool,
    /// Whether the command answers in each of several tracks.
    #[arg(skip)]
    pub takes_tracks: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| number > 0.0).ok_or("expected a number above 0, or inf")
}

fn finite(text: &str) -> Result<f64, &'static str> {
    positive(text).ok().filter(|number| number.is_finite()).ok_or("expected a number above 0")
}

fn offset(text: &str) -> Result<f64, &'static str> {
    starmesh_io::seconds_in(text).ok_or("expected seconds, or a length such as -1h or 250ms")
}

fn length(text: &str) -> Result<f64, &'static str> {
    starmesh_io::seconds_in(text)
        .filter(|&seconds| seconds > 0.0)
        .ok_or("expected seconds, or a length such as 30s")
}

impl InputArgs {
    pub(crate) fn options(&self, windowed: bool) -> Options {
        let mut options = Options::default();
        options.windowed = windowed;
        options.ranges = self.ranges;
        options.background = self.background.clone();
        options.reviewed = self.reviewed.clone();
        options.key_from_name = self.key_from_name.clone();
        options.max_gap = self.max_gap;
        options.beats = self.beats;
        options.label_column = self.label_column.clone();
        options.unlabelled = self.unlabelled.clone();
        options.labels = self.labels.clone();
        options.features = self.features.clone();
        options.ignore = self.ignore.clone();
        options.key = self.key.clone();
        options.time_column = self.time_column.clone();
        options.rate = self.rate;
        options.start = self.start.clone();
        options.series = self.series.clone();
        (options.track, options.epoch) = (self.track.clone(), self.epoch);
        options.all_tracks = self.takes_tracks;
        options.label_offset = self.label_offset;
        options.time_zone = self.time_zone.clone();
        options.missing_values = self.missing_value.clone();
        options.newest_first = self.newest_first;
        (options.open_keys, options.late_numbers) = (self.open_keys, self.open_keys || self.are_kept);
        options.refuses_repeats = self.are_kept;
        options.bad_rows = self.on_bad_row;
        options.missing = self.missing.unwrap_or_default();
        options.format = self.input_format;
        options.table = self.table.clone();
        options.separator = self.separator;
        options.decimal = self.decimal;
        options.header_line = self.header_line;
        options.units_row = self.units_row;
        options.date_order = self.date_order;
        options.encoding = self.encoding.clone();
        options.annotator = self.annotator.clone();
        options.image_size = self.image_size;
        (options.embed, options.patches, options.fps) = (self.embed.clone(), self.patches, self.fps);
        (options.threads, options.quiet) = (self.threads, self.quiet);
        options
    }

    pub(crate) fn inputs(&self) -> Result<Vec<Input>> {
        if let Some(camera) = &self.camera {
            return Ok(vec![Input::camera(camera)]);
        }
        match &self.files[..] {
            [] if std::io::stdin().is_terminal() => {
                Err(Failure::Usage("name a file, or pipe rows in; - reads what you type".to_owned()))
            }
            [] => Ok(vec![Input::path("-")]),
            files => Ok(files.iter().map(Input::path).collect()),
        }
    }

    /// The study that the files are, if they are one. Files that were given keys of their own, and keep their
    /// labels to themselves, are not.
    pub(crate) fn find_study(&self) -> Result<Option<StudyFiles>> {
        if self.key_from_name.is_some() && !self.share_labels && !self.paths().any(Path::is_dir) {
            return Ok(None);
        }
        Ok(StudyFiles::find(&self.files, &self.options(true), &starmesh_driver::is_result)?)
    }

    /// For a study that is labelled with these settings.
    pub(crate) fn plan(&self, settings: &Settings) -> Plan {
        let threads =
            self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let (reading, settings) = (self.options(true), settings.clone());
        Plan { reading, missing: self.missing, settings, threads, ..Plan::default() }
    }

    /// What `source` has read, which goes by the name of its first file.
    pub(crate) fn origin(&self, source: &Source) -> Origin {
        let only = self.files.first().filter(|path| self.files.len() == 1 && path.is_file());
        let key = self
            .files
            .first()
            .filter(|&path| path != "-")
            .map_or("input".into(), |path| starmesh_io::key_of(path));
        Origin::new(&key, only.map(PathBuf::as_path), source.stream())
    }

    /// Has `source` mask missing values, unless the user said otherwise, if all that take its rows can.
    pub(crate) fn choose_missing(&self, source: &mut Source, can_mask: bool) -> Result {
        match (self.missing, can_mask) {
            (None, true) => source.stream_mut().set_missing(Missing::Mask),
            (Some(Missing::Mask), false) if source.width() > 0 => {
                return Err(Failure::Usage("--missing mask needs --window auto".to_owned()));
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn background(&self) -> Option<&str> {
        self.background.as_deref().map(str::trim)
    }

    pub(crate) fn check_background<'a>(&self, marked: impl Iterator<Item = &'a str>) -> Result {
        Ok(starmesh_driver::check_background(&self.options(false), marked)?)
    }

    pub(crate) fn check_sharing(&self, source: &Source) -> Result {
        if self.share_labels && source.width() > 0 && source.checkpoint().key_column().is_none() {
            return Err(Failure::Usage("--share-labels needs --key or --key-from-name".to_owned()));
        }
        Ok(())
    }

    /// How the rows of `source` are divided among models. An input without rows may leave that open.
    pub(crate) fn keys(&self, source: &Source) -> Result<Option<Keys>> {
        let has_keys =
            self.key.is_some() || self.key_from_name.is_some() || source.checkpoint().key_column().is_some();
        Ok((has_keys || source.width() > 0).then(|| Keys::new(has_keys, self.share_labels)).transpose()?)
    }

    /// Every file that is read, and so must not be written.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.labels).map(PathBuf::as_path)
    }
}
