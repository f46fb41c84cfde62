//! The option `window`: a number of rows, or a word.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Config, OptionKind, OptionValue, Options};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Window {
    Rows(usize),
    Auto,
    None,
}

impl Options {
    /// Make each point from this many of the last rows.
    #[must_use]
    pub fn window(self, value: usize) -> Self {
        Self { window: Some(Window::Rows(value)), ..self }
    }

    /// Take the rows as a recording, and find its time scales and features from the marks: `window=auto`.
    #[must_use]
    pub fn auto_window(self) -> Self {
        Self { window: Some(Window::Auto), ..self }
    }
}

impl Config {
    /// How many rows make a point, if that was given as a number.
    pub fn window(&self) -> Option<usize> {
        match self.0.window {
            Some(Window::Rows(rows)) => Some(rows),
            _ => None,
        }
    }

    /// Whether the model finds its own window.
    pub fn window_is_auto(&self) -> bool {
        self.0.window == Some(Window::Auto)
    }
}

impl OptionValue for Window {
    type Number = usize;
    const KIND: OptionKind = OptionKind::Count;
    const WORDS: &[&str] = &["auto", "none"];
    const ABSENT: Option<Self> = Some(Self::None);

    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "none" => Some(Self::None),
            rows => rows.parse().ok().map(Self::Rows),
        }
    }

    fn spell(&self) -> String {
        match self {
            Self::Rows(rows) => rows.to_string(),
            Self::Auto => "auto".into(),
            Self::None => "none".into(),
        }
    }

    fn number(&self) -> Option<usize> {
        if let Self::Rows(rows) = *self { Some(rows) } else { None }
    }
}

impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Rows(rows) => rows.serialize(serializer),
            word => word.spell().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Window {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Window;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&Window::describe())
            }

            fn visit_u64<E: de::Error>(self, rows: u64) -> Result<Window, E> {
                Ok(Window::Rows(rows.try_into().unwrap_or(usize::MAX)))
            }

            fn visit_i64<E: de::Error>(self, rows: i64) -> Result<Window, E> {
                self.visit_u64(
                    rows.try_into().map_err(|_| E::invalid_value(de::Unexpected::Signed(rows), &Self))?,
                )
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Window, E> {
                Window::parse(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
