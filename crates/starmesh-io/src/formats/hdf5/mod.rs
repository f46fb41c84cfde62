//! HDF5: a pandas frame, SLEAP's analysis file, or ordinary datasets.

pub(super) mod file;
mod pandas;
mod pickle;
mod sleap;
mod walk;

pub(super) use file::File;
use walk::Contents;

use crate::context::Context;
use crate::message::{listed, message, quoted};
use crate::records::Reader;
use crate::{Error, Result};

pub(super) fn open(file: &File, context: &Context) -> Result<Box<dyn Reader>> {
    let (wanted, (_, datasets)) = (context.options.table.as_deref(), file.root.member_names()?);
    let has = |name: &str| datasets.iter().any(|dataset| dataset == name);
    if has("tracks") && has("node_names") && wanted.is_none_or(|wanted| wanted == "tracks") {
        return Ok(Box::new(sleap::Analysis::read(file)?));
    } else if has("videos_json") && has("instances") {
        return Err(Error::data("this is a SLEAP project; export its analysis file, as HDF5 or CSV"));
    } else if file.root.attribute("_NCProperties").is_ok() {
        // Its numbers mean nothing without its conventions of scales, fill values and calendars.
        return Err(Error::data("this is a NetCDF file; save its rows as CSV or Parquet"));
    }
    let Contents { frames, workspace, has_datasets, .. } = Contents::of(file)?;
    let keys = || listed(frames.iter().map(|(key, _)| key));
    let named = wanted.and_then(|wanted| frames.iter().find(|(key, _)| key == wanted.trim_matches('/')));
    Ok(Box::new(match (named, wanted, &frames[..]) {
        (Some((_, frame)), ..) => pandas::read(file, frame)?,
        (_, None, [(key, frame)]) => {
            let mut table = pandas::read(file, frame)?;
            let notice =
                message!("read the frame {}; --table can name the file's other datasets", quoted(key));
            table.notices.extend(has_datasets.then_some(notice));
            table
        }
        (_, None, [_, ..]) => {
            return Err(Error::data(message!(
                "the rows could be in any of {}; name one with --table",
                keys()
            )));
        }
        (_, Some(wanted), [_, ..]) if !has_datasets => {
            return Err(Error::usage(message!(
                "--table: there is no frame {}; give one of {}",
                quoted(wanted),
                keys()
            )));
        }
        _ => workspace.table(context)?,
    }))
}
