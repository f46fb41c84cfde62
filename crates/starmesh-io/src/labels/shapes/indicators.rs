//! A column of 0 and 1 for each class, as BORIS's binary table and DeepEthogram's labels have.

use indexmap::IndexMap;

use crate::labels::table::{Ends, Rows};
use crate::labels::{LabelTable, counters, titles};
use crate::values::number;
use crate::values::time::{self, Time};
use crate::{Error, Result, names};

/// So many steps between times show how far apart neighbours are.
const LEAST_STEPS: usize = 7;

/// Whether a cell has its class, or nothing where nobody has looked.
type Indicator = Option<bool>;

fn indicator(cell: &str) -> Option<Indicator> {
    match number::either(cell).or(number::boolean(cell)) {
        Some(1.0) => Some(Some(true)),
        Some(0.0) => Some(Some(false)),
        Some(-1.0) => Some(None),
        _ => number::is_missing(cell).then_some(None),
    }
}

fn has_class(cell: &str) -> bool {
    indicator(cell) == Some(Some(true))
}

/// Turns such a table into one with a column of classes, and says whether it is one.
pub(in crate::labels) fn melt(table: &mut LabelTable) -> Result<bool> {
    let ends = Ends::find(table).filter(|_| !table.names.is_empty());
    let is_place = |column: usize| {
        let name = &table.names[column];
        name.is_empty() || names::is_time(name) || names::is_frame(name) || counters::is_index(name)
    };
    let tiers = table.track_columns();
    let is_selector = |column: &usize| {
        table.names.get(*column).is_some_and(|name| {
            is_place(*column)
                || names::is_bookkeeping(name)
                || names::is_remark(name) && table.column(*column).any(|cell| indicator(cell).is_none())
                || titles::names_files(name)
                || names::has_word(name, "epoch")
        }) || table.key == Some(*column)
            || tiers.contains(column)
            || ends.as_ref().is_some_and(|ends| ends.uses(*column))
    };
    let (selectors, classes): (Vec<_>, Vec<_>) = (0..table.width()).partition(is_selector);
    let is_indicator = |&column: &usize| table.column(column).all(|cell| indicator(cell).is_some());
    let filled = classes.iter().filter(|&&column| !table.column(column).all(number::is_missing));
    // Two lines without a header could be a row's number and its class.
    if filled.count() < 2
        || !classes.iter().all(is_indicator)
        || table.names.is_empty() && table.rows.len() < 3
    {
        return Ok(false);
    }
    let place = selectors.iter().copied().filter(|&column| is_place(column));
    let place = place.min_by_key(|&column| table.names[column].is_empty()).filter(|_| ends.is_none());
    let names =
        Vec::from_iter((0..table.width()).map(|n| table.names.get(n).cloned().unwrap_or(n.to_string())));
    let crowded = table
        .rows
        .iter()
        .find(|(_, cells)| classes.iter().filter(|&&own| has_class(&cells[own])).count() > 1);
    let melter = Melter { table, selectors: &selectors, classes: &classes, names: &names };
    let (rows, added): (_, &[&str]) = match (&ends, place, crowded) {
        (Some(_), ..) => (melter.each_cell(), &["label", ""]),
        (None, None, None) => (melter.one_hot(), &["label"]),
        (None, None, Some((position, _))) if !selectors.is_empty() => {
            let fault = "this row has a 1 for several classes; name the column of one with --label-column";
            return Err(Error::data(fault).at(*position));
        }
        (None, None, Some(_)) => (melter.runs(None), &["label", "", "row", ""]),
        (None, Some(place), _) => (melter.runs(Some(place)), &["label", "", place_name(table, place), ""]),
    };
    if rows.is_empty() {
        return Err(Error::data("none of its cells is 0 or 1, so there are no marks in it"));
    }
    let kept = selectors.iter().map(|&column| if Some(column) == place { "" } else { &names[column] });
    let kept = Vec::from_iter(kept.chain(added.iter().copied()).map(str::to_owned));
    let (class, added) = (selectors.len(), added.len());
    table.listed = (selectors.is_empty() && added > 1).then_some(table.rows.len());
    table.key = table.key.and_then(|key| selectors.iter().position(|&column| column == key));
    (table.names, table.rows, table.class, table.is_class_named) = (kept, rows, class, true);
    table.absence = (added > 1).then_some(class + 1);
    table.ends = if added > 2 { Some(Ends::paired(table, class + 2, class + 3)) } else { Ends::find(table) };
    Ok(true)
}

