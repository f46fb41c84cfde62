//! What a saved state holds.

use std::io::{self, Write};
use std::path::Path;

use indicatif::{HumanBytes, HumanCount};
use serde_json::json;
use starmesh_driver::{Keys, Models};
use starmesh_io::Checkpoint;

use super::list;
use crate::failure::{Failure, Result, flag};
use crate::state;

pub(super) fn describe(file: &Path, as_json: bool) -> Result {
    let (models, checkpoint) = state::load(file)?;
    let bytes = file.metadata().map_err(|error| Failure::in_file(file, error))?.len();
    let summary = Summary {
        classes: models.classes().into_iter().collect(),
        labels: models.iter().map(|(_, model)| model.labelled_rows()).sum(),
        models: &models,
        checkpoint,
        bytes,
    };
    let mut out = io::stdout().lock();
    Ok(if as_json { writeln!(out, "{:#}", summary.json()) } else { summary.write(&mut out) }?)
}

struct Summary<'a> {
    models: &'a Models,
    checkpoint: Checkpoint,
    classes: Vec<&'a str>,
    labels: u64,
    bytes: u64,
}

impl Summary<'_> {
    fn json(&self) -> serde_json::Value {
        let template = self.models.template();
        let keys = self.models.iter().filter_map(|(key, model)| {
            Some(json!({"key": key?, "rows": model.rows(), "labels": model.labelled_rows(), "classes": model.classes(),
                "choice": self.models.chosen(key?)}))
        });
        json!({
            "options": template.config(),
            "choice": self.models.chosen("").filter(|_| self.models.keys() == Keys::None),
            "rows": template.rows(),
            "labels": self.labels,
            "classes": self.classes,
            "width": template.width(),
            "features": template.column_names(),
            "key_column": self.checkpoint.key_column(),
            "keys": keys.collect::<Vec<_>>(),
            "bytes": self.bytes,
        })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let template = self.models.template();
        let flags = self.models.settings().entries().into_iter().filter_map(|(name, value)| match &*value {
            "false" => None,
            "true" => Some(flag(name)),
            _ => Some(format!("{} {value}", flag(name))),
        });
        let unnamed =
            || template.width().map_or("none yet".to_owned(), |width| format!("{width}, without names"));
        writeln!(out, "options  {}", flags.collect::<Vec<_>>().join(" "))?;
        if template.config().window_is_auto() {
            let chosen = self.models.first_chosen().map(|(key, chosen)| match key {
                Some(key) => format!("for the key {key:?}, {chosen}"),
                None => chosen.to_string(),
            });
            writeln!(out, "chose    {}", chosen.unwrap_or("nothing yet: it waits for a mark".into()))?;
        }
        writeln!(out, "columns  {}", self.checkpoint.describe_columns().unwrap_or_else(unnamed))?;
        writeln!(out, "rows     {} ({} labelled)", HumanCount(template.rows()), HumanCount(self.labels))?;
        writeln!(out, "classes  {}", list(&self.classes))?;
        if self.models.keys() != Keys::None {
            writeln!(
                out,
                "keys     {}",
                list(&self.models.iter().filter_map(|(key, _)| key).collect::<Vec<_>>())
            )?;
        }
        writeln!(out, "size     {}", HumanBytes(self.bytes))
    }
}
