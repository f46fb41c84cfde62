//! An estimate of accuracy: each mark is hidden in turn, and the answers for its rows are compared with it.
//!
//! A class's only mark is never hidden, since its class would go with it. Nor is part of a mark, which the
//! rest would give away.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Mark;
use super::contents::Contents;
use crate::refusal::{Refusal, Result};

/// The recording is labelled this many times at most, each time without some of its marks.
const FOLDS: usize = 5;

pub(super) fn hold_out(contents: &Contents, marks: &[Mark], is_current: impl Fn() -> bool) -> Result<Value> {
    let mut by_class = HashMap::<&str, Vec<usize>>::new();
    marks.iter().enumerate().for_each(|(index, mark)| by_class.entry(&mark.label).or_default().push(index));
    let mut testable: Vec<_> = by_class.values().filter(|own| own.len() > 1 && by_class.len() > 1).collect();
    testable.sort();
    // Marks are dealt class by class, so that no fold has all those of one class.
    let mut fold_of = vec![None; marks.len()];
    testable.into_iter().flatten().enumerate().for_each(|(turn, &index)| fold_of[index] = Some(turn % FOLDS));

    let mut tests = Vec::new();
    for fold in (0..FOLDS).map(Some).filter(|fold| fold_of.contains(fold)) {
        if !is_current() {
            return Err(Refusal::conflict("the marks have changed"));
        }
        let those = |hidden| marks.iter().zip(&fold_of).filter(move |(_, own)| (**own == fold) == hidden);
        let answered = contents.propagate(those(false).map(|(mark, _)| mark), &contents.options())?;
        for (mark, _) in those(true) {
            let places = contents.places(mark.rows());
            let is_right =
                |&place: &usize| answered.get(place).and_then(|said| said.prediction()) == Some(&mark.label);
            if !places.is_empty() {
                let share = places.clone().filter(is_right).count() as f64 / places.len() as f64;
                tests.push(json!({ "first": mark.first, "label": mark.label, "share": share }));
            }
        }
    }
    Ok(json!({ "tests": tests }))
}
