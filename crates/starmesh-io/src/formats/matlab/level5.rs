//! Level 5 files, which `save` writes with `-v6` and `-v7`, after MathWorks' "MAT-File Format".
//!
//! They are read here, since the crates for them lack structs and cells or believe the sizes that a file states.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::Value;
use crate::formats::allowance::Allowance;
use crate::formats::arrays::{Array, Variable};
use crate::formats::element::Element;
use crate::{Error, Result, limits};

const HEADER_BYTES: usize = 128;

// The types of data elements.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;

// The classes of matrices.
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const OBJECT: u32 = 3;
const CHAR: u32 = 4;
const SPARSE: u32 = 5;
const DOUBLE: u32 = 6;
const UINT64: u32 = 15;
const OPAQUE: u32 = 17;

const IS_COMPLEX: u32 = 0x800;

pub(super) fn read<'a>(bytes: &[u8], allowance: &Allowance) -> Result<Value<'a>> {
    let (is_big_endian, bytes) = match bytes.split_first_chunk::<HEADER_BYTES>() {
        Some(([.., 0, 1, b'I', b'M'], rest)) => (false, rest),
        Some(([.., 1, 0, b'M', b'I'], rest)) => (true, rest),
        _ => {
            return Err(Error::data(
                "this is no MAT-file of version 5 or later; save it in MATLAB or Octave with -v7",
            ));
        }
    };
    let (mut elements, mut variables) = (Elements { bytes, is_big_endian, allowance }, Vec::new());
    while !elements.bytes.is_empty() {
        let (name, value) = match elements.clone().next()? {
            (COMPRESSED, packed) => {
                elements.next()?;
                Elements { bytes: &elements.inflate(packed)?, ..elements }.matrix(0)?
            }
            _ => elements.matrix(0)?,
        };
        // A last variable without a name holds the insides of objects.
        variables.extend((!name.is_empty()).then_some((name, value)));
    }
    Ok(Value::Members(variables))
}

/// Data elements in a row, each with its type and its length.
#[derive(Clone)]
struct Elements<'b> {
    bytes: &'b [u8],
    is_big_endian: bool,
    allowance: &'b Allowance,
}

impl<'b> Elements<'b> {
    fn next(&mut self) -> Result<(u32, &'b [u8])> {
        let first = self.word()?;
        // Up to four bytes share eight with their tag.
        let (kind, length, room) = match first >> 16 {
            0 => {
                let length = self.word()? as usize;
                (first, length, if first == COMPRESSED { length } else { length.next_multiple_of(8) })
            }
            length @ 1..=4 => (first & 0xffff, length as usize, 4),
            _ => return Err(damaged()),
        };
        let data = self.bytes.get(..length).ok_or_else(damaged)?;
        self.bytes = self.bytes.get(room..).unwrap_or_default();
        Ok((kind, data))
    }

