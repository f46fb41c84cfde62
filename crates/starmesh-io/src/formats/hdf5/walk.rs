//! Finding all that an HDF5 file holds.

use std::collections::HashSet;
use std::rc::Rc;

use hdf5_reader::group::Group;
use hdf5_reader::{Attribute, CompoundField, Dataset, Datatype};

use super::file::{self, File};
use crate::formats::arrays::{Kind, Variable, Workspace, check_width, misshapen};
use crate::{Error, Result, limits};

pub(super) struct Contents<'a> {
    /// The groups that pandas wrote, by their keys.
    pub frames: Vec<(String, Group)>,
    /// Everything else.
    pub workspace: Workspace<'a>,
    pub has_datasets: bool,
    file: &'a File,
    /// The addresses of the groups and datasets so far. Links may lead to one again, or round in a circle.
    seen: HashSet<u64>,
}

impl<'a> Contents<'a> {
    pub(super) fn of(file: &'a File) -> Result<Self> {
        let workspace = Workspace::new("/", &file.allowance);
        let mut contents =
            Self { frames: Vec::new(), workspace, has_datasets: false, file, seen: HashSet::new() };
        contents.add_group(file.root.clone(), &[])?;
        Ok(contents)
    }

    fn add_group(&mut self, group: Group, path: &[String]) -> Result<()> {
        if !self.seen.insert(group.address()) {
            return Ok(());
        } else if path.len() > limits::NESTING {
            return Err(Error::data(format!("groups lie more than the limit of {} deep", limits::NESTING)));
        }
        let attributes = group.attributes()?;
        if file::text(&attributes, "pandas_type").is_some() {
            self.frames.push((path.join("/"), group));
            return Ok(());
        }
        self.add_attributes(attributes, path)?;
        let (groups, datasets) = file::members(&group)?;
        for dataset in datasets {
            if self.seen.insert(dataset.address()) {
                self.add_dataset(&dataset, within(path, dataset.name()))?;
            }
        }
        groups.into_iter().try_for_each(|group| self.add_group(group.clone(), &within(path, group.name())))
    }

    fn add_attributes(&mut self, attributes: Vec<Attribute>, path: &[String]) -> Result<()> {
        let file = self.file;
        attributes.into_iter().filter(|attribute| !attribute.raw_data.is_empty()).try_for_each(|attribute| {
            let (shape, kind) = (file::shape(&attribute.shape), file::kind(&attribute.datatype));
            let path = within(path, &attribute.name);
            let mut variable = Variable::new(path, &shape, kind, move || file.attribute(&attribute));
            variable.is_attribute = true;
            self.workspace.add(variable)
        })
    }

    fn add_dataset(&mut self, dataset: &Rc<Dataset>, path: Vec<String>) -> Result<()> {
        self.has_datasets = true;
        self.add_attributes(dataset.attributes(), &path)?;
        if let (Datatype::Compound { fields, .. }, 0 | 1) = (dataset.dtype(), dataset.ndim()) {
            return fields.iter().try_for_each(|field| self.add_field(dataset, field.clone(), &path));
        }
        let (file, dataset) = (self.file, dataset.clone());
        let (item, inner) = file::item_of(dataset.dtype());
        let (shape, kind) = ([file::shape(dataset.shape()), inner].concat(), file::kind(item));
        self.workspace.add(Variable::new(path, &shape, kind, move || file.array(&dataset)))
    }

    /// A field of records is a vector, or several: `acc.x` from a record within, and `acc_1` from an array.
    fn add_field(&mut self, dataset: &Rc<Dataset>, field: CompoundField, path: &[String]) -> Result<()> {
        let part = |name: String, offset: usize, datatype: &Datatype| -> Result<_> {
            let offset = u32::try_from(offset).ok().and_then(|offset| offset.checked_add(field.byte_offset));
            Ok(CompoundField { name, byte_offset: offset.ok_or_else(misshapen)?, datatype: datatype.clone() })
        };
        match &field.datatype {
            Datatype::Compound { fields, .. } => fields.iter().try_for_each(|inner| {
                let name = format!("{}.{}", field.name, inner.name);
                self.add_field(dataset, part(name, inner.byte_offset as usize, &inner.datatype)?, path)
            }),
            Datatype::Array { base, .. } if file::kind(base) == Kind::Numbers => {
                let size = hdf5_reader::dtype_element_size(base)?;
                let count = hdf5_reader::dtype_element_size(&field.datatype)? / size;
                check_width(count)?;
                (0..count).try_for_each(|index| {
                    self.add_field(
                        dataset,
                        part(format!("{}_{}", field.name, index + 1), index * size, base)?,
                        path,
                    )
                })
            }
            item => {
                let (file, kind, path) = (self.file, file::kind(item), within(path, &field.name));
                let (shape, dataset) = (file::shape(dataset.shape()), dataset.clone());
                self.workspace.add(Variable::new(path, &shape, kind, move || file.field(&dataset, &field)))
            }
        }
    }
}

fn within(path: &[String], name: &str) -> Vec<String> {
    [path, &[name.to_owned()]].concat()
}
