//! Where a model's files are: in a folder, or on the hub.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Result;
use crate::hub::{Fetch, Repository};

const SHORT_NAMES: [(&str, &str); 2] =
    [("resnet18", "timm/resnet18.a1_in1k"), ("dinov2-small", "facebook/dinov2-small")];

pub(crate) enum Files {
    Folder(PathBuf),
    Hub(Repository),
}

impl Files {
    /// A short name always means its repository, so that no folder can change what a command does.
    pub(crate) fn find(model: &str, fetch: Fetch) -> Result<Self> {
        match SHORT_NAMES.iter().find(|(short, _)| *short == model) {
            Some((_, repository)) => Repository::new(repository, fetch).map(Self::Hub),
            None if Path::new(model).is_dir() => Ok(Self::Folder(model.into())),
            None if Repository::is_name(model) => Repository::new(model, fetch).map(Self::Hub),
            None => Err(format!(
                "there is no such model; give {}, a folder, or OWNER/NAME on the Hugging Face hub",
                SHORT_NAMES.map(|(short, _)| short).join(", ")
            )),
        }
    }

    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = match self {
            Self::Folder(folder) => folder.join(name),
            Self::Hub(repository) => repository.get(name)?,
        };
        fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    }

    pub(crate) fn json(&self, name: &str) -> Result<Value> {
        serde_json::from_slice(&self.read(name)?).map_err(|error| format!("{name}: {error}"))
    }
}
