//! The datasets and attributes of an HDF5 file, as arrays.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use hdf5_reader::error::Error as Fault;
use hdf5_reader::group::Group;
use hdf5_reader::{
    Attribute, ByteOrder, CompoundField, Dataset, Datatype, Hdf5File, OpenOptions, StringSize, VarLenKind,
    dtype_element_size,
};

use crate::formats::allowance::{Allowance, Whole};
use crate::formats::arrays::{Array, Kind, Meaning, misshapen};
use crate::formats::element::Element;
use crate::message::shown;
use crate::{Error, Result, SortFew};

pub(in crate::formats) struct File {
    pub root: Group,
    pub allowance: Allowance,
    /// The bytes of each dataset that has been read, by its address, since its fields share them.
    held: RefCell<HashMap<u64, Arc<Vec<u8>>>>,
}

impl File {
    pub(in crate::formats) fn open(path: &Path) -> Result<Self> {
        let allowance = Allowance::of_file(path.metadata()?.len());
        Self::new(Hdf5File::open_with_options(path, options(&allowance))?, allowance)
    }

    pub(in crate::formats) fn of_bytes(Whole { bytes, allowance }: Whole) -> Result<Self> {
        Self::new(Hdf5File::from_vec_with_options(bytes, options(&allowance))?, allowance)
    }

    fn new(file: Hdf5File, allowance: Allowance) -> Result<Self> {
        Ok(Self { root: file.root_group()?, allowance, held: RefCell::default() })
    }

    pub(in crate::formats) fn bytes(&self, dataset: &Dataset) -> Result<Arc<Vec<u8>>> {
        if let Some(bytes) = self.held.borrow().get(&dataset.address()) {
            return Ok(bytes.clone());
        }
        let size = dataset.raw_byte_len().map_or(u64::MAX, |size| size as u64);
        self.allowance.spend(size).map_err(|error| error.in_column(dataset.name()))?;
        let bytes = Arc::new(dataset.read_raw_bytes()?);
        self.held.borrow_mut().insert(dataset.address(), bytes.clone());
        Ok(bytes)
    }

    pub(in crate::formats) fn array(&self, dataset: &Dataset) -> Result<Array> {
        self.view(
            self.bytes(dataset)?,
            (0, dataset.raw_element_size()?),
            &shape(dataset.shape()),
            dataset.dtype(),
        )
    }

    pub(super) fn field(&self, dataset: &Dataset, field: &CompoundField) -> Result<Array> {
        let place = (field.byte_offset as usize, dataset.raw_element_size()?);
        self.view(self.bytes(dataset)?, place, &shape(dataset.shape()), &field.datatype)
    }

    pub(super) fn attribute(&self, attribute: &Attribute) -> Result<Array> {
        let (shape, datatype) = (shape(&attribute.shape), &attribute.datatype);
        match &attribute.decoded_strings {
            Some(texts) => Array::of_texts(texts.clone(), &shape),
            None => self.view(
                attribute.raw_data.clone().into(),
                (0, dtype_element_size(datatype)?),
                &shape,
                datatype,
            ),
        }
    }

    /// The bytes that a value of variable length refers to.
    pub(super) fn resolve(&self, reference: &[u8]) -> Result<Vec<u8>> {
        let length = reference.first_chunk().ok_or_else(misshapen)?;
        self.allowance.spend(u32::from_le_bytes(*length).into())?;
        Ok(self.root.resolve_vlen_reference_bytes(reference, 1)?)
    }

    /// `place` is the offset of the value in each record, and the record's size.
    fn view(
        &self,
        bytes: Arc<Vec<u8>>,
        place: (usize, usize),
        outer: &[usize],
        datatype: &Datatype,
    ) -> Result<Array> {
        let (item, inner) = item_of(datatype);
        if let Some(element) = element(item) {
            return Ok(Array::of_field(bytes, element, place, outer, &inner)?.meaning(meaning(item, element)));
        } else if let Kind::Unread(what) = kind(item) {
            return Err(Error::data(format!(
                "an array of {what} cannot be read; save its rows as CSV or Parquet"
            )));
        }
        let (size, whole) = (dtype_element_size(item)?.max(1), dtype_element_size(datatype)?);
        let mut texts = Vec::new();
        for record in bytes.chunks(place.1.max(1)) {
            for stored in
                record.get(place.0..place.0.saturating_add(whole)).ok_or_else(misshapen)?.chunks(size)
            {
                let text = match item {
                    Datatype::String { size: StringSize::Fixed(_), .. } => until_nul(stored),
                    _ => until_nul(&self.resolve(stored)?),
                };
                self.allowance.spend((size_of::<String>() + text.len()) as u64)?;
                texts.push(text);
            }
        }
        Array::of_texts(texts, &[outer, &inner].concat())
    }
}

