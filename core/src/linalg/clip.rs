//! The short cuts of an eigenvalue clip: seeing that it is idle, and making a moderate one.

use super::jacobi::Rotation;
use super::unroll::each_pair;
use super::{Matrix, dot, rescale, trace, unrolled};
use crate::math::sqrt;

const MAX_SWEEPS: usize = 10;
/// The overlap that may be left between two axes, as a share of the limit.
const TOLERANCE: f32 = 4.0 * f32::EPSILON;

/// Whether every eigenvalue is below `limit`, to within rounding. It finds none of them: the trace
/// often settles it, and otherwise the pivots of `limit · I − covariance` do.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn eigenvalues_below<const D: usize>(covariance: &Matrix<D>, limit: f32) -> bool {
    if trace(covariance) < limit {
        return true;
    }
    let (mut rest, mut below) = (*covariance, true);
    unrolled!(for k in 0..D {
        let room = limit - rest[k][k];
        below &= room > 0.0;
        if below {
            unrolled!(for i in 0..D {
                if i > k {
                    let share = rest[i][k] / room;
                    for j in k + 1..i + 1 {
                        rest[i][j] += share * rest[j][k];
                    }
                }
            });
        }
    });
    below
}

/// Clips the eigenvalues of `axesᵀ axes`, whose trace is given, at `limit`.
///
/// This is the one-sided Jacobi method without its safeguards for range and for small eigenvalues.
/// A moderate clip needs neither, and any other gives `None`.
#[cfg_attr(not(optimised_for_size), inline(always))]
pub(crate) fn clip_moderately<const D: usize>(
    axes: &mut Matrix<D>,
    trace: f32,
    limit: f32,
) -> Option<()> {
    (1e-10 < trace && trace < 1e15 && trace < 32.0 * limit).then_some(())?;
    let mut squares = [0.0; D];
    for i in 0..D {
        squares[i] = dot(&axes[i], &axes[i]);
    }
    let negligible = (TOLERANCE * limit) * (TOLERANCE * limit);
    (0..MAX_SWEEPS).find(|_| sweep(axes, &mut squares, negligible) <= negligible)?;
    for i in 0..D {
        if squares[i] > limit {
            let shrink = sqrt(limit / dot(&axes[i], &axes[i]));
            rescale(&mut axes[i], shrink);
        }
    }
    Some(())
}

/// Makes each pair of axes orthogonal in turn. Each rotation hands back to the earlier pairs its
/// sine times the overlaps still to come; the result estimates the square of what is thus left.
#[cfg_attr(not(optimised_for_size), inline(always))]
fn sweep<const D: usize>(axes: &mut Matrix<D>, squares: &mut [f32; D], negligible: f32) -> f32 {
    let (mut left, mut sines) = (0.0, 0.0);
    each_pair::<D>(
        #[cfg_attr(not(optimised_for_size), inline(always))]
        |i, j| {
            let overlap = dot(&axes[i], &axes[j]);
            if overlap * overlap <= negligible {
                return;
            }
            let half_gap = 0.5 * (squares[j] - squares[i]);
            let radius = sqrt(half_gap * half_gap + overlap * overlap);
            let along = if half_gap < 0.0 { half_gap - radius } else { half_gap + radius };
            let length = sqrt(along * along + overlap * overlap);
            let rotation = Rotation { cos: along / length, sin: overlap / length };
            rotation.apply(axes, i, j);
            (squares[i], squares[j]) = (squares[j] - along, squares[i] + along);
            left += sines * (overlap * overlap);
            sines += rotation.sin * rotation.sin;
        },
    );
    left
}
