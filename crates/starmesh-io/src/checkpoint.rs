//! What a source must remember to go on in a later run.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::columns::layout::{Column, Layout, Role};
use crate::columns::names;
use crate::message::message;
use crate::stream::gaps::LastValues;
use crate::stream::timeline::Paces;
use crate::{Decimal, Error, ImageSize, Options, Result, Separator, limits};

/// A stream's dialect, column roles, last values and row count.
#[derive(Debug, Clone, Default)]
pub struct Checkpoint {
    pub(crate) rows: u64,
    pub(crate) layout: Layout,
    pub(crate) separator: Option<Separator>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) image_size: Option<ImageSize>,
    pub(crate) unlabelled: Vec<String>,
    pub(crate) last: LastValues,
    pub(crate) paces: Paces,
    kept: Kept,
}

/// The options that hold for later runs too. It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Kept {
    background: Option<String>,
    key_from_name: Option<String>,
    max_gap: Option<f64>,
    beats: bool,
}

impl Checkpoint {
    /// The checkpoint of a stream that was not read by a source, of which only the features' names are known.
    pub fn of_features(names: &[String]) -> Self {
        let columns =
            names.iter().map(|name| Column { name: name.clone(), role: Role::Feature(1) }).collect();
        Self { layout: Layout { columns, time: None }, ..Self::default() }
    }

    /// The number of rows read so far, skipped ones included.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The same, but with `row` as the number of the next row.
    pub fn at_row(self, row: u64) -> Self {
        Self { rows: row, ..self }
    }

    /// The start of another stream that has the same features.
    pub fn for_new_stream(mut self) -> Self {
        self.layout.columns.retain(|column| matches!(column.role, Role::Feature(_)));
        let kept = Kept { key_from_name: None, ..self.kept };
        Self { layout: self.layout, image_size: self.image_size, kept, ..Self::default() }
    }

    /// The name of the key column, if there is one.
    pub fn key_column(&self) -> Option<&str> {
        self.layout.named(Role::Key)
    }

    /// The name of the column of times, if there is one.
    pub fn time_column(&self) -> Option<&str> {
        self.layout.time.as_deref()
    }

    /// The class that was given to unmarked rows, in this run or an earlier one.
    pub fn background(&self) -> Option<&str> {
        self.kept.background.as_deref()
    }

    /// The same, but with another name for the [background](Self::background).
    pub fn with_background(mut self, class: &str) -> Self {
        self.kept.background = Some(class.into());
        self
    }

    /// The name of the label column, if there is one.
    pub fn label_column(&self) -> Option<&str> {
        self.layout.named(Role::Label)
    }

    /// The further labels that mean "no class".
    pub fn unlabelled(&self) -> &[String] {
        &self.unlabelled
    }

    /// The same, but with this key column, label column and further marks for "no class".
    pub fn with_roles(mut self, key: Option<&str>, label: Option<&str>, unlabelled: &[String]) -> Self {
        for (name, role) in [(key, Role::Key), (label, Role::Label)] {
            if self.layout.named(role) != name {
                self.layout.columns.retain(|column| column.role != role && Some(&*column.name) != name);
                self.layout.columns.extend(name.map(|name| Column { name: name.into(), role }));
            }
        }
        Self { unlabelled: unlabelled.into(), ..self }
    }

    /// One line that says which column is which, unless no row has been read.
    pub fn describe_columns(&self) -> Option<String> {
        (self.layout.width() > 0).then(|| self.layout.describe())
    }

    /// Reconciles the saved settings with a new run's `options`, in both directions.
    pub(crate) fn adopt(&mut self, options: &mut Options) -> Result<()> {
        let has_begun = self.layout.width() > 0;
        if has_begun && options.image_size.is_some_and(|size| size != self.image_size.unwrap_or_default()) {
            let saved = self.image_size.unwrap_or_default();
            return Err(Error::usage(message!("--image-size is {} in the saved state", saved)));
        }
        self.image_size = self.image_size.or(options.image_size);
        options.image_size = self.image_size;
        let Kept { background, key_from_name, max_gap, beats } = std::mem::take(&mut self.kept);
        options.key_from_name = options.key_from_name.take().or(key_from_name);
        (options.max_gap, options.beats) = (options.max_gap.or(max_gap), options.beats || beats);
        if options.key_from_name.is_some() {
            options.key = Some(names::KEY_FROM_NAME.to_owned());
        }
        self.kept = Kept {
            background: options.background.as_ref().map(|class| class.trim().to_owned()).or(background),
            key_from_name: options.key_from_name.clone(),
            max_gap: options.max_gap,
            beats: options.beats,
        };
        if self.rows > 0 && options.key.is_some() && self.key_column().is_none() {
            return Err(Error::usage(
                "the saved state has no keys; give it to --from to start each key from it",
            ));
        }
        for mark in options.unlabelled.iter().map(|mark| mark.trim().to_owned()) {
            if !self.unlabelled.contains(&mark) {
                self.unlabelled.push(mark);
            }
        }
        if options.label_column.is_none() {
            options.label_column = self.layout.named(Role::Label).map(str::to_owned);
        }
        Ok(())
    }

    /// Bytes that every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut last: Vec<_> =
            self.last.0.iter().map(|(key, row)| (Cow::from(key), Cow::from(row))).collect();
        last.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // With many keys, a buffer that grew by doubling would leave megabytes of holes in the heap.
        let size: usize = last.iter().map(|(key, row)| key.len() + size_of_val(&**row) + 16).sum();
        let stored = Stored::V1 {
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
            paces: self.paces.clone(),
            kept: self.kept.clone(),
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
        let Stored::V1 { rows, columns, time, separator, decimal, image_size, unlabelled, last, paces, kept } =
            postcard::from_bytes(bytes).ok()?;
        let columns = columns.into_iter().map(|(name, role)| Column { name, role: role.into() }).collect();
        let layout = Layout { columns, time };
        let width = layout.features().try_fold(0usize, |sum, (_, width)| sum.checked_add(width))?;
        let is_sound =
            |row: &[f64]| row.len() == width && !row.iter().any(|value| value.abs() > limits::MAGNITUDE);
        (width <= limits::FEATURES && rows < 1 << 62 && last.iter().all(|(_, row)| is_sound(row))).then_some(
            Self {
                rows,
                layout,
                separator: separator.map(|word| word.parse()).transpose().ok()?,
                decimal: decimal.map(|word| word.parse()).transpose().ok()?,
                image_size: image_size.map(|size| size.parse()).transpose().ok()?,
                unlabelled,
                last: LastValues(last.into_iter().map(|(key, row)| (key.into(), row.into())).collect()),
                paces,
                kept,
            },
        )
    }
}

/// The stored form. A released variant never changes: add another.
#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    V1 {
        rows: u64,
        columns: Vec<(String, StoredRole)>,
        time: Option<String>,
        separator: Option<String>,
        decimal: Option<String>,
        image_size: Option<String>,
        unlabelled: Vec<String>,
        last: Vec<(Cow<'a, str>, Cow<'a, [f64]>)>,
        paces: Paces,
        kept: Kept,
    },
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
