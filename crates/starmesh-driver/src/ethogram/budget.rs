//! Time budgets: how much of a recording, or of each bin of it, each class takes.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use starmesh_io::push_csv_cell;

use super::{Bout, Ethogram, Unit};

const MOST_BINS: usize = 100_000;
/// A time this near a bin's edge is on it. It is more than a Unix time's rounding, and less than a sample of sound.
const SLACK: f64 = 0.5e-6;

/// One class's part of a recording, or of a bin. Lengths are in the recording's [`Unit`].
#[derive(Debug, Clone, PartialEq)]
pub struct Budget {
    /// Its place among the classes.
    pub class: usize,
    /// `None` for the whole recording.
    pub bin_start: Option<f64>,
    /// A bout that crosses an edge is split between the bins.
    pub time: f64,
    /// Of the time that has a class, from 0 to 1.
    pub share: Option<f64>,
    /// Those that start here, so that the bins add up to the whole.
    pub bouts: u64,
    /// The mean of their whole lengths.
    pub mean_bout: Option<f64>,
    /// From the start of the recording or bin to the first of them.
    pub latency: Option<f64>,
}

/// The bins are too short for a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct TooManyBins {
    key: String,
    length: f64,
    unit: Unit,
}

impl fmt::Display for TooManyBins {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let recording = if self.key.is_empty() { "the recording".into() } else { format!("{:?}", self.key) };
        let (least, unit) = (self.length / MOST_BINS as f64, self.unit.name());
        let least = if self.unit == Unit::Rows { least.ceil() } else { (least * 1e3).ceil() / 1e3 };
        write!(f, "{recording} would have over 100,000 bins; give bins of {least} {unit} or more")
    }
}

impl std::error::Error for TooManyBins {}

impl Unit {
    fn name(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Rows => "rows",
        }
    }
}

impl Ethogram {
    /// A budget for each of the `classes` in the whole recording, and then in each bin of length `bin`.
    pub fn budgets(&self, classes: usize, bin: Option<f64>) -> Result<Vec<Budget>, TooManyBins> {
        let mut budgets = self.whole_budgets(classes);
        if let Some(width) = bin {
            let refusal = || TooManyBins { key: self.key.clone(), length: self.length, unit: self.unit };
            let bins = Bins::over(self.length, width).ok_or_else(refusal)?;
            for (bin, tallies) in self.tallies(classes, bins).iter().enumerate() {
                budgets.extend(Tally::budgets(tallies, Some(bins.start(bin))));
            }
        }
        Ok(budgets)
    }

    pub(super) fn whole_budgets(&self, classes: usize) -> Vec<Budget> {
        let mut tallies = vec![Tally::default(); classes];
        for bout in self.bouts_among(classes) {
            tallies[bout.class].count(bout);
            tallies[bout.class].time += bout.length();
        }
        Tally::budgets(&tallies, None).collect()
    }

    /// For each bin, a tally of each class.
    fn tallies(&self, classes: usize, bins: Bins) -> Vec<Vec<Tally>> {
        let mut tallies = vec![vec![Tally::default(); classes]; bins.count];
        for bout in self.bouts_among(classes) {
            for (nth, (bin, time)) in bins.split(&bout.span).enumerate() {
                let tally = &mut tallies[bin][bout.class];
                tally.time += time;
                if nth == 0 {
                    tally.count(bout);
                }
            }
        }
        tallies
    }

    pub(super) fn bouts_among(&self, classes: usize) -> impl Iterator<Item = &Bout> {
        self.bouts.iter().filter(move |bout| bout.is_among(classes))
    }
}

impl Bout {
    pub(super) fn length(&self) -> f64 {
        self.span.end - self.span.start
    }

    /// Whether it is of one of the first `classes` classes, and has a place in time.
    pub(super) fn is_among(&self, classes: usize) -> bool {
        self.class < classes && (0.0..f64::MAX).contains(&self.length())
    }
}

impl Budget {
    /// Writes the CSV's first line.
    pub fn write_header(out: &mut dyn Write, unit: Unit, has_tracks: bool, has_bins: bool) -> io::Result<()> {
        let track = if has_tracks { "track," } else { "" };
        let bin_start = if has_bins { "bin_start," } else { "" };
        writeln!(out, "key,{track}{bin_start}class,{},share,bouts,mean_bout,latency", unit.name())
    }

