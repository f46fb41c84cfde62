//! Apache Parquet, a page of each column at a time. A struct's fields are columns, such as `acc.x`.

mod leaf;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use leaf::{Leaf, Meaning, Value};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::context::Context;
use crate::input::Bytes;
use crate::message::Position;
use crate::pictures::Provenance;
use crate::records::{Declared, Header, Reader, Record, Step};
use crate::{Error, Result, limits};

/// The fields of a vector of Spark's machine learning library, which is sparse if its type is 0.
const SPARK_VECTOR: [&str; 4] = ["type", "size", "indices", "values"];
/// The groups that the standard wraps a list's items in.
const WRAPPERS: [&str; 5] = ["list", "element", "item", "array", "bag"];

pub(super) struct Parquet {
    header: Header,
    file: Box<dyn FileReader>,
    leaves: Vec<Leaf>,
    /// Each column's first leaf, and whether it is a Spark vector.
    columns: Vec<(usize, bool)>,
    groups: std::ops::Range<usize>,
    left_in_group: i64,
    values: [Vec<Value>; 4],
    next: u64,
}

impl Parquet {
    /// `bytes` are used only if there is no `path`.
    pub(super) fn open(path: Option<&Path>, mut bytes: Bytes, context: &Context) -> Result<Self> {
        let file: Box<dyn FileReader> = match path.map(File::open).transpose()? {
            Some(file) => Box::new(guarded(|| SerializedFileReader::new(file)).map_err(without_footer)?),
            None => {
                let mut whole = Vec::new();
                bytes.read_to_end(&mut whole)?;
                Box::new(
                    guarded(|| SerializedFileReader::new(bytes::Bytes::from(whole)))
                        .map_err(without_footer)?,
                )
            }
        };
        let schema = file.metadata().file_metadata().schema_descr_ptr();
        if schema.num_columns() > limits::COLUMNS {
            return Err(Error::data(format!("there are more than the limit of {} columns", limits::COLUMNS)));
        }
        let mut leaves: Vec<_> = schema.columns().iter().cloned().map(Leaf::new).collect();
        let paths: Vec<_> = leaves.iter().map(fields).collect();
        let (mut header, mut columns, mut index) = (Header::default(), Vec::new(), 0);
        while let Some((_, outer)) = paths.get(index).and_then(|path| path.split_last()) {
            let is_field = |(path, field): (&Vec<String>, &str)| {
                path.split_last().is_some_and(|(last, rest)| last == field && rest == outer)
            };
            let is_vector = !outer.is_empty()
                && paths[index..].iter().zip(SPARK_VECTOR).filter(|&pair| is_field(pair)).count() == 4;
            let (name, leaf) = (if is_vector { outer } else { &paths[index] }.join("."), &mut leaves[index]);
            if leaf.meaning == Meaning::TimeOfDay(1) && context.is_feature(&name) {
                leaf.meaning = Meaning::Plain;
            }
            // Maps and lists of structs differ in length from row to row.
            let is_ragged = leaf.is_list()
                && leaf
                    .column
                    .path()
                    .parts()
                    .last()
                    .is_some_and(|last| !outer.is_empty() && !WRAPPERS.contains(&last.as_str()));
            header.push(
                name,
                if leaf.meaning.is_measurement() && !is_ragged { Declared::Nothing } else { Declared::Aside },
            );
            columns.push((index, is_vector));
            index += if is_vector { SPARK_VECTOR.len() } else { 1 };
        }
        let notes = file.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        notes
            .filter(|note| note.key == Provenance::KEY)
            .filter_map(|note| note.value.as_deref())
            .for_each(|text| Provenance::apply(text, &mut header));
        let groups = 0..file.num_row_groups();
        Ok(Self {
            header,
            file,
            leaves,
            columns,
            groups,
            left_in_group: 0,
            values: Default::default(),
            next: 0,
        })
    }

    fn read_row(&mut self, record: &mut Record) -> Result<Step, ParquetError> {
        while self.left_in_group <= 0 {
            let Some(group) = self.groups.next() else { return Ok(Step::End) };
            let group = self.file.get_row_group(group)?;
            self.left_in_group = if self.leaves.is_empty() { 0 } else { group.metadata().num_rows() };
            for (index, leaf) in self.leaves.iter_mut().enumerate() {
                leaf.reader = Some(group.get_column_reader(index)?);
            }
        }
        self.left_in_group -= 1;
        for &(first, is_vector) in &self.columns {
            let leaves = &mut self.leaves[first..][..if is_vector { SPARK_VECTOR.len() } else { 1 }];
            leaves.iter_mut().zip(&mut self.values).try_for_each(|(leaf, values)| leaf.next_row(values))?;
            match &self.values {
                [kind, size, indices, values] if is_vector && kind[0] == Value::Number(0.0) => {
                    push_sparse(&size[0], indices, values, record)?
                }
                [.., values] if is_vector => push(values, true, record),
                [values, ..] => push(values, leaves[0].is_list(), record),
            }
        }
        Ok(Step::Row)
    }
}

impl Reader for Parquet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        self.next += 1;
        guarded(|| self.read_row(record)).map_err(|error| error.at(record.position))
    }
}

/// Only the footer says where the rows are, and it is written last.
fn without_footer(fault: Error) -> Error {
    fault.adding("; if the file is truncated, or its writer was not closed, none of its rows can be found")
}

/// The `parquet` crate panics on some damaged files, and on types that it does not know.
fn guarded<T>(step: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(step));
    outcome
        .map_err(|_| Error::data("the Parquet file is damaged, or has a type that cannot be read"))?
        .map_err(Error::foreign)
}

/// The names on the way to a leaf, without those that only wrap a list.
fn fields(leaf: &Leaf) -> Vec<String> {
    let is_field = |&(depth, name): &(usize, &String)| {
        depth == 0 || !leaf.is_list() || !WRAPPERS.contains(&name.as_str())
    };
    leaf.column.path().parts().iter().enumerate().filter(is_field).map(|(_, name)| name.clone()).collect()
}

fn push(values: &[Value], is_list: bool, record: &mut Record) {
    match values {
        [Value::Null] => record.push_text(""),
        [Value::Number(number)] if !is_list => record.push_number(*number),
        [Value::Text(text)] if !is_list => record.push_text(text),
        _ if values.iter().all(|value| value.number().is_some()) => {
            record.push_vector(values.iter().filter_map(Value::number))
        }
        _ => {
            let item = |value: &Value| {
                if let Value::Text(text) = value { text.as_str().into() } else { value.number().into() }
            };
            record.push_text(serde_json::Value::Array(values.iter().map(item).collect()));
        }
    }
}

fn push_sparse(
    size: &Value,
    indices: &[Value],
    values: &[Value],
    record: &mut Record,
) -> Result<(), ParquetError> {
    let fault = || {
        ParquetError::General(format!(
            "a sparse vector is damaged, or longer than the limit of {}",
            limits::FEATURES
        ))
    };
    let size = size.number().filter(|&size| size <= limits::FEATURES as f64).ok_or_else(fault)?;
    let start = record.numbers.len();
    record.push_vector(std::iter::repeat_n(0.0, size as usize));
    for (index, value) in indices.iter().zip(values) {
        if let (&Value::Number(index), Some(value)) = (index, value.number()) {
            *record.numbers[start..].get_mut(index as usize).ok_or_else(fault)? = value;
        }
    }
    Ok(())
}
