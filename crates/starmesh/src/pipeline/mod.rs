//! From rows to verdicts: features, then a learner. One module for each way to join the two.

mod buffer;
mod recording;
mod windowed;

use std::fmt::Debug;
use std::ops::RangeInclusive;

pub(crate) use windowed::spread_through;

use crate::frames::window::Scale;
use crate::labels::{Example, Passage};
use crate::novelty::likeness::Summary;
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::rows::medium::Medium;
use crate::snapshot::Sections;
use crate::verdicts::Verdicts;
use crate::{Choice, Config, Result, SnapshotError, Warning};

/// What a pipeline needs from its model.
pub(crate) struct Call<'a> {
    pub(crate) config: &'a Config,
    pub(crate) medium: &'a Medium,
    pub(crate) threads: usize,
    /// The number of the call's first row, or of the next row if it brings none.
    pub(crate) row: u64,
    /// How many classes are known.
    pub(crate) classes: usize,
    /// The class of most unmarked rows, which may have no mark.
    pub(crate) background: Option<usize>,
    /// Takes the id and the points of each of this stream's labels, as soon as it has been learned.
    pub(crate) learned: &'a mut dyn FnMut(u64, Example, Option<&Scale>),
}

/// A label of the ledger, as a pipeline knows it until its points are made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tag {
    /// Zero for a label from before the ledger.
    pub(crate) id: u64,
    pub(crate) class: usize,
}

impl Tag {
    fn regrouped(self, places: &Places) -> Option<Self> {
        Some(Self { class: places[self.class]?, ..self })
    }
}

/// The part of a model that can be made once the width of a row is known.
///
/// What it answers and stores must depend only on the sequence of rows and labels: not on how they
/// are split between calls, on threads, or on whether it was saved and restored on the way.
pub(crate) trait Pipeline: dyn_clone::DynClone + Debug + Send + Sync {
    fn columns(&self) -> usize;

    /// The width of its examples' points.
    fn point_width(&self) -> usize;

    /// How many rows each of those points covers.
    fn point_span(&self) -> usize;

    /// Takes note of the call's medium and background, which may have changed.
    fn describe_input(&mut self, _call: &Call<'_>) {}

    /// How it reads its rows, if it chose that itself.
    fn choice(&self) -> Option<Choice> {
        None
    }

    /// Answers for each of a run of unlabelled rows, and learns from it unless the model is frozen.
    /// They end any open range.
    fn observe(&mut self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts);

    /// Learns from one labelled row, which ends any open range.
    fn observe_labelled(&mut self, row: Rows<'_>, tag: Tag, call: &mut Call<'_>);

    /// Takes rows of a marked range. They carry the open range on if `tag` is its tag, or else end it.
    fn observe_marked(&mut self, rows: Rows<'_>, tag: Tag, call: &mut Call<'_>);

    /// Gives the answers that `observe` would give each row, had the rows before taught nothing.
    fn predict(&self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts);

    /// The range whose end has not come yet.
    fn open_range(&self) -> Option<Tag>;

    /// Learns from the open range now. With `if_ready`, only if its rows so far make points.
    fn close_range(&mut self, if_ready: bool, call: &mut Call<'_>);

    /// Refuses past rows that [`teach`](Self::teach) no longer reaches.
    fn check_kept(&self, rows: &RangeInclusive<u64>, is_range: bool) -> Result<()>;

    /// Labels past rows that are still kept.
    fn teach(&mut self, rows: RangeInclusive<u64>, is_range: bool, tag: Tag, call: &mut Call<'_>);

    /// Learns an example whose rows it does not have: another stream's, or one of long ago.
    fn learn(&mut self, example: &Example, call: &mut Call<'_>);

    /// [`learn`](Self::learn) for an example that the next answer must show.
    fn learn_now(&mut self, example: &Example, call: &mut Call<'_>) {
        self.learn(example, call);
    }

    /// Takes back an example, whichever way it came.
    fn unlearn(&mut self, example: &Example, call: &mut Call<'_>);

    /// Whether an example that it has learned, and that has points, looks like a slip.
    fn doubts(&self, _example: &Example) -> bool {
        false
    }

    /// Drops a label whose points have not been made yet, if it has one with this id.
    fn abandon(&mut self, id: u64);

    /// Follows a change to the classes. `call` has the count after it.
    fn regroup(&mut self, places: &Places, call: &mut Call<'_>);

    /// Ends the window, the open range and the short-term memory: the next row does not follow the last.
    fn interrupt(&mut self, call: &mut Call<'_>);

    /// Interrupts, and keeps only what was learned, for a stream that starts afresh at row 0.
    fn restart(&mut self, call: &mut Call<'_>);

    /// Follows a change to the options `unknown` and `false_alarms`. `examples` are those of the ledger.
    fn judge_anew(&mut self, examples: &[Example], call: &mut Call<'_>);

    /// The rows that it takes to tell what an unknown stretch is like. One, if each row stands alone.
    fn piece(&self) -> usize;

    /// The example of those of some unknown rows that it still has.
    fn sample(&self, rows: RangeInclusive<u64>) -> Option<Example>;

    /// Whether a stored sample is one that it could have made.
    fn is_sample(&self, sample: &Example) -> bool;

    /// Sums up a sample's frames.
    fn summary(&self, sample: &Example, config: &Config) -> Option<Summary>;

    /// Sums up the marked frames of each class.
    fn class_summaries(&self, config: &Config) -> &[Summary];

    /// How many rows it has seen, if it counts them itself and keeps any.
    fn readings(&self) -> Option<u64> {
        None
    }

    /// Shows the marked rows that it learns from, if it keeps them as they came.
    fn show_passages(&self, _visit: &mut dyn FnMut(&Passage<'_>)) {}

    /// The oldest row that `teach` reaches, apart from the asked ones.
    fn oldest_kept(&self) -> Option<u64>;

    /// The rows that it asked about and that await a label, oldest first.
    fn asked(&self) -> Vec<u64>;

    fn warnings(&self) -> Vec<Warning>;

    /// How it measures its columns, if streams that share labels must agree on that.
    fn scale(&self) -> Option<&Scale> {
        None
    }

    fn scale_mut(&mut self) -> Option<&mut Scale> {
        None
    }

    fn save(&self, sections: &mut Sections);

    /// Fills a new pipeline from what `save` wrote, trusting none of it.
    fn restore(&mut self, sections: &mut Sections, call: &Call<'_>) -> Result<(), SnapshotError>;
}

/// A pipeline that has seen nothing yet.
pub(crate) fn new(config: &Config, columns: usize) -> Box<dyn Pipeline> {
    if config.window_is_auto() {
        Box::new(recording::Recording::new(config, columns))
    } else {
        Box::new(windowed::Windowed::new(config, columns))
    }
}

/// The most bytes that [`new`]'s pipeline and the examples of its ledger come to hold.
pub(crate) fn memory_bound(config: &Config, columns: usize, classes: usize) -> f64 {
    let bound = if config.window_is_auto() { recording::memory_bound } else { windowed::memory_bound };
    bound(config, columns, classes)
}

dyn_clone::clone_trait_object!(Pipeline);
