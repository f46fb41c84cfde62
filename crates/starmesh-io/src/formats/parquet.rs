//! Apache Parquet, a page of each column at a time.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::Offset;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use crate::message::Position;
use crate::records::{Declared, Header, Reader, Record, Step};
use crate::{Error, Result, limits};

/// How to show a timestamp column, which is stored as a count from 1970.
#[derive(Clone, Copy)]
struct Ticks {
    nanoseconds: i128,
    is_utc: bool,
}

pub(crate) struct Parquet {
    header: Header,
    ticks: Vec<Option<Ticks>>,
    rows: RowIter<'static>,
    next: u64,
}

impl Parquet {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let reader = guarded(|| SerializedFileReader::new(file))?;
        let schema = reader.metadata().file_metadata().schema_descr_ptr();
        if schema.num_columns() > limits::COLUMNS {
            return Err(Error::data(format!("there are more than the limit of {} columns", limits::COLUMNS)));
        }
        let fields = schema.root_schema().get_fields();
        let ticks: Vec<_> = fields.iter().map(|field| ticks(field)).collect();
        let declare = |ticks: &Option<_>| if ticks.is_some() { Declared::Aside } else { Declared::Nothing };
        let header = fields.iter().map(|field| field.name()).zip(ticks.iter().map(declare)).collect();
        Ok(Self { header, ticks, rows: RowIter::from_file_into(Box::new(reader)), next: 0 })
    }
}

impl Reader for Parquet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        let row = guarded(|| {
            let row = self.rows.next().transpose()?;
            for ((_, field), &ticks) in row.iter().flat_map(|row| row.get_column_iter()).zip(&self.ticks) {
                push(field, ticks, record);
            }
            Ok(row)
        });
        self.next += 1;
        Ok(row.map_err(|error| error.at(record.position))?.map_or(Step::End, |_| Step::Row))
    }
}

/// The `parquet` crate panics on some damaged files, and on types that it does not know.
fn guarded<T>(step: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(step));
    outcome
        .map_err(|_| Error::data("the Parquet file is damaged, or has a type that cannot be read"))?
        .map_err(Error::foreign)
}

fn ticks(field: &Type) -> Option<Ticks> {
    let LogicalType::Timestamp(timestamp) = field.get_basic_info().logical_type_ref()? else { return None };
    let nanoseconds = match timestamp.unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1000,
        TimeUnit::NANOS => 1,
    };
    Some(Ticks { nanoseconds, is_utc: timestamp.is_adjusted_to_u_t_c })
}

fn push(field: &Field, ticks: Option<Ticks>, record: &mut Record) {
    match (field, ticks) {
        (Field::Null, _) => record.push_text(""),
        (Field::Str(text), _) => record.push_text(text),
        (
            &(Field::Long(count) | Field::TimestampMillis(count) | Field::TimestampMicros(count)),
            Some(ticks),
        ) => match Timestamp::from_nanosecond(i128::from(count) * ticks.nanoseconds) {
            Ok(time) if ticks.is_utc => record.push_text(time),
            Ok(time) => record.push_text(Offset::UTC.to_datetime(time)),
            Err(_) => record.push_text(count),
        },
        // As text, a long id keeps all its digits.
        (Field::Long(_) | Field::ULong(_), _) => record.push_text(field),
        (Field::ListInternal(_), _) => {
            let mut numbers = Vec::new();
            match flatten(field, &mut numbers) {
                Some(()) if !numbers.is_empty() => record.push_vector(numbers),
                _ => record.push_text(field),
            }
        }
        _ => match number(field) {
            Some(number) => record.push_number(number),
            None => record.push_text(field),
        },
    }
}

fn flatten(field: &Field, numbers: &mut Vec<f64>) -> Option<()> {
    match field {
        Field::ListInternal(list) => list.elements().iter().try_for_each(|item| flatten(item, numbers)),
        _ => number(field).map(|number| numbers.push(number)),
    }
}

fn number(field: &Field) -> Option<f64> {
    Some(match *field {
        Field::Null => f64::NAN,
        Field::Byte(value) => value.into(),
        Field::Short(value) => value.into(),
        Field::Int(value) => value.into(),
        Field::Long(value) => value as f64,
        Field::UByte(value) => value.into(),
        Field::UShort(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::ULong(value) => value as f64,
        Field::Float16(value) => value.into(),
        Field::Float(value) => value.into(),
        Field::Double(value) => value,
        _ => return None,
    })
}
