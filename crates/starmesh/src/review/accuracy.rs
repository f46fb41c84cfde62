//! The accuracy that some checks show, with its interval.

/// Fewer checks than this back no figure.
const FEWEST: usize = 5;
/// The normal quantile that leaves a twentieth on either side.
const Z: f64 = 1.645;
/// So many checks are imagined to be all right, and as many all wrong.
const IMAGINED: f64 = 1.0;

/// How the answers fared in one [`check`](super::check).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many of the `rows` were answered right.
    pub right: usize,
    /// The check's rows that have a true class and no mark.
    pub rows: usize,
}

/// The share of the unmarked rows that are answered right. It lies from `low` to `high` nine times in ten.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// That of the checked rows.
    pub share: f64,
    /// The least that it is likely to be.
    pub low: f64,
    /// The most.
    pub high: f64,
}

impl Accuracy {
    /// There is none until five checks have a row.
    ///
    /// Neighbouring rows err together, so the interval is that of a ratio in a sample of clusters. A few imagined
    /// checks, as in Agresti and Coull's interval, keep it honest when the real ones happen to agree.
    ///
    /// ```
    /// use starmesh::review::{Accuracy, Tally};
    ///
    /// let flawless = [Tally { right: 500, rows: 500 }; 10];
    /// assert!(Accuracy::of(&flawless).is_some_and(|found| found.share == 1.0 && found.low < 0.8));
    /// assert_eq!(Accuracy::of(&flawless[..3]), None);
    /// ```
    pub fn of(checks: &[Tally]) -> Option<Self> {
        Self::among(checks, usize::MAX)
    }

    /// [`of`](Self::of), where the checks were drawn from so many `unmarked` rows. The interval is then narrower,
    /// since it has to allow only for those that were not checked.
    pub fn among(checks: &[Tally], unmarked: usize) -> Option<Self> {
        let counted = checks.iter().filter(|check| check.rows > 0);
        let real: Vec<_> =
            counted.map(|check| [check.right.min(check.rows), check.rows].map(|rows| rows as f64)).collect();
        if real.len() < FEWEST {
            return None;
        }
        let [right, rows] = real.iter().fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]]);
        let usual = rows / real.len() as f64;
        let all_rows = rows + 2.0 * IMAGINED * usual;
        let centre = (right + IMAGINED * usual) / all_rows;
        let square = |&[right, rows]: &[f64; 2]| (right - centre * rows).powi(2);
        let imagined = IMAGINED * (square(&[0.0, usual]) + square(&[usual, usual]));
        let unchecked = (1.0 - rows / unmarked as f64).max(0.0);
        let margin = Z * (unchecked * real.iter().map(square).sum::<f64>() + imagined).sqrt() / all_rows;
        let share = right / rows;
        Some(Self {
            share,
            low: (centre - margin).clamp(0.0, share),
            high: (centre + margin).clamp(share, 1.0),
        })
    }
}
