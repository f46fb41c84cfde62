//! Labelled rows and ranges, as a file that `--labels` reads back.

use std::io::{self, Write};

use serde_json::json;

use super::writer::push_csv_cell;
use crate::Checkpoint;
use crate::options::choices;
use crate::values::time::rounded;

choices! {
    /// A layout of marks.
    #[derive(Default)]
    MarkFormat {
        /// Comma-separated values, with a header.
        #[default]
        Csv = "csv",
        /// A label track: start and end in seconds, and the class.
        Audacity = "audacity",
        /// An `events.tsv`: `onset`, `duration` and `trial_type`.
        Bids = "bids",
        /// A time series task with one annotation, as Label Studio imports it.
        LabelStudio = "label-studio" | "label_studio",
    }
}

/// A class, and the rows that have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    class: String,
    rows: [u64; 2],
    is_range: bool,
    key: String,
    times: Option<[String; 2]>,
    seconds: Option<[f64; 2]>,
    /// Whether the times come from a rate or a calendar, so that no column of the data has them.
    are_times_worked_out: bool,
}

impl Mark {
    /// A range, which includes both ends.
    pub fn new(class: impl Into<String>, first_row: u64, last_row: u64) -> Self {
        Self {
            class: class.into(),
            rows: [first_row, last_row],
            is_range: true,
            key: String::new(),
            times: None,
            seconds: None,
            are_times_worked_out: false,
        }
    }

    /// A single row.
    pub fn row(class: impl Into<String>, row: u64) -> Self {
        Self { is_range: false, ..Self::new(class, row, row) }
    }

    /// Confines the mark to one key. Its rows then count from that key's first, without skipped ones.
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Adds the times of the first and the last row, as the input writes them.
    pub fn with_times(self, start: impl Into<String>, end: impl Into<String>) -> Self {
        Self { times: Some([start.into(), end.into()]), ..self }
    }

    /// Adds the seconds from the start of the recording that `stream` describes, which Audacity and BIDS count.
    pub fn timed_in(self, stream: &Checkpoint) -> Self {
        let seconds =
            |end: usize| stream.seconds_at(self.times.as_ref().map(|times| &*times[end]), self.rows[end]);
        // The newest row may have come first.
        let seconds = seconds(0).zip(seconds(1)).map(|(first, last)| [first.min(last), first.max(last)]);
        Self { seconds, are_times_worked_out: stream.has_times() && stream.time_column().is_none(), ..self }
    }

    fn seconds(&self) -> io::Result<[f64; 2]> {
        self.seconds.ok_or_else(|| {
            io::Error::other("this format counts seconds, and the rows have no times and no rate")
        })
    }
}

/// Writes `marks` by time if all have times, and otherwise by row. `key_column` is the data's name for the key.
pub fn write_marks(
    out: &mut impl Write,
    format: MarkFormat,
    key_column: Option<&str>,
    marks: &[Mark],
) -> io::Result<()> {
    if matches!(format, MarkFormat::Audacity | MarkFormat::LabelStudio)
        && marks.iter().any(|mark| mark.key != marks[0].key)
    {
        return Err(io::Error::other(
            "this format holds one recording, and the marks are of several keys; csv and bids hold keys",
        ));
    } else if format != MarkFormat::Csv && !are_on_one_clock(marks) {
        return Err(io::Error::other(
            "this format holds one recording, and time starts again between the marks; csv holds them by row",
        ));
    }
    match format {
        MarkFormat::Csv => write_csv(out, key_column, marks),
        MarkFormat::Audacity => marks.iter().try_for_each(|mark| {
            let [start, end] = mark.seconds()?;
            writeln!(out, "{start:.6}\t{end:.6}\t{}", mark.class.replace(['\t', '\n', '\r'], " "))
        }),
        MarkFormat::Bids => write_bids(out, key_column, marks),
        MarkFormat::LabelStudio => write_label_studio(out, marks),
    }
}

