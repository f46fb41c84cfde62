//! Where answers and notices go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use starmesh_driver::{Draft, destination};
use starmesh_io::{AnswerWriter, OutputFormat, Source};

use crate::console::Console;
use crate::failure::{Failure, Result};

pub(crate) type Writer = AnswerWriter<Box<dyn Write>>;

const OUTPUT: &str = "Output";

#[derive(clap::Args)]
pub(crate) struct OutputArgs {
    /// Write the answers to this file [default: standard output]
    #[arg(long, short, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,

    /// csv, or jsonl, which adds each class's score [default: by the output's name, or csv]
    #[arg(long, value_name = "FORMAT", help_heading = OUTPUT)]
    pub format: Option<OutputFormat>,

    /// Write no record for each row; events, the summary and the state are as ever
    #[arg(long, conflicts_with_all = ["output", "format"], help_heading = OUTPUT)]
    pub no_rows: bool,

    /// Show no notices and no progress bar
    #[arg(long, short, help_heading = OUTPUT)]
    pub quiet: bool,
}

impl OutputArgs {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// There is no bar if the answers go to the terminal, where it would be drawn over them.
    pub(crate) fn console(&self) -> Console {
        Console::new(self.quiet, self.no_rows || self.file().is_some() || !io::stdout().is_terminal())
    }

    /// Refuses to overwrite any of `others`.
    pub(crate) fn check_apart_from<'a>(&self, others: impl Iterator<Item = &'a Path>) -> Result {
        check_apart("--output", self.file(), others)
    }

    /// Opens the output for the rows of `source`, with the column `ask` if the model `asks`, unless none is wanted.
    pub(crate) fn writer(&self, source: &Source, asks: bool) -> Result<Option<Writer>> {
        if self.no_rows {
            return Ok(None);
        }
        let out: Box<dyn Write> = match self.file() {
            Some(path) => Box::new(File::create(path).map_err(|error| Failure::in_file(path, error))?),
            None => Box::new(io::stdout().lock()),
        };
        Ok(Some(AnswerWriter::of_tracks(
            out,
            self.format(),
            source.passed_columns(),
            asks,
            source.stream().tracks(),
        )))
    }

    /// Opens the output for a finished input.
    pub(crate) fn finished(&self) -> Result<FinishedOutput<'_>> {
        let draft = |path| Draft::new(path).map_err(|error| Failure::in_file(path, error));
        Ok(FinishedOutput { args: self, draft: self.file().map(draft).transpose()? })
    }

    fn format(&self) -> OutputFormat {
        let by_name = || self.file()?.extension()?.to_str()?.parse().ok();
        self.format.or_else(by_name).unwrap_or_default()
    }
}

/// Standard output, or a file that gets its name only once it is whole.
pub(crate) struct FinishedOutput<'a> {
    args: &'a OutputArgs,
    draft: Option<Draft>,
}

impl FinishedOutput<'_> {
    /// For rows with these passed-through columns and any `tracks`, unless none is wanted.
    pub(crate) fn writer<'a>(
        &mut self,
        passed: impl Iterator<Item = &'a str>,
        tracks: &[String],
    ) -> Option<AnswerWriter<Box<dyn Write + '_>>> {
        let out: Box<dyn Write> = match &mut self.draft {
            _ if self.args.no_rows => return None,
            Some(draft) => Box::new(draft),
            None => Box::new(io::stdout().lock()),
        };
        Some(AnswerWriter::of_tracks(out, self.args.format(), passed, false, tracks))
    }

    pub(crate) fn finish(self) -> Result {
        Ok(self.draft.map_or(Ok(()), Draft::finish)?)
    }
}

/// Refuses to let the `file` of a `flag` overwrite any of `others`.
pub(crate) fn check_apart<'a>(
    flag: &str,
    file: Option<&Path>,
    mut others: impl Iterator<Item = &'a Path>,
) -> Result {
    let Some(file) = file else { return Ok(()) };
    // A path that leads nowhere fails when it is opened, with the cause.
    let Ok(written) = destination(file) else { return Ok(()) };
    if others.any(|other| destination(other).is_ok_and(|other| other == written)) {
        let message = format!("{flag} would overwrite {}, which this run uses", file.display());
        return Err(Failure::Usage(message));
    }
    Ok(())
}
