//! Turns the table of options into [`Options`](super::Options) and [`Config`](super::Config).

use std::ops::RangeInclusive;

use super::{Method, OptionKind, OptionValue};
use crate::{Error, Result};

/// What a front end needs to offer an option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    /// Its name, with underscores between words.
    pub name: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    /// The type of its value.
    pub kind: OptionKind,
    /// Its value when it is left out, if it has one.
    pub default: Option<String>,
    /// Its lowest and highest value, if it is a number.
    pub range: Option<RangeInclusive<f64>>,
    /// The words that it takes beside a number.
    pub words: &'static [&'static str],
    /// The methods that use it.
    pub methods: &'static [Method],
}

pub(super) fn parse<T: OptionValue>(name: &'static str, text: &str) -> Result<T> {
    T::parse(text).ok_or_else(|| Error::bad_option(name, format_args!("{text:?}"), T::describe()))
}

pub(super) fn check_range<T: OptionValue>(
    name: &'static str,
    value: &T,
    range: RangeInclusive<T::Number>,
) -> Result<()> {
    if value.number().is_none_or(|number| range.contains(&number)) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::bad_option(name, value.spell(), format_args!("from {} to {}", low.spell(), high.spell())))
}

pub(super) fn unused(name: &'static str, method: Method, users: &[Method]) -> Error {
    let used_by = users.iter().map(Method::to_string).collect::<Vec<_>>().join(" or ");
    Error::UnusedOption { name, method: method.to_string(), used_by }
}

pub(super) fn confirm<T: OptionValue>(
    name: &'static str,
    given: &Option<T>,
    saved: &Option<T>,
) -> Result<()> {
    match given {
        Some(value) if *given != saved.clone().or(T::ABSENT) => Err(Error::Contradiction {
            name,
            given: value.spell(),
            saved: saved.as_ref().map_or("none".into(), T::spell),
        }),
        _ => Ok(()),
    }
}

/// An enum whose values are spelled as words.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)* })
            }
        }

        impl OptionValue for $name {
            type Number = usize;
            const KIND: OptionKind = OptionKind::Choice(&[$($word),*]);

            fn parse(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| choice.spell().eq_ignore_ascii_case(text))
            }

            fn spell(&self) -> String {
                self.to_string()
            }
        }
    };
}

/// The method of `Options` that sets an option, and that of `Config` that reads it.
macro_rules! accessors {
    // It has methods of its own.
    ($help:literal $name:ident: Window) => {};
    ($help:literal $name:ident: String) => {
        accessors!(@both $help $name, &str, Option<&str>, |value| value.as_deref());
    };
    ($help:literal $name:ident: $type:ident) => {
        accessors!(@both $help $name, $type, Option<$type>, |value| *value);
    };
    ($help:literal $name:ident: $type:ident = $default:expr) => {
        accessors!(@both $help $name, $type, $type, |value| value.unwrap_or($default));
    };
    (@both $help:literal $name:ident, $given:ty, $read:ty, |$value:ident| $get:expr) => {
        impl Options {
            #[doc = $help]
            #[must_use]
            pub fn $name(mut self, value: $given) -> Self {
                self.$name = Some(value.to_owned());
                self
            }
        }

        impl Config {
            #[doc = $help]
            pub fn $name(&self) -> $read {
                let $value = &self.0.$name;
                $get
            }
        }
    };
}

/// An entry is `name: type = default, in range, for methods, with another option;`.
macro_rules! options {
    ($(
        #[doc = $help:literal]
        $name:ident: $type:ident $(= $default:expr)? $(, in $range:expr)?, for $methods:expr $(, with $needs:ident)?;
    )*) => {
        /// The options that a user gave, not yet checked. [`build`](Self::build) makes a [`Config`] of them.
        ///
        /// ```
        /// use starmesh::{Method, Options};
        ///
        /// let config = Options::new().method(Method::Tlp).tau(5).sigma(0.1).build()?;
        /// assert_eq!(config.hop(), 1);
        /// assert!(Options::new().method(Method::Lolp).tau(5).build().is_err());
        /// # Ok::<(), starmesh::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Options {
            $(#[serde(default, skip_serializing_if = "Option::is_none")] $name: Option<$type>,)*
        }

        /// Checked options, with their defaults filled in. It is serialised as a flat map by name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(try_from = "Options")]
        pub struct Config(Options);

        $(accessors!($help $name: $type $(= $default)?);)*

        impl Options {
            /// No options: every default.
            pub fn new() -> Self {
                Self::default()
            }

            /// Describes every option.
            pub fn catalogue() -> Vec<OptionInfo> {
                vec![$(OptionInfo {
                    name: stringify!($name),
                    help: $help.trim(),
                    kind: <$type>::KIND,
                    default: None$(.or(Some(<$type>::spell(&$default))))?,
                    range: None$(.or(Some(*$range.start() as f64..=*$range.end() as f64)))?,
                    words: <$type>::WORDS,
                    methods: $methods,
                }),*]
            }

            /// Sets an option by name, from text.
            pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
                match name {
                    $(stringify!($name) => self.$name = Some(table::parse(stringify!($name), text)?),)*
                    _ => {
                        let known = [$(stringify!($name)),*].join(", ");
                        return Err(Error::UnknownOption { name: name.into(), known });
                    }
                }
                Ok(())
            }

            /// The name and text of each option that is set.
            pub fn entries(&self) -> Vec<(&'static str, String)> {
                [$(self.$name.as_ref().map(|value| (stringify!($name), value.spell()))),*].into_iter().flatten().collect()
            }

            /// Checks the options. One that is out of range, or that the method does not use, is an error.
            pub fn build(&self) -> Result<Config> {
                self.resolve()?.check_built()
            }

            /// [`build`](Self::build) for a caller that will not run the method.
            pub(crate) fn resolve(&self) -> Result<Config> {
                let mut config = Config(self.clone());
                let method = config.method();
                $(
                    let (name, methods): (_, &[Method]) = (stringify!($name), $methods);
                    if let Some(_value) = &self.$name {
                        if !methods.contains(&method) {
                            return Err(table::unused(name, method, methods));
                        }
                        $(config.$needs().ok_or(Error::OptionNeeds { name, needs: stringify!($needs) })?;)?
                        $(table::check_range(name, _value, $range)?;)?
                        config.0.$name.take_if(|value| Some(value.clone()) == <$type>::ABSENT);
                    } else if methods.contains(&method) $(&& config.$needs().is_some())? {
                        config.0.$name = None$(.or(Some($default)))?;
                    }
                )*
                config.suit_method(self);
                config.check_together()?;
                Ok(config)
            }
        }

        impl Config {
            /// The options in force.
            pub fn options(&self) -> &Options {
                &self.0
            }

            /// Refuses any of the `given` options that differs from the one in force. `freeze`, `unknown` and
            /// `false_alarms` may differ, since a model can switch them.
            pub fn confirm(&self, given: &Options) -> Result<()> {
                let given = Options { freeze: None, unknown: None, false_alarms: None, ..given.clone() };
                $(table::confirm(stringify!($name), &given.$name, &self.0.$name)?;)*
                Ok(())
            }
        }

        impl Default for Config {
            fn default() -> Self {
                Options::new().build().unwrap_or(Self(Options::new()))
            }
        }

        impl TryFrom<Options> for Config {
            type Error = Error;

            fn try_from(options: Options) -> Result<Self> {
                options.build()
            }
        }
    };
}