/// Whether time runs one way through each key's marks.
fn are_on_one_clock(marks: &[Mark]) -> bool {
    let mut starts: Vec<_> =
        marks.iter().filter_map(|mark| Some(((&mark.key, mark.rows[0]), mark.seconds?[0]))).collect();
    starts.sort_by_key(|&(place, _)| place);
    starts
        .chunk_by(|a, b| a.0.0 == b.0.0)
        .all(|starts| starts.is_sorted_by(|a, b| a.1 <= b.1) || starts.is_sorted_by(|a, b| a.1 >= b.1))
}

/// Writes CSV that gives a class to each row with some value in `column`, such as a file's name.
pub fn write_labels_by(
    out: &mut impl Write,
    column: &str,
    labels: impl IntoIterator<Item = [String; 2]>,
) -> io::Result<()> {
    write_line(out, b',', [column, "label"].into_iter())?;
    labels.into_iter().try_for_each(|cells| write_line(out, b',', cells.iter().map(String::as_str)))
}

fn write_bids(out: &mut impl Write, key_column: Option<&str>, marks: &[Mark]) -> io::Result<()> {
    let mut timed = marks.iter().map(|mark| Ok((mark.seconds()?, mark))).collect::<io::Result<Vec<_>>>()?;
    timed.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    write_line(out, b'\t', ["onset", "duration", "trial_type"].into_iter().chain(key_column))?;
    timed.into_iter().try_for_each(|([start, end], mark)| {
        let [onset, duration] = [start, rounded(end - start)].map(|seconds| seconds.to_string());
        write_line(
            out,
            b'\t',
            [&*onset, &duration, &mark.class].into_iter().chain(key_column.map(|_| &*mark.key)),
        )
    })
}

/// The names are those of Label Studio's own template for time series, which goes by row if there is no time column.
fn write_label_studio(out: &mut impl Write, marks: &[Mark]) -> io::Result<()> {
    let result = |mark: &Mark| {
        let place = |end: usize| match mark.times.as_ref().filter(|_| !mark.are_times_worked_out) {
            Some(times) => serde_json::from_str::<serde_json::Number>(&times[end])
                .map_or_else(|_| json!(times[end]), Into::into),
            None => json!(mark.rows[end]),
        };
        let value = json!({"start": place(0), "end": place(1), "instant": !mark.is_range, "timeserieslabels": [mark.class]});
        json!({"from_name": "label", "to_name": "ts", "type": "timeserieslabels", "value": value})
    };
    let results: Vec<_> = marks.iter().map(result).collect();
    writeln!(out, "{:#}", json!([{"data": {"csv": ""}, "annotations": [{"result": results}]}]))
}

fn write_csv(out: &mut impl Write, key_column: Option<&str>, marks: &[Mark]) -> io::Result<()> {
    let by_time = !marks.is_empty() && marks.iter().all(|mark| mark.times.is_some());
    let ends: &[&str] = match (by_time, marks.iter().any(|mark| mark.is_range)) {
        (false, false) if key_column.is_some() => &["key_row"],
        (false, true) if key_column.is_some() => &["start_key_row", "end_key_row"],
        (false, false) => &["row"],
        (false, true) => &["start_row", "end_row"],
        (true, false) => &["time"],
        (true, true) => &["start_time", "end_time"],
    };
    write_line(out, b',', key_column.into_iter().chain(ends.iter().copied()).chain(["label"]))?;
    for mark in marks {
        let place = mark.times.clone().filter(|_| by_time).unwrap_or(mark.rows.map(|row| row.to_string()));
        let place = place[..ends.len()].iter().map(String::as_str);
        write_line(out, b',', key_column.map(|_| &*mark.key).into_iter().chain(place).chain([&*mark.class]))?;
    }
    Ok(())
}

fn write_line<'a>(
    out: &mut impl Write,
    separator: u8,
    cells: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let mut line = Vec::new();
    for cell in cells {
        // Text that only looks guarded gets a guard too, so that reading it takes nothing away.
        let guard = if unguarded(cell) == cell { "" } else { "'" };
        let start = line.len();
        push_csv_cell(&mut line, &format!("{guard}{cell}"));
        line[start] = separator;
    }
    line.push(b'\n');
    out.write_all(&line[1..])
}

/// A cell without the apostrophe that keeps a spreadsheet from running it as a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    let is_formula = |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']);
    cell.strip_prefix('\'').filter(is_formula).unwrap_or(cell)
}
