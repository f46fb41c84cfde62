//! Tests of the readers and writers, through the public interface.

mod bursts;
mod columns;
#[cfg(all(feature = "flac", feature = "hdf5", feature = "mp3-ogg", feature = "xlsx"))]
mod containers;
mod damage;
mod decoding;
mod edf;
mod exports;
mod formats;
mod gaps;
mod histories;
mod labels;
mod lengths;
mod mark_shapes;
mod mark_tools;
mod marks;
mod marks_for_tools;
mod marks_of_files;
mod poses;
mod properties;
mod streams;
mod tables;
mod tracks;
mod writing;

use std::io::Cursor;
use std::path::PathBuf;

use starmesh_io::{Batch, Checkpoint, Error, Input, Missing, Options, Source};
use tempfile::TempDir;

/// All that a source gave.
#[derive(Debug, Default)]
struct Reading {
    /// Each row as `features|label|passed-through cells`, with `-` for the features of a skipped one.
    rows: Vec<String>,
    notices: String,
    error: Option<Error>,
    checkpoint: Option<Checkpoint>,
}

impl Reading {
    fn of(inputs: Vec<Input>, options: &Options, earlier: Option<Checkpoint>) -> Self {
        let mut source = match Source::open(inputs, options, earlier) {
            Ok(source) => source,
            Err(error) => return Self { error: Some(error), ..Self::default() },
        };
        let (mut rows, mut batch) = (Vec::new(), Batch::default());
        let error = loop {
            match source.read(&mut batch) {
                Ok(true) => {}
                outcome => break outcome.err(),
            }
            let by_row = batch.rows().filter_map(|row| row.features()).flatten();
            assert!(
                by_row.map(|value| value.to_bits()).eq(batch.values().iter().map(|value| value.to_bits()))
            );
            assert!(options.missing == Missing::Mask || is_filled(&batch));
            rows.extend(batch.rows().map(|row| {
                let features =
                    row.features().map(|values| values.iter().map(f64::to_string).collect::<Vec<_>>());
                let features = features.map_or("-".to_owned(), |values| values.join(" "));
                format!(
                    "{features}|{}|{}",
                    row.label().unwrap_or(""),
                    row.passed().collect::<Vec<_>>().join(",")
                )
            }));
        };
        let checkpoint = Checkpoint::from_bytes(&source.checkpoint().to_bytes()).unwrap();
        let notices = source.stream_mut().take_notices();
        for message in notices.iter().chain(error.as_ref().map(Error::message)) {
            let cause = message.cause(str::to_owned);
            assert!(!cause.contains(" --"), "a flag is written into the text of: {cause}");
        }
        let notices = notices.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Self { rows, notices, error, checkpoint: Some(checkpoint) }
    }

    #[track_caller]
    fn gives(self, rows: &[&str]) -> Self {
        assert!(self.error.is_none(), "{self:?}");
        assert_eq!(self.rows, rows);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(self.notices.contains(words), "{self:?}");
        self
    }

    #[track_caller]
    fn fails(self, words: &[&str]) -> Self {
        let message = self.error.as_ref().map(Error::to_string).unwrap_or_default();
        assert!(words.iter().all(|word| message.contains(word)), "{self:?}");
        self
    }
}

/// Whether each row has all its values, or none.
fn is_filled(batch: &Batch) -> bool {
    let mut rows = batch.rows().filter_map(|row| row.features());
    rows.all(|row| row.iter().all(|value| value.is_finite()) || row.iter().all(|value| value.is_nan()))
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

fn pipe(bytes: impl AsRef<[u8]>) -> Input {
    Input::stream("pipe", Cursor::new(bytes.as_ref().to_vec()))
}

fn piped(bytes: impl AsRef<[u8]>) -> Reading {
    piped_with(bytes, |_| {})
}

fn piped_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut Options)) -> Reading {
    Reading::of(vec![pipe(bytes)], &options(change), None)
}

fn write(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

fn from_path(path: impl Into<PathBuf>, change: impl FnOnce(&mut Options)) -> Reading {
    Reading::of(vec![Input::path(path)], &options(change), None)
}

fn from_file(name: &str, bytes: impl AsRef<[u8]>) -> Reading {
    from_path(write(&TempDir::new().unwrap(), name, bytes), |_| {})
}

/// A whole file, as opposed to a pipe.
fn whole(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut Options)) -> Reading {
    Reading::of(vec![Input::bytes("file", bytes.as_ref().to_vec())], &options(change), None)
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::to_owned).collect()
}
