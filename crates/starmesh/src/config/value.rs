//! The types that an option can have, and their spelling as text.

/// The type of an option's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionKind {
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Count,
    /// Any number.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Any text.
    Text,
}

impl OptionKind {
    fn describe(self) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Count => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
            Self::Text => "a name".into(),
        }
    }
}

/// `parse` must undo `spell` exactly, since snapshots store options as text.
pub(super) trait OptionValue: Clone + PartialEq {
    /// The type of its range's ends.
    type Number: OptionValue + PartialOrd;
    const KIND: OptionKind;
    /// The words that it takes beside a number.
    const WORDS: &[&str] = &[];
    /// The value that says the same as leaving the option out.
    const ABSENT: Option<Self> = None;

    fn parse(text: &str) -> Option<Self>;

    fn spell(&self) -> String;

    /// What must lie in the option's range.
    fn number(&self) -> Option<Self::Number> {
        None
    }

    fn describe() -> String {
        let kind = Self::KIND.describe();
        if Self::WORDS.is_empty() { kind } else { format!("{kind}, {}", Self::WORDS.join(" or ")) }
    }
}

impl OptionValue for String {
    type Number = usize;
    const KIND: OptionKind = OptionKind::Text;

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn spell(&self) -> String {
        self.clone()
    }
}

impl OptionValue for bool {
    type Number = usize;
    const KIND: OptionKind = OptionKind::Flag;

    fn parse(text: &str) -> Option<Self> {
        text.to_ascii_lowercase().parse().ok()
    }

    fn spell(&self) -> String {
        self.to_string()
    }
}

impl OptionValue for usize {
    type Number = Self;
    const KIND: OptionKind = OptionKind::Count;

    fn number(&self) -> Option<Self> {
        Some(*self)
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn spell(&self) -> String {
        self.to_string()
    }
}

impl OptionValue for f64 {
    type Number = Self;
    const KIND: OptionKind = OptionKind::Number;

    fn number(&self) -> Option<Self> {
        Some(*self)
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn spell(&self) -> String {
        if *self == 0.0 || (1e-4..1e9).contains(&self.abs()) { self.to_string() } else { format!("{self:e}") }
    }
}
