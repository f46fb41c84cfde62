//! One reader a format, and the choice between them.

mod arff;
mod delimited;

mod images;
mod json;
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod wfdb;

use std::path::Path;

use delimited::{Clues, Delimited};
use json::JsonLines;

use crate::columns::names;
use crate::input::Progress;
use crate::records::{Line, Lines, Named, Reader};
use crate::values::number;
use crate::{Error, Format, Input, Options, Result};

/// What a reader needs besides its input.
#[derive(Debug, Clone, Default)]
pub(crate) struct Context {
    pub options: Options,
    /// The stream's columns, once an earlier file or run has settled them.
    pub known: Vec<String>,
    /// Further names by which a header can be told.
    pub header_names: Vec<String>,
    pub progress: Progress,
}

impl Context {
    /// For a second look at a file, which is no progress.
    pub(crate) fn uncounted(&self) -> Self {
        Self { progress: Progress::default(), ..self.clone() }
    }

    fn label(&self) -> &str {
        self.options.label_column.as_deref().unwrap_or(names::DEFAULT_LABEL)
    }

    fn clues(&self, may_look_ahead: bool) -> Clues {
        let options = &self.options;
        let given = options.features.iter().chain(&options.ignore).chain(&options.key);
        let names = given.chain(&self.header_names).map(String::as_str);
        let names = names.chain([self.label()]).filter(|name| !number::is_number(name));
        Clues {
            separator: options.separator,
            header_line: options.header_line,
            units_row: options.units_row,
            names: names.map(str::to_owned).collect(),
            known: self.known.iter().cloned().collect(),
            expects_no_header: number::is_number(self.label()) || !self.known.is_empty(),
            may_look_ahead,
        }
    }
}

pub(crate) fn open(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    let Some(pattern) = &context.options.key_from_name else { return open_as_it_is(input, context) };
    let (path, mut inner) = (input.as_path().map(Path::to_owned), context.clone());
    inner.known.retain(|name| name != names::KEY_FROM_NAME);
    inner.options.key = None;
    Ok(Box::new(Named::new(open_as_it_is(input, &inner)?, path.as_deref(), pattern)?))
}

fn open_as_it_is(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    if context.options.beats {
        let path = input.as_path().filter(|_| format_of(&input, &context.options) == Some(Format::Wfdb));
        let path = path.ok_or_else(|| Error::usage("--beats needs a WFDB record"))?;
        return Ok(Box::new(wfdb::Beats::new(wfdb::Wfdb::open(
            path,
            context.options.annotator.as_deref(),
        )?)?));
    }
    let Some(path) = input.as_path().map(Path::to_owned) else { return open_table(input, context) };
    match format_of(&input, &context.options) {
        Some(Format::Wfdb) => Ok(Box::new(wfdb::Wfdb::open(&path, context.options.annotator.as_deref())?)),
        _ if path.is_dir() => images::open_folder(&path, &context.options),
        _ if path.is_file() && matches!(context.options.format, None | Some(Format::Images)) => {
            let mut context = context.clone();
            context.header_names.extend(names::FILE_NAMES.map(str::to_owned));
            let probe = || open_table(Input::path(&path), &context.uncounted());
            images::open_index(&path, &context.options, open_table(input, &context)?, probe)
        }
        _ => open_table(input, context),
    }
}

/// Opens an input that is whole in itself, and refers to no other file.
pub(crate) fn open_table(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    let named = format_of(&input, &context.options);
    let is_whole = input.is_whole();
    let file = input.as_file().map(Path::to_owned);
    let mut bytes = input.open(&context.progress)?;
    let format = match (named, bytes.fill_buf()?) {
        (_, [b'P', b'K', 3, 4, ..]) => {
            return Err(Error::data(
                "this is a zip archive or a workbook; unpack it, or save the sheet as CSV",
            ));
        }
        (None, start)
            if start.get(257..263).is_some_and(|mark| mark.starts_with(b"ustar")) && start.contains(&0) =>
        {
            return Err(Error::data("this is a tar archive; unpack it"));
        }
        (None, [b'P', b'A', b'R', b'1', 0x15, ..]) => Some(Format::Parquet),
        (None, [0x93, b'N', b'U', b'M', ..]) => Some(Format::Npy),
        (named, _) => named,
    };
    match (format, &file) {
        (Some(Format::Npy), _) => return Ok(Box::new(npy::Npy::open(bytes, file.as_deref())?)),
        #[cfg(feature = "parquet")]
        (Some(Format::Parquet), Some(path)) => return Ok(Box::new(parquet::Parquet::open(path)?)),
        #[cfg(not(feature = "parquet"))]
        (Some(Format::Parquet), Some(_)) => return Err(left_out("Parquet", "parquet")),
        (Some(format @ (Format::Parquet | Format::Wfdb | Format::Images)), None) => {
            return Err(Error::usage(format!("{format} cannot be read from a pipe; give a path")));
        }
        _ => {}
    }
    let mut lines = Lines::new(bytes, context.options.encoding.as_deref())?;
    Ok(match format.map_or_else(|| format_by_first_line(&mut lines), Ok)? {
        Format::JsonLines => {
            let optional = [&[context.label().to_owned()], &context.options.ignore[..]].concat();
            Box::new(JsonLines::open(lines, &context.known, &optional)?)
        }
        Format::Arff => Box::new(arff::Arff::open(lines)?),
        _ => Box::new(Delimited::open(lines, &context.clues(is_whole), context.label())?),
    })
}

#[cfg(not(all(feature = "images", feature = "parquet")))]
fn left_out(format: &str, feature: &str) -> Error {
    Error::usage(format!("this build cannot read {format}; build with the cargo feature `{feature}`"))
}

/// The bytes that reading `input` will count as progress, if known. A wrong path fails here, before any work.
pub(crate) fn size(input: &Input, options: &Options) -> Result<Option<u64>> {
    let format = format_of(input, options);
    let Some(path) = input.as_path().filter(|_| format != Some(Format::Wfdb)) else { return Ok(None) };
    let details = path.metadata().map_err(|error| Error::from(error).in_file(&input.name))?;
    Ok((details.is_file() && format != Some(Format::Parquet)).then_some(details.len()))
}

/// The format that the options or the file's name give. Delimited text is what is left when all else fails.
fn format_of(input: &Input, options: &Options) -> Option<Format> {
    let by_name = || {
        let path = input.as_path()?;
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension) {
            "json" => Some(Format::JsonLines),
            "" | "dat" | "atr" if !path.is_dir() && path.with_extension("hea").is_file() => {
                Some(Format::Wfdb)
            }
            extension => extension.parse().ok().filter(|&format| format != Format::Csv),
        }
    };
    options.format.or_else(by_name)
}

fn format_by_first_line(lines: &mut Lines) -> Result<Format> {
    let start = lines.bookmark();
    let mut format = Format::Csv;
    while lines.advance(true)? == Line::Ready {
        let line = lines.text()?.trim();
        if line.starts_with('{') || json::starts_array(line) {
            format = Format::JsonLines;
        } else if line.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("@relation")) {
            format = Format::Arff;
        } else if line.is_empty() || line.starts_with('%') {
            continue;
        }
        break;
    }
    lines.rewind(start);
    Ok(format)
}
