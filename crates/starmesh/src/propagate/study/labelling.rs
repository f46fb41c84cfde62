//! Labels one recording from a study's marked ones.

use super::marked::{self, Marked};
use super::{Kind, Likeness, Recording, Study, resample};
use crate::engine::{TrainingSet, Transfer};
use crate::labels::{Classes, Passage};
use crate::propagate::dropouts::{self, Sign};
use crate::propagate::knn::NearestNeighbours;
use crate::propagate::recording::{is_table, marked_parts};
use crate::propagate::series::Series;
use crate::propagate::{Job, Labeller, Propagated, Propagator};
use crate::rows::medium::Medium;
use crate::verdicts::Stretches;
use crate::{Choice, Error, Result, Warning, smoothing};

/// The number of a series that no marked recording has.
const NEW_SERIES: usize = usize::MAX;

/// What was learned from a [`Study`]. Threads can share it.
#[derive(Debug)]
pub struct StudyModel {
    propagator: Propagator,
    classes: Classes,
    priors: Option<Vec<f64>>,
    kind: Kind,
    medium: Medium,
    rate: Option<f64>,
    sign: Option<Sign>,
    learned: Learned,
}

#[derive(Debug)]
enum Learned {
    Engine(Box<Transfer>),
    /// Tables, and windows of a given length, share a graph with the marked rows.
    Rows(Vec<Marked>),
}

impl StudyModel {
    pub(super) fn new(study: &Study) -> Result<Self> {
        let Study { propagator, classes, sign, .. } = study;
        let (kind, rate) = (study.kind.ok_or(Error::NoMarks)?, study.rate());
        let (config, medium) = (&*propagator.config, study.medium(kind, rate));
        let marked: Vec<_> =
            study.marked.recordings.iter().map(|marked| marked.at_rate(rate, kind)).collect();
        let mut passages: Vec<_> = marked.iter().enumerate().flat_map(|(at, own)| own.passages(at)).collect();
        if passages.iter().all(|passage| passage.marks.is_empty()) {
            return Err(Error::NoMarks);
        }
        let group: Vec<_> = passages.iter().map(Series::of).collect();
        let learned = if config.window_is_auto() && !is_table(&group, &propagator.job(&medium, classes, None))
        {
            if config.freeze() {
                passages = passages.iter().flat_map(marked_parts).collect();
            }
            let (census, progress) =
                (&marked::census(&marked, classes), &propagator.progress.of_group(0, 1, 1));
            let training = TrainingSet { passages: &passages, census, medium: &medium, config, progress };
            Learned::Engine(Transfer::new(training, propagator.effort.threads).into())
        } else {
            Learned::Rows(marked)
        };
        let priors = propagator.priors_in_order(classes.names())?;
        Ok(Self {
            propagator: propagator.clone(),
            classes: classes.clone(),
            priors,
            kind,
            medium,
            rate,
            sign: *sign,
            learned,
        })
    }

    /// Lets one recording use this many threads. It changes no answer.
    pub fn set_threads(&mut self, threads: usize) {
        self.propagator.effort.threads = threads.max(1);
    }

    /// What `window=auto` chose.
    pub fn choice(&self) -> Option<Choice> {
        match &self.learned {
            Learned::Engine(transfer) => Some(transfer.choice()),
            Learned::Rows(_) => self.propagator.window_is_auto().then_some(Choice::Table),
        }
    }

    /// What a user should be told about the marks.
    pub fn warnings(&self) -> Vec<Warning> {
        self.classes.warnings(&self.propagator.config)
    }

    /// Answers for every row of a recording. Its marked rows keep their marks, which teach only if it was
    /// [added](Study::add).
    pub fn label(&self, recording: &Recording<'_>) -> Result<Propagated> {
        self.kind.check(recording.kind())?;
        let (config, mut classes, mixed) =
            (&self.propagator.config, self.classes.clone(), recording.mixed_down());
        let group = recording.series(mixed.as_deref(), &mut classes, config)?;
        resample::check(recording.rate, self.rate)?;
        let mut job = self.propagator.job(&self.medium, &self.classes, self.priors.as_deref());
        job.effort.focus = recording.focus;
        let is_measured = matches!(self.learned, Learned::Engine(_)) && !group.is_empty();
        let mut likeness = is_measured.then(|| Likeness::of_nothing(self.kind.width()));
        let found = dropouts::label(&group, self.sign, classes.len(), |read| {
            let found;
            (found, likeness) = self.at_own_rate(read, recording.rate, classes.len(), &mut job)?;
            Ok(found)
        })?;
        let (mut all, mut events) = (Stretches::default(), Vec::new());
        for own in found {
            for mut event in smoothing::events_of(&own) {
                [event.start, event.last] = [event.start, event.last].map(|row| row + all.rows() as u64);
                events.push(event);
            }
            all.extend_from(&own, 0..own.rows());
        }
        let answers = self.propagator.answers(all, &classes);
        Ok(Propagated { answers, warnings: job.warnings, choice: self.choice(), likeness, events })
    }

    /// Labels series of any rate at the study's. Options that count rows, such as `hold`, count those.
    fn at_own_rate(
        &self,
        group: &[Series<'_>],
        rate: Option<f64>,
        classes: usize,
        job: &mut Job<'_>,
    ) -> Result<(Vec<Stretches>, Option<Likeness>)> {
        let ratio = resample::ratio(rate, self.rate);
        let copies =
            group.iter().map(|series| ratio.map(|ratio| resample::rows(series.rows, ratio, self.kind)));
        let copies: Vec<_> = copies.collect();
        let resampled = group.iter().zip(&copies).map(|(series, copy)| {
            let (rows, marks) = (
                copy.as_ref().map_or(series.rows, |copy| copy.rows()),
                resample::marks(&series.marks, ratio.unwrap_or(1.0)),
            );
            Series::of(&Passage::among(&marks, 0, 0, rows))
        });
        let resampled: Vec<_> = resampled.collect();
        let (found, likeness) = self.find(resampled.clone(), job)?;
        let settled = found.iter().zip(&resampled).zip(group).map(|((found, resampled), series)| {
            let mut answers = resampled.with_marks(found, classes);
            smoothing::settle(job.config, &mut answers);
            match ratio {
                Some(ratio) => resample::answers(&answers, ratio, series.rows.len),
                None => answers,
            }
        });
        Ok((settled.collect(), likeness))
    }

    fn find<'a>(
        &'a self,
        mut group: Vec<Series<'a>>,
        job: &mut Job<'_>,
    ) -> Result<(Vec<Stretches>, Option<Likeness>)> {
        group.iter_mut().for_each(|series| series.marks.retain(|mark| mark.class < self.classes.len()));
        match &self.learned {
            Learned::Engine(transfer) => {
                let all: Vec<_> = group.iter().map(|series| series.whole(NEW_SERIES)).collect();
                let (found, likeness) = transfer.label(&all, job.effort);
                Ok((found, Some(likeness)))
            }
            Learned::Rows(marked) => {
                let own = group.len();
                group.extend(
                    marked.iter().flat_map(|marked| marked.passages(0)).map(|passage| Series::of(&passage)),
                );
                let mut found = NearestNeighbours.label(&group, job)?;
                found.truncate(own);
                Ok((found, None))
            }
        }
    }
}
