//! A flag for each option in the library's table, which alone knows their defaults and ranges.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use starmesh::{Config, Method, OptionInfo, OptionKind, Options};

use crate::failure::Result;

/// Only `serve` labels past rows, so the other commands keep none unless the user asks.
const RECENT: &str = "recent";
const RECENT_HELP: &str =
    "Keep this many recent points open to a late label [default: 0; for serve, up to 1000 within 512 kB]";

#[derive(Clone, Default)]
pub(crate) struct ModelArgs {
    /// Only what the user typed.
    pub given: Options,
}

impl ModelArgs {
    /// The options for a new model.
    pub(crate) fn config(&self) -> Result<Config> {
        let is_given = self.given.entries().iter().any(|&(name, _)| name == RECENT);
        Ok(if is_given { self.given.build() } else { self.given.clone().recent(0).build() }?)
    }
}

/// An option as it is typed.
pub(crate) fn flag(option: &str) -> String {
    format!("--{}", flag_name(option))
}

fn flag_name(option: &str) -> String {
    option.replace('_', "-")
}

/// What `--help` calls the value of an option that takes any number.
fn number_name(option: &str) -> &'static str {
    match option {
        "memory" => "MB",
        "ask" => "SHARE",
        "half_life" => "POINTS",
        _ => "X",
    }
}

fn argument(option: &OptionInfo) -> Arg {
    let mut help =
        if option.name == RECENT { RECENT_HELP } else { option.help.trim_end_matches('.') }.to_owned();
    if option.methods.len() < Method::ALL.len() {
        let methods: Vec<_> = option.methods.iter().map(Method::to_string).collect();
        help += &format!(" [for: {}]", methods.join(", "));
    }
    if let Some(default) = option.default.as_ref().filter(|_| option.kind != OptionKind::Flag) {
        help += &format!(" [default: {default}]");
    }
    let flag = Arg::new(option.name).long(flag_name(option.name)).help(help).help_heading("Model");
    match option.kind {
        OptionKind::Flag => flag.action(ArgAction::Set).num_args(0).default_missing_value("true"),
        OptionKind::Choice(words) => flag.value_name("NAME").ignore_case(true).value_parser(words.to_vec()),
        OptionKind::Count => flag.value_name("N").allow_negative_numbers(true),
        _ => flag.value_name(number_name(option.name)).allow_negative_numbers(true),
    }
}

impl clap::Args for ModelArgs {
    fn augment_args(command: Command) -> Command {
        command.args(Options::catalogue().iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ModelArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self::default();
        args.update_from_arg_matches(matches)?;
        Ok(args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for OptionInfo { name, .. } in Options::catalogue() {
            if let Some(text) = matches.get_one::<String>(name) {
                self.given
                    .set(name, text)
                    .map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error.worded(flag)))?;
            }
        }
        Ok(())
    }
}
