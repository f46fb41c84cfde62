//! NumPy's `.npy`: an array of numbers whose first axis is the rows.
//!
//! The header is read here rather than by a library, so that sizes are checked before they are believed.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::element::Element;
use super::length;
use crate::input::Bytes;
use crate::message::{Message, Position, quoted};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Result, limits};

/// Bytes of rows gathered at a time from an array stored column by column.
const BLOCK_BYTES: usize = 8 << 20;

enum Storage {
    ByRow(Bytes),
    /// Fortran order, which pandas' `to_numpy` often gives. The array starts at `offset`.
    ByColumn {
        file: File,
        offset: u64,
    },
}

pub(crate) struct Npy {
    header: Header,
    storage: Storage,
    element: Element,
    /// As the header states them. A program that appends rows may have left more.
    rows: u64,
    width: usize,
    next: u64,
    /// The bytes of `block_rows`, in the file's own order.
    block: Vec<u8>,
    block_rows: std::ops::Range<u64>,
    notice: Option<Message>,
}

impl Npy {
    pub(crate) fn open(mut bytes: Bytes, path: Option<&Path>) -> Result<Self> {
        let (text, offset) = read_header(&mut bytes)?;
        let descr = field(&text, "descr")?;
        let element =
            descr.split(['\'', '"']).nth(1).and_then(Element::parse).filter(|_| !descr.starts_with('['));
        let element = element.ok_or_else(|| {
            let descr = quoted(descr.split(',').next().unwrap_or(descr));
            Error::data(format!(
                "the array's type {descr} is not a plain number; save it with .astype(\"float32\")"
            ))
        })?;
        let shape = shape(field(&text, "shape")?)
            .ok_or_else(|| Error::data("the array's shape is not a list of sizes"))?;
        let (&rows, inner) = shape.split_first().ok_or_else(|| Error::data("the array has no rows axis"))?;
        let width = inner.iter().try_fold(1u64, |product, &size| product.checked_mul(size));
        let Some(width) = width.filter(|width| (1..=limits::FEATURES as u64).contains(width)) else {
            return Err(Error::data(format!(
                "a row must have from 1 to the limit of {} values",
                limits::FEATURES
            )));
        };
        let length =
            rows.checked_mul(width * element.size as u64).and_then(|length| length.checked_add(offset));
        let file = path.map(File::open).transpose()?.filter(is_uncompressed);
        let on_disk =
            file.as_ref().map(File::metadata).transpose()?.map_or(u64::MAX, |details| details.len());
        if length.is_none_or(|length| length > on_disk) {
            return Err(Error::data(format!(
                "the file is truncated: its header claims {rows} rows of {width} values"
            )));
        }
        let storage = match file {
            _ if !field(&text, "fortran_order")?.starts_with("True") => Storage::ByRow(bytes),
            Some(_) if length != Some(on_disk) => {
                return Err(Error::data(format!(
                    "the header is stale, or a second array follows: there is more than its {rows} rows of {width} values"
                )));
            }
            Some(file) if shape.len() <= 2 => Storage::ByColumn { file, offset },
            _ => {
                return Err(Error::data(
                    "an array in Fortran order must be a plain file with two axes; save np.ascontiguousarray(array)",
                ));
            }
        };
        let width = width as usize;
        let header = if shape.len() <= 2 && width <= limits::COLUMNS {
            Header::numbered(width, Declared::Numeric)
        } else {
            [("values", Declared::Numeric)].into_iter().collect()
        };
        let (block, block_rows) = (Vec::new(), 0..0);
        Ok(Self { header, storage, element, rows, width, next: 0, block, block_rows, notice: None })
    }

    /// Loads a row that the header does not count, and says whether there was one.
    fn load_uncounted(&mut self) -> Result<bool> {
        let Storage::ByRow(bytes) = &mut self.storage else { return Ok(false) };
        if self.next == self.rows && bytes.fill_buf()?.starts_with(b"\x93NUMPY") {
            return Err(Error::data("a second array follows the first; join them with np.concatenate"));
        }
        let row_bytes = self.width * self.element.size;
        self.block.clear();
        let found = bytes.take(row_bytes as u64).read_to_end(&mut self.block)?;
        if found < row_bytes {
            self.notice = length::mismatch(Some(self.rows), self.next, found > 0, "row");
        }
        self.block_rows = self.next..self.next + 1;
        Ok(found == row_bytes)
    }

    fn load_block(&mut self) -> Result<()> {
        let (size, row_bytes) = (self.element.size, self.width * self.element.size);
        let count = match self.storage {
            Storage::ByRow(_) => 1,
            Storage::ByColumn { .. } => {
                (self.rows - self.next).min((BLOCK_BYTES / row_bytes).max(1) as u64) as usize
            }
        };
        self.block.resize(count * row_bytes, 0);
        self.block_rows = self.next..self.next + count as u64;
        match &mut self.storage {
            Storage::ByRow(bytes) => bytes.read_exact(&mut self.block)?,
            Storage::ByColumn { file, offset } => {
                for (column, run) in (0..).zip(self.block.chunks_mut(count * size)) {
                    file.seek(SeekFrom::Start(*offset + (column * self.rows + self.next) * size as u64))?;
                    file.read_exact(run)?;
                }
            }
        }
        Ok(())
    }
}

impl Reader for Npy {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        if !wait {
            return Ok(Step::Pending);
        }
        record.start(Position::Row(self.next));
        if self.next >= self.rows && !self.load_uncounted().map_err(|error| error.at(record.position))? {
            return Ok(Step::End);
        } else if !self.block_rows.contains(&self.next) {
            self.load_block().map_err(|error| error.at(record.position))?;
        }
        let (first, count) = (self.next - self.block_rows.start, self.block_rows.end - self.block_rows.start);
        let bytes = &self.block[first as usize * self.element.size..];
        self.element.append(bytes, count as usize, &mut record.numbers);
        if self.header.numbered {
            record.slots.extend(record.numbers.iter().map(|&number| Slot::Number(number)));
            record.numbers.clear();
        } else {
            record.slots.push(Slot::Vector(0, record.numbers.len()));
        }
        self.next += 1;
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        Vec::from_iter(self.notice.take())
    }
}

fn is_uncompressed(mut file: &File) -> bool {
    let mut first = [0];
    file.read_exact(&mut first).is_ok() && first == [0x93]
}

/// The header's text, and the offset of the array after it.
fn read_header(bytes: &mut Bytes) -> Result<(String, u64)> {
    let mut start = [0; 8];
    bytes.read_exact(&mut start)?;
    let length_bytes = match start.strip_prefix(b"\x93NUMPY") {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        _ => return Err(Error::data("this is not a .npy file of version 1, 2 or 3")),
    };
    let mut length = [0; 4];
    bytes.read_exact(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > limits::HEADER_BYTES {
        return Err(Error::data(format!(
            "the header claims {length} bytes; the limit is {}",
            limits::HEADER_BYTES
        )));
    }
    let mut text = vec![0; length];
    bytes.read_exact(&mut text)?;
    Ok((String::from_utf8_lossy(&text).into_owned(), (start.len() + length_bytes + length) as u64))
}

/// The header from the value of `key` on.
fn field<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let value = header.split_once(key).and_then(|(_, rest)| rest.split_once(':'));
    value.map(|(_, value)| value.trim_start()).ok_or_else(|| Error::data(format!("the header has no {key}")))
}

fn shape(text: &str) -> Option<Vec<u64>> {
    let (sizes, _) = text.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote long integers with an L.
    let sizes = sizes.split(',').map(|size| size.trim().trim_end_matches('L'));
    sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect()
}
