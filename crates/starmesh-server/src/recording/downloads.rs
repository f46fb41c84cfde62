//! What a user can take away from a recording. In a study, all but the file with answers are of every file.

use std::io::{self, Write};

use serde::Deserialize;
use starmesh::Model;
use starmesh_driver::{Destinations, Digest, Keys, Models, Reporting, Results};
use starmesh_io::{Input, MarkFormat, MarkRecord, MarkWriter, Verdict, write_extended};

use super::answers::{Answers, Track};
use super::group::{File, GroupState};
use super::{Recording, mark};
use crate::refusal::{Refusal, Result};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Download {
    /// The file, with the answers added.
    Answers,
    Segments,
    Summary,
    Report,
    Marks,
    State,
}

impl Download {
    pub(crate) fn content_type(self) -> &'static str {
        match self {
            // A report opened from here would be a page of this server's.
            Self::State | Self::Report => "application/octet-stream",
            // It keeps the encoding of its file.
            Self::Answers => "text/csv",
            _ => "text/csv; charset=utf-8",
        }
    }
}

impl Recording {
    /// The answers and the state are of one `track`.
    pub(crate) fn write(&self, download: Download, track: Option<&str>, out: &mut dyn Write) -> Result {
        let marking = self.marking();
        match download {
            Download::Answers => self.write_answers(&only(&marking, track)?, out),
            Download::Segments | Download::Summary | Download::Report => {
                write_result(&marking, download, out)
            }
            Download::Marks => self.write_marks(&marking, out),
            Download::State => Ok(out.write_all(&self.state(&marking, track)?.to_bytes())?),
        }
    }

    /// A model for a new stream, which knows what the marks teach.
    pub(crate) fn model_for_stream(&self, track: Option<&str>) -> Result<Model> {
        let taught = self.state(&self.marking(), track)?;
        let mut models = taught.fork(Keys::None)?;
        models.set_checkpoint(taught.checkpoint().map_err(Refusal::internal)?.for_new_stream().to_bytes());
        Ok(models.template().clone())
    }

    fn write_marks(&self, marking: &GroupState, out: &mut dyn Write) -> Result {
        let document = self.document();
        let pictures = match document.original {
            Some(_) => Some(self.contents(&document)?),
            // Other marks can be had even if the file cannot be read.
            None if document.files[0].name.ends_with(".parquet") => self.contents(&document).ok(),
            None => None,
        };
        Ok(match pictures.filter(|_| !marking.is_study()) {
            Some(gallery) if gallery.is_gallery => gallery.write_gallery_marks(&document.marks, out),
            video => {
                let (video, tracks) = (video.filter(|video| video.is_video()), titles(marking));
                let of_file = |file: &File| {
                    let key = file.document.in_study().map(|member| &member.key);
                    Vec::from_iter(file.document.marks.iter().map(|own| {
                        let mark = video.as_ref().map_or_else(
                            || MarkRecord::new(&own.label, own.first, own.last),
                            |video| video.timed(own),
                        );
                        let mark =
                            if tracks.is_empty() { mark } else { mark.in_track(mark::title(&own.track)) };
                        key.into_iter().fold(mark, MarkRecord::with_key)
                    }))
                };
                let writer = MarkWriter::new(out, MarkFormat::Csv, marking.is_study().then_some("file"));
                let mut writer = writer.with_tracks(&tracks);
                writer.write(&Default::default(), &Vec::from_iter(marking.files.iter().flat_map(of_file)))?;
                writer.finish().map(drop)
            }
        }?)
    }

    fn write_answers(&self, track: &str, out: &mut dyn Write) -> Result {
        let answers = self.answers()?;
        let (contents, track) = (self.contents(&answers.document)?, answers.track(track));
        self.verify()?;
        let verdict = |row| {
            track.and_then(|track| track.answer(row)).map_or(Verdict::NONE, |said| {
                Verdict::new(said.prediction(), said.confidence(), said.basis().as_str())
            })
        };
        let (file, options) = (Input::path(self.path(&answers.document)), answers.document.reading()?);
        let mut out = Watched { out, failure: None };
        write_extended(file, &options, &contents.checkpoint, verdict, &mut out)
            .map_err(|error| out.failure.map_or_else(|| Refusal::internal(error), Refusal::from))
    }

    /// As `starmesh propagate --state` makes it.
    fn state(&self, marking: &GroupState, track: Option<&str>) -> Result<Models> {
        let (document, track) = (self.document(), only(marking, track)?);
        if marking.is_study() {
            let models = marking.models()?;
            let learned =
                models.iter().find(|learned| learned.track == track).ok_or(starmesh::Error::NoMarks)?;
            return Ok(Models::of_study(&learned.study, &learned.layout.stream)?);
        }
        let contents = self.contents(&document)?;
        let mut models = Models::new(contents.options().build()?, Keys::None);
        models.describe_input(&contents.names, contents.sound_rate)?;
        contents.background(&document).map(|class| models.set_background(class)).transpose()?;
        contents.table.replay(&contents.marked(document.marks_in(&track)), &mut models)?;
        models.set_checkpoint(contents.checkpoint.to_bytes());
        Ok(models)
    }
}

