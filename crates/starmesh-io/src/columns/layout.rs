//! Which columns are features, and what the others are for.

use crate::columns::names::{self, Names};
use crate::message::{counted, listed, quoted};
use crate::records::{Cell, Declared, Header, Record};
use crate::values::{number, time};
use crate::{Error, Options, Result, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// This many features: one, or the length of a vector.
    Feature(usize),
    Label,
    Key,
    Passed,
    /// Passed through on the evidence of the first rows alone, so a number in it is an error.
    PresumedText,
    /// A vector that is not used, and too long to pass through.
    Dropped,
}

impl Role {
    pub(crate) fn is_passed(self) -> bool {
        matches!(self, Self::Key | Self::Passed | Self::PresumedText)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: String,
    pub role: Role,
}

/// The columns of a stream.
#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub columns: Vec<Column>,
    /// The passed-through column that holds times.
    pub time: Option<String>,
}

/// What the rows after the first hold in one column. Only a file can be asked.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    numbers: usize,
    words: usize,
    vector: Option<usize>,
}

impl Tally {
    fn add(&mut self, cell: Cell) {
        match cell {
            Cell::Text(text) if number::is_missing(text.trim()) => {}
            Cell::Text(text) if number::boolean(text.trim()).is_some() => self.numbers += 1,
            Cell::Text(text) if !number::is_number(text.trim()) => self.words += 1,
            Cell::Vector(vector) => self.vector = self.vector.or(Some(vector.len())),
            _ => self.numbers += 1,
        }
    }
}

/// Everything that roles are settled from.
pub(crate) struct Evidence<'a> {
    pub header: &'a Header,
    /// The first rows, of which there is at least one. A pipe is asked for no more.
    pub rows: &'a [&'a Record],
    pub options: &'a Options,
    /// The layout of the run that this one continues.
    pub earlier: Option<&'a Layout>,
    /// Columns that a labels file refers to.
    pub referred: &'a [String],
}

impl Layout {
    pub(crate) fn settle(evidence: &Evidence) -> Result<Self> {
        let Evidence { header, rows, options, .. } = *evidence;
        let first = rows[0];
        let names = Names::new(&header.names);
        let tally = |index: usize| {
            let mut tally = Tally::default();
            rows[1..].iter().for_each(|row| tally.add(row.cell(index)));
            tally
        };
        let given = given_roles(evidence, &names)?;
        let mut columns = Vec::new();
        for (index, name) in header.names.iter().enumerate() {
            let cell = first.cell(index);
            let role =
                given[index].unwrap_or_else(|| guess(name, header.declared[index], cell, || tally(index)));
            let role = match (role, cell) {
                (Role::Feature(_), Cell::Vector(vector)) => Role::Feature(vector.len()),
                (Role::Feature(1), Cell::Text("")) => Role::Feature(tally(index).vector.unwrap_or(1)),
                (Role::Passed | Role::PresumedText, Cell::Vector(_)) => Role::Dropped,
                _ => role,
            };
            columns.push(Column { name: name.clone(), role });
        }
        let is_passed = |&index: &usize| columns[index].role.is_passed();
        let passed = || (0..columns.len()).filter(is_passed);
        let named_times = || passed().filter(|&index| names::is_time(&header.names[index]));
        let time = match &options.time_column {
            Some(name) => Some(names.require(name, "--time-column")?),
            None => {
                (evidence.earlier.and_then(|earlier| names.find(earlier.time.as_ref()?)).filter(is_passed))
                    // Beside a column of times of day, one of dates is too coarse to show a gap.
                    .or_else(|| {
                        let date = first.cell(named_times().next()?).to_text();
                        let is_bare = time::is_date(&date) && !date.contains(':');
                        named_times()
                            .find(|&index| is_bare && time::is_time_of_day(&first.cell(index).to_text()))
                    })
                    .or_else(|| named_times().next())
                    .or_else(|| passed().find(|&index| time::is_date(&first.cell(index).to_text())))
            }
        };
        let mut layout = Self { time: time.map(|index| header.names[index].clone()), columns };
        if let Some(earlier) = evidence.earlier {
            layout.continue_from(earlier, &names)?;
        }
        if layout.width() > limits::FEATURES {
            return Err(Error::data(format!(
                "a row has more than the limit of {} features",
                limits::FEATURES
            )));
        }
        Ok(layout)
    }

    /// Holds the features to those of an earlier run, and puts them in its order.
    fn continue_from(&mut self, earlier: &Self, names: &Names) -> Result<()> {
        let mut places = Vec::new();
        for (name, width) in earlier.features() {
            let place = names.find(name).ok_or_else(|| {
                Error::data(format!(
                    "there is no column {}; the saved model's features are {}",
                    quoted(name),
                    listed(earlier.features().map(|(name, _)| name))
                ))
            })?;
            if let Role::Feature(found) = self.columns[place].role
                && found != width
            {
                let message =
                    format!("it has {}, but the saved model has {width}", counted(found as u64, "value"));
                return Err(Error::data(message).in_column(name));
            }
            places.push(place);
        }
        let mut slots = places.clone();
        slots.sort_unstable();
        let current =
            (0..self.columns.len()).filter(|&index| matches!(self.columns[index].role, Role::Feature(_)));
        if !current.eq(slots.iter().copied()) {
            return Err(Error::usage(format!(
                "these options choose other features than the saved model's ({}); drop them, or start a new state",
                listed(earlier.features().map(|(name, _)| name))
            )));
        }
        let ordered: Vec<_> = places.iter().map(|&place| self.columns[place].clone()).collect();
        slots.into_iter().zip(ordered).for_each(|(slot, column)| self.columns[slot] = column);
        Ok(())
    }

