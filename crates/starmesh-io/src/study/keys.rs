//! What a study calls its files.

use std::collections::HashMap;
use std::path::{Component, PathBuf};

use super::file_names::stem;
use crate::message::{listed, quoted};
use crate::records::{self, Header};
use crate::{Error, Result};

/// The key of each file, from its name and its path. Namesakes are told apart by their folders.
pub(super) fn of(files: &[(String, PathBuf)], pattern: Option<&str>) -> Result<Vec<String>> {
    let key = |(name, path): &(String, PathBuf)| match pattern {
        Some(pattern) => records::key_from_name(Some(path), pattern, &Header::default()).map(|(_, key)| key),
        None => Ok(stem(name).to_owned()),
    };
    let mut keys = files.iter().map(key).collect::<Result<Vec<_>>>()?;
    let mut folders: Vec<_> = files.iter().map(|(name, path)| folders_above(name, path)).collect();
    loop {
        let mut owners = HashMap::<_, Vec<_>>::new();
        keys.iter().enumerate().for_each(|(file, key)| owners.entry(key.clone()).or_default().push(file));
        let Some((key, namesakes)) = owners.into_iter().filter(|(_, files)| files.len() > 1).min() else {
            return Ok(keys);
        };
        for &file in &namesakes {
            let Some(folder) = folders[file].pop().filter(|_| pattern.is_none()) else {
                let paths = listed(namesakes.iter().map(|&file| files[file].1.to_string_lossy()));
                let key = quoted(key.rsplit('/').next().unwrap_or_default());
                return Err(Error::data(format!(
                    "{paths} would share the key {key}; rename one, or leave it out"
                )));
            };
            keys[file] = format!("{folder}/{key}");
        }
    }
}

/// Those of a path that its `name` leaves out, the outermost first.
fn folders_above(name: &str, path: &std::path::Path) -> Vec<String> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let mut parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect();
    parts.truncate(parts.len().saturating_sub(name.split('/').count()));
    parts
}
