//! The one type that every front end is built on.

mod corrections;
mod memory;
mod new_states;
mod numbering;
mod observing;
mod sharing;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use numbering::Numbering;
pub(crate) use observing::Labelling;
pub(crate) use sharing::Change;

use crate::frames::window::Scale;
use crate::labels::{Classes, Example, Ledger};
use crate::novelty::states::States;
use crate::pipeline::{self, Call, Pipeline};
use crate::rows::medium::{Medium, check_sound_rate};
use crate::smoothing::Smoothing;
use crate::verdicts::Verdicts;
use crate::{Config, Event, Label, Result, Warning};

/// Labels one stream.
///
/// The first row fixes the width of all rows. A row that is all NaN is a dropout: it gets no class, and it and
/// its label teach nothing. With the option `window=auto`, any NaN is a missing value. A call that returns an
/// error has changed nothing.
///
/// ```
/// use starmesh::{Basis, Config, Model};
///
/// let mut model = Model::new(Config::default());
/// model.observe(&[0.0, 0.0], Some("idle"))?;
/// model.observe(&[5.0, 4.0], Some("running"))?;
///
/// let answer = model.observe(&[4.6, 4.2], None)?;
/// assert_eq!((answer.prediction(), answer.basis()), (Some("running"), Basis::Graph));
/// # Ok::<(), starmesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    config: Arc<Config>,
    classes: Classes,
    medium: Medium,
    ledger: Ledger,
    pipeline: Option<Box<dyn Pipeline>>,
    smoothing: Smoothing,
    states: States,
    /// Collects what happens to the labels, while a fleet wants it for its other keys.
    changes: Option<Vec<Change>>,
    rows: u64,
    numbering: Numbering,
    labelled_rows: u64,
    attachments: BTreeMap<String, Vec<u8>>,
    threads: usize,
    /// Holds the answer that `observe` lends out.
    lent: Verdicts,
}

impl Model {
    /// A model that has seen nothing.
    pub fn new(config: Config) -> Self {
        Self::sharing_config(config.into())
    }

    fn sharing_config(config: Arc<Config>) -> Self {
        Self {
            config,
            classes: Classes::default(),
            medium: Medium::default(),
            ledger: Ledger::default(),
            pipeline: None,
            smoothing: Smoothing::default(),
            states: States::default(),
            changes: None,
            rows: 0,
            numbering: Numbering::default(),
            labelled_rows: 0,
            attachments: BTreeMap::new(),
            threads: 1,
            lent: Verdicts::default(),
        }
    }

    /// Says that the next row does not follow the last one: time has a gap, or a new recording starts.
    ///
    /// No window, range or event spans the break. What was learned is kept, and row numbers go on.
    pub fn interrupt(&mut self) {
        self.with_pipeline(|pipeline, call| pipeline.interrupt(call));
        self.smoothing.interrupt();
        self.states.interrupt();
    }

