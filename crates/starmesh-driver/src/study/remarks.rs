//! What is said of a study's files. A thousand of them would say the same a thousand times.

use std::collections::HashMap;

use indexmap::IndexSet;
use starmesh_io::SortFew;

use super::Labelled;

/// So many files make a remark of one kind, and later ones are only counted.
const REPEATS: usize = 3;
/// The most unlike files that are named.
const NAMED: usize = 20;

/// The remarks on the files so far.
#[derive(Debug, Default)]
pub struct Remarks {
    /// How often each kind has come.
    kinds: HashMap<String, usize>,
    withheld: usize,
    /// Each unlike file's distance, and how it is named.
    unlike: Vec<(f64, String)>,
}

impl Remarks {
    /// Those that a file adds, with each option's name as `spell` gives it.
    pub fn of(&mut self, tracks: &[Labelled], spell: impl Fn(&str) -> String) -> Vec<String> {
        let Some(first) = tracks.first() else { return Vec::new() };
        let (key, mut remarks) = (&first.digest.origin.key, Vec::new());
        let of_reader = tracks.iter().flat_map(|labelled| &labelled.notices).map(|notice| {
            let words = notice.worded(&spell);
            let words = if notice.file().is_some() || notice.is_routine() {
                words
            } else {
                format!("{key}: {words}")
            };
            (notice.cause(&spell), words, notice.is_routine())
        });
        let of_model =
            tracks.iter().flat_map(|labelled| &labelled.warnings).map(|warning| warning.worded(&spell));
        let all = of_reader.chain(of_model.map(|cause| (cause.clone(), format!("{key}: {cause}"), false)));
        for (cause, words, is_routine) in IndexSet::<_>::from_iter(all) {
            let kind = if is_routine {
                String::new()
            } else {
                cause.replace(|letter: char| !letter.is_alphabetic(), "")
            };
            let count = self.kinds.entry(kind).or_default();
            *count += 1;
            if *count <= if is_routine { 1 } else { REPEATS } {
                remarks.push(words);
            } else {
                self.withheld += usize::from(!is_routine);
            }
        }
        if let Some(likeness) =
            tracks.iter().flat_map(|own| &own.digest.likeness).find(|likeness| likeness.is_unlike)
        {
            let reason = likeness.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            self.unlike.push((likeness.distance, format!("{}{reason}", key.escape_debug())));
        }
        remarks
    }

    /// Those that are left for the end.
    pub fn closing(mut self) -> Vec<String> {
        self.unlike.sort_few_by(|a, b| b.0.total_cmp(&a.0));
        let mut names: Vec<_> = self.unlike.iter().take(NAMED).map(|(_, name)| name.clone()).collect();
        names.extend((self.unlike.len() > NAMED).then(|| format!("and {} more", self.unlike.len() - NAMED)));
        let withheld =
            (self.withheld > 0).then(|| format!("more notices like those above: {}", self.withheld));
        let unlike = (!names.is_empty()).then(|| {
            format!("unlike the marked files, so not to be trusted: {}; check these, and mark some of any that belong", names.join(", "))
        });
        withheld.into_iter().chain(unlike).collect()
    }
}
