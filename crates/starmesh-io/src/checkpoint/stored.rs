//! A checkpoint as bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::last::{LastTime, LastValues};
use super::{Checkpoint, History, Kept, Later, PictureSettings};
use crate::columns::layout::{Column, Layout, Role};
use crate::columns::reading::Reading;
use crate::{Error, Result, limits};

impl Checkpoint {
    /// Bytes that every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut last: Vec<_> =
            self.last.0.iter().map(|(key, row)| (Cow::from(key), Cow::from(&row[..]))).collect();
        last.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // With many keys, a buffer that grew by doubling would leave megabytes of holes in the heap.
        let size: usize = last.iter().map(|(key, row)| key.len() + size_of_val(&**row) + 16).sum();
        let first = First {
            rows: self.rows,
            columns: self
                .layout
                .columns
                .iter()
                .map(|column| (column.name.clone(), column.role.into()))
                .collect(),
            time: self.layout.time.clone(),
            separator: self.separator.map(|separator| separator.to_string()),
            decimal: self.decimal.map(|mark| mark.to_string()),
            image_size: self.image_size.map(|size| size.to_string()),
            unlabelled: self.unlabelled.clone(),
            last,
            last_times: self.last_times.iter().map(|(key, last)| (key.to_owned(), *last)).collect(),
            kept: self.kept.clone(),
        };
        let special = self.layout.columns.iter().filter(|column| column.reading != Reading::Plain);
        let readings: Readings =
            special.map(|column| (column.name.clone(), column.reading.clone())).collect();
        let stored = if self.history != History::default() {
            let rest = (self.later.clone(), self.picture_settings.clone(), self.history.clone());
            Stored::V4(first, readings, Box::new(rest))
        } else if self.picture_settings != PictureSettings::default() {
            Stored::V3(first, readings, Box::new(self.later.clone()), self.picture_settings.clone())
        } else if readings.is_empty() && self.later == Later::default() {
            Stored::V1(first)
        } else {
            Stored::V2(first, readings, Box::new(self.later.clone()))
        };
        postcard::to_extend(&stored, Vec::with_capacity(size)).expect("writing to a vector cannot fail")
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes).ok_or_else(|| {
            Error::data("the saved description of the input is damaged, or from a newer release")
        })
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (first, (mut readings, later, picture_settings, history)): (
            _,
            (Readings, Later, PictureSettings, History),
        ) = match postcard::from_bytes(bytes).ok()? {
            Stored::V1(first) => (first, Default::default()),
            Stored::V2(first, readings, later) => {
                (first, (readings, *later, PictureSettings::default(), History::default()))
            }
            Stored::V3(first, readings, later, picture_settings) => {
                (first, (readings, *later, picture_settings, History::default()))
            }
            Stored::V4(first, readings, rest) => (first, (readings, rest.0, rest.1, rest.2)),
        };
        let First { rows, columns, time, separator, decimal, image_size, unlabelled, last, last_times, kept } =
            first;
        let column = |(name, role): (String, StoredRole)| {
            let (role, reading) = (Role::from(role), readings.remove(&name).unwrap_or_default());
            reading.width().is_none_or(|width| role == Role::Feature(width)).then_some(Column {
                name,
                role,
                reading,
            })
        };
        let columns = columns.into_iter().map(column).collect::<Option<_>>()?;
        let layout = Layout { columns, time };
        let width = layout.features().try_fold(0usize, |sum, (_, width)| sum.checked_add(width))?;
        let is_sound =
            |row: &[f64]| row.len() == width && !row.iter().any(|value| value.abs() > limits::MAGNITUDE);
        (width <= limits::FEATURES
            && rows < 1 << 62
            && later.shifts.values().all(|shift| shift.abs() <= limits::MAGNITUDE)
            && later.shifts.keys().chain(&history.waiting).all(|&feature| feature < width)
            && last.iter().all(|(_, row)| is_sound(row)))
        .then_some(Self {
            rows,
            layout,
            separator: separator.map(|word| word.parse()).transpose().ok()?,
            decimal: decimal.map(|word| word.parse()).transpose().ok()?,
            image_size: image_size.map(|size| size.parse()).transpose().ok()?,
            unlabelled,
            last: LastValues(last.into_iter().map(|(key, row)| (key, row.into())).collect()),
            last_times: last_times.into_iter().collect(),
            kept,
            later,
            picture_settings,
            history,
        })
    }
}

/// The stored form. A released variant never changes: add another.
#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    V1(First<'a>),
    V2(First<'a>, Readings, Box<Later>),
    V3(First<'a>, Readings, Box<Later>, PictureSettings),
    V4(First<'a>, Readings, Box<(Later, PictureSettings, History)>),
}

type Readings = BTreeMap<String, Reading>;

#[derive(Serialize, Deserialize)]
struct First<'a> {
    rows: u64,
    columns: Vec<(String, StoredRole)>,
    time: Option<String>,
    separator: Option<String>,
    decimal: Option<String>,
    image_size: Option<String>,
    unlabelled: Vec<String>,
    last: Vec<(Cow<'a, str>, Cow<'a, [f64]>)>,
    last_times: BTreeMap<String, LastTime>,
    kept: Kept,
}

#[derive(Serialize, Deserialize)]
enum StoredRole {
    Feature(u32),
    Label,
    Key,
    Passed,
    PresumedText,
    Dropped,
}

impl From<Role> for StoredRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Feature(width) => Self::Feature(width as u32),
            Role::Label => Self::Label,
            Role::Key => Self::Key,
            Role::Passed => Self::Passed,
            Role::PresumedText => Self::PresumedText,
            Role::Dropped => Self::Dropped,
        }
    }
}

impl From<StoredRole> for Role {
    fn from(role: StoredRole) -> Self {
        match role {
            StoredRole::Feature(width) => Self::Feature(width as usize),
            StoredRole::Label => Self::Label,
            StoredRole::Key => Self::Key,
            StoredRole::Passed => Self::Passed,
            StoredRole::PresumedText => Self::PresumedText,
            StoredRole::Dropped => Self::Dropped,
        }
    }
}
