//! Optimal transport between Gaussians: the map, the geodesic and the barycentre.
//!
//! Each is linear in factors that have been rotated to lie closest together. No root of a product
//! of covariances is taken, as that would square the condition number.

use super::{Gaussian, GeometryError};
use crate::linalg::{self, Matrix};

const MAX_BARYCENTRE_ROUNDS: usize = 500;

/// The map `x ↦ μ₂ + T (x − μ₁)` that carries one Gaussian onto another at the least mean squared
/// displacement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TransportMap<const D: usize> {
    source_mean: [f32; D],
    target_mean: [f32; D],
    matrix: Matrix<D>,
}

impl<const D: usize> TransportMap<D> {
    /// `T`, which is symmetric and positive semidefinite but for rounding.
    pub const fn matrix(&self) -> &[[f32; D]; D] {
        &self.matrix
    }

    /// Where the map sends `point`.
    pub fn apply(&self, point: &[f32; D]) -> [f32; D] {
        let mut image = linalg::times(&self.matrix, &linalg::difference(point, &self.source_mean));
        linalg::add_scaled(&mut image, 1.0, &self.target_mean);
        image
    }
}

/// The shortest path between two Gaussians in W2, travelled at constant speed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Geodesic<const D: usize> {
    start: Gaussian<D>,
    end_mean: [f32; D],
    end_factor: Matrix<D>,
}

impl<const D: usize> Geodesic<D> {
    /// The Gaussian at `time`, from 0 at the start to 1 at the end.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] for any other `time`.
    pub fn at(&self, time: f32) -> Result<Gaussian<D>, GeometryError> {
        GeometryError::unless((0.0..=1.0).contains(&time), "time", "[0, 1]")?;
        let blend = |start: &[f32; D], end: &[f32; D]| {
            core::array::from_fn(|i| (1.0 - time) * start[i] + time * end[i])
        };
        Gaussian::from_factor(
            blend(self.start.mean(), &self.end_mean),
            core::array::from_fn(|i| blend(&self.start.factor()[i], &self.end_factor[i])),
        )
    }
}

impl<const D: usize> Gaussian<D> {
    /// The optimal transport map onto `target`, which may be singular.
    ///
    /// ```
    /// use sdecert_core::gaussian::Gaussian;
    ///
    /// let source = Gaussian::isotropic([0.0], 1.0)?;
    /// let target = Gaussian::isotropic([10.0], 3.0)?;
    /// assert_eq!(source.transport_to(&target)?.apply(&[1.0]), [13.0]);
    /// assert_eq!(source.geodesic_to(&target)?.at(0.5)?, Gaussian::isotropic([5.0], 2.0)?);
    /// # Ok::<(), sdecert_core::gaussian::GeometryError>(())
    /// ```
    ///
    /// # Errors
    /// [`GeometryError::Singular`] if `self` is; [`GeometryError::NotFinite`] on overflow;
    /// [`GeometryError::NoConvergence`].
    pub fn transport_to(&self, target: &Self) -> Result<TransportMap<D>, GeometryError> {
        if self.is_singular() {
            return Err(GeometryError::Singular);
        }
        let aligned = self.aligned_factor(target)?;
        let matrix = aligned.map(|row| linalg::solve_lower_transposed(self.factor(), &row));
        if !linalg::all_finite(matrix.as_flattened()) {
            return Err(GeometryError::NotFinite);
        }
        Ok(TransportMap { source_mean: *self.mean(), target_mean: *target.mean(), matrix })
    }

    /// The geodesic to `end`. Between two singular Gaussians there may be several; this is one.
    ///
    /// # Errors
    /// [`GeometryError::NoConvergence`].
    pub fn geodesic_to(&self, end: &Self) -> Result<Geodesic<D>, GeometryError> {
        Ok(Geodesic { start: *self, end_mean: *end.mean(), end_factor: self.aligned_factor(end)? })
    }

    /// The Gaussian that minimises the weighted sum of squared W2 distances to `members`. The
    /// weights need not sum to 1. It is unique if a member with weight is not singular.
    ///
    /// This is the fixed-point iteration of Álvarez-Esteban et al. (2016). It stops when each
    /// coordinate has settled relative to its own spread, so units do not matter.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] unless the weights are finite, none is negative and one is
    /// positive. [`GeometryError::NoConvergence`] after 500 rounds, which takes three or more
    /// members of which some are thousands of times narrower where others are wide, or only
    /// singular ones.
    pub fn barycentre(members: &[(f32, Self)]) -> Result<Self, GeometryError> {
        let total: f32 = members.iter().map(|(weight, _)| weight).sum();
        GeometryError::unless(members.iter().all(|m| m.0 >= 0.0), "each weight", "[0, inf)")?;
        GeometryError::unless(total > 0.0 && total.is_finite(), "the weights' sum", "(0, inf)")?;

        // An iterate never gains rank, so the first must have it all. From one of two members, the
        // first round is already the answer.
        let regular =
            members.iter().filter(|(weight, member)| *weight > 0.0 && !member.is_singular());
        let heaviest = regular.max_by_key(|(weight, _)| weight.to_bits());
        let mut centre = heaviest.map_or(Self::standard(), |&(_, member)| member);
        for _ in 0..MAX_BARYCENTRE_ROUNDS {
            let (mut mean, mut factor) = ([0.0; D], [[0.0; D]; D]);
            for (weight, member) in members {
                let aligned = centre.aligned_factor(member)?;
                linalg::add_scaled(&mut mean, weight / total, member.mean());
                for i in 0..D {
                    linalg::add_scaled(&mut factor[i], weight / total, &aligned[i]);
                }
            }
            // Rounding moves the iterate by about this much for ever.
            let noise = (4 + D + members.len().isqrt()) as f32 * f32::EPSILON;
            let settled = factor.iter().zip(centre.factor()).all(|(new, old)| {
                linalg::norm(&linalg::difference(new, old)) <= noise * linalg::norm(new)
            });
            centre = Self::from_factor(mean, factor)?;
            if settled {
                return Ok(centre);
            }
        }
        Err(GeometryError::NoConvergence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, centred};

    #[test]
    fn the_barycentre_is_accurate_in_each_entry_at_any_scale() {
        for unit in [1e-6f32, 1.0, 1e6] {
            let members =
                [1e-8, 9e-8].map(|small| (1.0, centred([[unit, 0.0], [0.0, small * unit]])));
            let [[large, mixed], [_, small]] = Gaussian::barycentre(&members).unwrap().covariance();
            assert_close(large / unit, 1.0, 1e-6);
            assert_close(small / unit, 4e-8, 4e-8 * 1e-6);
            assert_eq!(mixed, 0.0);
        }
    }

    #[test]
    fn a_geodesic_is_not_extended_past_its_ends() {
        let path = Gaussian::<2>::standard().geodesic_to(&Gaussian::standard()).unwrap();
        for time in [-0.1, 1.1, f32::NAN] {
            assert_eq!(
                path.at(time),
                Err(GeometryError::Domain { input: "time", allowed: "[0, 1]" })
            );
        }
    }

    #[test]
    fn weights_that_are_not_a_distribution_are_refused() {
        let gaussian = Gaussian::<2>::standard();
        for weights in [&[][..], &[0.0], &[2.0, -1.0], &[1.0, f32::NAN], &[f32::INFINITY]] {
            let members: Vec<_> = weights.iter().map(|&weight| (weight, gaussian)).collect();
            assert!(matches!(Gaussian::barycentre(&members), Err(GeometryError::Domain { .. })));
        }
    }
}
