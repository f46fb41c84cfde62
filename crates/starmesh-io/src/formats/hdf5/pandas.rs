//! Frames and series as `to_hdf` writes them, in the formats `fixed` and `table`. DeepLabCut's poses are such frames.

use std::collections::HashMap;
use std::sync::Arc;

use hdf5_reader::group::Group;
use hdf5_reader::{Attribute, Dataset, Datatype};

use super::file::{self, File};
use super::pickle::{self, Pickle, Value};
use crate::formats::arrays::{Array, Meaning, Table, check_width};
use crate::message::shown;
use crate::records::Declared;
use crate::{Error, Result, limits};

/// A column's name at each level.
type Name = Vec<String>;

#[derive(Default)]
struct Frame {
    /// Each level of the index, with its name, which may be empty.
    index: Vec<(String, Array)>,
    /// What the levels of the columns' names are called.
    levels: Vec<String>,
    order: Vec<Name>,
    /// The file has them in blocks of one type.
    columns: HashMap<Name, Array>,
}

pub(super) fn read(file: &File, group: &Group) -> Result<Table> {
    let attributes = Attributes(group.attributes()?);
    let frame = match &attributes.text("pandas_type")[..] {
        "frame" => fixed_frame(file, group, &attributes)?,
        "series" => fixed_series(file, group, &attributes)?,
        "frame_table" | "series_table" => table(file, group, &attributes)?,
        other => return Err(unread(&format!("is a {}", shown(other)))),
    };
    frame.into_table()
}

impl Frame {
    fn add_block(&mut self, names: Vec<Name>, block: &Array) -> Result<()> {
        let columns = block.columns()?;
        if columns.len() != names.len() {
            return Err(unread("has other columns than it names"));
        }
        self.columns.extend(names.into_iter().zip(columns));
        Ok(())
    }

    fn into_table(mut self) -> Result<Table> {
        // DeepLabCut's first level names the network, and its index is the video's frame.
        let is_pose = self.levels.len() > 2 && self.levels[0] == "scorer";
        let has_one_scorer = is_pose && self.order.iter().all(|name| name.first() == self.order[0].first());
        let mut table = Table::default();
        for (name, column) in self.index {
            let unnamed = if is_pose { "frame" } else { "index" };
            table.push(if name.is_empty() { unnamed.to_owned() } else { name }, Declared::Aside, column)?;
        }
        for name in &self.order {
            let column = self.columns.remove(name).ok_or_else(|| unread("has two columns of one name"))?;
            let parts = name.iter().skip(has_one_scorer.into()).filter(|part| !part.is_empty());
            table.push(parts.cloned().collect::<Vec<_>>().join("."), Declared::Nothing, column)?;
        }
        Ok(table)
    }
}

fn fixed_frame(file: &File, group: &Group, attributes: &Attributes) -> Result<Frame> {
    let names = |key: &str| -> Result<(Vec<String>, Vec<Name>)> {
        let (levels, columns): (_, Vec<_>) = fixed_axis(file, group, attributes, key)?.into_iter().unzip();
        let mut names = Vec::new();
        for column in columns {
            check_width(column.rows())?;
            names.resize(column.rows(), Name::new());
            for (name, part) in names.iter_mut().zip(column.texts()) {
                name.push(kept(file, part)?);
            }
        }
        Ok((levels, names))
    };
    let (levels, order) = names("axis0")?;
    let mut frame =
        Frame { index: fixed_axis(file, group, attributes, "axis1")?, levels, order, ..Frame::default() };
    for block in 0..attributes.count("nblocks") {
        let values = fixed_array(file, &group.dataset(&format!("block{block}_values"))?)?;
        frame.add_block(names(&format!("block{block}_items"))?.1, &values)?;
    }
    Ok(frame)
}

