//! The `events.tsv` of BIDS.

use std::io::{self, Write};

use crate::output::marks::cells::write_line;
use crate::output::marks::part::{Part, Timed};
use crate::values::time::rounded;

pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    let marks = part.timed()?;
    if part.is_first {
        write_line(
            out,
            b'\t',
            ["onset", "duration", "trial_type"].into_iter().chain(part.key_column).chain(part.track_column()),
        )?;
    }
    marks.into_iter().try_for_each(|Timed { first, last, mark }| {
        let [onset, duration] = [first, rounded(last - first)].map(|seconds| seconds.to_string());
        write_line(
            out,
            b'\t',
            [&*onset, &duration, &mark.class].into_iter().chain(part.key_of(mark)).chain(part.track_of(mark)),
        )
    })
}
