//! Where each row of a recording came from, in terms that hold however its file is read or its table is made.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use starmesh_io::{BadRows, Batch, Input, Options, Position, Row, Source};

use crate::recording::StoredMark;

/// What rows are told by. It is stored, so its names never change.
#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Key {
    /// A line of text, or a record of a binary file.
    #[default]
    Line,
    /// A count in the file's own order, where rows share a line.
    Count,
    Microsecond,
}

/// The first and the last of some keys.
pub(crate) type Span = [i64; 2];

/// Consecutive keys from `key` up, which belong to consecutive rows.
#[derive(Clone, Hash)]
struct Run {
    key: i64,
    rows: Range<u64>,
    /// Whether the lowest key is the last row's.
    is_reversed: bool,
}

impl Run {
    fn len(&self) -> i64 {
        (self.rows.end - self.rows.start) as i64
    }

    /// Turns some of its rows, counted from the first, into its keys, counted from the lowest; or back.
    fn turned(&self, part: Range<i64>) -> Range<i64> {
        if self.is_reversed { self.len() - part.end..self.len() - part.start } else { part }
    }
}

/// Each row's key, or for a long table that was made wide, its several keys.
#[derive(Default, Hash)]
pub(crate) struct Origins {
    pub key: Key,
    /// In order of key, once finished.
    runs: Vec<Run>,
}

impl Origins {
    /// Rows that are told by their `seconds`.
    pub(crate) fn by_time(seconds: impl Iterator<Item = f64>) -> Self {
        let run = |(row, seconds): (u64, f64)| {
            let key = (seconds * 1e6).round() as i64;
            seconds.is_finite().then_some(Run { key, rows: row..row + 1, is_reversed: false })
        };
        let mut runs: Vec<_> = (0..).zip(seconds).filter_map(run).collect();
        runs.sort_by_key(|run| run.key);
        Self { key: Key::Microsecond, runs }
    }

    pub(crate) fn by_count(rows: u64, is_reversed: bool) -> Self {
        Self { key: Key::Count, runs: vec![Run { key: 0, rows: 0..rows, is_reversed }] }
    }

    pub(crate) fn push(&mut self, line: i64, row: u64) {
        if let Some(run) = self.runs.last_mut() {
            // Rows come in order, and so do the lines of a long table that is read a second time.
            let (is_single, is_next_line) = (run.len() == 1, line == run.key + run.len());
            if row == run.rows.end && is_next_line && !run.is_reversed {
                return run.rows.end += 1;
            } else if row == run.rows.end && line == run.key - 1 && (is_single || run.is_reversed) {
                return (run.key, run.rows.end, run.is_reversed) = (line, row + 1, true);
            } else if row + 1 == run.rows.start && is_next_line && (is_single || run.is_reversed) {
                return (run.rows.start, run.is_reversed) = (row, true);
            }
        }
        self.runs.push(Run { key: line, rows: row..row + 1, is_reversed: false });
    }

    /// For `rows` that are on consecutive lines, from `line` on.
    pub(crate) fn push_run(&mut self, line: i64, rows: Range<u64>) {
        match self.runs.last_mut() {
            Some(run) if rows.start == run.rows.end && line == run.key + run.len() && !run.is_reversed => {
                run.rows.end = rows.end;
            }
            _ => self.runs.push(Run { key: line, rows, is_reversed: false }),
        }
    }

    /// None if rows share a line, as those of a JSON array may.
    pub(crate) fn finish(mut self) -> Option<Self> {
        self.runs.sort_by_key(|run| run.key);
        self.runs.windows(2).all(|pair| pair[0].key + pair[0].len() <= pair[1].key).then_some(self)
    }

    /// For a long table that was made wide: a row is from every line with the time of the one that it starts on.
    pub(crate) fn with_all_series(&self, path: &Path, options: &Options) -> Option<Self> {
        let mut options = options.clone();
        (options.series, options.newest_first, options.bad_rows) =
            (Some("none".into()), false, BadRows::Skip);
        (options.features, options.ignore) = (Vec::new(), Vec::new());
        let mut source = Source::open(vec![Input::path(path)], &options, None).ok()?;
        let (mut lines, mut batch) = (Vec::new(), Batch::default());
        while source.read(&mut batch).ok()? {
            let time = |row: Row| row.seconds().map(f64::to_bits);
            lines.extend(batch.rows().map(|row| (line_of(row), time(row))));
        }
        let own_row = |line| self.rows(&[[line, line]]).first().map(|rows| rows.start);
        let at_time: HashMap<_, _> =
            lines.iter().filter_map(|&(line, time)| time.zip(own_row(line))).collect();
        let mut all = Self::default();
        for (line, time) in lines {
            if let Some(row) = own_row(line).or_else(|| at_time.get(&time?).copied()) {
                all.push(line, row);
            }
        }
        all.finish()
    }

