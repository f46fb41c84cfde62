//! The rows alone, as a NumPy array.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use super::Sink;
use crate::Batch;

/// Enough for any shape, so that the header can be written again at the end. With what precedes it, it is 128.
const HEADER_BYTES: u8 = 118;

pub(super) struct Npy {
    out: BufWriter<File>,
    rows: usize,
    width: usize,
}

impl Npy {
    pub(super) fn new(file: File, width: usize) -> io::Result<Self> {
        let mut npy = Self { out: BufWriter::new(file), rows: 0, width };
        npy.write_header().map(|()| npy)
    }

    fn write_header(&mut self) -> io::Result<()> {
        let header =
            format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", self.rows, self.width);
        self.out.write_all(b"\x93NUMPY\x01\x00")?;
        self.out.write_all(&[HEADER_BYTES, 0])?;
        writeln!(self.out, "{header:0$}", usize::from(HEADER_BYTES) - 1)
    }
}

impl Sink for Npy {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        self.rows += batch.usable_rows().count();
        batch.values().iter().try_for_each(|&value| self.out.write_all(&(value as f32).to_le_bytes()))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.rewind()?;
        self.write_header()?;
        self.out.flush()
    }
}
