//! The rows as Parquet: the passed columns and the label as text, and then a list of floats.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, FloatType};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::Sink;
use crate::formats::is_image;
use crate::pictures::{EMBEDDING, PIXELS, Provenance, THUMBNAIL};
use crate::{Batch, Row, SortFew, Stream, names};

/// A group of rows is written once it has this many values.
const GROUP_VALUES: usize = 1 << 20;

pub(super) struct Parquet {
    file: SerializedFileWriter<File>,
    /// Each column of text: which passed cell it has, or none for the label, and its cells in this group.
    texts: Vec<(Option<usize>, Vec<ByteArray>)>,
    values: Vec<f32>,
    provenance: Provenance,
    width: usize,
}

impl Parquet {
    pub(super) fn new(file: File, stream: &Stream) -> io::Result<Self> {
        let mut columns: Vec<_> =
            stream.passed_columns().enumerate().map(|(at, name)| (Some(at), name)).collect();
        let label = stream.checkpoint().label_column().unwrap_or(names::DEFAULT_LABEL);
        columns.retain(|(_, name)| *name != label);
        columns.push((None, label));
        columns.sort_few_by_key(|(_, name)| *name == THUMBNAIL);

        let weights = stream.checkpoint().picture_settings.weights.clone();
        let schema = schema(&columns, if weights.is_some() { EMBEDDING } else { PIXELS })?;
        let (ranges, skipped) = (stream.labels_are_ranges(), stream.skipped_pictures.clone());
        let properties = WriterProperties::builder().set_dictionary_enabled(false);
        Ok(Self {
            file: SerializedFileWriter::new(file, schema, Arc::new(properties.build()))?,
            texts: columns.into_iter().map(|(cell, _)| (cell, Vec::new())).collect(),
            values: Vec::new(),
            provenance: Provenance { weights, rate: stream.rate(), ranges, skipped },
            width: stream.width().max(1),
        })
    }

    fn write_group(&mut self) -> Result<()> {
        let (mut group, mut texts) = (self.file.next_row_group()?, self.texts.iter_mut());
        while let Some(mut column) = group.next_column()? {
            if let Some((_, cells)) = texts.next() {
                let present: Vec<_> = cells.iter().map(|cell| i16::from(!cell.is_empty())).collect();
                cells.retain(|cell| !cell.is_empty());
                column.typed::<ByteArrayType>().write_batch(&std::mem::take(cells), Some(&present), None)?;
            } else {
                let goes_on: Vec<_> =
                    (0..self.values.len()).map(|at| i16::from(at % self.width > 0)).collect();
                column.typed::<FloatType>().write_batch(
                    &self.values,
                    Some(&vec![1; goes_on.len()]),
                    Some(&goes_on),
                )?;
                self.values.clear();
            }
            column.close()?;
        }
        group.close().map(drop)
    }
}

fn schema(texts: &[(Option<usize>, &str)], vector: &str) -> Result<Arc<Type>> {
    let text = |name| {
        Type::primitive_type_builder(name, Physical::BYTE_ARRAY).with_converted_type(ConvertedType::UTF8)
    };
    let group = |name, repetition, field: Type| {
        Type::group_type_builder(name).with_repetition(repetition).with_fields(vec![Arc::new(field)])
    };
    let element =
        Type::primitive_type_builder("element", Physical::FLOAT).with_repetition(Repetition::REQUIRED);
    let items = group("list", Repetition::REPEATED, element.build()?).build()?;
    let list = group(vector, Repetition::REQUIRED, items).with_converted_type(ConvertedType::LIST);
    let fields = texts.iter().map(|&(_, name)| text(name).build()).chain([list.build()]);
    let fields = fields.map(|field| field.map(Arc::new)).collect::<Result<_>>()?;
    Type::group_type_builder("schema").with_fields(fields).build().map(Arc::new)
}

impl Sink for Parquet {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let name = |row: Row| {
            let file = row.passed().find(|cell| is_image(Path::new(cell)));
            file.map_or_else(|| format!("row {}", row.number()), String::from)
        };
        self.provenance.skipped.extend(batch.rows().filter(|row| row.features().is_none()).map(name));
        for row in batch.usable_rows() {
            for (cell, cells) in &mut self.texts {
                cells
                    .push(cell.map_or(row.label(), |cell| row.passed().nth(cell)).unwrap_or_default().into());
            }
            self.values.extend(row.features().into_iter().flatten().map(|&value| value as f32));
            // Groups end at the same rows however they came, so that the same pictures give the same file.
            if self.values.len() >= GROUP_VALUES {
                self.write_group()?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if !self.values.is_empty() {
            self.write_group()?;
        }
        let note = KeyValue::new(Provenance::KEY.to_owned(), serde_json::to_string(&self.provenance)?);
        self.file.append_key_value_metadata(note);
        Ok(self.file.close().map(drop)?)
    }
}
