//! The nuclear norm, the sum of the singular values, without the singular vectors.
//!
//! The matrix is made bidiagonal. QR sweeps (Golub and Kahan 1965) then split off one singular
//! value at a time until four remain, whose sum is found without finding them.

use super::{Matrix, unrolled};
use crate::math::sqrt;

/// A square this small is near underflow, and its root is far below the rounding error.
const TINY: f32 = 1e-30;
/// What one split may change the sum by.
const SPLIT_ERROR: f32 = f32::EPSILON / 8.0;

/// The nuclear norm of a matrix of norm at most 1, with an absolute error of a few roundings.
/// `None` if the sweeps run out or underflow.
#[inline(always)]
pub(crate) fn nuclear_norm<const D: usize>(mut a: Matrix<D>) -> Option<f32> {
    let mut band = [Row::ZERO; D];
    unrolled!(for k in 0..D {
        band[k].diagonal = eliminate::<D, false>(&mut a, k, k);
        if k + 1 < D {
            band[k].right = eliminate::<D, true>(&mut a, k, k + 1);
        }
    });
    match band.as_slice() {
        &[first, second, third] => Some(sum_of_three(first, second, third)),
        few if D <= 4 => Some(sum_of_four(few)),
        _ => sum_by_sweeps(&mut band),
    }
}

/// One row of an upper bidiagonal matrix.
#[derive(Clone, Copy)]
struct Row {
    diagonal: f32,
    right: f32,
}

impl Row {
    const ZERO: Self = Self { diagonal: 0.0, right: 0.0 };
}

/// Reflects column `line` (row `line` if `ROW`), from entry `first` on, into that entry and returns
/// it. The later lines are reflected with it.
#[inline(always)]
fn eliminate<const D: usize, const ROW: bool>(a: &mut Matrix<D>, line: usize, first: usize) -> f32 {
    let at = |line: usize, entry: usize| if ROW { (line, entry) } else { (entry, line) };
    let mut normal = [0.0; D];
    let mut square = -0.0;
    for entry in first..D {
        let (i, j) = at(line, entry);
        normal[entry] = a[i][j];
        square += a[i][j] * a[i][j];
    }
    if first + 1 == D || square < TINY {
        return normal[first];
    }
    let length = if normal[first] < 0.0 { -sqrt(square) } else { sqrt(square) };
    normal[first] += length;
    let weight = 1.0 / (length * normal[first]);
    for other in line + 1..D {
        let mut overlap = -0.0;
        for entry in first..D {
            let (i, j) = at(other, entry);
            overlap += normal[entry] * a[i][j];
        }
        overlap *= weight;
        for entry in first..D {
            let (i, j) = at(other, entry);
            a[i][j] -= overlap * normal[entry];
        }
    }
    -length
}

#[inline(never)]
fn sum_by_sweeps(mut band: &mut [Row]) -> Option<f32> {
    let mut sum = 0.0;
    for _ in 0..8 * band.len() {
        let [_, _, _, .., before, last] = band else { return Some(sum + sum_of_four(band)) };
        // The last column adds between |diagonal| and its own length to the norm of the rest.
        let size = last.diagonal.abs();
        if before.right * before.right <= SPLIT_ERROR * (2.0 * size + SPLIT_ERROR) {
            sum += size;
            before.right = 0.0;
            band = band.split_last_mut()?.1;
        } else {
            let coupled = |row: &&Row| row.right.abs() > SPLIT_ERROR;
            let start = band.len() - 1 - band.iter().rev().skip(1).take_while(coupled).count();
            sweep(&mut band[start..])?;
        }
    }
    None
}

/// One implicit QR step with Wilkinson's shift.
#[inline(always)]
fn sweep(band: &mut [Row]) -> Option<()> {
    let [.., before, last] = *band else { return None };
    let square = |x: f32| x * x;
    let bottom = square(last.diagonal);
    let coupling = square(before.right * last.diagonal);
    let half_gap = 0.5 * (square(before.diagonal) + square(before.right) - bottom);
    let root = sqrt(square(half_gap) + coupling + TINY);
    let shift = bottom - coupling / if half_gap < 0.0 { half_gap - root } else { half_gap + root };

    let Row { mut diagonal, mut right } = band[0];
    let (mut lead, mut bulge) = (square(diagonal) - shift, diagonal * right);
    for k in 1..band.len() {
        let next = band[k];
        let (cos, sin, length) = rotation(lead, bulge)?;
        if k > 1 {
            band[k - 2].right = length;
        }
        (lead, right) = (cos * diagonal + sin * right, cos * right - sin * diagonal);
        (bulge, diagonal) = (sin * next.diagonal, cos * next.diagonal);

        let (cos, sin, length) = rotation(lead, bulge)?;
        band[k - 1].diagonal = length;
        (lead, diagonal) = (cos * right + sin * diagonal, cos * diagonal - sin * right);
        (bulge, right) = (sin * next.right, cos * next.right);
    }
    let [.., before, last] = band else { return None };
    (before.right, last.diagonal) = (lead, diagonal);
    Some(())
}

