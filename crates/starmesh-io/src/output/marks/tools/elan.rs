//! ELAN's annotation format, EAF 3.0.

use std::io::{self, Write};

use quick_xml::escape::escape;

use crate::output::marks::part::Part;
use crate::output::marks::tiers::{self, Interval, Tier};

const TICKS_A_SECOND: f64 = 1e3;

/// The schema demands a date. It is a fixed one, so that the same marks give the same file.
const OPENING: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="starmesh" DATE="1970-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">"#;
const CLOSING: &str = r#"  <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>"#;

pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    let tiers = tiers::of(part, TICKS_A_SECOND)?;
    let intervals = tiers.iter().flat_map(|tier| &tier.intervals);
    let slots = intervals.flat_map(|interval| [interval.start, interval.end].map(u32::try_from));
    let slots = slots.collect::<Result<Vec<_>, _>>().map_err(|_| {
        io::Error::other("ELAN counts up to 49 days from a recording's start, and a mark lies outside them")
    })?;
    writeln!(out, "{OPENING}")?;
    write_header(out, part)?;
    write_slots(out, &slots)?;
    write_tiers(out, &tiers)?;
    writeln!(out, "{CLOSING}")
}

fn write_header(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    writeln!(out, r#"  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">"#)?;
    if let Some((path, kind)) = part.full_path().zip(part.media_type()) {
        // As ELAN writes it, without percent signs for spaces and the like.
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let url = text(&format!("file:///{}", path.trim_start_matches('/')));
        writeln!(out, r#"    <MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="{kind}"/>"#)?;
    }
    // ELAN numbers the annotations that are added from here on.
    writeln!(out, r#"    <PROPERTY NAME="lastUsedAnnotationId">{}</PROPERTY>"#, part.marks.len())?;
    writeln!(out, "  </HEADER>")
}

/// Annotation `n` has the slots `2n - 1` and `2n`. They are listed in order of time.
fn write_slots(out: &mut dyn Write, slots: &[u32]) -> io::Result<()> {
    let mut slots = Vec::from_iter(slots.iter().zip(1_usize..));
    slots.sort_unstable();
    writeln!(out, "  <TIME_ORDER>")?;
    for (time, number) in slots {
        writeln!(out, r#"    <TIME_SLOT TIME_SLOT_ID="ts{number}" TIME_VALUE="{time}"/>"#)?;
    }
    writeln!(out, "  </TIME_ORDER>")
}

fn write_tiers(out: &mut dyn Write, tiers: &[Tier]) -> io::Result<()> {
    let mut numbers = 1_usize..;
    for Tier { name, intervals } in tiers {
        writeln!(out, r#"  <TIER LINGUISTIC_TYPE_REF="default-lt" TIER_ID="{}">"#, text(name))?;
        for (Interval { class, .. }, number) in intervals.iter().zip(&mut numbers) {
            let (start, end, class) = (2 * number - 1, 2 * number, text(class));
            writeln!(
                out,
                r#"    <ANNOTATION>
      <ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" TIME_SLOT_REF1="ts{start}" TIME_SLOT_REF2="ts{end}">
        <ANNOTATION_VALUE>{class}</ANNOTATION_VALUE>
      </ALIGNABLE_ANNOTATION>
    </ANNOTATION>"#
            )?;
        }
        writeln!(out, "  </TIER>")?;
    }
    Ok(())
}

/// Escaped, and with a stand-in for each character that XML cannot hold even so.
fn text(text: &str) -> String {
    let is_barred = |char| !matches!(char, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..);
    escape(text.replace(is_barred, "\u{FFFD}")).into_owned()
}
