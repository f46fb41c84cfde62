//! An evaluation's figures, as tables and as JSON.

use indicatif::{DecimalBytes, HumanCount};
use serde_json::{Value, json};
use starmesh::eval::{ConfidenceBand, Figure, Placement, Protocol, Recording, Score};
use starmesh_driver::html::in_natural_order;
use starmesh_io::SortFew;

use crate::columns::aligned;

/// A table lists at most this many classes or keys. JSON has them all.
const MOST_LINES: usize = 50;

pub(super) struct Findings {
    pub(super) recording: Recording,
    pub(super) protocol: Protocol,
    pub(super) scores: Vec<(String, Score)>,
}

/// Cells of text, of which the first line is the header.
pub(super) struct Table {
    pub(super) title: &'static str,
    /// How many of its first columns have names.
    pub(super) names: usize,
    pub(super) lines: Vec<Vec<String>>,
}

impl Findings {
    /// What was run, in a sentence or two.
    pub(super) fn summary(&self) -> String {
        let (recording, protocol) = (&self.recording, &self.protocol);
        let place = match protocol.placement {
            Placement::Anywhere => "at random rows",
            Placement::Earliest => "at their first rows",
            _ => "drawn at random and shown first",
        };
        let shown = [
            (protocol.per_class > 0).then(|| format!("{} a class, {place}", protocol.per_class)),
            (protocol.share > 0.0).then(|| format!("{}% at random", (protocol.share * 1e8).round() / 1e6)),
            (protocol.first > 0).then(|| format!("the first {} rows", HumanCount(protocol.first as u64))),
            (protocol.delay > 0).then(|| format!("{} rows late", protocol.delay)),
            protocol.ranges.then(|| "as ranges".into()),
            protocol.share_labels.then(|| "shared by the keys".into()),
            protocol.leave_out.then(|| "each key left out in turn".into()),
        ];
        let shown = shown.into_iter().flatten().reduce(|all, next| format!("{all}; {next}"));
        let keys = Some(recording.keys().len()).filter(|&keys| keys > 1).map(|keys| format!(", {keys} keys"));
        let seeds = self.scores.first().map(|(_, score)| score.seeds).filter(|&seeds| seeds > 1);
        format!(
            "{} rows, {} classes{}. Labels: {}.{}",
            HumanCount(recording.len() as u64),
            recording.classes().len(),
            keys.unwrap_or_default(),
            shown.unwrap_or("none".into()),
            seeds.map(|seeds| format!(" Mean ± deviation of {seeds} seeds.")).unwrap_or_default()
        )
    }

    /// The main table, then those that apply of events, reliability, classes and keys.
    pub(super) fn tables(&self) -> Vec<Table> {
        let header = ["method", "accuracy", "balanced", "labels", "time a row", "state"];
        let mut tables = vec![self.by_method("Accuracy, in %", &header, |score| {
            let figure = |Figure { mean, deviation, .. }| match score.seeds {
                1 => percent(Some(mean)),
                _ => format!("{} ± {}", percent(Some(mean)), percent(Some(deviation))),
            };
            vec![
                figure(score.accuracy),
                figure(score.balanced_accuracy),
                count(score.labels),
                or_dash(score.seconds_a_row.map(|seconds| format!("{:.2} µs", seconds * 1e6))),
                or_dash(score.state_bytes.map(|bytes| DecimalBytes(bytes as u64).to_string())),
            ]
        })];
        if self.protocol.background.is_some() {
            let header = ["method", "caught", "events raised", "false alarms", "delay in rows"];
            tables.push(self.by_method("Events", &header, |Score { events, .. }| {
                let caught = format!("{} of {}", count(events.caught), count(events.actual));
                vec![
                    caught,
                    count(events.raised),
                    count(events.false_alarms),
                    or_dash(events.delay.map(count)),
                ]
            }));
        }
        tables.push(self.reliability());
        let classes = self.recording.classes().iter().map(String::as_str);
        tables.push(self.across_methods(
            "Sensitivity / specificity, in %",
            "class",
            classes,
            |score, class| {
                let class = &score.classes[class];
                Some(format!("{} / {:>5}", percent(Some(class.sensitivity?)), percent(class.specificity)))
            },
        ));
        if self.recording.keys().len() > 1 {
            tables.push(self.across_methods(
                "Balanced accuracy, in %",
                "key",
                self.recording.keys(),
                |score, key| score.keys[key].map(|share| percent(Some(share))),
            ));
        }
        tables
    }

