//! The signal files of one header, read a frame at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use super::header::{Description, Signal};
use super::samples::Packing;
#[cfg(feature = "flac")]
use crate::formats::flac::Flac;
use crate::{Error, Result, limits};

pub(super) struct Segment {
    files: Vec<SignalFile>,
    length: Option<u64>,
    next: u64,
}

impl Segment {
    /// `column` gives each signal's place in a row, by its number and name.
    pub(super) fn open(
        header: &Path,
        described: &Description,
        column: impl Fn(usize, &str) -> Option<usize>,
    ) -> Result<Self> {
        let (mut files, mut number) = (Vec::new(), 0..);
        for signals in described.signals.chunk_by(|a, b| a.file == b.file) {
            let path = header.with_file_name(&signals[0].file);
            let columns = signals
                .iter()
                .zip(&mut number)
                .map(|(signal, number)| column(number, &signal.name))
                .collect();
            if signals[0].packing != Packing::Absent && signals[0].file != "~" {
                files.push(
                    SignalFile::open(&path, signals, columns)
                        .map_err(|error| error.in_file(path.display()))?,
                );
            }
        }
        let length = described.length.or(files.is_empty().then_some(0));
        Ok(Self { files, length, next: 0 })
    }

    /// Whether all the signal files go on after the length that the header states.
    pub(super) fn is_stale(&self) -> bool {
        let least = self.files.iter().map(|file| file.least_frames).min();
        self.length.zip(least).is_some_and(|(length, least)| least > length)
    }

    /// Reads on to the end of the files, and gives the length that the header stated.
    pub(super) fn forget_length(&mut self) -> Option<u64> {
        self.length.take()
    }

    /// A stretch in which nothing was recorded.
    pub(super) fn gap(length: u64) -> Self {
        Self { files: Vec::new(), length: Some(length), next: 0 }
    }

    /// Puts the next frame in `row`, and says whether there was one.
    pub(super) fn read(&mut self, row: &mut [f64]) -> Result<bool> {
        if Some(self.next) == self.length {
            return Ok(false);
        }
        row.fill(f64::NAN);
        for file in &mut self.files {
            match file.read(self.next, self.length, row) {
                Ok(true) => {}
                Ok(false) if self.length.is_none() => return Ok(false),
                Ok(false) => {
                    return Err(
                        Error::from(io::Error::from(io::ErrorKind::UnexpectedEof)).in_file(&file.name)
                    );
                }
                Err(error) => return Err(error.in_file(&file.name)),
            }
        }
        self.next += 1;
        Ok(true)
    }
}

enum Store {
    Plain(BufReader<File>),
    #[cfg(feature = "flac")]
    Flac(Box<Flac>),
}

/// A file in which some signals are interleaved.
struct SignalFile {
    name: String,
    store: Store,
    signals: Vec<Signal>,
    columns: Vec<Option<usize>>,
    /// Samples that are unpacked and not yet in a frame, and how many a frame has.
    samples: VecDeque<i32>,
    frame: usize,
    /// The current frame and those after it, as far as the greatest skew, with a value for each signal.
    ahead: VecDeque<f64>,
    skew: u64,
    frames: u64,
    /// How many frames the file holds for certain.
    least_frames: u64,
}

impl SignalFile {
    fn open(path: &Path, signals: &[Signal], columns: Vec<Option<usize>>) -> Result<Self> {
        let first = &signals[0];
        let frame = signals.iter().fold(0_usize, |sum, signal| sum.saturating_add(signal.frame));
        let skew = signals.iter().map(|signal| signal.skew).max().unwrap_or(0);
        if signals.iter().any(|signal| signal.packing != first.packing) {
            return Err(Error::data("the header gives this one file several formats"));
        } else if frame.max(skew.saturating_mul(signals.len())) > limits::FRAME_SAMPLES {
            return Err(Error::data(format!(
                "a frame or a skew spans more than the limit of {} samples",
                limits::FRAME_SAMPLES
            )));
        }
        let mut file = BufReader::new(File::open(path)?);
        let bytes = file.get_ref().metadata()?.len().saturating_sub(first.offset);
        let (store, least_frames) = match first.packing {
            #[cfg(feature = "flac")]
            Packing::Flac(_) => {
                let flac = Flac::open(Box::new(file))?;
                if flac.channels() != signals.len()
                    || first.offset > 0
                    || signals.iter().any(|signal| signal.frame != first.frame)
                {
                    return Err(Error::data(
                        "a FLAC file must have a channel for each signal, all at one rate, and no offset",
                    ));
                }
                let frames = flac.stated().unwrap_or(0) / first.frame as u64;
                (Store::Flac(Box::new(flac)), frames)
            }
            #[cfg(not(feature = "flac"))]
            Packing::Flac(_) => return Err(Error::left_out("FLAC", "flac")),
            packing => {
                file.seek(SeekFrom::Start(first.offset))?;
                // A skewed signal's last samples lie past the record's length.
                (
                    Store::Plain(file),
                    (packing.least_samples(bytes) / frame as u64).saturating_sub(skew as u64),
                )
            }
        };
        let (name, signals) = (path.display().to_string(), signals.to_vec());
        Ok(Self {
            name,
            store,
            signals,
            columns,
            samples: VecDeque::new(),
            frame,
            ahead: VecDeque::new(),
            skew: skew as u64,
            frames: 0,
            least_frames,
        })
    }

    /// Puts frame `number` in `row`, and says whether the file has it. Skewed signals are missing at the end.
    fn read(&mut self, number: u64, length: Option<u64>, row: &mut [f64]) -> Result<bool> {
        while self.frames <= number + self.skew && Some(self.frames) != length && self.unpack_frame()? {
            self.frames += 1;
        }
        let width = self.signals.len();
        for (index, (signal, column)) in self.signals.iter().zip(&self.columns).enumerate() {
            column
                .zip(self.ahead.get(signal.skew * width + index))
                .inspect(|&(column, value)| row[column] = *value);
        }
        self.ahead.drain(..width.min(self.ahead.len()));
        Ok(number < self.frames)
    }

    /// Several samples of a signal in one frame become their mean, in whole steps, as in the `wfdb` package.
    fn unpack_frame(&mut self) -> Result<bool> {
        let (packing, width) = (self.signals[0].packing, self.signals.len());
        while let before = self.samples.len()
            && before < self.frame
        {
            match &mut self.store {
                Store::Plain(bytes) => packing.unpack(bytes, &mut self.samples)?,
                #[cfg(feature = "flac")]
                Store::Flac(flac) => flac.next_block(|sample| self.samples.push_back(sample))?,
            }
            if self.samples.len() == before {
                return Ok(false);
            }
        }
        let mut first = 0;
        for (index, signal) in self.signals.iter_mut().enumerate() {
            let (start, stride) = if let Packing::Flac(_) = packing { (index, width) } else { (first, 1) };
            let mut sum = 0;
            for mut sample in (0..signal.frame).map(|at| self.samples[start + at * stride]) {
                if packing == Packing::Differences {
                    signal.initial = signal.initial.wrapping_add(sample);
                    sample = signal.initial;
                }
                sum += i64::from(sample);
            }
            let mean = (sum / signal.frame as i64) as i32;
            self.ahead.push_back(if mean == packing.missing() { f64::NAN } else { signal.physical(mean) });
            first += signal.frame;
        }
        self.samples.drain(..self.frame);
        Ok(true)
    }
}
