//! What gives each row its class: a column, or each track of a labels file, and the background.

use crate::labels::background::Background;
use crate::labels::{Data, Labels, Marked, fit};
use crate::message::{Message, quoted};
use crate::values::{class, number};
use crate::{Batch, Error, Result, Row, limits};

/// One for each track, and at least one.
pub(super) struct Marking(Vec<Track>);

struct Track {
    /// Without them, the class is in the row.
    labels: Option<Labels>,
    background: Option<Background>,
}

impl Marking {
    pub(super) fn new(tracks: Vec<Labels>, data: &Data) -> Result<Self> {
        let own = tracks.is_empty().then_some(None);
        let track = |labels: Option<Labels>| {
            Ok(Track { background: Background::new(data, labels.as_ref())?, labels })
        };
        tracks.into_iter().map(Some).chain(own).map(track).collect::<Result<_>>().map(Self)
    }

    /// Those of each track, if there is a labels file.
    pub(super) fn labels(&self) -> impl Iterator<Item = &Labels> {
        self.0.iter().filter_map(|track| track.labels.as_ref())
    }

    fn labels_mut(&mut self) -> impl Iterator<Item = &mut Labels> {
        self.0.iter_mut().filter_map(|track| track.labels.as_mut())
    }

    pub(super) fn has_background(&self) -> bool {
        self.0[0].background.is_some()
    }

    pub(super) fn start_file(&mut self, batch: &Batch) -> Result<()> {
        self.0.iter_mut().flat_map(|track| &mut track.background).for_each(Background::start_file);
        self.labels_mut().try_for_each(|labels| labels.start_file(batch))
    }

    /// Leaves the row's class in its label cell, or nothing.
    #[inline]
    pub(super) fn resolve(&mut self, batch: &mut Batch, index: usize, unlabelled: &[String]) -> Result<()> {
        if let [only] = &mut self.0[..] {
            return only.resolve(batch, index, unlabelled);
        }
        batch.tracks.resize_with(self.0.len(), Vec::new);
        let mut outcome = Ok(());
        for (number, track) in self.0.iter_mut().enumerate().rev() {
            outcome = outcome.and(track.resolve(batch, index, unlabelled));
            batch.tracks[number].push(batch.entries[index].label);
        }
        outcome
    }

    /// Notes that `row` goes to its model.
    #[inline]
    pub(super) fn count(&mut self, row: Row) {
        self.labels_mut().for_each(|labels| labels.count(row));
    }

    /// See [`fit::check`].
    pub(super) fn finish(&mut self, rows: &[u64], unlabelled: &[String]) -> Result<()> {
        fit::check(&mut Vec::from_iter(self.labels_mut()), rows, unlabelled)
    }

    /// Adds what has come up since the last call. Tracks often have the same to say.
    pub(super) fn tell(&mut self, notices: &mut Vec<Message>) {
        for notice in self.labels_mut().flat_map(|labels| labels.notices.drain(..)) {
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
    }

    pub(super) fn report_counts(&mut self, notices: &mut Vec<Message>) {
        for Track { labels, background } in &mut self.0 {
            notices.extend(labels.as_mut().and_then(Labels::take_doubts));
            notices.extend(background.take().map(|background| background.notice()));
        }
    }
}

impl Track {
    fn resolve(&mut self, batch: &mut Batch, index: usize, unlabelled: &[String]) -> Result<()> {
        if let Some(labels) = &mut self.labels {
            let marked = labels.of(batch.row(index))?;
            batch.set_label(index, if let Marked::As(class) = marked { class } else { "" });
            if marked == Marked::InDoubt {
                return Ok(());
            }
        } else if let Some(class) = class::visible(batch.row(index).label_as_written()) {
            batch.set_label(index, &class);
        }
        self.background.iter_mut().try_for_each(|background| background.check(batch.row(index)))?;
        let class = batch.row(index).label().unwrap_or("");
        if class.len() > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES;
            return Err(Error::data(format!("the class {} is longer than {limit} bytes", quoted(class))));
        }
        let means = |mark: &String| class::same(mark, class);
        if class.is_empty() || number::is_unlabelled(class) || unlabelled.iter().any(means) {
            batch.set_label(index, "");
            if let Some(background) = &mut self.background
                && background.claims(batch.row(index))?
            {
                batch.set_label(index, &background.class);
            }
        }
        Ok(())
    }
}
