//! What follows what.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use starmesh_io::SortFew;

use super::super::Bout;
use super::classes::Classes;
use super::words::grouped;
use crate::html::{self, MOST_CLASSES};

const TITLE: &str = "What follows what";
/// A matrix of more classes than this has small cells, and names on end.
const MOST_ROOMY: usize = 9;

/// How often each class was followed by each.
type Counts = BTreeMap<(usize, usize), u64>;

#[derive(Debug, Default)]
pub(super) struct Transitions {
    of_bouts: Counts,
    /// From an event to the next, whatever background lies between.
    of_events: Counts,
}

impl Transitions {
    pub(super) fn count(&mut self, bouts: &[Bout], classes: &Classes) {
        for unbroken in bouts.chunk_by(|_, next| next.follows) {
            let all = unbroken.iter().map(|bout| classes.of(bout));
            count_pairs(&mut self.of_bouts, all.clone());
            if classes.background.is_some() {
                count_pairs(&mut self.of_events, all.filter(|&class| class != classes.background));
            }
        }
    }

    pub(super) fn section(&self, classes: &Classes) -> Option<String> {
        let of_bouts = matrix("The next bout", &self.of_bouts, classes);
        // One kind of event can only follow itself.
        let has_sequences = classes.events().len() > 1 && !self.of_events.is_empty();
        let body = match classes.background.filter(|_| has_sequences).map(|class| classes.name(class)) {
            Some(background) => {
                let caption = format!("The next event, looking through “{background}”");
                let of_events = matrix(&caption, &self.of_events, classes);
                format!(
                    "{of_events}<details><summary>With the background's bouts</summary>{of_bouts}</details>"
                )
            }
            None => of_bouts,
        };
        let note =
            "Each line is a class, split by what came after its bouts, in %. Nothing follows across a gap.";
        (!self.of_bouts.is_empty()).then(|| html::section(TITLE, note, &body))
    }
}

fn count_pairs(counts: &mut Counts, classes: impl Iterator<Item = Option<usize>> + Clone) {
    for pair in classes.clone().zip(classes.skip(1)).filter_map(|(from, to)| from.zip(to)) {
        *counts.entry(pair).or_default() += 1;
    }
}

fn matrix(caption: &str, counts: &Counts, classes: &Classes) -> String {
    let (mut leaving, mut entering) = (vec![0; classes.len()], vec![0; classes.len()]);
    for (&(from, to), count) in counts {
        leaving[from] += count;
        entering[to] += count;
    }
    let mut shown: Vec<_> =
        (0..classes.len()).filter(|&class| leaving[class] + entering[class] > 0).collect();
    let cut = if shown.len() > MOST_CLASSES {
        format!(" (the {MOST_CLASSES} commonest classes)")
    } else {
        String::new()
    };
    shown.sort_few_by_key(|&class| Reverse(leaving[class] + entering[class]));
    shown.truncate(MOST_CLASSES);
    shown.sort_unstable();
    let line = |&from: &usize| {
        let cell = |&to: &usize| match counts.get(&(from, to)) {
            Some(&count) => html::share_cell(count, leaving[from]),
            None => "<td></td>".into(),
        };
        let cells: String = shown.iter().map(cell).collect();
        format!(
            r#"<tr><th>{}</th>{cells}<td class="all">{}</td></tr>"#,
            classes.label(from),
            grouped(leaving[from])
        )
    };
    let table = format!(
        r#"<table class="matrix {}"><caption>{caption}{cut}</caption><thead><tr><td class="all">from ↓ to →</td>{}<td class="all">bouts</td></tr></thead><tbody>{}</tbody></table>"#,
        if shown.len() > MOST_ROOMY { "dense" } else { "roomy" },
        shown.iter().map(|&to| format!("<th>{}</th>", classes.label(to))).collect::<String>(),
        shown.iter().map(line).collect::<String>(),
    );
    html::wide(TITLE, &table)
}

#[cfg(test)]
mod tests {
    use super::super::super::made_up::spelled;
    use super::*;

    #[test]
    fn events_follow_through_the_background_but_not_across_a_gap_or_an_unknown_class() {
        let classes = Classes::new(&["a", "b", "c"].map(String::from), Some(2));
        let mut transitions = Transitions::default();
        transitions.count(&spelled("", "acabc.cacbza", 1.0).bouts, &classes);
        let of_bouts = [((0, 1), 1), ((0, 2), 2), ((1, 2), 1), ((2, 0), 2), ((2, 1), 1)];
        assert_eq!(transitions.of_bouts, Counts::from(of_bouts));
        assert_eq!(transitions.of_events, Counts::from([((0, 0), 1), ((0, 1), 2)]));
    }
}
