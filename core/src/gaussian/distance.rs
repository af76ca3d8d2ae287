//! The 2-Wasserstein distance.
//!
//! `W2² = |μ₁ − μ₂|² + min ‖L₁ − L₂U‖²` over orthogonal `U`. This is a sum of squares, so unlike
//! the usual difference of traces it does not cancel when the Gaussians are close. That difference is
//! cheaper, and serves as a short cut where they are not. Where they are, `U` is a small rotation,
//! which gives another.

use super::{Gaussian, GeometryError};
use crate::linalg::{self, Matrix, norm, norm_upper, unrolled};
use crate::math::{Interval, sqrt};

/// Between these a sum of squares has lost nothing that matters, and has not overflowed.
const SAFE_SQUARES: core::ops::Range<f32> = 1e-30..1e37;

impl<const D: usize> Gaussian<D> {
    /// The 2-Wasserstein distance. Either Gaussian may be singular.
    ///
    /// The error is below `1e-6 (‖L₁‖ + ‖L₂‖ + |μ₁ − μ₂|)` in Frobenius norms, as tested up to
    /// `D = 8`. It may fall on either side: certificates take [`w2_upper`](Self::w2_upper).
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] on overflow; [`GeometryError::NoConvergence`].
    pub fn w2(&self, other: &Self) -> Result<f32, GeometryError> {
        let offset = linalg::difference(self.mean(), other.mean());
        match quick_square(linalg::dot(&offset, &offset), self.factor(), other.factor()) {
            Some(square) => Ok(sqrt(square)),
            None => self.careful_w2(other),
        }
    }

    #[inline(never)]
    fn careful_w2(&self, other: &Self) -> Result<f32, GeometryError> {
        let shift = norm(&linalg::difference(self.mean(), other.mean()));
        let aligned = separation(self.factor(), &self.aligned_factor(other)?);
        // No rotation at all is exact for equal and for diagonal covariances.
        let distance = norm(&[shift, aligned.min(separation(self.factor(), other.factor()))]);
        if distance.is_finite() { Ok(distance) } else { Err(GeometryError::NotFinite) }
    }

    /// A number that is never below the exact 2-Wasserstein distance.
    ///
    /// Every rotation gives an upper bound. This one encloses each product, and pays for whatever
    /// the computed rotation lacks of being orthogonal.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] on overflow; [`GeometryError::NoConvergence`].
    pub fn w2_upper(&self, other: &Self) -> Result<f32, GeometryError> {
        let (ours, theirs) = (self.factor(), other.factor());
        let rotation = linalg::alignment(ours, theirs).ok_or(GeometryError::NoConvergence)?;
        let bound = || {
            let identity = linalg::identity();
            // ‖U − polar(U)‖ ≤ ‖I − UᵀU‖, because |σ − 1| ≤ |σ² − 1|.
            let defect = residual_upper(&identity, &linalg::transpose(&rotation), &rotation)?;
            let aligned = Interval::exact(norm_upper(theirs.as_flattened())?) * defect
                + residual_upper(ours, theirs, &rotation)?;
            let shape = aligned.upper()?.min(separation_upper(ours, theirs)?);
            let shift = separation_upper(&[*self.mean()], &[*other.mean()])?;
            norm_upper(&[shift, shape])
        };
        // The floor holds even on hardware that flushes subnormal numbers to zero.
        bound().map(|bound| bound.max(f32::MIN_POSITIVE)).ok_or(GeometryError::NotFinite)
    }

    /// The square root of `other`'s covariance that lies closest to our factor.
    pub(super) fn aligned_factor(&self, other: &Self) -> Result<Matrix<D>, GeometryError> {
        let rotation = linalg::alignment(self.factor(), other.factor());
        Ok(linalg::product(other.factor(), &rotation.ok_or(GeometryError::NoConvergence)?))
    }
}

/// The squared distance by a short cut, where that is as accurate as the careful route.
#[inline(always)]
fn quick_square<const D: usize>(shift: f32, a: &Matrix<D>, b: &Matrix<D>) -> Option<f32> {
    let shape = match D {
        1 => (a[0][0] - b[0][0]) * (a[0][0] - b[0][0]),
        2 => planar_square(a, b)?,
        _ => return spatial_square(shift, a, b),
    };
    Some(shift + shape).filter(|square| SAFE_SQUARES.contains(square))
}