    /// A line for each band of confidence. The majority has no confidence, and is left out.
    fn reliability(&self) -> Table {
        let scores = &self.scores[..self.scores.len() - 1];
        let mut bands: Vec<_> = scores.iter().flat_map(|(_, score)| &score.reliability).collect();
        bands.sort_few_by(|a, b| b.from.total_cmp(&a.from));
        bands.dedup_by_key(|band| band.from);
        let line = |band: &ConfidenceBand| {
            let cell =
                |(_, score): &(String, Score)| {
                    let own = score.reliability.iter().find(|own| own.from == band.from);
                    or_dash(own.map(|own| {
                        format!("{} / {:>5}", percent(Some(own.accuracy)), percent(Some(own.share)))
                    }))
                };
            [format!("{} to {}", band.from, band.to)].into_iter().chain(scores.iter().map(cell)).collect()
        };
        let header = ["confidence".to_owned()].into_iter().chain(scores.iter().map(|(name, _)| name.clone()));
        let lines = [header.collect()].into_iter().chain(bands.into_iter().map(line)).collect();
        Table { title: "Reliability: right / share of the answers, in %", names: 1, lines }
    }

    fn by_method(
        &self,
        title: &'static str,
        header: &[&str],
        cells: impl Fn(&Score) -> Vec<String>,
    ) -> Table {
        let header = header.iter().map(|&cell| cell.to_owned()).collect();
        let lines = self.scores.iter().map(|(name, score)| [vec![name.clone()], cells(score)].concat());
        Table { title, names: 1, lines: [header].into_iter().chain(lines).collect() }
    }

    /// A line for each of `names` that has figures.
    fn across_methods<'a>(
        &self,
        title: &'static str,
        corner: &str,
        names: impl Iterator<Item = &'a str>,
        cell: impl Fn(&Score, usize) -> Option<String>,
    ) -> Table {
        let header = [corner.to_owned()].into_iter().chain(self.scores.iter().map(|(name, _)| name.clone()));
        let names: Vec<_> = names.collect();
        let mut all = in_natural_order(&names).into_iter().filter_map(|index| {
            let cells = self.scores.iter().map(|(_, score)| cell(score, index));
            [Some(names[index].to_owned())].into_iter().chain(cells).collect::<Option<Vec<_>>>()
        });
        let mut lines: Vec<Vec<_>> =
            [header.collect()].into_iter().chain(all.by_ref().take(MOST_LINES)).collect();
        lines.extend(
            Some(all.count()).filter(|&more| more > 0).map(|more| vec![format!("{more} more in --json")]),
        );
        Table { title, names: 1, lines }
    }

    pub(super) fn to_json(&self) -> Value {
        let (recording, protocol) = (&self.recording, &self.protocol);
        let method = |(name, score): &(String, Score)| {
            let classes = recording.classes().iter().zip(&score.classes).map(|(name, class)| {
                json!({
                    "class": name, "sensitivity": class.sensitivity, "specificity": class.specificity,
                    "confusion": class.confusion,
                })
            });
            let keys = recording.keys().zip(&score.keys).filter(|_| score.keys.len() > 1);
            let keys = keys.map(|(key, share)| json!({"key": key, "balanced_accuracy": share}));
            let events = score.events;
            let reliability = score.reliability.iter().map(|band| {
                json!({
                    "from": band.from, "to": band.to, "share": band.share, "confidence": band.confidence,
                    "accuracy": band.accuracy,
                })
            });
            json!({
                "method": name,
                "accuracy": score.accuracy.mean,
                "accuracy_deviation": score.accuracy.deviation,
                "balanced_accuracy": score.balanced_accuracy.mean,
                "balanced_accuracy_deviation": score.balanced_accuracy.deviation,
                "labels": score.labels,
                "seconds_a_row": score.seconds_a_row,
                "state_bytes": score.state_bytes,
                "classes": Value::from_iter(classes),
                "keys": Value::from_iter(keys),
                "events": {
                    "actual": events.actual, "caught": events.caught, "raised": events.raised,
                    "false_alarms": events.false_alarms, "delay_rows": events.delay,
                },
                "reliability": Value::from_iter(reliability),
                "accuracy_over_time": score.accuracy_over_time,
            })
        };
        json!({
            "rows": recording.len(),
            "classes": recording.classes(),
            "background": protocol.background,
            "seeds": self.scores.first().map(|(_, score)| score.seeds),
            "summary": self.summary(),
            "methods": Value::from_iter(self.scores.iter().map(method)),
        })
    }
}

/// A summary and its tables, for a terminal.
pub(super) fn to_text(summary: String, tables: &[Table]) -> String {
    tables.iter().fold(summary + "\n", |text, table| text + "\n" + &table.to_text())
}

impl Table {
    fn to_text(&self) -> String {
        aligned(&self.lines, self.names)
            .iter()
            .fold(format!("{}\n", self.title), |text, line| text + "  " + line + "\n")
    }
}

pub(super) fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

pub(super) fn percent(share: Option<f64>) -> String {
    or_dash(share.map(|share| format!("{:.1}", 100.0 * share)))
}

/// A mean of counts, to one decimal if it needs one.
fn count(mean: f64) -> String {
    ((mean * 10.0).round() / 10.0).to_string()
}
