//! The report's words: its conclusion, what its terms mean, and the order of its classes.

use std::cmp::Ordering;

use starmesh::eval::Score;

use super::contenders::{BASELINES, LABELS_ONLY};
use super::findings::Findings;

/// A lead of fewer points than this, or than the seeds' deviation, is called none.
const LEAST_LEAD: f64 = 0.005;

/// Each is explained if the report uses it.
pub(super) const TERMS: [(&str, &str); 14] = [
    ("accuracy", "The share of the hidden labels that were answered rightly."),
    ("balanced", "The mean of each class's accuracy, so that a rare class counts as much as a common one."),
    ("±", "The standard deviation over the seeds, each of which shows other labels."),
    ("labels", "How many labels the method was shown."),
    ("time a row", "The time that the method took for each row, on this machine."),
    ("state", "The size of the saved model at the end."),
    (
        LABELS_ONLY,
        "A baseline: the first method on the same features, learning nothing from unlabelled rows.",
    ),
    (BASELINES[0], "A baseline: each row takes the class of the labelled row that is most like it."),
    (BASELINES[1], "A baseline: each row takes the class that has most labels."),
    ("false alarms", "Events that were raised and match no true one."),
    ("delay", "The rows from the start of a true event until it was raised."),
    (
        "reliability",
        "Of the answers with each confidence: how many were right, and what share of all they are.",
    ),
    ("sensitivity", "Of a class's rows, the share that were given that class."),
    ("specificity", "Of all other rows, the share that were not given it."),
];

/// The best method beside the best baseline, in a sentence.
pub(super) fn conclusion(findings: &Findings) -> Option<String> {
    let balanced = |(_, score): &&(String, Score)| score.balanced_accuracy.mean;
    let best = |are_baselines| {
        let is_baseline = |name: &str| name == LABELS_ONLY || BASELINES.contains(&name);
        let scores = findings.scores.iter().rev().filter(|(name, _)| is_baseline(name) == are_baselines);
        scores.max_by(|a, b| balanced(a).total_cmp(&balanced(b)))
    };
    let (method, baseline) = (best(false)?, best(true)?);
    let lead = balanced(&method) - balanced(&baseline);
    let standing = match lead.abs() > LEAST_LEAD.max(method.1.balanced_accuracy.deviation) {
        true => format!("{:.1} points {} than", 100.0 * lead.abs(), if lead > 0.0 { "more" } else { "less" }),
        false => "about as much as".into(),
    };
    Some(format!(
        "“{}” recovered {:.1}% of the hidden labels of the average class, {standing} the best baseline, “{}”.",
        method.0,
        100.0 * balanced(&method),
        baseline.0
    ))
}

/// The places of `names`, sorted so that `2` comes before `10`, and `fault 2` before `fault 10`.
pub(super) fn in_natural_order(names: &[impl AsRef<str>]) -> Vec<usize> {
    let mut places: Vec<_> = (0..names.len()).collect();
    let parts: Vec<_> = names.iter().map(|name| parts(name.as_ref())).collect();
    places.sort_by(|&a, &b| parts[a].partial_cmp(&parts[b]).unwrap_or(Ordering::Equal));
    places
}

/// Each stretch of letters, with the number that follows it.
fn parts(name: &str) -> Vec<(String, f64)> {
    if let Some(number) = name.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return vec![(String::new(), number)];
    }
    let (mut parts, mut rest) = (Vec::new(), name);
    while !rest.is_empty() {
        let (letters, after) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let (digits, after) =
            after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        parts.push((letters.to_lowercase(), digits.parse().unwrap_or(-1.0)));
        rest = after;
    }
    parts
}
