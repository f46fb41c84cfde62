//! Praat's TextGrid.
//!
//! Praat reads only the numbers, texts and flags that stand free, so the long form, which names each, is the short
//! form with comments. See "TextGrid file formats" in its manual.

use super::{LineCounter, MarksFile, Sheet};
use crate::message::{Position, quoted};
use crate::{Error, Result};

pub(super) fn read(file: &MarksFile) -> Result<Option<Sheet>> {
    if !file.has_extension("textgrid") && !file.opens_with("File type = \"ooTextFile") {
        return Ok(None);
    }
    let other = || Error::data("this is no TextGrid in text; in Praat, choose Save > Save as text file");
    if file.opens_with("ooBinaryFile") {
        return Err(other());
    }
    let text = file.text()?;
    let mut values = Values { text: &text, offset: 0, lines: LineCounter::default() };
    if !values.text()?.starts_with("ooTextFile") || values.text()? != "TextGrid" {
        return Err(other());
    }
    values.span()?;
    let (mut sheet, mut tiers) = (Sheet::new(["tier", "start_s", "end_s", "label"]), Vec::new());
    for _ in 0..if text.contains("<absent>") && values.is_at_end() { 0 } else { values.count()? } {
        let has_intervals = values.text()? == "IntervalTier";
        let mut tier = values.text()?;
        if tiers.contains(&tier) {
            tier = format!("{tier} {}", tiers.len() + 1);
        }
        values.span()?;
        for _ in 0..values.count()? {
            let start = values.number()?;
            let position = values.position();
            let end = if has_intervals { values.number()? } else { start };
            let class = values.text()?.trim().to_owned();
            // Intervals fill their tier, so an empty one is what lies between marks.
            if !class.is_empty() || !has_intervals {
                sheet.rows.push((position, vec![tier.clone(), start.to_string(), end.to_string(), class]));
            }
        }
        tiers.push(tier);
    }
    match values.is_at_end() {
        true => Ok(Some(sheet)),
        false => Err(values.fault("there is more here than its counts of tiers and intervals say".into())),
    }
}

enum Value {
    Number(f64),
    Text(String),
}

struct Values<'a> {
    text: &'a str,
    offset: usize,
    lines: LineCounter,
}

impl Values<'_> {
    fn next(&mut self) -> Option<Value> {
        loop {
            let rest = self.text[self.offset..].trim_start_matches(|c: char| c.is_whitespace() || c == '=');
            let (value, after) = match rest.chars().next()? {
                '!' => (None, rest.split_once('\n')?.1),
                '"' => {
                    // A quote within a text is doubled.
                    let mut end = 1 + rest[1..].find('"')?;
                    while rest[end + 1..].starts_with('"') {
                        end += 2 + rest[end + 2..].find('"')?;
                    }
                    (Some(Value::Text(rest[1..end].replace("\"\"", "\""))), &rest[end + 1..])
                }
                _ => {
                    let end = rest.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(rest.len());
                    let number = rest[..end].parse().ok().filter(|number: &f64| number.is_finite());
                    (number.map(Value::Number), &rest[end..])
                }
            };
            self.offset = self.text.len() - after.len();
            if value.is_some() {
                return value;
            }
        }
    }

    fn position(&mut self) -> Position {
        self.lines.at(self.text, self.offset)
    }

    fn fault(&mut self, what: String) -> Error {
        Error::data(format!("{what}; open the file in Praat, and save it again")).at(self.position())
    }

    fn misplaced(&mut self, found: Option<Value>, expected: &str) -> Error {
        self.fault(match found {
            Some(Value::Number(number)) => format!("{number} stands where {expected} belongs"),
            Some(Value::Text(text)) => format!("{} stands where {expected} belongs", quoted(&text)),
            None => format!("the file ends where {expected} belongs"),
        })
    }

    fn text(&mut self) -> Result<String> {
        match self.next() {
            Some(Value::Text(text)) => Ok(text),
            other => Err(self.misplaced(other, "a text in quotes")),
        }
    }

    fn number(&mut self) -> Result<f64> {
        match self.next() {
            Some(Value::Number(number)) => Ok(number),
            other => Err(self.misplaced(other, "a number")),
        }
    }

    fn count(&mut self) -> Result<u64> {
        match self.next() {
            Some(Value::Number(count)) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u64),
            other => Err(self.misplaced(other, "a count")),
        }
    }

    /// Passes over the start and the end of a grid or a tier.
    fn span(&mut self) -> Result<f64> {
        self.number().and_then(|_| self.number())
    }

    fn is_at_end(&mut self) -> bool {
        Values { text: self.text, offset: self.offset, lines: LineCounter::default() }.next().is_none()
    }
}
