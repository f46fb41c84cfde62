//! A stream in memory: what can be asked of it, and what that leaves for its journal.

mod alarms;
mod arrivals;
mod footprint;
mod former;
mod history;
mod input;
mod intake;
mod ledger;
mod new_states;
mod questions;
mod rate;
mod receipts;
mod reply;
mod sketches;
mod state;
mod summary;
mod trace;
mod watch;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use footprint::Footprint;
use history::History;
pub(crate) use input::InputOptions;
use intake::Table;
pub(crate) use intake::{Body, without_bom};
pub(crate) use receipts::Ticket;
pub(crate) use reply::Reply;
use serde_json::{Value, json};
pub(crate) use sketches::Sketcher;
use starmesh::Model;
use starmesh_driver::{Answered, Settings};
use state::State;
pub(crate) use summary::Summary;
use watch::Rewrite;

use crate::refusal::{Refusal, Result};
use crate::store::Journal;
use crate::store::records::{Entry, Moment, Receipt};

/// A new base is written once replaying the journal would take this long, however small it is.
const LONGEST_REPLAY: Duration = Duration::from_secs(2);

pub(crate) struct Stream {
    state: State,
    journal: Journal,
    history: History,
    /// The changes that the next commit makes durable, unless the whole state was replaced.
    pending: Vec<Entry>,
    is_replaced: bool,
    /// What the history must follow once that commit is made, and not if it fails.
    rewrites: Vec<Rewrite>,
    is_followed: bool,
    /// When the calls under way began.
    now: Moment,
    progress: Progress,
    /// The time spent learning since the base.
    replay_time: Duration,
    footprint: Footprint,
}

/// What one commit added.
#[derive(Default)]
pub(crate) struct Progress {
    pub rows: u64,
    pub labels: u64,
    pub has_changes: bool,
    /// Server-sent events.
    pub news: Vec<u8>,
}

impl Stream {
    /// Writes a new stream's journal.
    pub(crate) fn create(path: PathBuf, name: String, model: Model, input: InputOptions) -> Result {
        Self::remove_derived(&path);
        Journal::create(path, name, &State::new(model, input)?.to_base()?)?;
        Ok(())
    }

    /// Removes the files that lie beside a journal.
    pub(crate) fn remove_derived(journal: &Path) {
        History::remove(journal);
        Summary::remove(journal);
        sketches::remove(journal);
    }

    /// Refuses a body that would give a new stream of `model` no row to learn.
    pub(crate) fn check_start(model: Model, body: &Body) -> Result {
        match read(&State::new(model, InputOptions::default())?, body)?
            .rows()
            .any(|row| row.features().is_some())
        {
            true => Ok(()),
            false => Err(Refusal::invalid("there is no row of numbers here, so no stream was made")),
        }
    }

    pub(crate) fn load(path: &Path) -> io::Result<Self> {
        let start = Instant::now();
        let (journal, base, entries) = Journal::open(path)?;
        let state = State::restore(base, entries)?;
        Ok(Self {
            history: watch::history_of(&state, path),
            state,
            journal,
            pending: Vec::new(),
            is_replaced: false,
            rewrites: Vec::new(),
            is_followed: false,
            now: Moment::default(),
            progress: Progress::default(),
            replay_time: start.elapsed(),
            footprint: Footprint::default(),
        })
    }

    /// Starts a run of calls that ends in [`Self::commit`]. News is written only if someone follows.
    pub(crate) fn begin(&mut self, is_followed: bool, now: Moment) {
        (self.is_followed, self.now) = (is_followed, now);
    }

    /// After an error the stream is ahead of its journal, and must be dropped.
    pub(crate) fn commit(&mut self) -> io::Result<Progress> {
        let pending = std::mem::take(&mut self.pending);
        self.progress.has_changes = self.is_replaced || !pending.is_empty();
        if std::mem::take(&mut self.is_replaced) {
            self.journal.rebase(&self.state.to_base()?)?;
        } else if !pending.is_empty() {
            self.journal.commit(&pending)?;
        }
        self.rewrite_history();
        self.save_sketches(self.progress.rows);
        Ok(std::mem::take(&mut self.progress))
    }

    pub(crate) fn journal_bytes(&self) -> u64 {
        self.journal.bytes()
    }

    pub(crate) fn is_due_to_compact(&self) -> bool {
        self.journal.is_overgrown() || self.replay_time > LONGEST_REPLAY
    }

    /// Folds the journal's commits into its base. An error loses nothing.
    pub(crate) fn compact(&mut self) -> io::Result<()> {
        self.replay_time = Duration::ZERO;
        if self.journal.has_commits() { self.journal.rebase(&self.state.to_base()?) } else { Ok(()) }
    }

