//! Praat's TextGrid, in its long text form.

use std::io::{self, Write};

use crate::output::marks::cells::{on_one_line, quoted};
use crate::output::marks::part::Part;
use crate::output::marks::tiers::{self, Interval, Tier};

const TICKS_A_SECOND: f64 = 1e6;

pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    let tiers = tiers::of(part, TICKS_A_SECOND)?;
    let intervals = || tiers.iter().flat_map(|tier| &tier.intervals);
    // A grid must have a length, even if nothing is known of the recording.
    let length = part.length().unwrap_or(if part.marks.is_empty() { 1.0 } else { 0.0 });
    let length = tiers::ticks(length, TICKS_A_SECOND)?.max(1);
    let start = intervals().map(|interval| interval.start).fold(0, i64::min);
    let end = intervals().map(|interval| interval.end).fold(length, i64::max);

    writeln!(out, "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n")?;
    write_ends(out, 0, start, end)?;
    writeln!(out, "tiers? <exists>\nsize = {}\nitem []:", tiers.len())?;
    for (Tier { name, intervals }, number) in tiers.iter().zip(1_usize..) {
        let intervals = without_gaps(intervals, start, end);
        writeln!(out, "    item [{number}]:")?;
        writeln!(out, "        class = \"IntervalTier\"")?;
        writeln!(out, "        name = {}", quoted(&on_one_line(name)))?;
        write_ends(out, 8, start, end)?;
        writeln!(out, "        intervals: size = {}", intervals.len())?;
        for (Interval { start, end, class }, number) in intervals.into_iter().zip(1_usize..) {
            writeln!(out, "        intervals [{number}]:")?;
            write_ends(out, 12, start, end)?;
            // Praat itself takes line breaks, but other readers go by lines. It takes no NUL.
            writeln!(out, "            text = {}", quoted(&on_one_line(class).replace('\0', "\u{FFFD}")))?;
        }
    }
    Ok(())
}

fn write_ends(out: &mut dyn Write, indent: usize, start: i64, end: i64) -> io::Result<()> {
    let [start, end] = [start, end].map(|ticks| ticks as f64 / TICKS_A_SECOND);
    writeln!(out, "{:indent$}xmin = {start}\n{:indent$}xmax = {end}", "", "")
}

/// A tier covers the whole grid, with empty intervals between the marks.
fn without_gaps<'a>(marks: &[Interval<'a>], mut start: i64, end: i64) -> Vec<Interval<'a>> {
    let mut intervals = Vec::new();
    for &mark in marks {
        intervals.extend([Interval { start, end: mark.start, class: "" }, mark]);
        start = mark.end;
    }
    intervals.push(Interval { start, end, class: "" });
    intervals.retain(|interval| interval.start < interval.end);
    intervals
}