/// The names of several tracks, or none for one.
fn titles(marking: &GroupState) -> Vec<String> {
    let tracks = marking.tracks();
    tracks.iter().filter(|_| tracks.len() > 1).map(|track| mark::title(track).into()).collect()
}

/// The track that is `named`, which it must be if there are several.
fn only(marking: &GroupState, named: Option<&str>) -> Result<String> {
    let tracks = marking.tracks();
    let is_meant =
        |track: &&str| named.map_or(tracks.len() == 1, |name| name == *track || name == mark::title(track));
    match tracks.iter().copied().find(is_meant) {
        Some(track) => Ok(track.into()),
        None if tracks.is_empty() => Ok(String::new()),
        None => {
            let names = Vec::from_iter(tracks.into_iter().map(mark::title)).join(", ");
            Err(Refusal::invalid(format_args!(
                "this is for one track that has marks; give track as one of {names}"
            )))
        }
    }
}

/// Through the command's own writers, which want a file.
fn write_result(marking: &GroupState, download: Download, out: &mut dyn Write) -> Result {
    let (folder, mut to) = (tempfile::tempdir()?, Destinations::default());
    let path = match download {
        Download::Summary => &mut to.summary,
        Download::Report => &mut to.report,
        _ => &mut to.events,
    };
    let path = path.insert(folder.path().join("result")).clone();
    let (mut results, mut failures) = (None, Vec::new());
    for file in &marking.files {
        let (answers, contents) = match file.recording.visit(|own| Ok((own.answers()?, file.contents()?))) {
            Err(refusal) if marking.is_study() && download == Download::Report => {
                failures.push((file.key(), refusal));
                continue;
            }
            // A table has no place to say that a file is missing from it.
            Err(refusal) if marking.is_study() => {
                return Err(Refusal::new(
                    refusal.status,
                    format_args!("{}: {}", file.key(), refusal.message),
                ));
            }
            read => read?,
        };
        let (tracks, key) = (described(&answers), marking.is_study().then_some("key"));
        let results = match &mut results {
            Some(results) => results,
            None => {
                let title =
                    file.document.in_study().map_or(&file.document.files[0].name, |member| &member.study);
                results.insert(Results::open(&to, title, &contents.origin, key, &tracks)?)
            }
        };
        let digests =
            answers.tracks.iter().zip(&tracks).map(|(track, own)| digest(file, &answers, track, own));
        let digests = Vec::from_iter(digests);
        digests.iter().try_for_each(|digest| results.check(digest))?;
        if !digests.is_empty() {
            results.add(&Vec::from_iter(&digests))?;
        }
    }
    let mut results = results.ok_or_else(|| Refusal::invalid("no file of the study can be read"))?;
    failures.iter().for_each(|(key, refusal)| results.add_failure(key, &refusal.message));
    results.finish()?;
    Ok(io::copy(&mut std::fs::File::open(path)?, out).map(drop)?)
}

/// There is always one, so that a file without marks still has its header.
fn described(Answers { tracks, document, .. }: &Answers) -> Vec<starmesh_driver::Track> {
    let reporting = Reporting::new(&Default::default(), &[], document.background.as_deref());
    let blank = starmesh_driver::Track { name: None, classes: Vec::new(), reporting };
    let describe = |Track { name, classes, .. }: &Track| starmesh_driver::Track {
        name: (tracks.len() > 1).then(|| mark::title(name).into()),
        classes: classes.clone(),
        ..blank.clone()
    };
    if tracks.is_empty() { vec![blank] } else { tracks.iter().map(describe).collect() }
}

fn digest(file: &File, answers: &Answers, track: &Track, described: &starmesh_driver::Track) -> Digest {
    let (contents, mut origin) = (&track.contents, track.contents.origin.clone());
    origin.key = file.key();
    let marks = contents.marked(answers.document.marks_in(&track.name));
    let mut digest =
        Digest::new(&contents.table, &marks, &track.answered, origin, &track.classes, &described.reporting);
    if let Some(member) = file.document.in_study() {
        digest.events.iter_mut().for_each(|event| event.key = Some(member.key.clone()));
    }
    Digest { likeness: track.likeness.clone(), ..digest }
}

/// Keeps a failure to write, which the reader's errors hold only as words.
struct Watched<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| self.failure.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
