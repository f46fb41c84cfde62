//! Learns from some of the marks at a time, on frames that are made once.

use super::confidence::support;
use super::framed::Framed;
use super::{Material, fitting};
use crate::decode::Bout;
use crate::frames::{Framer, Outlook};
use crate::labels::Passage;

pub(crate) struct Examiner {
    framer: Framer,
    framed: Framed,
}

impl Examiner {
    /// The `material` has every mark, and is short enough to be studied whole.
    pub(crate) fn new(material: Material<'_>) -> Self {
        let mut framer = Framer::new(material.pace(Outlook::Finished), material.medium, material.passages);
        let framed = Framed::new(&framer, material.passages);
        framer.settle(&framed.frames);
        Self { framer, framed }
    }

    /// Learns from the same passages with fewer marks. For each frame of the marks that they have in `hidden`,
    /// `hear` gets the mark's class, and the frame's support for each class.
    pub(crate) fn examine(
        &mut self,
        shown: Material<'_>,
        hidden: &[Passage<'_>],
        hear: &mut impl FnMut(usize, &[f32]),
    ) {
        let (pace, framed) = (self.framer.pace, &mut self.framed);
        framed.set_marks(shown.passages, pace);
        let blend = fitting::fit(&self.framer, framed, &shown).blend;
        let (mut chances, mut scratch) = (vec![0.0; blend.width()], Vec::new());
        for (run, passage) in framed.runs.iter().zip(hidden) {
            for bout in Bout::all(passage, pace) {
                for frame in bout.inside() {
                    let point = framed.point(run.frames.start + frame, run.first + frame);
                    blend.weigh(point, &mut scratch, &mut chances);
                    hear(bout.class, &Vec::from_iter(support(&chances)));
                }
            }
        }
    }
}