    /// The event that the latest row belongs to. [`Answers::events`](crate::Answers::events) has each start and end.
    pub fn event(&self) -> Option<Event<'_>> {
        self.smoothing.events.current(self.classes(), self.config.unknown())
    }

    /// Counts a row that could not be read, so that row numbers stay in step with the input.
    pub fn skip(&mut self) {
        self.pass_over(1);
        self.review_states();
    }

    /// Counts rows that the pipeline is not to see.
    fn pass_over(&mut self, rows: usize) {
        if self.numbering.skip(self.rows, rows as u64) {
            let kept = self.pipeline.iter().flat_map(|own| own.asked().into_iter().chain(own.oldest_kept()));
            self.numbering.prune(kept.min().unwrap_or(u64::MAX), &self.ledger.ranges());
        }
        self.rows += rows as u64;
    }

    /// The number that the pipeline gives the next row.
    fn readings(&self) -> u64 {
        self.numbering.readings_before(self.rows)
    }

    /// A copy for another stream: it has what this model learned, but no recent rows, and starts at row 0.
    /// The labels so far are folded into it, since their rows are not its own.
    #[must_use]
    pub fn fork(&self) -> Self {
        let mut fork = Self::sharing_config(self.config.clone());
        (fork.classes, fork.medium) = (self.classes.clone(), self.medium.clone());
        (fork.pipeline, fork.threads, fork.rows) = (self.pipeline.clone(), self.threads, self.readings());
        fork.with_pipeline(|pipeline, call| pipeline.restart(call));
        (fork.ledger, fork.rows) = (Ledger::with_folded(self.classes.len()), 0);
        fork
    }

    /// Shows the marked rows that a recording's model learns from.
    pub(crate) fn show_passages(&self, mut visit: impl FnMut(&crate::labels::Passage<'_>)) {
        self.pipeline.iter().for_each(|pipeline| pipeline.show_passages(&mut visit));
    }

    /// The options in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The classes so far, in the order first seen, each as first spelled.
    pub fn classes(&self) -> &[String] {
        self.classes.names()
    }

    /// The number of rows so far, which is the number of the next one.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The number of labels so far, given with their rows or taught later, and not taken back.
    pub fn labelled_rows(&self) -> u64 {
        self.labelled_rows
    }

    /// The number of values in a row, once it is known.
    pub fn width(&self) -> Option<usize> {
        self.pipeline.as_ref().map(|pipeline| pipeline.columns())
    }

    /// The names of a row's values; empty unless they were set.
    pub fn column_names(&self) -> &[String] {
        &self.medium.names
    }

    /// Names a row's values, which also fixes the width. The names are saved with the model.
    pub fn set_column_names(&mut self, names: Vec<String>) -> Result<()> {
        self.check_width(names.len())?;
        self.fix_width(names.len());
        self.medium.names = names.into();
        self.input_changed();
        Ok(())
    }

    /// The samples in a second, if the rows were [said to be sound](Self::set_sound_rate).
    pub fn sound_rate(&self) -> Option<f64> {
        self.medium.sound
    }

    /// Says that the rows are sound, with a column for each channel and `rate` samples a second. The
    /// option `window=auto` reads them accordingly. The rate is saved with the model.
    pub fn set_sound_rate(&mut self, rate: f64) -> Result<()> {
        check_sound_rate(rate)?;
        self.medium.sound = Some(rate);
        self.input_changed();
        Ok(())
    }

    /// The class of most unlabelled rows, if it was [named](Self::set_background).
    pub fn background(&self) -> Option<&str> {
        self.classes.background().map(|class| self.classes()[class].as_str())
    }

    /// Says that the rows which nobody marks are mostly of this class, though they may hold bouts of any.
    /// It needs the option `window=auto`, and a model has only one.
    ///
    /// It is a class from now on, with or without labels, so one marked class is enough. It follows a
    /// [rename](Self::rename), goes only if it is [removed](Self::remove), and is saved with the model.
    pub fn set_background(&mut self, class: &str) -> Result<()> {
        self.classes.check_background(class, &self.config)?;
        self.classes.set_background(class);
        self.input_changed();
        Ok(())
    }

    /// The rows that the model asked about and that still await a label, oldest first.
    pub fn asked(&self) -> impl DoubleEndedIterator<Item = u64> {
        let doubtful =
            self.pipeline.iter().flat_map(|own| own.asked()).map(|asked| self.numbering.row_of(asked));
        BTreeSet::from_iter(doubtful.chain(self.states.unnamed().filter_map(|state| state.question)))
            .into_iter()
    }

    /// The oldest row that [`teach`](Self::teach) still reaches, apart from the [asked](Self::asked) ones.
    pub fn oldest_kept(&self) -> Option<u64> {
        self.pipeline.as_ref()?.oldest_kept().map(|oldest| self.numbering.row_of(oldest))
    }

    /// What a user should be told about the stream so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.classes.warnings(&self.config);
        warnings.extend(self.short_mark());
        warnings.extend(self.pipeline.iter().flat_map(|pipeline| pipeline.warnings()));
        warnings
    }

    /// Switches the option `freeze`.
    pub fn set_frozen(&mut self, frozen: bool) {
        if frozen != self.config.freeze() {
            Arc::make_mut(&mut self.config).set_freeze(frozen);
        }
    }

    /// Lets large batches use this many threads of rayon's pool; the default is one. It changes no
    /// answer, and is not saved.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.max(1);
    }

    /// Stores a front end's own data under a name, to be saved with the model.
    pub fn attach(&mut self, name: &str, bytes: Vec<u8>) {
        self.attachments.insert(name.into(), bytes);
    }

    /// What was [attached](Self::attach) under this name.
    pub fn attachment(&self, name: &str) -> Option<&[u8]> {
        self.attachments.get(name).map(Vec::as_slice)
    }

    /// How the option `window=auto` reads the rows now. There is no choice before the first mark has ended.
    pub fn choice(&self) -> Option<crate::Choice> {
        self.pipeline.as_ref()?.choice()
    }

    /// The first finished range that has too few rows to teach much.
    fn short_mark(&self) -> Option<Warning> {
        let pipeline = self.pipeline.as_ref()?;
        let (wanted, open) = (pipeline.point_span(), pipeline.open_range().map(|tag| tag.id));
        let labels = self.ledger.labels(self.classes(), |_| false);
        let mut finished = labels.filter(|label| label.is_range && Some(label.id) != open);
        let Label { first, last, class, .. } =
            finished.find(|label| label.last - label.first + 1 < wanted as u64)?;
        Some(Warning::ShortMark { first, last, class: class.into(), wanted })
    }

    /// The first row, or the columns' names, make the pipeline.
    fn fix_width(&mut self, columns: usize) {
        self.pipeline.get_or_insert_with(|| pipeline::new(&self.config, columns));
    }

    /// Calls the pipeline, if there is one yet, and enters the labels that it learns in the ledger.
    #[inline]
    fn with_pipeline(&mut self, action: impl FnOnce(&mut dyn Pipeline, &mut Call<'_>)) {
        let (threads, row) = (self.threads, self.readings());
        let Self { config, medium, classes, ledger, pipeline: Some(pipeline), changes, .. } = self else {
            return;
        };
        let learned = &mut |id, example: Example, scale: Option<&Scale>| {
            if let Some(changes) = changes {
                let factors = scale.map_or(Vec::new(), |scale| scale.factors().to_vec());
                changes.push(Change::Learned { id, example: example.clone(), factors });
            }
            ledger.fill(id, example);
        };
        let (classes, background) = (classes.len(), classes.background());
        let call = &mut Call { config, medium, threads, row, classes, background, learned };
        pipeline.describe_input(call);
        action(&mut **pipeline, call);
    }

    /// Lets the pipeline see a change of the medium or the background.
    fn input_changed(&mut self) {
        self.with_pipeline(|_, _| ());
    }
}
