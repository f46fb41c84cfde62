//! A first reading of a stream's files, for what must be known of them before any row is handed over.

use super::{Labelling, Stream};
use crate::labels::{LabelTable, Labels, Length};
use crate::{BadRows, Batch, Checkpoint, Input, Missing, Options, Result};

/// It tells no fault of the data, which is left for the real reading to report.
pub(super) struct DryRun {
    inputs: Vec<Input>,
    options: Options,
    earlier: Option<Checkpoint>,
}

impl DryRun {
    /// Nothing if an input can be read only once.
    pub(super) fn new(inputs: &[Input], options: &Options, earlier: Option<Checkpoint>) -> Option<Self> {
        let options = Options {
            tries_labels: false,
            refuses_repeats: false,
            missing: Missing::Mask,
            bad_rows: BadRows::Skip,
            ..options.clone()
        };
        Some(Self { inputs: inputs.iter().map(Input::twin).collect::<Option<_>>()?, options, earlier })
    }

    fn twins(&self) -> Vec<Input> {
        self.inputs.iter().filter_map(Input::twin).collect()
    }

    /// How long the data is, if it has times.
    pub(super) fn length(&self) -> Option<Length> {
        let options = Options { labels: None, reviewed: None, ..self.options.clone() };
        let (mut stream, mut parser) =
            Stream::open(self.twins(), &options, self.earlier.clone(), Labelling::Read(None)).ok()?;
        let (mut batch, mut rows, mut span) = (Batch::default(), 0, None);
        while stream.read(&mut parser, &mut batch).ok()? {
            rows += batch.len() as u64;
            for time in batch.rows().filter_map(|row| row.seconds()) {
                span.get_or_insert([time; 2])[1] = time;
            }
        }
        let [first, last] = span?;
        Some(Length { rows, seconds: last - first + stream.rate()?.recip() })
    }

    /// Fails as the stream would at its end if most marks match no row. It reads on only while they might not.
    pub(super) fn check(&self, table: LabelTable) -> Result<()> {
        let opened =
            Stream::open(self.twins(), &self.options, self.earlier.clone(), Labelling::Read(Some(table)));
        let Ok((mut stream, mut parser)) = opened else { return Ok(()) };
        let (mut batch, mut rows, mut due) = (Batch::default(), 0, 0);
        loop {
            // Asking costs a pass over the marks.
            if rows >= due {
                if stream.marking.labels().all(Labels::are_settled) {
                    return Ok(());
                }
                due = rows + rows / 8;
            }
            match stream.read(&mut parser, &mut batch) {
                Ok(true) => rows += batch.len(),
                Err(misfit) if stream.has_all_rows => return Err(misfit),
                Ok(false) | Err(_) => return Ok(()),
            }
        }
    }
}