/// pandas leaves its index unnamed, be that a count or a time.
fn place_name(table: &LabelTable, place: usize) -> &str {
    match &*table.names[place] {
        "" if table
            .column(place)
            .all(|cell| number::plain(cell).is_some_and(|count| count.fract() == 0.0)) =>
        {
            "index"
        }
        "" => "time",
        name if counters::is_index(name) && !names::same(name, "row") => "index",
        name => name,
    }
}

/// Each row that it makes has the `selectors`, and then a class.
struct Melter<'a> {
    table: &'a LabelTable,
    selectors: &'a [usize],
    classes: &'a [usize],
    names: &'a [String],
}

impl Melter<'_> {
    fn row<const N: usize>(&self, cells: &[String], rest: [&str; N]) -> Vec<String> {
        self.selectors.iter().map(|&column| &*cells[column]).chain(rest).map(str::to_owned).collect()
    }

    /// A row for each row, with its only class or none.
    fn one_hot(&self) -> Rows {
        let row = |(position, cells): &(_, Vec<String>)| {
            let class = self.classes.iter().find(|&&column| has_class(&cells[column]));
            (*position, self.row(cells, [class.map_or("", |&column| &self.names[column])]))
        };
        self.table.rows.iter().map(row).collect()
    }

    /// A row for each 0 and each 1, with its [absence](LabelTable::absence).
    fn each_cell(&self) -> Rows {
        let cells =
            self.table.rows.iter().flat_map(|row| self.classes.iter().map(move |&column| (row, column)));
        let row = |((position, cells), column): (&(_, Vec<String>), usize)| {
            let absence = absence(indicator(&cells[column])??);
            Some((*position, self.row(cells, [&self.names[column], absence])))
        };
        cells.filter_map(row).collect()
    }

    /// The same for each run of them, with its first and last `place`, or else row.
    fn runs(&self, place: Option<usize>) -> Rows {
        let rows = &self.table.rows;
        let is_scope = |&&column: &&usize| {
            let name = &self.names[column];
            self.table.key == Some(column) || titles::names_files(name) || titles::names_tracks(name)
        };
        let scope = Vec::from_iter(self.selectors.iter().filter(is_scope));
        let mut strands = IndexMap::<_, Vec<_>>::new();
        for (row, (_, cells)) in rows.iter().enumerate() {
            strands.entry(Vec::from_iter(scope.iter().map(|&&column| &cells[column]))).or_default().push(row);
        }
        let place_of = |row: usize| place.map_or_else(|| row.to_string(), |place| rows[row].1[place].clone());
        let is_counted = place.is_none_or(|place| {
            let name = place_name(self.table, place);
            counters::is_index(name) || names::is_frame(name)
        });
        let order = place.and_then(|place| time::only_order(self.table.column(place)));
        let value = |row: usize| Some(Time::recognise(&place_of(row), order)?.value);
        let step = |a: usize, b: usize| Some(value(b)? - value(a)?);
        let mut melted = Rows::new();
        for strand in strands.values() {
            let mut steps = Vec::from_iter(strand.windows(2).filter_map(|two| step(two[0], two[1])));
            steps.sort_by(f64::total_cmp);
            // Lines are left out where nobody has looked, so only neighbours make a run. A few times show no pace.
            let usual = steps.get(steps.len() / 2).filter(|_| steps.len() >= LEAST_STEPS);
            let longest = if is_counted { 1.0 } else { usual.map_or(0.0, |usual| 1.5 * usual) };
            for stretch in
                strand.chunk_by(|&a, &b| step(a, b).is_some_and(|step| (0.0..=longest).contains(&step)))
            {
                for &column in self.classes {
                    let state = |row: usize| indicator(&rows[row].1[column]).flatten();
                    for run in stretch.chunk_by(|&a, &b| state(a) == state(b)) {
                        let (Some(is_present), (position, cells)) = (state(run[0]), &rows[run[0]]) else {
                            continue;
                        };
                        let [start, end] = [run[0], run[run.len() - 1]].map(place_of);
                        melted.push((
                            *position,
                            self.row(cells, [&self.names[column], absence(is_present), &start, &end]),
                        ));
                    }
                }
            }
        }
        melted
    }
}

fn absence(is_present: bool) -> &'static str {
    if is_present { "" } else { "0" }
}
