//! One reader a format, and the choice between them.

#[cfg(any(feature = "hdf5", feature = "xlsx"))]
mod allowance;
mod arff;
#[cfg(feature = "hdf5")]
mod arrays;
mod delimited;
pub(crate) mod edf;
mod element;
#[cfg(feature = "flac")]
mod flac;
#[cfg(any(feature = "flac", feature = "hdf5", feature = "mp3-ogg", feature = "xlsx"))]
mod guard;
#[cfg(feature = "hdf5")]
mod hdf5;
mod id3;
mod images;
mod json;
mod las;
mod length;
#[cfg(feature = "hdf5")]
mod matlab;
#[cfg(feature = "mp3-ogg")]
mod mp3_ogg;
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod printed;
mod signature;
mod video;
mod wav;
mod wfdb;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::path::Path;

use delimited::{Delimited, DialectHints};
pub(crate) use images::is_image;
use json::JsonLines;
use printed::Printed;

use crate::context::Context;
use crate::input::Progress;
use crate::records::{self, Line, Lines, Reader, Reversed, WithConstants};
use crate::reshape::reshape;
use crate::values::number;
use crate::{Error, Format, Input, Options, Result, names};

impl Context {
    fn hints(&self, may_look_ahead: bool) -> DialectHints {
        let options = &self.options;
        let given = options.features.iter().chain(&options.ignore).chain(&options.key);
        let names = given.map(String::as_str).chain([self.label()]).filter(|name| !number::is_number(name));
        DialectHints {
            separator: options.separator,
            header_line: options.header_line,
            units_row: options.units_row,
            names: names.map(str::to_owned).collect(),
            // Notes above a table speak of times too.
            hints: self.header_names.iter().filter(|name| !names::is_time(name)).cloned().collect(),
            date_order: options.date_order,
            known: self.known.iter().cloned().collect(),
            expects_no_header: number::is_number(self.label()) || !self.known.is_empty(),
            may_look_ahead,
            is_of_labels: self.is_of_labels,
        }
    }
}

/// Opens one input of a stream, with the columns that its path stands for, in the shape and order that rows need.
pub(crate) fn open(mut input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    let (path, mut constants) = (input.as_path().map(Path::to_owned), std::mem::take(&mut input.constants));
    let mut inner = context.clone();
    inner.known.retain(|name| constants.iter().all(|(constant, _)| constant != name));
    if context.options.key_from_name.is_some() {
        inner.known.retain(|name| name != names::KEY_FROM_NAME);
        inner.options.key = None;
    }
    let again = input.again().map(|input| || open_table(input, &inner.uncounted()));
    let mut reader = reshape(open_as_it_is(input, &inner)?, &inner, again)?;
    if let Some(pattern) = &context.options.key_from_name {
        constants.push(records::key_from_name(path.as_deref(), pattern, reader.header())?);
    }
    if !constants.is_empty() {
        reader = Box::new(WithConstants::new(reader, constants));
    }
    Ok(if context.options.newest_first { Box::new(Reversed::new(reader)?) } else { reader })
}

fn open_as_it_is(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    if context.options.beats {
        let path = input.as_path().filter(|_| format_of(&input, &context.options) == Some(Format::Wfdb));
        let path = path.ok_or_else(|| Error::usage("--beats needs a WFDB record"))?;
        return Ok(Box::new(wfdb::Beats::new(wfdb::Wfdb::open(path, context)?)?));
    }
    let is_video = input.as_camera().is_some() || format_of(&input, &context.options) == Some(Format::Video);
    if is_video && !context.options.confined && !input.as_path().is_some_and(Path::is_dir) {
        return video::open(input, context);
    }
    let Some(path) = input.as_path().map(Path::to_owned) else { return open_table(input, context) };
    match format_of(&input, &context.options) {
        Some(Format::Wfdb) => Ok(Box::new(wfdb::Wfdb::open(&path, context)?)),
        _ if context.options.confined => open_table(input, context),
        _ if path.is_dir() => images::open_folder(&path, context),
        _ if path.is_file() && matches!(context.options.format, None | Some(Format::Images)) => {
            let mut context = context.clone();
            context.header_names.extend(names::FILE_NAMES.map(str::to_owned));
            let probe = || open_table(Input::path(&path), &context.uncounted());
            images::open_index(&path, &context, open_table(input, &context)?, probe)
        }
        _ => open_table(input, context),
    }
}

