//! Weka's ARFF, dense and sparse.

use crate::message::{counted, quoted};
use crate::records::{Declared, Header, Line, Lines, Reader, Record, Slot, Step};
use crate::{Error, Result, limits, names};

enum Kind {
    Numeric,
    /// The values, sorted, and the one declared first.
    Nominal(Vec<String>, String),
    Text,
}

pub(crate) struct Arff {
    lines: Lines,
    header: Header,
    kinds: Vec<Kind>,
}

impl Arff {
    pub(crate) fn open(mut lines: Lines) -> Result<Self> {
        let (mut header, mut kinds) = (Header::default(), Vec::new());
        let mut class_name = "class".to_owned();
        // The lines are still held, so the limit on a line bounds the whole header.
        loop {
            if lines.advance(true)? == Line::End {
                return Err(Error::data("the header has no @data line"));
            }
            let line = lines.text()?.trim();
            let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let fault = match word.to_ascii_lowercase().as_str() {
                "@data" if kinds.is_empty() => Error::data("no @attribute comes before @data"),
                "@data" => break,
                "@attribute" if kinds.len() == limits::COLUMNS => {
                    Error::data(format!("there are more than the limit of {} attributes", limits::COLUMNS))
                }
                "@attribute" => match attribute(rest) {
                    Ok((name, kind)) => {
                        header.push(
                            name,
                            if let Kind::Numeric = kind { Declared::Numeric } else { Declared::Aside },
                        );
                        if let Kind::Nominal(values, _) = &kind {
                            header.allowed.insert(kinds.len(), values.clone());
                        }
                        kinds.push(kind);
                        continue;
                    }
                    Err(fault) => fault,
                },
                word if word.is_empty() || word.starts_with('%') || word == "@relation" => continue,
                // KEEL's data sets repeat the attributes' roles in these.
                "@inputs" | "@input" => continue,
                "@outputs" | "@output" => {
                    class_name = rest.trim().to_owned();
                    continue;
                }
                _ => Error::data(format!("expected @attribute or @data, found {}", quoted(word))),
            };
            return Err(fault.at(lines.position()));
        }
        lines.release();
        let named = header.names.iter().position(|name| names::same(name, &class_name));
        if let Some(class) =
            named.or_else(|| kinds.iter().rposition(|kind| matches!(kind, Kind::Nominal(..))))
        {
            header.declared[class] = Declared::Class;
        }
        Ok(Self { lines, header, kinds })
    }

    fn read_dense(&self, mut rest: &str, record: &mut Record) -> Result<()> {
        while !is_over(rest) && record.len() < self.kinds.len() {
            let slot = self.value(&mut rest, record.len(), record)?;
            record.slots.push(slot);
        }
        if record.len() < self.kinds.len() || !is_over(rest) {
            let found = if is_over(rest) { counted(record.len() as u64, "value") } else { "more".to_owned() };
            return Err(Error::data(format!(
                "there are {} attributes, but the row has {found}",
                self.kinds.len()
            )));
        }
        Ok(())
    }

    /// What a sparse row leaves out is 0, which for a nominal attribute is its first value.
    fn read_sparse(&self, mut rest: &str, record: &mut Record) -> Result<()> {
        for kind in &self.kinds {
            match kind {
                Kind::Numeric => record.push_number(0.0),
                Kind::Nominal(_, first) => record.push_text(first),
                Kind::Text => record.push_text(""),
            }
        }
        loop {
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix('}') {
                return if is_over(after) { Ok(()) } else { Err(Error::data("the row goes on after its }")) };
            }
            let (index, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let Some(index) = index.parse::<usize>().ok().filter(|&index| index < self.kinds.len()) else {
                let last = self.kinds.len() - 1;
                return Err(Error::data(format!(
                    "expected }} or an index from 0 to {last}, found {}",
                    quoted(index)
                )));
            };
            rest = after;
            record.slots[index] = self.value(&mut rest, index, record)?;
        }
    }

    fn value(&self, rest: &mut &str, index: usize, record: &mut Record) -> Result<Slot> {
        let start = record.text.len();
        let here = |error: Error| error.in_column(&self.header.names[index]);
        token(rest, &mut record.text).map_err(here)?;
        match (&record.text[start..], &self.kinds[index]) {
            ("?", _) => Ok(Slot::EMPTY),
            (value, Kind::Nominal(values, _))
                if values.binary_search_by(|v| v.as_str().cmp(value)).is_err() =>
            {
                Err(here(Error::data(format!(
                    "{} is not among the attribute's declared values",
                    quoted(value)
                ))))
            }
            _ => Ok(Slot::Text(start, record.text.len())),
        }
    }
}

impl Reader for Arff {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        loop {
            match self.lines.advance(wait)? {
                Line::Ready => record.start(self.lines.position()),
                Line::Pending => return Ok(Step::Pending),
                Line::End => return Ok(Step::End),
            }
            let outcome = match self.lines.text().map(str::trim) {
                Ok(line) if line.is_empty() || line.starts_with('%') => continue,
                Ok(line) if line.starts_with('{') => self.read_sparse(&line[1..], record),
                line => line.and_then(|line| self.read_dense(line, record)),
            };
            return Ok(outcome.map_or_else(Step::Bad, |()| Step::Row));
        }
    }
}

/// Whether only a comment or a row weight, such as `{2}`, is left. Weights are not used.
fn is_over(rest: &str) -> bool {
    let rest = rest.trim_start_matches([',', ' ', '\t']);
    rest.is_empty() || rest.starts_with(['%', '{'])
}

fn attribute(mut rest: &str) -> Result<(String, Kind)> {
    let mut name = String::new();
    token(&mut rest, &mut name)?;
    let kind = if let Some(mut rest) = rest.strip_prefix('{') {
        let mut values = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let mut value = String::new();
            token(&mut rest, &mut value)?;
            values.push(value);
        }
        let first = values.first().cloned().unwrap_or_default();
        values.sort_unstable();
        Kind::Nominal(values, first)
    } else {
        let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        match word.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Kind::Numeric,
            "string" | "date" => Kind::Text,
            _ => return Err(Error::data(format!("the attribute type {} is not supported", quoted(rest)))),
        }
    };
    Ok((name, kind))
}

/// Moves one bare or quoted value from `rest` to `out`, and drops the comma after it.
fn token(rest: &mut &str, out: &mut String) -> Result<()> {
    let text = rest.trim_start();
    let after = if let Some(quote @ ('\'' | '"')) = text.chars().next() {
        let mut letters = text[1..].chars();
        loop {
            match letters.next().ok_or_else(|| Error::data("a quote is never closed"))? {
                '\\' => out.extend(letters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                })),
                letter if letter == quote => break letters.as_str(),
                letter => out.push(letter),
            }
        }
    } else {
        let (value, after) = text.split_at(text.find([',', ' ', '\t', '{', '}', '%']).unwrap_or(text.len()));
        if value.is_empty() {
            return Err(Error::data("a value or a closing } is lacking; write ? for a missing value"));
        }
        out.push_str(value);
        after
    };
    let after = after.trim_start();
    *rest = after.strip_prefix(',').unwrap_or(after);
    Ok(())
}
