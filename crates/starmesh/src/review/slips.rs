//! The marks that were likely given the wrong class: edited nearest neighbours, among whole marks.

use std::ops::Range;

use crate::kernel::{dot, ln};
use crate::matrix::{add_scaled, evenly, quantile};
use crate::study::{Embedding, Recording, embeddings};
use crate::{Propagator, Result};

/// A mark's remoteness from a class is the mean of that from its nearest so many marks.
const NEAREST: usize = 3;
/// A mark is flagged if it is this much more remote from its own class than from another, as a logarithm: about 2.2
/// times, or 2.7 where only one other mark speaks for its own.
const LEADS: [f32; 2] = [0.8, 1.0];
/// Two points are taken to be no nearer than this, as a square.
const GRAIN: f32 = 0.02;
/// What a difference in length counts, against one in looks.
const OF_LENGTH: f32 = 0.3;
/// The log lengths of two marks of a class are taken to differ by this at least, as a square.
const LENGTH_GRAIN: f32 = 0.02;
/// The most marks that each is compared with, unless the classes are too many.
const WITNESSES: usize = 512;

/// A mark that the others contradict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slip {
    /// The place of its recording among those given.
    pub recording: usize,
    /// The mark's.
    pub rows: Range<usize>,
    /// The class whose marks it is like.
    pub likelier: String,
}

/// The likely slips among the marks of a lone recording, or of a study's, in order. A class's only mark is never
/// one. The `propagator` has the options, the background, and the names of the columns.
pub fn slips(propagator: &Propagator, recordings: &[Recording<'_>]) -> Result<Vec<Slip>> {
    let (classes, marks) = embeddings(propagator, recordings)?;
    let validation = CrossValidation::new(&marks, classes.len());
    let slip = |mark: &Embedding| {
        let likelier = classes.names()[validation.likelier(mark)?].clone();
        Some(Slip { recording: mark.recording, rows: mark.rows.clone(), likelier })
    };
    Ok(marks.iter().filter_map(slip).collect())
}

struct CrossValidation<'a> {
    /// For each class.
    witnesses: Vec<Vec<&'a Embedding>>,
    /// The usual square of the difference in log length, within a class.
    length_spread: f32,
}

impl<'a> CrossValidation<'a> {
    fn new(marks: &'a [Embedding], classes: usize) -> Self {
        let (mut witnesses, mut squares) = (vec![Vec::new(); classes], Vec::new());
        marks.iter().for_each(|mark| witnesses[mark.class].push(mark));
        for own in &mut witnesses {
            *own = evenly(own.len(), (WITNESSES / classes).max(NEAREST + 1)).map(|at| own[at]).collect();
            for (at, one) in own.iter().enumerate() {
                squares.extend(own[..at].iter().map(|other| (one.log_length - other.log_length).powi(2)));
            }
        }
        Self { witnesses, length_spread: quantile(squares, 0.5) + LENGTH_GRAIN }
    }

    /// Another class, if the mark is clearly more like that than like its own.
    fn likelier(&self, mark: &Embedding) -> Option<usize> {
        let own = self.remoteness(mark, mark.class)?;
        let all = (0..self.witnesses.len()).filter_map(|class| Some((class, self.remoteness(mark, class)?)));
        let (class, least) = all.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (own - least > LEADS[usize::from(self.witnesses[mark.class].len() == 2)]).then_some(class)
    }

    /// A logarithm, so that only ratios of distances count. There is none if the class has no other mark.
    fn remoteness(&self, mark: &Embedding, class: usize) -> Option<f32> {
        let mut apart = Vec::new();
        let from = |other: &&Embedding| {
            apart.clone_from(&mark.point);
            add_scaled(&mut apart, -1.0, &other.point);
            let lengths = (mark.log_length - other.log_length).powi(2) / self.length_spread;
            ln(dot(&apart, &apart) + GRAIN) + OF_LENGTH * ln(1.0 + lengths)
        };
        let others = self.witnesses[class].iter().filter(|&&other| !std::ptr::eq(other, mark));
        let mut nearest: Vec<_> = others.map(from).collect();
        nearest.sort_by(f32::total_cmp);
        nearest.truncate(NEAREST);
        (!nearest.is_empty()).then(|| nearest.iter().sum::<f32>() / nearest.len() as f32)
    }
}
