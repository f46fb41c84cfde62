//! One primitive column of a Parquet file, and what its stored values mean.

use std::collections::VecDeque;
use std::fmt::Write;

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

use crate::formats::element::half;

const DAY: i128 = 86_400_000_000_000;
/// The Julian day of 1970-01-01, from which INT96 counts.
const EPOCH_DAY: i128 = 2_440_588;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Null,
    Number(f64),
    Text(String),
}

impl Value {
    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Null => Some(f64::NAN),
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }
}

/// Times are counts of so many nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Plain,
    Unsigned,
    Decimal { scale: i32 },
    Half,
    Date,
    TimeOfDay(i128),
    Instant { tick: i128, is_utc: bool },
    Interval,
    Bytes,
}

impl Meaning {
    pub(super) fn of(column: &ColumnDescPtr) -> Self {
        use ConvertedType as Old;
        let tick = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Instant { tick: tick(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(time)), _) => Self::TimeOfDay(tick(&time.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) => Self::Bytes,
            (_, Old::TIMESTAMP_MILLIS) => Self::Instant { tick: 1_000_000, is_utc: true },
            (_, Old::TIMESTAMP_MICROS) => Self::Instant { tick: 1000, is_utc: true },
            (_, Old::TIME_MILLIS) => Self::TimeOfDay(1_000_000),
            (_, Old::TIME_MICROS) => Self::TimeOfDay(1000),
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: column.type_scale() },
            (_, Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::INTERVAL) => Self::Interval,
            _ if column.physical_type() == Type::INT96 => Self::Instant { tick: 1, is_utc: true },
            _ => Self::Plain,
        }
    }

    pub(super) fn is_measurement(self) -> bool {
        matches!(self, Self::Plain | Self::Unsigned | Self::Decimal { .. } | Self::Half)
    }

    fn of_whole(self, whole: i128) -> Value {
        let at = |tick: i128| Timestamp::from_nanosecond(whole.checked_mul(tick)?).ok();
        let text = match self {
            Self::Decimal { scale } => {
                return Value::Number(format!("{whole}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN));
            }
            Self::Date => at(DAY).map(|time| Offset::UTC.to_datetime(time).date().to_string()),
            Self::TimeOfDay(tick) => at(tick).map(|time| Offset::UTC.to_datetime(time).time().to_string()),
            Self::Instant { tick, is_utc: true } => at(tick).map(|time| time.to_string()),
            Self::Instant { tick, .. } => at(tick).map(|time| Offset::UTC.to_datetime(time).to_string()),
            _ if whole.abs() < 1 << 53 => return Value::Number(whole as f64),
            // As text, a long id keeps all its digits.
            _ => None,
        };
        Value::Text(text.unwrap_or_else(|| whole.to_string()))
    }

    fn of_bytes(self, bytes: &[u8]) -> Value {
        match (self, bytes, str::from_utf8(bytes)) {
            (Self::Half, &[low, high], _) => Value::Number(half(u16::from_le_bytes([low, high]))),
            (Self::Decimal { scale }, [first, rest @ ..], _) => {
                let top = i128::from(*first as i8);
                match rest
                    .iter()
                    .try_fold(top, |whole, &byte| whole.checked_mul(256)?.checked_add(byte.into()))
                {
                    Some(whole) => self.of_whole(whole),
                    None => Value::Number(
                        rest.iter().fold(top as f64, |sum, &byte| sum * 256.0 + f64::from(byte))
                            / 10_f64.powi(scale),
                    ),
                }
            }
            (Self::Interval, ..) if bytes.len() == 12 => {
                let [months, days, millis] =
                    [0, 1, 2].map(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
                let time = SignedDuration::from_millis(millis.into()).to_string();
                Value::Text(format!("P{months}M{days}D{}", &time[1..]))
            }
            (Self::Plain, _, Ok(text)) => Value::Text(text.to_owned()),
            _ => Value::Text(bytes.iter().fold("0x".to_owned(), |mut text, byte| {
                _ = write!(text, "{byte:02x}");
                text
            })),
        }
    }
}

pub(super) struct Leaf {
    pub column: ColumnDescPtr,
    pub meaning: Meaning,
    pub reader: Option<ColumnReader>,
    /// Each value that has been read ahead, and whether it starts a row.
    values: VecDeque<(bool, Value)>,
}

impl Leaf {
    pub(super) fn new(column: ColumnDescPtr) -> Self {
        Self { meaning: Meaning::of(&column), column, reader: None, values: VecDeque::new() }
    }

    #[inline]
    pub(super) fn is_list(&self) -> bool {
        self.column.max_rep_level() > 0
    }

    /// Puts the values of the next row in `row`: one, or a list's.
    pub(super) fn next_row(&mut self, row: &mut Vec<Value>) -> Result<()> {
        if self.values.is_empty() {
            self.read_ahead()?;
        }
        row.clear();
        if !self.is_list()
            && let Some((_, value)) = self.values.pop_front()
        {
            row.push(value);
            return Ok(());
        }
        let length = 1 + self.values.iter().skip(1).take_while(|(starts_row, _)| !starts_row).count();
        if length > self.values.len() {
            return Err(ParquetError::General("a column has fewer rows than the file".to_owned()));
        }
        row.extend(self.values.drain(..length).map(|(_, value)| value));
        Ok(())
    }

    fn read_ahead(&mut self) -> Result<()> {
        let (meaning, is_list, Some(mut reader)) = (self.meaning, self.is_list(), self.reader.take()) else {
            return Ok(());
        };
        let is_unsigned = meaning == Meaning::Unsigned;
        match &mut reader {
            ColumnReader::BoolColumnReader(reader) if is_list => {
                self.decode(reader, |bit| Value::Number(bit.into()))
            }
            ColumnReader::BoolColumnReader(reader) => self.decode(reader, |bit| Value::Text(bit.to_string())),
            ColumnReader::Int32ColumnReader(reader) => self.decode(reader, |whole| {
                meaning.of_whole(if is_unsigned { (whole as u32).into() } else { whole.into() })
            }),
            ColumnReader::Int64ColumnReader(reader) => self.decode(reader, |whole| {
                meaning.of_whole(if is_unsigned { (whole as u64).into() } else { whole.into() })
            }),
            ColumnReader::Int96ColumnReader(reader) => self.decode(reader, |time| {
                let [low, high, day] = [0, 1, 2].map(|index| i128::from(time.data()[index]));
                meaning.of_whole((day - EPOCH_DAY) * DAY + (high << 32 | low))
            }),
            ColumnReader::FloatColumnReader(reader) => {
                self.decode(reader, |number| Value::Number(number.into()))
            }
            ColumnReader::DoubleColumnReader(reader) => self.decode(reader, Value::Number),
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.decode(reader, |bytes| meaning.of_bytes(bytes.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.decode(reader, |bytes| meaning.of_bytes(bytes.data()))
            }
        }?;
        self.reader = Some(reader);
        Ok(())
    }

    fn decode<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        convert: impl Fn(T::T) -> Value,
    ) -> Result<()> {
        let (mut definitions, mut repetitions, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        let rows = if self.is_list() { 1 } else { 256 };
        let (_, _, levels) =
            reader.read_records(rows, Some(&mut definitions), Some(&mut repetitions), &mut stored)?;
        let (mut stored, deepest) = (stored.into_iter(), self.column.max_def_level());
        self.values.extend((0..levels).map(|level| {
            let is_present = definitions.get(level).is_none_or(|&depth| depth == deepest);
            let value = is_present.then(|| stored.next()).flatten().map_or(Value::Null, &convert);
            (repetitions.get(level).is_none_or(|&depth| depth == 0), value)
        }));
        Ok(())
    }
}
