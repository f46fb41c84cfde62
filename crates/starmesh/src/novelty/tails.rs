//! From a share of false alarms to a number of deviations.

/// What a normal variable exceeds with probability `share` (Abramowitz and Stegun 26.2.23).
pub(super) fn normal_quantile(share: f64) -> f64 {
    let t = (-2.0 * share.ln()).sqrt();
    t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
}

/// The same for Student's t (26.7.5).
pub(super) fn student_quantile(share: f64, freedom: usize) -> f64 {
    let (z, freedom) = (normal_quantile(share), freedom as f64);
    z + (z.powi(3) + z) / (4.0 * freedom)
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom * freedom)
}

/// How sure it is that a point is on its side of a limit, if its squared distance is this share of it.
pub(super) fn confidence_at(excess: f64) -> f64 {
    1.0 - 0.5 * excess.min(excess.recip())
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantiles_match_the_tables() {
        for (share, freedom, expected) in
            [(0.05, 10, 1.812), (0.01, 10, 2.764), (0.001, 30, 3.385), (0.25, 120, 0.677)]
        {
            assert!(
                (super::student_quantile(share, freedom) - expected).abs() < 0.01,
                "{share} at {freedom}"
            );
        }
    }
}
