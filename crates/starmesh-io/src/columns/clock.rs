//! Each row's time: from a column, from several, or from a start and a rate.

use std::fmt::Write;
use std::ops::Range;

use super::layout::{Layout, Role};
use crate::by_key::ByKey;
use crate::names::{self, Names};
use crate::records::{self, Cell, Header, Record};
use crate::values::rate;
use crate::values::time::{self, Clock, Time};
use crate::{DateOrder, Options, Result};

const CALENDAR: [&str; 6] = [
    "year yr yy yyyy",
    "month mon mo mm",
    "day dy dd",
    "hour hr hh",
    "minute min mi mn mm",
    "second seconds sec ss",
];

/// The year, month and day, and any hour, minute and second, where each has a column.
pub(super) fn calendar_columns(names: &[String], first: &Record) -> Option<Range<usize>> {
    (0..names.len()).find_map(|start| {
        let is_part = |&(index, words): &(usize, &str)| {
            let name = names[index].trim_start_matches('#');
            words.split(' ').any(|word| name.eq_ignore_ascii_case(word))
                && first.cell(index).number().is_some()
        };
        let parts = (start..names.len()).zip(CALENDAR).take_while(is_part).count();
        (parts >= 3).then_some(start..start + parts)
    })
}

#[derive(Debug, Clone)]
enum Source {
    Nothing,
    Column(usize),
    DateAndTime(usize, usize),
    Calendar(Range<usize>),
    /// `counts` has the number of each key's next row.
    Counted {
        start: Time,
        rate: f64,
        key: Option<usize>,
        counts: ByKey<u64>,
        frames: Option<Box<Frames>>,
    },
}

/// A column of frame numbers beside a rate. It shows the frames that a camera or a tracker left out.
#[derive(Debug, Clone)]
struct Frames {
    column: usize,
    step: f64,
    /// The frame at which every key's time starts.
    first: f64,
    /// Whether that is a video's first, though no row may be of it.
    is_of_video: bool,
    latest: ByKey<f64>,
}

impl Frames {
    fn find(layout: &Layout, header: &Header, names: &Names, rows: &[&Record]) -> Option<Self> {
        let column = names.find(layout.passed().find(|name| names::is_frame(name))?)?;
        let numbers: Vec<_> = rows.iter().filter_map(|row| row.cell(column).number()).collect();
        let steps = numbers.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
        let step = steps.min_by(f64::total_cmp).filter(|step| step.fract() == 0.0)?;
        // A tracker leaves out the frames before it finds the animal, but a camera's counter may start anywhere.
        let is_of_video = numbers[0] > 1.0 && header.start.is_none() && records::points::has_points(header);
        let first = if is_of_video { 0.0 } else { numbers[0] };
        Some(Self { column, step, first, is_of_video, latest: ByKey::default() })
    }

    /// How many rows are missing before this one, which may be its key's first.
    fn skipped(&mut self, key: &str, record: &Record, is_first: bool) -> u64 {
        let Some(frame) = record.cell(self.column).number() else { return 0 };
        let before = if is_first { self.first - self.step } else { frame };
        let before = std::mem::replace(self.latest.or_insert_with(key, || before), frame);
        (((frame - before) / self.step).round() as u32).saturating_sub(1).into()
    }
}

/// Tells the times of one file's rows.
#[derive(Debug, Clone)]
pub(crate) struct RowClock {
    source: Source,
    order: Option<DateOrder>,
}

/// What the first rows of a stream show of its times.
#[derive(Debug, Clone, Default)]
pub(crate) struct Timing {
    pub has_times: bool,
    /// The time column was told by how it behaves, so users may not think of it as one.
    pub is_unnamed: bool,
    pub first: Option<Time>,
    /// The date at which times that are plain numbers are 0.
    pub origin: Option<Time>,
    /// The seconds in one unit of a time that is a plain number.
    pub unit: f64,
    pub order: Option<DateOrder>,
    /// Rows a second, for one key.
    pub rate: Option<f64>,
    /// The shortest step forward, in the clock's own unit.
    pub least_step: Option<f64>,
    pub burst_step: Option<f64>,
    pub is_newest_first: bool,
    /// Its times are those of a video, which may have begun before the first row.
    pub is_of_video: bool,
}