    pub(crate) fn observe(&mut self, body: &Body, ticket: &Ticket) -> Result<Reply> {
        let digest = body.digest();
        if let Some(json) = self.state.receipts.find(ticket, digest)? {
            return Ok(Reply { json: json.into(), events: Vec::new() });
        }
        let mut table = read(&self.state, body)?;
        self.settle(&table)?;
        let mut answered = Answered::default();
        if table.rows().next().is_some() {
            let mut rows = table.to_record();
            if !self.state.model().column_names().is_empty() {
                rows.names.clear();
            }
            let (times, earlier, now) = (table.times(), self.state.model().warnings(), self.now);
            answered = self.timed(|state| state.observe(&rows, &times, Some(now)))?;
            table.add_warnings(&earlier, &self.state.model().warnings());
            self.remember(&table, &answered);
            self.progress.rows += table.rows().count() as u64;
            self.progress.labels += rows.labels.len() as u64;
            self.record(Entry::ArrivedRows(rows, times, now));
        }
        let news = self.is_followed.then_some(&mut self.progress.news);
        let reply = reply::write(self.state.model(), &table, &answered, news);
        self.give_receipt(ticket, digest, &reply.json);
        Ok(reply)
    }

    pub(crate) fn predict(&self, body: &Body) -> Result<Vec<u8>> {
        let table = read(&self.state, body)?;
        let answered = self.state.predict(&table.to_record())?;
        Ok(reply::write(self.state.model(), &table, &answered, None).json)
    }

    /// Starts again from `model`, with the same input options.
    pub(crate) fn replace(&mut self, model: Model) -> Result {
        let fresh = State::new(model, self.state.input.clone())?;
        self.state.monitoring.arrivals = std::mem::replace(&mut self.state, fresh).monitoring.arrivals;
        self.rewrites.push(Rewrite::Restart);
        (self.is_replaced, self.footprint) = (true, Footprint::default());
        Ok(())
    }

    pub(crate) fn confirm(&self, input: &InputOptions) -> Result {
        match *input == self.state.input {
            true => Ok(()),
            false => Err(Refusal::conflict("the stream exists with another input")),
        }
    }

    pub(crate) fn snapshot(&self) -> Vec<u8> {
        self.state.model().to_bytes()
    }

    pub(crate) fn memory_used(&mut self) -> usize {
        self.footprint.of(&self.state)
    }

    /// The bytes that were cut off its journal, and are kept beside it.
    pub(crate) fn cut_bytes(&self) -> u64 {
        self.journal.cuts().iter().map(|cut| cut.bytes).sum()
    }

    /// The options in force. A time stays one until it has been turned into rows.
    fn config(&self) -> Value {
        let (models, mut config) = (&self.state.models, json!(self.state.model().config()));
        if models.awaits_rate() {
            let given = models.settings().entries().into_iter();
            let times =
                given.filter(|(name, text)| Settings::LENGTHS.contains(name) && text.parse::<u64>().is_err());
            times.for_each(|(name, text)| config[name] = text.into());
        }
        config
    }

    pub(crate) fn describe(&self) -> Value {
        let (model, State { input, receipts, trace, .. }) = (self.state.model(), &self.state);
        let agreed = trace.agreements().iter().filter(|&&agreed| agreed).count();
        json!({
            "config": self.config(),
            "input": input,
            "choice": self.state.models.chosen(""),
            "features": model.column_names(),
            "width": model.width(),
            "classes": model.classes(),
            "rows": model.rows(),
            "labelled_rows": model.labelled_rows(),
            "oldest_kept": model.oldest_kept(),
            "agreement": { "agreed": agreed, "of": trace.agreements().len() },
            "journal_cuts": self.journal.cuts(),
            "sequences": receipts.latest(),
            "warnings": model.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        })
    }

    fn record(&mut self, entry: Entry) {
        self.state.note(&entry);
        self.pending.push(entry);
    }

    fn timed<T>(&mut self, change: impl FnOnce(&mut State) -> T) -> T {
        let start = Instant::now();
        let outcome = change(&mut self.state);
        self.replay_time += start.elapsed();
        outcome
    }

    fn give_receipt(&mut self, Ticket { sequence, client }: &Ticket, digest: u32, reply: &[u8]) {
        if let Some(sequence) = *sequence {
            let receipt = Receipt { client: client.clone(), sequence, digest, reply: reply.to_vec().into() };
            self.state.receipts.keep(receipt.clone());
            self.pending.push(Entry::Receipt(receipt));
        }
    }
}

fn read(state: &State, body: &Body) -> Result<Table> {
    let table = body.read(&state.input, state.checkpoint()?, state.model().config())?;
    state.check_width(table.width)?;
    reply::check_size(state.model(), &table)?;
    Ok(table)
}
