//! The option `unknown` on a model that exists, and the new states that it finds.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Model, Numbering};
use crate::labels::Example;
use crate::novelty::likeness::Summary;
use crate::novelty::states::{NewState, Sampler, State};
use crate::pipeline::Pipeline;
use crate::{Config, Error, Result};

impl Model {
    /// Switches the option `unknown` on under this name, or off. The rows to come are judged by the labels so far.
    pub fn set_unknown(&mut self, name: Option<&str>) -> Result<()> {
        self.judge_by(self.config.with_unknown(name)?)
    }

    /// Changes the option `false_alarms`, which needs `unknown`.
    pub fn set_false_alarms(&mut self, share: f64) -> Result<()> {
        self.judge_by(self.config.options().clone().false_alarms(share).build()?)
    }

    fn judge_by(&mut self, config: Config) -> Result<()> {
        self.check_config(&config)?;
        if config != *self.config {
            let before = std::mem::replace(&mut self.config, Arc::new(config));
            if let (Some(name), None) = (before.unknown(), self.config.unknown()) {
                self.smoothing.forget_unknown(name);
                self.states.clear();
            }
            let examples = self.ledger.examples();
            self.with_pipeline(|pipeline, call| pipeline.judge_anew(&examples, call));
        }
        Ok(())
    }

    /// Refuses a name for unknown rows that a class has.
    pub(crate) fn check_config(&self, config: &Config) -> Result<()> {
        let taken = config.unknown().filter(|name| self.classes.find(name).is_some());
        taken.map_or(Ok(()), |name| {
            Err(Error::bad_option("unknown", format_args!("{name:?}"), "a name that no class has"))
        })
    }

    /// The groups of alike unknown stretches that await a name, oldest first. There are at most 16.
    ///
    /// A state leaves the list once one of its stretches has a label, and returns if that is taken back.
    pub fn new_states(&self) -> impl Iterator<Item = NewState<'_>> {
        self.states.unnamed().map(|state| state.shown(self.classes()))
    }

    /// Labels every stretch of a [new state](Self::new_states), however old, and gives the labels' ids.
    /// The class may be a known one. Earlier answers stand.
    ///
    /// ```
    /// use starmesh::{Model, Options};
    ///
    /// let mut model = Model::new(Options::new().unknown("new").build()?);
    /// let rows = |level: f64| Vec::from_iter((0..200).map(|row| level + f64::from(row * row).sin()));
    /// model.observe_ranges(&rows(0.0), 1, &[Some("idle"); 200])?;
    /// for level in [20.0, 0.0, 20.0, 0.0] {
    ///     model.observe_many(&rows(level), 1, &[])?;
    /// }
    ///
    /// let ids: Vec<_> = model.new_states().map(|state| state.id).collect();
    /// assert_eq!(model.name_state(ids[0], "leak")?.len(), 2);
    /// assert_eq!(model.observe(&[20.3], None)?.prediction(), Some("leak"));
    /// # Ok::<(), starmesh::Error>(())
    /// ```
    pub fn name_state(&mut self, id: u64, class: &str) -> Result<Vec<u64>> {
        let State { stretches, samples, .. } = self.unnamed(id)?.clone();
        self.check_labels(&[Some(class)])?;
        let class = self.classes.number(class);
        let label = |stretch: RangeInclusive<u64>| {
            let rows = self.ledger.unlabelled_part(&stretch);
            self.labelled_rows += rows.end() - rows.start() + 1;
            self.states.note_label(&rows);
            let id = self.ledger.open(rows.clone(), class, rows.start() < rows.end());
            if let Some((_, sample)) = samples.iter().find(|(row, _)| stretch.contains(row)) {
                self.with_pipeline(|pipeline, call| {
                    let example = Example { class, ..sample.clone() };
                    pipeline.learn_now(&example, call);
                    (call.learned)(id, example, pipeline.scale());
                });
            }
            id
        };
        Ok(stretches.into_iter().map(label).collect())
    }

    /// Takes a [new state](Self::new_states) off the list. Its rows stay unknown, and its returns are not asked about.
    pub fn dismiss_state(&mut self, id: u64) -> Result<()> {
        self.unnamed(id)?;
        self.states.dismiss(id);
        Ok(())
    }

    fn unnamed(&self, id: u64) -> Result<&State> {
        self.states.unnamed().find(|state| state.id == id).ok_or(Error::UnknownState { id })
    }

    /// Groups the latest unknown rows, if that is due.
    pub(super) fn review_states(&mut self) {
        if let Some(pipeline) = &self.pipeline {
            let kept = KeptRows { pipeline: &**pipeline, numbering: &self.numbering, config: &self.config };
            self.states.review(self.rows, &kept);
        }
    }
}

/// A pipeline's last rows, by their numbers in the stream.
struct KeptRows<'a> {
    pipeline: &'a dyn Pipeline,
    numbering: &'a Numbering,
    config: &'a Config,
}

impl Sampler for KeptRows<'_> {
    fn piece(&self) -> u64 {
        self.pipeline.piece() as u64
    }

    fn sample(&self, rows: RangeInclusive<u64>) -> Option<Example> {
        self.pipeline.sample(self.numbering.readings(&rows)?).filter(|sample| !sample.is_empty())
    }

    fn summary(&self, sample: &Example) -> Option<Summary> {
        self.pipeline.summary(sample, self.config)
    }

    fn classes(&self) -> &[Summary] {
        self.pipeline.class_summaries(self.config)
    }
}
