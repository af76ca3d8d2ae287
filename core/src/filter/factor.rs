//! The two things that happen to a covariance `L Lᵀ`, done on its lower factor `L`. Neither
//! subtracts one variance from another, so the covariance stays positive semidefinite in f32.

use nalgebra::SMatrix;

use crate::math;

/// A variance below this counts as 0, which keeps slow subnormal numbers out of the factor.
const NEGLIGIBLE: f32 = 1e-36;

pub type Matrix<const N: usize> = SMatrix<f32, N, N>;

/// The lower factor of `Σ Bₖ Bₖᵀ`, by modified Gram-Schmidt on the rows of `[B₀ B₁ B₂]`.
pub fn triangulate<const N: usize>(blocks: [Matrix<N>; 3]) -> Matrix<N> {
    // nalgebra stores by columns, so each block's rows are laid out as such.
    let mut rows = blocks.map(|block| block.transpose().data.0);
    let dot = |rows: &[[[f32; N]; N]; 3], i: usize, j: usize| {
        rows.iter().map(|block| crate::linalg::dot(&block[i], &block[j])).sum::<f32>()
    };
    let mut lower = Matrix::zeros();
    for i in 0..N {
        let variance = dot(&rows, i, i);
        if variance < NEGLIGIBLE {
            continue;
        }
        let deviation = math::sqrt(variance);
        lower[(i, i)] = deviation;
        rows.iter_mut().for_each(|block| crate::linalg::rescale(&mut block[i], 1.0 / deviation));
        for j in i + 1..N {
            let along = dot(&rows, j, i);
            lower[(j, i)] = along;
            for block in &mut rows {
                let unit = block[i];
                crate::linalg::add_scaled(&mut block[j], -along, &unit);
            }
        }
    }
    lower
}

/// Conditions `L` on one reading of `h · x` (Carlson 1973), given `v = Lᵀh` and the variance of
/// the reading's noise. Only the first `size` rows and columns are in use. Returns the gain.
pub fn condition<const N: usize>(
    lower: &mut Matrix<N>,
    size: usize,
    v: &[f32; N],
    noise: f32,
) -> [f32; N] {
    let (size, mut gain) = (size.min(N), [0.0; N]);
    let mut total = noise.max(f32::MIN_POSITIVE);
    for j in (0..size).rev() {
        let next = total + v[j] * v[j];
        let keep = math::sqrt(total / next);
        for i in j..size {
            let old = lower[(i, j)];
            lower[(i, j)] = keep * (old - v[j] * gain[i]);
            // The gain of the columns so far, which stays in range however small the noise is.
            gain[i] = gain[i] * (total / next) + old * (v[j] / next);
        }
        total = next;
    }
    gain
}

#[cfg(test)]
mod tests {
    use nalgebra::{SMatrix, SVector};
    use proptest::prelude::*;

    use super::{Matrix, condition, triangulate};
    use crate::testing::seeded;

    type Wide = SMatrix<f64, 4, 4>;

    /// Rows in units that differ by up to 10¹².
    fn blocks() -> impl Strategy<Value = [Matrix<4>; 3]> {
        let entries = prop::array::uniform3(prop::array::uniform16(-1f32..1.0));
        (entries, prop::array::uniform4(-6i32..=6)).prop_map(|(entries, powers)| {
            entries.map(|e| Matrix::from_fn(|i, j| e[4 * i + j] * 10f64.powi(powers[i]) as f32))
        })
    }

    fn covariance(factor: &Matrix<4>) -> Wide {
        let wide = factor.map(f64::from);
        wide * wide.transpose()
    }

    /// The largest difference, with each state in units of its deviation under `scale`.
    fn distance(a: &Wide, b: &Wide, scale: &Wide) -> f64 {
        let scaled = |i, j| (a[(i, j)] - b[(i, j)]).abs() / (scale[(i, i)] * scale[(j, j)]).sqrt();
        Wide::from_fn(scaled).iter().copied().fold(0.0, f64::max)
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn the_factor_of_a_sum_is_lower_and_gives_the_sum(blocks in blocks()) {
            let (lower, sum) = (triangulate(blocks), blocks.iter().map(covariance).sum());
            prop_assert_eq!(lower, lower.lower_triangle());
            prop_assert!(distance(&covariance(&lower), &sum, &sum) < 1e-6);
        }

        #[test]
        fn conditioning_is_kalmans_update(
            blocks in blocks(), h in prop::array::uniform4(-1f32..1.0), power in -12i32..=3,
        ) {
            let mut lower = triangulate(blocks);
            let (prior, noise) = (covariance(&lower), 10f64.powi(power) as f32);
            let h = SVector::<f32, 4>::from_fn(|i, _| h[i] / prior[(i, i)].sqrt() as f32);
            let v = lower.tr_mul(&h).into();
            let gain = condition(&mut lower, 4, &v, noise);

            let pull = prior * h.map(f64::from);
            let expected = pull / (pull.dot(&h.map(f64::from)) + f64::from(noise));
            let posterior = prior - expected * pull.transpose();
            prop_assert!(distance(&covariance(&lower), &posterior, &prior) < 1e-5);
            for i in 0..4 {
                prop_assert!((f64::from(gain[i]) - expected[i]).abs() < 1e-4 * prior[(i, i)].sqrt());
            }
        }
    }

    #[test]
    fn a_sharp_reading_leaves_its_own_variance_where_the_plain_update_leaves_none() {
        let mut lower = Matrix::<1>::new(100.0);
        condition(&mut lower, 1, &[100.0], 1e-4);
        assert!((lower[0] - 0.01).abs() < 1e-8);
    }
}
