//! What a file's first bytes say of its format.

use super::{edf, las};
use crate::{Error, Format, Result};

const SAVE_AS_TABLE: &str = "save its rows as CSV or Parquet";
const CONVERT_SOUND: &str = "convert its sound, as with ffmpeg -i FILE sound.wav";
const NAME_VIDEO: &str =
    "end its name with .mp4 to read its frames, or convert its sound, as with ffmpeg -i FILE sound.wav";

/// Binary formats that are not read: where their mark is, the mark, their name and the mend.
const OTHERS: [(usize, &[u8], &str, &str); 19] = [
    (0, b"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook", "save it as a plain xlsx, or as CSV"),
    (257, b"ustar\0", "a tar archive", "unpack it"),
    (257, b"ustar  \0", "a tar archive", "unpack it"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with Zstandard", "unpack it"),
    (0, b"\xfd7zXZ\0", "compressed with xz", "unpack it"),
    (4, b"1AY&SY", "compressed with bzip2", "unpack it"),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", "unpack it"),
    (0, b"CDF\x01", "a NetCDF file", SAVE_AS_TABLE),
    (0, b"CDF\x02", "a NetCDF file", SAVE_AS_TABLE),
    (0, b"\x0e\x03\x13\x01", "an HDF4 file", SAVE_AS_TABLE),
    (0, b"SQLite format 3\0", "an SQLite database", SAVE_AS_TABLE),
    (0, b"ARROW1\0", "an Arrow or Feather file", SAVE_AS_TABLE),
    (0, b"TDSm", "a TDMS file", SAVE_AS_TABLE),
    (0, b"%PDF-", "a PDF document", SAVE_AS_TABLE),
    (0, b"\x89PNG", "a PNG image", "name the folder that holds the images"),
    (0, b"\xff\xd8\xff", "a JPEG image", "name the folder that holds the images"),
    (0, b"\xff\xf1", "AAC sound", CONVERT_SOUND),
    (0, b"\xff\xf9", "AAC sound", CONVERT_SOUND),
    (4, b"ftyp", "an MP4 or QuickTime file", NAME_VIDEO),
];

/// The format of a file that begins with `start`, unless it is text.
///
/// One that was `named` is believed, except against a mark that is beyond doubt. Sound is often misnamed.
pub(super) fn format(start: &[u8], named: Option<Format>, has_encoding: bool) -> Result<Option<Format>> {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    if let Some((.., name, mend)) = OTHERS.iter().find(|(at, mark, ..)| has(*at, mark)) {
        return Err(Error::data(format!("this is {name}; {mend}")));
    }
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=25 | 28..=31);
    Ok(Some(match named {
        _ if has(0, b"PK\x03\x04") => Format::Xlsx,
        _ if has(0, b"\x89HDF") => Format::Hdf5,
        _ if has(0, b"MATLAB ") && has(10, b" MAT-file") => Format::Mat,
        _ if has(0, b"OggS\0") => Format::Ogg,
        _ if has(8, b"WAVE") && (has(0, b"RIF") || has(0, b"RF64")) => Format::Wav,
        _ if has(0, b"fLaC\0") || has(0, b"fLaC\x80") => Format::Flac,
        Some(Format::Las) if has(0, b"LASF") => {
            return Err(Error::data(format!(
                "this is a cloud of lidar points, and no well log; {SAVE_AS_TABLE}"
            )));
        }
        Some(named) => named,
        None if has(0, b"PAR1\x15") => Format::Parquet,
        None if has(0, b"\x93NUM") => Format::Npy,
        None if matches!(start, [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa | 0xfb, ..]) => Format::Mp3,
        None if edf::starts_header(start) => Format::Edf,
        None if las::starts_log(start) => Format::Las,
        None if has_encoding || has(0, b"\xff\xfe") || has(0, b"\xfe\xff") => return Ok(None),
        None if start.iter().filter(is_control).count() > 1 + start.len() / 50 => {
            let fault = format!("this is a binary file, of no format that can be read; {SAVE_AS_TABLE}");
            return Err(Error::data(fault).adding(", or for a video give --input-format video"));
        }
        None => return Ok(None),
    }))
}