/// Opens an input that is whole in itself, and refers to no other file.
pub(crate) fn open_table(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    let mut named = format_of(&input, &context.options);
    if named == Some(Format::Video) {
        return Err(Error::data("this is a video; open it with the command `starmesh annotate FILE`"));
    }

    let (file, again) = (input.as_file().map(Path::to_owned), input.again());
    #[cfg(any(feature = "hdf5", feature = "xlsx"))]
    let whole = allowance::whole_from_here(&context.progress);
    let mut bytes = input.open(&context.progress)?;
    if id3::is_tag(bytes.fill_buf()?) {
        (bytes, named) = (id3::skip(bytes)?, Some(Format::Mp3));
    }
    let encoding = context.options.encoding.as_deref();
    let format = signature::format(bytes.fill_buf()?, named, encoding.is_some())?;
    let reopen =
        || again.as_ref().and_then(Input::again).map(|input| input.open(&Progress::default())).transpose();
    match format {
        Some(Format::Npy) => return Ok(Box::new(npy::Npy::open(bytes, file.as_deref())?)),
        Some(Format::Wav) => return wav::open(bytes, again.is_some()),
        Some(Format::Edf) => return Ok(Box::new(edf::Edf::open(bytes, reopen()?, context)?)),
        #[cfg(feature = "flac")]
        Some(Format::Flac) => return flac::open(bytes),
        #[cfg(not(feature = "flac"))]
        Some(Format::Flac) => return Err(Error::left_out("FLAC", "flac")),
        #[cfg(feature = "mp3-ogg")]
        Some(format @ (Format::Mp3 | Format::Ogg)) => return mp3_ogg::open(bytes, format),
        #[cfg(not(feature = "mp3-ogg"))]
        Some(Format::Mp3 | Format::Ogg) => return Err(Error::left_out("MP3 or Ogg", "mp3-ogg")),
        #[cfg(feature = "xlsx")]
        Some(Format::Xlsx) => return xlsx::open(whole(bytes)?, context),
        #[cfg(not(feature = "xlsx"))]
        Some(Format::Xlsx) => return Err(Error::left_out("workbooks", "xlsx")),
        #[cfg(feature = "hdf5")]
        Some(Format::Mat) if !matlab::starts_v73(bytes.fill_buf()?) => {
            return matlab::open_level5(whole(bytes)?, context);
        }
        #[cfg(feature = "hdf5")]
        Some(format @ (Format::Hdf5 | Format::Mat)) => {
            let open = if format == Format::Mat { matlab::open_v73 } else { hdf5::open };
            return guard::guarded("HDF5", || {
                match file.filter(|path| !path.to_string_lossy().ends_with(".gz")) {
                    Some(path) => open(&hdf5::File::open(&path)?, context),
                    None => open(&hdf5::File::of_bytes(whole(bytes)?)?, context),
                }
            });
        }
        #[cfg(not(feature = "hdf5"))]
        Some(Format::Hdf5 | Format::Mat) => return Err(Error::left_out("HDF5 or MATLAB files", "hdf5")),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) if again.is_some() => {
            return Ok(Box::new(parquet::Parquet::open(file.as_deref(), bytes, context)?));
        }
        #[cfg(not(feature = "parquet"))]
        Some(Format::Parquet) if again.is_some() => return Err(Error::left_out("Parquet", "parquet")),
        Some(format @ (Format::Parquet | Format::Wfdb | Format::Images)) if file.is_none() => {
            return Err(Error::usage(format!("{format} cannot be read from a pipe; give a path")));
        }
        _ => {}
    }
    let mut lines = Lines::new(bytes, encoding)?;
    Ok(match format.map_or_else(|| format_by_first_line(&mut lines), Ok)? {
        Format::JsonLines => {
            let again = reopen()?.map(|bytes| Lines::new(bytes, encoding)).transpose()?;
            Box::new(JsonLines::open(lines, again, context)?)
        }
        Format::Las => Box::new(las::Las::open(lines)?),
        Format::Arff => Box::new(arff::Arff::open(lines)?),
        _ => {
            let Options { separator, header_line, .. } = context.options;
            if separator.is_none() && header_line.is_none() && !context.is_of_labels {
                match Printed::open(lines, context.label()) {
                    Ok(printed) => return Ok(Box::new(printed)),
                    Err(unread) => lines = *unread,
                }
            }
            Box::new(Delimited::open(lines, &context.hints(again.is_some()), context.label())?)
        }
    })
}

/// The bytes that reading `input` will count as progress, if known. A wrong path fails here, before any work.
pub(crate) fn size(input: &Input, options: &Options) -> Result<Option<u64>> {
    let format = format_of(input, options);
    let Some(path) = input.as_path().filter(|_| format != Some(Format::Wfdb)) else { return Ok(None) };
    let details = path.metadata().map_err(|error| Error::from(error).in_file(&input.name))?;
    let is_read_in_order =
        !matches!(format, Some(Format::Parquet | Format::Video | Format::Xlsx | Format::Hdf5 | Format::Mat));
    Ok((details.is_file() && is_read_in_order).then_some(details.len()))
}

/// The format that the options or the file's name give. Delimited text is what is left when all else fails.
pub(crate) fn format_of(input: &Input, options: &Options) -> Option<Format> {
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
