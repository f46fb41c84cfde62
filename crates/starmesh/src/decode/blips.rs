//! Removes the bouts that are far shorter than any mark of their class, and hardly believed.

use std::ops::Range;

use crate::matrix::Matrix;

/// A blip's margins of belief add up to less than this share of a short mark of its class.
const BLIP: f32 = 0.1;
/// A bout with a frame this sure is no blip, however short.
const SURE: f32 = 0.9;

struct Found {
    frames: Range<usize>,
    class: usize,
    /// Its frames' margins of belief, in short marks.
    mass: f32,
}

/// Gives each blip among the frames' `classes` to its neighbours. `shortest` has a short mark of each class, in frames.
pub(super) fn remove(classes: &mut [usize], chances: &Matrix, shortest: &[f32]) {
    let mut end = 0;
    let found = |run: &[usize]| {
        let (frames, class) = (end..end + run.len(), run[0]);
        end = frames.end;
        let margins = frames.clone().map(|frame| (2.0 * chances.row(frame)[class] - 1.0).max(0.0));
        Found { mass: margins.sum::<f32>() / shortest[class], frames, class }
    };
    let bouts: Vec<_> = classes.chunk_by(|a, b| a == b).map(found).collect();
    for [before, blip, after] in bouts.windows(3).filter_map(<[_]>::first_chunk) {
        let is_doubtful = || blip.frames.clone().all(|frame| chances.row(frame)[blip.class] < SURE);
        if blip.mass < BLIP.min(before.mass) && blip.mass <= after.mass && is_doubtful() {
            let leans_back =
                |&frame: &usize| chances.row(frame)[before.class] > chances.row(frame)[after.class];
            let cut = blip.frames.start + blip.frames.clone().filter(leans_back).count();
            classes[blip.frames.start..cut].fill(before.class);
            classes[cut..blip.frames.end].fill(after.class);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_blip_goes_and_a_sure_one_stays() {
        let of_second = [0.0, 0.0, 0.6, 0.0, 0.0, 1.0, 0.0, 0.0];
        let chances = Matrix::of(of_second.iter().flat_map(|&chance| [1.0 - chance, chance]).collect(), 2);
        let mut classes = of_second.map(|chance| usize::from(chance > 0.5));
        remove(&mut classes, &chances, &[100.0, 100.0]);
        assert_eq!(classes, [0, 0, 0, 0, 0, 1, 0, 0]);
    }
}