impl Timing {
    /// The second from which tools count a recording: that of its first row, unless its times count from a start already.
    pub(crate) fn start(&self) -> Option<f64> {
        let first = self.first?;
        Some(if self.counts_from_start() { 0.0 } else { first.seconds(self.unit) })
    }

    /// Whether the times are those since a recording began, and not dates or times of day.
    pub(crate) fn counts_from_start(&self) -> bool {
        self.first.is_none_or(|first| {
            matches!(first.clock, Clock::Number | Clock::Elapsed) && time::unix_unit(first.value).is_none()
        })
    }
}

impl RowClock {
    /// `order` is that of the stream so far, which holds unless `rows` show their own.
    pub(crate) fn new(
        layout: &Layout,
        header: &Header,
        rows: &[&Record],
        options: &Options,
        order: Option<DateOrder>,
    ) -> Result<Self> {
        let names = Names::new(&header.names);
        let first = |index: usize| rows[0].cell(index).to_text();
        let date = || {
            layout
                .passed()
                .filter_map(|name| names.find(name))
                .find(|&index| time::is_bare_date(&first(index)))
        };
        let order_in = |index: usize| {
            options
                .date_order
                .or_else(|| time::only_order(rows.iter().map(|row| row.cell(index).to_text())))
                .or(order)
        };
        if let Some(column) = layout.time.as_ref().and_then(|name| names.find(name)) {
            let date = time::is_time_of_day(&first(column)).then(date).flatten();
            return Ok(match date.filter(|&date| Time::recognise(&first(date), order_in(date)).is_some()) {
                Some(date) => Self { source: Source::DateAndTime(date, column), order: order_in(date) },
                None => Self { source: Source::Column(column), order: order_in(column) },
            });
        }
        let calendar = calendar_columns(&header.names, rows[0]);
        let source = match (
            calendar.filter(|parts| layout.passed_index(&header.names[parts.start]).is_some()),
            header.rate,
        ) {
            (Some(parts), _) => {
                return Ok(Self { source: Source::Calendar(parts), order: Some(DateOrder::YearFirst) });
            }
            (None, Some(rate)) => {
                let start = header.start.unwrap_or(Time { value: 0.0, clock: Clock::Number });
                let start = Time { value: start.seconds(time::unit_of("", start.value)), ..start };
                let key = layout.named(Role::Key).and_then(|name| names.find(name));
                Source::Counted {
                    start,
                    rate,
                    key,
                    counts: ByKey::default(),
                    frames: Frames::find(layout, header, &names, rows).map(Box::new),
                }
            }
            (None, None) if options.start.is_some() => {
                return Err(crate::Error::usage("--start needs --rate"));
            }
            (None, None) => Source::Nothing,
        };
        Ok(Self { source, order: options.date_order.or(order) })
    }

