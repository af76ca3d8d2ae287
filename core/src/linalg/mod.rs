//! Small dense kernels on rows of `f32`. Every iteration has a cap.
//!
//! nalgebra's own decompositions do not serve here: they accept NaN, lose the small eigenvalues of
//! a matrix in mixed units, and change their bits when `std` is linked.

mod cayley;
mod cholesky;
mod clip;
mod householder;
mod jacobi;
mod lyapunov;
mod nuclear;
mod procrustes;
mod scale;
mod unroll;

pub(crate) use cayley::rotated_square;
pub(crate) use cholesky::{
    invert_lower, is_symmetric, pivoted_root, semidefinite_factor, solve_lower_transposed,
    well_conditioned_factor,
};
pub(crate) use clip::{clip_moderately, eigenvalues_below};
pub(crate) use householder::lower_factor;
pub(crate) use jacobi::{orthogonalise_rows, principal_axes};
pub(crate) use nuclear::nuclear_norm;
pub(crate) use procrustes::alignment;
pub(crate) use scale::{norm, norm_upper, project_on_ball, scale_for};
pub(crate) use unroll::{each_index, unrolled};

/// A square matrix, by rows.
pub(crate) type Matrix<const D: usize> = [[f32; D]; D];

pub(crate) const fn identity<const D: usize>() -> Matrix<D> {
    let mut matrix = [[0.0; D]; D];
    let mut i = 0;
    while i < D {
        matrix[i][i] = 1.0;
        i += 1;
    }
    matrix
}

pub(crate) fn transpose<const D: usize>(a: &Matrix<D>) -> Matrix<D> {
    let mut flipped = [[0.0; D]; D];
    for i in 0..D {
        for j in 0..D {
            flipped[j][i] = a[i][j];
        }
    }
    flipped
}

#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn dot<const D: usize>(a: &[f32; D], b: &[f32; D]) -> f32 {
    // −0 is the neutral element of addition, so the compiler drops the first sum.
    let mut sum = -0.0;
    for i in 0..D {
        sum += a[i] * b[i];
    }
    sum
}

/// `a − b`.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn difference<const D: usize>(a: &[f32; D], b: &[f32; D]) -> [f32; D] {
    let mut rest = *a;
    add_scaled(&mut rest, -1.0, b);
    rest
}

/// `sum += weight · term`.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn add_scaled<const D: usize>(sum: &mut [f32; D], weight: f32, term: &[f32; D]) {
    for i in 0..D {
        sum[i] += weight * term[i];
    }
}

#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn rescale(values: &mut [f32], by: f32) {
    for value in values {
        *value *= by;
    }
}

/// Entry by entry: swapping whole rows would link `memmove`, which is 1.6 kB of flash.
pub(crate) fn swap_rows<const D: usize>(a: &mut Matrix<D>, i: usize, j: usize) {
    for k in 0..D {
        (a[i][k], a[j][k]) = (a[j][k], a[i][k]);
    }
}

/// `A v`.
pub(crate) fn times<const D: usize>(a: &Matrix<D>, v: &[f32; D]) -> [f32; D] {
    let mut image = [0.0; D];
    for i in 0..D {
        image[i] = dot(&a[i], v);
    }
    image
}

/// `A B`.
#[inline(never)]
pub(crate) fn product<const D: usize>(a: &Matrix<D>, b: &Matrix<D>) -> Matrix<D> {
    let mut result = [[0.0; D]; D];
    for i in 0..D {
        for k in 0..D {
            add_scaled(&mut result[i], a[i][k], &b[k]);
        }
    }
    result
}

/// `A Aᵀ`, symmetric to the bit.
#[inline]
pub(crate) fn gram<const D: usize>(a: &Matrix<D>) -> Matrix<D> {
    let mut result = [[0.0; D]; D];
    for i in 0..D {
        for j in 0..=i {
            result[i][j] = dot(&a[i], &a[j]);
            result[j][i] = result[i][j];
        }
    }
    result
}

#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn trace<const D: usize>(a: &Matrix<D>) -> f32 {
    (0..D).map(|i| a[i][i]).sum()
}

pub(crate) fn all_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// The first `N` of `values`, padded with zeros.
#[inline]
pub(crate) fn leading<const N: usize>(values: &[f32]) -> [f32; N] {
    let mut leading = [0.0; N];
    for (to, from) in leading.iter_mut().zip(values) {
        *to = *from;
    }
    leading
}
