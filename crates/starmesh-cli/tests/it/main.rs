//! Tests that run the `starmesh` binary as a user would.

mod background;
mod eval;
mod keys;
mod label;
mod ledger;
mod live;
mod marks;
mod missing;
mod new_states;
mod propagate;
mod recordings;
mod round_trip;
mod sound;
mod state;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A folder to run commands in.
struct Shell(TempDir);

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Shell {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_starmesh"));
        command
            .args(words.split_whitespace())
            .current_dir(&self.0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs `starmesh` with `words` as its arguments and `input` as its standard input.
    fn run(&self, words: &str, input: &str) -> Outcome {
        self.write(".stdin", input);
        let output =
            self.command(words).stdin(File::open(self.0.path().join(".stdin")).unwrap()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

fn run(words: &str, input: &str) -> Outcome {
    Shell::new().run(words, input)
}

impl Outcome {
    #[track_caller]
    fn ends(self, status: i32, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn ok(self) -> Self {
        self.ends(0, &[])
    }

    /// A column of CSV output that has no quotes.
    fn column(&self, name: &str) -> Vec<&str> {
        let mut rows = self.stdout.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let index = rows.next().unwrap().iter().position(|&other| other == name).unwrap();
        rows.map(|row| row[index]).collect()
    }
}
