//! Numbers as people write them.

use std::fmt::Write;

use crate::message::{message, quoted};
use crate::{Decimal, Error, Result, Separator};

/// Whether a cell says "no class". The list is short, because `none` or `-` may be a class.
pub fn is_unlabelled(text: &str) -> bool {
    matches!(text, "" | "?" | "NA" | "#N/A")
        || ["nan", "null", "<NA>"].iter().any(|m| text.eq_ignore_ascii_case(m))
}

/// Whether a cell says "no number".
pub(crate) fn is_missing(text: &str) -> bool {
    is_unlabelled(text) || ["na", "n/a", "none"].iter().any(|mark| text.eq_ignore_ascii_case(mark))
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub(crate) fn boolean(text: &str) -> Option<f64> {
    [("false", 0.0), ("true", 1.0)]
        .into_iter()
        .find(|(word, _)| text.eq_ignore_ascii_case(word))
        .map(|pair| pair.1)
}

/// The value of a number with a decimal point.
pub(crate) fn plain(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// The value of a number under either decimal mark.
pub(crate) fn either(text: &str) -> Option<f64> {
    let with_comma = |text: &str| has_decimal_comma(text).then(|| plain(&text.replace(',', ".")))?;
    plain(text).or_else(|| match negated(text) {
        Some(digits) => plain(digits).or_else(|| with_comma(digits)).map(|number| -number),
        None => with_comma(text),
    })
}

/// The digits of a negative number as typesetters and accountants write it: `−2.5`, `(2.5)` or `2.5-`.
fn negated(text: &str) -> Option<&str> {
    let digits = (text.strip_prefix(['−', '–']))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'))
        .or_else(|| text.strip_suffix(['-', '−']))?;
    Some(digits.trim())
        .filter(|digits| digits.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.'))
}

/// Writes what `Display` would. A recording has a time in each of millions of rows, so millionths take a short cut.
pub(crate) fn write(number: f64, out: &mut String) {
    let millionths = (number * 1e6 + 0.5) as u64;
    if !(1e-6..4e9).contains(&number) || millionths as f64 / 1e6 != number {
        _ = write!(out, "{number}");
        return;
    }
    let (mut digits, mut rest, mut start) = ([b'.'; 20], millionths, 20);
    while rest > 0 || start > 12 {
        start -= 1;
        if start != 13 {
            (digits[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
        }
    }
    let text = str::from_utf8(&digits[start..]).unwrap_or_default();
    out.push_str(text.trim_end_matches('0').trim_end_matches('.'));
}

/// Whether `text` is a number under either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    fast_float2::parse::<f64, _>(text).is_ok() || has_decimal_comma(text)
}

fn has_decimal_comma(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(',').is_some_and(|(whole, fraction)| {
        digits(whole.trim_start_matches(['-', '+', '−']))
            && fraction.starts_with(|c: char| c.is_ascii_digit())
            && plain(fraction).is_some()
            && !fraction.contains('.')
    })
}

/// Whether `text` is meant as a number, though perhaps dressed as `1,234.5`, `(2)`, `$3` or `4%`.
///
/// Such a column must be an error, not text: passing it through would quietly drop a feature.
pub(crate) fn is_meant_as_number(text: &str) -> bool {
    if is_number(text) {
        return true;
    } else if text.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return false;
    }
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "()+-−–$€£¥%".contains(c));
    let groups: Vec<_> = bare.split(|c: char| c.is_whitespace() || ",.'’．".contains(c)).collect();
    // Dates such as 31.01.2024 have an inner group that is not of thousands.
    let inner = groups.get(1..groups.len() - 1).unwrap_or_default();
    groups.iter().all(|group| !group.is_empty() && group.chars().all(char::is_numeric))
        && (bare.contains(',') || inner.iter().all(|group| group.len() == 3))
}

/// Whether the comma of `text` could as well separate thousands, as in `1,234`.
fn could_be_thousands(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).split_once(',').is_some_and(|(whole, fraction)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
    })
}

