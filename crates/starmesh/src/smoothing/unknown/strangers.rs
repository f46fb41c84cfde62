//! The new states met so far, so that each is asked about once.

use super::Judge;

/// A new state is asked about at this point of it. Stray false alarms seldom gather so many.
const ASKED_AT: u64 = 5;
/// Two points of one state lie twice as far apart, in squares, as one does from its centre.
const REACH: f64 = 2.0;
/// A stranger's centre follows at least this share of each point, so a creeping state stays one.
const FOLLOWING: f64 = 0.05;

/// Each one's centre, and how many points it has had.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strangers(pub(super) Vec<(Vec<f64>, u64)>);

impl Strangers {
    pub(super) const MOST: usize = 16;

    /// Takes in an unknown point, and says whether it is the one to ask about.
    pub(crate) fn meet(&mut self, point: &[f64], judge: &Judge) -> bool {
        // The best known first, so that a state's outliers do not grow into a second one.
        let Some(place) = self.0.iter().position(|(centre, _)| judge.fit.apart(point, centre) <= REACH)
        else {
            self.0.truncate(Self::MOST - 1);
            self.0.push((point.to_vec(), 1));
            return false;
        };
        let (centre, count) = &mut self.0[place];
        *count += 1;
        let (share, is_asked) = (FOLLOWING.max(1.0 / *count as f64), *count == ASKED_AT);
        centre.iter_mut().zip(point).for_each(|(own, value)| *own += share * (value - *own));
        self.0.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        is_asked
    }
}
