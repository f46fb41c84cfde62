//! The recordings whose marks teach one another: the files of a study, or one by itself.

mod slips;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use starmesh::study::{Study, StudyModel};

use self::slips::Slip;
use super::contents::Contents;
use super::derived::Derived;
use super::{Document, Recording};
use crate::refusal::{Refusal, Result};

#[derive(Default)]
pub(super) struct Group {
    /// In the order of their keys.
    members: Vec<Weak<Recording>>,
    /// In milliseconds since 1970. Generations count on from it, so that a page never takes an earlier group's for its own.
    birth: u64,
    // These go by the generation.
    models: Derived<u64, Arc<Vec<TrackModel>>>,
    slips: Derived<(u64, String), Arc<Vec<Slip>>>,
}

/// What a study's marks teach in one track.
pub(super) struct TrackModel {
    pub track: String,
    /// That of the first file that has marks in it.
    pub layout: Layout,
    pub study: Study,
    pub model: StudyModel,
    /// The keys of the files that have marks, and could not be read.
    pub unread: BTreeSet<String>,
}

/// The columns that a study's files are held to.
pub(super) struct Layout {
    names: Vec<String>,
    pub stream: starmesh_io::Checkpoint,
}

/// A group as it is at one moment.
pub(super) struct GroupState {
    pub group: Arc<Group>,
    pub files: Vec<File>,
}

#[derive(Clone)]
pub(super) struct File {
    pub recording: Arc<Recording>,
    pub document: Arc<Document>,
}

impl Group {
    pub(super) fn of(members: Vec<Weak<Recording>>) -> Arc<Self> {
        let birth = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        Self { members, birth, ..Self::default() }.into()
    }

    pub(super) fn now(self: Arc<Self>) -> GroupState {
        let file = |recording: Arc<Recording>| File { document: recording.document(), recording };
        GroupState { files: self.members.iter().filter_map(Weak::upgrade).map(file).collect(), group: self }
    }
}

impl GroupState {
    /// It rises whenever the answers may change.
    pub(super) fn generation(&self) -> u64 {
        self.group.birth + self.files.iter().map(|file| file.document.taught).sum::<u64>()
    }

    /// Gives up long work that has lost its point.
    pub(super) fn check_current(&self) -> Result {
        let is_current = self.group.clone().now().generation() == self.generation();
        if is_current { Ok(()) } else { Err(Refusal::conflict("the marks have changed")) }
    }

    fn place_of(&self, recording: &Recording) -> Option<usize> {
        self.files.iter().position(|file| std::ptr::eq(&*file.recording, recording))
    }

    pub(super) fn file_of(&self, recording: &Recording) -> Result<&File> {
        let own = self.place_of(recording).map(|place| &self.files[place]);
        own.ok_or_else(|| Refusal::conflict("the recording has just been deleted"))
    }

    pub(super) fn is_study(&self) -> bool {
        self.files.iter().any(|file| file.document.in_study().is_some())
    }

    /// Those that have a mark, in order.
    pub(super) fn tracks(&self) -> BTreeSet<&str> {
        self.files.iter().flat_map(|file| &file.document.marks).map(|mark| &*mark.track).collect()
    }

    /// The rows of a track's median mark. Stretches of the background have any length, and count only for want of others.
    pub(super) fn mark_rows(&self, track: &str) -> Option<usize> {
        let (mut events, mut rest) = (Vec::new(), Vec::new());
        for File { document, .. } in &self.files {
            for mark in document.marks_in(track) {
                let is_rest = document.background.as_ref() == Some(&mark.label);
                if is_rest { &mut rest } else { &mut events }.push((mark.last + 1 - mark.first) as usize);
            }
        }
        let mut lengths = if events.is_empty() { rest } else { events };
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied()
    }

    /// The files that have marks in a track, with their rows in the columns of the first. One that cannot be read teaches nothing.
    pub(super) fn marked(&self, track: &str) -> impl Iterator<Item = (&File, Arc<Contents>)> {
        let mut layout = None;
        self.files.iter().filter(move |file| !file.document.marks_in(track).is_empty()).filter_map(
            move |file| {
                file.recording.touch();
                let contents =
                    layout.as_ref().map_or_else(|| file.contents(), |like| file.contents_like(like)).ok()?;
                layout.get_or_insert_with(|| Layout::of(&contents));
                Some((file, contents))
            },
        )
    }

    /// A study's, for each track.
    pub(super) fn models(&self) -> Result<Arc<Vec<TrackModel>>> {
        self.group.models.get(self.generation(), || {
            let models = self.tracks().into_iter().filter_map(|track| self.learn(track).transpose());
            models.collect::<Result<_>>().map(Arc::new)
        })
    }

    fn learn(&self, track: &str) -> Result<Option<TrackModel>> {
        let mut marked = self.marked(track).peekable();
        let Some((file, first)) = marked.peek() else { return Ok(None) };
        let mut study = Study::new(first.propagator(&file.document, &first.options())?.ranges(true));
        let layout = Layout::of(first);
        let having = self.files.iter().filter(|file| !file.document.marks_in(track).is_empty());
        let mut unread = BTreeSet::from_iter(having.map(File::key));
        for (file, contents) in marked {
            unread.remove(&file.key());
            let added = study.add(&contents.recording(file.document.marks_in(track))?);
            added.map_err(|error| Refusal::invalid(format_args!("{}: {error}", file.key())))?;
        }
        Ok(Some(TrackModel { track: track.into(), layout, model: study.learn()?, study, unread }))
    }

    /// What the page of one of a study's files must know of the others.
    pub(super) fn others_for(&self, recording: &Recording) -> Option<Value> {
        let place = self.place_of(recording)?;
        let own = &self.files[place].document;
        let mut checked = BTreeSet::new();
        let mut marks = BTreeMap::<&str, BTreeMap<&str, usize>>::new();
        for file in self.files[..place].iter().chain(&self.files[place + 1..]) {
            for mark in &file.document.marks {
                *marks.entry(&mark.track).or_default().entry(&mark.label).or_default() += 1;
            }
            checked.extend(file.document.checks.iter().map(|mark| &mark.label));
        }
        let name = |place: usize| Some(&self.files.get(place)?.document.name);
        own.in_study().map(|member| {
            json!({
                "name": member.study,
                "folder": member.folder,
                "key": member.key,
                "previous": place.checked_sub(1).and_then(name),
                "next": name(place + 1),
                "generation": self.generation() - own.taught,
                "marks": marks,
                "checked": checked,
            })
        })
    }
}

impl File {
    pub(super) fn key(&self) -> String {
        match self.document.in_study() {
            Some(member) => member.key.clone(),
            None => starmesh_io::key_of(&self.recording.path(&self.document)),
        }
    }

    pub(super) fn contents(&self) -> Result<Arc<Contents>> {
        self.recording.contents(&self.document)
    }

    /// Its rows, with the features of another file, in their order. Sound may have any channels.
    pub(super) fn contents_like(&self, Layout { names, stream }: &Layout) -> Result<Arc<Contents>> {
        let own = self.contents()?;
        if own.names == *names || own.sound_rate.is_some() {
            return Ok(own);
        }
        let (path, options) = (self.recording.path(&self.document), self.document.reading()?);
        Ok(Contents::read(&path, &options, Some(stream), &0.into())?.into())
    }
}

impl Layout {
    pub(super) fn of(contents: &Contents) -> Self {
        Self { names: contents.names.clone(), stream: contents.checkpoint.clone().for_new_stream() }
    }
}
