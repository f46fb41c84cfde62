//! A study in the library: a recording for each file of a folder. The files stay where they are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use starmesh_io::{Checkpoint, SortFew, StudyFile, StudyFiles};

use super::files::StoredFile;
use super::group::Group;
use super::loading::Loaded;
use super::media::is_video;
use super::{Document, Library, Member, Recording, Start};
use crate::refusal::{Refusal, Result};
use crate::threads::lock;

impl Library {
    /// Brings the study of a folder in step with it, and returns its name. A folder of pictures is none.
    pub(crate) fn add_study(&self, folder: &Path, start: &Start) -> Result<Option<String>> {
        let folder = folder.canonicalize().map_err(Refusal::invalid)?;
        let Some(files) = self.list_study(&folder, start)? else { return Ok(None) };
        let sample = |file: &StudyFile| {
            let unread = |error| Refusal::invalid(format_args!("{}: {error}", file.path().display()));
            StoredFile::sampled(file.path()).map_err(unread)
        };
        let samples = files.iter().map(sample).collect::<Result<Vec<_>>>()?;

        // A folder that has gone may have been moved here, or be on a disk that is unplugged. So its marks are only copied.
        let lies = |recording: &Recording, is_so: &dyn Fn(&Path) -> bool| {
            recording.document().member.as_ref().is_some_and(|member| is_so(&member.folder))
        };
        let (mut own, mut lost): (Vec<_>, Vec<_>) =
            self.all().into_iter().partition(|other| lies(other, &|its| its == folder));
        lost.retain(|other| lies(other, &|its| !its.exists()));
        own.sort_few_by_key(|other| other.document().in_study().is_none());
        lost.sort_few_by_key(|other| Reverse(other.document().revision));
        let study = match own.first().and_then(|other| other.document().member.clone()) {
            Some(member) => member.study,
            None => self.free_study_name(&folder),
        };
        let twins = match_up(&files, &samples, &mut lost);
        let shared = start.change(&usual(&own).or_else(|| usual(twins.iter().flatten())).unwrap_or_default());
        let matched = match_up(&files, &samples, &mut own);
        own.iter().try_for_each(|gone| self.set_apart(gone))?;

        let mut sources = BTreeSet::new();
        for (rank, (((file, sample), same), twin)) in
            files.iter().zip(samples).zip(matched).zip(twins).enumerate()
        {
            let (key, path) = (file.key().to_owned(), file.path().to_owned());
            let (name, is_new) = (format!("{study}/{key}"), same.is_none() && twin.is_none());
            let member =
                Member { study: study.clone(), folder: folder.clone(), key, path, rank, is_present: true };
            let recording = match same {
                Some(same) => same.set_member(member, Some(sample)).map(|()| same)?,
                None => {
                    let like = match twin {
                        Some(twin) => (*twin.document()).clone(),
                        None => Document::new(Vec::new()).changed(shared.clone())?,
                    };
                    sources.extend(like.member.iter().map(|other| other.study.clone()));
                    self.add_in_place(Document { name, files: vec![sample], member: Some(member), ..like })?
                }
            };
            recording.visit(|recording| {
                recording.settle(&shared)?;
                if (is_new || start.labels.is_some()) && recording.document().marks.is_empty() {
                    let warn = |cause: Refusal| {
                        tracing::warn!("{}: its marks are not loaded: {}", file.key(), cause.message)
                    };
                    recording.load_own(file, start).unwrap_or_else(warn);
                }
                recording.find_video(file.path())
            })?;
        }
        for source in sources {
            tracing::warn!(
                "marks were copied from the study {source:?}, whose folder is gone; if it was moved here, delete that study"
            );
        }
        self.regroup();
        Ok(Some(study))
    }

    /// The recordings of a folder with their marks, unless it is one of pictures or of videos.
    fn list_study(&self, folder: &Path, start: &Start) -> Result<Option<Vec<StudyFile>>> {
        let mut options = Document::default().changed(start.change(&Document::default()))?.reading()?;
        (options.labels, options.track) = (start.labels.map(Path::to_owned), start.track.map(str::to_owned));
        options.all_tracks = true;
        let (paths, store) = ([folder.to_owned()], self.store()?);
        let is_output = |path: &Path| path.starts_with(&store) || starmesh_driver::is_result(path);
        let found = StudyFiles::find(&paths, &options, &is_output).map_err(Refusal::invalid)?;
        // Parquet files could be the parts of one table, but not here.
        let found = found.or_else(|| StudyFiles::marked(&paths, &options, &is_output).ok());
        Ok(found.filter(|found| !found.files.iter().any(|file| is_video(file.path()))).map(
            |StudyFiles { files, notices, .. }| {
                let notices = notices.iter().filter(|notice| notice.options().all(|name| name != "track"));
                notices.for_each(|notice| tracing::warn!("{notice}"));
                files
            },
        ))
    }

    fn free_study_name(&self, folder: &Path) -> String {
        let study_of = |recording: Arc<Recording>| Some(recording.document().member.as_ref()?.study.clone());
        let taken = BTreeSet::from_iter(self.all().into_iter().filter_map(study_of));
        let stem = folder.file_name().unwrap_or("study".as_ref()).to_string_lossy();
        super::library::free_name(&stem, |name| taken.contains(name))
    }

