//! Groups of flags that several commands share. A command takes one with `#[command(flatten)]`.

mod input;
mod model;
mod output;

pub(crate) use input::InputArgs;
pub(crate) use model::{ModelArgs, NO_FREEZE, WINDOW_DEFAULT, without_late_labels};
pub(crate) use output::{OutputArgs, Writer, check_apart};
