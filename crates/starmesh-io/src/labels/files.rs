//! Which file of the data a name in a labels file means.

use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::message::{listed, quoted};
use crate::records::{self, Header};
use crate::{Error, Input, Result};

/// The rows of the table that are of each file, under the name that batches have for it.
pub(super) type Owners = HashMap<String, Vec<usize>>;

/// A file of the data, as marks could name it.
#[derive(Debug, Clone)]
pub(crate) struct DataFile {
    /// What messages and batches call it.
    pub name: String,
    /// A pipe has none.
    path: Option<FileName>,
    /// What else it goes by, [`folded`]: the key that is taken from its name, and the video that it was tracked in.
    aliases: Vec<String>,
}

/// A path from any system, in parts.
#[derive(Debug, Clone)]
pub(super) struct FileName {
    pub written: String,
    /// The innermost first.
    folders: Vec<String>,
    /// The last part, and that without its extension.
    whole: String,
    stem: String,
    /// The stem, [`folded`].
    folded: String,
}

/// How well a name fits a file. The better is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    is_as_given: bool,
    /// The name only leaves out folders or the extension, and has no others in their place.
    pub is_exact: bool,
    folders: usize,
    is_spelled_alike: bool,
}

impl DataFile {
    pub(crate) fn all(inputs: &[Input], key_from_name: Option<&str>) -> Vec<Self> {
        inputs.iter().map(|input| Self::new(input, key_from_name)).collect()
    }

    fn new(input: &Input, key_from_name: Option<&str>) -> Self {
        let path = input.as_path();
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let key =
            key_from_name.and_then(|pattern| records::key_from_name(path, pattern, &Header::default()).ok());
        let path = path.map(|path| FileName::new(&absolute(path).to_string_lossy()));
        let video = path.as_ref().and_then(|path| tracked_video(&path.stem));
        let aliases = key.as_ref().map(|(_, key)| &**key).into_iter().chain(video).map(folded).collect();
        Self { name: input.name.clone(), path, aliases }
    }
}

/// `m1` in DeepLabCut's `m1DLC_resnet50_arena`, and in SLEAP's `labels.v001.000_m1.analysis`.
fn tracked_video(stem: &str) -> Option<&str> {
    let by_sleap = || {
        let rest = stem.strip_suffix(".analysis")?;
        let is_number = |at: usize| {
            rest.as_bytes()
                .get(at..at + 4)
                .is_some_and(|part| part[3] == b'_' && part[..3].iter().all(u8::is_ascii_digit))
        };
        Some(
            rest.match_indices('.')
                .find(|(dot, _)| is_number(dot + 1))
                .map_or(rest, |(dot, _)| &rest[dot + 5..]),
        )
    };
    stem.split_once("DLC_").map(|(video, _)| video).or_else(by_sleap).filter(|video| !video.is_empty())
}

impl FileName {
    pub(super) fn new(written: &str) -> Self {
        let mut parts = written.rsplit(['/', '\\']).filter(|part| !["", "."].contains(part));
        let whole = parts.next().unwrap_or_default().trim_end_matches(".gz");
        let is_extension = |end: &str| {
            // `mp4` and `h264` are extensions, and `day2` is not.
            let letters = end.chars().filter(|letter| letter.is_alphabetic()).count();
            end.len() <= 8
                && end.starts_with(char::is_alphabetic)
                && end.chars().all(char::is_alphanumeric)
                && (letters == end.len() || letters <= 2 || end.eq_ignore_ascii_case("hdf5"))
        };
        let stem =
            whole.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(whole, |(stem, _)| stem);
        Self {
            written: written.to_owned(),
            folders: parts.take_while(|&part| part != "..").map(str::to_owned).collect(),
            whole: whole.to_owned(),
            stem: stem.to_owned(),
            folded: folded(stem),
        }
    }

    pub(super) fn extension(&self) -> Option<&str> {
        self.whole[self.stem.len()..].strip_prefix('.')
    }

    /// Marks made on `a.mp4` are those of `a.csv`, wherever either lies.
    pub(super) fn fit(&self, file: &DataFile) -> Option<Fit> {
        let path = file.path.as_ref()?;
        let is_spelled_alike = self.whole == path.whole || self.whole == path.stem;
        let fits = is_spelled_alike || self.folded == path.folded || file.aliases.contains(&self.folded);
        fits.then(|| {
            let folders = self.folders.iter().zip(&path.folders).take_while(|(a, b)| a == b).count();
            let is_exact = is_spelled_alike && folders == self.folders.len();
            Fit { is_as_given: self.written == file.name, is_exact, folders, is_spelled_alike }
        })
    }

