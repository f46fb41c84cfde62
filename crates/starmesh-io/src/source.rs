//! Bytes to rows, on the caller's thread or ahead of it.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::labels::LabelTable;
use crate::message::Message;
use crate::stream::Labelling;
use crate::stream::parser::Parser;
use crate::{Batch, Checkpoint, Error, Input, Options, Recorded, Result, Samples, Stream};

/// The outcome of [`Source::poll`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Poll {
    /// The batch holds at least one row.
    Rows,
    /// No row came in time.
    Waiting,
    /// The stream is over.
    End,
}

/// Files, bytes in memory or a pipe, read as one stream of rows.
///
/// It can be polled, so that the caller need never block on a silent pipe. From the first poll on,
/// it parses a batch or two ahead, on a thread of its own. Until then it has none, since
/// for a caller that only gathers narrow rows, handing them from core to core costs more than parsing them.
pub struct Source {
    /// Until it has moved to its thread.
    parser: Option<Parser>,
    ahead: Option<Channels>,
    stream: Stream,
    /// If the input is one plain file.
    file: Option<PathBuf>,
}

impl Source {
    /// Opens `inputs` as one stream, going on from `earlier` if given. Waits for the first data row.
    pub fn open(inputs: Vec<Input>, options: &Options, earlier: Option<Checkpoint>) -> Result<Self> {
        Self::with_labels(inputs, options, earlier, Labelling::AsOptionsSay)
    }

    /// For a file of a study, which has the features of the stream that it is `like`, and need have no labels.
    pub(crate) fn of_study(
        inputs: Vec<Input>,
        options: &Options,
        like: Checkpoint,
        marks: Option<LabelTable>,
    ) -> Result<Self> {
        let name = inputs.first().map(|input| input.name.clone()).unwrap_or_default();
        let source = Self::with_labels(inputs, options, Some(like), Labelling::Read(marks))?;
        if let Some(key) = source.checkpoint().key_column() {
            let fault = "it has the rows of several individuals, and a study takes one a file; save each one's \
                         apart, or label this file alone";
            return Err(Error::data(fault).in_column(key).in_file(name));
        }
        Ok(source)
    }

    fn with_labels(
        inputs: Vec<Input>,
        options: &Options,
        earlier: Option<Checkpoint>,
        labelling: Labelling,
    ) -> Result<Self> {
        let file = inputs.first().filter(|_| inputs.len() == 1).and_then(Input::as_file).map(PathBuf::from);
        let (stream, parser) = Stream::open(inputs, options, earlier, labelling)?;
        Ok(Self { parser: Some(parser), ahead: None, stream, file })
    }

    /// Waits for the next rows, if they are plain sound. This is many times as fast as [`Self::read`], which
    /// keeps a record of each row. None means only that the next rows, or the end, must come from that.
    pub fn take_samples(&mut self) -> Option<Samples<'_>> {
        self.stream.take_samples(self.parser.as_mut()?)
    }

    /// Waits for rows and puts them in `batch`. Returns false at the end of the stream.
    ///
    /// An error comes only after all the rows before it, and ends the stream.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if let Some(parser) = &mut self.parser {
            return self.stream.read(parser, batch);
        }
        loop {
            match self.poll(batch, Duration::from_secs(3600))? {
                Poll::Waiting => {}
                outcome => return Ok(outcome == Poll::Rows),
            }
        }
    }

    /// Like [`Self::read`], but waits no longer than `patience`.
    pub fn poll(&mut self, batch: &mut Batch, patience: Duration) -> Result<Poll> {
        batch.clear();
        if let Some(parser) = self.parser.take_if(|_| self.stream.is_open()) {
            self.ahead = Some(read_ahead(parser)?);
        }
        while let Some((parsed, spare)) = self.ahead.as_ref().filter(|_| self.stream.is_open()) {
            let (next, outcome) = match parsed.recv_timeout(patience) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => return Ok(Poll::Waiting),
                Err(RecvTimeoutError::Disconnected) => {
                    (Batch::default(), Err(Error::data("the reader failed")))
                }
            };
            _ = spare.send(std::mem::replace(batch, next));
            self.stream.take(batch, outcome);
            if !batch.is_empty() {
                return Ok(Poll::Rows);
            }
        }
        self.stream.close().map(|()| Poll::End)
    }

    /// The columns, the rate and the checkpoint.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The same, to take its notices.
    pub fn stream_mut(&mut self) -> &mut Stream {
        &mut self.stream
    }

    /// See [`Stream::width`].
    pub fn width(&self) -> usize {
        self.stream.width()
    }

    /// See [`Stream::feature_names`].
    pub fn feature_names(&self) -> Option<Vec<String>> {
        self.stream.feature_names()
    }

    /// See [`Stream::passed_columns`].
    pub fn passed_columns(&self) -> impl Iterator<Item = &str> {
        self.stream.passed_columns()
    }

    /// See [`Stream::labels_are_ranges`].
    pub fn labels_are_ranges(&self) -> bool {
        self.stream.labels_are_ranges()
    }

    /// See [`Stream::checkpoint`].
    pub fn checkpoint(&self) -> &Checkpoint {
        self.stream.checkpoint()
    }

    /// The rows so far as one recording, for a [`MarkWriter`](crate::MarkWriter).
    pub fn recorded(&self) -> Recorded<'_> {
        let (rate, is_sound) = (self.stream.rate(), self.stream.sound_rate().is_some());
        let seconds = self.checkpoint().latest_seconds().map(|latest| latest + rate.map_or(0.0, f64::recip));
        Recorded { key: "", path: self.file.as_deref(), rate, is_sound, seconds }
    }

    /// See [`Stream::progress`].
    pub fn progress(&self) -> (u64, Option<u64>) {
        self.stream.progress()
    }

    /// [`Stream::take_notices`], as the command line words them.
    pub fn take_notices(&mut self) -> Vec<String> {
        self.stream.take_notices().iter().map(Message::to_string).collect()
    }

    /// See [`Stream::report_counts`].
    pub fn report_counts(&mut self) {
        self.stream.report_counts();
    }
}

type Channels = (Receiver<(Batch, Result<bool>)>, Sender<Batch>);

/// Parses on another thread, into batches that go round between the two.
fn read_ahead(mut parser: Parser) -> Result<Channels> {
    let (send_parsed, parsed) = mpsc::channel();
    let (spare, spares) = mpsc::channel::<Batch>();
    (0..2).for_each(|_| _ = spare.send(Batch::default()));
    std::thread::Builder::new().name("reader".to_owned()).spawn(move || {
        for mut batch in spares {
            let outcome = parser.fill(&mut batch);
            let is_last = !matches!(outcome, Ok(true));
            if send_parsed.send((batch, outcome)).is_err() || is_last {
                break;
            }
        }
    })?;
    Ok((parsed, spare))
}
