//! The chance that a normal vector falls outside a tolerance, and the certificates built on it.

use nalgebra::{DMatrix, DVector};

use super::Law;
use crate::reference::bounds::pac_bayes_kl;
use crate::reference::tail;

const MOST_TERMS: usize = 200_000;

/// `P(|N(centre, variance)| > tolerance)`.
pub fn interval_miss(centre: f64, variance: f64, tolerance: f64) -> f64 {
    if variance <= 0.0 {
        return f64::from(centre.abs() > tolerance);
    }
    tail((tolerance - centre) / variance.sqrt()) + tail((tolerance + centre) / variance.sqrt())
}

/// `P(‖N(centre, covariance)‖ > radius)`, to about 1e-10, by Ruben's series. Where the smallest
/// deviation is below about a 600th of the radius, it is an upper bound.
///
/// ```
/// use sdecert::reference::path::ball_miss;
///
/// let miss = ball_miss(&[0.0, 0.0], &[[1.0, 0.0], [0.0, 1.0]], 2.0);
/// assert!((miss - (-2.0f64).exp()).abs() < 1e-10);
/// ```
pub fn ball_miss<const D: usize>(
    centre: &[f64; D],
    covariance: &[[f64; D]; D],
    radius: f64,
) -> f64 {
    let covariance = DMatrix::from_row_slice(D, D, covariance.as_flattened());
    outside_ball(&DVector::from_column_slice(centre), &covariance, radius)
}

fn outside_ball(centre: &DVector<f64>, covariance: &DMatrix<f64>, radius: f64) -> f64 {
    let cylinder = cylinder_miss(centre, covariance, radius);
    let series = (centre.len() > 1).then(|| series_hit(centre, covariance, radius)).flatten();
    series.map_or(cylinder, |hit| cylinder.min(1.0 - hit).max(0.0))
}

/// An upper bound on [`ball_miss`], through a cylinder that lies along `centre` inside the ball.
pub fn cylinder_miss(centre: &DVector<f64>, covariance: &DMatrix<f64>, radius: f64) -> f64 {
    let first = DVector::from_fn(centre.len(), |i, _| f64::from(i == 0));
    let axis = centre.try_normalize(0.0).unwrap_or(first);
    let along = axis.dot(&(covariance * &axis));
    let miss = |width: f64| {
        let length = (radius * radius - width * (covariance.trace() - along)).max(0.0).sqrt();
        1.0 - chi_square(centre.len() - 1, width) + interval_miss(centre.norm(), along, length)
    };
    [2.0, 4.0, 8.0, 16.0].map(miss).into_iter().fold(1.0, f64::min)
}

/// Ruben's mixture of chi-square laws. Cut short, it understates the hit.
fn series_hit(centre: &DVector<f64>, covariance: &DMatrix<f64>, radius: f64) -> Option<f64> {
    let eigen = covariance.clone().try_symmetric_eigen(f64::EPSILON, 1000)?;
    let least =
        Some(eigen.eigenvalues.min()).filter(|&least| least > 1e-12 * covariance.trace())?;
    let ratios = eigen.eigenvalues.map(|value| least / value);
    let offsets = eigen.eigenvectors.tr_mul(centre).zip_map(&eigen.eigenvalues, |r, l| r * r / l);
    let mut log_scale = (ratios.map(f64::ln).sum() - offsets.sum()) / 2.0;
    let (d, x) = (centre.len(), radius * radius / least);
    let (mut once, mut twice) = (vec![0.0; d], vec![0.0; d]);
    let (mut weight, mut below, mut hit, mut mass) = (1.0, chi_square(d, x), 0.0, 0.0);
    for term in 1..=MOST_TERMS {
        let share = weight * log_scale.exp();
        (hit, mass) = (hit + share * below, mass + share);
        if (1.0 - mass) * below < 1e-13 {
            break;
        }
        below = (below - chi_square_drop(d + 2 * (term - 1), x)).max(0.0);
        let mut next = 0.0;
        for j in 0..d {
            once[j] = (1.0 - ratios[j]) * once[j] + weight;
            twice[j] = (1.0 - ratios[j]) * twice[j] + once[j];
            next += (1.0 - ratios[j]) * once[j] + offsets[j] * ratios[j] * twice[j];
        }
        weight = next / (2 * term) as f64;
        if weight > 1e10 {
            once.iter_mut().chain(&mut twice).for_each(|sum| *sum /= weight);
            (log_scale, weight) = (log_scale + weight.ln(), 1.0);
        }
    }
    hit.is_finite().then_some(hit)
}

