//! The state that `propagate` hands over to `label`: a model that has seen the same rows and labels.

use std::path::Path;

use starmesh::{Config, Options, Propagator};
use starmesh_driver::{Keys, Models, Rows, StateFile, Table};
use starmesh_io::Source;

use crate::args::ModelArgs;
use crate::failure::{Failure, Result};
use crate::state;

/// The options that describe only the whole table's graph.
const GRAPH_ONLY: [&str; 2] = ["neighbours", "sigma"];

pub(super) struct Handover {
    /// Those of the given options that `propagate` itself uses.
    pub graph_options: Options,
    config: Config,
    file: StateFile,
}

impl Handover {
    pub(super) fn new(path: &Path, args: &ModelArgs) -> Result<Self> {
        if path.exists() {
            let path = path.display();
            return Err(Failure::Usage(format!(
                "--state: {path} exists, and propagate only starts new states"
            )));
        }
        let (mut graph_options, mut stream) = (Options::new(), ModelArgs::default());
        for (name, text) in args.given.entries() {
            if Propagator::OPTIONS.contains(&name) {
                graph_options.set(name, &text)?;
            }
            if !GRAPH_ONLY.contains(&name) {
                stream.given.set(name, &text)?;
            }
        }
        Ok(Self { graph_options, config: stream.config()?, file: state::claim(path)? })
    }

    pub(super) fn save(self, source: &Source, table: &Table, rows: &Rows, keys: Keys) -> Result {
        let mut models = Models::new(self.config, keys);
        models.name_columns(&source.feature_names().unwrap_or_default())?;
        table.replay(rows, &mut models)?;
        state::save(&self.file, &mut models, source.checkpoint())
    }
}
