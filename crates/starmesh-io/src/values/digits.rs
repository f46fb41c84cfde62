//! Short decimals, read eight digits at a time and without a branch on their sign.
//!
//! Up to 15 digits and a power of ten are both exact in a double, so their quotient is the correctly rounded value.

const ZEROS: u64 = u64::from_le_bytes(*b"00000000");
const POINT: u64 = (b'.' ^ b'0') as u64;
const POWERS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

/// The value of `text[start..end]`, if it is like `-12` or, where a point is allowed, like `-12.5`.
///
/// Nothing says only that a general parser must decide, as also for a number within the first seven bytes of `text`.
#[inline(always)]
pub(crate) fn short_decimal(text: &[u8], start: usize, end: usize, allows_point: bool) -> Option<f64> {
    let text = text.get(..end)?;
    let is_negative = *text.get(start)? == b'-';
    let (last, length) = (word(text.last_chunk()?), end - start - usize::from(is_negative));
    let (digits, places) = match length {
        1..=8 => {
            let last = top(last, length);
            match non_digits(last) >> 7 {
                0 => (value(last) as f64, 0),
                point
                    if allows_point && point.is_power_of_two() && last & (point * 0xff) == point * POINT =>
                {
                    // The whole part moves up into the place of the point.
                    let joined = last - point * POINT + (last & (point - 1)) * 0xff;
                    (length > 1).then_some((value(joined) as f64, point.leading_zeros() as usize / 8))?
                }
                _ => return None,
            }
        }
        9..=16 if allows_point => {
            let first = word(text[end - length..].first_chunk()?);
            let whole = non_digits(first).trailing_zeros() as usize / 8;
            let places = length - whole - 1;
            if !(1..8).contains(&whole)
                || !(1..=8).contains(&places)
                || (first >> (8 * whole)) & 0xff != POINT
            {
                return None;
            }
            let fraction = Some(top(last, places)).filter(|&fraction| non_digits(fraction) == 0)?;
            (value(first << (64 - 8 * whole)) as f64 * POWERS[places] + value(fraction) as f64, places)
        }
        _ => return None,
    };
    Some(f64::from_bits((digits / POWERS[places]).to_bits() | u64::from(is_negative) << 63))
}

/// The last `count` bytes, which is from 1 to 8, with zeros before them.
#[inline(always)]
fn top(word: u64, count: usize) -> u64 {
    word & u64::MAX << (64 - 8 * count)
}

/// Eight bytes, the first lowest, in which a digit has become its value.
#[inline(always)]
fn word(bytes: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*bytes) ^ ZEROS
}

/// Has a bit set in the first byte that is over 9, and none before it.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080
}

/// The number that eight digits spell: they are joined in twos, in fours, and then all.
#[inline(always)]
fn value(digits: u64) -> u32 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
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
            before in "[-0-9.,é]{8}",
        ) {
            let expected = cell.parse().ok().map(f64::to_bits);
            prop_assert_eq!(read(&before, &cell, "7", true), expected);
            prop_assert_eq!(read(&before, &cell, "", false), expected.filter(|_| !cell.contains('.')));
        }

        #[test]
        fn nothing_else_is_misread(cell in r"-?[0-9]{0,9}[-+./:e é]?[0-9]{0,9}[-./:e é]?[0-9]?", before in "[-0-9.,]{0,9}") {
            if let Some(found) = read(&before, &cell, "1", true) {
                prop_assert_eq!(Some(found), cell.parse().ok().map(f64::to_bits));
            }
        }
    }
}
