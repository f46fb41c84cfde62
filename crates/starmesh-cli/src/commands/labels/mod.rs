//! `starmesh labels`: the ledger of a saved state.

mod new_states;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use starmesh::Label;
use starmesh_driver::{Correction, Keys, Models};
use starmesh_io::MarkFormat;

use crate::columns::aligned;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::state;

const EXAMPLES: &str = "\
Examples:
  starmesh labels list pump.state
  starmesh labels retract pump.state 3
  starmesh labels rename pump.state cavitatng cavitating
  starmesh labels new pump.state
  starmesh labels name pump.state 1 leak
  starmesh labels export pump.state > marks.csv

A correction changes later answers. Those already given stand.";

/// List, export or correct the labels in a saved state, and name its new states
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Labels {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each label with its id, oldest first
    List {
        /// A file that --state wrote
        state: PathBuf,
        /// Write one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Write the labels as a file for --labels or an annotation tool
    Export {
        /// A file that --state wrote
        state: PathBuf,
        /// csv, audacity, bids, boris, boris-project, elan, label-studio, raven or textgrid
        #[arg(long, value_name = "FORMAT", default_value_t)]
        format: MarkFormat,
        /// Give times in place of row numbers
        #[arg(long)]
        by_time: bool,
    },
    /// Show the new states that --unknown has found, and that await a name
    New {
        /// A file that --state wrote
        state: PathBuf,
        /// Write one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Label every stretch of a new state
    Name {
        /// The file to correct
        state: PathBuf,
        /// Its id, as `new` shows it
        id: u64,
        /// A new class, or a known one
        #[arg(allow_negative_numbers = true)]
        class: String,
        /// Whose state it is, if the file has keys
        #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
        key: Option<String>,
    },
    /// Stop asking about a new state; its rows stay unknown
    Dismiss {
        /// The file to correct
        state: PathBuf,
        /// Its id, as `new` shows it
        id: u64,
        /// Whose state it is, if the file has keys
        #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
        key: Option<String>,
    },
    /// Take labels back
    Retract {
        /// The file to correct
        state: PathBuf,
        /// Their ids, as `list` shows them
        #[arg(required = true, value_name = "ID")]
        ids: Vec<u64>,
        /// Whose labels they are, if the state has keys
        #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
        key: Option<String>,
    },
    /// Give a class another name; if a class has that name, the two are merged
    #[command(allow_negative_numbers = true)]
    Rename {
        /// The file to correct
        state: PathBuf,
        /// The present name
        class: String,
        /// The new name
        name: String,
    },
    /// Make one class of several
    #[command(allow_negative_numbers = true)]
    Merge {
        /// The file to correct
        state: PathBuf,
        /// The classes to merge
        #[arg(required = true, value_name = "CLASS")]
        classes: Vec<String>,
        /// The class that takes their labels, new or not
        #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
        into: String,
    },
    /// Remove classes and all their labels
    #[command(allow_negative_numbers = true)]
    Remove {
        /// The file to correct
        state: PathBuf,
        /// The classes to remove
        #[arg(required = true, value_name = "CLASS")]
        classes: Vec<String>,
    },
}

impl Labels {
    pub(crate) fn run(self) -> Result {
        match self.action {
            Action::List { state, json } => show(&state, |models, out| match json {
                true => {
                    writeln!(out, "{:#}", json!({"labels": Value::from_iter(models.labels().map(to_json))}))
                }
                false => write_table(&table(models), out),
            }),
            Action::New { state, json } => {
                let (models, out) = (state::load(&state)?.0, &mut io::stdout().lock());
                if models.template().config().unknown().is_none() {
                    notice("new states are found only with --unknown, which this state does not have");
                }
                Ok(match json {
                    true => writeln!(out, "{:#}", new_states::to_json(&models)),
                    false => write_table(&new_states::table(&models), out),
                }?)
            }
            Action::Name { state, id, class, key } => edit(&state, |models| {
                let (key, class) = (whose(models, key.as_deref())?, class_named(models, &class)?);
                Ok(models.name_state(key, id, &class).map(drop)?)
            }),
            Action::Dismiss { state, id, key } => {
                edit(&state, |models| Ok(models.dismiss_state(whose(models, key.as_deref())?, id)?)).inspect(
                    |()| notice(&format!("the new state {id} is dismissed, and its rows stay unknown")),
                )
            }
            Action::Export { state, format, by_time } => show(&state, |models, mut out| {
                if by_time && models.labels().any(|label| label.first_time.and(label.last_time).is_none()) {
                    notice("not every label has times, so the file goes by row");
                }
                models.export_labels(format, by_time, &mut out)
            }),
            Action::Retract { state, ids, key } => edit(&state, |models| {
                let key = whose(models, key.as_deref())?;
                Ok(ids.iter().try_for_each(|&id| models.correct(Correction::Retract { key, id }))?)
            }),
            Action::Rename { state, class, name } => edit(&state, |models| merge(models, &[class], &name)),
            Action::Merge { state, classes, into } => edit(&state, |models| merge(models, &classes, &into)),
            Action::Remove { state, classes } => edit(&state, |models| {
                Ok(classes.iter().try_for_each(|class| models.correct(Correction::Remove { class }))?)
            }),
        }
    }
}

/// The key that ids belong to.
fn whose<'a>(models: &Models, key: Option<&'a str>) -> Result<&'a str> {
    match (models.keys() == Keys::None, key) {
        (true, Some(_)) => Err(Failure::Usage("the state has no keys; leave --key out".into())),
        (false, None) => Err(Failure::Usage("each key numbers its own labels; give --key".into())),
        _ => Ok(key.unwrap_or_default()),
    }
}

