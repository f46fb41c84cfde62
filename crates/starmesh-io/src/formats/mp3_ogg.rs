//! MP3, and Vorbis or FLAC in Ogg. What the encoder added at either end is left out, so times are those of an editor.

use std::io::ErrorKind;
use std::sync::Mutex;

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::units::Duration;
use symphonia::default::formats::{MpaReader, OggReader};

use super::guard::guarded;
use super::length;
use crate::input::Bytes;
use crate::message::Message;
use crate::records::{Blocks, Reader, Sound};
use crate::{Error, Format, Result};

const CONVERT: &str = "convert it, as with ffmpeg -i FILE sound.wav";

struct Packets {
    packets: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    format: Format,
    track: u32,
    channels: usize,
    rate: u32,
    /// The samples of each channel that the header states, and those of padding that follow them.
    stated: Option<u64>,
    padding: u64,
    count: u64,
    /// Where the next packet must start.
    due: Option<i64>,
    has_ended: bool,
    notice: Option<Message>,
}

pub(super) fn open(bytes: Bytes, format: Format) -> Result<Box<dyn Reader>> {
    let packets = guarded("sound", || Packets::open(bytes, format))?;
    let (channels, rate) = (packets.channels, packets.rate);
    Sound::open(packets, channels, rate)
}

impl Packets {
    fn open(bytes: Bytes, format: Format) -> Result<Self> {
        let source =
            MediaSourceStream::new(Box::new(ReadOnlySource::new(Shared(bytes.into()))), Default::default());
        let packets: Box<dyn FormatReader> = match format {
            Format::Mp3 => Box::new(
                MpaReader::try_new(source, FormatOptions::default())
                    .map_err(|cause| fault(cause).adding(", or it is not MP3"))?,
            ),
            _ => Box::new(OggReader::try_new(source, FormatOptions::default()).map_err(fault)?),
        };
        let unknown =
            || Error::data(format!("its sound is not MP3, Vorbis or FLAC, but Opus or the like; {CONVERT}"));
        let track = packets.default_track(TrackType::Audio).ok_or_else(unknown)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unknown)?;
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &AudioDecoderOptions::default());
        Ok(Self {
            decoder: decoder
                .map_err(|cause| if let Fault::Unsupported(_) = cause { unknown() } else { fault(cause) })?,
            format,
            track: track.id,
            channels: codec.channels.as_ref().map_or(0, |channels| channels.count()),
            rate: codec.sample_rate.unwrap_or(0),
            stated: track.num_frames,
            padding: track.padding.unwrap_or(0).into(),
            count: 0,
            due: None,
            has_ended: false,
            notice: None,
            packets,
        })
    }

    /// Decodes one packet, which may give no samples, and says whether there was one.
    fn decode(&mut self, samples: &mut Vec<f64>) -> Result<bool, Fault> {
        let Some(mut packet) = self.packets.next_packet()? else { return Ok(false) };
        if packet.track_id != self.track {
            return Ok(true);
        }
        let start = packet.pts.get();
        // Damaged pages are passed over, which would shift all later times.
        if self
            .due
            .replace(start.saturating_add_unsigned(packet.block_dur().get()))
            .is_some_and(|due| start > due)
        {
            return Err(Fault::DecodeError("part of the sound is lost"));
        }
        let is_stale =
            self.format == Format::Mp3 && self.stated.is_some_and(|end| start >= (end + self.padding) as i64);
        if is_stale {
            packet.trim_end = Duration::ZERO;
        }
        let block = self.decoder.decode(&packet)?;
        if (block.spec().channels().count(), block.spec().rate()) != (self.channels, self.rate) {
            return Err(Fault::DecodeError("the rate or the number of channels changes"));
        }
        block.copy_to_vec_interleaved(samples);
        if is_stale && self.stated == Some(self.count) {
            // What was dropped as padding lay within the sound.
            samples.splice(..0, std::iter::repeat_n(0.0, self.padding as usize * self.channels));
        }
        self.count += (samples.len() / self.channels) as u64;
        Ok(true)
    }

    fn end(&mut self, cause: Option<Fault>) -> Result<()> {
        let is_cut = match cause {
            None => false,
            Some(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => true,
            // Bytes of a tag at the end may look like a frame.
            Some(Fault::DecodeError(_)) if self.stated == Some(self.count) => false,
            Some(cause) => return Err(fault(cause)),
        };
        self.has_ended = true;
        // It is usual for these formats not to state a length.
        if is_cut || self.stated.is_some() {
            self.notice = length::mismatch(self.stated, self.count, is_cut, "sample");
        }
        Ok(())
    }
}

impl Blocks for Packets {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        while samples.is_empty() && !self.has_ended {
            match guarded("sound", || Ok(self.decode(samples)))? {
                Ok(true) => {}
                outcome => self.end(outcome.err())?,
            }
        }
        Ok(())
    }

    fn take_notice(&mut self) -> Option<Message> {
        self.notice.take()
    }
}

fn fault(cause: Fault) -> Error {
    match cause {
        Fault::IoError(error) => error.into(),
        Fault::ResetRequired => Error::data(format!("a second recording follows the first; {CONVERT}")),
        cause => Error::data(format!("the sound is damaged ({cause}); {CONVERT}")),
    }
}

/// The library asks that a source be `Sync`.
struct Shared(Mutex<Bytes>);

impl std::io::Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner).read(buffer)
    }
}