/// `P(χ² ≤ x)` with this many degrees of freedom.
fn chi_square(freedom: usize, x: f64) -> f64 {
    match freedom {
        0 => 1.0,
        1 => libm::erf((x / 2.0).sqrt()),
        _ => chi_square(freedom - 2, x) - chi_square_drop(freedom - 2, x),
    }
}

/// What two more degrees of freedom take from [`chi_square`].
fn chi_square_drop(freedom: usize, x: f64) -> f64 {
    let shape = freedom as f64 / 2.0;
    (shape * (x / 2.0).ln() - x / 2.0 - libm::lgamma(shape + 1.0)).exp()
}

/// When a reading counts as a hit.
#[derive(Debug, Clone, PartialEq)]
pub enum Tolerance {
    /// Each channel that has a tolerance is within it.
    Channels(Vec<Option<f64>>),
    /// All channels together are within this distance.
    Ball(f64),
}

impl Tolerance {
    /// Whether these residuals, one for each channel, are a miss. A missing one is.
    pub fn misses(&self, residuals: impl Iterator<Item = Option<f64>>) -> bool {
        match self {
            Self::Ball(radius) => {
                let square: Option<f64> = residuals.map(|r| r.map(|r| r * r)).sum();
                !square.is_some_and(|square| square.sqrt() <= *radius)
            }
            Self::Channels(limits) => !residuals.zip(limits).all(|(residual, limit)| {
                limit.is_none_or(|limit| residual.is_some_and(|r| r.abs() <= limit))
            }),
        }
    }
}

/// Scores a law against readings, each an instant and its channels.
#[doc(hidden)]
pub struct Judge<'a> {
    /// One row for each channel.
    pub observation: DMatrix<f64>,
    pub tolerance: Tolerance,
    pub readings: &'a [(usize, Vec<Option<f64>>)],
}

impl Judge<'_> {
    /// The mean chance that all of `draws` paths miss, at a `share` of the tolerance. The chances
    /// of separate channels are added, which bounds that of their union.
    pub fn empirical_miss(&self, law: &Law, share: f64, draws: i32) -> f64 {
        let chance = |(step, values): &(usize, Vec<Option<f64>>)| {
            let (mean, spread) = (&self.observation * &law.means[*step], self.spread(law, *step));
            let residual = |c: usize| values[c].map(|y| y - mean[c]);
            let chance: Option<f64> = match &self.tolerance {
                Tolerance::Ball(radius) => (0..values.len())
                    .map(residual)
                    .collect::<Option<Vec<_>>>()
                    .map(|centre| outside_ball(&centre.into(), &spread, share * radius)),
                Tolerance::Channels(limits) => judged(limits)
                    .map(|(c, limit)| {
                        Some(interval_miss(residual(c)?, spread[(c, c)], share * limit))
                    })
                    .sum(),
            };
            chance.unwrap_or(1.0).min(1.0).powi(draws)
        };
        self.readings.iter().map(chance).sum::<f64>() / self.readings.len() as f64
    }

    /// The bound on a drawn path's miss rate.
    pub fn drawn_miss_bound(&self, law: &Law, delta: f64) -> f64 {
        pac_bayes_kl(self.readings.len() as u64, delta, self.empirical_miss(law, 1.0, 1), law.kl)
    }

    /// The bound on the mean path's miss rate that drawn paths give, at the best of four margins.
    pub fn mean_miss_bound(&self, law: &Law, delta: f64) -> f64 {
        let clearance = |step| {
            let spread = self.spread(law, step);
            match &self.tolerance {
                Tolerance::Ball(radius) => radius / spread.symmetric_eigenvalues().max().sqrt(),
                Tolerance::Channels(limits) => judged(limits)
                    .map(|(c, limit)| limit / spread[(c, c)].sqrt())
                    .fold(f64::MAX, f64::min),
            }
        };
        let clearance = (0..law.means.len()).map(clearance).fold(f64::MAX, f64::min);
        let bound = |share: f64| {
            let (size, empirical) =
                (self.readings.len() as u64, self.empirical_miss(law, share, 1));
            pac_bayes_kl(size, delta / 4.0, empirical, law.kl) / tail((share - 1.0) * clearance)
        };
        [1.0, 0.9, 0.8, 0.7].map(bound).into_iter().fold(1.0, f64::min)
    }

    fn spread(&self, law: &Law, step: usize) -> DMatrix<f64> {
        &self.observation * &law.covariances[step] * self.observation.transpose()
    }
}

fn judged(limits: &[Option<f64>]) -> impl Iterator<Item = (usize, f64)> {
    limits.iter().enumerate().filter_map(|(channel, limit)| Some((channel, (*limit)?)))
}
