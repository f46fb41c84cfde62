//! The Rust half of `experiments/marking`: the library's `query`, with a line of JSON for each question and answer.
//!
//! A range is its start and the row after its last.

use std::error::Error;
use std::io::stdin;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use starmesh::review::{self, Accuracy, Tally};
use starmesh::study::Recording;
use starmesh::{Options, Propagated, Propagator, Stretch};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// The bouts that the marks give, and the proposals.
    Label {
        file: File,
        mark_rows: usize,
        most: usize,
    },
    Slips {
        files: Vec<File>,
    },
    Checks {
        count: usize,
        seed: u64,
        rows: usize,
        mark_rows: usize,
    },
    /// Each check has its right rows, and all its rows.
    Accuracy {
        checks: Vec<(usize, usize)>,
        unmarked: Option<usize>,
    },
}

/// A file of `f32` rows, with its marks in order.
#[derive(Deserialize)]
struct File {
    path: PathBuf,
    columns: Vec<String>,
    sound_rate: Option<f64>,
    marks: Vec<(usize, usize, String)>,
}

fn main() -> Result<()> {
    for line in stdin().lines() {
        println!("{}", answer(serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

fn answer(question: Question) -> Result<Value> {
    Ok(match question {
        Question::Label { file, mark_rows, most } => {
            let found = file.label()?;
            let bouts =
                found.events().map(|bout| json!([bout.start, bout.end.map(|last| last + 1), bout.class]));
            let proposals = review::propose(&found, &[], mark_rows, most).into_iter();
            let proposals = proposals.map(|proposal| [proposal.rows.start, proposal.rows.end]);
            json!({ "bouts": Vec::from_iter(bouts), "proposals": Vec::from_iter(proposals) })
        }
        Question::Slips { files } => {
            let values = files.iter().map(File::read).collect::<Result<Vec<_>>>()?;
            let recordings = files.iter().zip(&values).map(|(file, values)| file.recording(values));
            let propagator = files.first().ok_or("expected a file")?.propagator()?;
            let slips = review::slips(&propagator, &recordings.collect::<Result<Vec<_>>>()?)?;
            slips.iter().map(|slip| json!([slip.recording, slip.rows.start])).collect()
        }
        Question::Checks { count, seed, rows, mark_rows } => {
            let checks = (0..count).map(|number| review::check(number, seed, rows, mark_rows));
            checks.map(|rows| json!([rows.start, rows.end])).collect()
        }
        Question::Accuracy { checks, unmarked } => {
            let checks: Vec<_> = checks.into_iter().map(|(right, rows)| Tally { right, rows }).collect();
            let found = unmarked.map_or_else(|| Accuracy::of(&checks), |rows| Accuracy::among(&checks, rows));
            json!(found.map(|found| [found.low, found.high]))
        }
    })
}

impl File {
    fn read(&self) -> Result<Vec<f32>> {
        Ok(std::fs::read(&self.path)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    fn propagator(&self) -> Result<Propagator> {
        let propagator = Propagator::new(&Options::new().auto_window())?.ranges(true);
        Ok(self
            .sound_rate
            .into_iter()
            .fold(propagator.column_names(self.columns.clone()), Propagator::sound_rate))
    }

    fn recording<'a>(&'a self, values: &'a [f32]) -> Result<Recording<'a>> {
        let bare = Recording::new(values, self.columns.len())?;
        let bare = self.sound_rate.into_iter().fold(bare, Recording::sound_rate);
        Ok(self.marks.iter().fold(bare, |own, (start, end, class)| own.mark(*start..*end, class)))
    }

    fn label(&self) -> Result<Propagated> {
        let (values, width) = (self.read()?, self.columns.len());
        let stretch = |rows, label| Stretch { rows, label, ..Stretch::default() };
        let (mut stretches, mut row) = (Vec::new(), 0);
        for (start, end, class) in &self.marks {
            stretches.extend([stretch(start - row, None), stretch(end - start, Some(class.as_str()))]);
            row = *end;
        }
        stretches.push(stretch(values.len() / width - row, None));
        Ok(self.propagator()?.propagate_stretches(&values, width, &stretches)?)
    }
}
