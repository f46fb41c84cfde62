//! Plays a recording to a contender.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Contender;
use super::protocol::{Draw, Showing};
use crate::{Answer, Config, Fleet, Model, Propagator, Result};

/// The most values in one call to the model.
const BATCH_VALUES: usize = 1 << 17;

/// What a contender said, and what that took, summed over the passes.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) predictions: Vec<Option<usize>>,
    /// Empty for a contender that has no confidence.
    pub(super) confidences: Vec<f32>,
    pub(super) labels: usize,
    pub(super) rows: usize,
    pub(super) time: Duration,
    pub(super) state_bytes: Option<usize>,
}

impl Outcome {
    fn note(&mut self, draw: &Draw<'_>, left_out: Option<usize>, row: usize, answer: &Answer<'_>) {
        if left_out.is_none_or(|key| key == draw.recording.entries[row].key) {
            self.predictions[row] = answer.prediction().and_then(|name| draw.recording.classes.find(name));
            self.confidences.resize(self.predictions.len(), 0.0);
            self.confidences[row] = answer.confidence() as f32;
        }
    }

    fn timed<T>(&mut self, action: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = action();
        self.time += start.elapsed();
        result
    }
}

pub(super) fn play(contender: &Contender, draw: &Draw<'_>) -> Result<Outcome> {
    let shown = |row: usize| draw.truth[row].filter(|_| draw.scored(row).is_none());
    let mut outcome =
        Outcome { predictions: (0..draw.truth.len()).map(shown).collect(), ..Outcome::default() };
    for left_out in draw.passes() {
        match contender {
            Contender::Stream(config) => stream(config, contender.window(), draw, left_out, &mut outcome)?,
            Contender::Whole(propagator) => whole(propagator, draw, left_out, &mut outcome)?,
            Contender::Majority => majority(draw, &mut outcome),
        }
    }
    Ok(outcome)
}

fn majority(draw: &Draw<'_>, outcome: &mut Outcome) {
    let mut counts = vec![0_usize; draw.recording.classes().len()];
    (0..draw.truth.len()).filter_map(|row| draw.scored(row)).for_each(|class| counts[class] += 1);
    outcome.predictions.fill((0..counts.len()).rev().max_by_key(|&class| counts[class]));
}

fn whole(
    propagator: &Propagator,
    draw: &Draw<'_>,
    left_out: Option<usize>,
    outcome: &mut Outcome,
) -> Result<()> {
    let recording = draw.recording;
    let is_shown = |row| draw.showing(row, left_out) != Showing::Hidden;
    let labels: Vec<_> = (0..recording.len()).map(|row| draw.label(row).filter(|_| is_shown(row))).collect();
    let mut places = vec![(0, 0); recording.len()];
    let pieces = recording
        .series
        .iter()
        .flat_map(|rows| rows.chunk_by(|_, &row| !recording.entries[row].follows_break));
    for (piece, rows) in pieces.enumerate() {
        let group = if draw.protocol.share_labels { 0 } else { recording.entries[rows[0]].key };
        rows.iter().for_each(|&row| places[row] = (group, piece));
    }
    let is_auto = propagator.window_is_auto();
    let mut propagator =
        propagator.clone().ranges(draw.protocol.ranges).column_names(recording.medium.names.to_vec());
    if let Some(rate) = recording.medium.sound {
        propagator = propagator.sound_rate(rate);
    }
    if let Some(class) = draw.protocol.background.as_ref().filter(|_| is_auto) {
        propagator = propagator.background(class);
    }
    let values = recording.values(is_auto);
    let done = outcome.timed(|| propagator.propagate_apart(&values, recording.width, &labels, &places))?;
    done.answers.iter().enumerate().for_each(|(row, answer)| outcome.note(draw, left_out, row, &answer));
    outcome.labels += labels.iter().flatten().count();
    outcome.rows += recording.len();
    Ok(())
}

/// One row on its way to a model.
#[derive(Clone, Copy)]
struct Step {
    row: usize,
    follows_break: bool,
    showing: Showing,
    /// Whether it only brings a label in front, and its answer does not count.
    is_prelude: bool,
}

