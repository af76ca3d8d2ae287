//! The one-sided Jacobi method, which finds small singular values to relative accuracy
//! (Demmel and Veselić 1992).

use super::scale::{peak, scale_for};
use super::{Matrix, dot, identity, rescale};
use crate::math::sqrt;

/// Eight dimensions take about six.
const MAX_SWEEPS: usize = 30;
/// The largest entry is scaled to 2⁴⁸, so that rows down to 2⁻⁴⁸ still have normal products.
const PEAK_EXPONENT: i32 = 48;
const SHORTEST_ROW: f32 = 1.0 / (1u64 << PEAK_EXPONENT) as f32;

/// The singular values of `factor` and, as rows, its left singular vectors: the standard deviations
/// and the eigenvectors of `factor · factorᵀ`, in no order.
pub(crate) fn principal_axes<const D: usize>(factor: &Matrix<D>) -> Option<([f32; D], Matrix<D>)> {
    let (mut rows, mut directions) = (*factor, identity());
    Some((orthogonalise_rows(&mut rows, Some(&mut directions))?, directions))
}

/// Rotates the rows until they are orthogonal, and returns their lengths. The rows of `companion`
/// undergo the same rotations. `None` if an entry is not finite or the sweeps run out.
#[inline(never)]
pub(crate) fn orthogonalise_rows<const D: usize>(
    rows: &mut Matrix<D>,
    mut companion: Option<&mut Matrix<D>>,
) -> Option<[f32; D]> {
    let largest = peak(rows.as_flattened());
    if !largest.is_finite() {
        return None;
    }
    let scale = scale_for(largest, PEAK_EXPONENT);
    rescale(rows.as_flattened_mut(), scale);
    let mut lengths = [0.0; D];
    for i in 0..D {
        lengths[i] = sqrt(dot(&rows[i], &rows[i]));
    }
    // Rounding alone can leave a cosine this large, so it does not call for another sweep.
    let noise = (2.0 + D as f32 / 4.0) * f32::EPSILON;
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for i in 0..D {
            for j in i + 1..D {
                let (overlap, most) = (dot(&rows[i], &rows[j]), lengths[i] * lengths[j]);
                if overlap.abs() <= f32::EPSILON * most
                    || lengths[i] < SHORTEST_ROW
                    || lengths[j] < SHORTEST_ROW
                {
                    continue;
                }
                settled &= overlap.abs() <= noise * most;
                let rotation = Rotation::separating(lengths[i], lengths[j], overlap);
                rotation.apply(rows, i, j);
                lengths[i] = sqrt(dot(&rows[i], &rows[i]));
                lengths[j] = sqrt(dot(&rows[j], &rows[j]));
                if let Some(companion) = &mut companion {
                    rotation.apply(companion, i, j);
                }
            }
        }
        if settled {
            rescale(rows.as_flattened_mut(), 1.0 / scale);
            rescale(&mut lengths, 1.0 / scale);
            return Some(lengths);
        }
    }
    None
}

/// A rotation in the plane of two rows.
pub(super) struct Rotation {
    pub cos: f32,
    pub sin: f32,
}

impl Rotation {
    /// The smallest rotation that makes two rows orthogonal, given their lengths and dot product.
    #[cfg_attr(not(optimised_for_size), inline(always))]
    fn separating(first: f32, second: f32, overlap: f32) -> Self {
        let gap = (second - first) * (second + first);
        if overlap.abs() * 4096.0 < gap.abs() {
            // The angle's square is below the rounding error, and its cotangent's might overflow.
            return Self { cos: 1.0, sin: overlap / gap };
        }
        let cot_double = gap / (2.0 * overlap);
        let cot = cot_double + sqrt(1.0 + cot_double * cot_double).copysign(cot_double);
        let cosec = sqrt(1.0 + cot * cot);
        Self { cos: cot / cosec, sin: 1.0 / cosec }
    }

    #[cfg_attr(not(optimised_for_size), inline(always))]
    pub fn apply<const D: usize>(&self, rows: &mut Matrix<D>, i: usize, j: usize) {
        for k in 0..D {
            let (x, y) = (rows[i][k], rows[j][k]);
            rows[i][k] = self.cos * x - self.sin * y;
            rows[j][k] = self.sin * x + self.cos * y;
        }
    }
}
