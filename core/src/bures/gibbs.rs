//! The Gibbs posterior of a linear model under a convex loss.

use super::{Curvature, Derivatives, Potential};
use crate::gaussian::{Gaussian, GeometryError};
use crate::linalg::{self, Matrix};
use crate::math::{exp, sqrt};

/// Summing in blocks keeps the rounding error of a million terms near that of a thousand.
const BLOCK: usize = 1024;
/// Covers the rounding in the eigenvalues and sums behind a limit.
const MARGIN: f32 = 1.001;

/// A convex loss of the prediction `p = h · φ` and the target `y`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Loss {
    /// `√(1 + ((y − p) / width)²) − 1`: quadratic for small errors and linear for large ones.
    PseudoHuber {
        /// The error at which the one gives way to the other.
        width: f32,
    },
    /// `ln(1 + exp(−y p))`, for targets of −1 and 1.
    Logistic,
}

impl Loss {
    /// The first and second derivatives in the prediction.
    fn derivatives(self, prediction: f32, target: f32) -> (f32, f32) {
        match self {
            Self::PseudoHuber { width } => {
                // The slope has long been flat by then, and the square cannot overflow.
                let error = ((prediction - target) / width).clamp(-1e12, 1e12);
                let softness = 1.0 / sqrt(1.0 + error * error);
                let scale = softness / width;
                (error * scale, softness * scale * scale)
            }
            Self::Logistic => {
                let margin = target * prediction;
                let odds = exp(-margin.abs());
                let (rarer, likelier) = (odds / (1.0 + odds), 1.0 / (1.0 + odds));
                (-target * if margin > 0.0 { rarer } else { likelier }, rarer * likelier)
            }
        }
    }

    /// The largest magnitudes of those two.
    fn limits(self) -> (f32, f32) {
        match self {
            Self::PseudoHuber { width } => (1.0 / width, 1.0 / (width * width)),
            Self::Logistic => (1.0, 0.25),
        }
    }
}

/// The potential `V(h) = c · (mean loss of h on the sample) − ln prior(h)`.
///
/// It borrows the sample, and each evaluation reads all of it. Means under a Gaussian take three
/// Gauss-Hermite nodes in each prediction, which adds a small bias.
#[derive(Debug, Clone, Copy)]
pub struct Gibbs<'a, const D: usize> {
    loss: Loss,
    features: &'a [[f32; D]],
    targets: &'a [f32],
    inverse_temperature: f32,
    prior_mean: [f32; D],
    prior_precision: Matrix<D>,
    prior_curvature: Curvature,
    curvature: Curvature,
    longest_feature: f32,
}

impl<'a, const D: usize> Gibbs<'a, D> {
    /// `inverse_temperature` is `c`; the sample's size gives Bayes' rule.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] for an empty sample, unequal lengths or a value out of range;
    /// [`GeometryError::NotFinite`]; [`GeometryError::Singular`] if the prior is.
    pub fn new(
        loss: Loss,
        features: &'a [[f32; D]],
        targets: &'a [f32],
        inverse_temperature: f32,
        prior: &Gaussian<D>,
    ) -> Result<Self, GeometryError> {
        check_sample(loss, features, targets)?;
        let valid = inverse_temperature >= 0.0 && inverse_temperature.is_finite();
        GeometryError::unless(valid, "inverse_temperature", "[0, inf)")?;
        if prior.is_singular() {
            return Err(GeometryError::Singular);
        }
        let deviations = prior.principal_axes()?.deviations;
        let precision = |deviation: Option<&f32>| deviation.map_or(0.0, |sd| 1.0 / (sd * sd));
        let prior_curvature = Curvature::new(
            precision(deviations.first()) / MARGIN,
            precision(deviations.last()) * MARGIN,
        )?;
        let whitening = linalg::invert_lower(prior.factor());
        let mut gibbs = Self {
            loss,
            features,
            targets,
            inverse_temperature,
            prior_mean: *prior.mean(),
            prior_precision: linalg::gram(&linalg::transpose(&whitening)),
            prior_curvature,
            curvature: prior_curvature,
            longest_feature: features.iter().map(|row| linalg::norm(row)).fold(0.0, f32::max),
        };
        let second_moment = gibbs.sample_mean(|_, _| (0.0, 1.0)).hessian;
        gibbs.curvature = gibbs.curvature_given(largest_eigenvalue(second_moment)?)?;
        Ok(gibbs)
    }

