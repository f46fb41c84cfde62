//! Where one file keeps the stream's columns, and the step from its records to rows of a batch.

use super::clock::RowClock;
use super::reading::Reading;
use crate::batch::Entry;
use crate::columns::layout::{Layout, Role};
use crate::message::{Position, counted, listed, message, quoted};
use crate::names::Names;
use crate::records::{self, Cell, Header, Medium, Record, Samples, Slot};
use crate::texts::Place;
use crate::values::digits::short_decimal;
use crate::values::number::{self, Numbers};
use crate::values::time::{Clock, Time};
use crate::values::unit;
use crate::{Batch, Decimal, Error, Result, Separator, limits};

struct Feature {
    cell: usize,
    width: usize,
    reading: Reading,
    /// From the file's unit to the stream's.
    factor: f64,
    /// How many features from this one on are single numbers that are used as they stand, in adjacent cells.
    run: usize,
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
    /// The cells that say whose a row is, and are not the key, each with the one value that it may have.
    identities: Vec<(usize, String)>,
    numbers: Numbers,
    /// Words that mean "no reading". Codes that are numbers are left to the stream.
    missing_words: Vec<String>,
    /// A row may leave out its last cells as long as it has this many.
    least_cells: usize,
    separator: Option<Separator>,
    /// The row of an image that cannot be read keeps its cells, which say which image it is.
    lists_images: bool,
    pub clock: RowClock,
    time_text: String,
    /// The file's columns that the stream does not have.
    pub left_out: Vec<String>,
}

