//! Tables in which the rows of several animals or people alternate, or follow each other.

use std::collections::HashSet;

use crate::context::Context;
use crate::message::{Message, message, quoted};
use crate::names::{self, Names};
use crate::records::points::has_points;
use crate::records::{Declared, Header, Reader, Record, Step};
use crate::reshape::Ahead;
use crate::{Error, Result};

/// Movebank's names, which count in any table.
const TAGGED: [&str; 2] = ["individual local identifier", "tag local identifier"];
/// Trackers' names, which count beside points.
const TRACKED: [&str; 3] = ["track", "individual", "tracklet"];
/// Those that count only beside points and frames.
const NUMBERED: [&str; 7] = ["identity", "animal", "particle", "person", "instance", "object", ""];
const ENDINGS: [&str; 6] = ["", "s", "id", "name", "idx", "index"];
/// A column named `id` with so many values, and none twice, numbers the rows.
const MOST_IDS: usize = 1000;

/// The column that says whose a row is, in a table that is known to be a tracker's or a tag's.
pub(super) fn column(header: &Header, context: &Context) -> Option<usize> {
    named(header, context, &[&TRACKED[..], &NUMBERED].concat())
}

fn named(header: &Header, context: &Context, stems: &[&str]) -> Option<usize> {
    let words: Vec<_> = header.names.iter().map(|name| names::words(name)).collect();
    let tagged = TAGGED.iter().find_map(|name| words.iter().position(|words| name.split(' ').eq(words)));
    let is_called = |stem: &str, name: String| match stem {
        "" => name == "id",
        _ => name.strip_prefix(stem).is_some_and(|end| ENDINGS.contains(&end)),
    };
    let tracked =
        || stems.iter().find_map(|stem| words.iter().position(|words| is_called(stem, words.concat())));
    let label = Names::new(&header.names).require(context.label(), "").ok();
    tagged.or_else(tracked).filter(|&column| Some(column) != label)
}

/// `table` itself, unless it says whose each row is. Then that column is its key, if it has several values.
pub(super) fn tell_apart(
    table: Box<dyn Reader>,
    context: &Context,
    ahead: &mut Ahead,
) -> Result<Box<dyn Reader>> {
    let (own, options) = (table.header(), &context.options);
    let frame = own.names.iter().position(|name| names::is_frame(name));
    let stems = match () {
        () if !has_points(own) => Vec::new(),
        () if frame.is_none() => TRACKED.to_vec(),
        () => [&TRACKED[..], &NUMBERED].concat(),
    };
    let names = Names::new(&own.names);
    let settled = names.select(&[&options.ignore[..], &options.features].concat(), "").unwrap_or_default();
    let is_open =
        |&column: &usize| settled.get(column) != Some(&true) && !context.is_feature(&own.names[column]);
    let column = named(own, context, &stems).filter(is_open);
    // A slot for one animal, such as SLEAP's `inst0`, may pass from track to track.
    let slots = (0..own.names.len()).filter(|&slot| !stems.is_empty() && own.names[slot].ends_with(".track"));
    let mut identities: Vec<_> = slots.filter(is_open).collect();
    if options.key.is_some() || column.is_none() && identities.is_empty() {
        return Ok(table);
    }
    let mut header = own.clone();
    if let Some(column) = column {
        let name = &own.names[column];
        header.declared[column] = Declared::Aside;
        if names::has_word(name, "identifier") {
            // Movebank's flag for a row that is no outlier.
            names.find("visible").inspect(|&flag| header.declared[flag] = Declared::Aside);
        }
        header.key = has_several(name, ahead)?.then_some(column);
        identities.extend(Some(column).filter(|_| !names::same(name, "id")).or(header.key));
    }
    header.identities = identities;
    Ok(Box::new(Individuals { table, header, columns: column.zip(frame), untracked: None }))
}

fn has_several(name: &str, ahead: &mut Ahead) -> Result<bool> {
    let Some(column) = ahead.column(name)? else { return Ok(false) };
    let (mut seen, mut recurs) = (HashSet::new(), !names::same(name, "id"));
    ahead.find(|row| {
        let cell = row.cell(column);
        recurs |= !cell.is_empty() && !seen.insert(cell.to_text());
        recurs && seen.len() > 1 || seen.len() > MOST_IDS
    })?;
    Ok(recurs && seen.len() > 1)
}

/// Refuses a frame with several rows that nothing tells apart, as a tracker writes them before it has tracked.
struct Individuals {
    table: Box<dyn Reader>,
    header: Header,
    /// Those of the individual and the frame.
    columns: Option<(usize, usize)>,
    /// The frame of the last row that was nobody's.
    untracked: Option<f64>,
}

impl Reader for Individuals {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let step = self.table.read(record, wait)?;
        if let (Step::Row, Some((individual, frame))) = (&step, self.columns)
            && record.cell(individual).is_empty()
            && let Some(frame) = record.cell(frame).number()
            && self.untracked.replace(frame) == Some(frame)
        {
            let fault = message!(
                "frame {} has several rows, and {} does not say whose they are; track the animals, give --key if \
                 another column tells them apart, or --ignore this one to pool them",
                frame,
                quoted(&self.header.names[individual])
            );
            return Ok(Step::Bad(Error::data(fault)));
        }
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.table.take_notices()
    }
}