    /// Limits on the curvature, from the prior and this sample's features.
    pub const fn curvature(&self) -> Curvature {
        self.curvature
    }

    /// Limits that hold for every sample whose features are no longer than `feature_norm`. A class
    /// that must be fixed before the data, as in Theorem 16, is built from these.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] if a feature of this sample is longer.
    pub fn data_free_curvature(&self, feature_norm: f32) -> Result<Curvature, GeometryError> {
        let covers = feature_norm >= self.longest_feature;
        GeometryError::unless(covers, "feature_norm", "[the longest feature, inf)")?;
        self.curvature_given(feature_norm * feature_norm)
    }

    /// A length that the mean of the best Gaussian does not exceed, for Algorithm 1's projection.
    /// At the optimum the prior's pull balances that of the loss, whose slope is bounded.
    pub fn max_mean_norm(&self) -> f32 {
        let pull = self.inverse_temperature * self.loss.limits().0 * self.longest_feature;
        linalg::norm(&self.prior_mean) * MARGIN + pull / self.prior_curvature.lowest()
    }

    fn curvature_given(&self, feature_variance: f32) -> Result<Curvature, GeometryError> {
        let of_loss = self.inverse_temperature * self.loss.limits().1 * feature_variance * MARGIN;
        Curvature::new(self.prior_curvature.lowest(), self.prior_curvature.highest() + of_loss)
    }

    /// The means of `slope · φ` and `bend · φφᵀ`, where `weights` gives a row's slope and bend.
    fn sample_mean(&self, weights: impl Fn(&[f32; D], f32) -> (f32, f32)) -> Derivatives<D> {
        let mut mean = Derivatives::ZERO;
        for (features, targets) in self.features.chunks(BLOCK).zip(self.targets.chunks(BLOCK)) {
            let mut sum = Derivatives::ZERO;
            for (feature, &target) in features.iter().zip(targets) {
                let (slope, bend) = weights(feature, target);
                linalg::add_scaled(&mut sum.gradient, slope, feature);
                for i in 0..D {
                    for j in 0..=i {
                        sum.hessian[i][j] += bend * feature[i] * feature[j];
                    }
                }
            }
            mean.add_scaled(1.0 / self.targets.len() as f32, &sum);
        }
        for i in 0..D {
            for j in 0..i {
                mean.hessian[j][i] = mean.hessian[i][j];
            }
        }
        mean
    }

    fn with_prior(&self, at: &[f32; D], of_loss: &Derivatives<D>) -> Derivatives<D> {
        let offset = linalg::difference(at, &self.prior_mean);
        let gradient = linalg::times(&self.prior_precision, &offset);
        let mut total = Derivatives { gradient, hessian: self.prior_precision };
        total.add_scaled(self.inverse_temperature, of_loss);
        total
    }
}

impl<const D: usize> Potential<D> for Gibbs<'_, D> {
    fn derivatives(&self, at: &[f32; D]) -> Derivatives<D> {
        let of_loss = self
            .sample_mean(|feature, target| self.loss.derivatives(linalg::dot(at, feature), target));
        self.with_prior(at, &of_loss)
    }

    fn mean_derivatives(&self, under: &Gaussian<D>) -> Derivatives<D> {
        let of_loss = self.sample_mean(|feature, target| {
            let centre = linalg::dot(under.mean(), feature);
            let reach = sqrt(3.0 * under.variance_along(feature));
            let [left, middle, right] = [centre - reach, centre, centre + reach]
                .map(|prediction| self.loss.derivatives(prediction, target));
            ((left.0 + 4.0 * middle.0 + right.0) / 6.0, (left.1 + 4.0 * middle.1 + right.1) / 6.0)
        });
        self.with_prior(under.mean(), &of_loss)
    }
}