    /// The keys of each of `marks`, which are in order. A span may take in keys that no row has.
    pub(crate) fn spans(&self, marks: &[StoredMark]) -> Vec<Vec<Span>> {
        let mut spans = vec![Vec::<Span>::new(); marks.len()];
        // Keys that rows have are counted, to know when a mark goes on from one to the next.
        let (mut reached, mut count) = (vec![-1; marks.len()], 0);
        for run in &self.runs {
            let first = marks.partition_point(|mark| mark.last < run.rows.start);
            for (at, mark) in (first..).zip(&marks[first..]).take_while(|(_, mark)| mark.first < run.rows.end)
            {
                let within = |row: u64| (row.clamp(run.rows.start, run.rows.end) - run.rows.start) as i64;
                let part = run.turned(within(mark.first)..within(mark.rows().end));
                match spans[at].last_mut().filter(|_| reached[at] == count + part.start) {
                    Some([_, last]) => *last = run.key + part.end - 1,
                    None => spans[at].push([run.key + part.start, run.key + part.end - 1]),
                }
                reached[at] = count + part.end;
            }
            count += run.len();
        }
        spans
    }

    /// The rows that have a key in `spans`, in order.
    pub(crate) fn rows(&self, spans: &[Span]) -> Vec<Range<u64>> {
        let of_span = |&[first, last]: &Span| {
            let later = &self.runs[self.runs.partition_point(|run| run.key + (run.len() - 1) < first)..];
            later.iter().take_while(move |run| run.key <= last && first <= last).map(move |run| {
                let within = |key: i64| key.saturating_sub(run.key).clamp(0, run.len() - 1);
                let part = run.turned(within(first)..within(last) + 1);
                run.rows.start + part.start as u64..run.rows.start + part.end as u64
            })
        };
        let mut rows: Vec<_> = spans.iter().flat_map(of_span).collect();
        rows.sort_by_key(|rows| rows.start);
        rows.dedup_by(|next, kept| {
            let is_joined = next.start <= kept.end;
            kept.end = if is_joined { kept.end.max(next.end) } else { kept.end };
            is_joined
        });
        rows
    }

    /// It changes when a row's number comes to mean other data.
    pub(crate) fn digest(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        format!("{:x}", hasher.finish())
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.runs[..])
    }
}

pub(crate) fn line_of(row: Row) -> i64 {
    match row.position() {
        Position::Line(number) | Position::Row(number) => number as i64,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every way of giving five lines to three rows or to none.
    fn readings() -> impl Iterator<Item = Vec<(i64, u64)>> {
        let reading = |code: u64| (0..5).map(move |line| (line, code >> (2 * line) & 3));
        (0..1 << 10).map(move |code| reading(code).filter(|&(_, row)| row < 3).collect())
    }

    #[test]
    fn a_marks_spans_hold_the_lines_of_its_rows_and_of_no_others() {
        for (mut pairs, is_by_row) in readings().flat_map(|pairs| [(pairs.clone(), false), (pairs, true)]) {
            if is_by_row {
                pairs.sort_by_key(|&(line, row)| (row, line));
            }
            let mut origins = Origins::default();
            pairs.iter().for_each(|&(line, row)| origins.push(line, row));
            let origins = origins.finish().unwrap();
            for (first, last) in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)] {
                let spans = &origins.spans(&[StoredMark { first, last, ..StoredMark::default() }])[0];
                let rows = origins.rows(spans);
                for &(line, row) in &pairs {
                    let is_marked = (first..=last).contains(&row);
                    assert_eq!(spans.iter().any(|[low, high]| (low..=high).contains(&&line)), is_marked);
                    assert_eq!(rows.iter().any(|rows| rows.contains(&row)), is_marked);
                }
            }
        }
    }
}
