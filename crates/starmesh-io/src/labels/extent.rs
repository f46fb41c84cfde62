//! The places that rows have had, and whether their clock starts again.

use super::label::Label;

/// Where a clock starts again, so that a mark could mean either pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Restart {
    InNewFile,
    WithinFile,
}

#[derive(Debug)]
pub(super) struct Extent {
    /// The number of the last row's file, and the first and the latest place in it.
    file: Option<u64>,
    pass: [f64; 2],
    earlier: Vec<[f64; 2]>,
    /// Rows past this place go over an earlier file's places again.
    repeats_after: f64,
    lowest: f64,
    highest: f64,
    rows: u64,
}

impl Extent {
    pub(super) fn new() -> Self {
        Self {
            file: None,
            pass: [0.0; 2],
            earlier: Vec::new(),
            repeats_after: f64::INFINITY,
            lowest: f64::INFINITY,
            highest: f64::NEG_INFINITY,
            rows: 0,
        }
    }

    /// Notes a row of the file with the number `file`.
    #[inline]
    pub(super) fn visit(&mut self, file: u64, place: f64) -> Option<Restart> {
        (self.lowest, self.highest) = (self.lowest.min(place), self.highest.max(place));
        self.rows += 1;
        if self.file != Some(file) {
            return self.start_file(file, place);
        }
        let (first, last) = (self.pass[0], std::mem::replace(&mut self.pass[1], place));
        if place > self.repeats_after {
            Some(Restart::InNewFile)
        } else {
            (place == first && last > first).then_some(Restart::WithinFile)
        }
    }

    /// Files that are only out of order, or whose ends overlap, are on one clock. One that starts where another did is not.
    #[cold]
    fn start_file(&mut self, file: u64, place: f64) -> Option<Restart> {
        self.earlier.extend(self.file.replace(file).map(|_| self.pass));
        self.pass = [place; 2];
        let starts_alike =
            |&&[first, last]: &&[f64; 2]| place == first || (place - first).abs() < (last - first) / 2.0;
        let firsts = self.earlier.iter().filter(starts_alike).map(|&[first, _]| first);
        self.repeats_after = firsts.fold(f64::INFINITY, f64::min);
        (place >= self.repeats_after).then_some(Restart::InNewFile)
    }

    /// The lowest place and the highest, if there has been a row.
    pub(super) fn span(&self) -> Option<[f64; 2]> {
        (self.lowest <= self.highest).then_some([self.lowest, self.highest])
    }

    /// Whether `label` runs past the rows by more than `steps` of their usual step.
    pub(super) fn clips(&self, label: &Label, steps: f64) -> bool {
        let slack = steps * (self.highest - self.lowest) / (self.rows.max(2) - 1) as f64;
        label.start < self.lowest - slack || label.end > self.highest + slack && label.end.is_finite()
    }
}