    /// Writes its line of the CSV.
    pub fn write(
        &self,
        out: &mut dyn Write,
        key: &str,
        track: Option<&str>,
        classes: &[String],
        has_bins: bool,
    ) -> io::Result<()> {
        let cell = |number: Option<f64>| number.filter(|n| n.is_finite()).map_or_else(String::new, rounded);
        let mut line = Vec::new();
        push_csv_cell(&mut line, key);
        track.inspect(|track| push_csv_cell(&mut line, track));
        if has_bins {
            push_csv_cell(&mut line, &cell(self.bin_start));
        }
        push_csv_cell(&mut line, classes.get(self.class).map_or("", String::as_str));
        for number in [Some(self.time), self.share, Some(self.bouts as f64), self.mean_bout, self.latency] {
            push_csv_cell(&mut line, &cell(number));
        }
        line.push(b'\n');
        // Each cell came with a comma before it.
        out.write_all(&line[1..])
    }
}

fn rounded(number: f64) -> String {
    format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').into()
}

/// Equal stretches from a recording's start. The last may be cut short.
#[derive(Clone, Copy)]
struct Bins {
    width: f64,
    count: usize,
}

impl Bins {
    /// `None` if there would be too many, as there would of bins with no width.
    fn over(length: f64, width: f64) -> Option<Self> {
        let bins = (width > 0.0).then_some(Self { width: width.min(f64::MAX), count: 0 })?;
        let count = bins.place(length).ceil() as usize;
        (count <= MOST_BINS).then_some(Self { count, ..bins })
    }

    /// Each bin that `span` reaches into, and how much of it is there.
    fn split(self, span: &Range<f64>) -> impl Iterator<Item = (usize, f64)> {
        let first = (self.place(span.start) as usize).min(self.count.saturating_sub(1));
        let end = (self.place(span.end).ceil() as usize).max(first + 1).min(self.count);
        (first..end).map(move |bin| {
            let from = if bin == first { span.start } else { self.start(bin) };
            let to = if bin + 1 == end { span.end } else { self.start(bin + 1) };
            (bin, to - from)
        })
    }

    fn start(self, bin: usize) -> f64 {
        bin as f64 * self.width
    }

    /// How many bins lie before `time`. At an edge it is whole, though 0.3 / 0.1 is not.
    fn place(self, time: f64) -> f64 {
        let place = time / self.width;
        if (place - place.round()).abs() * self.width < SLACK { place.round() } else { place }
    }
}

/// What one class has so far, in one stretch.
#[derive(Clone, Default)]
struct Tally {
    time: f64,
    bouts: u64,
    bout_time: f64,
    first_start: Option<f64>,
}

impl Tally {
    fn count(&mut self, bout: &Bout) {
        self.bouts += 1;
        self.bout_time += bout.length();
        self.first_start.get_or_insert(bout.span.start);
    }

