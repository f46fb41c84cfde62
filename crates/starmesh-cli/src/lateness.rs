//! How many rows were answered before all classes had been seen.

use starmesh::Basis;
use starmesh_driver::Answered;

/// Fewer rows than this are not worth a word.
const NOTABLE_ROWS: u64 = 100;
/// Every stream has one class for a while. After this many answers, it is a sign of a mistake.
const PATIENT_ROWS: u64 = 1000;

pub(crate) struct Lateness {
    classes: usize,
    unlabelled: u64,
    /// The unlabelled rows before the first label of the newest class.
    early: u64,
}

impl Lateness {
    pub(crate) fn new(known_classes: usize) -> Self {
        Self { classes: known_classes, unlabelled: 0, early: 0 }
    }

    pub(crate) fn count(&mut self, answers: &Answered) {
        for answer in answers.iter() {
            if answer.basis() != Basis::Given {
                self.unlabelled += 1;
            } else if answer.classes().len() > self.classes {
                (self.classes, self.early) = (answer.classes().len(), self.unlabelled);
            }
        }
    }

    pub(crate) fn has_long_had_one_class(&self) -> bool {
        self.classes == 1 && self.unlabelled - self.early >= PATIENT_ROWS
    }

    /// What to tell someone whose input is a finished recording, if a tenth of its answers came early.
    pub(crate) fn advice(&self) -> Option<String> {
        let Self { classes, unlabelled, early } = *self;
        (classes > 1 && early >= NOTABLE_ROWS && 10 * early >= unlabelled).then(|| {
            format!(
                "{}% of the answers were given before every class had a label; on a finished file, \
                 `starmesh propagate` uses all labels for all rows",
                100 * early / unlabelled
            )
        })
    }
}
