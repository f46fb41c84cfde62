//! From a file of marks to a table of ranges or points.

use std::path::Path;

use super::class_column;
use super::files::DataFile;
use super::shapes::{changes, indicators, switches, tier_columns};
use super::table::{Ends, LabelTable};
use super::titles::{self, CLASS_NAMES};
use super::tools::{MarksFile, Sheet, boris, mne, raven};
use crate::names::{self, Names};
use crate::values::class;
use crate::{Error, Input, Options, Result};

impl LabelTable {
    /// `data` are the stream's files.
    pub(crate) fn read(path: &Path, options: &Options, key: Option<&str>, data: &[Input]) -> Result<Self> {
        let table = Self::read_any(path, options, key, data)?;
        table.ok_or_else(|| Error::data("there are no labels in it").in_file(path.display()))
    }

    /// Nothing if the file has no marks at all.
    pub(crate) fn read_any(
        path: &Path,
        options: &Options,
        key: Option<&str>,
        data: &[Input],
    ) -> Result<Option<Self>> {
        if path.is_dir() {
            let fault = "a folder of marks is for a study; give it to `starmesh propagate`, or give one file of marks";
            return Err(Error::usage(fault).in_file(path.display()));
        }
        let data = DataFile::all(data, options.key_from_name.as_deref());
        let file = MarksFile { path, options, data: &data };
        let table = file
            .read()
            .and_then(|sheet| (!sheet.rows.is_empty()).then(|| Self::new(&file, sheet, key)).transpose());
        Ok(table.map_err(|error| error.in_file(path.display()))?.map(|table| Self { data, ..table }))
    }

    /// There must be a row.
    fn new(file: &MarksFile, Sheet { names, rows, notices }: Sheet, key: Option<&str>) -> Result<Self> {
        let index = Names::new(&names);
        let given = file.options.label_column.as_deref().and_then(|name| index.find(name));
        let named = given.or_else(|| CLASS_NAMES.iter().find_map(|name| index.find(name)));
        let named = named.or(matches!(&names[..], [only] if titles::could_name_classes(only)).then_some(0));
        let mut table = Self {
            file: file.path.display().to_string(),
            class: named.unwrap_or(rows[0].1.len() - 1),
            is_class_named: named.is_some(),
            has_label_column: given.is_some(),
            names,
            rows,
            notices,
            origin: mne::origin(file),
            ..Self::default()
        };
        table.set_key(key);
        if named.is_none() {
            tier_columns::melt(&mut table);
        }
        if table.is_class_named || !indicators::melt(&mut table)? {
            table.find_ranges(file.options)?;
        }
        boris::remove_offset(&mut table, file)?;
        raven::count_from_files(&mut table)?;
        Ok(table)
    }

    /// Finds the columns of the class and of the ends, in whichever shape the marks have.
    fn find_ranges(&mut self, options: &Options) -> Result<()> {
        boris::name_unit(self);
        let ends = Ends::find(self);
        let switches = switches::find(self).filter(|_| ends.as_ref().is_none_or(|ends| ends.is_duration));
        self.ends = switches.clone().or(ends);
        if let Some(class) = self.named_class().or_else(|| class_column::find(self)) {
            (self.class, self.is_class_named) = (class, true);
        } else if class_column::is_lacking(self) {
            (self.class, self.is_class_named) = (self.width(), true);
            self.names.push(names::DEFAULT_LABEL.into());
            self.rows.iter_mut().for_each(|(_, cells)| cells.push(String::new()));
        }
        if self.ends.as_ref().is_some_and(|ends| ends.uses(self.class)) {
            return Err(Error::data("no column beside the ranges holds a class; add one named `label`"));
        }
        for (_, cells) in &mut self.rows {
            if let Some(class) = class::visible(&cells[self.class]) {
                cells[self.class] = class;
            }
        }
        let are_points = self.ends.is_none();
        match switches.or_else(|| are_points.then(|| switches::find_in_classes(self))?) {
            Some(ends) => {
                switches::pair(self, &ends)?;
                self.ends = Some(ends);
            }
            None if are_points => changes::close(self, options),
            None => {}
        }
        Ok(())
    }
}
