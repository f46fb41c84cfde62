//! The directions in which frames change slowly: slow feature analysis (Wiskott and Sejnowski 2002).
//!
//! Near frames mostly share a state, so their steps show what varies within one.

use std::ops::Range;

use super::survey::{APART, Survey};
use crate::frames::Part;
use crate::kernel::{LANES, Lanes, Sixteen, with_sixteen};
use crate::matrix::{Cholesky, Matrix, add_scaled, widest_directions};

/// This share of the whole spread counts as noise too, so that no one direction outweighs all others.
const OF_SPREAD: f32 = 0.1;
/// So does this share of what sets whole series apart, as one wearer or one microphone differs from the next.
const OF_SERIES: f32 = 0.5;
/// The least shrinkage toward independent features. It grows as the frames get fewer.
const SHRINKAGE: f32 = 0.2;

/// Takes each texture to sixteen directions, in each of which the noise is 1.
pub(super) struct Slow(Vec<Directions>);

struct Directions {
    span: Range<usize>,
    weights: Vec<Lanes>,
    origin: Lanes,
}

impl Slow {
    pub(super) fn new(survey: &Survey) -> Self {
        let means = survey.by_series().flat_map(|frames| frames.mean());
        let means = Matrix::of(means.collect(), survey.frames.width);
        Self(survey.textures().map(|part| Directions::new(survey, &means, part)).collect())
    }

    pub(super) fn places(&self, frames: &Matrix) -> Matrix {
        let mut places = Matrix::with_capacity(frames.len(), self.0.len() * LANES);
        with_sixteen!(|simd| {
            for frame in frames.rows() {
                for Directions { span, weights, origin } in &self.0 {
                    places.values.extend(simd.minus(simd.combine(&frame[span.clone()], weights), *origin));
                }
            }
        });
        places
    }
}

impl Directions {
    fn new(survey: &Survey, means_of_series: &Matrix, Part { span, resolution, .. }: &Part) -> Self {
        let width = span.len();
        let own = Matrix::of_rows(survey.frames.rows().map(|frame| &frame[span.clone()]), width);
        let (centre, deviations) = own.clone().moments();
        let factors = Vec::from_iter(deviations.iter().map(|deviation| 1.0 / (deviation + 1e-3)));
        let scatter = |pairs: &mut dyn Iterator<Item = (&[f32], &[f32])>| {
            let mut table = Matrix::with_capacity(own.len(), width);
            for (a, b) in pairs {
                table.values.extend(a.iter().zip(b).zip(&factors).map(|((a, b), factor)| (a - b) * factor));
            }
            table.scatter()
        };
        let spread = scatter(&mut own.rows().map(|frame| (frame, &centre[..])));
        let mut noise = scatter(&mut survey.pairs(APART).map(|(a, b)| (&a[span.clone()], &b[span.clone()])));
        noise.iter_mut().for_each(|value| *value /= 2.0);
        add_scaled(&mut noise, OF_SPREAD, &spread);
        let mut of_series = means_of_series.rows().map(|mean| (&mean[span.clone()], &centre[..]));
        add_scaled(&mut noise, OF_SERIES, &scatter(&mut of_series));

        let shrinkage = SHRINKAGE + width as f32 / own.len() as f32;
        let usual = noise.iter().step_by(width + 1).sum::<f32>() / width as f32;
        for (variance, factor) in noise.iter_mut().step_by(width + 1).zip(&factors) {
            *variance += shrinkage * variance.midpoint(usual) + resolution * factor * factor + 1e-4;
        }
        let mut weights = widest_directions(&Cholesky::of_square(&noise, width), &spread);
        for (row, factor) in weights.iter_mut().zip(&factors) {
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
        let origin = pulp::Scalar::new().combine(&centre, &weights);
        Self { span: span.clone(), weights, origin }
    }
}