fn fixed_series(file: &File, group: &Group, attributes: &Attributes) -> Result<Frame> {
    let name = Some(attributes.text("name")).filter(|name| !name.is_empty());
    let order = vec![vec![name.unwrap_or("values".to_owned())]];
    let mut frame = Frame { index: fixed_axis(file, group, attributes, "index")?, order, ..Frame::default() };
    frame.add_block(frame.order.clone(), &fixed_array(file, &group.dataset("values")?)?)?;
    Ok(frame)
}

/// The levels of an index, with their names. Of several, each is stored as its distinct values and a code for each row.
fn fixed_axis(
    file: &File,
    group: &Group,
    attributes: &Attributes,
    key: &str,
) -> Result<Vec<(String, Array)>> {
    let named = |key: &str| -> Result<_> {
        let dataset = group.dataset(key)?;
        Ok((Attributes(dataset.attributes()).text("name"), fixed_array(file, &dataset)?))
    };
    if attributes.text(&format!("{key}_variety")) != "multi" {
        return Ok(vec![named(key)?]);
    }
    let level = |level| {
        let (name, values) = named(&format!("{key}_level{level}"))?;
        Ok((
            name,
            file.array(&group.dataset(&format!("{key}_label{level}"))?)?.meaning(categories(file, &values)?),
        ))
    };
    (0..attributes.count(&format!("{key}_nlevels"))).map(level).collect()
}

/// With its rows on the first axis.
fn fixed_array(file: &File, dataset: &Dataset) -> Result<Array> {
    let attributes = Attributes(dataset.attributes());
    if attributes.find("shape").is_some() {
        return Err(Error::data("the pandas frame is empty"));
    }
    let array = match attributes.text("PSEUDOATOM") == "object" {
        true => objects(file, dataset)?,
        false => file.array(dataset)?,
    };
    let dtype = attributes.text("value_type") + &attributes.text("kind");
    let array =
        array.meaning(time_meaning(&dtype, attributes.find("tz").is_some_and(|tz| tz.raw_data != b"N.")));
    Ok(if attributes.find("transposed").is_some_and(|flag| flag.raw_data == [0]) {
        array.transposed()
    } else {
        array
    })
}

/// A pickled NumPy array of objects, whose state is its version, shape, type, order and items.
fn objects(file: &File, dataset: &Dataset) -> Result<Array> {
    let fault = || unread("has Python objects that are neither text nor numbers");
    let bytes = file.resolve(&file.bytes(dataset)?)?;
    file.allowance.check(bytes.len() as u64 * pickle::EXPANSION)?;
    let pickle = Pickle::parse(&bytes).ok_or_else(fault)?;
    let state: Vec<_> = pickle.root().items().last().into_iter().flat_map(Value::items).take(6).collect();
    let [_, shape, _, _, items] = state[..] else { return Err(fault()) };
    let shape: Option<Vec<_>> = shape.items().take(3).map(|length| length.text()?.parse().ok()).collect();
    let texts: Result<_> = items.items().map(|item| kept(file, item.text().ok_or_else(fault)?)).collect();
    Array::of_texts(texts?, &shape.ok_or_else(fault)?)
}

