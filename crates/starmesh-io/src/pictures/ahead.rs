//! Turns pictures into rows on every core, a few ahead of the reader, and hands them over in order.

use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, Mutex};
use std::thread;

use super::decode::decode;
use super::describe::{self, Describer};
use super::thumbnail::thumbnail;
use super::{Embedding, Picture, PictureSource, THUMBNAIL};
use crate::message::Message;
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Options, Result};

/// `start` is called once the network is loaded, so that a camera does not run meanwhile.
pub(crate) fn open(
    options: &Options,
    embedding: &Embedding,
    start: impl FnOnce() -> Result<(Header, Box<dyn PictureSource>)>,
) -> Result<Box<dyn Reader>> {
    let describer = describe::choose(options, embedding)?;
    let (mut header, source) = start()?;
    let (cells, thumbnails) = (header.names.len(), options.thumbnails);
    header.declared.fill(Declared::Aside);
    if thumbnails {
        header.push(THUMBNAIL, Declared::Aside);
    }
    header.push(describer.column(), Declared::Numeric);
    header.weights = describer.weights();

    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = options.threads.map_or(cores, NonZeroUsize::get).min(cores).min(describer.most_threads());
    let (queue, promised) = mpsc::sync_channel(2 * threads);
    let workers =
        Arc::new(Workers { intake: Mutex::new(Some((source, queue))), describer, cells, thumbnails });
    for _ in 0..threads {
        let workers = Arc::clone(&workers);
        thread::Builder::new()
            .name("pictures".to_owned())
            .spawn(move || while workers.make_row().is_some() {})?;
    }
    Ok(Box::new(Ahead { header, promised, next: None, notices: Vec::new() }))
}

type Made = (Record, Result<Step>, Vec<Message>);
/// The source, and the queue in which each of its rows has its place before it is made.
type Intake = (Box<dyn PictureSource>, SyncSender<Receiver<Made>>);

struct Workers {
    /// Empty once the source has ended.
    intake: Mutex<Option<Intake>>,
    describer: Arc<dyn Describer>,
    /// The source's own columns.
    cells: usize,
    thumbnails: bool,
}

impl Workers {
    /// `None` once the source has ended, or the reader has gone.
    fn make_row(&self) -> Option<()> {
        let (mut record, (deliver, promise)) = (Record::default(), mpsc::sync_channel(1));
        let mut intake = self.intake.lock().ok()?;
        let (source, queue) = intake.as_mut()?;
        queue.send(promise).ok()?;
        let (next, notices) = (source.next(&mut record), source.take_notices());
        intake.take_if(|_| matches!(next, Err(_) | Ok((Step::End, _))));
        drop(intake);

        let step = next.map(|(step, picture)| match picture.map(|picture| self.add(picture, &mut record)) {
            Some(Err(cause)) => Step::Bad(Error::data(cause)),
            _ => step,
        });
        deliver.send((record, step, notices)).ok()
    }

    fn add(&self, picture: Picture, record: &mut Record) -> Result<(), String> {
        let image = decode(picture)?;
        record.slots.resize(self.cells, Slot::EMPTY);
        if self.thumbnails {
            record.push_text(thumbnail(&image)?);
        }
        self.describer.describe(image).map(|numbers| record.push_vector(numbers))
    }
}

struct Ahead {
    header: Header,
    promised: Receiver<Receiver<Made>>,
    next: Option<Receiver<Made>>,
    notices: Vec<Message>,
}

fn receive<T>(receiver: &Receiver<T>, wait: bool) -> Result<T, TryRecvError> {
    if wait { Ok(receiver.recv()?) } else { receiver.try_recv() }
}

impl Reader for Ahead {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let promise = match self.next.take().map_or_else(|| receive(&self.promised, wait), Ok) {
            Ok(promise) => promise,
            Err(TryRecvError::Empty) => return Ok(Step::Pending),
            Err(TryRecvError::Disconnected) => return Ok(Step::End),
        };
        match receive(&promise, wait) {
            Ok((made, step, notices)) => {
                *record = made;
                self.notices.extend(notices);
                step
            }
            Err(TryRecvError::Empty) => {
                self.next = Some(promise);
                Ok(Step::Pending)
            }
            Err(TryRecvError::Disconnected) => Err(Error::data("the decoder of pictures failed")),
        }
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
