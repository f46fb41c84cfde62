//! Class names, numbered in the order that they first appear.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::limits::{MAX_CLASS_BYTES, MAX_CLASSES};
use crate::{Config, Error, Result, Warning};

/// Whether two names mean one class: they are equal, or spell the same number, as `1` and `1.0` do.
pub fn same_class(a: &str, b: &str) -> bool {
    a == b || identity(a) == identity(b)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Classes {
    /// Each as first spelled. Batches of answers share the list.
    names: Arc<Vec<String>>,
    numbers: Arc<HashMap<String, usize>>,
    /// The class of most unmarked rows. It needs no label.
    background: Option<usize>,
}

impl Classes {
    pub(crate) fn names(&self) -> &Arc<Vec<String>> {
        &self.names
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn background(&self) -> Option<usize> {
        self.background
    }

    /// Refuses a name that could not become the background's.
    pub(crate) fn check_background(&self, name: &str, config: &Config) -> Result<()> {
        if !config.window_is_auto() {
            return Err(Error::OptionNeeds { name: "background", needs: "the window auto" });
        } else if let Some(saved) = self.background.map(|class| &self.names[class])
            && !same_class(saved, name)
        {
            return Err(Error::Contradiction {
                name: "background",
                given: name.into(),
                saved: saved.clone(),
            });
        }
        let usable = self.check(&[Some(name)]).and(check_unreserved(&[Some(name)], config));
        usable.map_err(|error| {
            let expected = format_args!("the name of a class ({})", error.cause());
            Error::bad_option("background", format_args!("{name:.40?}"), expected)
        })
    }

    /// Adds the class if it is new.
    pub(crate) fn set_background(&mut self, name: &str) {
        self.background = Some(self.number(name));
    }

    /// Refuses the first label that could not be added.
    pub(crate) fn check(&self, labels: &[Option<&str>]) -> Result<()> {
        let mut new = HashSet::new();
        for (row, name) in labels.iter().enumerate().filter_map(|(row, label)| Some((row, (*label)?))) {
            Self::check_name(name).map_err(|_| Error::BadClass { row })?;
            let identity = identity(name);
            if !self.numbers.contains_key(&*identity) {
                new.insert(identity);
            }
            if self.len() + new.len() > MAX_CLASSES {
                return Err(Error::TooManyClasses { row });
            }
        }
        Ok(())
    }

    pub(crate) fn check_name(name: &str) -> Result<()> {
        (1..=MAX_CLASS_BYTES).contains(&name.len()).then_some(()).ok_or(Error::BadClassName)
    }

    pub(crate) fn known(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| Error::UnknownClass { name: name.into() })
    }

    /// The classes once one has another name, which may be another's, and the new place of each.
    pub(crate) fn renaming(&self, class: usize, name: &str) -> Result<(Self, Vec<Option<usize>>)> {
        Self::check_name(name)?;
        let name = self.find(name).filter(|&other| other != class).map_or(name, |other| &self.names[other]);
        Ok(self.respelled(|number| Some(if number == class { name } else { &self.names[number] })))
    }

    /// The classes without some, and the new place of each.
    pub(crate) fn without(&self, classes: &[usize]) -> (Self, Vec<Option<usize>>) {
        self.respelled(|number| (!classes.contains(&number)).then(|| self.names[number].as_str()))
    }

    fn respelled<'a>(&self, name_of: impl Fn(usize) -> Option<&'a str>) -> (Self, Vec<Option<usize>>) {
        let mut classes = Self::default();
        let places: Vec<_> =
            (0..self.len()).map(|number| name_of(number).map(|name| classes.number(name))).collect();
        classes.background = self.background.and_then(|class| places[class]);
        (classes, places)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(&*identity(name)).copied()
    }

    /// The number of a class, which is added if it is new.
    pub(crate) fn number(&mut self, name: &str) -> usize {
        let identity = identity(name);
        if let Some(&number) = self.numbers.get(&*identity) {
            return number;
        }
        Arc::make_mut(&mut self.numbers).insert(identity.into_owned(), self.names.len());
        Arc::make_mut(&mut self.names).push(name.to_owned());
        self.len() - 1
    }

    pub(crate) fn warnings(&self, config: &Config) -> Vec<Warning> {
        match &self.names[..] {
            [only] if config.unknown().is_none() && self.background.is_none() => {
                vec![Warning::OneClass(only.clone())]
            }
            _ => self.lookalikes().map(|(a, b)| Warning::LookalikeClasses(a.into(), b.into())).collect(),
        }
    }

    /// Pairs of names that differ only in letter case or spaces.
    pub(crate) fn lookalikes(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut seen = HashMap::new();
        self.names.iter().filter_map(move |name| {
            let bare = name.split_whitespace().collect::<String>().to_lowercase();
            let earlier = seen.insert(identity(&bare).into_owned(), name.as_str())?;
            Some((earlier, name.as_str()))
        })
    }
}

/// Refuses the first label that has the name of unknown rows.
pub(crate) fn check_unreserved(labels: &[Option<&str>], config: &Config) -> Result<()> {
    let Some(name) = config.unknown() else { return Ok(()) };
    let row = labels.iter().position(|label| label.is_some_and(|label| same_class(label, name)));
    row.map_or(Ok(()), |row| Err(Error::ReservedClass { row, name: name.into() }))
}

/// One spelling for all the ways to write a number; other names are their own.
fn identity(name: &str) -> Cow<'_, str> {
    standard_number(name).map_or(Cow::Borrowed(name), Cow::Owned)
}

/// Works on the digits, since `f64` would confuse long numbers that differ in their last ones.
fn standard_number(text: &str) -> Option<String> {
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.len() + fraction.len() == 0 || !whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit())
    {
        return None;
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?);
    let digits = [whole, fraction].concat();
    let leading = digits.trim_end_matches('0');
    let exponent = exponent + whole.len() as i64 - leading.len() as i64;
    Some(match leading.trim_start_matches('0') {
        "" => "0e0".into(),
        significant => format!("{sign}{significant}e{exponent}"),
    })
}

#[cfg(test)]
mod tests {
    use super::same_class;

    #[test]
    fn spellings_of_one_number_are_one_class() {
        for (a, b) in [("1", "1.0"), ("+1", "01"), ("10", "1.000e+01"), ("0", "-0.0"), (".5", "0.50")] {
            assert!(same_class(a, b), "{a} and {b}");
        }
        let long = ("12345678901234567890", "12345678901234567891");
        for (a, b) in [("-1", "+1"), ("1", "10"), ("0.1", "1"), ("a", "A"), ("e", "."), ("1", "1 "), long] {
            assert!(!same_class(a, b), "{a} and {b}");
        }
    }
}
