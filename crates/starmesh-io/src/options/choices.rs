//! The options that take one of a few words.

/// Defines an option's values together with the words that users type for them.
macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$inner])* $variant,)+ }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word.to_ascii_lowercase().as_str() {
                    $($word $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $word,)+ })
            }
        }
    };
}
pub(crate) use choices;

choices! {
    /// What separates the cells of a row.
    Separator {
        /// A tab.
        Tab = "tab" | "\t" | "\\t",
        /// `;`
        Semicolon = "semicolon" | ";",
        /// `,`
        Comma = "comma" | ",",
        /// `|`
        Bar = "bar" | "|",
        /// Any run of spaces and tabs.
        Spaces = "spaces" | "space" | " ",
    }
}

choices! {
    /// The mark between a number's whole part and its fraction.
    Decimal {
        /// `1.5`
        Point = "point" | ".",
        /// `1,5`
        Comma = "comma" | ",",
    }
}

choices! {
    /// What comes first in a date that does not start with four digits.
    DateOrder {
        /// `31/01/2024`
        DayFirst = "dmy",
        /// `01/31/2024`
        MonthFirst = "mdy",
        /// `24/01/31`
        YearFirst = "ymd",
    }
}

choices! {
    /// What to do with a missing feature.
    #[derive(Default)]
    Missing {
        /// Use the column's last value for the same key.
        #[default]
        Last = "last",
        /// Leave it as NaN, for a model that masks it.
        Mask = "mask",
        /// Count the row as bad.
        Error = "error",
    }
}

choices! {
    /// What to do with a row that cannot be used.
    #[derive(Default)]
    BadRows {
        /// End the stream with an error, after the rows before it.
        #[default]
        Stop = "stop",
        /// Yield the row without features, and count it.
        Skip = "skip",
    }
}
