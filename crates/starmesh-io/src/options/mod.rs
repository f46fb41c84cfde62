//! What a user may say about the input. Whatever is left unsaid is found from the data.

mod choices;
mod format;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

pub(crate) use self::choices::choices;
pub use self::choices::{BadRows, DateOrder, Decimal, Missing, Separator};
pub use self::format::Format;
use crate::message::Message;
use crate::{Error, limits};

/// How to read the input.
///
/// A column is given by its name, in any letter case, or by its number from 1.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The format, in place of the one that the file's name or first line suggests.
    pub format: Option<Format>,
    /// The sheet, variable or dataset that holds the rows, in a file that has several.
    pub table: Option<String>,
    /// The encoding of text without a byte-order mark, by its WHATWG name. UTF-8 if unset.
    pub encoding: Option<String>,
    /// What separates the cells of a table.
    pub separator: Option<Separator>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The line that holds a table's header, from 1, or 0 if it has none.
    pub header_line: Option<u64>,
    /// Whether the line under a table's header holds units, and so is not a row.
    pub units_row: bool,
    /// How to read a date such as `01/02/2024`. If unset, it is read only if the first rows allow one order alone.
    pub date_order: Option<DateOrder>,
    /// The column of classes. `label` if unset.
    pub label_column: Option<String>,
    /// Further values that mean "unlabelled".
    pub unlabelled: Vec<String>,
    /// The only columns to use as features. `2-5` is a range of column numbers.
    pub features: Vec<String>,
    /// Columns to pass through instead of using them as features.
    pub ignore: Vec<String>,
    /// The column that says which independent stream a row belongs to.
    pub key: Option<String>,
    /// A regular expression that finds the key in each file's name, in place of a key column.
    pub key_from_name: Option<String>,
    /// The column of times.
    pub time_column: Option<String>,
    /// Rows a second, in place of what the file states or its times show.
    pub rate: Option<f64>,
    /// The time of the first row, for rows that have a rate and no times.
    pub start: Option<String>,
    /// Whether the rows run backwards in time, and are to be read from the last. They are then held in memory.
    pub newest_first: bool,
    /// The column that names the series of a long table, which is turned wide. `none` leaves any table as it is.
    pub series: Option<String>,
    /// The track of the `labels` to take, where they have several.
    pub track: Option<String>,
    /// Whether the caller takes every one of [`Stream::tracks`](crate::Stream::tracks). Otherwise several are refused.
    pub all_tracks: bool,
    /// The seconds that each class lasts, where the `labels` have one for each epoch.
    pub epoch: Option<f64>,
    /// Whether files are first read until it is clear that the `labels` fit them, so that a misfit is told before any row.
    pub tries_labels: bool,
    /// Seconds to add to each time of the `labels`.
    pub label_offset: Option<f64>,
    /// The zone of times that name none, where the `labels` and the data differ in that.
    pub time_zone: Option<String>,
    /// Values that mean "no reading", in place of the usual codes such as -9999.
    pub missing_values: Vec<String>,
    /// Whether a JSON row of a pipe may have keys that the first lacks. They are no features.
    pub open_keys: bool,
    /// Whether later runs may go on from this one, so that a column without any value waits for numbers, as on a pipe.
    pub late_numbers: bool,
    /// Whether the checkpoint remembers each file's rows, and a file that it has had is an error.
    pub refuses_repeats: bool,
    /// A file of labels that replace those in the data.
    pub labels: Option<PathBuf>,
    /// Whether consecutive rows with one label are a marked range, even without a file of ranges.
    pub ranges: bool,
    /// The class of most unlabelled rows. Those in the reviewed span are given it.
    pub background: Option<String>,
    /// That span, as `START..END` in rows or times. If unset, no row is in it.
    pub reviewed: Option<String>,
    /// Whether the rows will go through a window, so that gaps and new recordings count as breaks.
    pub windowed: bool,
    /// The longest step in time that is no gap. If unset, ten times the usual step.
    pub max_gap: Option<f64>,
    /// Whether a WFDB record gives a row for each annotated beat, not for each sample.
    pub beats: bool,
    /// What to do with a missing feature.
    pub missing: Missing,
    /// What to do with a row that cannot be used.
    pub bad_rows: BadRows,
    /// The extension of a WFDB record's annotation file. If unset, `atr` where there is one.
    pub annotator: Option<String>,
    /// The size that images are scaled to.
    pub image_size: Option<ImageSize>,
    /// The pretrained network that turns each picture into a row: `resnet18`, `dinov2-small`, a folder, or a
    /// repository on the Hugging Face hub, from which it is downloaded once. If unset, a row is raw pixels.
    pub embed: Option<String>,
    /// Whether the network's row is each feature's greatest value over the patches of the whole picture, and not its
    /// summary of the centre.
    pub patches: bool,
    /// The most frames of a video to read in each of its seconds.
    pub fps: Option<f64>,
    /// Whether each picture also gives the column `thumbnail`: a small JPEG, as a `data:` address.
    pub thumbnails: bool,
    /// The threads that decode and embed pictures. If unset, one a core.
    pub threads: Option<NonZeroUsize>,
    /// Whether rows without any label are of use, so that nothing is said of that.
    pub needs_no_labels: bool,
    /// Whether a download shows no progress bar.
    pub quiet: bool,
    /// Whether a label on every row is what the caller wants, and so deserves no warning.
    pub fully_labelled: bool,
    /// Whether a pipe is awaited for a few rows at the start, so that [`Stream::rate`](crate::Stream::rate) is known.
    pub needs_rate: bool,
    /// Whether the input is a stranger's, and so may not have files outside its own folder read.
    pub confined: bool,
}

