//! Picks the stretches most worth marking next, spread over files and classes.

use super::super::{Bout, Ethogram};
use super::classes::Classes;

const MOST: usize = 10;

/// As many as the page could use, if it had no other file.
pub(super) fn of_file(ethogram: &Ethogram, classes: &Classes) -> Vec<Bout> {
    let worth = ethogram.worth_marking(usize::MAX).into_iter().filter(|bout| bout.is_among(classes.len()));
    spread(worth.map(|bout| (0, bout)).collect()).into_iter().map(|(_, bout)| bout.clone()).collect()
}

/// Picks among bouts and their files by doubt, which counts for less each time that its file or class is picked.
pub(super) fn spread(mut left: Vec<(usize, &Bout)>) -> Vec<(usize, &Bout)> {
    let mut picked = Vec::<(usize, &Bout)>::new();
    while picked.len() < MOST {
        let worth = |&(file, bout): &(usize, &Bout)| {
            let of_file = picked.iter().filter(|other| other.0 == file).count();
            let of_class = picked.iter().filter(|other| other.1.class == bout.class).count();
            (1.0 - bout.confidence) / ((1 + of_file) * (1 + of_class)) as f64
        };
        let best = left.iter().map(worth).enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
        let Some((best, _)) = best else { break };
        picked.push(left.remove(best));
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::super::super::made_up::spelled;
    use super::*;

    #[test]
    fn a_new_file_or_class_goes_before_a_little_more_doubt() {
        let mut bouts = spelled("", "a.a.b.a.b", 1.0).bouts;
        bouts.iter_mut().zip([0.1, 0.15, 0.2, 0.3, 0.5]).for_each(|(bout, sure)| bout.confidence = sure);
        let picked = spread([0, 0, 0, 2, 1].into_iter().zip(&bouts).collect());
        assert_eq!(
            Vec::from_iter(picked.iter().map(|(_, bout)| bout.confidence)),
            [0.1, 0.5, 0.3, 0.2, 0.15]
        );
    }
}
