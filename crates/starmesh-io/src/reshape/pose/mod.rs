//! Tracked body points, in any format: a tracker's trust in a point is no feature, and a point without it is missing.

mod stacked;

pub(super) use stacked::unstack;

use crate::Result;
use crate::context::Context;
use crate::message::{Message, counted, message};
use crate::names::{self, Names};
use crate::records::points::{Points, Trust};
use crate::records::{Cell, Declared, Header, Reader, Record, Sampled, Slot, Step};
use crate::reshape::Ahead;

/// A tracker gives a place even for a point that it has not found. Under this trust, the place is noise.
const UNSEEN: f64 = 0.1;

/// A point that the tracker may lose.
struct Tracked {
    axes: Vec<usize>,
    trust: usize,
    /// Whether a trust of exactly 0 beside a place only says that nobody estimated it.
    may_be_unrated: bool,
}

impl Tracked {
    fn has_place(&self, record: &Record) -> bool {
        self.axes.iter().any(|&axis| record.cell(axis).number().is_some_and(|value| value != 0.0))
    }

    fn is_unseen(&self, record: &Record) -> bool {
        match record.cell(self.trust).number() {
            Some(0.0) if self.may_be_unrated => !self.has_place(record),
            trust => trust.is_some_and(|trust| trust < UNSEEN),
        }
    }
}

struct Pose {
    table: Sampled,
    header: Header,
    points: Vec<Tracked>,
    /// TRex flags the frames that it lacks, and writes infinity for all that it could not measure.
    is_infinity_missing: bool,
    unseen: u64,
    notices: Vec<Message>,
}

/// `table` itself, unless it is a tracker's.
pub(super) fn screen(
    table: Box<dyn Reader>,
    context: &Context,
    ahead: &mut Ahead,
) -> Result<Box<dyn Reader>> {
    let mut points = Points::of(table.header());
    let has_frames = table.header().names.iter().any(|name| names::is_frame(name));
    let is_tracked = |points: &Points| points.have_trust() || has_frames && !points.0.is_empty();
    if !is_tracked(&points) {
        return Ok(table);
    }
    let (mut header, mut table) = (table.header().clone(), Sampled::new(table));
    table.hold_first(ahead.exists());
    doubt_initials(&mut points, &table);
    if !is_tracked(&points) {
        return Ok(Box::new(table));
    }
    let names = Names::new(&header.names);
    let flag = names.find("missing").filter(|_| has_frames);
    let (have_trust, is_anipose) = (points.have_trust(), names.find("fnum").is_some());
    for (column, name) in header.names.iter().enumerate() {
        let is_aside = names::is_frame(name)
            || flag == Some(column)
            || have_trust && points.is_diagnostic(name)
            || is_anipose && is_reference_frame(name);
        if is_aside && header.declared[column] != Declared::Class {
            header.declared[column] = Declared::Aside;
        }
    }
    let chosen = names.select(&context.options.features, "").unwrap_or_default();
    let mut tracked = Vec::new();
    for point in points.0.into_values() {
        let Some((trust, kind)) = point.trust else { continue };
        let axes: Vec<_> = point.axes.into_iter().flatten().collect();
        header.declared[trust] = Declared::Aside;
        // A pipe cannot show that a point which starts unseen has numbers later.
        axes.iter().filter(|_| !ahead.exists()).for_each(|&axis| header.declared[axis] = Declared::Numeric);
        let is_never_rated =
            table.rows().all(|row| row.cell(trust).number().is_none_or(|trust| trust == 0.0));
        let may_be_unrated = kind == Trust::Score || kind == Trust::Visibility && is_never_rated;
        // A model that is given the trust weighs the point itself.
        if chosen.get(trust) != Some(&true) && !context.is_feature(&header.names[trust]) {
            tracked.push(Tracked { axes, trust, may_be_unrated });
        }
    }
    let is_infinity_missing = flag.is_some();
    Ok(Box::new(Pose { table, header, points: tracked, is_infinity_missing, unseen: 0, notices: Vec::new() }))
}

/// One letter names a trust only if several points have it, and all their first values could be one.
fn doubt_initials(points: &mut Points, table: &Sampled) {
    let initials =
        || points.0.values().filter_map(|point| point.trust).filter(|trust| trust.1 == Trust::Initial);
    let values =
        initials().flat_map(|(column, _)| table.rows().filter_map(move |row| row.cell(column).number()));
    // SimBA passes on SLEAP's scores, and COCO's visibility is 0, 1 or 2.
    let is_plausible = |value: f64| (0.0..=2.0).contains(&value) || value == -1.0;
    if initials().count() < 2 || !values.into_iter().all(is_plausible) {
        points.0.values_mut().for_each(|point| _ = point.trust.take_if(|trust| trust.1 == Trust::Initial));
    }
}

/// Anipose repeats its coordinate system in every row, as `M_00` to `M_22` and `center_0` to `center_2`.
fn is_reference_frame(name: &str) -> bool {
    matches!(name.split_once('_'), Some(("M" | "center", place)) if place.parse::<u8>().is_ok())
}

fn is_infinite(cell: Cell) -> bool {
    match cell {
        Cell::Text(text) => text.trim().trim_start_matches('-').eq_ignore_ascii_case("inf"),
        Cell::Number(number) => number.is_infinite(),
        Cell::Vector(_) => false,
    }
}

fn erase(record: &mut Record, column: usize) {
    if let Some(slot) = record.slots.get_mut(column) {
        *slot = if let Slot::Number(_) = slot { Slot::Number(f64::NAN) } else { Slot::EMPTY };
    }
}

impl Reader for Pose {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let step = self.table.read(record, wait)?;
        if let Step::Row = step {
            for point in &self.points {
                if point.is_unseen(record) {
                    self.unseen += u64::from(record.cell(point.axes[0]).number().is_some());
                    point.axes.iter().for_each(|&axis| erase(record, axis));
                }
            }
            for column in 0..if self.is_infinity_missing { record.len() } else { 0 } {
                if is_infinite(record.cell(column)) {
                    erase(record, column);
                }
            }
        } else if matches!(step, Step::End) && self.unseen > 0 {
            self.notices.push(message!(
                "{} with a likelihood under {} counted as missing; a likelihood in --features keeps its point",
                counted(std::mem::take(&mut self.unseen), "point"),
                UNSEEN
            ));
        }
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.table.take_notices().into_iter().chain(self.notices.drain(..)).collect()
    }
}
