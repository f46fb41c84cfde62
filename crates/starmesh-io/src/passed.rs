//! The passed-through cells of a whole input, in as little memory as will do.

use std::borrow::Cow;

use crate::Batch;
use crate::texts::Strings;
use crate::values::{number, time};

/// The [passed](crate::Row::passed) cells of many batches. Evenly spaced times take no room.
#[derive(Debug, Default)]
pub struct PassedCells {
    /// The row after each batch's last.
    ends: Vec<usize>,
    /// For each batch, a piece of each column.
    pieces: Vec<Piece>,
    columns: usize,
    bytes: usize,
}

#[derive(Debug)]
enum Piece {
    Ticks(Ticks),
    Numbers(Vec<f64>),
    Text(Strings),
}

/// The times of rows that are counted from `first`, at `rate` a second.
#[derive(Debug, Clone, Copy)]
struct Ticks {
    first: f64,
    rate: f64,
}

impl Ticks {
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
    fn of(batch: &Batch, column: usize) -> Self {
        let mut numbers = Vec::with_capacity(batch.len());
        numbers.extend(batch.rows().map_while(|row| row.number_in(column)));
        if numbers.len() < batch.len() {
            return Self::Text(batch.rows().map(|row| row.cell(column)).collect());
        }
        let ticks = batch.shape.rate.and_then(|rate| Ticks::fitting(&numbers, rate));
        ticks.map_or(Self::Numbers(numbers), Self::Ticks)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Ticks(_) => 0,
                Self::Numbers(numbers) => size_of_val(&**numbers),
                Self::Text(strings) => strings.bytes(),
            }
    }

    fn write_to(&self, index: usize, out: &mut String) {
        match self {
            Self::Ticks(ticks) => number::write(ticks.at(index), out),
            Self::Numbers(numbers) => number::write(numbers[index], out),
            Self::Text(strings) => out.push_str(strings.get(index)),
        }
    }
}

impl PassedCells {
    /// Adds those of the stream's next rows, skipped ones included.
    pub fn push(&mut self, batch: &Batch) {
        if batch.is_empty() || batch.shape.passed == 0 {
            return;
        }
        self.columns = batch.shape.passed;
        self.ends.push(self.ends.last().unwrap_or(&0) + batch.len());
        for piece in (0..self.columns).map(|column| Piece::of(batch, column)) {
            self.bytes += piece.bytes();
            self.pieces.push(piece);
        }
    }

    /// One cell, if there is such a row and column.
    pub fn get(&self, row: usize, column: usize) -> Option<Cow<'_, str>> {
        let (pieces, index) = self.find(row)?;
        Some(match pieces.get(column)? {
            Piece::Text(strings) => strings.get(index).into(),
            piece => {
                let mut text = String::new();
                piece.write_to(index, &mut text);
                text.into()
            }
        })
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