impl Binding {
    /// `rows` are the file's first.
    pub(crate) fn new(
        layout: &Layout,
        header: &Header,
        rows: &[&Record],
        mark: Option<Decimal>,
        missing: &[String],
        clock: RowClock,
    ) -> Result<Self> {
        let names = Names::new(&header.names);
        let (mut features, mut passed, mut label) = (Vec::new(), Vec::new(), None);
        let mut used = vec![false; header.names.len()];
        for column in &layout.columns {
            let cell = names.find(&column.name).filter(|&cell| !std::mem::replace(&mut used[cell], true));
            match (column.role, cell) {
                (Role::Feature(width), Some(cell)) => {
                    features.push(Feature {
                        cell,
                        width,
                        reading: column.reading.clone(),
                        factor: 1.0,
                        run: 0,
                    });
                    passed.extend(
                        column.is_passed().then_some(Passed { cell: Some(cell), role: Role::Passed }),
                    );
                }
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
        let missing_words = missing.iter().filter(|code| !number::is_number(code)).cloned().collect();
        // One row that ends before a feature was cut off. Many such rows are the file's way to write a missing value.
        let needed = features
            .iter()
            .filter(|feature| feature.reading != Reading::Late)
            .map(|feature| feature.cell + 1)
            .max()
            .unwrap_or(0);
        let short = rows.iter().filter(|row| row.short.is_some_and(|cells| cells < needed)).count();
        let least_cells = if short >= 3.max(rows.len() / 10) { 0 } else { needed };
        let is_pooled =
            |&&cell: &&usize| passed.iter().any(|own| own.cell == Some(cell) && own.role != Role::Key);
        let identities =
            header.identities.iter().filter(is_pooled).map(|&cell| (cell, String::new())).collect();
        let (names, separator) = (header.names.clone(), header.separator);
        let mut binding = Self {
            names,
            features,
            passed,
            label,
            identities,
            numbers,
            missing_words,
            least_cells,
            separator,
            lists_images: header.medium == Medium::Images,
            clock,
            time_text: String::new(),
            left_out,
        };
        binding.find_runs();
        binding.learn_decimal_mark(rows[0]);
        Ok(binding)
    }

    /// Has some cells multiplied, each by its factor.
    pub(crate) fn convert(&mut self, factors: &[(usize, f64)]) {
        for &(cell, factor) in factors {
            self.features
                .iter_mut()
                .filter(|feature| feature.cell == cell)
                .for_each(|feature| feature.factor = factor);
        }
        self.find_runs();
    }

    fn find_runs(&mut self) {
        let (mut next_cell, mut run) = (0, 0);
        for feature in self.features.iter_mut().rev() {
            let is_plain = feature.width == 1 && feature.reading == Reading::Plain && feature.factor == 1.0;
            let following = if next_cell == feature.cell + 1 { run } else { 0 };
            (next_cell, run) = (feature.cell, if is_plain { following + 1 } else { 0 });
            feature.run = run;
        }
    }

    /// Lets the whole of a row settle the decimal mark before any cell of it is read.
    fn learn_decimal_mark(&mut self, record: &Record) {
        for feature in &self.features {
            if let Cell::Text(text) = record.cell(feature.cell) {
                self.numbers.learn_from(unit::split(text.trim()).map_or(text.trim(), |(digits, _)| digits));
            }
        }
    }

    /// Adds `record` to `batch`, as a bad row if it has a fault.
    pub(crate) fn push(&mut self, record: &Record, batch: &mut Batch) {
        if record.is_blank() {
            return self.push_blank(record, batch);
        }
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
        let label = match self.label.map_or(Cell::Text(""), |cell| record.cell(cell)) {
            Cell::Text(class)
                if self.numbers.mark == Some(Decimal::Comma)
                    && class.contains(',')
                    && number::is_number(class.trim()) =>
            {
                batch.texts.store(Cell::Text(&class.replace(',', ".")))
            }
            class => batch.texts.store(class),
        };
        let (time, written) = self.clock.tell(record, &mut self.time_text);
        let time = (time, batch.texts.store(written));
        batch.end_row(record.position, fault, self.numbers.mark, label, time);
    }

    /// Whether the first column is the time, and all others are features as they stand, as is usual in sound.
    pub(crate) fn takes_samples(&self) -> bool {
        self.clock.column() == Some(0)
            && matches!(self.passed[..], [Passed { cell: Some(0), role: Role::Passed }])
            && self.features.len() + 1 == self.names.len()
            && self.features.first().is_none_or(|first| first.cell == 1 && first.run == self.features.len())
    }

    /// What [`Self::push`] would do for each of these rows, if it [takes them](Self::takes_samples).
    pub(crate) fn push_samples(&self, samples: &Samples, batch: &mut Batch) {
        // Times are worked out first, in a loop whose divisions can overlap.
        let (first_row, times) = (samples.rows.start, Vec::from_iter(samples.times()));
        let (start, width) = (batch.values.len(), self.features.len());
        batch.values.extend(samples.values());
        batch.cells.extend(times.iter().map(|&time| batch.texts.store(Cell::Number(time))));
        batch.entries.extend(times.iter().enumerate().map(|(index, &value)| Entry {
            position: Position::Row(first_row + index as u64),
            start: Some(start + index * width),
            fault: None,
            follows_break: false,
            time: Some(Time { value, clock: Clock::Number }),
            time_text: Place::Empty,
            label: Place::Empty,
            decimal: self.numbers.mark,
        }));
    }

    /// Adds a row with only empty cells. It lacks every value, and without its key it is of no model.
    #[cold]
    fn push_blank(&mut self, record: &Record, batch: &mut Batch) {
        self.passed.iter().for_each(|_| batch.push_cell(Cell::Text("")));
        batch.values.resize(batch.values.len() + batch.shape.width, f64::NAN);
        let (time, written) = self.clock.tell(record, &mut self.time_text);
        let time = (time, batch.texts.store(written));
        batch.end_row(record.position, None, self.numbers.mark, Place::Empty, time);
        if let Some(entry) = batch.entries.last_mut().filter(|_| batch.shape.key.is_some()) {
            entry.start = None;
        }
    }

    /// Adds a row whose cells cannot be told apart.
    pub(crate) fn push_malformed(&mut self, record: &Record, fault: Error, batch: &mut Batch) {
        for passed in &self.passed {
            let cell = passed.cell.filter(|_| self.lists_images);
            batch.push_cell(cell.map_or(Cell::Text(""), |cell| record.cell(cell)));
        }
        // A clock that counts rows counts this one too.
        self.clock.tell(&Record::default(), &mut self.time_text);
        batch.end_row(record.position, Some(fault), self.numbers.mark, Place::Empty, (None, Place::Empty));
    }

    fn push_features(&mut self, record: &Record, values: &mut Vec<f64>) -> Result<()> {
        if let Some(cells) = record.short.filter(|&cells| cells < self.least_cells) {
            return Err(records::wrong_width(cells, self.names.len(), self.separator));
        }
        let mut index = 0;
        while let Some(&Feature { cell, run, .. }) = self.features.get(index) {
            let slots = record.slots.get(cell..cell + run).unwrap_or_default();
            let count =
                push_plain(slots, record.text.as_bytes(), self.numbers.mark == Some(Decimal::Point), values);
            index += count;
            if count == 0 {
                self.push_feature(index, record, values)?;
                index += 1;
            }
        }
        Ok(())
    }

    fn push_feature(&mut self, index: usize, record: &Record, values: &mut Vec<f64>) -> Result<()> {
        let (Feature { cell, width, reading, factor, .. }, start) = (&self.features[index], values.len());
        let (cell, width) = (*cell, *width);
        let here = |error: Error| error.in_column(&self.names[cell]);
        match (record.cell(cell), width) {
            (Cell::Text(text), _) if self.missing_words.iter().any(|word| word == text.trim()) => {
                values.resize(start + width, f64::NAN)
            }
            (Cell::Text(text), 1) if matches!(reading, Reading::Plain) => {
                values.push(self.numbers.parse(text).map_err(here)?)
            }
            (cell, _) if !matches!(reading, Reading::Plain) => {
                reading.push(&cell.to_text(), &mut self.numbers, values).map_err(here)?
            }
            (Cell::Number(number), 1) => values.push(number),
            (Cell::Vector(vector), _) if vector.len() == width => values.extend_from_slice(vector),
            (Cell::Text(""), _) => values.resize(start + width, f64::NAN),
            (other, _) => {
                let found = if let Cell::Vector(vector) = other { vector.len() } else { 1 };
                let found = counted(found as u64, "value");
                return Err(here(Error::data(format!("it has {found} where earlier rows have {width}"))));
            }
        }
        values[start..].iter_mut().for_each(|value| *value *= factor);
        if let Some(value) = values[start..].iter().find(|value| value.abs() > limits::MAGNITUDE) {
            return Err(here(Error::data(message!(
                "{} is beyond the limit of ±{}; mend the cell, scale the column, or --ignore it",
                format!("{value:e}"),
                format!("{:e}", limits::MAGNITUDE)
            ))));
        }
        Ok(())
    }

    fn check_passed(&mut self, record: &Record) -> Result<()> {
        for (cell, first) in self.identities.iter_mut().filter(|(cell, _)| !record.cell(*cell).is_empty()) {
            let own = record.cell(*cell).to_text();
            if first.is_empty() {
                *first = own;
            } else if own != *first {
                let fault = message!(
                    "{} follows {}, so the rows are of several individuals; --key keeps them apart, and --ignore \
                     with this column pools them",
                    quoted(&own),
                    quoted(first)
                );
                return Err(Error::data(fault).in_column(&self.names[*cell]).lasting());
            }
        }
        for passed in &self.passed {
            let Some(cell) = passed.cell else { continue };
            let text = if let Cell::Text(text) = record.cell(cell) { Some(text.trim()) } else { None };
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

/// Adds the values of the first `slots`, as long as they are plainly numbers within the limit, and counts them.
#[inline(never)]
fn push_plain(slots: &[Slot], text: &[u8], has_point: bool, values: &mut Vec<f64>) -> usize {
    // Room is made a little at a time, since the next cell may be the end of it.
    let (start, slots) = (values.len(), &slots[..slots.len().min(64)]);
    values.resize(start + slots.len(), 0.0);
    let within_limit = |number: &f64| number.abs() <= limits::MAGNITUDE;
    let mut count = 0;
    for (slot, value) in slots.iter().zip(&mut values[start..]) {
        let number = match *slot {
            Slot::Text(start, end) => short_decimal(text, start, end, has_point).or_else(|| {
                has_point.then(|| fast_float2::parse(&text[start..end]).ok().filter(within_limit))?
            }),
            Slot::Number(number) => Some(number).filter(within_limit),
            Slot::Vector(..) => None,
        };
        let Some(number) = number else { break };
        (*value, count) = (number, count + 1);
    }
    values.truncate(start + count);
    count
}

fn is_total(text: &str) -> bool {
    ["total", "totals", "grand total"]
        .iter()
        .any(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word))
}
