//! One number of an array, as files store it.

#[derive(Clone, Copy)]
pub(super) struct Element {
    pub size: usize,
    big_endian: bool,
    /// From the element's bits, in the low end.
    convert: fn(u64) -> f64,
}

impl Element {
    /// From NumPy's name for it, such as `<f4`.
    pub(super) fn parse(descr: &str) -> Option<Self> {
        let (size, convert): (usize, fn(u64) -> f64) = match descr.strip_prefix(['<', '>', '|', '='])? {
            "f2" => (2, |bits| half::f16::from_bits(bits as u16).into()),
            "f4" => (4, |bits| f32::from_bits(bits as u32).into()),
            "f8" => (8, f64::from_bits),
            "i1" => (1, |bits| (bits as i8).into()),
            "i2" => (2, |bits| (bits as i16).into()),
            "i4" => (4, |bits| (bits as i32).into()),
            "i8" => (8, |bits| bits as i64 as f64),
            "u1" | "b1" => (1, |bits| bits as f64),
            "u2" => (2, |bits| bits as f64),
            "u4" => (4, |bits| bits as f64),
            "u8" => (8, |bits| bits as f64),
            _ => return None,
        };
        Some(Self { size, big_endian: descr.starts_with('>'), convert })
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
}