    /// Makes a clock that counts rows go on from each key's `latest` time.
    pub(crate) fn go_on_from<'a>(&mut self, latest: impl Iterator<Item = (&'a str, f64)>) {
        if let Source::Counted { start, rate, counts, .. } = &mut self.source {
            *counts = latest.map(|(key, time)| (key, ((time - start.value) * *rate + 1.5) as u64)).collect();
        }
    }

    /// Makes a clock that counts rows go on from that of the file before.
    pub(crate) fn follow(&mut self, earlier: Self) {
        if let (Source::Counted { counts, .. }, Source::Counted { counts: earlier, .. }) =
            (&mut self.source, earlier.source)
        {
            *counts = earlier;
        }
    }

    /// The time of the next row, and how it is written, unless that is a cell of the row. `text` is scratch.
    #[inline(always)]
    pub(crate) fn tell<'a>(&mut self, record: &Record, text: &'a mut String) -> (Option<Time>, Cell<'a>) {
        if let Source::Column(column) = self.source {
            return (self.read(record.cell(column)), Cell::Text(""));
        }
        text.clear();
        let time = self.work_out(record, text);
        match (&self.source, time) {
            (Source::Counted { .. }, Some(Time { value, clock: Clock::Number })) => {
                (time, Cell::Number(value))
            }
            _ => (time, Cell::Text(text)),
        }
    }

    #[inline(always)]
    fn read(&self, cell: Cell) -> Option<Time> {
        match cell {
            Cell::Text(text) => Time::recognise(text.trim(), self.order),
            other => other.number().map(|value| Time { value, clock: Clock::Number }),
        }
    }

    fn work_out(&mut self, record: &Record, out: &mut String) -> Option<Time> {
        match &mut self.source {
            Source::Nothing | Source::Column(_) => return None,
            Source::DateAndTime(date, time) => {
                let [date, time] = [*date, *time].map(|column| record.cell(column).to_text());
                if !date.is_empty() && !time.is_empty() {
                    _ = write!(out, "{date} {time}");
                }
            }
            Source::Calendar(columns) => {
                let mut parts = [0.0; 6];
                for (part, column) in parts.iter_mut().zip(columns.clone()) {
                    *part = record.cell(column).number()?;
                }
                let [year, month, day, hour, minute, second] = parts;
                let padding = if second < 10.0 { "0" } else { "" };
                _ = write!(out, "{year:02}-{month:02}-{day:02} {hour:02}:{minute:02}:{padding}{second}");
            }
            Source::Counted { start, rate, key, counts, frames } => {
                let key = key.map(|key| record.cell(key).to_text()).unwrap_or_default();
                let count = counts.or_insert_with(&key, || 0);
                *count += frames.as_mut().map_or(0, |frames| frames.skipped(&key, record, *count == 0));
                let time = Time { value: time::rounded(start.value + *count as f64 / *rate), ..*start };
                *count += 1;
                if time.clock != Clock::Number {
                    time.write_to(out);
                }
                return Some(time);
            }
        }
        Time::recognise(out, self.order)
    }

    /// The times of the first key among `rows`.
    pub(crate) fn times<'a>(&self, rows: impl Iterator<Item = &'a Record>, key: Option<usize>) -> Vec<Time> {
        let (mut clock, mut first, mut text) = (self.clone(), None, String::new());
        let is_first_key = |row: &&Record| {
            key.map(|key| row.cell(key).to_text()).is_none_or(|key| *first.get_or_insert(key.clone()) == key)
        };
        rows.filter(is_first_key).filter_map(|row| clock.tell(row, &mut text).0).collect()
    }

    /// The column that has the times as they are, if one does.
    pub(crate) fn column(&self) -> Option<usize> {
        if let Source::Column(column) = self.source { Some(column) } else { None }
    }

    pub(crate) fn has_times(&self) -> bool {
        !matches!(self.source, Source::Nothing)
    }

    /// `times` are those of [`Self::times`].
    pub(crate) fn timing(&self, header: &Header, times: &[Time]) -> Timing {
        let first = times.first().copied();
        let column = self.column();
        let [name, stated] = [&header.names, &header.units]
            .map(|line| column.and_then(|column| line.get(column)).map_or("", String::as_str));
        let steps = || times.windows(2).map(|pair| pair[1].value - pair[0].value);
        // Beside a stated rate, a column that is named so, or goes up in ones, counts frames, and not seconds.
        let least_step = steps().filter(|&step| step >= 0.0).min_by(f64::total_cmp);
        let counts_frames = column.is_some()
            && times.iter().all(|time| time.clock == Clock::Number && time.value.fract() == 0.0)
            && (names::is_frame(name) || least_step == Some(1.0));
        let unit = time::stated_unit(&format!("{name} {stated}"), first.map_or(0.0, |time| time.value))
            .or(header.rate.filter(|_| counts_frames).map(f64::recip))
            .unwrap_or(1.0);
        let seconds: Vec<_> = times.iter().map(|time| time.seconds(unit)).collect();
        let [falls, rises] =
            [steps().filter(|&step| step < 0.0).count(), steps().filter(|&step| step > 0.0).count()];
        Timing {
            has_times: self.has_times(),
            is_unnamed: !names::is_time(name),
            first,
            origin: header.start.filter(|start| start.clock != Clock::Number),
            unit,
            order: self.order,
            rate: header.rate.or_else(|| rate::of(&seconds)),
            least_step,
            burst_step: rate::burst_step(&seconds),
            is_newest_first: falls >= 3 && falls > 10 * rises,
            is_of_video: matches!(&self.source, Source::Counted { frames: Some(frames), .. } if frames.is_of_video),
        }
    }
}
