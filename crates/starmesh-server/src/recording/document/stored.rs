//! A recording's `document.json`, which is checked as it is read.

use std::path::Path;
use std::{fs, io};

use starmesh_driver::StateFile;

use super::Document;
use crate::recording::files::{FILES, is_read_first};

const DOCUMENT: &str = "document.json";
/// The last field, which has the CRC-32 of the text before it. Earlier releases wrote none.
const CHECKSUM: &str = ",\"checksum\":";

pub(crate) fn save(folder: &Path, document: &Document) -> io::Result<()> {
    let mut text = serde_json::to_string(document)?;
    text.pop();
    let checksum = crc32fast::hash(text.as_bytes());
    StateFile::replace(&folder.join(DOCUMENT), format!("{text}{CHECKSUM}{checksum}}}").as_bytes())
}

/// The document, or what is wrong with it and what to do.
pub(crate) fn load(folder: &Path) -> Result<Document, String> {
    let path = folder.join(DOCUMENT);
    let text = fs::read_to_string(&path).map_err(|error| error.to_string());
    text.and_then(|text| parse(&text)).map_err(|cause| {
        format!(
            "{} is damaged, or from a newer release ({cause}); restore it and restart the server, or delete the recording",
            path.display()
        )
    })
}

fn parse(text: &str) -> Result<Document, String> {
    let document: Document = match text.rsplit_once(CHECKSUM) {
        Some((head, tail)) if tail.trim_end() == format!("{}}}", crc32fast::hash(head.as_bytes())) => {
            serde_json::from_str(&format!("{head}}}"))
        }
        Some(_) => return Err("its checksum is wrong".into()),
        None => serde_json::from_str(text),
    }
    .map_err(|error| error.to_string())?;
    document.check().map_err(|refusal| refusal.message)?;
    Ok(document)
}

/// What a recording whose document is lost can go by: its first file's name, or else its folder's.
pub(crate) fn name_without_document(folder: &Path) -> String {
    let files = fs::read_dir(folder.join(FILES)).into_iter().flatten().flatten();
    let names = files.map(|file| file.file_name().to_string_lossy().into_owned());
    let first = names.min_by_key(|name| (!is_read_first(name), name.clone()));
    first.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
}
