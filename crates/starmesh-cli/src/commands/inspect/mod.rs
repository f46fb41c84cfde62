//! `starmesh inspect`: how an input and its marks are understood, or what a saved state holds.

mod input;
mod state;
mod survey;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::args::InputArgs;
use crate::failure::Result;

/// Longer lists of names are cut short, except in JSON.
const LISTED: usize = 20;

const EXAMPLES: &str = "\
Examples:
  starmesh inspect mouse.h5 --labels scores.csv --rate 30
      The columns and their roles, the rate and length, and where each class's marks lie.
  starmesh inspect pump.state
      The options, columns and classes of a saved model.";

/// Show how a recording and its marks are understood, or describe a saved state
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("files", |flag| flag.help("What `label` or `propagate` would be given, or a file that --state wrote [default: standard input]")))]
pub(crate) struct Inspect {
    #[command(flatten)]
    input: InputArgs,

    /// Write one JSON object, with every column, mark and key
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(crate) fn run(mut self) -> Result {
        self.input.takes_tracks = true;
        match &self.input.files[..] {
            [file] if self.input.labels.is_none() && is_state(file) => state::describe(file, self.json),
            _ => input::describe(&self.input, self.json),
        }
    }
}

/// A damaged one goes by its name.
fn is_state(path: &Path) -> bool {
    let mut start = [0; 8];
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == *b"STARMESH" || path.extension().is_some_and(|extension| extension == "state")
}

/// With their count.
fn list(names: &[&str]) -> String {
    let shown: Vec<_> = names.iter().take(LISTED).map(|name| name.escape_debug().to_string()).collect();
    match names.len() {
        0 => "none yet".to_owned(),
        count => format!("{count}: {}{}", shown.join(", "), if count > LISTED { ", ..." } else { "" }),
    }
}
