//! Labels the files of a study in all its tracks, on many threads.

use std::io::{self, Write};

use starmesh_io::{AnswerWriter, StudyFile};

use super::queue::in_order;
use super::{Gathered, Labelled, Labeller, Plan};
use crate::error::Misfit;
use crate::{Origin, Result, Track};

/// Digests are small, so each thread may have made this many while a long file holds up their turn.
const DIGESTS_AHEAD: usize = 32;

/// One for each track, and at least one.
pub struct Labellers(Vec<Labeller>);

/// What is wanted of each file, beside its digests.
#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    /// Its rows and their answers.
    pub rows: bool,
    /// Its key, on its rows and events.
    pub keys: bool,
}

impl Labellers {
    /// Learns each of the `tracks` from the marked files, or without any, the only one.
    pub fn learn(files: &[StudyFile], tracks: &[String], plan: &Plan) -> Result<Self> {
        let learn = |track: Option<&String>| {
            let gathered = Gathered::new(&Vec::from_iter(files), &plan.of_track(track))?;
            Ok(Labeller::new(gathered)?.named(track.cloned()))
        };
        tracks
            .iter()
            .map(Some)
            .chain(tracks.is_empty().then_some(None))
            .map(learn)
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Learns the one track that was `gathered`.
    pub fn of(gathered: Gathered) -> Result<Self> {
        Ok(Self(vec![Labeller::new(gathered)?]))
    }

    /// That of each track.
    pub fn all(&self) -> &[Labeller] {
        &self.0
    }

    /// For what takes a single track, as a state does.
    pub fn only(&self) -> Result<&Labeller> {
        if let [only] = &self.0[..] { Ok(only) } else { Err(Misfit::SeveralTracks.into()) }
    }

    /// What the results of each have.
    pub fn tracks(&self) -> Vec<Track> {
        self.0.iter().map(|labeller| labeller.track().clone()).collect()
    }

    /// Whether some track has marks in the file with this key.
    pub fn has_learned_from(&self, key: &str) -> bool {
        self.0.iter().any(|labeller| labeller.gathered().marked.iter().any(|own| own == key))
    }

    /// What the start of the first file that can be opened shows. All results are laid out as for that.
    pub fn first_origin(&self, files: &[StudyFile], plan: &Plan) -> Result<Origin> {
        self.0[0].first_origin(files, plan)
    }

    /// Lets each file use this many threads. It changes no answer.
    pub fn set_threads(&mut self, threads: usize) {
        self.0.iter_mut().for_each(|labeller| labeller.set_threads(threads));
    }

    /// Gives `each` the results of every file in each track, in order, or the reason why there are none.
    pub fn label_all<E>(
        &self,
        files: &[StudyFile],
        plan: &Plan,
        Wanted { rows, keys }: Wanted,
        each: impl FnMut(&StudyFile, Result<Vec<Labelled>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let plans =
            Vec::from_iter(self.0.iter().map(|labeller| plan.of_track(labeller.track().name.as_ref())));
        let label = |file: &StudyFile| {
            let of_track = |(number, (labeller, plan)): (usize, (&Labeller, _))| {
                let mut labelled = labeller.label_file(file, plan, keys)?;
                labelled.rows.take_if(|_| !rows);
                // The rows are the same in every track.
                labelled
                    .rows
                    .iter_mut()
                    .filter(|_| number > 0)
                    .for_each(|(table, _)| *table = Default::default());
                Ok(labelled)
            };
            self.0.iter().zip(&plans).enumerate().map(of_track).collect()
        };
        let ahead = if rows { plan.threads.saturating_sub(1) } else { DIGESTS_AHEAD * plan.threads };
        in_order(files, [plan.threads, ahead], label, each)
    }
}

impl Labelled {
    /// Writes a record for each row of a file from its `tracks`, with its key if it `has_key`, and its cells in these
    /// passed-through `columns`.
    pub fn write(
        tracks: &[Self],
        writer: &mut AnswerWriter<impl Write>,
        has_key: bool,
        columns: &[String],
    ) -> io::Result<()> {
        let Some(Self { rows: Some((table, _)), digest, .. }) = tracks.first() else { return Ok(()) };
        let (origin, answers) =
            (&digest.origin, tracks.iter().flat_map(|track| &track.rows).map(|(_, own)| own));
        let place = |name: &String| origin.passed.iter().position(|own| own.eq_ignore_ascii_case(name));
        let places: Vec<_> = columns.iter().map(place).collect();
        table.for_each_record(&Vec::from_iter(answers), |row, cells, verdicts| {
            let cells = places
                .iter()
                .map(|place| place.and_then(|place| cells.get(place)).map_or("", String::as_str));
            writer.write_tracks(row, has_key.then_some(&*origin.key).into_iter().chain(cells), verdicts)
        })
    }
}
