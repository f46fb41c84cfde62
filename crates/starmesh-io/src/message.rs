//! What the user is told, in parts, so that each front end can word options and places its own way.

use std::fmt::{self, Display};

/// Where a row is in its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Position {
    /// A line of text, from 1.
    Line(u64),
    /// A row of a binary file, from 0.
    Row(u64),
}

impl Default for Position {
    fn default() -> Self {
        Self::Row(0)
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// An error or a notice. It displays as the command line words it: `file, line, column: what, and which --flag`.
///
/// ```
/// use starmesh_io::{Source, Input, Options};
///
/// let mut options = Options::default();
/// options.label_column = Some("--kind".into());
/// let error = Source::open(vec![Input::bytes("body", "x\n1\n")], &options, None).err().unwrap();
/// let cause = error.message().cause(|option| format!("input.{option}"));
/// assert!(cause.starts_with("input.label_column: there is no column \"--kind\""));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message {
    file: Option<String>,
    position: Option<Position>,
    column: Option<String>,
    pieces: Vec<Piece>,
    is_routine: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Piece {
    Text(String),
    Option(String),
}

/// Like `format!` with `{}` alone, for a message that names options. Each `--flag` of the template is one.
macro_rules! message {
    ($template:literal $(, $value:expr)* $(,)?) => {
        $crate::Message::from_template($template, &[$(&$value),*])
    };
}
pub(crate) use message;

impl Message {
    /// The file that it is about.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line or row that it is about.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// The column that it is about.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// The options that it names, as flags without dashes: `label_column` for `--label-column`.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Option(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// Whether it only lists the columns, as every opening of a stream does.
    pub fn is_routine(&self) -> bool {
        self.is_routine
    }

    /// What is the matter, without the place. `name` words each of [`Self::options`].
    pub fn cause(&self, name: impl Fn(&str) -> String) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Option(option) => name(option),
        };
        self.pieces.iter().map(word).collect()
    }

    /// The place, and then the [`Self::cause`].
    pub fn worded(&self, name: impl Fn(&str) -> String) -> String {
        let position = self.position.map(|position| position.to_string());
        let column = self.column.as_deref().map(|name| format!("column {}", quoted(name)));
        let place: Vec<_> = [self.file.clone(), position, column].into_iter().flatten().collect();
        if place.is_empty() {
            self.cause(name)
        } else {
            format!("{}: {}", place.join(", "), self.cause(name))
        }
    }

    /// Only the template is searched for flags. The values may be users' text, and stay as they are.
    pub(crate) fn from_template(template: &'static str, values: &[&dyn Display]) -> Self {
        debug_assert_eq!(template.matches("{}").count(), values.len(), "{template}");
        let mut pieces = Vec::new();
        for (index, words) in template.split("{}").enumerate() {
            let mut runs = words.split("--");
            pieces.extend(runs.next().map(|text| Piece::Text(text.to_owned())));
            for run in runs {
                let text =
                    run.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '-');
                pieces.push(Piece::Option(run[..run.len() - text.len()].replace('-', "_")));
                pieces.push(Piece::Text(text.to_owned()));
            }
            pieces.extend(values.get(index).map(|value| Piece::Text(value.to_string())));
        }
        Self { pieces, ..Self::default() }
    }

    pub(crate) fn option(name: &str) -> Self {
        Self { pieces: vec![Piece::Option(name.to_owned())], ..Self::default() }
    }

    /// Goes on with the words of `more`.
    pub(crate) fn and(mut self, more: impl Words) -> Self {
        self.pieces.extend(more.into_message().pieces);
        self
    }

    pub(crate) fn routine(self) -> Self {
        Self { is_routine: true, ..self }
    }

    /// Names the file, unless a more exact one is named already.
    pub(crate) fn in_file(mut self, file: impl Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn at(mut self, position: Position) -> Self {
        self.position.get_or_insert(position);
        self
    }

    pub(crate) fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.to_owned()), ..self }
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|option| format!("--{}", option.replace('_', "-"))))
    }
}

/// What a message is made from: a literal, which may name options, or formatted text, which names none.
pub(crate) trait Words {
    fn into_message(self) -> Message;
}

impl Words for Message {
    fn into_message(self) -> Message {
        self
    }
}

impl Words for &'static str {
    fn into_message(self) -> Message {
        Message::from_template(self, &[])
    }
}

impl Words for String {
    fn into_message(self) -> Message {
        message!("{}", self)
    }
}

/// Users' text made fit for a terminal: short, and without control characters.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for (count, letter) in text.chars().enumerate() {
        match letter {
            _ if count == LONGEST => return shown + "...",
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", shown(text))
}

/// A list of names, with the middle of a long one left out.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| shown(name.as_ref())).collect();
    if names.len() > 12 {
        names.splice(6..names.len() - 2, ["...".to_owned()]);
    }
    names.join(", ")
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
