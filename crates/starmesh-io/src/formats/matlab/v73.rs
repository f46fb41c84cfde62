//! Files of `save -v7.3`: HDF5, with each array's axes reversed and its class in an attribute.

use std::collections::HashMap;
use std::rc::Rc;

use hdf5_reader::group::Group;
use hdf5_reader::reference::read_object_references;
use hdf5_reader::{Dataset, Datatype};

use super::Value;
use crate::formats::arrays::{Kind, Variable, misshapen};
use crate::formats::hdf5::file::{self, File};
use crate::{Error, Result, limits};

const CLASS: &str = "MATLAB_class";
/// The group that holds the items of every cell.
const ITEMS: &str = "#refs#";

enum Object {
    Group(Group),
    Dataset(Rc<Dataset>),
}

struct Walk<'a> {
    file: &'a File,
    /// By their addresses.
    items: HashMap<u64, Object>,
}

pub(super) fn read(file: &File) -> Result<Value<'_>> {
    let items = file.root.groups()?.iter().find(|group| group.name() == ITEMS).map(members).transpose()?;
    let items = items.into_iter().flatten().map(|(_, address, item)| (address, item)).collect();
    Walk { file, items }.fields(&file.root, 0)
}

/// Each with its name and its address.
fn members(group: &Group) -> Result<Vec<(String, u64, Object)>> {
    let (groups, datasets) = file::members(group)?;
    let groups =
        groups.into_iter().map(|group| (group.name().to_owned(), group.address(), Object::Group(group)));
    let datasets =
        datasets.into_iter().map(|set| (set.name().to_owned(), set.address(), Object::Dataset(set)));
    Ok(datasets.chain(groups).collect())
}

impl<'a> Walk<'a> {
    fn fields(&self, group: &Group, depth: usize) -> Result<Value<'a>> {
        let fields = members(group)?.into_iter().filter(|(name, ..)| !name.starts_with('#'));
        let fields = fields.map(|(name, _, field)| {
            self.file.allowance.spend(name.len() as u64)?;
            Ok((name, self.value(&field, depth + 1)?))
        });
        Ok(Value::Members(fields.collect::<Result<_>>()?))
    }

    /// Cells may share items or hold themselves, so each visit is paid for.
    fn value(&self, object: &Object, depth: usize) -> Result<Value<'a>> {
        self.file.allowance.spend(size_of::<(Dataset, Value)>() as u64)?;
        if depth > limits::NESTING {
            return Err(Error::data(format!(
                "structs or cells lie more than the limit of {} deep",
                limits::NESTING
            )));
        }
        match object {
            Object::Dataset(dataset) => self.array(dataset, depth),
            Object::Group(group) => match file::text(&group.attributes()?, CLASS).as_deref() {
                _ if group.attribute("MATLAB_sparse").is_ok() => Ok(Value::unread("sparse", &[])),
                None | Some("struct") => self.fields(group, depth),
                Some(class) => Ok(Value::of_object(class)),
            },
        }
    }

    fn array(&self, dataset: &Rc<Dataset>, depth: usize) -> Result<Value<'a>> {
        let (file, class) = (self.file, file::text(&dataset.attributes(), CLASS).unwrap_or_default());
        let shape: Vec<_> = file::shape(dataset.shape()).into_iter().rev().collect();
        Ok(match dataset.dtype() {
            _ if dataset.attribute("MATLAB_empty").is_ok() => Value::empty(),
            _ if dataset.attribute("MATLAB_object_decode").is_ok() => Value::of_object(&class),
            Datatype::Reference { .. } => {
                let addresses = read_object_references(&file.bytes(dataset)?, file.root.offset_size())?;
                let item = |address| self.value(self.items.get(address).ok_or_else(misshapen)?, depth + 1);
                Value::of_cell(addresses.iter().map(item).collect::<Result<_>>()?)
            }
            Datatype::Compound { .. } => Value::unread("complex", &shape),
            Datatype::FixedPoint { size, .. } if class == "char" => {
                let bytes = file.bytes(dataset)?;
                let rows = shape.first().map_or(1, |&rows| rows.min(bytes.len()));
                file.allowance.spend((bytes.len() + rows * size_of::<String>()) as u64)?;
                let unit = |unit: &[u8]| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)]);
                Value::of_characters(&bytes.chunks((*size).into()).map(unit).collect::<Vec<_>>(), &shape)?
            }
            item if file::kind(item) == Kind::Numbers => {
                let dataset = dataset.clone();
                let load = move || Ok(file.array(&dataset)?.transposed());
                Value::Leaf(Variable::new(Vec::new(), &shape, Kind::Numbers, load))
            }
            _ => Value::of_object(&class),
        })
    }
}
