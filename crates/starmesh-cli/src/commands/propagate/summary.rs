//! How much of the input each class has.

use indicatif::HumanCount;
use starmesh_driver::{Digest, Track, Unit};

use crate::columns::{aligned, clock};

pub(super) struct Totals {
    track: Option<String>,
    classes: Vec<(String, Total)>,
    /// Whether every recording so far has had times.
    is_timed: bool,
}

#[derive(Clone, Copy, Default)]
struct Total {
    seconds: f64,
    rows: u64,
    bouts: u64,
}

impl Totals {
    pub(super) fn new(track: &Track) -> Self {
        Self {
            track: track.name.clone(),
            classes: track.classes.iter().map(|class| (class.clone(), Total::default())).collect(),
            is_timed: true,
        }
    }

    pub(super) fn add(&mut self, digest: &Digest) {
        self.is_timed &= digest.origin.unit() == Unit::Seconds;
        for bout in digest.ethograms.iter().flat_map(|ethogram| &ethogram.bouts) {
            let (_, total) = &mut self.classes[bout.class];
            total.seconds += bout.span.end - bout.span.start;
            total.rows += bout.rows.end - bout.rows.start;
            total.bouts += 1;
        }
    }

    /// Each class's rows and bouts, with its time if that is known. There is none without a bout.
    pub(super) fn table(&self) -> Option<String> {
        let all: u64 = self.classes.iter().map(|(_, total)| total.rows).sum();
        let line = |cells: [String; 5]| {
            let is_shown = [true, self.is_timed, true, true, true];
            cells.into_iter().zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
        };
        let of_class = |(class, Total { seconds, rows, bouts }): &(String, Total)| {
            let share = format!("{:.1}%", 100.0 * *rows as f64 / all as f64);
            line([
                class.clone(),
                clock(*seconds),
                HumanCount(*rows).to_string(),
                share,
                HumanCount(*bouts).to_string(),
            ])
        };
        let header = line(["class", "time", "rows", "share", "bouts"].map(String::from));
        let lines: Vec<_> = [header].into_iter().chain(self.classes.iter().map(of_class)).collect();
        let title = self.track.as_ref().map_or("in all".into(), |track| format!("in the track {track:?}"));
        (all > 0).then(|| format!("{title}\n  {}", aligned(&lines, 1).join("\n  ")))
    }
}