/// One dataset of records. Its fields are the index, blocks of columns, and the columns that can be queried.
fn table(file: &File, group: &Group, attributes: &Attributes) -> Result<Frame> {
    let dataset = group.dataset("table")?;
    let Datatype::Compound { fields, .. } = dataset.dtype() else { return Err(unread("has no records")) };
    let (of_fields, info) = (Attributes(dataset.attributes()), attributes.pickle("info")?);
    let info = |key: &str, item: &str| info.root().get(key)?.get(item).filter(|value| !value.is_none());
    let names = |list: Value| list.items().map(|name| name_of(file, name)).collect::<Result<Vec<_>>>();

    let axes = attributes.pickle("non_index_axes")?;
    let order =
        axes.root().items().flat_map(Value::items).nth(1).ok_or_else(|| unread("names no columns"))?;
    let levels = info("1", "names").map(names).transpose()?.unwrap_or_default().concat();
    let mut frame = Frame { order: names(order)?, levels, ..Frame::default() };
    for field in fields {
        let about = |what: &str| of_fields.text(&format!("{}_{what}", field.name));
        let meaning = if about("meta") == "category" {
            let values = group.group("meta")?.group(&field.name)?.group("meta")?.dataset("table")?;
            let Datatype::Compound { fields, .. } = values.dtype() else {
                return Err(unread("has no records"));
            };
            categories(file, &file.field(&values, fields.last().ok_or_else(|| unread("has no records"))?)?)?
        } else {
            let dtype = about(if field.name == "index" { "kind" } else { "dtype" });
            time_meaning(&dtype, info(&field.name, "tz").is_some())
        };
        let missing =
            Some(about("nan_rep")).filter(|own| !own.is_empty()).unwrap_or(attributes.text("nan_rep"));
        let array = file.field(&dataset, field)?.meaning(meaning).without(&missing);
        if field.name == "index" {
            frame.index.push((info("index", "index_name").and_then(Value::text).unwrap_or_default(), array));
        } else {
            frame.add_block(names(of_fields.pickle(&format!("{}_kind", field.name))?.root())?, &array)?;
        }
    }
    // The levels of an index of several are stored as columns, beside one that only numbers the rows.
    if let Ok(levels) = attributes.pickle("levels") {
        frame.index.clear();
        for name in names(levels.root())? {
            frame.order.retain(|other| *other != name);
            frame.index.extend(frame.columns.remove(&name).map(|column| (name.concat(), column)));
        }
    }
    Ok(frame)
}

fn name_of(file: &File, name: Value) -> Result<Name> {
    let part = |part: Value| kept(file, part.text().ok_or_else(|| unread("has a name that is no text"))?);
    if name.text().is_some() { Ok(vec![part(name)?]) } else { name.items().map(part).collect() }
}

fn categories(file: &File, values: &Array) -> Result<Meaning> {
    let names = (0..).zip(values.texts()).map(|(code, name)| Ok((code, kept(file, name)?)));
    Ok(Meaning::Category(Arc::new(names.collect::<Result<_>>()?)))
}

/// From a type such as `datetime64[us]`. Times with a zone are stored in UTC.
fn time_meaning(dtype: &str, is_utc: bool) -> Meaning {
    let (kind, unit) = dtype.split_once('[').unwrap_or((dtype, "ns"));
    let units = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1000)];
    let tick = units.into_iter().find(|(name, _)| unit.starts_with(name)).map_or(1, |(_, tick)| tick);
    match kind {
        "datetime64" => Meaning::Instant { tick, is_utc },
        "timedelta64" => Meaning::Duration { tick },
        _ => Meaning::Plain,
    }
}

/// A text that is stored once may be used many times, and takes memory for each.
fn kept(file: &File, text: String) -> Result<String> {
    file.allowance.spend((size_of::<String>() + text.len()) as u64).map(|()| text)
}

fn unread(cause: &str) -> Error {
    Error::data(format!("the pandas frame {cause}; save it as CSV or Parquet"))
}

/// PyTables pickles every attribute that is neither text nor a number.
struct Attributes(Vec<Attribute>);

impl Attributes {
    fn find(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.name == name)
    }

    /// Empty if there is none, or it is `None`.
    fn text(&self, name: &str) -> String {
        file::text(&self.0, name).filter(|text| text != "N.").unwrap_or_default()
    }

    fn count(&self, name: &str) -> usize {
        self.find(name)
            .and_then(|count| count.read_as_f64().ok())
            .map_or(0, |count| count as usize)
            .min(limits::COLUMNS)
    }

    fn pickle(&self, name: &str) -> Result<Pickle> {
        let text = self.find(name).filter(|attribute| matches!(attribute.datatype, Datatype::String { .. }));
        text.and_then(|text| Pickle::parse(&text.raw_data))
            .ok_or_else(|| unread(&format!("has a damaged {}", shown(name))))
    }
}