fn check_sample<const D: usize>(
    loss: Loss,
    features: &[[f32; D]],
    targets: &[f32],
) -> Result<(), GeometryError> {
    GeometryError::unless(!targets.is_empty(), "the number of targets", "[1, inf)")?;
    let paired = features.len() == targets.len();
    GeometryError::unless(paired, "the number of feature rows", "{the number of targets}")?;
    if !linalg::all_finite(features.as_flattened()) || !linalg::all_finite(targets) {
        return Err(GeometryError::NotFinite);
    }
    match loss {
        Loss::PseudoHuber { width } => {
            GeometryError::unless((1e-15..=1e15).contains(&width), "width", "[1e-15, 1e15]")
        }
        Loss::Logistic => {
            let labels = targets.iter().all(|target| target.abs() == 1.0);
            GeometryError::unless(labels, "each logistic target", "{-1, 1}")
        }
    }
}

/// Of a symmetric matrix with no eigenvalue much below zero, whose singular values they are.
fn largest_eigenvalue<const D: usize>(mut matrix: Matrix<D>) -> Result<f32, GeometryError> {
    if !linalg::all_finite(matrix.as_flattened()) {
        return Err(GeometryError::NotFinite);
    }
    let values =
        linalg::orthogonalise_rows(&mut matrix, None).ok_or(GeometryError::NoConvergence)?;
    Ok(values.into_iter().fold(0.0, f32::max))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn the_curvature_is_attained_where_every_loss_bends_most() {
        let features = [[3.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let prior = Gaussian::isotropic([0.0; 3], 0.5).unwrap();
        let gibbs = Gibbs::new(Loss::Logistic, &features, &[1.0, -1.0], 8.0, &prior).unwrap();
        assert_close(gibbs.curvature().lowest(), 4.0, 0.005);
        assert_close(gibbs.curvature().highest(), 4.0 + 8.0 * 0.25 * 4.5, 0.02);
        assert_close(
            gibbs.data_free_curvature(3.0).unwrap().highest(),
            4.0 + 8.0 * 0.25 * 9.0,
            0.03,
        );
        assert_close(gibbs.max_mean_norm(), 0.25 * 8.0 * 3.0, 0.01);
        assert!(gibbs.data_free_curvature(2.9).is_err());
    }

    #[test]
    fn a_bad_sample_is_refused_with_its_cause() {
        let refusal = |loss, features: &[[f32; 3]], targets: &[f32], c| {
            Gibbs::new(loss, features, targets, c, &Gaussian::standard()).unwrap_err().to_string()
        };
        let (row, huber) = ([[1.0; 3]], Loss::PseudoHuber { width: 0.7 });
        assert!(refusal(huber, &[], &[], 1.0).contains("number of targets"));
        assert!(refusal(huber, &row, &[1.0, 2.0], 1.0).contains("number of feature rows"));
        assert!(refusal(huber, &row, &[f32::NAN], 1.0).contains("NaN"));
        assert!(refusal(huber, &[[1e30; 3]], &[1.0], 1.0).contains("too large"));
        assert!(refusal(huber, &row, &[1.0], -1.0).contains("inverse_temperature"));
        assert!(refusal(Loss::PseudoHuber { width: 0.0 }, &row, &[1.0], 1.0).contains("width"));
        assert_eq!(
            refusal(Loss::Logistic, &row, &[0.0], 1.0),
            "each logistic target must be in {-1, 1}"
        );
        let flat = Gaussian::point([0.0; 3]).unwrap();
        assert_eq!(
            Gibbs::new(huber, &row, &[1.0], 1.0, &flat).unwrap_err(),
            GeometryError::Singular
        );
    }
}
