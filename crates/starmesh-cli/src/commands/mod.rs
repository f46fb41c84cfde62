//! One module a command.

#[cfg(feature = "server")]
mod annotate;
mod embed;
mod eval;
mod generate;
mod inspect;
mod label;
mod labels;
mod propagate;
#[cfg_attr(not(feature = "server"), path = "serve_absent.rs")]
mod serve;
mod states;

#[cfg(feature = "server")]
use annotate::Annotate;
#[cfg(not(feature = "server"))]
use serve::Serve as Annotate;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Label(Box<label::Label>),
    Propagate(Box<propagate::Propagate>),
    States(Box<states::States>),
    Annotate(Box<Annotate>),
    Eval(Box<eval::Eval>),
    Embed(Box<embed::Embed>),
    Serve(Box<serve::Serve>),
    Labels(labels::Labels),
    Generate(generate::Generate),
    Inspect(Box<inspect::Inspect>),
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Label(command) => command.run(),
            Self::Propagate(command) => command.run(),
            Self::States(command) => command.run(),
            Self::Annotate(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Embed(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Labels(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Inspect(command) => command.run(),
        }
    }
}