/// The labels in front with their windows, then the recording, with the key that is left out last.
fn script(draw: &Draw<'_>, window: Option<usize>, left_out: Option<usize>) -> Vec<Step> {
    let recording = draw.recording;
    let mut steps = Vec::new();
    for labelled in (0..recording.len()).filter(|&row| draw.showing(row, left_out) == Showing::InFront) {
        steps.extend(recording.window(labelled, window.unwrap_or(1)).iter().enumerate().map(|(n, &row)| {
            Step {
                row,
                follows_break: n == 0 && (window.is_some() || draw.protocol.ranges),
                showing: if row == labelled { Showing::WithRow } else { Showing::Hidden },
                is_prelude: true,
            }
        }));
    }
    let mut rows: Vec<usize> = (0..recording.len()).collect();
    rows.sort_by_key(|&row| left_out == Some(recording.entries[row].key));
    let mut has_begun = vec![false; recording.keys.len()];
    for row in rows {
        let (entry, showing) = (recording.entries[row], draw.showing(row, left_out));
        // A signal needs all its rows. Any other row that was moved to the front does not come again.
        if showing != Showing::InFront || window.is_some() {
            let is_first = !std::mem::replace(&mut has_begun[entry.key], true);
            steps.push(Step {
                row,
                follows_break: entry.follows_break || is_first,
                showing,
                is_prelude: false,
            });
        }
    }
    steps
}

/// A model that has been told all that `label` would tell it.
fn new_model(config: Config, draw: &Draw<'_>) -> Result<Model> {
    let (mut model, medium) = (Model::new(config), &draw.recording.medium);
    if !medium.names.is_empty() {
        model.set_column_names(medium.names.to_vec())?;
    }
    medium.sound.map_or(Ok(()), |rate| model.set_sound_rate(rate))?;
    let background = draw.protocol.background.as_ref().filter(|_| model.config().window_is_auto());
    background.map_or(Ok(()), |class| model.set_background(class))?;
    Ok(model)
}

fn stream(
    config: &Config,
    window: Option<usize>,
    draw: &Draw<'_>,
    left_out: Option<usize>,
    outcome: &mut Outcome,
) -> Result<()> {
    let (recording, protocol) = (draw.recording, draw.protocol);
    let key_of = |row: usize| recording.keys[recording.entries[row].key].as_str();
    let asks = config.ask().is_some();
    let (mut options, mut longest) = (config.options().clone(), (BATCH_VALUES / recording.width).max(1));
    if asks || protocol.delay > 0 {
        // A batch must end before any label that it gives rise to is due.
        longest = longest.min(protocol.delay.saturating_add(1));
        options = options.recent(protocol.delay.min(recording.len()) + 2);
    }
    let (start, all) = (new_model(options.build()?, draw)?, recording.values(config.window_is_auto()));
    let mut fleet = if protocol.share_labels { Fleet::sharing_labels(&start) } else { Fleet::new(&start) };
    let observe = if protocol.ranges { Fleet::observe_ranges } else { Fleet::observe_many };

    let steps = script(draw, window, left_out);
    // For each label to come: the step that it precedes, its row, and that row's number in its model.
    let mut due: VecDeque<(usize, usize, u64)> = VecDeque::new();
    let (mut at, mut values) = (0, Vec::new());
    while at < steps.len() {
        while let Some(&(_, row, number)) = due.front().filter(|late| late.0 <= at) {
            due.pop_front();
            if let Some(label) = draw.label(row) {
                outcome.timed(|| fleet.teach(key_of(row), number, label))?;
                outcome.labels += 1;
            }
        }
        if steps[at].follows_break {
            outcome.timed(|| fleet.interrupt(key_of(steps[at].row)));
        }
        let end = due.front().map_or(usize::MAX, |late| late.0).min(at + longest).min(steps.len());
        let batch = &steps[at..(at + 1..end).find(|&next| steps[next].follows_break).unwrap_or(end)];
        let keys: Vec<_> = batch.iter().map(|step| key_of(step.row)).collect();
        let labels: Vec<_> = batch
            .iter()
            .map(|step| draw.label(step.row).filter(|_| step.showing == Showing::WithRow))
            .collect();
        values.clear();
        batch
            .iter()
            .for_each(|step| values.extend_from_slice(&all[step.row * recording.width..][..recording.width]));
        let answers = outcome.timed(|| observe(&mut fleet, &keys, &values, recording.width, &labels))?;
        outcome.labels += labels.iter().flatten().count();
        for (step, answer) in batch.iter().zip(answers.iter()) {
            at += 1;
            if !step.is_prelude {
                outcome.note(draw, left_out, step.row, &answer);
                if step.showing == Showing::Late || answer.ask() {
                    due.push_back((at.saturating_add(protocol.delay), step.row, answer.row()));
                }
            }
        }
    }
    outcome.rows += steps.len();
    outcome.state_bytes = outcome.state_bytes.max(Some(fleet.to_bytes().len()));
    Ok(())
}
