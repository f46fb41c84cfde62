//! Pictures' rows, saved so that they are computed once.

mod npy;
#[cfg(feature = "parquet")]
mod parquet;

use std::fs::File;
use std::io;

use crate::{Batch, Error, Format, Result, Stream};

/// Writes the usable rows of a stream of pictures, in 32 bits. It serves `starmesh embed`, and promises nothing.
pub struct VectorWriter(Box<dyn Sink>);

trait Sink {
    fn write(&mut self, batch: &Batch) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

impl VectorWriter {
    /// The format is Parquet or npy.
    pub fn new(file: File, format: Format, stream: &Stream) -> Result<Self> {
        Ok(Self(match format {
            Format::Npy => Box::new(npy::Npy::new(file, stream.width())?),
            #[cfg(feature = "parquet")]
            Format::Parquet => Box::new(parquet::Parquet::new(file, stream)?),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(Error::left_out("Parquet", "parquet")),
            other => return Err(Error::usage(format!("embeddings cannot be written as {other}"))),
        }))
    }

    /// Adds rows.
    pub fn write(&mut self, batch: &Batch) -> io::Result<()> {
        self.0.write(batch)
    }

    /// The file is whole only after this.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()
    }
}
