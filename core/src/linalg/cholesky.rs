//! Cholesky factors and triangular solves.

use super::{Matrix, all_finite, lower_factor, unrolled};
use crate::math::sqrt;

/// What rounding may leave in a correlation that was computed from `D` terms.
const fn rounding_level<const D: usize>() -> f32 {
    8.0 * D as f32 * f32::EPSILON
}

/// Whether `a` is symmetric to rounding, each entry judged in the units of its row and column.
pub(crate) fn is_symmetric<const D: usize>(a: &Matrix<D>) -> bool {
    let unit = |i: usize| sqrt(a[i][i].abs());
    (0..D).all(|i| {
        (0..i).all(|j| (a[i][j] - a[j][i]).abs() <= rounding_level::<D>() * unit(i) * unit(j))
    })
}

/// The lower factor of a finite `a`, of which the lower triangle is read, unless a pivot
/// loses more than eight bits to cancellation or nears underflow. Otherwise factoring `A Aᵀ` is a
/// cheap stand-in for [`lower_factor`] of `A`.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn well_conditioned_factor<const D: usize>(a: &Matrix<D>) -> Option<Matrix<D>> {
    let (mut factor, mut sound) = ([[0.0; D]; D], true);
    unrolled!(for i in 0..D {
        unrolled!(for j in 0..D {
            if j <= i {
                let mut rest = a[i][j];
                for k in 0..j {
                    rest -= factor[i][k] * factor[j][k];
                }
                if j < i {
                    factor[i][j] = rest / factor[j][j];
                } else {
                    sound &= rest > if i == 0 { 1e-30 } else { 1e-30 + a[i][i] * (1.0 / 256.0) };
                    factor[i][i] = sqrt(rest);
                }
            }
        })
    });
    sound.then_some(factor)
}

/// The lower factor of a positive definite matrix, of which the lower triangle is read.
fn cholesky<const D: usize>(a: &Matrix<D>) -> Option<Matrix<D>> {
    let mut factor = [[0.0; D]; D];
    for i in 0..D {
        for j in 0..=i {
            let mut rest = a[i][j];
            for k in 0..j {
                rest -= factor[i][k] * factor[j][k];
            }
            if j < i {
                factor[i][j] = rest / factor[j][j];
            } else if rest > 0.0 && rest.is_finite() {
                factor[i][i] = sqrt(rest);
            } else {
                return None;
            }
        }
    }
    Some(factor)
}

/// As [`cholesky`], but a matrix that is singular, or indefinite by rounding only, is accepted.
pub(crate) fn semidefinite_factor<const D: usize>(a: &Matrix<D>) -> Option<Matrix<D>> {
    cholesky(a).or_else(|| pivoted_factor(a).map(lower_factor))
}

/// Some square root of `a`. Without pivoting, one small pivot would magnify the rounding errors
/// until they looked like a negative eigenvalue.
#[inline(never)]
fn pivoted_factor<const D: usize>(a: &Matrix<D>) -> Option<Matrix<D>> {
    let mut rest = *a;
    let mut units = [0.0; D];
    for i in 0..D {
        if a[i][i] < 0.0 || !all_finite(&a[i][..=i]) {
            return None;
        }
        units[i] = sqrt(a[i][i]);
        for j in 0..i {
            rest[j][i] = a[i][j];
        }
    }
    let factor = pivoted_root(&mut rest, f32::EPSILON);
    let negligible =
        |i: usize, j: usize| rest[i][j].abs() <= rounding_level::<D>() * units[i] * units[j];
    (0..D).all(|i| (0..=i).all(|j| negligible(i, j))).then_some(factor)
}

/// Takes `R Rᵀ` out of the symmetric `rest`, until no variance keeps more than `least_share` of
/// itself, and returns `R`.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn pivoted_root<const D: usize>(rest: &mut Matrix<D>, least_share: f32) -> Matrix<D> {
    let whole: [f32; D] = core::array::from_fn(|i| rest[i][i]);
    let mut factor = [[0.0; D]; D];
    for column in 0..D {
        let (mut pivot, mut largest_share) = (None, least_share);
        for i in 0..D {
            if rest[i][i] > largest_share * whole[i] {
                (pivot, largest_share) = (Some(i), rest[i][i] / whole[i]);
            }
        }
        let Some(pivot) = pivot else { break };
        let root = sqrt(rest[pivot][pivot]);
        for i in 0..D {
            factor[i][column] = rest[i][pivot] / root;
        }
        for i in 0..D {
            for j in 0..D {
                let spent = i == pivot || j == pivot;
                let explained = factor[i][column] * factor[j][column];
                rest[i][j] = if spent { 0.0 } else { rest[i][j] - explained };
            }
        }
    }
    factor
}

/// `L⁻¹`. Not finite if `L` is singular.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn invert_lower<const D: usize>(lower: &Matrix<D>) -> Matrix<D> {
    let mut inverse = [[0.0; D]; D];
    unrolled!(for i in 0..D {
        let reciprocal = 1.0 / lower[i][i];
        inverse[i][i] = reciprocal;
        unrolled!(for j in 0..D {
            if j < i {
                let mut sum = -0.0;
                for k in j..i {
                    sum += lower[i][k] * inverse[k][j];
                }
                inverse[i][j] = -(sum * reciprocal);
            }
        });
    });
    inverse
}

/// `L⁻ᵀ b`. Not finite if `L` is singular.
pub(crate) fn solve_lower_transposed<const D: usize>(lower: &Matrix<D>, b: &[f32; D]) -> [f32; D] {
    let mut x = *b;
    for i in (0..D).rev() {
        x[i] /= lower[i][i];
        for k in 0..i {
            x[k] -= lower[i][k] * x[i];
        }
    }
    x
}
