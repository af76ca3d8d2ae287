//! LQ factors by Householder reflections. They act on each row alone, so a row keeps its relative
//! accuracy whatever its unit.

use super::scale::{peak, scale_for};
use super::{Matrix, add_scaled, dot, swap_rows};
use crate::math::sqrt;

/// The lower triangular `L` with `L Lᵀ = A Aᵀ` and no negative diagonal entry. An `A` of that form
/// is returned as it is.
pub(crate) fn lower_factor<const D: usize>(mut a: Matrix<D>) -> Matrix<D> {
    for k in 0..D {
        reflect(&mut a[k..], k, &mut []);
    }
    a
}

/// Replaces `A` by `A Q`, whose columns fall in size, and `companion` by `companion · Q`.
/// Returns the order of rows in which `A Q` is lower triangular.
pub(super) fn grade_columns<const D: usize>(
    a: &mut Matrix<D>,
    companion: &mut Matrix<D>,
) -> [usize; D] {
    let mut order = core::array::from_fn(|i| i);
    let mut sorted = *a;
    for k in 0..D {
        let pivot = (k..D).max_by_key(|&i| peak(&sorted[i][k..]).to_bits()).unwrap_or(k);
        swap_rows(&mut sorted, k, pivot);
        order.swap(k, pivot);
        reflect(&mut sorted[k..], k, companion);
        a[order[k]] = sorted[k];
    }
    order
}

/// Turns the first of `rows`, from entry `k` on, onto the positive axis `k`. The other rows and
/// those of `companion` turn with it.
#[inline(never)]
fn reflect<const D: usize>(rows: &mut [[f32; D]], k: usize, companion: &mut [[f32; D]]) {
    let Some((leader, followers)) = rows.split_first_mut() else { return };
    if leader[k + 1..].iter().any(|&entry| entry != 0.0) {
        let scale = scale_for(peak(&leader[k..]), 0);
        let mut normal = [0.0; D];
        for j in k..D {
            normal[j] = leader[j] * scale;
            leader[j] = 0.0;
        }
        let length = sqrt(dot(&normal, &normal)).copysign(normal[k]);
        normal[k] += length;
        let weight = -1.0 / (length * normal[k]);
        for group in [&mut *followers, &mut *companion] {
            for row in group {
                add_scaled(row, weight * dot(row, &normal), &normal);
            }
        }
        leader[k] = -length / scale;
    }
    if leader[k] < 0.0 {
        for group in [rows, companion] {
            for row in group {
                row[k] = -row[k];
            }
        }
    }
}
