//! The ways that signal files pack their samples.

use std::collections::VecDeque;
use std::io::{self, Read};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    /// Nothing is stored, and every sample is missing.
    Absent,
    /// A byte for the change from the signal's last sample.
    Differences,
    /// Two's complement in this many bytes, least significant first.
    Signed(usize),
    /// Two bytes, most significant first.
    BigEndian,
    /// Unsigned in this many bytes, with zero in the middle of the range.
    Offset(usize),
    /// Two 12-bit samples in three bytes, whose middle one has the top bits of both.
    Pairs,
    /// Three 10-bit samples in two words, whose top five bits each are half of the third.
    SplitTriples,
    /// Three 10-bit samples side by side in four bytes.
    Triples,
    /// FLAC with this many bits.
    Flac(u32),
}

impl Packing {
    pub(super) fn of(format: &str) -> Option<Self> {
        Some(match format {
            "0" => Self::Absent,
            "8" => Self::Differences,
            "16" => Self::Signed(2),
            "24" => Self::Signed(3),
            "32" => Self::Signed(4),
            "61" => Self::BigEndian,
            "80" => Self::Offset(1),
            "160" => Self::Offset(2),
            "212" => Self::Pairs,
            "310" => Self::SplitTriples,
            "311" => Self::Triples,
            "508" => Self::Flac(8),
            "516" => Self::Flac(16),
            "524" => Self::Flac(24),
            _ => return None,
        })
    }

    fn bits(self) -> u32 {
        match self {
            Self::Absent | Self::Differences => 8,
            Self::Signed(size) | Self::Offset(size) => 8 * size as u32,
            Self::BigEndian => 16,
            Self::Pairs => 12,
            Self::SplitTriples | Self::Triples => 10,
            Self::Flac(bits) => bits,
        }
    }

    /// The fewest samples that fill this many bytes. A last group may be padded.
    pub(super) fn least_samples(self, bytes: u64) -> u64 {
        match self {
            Self::Pairs => (bytes / 3 * 2 + bytes % 3 / 2).saturating_sub(u64::from(bytes.is_multiple_of(3))),
            Self::SplitTriples | Self::Triples => (bytes.div_ceil(4) * 3).saturating_sub(2),
            _ => bytes / u64::from(self.bits() / 8),
        }
    }

    /// The lowest value, which marks a sample as missing.
    pub(super) fn missing(self) -> i32 {
        if self == Self::Differences { i32::MIN } else { i32::MIN >> (32 - self.bits()) }
    }

    /// Adds the samples of the next few bytes to `samples`. The file's last group may be cut short.
    pub(super) fn unpack(self, bytes: &mut impl Read, samples: &mut VecDeque<i32>) -> io::Result<()> {
        let size = match self {
            Self::Absent | Self::Flac(_) => 0,
            Self::Pairs => 3,
            Self::SplitTriples | Self::Triples => 4,
            _ => self.bits() as usize / 8,
        };
        let mut group = [0; 4];
        let mut found = 0;
        while found < size
            && let count @ 1.. = bytes.read(&mut group[found..size])?
        {
            found += count;
        }
        let word = u32::from_le_bytes(group);
        let raw: &[(usize, u32)] = match self {
            Self::BigEndian => &[(2, word.swap_bytes() >> 16)],
            Self::Offset(size) => &[(size, word ^ (1 << (8 * size - 1)))],
            Self::Pairs => &[(2, word), (3, (word >> 4) & 0xf00 | word >> 16)],
            Self::SplitTriples => {
                &[(2, word >> 1), (4, word >> 17), (4, (word >> 11) & 0x1f | (word >> 27) << 5)]
            }
            Self::Triples => &[(2, word), (3, word >> 10), (4, word >> 20)],
            Self::Absent => &[(0, 0x80)],
            _ => &[(size, word)],
        };
        let spare = 32 - self.bits();
        samples.extend(
            raw.iter().filter(|(needs, _)| *needs <= found).map(|(_, raw)| (raw << spare) as i32 >> spare),
        );
        Ok(())
    }
}
