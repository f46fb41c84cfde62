//! Scaling with the same pixels as Pillow's, which the networks were trained on. Only the crop is computed.

use std::ops::Range;

/// The bits after the point in a weight.
const PRECISION: u32 = 22;
const HALF: i32 = 1 << (PRECISION - 1);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filter {
    Linear,
    Cubic,
}

/// One side of a picture: its length before and after, and the part that is wanted.
pub(crate) struct Span {
    pub source: usize,
    pub scaled: usize,
    pub kept: Range<usize>,
}

/// Keys' cubic kernel, whose `slope` at 1 is -0.5 in Pillow and -0.75 in PyTorch.
pub(crate) fn cubic(distance: f64, slope: f64) -> f64 {
    match distance.abs() {
        x if x < 1.0 => ((slope + 2.0) * x - (slope + 3.0)) * x * x + 1.0,
        x if x < 2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * slope,
        _ => 0.0,
    }
}

impl Span {
    /// For each kept pixel, the source's pixels that it is made of, and their weights.
    fn taps(&self, filter: Filter) -> Vec<(Range<usize>, Vec<i32>)> {
        let step = self.source as f64 / self.scaled as f64;
        let stretch = step.max(1.0);
        let reach = stretch * if filter == Filter::Cubic { 2.0 } else { 1.0 };
        let taps = |pixel: usize| {
            let centre = (pixel as f64 + 0.5) * step;
            let sources = (centre - reach + 0.5) as usize..self.source.min((centre + reach + 0.5) as usize);
            let weights =
                sources.clone().map(|source| match (filter, (source as f64 + 0.5 - centre) / stretch) {
                    (Filter::Cubic, distance) => cubic(distance, -0.5),
                    (Filter::Linear, distance) => (1.0 - distance.abs()).max(0.0),
                });
            let unit = f64::from(1 << PRECISION) / weights.clone().sum::<f64>();
            (sources, weights.map(|weight| (weight * unit).round() as i32).collect())
        };
        self.kept.clone().map(taps).collect()
    }
}

pub(crate) fn resize(rgb: &[u8], across: &Span, down: &Span, filter: Filter) -> Vec<u8> {
    let (columns, rows) = (across.taps(filter), down.taps(filter));
    let (Some((top, _)), Some((bottom, _))) = (rows.first(), rows.last()) else { return Vec::new() };
    let (length, byte) = (3 * columns.len(), |sum: i32| (sum >> PRECISION).clamp(0, 255) as u8);

    let mut narrow = Vec::with_capacity(length * (bottom.end - top.start));
    for line in rgb.as_chunks::<3>().0.chunks(across.source).take(bottom.end).skip(top.start) {
        for (sources, weights) in &columns {
            let mut sums = [HALF; 3];
            for (pixel, weight) in line[sources.clone()].iter().zip(weights) {
                sums = [0, 1, 2].map(|at| sums[at].wrapping_add(i32::from(pixel[at]).wrapping_mul(*weight)));
            }
            narrow.extend(sums.map(byte));
        }
    }

    let (mut pixels, mut sums) = (Vec::with_capacity(length * rows.len()), vec![0; length]);
    for (sources, weights) in &rows {
        sums.fill(HALF);
        for (line, &weight) in narrow[(sources.start - top.start) * length..].chunks(length).zip(weights) {
            for (sum, &value) in sums.iter_mut().zip(line) {
                *sum = sum.wrapping_add(i32::from(value).wrapping_mul(weight));
            }
        }
        pixels.extend(sums.iter().map(|&sum| byte(sum)));
    }
    pixels
}
