//! A study to and from a saved [`Model`], which carries it, so that one file serves streams and studies alike.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::marked::{Marked, MarkedRecordings, Strip};
use super::{Kind, Study, resample};
use crate::frames::window::Features;
use crate::labels::{Classes, Mark, Passage, check_unreserved};
use crate::propagate::dropouts::Sign;
use crate::propagate::series::Series;
use crate::rows::OwnedRows;
use crate::snapshot::{Container, Sections, Stored};
use crate::{Error, Model, Options, Propagator, Result, SnapshotError};

/// The attachment that holds the rate, which outlasts a change of labels.
const RATE: &str = "rate of the study";
/// No row of a recording has so high a number.
const MOST_ROWS: usize = 1 << 40;
/// A model is given so many rows at a time.
const REPLAYED: usize = 1 << 14;
/// Of [`Propagator::OPTIONS`], those that a live model of a recording has too.
const OF_STREAMS: [&str; 6] = ["window", "min_confidence", "hold", "unknown", "false_alarms", "freeze"];

#[derive(Serialize, Deserialize)]
struct StoredStudy {
    options: Vec<(String, String)>,
    solver: String,
    priors: Vec<(String, f64)>,
    ranges: bool,
    column_names: Vec<String>,
    /// There are none in sound.
    columns: Option<usize>,
    classes: Vec<String>,
    background: Option<String>,
    /// The class whose sign is a dropout, and the most rows of one.
    sign: Option<(usize, usize)>,
    recordings: Vec<(Option<f64>, Vec<StoredStrip>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredStrip {
    /// The first row, the row after the last, and the class.
    marks: Vec<[usize; 3]>,
    excerpts: Vec<(usize, StoredValues)>,
}

#[derive(Serialize, Deserialize)]
enum StoredValues {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Stored for StoredStudy {
    const TAG: &'static str = "study";
    const VERSION: u32 = 1;
}

impl Study {
    /// The study, inside a snapshot of a [`Model`] that has learned its marks. It holds the marked rows themselves.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.to_model()?.to_bytes())
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote, or any snapshot that [`from_model`](Self::from_model) takes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_model(&Model::from_bytes(bytes)?)
    }

    /// A model for streams, which has learned the same marks and carries the study.
    pub fn to_model(&self) -> Result<Model> {
        let (kind, rate) = (self.kind.ok_or(Error::NoMarks)?, self.rate());
        let options = only(&self.propagator.options, |name| !["neighbours", "sigma"].contains(&name))?;
        let (mut model, medium) = (Model::new(options.recent(0).build()?), self.medium(kind, rate));
        if !medium.names.is_empty() {
            model.set_column_names(medium.names.to_vec())?;
        }
        medium.sound.map(|rate| model.set_sound_rate(rate)).transpose()?;
        self.background().map(|class| model.set_background(class)).transpose()?;
        for marked in &self.marked.recordings {
            marked
                .at_rate(rate, kind)
                .passages(0)
                .try_for_each(|passage| self.replay(&passage, &mut model))?;
        }
        let (name, bytes) = self.attachment_for(&model);
        model.attach(&name, bytes);
        rate.inspect(|rate| model.attach(RATE, rate.to_le_bytes().into()));
        Ok(model)
    }

    fn replay(&self, passage: &Passage<'_>, model: &mut Model) -> Result<()> {
        let span = passage.span();
        for start in span.clone().step_by(REPLAYED) {
            let Series { rows, marks } = Series::of(&passage.part(start..start + REPLAYED));
            let mut labels = vec![None; rows.len];
            marks
                .into_iter()
                .for_each(|mark| labels[mark.rows].fill(Some(self.classes()[mark.class].as_str())));
            let observe = if self.propagator.ranges || self.propagator.window_is_auto() {
                Model::observe_ranges
            } else {
                Model::observe_many
            };
            observe(model, &rows.to_vec(), rows.width, &labels)?;
        }
        model.interrupt();
        Ok(())
    }

    /// What to [`attach`](Model::attach) to a model that has learned the same marks, for it to carry the study.
    pub fn attachment_for(&self, model: &Model) -> (String, Vec<u8>) {
        let Propagator { options, solver, priors, ranges, background, .. } = &self.propagator;
        let excerpt = |(first, rows): &(usize, Arc<OwnedRows>)| match &**rows {
            OwnedRows::Single(values, _) => (*first, StoredValues::Single(values.clone())),
            OwnedRows::Double(values, _) => (*first, StoredValues::Double(values.clone())),
        };
        let strip = |Strip { marks, excerpts }: &Strip| StoredStrip {
            marks: marks.iter().map(|Mark { rows, class }| [rows.start, rows.end, *class]).collect(),
            excerpts: excerpts.iter().map(excerpt).collect(),
        };
        let recording = |Marked { rate, strips }: &Marked| (*rate, strips.iter().map(strip).collect());
        let mut sections = Sections::default();
        sections.put(&StoredStudy {
            options: options.entries().into_iter().map(|(name, text)| (name.into(), text)).collect(),
            solver: solver.to_string(),
            priors: priors.clone(),
            ranges: *ranges,
            column_names: self.column_names().into(),
            columns: self.kind.filter(|&kind| kind != Kind::Sound).map(Kind::width),
            classes: self.classes().into(),
            background: background.clone(),
            sign: self.sign.map(|Sign { class, longest }| (class, longest)),
            recordings: self.marked.recordings.iter().map(recording).collect(),
        });
        (model.name_of_study(), Container::<()> { model: sections, keyed: None }.to_bytes())
    }

    /// The study that a model carries. If it has none, or its labels have changed since, a model with
    /// `window=auto` still has the marks that it keeps for itself.
    pub fn from_model(model: &Model) -> Result<Self> {
        let carried = model.attachment(&model.name_of_study()).map(|bytes| {
            let mut sections = Container::from_bytes(bytes)?.model;
            sections.take::<StoredStudy>().and_then(|stored| sections.finish().map(|()| stored))
        });
        match carried.transpose()? {
            Some(stored) => Ok(Self::restore(stored)?),
            None => Self::of_own_marks(model),
        }
    }

    fn of_own_marks(model: &Model) -> Result<Self> {
        let width = model.width().filter(|_| model.config().window_is_auto()).ok_or(Error::NoMarkedRows)?;
        let is_used = |name: &str| {
            OF_STREAMS.contains(&name) && (name != "false_alarms" || model.config().unknown().is_some())
        };
        let propagator = Propagator::new(&only(model.config().options(), is_used)?)?.ranges(true);
        let propagator = model.background().into_iter().fold(propagator, Propagator::background);
        let mut study = Self::new(propagator.column_names(model.column_names().into()));
        let kind = if model.sound_rate().is_some() { Kind::Sound } else { Kind::Columns(width) };
        model.classes().iter().for_each(|class| _ = study.classes.number(class));
        model.background().inspect(|class| study.classes.set_background(class));
        let mut strips = Vec::new();
        model.show_passages(|Passage { first, rows, marks, .. }| {
            let rows = if kind.width() < width { OwnedRows::Single(rows.means(), 1) } else { (*rows).into() };
            strips
                .push(Strip { marks: resample::marks(marks, 1.0), excerpts: vec![(*first, Arc::new(rows))] });
        });
        study.kind = strips.iter().any(|strip| !strip.marks.is_empty()).then_some(kind);
        study.marked = MarkedRecordings::of(vec![Marked { rate: model.sound_rate(), strips }]);
        let rate = model.attachment(RATE).and_then(|bytes| bytes.try_into().ok()).map(f64::from_le_bytes);
        rate.map_or(Ok(()), |rate| study.assume_rate(rate)).map(|()| study)
    }

    fn restore(stored: StoredStudy) -> Result<Self, SnapshotError> {
        let mut options = Options::new();
        let newer = |what| SnapshotError::Newer { what };
        for (name, text) in &stored.options {
            options.set(name, text).map_err(|_| newer(format!("option {name:?} is {text:?}")))?;
        }
        let solver = stored.solver.parse().map_err(|_| newer(format!("the solver {:?}", stored.solver)))?;
        let propagator = Propagator::new(&options).map_err(|_| StoredStudy::invalid())?.solver(solver);
        Self::checked(propagator, stored).ok_or_else(StoredStudy::invalid)
    }

    /// Trusts nothing of what was stored.
    fn checked(propagator: Propagator, stored: StoredStudy) -> Option<Self> {
        let propagator =
            propagator.priors(stored.priors).ranges(stored.ranges).column_names(stored.column_names);
        let mut study = Self::new(Propagator { background: stored.background, ..propagator });
        let (config, kind) =
            (study.propagator.config.clone(), stored.columns.map_or(Kind::Sound, Kind::Columns));
        let (width, mut classes) = (Some(kind.width()).filter(|&width| width > 0)?, Classes::default());
        Features::check_size(&config, width).ok()?;
        let names: Vec<_> = stored.classes.iter().map(|name| Some(name.as_str())).collect();
        classes.check(&names).and(check_unreserved(&names, &config)).ok()?;
        stored
            .classes
            .iter()
            .enumerate()
            .all(|(number, name)| classes.number(name) == number)
            .then_some(())?;
        if let Some(name) = study.background() {
            classes.check_background(name, &config).ok().and(classes.find(name))?;
            classes.set_background(name);
        }
        let excerpt = |(first, values): (usize, StoredValues)| {
            let (len, rows) = match values {
                StoredValues::Single(values) => (values.len(), OwnedRows::Single(values, width)),
                StoredValues::Double(values) => (values.len(), OwnedRows::Double(values, width)),
            };
            let is_sound = first < MOST_ROWS
                && len > 0
                && len % width == 0
                && rows.rows().check(config.window_is_auto(), 1).is_ok();
            is_sound.then(|| (first, Arc::new(rows)))
        };
        let strip = |StoredStrip { marks, excerpts }| {
            let are_sound = marks
                .iter()
                .all(|&[start, end, class]| start < end && end < MOST_ROWS && class < classes.len())
                && marks.is_sorted_by(|a, b| a[1] <= b[0]);
            let marks =
                marks.into_iter().map(|[start, end, class]| Mark { rows: start..end, class }).collect();
            Some(Strip { marks, excerpts: excerpts.into_iter().map(excerpt).collect::<Option<_>>()? })
                .filter(|_| are_sound)
        };
        let recording = |(rate, strips): (Option<f64>, Vec<_>)| {
            study.medium(kind, rate).check(width).ok()?;
            let is_sound = rate.map_or(kind != Kind::Sound, |rate| rate.is_normal() && rate > 0.0);
            Some(Marked { rate, strips: strips.into_iter().map(strip).collect::<Option<_>>()? })
                .filter(|_| is_sound)
        };
        study.marked =
            MarkedRecordings::of(stored.recordings.into_iter().map(recording).collect::<Option<_>>()?);
        let slowest = study.rate();
        study.marked.rates().try_for_each(|rate| resample::check(Some(rate), slowest)).ok()?;
        stored
            .sign
            .is_none_or(|(class, longest)| class < classes.len() && longest < MOST_ROWS)
            .then_some(())?;
        study.sign = stored.sign.map(|(class, longest)| Sign { class, longest });
        (study.classes, study.kind) = (classes, Some(kind));
        Some(study)
    }
}

fn only(options: &Options, keep: impl Fn(&str) -> bool) -> Result<Options> {
    let mut kept = Options::new();
    options
        .entries()
        .iter()
        .filter(|(name, _)| keep(name))
        .try_for_each(|(name, text)| kept.set(name, text))?;
    Ok(kept)
}
