//! The states that are found in an input, named and placed by its own rows and times.

use std::io::{self, Write};

use starmesh::study::{FoundState, FoundStretch};
use starmesh::{Options, Propagator, same_class};
use starmesh_io::{EventReason, write_csv_line};

use crate::{Marks, Origin, Result, Span, Table, describe_input};

/// What was found, and the marks that were given.
#[derive(Debug, Clone)]
pub struct FoundStates {
    /// The largest first.
    pub states: Vec<NamedState>,
    /// How many rows were looked at.
    pub rows: usize,
    marks: Vec<(Span, String)>,
    /// The heading of the keys, if the stretches have any.
    key_column: Option<&'static str>,
}

/// A [`FoundState`], as a user is told of it.
#[derive(Debug, Clone)]
pub struct NamedState {
    /// Such as `state 1`. No marked class has it.
    pub name: String,
    /// How many rows it has.
    pub rows: usize,
    /// All of it, in order.
    pub stretches: Vec<Span>,
    /// A few of those, the most typical first.
    pub typical: Vec<Span>,
    /// The marked class that it is most like.
    pub nearest: Option<String>,
    /// How it differs from that, or else from the other states.
    pub reasons: Vec<EventReason>,
}

/// What the search for states must know beside the rows.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// The names of the columns, if they have any.
    pub names: &'a [String],
    /// The class of most unmarked rows.
    pub background: Option<&'a str>,
    /// It changes no answer.
    pub threads: usize,
}

impl Search<'_> {
    /// The propagator that finds the states.
    pub fn propagator(self) -> starmesh::Result<Propagator> {
        let propagator = Propagator::new(&Options::new().auto_window())?.threads(self.threads);
        Ok(self
            .background
            .into_iter()
            .fold(describe_input(propagator, self.names, None), Propagator::background))
    }

    /// Finds the states of one input. Its keys share them.
    pub fn in_table(self, table: &Table, origin: &Origin) -> Result<FoundStates> {
        self.in_tables(&[(table, table.marks(true), origin)], false)
    }

    pub(crate) fn in_tables(
        self,
        tables: &[(&Table, Marks, &Origin)],
        is_study: bool,
    ) -> Result<FoundStates> {
        let mut by_key = Vec::new();
        for (table, marks, origin) in tables.iter().filter(|(table, ..)| !table.is_empty()) {
            let file = is_study.then_some(&*origin.key);
            by_key.extend(table.by_key(marks.clone()).into_iter().map(|own_rows| (own_rows, *origin, file)));
        }
        let recordings = by_key.iter().map(|(own_rows, origin, _)| own_rows.recording(origin));
        let found = self.propagator()?.find_states(&recordings.collect::<Result<Vec<_>, _>>()?)?;
        let mut marks = Vec::new();
        for (own_rows, _, file) in &by_key {
            marks.extend(
                own_rows.marks().iter().map(|(rows, class)| (own_rows.span(rows, *file), class.to_string())),
            );
        }
        let classes = Vec::from_iter(marks.iter().map(|(_, class)| &**class).chain(self.background));
        let states = self.named(found, &classes, |stretch| {
            let (own_rows, _, file) = &by_key[stretch.recording];
            own_rows.span(&stretch.rows, *file)
        });
        let has_keys = tables.iter().any(|(.., origin)| origin.stream.key_column().is_some());
        let key_column = if is_study { Some("file") } else { has_keys.then_some("key") };
        Ok(FoundStates {
            states,
            rows: tables.iter().map(|(table, ..)| table.len()).sum(),
            marks,
            key_column,
        })
    }

    /// Gives the `found` states names that none of the `classes` has, and has their stretches placed.
    pub fn named(
        self,
        found: Vec<FoundState>,
        classes: &[&str],
        place: impl Fn(&FoundStretch) -> Span,
    ) -> Vec<NamedState> {
        let names = (1..).map(|number| format!("state {number}"));
        let names = names.filter(|name| !classes.iter().any(|class| same_class(class, name)));
        let column =
            |place: usize| self.names.get(place).cloned().unwrap_or_else(|| format!("feature {place}"));
        let reason =
            |why: &starmesh::Reason| EventReason::new(column(why.column), why.shift.as_str(), why.deviations);
        let named = |(state, name): (FoundState, String)| NamedState {
            name,
            rows: state.rows(),
            stretches: state.stretches.iter().map(&place).collect(),
            typical: state.typical.iter().map(&place).collect(),
            reasons: state.reasons.iter().map(reason).collect(),
            nearest: state.nearest,
        };
        found.into_iter().zip(names).map(named).collect()
    }
}

impl FoundStates {
    /// Writes a file of marks: those that were given, and then each state's typical stretches, or `all` of them.
    pub fn write_marks(&self, out: &mut dyn Write, all: bool) -> io::Result<()> {
        write_csv_line(out, b',', self.key_column.into_iter().chain(["start_row", "end_row", "label"]))?;
        let found = self.states.iter().flat_map(|state| {
            if all { &state.stretches } else { &state.typical }.iter().map(|span| (span, &state.name))
        });
        self.marks.iter().map(|(span, class)| (span, class)).chain(found).try_for_each(|(span, label)| {
            let [start, end] = span.rows.map(|row| row.to_string());
            write_csv_line(out, b',', span.key.as_deref().into_iter().chain([&*start, &*end, label]))
        })
    }
}
