//! Bytes to rows, on the caller's thread.

use crate::labels::LabelTable;
use crate::parser::Parser;
use crate::stream::Labelling;
use crate::{Batch, Checkpoint, Error, Input, Options, Result, Samples, Stream};

/// Files, bytes in memory or a pipe, read as one stream of rows.
pub struct Decoder {
    parser: Parser,
    stream: Stream,
}

impl Decoder {
    /// Opens `inputs` as one stream, going on from `earlier` if given. Waits for the first data row.
    pub fn open(inputs: Vec<Input>, options: &Options, earlier: Option<Checkpoint>) -> Result<Self> {
        Stream::open(inputs, options, earlier).map(|(stream, parser)| Self { parser, stream })
    }

    /// For a file of a study, which has the features of the stream that it is `like`, and need have no labels.
    pub(crate) fn of_study(
        inputs: Vec<Input>,
        options: &Options,
        like: Checkpoint,
        marks: Option<LabelTable>,
    ) -> Result<Self> {
        let name = inputs.first().map(|input| input.name.clone()).unwrap_or_default();
        let (stream, parser) = Stream::with_labels(inputs, options, Some(like), Labelling::Read(marks))?;
        if let Some(key) = stream.checkpoint().key_column() {
            let fault = "it has the rows of several individuals, and a study takes one a file; save each one's \
                         apart, or label this file alone";
            return Err(Error::data(fault).in_column(key).in_file(name));
        }
        Ok(Self { parser, stream })
    }

    /// Waits for rows and puts them in `batch`. Returns false at the end of the stream.
    ///
    /// An error comes only after all the rows before it, and ends the stream.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        self.stream.read(&mut self.parser, batch)
    }

    /// Waits for the next rows, if they are plain sound. This is many times as fast as [`Self::read`], which
    /// keeps a record of each row. None means only that the next rows, or the end, must come from that.
    pub fn take_samples(&mut self) -> Option<Samples<'_>> {
        self.stream.take_samples(&mut self.parser)
    }

    /// The columns, the rate and the checkpoint.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The same, to take its notices.
    pub fn stream_mut(&mut self) -> &mut Stream {
        &mut self.stream
    }
}