/// The readers trim labels, and drop what cannot be seen, so any other name could never be given again.
fn class_named(models: &Models, name: &str) -> Result<String> {
    let visible = starmesh_io::visible_class(name);
    let name = visible.as_deref().unwrap_or(name).trim();
    models.check_class(name)?;
    if models.template().config().unknown() == Some(name) {
        return Err(Failure::Usage(format!("{name:?} is the name for unknown rows; choose another")));
    }
    Ok(name.into())
}

fn merge(models: &mut Models, classes: &[String], name: &str) -> Result {
    let name = &class_named(models, name)?;
    Ok(classes.iter().try_for_each(|class| models.correct(Correction::Rename { class, name }))?)
}

fn show(path: &Path, write: impl FnOnce(&Models, &mut dyn Write) -> io::Result<()>) -> Result {
    let (models, mut out) = (state::load(path)?.0, BufWriter::new(io::stdout().lock()));
    write(&models, &mut out).and_then(|()| out.flush())?;
    if models.has_unlisted_labels() {
        notice(
            "the state has learned from more labels: some were folded in, or came from --from or an earlier release",
        );
    }
    Ok(())
}

/// Saves all of a change, or none of it.
fn edit(path: &Path, change: impl FnOnce(&mut Models) -> Result) -> Result {
    let file = state::claim(path)?;
    let mut models = state::load(path)?.0;
    change(&mut models)?;
    let checkpoint = models.checkpoint()?;
    state::save(&file, &mut models, &checkpoint)?;
    notice(&format!("the classes are now {:?}", Vec::from_iter(models.classes())));
    Ok(())
}

fn notice(message: &str) {
    Console::new(false, false).notice(message);
}

fn write_table(table: &[Vec<String>], out: &mut dyn Write) -> io::Result<()> {
    aligned(table, usize::MAX).iter().try_for_each(|line| writeln!(out, "{line}"))
}

fn table(models: &Models) -> Vec<Vec<String>> {
    let has_keys = models.keys() != Keys::None;
    let has_doubts = models.labels().any(|label| label.is_doubted);
    let has_times = models.labels().any(|label| label.first_time.is_some());
    let line = |cells: [&str; 8]| {
        let is_shown = [has_keys, true, true, true, has_times, has_times, true, has_doubts];
        cells
            .into_iter()
            .zip(is_shown)
            .filter(|&(_, is_shown)| is_shown)
            .map(|(cell, _)| cell.into())
            .collect()
    };
    let of_label = |label: Label| {
        let [id, first, last] = [label.id, label.first, label.last].map(|number| number.to_string());
        let [key, start, end] = [label.key, label.first_time, label.last_time].map(Option::unwrap_or_default);
        line([key, &id, &first, &last, start, end, label.class, if label.is_doubted { "yes" } else { "" }])
    };
    let header = line(["key", "id", "first", "last", "first_time", "last_time", "label", "doubted"]);
    [header].into_iter().chain(models.labels().map(of_label)).collect()
}

fn to_json(label: Label) -> Value {
    let mut json = json!({
        "key": label.key, "id": label.id, "first": label.first, "last": label.last, "label": label.class,
        "first_time": label.first_time, "last_time": label.last_time,
    });
    if label.is_doubted {
        json["doubted"] = true.into();
    }
    json
}
