//! Why marks match no row.

use crate::SortFew;
use crate::message::{Message, message};
use crate::values::time::{self, Clock, Time};

const HOUR: f64 = 3600.0;

/// Where some marks lie and where the rows do, in the data's own terms.
pub(super) struct Spans {
    pub marks: [f64; 2],
    pub rows: [f64; 2],
    pub clock: Clock,
    /// The seconds in one of the clock's units, and the rows in a second, if the marks go by time.
    pub unit: Option<f64>,
    pub rate: Option<f64>,
}

impl Spans {
    /// Both spans, and the likeliest reason why they differ.
    pub(super) fn explain(&self) -> Message {
        let [marks, rows] = [self.marks, self.rows].map(|span| self.written(span));
        let cause = self.zone().or_else(|| self.scale()).unwrap_or_else(|| match self.unit {
            Some(_) => {
                message!("they may be of another file, or on another clock, which --label-offset moves")
            }
            None => message!("they may be of another file"),
        });
        message!("the marks lie {}, and the rows {}; ", marks, rows).and(cause)
    }

    fn written(&self, span: [f64; 2]) -> String {
        let [start, end] = span.map(|value| {
            let mut text = String::new();
            Time { value: time::rounded(value), clock: self.clock }.write_to(&mut text);
            text
        });
        format!("from {start} to {end}")
    }

    fn counts_from_zero(&self) -> bool {
        matches!(self.clock, Clock::Number | Clock::Elapsed) && time::unix_unit(self.rows[0]).is_none()
    }

    fn fits(&self, moved: impl Fn(f64) -> f64) -> bool {
        let slack = (self.rows[1] - self.rows[0]) / 50.0;
        self.marks.iter().all(|&end| (self.rows[0] - slack..=self.rows[1] + slack).contains(&moved(end)))
    }

    fn zone(&self) -> Option<Message> {
        let unit = self.unit.filter(|_| !self.counts_from_zero())?;
        let mut hours = (1..=28).flat_map(|halves| [1.0, -1.0].map(|sign| sign * f64::from(halves) / 2.0));
        let fits = |hours: &f64| self.fits(|end| end + hours * HOUR / unit);
        let hours =
            hours.clone().filter(|hours| hours.fract() == 0.0).find(fits).or_else(|| hours.find(fits))?;
        Some(message!(
            "they may be in another time zone, since --label-offset {}h would bring them in",
            hours
        ))
    }

    fn scale(&self) -> Option<Message> {
        self.unit?;
        let zero = if self.counts_from_zero() { 0.0 } else { self.rows[0] };
        let mut units = vec![(1e3, "milliseconds", "ms"), (1e6, "microseconds", "us")];
        units.extend(self.rate.filter(|&rate| rate > 4.0).map(|rate| (rate, "frames or samples", "row")));
        units.sort_few_by(|a, b| a.0.total_cmp(&b.0));
        // Any small number fits once it is divided.
        let is_far = self.marks[1] - zero > 3.0 * (self.rows[1] - zero);
        units.retain(|(factor, ..)| is_far && self.fits(|end| zero + (end - zero) / factor));
        let (_, unit, word) = units.first()?;
        Some(message!(
            "they may be in another unit; for {}, name the columns start_{} and end_{}",
            unit,
            word,
            word
        ))
    }
}
