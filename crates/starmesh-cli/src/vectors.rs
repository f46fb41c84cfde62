//! Saves the rows of images or of a video in a file.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use starmesh_io::{Batch, Checkpoint, Format, Input, Options, Poll, Source, VectorWriter};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::signals::Signals;

/// How long a slow picture can delay a signal.
const PATIENCE: Duration = Duration::from_millis(100);

/// The file appears only once it is whole. An input that `is_endless` is whole when a signal comes.
/// After a fault in the input, the rows so far are kept under another name, since they are slow to make.
pub(crate) fn save(
    inputs: Vec<Input>,
    mut options: Options,
    path: &Path,
    format: Format,
    is_endless: bool,
) -> Result {
    let unsaved = |error| Failure::in_file(path, error);
    options.fully_labelled = true;
    // A stream that goes on from a checkpoint is not expected to have labels.
    let mut source = Source::open(inputs, &options, Some(Checkpoint::default()))?;
    let (console, signals) = (Console::new(options.quiet, true), Signals::catch()?);
    let folder = path.parent().unwrap_or(Path::new(""));
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    let (file, draft) = draft.map_err(unsaved)?.into_parts();

    let (mut writer, mut batch) = (VectorWriter::new(file, format, source.stream())?, Batch::default());
    let (mut rows, mut outcome) = (0, Ok(Poll::Waiting));
    while signals.check().is_ok() && matches!(outcome, Ok(Poll::Rows | Poll::Waiting)) {
        outcome = source.poll(&mut batch, PATIENCE);
        console.follow(&mut source);
        writer.write(&batch).map_err(unsaved)?;
        rows += batch.len();
    }
    if let Err(error) = outcome {
        let partial = path.with_extension(format!("partial.{format}"));
        if rows > 0 && writer.finish().is_ok() && draft.persist(&partial).is_ok() {
            console.notice(format!("the rows so far are kept in {}", partial.display()));
        }
        return Err(error.into());
    }
    if !is_endless {
        signals.check()?;
    }
    writer.finish().and_then(|()| Ok(draft.persist(path)?)).map_err(unsaved)?;
    signals.check()
}
