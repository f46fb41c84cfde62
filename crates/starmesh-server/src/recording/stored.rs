//! A recording's folder: `document.json`, and the `files` that it lists. Both are checked as they are read.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};
use starmesh_driver::StateFile;

use super::Document;
use crate::store::is_damage;

const DOCUMENT: &str = "document.json";
pub(super) const FILES: &str = "files";
/// The bytes at each end by which a file outside the store is told.
const SAMPLED: u64 = 1 << 20;
/// The last field, which has the CRC-32 of the text before it. Earlier releases wrote none.
const CHECKSUM: &str = ",\"checksum\":";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    pub name: String,
    pub bytes: u64,
    pub crc32: u32,
}

impl StoredFile {
    pub(super) fn empty(name: &str) -> Self {
        Self { name: name.into(), bytes: 0, crc32: 0 }
    }

    /// For a file that may be too long to read through: its length, and the checksum of its ends.
    pub(super) fn sampled(path: &Path) -> io::Result<Self> {
        let (mut file, mut ends) = (File::open(path)?, Vec::new());
        let bytes = file.metadata()?.len();
        for start in [0, bytes.saturating_sub(SAMPLED)] {
            file.seek(SeekFrom::Start(start))?;
            (&mut file).take(SAMPLED).read_to_end(&mut ends)?;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, bytes, crc32: crc32fast::hash(&ends) })
    }

    /// What has become of the file at `path` since it was [sampled](Self::sampled), if anything has.
    pub(super) fn change_at(&self, path: &Path) -> Option<String> {
        match Self::sampled(path) {
            Ok(found) => (found != *self).then(|| "has changed since it was opened".into()),
            Err(error) => Some(format!("cannot be opened ({error})")),
        }
    }

    /// Counts `bytes` as its next.
    pub(super) fn note(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        (self.bytes, self.crc32) = (self.bytes + bytes.len() as u64, hasher.finalize());
    }

    /// How the copy in `folder` differs from the file that was stored, if it does.
    pub(super) fn damage(&self, folder: &Path) -> io::Result<Option<String>> {
        let measure = || {
            let file = File::open(folder.join(FILES).join(&self.name))?;
            let (mut file, mut found) = (BufReader::with_capacity(1 << 20, file), Self::empty(&self.name));
            while let chunk @ [_, ..] = file.fill_buf()? {
                found.note(chunk);
                let length = chunk.len();
                file.consume(length);
            }
            io::Result::Ok(found)
        };
        Ok(match measure() {
            Ok(found) if found == *self => None,
            Ok(found) if found.bytes == self.bytes => Some("its checksum is wrong".into()),
            Ok(found) => Some(format!("it has {} bytes, and had {}", found.bytes, self.bytes)),
            Err(error) if is_damage(&error) => Some(error.to_string()),
            Err(error) => return Err(error),
        })
    }
}

pub(super) fn save(folder: &Path, document: &Document) -> io::Result<()> {
    let mut text = serde_json::to_string(document)?;
    text.pop();
    let checksum = crc32fast::hash(text.as_bytes());
    StateFile::replace(&folder.join(DOCUMENT), format!("{text}{CHECKSUM}{checksum}}}").as_bytes())
}

/// The document, or what is wrong with it and what to do.
pub(super) fn load(folder: &Path) -> Result<Document, String> {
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
pub(super) fn name_without_document(folder: &Path) -> String {
    let files = fs::read_dir(folder.join(FILES)).into_iter().flatten().flatten();
    let names = files.map(|file| file.file_name().to_string_lossy().into_owned());
    let first = names.min_by_key(|name| (!is_read_first(name), name.clone()));
    first.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// A WFDB record is read through its header.
pub(super) fn is_read_first(name: &str) -> bool {
    name.to_lowercase().ends_with(".hea")
}

/// Makes the names in these folders durable, on the systems that can open a folder.
pub(super) fn sync(folders: &[&Path]) {
    folders.iter().for_each(|folder| _ = File::open(folder).and_then(|folder| folder.sync_all()));
}
