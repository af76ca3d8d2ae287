//! Gauss-Hermite quadrature of one state's drift, on a full grid.

use super::probe::{AffineFit, Probe};
use crate::linalg::{Matrix, add_scaled, difference, dot, times};
use crate::math;
use crate::sde::{MAX_EXACT_DEGREE, Moments};

/// Nodes and weights under the standard normal law, for 3 to 8 points. The negative nodes mirror
/// these.
const HALF_RULES: [&[(f32, f32)]; MAX_EXACT_DEGREE as usize - 1] = [
    &[(0.0, 0.6666667), (1.7320508, 0.16666667)],
    &[(0.7419638, 0.45412415), (2.3344142, 0.045875855)],
    &[(0.0, 0.53333336), (1.3556262, 0.22207592), (2.85697, 0.011257411)],
    &[(0.6167066, 0.40882847), (1.8891759, 0.088615746), (3.3242574, 0.0025557844)],
    &[
        (0.0, 0.45714286),
        (1.1544054, 0.24012318),
        (2.3667594, 0.030757124),
        (3.7504397, 0.00054826886),
    ],
    &[
        (0.5390798, 0.37301224),
        (1.6365191, 0.11723991),
        (2.802486, 0.00963522),
        (4.144547, 0.000112614538),
    ],
];

/// The rule for one axis.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    points: usize,
}

impl Rule {
    /// For a drift that no rule integrates exactly.
    pub const ESTIMATE: Self = Self { points: 3 };

    /// `degree + 1` points, since the KL needs the drift's square. Fewer could understate it.
    pub fn exact_for(degree: u8) -> Self {
        Self { points: usize::from(degree.clamp(2, MAX_EXACT_DEGREE)) + 1 }
    }

    fn node(self, index: usize) -> (f32, f32) {
        let half = HALF_RULES[self.points - 3];
        half.get(index).copied().unwrap_or_else(|| {
            let (place, weight) = half[index - self.points / 2];
            (-place, weight)
        })
    }

    /// Integrates what a secant leaves of the drift, so that little cancels. Along a direction
    /// too thin to resolve, the secant's slope stands.
    pub fn fit<const D: usize>(self, probe: &mut Probe<'_, D>, law: &Moments<D>) -> AffineFit<D> {
        let (secant, factor) = (probe.secant(), thin_factor(&law.covariance));
        let (mut mean, mut tilt, mut square) = (0.0, [0.0; D], 0.0);
        for index in 0..self.points.pow(D as u32) {
            let (mut digits, mut weight, mut white) = (index, 1.0, [0.0; D]);
            for coordinate in &mut white {
                let (place, share) = self.node(digits % self.points);
                (*coordinate, weight, digits) = (place, weight * share, digits / self.points);
            }
            let mut states = law.mean;
            add_scaled(&mut states, 1.0, &times(&factor, &white));
            let moved = difference(&states, &law.mean);
            let rest = probe.at(&states) - secant.mean - dot(&secant.slope, &moved);
            mean += weight * rest;
            square += weight * rest * rest;
            add_scaled(&mut tilt, weight * rest, &white);
        }

        // By Stein's lemma, `tilt` is the factor's transpose times the slope's correction.
        let (mut correction, mut unexplained) = ([0.0; D], square - mean * mean);
        for j in (0..D).rev() {
            if factor[j][j] > probe.step[j] / 512.0 {
                let later: f32 = (j + 1..D).map(|i| correction[i] * factor[i][j]).sum();
                correction[j] = (tilt[j] - later) / factor[j][j];
                unexplained -= tilt[j] * tilt[j];
            }
        }
        add_scaled(&mut correction, 1.0, &secant.slope);
        let unexplained = if unexplained < 0.0 { 0.0 } else { unexplained };
        AffineFit { mean: secant.mean + mean, slope: correction, unexplained }
    }
}

/// Cholesky's factor, with a column of zeros wherever the pivot is lost in rounding.
fn thin_factor<const D: usize>(covariance: &Matrix<D>) -> Matrix<D> {
    let mut factor = [[0.0; D]; D];
    for j in 0..D {
        let pivot = covariance[j][j] - dot(&factor[j], &factor[j]);
        if pivot > 4.0 * f32::EPSILON * covariance[j][j].abs() {
            let (root, earlier) = (math::sqrt(pivot), factor[j]);
            for i in j..D {
                factor[i][j] = (covariance[i][j] - dot(&factor[i], &earlier)) / root;
            }
        }
    }
    factor
}
