//! Files of one stream that state different units for a column.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::reading::Reading;
use crate::message::{message, quoted};
use crate::names::Names;
use crate::records::{Declared, Header};
use crate::values::unit;
use crate::{Error, Result};

/// The unit of each feature column: the first that a file has stated for it.
pub(crate) type Units = BTreeMap<String, String>;

/// The cells of a file that are in another unit than the stream's, each with the factor that converts it.
pub(crate) fn reconcile(units: &mut Units, layout: &Layout, header: &Header) -> Result<Vec<(usize, f64)>> {
    let (names, mut factors) = (Names::new(&header.names), Vec::new());
    for (_, column) in layout.placed().filter(|(_, column)| column.reading == Reading::Plain) {
        let Some(cell) = names.find(&column.name) else { continue };
        let Some(found) = header.units.get(cell).and_then(|stated| unit::symbol(stated)) else { continue };
        let own = units.entry(column.name.clone()).or_insert_with(|| found.to_owned());
        match unit::ratio(found, own) {
            Some(1.0) => {}
            // A table may have codes for no reading, which a factor would turn into readings.
            Some(factor) if header.declared[cell] == Declared::Numeric => factors.push((cell, factor)),
            None if found.eq_ignore_ascii_case(own) => {}
            _ => {
                let fault = message!(
                    "it is in {} here, and in {} in the files before; save them in one unit, or leave it out of --features",
                    quoted(found),
                    quoted(own)
                );
                return Err(Error::data(fault).in_column(&column.name));
            }
        }
    }
    Ok(factors)
}
