//! The `starmesh` command, as a function that the binary and the Python package both call.

mod advice;
mod args;
mod columns;
mod commands;
mod console;
mod events;
mod failure;
mod lateness;
mod opening;
mod signals;
mod state;
mod tool_events;
mod vectors;

use std::ffi::OsString;

use clap::Parser;

/// Label every row of an endless stream from a handful of labelled rows
#[derive(Parser)]
#[command(name = "starmesh", bin_name = "starmesh", version, max_term_width = 110, after_help = EXAMPLE)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLE: &str = "\
Try it:
  starmesh generate sensor | starmesh label --window 64";

/// Runs a command line, whose first item is the program's name, and returns the exit status.
///
/// The status is 0 for success, 1 for bad data, 2 for bad usage, and 128 plus the signal's number
/// after an interruption.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    signals::survive_file_limits();
    match Cli::try_parse_from(args) {
        Ok(cli) => cli.command.run().map_or_else(failure::Failure::report, |()| 0),
        Err(error) => {
            _ = error.print();
            if error.use_stderr() { 2 } else { 0 }
        }
    }
}
