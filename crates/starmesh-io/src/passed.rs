//! The passed-through cells of a whole input, in as little memory as will do.

use std::borrow::Cow;

use crate::texts::{Place, Strings};
use crate::values::{number, time};
use crate::{Batch, Row, Samples};

/// The [passed](crate::Row::passed) cells and the times of many batches. Evenly spaced times take no room.
#[derive(Debug, Default)]
pub struct PassedCells {
    /// The row after each batch's last.
    ends: Vec<usize>,
    /// For each batch, a piece of each column.
    pieces: Vec<Piece>,
    /// For each batch, its times, if there are any.
    times: Vec<Times>,
    columns: usize,
    bytes: usize,
}

#[derive(Debug)]
enum Times {
    InColumn(usize),
    /// From a rate, or from several columns.
    WorkedOut(Piece),
}

#[derive(Debug)]
enum Piece {
    EvenTimes(EvenTimes),
    Numbers(Vec<f64>),
    Text(Strings),
}

/// The times of rows that are counted from `first`, at `rate` a second.
#[derive(Debug, Clone, Copy)]
struct EvenTimes {
    first: f64,
    rate: f64,
}

impl EvenTimes {
    fn at(self, index: usize) -> f64 {
        time::rounded((self.first + index as f64) / self.rate)
    }

    fn fitting(times: &[f64], rate: f64) -> Option<Self> {
        let ticks = Self { first: (times.first()? * rate).round(), rate };
        let fits = |(index, time): (usize, &f64)| ticks.at(index).to_bits() == time.to_bits();
        times.iter().enumerate().all(fits).then_some(ticks)
    }
}

impl Piece {
    fn of<'a>(
        batch: &'a Batch,
        number: impl Fn(Row) -> Option<f64>,
        text: impl Fn(Row<'a>) -> &'a str,
    ) -> Self {
        let mut numbers = Vec::with_capacity(batch.len());
        numbers.extend(batch.rows().map_while(number));
        if numbers.len() < batch.len() {
            return Self::Text(batch.rows().map(text).collect());
        }
        let ticks = batch.shape.rate.and_then(|rate| EvenTimes::fitting(&numbers, rate));
        ticks.map_or(Self::Numbers(numbers), Self::EvenTimes)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::EvenTimes(_) => 0,
                Self::Numbers(numbers) => size_of_val(&**numbers),
                Self::Text(strings) => strings.bytes(),
            }
    }

    fn get(&self, index: usize) -> Cow<'_, str> {
        if let Self::Text(strings) = self {
            return strings.get(index).into();
        }
        let mut text = String::new();
        self.write_to(index, &mut text);
        text.into()
    }

    fn write_to(&self, index: usize, out: &mut String) {
        match self {
            Self::EvenTimes(ticks) => number::write(ticks.at(index), out),
            Self::Numbers(numbers) => number::write(numbers[index], out),
            Self::Text(strings) => out.push_str(strings.get(index)),
        }
    }
}

impl PassedCells {
    /// Adds those of the stream's next rows, skipped ones included.
    pub fn push(&mut self, batch: &Batch) {
        if batch.is_empty() || batch.shape.passed == 0 && !batch.has_times() {
            return;
        }
        self.columns = batch.shape.passed;
        self.ends.push(self.ends.last().unwrap_or(&0) + batch.len());
        for column in 0..self.columns {
            let piece = Piece::of(batch, |row| row.number_in(column), |row| row.cell(column));
            self.bytes += piece.bytes();
            self.pieces.push(piece);
        }
        match batch.shape.time {
            Some(column) if batch.entries.iter().all(|entry| matches!(entry.time_text, Place::Empty)) => {
                self.times.push(Times::InColumn(column));
            }
            _ if batch.has_times() => {
                let piece =
                    Piece::of(batch, |row| row.worked_out_number(), |row| row.time().unwrap_or_default());
                self.bytes += piece.bytes();
                self.times.push(Times::WorkedOut(piece));
            }
            _ => {}
        }
    }

    /// The same for rows of sound, whose one cell is their time. A batch must have come before them.
    pub fn push_samples(&mut self, Samples { rows, rate, .. }: &Samples) {
        let piece = Piece::EvenTimes(EvenTimes { first: rows.start as f64, rate: *rate });
        self.ends.push(self.ends.last().unwrap_or(&0) + (rows.end - rows.start) as usize);
        self.bytes += piece.bytes();
        self.pieces.push(piece);
        self.times.push(Times::InColumn(0));
    }

    /// One cell, if there is such a row and column.
    pub fn get(&self, row: usize, column: usize) -> Option<Cow<'_, str>> {
        let (pieces, index) = self.find(row)?;
        Some(pieces.get(column)?.get(index))
    }

    /// A row's [time](Row::time), if the stream has times.
    pub fn time(&self, row: usize) -> Option<Cow<'_, str>> {
        match self.times.get(self.ends.partition_point(|&end| end <= row))? {
            Times::InColumn(column) => self.get(row, *column),
            Times::WorkedOut(piece) => Some(piece.get(self.find(row)?.1)),
        }
    }

    /// Puts a row's cells in `cells`, whose memory is reused.
    pub fn read(&self, row: usize, cells: &mut Vec<String>) {
        let (pieces, index) = self.find(row).unwrap_or_default();
        cells.resize_with(pieces.len(), String::new);
        for (piece, cell) in pieces.iter().zip(cells) {
            cell.clear();
            piece.write_to(index, cell);
        }
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The pieces that have a row, and its index in them.
    fn find(&self, row: usize) -> Option<(&[Piece], usize)> {
        let batch = self.ends.partition_point(|&end| end <= row);
        let start = batch.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some((self.pieces.get(batch * self.columns..(batch + 1) * self.columns)?, row - start))
    }
}
