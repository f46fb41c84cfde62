//! A flag for each option in the library's table, which alone knows their defaults and ranges.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use starmesh::{Method, OptionInfo, OptionKind, Options};
use starmesh_driver::Settings;

use crate::failure::flag;

pub(crate) const WINDOW_DEFAULT: &str =
    " [default: auto for sound and EDF, and for ranges of rows that are not video or embeddings]";
/// Only `serve` labels past rows, so the other commands keep none unless the user asks.
const RECENT: &str = "recent";
const RECENT_HELP: &str =
    "Keep this many recent points open to a late label [default: 0; for serve, up to 1000 within 512 kB]";
/// A saved state keeps `freeze`, so there must be a way to switch it off.
pub(crate) const NO_FREEZE: &str = "no-freeze";

#[derive(Clone, Default)]
pub(crate) struct ModelArgs {
    /// Only what the user typed.
    pub given: Settings,
}

/// The settings for a new model that is never given a late label.
pub(crate) fn without_late_labels(mut settings: Settings) -> Settings {
    if settings.get(RECENT).is_none() {
        _ = settings.set(RECENT, "0");
    }
    settings
}

fn flag_name(option: &str) -> String {
    option.replace('_', "-")
}

/// What `--help` calls the value of an option that takes any number.
fn number_name(option: &str) -> &'static str {
    match option {
        "memory" => "MB",
        "ask" | "false_alarms" => "SHARE",
        "half_life" => "POINTS",
        _ => "X",
    }
}

fn argument(option: &OptionInfo) -> Arg {
    let mut help =
        if option.name == RECENT { RECENT_HELP } else { option.help.trim_end_matches('.') }.to_owned();
    if Settings::LENGTHS.contains(&option.name) {
        help += "; a time is written as 500ms, 2s, 5min or 1h";
    }
    if option.name == "window" {
        help += WINDOW_DEFAULT;
    }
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
        OptionKind::Count if Settings::LENGTHS.contains(&option.name) => {
            flag.value_name([&["N", "TIME"], option.words].concat().join("|")).allow_negative_numbers(true)
        }
        OptionKind::Text => flag.value_name("NAME").allow_negative_numbers(true),
        OptionKind::Count => flag.value_name("N").allow_negative_numbers(true),
        _ => flag.value_name(number_name(option.name)).allow_negative_numbers(true),
    }
}

impl clap::Args for ModelArgs {
    fn augment_args(command: Command) -> Command {
        let thaw = Arg::new(NO_FREEZE).long(NO_FREEZE).action(ArgAction::SetTrue).conflicts_with("freeze");
        let thaw = thaw.help("Let a saved state that is frozen learn from unlabelled rows again");
        command.args(Options::catalogue().iter().map(argument)).arg(thaw.help_heading("Model"))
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
        if matches.get_flag(NO_FREEZE) {
            _ = self.given.set("freeze", "false");
        }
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
