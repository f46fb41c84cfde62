//! One number of an array, as files store it.

#[derive(Clone, Copy)]
pub(super) struct Element {
    pub size: usize,
    big_endian: bool,
    /// From the element's bits, in the low end.
    convert: fn(u64) -> f64,
    /// The same for many in a row, if they are little-endian.
    append: fn(&[u8], &mut Vec<f64>),
}

/// The size and the conversions of a type whose bits `$convert` turns into a value.
macro_rules! of_size {
    ($size:literal, $convert:expr) => {{
        const CONVERT: fn(u64) -> f64 = $convert;
        Element {
            size: $size,
            big_endian: false,
            convert: CONVERT,
            append: |bytes, values| {
                values.extend(bytes.as_chunks::<$size>().0.iter().map(|element| {
                    let mut bits = [0; 8];
                    bits[..$size].copy_from_slice(element);
                    CONVERT(u64::from_le_bytes(bits))
                }))
            },
        }
    }};
}

impl Element {
    /// From NumPy's name for it, such as `<f4`.
    pub(super) fn parse(descr: &str) -> Option<Self> {
        let element = match descr.strip_prefix(['<', '>', '|', '='])? {
            "f2" => of_size!(2, |bits| half(bits as u16)),
            "f4" => of_size!(4, |bits| f32::from_bits(bits as u32).into()),
            "f8" => of_size!(8, f64::from_bits),
            "i1" => of_size!(1, |bits| (bits as i8).into()),
            "i2" => of_size!(2, |bits| (bits as i16).into()),
            "i4" => of_size!(4, |bits| (bits as i32).into()),
            "i8" => of_size!(8, |bits| bits as i64 as f64),
            "u1" | "b1" => of_size!(1, |bits| bits as f64),
            "u2" => of_size!(2, |bits| bits as f64),
            "u4" => of_size!(4, |bits| bits as f64),
            "u8" => of_size!(8, |bits| bits as f64),
            _ => return None,
        };
        Some(Self { big_endian: descr.starts_with('>'), ..element })
    }

    #[inline]
    pub(super) fn bits(self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        match *bytes {
            _ if self.big_endian => bytes.iter().fold(0, append),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.try_into().map_or_else(|_| bytes.iter().rfold(0, append), u64::from_le_bytes),
        }
    }

    #[inline]
    pub(super) fn value(self, bytes: &[u8]) -> f64 {
        (self.convert)(self.bits(bytes))
    }

    /// Adds the value of every `step`-th element of `bytes`, from the first.
    pub(super) fn append(self, bytes: &[u8], step: usize, values: &mut Vec<f64>) {
        match (step, self.big_endian) {
            (1, false) => (self.append)(bytes, values),
            _ => values.extend(bytes.chunks_exact(self.size).step_by(step).map(|bytes| self.value(bytes))),
        }
    }
}

/// The value of an IEEE 754 number in half precision.
pub(super) fn half(bits: u16) -> f64 {
    let magnitude = match (bits >> 10 & 0x1f, f64::from(bits & 0x3ff)) {
        (0, fraction) => fraction / f64::from(1 << 24),
        (31, 0.0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (exponent, fraction) => (1024.0 + fraction) * f64::from(1 << exponent) / f64::from(1 << 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::half;

    #[test]
    fn halves_of_every_kind_have_their_values() {
        let values = [0x0001, 0x0400, 0x3c00, 0xc100, 0x7bff, 0xfc00].map(half);
        assert_eq!(values, [1.0 / 16_777_216.0, 1.0 / 16_384.0, 1.0, -2.5, 65_504.0, f64::NEG_INFINITY]);
        assert!(half(0x7e00).is_nan());
    }
}
