//! `starmesh embed`: pictures as rows of numbers, saved so that they are computed once.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Arg;
use starmesh_io::Format;

use crate::args::{InputArgs, check_apart};
use crate::failure::{Failure, Result};
use crate::vectors;

const OUTPUT: &str = "Output";
/// The flags for reading that are worth showing. The others serve a table that lists images, and work too.
const SHOWN: [&str; 13] = [
    "files",
    "embed",
    "patches",
    "fps",
    "camera",
    "labels",
    "label_column",
    "on_bad_row",
    "input_format",
    "output",
    "thumbnails",
    "threads",
    "quiet",
];

const EXAMPLES: &str = "\
Examples:
  starmesh embed photos --embed dinov2-small -o photos.parquet
      Each image's name, label and embedding. `label`, `propagate` and `eval` read the file as they would the folder.
  starmesh embed yard.mp4 --embed resnet18 --fps 2 -o yard.npy
      Two frames a second, as an array.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Save the embeddings of images or of a video's frames, so that they are computed once
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_pictures)]
pub(crate) struct Embed {
    #[command(flatten)]
    input: InputArgs,

    /// A .parquet file, which also keeps names, times and labels, or a .npy file
    #[arg(long, short, value_name = "FILE", help_heading = OUTPUT)]
    output: PathBuf,

    /// Add a small copy of each picture to the Parquet file, which the page then shows
    #[arg(long, help_heading = OUTPUT)]
    thumbnails: bool,

    /// Threads for decoding and embedding; the numbers are the same for any [default: one a core]
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    threads: Option<NonZeroUsize>,

    /// Show no notices and no progress bar
    #[arg(long, short, help_heading = OUTPUT)]
    quiet: bool,
}

fn for_pictures(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "embed" => flag.required(true),
        name if SHOWN.contains(&name) => flag,
        _ => flag.hide(true),
    }
}

impl Embed {
    pub(crate) fn run(mut self) -> Result {
        check_apart("--output", Some(&self.output), self.input.paths())?;
        let format = match self.output.extension().and_then(|extension| extension.to_str()?.parse().ok()) {
            Some(Format::Npy) if self.thumbnails => {
                return Err(Failure::Usage("--thumbnails needs a .parquet file".into()));
            }
            Some(format @ (Format::Npy | Format::Parquet)) => format,
            _ => return Err(Failure::Usage("--output: end the name with .parquet or .npy".into())),
        };
        (self.input.threads, self.input.quiet) = (self.threads, self.quiet);
        let mut options = self.input.options(false);
        options.thumbnails = self.thumbnails;
        vectors::save(self.input.inputs()?, options, &self.output, format, self.input.camera.is_some())
    }
}
