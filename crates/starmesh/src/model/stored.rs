//! A model to and from its snapshot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Model, Numbering};
use crate::frames::window::Features;
use crate::labels::Ledger;
use crate::limits::is_count;
use crate::novelty::states::{Bounds, States};
use crate::rows::medium::{Medium, StoredSound};
use crate::smoothing::Smoothing;
use crate::snapshot::{Container, Sections, Stored};
use crate::{Config, Options, Result, SnapshotError};

#[derive(Serialize, Deserialize)]
struct StoredModel {
    /// By name and as text, with the defaults filled in, so that a later default changes nothing.
    options: Vec<(String, String)>,
    columns: Option<usize>,
    column_names: Vec<String>,
    classes: Vec<String>,
    rows: u64,
    labelled_rows: u64,
    attachments: BTreeMap<String, ByteBuf>,
}

impl Stored for StoredModel {
    const TAG: &'static str = "model";
    const VERSION: u32 = 1;
}

/// Only a model that has a background has this section.
#[derive(Serialize, Deserialize)]
struct StoredBackground {
    class: usize,
}

impl Stored for StoredBackground {
    const TAG: &'static str = "background";
    const VERSION: u32 = 1;
}

/// How the name of the attachment that holds a [`Study`](crate::study::Study) starts.
const STUDY: &str = "study of the labels ";

impl Model {
    /// The attachment that holds a study of its marks. The name changes with the labels and the classes, so a study
    /// that is out of date is neither found nor saved again.
    pub(crate) fn name_of_study(&self) -> String {
        let (mut sum, numbers) = (crc32fast::Hasher::new(), self.ledger.ids().chain([self.labelled_rows]));
        numbers.for_each(|number| sum.update(&number.to_le_bytes()));
        self.classes().iter().for_each(|class| sum.update(&[class.as_bytes(), b"\0"].concat()));
        format!("{STUDY}{:08x}", sum.finalize())
    }

    /// The whole state. A model read back from it goes on exactly as this one would.
    pub fn to_bytes(&self) -> Vec<u8> {
        Container::<()> { model: self.save(), keyed: None }.to_bytes()
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match Container::from_bytes(bytes)? {
            Container { model, keyed: None } => Ok(Self::restore(model, None)?),
            Container { .. } => Err(SnapshotError::Keyed.into()),
        }
    }

    pub(crate) fn save(&self) -> Sections {
        self.save_with(&self.medium)
    }

    /// A fleet saves the medium once, for all its keys.
    pub(crate) fn save_as_key(&self) -> Sections {
        self.save_with(&Medium::default())
    }

    fn save_with(&self, medium: &Medium) -> Sections {
        let mut sections = Sections::default();
        sections.put(&StoredModel {
            options: self
                .config
                .options()
                .entries()
                .into_iter()
                .map(|(name, text)| (name.into(), text))
                .collect(),
            columns: self.width(),
            column_names: medium.names.to_vec(),
            classes: self.classes().to_vec(),
            rows: self.rows,
            labelled_rows: self.labelled_rows,
            attachments: self
                .attachments
                .iter()
                .filter(|(name, _)| !name.starts_with(STUDY) || **name == self.name_of_study())
                .map(|(name, bytes)| (name.clone(), bytes.clone().into()))
                .collect(),
        });
        medium.sound.inspect(|&rate| sections.put(&StoredSound { rate }));
        self.classes.background().inspect(|&class| sections.put(&StoredBackground { class }));
        self.numbering.save(&mut sections);
        self.ledger.save(&mut sections);
        self.smoothing.save(&self.config, &mut sections);
        self.states.save(&mut sections);
        if let Some(pipeline) = &self.pipeline {
            pipeline.save(&mut sections);
        }
        sections
    }

    /// The options and the number of columns, which decide what `restore` allocates.
    pub(super) fn stored_shape(sections: &mut Sections) -> Result<(Config, Option<usize>), SnapshotError> {
        let stored: StoredModel = sections.take()?;
        Ok((config(&stored.options)?, stored.columns))
    }

    /// One of a fleet's keys has the medium of the fleet's `template`.
    pub(crate) fn restore(mut sections: Sections, template: Option<&Self>) -> Result<Self, SnapshotError> {
        let stored: StoredModel = sections.take()?;
        let mut model = Self::new(config(&stored.options)?);
        let sound = sections.take_optional()?.map(|StoredSound { rate }| rate);
        model.medium = Medium { names: stored.column_names.into(), sound };
        template.inspect(|template| model.take_medium(template));
        let labels: Vec<_> = stored.classes.iter().map(|name| Some(name.as_str())).collect();
        let is_sound = model.classes.check(&labels).is_ok()
            && stored.classes.iter().enumerate().all(|(number, name)| model.classes.number(name) == number)
            && model.medium.check(stored.columns.unwrap_or(0)).is_ok()
            && stored.columns.is_none_or(|n| n > 0 && Features::check_size(&model.config, n).is_ok())
            && is_count(stored.rows)
            && is_count(stored.labelled_rows);
        if !is_sound {
            return Err(StoredModel::invalid());
        }
        (model.rows, model.labelled_rows) = (stored.rows, stored.labelled_rows);
        model.numbering = Numbering::restore(&mut sections, model.rows)?;
        if let Some(StoredBackground { class }) = sections.take_optional()? {
            let name = stored.classes.get(class).ok_or_else(StoredBackground::invalid)?;
            model.set_background(name).map_err(|_| StoredBackground::invalid())?;
        }
        model.attachments =
            stored.attachments.into_iter().map(|(name, bytes)| (name, bytes.into_vec())).collect();
        model.smoothing = Smoothing::restore(
            &model.config,
            &mut sections,
            labels.len(),
            stored.columns.unwrap_or(0),
            model.rows,
        )?;
        stored.columns.inspect(|&columns| model.fix_width(columns));
        let mut restored = Ok(());
        model.with_pipeline(|pipeline, call| restored = pipeline.restore(&mut sections, call));
        restored?;
        // Snapshots of format 2 do not say where a recording's bad rows lay. Only the newer rows' numbers matter.
        let read = model.pipeline.as_ref().and_then(|pipeline| pipeline.readings());
        if let Some(read) = read.filter(|&read| read < model.readings()) {
            model.numbering = Numbering::default();
            model.numbering.skip(0, model.rows - read);
        }
        let point_width = model.pipeline.as_ref().map_or(1, |pipeline| pipeline.point_width());
        let may_be_missing = model.config.window_is_auto();
        model.ledger = Ledger::restore(&mut sections, labels.len(), model.rows, point_width, may_be_missing)?;
        let is_sample = &|sample: &_| model.pipeline.as_ref().is_some_and(|own| own.is_sample(sample));
        let bounds = Bounds { columns: stored.columns.unwrap_or(0), next_row: model.rows, is_sample };
        model.states = States::restore(&mut sections, &bounds)?;
        sections.finish()?;
        Ok(model)
    }
}

/// An option or a value that this release does not know can only come from a later one.
fn config(entries: &[(String, String)]) -> Result<Config, SnapshotError> {
    let mut options = Options::new();
    for (name, text) in entries {
        options
            .set(name, text)
            .map_err(|_| SnapshotError::Newer { what: format!("option {name:?} is {text:?}") })?;
    }
    options.build().map_err(|_| StoredModel::invalid())
}
