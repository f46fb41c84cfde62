//! What a model says about a row.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::Config;
use crate::smoothing::{Event, Events};
use crate::verdicts::{Basis, UNKNOWN, Verdict, Verdicts};

/// The answer for one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer<'a> {
    row: u64,
    verdict: Verdict,
    scores: Cow<'a, [f64]>,
    classes: &'a [String],
    unknown: Option<&'a str>,
}

impl<'a> Answer<'a> {
    #[inline]
    pub(crate) fn new(
        row: u64,
        verdict: Verdict,
        scores: Cow<'a, [f64]>,
        classes: &'a [String],
        unknown: Option<&'a str>,
    ) -> Self {
        Self { row, verdict, classes: &classes[..scores.len()], scores, unknown }
    }

    /// The row's number in its model's stream, from 0.
    pub fn row(&self) -> u64 {
        self.row
    }

    /// The class with the highest score; a tie goes to the class seen first. The option `hold` may
    /// keep an earlier class for a while. A row that fits no class has the option `unknown`'s name.
    pub fn prediction(&self) -> Option<&'a str> {
        self.class_index()
            .map(|class| self.classes[class].as_str())
            .or(self.unknown.filter(|_| self.is_unknown()))
    }

    /// Whether the row fits no class, which is only judged with the option `unknown`.
    pub fn is_unknown(&self) -> bool {
        self.verdict.class == Some(UNKNOWN)
    }

    /// The prediction's place in [`classes`](Self::classes). An unknown row has none.
    pub fn class_index(&self) -> Option<usize> {
        self.verdict.class.filter(|&class| class != UNKNOWN).map(usize::from)
    }

    /// How sure the prediction is, from 0 to 1. It is 0 while only one class is known.
    pub fn confidence(&self) -> f64 {
        self.verdict.confidence
    }

    /// What the answer rests on.
    pub fn basis(&self) -> Basis {
        self.verdict.basis
    }

    /// Whether the model would like a label for this row.
    pub fn ask(&self) -> bool {
        self.verdict.ask
    }

    /// The classes that have a score, in the order first seen.
    pub fn classes(&self) -> &'a [String] {
        self.classes
    }

    /// One score for each of [`classes`](Self::classes), summing to 1. Empty if the basis is `None`.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }
}

/// The answers for a batch, in the order of its rows.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    runs: Vec<Run>,
    /// For each row, its run and its place there. Empty when there is just one run.
    places: Vec<(usize, usize)>,
}

/// One model's answers for consecutive rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    pub(crate) first_row: u64,
    pub(crate) classes: Arc<Vec<String>>,
    /// For the name of unknown rows.
    pub(crate) config: Option<Arc<Config>>,
    pub(crate) verdicts: Verdicts,
    /// The row after each verdict's last, if verdicts serve several rows. Otherwise it is empty.
    pub(crate) ends: Vec<usize>,
    /// The model's event before these rows, from which theirs are worked out when they are wanted.
    pub(crate) events: Option<Events>,
}

impl Run {
    fn unknown(&self) -> Option<&str> {
        self.config.as_ref()?.unknown()
    }
}

impl Answers {
    pub(crate) fn single(run: Run) -> Self {
        Self { runs: vec![run], places: Vec::new() }
    }

    pub(crate) fn interleaved(runs: Vec<Run>, places: Vec<(usize, usize)>) -> Self {
        Self { runs, places }
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        match &self.runs[..] {
            [only] => only.ends.last().copied().unwrap_or(only.verdicts.len()),
            _ => self.places.len(),
        }
    }

    /// Whether there are no answers.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The answer for the batch's row at `index`.
    pub fn get(&self, index: usize) -> Option<Answer<'_>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// Each answer in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Answer<'_>> + DoubleEndedIterator {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The events that this batch started or ended, each with the index of the row that made it known.
    ///
    /// An event comes twice: without an end at its first row, and whole at the row after its last.
    /// Predictions have none, and a whole table has [its own](crate::Propagated::events).
    ///
    /// ```
    /// use starmesh::{Model, Options};
    ///
    /// let mut model = Model::new(Options::new().hold(2).build()?);
    /// model.observe_many(&[9.0, 0.0], 1, &[Some("leak"), Some("dry")])?;
    /// let answers = model.observe_many(&[0.1, 8.0, 0.2, 8.5, 9.1, 8.8], 1, &[])?;
    ///
    /// let events: Vec<_> = answers.events().map(|(_, event)| (event.class, event.start, event.end)).collect();
    /// assert_eq!(events, [("dry", 1, Some(5)), ("leak", 6, None)]);
    /// # Ok::<(), starmesh::Error>(())
    /// ```
    pub fn events(&self) -> impl Iterator<Item = (usize, Event<'_>)> {
        let list = |run: &Run| {
            run.events.as_ref().map_or(Vec::new(), |before| before.list(run.first_row, &run.verdicts))
        };
        let mut unreported: Vec<_> = self.runs.iter().map(|run| list(run).into_iter().peekable()).collect();
        let mut due = Vec::new();
        for (index, &(run, place)) in self.places.iter().enumerate() {
            while let Some((_, segment)) = unreported[run].next_if(|(at, _)| *at == place) {
                due.push((index, &self.runs[run], segment));
            }
        }
        // A single run needs no walk through its rows.
        if let ([run], [rest]) = (&self.runs[..], &mut unreported[..]) {
            due.extend(rest.map(|(place, segment)| (place, run, segment)));
        }
        due.into_iter().filter_map(|(index, run, segment)| {
            Some((index, run.events.as_ref()?.name(&segment, &run.classes, run.unknown())))
        })
    }

    /// Each of a whole table's verdicts, with the rows that it serves.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = (Range<usize>, Answer<'_>)> {
        let ends = self.runs.iter().flat_map(|run| &run.ends);
        let stretches = ends.scan(0, |start, &end| Some(std::mem::replace(start, end)..end));
        stretches.filter_map(|rows| Some((rows.clone(), self.get(rows.start)?)))
    }

    /// The names of the first run's classes, and of its unknown rows.
    pub(crate) fn names(&self) -> (&[String], Option<&str>) {
        self.runs.first().map_or((&[], None), |run| (&run.classes, run.unknown()))
    }

    #[inline]
    fn at(&self, index: usize) -> Answer<'_> {
        let (run, place) = self.places.get(index).copied().unwrap_or((0, index));
        let run = &self.runs[run];
        let (verdict, scores) = run.verdicts.get(if run.ends.is_empty() {
            place
        } else {
            run.ends.partition_point(|&end| end <= place)
        });
        Answer::new(run.first_row + place as u64, verdict, scores.into(), &run.classes, run.unknown())
    }
}