/// `min ‖A − B U‖²` in two dimensions, where the best rotation has a closed form.
#[inline(always)]
fn planar_square<const D: usize>(a: &Matrix<D>, b: &Matrix<D>) -> Option<f32> {
    let (&[a0, _, a1, a2], &[b0, _, b1, b2]) = (a.as_flattened(), b.as_flattened()) else {
        return None;
    };
    let (along, across) = (a0 * b0 + a1 * b1 + a2 * b2, a1 * b2 - a2 * b1);
    let square = along * along + across * across;
    let (cos, sin) = (along / sqrt(square), across / sqrt(square));
    let rest = [a0 - b0 * cos, b0 * sin, a1 - b1 * cos - b2 * sin, a2 + b1 * sin - b2 * cos];
    SAFE_SQUARES.contains(&square).then(|| linalg::dot(&rest, &rest))
}

/// By the traces for a distant pair, and by a small rotation for a close one.
#[inline(always)]
fn spatial_square<const D: usize>(shift: f32, a: &Matrix<D>, b: &Matrix<D>) -> Option<f32> {
    let (mut size, mut unrotated) = (-0.0, shift);
    unrolled!(for i in 0..D {
        let (mut row_size, mut row_unrotated) = (-0.0, -0.0);
        for j in 0..i + 1 {
            row_size += a[i][j] * a[i][j] + b[i][j] * b[i][j];
            row_unrotated += (a[i][j] - b[i][j]) * (a[i][j] - b[i][j]);
        }
        size += row_size;
        unrotated += row_unrotated;
    });
    if !(SAFE_SQUARES.contains(&size) && unrotated < SAFE_SQUARES.end) {
        return None;
    }
    // The traces serve unless their subtraction costs more than four bits. The distance without
    // rotation is an upper bound, so a close pair is spared the attempt.
    let least = size * (1.0 / 16.0);
    if unrotated >= least {
        let square = shift + square_by_traces(size, a, b)?;
        if square >= least {
            return Some(square);
        }
    }
    // Its stack grows as D³.
    if const { D <= 8 } { linalg::rotated_square(a, b, size, unrotated) } else { None }
}

/// `size − 2 ‖AᵀB‖∗`, where `size` is `‖A‖² + ‖B‖²`.
#[inline(always)]
fn square_by_traces<const D: usize>(size: f32, a: &Matrix<D>, b: &Matrix<D>) -> Option<f32> {
    let scale = linalg::scale_for(size, -1);
    let mut cross = [[0.0; D]; D];
    unrolled!(for i in 0..D {
        unrolled!(for j in 0..D {
            let mut sum = -0.0;
            for k in i.max(j)..D {
                sum += a[k][i] * b[k][j];
            }
            cross[i][j] = sum * scale;
        })
    });
    Some(size - 2.0 * linalg::nuclear_norm(cross)? / scale)
}

/// `‖A − B‖`.
#[inline(never)]
fn separation<const D: usize>(a: &Matrix<D>, b: &Matrix<D>) -> f32 {
    let mut rest = *a;
    for i in 0..D {
        linalg::add_scaled(&mut rest[i], -1.0, &b[i]);
    }
    norm(rest.as_flattened())
}

/// At least `‖A − B‖`.
fn separation_upper<const R: usize, const D: usize>(
    a: &[[f32; D]; R],
    b: &[[f32; D]; R],
) -> Option<f32> {
    let mut rest = *a;
    for (entry, &other) in rest.as_flattened_mut().iter_mut().zip(b.as_flattened()) {
        *entry = (Interval::exact(*entry) - other).abs().upper()?;
    }
    norm_upper(rest.as_flattened())
}

