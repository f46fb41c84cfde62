//! Where a row does not follow the last one of its key: gaps in time, and new recordings.

use crate::checkpoint::last::{LastTime, LastTimes};
use crate::columns::clock::Timing;
use crate::message::{Message, counted, message, quoted};
use crate::values::time::{Clock, DAY_SECONDS as DAY, Time};
use crate::{Error, Options, Result, Row};

/// A step this many times the usual one is a gap. A few dropped samples are not.
const GAP: f64 = 10.0;
/// The usual step is a mean over about this many.
const MEMORY: u32 = 64;
/// Rows that share a time were stamped in packets, and the pause before the next is taken to be this short, in seconds.
const PACKET_PAUSE: f64 = 1.0;

/// Which steps in time count as breaks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Breaks {
    #[default]
    Ignore,
    Unusual,
    Beyond(f64),
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    breaks: Breaks,
    /// A record's first beat is not at its time 0, so no step back is a sign of disorder.
    are_beats: bool,
    is_newest_first: bool,
    file: u64,
    gaps: Occurrences,
    reversals: Occurrences,
    has_told_of_unread_time: bool,
    pub has_restarted: bool,
}

#[derive(Debug, Default)]
struct Occurrences {
    count: u64,
    has_told: bool,
}

impl Occurrences {
    /// Counts one more, and says whether it is the first.
    fn add(&mut self) -> bool {
        self.count += 1;
        !std::mem::replace(&mut self.has_told, true)
    }
}

impl Timeline {
    pub(crate) fn new(options: &Options) -> Self {
        let unless_given = if options.windowed { Breaks::Unusual } else { Breaks::Ignore };
        let breaks = options.max_gap.map_or(unless_given, Breaks::Beyond);
        Self { breaks, are_beats: options.beats, ..Self::default() }
    }

    /// Whether the user has said what a gap is, so that even steps may be gaps too.
    pub(crate) fn has_longest_step(&self) -> bool {
        matches!(self.breaks, Breaks::Beyond(_))
    }

    pub(crate) fn set_windowed(&mut self, windowed: bool) {
        if !self.has_longest_step() {
            self.breaks = if windowed { Breaks::Unusual } else { Breaks::Ignore };
        }
    }

    /// Takes in what the first rows show. `burst` is the longest step that is no gap, in seconds.
    pub(crate) fn expect(&mut self, timing: &Timing, burst: &mut Option<f64>) {
        self.is_newest_first = timing.is_newest_first;
        *burst = timing.burst_step.map(|pause| (3.0 * pause).max(burst.unwrap_or(0.0))).or(*burst);
    }

    pub(crate) fn start_file(&mut self) -> Result<()> {
        self.file += 1;
        if self.is_newest_first && self.breaks != Breaks::Ignore {
            return Err(Error::data(
                "time runs backwards from the newest row, and a window needs the oldest first; --newest-first reads the rows in reverse",
            ));
        }
        Ok(())
    }

    /// Whether there is a break before `row`.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        last_times: &mut LastTimes,
        burst: &mut Option<f64>,
        row: Row,
        notices: &mut Vec<Message>,
    ) -> bool {
        let is_wanted = self.breaks != Breaks::Ignore;
        if !is_wanted && !row.is_timed() {
            return false;
        }
        let last = last_times.or_insert_with(row.key().unwrap_or(""), LastTime::default);
        let time = self.time_of(row, notices);
        let earlier_file = last.file.take_if(|(file, _)| *file != self.file);
        last.file.get_or_insert((self.file, time.map(|time| time.value)));
        let Some((time, latest)) = time.and_then(|time| Some((time, last.latest.replace(time.value)?)))
        else {
            return is_wanted && earlier_file.is_some();
        };
        // An earlier run may have known only the time of day.
        let is_undated = time.clock == Clock::Local && (0.0..DAY).contains(&latest);
        let time = time
            .on(Clock::Day)
            .filter(|_| is_undated)
            .map_or(time, |value| Time { value, clock: Clock::Day });
        let passes_midnight = time.clock == Clock::Day && latest - time.value > DAY / 2.0;
        let step = time.value - latest + if passes_midnight { DAY } else { 0.0 };

        let written = || quoted(row.time_as_written().unwrap_or_default());
        if step < 0.0 {
            // Recordings that each count from the same start are in no wrong order.
            let restarts = self.are_beats
                || time.value == 0.0
                || earlier_file.is_some_and(|(_, first)| first == Some(time.value));
            self.has_restarted |= restarts;
            if !(restarts && matches!(time.clock, Clock::Number | Clock::Elapsed)) && self.reversals.add() {
                let cause = match earlier_file {
                    Some(_) => "are the files in order? A shell puts 10.csv before 2.csv",
                    None => "rows are taken in the order given",
                };
                notices.push(row.notice(format!("time runs backwards, to {}; {cause}", written())));
            }
            return is_wanted;
        }
        if step == 0.0 && self.breaks == Breaks::Unusual {
            *burst = Some(burst.unwrap_or(0.0).max(PACKET_PAUSE));
        }
        let unit = if time.clock == Clock::Number { row.time_unit() } else { 1.0 };
        let longest = match self.breaks {
            Breaks::Ignore => f64::INFINITY,
            Breaks::Beyond(longest) => longest,
            Breaks::Unusual if last.steps == 0 => f64::INFINITY,
            Breaks::Unusual => (GAP * last.usual_step).max(burst.map_or(0.0, |pause| pause / unit)),
        };
        // Rows that share a coarse timestamp say nothing of the pace.
        if step > 0.0 {
            let change = step.min(longest) - last.usual_step;
            if last.steps < MEMORY {
                last.steps += 1;
                last.usual_step += change / f64::from(last.steps);
            } else {
                last.usual_step += change / f64::from(MEMORY);
            }
        }
        if step > longest && self.gaps.add() {
            let message =
                message!("a gap in time before {}, which no window spans (see --max-gap)", written());
            notices.push(row.notice(message));
        }
        step > longest
    }

    /// The row's time. If it cannot be read, gaps would go unseen, so the user is told once.
    #[inline]
    fn time_of(&mut self, row: Row, notices: &mut Vec<Message>) -> Option<Time> {
        if row.stamp().is_none() && self.breaks != Breaks::Ignore && !self.has_told_of_unread_time {
            let fault = Time::parse(row.time()?, row.date_order()).err()?;
            self.has_told_of_unread_time = true;
            notices.push(row.notice(message!("gaps in time cannot be seen, since ").and(fault)));
        }
        row.stamp()
    }

    pub(crate) fn report_counts(&mut self, notices: &mut Vec<Message>) {
        for (occurrences, noun) in [(&mut self.gaps, "gap"), (&mut self.reversals, "backward step")] {
            let count = std::mem::take(&mut occurrences.count);
            notices.extend((count > 1).then(|| message!("{} in time, in all", counted(count, noun))));
        }
    }
}
