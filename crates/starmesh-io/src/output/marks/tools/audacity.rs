//! Audacity's label track.

use std::io::{self, Write};

use super::decimal;
use crate::output::marks::cells::on_one_line;
use crate::output::marks::part::Part;

pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    part.marks.iter().try_for_each(|mark| {
        let [start, end] = mark.seconds()?.map(decimal);
        writeln!(out, "{start}\t{end}\t{}", on_one_line(&mark.class))
    })
}