    pub(super) fn fits_any(&self, files: &[DataFile]) -> bool {
        files.iter().any(|file| self.fit(file).is_some())
    }

    /// Whether `files` are one, which could have been made from this under another name, as poses are from a video.
    pub(super) fn could_be_source_of(&self, files: &[DataFile]) -> bool {
        let [file] = files else { return false };
        file.path.as_ref().is_none_or(|path| self.kind().is_some_and(|own| path.kind() != Some(own)))
    }

    /// Its extension in small letters, or one word for all those of sound.
    fn kind(&self) -> Option<String> {
        let extension = self.extension()?.to_lowercase();
        let is_sound =
            ["wav", "flac", "mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff"].contains(&&*extension);
        Some(if is_sound { "sound".into() } else { extension })
    }
}

/// A name without what changes on its way here: uploads turn spaces into underscores, macOS splits accents off,
/// spreadsheets drop a number's leading zeros, and people type either case.
fn folded(name: &str) -> String {
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let name = if is_number { &name[name.find(|digit| digit != '0').unwrap_or(0)..] } else { name };
    name.to_lowercase().replace(' ', "_").nfc().collect()
}

/// The number of the file that each of the distinct `names` means, if it is among `files`.
pub(super) fn assign(names: &[FileName], files: &[DataFile]) -> Result<Vec<Option<usize>>> {
    let mut claims = vec![Vec::new(); files.len()];
    for (number, name) in names.iter().enumerate() {
        best_fit(name, files)?.inspect(|&(fit, file)| claims[file].push((fit, number)));
    }
    let mut owners = vec![None; names.len()];
    for (file, mut claims) in claims.into_iter().enumerate() {
        // `a` and `a.csv` are one file, but `day1/a.csv` and `day2/a.csv` are two.
        if claims.iter().any(|(fit, _)| fit.is_exact) {
            claims.retain(|(fit, _)| fit.is_exact);
        } else {
            claims = best(claims);
            if claims.len() > 1 {
                return Err(Error::data(format!(
                    "{} could be any of {}; keep the marks of one, or write its folder and extension as they are here",
                    files[file].name,
                    listed(claims.iter().map(|&(_, name)| &names[name].written))
                )));
            }
        }
        claims.into_iter().for_each(|(_, name)| owners[name] = Some(file));
    }
    Ok(owners)
}

/// The number of the one among `files` that a name without an extension means, if any.
pub(crate) fn meant_by(stem: &str, files: &[DataFile]) -> Result<Option<usize>> {
    let name = FileName::new(stem);
    Ok(best_fit(&FileName { stem: name.whole.clone(), folded: folded(&name.whole), ..name }, files)?
        .map(|(_, file)| file))
}

fn best_fit(name: &FileName, files: &[DataFile]) -> Result<Option<(Fit, usize)>> {
    let fits = files.iter().enumerate().filter_map(|(index, file)| Some((name.fit(file)?, index)));
    // `day2/a` is not `day1/a`, where the data has both folders.
    let is_in_folder =
        |file: &DataFile| file.path.as_ref().is_some_and(|path| path.folders.first() == name.folders.first());
    let has_folder = !name.folders.is_empty() && files.iter().any(is_in_folder);
    match best(fits.filter(|(fit, _)| fit.folders > 0 || !has_folder).collect())[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => Err(Error::data(format!(
            "the name {} fits several files: {}; write it with its folder and extension",
            quoted(&name.written),
            listed(several.iter().map(|&(_, file)| &files[file].name))
        ))),
    }
}

fn best(mut fits: Vec<(Fit, usize)>) -> Vec<(Fit, usize)> {
    let best = fits.iter().map(|&(fit, _)| fit).max();
    fits.retain(|&(fit, _)| Some(fit) == best);
    fits
}

/// The error for names that fit none of several files.
pub(super) fn strays<'a>(names: impl IntoIterator<Item = &'a String>) -> Error {
    Error::data(format!("no file of the data fits {}; mend the name, or give that file too", listed(names)))
}

/// The error for marks of which none is for any of `files`.
pub(super) fn no_marks<'a>(files: &[DataFile], marked: impl IntoIterator<Item = &'a String>) -> Error {
    let files = listed(files.iter().map(|file| &file.name));
    Error::data(format!(
        "it has no marks for {files}, only for {}; marks must name the data's file, or none",
        listed(marked)
    ))
}
