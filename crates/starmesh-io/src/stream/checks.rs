//! Warnings about labels that are probably not what the user meant.

use std::collections::{HashMap, HashSet};

use crate::columns::counters;
use crate::columns::layout::Layout;
use crate::message::{Message, Words, message, quoted};
use crate::values::class::outline;
use crate::values::number;

/// An endless stream gets its warnings after this many rows, or labels.
const ENOUGH_ROWS: u64 = 1000;
const ENOUGH_LABELS: u64 = 50;
/// Spellings are remembered up to here, which keeps memory fixed.
const MOST_SPELLINGS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Checks {
    rows: u64,
    labelled: u64,
    spellings: HashSet<String>,
    last_label: String,
    /// The first spelling of each class, under its name without case, spaces or a final stop.
    by_outline: HashMap<String, String>,
    /// The features that have equalled every label so far.
    copies: Vec<usize>,
    /// The features that have risen in every row so far, with their last values.
    climbers: Vec<(usize, f64)>,
    /// Whether a label on every row is expected, or has been warned of.
    quiet_on_full: bool,
    /// Whether the classes are a standard's codes, in which `a` and `A` are meant to differ.
    are_codes: bool,
}

impl Checks {
    pub(crate) fn new(width: usize, fully_labelled: bool, are_codes: bool) -> Self {
        let climbers =
            (0..if width > 1 { width } else { 0 }).map(|index| (index, f64::NEG_INFINITY)).collect();
        Self {
            copies: (0..width).collect(),
            climbers,
            quiet_on_full: fully_labelled,
            are_codes,
            ..Self::default()
        }
    }

    pub(crate) fn has_seen_rows_but_no_label(&self) -> bool {
        self.rows > 0 && self.labelled == 0
    }

    /// `label` is as written, and empty if there is none.
    #[inline]
    pub(crate) fn see(&mut self, features: &[f64], label: &str, notices: &mut Vec<Message>) {
        self.rows += 1;
        self.climbers.retain_mut(|(index, last)| std::mem::replace(last, features[*index]) < *last);
        if !label.is_empty() {
            self.see_label(features, label, notices);
        }
    }

    fn see_label(&mut self, features: &[f64], label: &str, notices: &mut Vec<Message>) {
        self.labelled += 1;
        if !self.copies.is_empty() {
            let class = number::plain(label.trim());
            self.copies.retain(|&index| Some(features[index]) == class);
        }
        if self.last_label == label {
            return;
        }
        label.clone_into(&mut self.last_label);
        if self.spellings.len() < MOST_SPELLINGS && !self.spellings.contains(label) {
            self.spellings.insert(label.to_owned());
            if number::is_missing(label.trim()) || ["-", "\\N"].contains(&label.trim()) {
                let label = quoted(label.trim());
                notices.push(message!(
                    "{} counts as a class; if it means no class, name it in --unlabelled",
                    label
                ));
            }
            let outline = outline(label);
            let first = self.by_outline.entry(outline).or_insert_with(|| label.to_owned());
            if first != label && !self.are_codes {
                let outcome = if first.trim() == label.trim() { "one class" } else { "two classes" };
                let plain = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
                let cause =
                    if plain(first) == plain(label) { "case or spaces" } else { "how they are typed" };
                let (first, label) = (quoted(first), quoted(label));
                notices.push(message!(
                    "{} and {} differ only in {}; they count as {}",
                    first,
                    label,
                    cause,
                    outcome
                ));
            }
        }
    }

    /// Gives each warning once, as soon as the evidence is enough or the stream has `ended`.
    pub(crate) fn report(&mut self, layout: &Layout, ended: bool, notices: &mut Vec<Message>) {
        if !self.quiet_on_full
            && self.labelled == self.rows
            && self.rows >= if ended { 2 } else { ENOUGH_ROWS }
        {
            self.quiet_on_full = true;
            notices.push(
                "every row is labelled, so the answers only repeat the labels; --unlabelled names a value that \
                 means no class, and --labels FILE replaces the labels".into_message(),
            );
        }
        if self.rows >= if ended { ENOUGH_LABELS } else { ENOUGH_ROWS }
            && let Some((index, _)) = self
                .climbers
                .drain(..)
                .find(|&(index, _)| !counters::is_named_quantity(layout.feature_column(index)))
        {
            let name = quoted(layout.feature_column(index));
            notices.push(message!(
                "the feature {} has only counted up; --ignore it if it is a clock or a counter",
                name
            ));
        }
        // With one label a class, a match can well be chance.
        if (2..self.labelled as usize).contains(&self.by_outline.len())
            && (ended || self.labelled >= ENOUGH_LABELS)
            && let Some(&index) = self.copies.first()
        {
            self.copies.clear();
            notices.push(message!("the feature {} equals the label on every labelled row; --ignore it if it gives the class away", quoted(layout.feature_column(index))));
        }
    }
}