    fn budgets(of_classes: &[Self], bin_start: Option<f64>) -> impl Iterator<Item = Budget> {
        let all: f64 = of_classes.iter().map(|tally| tally.time).sum();
        of_classes.iter().enumerate().map(move |(class, tally)| Budget {
            class,
            bin_start,
            time: tally.time,
            share: (all > 0.0).then(|| tally.time / all),
            bouts: tally.bouts,
            mean_bout: (tally.bouts > 0).then(|| tally.bout_time / tally.bouts as f64),
            latency: tally.first_start.map(|start| (start - bin_start.unwrap_or(0.0)).max(0.0)),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::super::made_up::{random_rows, spelled};
    use super::*;

    fn csv(ethogram: &Ethogram, classes: &[&str], bin: Option<f64>) -> Vec<String> {
        let classes: Vec<_> = classes.iter().map(ToString::to_string).collect();
        let mut out = Vec::new();
        Budget::write_header(&mut out, ethogram.unit, false, bin.is_some()).unwrap();
        for budget in ethogram.budgets(classes.len(), bin).unwrap() {
            budget.write(&mut out, &ethogram.key, None, &classes, bin.is_some()).unwrap();
        }
        String::from_utf8(out).unwrap().lines().map(String::from).collect()
    }

    #[test]
    fn time_is_split_across_bins_and_a_bout_counts_where_it_starts() {
        let expected = [
            "key,bin_start,class,seconds,share,bouts,mean_bout,latency",
            "m,,rest,2,0.571429,2,1,0.5",
            "m,,run,1.5,0.428571,1,1.5,1.5",
            "m,0,rest,1,0.666667,1,1,0.5",
            "m,0,run,0.5,0.333333,1,1.5,1.5",
            "m,2,rest,1,0.5,1,1,1",
            "m,2,run,1,0.5,0,,",
            "m,4,rest,0,,0,,",
            "m,4,run,0,,0,,",
        ];
        assert_eq!(csv(&spelled("m", ".aabbbaa.", 2.0), &["rest", "run"], Some(2.0)), expected);
    }

    #[test]
    fn names_are_quoted_and_kept_from_being_formulas() {
        let ethogram = Ethogram { unit: Unit::Rows, ..spelled("=a,b", "aaaaaaaaaa", 1.0) };
        let expected = [
            "key,class,rows,share,bouts,mean_bout,latency",
            r#""'=a,b","say ""hi""",10,1,1,10,0"#,
            r#""'=a,b",'@home,0,0,0,,"#,
        ];
        assert_eq!(csv(&ethogram, &["say \"hi\"", "@home"], None), expected);
    }

    /// Rates and bins that floats cannot hold, beside whole rows, which they can.
    #[test]
    fn bins_hold_what_their_rows_do_however_times_are_rounded() {
        let mut random = Pcg64::seed_from_u64(1);
        for case in 0..300 {
            let (rate, per_bin) = ([10.0, 30.0, 29.97, 44_100.0][case % 4], random.random_range(1..8));
            let rows = random_rows(&mut random, case % 61);
            let mut ethogram = spelled("", &rows, rate);
            if case % 3 == 0 {
                let as_unix_time = |time: &mut f64| *time = (1.7e9 + *time) - 1.7e9;
                as_unix_time(&mut ethogram.length);
                let spans = ethogram.bouts.iter_mut().map(|bout| &mut bout.span);
                spans.flat_map(|span| [&mut span.start, &mut span.end]).for_each(as_unix_time);
            }
            let budgets = ethogram.budgets(3, Some(per_bin as f64 / rate)).unwrap();
            assert_eq!(budgets.len(), 3 + 3 * rows.len().div_ceil(per_bin));
            let (rows, in_rows) = (rows.as_bytes(), |time: f64| (time * rate).round() as usize);
            for budget in &budgets[3..] {
                let first = in_rows(budget.bin_start.unwrap());
                let bin = first..rows.len().min(first + per_bin);
                let own = bin.clone().filter(|&row| rows[row] == b'a' + budget.class as u8);
                let starts = own.clone().filter(|&row| row == 0 || rows[row - 1] != rows[row]);
                assert_eq!(in_rows(budget.time), own.clone().count());
                assert_eq!(budget.time == 0.0, own.count() == 0);
                assert_eq!(budget.share.is_some(), rows[bin].iter().any(u8::is_ascii_alphabetic));
                assert_eq!(budget.bouts as usize, starts.clone().count());
                assert_eq!(budget.latency.map(in_rows), starts.min().map(|row| row - first));
            }
        }
    }

    #[test]
    fn too_many_bins_are_refused_with_a_length_that_would_do() {
        let ethogram = Ethogram { length: 3_600.0, ..spelled("day 1", "a", 1.0) };
        assert_eq!(
            ethogram.budgets(1, Some(0.0359)).unwrap_err().to_string(),
            "\"day 1\" would have over 100,000 bins; give bins of 0.036 seconds or more"
        );
        assert_eq!(ethogram.budgets(1, Some(0.036)).unwrap().len(), 1 + MOST_BINS);
        for bin in [0.0, -1.0, f64::NAN, f64::MIN_POSITIVE] {
            assert!(ethogram.budgets(1, Some(bin)).is_err(), "{bin}");
        }
        assert_eq!(csv(&ethogram, &["a"], Some(f64::INFINITY))[2], "day 1,0,a,1,1,1,1,0");
    }

    #[test]
    fn bouts_of_no_known_class_or_time_are_left_out() {
        let mut ethogram = spelled("m", "azaza", 1.0);
        ethogram.bouts[0].span.start = f64::NAN;
        ethogram.bouts[2].span.end = f64::INFINITY;
        assert_eq!(csv(&ethogram, &["a"], Some(9.0))[1..], ["m,,a,1,1,1,1,4", "m,0,a,1,1,1,1,4"]);
        ethogram.length = f64::NAN;
        assert_eq!(csv(&ethogram, &["a"], Some(9.0))[1..], ["m,,a,1,1,1,1,4"]);
    }
}
