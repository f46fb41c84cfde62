//! The roles that are not guessed.

use super::first_rows::FirstRows;
use super::layout::Role;
use crate::message::quoted;
use crate::names::{self, Names};
use crate::records::Declared;
use crate::{Error, Result};

/// The roles that the options or an earlier run dictate. A feature's width is filled in later.
pub(super) fn roles(first_rows: &FirstRows, names: &Names) -> Result<Vec<Option<Role>>> {
    let FirstRows { header, options, earlier, .. } = *first_rows;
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
    let referred: Vec<_> = first_rows.referred.iter().filter_map(|name| names.find(name)).collect();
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
        Some(name) if first_rows.is_label_elsewhere => names.find(name),
        Some(name) => Some(names.require(name, "--label-column")?),
        None => (names.find(saved(Role::Label).unwrap_or(names::DEFAULT_LABEL)))
            .or_else(|| header.declared.iter().position(|&declared| declared == Declared::Class)),
    };
    let key =
        options.key.as_deref().or(saved(Role::Key)).map(|name| names.require(name, "--key")).transpose()?;
    let key = key.or(header.key);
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
