//! Well logs in the Log ASCII Standard of the Canadian Well Logging Society, versions 1.2, 2.0 and 3.0.

use crate::message::{Message, counted, message, quoted};
use crate::records::{Declared, Header, Line, Lines, Reader, Record, Slot, Split, Splitter, Step};
use crate::values::number;
use crate::{Error, Result, Separator, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Version,
    Well,
    Curves,
    Data,
    Other,
}

impl Section {
    /// Before version 3.0 only a title's first letter counts. Since then, `~Core_Data` and the like have a table each.
    fn of(title: &str) -> Self {
        let title = title.trim_start().to_lowercase();
        let word = title.split([' ', '\t', '|', '[']).next().unwrap_or_default();
        match word {
            "log_definition" => Self::Curves,
            "log_data" => Self::Data,
            _ if ["_definition", "_data", "_parameter"].iter().any(|end| word.ends_with(end))
                && !word.starts_with("ascii")
                && !word.starts_with("curve") =>
            {
                Self::Other
            }
            _ if word.starts_with('v') => Self::Version,
            _ if word.starts_with('w') => Self::Well,
            _ if word.starts_with('c') => Self::Curves,
            _ if word.starts_with('a') => Self::Data,
            _ => Self::Other,
        }
    }
}

/// Whether a file's first line, after any comments, is the title that opens a log.
pub(crate) fn starts_log(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let first =
        start.trim_start_matches('\u{feff}').split(['\n', '\r']).map(content).find(|line| !line.is_empty());
    first.and_then(|line| line.strip_prefix('~')).is_some_and(|title| Section::of(title) == Section::Version)
}

pub(super) struct Las {
    lines: Lines,
    header: Header,
    null: Option<f64>,
    is_wrapped: bool,
    separator: Separator,
    /// In a wrapped log, whether the index has a line to itself, which shows where each row starts.
    is_index_alone: Option<bool>,
    /// The lines so far hold part of a row.
    is_open: bool,
    section: Section,
    notices: Vec<Message>,
}

impl Las {
    pub(super) fn open(mut lines: Lines) -> Result<Self> {
        lines.release();
        let mut las = Self {
            lines,
            header: Header::default(),
            null: None,
            is_wrapped: false,
            separator: Separator::Spaces,
            is_index_alone: None,
            is_open: false,
            section: Section::Other,
            notices: Vec::new(),
        };
        // Notes such as the well's place often have a degree sign in some old encoding, and are not needed.
        let mut undecoded = None;
        while las.section != Section::Data {
            if las.lines.advance(true)? == Line::End {
                return Err(undecoded.unwrap_or(Error::data("the log has no section ~A of data")));
            }
            match las.lines.text().map(|line| content(line).to_owned()) {
                Ok(line) => las.read_header_line(&line).map_err(|error| error.at(las.lines.position()))?,
                Err(error) if matches!(las.section, Section::Version | Section::Curves) => return Err(error),
                Err(error) => undecoded = undecoded.or(Some(error)),
            }
        }
        match undecoded {
            Some(error) if las.null.is_none() || las.header.names.is_empty() => Err(error),
            _ if las.header.names.is_empty() => {
                Err(Error::data("no section ~C names the curves before this line").at(las.lines.position()))
            }
            _ => Ok(las),
        }
    }