    fn word(&mut self) -> Result<u32> {
        let (&word, rest) = self.bytes.split_first_chunk().ok_or_else(damaged)?;
        self.bytes = rest;
        Ok(if self.is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    /// The one element that is in `packed`, which is unpacked no further than its tag says.
    fn inflate(&self, packed: &[u8]) -> Result<Vec<u8>> {
        let (mut decoder, mut bytes) = (ZlibDecoder::new(packed), vec![0; 8]);
        decoder.read_exact(&mut bytes).map_err(|_| damaged())?;
        let length = Elements { bytes: &bytes[4..], ..*self }.word()?.into();
        self.allowance.check(length)?;
        // Asking for more reaches the checksum.
        decoder.take(length + 1).read_to_end(&mut bytes).map_err(|_| damaged())?;
        if bytes.len() as u64 > 8 + length {
            return Err(damaged());
        }
        self.allowance.spend(length).map(|()| bytes)
    }

    /// MATLAB stores numbers in the smallest type that holds them, whatever their class.
    fn numbers(&mut self) -> Result<(Element, &'b [u8])> {
        let (kind, data) = self.next()?;
        let names = [
            "", "i1", "u1", "i2", "u2", "i4", "u4", "f4", "", "f8", "", "", "i8", "u8", "", "", "u1", "u2",
            "u4",
        ];
        let order = if self.is_big_endian { '>' } else { '<' };
        let element = names.get(kind as usize).and_then(|name| Element::parse(&format!("{order}{name}")));
        Ok((element.ok_or_else(damaged)?, data))
    }

    fn wholes(&mut self) -> Result<impl Iterator<Item = usize> + use<'b>> {
        let (element, data) = self.numbers()?;
        Ok(data.chunks_exact(element.size).map(move |bytes| element.bits(bytes) as usize))
    }

    fn name(&mut self) -> Result<String> {
        Ok(name(self.next()?.1))
    }

    fn matrix<'a>(&mut self, depth: usize) -> Result<(String, Value<'a>)> {
        self.allowance.spend(size_of::<(String, Value)>() as u64)?;
        let mut parts = match self.next()? {
            (MATRIX, []) => return Ok((String::new(), Value::empty())),
            (MATRIX, bytes) => Elements { bytes, ..*self },
            _ => return Err(damaged()),
        };
        let flags = parts.wholes()?.next().ok_or_else(damaged)? as u32;
        if flags & 0xff == OPAQUE {
            let (name, _system) = (parts.name()?, parts.name()?);
            return Ok((name, Value::of_object(&parts.name()?)));
        }
        let shape: Vec<_> = parts.wholes()?.take(64).collect();
        let count =
            shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length)).ok_or_else(damaged)?;
        let name = parts.name()?;
        let value = match flags & 0xff {
            CHAR => parts.characters(&shape)?,
            _ if count == 0 => Value::empty(),
            CELL | STRUCT if depth == limits::NESTING => Value::unread("nested too deep", &[]),
            CELL => {
                Value::of_cell((0..count).map(|_| Ok(parts.matrix(depth + 1)?.1)).collect::<Result<_>>()?)
            }
            STRUCT => parts.structs(count, depth + 1)?,
            OBJECT => Value::of_object(&parts.name()?),
            SPARSE => Value::unread("sparse", &shape),
            DOUBLE..=UINT64 if flags & IS_COMPLEX != 0 => Value::unread("complex", &shape),
            DOUBLE..=UINT64 => {
                let (element, data) = parts.numbers()?;
                let by_column: Vec<_> = shape.into_iter().rev().collect();
                let array = Array::of_numbers(data.to_vec(), element, &by_column)?;
                Value::Leaf(Variable::loaded(Vec::new(), array.transposed()))
            }
            _ => Value::unread("a function", &[]),
        };
        Ok((name, value))
    }

    fn characters<'a>(&mut self, shape: &[usize]) -> Result<Value<'a>> {
        let units: Vec<_> = match self.clone().next()? {
            (UTF8, text) => String::from_utf8_lossy(text).encode_utf16().collect(),
            _ => self.wholes()?.map(|unit| unit as u16).collect(),
        };
        self.allowance.spend((shape.first().unwrap_or(&0).min(&units.len()) * size_of::<String>()) as u64)?;
        Value::of_characters(&units, shape)
    }

    fn structs<'a>(&mut self, count: usize, depth: usize) -> Result<Value<'a>> {
        let width = self.wholes()?.next().ok_or_else(damaged)?;
        let names = self.next()?.1.chunks(width.max(1));
        let mut one = || -> Result<_> {
            self.allowance.spend(size_of::<(String, Value)>() as u64)?;
            let fields = names.clone().map(|field| Ok((name(field), self.matrix(depth)?.1)));
            Ok(Value::Members(fields.collect::<Result<_>>()?))
        };
        if count == 1 {
            return one();
        }
        Ok(Value::Members(
            (1..=count).map(|number| Ok((format!("({number})"), one()?))).collect::<Result<_>>()?,
        ))
    }
}

/// MATLAB's names have at most 63 letters.
fn name(bytes: &[u8]) -> String {
    bytes.iter().take(63).take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
}

fn damaged() -> Error {
    Error::data("the MAT-file is damaged or cut off; save it again")
}