    /// Takes a recording from its study. It stays in the library only for the sake of work that was done on it.
    fn set_apart(&self, recording: &Recording) -> Result {
        let document = recording.document();
        let has_video = recording.video().is_some_and(|video| video.path.is_none() || video.offset != 0.0);
        match document.member.clone() {
            Some(member) if document.has_anchors() || has_video => {
                let (name, key) = (&document.name, &member.key);
                tracing::warn!(
                    "{key} has changed or gone since it was marked; its marks are kept aside in {name:?}, until it is back"
                );
                recording.set_member(Member { is_present: false, ..member }, None)
            }
            _ => self.delete(&document.name),
        }
    }

    /// Gives each recording its group.
    pub(super) fn regroup(&self) {
        let mut cohorts = BTreeMap::<_, Vec<_>>::new();
        for recording in self.all() {
            let document = recording.document();
            let (group, rank) = match document.in_study() {
                Some(member) => (Ok(member.study.clone()), member.rank),
                None if document.member.is_some() => (Err(document.name.clone()), 0),
                None => continue,
            };
            cohorts.entry(group).or_default().push((rank, recording));
        }
        for mut members in cohorts.into_values() {
            members.sort_few_by_key(|(rank, _)| *rank);
            let group = Group::of(members.iter().map(|(_, own)| Arc::downgrade(own)).collect());
            for (_, recording) in members {
                *lock(&recording.group) = group.clone();
            }
        }
    }

    /// Any one of a study's files.
    fn find_in_study(&self, name: &str) -> Result<Arc<Recording>> {
        let is_member =
            |own: &Arc<Recording>| own.document().in_study().is_some_and(|member| member.study == name);
        self.all().into_iter().find(is_member).ok_or_else(|| super::library::missing("study", name))
    }

    pub(crate) fn describe_study(&self, name: &str) -> Result<Value> {
        let marking = self.find_in_study(name)?.marking();
        let files = marking.files.iter().map(|file| {
            let Document { name, marks, .. } = &*file.document;
            json!({ "name": name, "key": file.key(), "marks": marks.len() })
        });
        let marks = marking.files.iter().flat_map(|file| &file.document.marks);
        let classes = BTreeSet::from_iter(marks.map(|mark| &mark.label));
        let first = marking.files.first().map(|file| &file.document);
        Ok(json!({
            "folder": first.and_then(|document| Some(&document.member.as_ref()?.folder)),
            "document": first.map(|document| document.describe()),
            "files": Value::from_iter(files),
            "classes": classes,
            "tracks": marking.tracks(),
            "generation": marking.generation(),
        }))
    }

    pub(crate) fn delete_study(&self, name: &str) -> Result {
        let marking = self.find_in_study(name)?.marking();
        marking.files.iter().try_for_each(|file| self.delete(&file.document.name))
    }
}

impl Recording {
    fn set_member(&self, member: Member, file: Option<StoredFile>) -> Result {
        let (_stored, document) = (self.hold()?, self.document());
        if document.member.as_ref() != Some(&member) {
            let files = file.map_or_else(|| document.files.clone(), |file| vec![file]);
            self.commit(Document { member: Some(member), files, ..(*document).clone() })?;
        }
        Ok(())
    }

    /// Gives it the marks that the command would.
    fn load_own(&self, file: &StudyFile, start: &Start) -> Result {
        let mut options = self.document().reading()?;
        (options.track, options.all_tracks) = (start.track.map(str::to_owned), true);
        if !file.may_be_marked() {
            return Ok(());
        }
        let decoder = file.open(&options, &Checkpoint::default(), true);
        let has_column = decoder.as_ref().is_ok_and(|own| own.stream().checkpoint().label_column().is_some());
        if file.path_of_marks().is_some() || has_column {
            self.take_loaded(Loaded::read(decoder, file.path())?)?;
        }
        Ok(())
    }
}

/// Of the files that are in a study, one with the commonest way of reading and background. Another may have missed a change.
fn usual<'a>(recordings: impl IntoIterator<Item = &'a Arc<Recording>>) -> Option<Arc<Document>> {
    let mut counts = Vec::<(Arc<Document>, usize)>::new();
    for document in recordings.into_iter().map(|own| own.document()).filter(|own| own.in_study().is_some()) {
        let is_alike = |other: &Document| {
            other.how_read() == document.how_read() && other.background == document.background
        };
        match counts.iter_mut().find(|(other, _)| is_alike(other)) {
            Some((_, count)) => *count += 1,
            None => counts.push((document, 1)),
        }
    }
    counts
        .into_iter()
        .max_by_key(|(document, count)| (*count, document.revision))
        .map(|(document, _)| document)
}

/// Takes from `earlier` the recording that each file was. Marks follow what a file holds, and keys only tell copies apart.
fn match_up(
    files: &[StudyFile],
    samples: &[StoredFile],
    earlier: &mut Vec<Arc<Recording>>,
) -> Vec<Option<Arc<Recording>>> {
    let mut matched = vec![None; files.len()];
    for may_be_renamed in [false, true] {
        for ((file, sample), same) in
            files.iter().zip(samples).zip(&mut matched).filter(|(_, same)| same.is_none())
        {
            let was_it = |other: &Arc<Recording>| {
                let document = other.document();
                (document.files[0].bytes, document.files[0].crc32) == (sample.bytes, sample.crc32)
                    && (may_be_renamed
                        || document.member.as_ref().is_some_and(|member| member.key == file.key()))
            };
            *same = earlier.iter().position(was_it).map(|at| earlier.remove(at));
        }
    }
    matched
}
