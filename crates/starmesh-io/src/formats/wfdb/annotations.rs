//! Annotation files in the MIT format: 16-bit words, each a 6-bit code above a 10-bit number.

use std::fmt;
use std::io::BufRead;

use crate::values::number;
use crate::{Error, Result, limits};

/// The mnemonic of each code, or a space where it has none.
const SYMBOLS: &[u8; 42] = b" NLRaVFJASEj/Q~ | sT*D\"=pB^t+u?![]en@xf()r";
/// The mnemonics that PhysioNet counts as beats, but for `?`, which would read as "unlabelled".
const BEATS: &[u8] = b"NLRBAaJSVrFejnE/fQ";

const NOTE: u16 = 22;
/// A 32-bit step in time follows.
const SKIP: u16 = 59;
/// Codes from here to `AUX` set a field of the last annotation.
const NUM: u16 = 60;
/// The number counts bytes of text that follow.
const AUX: u16 = 63;

#[derive(Debug, Clone)]
pub(super) struct Annotation {
    pub sample: u64,
    code: u16,
    /// The rhythm that starts here, such as `AFIB`.
    rhythm: Option<Box<str>>,
}

impl Annotation {
    fn symbol(&self) -> Option<u8> {
        SYMBOLS.get(usize::from(self.code)).copied().filter(|&symbol| symbol != b' ')
    }

    /// Puts the rhythm that starts here, if one does, in place of the `current` one, if that is followed.
    pub(super) fn change(&self, current: &mut Option<String>) {
        if let (Some(new), Some(current)) = (&self.rhythm, current) {
            *current = new.to_string();
        }
    }

    pub(super) fn is_beat(&self) -> bool {
        self.symbol().is_some_and(|symbol| BEATS.contains(&symbol))
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.symbol() {
            Some(symbol) => write!(f, "{}", char::from(symbol)),
            None => write!(f, "[{}]", self.code),
        }
    }
}

/// All annotations, in order of time, at their samples of a signal with this `frequency`.
pub(super) fn read(mut bytes: impl BufRead, frequency: f64) -> Result<Vec<Annotation>> {
    let (mut resolution, mut in_definitions) = (frequency, false);
    let (mut annotations, mut time) = (Vec::<Annotation>::new(), 0i64);
    while !bytes.fill_buf()?.is_empty() {
        let word = next_word(&mut bytes)?;
        match (word >> 10, word & 0x3ff) {
            (0, 0) => break,
            (SKIP, _) => {
                let (high, low) = (next_word(&mut bytes)?, next_word(&mut bytes)?);
                time = time.saturating_add(i64::from(i32::from(high as i16) << 16 | i32::from(low)));
            }
            (AUX, length) => {
                let mut text = [0; 1024];
                bytes.read_exact(&mut text[..usize::from(length.next_multiple_of(2))])?;
                let text = String::from_utf8_lossy(&text[..usize::from(length)]);
                let text = text.trim_end_matches(['\0', ' ']);
                // Notes at sample 0 such as `## time resolution: 360` describe the file, not the signal.
                let is_about_file = in_definitions || text.starts_with("## ");
                if annotations.pop_if(|last| last.code == NOTE && last.sample == 0 && is_about_file).is_some()
                {
                    let stated = text
                        .strip_prefix("## time resolution:")
                        .and_then(|ticks| number::plain(ticks.trim()));
                    resolution = stated.filter(|&ticks| ticks > 0.0).unwrap_or(resolution);
                    in_definitions =
                        text.starts_with("## annotation type definitions") || !text.starts_with("## ");
                } else if let (Some(last), Some(rhythm)) = (annotations.last_mut(), text.strip_prefix('(')) {
                    last.rhythm = Some(rhythm.into());
                }
            }
            (NUM.., _) => {}
            (0, step) => time = time.saturating_add(step.into()),
            (code, step) => {
                time = time.saturating_add(step.into());
                let sample = u64::try_from(time)
                    .map_err(|_| Error::data("an annotation lies before the first sample"))?;
                if annotations.len() == limits::ANNOTATIONS {
                    return Err(Error::data(format!(
                        "there are more than the limit of {} annotations",
                        limits::ANNOTATIONS
                    )));
                }
                annotations.push(Annotation { sample, code, rhythm: None });
            }
        }
    }
    if resolution != frequency {
        annotations
            .iter_mut()
            .for_each(|note| note.sample = (note.sample as f64 * frequency / resolution).round() as u64);
    }
    annotations.sort_by_key(|annotation| annotation.sample);
    Ok(annotations)
}

fn next_word(bytes: &mut impl BufRead) -> Result<u16> {
    let mut word = [0; 2];
    bytes.read_exact(&mut word)?;
    Ok(u16::from_le_bytes(word))
}