    /// A line is `MNEMONIC.UNIT  VALUE : DESCRIPTION`, parted at the first dot, the next space and the last colon.
    fn read_header_line(&mut self, line: &str) -> Result<()> {
        if let Some(title) = line.strip_prefix('~') {
            self.section = Section::of(title);
            return Ok(());
        }
        let fields = line.rsplit_once(':').map_or(line, |(fields, _)| fields);
        let (mnemonic, rest) = fields.split_once('.').unwrap_or((fields, ""));
        let (unit, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        // Some writers leave no space between the dot and a value.
        let value = if value.trim().is_empty() { unit } else { value };
        let value = value.split(':').next().unwrap_or_default().trim().to_uppercase();
        let unknown =
            |mend: &str| Error::data(format!("{} cannot be {}; {mend}", mnemonic.trim(), quoted(&value)));
        match (self.section, mnemonic.trim().to_uppercase().as_str()) {
            _ if line.is_empty() => {}
            (Section::Version, "WRAP") => self.is_wrapped = value.starts_with('Y'),
            (Section::Version, "DLM") => {
                self.separator = match &value[..] {
                    "" | "SPACE" => Separator::Spaces,
                    "COMMA" => Separator::Comma,
                    "TAB" => Separator::Tab,
                    _ => return Err(unknown("write SPACE, COMMA or TAB")),
                }
            }
            (Section::Well, "NULL") if !number::is_missing(&value) => {
                self.null =
                    Some(number::either(&value).ok_or_else(|| unknown("write a number, such as -999.25"))?);
            }
            (Section::Curves, _) if self.header.names.len() == limits::COLUMNS => {
                return Err(Error::data(format!(
                    "there are more than the limit of {} curves",
                    limits::COLUMNS
                )));
            }
            (Section::Curves, _) => {
                let is_index = self.header.names.is_empty();
                self.header.push(mnemonic.trim(), if is_index { Declared::Aside } else { Declared::Nothing });
                self.header.units.push(unit.to_owned());
            }
            _ => {}
        }
        Ok(())
    }

    fn wrong_width(&self, record: &Record) -> Error {
        Error::data(format!(
            "the row has {} where the section ~C names {}; mend it{}",
            counted(record.len() as u64, "value"),
            counted(self.header.names.len() as u64, "curve"),
            if self.is_wrapped { "" } else { ", or write WRAP. YES if rows go on over several lines" }
        ))
        .at(record.position)
    }
}

impl Reader for Las {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let width = self.header.names.len();
        loop {
            match self.lines.advance(wait)? {
                Line::Ready => {}
                Line::Pending => return Ok(Step::Pending),
                Line::End if self.is_open => return Err(self.wrong_width(record)),
                Line::End => return Ok(Step::End),
            }
            let line = match self.lines.text() {
                Err(error) if self.section == Section::Data => return Err(error),
                line => content(line.unwrap_or_default()),
            };
            if let Some(title) = line.strip_prefix('~') {
                self.section = Section::of(title);
                if self.section != Section::Other {
                    let fault = "a second log starts here; save each in a file of its own";
                    return Err(Error::data(fault).at(self.lines.position()));
                }
                let notice = message!("left out the section {}, after the log's data", quoted(line));
                self.notices.extend(self.notices.is_empty().then_some(notice));
            }
            if line.is_empty() || self.section != Section::Data {
                continue;
            }
            let starts_row = !std::mem::take(&mut self.is_open);
            if starts_row {
                record.start(self.lines.position());
            }
            let is_whole =
                Splitter::new(self.separator).split(line, record).is_ok_and(|split| split == Split::Whole);
            let is_alone = record.len() == 1;
            // After a fault in a wrapped log there is no telling where the next row starts.
            if self.is_wrapped && starts_row && *self.is_index_alone.get_or_insert(is_alone) != is_alone {
                let fault =
                    "a row should start here, so the one before has too few values or too many; mend it";
                return Err(Error::data(fault).at(record.position));
            } else if self.is_wrapped && is_whole && record.len() < width {
                self.is_open = true;
            } else if is_whole && record.len() == width {
                break;
            } else {
                let fault = self.wrong_width(record);
                return if self.is_wrapped { Err(fault) } else { Ok(Step::Bad(fault)) };
            }
        }
        for curve in 1..width {
            if self.null.is_some() && record.cell(curve).number() == self.null {
                record.slots[curve] = Slot::EMPTY;
            }
        }
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}

/// Empty for a comment. Files from DOS end in Control-Z.
fn content(line: &str) -> &str {
    let line = line.trim_matches([' ', '\x1a']);
    if line.trim().is_empty() || line.trim_start().starts_with('#') { "" } else { line }
}
