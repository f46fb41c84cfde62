//! What the columns of a labels file are called.

use crate::names;

pub(super) const CLASS_NAMES: [&str; 2] = [names::DEFAULT_LABEL, "class"];
/// What else the column of classes is called, the surest first. They count only among several columns.
pub(super) const OTHER_CLASS_NAMES: &str = "labels trial_type behavior behaviour annotation species species_code common_name call_type \
                           activity stage sleep_stage event event_type event_label category state tag tags facies \
                           lithology formation description text name type status value";

/// Whether a list of classes could have this above it.
pub(super) fn could_name_classes(name: &str) -> bool {
    OTHER_CLASS_NAMES
        .split_whitespace()
        .chain(["stages", "hypno", "hypnogram"])
        .any(|own| own == names::words(name).join("_"))
}

/// BORIS's column of observations.
pub(super) const OBSERVATION: &str = "observation id";
/// What the column of files is called in general, by BORIS and by Raven, in the words of [`names::words`].
pub(super) const FILE_COLUMNS: [&str; 16] = [
    "file",
    "filename",
    "file name",
    "path",
    "filepath",
    "file path",
    "media file name",
    "media file path",
    "media file",
    "source file",
    "audio file",
    "video file",
    "notated path",
    "begin path",
    "begin file",
    OBSERVATION,
];

pub(super) fn names_files(column: &str) -> bool {
    FILE_COLUMNS.contains(&&*names::words(column).join(" "))
}

/// The titles of columns whose values are tracks as they stand.
pub(super) const TIERS: [&str; 5] = ["track", "tier", "tier name", "tier id", "entity id"];
/// Those whose values may each do several things at once.
pub(super) const SUBJECTS: [&str; 6] = ["subject", "individual", "individuals", "animal", "actor", "speaker"];

pub(super) fn names_tracks(name: &str) -> bool {
    let title = names::words(name).join(" ");
    TIERS.iter().chain(&SUBJECTS).any(|own| *own == title)
}
