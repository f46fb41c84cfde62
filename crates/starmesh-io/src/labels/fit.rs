//! Whether the marks have fitted the data, once all its rows are known.

use super::Labels;
use super::placed::Placed;
use super::selection::By;
use crate::message::{Message, Position, counted, message};
use crate::{Error, Result};

/// Fails if most marks of all `tracks` have matched no row. Those of a class in `unlabelled` do not count. A list must
/// have one of the numbers of `rows`.
pub(crate) fn check(tracks: &mut [&mut Labels], rows: &[u64], unlabelled: &[String]) -> Result<()> {
    tracks.iter_mut().for_each(|track| track.put_away());
    let strays = Vec::from_iter(tracks.iter().flat_map(|track| track.strays(unlabelled)));
    let counts = |class: &&str| !unlabelled.iter().any(|own| own == class);
    let all = tracks.iter().flat_map(|track| track.classes()).filter(counts).count();
    let cause = tracks.iter_mut().find_map(|track| track.why_unused.take());
    let clipped = Vec::from_iter(tracks.iter().flat_map(|track| track.clipped.iter().copied()));
    let Some(labels) = tracks.first_mut() else { return Ok(()) };
    labels.check_length(rows)?;
    if let Some(&first) = clipped.iter().min() {
        let count = counted(clipped.len() as u64, "such mark");
        labels.tell(
            message!("this mark runs past an end of the data, and was clipped ({} in all)", count),
            first,
        );
    }
    let Some(&first) = strays.iter().min() else { return Ok(()) };
    let are_images = labels.rows_are_images && matches!(labels.selection.by, By::Name(_));
    let count = message!(" ({} of {})", strays.len(), counted(all as u64, "label"));
    // Images come and go in a folder, and a log of states may be far longer than the data.
    let may_be_more = are_images || labels.table.ends.as_ref().is_some_and(|ends| ends.excludes_end);
    if if may_be_more { strays.len() < all } else { 2 * strays.len() <= all } {
        let what = if are_images { "is not used, since its image is not there" } else { "matches no row" };
        labels.tell(message!("this label {}", what).and(count), first);
        return Ok(());
    }
    let cause = cause.map(|cause| message!(": ").and(cause)).unwrap_or_default();
    let fault = Error::data("this label matches no row").adding(count).adding(cause).adding(labels.hint());
    Err(fault.in_file(&labels.table.file).at(first))
}

impl Labels {
    /// Whether half of the marks have had a row, so that the others cannot fail the [`check`].
    pub(crate) fn are_settled(&self) -> bool {
        let unused = self.unused.len()
            + self.waiting_rows().count()
            + self.placed.iter().flat_map(Placed::unused).count();
        2 * unused <= self.rows.len()
    }

    /// The marks of the files that have not started, as one without rows never does.
    fn waiting_rows(&self) -> impl Iterator<Item = usize> {
        self.waiting.iter().flat_map(|waiting| waiting.owners.values().flatten().copied())
    }

    fn strays(&self, unlabelled: &[String]) -> impl Iterator<Item = Position> {
        let waiting = self.waiting_rows().map(|row| &self.table.rows[row]);
        let waiting = waiting.map(|(position, cells)| (&cells[self.table.class], *position));
        let all = self.unused.iter().map(|(class, position)| (class, *position)).chain(waiting);
        all.filter(|(class, _)| !unlabelled.contains(class)).map(|(_, position)| position)
    }

    fn check_length(&self, rows: &[u64]) -> Result<()> {
        let table = &self.table;
        match table.listed.or(table.is_list().then_some(table.rows.len())) {
            Some(lines) if !rows.contains(&(lines as u64)) => Err(Error::data(message!(
                "it lists {} for {}, so the answers are not to be trusted; write ? for a row without a class, add a \
                 column `row` or `frame`, or if each label is for an epoch, give its length with --epoch",
                counted(lines as u64, "label"),
                counted(rows[0], "row")
            ))
            .in_file(&table.file)),
            _ => Ok(()),
        }
    }

    fn hint(&self) -> &'static str {
        match self.selection.by {
            By::Row if self.waiting.is_some() => "; rows count from 0 in each file",
            By::Row => "; rows count from 0, as in the output",
            By::Time if self.rows_are_thinned => "; they may lie between the frames that --fps keeps",
            _ => "",
        }
    }

    fn tell(&mut self, words: Message, position: Position) {
        self.notices.push(words.in_file(&self.table.file).at(position));
    }
}
