//! Tidy tables of poses, with a row for each point and frame.

use crate::context::Context;
use crate::message::{message, quoted};
use crate::names::{self, Names};
use crate::records::points::{Part, Trust};
use crate::records::{Header, Reader, Sampled};
use crate::reshape::wide::{Plan, Spread, Wide};
use crate::reshape::{Ahead, individuals};
use crate::{Error, Result};

/// What the column of points is called. Beside times alone, the later ones could as well be sensors.
const POINT_NAMES: [&str; 3] = ["keypoint", "bodypart", "landmark"];
const NODE_NAMES: [&str; 4] = ["node", "joint", "point", "marker"];
const ENDINGS: [&str; 6] = ["", "s", "name", "id", "idx", "index"];

/// `table` itself, unless its points are stacked.
pub(in crate::reshape) fn unstack(
    table: Box<dyn Reader>,
    context: &Context,
    ahead: &mut Ahead,
) -> Result<Box<dyn Reader>> {
    let Some(plan) = plan(table.header(), context) else { return Ok(table) };
    let name = quoted(&table.header().names[plan.values[0].by[0]]);
    if !ahead.exists() && context.options.series.is_none() {
        return Err(Error::data(message!(
            "each row is one of the points in {}; name that column in --series to read the pipe to its end and \
             join them, or in --key to keep them apart",
            name
        )));
    }
    let mut table = Sampled::new(table);
    table.hold_first(true);
    let notice = |columns| {
        message!(
            "the points in {} became {} columns, with a row for each frame; --series none leaves the table as it is",
            name,
            columns
        )
    };
    Ok(Box::new(Wide::new(table, &plan, context, notice)?))
}

fn plan(header: &Header, context: &Context) -> Option<Plan> {
    let (all, options) = (&header.names, &context.options);
    let names = Names::new(all);
    let given = |name: &Option<String>| names.require(name.as_deref()?, "").ok();
    let clocks =
        (0..all.len()).filter(|&column| names::is_frame(&all[column]) || names::is_time(&all[column]));
    let mut clocks: Vec<_> = clocks.collect();
    let frame = clocks.iter().copied().find(|&column| names::is_frame(&all[column]));
    let time = frame.or(given(&options.time_column)).or(clocks.first().copied())?;
    let is_called = |name: &str, stems: &[&str]| {
        let name = names::words(name).concat();
        stems.iter().any(|stem| name.strip_prefix(stem).is_some_and(|end| ENDINGS.contains(&end)))
    };
    let node = all
        .iter()
        .position(|name| is_called(name, &POINT_NAMES) || frame.is_some() && is_called(name, &NODE_NAMES))?;
    let (key, label) = (given(&options.key), names.require(context.label(), "").ok());
    if [key, label].contains(&Some(node)) || options.series.is_some() && given(&options.series) != Some(node)
    {
        return None;
    }
    let mut values = Vec::new();
    // xarray stacks the axes too.
    if let (Some(space), Some(position)) = (names.find("space"), names.find("position")) {
        values.push(Spread { by: vec![node, space], ..Spread::new(position, node, None) });
    } else {
        names.find("x").and(names.find("y"))?;
    }
    for (column, name) in all.iter().enumerate() {
        match Part::named(&name.to_lowercase()) {
            None | Some(Part::Error | Part::Trust(Trust::Initial)) => {}
            Some(_) => values.push(Spread::new(column, node, Some(name))),
        }
    }
    let individual = individuals::column(header, context).filter(|&column| Some(column) != key);
    clocks.extend(given(&options.time_column).filter(|column| !clocks.contains(column)));
    clocks.retain(|&column| column != time);
    let keys = key.into_iter().chain(individual).collect();
    // A stream that learns from these columns as they are goes on doing so.
    let is_settled = context.is_feature(&all[values[0].column]);
    (!is_settled).then_some(Plan { time, keys, clocks, label, values, lists_changes: false })
}
