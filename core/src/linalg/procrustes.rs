//! The rotation that brings one factor closest to another.

use super::householder::grade_columns;
use super::scale::{peak, scale_for};
use super::{Matrix, identity, orthogonalise_rows, product, rescale, transpose};

/// The orthogonal `U` that minimises `‖fixed − moving · U‖`: the polar factor of `movingᵀ fixed`.
#[inline(never)]
pub(crate) fn alignment<const D: usize>(
    fixed: &Matrix<D>,
    moving: &Matrix<D>,
) -> Option<Matrix<D>> {
    let (fixed, fixed_basis) = graded(fixed);
    let (moving, mut moving_basis) = graded(moving);
    let mut cross = product(&transpose(&fixed), &moving);
    let mut fixed_basis = transpose(&fixed_basis);
    orthogonalise_rows(&mut cross, Some(&mut fixed_basis))?;
    // Reflections, unlike a division by the lengths, also give a direction to a row that is zero.
    let order = grade_columns(&mut cross, &mut moving_basis);
    Some(product(&moving_basis, &order.map(|i| fixed_basis[i])))
}

/// A multiple of `factor · Q` whose columns fall in size, and `Q`. Otherwise a large row would
/// swamp the small ones in every entry of the product of two factors.
#[inline(never)]
fn graded<const D: usize>(factor: &Matrix<D>) -> (Matrix<D>, Matrix<D>) {
    let (mut graded, mut basis) = (*factor, identity());
    rescale(graded.as_flattened_mut(), scale_for(peak(factor.as_flattened()), 0));
    grade_columns(&mut graded, &mut basis);
    (graded, basis)
}