impl Options {
    /// Sets an option from text, by its flag's name with underscores. An option that is a list gains an item.
    pub fn set(&mut self, name: &str, value: &str) -> crate::Result<()> {
        fn parsed<T: FromStr<Err: ToString>>(value: &str) -> Result<T, String> {
            value.parse().map_err(|error: T::Err| error.to_string())
        }
        let text = || Some(value.to_owned());
        let mut assign = || {
            match name {
                "input_format" => self.format = Some(parsed(value)?),
                "table" => self.table = text(),
                "encoding" => self.encoding = text(),
                "separator" => self.separator = Some(parsed(value)?),
                "decimal" => self.decimal = Some(parsed(value)?),
                "header_line" => self.header_line = Some(parsed(value)?),
                "units_row" => self.units_row = parsed(value)?,
                "date_order" => self.date_order = Some(parsed(value)?),
                "label_column" => self.label_column = text(),
                "unlabelled" => self.unlabelled.extend(text()),
                "features" => self.features.extend(text()),
                "ignore" => self.ignore.extend(text()),
                "key" => self.key = text(),
                "key_from_name" => self.key_from_name = text(),
                "time_column" => self.time_column = text(),
                "rate" => self.rate = Some(parsed(value)?),
                "start" => self.start = text(),
                "newest_first" => self.newest_first = parsed(value)?,
                "series" => self.series = text(),
                "labels" => self.labels = Some(value.into()),
                "track" => self.track = text(),
                "epoch" => {
                    let seconds = seconds_in(value).filter(|&seconds| seconds > 0.0);
                    self.epoch = Some(seconds.ok_or("expected seconds, or a length such as 30s")?);
                }
                "label_offset" => self.label_offset = Some(parsed(value)?),
                "time_zone" => self.time_zone = text(),
                "max_gap" => {
                    let gap = value.parse().ok().filter(|&gap| gap > 0.0);
                    self.max_gap = Some(gap.ok_or("expected a number above 0, or inf")?);
                }
                "background" => self.background = text(),
                "reviewed" => self.reviewed = text(),
                "beats" => self.beats = parsed(value)?,
                "annotator" => self.annotator = text(),
                "image_size" => self.image_size = Some(parsed(value)?),
                "embed" => self.embed = text(),
                "patches" => self.patches = parsed(value)?,
                "fps" => self.fps = Some(parsed(value)?),
                "missing" => self.missing = parsed(value)?,
                "missing_value" => self.missing_values.extend(text()),
                "on_bad_row" => self.bad_rows = parsed(value)?,
                _ => return Err("there is no such option for reading".to_owned()),
            }
            Ok(())
        };
        assign().map_err(|cause| Error::usage(Message::option(name).and(format!(": {cause}"))))
    }
}

/// A length as people type it: seconds, or a number and a unit such as `250ms` or `-1h`.
pub fn seconds_in(text: &str) -> Option<f64> {
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let units =
        [("", 1.0), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0)];
    let (_, seconds) = units.iter().find(|(name, _)| *name == unit)?;
    Some(number.trim().parse::<f64>().ok()? * seconds).filter(|seconds| seconds.is_finite())
}

/// A width and height in pixels, parsed from `64x48`, or from `64` for a square.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageSize {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Default for ImageSize {
    fn default() -> Self {
        Self { width: 64, height: 64 }
    }
}

impl FromStr for ImageSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let (Ok(width @ 1..), Ok(height @ 1..)) = (width.parse::<u32>(), height.parse::<u32>()) else {
            return Err("expected a width and a height, such as 64x48".to_owned());
        };
        let most = limits::FEATURES / 3;
        if u64::from(width) * u64::from(height) > most as u64 {
            return Err(format!("the limit is {most} pixels"));
        }
        Ok(Self { width, height })
    }
}

impl std::fmt::Display for ImageSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
