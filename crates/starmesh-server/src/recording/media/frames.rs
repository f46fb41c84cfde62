//! How long a video's frames last, which a browser does not tell. MP4, MOV, WebM and Matroska say so in their headers.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

/// Bounds on the work that a damaged file can cause.
const MOST_CHILDREN: usize = 4096;
const MOST_FRAMES: usize = 1 << 22;

// Matroska's elements.
const EBML: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK_ENTRY: u64 = 0xae;
const TRACK_TYPE: u64 = 0x83;
const DEFAULT_DURATION: u64 = 0x23_e383;

/// Runs of frames, each with its count and the seconds of one frame. The last goes on to the video's end.
pub(crate) fn frames_of(file: File) -> Option<Vec<(u64, f64)>> {
    let whole = 0..file.metadata().ok()?.len();
    let mut file = BufReader::new(file);
    let is_matroska = number(&mut file, 4)? == EBML;
    let mut tree = Tree { file, head: if is_matroska { element } else { atom } };
    let mut runs = if is_matroska { tree.matroska(&whole) } else { tree.mp4(&whole) }?;
    runs.retain(|&(count, seconds)| count > 0 && seconds > 0.0 && seconds.is_finite());
    Some(runs).filter(|runs| !runs.is_empty())
}

/// Both formats are trees, whose nodes start with their kind and their length.
struct Tree {
    file: BufReader<File>,
    /// Reads those, of which the length is that of the body.
    head: fn(&mut BufReader<File>) -> Option<(u64, u64)>,
}

impl Tree {
    fn mp4(&mut self, whole: &Range<u64>) -> Option<Vec<(u64, f64)>> {
        let movie = self.find(whole, &[kind(b"moov")])?;
        let track = self.children(&movie, kind(b"trak")).into_iter().find(|track| {
            let handler = self.find(track, &[b"mdia", b"hdlr"].map(kind));
            handler.and_then(|handler| self.number_at(handler.start + 8, 4)) == Some(kind(b"vide"))
        })?;
        let ticks = self.after_dates(&track, &[b"mdia", b"mdhd"].map(kind))? as f64;
        let mut table = |name| {
            let body = self.find(&track, &[b"mdia", b"minf", b"stbl", name].map(kind))?;
            let runs = self.number_at(body.start + 4, 4)?.min(MOST_FRAMES as u64);
            (0..runs).map(|_| Some((number(&mut self.file, 4)?, number(&mut self.file, 4)?))).collect()
        };
        let runs = match (table(b"stts")?, table(b"ctts")) {
            (runs, _) if Vec::is_empty(&runs) => vec![(1, self.usual_in_fragments(whole, &track)?)],
            (runs, Some(delays)) if runs.len() > 1 => as_shown(&runs, &delays),
            (runs, _) => runs,
        };
        Some(runs.into_iter().map(|(count, length)| (count, length as f64 / ticks)).collect())
    }

    /// The ticks of a frame of `track`, in a file that lists its frames piece by piece.
    fn usual_in_fragments(&mut self, whole: &Range<u64>, track: &Range<u64>) -> Option<u64> {
        let id = self.after_dates(track, &[kind(b"tkhd")])?;
        let first = self.find(whole, &[kind(b"moof")])?;
        self.children(&first, kind(b"traf")).iter().find_map(|part| {
            let header = self.find(part, &[kind(b"tfhd")])?.start;
            // Each flag stands for a field: an offset of 8 bytes, an index of 4, and then the one that is wanted.
            let flags = self.number_at(header, 4).filter(|flags| flags & 8 != 0)?;
            (self.number_at(header + 4, 4)? == id).then_some(())?;
            self.number_at(header + 8 + 8 * (flags & 1) + 2 * (flags & 2), 4)
        })
    }

    /// The first field that follows a header's two dates, whose size goes by its version.
    fn after_dates(&mut self, body: &Range<u64>, path: &[u64]) -> Option<u64> {
        let header = self.find(body, path)?.start;
        let has_long_dates = self.number_at(header, 1)? == 1;
        self.number_at(header + if has_long_dates { 20 } else { 12 }, 4)
    }

