//! The answers for some rows, and how they are joined to those rows again.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;

use starmesh::{Answer, Answers, Event, Propagated, Warning};
use starmesh_io::{AnswerWriter, Row, Verdict};

/// The answers that one or more calls to the library gave for the [`Rows`](crate::Rows) of a batch.
#[derive(Debug, Default)]
pub struct Answered {
    /// Each with what to add to its row numbers, since every call to predict counts from the same row.
    parts: Vec<(Answers, u64)>,
    /// In place of those, the answers for a finished table.
    pub(crate) whole: Option<Propagated>,
    /// The place of each answer's row. Empty if they are in order.
    places: Vec<usize>,
    /// How many rows of each key have been predicted.
    predicted: HashMap<String, u64>,
}

impl From<Propagated> for Answered {
    fn from(whole: Propagated) -> Self {
        Self { whole: Some(whole), ..Self::default() }
    }
}

impl Answered {
    fn parts(&self) -> impl Iterator<Item = (&Answers, u64)> {
        let whole = self.whole.iter().map(|whole| (&whole.answers, 0));
        whole.chain(self.parts.iter().map(|(answers, rows_before)| (answers, *rows_before)))
    }

    /// What should be said of a finished table.
    pub fn warnings(&self) -> &[Warning] {
        self.whole.as_ref().map_or(&[], |whole| &whole.warnings)
    }

    /// All that was found in a finished table.
    pub fn whole(&self) -> Option<&Propagated> {
        self.whole.as_ref()
    }

    /// A finished table's answer for the row at `place`.
    pub fn get(&self, place: usize) -> Option<Answer<'_>> {
        self.whole.as_ref()?.answers.get(place)
    }

    /// A finished table's answers, each with the places that it holds for.
    pub fn stretches(&self) -> impl Iterator<Item = (Range<usize>, Answer<'_>)> {
        self.whole.iter().flat_map(Propagated::stretches)
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.parts().map(|(answers, _)| answers.len()).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each answer. They are in the order of the rows, but for predictions with keys, which go key by key.
    pub fn iter(&self) -> impl Iterator<Item = Answer<'_>> {
        self.parts().flat_map(|(answers, _)| answers.iter())
    }

    /// Visits each answer with its row's place, and the row's number in its model's stream.
    pub fn for_each(&self, mut visit: impl FnMut(usize, u64, &Answer<'_>)) {
        let mut index = 0;
        for (answers, rows_before) in self.parts() {
            for answer in answers.iter() {
                visit(self.places.get(index).copied().unwrap_or(index), rows_before + answer.row(), &answer);
                index += 1;
            }
        }
    }

    /// Each start and end of an event, with the place of the row that made it known. A finished
    /// table's events come once, whole, with the place of their first row.
    pub fn events(&self) -> impl Iterator<Item = (usize, Event<'_>)> {
        let mut next = 0;
        let whole = self.whole.iter().flat_map(Propagated::events).map(|event| (event.start as usize, event));
        whole.chain(self.parts.iter().flat_map(move |(answers, _)| {
            let first = next;
            next += answers.len();
            answers.events().map(move |(place, event)| (first + place, event))
        }))
    }

    /// The places of each run of answers that have no class.
    pub(crate) fn classless(&self) -> Vec<Range<usize>> {
        let mut runs = Vec::<Range<usize>>::new();
        for (place, _) in self.iter().enumerate().filter(|(_, answer)| answer.prediction().is_none()) {
            match runs.last_mut().filter(|run| run.end == place) {
                Some(run) => run.end += 1,
                None => runs.push(place..place + 1),
            }
        }
        runs
    }

    /// Writes a record for each of `rows`, up to the first that has features and no answer.
    pub fn write<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        writer: &mut AnswerWriter<impl Write>,
    ) -> io::Result<()> {
        let mut answers = self.iter();
        for row in rows {
            match row.features().map(|_| answers.next()) {
                Some(Some(answer)) => writer.write(row, verdict(&answer))?,
                Some(None) => break,
                None => writer.write(row, Verdict::NONE)?,
            }
        }
        Ok(())
    }

    /// The same from the answers of several `tracks`.
    pub fn write_tracks<'a>(
        tracks: &[Self],
        rows: impl Iterator<Item = Row<'a>>,
        writer: &mut AnswerWriter<impl Write>,
    ) -> io::Result<()> {
        if let [only] = tracks {
            return only.write(rows, writer);
        }
        let mut tracks = Vec::from_iter(tracks.iter().map(Self::iter));
        for row in rows {
            let answers = Vec::from_iter(
                tracks.iter_mut().map_while(|answers| row.features().and_then(|_| answers.next())),
            );
            let verdicts = match row.features() {
                Some(_) if answers.len() < tracks.len() => break,
                Some(_) => answers.iter().map(verdict).collect(),
                None => vec![Verdict::NONE; tracks.len()],
            };
            writer.write_tracks(row.number(), row.passed(), &verdicts)?;
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, answers: Answers) {
        self.parts.push((answers, 0));
    }

    /// `places` is empty if the rows are the next in order.
    pub(crate) fn push_predicted(&mut self, key: &str, answers: Answers, places: &[usize]) {
        let predicted = self.predicted.entry(key.into()).or_default();
        let rows_before = std::mem::replace(predicted, *predicted + answers.len() as u64);
        self.parts.push((answers, rows_before));
        self.places.extend(places);
    }
}

pub(crate) fn verdict<'a>(answer: &'a Answer) -> Verdict<'a> {
    Verdict::new(answer.prediction(), answer.confidence(), answer.basis().as_str())
        .with_scores(answer.classes(), answer.scores())
        .with_ask(answer.ask())
}
