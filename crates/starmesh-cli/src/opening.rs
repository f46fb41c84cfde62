//! Opens the input, and settles the options that depend on it.

use starmesh::Options;
use starmesh_driver::{Keys, Models, Settings, Table, is_windowed};
use starmesh_io::{Batch, Checkpoint, Source};

use crate::args::{InputArgs, without_late_labels};
use crate::console::Console;
use crate::failure::{Result, flag};

/// Waits for the first row, or for enough to show the rate if it is needed.
pub(crate) fn open(
    input: &InputArgs,
    earlier: Option<Checkpoint>,
    mut options: starmesh_io::Options,
    needs_rate: bool,
) -> Result<Source> {
    options.needs_rate = needs_rate;
    let source = Source::open(input.inputs()?, &options, earlier)?;
    input.check_sharing(&source).map(|()| source)
}

/// Rows are answered as they are read, so marks that do not fit them must be told first.
fn live(input: &InputArgs, windowed: bool) -> starmesh_io::Options {
    let mut options = input.options(windowed);
    options.tries_labels = true;
    options
}

/// The input for a model that is yet to be made.
fn source(input: &InputArgs, given: &Settings) -> Result<Source> {
    open(input, None, live(input, given.is_windowed()), given.needs_rate())
}

/// Whether `--window auto` is the default.
pub(crate) fn is_recording(source: &Source, has_ranges: bool) -> bool {
    has_ranges && !source.stream().rows_stand_alone() || source.stream().is_recording()
}

/// The `given` settings, with the defaults that suit the input.
pub(crate) fn suited(given: &Settings, source: &mut Source) -> Settings {
    let is_recording = is_recording(source, source.labels_are_ranges());
    let settings = if is_recording { given.clone().for_recording() } else { given.clone() };
    source.stream_mut().set_windowed(settings.is_windowed());
    settings
}

/// The input, and models that are ready for its rows: new ones, or those that were `saved`.
pub(crate) fn stream(
    input: &InputArgs,
    given: &Settings,
    saved: Option<(Models, Checkpoint)>,
    console: &Console,
) -> Result<(Source, Models)> {
    let (mut source, mut models) = match saved {
        Some((mut models, checkpoint)) => {
            if !given.needs_rate() {
                models.resume(given, None)?;
            }
            let mut options = live(input, is_windowed(models.template().config()));
            // A frozen model learns nothing from rows without labels, so they may come again.
            options.refuses_repeats &= !models.template().config().freeze()
                || input.labels.is_some()
                || input.label_column.is_some()
                || checkpoint.label_column().is_some();
            let source = open(input, Some(checkpoint), options, models.needs_rate(given))?;
            models.resume(given, source.stream().rate())?;
            if models.template().config().freeze() && given.get("freeze").is_none() {
                console
                    .notice("the state is frozen, so unlabelled rows teach nothing; --no-freeze ends that");
            }
            (source, models)
        }
        None => {
            given.provisional().build()?;
            let mut source = source(input, given)?;
            let models = Models::of(&without_late_labels(suited(given, &mut source)), Keys::None)?;
            (source, models)
        }
    };
    // An input without rows shows no rate, and needs none.
    if models.awaits_rate() && (source.width() > 0 || source.stream().rate().is_some()) {
        models.settle(source.stream().rate())?;
        tell_lengths(&models.settings(), models.template().config().options(), &source, console);
    }
    let keys = input.keys(&source)?.unwrap_or(models.keys());
    let mut models = models.carry_on(keys)?;
    input.choose_missing(&mut source, models.template().config().window_is_auto())?;
    introduce(&mut models, input, &source)?;
    if let Some((saved, own)) = models.template().sound_rate().zip(source.stream().sound_rate())
        && saved != own
    {
        console.notice(format_args!(
            "the model learned from sound at {saved} Hz, and takes this, at {own} Hz, for the same; resample it"
        ));
    }
    Ok((source, models))
}

/// Tells `models` what their input is, and its background if they can learn that from unmarked rows.
pub(crate) fn introduce(models: &mut Models, input: &InputArgs, source: &Source) -> Result {
    models.describe_input(&source.feature_names().unwrap_or_default(), source.stream().sound_rate())?;
    if !models.template().config().window_is_auto() {
        return check_background(input, source, models.classes());
    }
    Ok(input.background().map_or(Ok(()), |class| models.set_background(class))?)
}

/// [`InputArgs::check_background`] before any row is read, if the marks are known by then.
pub(crate) fn check_background<'a>(
    input: &InputArgs,
    source: &'a Source,
    learned: impl IntoIterator<Item = &'a str>,
) -> Result {
    let marked = source.stream().marked_classes().filter(|_| source.width() > 0);
    marked.map_or(Ok(()), |marked| input.check_background(marked.chain(learned)))
}

/// Says how many rows each time came to.
pub(crate) fn tell_lengths(given: &Settings, options: &Options, source: &Source, console: &Console) {
    let lengths: Vec<_> =
        given.lengths_in(options).map(|(name, rows)| format!("{} {rows}", flag(name))).collect();
    if let (Some(rate), false) = (source.stream().rate(), lengths.is_empty()) {
        console.notice(format_args!("at {rate} rows a second, {}", lengths.join(", and ")));
    }
}

/// The rest of a finished input. No class may have the name of `unknown` rows.
pub(crate) fn read_all(source: &mut Source, unknown: Option<String>, console: &Console) -> Result<Table> {
    let (mut table, mut batch) = (Table::new(unknown), Batch::default());
    console.follow(source);
    while source.read(&mut batch)? {
        console.follow(source);
        table.push_tracks(&mut batch, source.stream().tracks().len())?;
    }
    console.follow(source);
    Ok(table)
}
