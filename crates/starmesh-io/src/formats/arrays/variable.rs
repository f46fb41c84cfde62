//! A named array, whose values are read only if they are needed.

use super::Array;
use crate::{Error, Result, names};

const TIME_NAMES: [&str; 8] =
    ["times", "timestamps", "tvec", "timevec", "timevector", "timeaxis", "ts", "tt"];
const RATE_NAMES: &str = "fs sf sr srate sfreq fsample fsamp rate samplerate samplingrate samprate samplefreq sampfreq \
    samplingfreq samplefrequency samplingfrequency fps framerate";
const COLUMN_WORDS: &str = "channel channels chan chans ch column columns cols colnames varnames channames chanlabels \
    features signals sensors leads header headers names label labels";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    Numbers,
    Texts,
    /// It cannot be read, since it is this.
    Unread(String),
    /// The same, and it holds rows of its own, of which the file does not say how many.
    UnreadTable(String),
}

pub(crate) struct Variable<'a> {
    /// The groups or structs that it lies in, and then its name.
    pub path: Vec<String>,
    /// Without the axes of length 1.
    pub shape: Vec<usize>,
    pub kind: Kind,
    /// It only describes what it is attached to.
    pub is_attribute: bool,
    load: Box<dyn Fn() -> Result<Array> + 'a>,
}

impl<'a> Variable<'a> {
    pub(crate) fn new(
        path: Vec<String>,
        shape: &[usize],
        kind: Kind,
        load: impl Fn() -> Result<Array> + 'a,
    ) -> Self {
        let shape = shape.iter().copied().filter(|&length| length != 1).collect();
        Self { path, shape, kind, is_attribute: false, load: Box::new(load) }
    }

    pub(crate) fn loaded(path: Vec<String>, array: Array) -> Self {
        let kind = if array.is_text() { Kind::Texts } else { Kind::Numbers };
        Self::new(path, &array.shape(), kind, move || Ok(array.clone()))
    }

    pub(crate) fn unread(path: Vec<String>, shape: &[usize], kind: Kind) -> Self {
        Self::new(path, shape, kind, || Err(Error::data("it cannot be read")))
    }

    pub(super) fn load(&self) -> Result<Array> {
        Ok((self.load)()?.squeezed())
    }

    pub(super) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(super) fn parent(&self) -> &[String] {
        self.path.split_last().map_or(&[], |(_, parent)| parent)
    }

    /// The longest axis, which is taken for time.
    pub(super) fn length(&self) -> usize {
        if self.shape.contains(&0) { 0 } else { self.shape.iter().copied().max().unwrap_or(1) }
    }

    /// The shortest axis of a matrix that is not square.
    pub(super) fn width(&self) -> Option<usize> {
        self.shape.iter().copied().min().filter(|&width| width < self.length())
    }

    pub(super) fn is_read(&self) -> bool {
        matches!(self.kind, Kind::Numbers | Kind::Texts)
    }

    /// Whether it could be one column of a table.
    pub(super) fn is_vector(&self) -> bool {
        self.is_read() && !self.is_attribute && self.shape.len() == 1
    }

    /// `T` is as often a temperature.
    pub(super) fn is_named_time(&self) -> bool {
        self.name() == "t" || names::is_time(self.name()) || TIME_NAMES.contains(&self.folded_name().as_str())
    }

    /// Whether it is named as `eeg_fs` and `fsEEG` are for the `signal` `eeg`, or as `fs` is for an empty one.
    pub(super) fn is_rate_of(&self, signal: &str) -> bool {
        let (name, signal) = (self.folded_name(), names::words(signal).concat());
        let name = name.strip_suffix("hz").unwrap_or(&name);
        let Some(name) = name.strip_prefix(&signal).or(name.strip_suffix(&signal)) else { return false };
        self.is_read() && self.shape.is_empty() && RATE_NAMES.split(' ').any(|rate| rate == name)
    }

    pub(super) fn could_name_columns(&self, count: usize) -> bool {
        self.kind == Kind::Texts
            && self.shape == [count]
            && names::has_word(self.name(), COLUMN_WORDS)
            && !names::has_word(self.name(), "class classes unit units type types")
    }

    fn folded_name(&self) -> String {
        names::words(self.name()).concat()
    }
}