/// What separates the thousands of `text`, where that is beyond doubt: `1,234.5`, `1.234,5`, `1 234`.
fn thousands_separator(text: &str) -> Option<char> {
    let digits = text.trim_start_matches(['-', '+', '−']);
    let separator = digits.chars().find(|letter| !letter.is_ascii_digit())?;
    let (whole, fraction) = match separator {
        ',' => digits.split_once('.')?,
        '.' => digits.split_once(',')?,
        '\u{a0}' | '\u{202f}' | '\'' | '’' => digits.split_once(['.', ',']).unwrap_or((digits, "")),
        _ => return None,
    };
    let mut groups = whole.split(separator).map(str::len);
    let is_regular = matches!(groups.next(), Some(1..=3)) && groups.all(|length| length == 3);
    (is_regular && !fraction.contains(separator)).then_some(separator)
}

/// Reads numbers, holding all of them to the first decimal mark it meets.
#[derive(Debug, Default)]
pub(crate) struct Numbers {
    pub mark: Option<Decimal>,
    /// Semicolons are what spreadsheets use where the comma is taken by decimals.
    expects_comma: bool,
    scratch: String,
}

impl Numbers {
    pub(crate) fn new(mark: Option<Decimal>, separator: Option<Separator>) -> Self {
        Self { mark, expects_comma: separator == Some(Separator::Semicolon), scratch: String::new() }
    }

    /// Settles on the comma if `text` proves it, so that `1,234` earlier in the row is no riddle.
    pub(crate) fn learn_from(&mut self, text: &str) {
        let text = negated(text).unwrap_or(text);
        if self.mark.is_none() && has_decimal_comma(text) && (self.expects_comma || !could_be_thousands(text))
        {
            self.mark = Some(Decimal::Comma);
        }
    }

    /// The value of `text`, or NaN if it is missing.
    #[inline]
    pub(crate) fn parse(&mut self, text: &str) -> Result<f64> {
        if self.mark == Some(Decimal::Point)
            && let Ok(number) = fast_float2::parse(text)
        {
            return Ok(number);
        }
        self.parse_with_care(text.trim())
    }

    fn parse_with_care(&mut self, text: &str) -> Result<f64> {
        let (number, mark) = if let Ok(number) = fast_float2::parse(text) {
            (number, text.contains('.').then_some(Decimal::Point))
        } else if is_missing(text) {
            return Ok(f64::NAN);
        } else if let Some(number) = boolean(text) {
            return Ok(number);
        } else if let Some(digits) =
            negated(text).filter(|digits| negated(digits).is_none() && is_meant_as_number(digits))
        {
            return self.parse_with_care(digits).map(|number| -number);
        } else {
            self.respell(text)?
        };
        match (self.mark, mark) {
            (Some(settled), Some(mark)) if settled != mark => Err(Error::data(message!(
                "{} has a {}, but the decimal mark is a {}; save numbers without thousands \
                 separators, or set the mark with --decimal",
                quoted(text),
                mark,
                settled
            ))),
            (None, Some(Decimal::Comma)) if !self.expects_comma && could_be_thousands(text) => {
                Err(Error::data(message!(
                    "the comma in {} could mark decimals or thousands; give --decimal comma, or save numbers \
                     without thousands separators",
                    quoted(text)
                )))
            }
            _ => {
                self.mark = self.mark.or(mark);
                Ok(number)
            }
        }
    }

    /// Reads a number that has a decimal comma, thousands separators or a typographic minus.
    fn respell(&mut self, text: &str) -> Result<(f64, Option<Decimal>)> {
        let thousands = thousands_separator(text);
        self.scratch.clear();
        // Loggers pad between the sign and the digits.
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        let letters =
            sign.chars().chain(digits.trim_start().chars()).filter(|&letter| Some(letter) != thousands);
        self.scratch.extend(letters.map(|letter| if letter == '−' { '-' } else { letter }));
        let comma = self.scratch.find(',').filter(|_| has_decimal_comma(&self.scratch));
        if let Some(place) = comma {
            self.scratch.replace_range(place..=place, ".");
        }
        let Ok(number) = fast_float2::parse(&self.scratch) else {
            let mend = if is_meant_as_number(text) {
                "save it in plain digits, without spaces or units"
            } else {
                "mend the cell"
            };
            return Err(Error::data(message!(
                "{} is not a number; {}, name it in --missing-value, or --ignore the column if it is not a feature",
                quoted(text),
                mend
            )));
        };
        let point = self.scratch.contains('.').then_some(Decimal::Point);
        Ok((number, comma.map(|_| Decimal::Comma).or(point)))
    }
}