    fn matroska(&mut self, whole: &Range<u64>) -> Option<Vec<(u64, f64)>> {
        let tracks = self.find(whole, &[SEGMENT, TRACKS])?;
        self.children(&tracks, TRACK_ENTRY).iter().find_map(|track| {
            let mut value = |kind| {
                let body = self.find(track, &[kind])?;
                self.number_at(body.start, body.end.saturating_sub(body.start))
            };
            let is_video = value(TRACK_TYPE)? == 1;
            Some(vec![(1, value(DEFAULT_DURATION).filter(|_| is_video)? as f64 / 1e9)])
        })
    }

    /// The body of the first node down a `path` of kinds.
    fn find(&mut self, body: &Range<u64>, path: &[u64]) -> Option<Range<u64>> {
        path.iter().try_fold(body.clone(), |body, &kind| self.each_child(body, kind).next())
    }

    fn children(&mut self, body: &Range<u64>, kind: u64) -> Vec<Range<u64>> {
        self.each_child(body.clone(), kind).take(64).collect()
    }

    fn each_child(&mut self, mut rest: Range<u64>, wanted: u64) -> impl Iterator<Item = Range<u64>> {
        let next = move || {
            self.file.seek(SeekFrom::Start(rest.clone().next()?)).ok()?;
            let ((kind, length), start) = ((self.head)(&mut self.file)?, self.file.stream_position().ok()?);
            rest.start = start.saturating_add(length).min(rest.end);
            Some((kind, start..rest.start))
        };
        std::iter::from_fn(next)
            .take(MOST_CHILDREN)
            .filter(move |(kind, _)| *kind == wanted)
            .map(|(_, body)| body)
    }

    fn number_at(&mut self, place: u64, bytes: u64) -> Option<u64> {
        self.file.seek(SeekFrom::Start(place)).ok()?;
        number(&mut self.file, bytes)
    }
}

/// Frames are listed in the order in which they are decoded, each with the delay until it is shown.
fn as_shown(lengths: &[(u64, u64)], delays: &[(u64, u64)]) -> Vec<(u64, u64)> {
    let [lengths, delays] = [lengths, delays].map(|runs| {
        runs.iter().flat_map(|&(count, ticks)| std::iter::repeat_n(ticks as u32, count as usize))
    });
    let start = |decoded: &mut i64, (length, delay): (u32, u32)| {
        Some(std::mem::replace(decoded, *decoded + i64::from(length)) + i64::from(delay as i32))
    };
    let mut starts = Vec::from_iter(lengths.zip(delays).take(MOST_FRAMES).scan(0, start));
    starts.sort_unstable();
    let shown = Vec::from_iter(starts.windows(2).map(|pair| pair[1].abs_diff(pair[0])));
    shown.chunk_by(u64::eq).map(|run| (run.len() as u64, run[0])).collect()
}

fn kind(name: &[u8; 4]) -> u64 {
    u32::from_be_bytes(*name).into()
}

/// The head of a box (ISO 14496-12, section 4.2).
fn atom(file: &mut BufReader<File>) -> Option<(u64, u64)> {
    let (size, kind) = (number(file, 4)?, number(file, 4)?);
    let length = match size {
        0 => u64::MAX,
        1 => number(file, 8)?.checked_sub(16)?,
        _ => size.checked_sub(8)?,
    };
    Some((kind, length))
}

/// The head of an element (RFC 8794, section 4). Each number's leading zeros count its further bytes.
fn element(file: &mut BufReader<File>) -> Option<(u64, u64)> {
    let mut marked = || {
        let first = number(file, 1).filter(|&first| first > 0)?;
        let more = u64::from((first as u8).leading_zeros());
        Some(first << (8 * more) | number(file, more)?)
    };
    let (kind, length) = (marked()?, marked()?);
    Some((kind, length ^ 1 << length.ilog2()))
}

/// Big-endian, of up to 8 `bytes`.
fn number(file: &mut impl Read, bytes: u64) -> Option<u64> {
    let mut all = [0; 8];
    file.read_exact(&mut all[8_u64.checked_sub(bytes)? as usize..]).ok()?;
    Some(u64::from_be_bytes(all))
}
