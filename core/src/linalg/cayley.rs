//! What the best rotation gains between two factors that are close, without a decomposition.
//!
//! Split `BᵀA` into its symmetric part `S` and its skew part `K`. The rotation `U` that minimises
//! `‖A − BU‖` is `(I + X)(I − X)⁻¹` for a skew `X` with `SX + XS = K + XKX`, and then, exactly,
//! `‖A − BU‖² = ‖A − B‖² − 2⟨X, K⟩`. `K` is also the skew part of `Bᵀ(A − B)`, so every term is as
//! small as the pair is close. `X` is found by iterating that equation from zero.

use super::lyapunov::Lyapunov;
use super::unroll::below_diagonal;
use super::{Matrix, scale_for, unrolled};
use crate::math::sqrt;

const ROUNDS: usize = 8;
/// Of `‖X‖²`. Beyond it the iteration is slow, and may settle on a rotation that is not the best.
const LARGEST_TURN: f32 = 0.2;
/// Relative to `size`. A smaller pivot is mostly rounding error.
const LEAST_PIVOT: f32 = 5e-7;
/// What rounding may cost, relative to the terms that are summed.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// What the estimated error of the square may be, over the product of the distance and `√size`.
const TOLERANCE: f32 = 1e-6;

/// `unrotated − 2⟨X, K⟩` for lower triangular `a` and `b`, where `size` is `‖A‖² + ‖B‖²` and
/// `unrotated` is at least `‖A − B‖²`. `None` unless its estimated error is within the tolerance.
#[inline(never)]
pub(crate) fn rotated_square<const D: usize>(
    a: &Matrix<D>,
    b: &Matrix<D>,
    size: f32,
    unrotated: f32,
) -> Option<f32> {
    let scale = scale_for(size, 0);
    let (size, unrotated) = (size * scale, unrotated * scale);
    let (mut symmetric, mut skew) = ([[0.0; D]; D], [[0.0; D]; D]);
    unrolled!(for i in 0..D {
        for j in 0..i + 1 {
            let (mut cross, mut twist) = (-0.0, -0.0);
            for k in i..D {
                cross += b[k][i] * a[k][j];
                twist += b[k][i] * (a[k][j] - b[k][j]);
                twist -= b[k][j] * (a[k][i] - b[k][i]);
            }
            let twist = if j < i { twist * (0.5 * scale) } else { 0.0 };
            (skew[j][i], skew[i][j]) = (-twist, twist);
            symmetric[i][j] = cross * scale - twist;
            symmetric[j][i] = symmetric[i][j];
        }
    });
    let mut equation = Lyapunov::EMPTY;
    equation.factor(&mut symmetric, &mut skew, LEAST_PIVOT * size)?;

    let mut turn = skew;
    equation.solve(&mut turn);
    let mut last_step = half_inner(&turn, &turn);
    let mut progressing = 2.0 * last_step <= LARGEST_TURN;
    for _ in 0..ROUNDS {
        progressing.then_some(())?;
        let mut next = skew;
        let pull = add_quadratic_term(&mut next, &turn, &skew);
        equation.solve(&mut next);
        let mut step = -0.0;
        below_diagonal!(for (i, j) in D {
            step += (next[i][j] - turn[i][j]) * (next[i][j] - turn[i][j]);
            turn[i][j] = next[i][j];
        });
        let length = half_inner(&turn, &turn);
        let square = unrotated - 4.0 * half_inner(&turn, &skew);
        // The next round would change the square by `4⟨X, δKX⟩ ≤ 4 ‖X‖ ‖δ‖ ‖KX‖`, for the step δ.
        let error = 8.0 * sqrt(length * step * pull) + ROUNDING * (unrotated + size * length);
        if 4.0 * step <= last_step && error <= TOLERANCE * sqrt(size * square) {
            return Some(square / scale).filter(|square| square.is_finite());
        }
        (progressing, last_step) = (step < last_step, step);
    }
    None
}

/// Half the inner product of two skew matrices, from their lower triangles.
#[cfg_attr(not(optimised_for_size), inline(always))]
fn half_inner<const D: usize>(x: &Matrix<D>, y: &Matrix<D>) -> f32 {
    let mut sum = -0.0;
    below_diagonal!(for (i, j) in D {
        sum += x[i][j] * y[i][j];
    });
    sum
}

/// Adds `XKX` to the lower triangle of `sum`, and returns `‖KX‖²`.
#[inline(always)]
fn add_quadratic_term<const D: usize>(sum: &mut Matrix<D>, x: &Matrix<D>, k: &Matrix<D>) -> f32 {
    let mut square = -0.0;
    unrolled!(for j in 0..D {
        let mut column = [0.0; D];
        unrolled!(for i in 0..D {
            column[i] = -0.0;
            for m in 0..D {
                if m != i && m != j {
                    column[i] += skew_entry(k, i, m) * skew_entry(x, m, j);
                }
            }
            square += column[i] * column[i];
        });
        unrolled!(for i in 0..D {
            for m in 0..D {
                if j < i && m != i {
                    sum[i][j] += skew_entry(x, i, m) * column[m];
                }
            }
        });
    });
    square
}

#[cfg_attr(not(optimised_for_size), inline(always))]
fn skew_entry<const D: usize>(lower: &Matrix<D>, i: usize, j: usize) -> f32 {
    if j < i { lower[i][j] } else { -lower[j][i] }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    fn square(a: &Matrix<3>, b: &Matrix<3>) -> Option<f32> {
        let pairs = || a.as_flattened().iter().zip(b.as_flattened());
        let size = pairs().map(|(a, b)| a * a + b * b).sum();
        rotated_square(a, b, size, pairs().map(|(a, b)| (a - b) * (a - b)).sum())
    }

    fn sheared(by: f32) -> Matrix<3> {
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [by, 0.0, 1.0]]
    }

    #[test]
    fn a_shear_has_its_closed_form() {
        for shear in [0.0, 1e-6, 1e-3, 0.1, 0.5] {
            // The two singular values of a shear by s sum to √(4 + s²).
            let root = (4.0 + f64::from(shear).powi(2)).sqrt();
            let exact = f64::from(shear) * (root / (root + 2.0)).sqrt();
            assert_close(
                sqrt(square(&sheared(shear), &sheared(0.0)).unwrap()),
                exact,
                1e-6 * exact,
            );
        }
    }

    #[test]
    fn it_refuses_a_large_turn_a_free_one_and_what_is_not_finite() {
        let line = |length| [[length, 0.0, 0.0], [0.0; 3], [0.0; 3]];
        assert_eq!(square(&sheared(4.0), &sheared(0.0)), None);
        assert_eq!(square(&line(1.0), &line(1.01)), None);
        for wild in [1e20, f32::INFINITY, f32::NAN] {
            assert_eq!(square(&sheared(wild), &sheared(wild)), None);
            assert_eq!(rotated_square(&sheared(0.1), &sheared(0.0), 6.0, wild * wild), None);
        }
    }
}
