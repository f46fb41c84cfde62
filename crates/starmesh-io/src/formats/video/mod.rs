//! Video, as the program `ffmpeg` decodes it: each frame is a row, with its time.

mod command;
mod log;

use std::io::{self, BufRead, BufReader, Read};
use std::process::ChildStdout;

use log::Log;

use crate::context::Context;
use crate::input::programs::Program;
use crate::message::{Message, Position, message};
use crate::pictures::{self, Picture, PictureSource};
use crate::records::{Declared, Header, Medium, Reader, Record, Step};
use crate::{Error, Input, Result, limits};

pub(super) fn open(input: Input, context: &Context) -> Result<Box<dyn Reader>> {
    pictures::open(&context.options, &context.embedding, || {
        let video = Video::start(input, context)?;
        // Without a stated rate, the times will show one.
        let rate = video.log.rate().map(|rate| context.options.fps.map_or(rate, |fps| fps.min(rate)));
        let header = Header { rate, medium: Medium::Video, ..Header::from_iter([("time", Declared::Aside)]) };
        Ok((header, Box::new(video)))
    })
}

struct Video {
    ffmpeg: Program,
    frames: BufReader<ChildStdout>,
    log: Log,
    next: u64,
    notices: Vec<Message>,
}

impl Video {
    fn start(input: Input, context: &Context) -> Result<Self> {
        let (mut command, address) = command::for_input(&input, context.options.fps)?;
        let name = input.name.clone();
        let is_piped = input.as_camera().is_none() && input.as_file().is_none();
        let bytes = is_piped.then(|| input.open(&context.progress)).transpose()?;
        let mut ffmpeg = command.spawn().map_err(not_started)?;
        let (Some(mut feed), Some(frames), Some(log)) =
            (ffmpeg.stdin.take(), ffmpeg.stdout.take(), ffmpeg.stderr.take())
        else {
            return Err(Error::data("cannot talk to ffmpeg"));
        };
        let ffmpeg = context.programs.adopt(ffmpeg);
        if let Some(mut bytes) = bytes {
            std::thread::Builder::new().spawn(move || io::copy(&mut bytes, &mut feed))?;
        }
        let log = Log::follow(log, address, name)?;
        let mut video = Self { ffmpeg, frames: BufReader::new(frames), log, next: 0, notices: Vec::new() };
        // The log has the rate by the time that the first frame comes.
        if video.frames.fill_buf()?.is_empty() {
            video.finish()?;
        } else {
            video.log.await_time();
        }
        Ok(video)
    }

    /// The next frame, which comes as a PPM image with a header of three lines.
    fn frame(&mut self) -> Result<Option<Picture>> {
        let mut header = String::new();
        for _ in 0..3 {
            self.frames.by_ref().take(32).read_line(&mut header)?;
        }
        let ["P6", width, height, "255"] = header.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let (Ok(width @ 1..), Ok(height @ 1..)) = (width.parse::<u32>(), height.parse::<u32>()) else {
            return Ok(None);
        };
        let bytes = (u64::from(width) * u64::from(height)).saturating_mul(3);
        if bytes > limits::IMAGE_BYTES {
            return Err(Error::data(format!(
                "a frame takes more than the limit of {} MiB",
                limits::IMAGE_BYTES >> 20
            )));
        }
        let mut rgb = Vec::with_capacity(bytes as usize);
        let is_whole = self.frames.by_ref().take(bytes).read_to_end(&mut rgb)? as u64 == bytes;
        Ok(is_whole.then_some(Picture::Frame { width, height, rgb }))
    }

    /// Finds out why the frames have ended.
    fn finish(&mut self) -> Result<()> {
        if !self.frames.fill_buf()?.is_empty() {
            return Err(Error::data("ffmpeg wrote something that is no frame"));
        }
        let status = self.ffmpeg.child().wait()?;
        match (status.success(), self.log.complaint()) {
            (true, None) => {}
            (true, Some(complaint)) => {
                self.notices.push(message!("the video is damaged, so frames may be missing: {}", complaint));
            }
            (false, complaint) => {
                let cause = complaint.unwrap_or_else(|| status.to_string());
                return Err(Error::data(format!("ffmpeg cannot read this as a video: {cause}")));
            }
        }
        Ok(())
    }
}

impl PictureSource for Video {
    fn next(&mut self, record: &mut Record) -> Result<(Step, Option<Picture>)> {
        record.start(Position::Row(self.next));
        let Some(frame) = self.frame()? else { return self.finish().map(|()| (Step::End, None)) };
        record.push_number(
            self.log.next_time().ok_or_else(|| Error::data("ffmpeg gave a frame without its time"))?,
        );
        self.next += 1;
        Ok((Step::Row, Some(frame)))
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}

fn not_started(error: io::Error) -> Error {
    Error::usage(match error.kind() {
        io::ErrorKind::NotFound => {
            "video needs the program ffmpeg, which is not on the PATH; install it with \
                                    `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`"
                .to_owned()
        }
        _ => format!("cannot run ffmpeg: {error}"),
    })
}
