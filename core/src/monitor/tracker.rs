//! A copy of the certified posterior that follows slow change: a robust Kalman filter on `w`.
//!
//! With `ψ` a window's whitened features, `r` its innovation in tolerances and `κ` the loss's knee:
//!
//! ```text
//! Σ ← Σ + WANDER · I, with eigenvalues clipped at MAX_VARIANCE
//! gain = Σψ / (ψᵀΣψ + κ √(κ² + r²)),   shift ← shift + gain · r,   Σ ← Σ − gain ψᵀΣ
//! ```
//!
//! A row whose `r` is wild has its leverage limited first, as in the fit: a glitch in a feature would
//! otherwise be explained at once, and at any price. The tracker would follow a fault too, so no
//! alarm uses it.

use core::array::from_fn;

use crate::forecast::{KNEE, WILD, limit_leverage};
use crate::gaussian::Gaussian;
use crate::linalg::{self, dot};
use crate::math;
use crate::stored::stored;

/// The variance that each coordinate gains in a window.
const WANDER: f32 = 0.05 * 0.05;
/// Directions that the data stop exciting would grow without limit.
const MAX_VARIANCE: f32 = 1.0;

#[derive(Debug, Clone, Copy)]
pub struct Tracker<const D: usize> {
    /// Its mean, less the certified one.
    pub shift: [f32; D],
    covariance: [[f32; D]; D],
}
stored!(Tracker<D> { shift, covariance });

impl<const D: usize> Tracker<D> {
    pub fn new(certified: &Gaussian<D>) -> Self {
        Self { shift: [0.0; D], covariance: certified.covariance() }
    }

    /// The tracked posterior, about the certified mean.
    pub fn gaussian(&self) -> Option<Gaussian<D>> {
        Gaussian::from_covariance(self.shift, self.covariance).ok()
    }

    #[inline]
    pub fn variance_along(&self, direction: &[f32; D]) -> f32 {
        dot(direction, &self.times(direction))
    }

    /// `Σ v`. A build for speed loads each entry of the lower triangle once.
    #[inline]
    fn times(&self, v: &[f32; D]) -> [f32; D] {
        if !cfg!(optimised_for_speed) {
            return linalg::times(&self.covariance, v);
        }
        from_fn(|i| dot(&from_fn(|j| self.covariance[i.max(j)][i.min(j)]), v))
    }

    /// Learns from a window whose tracked forecast erred by `innovation` tolerances.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn update(&mut self, white: &[f32; D], mut innovation: f32) {
        let mut white = *white;
        if innovation.abs() > WILD {
            core::hint::cold_path();
            let leverage = dot(&white, &white);
            limit_leverage(&mut white, &mut innovation, leverage);
        }
        for i in 0..D {
            self.covariance[i][i] += WANDER;
        }
        if !self.is_within_limit() {
            self.clip();
        }
        let cross = self.times(&white);
        let noise = KNEE * math::sqrt(KNEE * KNEE + innovation * innovation);
        let variance = dot(&white, &cross) + noise;
        // A window too wild for f32 teaches nothing.
        if !(noise..f32::MAX).contains(&variance) {
            return;
        }
        for i in 0..D {
            let gain = cross[i] / variance;
            self.shift[i] += gain * innovation;
            for j in 0..=i {
                self.covariance[i][j] -= gain * cross[j];
                self.covariance[j][i] = self.covariance[i][j];
            }
        }
    }

    /// Gershgorin's test, which settles most windows without an eigenvalue. A small trace settles
    /// the test: no row of a covariance sums to more than (D + 1) / 2 traces.
    #[inline]
    fn is_within_limit(&self) -> bool {
        if linalg::trace(&self.covariance) <= MAX_VARIANCE / D as f32 {
            return true;
        }
        core::hint::cold_path();
        self.covariance.iter().all(|row| row.iter().map(|x| x.abs()).sum::<f32>() <= MAX_VARIANCE)
    }

    #[inline(never)]
    fn clip(&mut self) {
        if let Some(Ok(clipped)) = self.gaussian().map(|g| g.clip_eigenvalues(MAX_VARIANCE)) {
            self.covariance = clipped.covariance();
        }
    }
}
