//! Dates, times of day and durations, taken apart into their fields.
//!
//! Loggers combine fields and separators in more ways than a list of formats could hold.

use jiff::civil::Date;

use crate::DateOrder::{self, DayFirst, MonthFirst, YearFirst};

pub(super) const SECOND: i64 = 1_000_000;
pub(super) const DAY: i64 = 86_400 * SECOND;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The part of a cell that is still to be read.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a>(pub &'a str);

/// A number, and how many digits it was written with. A month's name has none.
type Field = (i64, usize);

/// Three fields that are a date in some order.
pub(super) struct Fields {
    fields: [Field; 3],
    pub orders: &'static [DateOrder],
}

impl Fields {
    /// Microseconds from 1970 to the date's midnight.
    pub(super) fn midnight(&self, order: DateOrder) -> Option<i64> {
        let [a, b, c] = self.fields;
        let ((year, digits), (month, _), (day, _)) = match order {
            DayFirst => (c, b, a),
            MonthFirst => (c, a, b),
            YearFirst => (a, b, c),
        };
        // Two digits are 1969 to 2068, as in POSIX.
        let year = if digits == 4 { year } else { year + if year < 69 { 2000 } else { 1900 } };
        let date = Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() * SECOND)
    }
}

impl<'a> Scan<'a> {
    fn take(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.bytes().take_while(belongs).count());
        taken
    }

    fn eat(&mut self, letters: &[char]) -> bool {
        self.0.strip_prefix(letters).inspect(|rest| self.0 = rest).is_some()
    }

    /// Tries `read`, and goes back if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub(super) fn skip(&mut self, bytes: &[u8]) {
        self.take(|byte| bytes.contains(byte));
    }

    fn digits(&mut self, most: usize) -> Option<Field> {
        let digits = Some(self.take(u8::is_ascii_digit)).filter(|digits| digits.len() <= most)?;
        Some((digits.parse().ok()?, digits.len()))
    }

    /// One of `names`, or three letters or more from its start.
    fn name(&mut self, names: &[&str]) -> Option<usize> {
        self.attempt(|scan| {
            let word = Some(scan.take(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
            names
                .iter()
                .position(|name| name.get(..word.len()).is_some_and(|name| name.eq_ignore_ascii_case(word)))
        })
    }

    fn field(&mut self) -> Option<Field> {
        self.name(&MONTHS).map(|month| (month as i64 + 1, 0)).or_else(|| self.digits(4))
    }

    /// Two digits for the year are read in the `preferred` order wherever that is possible.
    pub(super) fn date(&mut self, preferred: Option<DateOrder>) -> Option<Fields> {
        if self.name(&WEEKDAYS).is_some() {
            self.skip(b", ");
        }
        let is_separator = |byte: &u8| b"/-., ".contains(byte);
        let (a, first, b) = (self.field()?, self.take(is_separator), self.field()?);
        let (second, c) = (self.take(is_separator), self.digits(4)?);
        let has_name = a.1 == 0 || b.1 == 0;
        if !has_name && (first != second || !["/", "-", "."].contains(&first)) {
            return None;
        }
        let orders: &[_] = match (a.1, b.1, c.1) {
            (4, 0..=2, 1..=2) => &[YearFirst],
            (0, 1..=2, 2 | 4) => &[MonthFirst],
            (2, 0..=2, 2) if preferred == Some(YearFirst) => &[YearFirst],
            (1..=2, 0, 2 | 4) => &[DayFirst],
            (1..=2, 1..=2, 4) | (2, 2, 2) if first == "." => &[DayFirst],
            (2, 1..=2, 2) if first != "." => &[DayFirst, MonthFirst, YearFirst],
            (1..=2, 1..=2, 2 | 4) if first != "." => &[DayFirst, MonthFirst],
            _ => return None,
        };
        Some(Fields { fields: [a, b, c], orders })
    }

    /// `H:MM`, `H:MM:SS` or `MM:SS.f` in microseconds, and whether a clock could show it.
    pub(super) fn time(&mut self) -> Option<(i64, bool)> {
        let sixtieths = |scan: &mut Self| {
            scan.eat(&[':']).then(|| scan.digits(2))?.map(|field| field.0).filter(|&count| count <= 60)
        };
        let (mut hours, minutes) = (self.digits(5)?.0, sixtieths(self)?);
        let seconds = self.attempt(sixtieths);
        let fraction = self.attempt(|scan| {
            let digits = scan.eat(&['.', ',', ':']).then(|| scan.take(u8::is_ascii_digit))?;
            let digits = &digits[..digits.len().min(7)];
            Some((digits.parse::<i64>().ok()? * 10_i64.pow(7 - digits.len() as u32) + 5) / 10)
        });
        if let (None, Some(fraction)) = (seconds, fraction) {
            return Some(((hours * 60 + minutes) * SECOND + fraction, false));
        }
        if let Some(is_afternoon) = self.attempt(Self::half_of_day) {
            hours = (hours <= 12).then_some(hours % 12 + 12 * i64::from(is_afternoon))?;
        }
        let whole = (hours * 60 + minutes) * 60 + seconds.unwrap_or(0);
        Some((whole * SECOND + fraction.unwrap_or(0), hours < 24))
    }

    fn half_of_day(&mut self) -> Option<bool> {
        self.eat(&[' ', '\u{a0}', '\u{202f}']);
        let word = self.take(|byte| byte.is_ascii_alphabetic() || *byte == b'.');
        ["am", "pm", "a.m.", "p.m."]
            .iter()
            .position(|half| word.eq_ignore_ascii_case(half))
            .map(|at| at % 2 == 1)
    }

    /// `Z`, `UTC`, `+01`, `+0100` or `GMT+01:00`, in microseconds east.
    pub(super) fn offset(&mut self) -> Option<i64> {
        self.skip(b" ");
        let zone = self.take(u8::is_ascii_alphabetic);
        if !["", "Z", "z", "UTC", "GMT"].contains(&zone) {
            return None;
        }
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        if !self.eat(&['+', '-']) {
            return (!zone.is_empty()).then_some(0);
        }
        let (hours, minutes) = match self.digits(4)? {
            (both, 3..) => (both / 100, both % 100),
            (hours, _) if self.eat(&[':']) => (hours, self.digits(2)?.0),
            (hours, _) => (hours, 0),
        };
        // Go names the zone after its offset.
        self.skip(b" ");
        self.take(u8::is_ascii_uppercase);
        (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes) * 60 * SECOND)
    }

    /// `2 days ` or `1 day, `, as pandas and Python put it before a duration's hours.
    pub(super) fn days(&mut self) -> Option<i64> {
        self.attempt(|scan| {
            let (days, _) = scan.digits(5)?;
            scan.0 = scan.0.strip_prefix(" day")?;
            scan.skip(b"s, ");
            Some(days * DAY)
        })
    }
}
