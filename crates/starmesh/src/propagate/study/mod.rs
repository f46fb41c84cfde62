//! Studies: many recordings of one kind, of which a few are marked.
//!
//! A [`Study`] gathers the marked recordings, and its [`StudyModel`] labels any recording from those and from
//! the recording's own rows. So no answer depends on the unmarked others.
//!
//! ```
//! use starmesh::study::{Recording, Study};
//! use starmesh::{Options, Propagator};
//!
//! // A motor that rests and runs by turns.
//! let motor = |period: usize| -> Vec<f64> {
//!     (0..2000).map(|row| (row as f64).sin() * if row / period % 2 == 0 { 0.1 } else { 3.0 }).collect()
//! };
//! let (monday, tuesday) = (motor(100), motor(125));
//!
//! let mut study = Study::new(Propagator::new(&Options::new().auto_window())?);
//! study.add(&Recording::new(&monday, 1)?.mark(0..100, "resting").mark(100..200, "running"))?;
//!
//! let labelled = study.learn()?.label(&Recording::new(&tuesday, 1)?)?;
//! assert_eq!(labelled.events().len(), 16);
//! assert_eq!(labelled.answers.get(130).and_then(|answer| answer.prediction()), Some("running"));
//! # Ok::<(), starmesh::Error>(())
//! ```

mod embeddings;
mod labelling;
mod marked;
mod recording;
mod resample;
mod states;
mod stored;

pub(crate) use embeddings::{Embedding, embeddings};
pub use labelling::StudyModel;
use marked::{Marked, MarkedRecordings};
pub use recording::Recording;
pub use states::{FoundState, FoundStretch};

use super::Propagator;
use super::dropouts::{Readings, Sign};
pub use crate::engine::Likeness;
use crate::frames::window::Features;
use crate::labels::{Classes, check_unreserved};
use crate::rows::medium::Medium;
use crate::{Error, Options, Result};

/// The marked recordings of a study. However many there are, it keeps about as much as one long one holds.
#[derive(Clone, Debug)]
pub struct Study {
    propagator: Propagator,
    classes: Classes,
    /// That of the first recording, to which all others are held.
    kind: Option<Kind>,
    sign: Option<Sign>,
    marked: MarkedRecordings,
}

/// What recordings must have in common. Sound is mixed down to one channel.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Sound,
    Columns(usize),
}

impl Kind {
    fn width(self) -> usize {
        if let Self::Columns(width) = self { width } else { 1 }
    }

    fn check(self, found: Self) -> Result<()> {
        let name = |kind| {
            if let Self::Columns(width) = kind { format!("rows of {width} values") } else { "sound".into() }
        };
        if found == self { Ok(()) } else { Err(Error::OtherKind { found: name(found), marked: name(self) }) }
    }
}

impl Study {
    /// The `propagator` has the options, the background, and the names of the columns.
    pub fn new(propagator: Propagator) -> Self {
        Self {
            propagator,
            classes: Classes::default(),
            kind: None,
            sign: None,
            marked: MarkedRecordings::default(),
        }
    }

    /// Adds a marked recording; one without marks is passed over. Add them in a fixed order, such as that of their
    /// names, for the same model every time.
    pub fn add(&mut self, recording: &Recording<'_>) -> Result<()> {
        if !recording.is_marked() {
            return Ok(());
        }
        let (config, kind) = (&self.propagator.config, recording.kind());
        self.kind.map_or(Ok(()), |own| own.check(kind))?;
        Features::check_size(config, kind.width())?;
        self.medium(kind, recording.rate).check(kind.width())?;
        let mut classes = self.classes.clone();
        if let Some(name) = self.propagator.background.as_ref().filter(|_| self.kind.is_none()) {
            classes.check_background(name, config)?;
            classes.set_background(name);
        }
        let mixed = recording.mixed_down();
        let group = recording.series(mixed.as_deref(), &mut classes, config)?;
        self.marked.rates().try_for_each(|rate| resample::check(recording.rate, Some(rate)))?;
        let sign = self.sign.or_else(|| self.propagator.sign_in(&group, classes.len()));
        let readings = Readings::new(&group, sign);
        if let Some(marked) = Marked::new(&readings.series(), recording.rate, kind, &classes) {
            self.marked.add(marked, kind, &classes);
            (self.classes, self.kind, self.sign) = (classes, Some(kind), sign);
        }
        Ok(())
    }

    /// Sets some of [`Propagator::OPTIONS`] in place of the values that they had.
    pub fn set_options(&mut self, given: &Options) -> Result<()> {
        let mut options = self.propagator.options.clone();
        given.entries().iter().try_for_each(|(name, text)| options.set(name, text))?;
        let Propagator { options, config, neighbours, .. } = Propagator::new(&options)?;
        check_unreserved(&Vec::from_iter(self.classes().iter().map(|class| Some(class.as_str()))), &config)?;
        if config.window_is_auto() != self.propagator.window_is_auto() {
            let needs = "the marks themselves, since a saved model keeps its window";
            return Err(Error::OptionNeeds { name: "window", needs });
        }
        self.propagator = Propagator { options, config, neighbours, ..self.propagator.clone() };
        Ok(())
    }

    /// The options as they were given.
    pub fn options(&self) -> &Options {
        &self.propagator.options
    }

    /// The background, and then the classes in the order first marked.
    pub fn classes(&self) -> &[String] {
        self.classes.names()
    }

    /// The class of most unmarked rows.
    pub fn background(&self) -> Option<&str> {
        self.propagator.background.as_deref()
    }

    /// The names of the columns, if they have any.
    pub fn column_names(&self) -> &[String] {
        &self.propagator.medium.names
    }

    /// Whether its recordings are sound.
    pub fn is_sound(&self) -> bool {
        self.kind == Some(Kind::Sound)
    }

    /// The rows in a second of the slowest marked recording. Every other is resampled to that.
    pub fn rate(&self) -> Option<f64> {
        self.marked.rates().reduce(f64::min)
    }

    /// Gives this rate to the marked recordings that have none, as those of a live model have not.
    pub fn assume_rate(&mut self, rate: f64) -> Result<()> {
        recording::check_rate(Some(rate))?;
        resample::check(Some(rate), self.rate())?;
        self.marked.recordings.iter_mut().for_each(|marked| _ = marked.rate.get_or_insert(rate));
        Ok(())
    }

    /// Learns from the recordings so far.
    pub fn learn(&self) -> Result<StudyModel> {
        StudyModel::new(self)
    }

    fn medium(&self, kind: Kind, rate: Option<f64>) -> Medium {
        match kind {
            Kind::Sound => Medium { sound: rate, ..Medium::default() },
            Kind::Columns(_) => Medium { sound: None, ..self.propagator.medium.clone() },
        }
    }
}
