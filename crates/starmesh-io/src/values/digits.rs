//! Short decimals, read eight digits at a time and without a branch on their sign.
//!
//! Up to 15 digits and a power of ten are both exact in a double, so their quotient is the correctly rounded value.

const ZEROS: u64 = u64::from_le_bytes(*b"00000000");
const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value of `text[start..end]`, if it is like `-12` or, where a point is allowed, like `-12.5`.
///
/// Nothing says only that a general parser must decide, as also for a number too near the end of `text`.
#[inline(always)]
pub(crate) fn short_decimal(text: &[u8], start: usize, end: usize, allows_point: bool) -> Option<f64> {
    let is_negative = *text.get(start)? == b'-';
    let start = start + usize::from(is_negative);
    let (word, length) = (word_at(text, start)?, end.checked_sub(start)?);
    let whole = (non_digits(word).trailing_zeros() / 8) as usize;
    if whole == 0 || length == 0 {
        return None;
    }
    let magnitude = if length <= whole {
        value(word << (64 - 8 * length)) as i64 as f64
    } else {
        let places = length - whole - 1;
        if !allows_point || whole == 8 || !(1..=8).contains(&places) || text[start + whole] != b'.' {
            return None;
        }
        let digits = if length <= 8 {
            // The whole part moves up into the place of the point.
            let before = (1 << (8 * whole)) - 1;
            let joined = ((word & before) << 8 | word & !before << 8) << (64 - 8 * length);
            (non_digits(joined) == 0).then(|| value(joined))?
        } else {
            let fraction = word_at(text, end - 8)? & u64::MAX << (64 - 8 * places);
            (non_digits(fraction) == 0)
                .then(|| value(word << (64 - 8 * whole)) * POWERS[places] + value(fraction))?
        };
        digits as i64 as f64 / POWERS[places] as i64 as f64
    };
    Some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
}

/// Eight bytes, the first lowest, in which a digit has become its value.
#[inline(always)]
fn word_at(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?) ^ ZEROS)
}

/// Has a bit set in the first byte that is over 9, and none before it.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080
}

/// The number that eight digits spell: they are joined in twos, in fours, and then all.
#[inline(always)]
fn value(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(before: &str, cell: &str, after: &str, allows_point: bool) -> Option<u64> {
        let text = [before, cell, after].concat();
        short_decimal(text.as_bytes(), before.len(), before.len() + cell.len(), allows_point)
            .map(f64::to_bits)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn short_decimals_are_read_as_the_standard_library_reads_them(
            cell in r"-?[0-9]{1,7}(\.[0-9]{1,8})?",
            after in "[-0-9.,é]{8}",
        ) {
            let expected = cell.parse().ok().map(f64::to_bits);
            prop_assert_eq!(read("7", &cell, &after, true), expected);
            prop_assert_eq!(read("", &cell, &after, false), expected.filter(|_| !cell.contains('.')));
        }

        #[test]
        fn nothing_else_is_misread(cell in r"-?[0-9]{0,10}[-+./:e é]?[0-9]{0,10}[-./:e é]?[0-9]?", after in "[-0-9.,]{0,9}") {
            if let Some(found) = read("-", &cell, &after, true) {
                prop_assert_eq!(Some(found), cell.parse().ok().map(f64::to_bits));
            }
        }
    }
}
