//! MATLAB's `.mat` files. Structs and cells are opened, so their members are variables such as `EEG.data`.

mod level5;
mod v73;

use super::allowance::{Allowance, Whole};
use super::arrays::{Array, Kind, Variable, Workspace, misshapen};
use super::hdf5::File;
use crate::Result;
use crate::context::Context;
use crate::records::Reader;

/// What a variable holds, in either kind of file.
enum Value<'a> {
    /// Its path is still empty.
    Leaf(Variable<'a>),
    /// The rows of a matrix of characters, or the items of a cell of such rows.
    Texts(Vec<String>),
    /// Each with what it adds to the path: a field's name, or an item's number in brackets.
    Members(Vec<(String, Value<'a>)>),
}

/// Files of `-v7` still call themselves 5.0.
pub(super) fn starts_v73(start: &[u8]) -> bool {
    start.starts_with(b"MATLAB 7.")
}

pub(super) fn open_level5(Whole { bytes, allowance }: Whole, context: &Context) -> Result<Box<dyn Reader>> {
    table(level5::read(&bytes, &allowance)?, &allowance, context)
}

pub(super) fn open_v73(file: &File, context: &Context) -> Result<Box<dyn Reader>> {
    table(v73::read(file)?, &file.allowance, context)
}

fn table<'a>(variables: Value<'a>, allowance: &'a Allowance, context: &Context) -> Result<Box<dyn Reader>> {
    let mut workspace = Workspace::new(".", allowance);
    variables.add_to(&mut workspace, Vec::new())?;
    Ok(Box::new(workspace.table(context)?))
}

impl<'a> Value<'a> {
    /// From UTF-16, column by column.
    fn of_characters(units: &[u16], shape: &[usize]) -> Result<Self> {
        let rows = shape.first().copied().unwrap_or(1);
        if units.is_empty() {
            return Ok(Self::Texts(vec![String::new()]));
        } else if !units.len().is_multiple_of(rows) {
            return Err(misshapen());
        }
        let row =
            |row| String::from_utf16_lossy(&units[row..].iter().step_by(rows).copied().collect::<Vec<_>>());
        Ok(Self::Texts((0..rows).map(|index| row(index).trim_end().to_owned()).collect()))
    }

    fn of_cell(items: Vec<Self>) -> Self {
        let text = |item: &Self| match item {
            Self::Texts(texts) if texts.len() == 1 => Some(texts[0].clone()),
            Self::Members(members) if members.is_empty() => Some(String::new()),
            _ => None,
        };
        match items.iter().map(text).collect() {
            Some(texts) => Self::Texts(texts),
            None => Self::Members((1..).map(|number| format!("{{{number}}}")).zip(items).collect()),
        }
    }

    /// Such as `[]`.
    fn empty() -> Self {
        Self::Members(Vec::new())
    }

    fn unread(what: &str, shape: &[usize]) -> Self {
        Self::Leaf(Variable::unread(Vec::new(), shape, Kind::Unread(what.to_owned())))
    }

    /// MATLAB does not publish how it stores these.
    fn of_object(class: &str) -> Self {
        let is_table = ["table", "timetable", "timeseries", "tscollection", "dataset"].contains(&class);
        let what = format!("a MATLAB {class}");
        Self::Leaf(Variable::unread(
            Vec::new(),
            &[],
            if is_table { Kind::UnreadTable(what) } else { Kind::Unread(what) },
        ))
    }

    fn add_to(self, workspace: &mut Workspace<'a>, path: Vec<String>) -> Result<()> {
        match self {
            Self::Leaf(mut variable) => {
                variable.path = path;
                workspace.add(variable)
            }
            Self::Texts(texts) => {
                let count = texts.len();
                workspace.add(Variable::loaded(path, Array::of_texts(texts, &[count])?))
            }
            Self::Members(members) => members.into_iter().try_for_each(|(name, member)| {
                let mut path = path.clone();
                match path.last_mut() {
                    Some(last) if name.starts_with(['(', '{']) => last.push_str(&name),
                    _ => path.push(name),
                }
                member.add_to(workspace, path)
            }),
        }
    }
}