/// The cosine, the sine and the length of the vector `(x, y)`.
#[inline(always)]
fn rotation(x: f32, y: f32) -> Option<(f32, f32, f32)> {
    let square = x * x + y * y;
    let length = sqrt(square);
    (square > TINY).then_some((x / length, y / length, length))
}

/// The sum of at most four singular values.
///
/// Let `e_k` be their elementary symmetric polynomials and `c_k` those of their squares, which the
/// band gives without a subtraction. Then `e₁² = c₁ + 2e₂`, `e₃² = c₃ + 2e₂e₄` and
/// `e₂² = c₂ + 2e₁e₃ − 2e₄`. This is a fixed point in `e₂` with a slope of at most 1/3, and `e₂`
/// lies between `√c₂` and `√(6c₂)`, so three Newton steps reach the rounding error.
#[inline(always)]
fn sum_of_four(band: &[Row]) -> f32 {
    // Sixth powers of all the values that matter are then normal numbers.
    const LIFT: f32 = 65536.0;
    // More than a root can have lost to underflow, so that no slope is overstated.
    const LOST: f32 = 1e-18;
    let lifted = |row: &Row| Row { diagonal: row.diagonal * LIFT, right: row.right * LIFT };
    let row = |k: usize| band.get(k).map_or(Row::ZERO, lifted);
    let diagonal = |k: usize| row(k).diagonal * row(k).diagonal;
    let right = |k: usize| row(k).right * row(k).right;
    // c_k sums the products of k squared entries, no two of them neighbours along the band.
    let one_of_3 = diagonal(0) + right(0) + diagonal(1);
    let one_of_4 = one_of_3 + right(1);
    let one_of_5 = one_of_4 + diagonal(2);
    let two_of_4 = diagonal(0) * diagonal(1) + (diagonal(0) + right(0)) * right(1);
    let two_of_5 = two_of_4 + one_of_3 * diagonal(2);
    let c1 = one_of_5 + right(2) + diagonal(3);
    let c2 = two_of_5 + one_of_4 * right(2) + one_of_5 * diagonal(3);
    let c3 = diagonal(0) * diagonal(1) * diagonal(2) + two_of_4 * right(2) + two_of_5 * diagonal(3);
    let e4 = (row(0).diagonal * row(1).diagonal * row(2).diagonal * row(3).diagonal).abs();

    let mut e2 = 1.6 * sqrt(c2);
    for _ in 0..3 {
        let (e1, e3) = (sqrt(c1 + 2.0 * e2), sqrt(c3 + 2.0 * e2 * e4));
        let image = sqrt(c2 + 2.0 * (e1 * e3 - e4).abs());
        let slope = (e3 / (e1 + LOST) + e1 * e4 / (e3 + LOST)) / (image + LOST);
        e2 += (image - e2) / (1.0 - slope);
    }
    sqrt(c1 + 2.0 * e2) / LIFT
}

/// As [`sum_of_four`] with `e₄ = 0`. Then `e₃` is the determinant, `e₂` is at most `√(3c₂)` and the
/// slope at most 1/9, so two steps do, with a third of the divisions and roots.
#[inline(always)]
fn sum_of_three(first: Row, second: Row, third: Row) -> f32 {
    // More than `e₃` can be where `e₁e₃` underflows, so that the slope stays below 1.
    const LOST: f32 = 1e-25;
    let square = |x: f32| x * x;
    let one_of_2 = square(first.diagonal) + square(first.right);
    let one_of_3 = one_of_2 + square(second.diagonal);
    let one_of_4 = one_of_3 + square(second.right);
    let corner = first.diagonal * second.diagonal;
    let c1 = one_of_4 + square(third.diagonal);
    let c2 = square(corner) + one_of_2 * square(second.right) + one_of_3 * square(third.diagonal);
    let e3 = (corner * third.diagonal).abs();

    let mut e2 = 1.6 * sqrt(c2);
    for _ in 0..2 {
        let e1 = sqrt(c1 + 2.0 * e2);
        let image = sqrt(c2 + 2.0 * e1 * e3);
        // The slope is `e3 / run`.
        let run = e1 * image + LOST;
        e2 += (image - e2) * (run / (run - e3));
    }
    sqrt(c1 + 2.0 * e2)
}