/// At least `‖A − B C‖`.
#[inline(never)]
fn residual_upper<const D: usize>(a: &Matrix<D>, b: &Matrix<D>, c: &Matrix<D>) -> Option<f32> {
    let mut rest = *a;
    for i in 0..D {
        for j in 0..D {
            let mut entry = Interval::exact(a[i][j]);
            for k in 0..D {
                entry = entry - Interval::exact(b[i][k]) * c[k][j];
            }
            rest[i][j] = entry.abs().upper()?;
        }
    }
    norm_upper(rest.as_flattened())
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;
    use crate::random::Generator;
    use crate::testing::{assert_close, centred};

    /// The percentage of pairs that take the careful route. The second of each lies `share` of the
    /// way to another Gaussian like the first, whose variances span up to `decades` powers of ten.
    fn fallbacks<const D: usize>(decades: f32, share: f32) -> usize {
        let mut generator = Generator::new(D as u64);
        let mut draw = || {
            let turn = from_fn(|_| from_fn(|_| generator.normal()));
            let axes = linalg::alignment::<D>(&turn, &linalg::identity()).unwrap();
            let deviations: [f32; D] =
                from_fn(|_| 0.1f32.powf(0.5 * decades * generator.uniform()));
            Gaussian::from_factor([0.0; D], axes.map(|row| from_fn(|j| row[j] * deviations[j])))
        };
        let falls_back = |_: &usize| {
            let (p, other) = (draw().unwrap(), draw().unwrap());
            let q = p.geodesic_to(&other).unwrap().at(share).unwrap();
            quick_square(0.0, p.factor(), q.factor()).is_none()
        };
        (0..500).filter(falls_back).count().div_ceil(5)
    }

    #[test]
    fn close_pairs_seldom_fall_back() {
        for (decades, share, most) in [(2.0, 0.01, 0), (2.0, 0.1, 2), (6.0, 0.01, 30)] {
            let found = [fallbacks::<3>, fallbacks::<4>, fallbacks::<6>, fallbacks::<8>]
                .map(|percentage| percentage(decades, share));
            println!("condition up to 1e{decades}, {share} of the way: {found:?}%");
            assert!(found.iter().all(|&percentage| percentage <= most));
        }
    }

    #[test]
    fn equal_covariances_are_no_distance_apart() {
        let gaussian = centred([[2.0, 1.0], [1.0, 3.0]]);
        assert_eq!(gaussian.w2(&gaussian), Ok(0.0));
    }

    #[test]
    fn a_small_distance_beside_a_large_variance_is_kept() {
        let (p, q) = (centred([[1e4, 0.0], [0.0, 1.0]]), centred([[1e4, 0.0], [0.0, 1.0201]]));
        assert_close(p.w2(&q).unwrap(), 0.01, 2e-7);
        assert_close(p.w2_upper(&q).unwrap(), 0.01, 2e-7);
    }

    #[test]
    fn singular_covariances_have_a_distance_but_no_map_and_no_kl() {
        let (p, q) = (centred([[1.0, 0.0], [0.0, 0.0]]), centred([[0.0, 0.0], [0.0, 1.0]]));
        assert_close(p.w2(&q).unwrap(), std::f64::consts::SQRT_2, 2e-7);
        assert_eq!(p.transport_to(&q), Err(GeometryError::Singular));
        assert_eq!(p.kl(&q), Err(GeometryError::Singular));
        assert!(GeometryError::Singular.to_string().contains("KL is infinite"));
    }

    #[test]
    fn mixed_units_keep_a_small_distance() {
        let factor = |first| [[first, 0.0, 0.0], [0.0, 1e-4, 0.0], [0.5, 0.6, 0.7]];
        let [p, q] =
            [2e-4, 2.1e-4].map(|first| Gaussian::from_factor([0.0; 3], factor(first)).unwrap());
        // Stretching one coordinate is an optimal map, and this moves it by 1e-5.
        assert_close(p.w2(&q).unwrap(), 1e-5, 1e-9);
        let halfway = p.geodesic_to(&q).unwrap().at(0.5).unwrap();
        assert_close(halfway.factor()[0][0], 2.05e-4, 1e-10);
        assert_close(halfway.factor()[1][1], 1e-4, 1e-10);
    }

    #[test]
    fn a_distance_that_overflows_is_an_error() {
        let [left, right] = [-3e38, 3e38].map(|x| Gaussian::point([x, 0.0, 0.0]).unwrap());
        assert_eq!(left.w2(&right), Err(GeometryError::NotFinite));
        assert_eq!(left.w2_upper(&right), Err(GeometryError::NotFinite));
        assert_eq!(left.w2(&Gaussian::standard()), Ok(3e38));
    }
}
