//! The Rust half of `experiments/marking`: the library's `query`, a line of JSON for each question and answer.
//!
//! Ranges are `[start, end]`, without their end, and classes are numbers.

use std::error::Error;
use std::io::stdin;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use starmesh::query::{self, Accuracy, Tally};
use starmesh::study::Recording;
use starmesh::{Options, Propagated, Propagator, Stretch};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Its start, end and class.
type Mark = (usize, usize, usize);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// Reads a file of `f32` rows, which the later questions are about.
    Open {
        path: PathBuf,
        names: Vec<String>,
        sound_rate: Option<f64>,
        background: Option<usize>,
    },
    /// The bouts that some marks give, in order, and the proposals.
    Label {
        marks: Vec<Mark>,
        mark_rows: usize,
        most: usize,
    },
    Slips {
        marks: Vec<Mark>,
    },
    Checks {
        count: usize,
        seed: u64,
        mark_rows: usize,
    },
    /// Of checks, each with its right rows and all its rows.
    Accuracy {
        checks: Vec<(usize, usize)>,
    },
}

struct Probe {
    values: Vec<f32>,
    width: usize,
    sound_rate: Option<f64>,
    propagator: Propagator,
}

fn main() -> Result<()> {
    let mut probe = Probe { values: Vec::new(), width: 1, sound_rate: None, propagator: propagator()? };
    for line in stdin().lines() {
        println!("{}", probe.answer(serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

fn propagator() -> Result<Propagator> {
    Ok(Propagator::new(&Options::new().auto_window())?.ranges(true))
}

impl Probe {
    fn answer(&mut self, question: Question) -> Result<Value> {
        Ok(match question {
            Question::Open { path, names, sound_rate, background } => {
                let bytes = std::fs::read(path)?;
                self.values = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
                (self.width, self.sound_rate) = (names.len(), sound_rate);
                let named = propagator()?.column_names(names);
                let heard = sound_rate.into_iter().fold(named, Propagator::sound_rate);
                self.propagator =
                    background.iter().fold(heard, |own, class| own.background(&class.to_string()));
                Value::Null
            }
            Question::Label { marks, mark_rows, most } => {
                let found = self.label(&marks)?;
                let bouts = found
                    .events()
                    .map(|event| json!([event.start, event.end.map(|last| last + 1), event.class]));
                let proposals = query::propose(&found, mark_rows, most).into_iter();
                let proposals = proposals.map(|proposal| [proposal.rows.start, proposal.rows.end]);
                json!({ "bouts": Vec::from_iter(bouts), "proposals": Vec::from_iter(proposals) })
            }
            Question::Slips { marks } => {
                let names: Vec<_> = marks.iter().map(|mark| mark.2.to_string()).collect();
                let bare = Recording::new(&self.values, self.width)?;
                let bare = self.sound_rate.into_iter().fold(bare, Recording::sound_rate);
                let marked =
                    marks.iter().zip(&names).fold(bare, |own, (mark, name)| own.mark(mark.0..mark.1, name));
                let slips = query::slips(&self.propagator, &[marked])?;
                slips.iter().map(|slip| json!([slip.rows.start, slip.rows.end, slip.likelier])).collect()
            }
            Question::Checks { count, seed, mark_rows } => {
                let checks = (0..count).map(|number| query::check(number, seed, self.rows(), mark_rows));
                checks.map(|rows| json!([rows.start, rows.end])).collect()
            }
            Question::Accuracy { checks } => {
                let tallies: Vec<_> = checks.into_iter().map(|(right, rows)| Tally { right, rows }).collect();
                json!(Accuracy::of(&tallies).map(|found| [found.low, found.share, found.high]))
            }
        })
    }

    fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    /// The marks are in order.
    fn label(&self, marks: &[Mark]) -> Result<Propagated> {
        let names: Vec<_> = marks.iter().map(|mark| mark.2.to_string()).collect();
        let stretch = |rows, label| Stretch { rows, label, ..Stretch::default() };
        let (mut stretches, mut row) = (Vec::new(), 0);
        for (&(start, end, _), name) in marks.iter().zip(&names) {
            stretches.extend([stretch(start - row, None), stretch(end - start, Some(name.as_str()))]);
            row = end;
        }
        stretches.push(stretch(self.rows() - row, None));
        Ok(self.propagator.propagate_stretches(&self.values, self.width, &stretches)?)
    }
}
