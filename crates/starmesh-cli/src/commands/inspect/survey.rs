//! What one reading of an input shows: its length, and the rows that its marks came to.

use std::collections::{BTreeSet, HashMap};

use starmesh_io::{Batch, Row, Source};

/// A row's number, and its time as the input writes it.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub row: u64,
    pub time: Option<String>,
    pub seconds: Option<f64>,
}

/// Rows of one key that follow each other and have one class.
pub(super) struct Run {
    pub key: String,
    pub class: String,
    pub ends: [Place; 2],
    pub rows: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    pub rows: u64,
    /// The first row and the last.
    pub ends: Option<[Place; 2]>,
    pub keys: BTreeSet<String>,
    /// The runs of each track.
    pub tracks: Vec<Vec<Run>>,
    /// For each track, the run that each key's last row is in.
    open: Vec<HashMap<String, usize>>,
}

fn place(row: Row) -> Place {
    Place { row: row.number(), time: row.time().map(str::to_owned), seconds: row.seconds() }
}

impl Survey {
    /// Reads to the end, or to the first fault.
    pub(super) fn of(source: &mut Source) -> (Self, Result<(), starmesh_io::Error>) {
        let (mut survey, mut batch) = (Self::default(), Batch::default());
        let tracks = source.stream().tracks().len().max(1);
        survey.tracks.resize_with(tracks, Vec::new);
        survey.open.resize_with(tracks, HashMap::new);
        loop {
            match source.read(&mut batch) {
                Ok(true) => survey.add(&mut batch),
                outcome => return (survey, outcome.map(drop)),
            }
        }
    }

    fn add(&mut self, batch: &mut Batch) {
        self.rows += batch.len() as u64;
        let row_at = |batch: &Batch, index: usize| {
            batch.part(index..index + 1).0.next().map(place).unwrap_or_default()
        };
        self.ends.get_or_insert_with(|| [0, 0].map(|first| row_at(batch, first)))[1] =
            row_at(batch, batch.len() - 1);
        self.keys.extend(batch.stretches().filter_map(|(first, _)| first.key().map(str::to_owned)));
        for (track, (runs, open)) in self.tracks.iter_mut().zip(&mut self.open).enumerate() {
            batch.turn_to(track);
            let mut next = 0;
            for (first, rows) in batch.stretches() {
                next += rows;
                let key = first.key().unwrap_or_default();
                let Some(class) = first.label() else {
                    open.remove(key);
                    continue;
                };
                if open.get(key).is_none_or(|&run| runs[run].class != class) {
                    open.insert(key.into(), runs.len());
                    let ends = [place(first), Place::default()];
                    runs.push(Run { key: key.into(), class: class.into(), ends, rows: 0 });
                }
                let run = &mut runs[open[key]];
                (run.ends[1], run.rows) = (row_at(batch, next - 1), run.rows + rows as u64);
            }
        }
    }
}
