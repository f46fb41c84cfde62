//! Where one file keeps the stream's columns, and the step from its records to rows of a batch.

use crate::columns::layout::{Layout, Role};
use crate::columns::names::Names;
use crate::message::{counted, listed, message, quoted};
use crate::records::{Cell, Header, Record};
use crate::values::number::{self, Numbers};
use crate::{Batch, Decimal, Error, Result, limits};

struct Feature {
    cell: usize,
    width: usize,
}

struct Passed {
    /// A later file may lack a column that is only passed through.
    cell: Option<usize>,
    role: Role,
}

pub(crate) struct Binding {
    names: Vec<String>,
    features: Vec<Feature>,
    passed: Vec<Passed>,
    label: Option<usize>,
    numbers: Numbers,
    /// The file's columns that the stream does not have.
    pub left_out: Vec<String>,
}

impl Binding {
    pub(crate) fn new(layout: &Layout, header: &Header, mark: Option<Decimal>) -> Result<Self> {
        let names = Names::new(&header.names);
        let (mut features, mut passed, mut label) = (Vec::new(), Vec::new(), None);
        let mut used = vec![false; header.names.len()];
        for column in &layout.columns {
            let cell = names.find(&column.name).filter(|&cell| !std::mem::replace(&mut used[cell], true));
            match (column.role, cell) {
                (Role::Feature(width), Some(cell)) => features.push(Feature { cell, width }),
                (Role::Feature(_) | Role::Key, None) => {
                    return Err(Error::data(message!(
                        "there is no column {}, which the files before this one have; here there are {}. \
                         --features chooses the columns that all files share",
                        quoted(&column.name),
                        listed(&header.names)
                    )));
                }
                (Role::Label, _) => label = cell,
                (Role::Dropped, _) => {}
                (role, _) => passed.push(Passed { cell, role }),
            }
        }
        let left_out =
            header.names.iter().zip(used).filter(|(_, used)| !used).map(|(name, _)| name.clone()).collect();
        let numbers = Numbers::new(mark, header.separator);
        Ok(Self { names: header.names.clone(), features, passed, label, numbers, left_out })
    }

    /// Lets the whole of a row settle the decimal mark before any cell of it is read.
    pub(crate) fn learn_decimal_mark(&mut self, record: &Record) {
        for feature in &self.features {
            if let Cell::Text(text) = record.cell(feature.cell) {
                self.numbers.learn_from(text.trim());
            }
        }
    }

    /// Adds `record` to `batch`, as a bad row if it has a fault.
    pub(crate) fn push(&mut self, record: &Record, batch: &mut Batch) {
        let (start, mark) = (batch.values.len(), self.numbers.mark);
        let fault =
            self.push_features(record, &mut batch.values).and_then(|()| self.check_passed(record)).err();
        if fault.is_some() {
            batch.values.truncate(start);
            self.numbers.mark = mark;
        }
        for passed in &self.passed {
            batch.push_cell(passed.cell.map_or(Cell::Text(""), |cell| record.cell(cell)));
        }
        match self.label.map_or(Cell::Text(""), |cell| record.cell(cell)) {
            Cell::Text(class)
                if class.contains(',')
                    && self.numbers.mark == Some(Decimal::Comma)
                    && number::is_number(class.trim()) =>
            {
                batch.push_cell(Cell::Text(&class.replace(',', ".")));
            }
            class => batch.push_cell(class),
        }
        batch.end_row(record.position, fault, self.numbers.mark);
    }

    /// Adds a row whose cells cannot be told apart.
    pub(crate) fn push_malformed(&self, record: &Record, fault: Error, batch: &mut Batch) {
        (0..=self.passed.len()).for_each(|_| batch.push_cell(Cell::Text("")));
        batch.end_row(record.position, Some(fault), self.numbers.mark);
    }

    fn push_features(&mut self, record: &Record, values: &mut Vec<f64>) -> Result<()> {
        for &Feature { cell, width } in &self.features {
            let start = values.len();
            let here = |error: Error| error.in_column(&self.names[cell]);
            match (record.cell(cell), width) {
                (Cell::Text(text), 1) => values.push(self.numbers.parse(text).map_err(here)?),
                (Cell::Number(number), 1) => values.push(number),
                (Cell::Vector(vector), _) if vector.len() == width => values.extend_from_slice(vector),
                (Cell::Text(""), _) => values.resize(start + width, f64::NAN),
                (other, _) => {
                    let found = if let Cell::Vector(vector) = other { vector.len() } else { 1 };
                    let found = counted(found as u64, "value");
                    return Err(here(Error::data(format!("it has {found} where earlier rows have {width}"))));
                }
            }
            if let Some(value) = values[start..].iter().find(|value| value.abs() > limits::MAGNITUDE) {
                return Err(here(Error::data(message!(
                    "{} is beyond the limit of ±{}; mend the cell, scale the column, or --ignore it",
                    format!("{value:e}"),
                    format!("{:e}", limits::MAGNITUDE)
                ))));
            }
        }
        Ok(())
    }

    fn check_passed(&self, record: &Record) -> Result<()> {
        for passed in &self.passed {
            let Some(cell) = passed.cell else { continue };
            let value = record.cell(cell);
            let text = if let Cell::Text(text) = value { Some(text.trim()) } else { None };
            let fault = match (passed.role, text) {
                (Role::PresumedText, _)
                    if text.is_none_or(|text| number::is_number(text) && !number::is_missing(text)) =>
                {
                    let message = "this is a number, but the column began with text or empty, and so is not a \
                                   feature; settle it with --features or --ignore";
                    return Err(Error::data(message).in_column(&self.names[cell]).lasting());
                }
                (Role::Key, Some("")) => "the key is empty",
                (Role::Key, Some(key)) if key.len() > limits::NAME_BYTES => {
                    "the key is longer than 1024 bytes"
                }
                (Role::Passed | Role::PresumedText, Some(text)) if cell == 0 && is_total(text) => {
                    "this looks like a row of totals, not data; remove it"
                }
                _ => continue,
            };
            return Err(Error::data(fault).in_column(&self.names[cell]));
        }
        Ok(())
    }
}

fn is_total(text: &str) -> bool {
    ["total", "totals", "grand total"]
        .iter()
        .any(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word))
}
