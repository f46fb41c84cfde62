//! Which variables of a file are its table.

use indexmap::IndexMap;

use super::{Kind, Variable, Workspace};
use crate::message::{listed, message, quoted};
use crate::{Error, Result, SortFew};

/// An array is no rival to one that is more than this many times as long.
const SHORTER: usize = 10;

/// One matrix, or the vectors of one length in one group. It is never empty.
pub(super) type Candidate<'w, 'a> = Vec<&'w Variable<'a>>;

impl<'a> Workspace<'a> {
    /// The variables of a list such as `acc,gyro`. A group or a struct stands for the table in it.
    pub(super) fn named(&self, list: &str, label: &str) -> Result<Candidate<'_, 'a>> {
        let mut chosen = Vec::new();
        for wanted in list.split(',').map(str::trim) {
            let spelled = |path: &[String]| path.join("/").replace('.', "/");
            let path = wanted.trim_matches('/').replace('.', "/");
            let is_within = |variable: &&Variable| {
                (0..=variable.path.len()).any(|depth| spelled(&variable.path[..depth]) == path)
            };
            match &self.series().filter(is_within).collect::<Vec<_>>()[..] {
                [] if self.series().next().is_none() => return Err(no_numbers()),
                [] => {
                    let all = listed(self.series().map(|variable| self.describe(&[variable])));
                    let fault =
                        message!("--table: there is no array {}; give one of {}", quoted(wanted), all);
                    return Err(Error::usage(fault));
                }
                [only] => chosen.push(*only),
                within => chosen.extend(self.only_table(within.iter().copied(), label)?),
            }
        }
        Ok(chosen)
    }

    /// The longest candidate, if the others are too short to be rows, or only describe its columns.
    pub(super) fn only_table<'w>(
        &self,
        series: impl Iterator<Item = &'w Variable<'a>>,
        label: &str,
    ) -> Result<Candidate<'w, 'a>> {
        let mut candidates = candidates(series, label);
        candidates.sort_few_by_key(|candidate| std::cmp::Reverse(candidate[0].length()));
        let Some(longest) = candidates.first().map(|candidate| candidate[0]) else {
            return Err(no_numbers());
        };
        candidates.retain(|candidate| {
            let (length, is_table) =
                (candidate[0].length(), matches!(candidate[0].kind, Kind::UnreadTable(_)));
            is_table || length.saturating_mul(SHORTER) >= longest.length() && Some(length) != longest.width()
        });
        if candidates.len() > 1 {
            return Err(Error::data(message!(
                "the rows could be in any of {}; name one with --table, or several with commas between",
                listed(candidates.iter().map(|candidate| self.describe(candidate)))
            )));
        }
        Ok(candidates.swap_remove(0))
    }
}

fn candidates<'w, 'a>(series: impl Iterator<Item = &'w Variable<'a>>, label: &str) -> Vec<Candidate<'w, 'a>> {
    let (mut vectors, mut others) = (IndexMap::<_, Candidate>::new(), Vec::new());
    for variable in series {
        if variable.is_vector() {
            vectors.entry((variable.parent(), variable.length())).or_default().push(variable);
        } else if variable.length() > 1 && variable.kind != Kind::Texts
            || matches!(variable.kind, Kind::UnreadTable(_))
        {
            others.push(vec![variable]);
        }
    }
    // Vectors beside a matrix of their length go with it, and times and labels are no table by themselves.
    for matrix in others.iter().map(|other| other[0]).filter(|other| other.is_read()) {
        vectors.swap_remove(&(matrix.parent(), matrix.length()));
    }
    let is_signal = |vector: &&Variable| {
        vector.kind == Kind::Numbers && !vector.is_named_time() && vector.name() != label
    };
    others.extend(vectors.into_values().filter(|vectors| vectors.iter().any(is_signal)));
    others
}

fn no_numbers() -> Error {
    Error::data("there is no vector or matrix of numbers in it; save the rows as one")
}
