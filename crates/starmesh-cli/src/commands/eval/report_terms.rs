//! The report's words: its conclusion, and what its terms mean.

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
