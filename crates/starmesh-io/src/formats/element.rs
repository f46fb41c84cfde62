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
            "f2" => of_size!(2, |bits| half::f16::from_bits(bits as u16).into()),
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
