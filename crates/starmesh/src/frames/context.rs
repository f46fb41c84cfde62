//! What surrounds a frame, at widths of 1, 3, 9... frames, so that short and long classes both show.

use super::{Causality, Framer, Role};
use crate::kernel::{ln, vectorised};
use crate::matrix::Matrix;

/// With more levels than this, those before and after a frame are told only by their difference.
const FEW_LEVELS: usize = 12;
/// With more energies than this, their changes are left out, and so is their second scale.
const FEW_ENERGIES: usize = 40;
/// The least variance of one level, and of all together; and the least squared change.
const FLOORS: [f32; 3] = [1e-4, 1e-5, 1e-6];

#[derive(Debug)]
pub(crate) struct Context {
    causality: Causality,
    /// Their places in a frame.
    levels: Vec<usize>,
    energies: Vec<usize>,
    scales: Vec<usize>,
    /// For each feature, the width of its context.
    pub(crate) widths: Vec<usize>,
}

/// The recent means of levels, their squares and energies: a ring for each scale, and for one wider still.
#[derive(Clone, Debug)]
pub(crate) struct History {
    rings: Vec<Matrix>,
    frames: usize,
}

impl Context {
    /// Features that never vary in these `frames` are left out.
    pub(crate) fn new(framer: &Framer, frames: &Matrix) -> Self {
        let varies = |&feature: &usize| frames.rows().any(|frame| frame[feature] != frames.row(0)[feature]);
        let of_role = |role| {
            let parts = framer.parts.iter().filter(|part| part.role == role);
            parts
                .flat_map(|part| part.span.clone())
                .filter(|feature| *feature == 0 || varies(feature))
                .collect()
        };
        let (causality, scales) = (framer.scales.causality, framer.scales.context_widths());
        let mut context = Self {
            causality,
            levels: of_role(Role::Level),
            energies: of_role(Role::Energy),
            scales,
            widths: Vec::new(),
        };
        let (mut history, mut features) = (context.start(), Vec::new());
        context.remember(&mut history, frames.row(0));
        for scale in 0..context.scales.len() {
            context.describe_scale(&history, scale, &mut features);
            context.widths.resize(features.len(), context.scales[scale]);
        }
        context
    }

    pub(crate) fn width(&self) -> usize {
        self.widths.len()
    }

    pub(crate) fn widest(&self) -> usize {
        self.scales[self.scales.len() - 1]
    }

    /// How many later frames a frame's context waits for.
    fn delay(&self) -> usize {
        if self.causality == Causality::Live { 0 } else { 2 * self.widest() }
    }

    pub(crate) fn start(&self) -> History {
        let (len, width) = (
            (self.delay() + 3 * self.widest() + 2).next_power_of_two(),
            2 * self.levels.len() + self.energies.len(),
        );
        History { rings: vec![Matrix::zeros(len, width); self.scales.len() + 1], frames: 0 }
    }

    /// Takes the next frame, and appends a context: its own if that need not wait.
    pub(crate) fn push(&self, history: &mut History, frame: &[f32], out: &mut Vec<f32>) {
        vectorised(
            #[inline(always)]
            || {
                self.remember(history, frame);
                if history.frames > self.delay() {
                    for scale in 0..self.scales.len() {
                        self.describe_scale(history, scale, out);
                    }
                }
            },
        );
    }

    /// Appends the context of each of a run's frames. The last goes on for ever.
    pub(crate) fn describe<'a>(&self, frames: impl Iterator<Item = &'a [f32]> + Clone, out: &mut Matrix) {
        let (mut history, last) = (self.start(), frames.clone().last());
        let after = std::iter::repeat_n(last, self.delay()).flatten();
        frames.chain(after).for_each(|frame| self.push(&mut history, frame, &mut out.values));
    }

    /// Each mean is that of three narrower ones, so nothing is carried further than its own width.
    #[inline(always)]
    fn remember(&self, history: &mut History, frame: &[f32]) {
        let (now, mask) = (history.frames, history.rings[0].len() - 1);
        let (levels, rest) = history.rings[0].row_mut(now & mask).split_at_mut(self.levels.len());
        let (squares, energies) = rest.split_at_mut(self.levels.len());
        for ((level, square), &place) in levels.iter_mut().zip(squares).zip(&self.levels) {
            (*level, *square) = (frame[place], frame[place] * frame[place]);
        }
        energies.iter_mut().zip(&self.energies).for_each(|(energy, &place)| *energy = frame[place]);
        for (scale, &width) in self.scales.iter().enumerate() {
            let (narrow, wide) = history.rings.split_at_mut(scale + 1);
            let [a, b, c] =
                [0, width, 2 * width].map(|age| narrow[scale].row(now.saturating_sub(age) & mask));
            for (((mean, a), b), c) in wide[0].row_mut(now & mask).iter_mut().zip(a).zip(b).zip(c) {
                *mean = (a + b + c) * (1.0 / 3.0);
            }
        }
        history.frames += 1;
    }

    #[inline(always)]
    fn describe_scale(&self, history: &History, scale: usize, out: &mut Vec<f32>) {
        let (width, count, mask) = (self.scales[scale], self.levels.len(), history.rings[0].len() - 1);
        let at = |scale: usize, age: usize| {
            history.rings[scale].row((history.frames - 1).saturating_sub(age) & mask)
        };
        // The ages of the means around the frame, after it and before it, of a third, and of the wider one.
        let [around, after, before, third, wider] = match self.causality {
            Causality::Live => [0, 0, width, 2 * width, 0],
            Causality::Finished => {
                let (delay, half) = (self.delay(), width.div_ceil(2));
                let around = delay - width / 2;
                [around, around - half, around + half, around - half, delay - 3 * width / 2]
            }
        };
        let (means, squares) = at(scale, around)[..2 * count].split_at(count);
        out.extend_from_slice(means);
        extend_with_differences(out, &at(scale, after)[..count], at(scale, before));
        extend_with_differences(out, means, at(scale + 1, wider));
        if count <= FEW_LEVELS {
            out.extend_from_slice(&at(scale, before)[..count]);
            out.extend_from_slice(&at(scale, third)[..count]);
        }
        // How fast all the levels change, whichever way: here, and on either side.
        let first = after.saturating_sub(width);
        for age in [first, first + width, first + 2 * width] {
            let changes = at(scale, age)[..count].iter().zip(at(scale, age + before - after));
            out.push(ln(changes.map(|(a, b)| (a - b) * (a - b)).sum::<f32>() / count as f32 + FLOORS[2]));
        }
        if width > 1 {
            let start = out.len();
            out.extend(squares.iter().zip(means).map(|(square, mean)| (square - mean * mean).max(0.0)));
            let overall = out[start..].iter().sum::<f32>() / count as f32;
            out[start..].iter_mut().for_each(|variance| *variance = ln(*variance + FLOORS[0]));
            out.push(ln(overall + FLOORS[1]));
        }
        let energies = |age| &at(scale, age)[2 * count..];
        if self.energies.len() <= FEW_ENERGIES || scale != 1 {
            out.extend_from_slice(energies(around));
        }
        if self.energies.len() <= FEW_ENERGIES && width > 1 {
            extend_with_differences(out, energies(after), energies(before));
        }
    }
}

#[inline(always)]
fn extend_with_differences(out: &mut Vec<f32>, a: &[f32], b: &[f32]) {
    out.extend(a.iter().zip(b).map(|(a, b)| a - b));
}
