//! One transition of the fitted chain: the model's linearised transition, tilted by a message.
//!
//! The model's step is `x' = a + F (x − m) + N ξ`, with `N` diagonal and `ξ` standard normal. The
//! message weighs it by `exp(η · x' − x'ᵀ Λ x'/2)`, under which `ξ` is normal again:
//!
//! ```text
//! ξ ~ N(u + G (x − m), C)    C = (I + N Λ N)⁻¹    u = C N (η − Λ a)    G = −C N Λ F
//! ```
//!
//! Nothing divides by `N`, so a state with no noise needs no special case.

use crate::linalg::{Matrix, dot, identity, times};
use crate::math;

/// `x' ~ N(mean + slope (x − m), diag(noise)²)`, where `m` is the mean of `x`.
pub(super) struct Step<const D: usize> {
    pub mean: [f32; D],
    pub slope: Matrix<D>,
    pub noise: [f32; D],
}

/// The cost `xᵀ precision x / 2 − information · x` of the readings from one instant on.
pub(super) struct Message<const D: usize> {
    pub information: [f32; D],
    pub precision: Matrix<D>,
}

impl<const D: usize> Message<D> {
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        for i in 0..D {
            self.information[i] += share * (other.information[i] - self.information[i]);
            for j in 0..D {
                self.precision[i][j] += share * (other.precision[i][j] - self.precision[i][j]);
            }
        }
    }
}

/// A [`Step`] times the exponential of minus a [`Message`].
pub(super) struct Tilted<const D: usize> {
    /// `a + N u` and `F + N G`.
    pub mean: [f32; D],
    pub slope: Matrix<D>,
    /// `u` and `G`: how far they moved, in units of the noise.
    pub shift: [f32; D],
    pub gain: Matrix<D>,
    pub noise: InverseLdl<D>,
}

/// `C = L⁻ᵀ D⁻¹ L⁻¹`, from the factors of its precision `L D Lᵀ`. As `L⁻¹` is unit lower triangular,
/// `det C` is the product of `D⁻¹` however `L⁻¹` was rounded.
pub(super) struct InverseLdl<const D: usize> {
    pub covariance: Matrix<D>,
    /// `L⁻¹`, and the diagonal of `D⁻¹`.
    inverse: Matrix<D>,
    variances: [f32; D],
    /// How much the elimination magnified rounding errors.
    pub growth: f32,
}

impl<const D: usize> InverseLdl<D> {
    /// Inverts `precision`, if that is positive definite.
    #[inline(always)]
    fn new(precision: &Matrix<D>) -> Option<Self> {
        let (mut rest, mut inverse) = (*precision, identity::<D>());
        let (mut variances, mut growth) = ([0.0; D], 0.0);
        for p in 0..D {
            if !(rest[p][p] > 0.0 && rest[p][p] <= f32::MAX) {
                return None;
            }
            variances[p] = 1.0 / rest[p][p];
            growth += precision[p][p] * variances[p];
            for i in p + 1..D {
                let share = rest[i][p] * variances[p];
                for j in p + 1..=i {
                    rest[i][j] -= share * rest[j][p];
                }
                for j in 0..=p {
                    inverse[i][j] -= share * inverse[p][j];
                }
            }
        }
        let mut covariance = [[0.0; D]; D];
        for i in 0..D {
            for j in 0..=i {
                let mut sum = -0.0;
                for p in i..D {
                    sum += inverse[p][i] * variances[p] * inverse[p][j];
                }
                (covariance[i][j], covariance[j][i]) = (sum, sum);
            }
        }
        Some(Self { covariance, inverse, variances, growth })
    }

    /// Twice its divergence from the standard normal law: `tr(C − I) − ln det C`.
    #[inline(always)]
    pub fn twice_kl(&self) -> f32 {
        let (mut excess, mut determinant) = (0.0, 1.0);
        for i in 0..D {
            excess += self.covariance[i][i] - 1.0;
            determinant *= self.variances[i];
        }
        let log_determinant = if determinant.is_normal() {
            math::ln(determinant)
        } else {
            self.variances.iter().map(|&variance| math::ln(variance)).sum()
        };
        excess - log_determinant
    }

    /// A square root of the covariance.
    pub fn root(&self) -> Matrix<D> {
        let deviations = self.variances.map(math::sqrt);
        core::array::from_fn(|i| core::array::from_fn(|p| self.inverse[p][i] * deviations[p]))
    }
}

impl<const D: usize> Step<D> {
    /// `None` if the product cannot be normalised.
    #[inline(always)]
    pub fn tilt(&self, message: &Message<D>) -> Option<Tilted<D>> {
        let (mut whitened, mut pull, mut stiffness) = (identity::<D>(), [0.0; D], [[0.0; D]; D]);
        for i in 0..D {
            let row = &message.precision[i];
            // `N (η − Λ a)`, `−N Λ`, and the lower triangle of `I + N Λ N`.
            pull[i] = self.noise[i] * (message.information[i] - dot(row, &self.mean));
            for j in 0..D {
                stiffness[i][j] = -self.noise[i] * row[j];
            }
            for j in 0..=i {
                whitened[i][j] -= stiffness[i][j] * self.noise[j];
            }
        }
        let noise = InverseLdl::new(&whitened)?;
        let shift = times(&noise.covariance, &pull);
        let (mut mean, mut slope, mut gain) = (self.mean, self.slope, [[0.0; D]; D]);
        // Column by column, so that little leaves the registers.
        for j in 0..D {
            let (mut column, mut force) = ([0.0; D], [0.0; D]);
            for i in 0..D {
                column[i] = self.slope[i][j];
            }
            for i in 0..D {
                force[i] = dot(&stiffness[i], &column);
            }
            for i in 0..D {
                gain[i][j] = dot(&noise.covariance[i], &force);
                slope[i][j] += self.noise[i] * gain[i][j];
            }
            mean[j] += self.noise[j] * shift[j];
        }
        Some(Tilted { mean, slope, shift, gain, noise })
    }
}
