//! Hides some marks of a study from the others, and asks what those make of their rows.

use std::collections::BTreeMap;
use std::ops::Range;

use super::marked::Marked;
use super::{Recording, Study};
use crate::Result;
use crate::engine::{Examiner, Material};
use crate::labels::{Census, Mark, Passage};
use crate::matrix::add_scaled;
use crate::medium::Medium;
use crate::propagate::dropouts::Readings;
use crate::propagate::knn::NearestNeighbours;
use crate::propagate::recording::is_table;
use crate::propagate::series::Series;
use crate::propagate::{Labeller, Propagator};

/// The recordings together get one of so many shares of the room that an engine has for a long one.
const SHARES: usize = 2;
/// The least score that a table's row is taken to give a class.
const FLOOR: f64 = 0.02;

/// A mark as its caller gave it.
pub(crate) struct Given {
    pub(crate) recording: usize,
    pub(crate) rows: Range<usize>,
    pub(crate) class: usize,
}

/// For each hidden mark that could be tested, the mean logarithm of each class's chance.
type Supports = BTreeMap<usize, Vec<f32>>;

pub(crate) struct HeldOut {
    study: Study,
    medium: Medium,
    marks: Vec<Given>,
    /// At the study's rate. In place of a class, a mark has its number among the `marks`, which follows it
    /// through gaps, dropouts and resampling.
    recordings: Vec<Marked>,
}

impl HeldOut {
    /// There is none unless there are marks, and classes to tell apart.
    pub(crate) fn new(propagator: &Propagator, all: &[Recording<'_>]) -> Result<Option<Self>> {
        let mut study = Study::new(propagator.clone());
        all.iter().try_for_each(|recording| study.add(recording))?;
        let Some(kind) = study.kind.filter(|_| study.classes.len() > 1) else { return Ok(None) };
        let marked: Vec<_> = all.iter().enumerate().filter(|(_, own)| own.is_marked()).collect();
        let (mut classes, mut marks, mut recordings) = (study.classes.clone(), Vec::new(), Vec::new());
        for &(number, recording) in &marked {
            let mut numbered = Vec::new();
            for (rows, name) in recording.marks_in_order() {
                numbered.push(Mark { rows: rows.clone(), class: marks.len() });
                marks.push(Given { recording: number, rows, class: classes.number(name) });
            }
            let mixed = recording.mixed_down();
            let parts = recording.parts(mixed.as_deref(), numbered);
            let readings = Readings::new(&parts, study.sign);
            let read = readings.series();
            let classed = |series: &'_ Series<'_>| classed(&series.marks, &marks, |_| true);
            let group: Vec<_> =
                read.iter().map(|own| Series { rows: own.rows, marks: classed(own) }).collect();
            let Some(whole) = Marked::new(&group, recording.rate, kind, &classes) else { continue };
            let mut short = whole.shortened(kind, &classes, SHARES * marked.len());
            let strips = short.strips.iter_mut().filter(|strip| !strip.marks.is_empty());
            for (strip, series) in strips.zip(read.iter().filter(|series| !series.marks.is_empty())) {
                strip.marks.clone_from(&series.marks);
            }
            recordings.push(short.at_rate(study.rate(), kind));
        }
        let medium = study.medium(kind, study.rate());
        Ok(Some(Self { study: Study { classes, ..study }, medium, marks, recordings }))
    }

    pub(crate) fn marks(&self) -> &[Given] {
        &self.marks
    }

    pub(crate) fn classes(&self) -> &[String] {
        self.study.classes()
    }

    /// A function of whether each mark is hidden. It makes a recording's frames once for all its calls.
    pub(crate) fn examiner(&self) -> impl FnMut(&[bool]) -> Result<Supports> {
        let Study { propagator, classes, .. } = &self.study;
        let (config, medium, progress) = (&*propagator.config, &self.medium, &|_| ());
        let (passages, census) = &self.showing(|_| true);
        let group: Vec<_> = passages.iter().map(Series::of).collect();
        let is_recording =
            config.window_is_auto() && !is_table(&group, &propagator.job(medium, classes, None));
        let mut examiner =
            is_recording.then(|| Examiner::new(Material { passages, census, medium, config, progress }));
        move |is_hidden| {
            let (passages, census) = &self.showing(|mark| !is_hidden[mark]);
            let mut hidden = self.passages();
            hidden.iter_mut().for_each(|passage| passage.marks.retain(|mark| is_hidden[mark.class]));
            if passages.iter().all(|passage| passage.marks.is_empty()) {
                return Ok(Supports::new());
            }
            let mut sums = BTreeMap::<usize, (f32, Vec<f32>)>::new();
            let mut hear = |mark: usize, support: &[f32]| {
                let (count, sum) = sums.entry(mark).or_insert_with(|| (0.0, vec![0.0; classes.len()]));
                *count += 1.0;
                add_scaled(sum, 1.0, support);
            };
            match &mut examiner {
                Some(examiner) => examiner.examine(
                    Material { passages, census, medium, config, progress },
                    &hidden,
                    &mut hear,
                ),
                None => self.examine_table(passages, &hidden, &mut hear)?,
            }
            let mean = |(count, sum): (f32, Vec<f32>)| sum.into_iter().map(|own| own / count).collect();
            Ok(sums.into_iter().map(|(mark, own)| (mark, mean(own))).collect())
        }
    }

    fn examine_table(
        &self,
        shown: &[Passage<'_>],
        hidden: &[Passage<'_>],
        hear: &mut impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        let Study { propagator, classes, .. } = &self.study;
        let priors = propagator.priors_in_order(classes.names())?;
        let group: Vec<_> = shown.iter().map(Series::of).collect();
        let found =
            NearestNeighbours.label(&group, &mut propagator.job(&self.medium, classes, priors.as_deref()))?;
        for (passage, found) in hidden.iter().zip(found) {
            for Mark { rows, class: number } in Series::of(passage).marks {
                for row in rows {
                    let (_, scores) = found.verdicts.get(found.ends.partition_point(|&end| end <= row));
                    hear(number, &Vec::from_iter(scores.iter().map(|score| (score + FLOOR).ln() as f32)));
                }
            }
        }
        Ok(())
    }

    /// With the marks' numbers for classes.
    fn passages(&self) -> Vec<Passage<'_>> {
        self.recordings.iter().enumerate().flat_map(|(at, own)| own.passages(at)).collect()
    }

    /// The passages with only some of their marks, and the census of those.
    fn showing(&self, is_shown: impl Fn(usize) -> bool + Copy) -> (Vec<Passage<'_>>, Census) {
        let mut passages = self.passages();
        passages.iter_mut().for_each(|own| own.marks = classed(&own.marks, &self.marks, is_shown));
        let mut census = Census::new(self.study.classes.len(), self.study.classes.background());
        let strips = self.recordings.iter().flat_map(|marked| &marked.strips);
        strips.for_each(|strip| census.add(&classed(&strip.marks, &self.marks, is_shown)));
        (passages, census)
    }
}

/// Those of some `numbered` marks that are shown, with their classes.
fn classed(numbered: &[Mark], given: &[Given], is_shown: impl Fn(usize) -> bool) -> Vec<Mark> {
    let shown = numbered.iter().filter(|mark| is_shown(mark.class));
    shown.map(|mark| Mark { rows: mark.rows.clone(), class: given[mark.class].class }).collect()
}
