//! A Kalman update on the lower factor `L` of a covariance `L Lᵀ`. It subtracts no variance from
//! another, so the covariance stays positive semidefinite in f32.

use crate::linalg::Matrix;
use crate::math;

/// Conditions the `columns` of `L` on one reading of `h · x` (Carlson 1973), given `v = Lᵀh` and the
/// variance of its noise. Only the first `size` rows and columns are in use. Returns the gain.
#[inline(never)]
pub fn condition<const N: usize>(
    columns: &mut Matrix<N>,
    size: usize,
    v: &[f32; N],
    noise: f32,
) -> [f32; N] {
    let (size, mut gain) = (size.min(N), [0.0; N]);
    let mut total = noise.max(f32::MIN_POSITIVE);
    // A column whose `v` is zero stays as it is.
    for j in (0..size).rev().filter(|&j| v[j] != 0.0) {
        let next = total + v[j] * v[j];
        let keep = math::sqrt(total / next);
        for i in j..size {
            let old = columns[j][i];
            columns[j][i] = keep * (old - v[j] * gain[i]);
            // The gain of the columns so far, which stays in range however small the noise is.
            gain[i] = gain[i] * (total / next) + old * (v[j] / next);
        }
        total = next;
    }
    gain
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix4, Vector4};
    use proptest::prelude::*;

    use super::condition;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn conditioning_is_kalmans_update(
            entries in prop::array::uniform16(-1f32..1.0),
            h in prop::array::uniform4(-1f32..1.0),
            power in -12i32..=3,
        ) {
            let covariance = |lower: &Matrix4<f32>| lower.map(f64::from) * lower.map(f64::from).transpose();
            let mut lower = Matrix4::from_column_slice(&entries).lower_triangle();
            let (prior, noise, h) = (covariance(&lower), 10f32.powi(power), Vector4::from(h));
            let v = lower.tr_mul(&h).into();
            let gain = condition(&mut lower.data.0, 4, &v, noise);

            let pull = prior * h.map(f64::from);
            let expected = pull / (pull.dot(&h.map(f64::from)) + f64::from(noise));
            prop_assert!((covariance(&lower) - (prior - expected * pull.transpose())).amax() < 1e-5);
            prop_assert!((Vector4::from(gain).map(f64::from) - expected).amax() < 1e-4 * expected.amax().max(1.0));
        }
    }
}