/// No link or dataset may reach another file, and each dataset is read once.
fn options(allowance: &Allowance) -> OpenOptions {
    OpenOptions::default().with_chunk_cache_bytes(0).with_max_chunk_bytes(allowance.left() as usize)
}

/// A group's groups and datasets, in order of name as other tools list them.
pub(in crate::formats) fn members(group: &Group) -> Result<(Vec<Group>, Vec<Rc<Dataset>>)> {
    let (mut groups, mut datasets) = group.members()?;
    groups.sort_few_by(|a, b| a.name().cmp(b.name()));
    datasets.sort_few_by(|a, b| a.name().cmp(b.name()));
    Ok((groups, datasets.into_iter().map(Rc::new).collect()))
}

pub(in crate::formats) fn shape(lengths: &[u64]) -> Vec<usize> {
    lengths.iter().map(|&length| length.try_into().unwrap_or(usize::MAX)).collect()
}

/// The type of the items of a value, and their shape, which is empty unless the value is an array.
pub(super) fn item_of(datatype: &Datatype) -> (&Datatype, Vec<usize>) {
    match datatype {
        Datatype::Array { base, dims } => (base, shape(dims)),
        item => (item, Vec::new()),
    }
}

pub(in crate::formats) fn kind(item: &Datatype) -> Kind {
    match item {
        _ if element(item).is_some() => Kind::Numbers,
        Datatype::String { .. } | Datatype::VarLen { kind: VarLenKind::String, .. } => Kind::Texts,
        Datatype::VarLen { .. } => Kind::Unread("lists of uneven length".into()),
        Datatype::Reference { .. } => Kind::Unread("references".into()),
        _ => Kind::Unread("values of a rare type".into()),
    }
}

fn element(item: &Datatype) -> Option<Element> {
    let (letter, size, order) = match item {
        Datatype::FixedPoint { size, signed: true, byte_order } => ('i', size, byte_order),
        Datatype::FixedPoint { size, byte_order, .. } | Datatype::Bitfield { size, byte_order } => {
            ('u', size, byte_order)
        }
        Datatype::FloatingPoint { size, byte_order } => ('f', size, byte_order),
        Datatype::Enum { base, .. } => return element(base),
        _ => return None,
    };
    Element::parse(&format!("{}{letter}{size}", if *order == ByteOrder::BigEndian { '>' } else { '<' }))
}

/// An enumeration gives its names, unless it is how h5py stores booleans.
fn meaning(item: &Datatype, element: Element) -> Meaning {
    match item {
        Datatype::Enum { members, .. }
            if !members.iter().map(|member| &member.name).eq(["FALSE", "TRUE"]) =>
        {
            let names =
                members.iter().map(|member| (element.value(&member.value) as i64, member.name.clone()));
            Meaning::Category(Arc::new(names.collect()))
        }
        _ => Meaning::Plain,
    }
}

fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}

/// The attribute of this name, if it is one text.
pub(in crate::formats) fn text(attributes: &[Attribute], name: &str) -> Option<String> {
    attributes.iter().find(|attribute| attribute.name == name)?.read_string().ok()
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::data(match fault {
            Fault::Context { source, .. } => return (*source).into(),
            Fault::UnsupportedFilter(filter) => format!(
                "a dataset is compressed in a way that cannot be read ({}); save it with gzip, as h5repack -f GZIP=4 does",
                shown(&filter)
            ),
            fault => format!(
                "the HDF5 file is damaged, cut off or of a rare kind ({}); save its rows as CSV or Parquet",
                fault.to_string().replace(char::is_control, " ")
            ),
        })
    }
}