    /// The name and width of each feature column.
    pub(crate) fn features(&self) -> impl Iterator<Item = (&str, usize)> {
        self.columns.iter().filter_map(|column| match column.role {
            Role::Feature(width) => Some((column.name.as_str(), width)),
            _ => None,
        })
    }

    pub(crate) fn width(&self) -> usize {
        self.features().map(|(_, width)| width).sum()
    }

    /// The column that feature number `index` comes from.
    pub(crate) fn feature_column(&self, mut index: usize) -> &str {
        let holds = |&(_, width): &(&str, usize)| index.checked_sub(width).map(|rest| index = rest).is_none();
        self.features().find(holds).map_or("", |(name, _)| name)
    }

    pub(crate) fn passed(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.role.is_passed()).map(|column| column.name.as_str())
    }

    pub(crate) fn passed_index(&self, name: &str) -> Option<usize> {
        self.passed()
            .position(|other| other == name)
            .or_else(|| self.passed().position(|other| names::same(other, name)))
    }

    pub(crate) fn named(&self, role: Role) -> Option<&str> {
        self.columns.iter().find(|column| column.role == role).map(|column| column.name.as_str())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// One line that says which column is which.
    pub(crate) fn describe(&self) -> String {
        let features = listed(self.features().map(|(name, _)| name));
        let mut line = format!("{}: {features}", counted(self.width() as u64, "feature"));
        for (title, names) in [
            ("label", listed(self.named(Role::Label))),
            ("key", listed(self.named(Role::Key))),
            ("passed through", listed(self.passed().filter(|&name| Some(name) != self.named(Role::Key)))),
        ] {
            if !names.is_empty() {
                line += &format!("; {title}: {names}");
            }
        }
        line
    }
}

/// The roles that the options or an earlier run dictate. A feature's width is filled in later.
fn given_roles(evidence: &Evidence, names: &Names) -> Result<Vec<Option<Role>>> {
    let Evidence { header, options, earlier, .. } = *evidence;
    let is_open = options.features.is_empty() && earlier.is_none();
    let mut roles = vec![(!is_open).then_some(Role::Passed); header.names.len()];
    for column in earlier.filter(|_| options.features.is_empty()).iter().flat_map(|earlier| &earlier.columns)
    {
        if let (Some(index), Role::Feature(_) | Role::PresumedText) = (names.find(&column.name), column.role)
        {
            roles[index] = Some(column.role);
        }
    }
    let features = names.select(&options.features, "--features")?;
    let ignored = names.select(&options.ignore, "--ignore")?;
    let time = options.time_column.as_ref().map(|name| names.require(name, "--time-column")).transpose()?;
    let referred: Vec<_> = evidence.referred.iter().filter_map(|name| names.find(name)).collect();
    for (index, role) in roles.iter_mut().enumerate() {
        if ignored[index] || time == Some(index) || referred.contains(&index) {
            *role = Some(Role::Passed);
        } else if features[index] {
            *role = Some(Role::Feature(1));
        }
    }
    let saved = |role| earlier.and_then(|earlier| earlier.named(role));
    let label = match &options.label_column {
        // A run that goes on from a saved model needs no labels, nor their column.
        Some(name) if saved(Role::Label).is_some_and(|saved| names::same(saved, name)) => names.find(name),
        Some(name) => Some(names.require(name, "--label-column")?),
        None => (names.find(saved(Role::Label).unwrap_or(names::DEFAULT_LABEL)))
            .or_else(|| header.declared.iter().position(|&declared| declared == Declared::Class)),
    };
    let key =
        options.key.as_deref().or(saved(Role::Key)).map(|name| names.require(name, "--key")).transpose()?;
    for (index, role, flag) in [(label, Role::Label, "the label"), (key, Role::Key, "the key")] {
        let Some(index) = index else { continue };
        let name = &header.names[index];
        if features[index] || roles[index] == Some(Role::Label) {
            return Err(Error::usage(format!("column {} is {flag}, and can be nothing else", quoted(name))));
        }
        if let Some(saved) = saved(role).filter(|saved| !names::same(saved, name)) {
            return Err(Error::usage(format!(
                "{flag} is column {} in the saved state, not {}",
                quoted(saved),
                quoted(name)
            )));
        }
        roles[index] = Some(role);
    }
    Ok(roles)
}

fn guess(name: &str, declared: Declared, first: Cell, later: impl Fn() -> Tally) -> Role {
    let text = match (declared, first) {
        _ if names::is_bookkeeping(name) => return Role::Passed,
        (Declared::Aside, _) => return Role::Passed,
        (Declared::Numeric, _) | (_, Cell::Number(_) | Cell::Vector(_)) => return Role::Feature(1),
        (_, Cell::Text(text)) => text.trim(),
    };
    if number::is_meant_as_number(text) || number::boolean(text).is_some() {
        return Role::Feature(1);
    }
    let later = later();
    match (later.numbers, later.words) {
        _ if later.vector.is_some() => Role::Feature(1),
        (0, 0) if !text.is_empty() && number::is_missing(text) => Role::Feature(1),
        (numbers, words) if numbers > words => Role::Feature(1),
        (1.., _) => Role::Passed,
        (0, _) => Role::PresumedText,
    }
}
