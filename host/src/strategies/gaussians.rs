//! Covariances and Gaussians.

use std::array;

use proptest::array::uniform;
use proptest::prelude::*;
use sdecert_core::gaussian::Gaussian;

/// A family of covariances. Apart from the first, each is one that breaks careless code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Principal deviations from 0.3 to 3, in any orientation.
    WellConditioned,
    /// Principal deviations from 1e-3 to 1, in any orientation: condition numbers up to 1e6.
    IllConditioned,
    /// Well conditioned, but with each coordinate then put in its own unit, from 1e-4 to 1e4.
    MixedUnits,
    /// Of any rank below full, down to a point mass.
    Singular,
}

/// Each of the shapes.
pub fn shape() -> impl Strategy<Value = Shape> {
    use Shape::*;
    prop::sample::select(&[WellConditioned, IllConditioned, MixedUnits, Singular][..])
}

/// Gaussians of this shape, each coordinate of the mean within two deviations of zero.
pub fn gaussian<const D: usize>(shape: Shape) -> BoxedStrategy<Gaussian<D>> {
    let (shares, signed) = (uniform::<_, D>(0f32..1.0), uniform::<_, D>(-1f32..1.0));
    (shares, uniform::<_, D>(signed.clone()), signed)
        .prop_map(move |(shares, angles, offsets)| {
            let factor = factor(shape, &shares, &angles);
            let deviation = |i: usize| factor[i].iter().map(|x| x * x).sum::<f32>().sqrt();
            let mean = array::from_fn(|i| 2.0 * offsets[i] * deviation(i));
            Gaussian::from_factor(mean, factor).expect("every entry is moderate")
        })
        .boxed()
}

/// Covariances of this shape, rounded to `f32`. A singular one may thus be indefinite by rounding.
pub fn covariance<const D: usize>(shape: Shape) -> BoxedStrategy<[[f32; D]; D]> {
    gaussian::<D>(shape).prop_map(|gaussian| gaussian.covariance()).boxed()
}

/// Two Gaussians of this shape. Half the pairs are unrelated. In the others, each entry of the
/// second is the first's but for a relative change, whose size is anything from 1e-8 to 1.
pub fn pair<const D: usize>(shape: Shape) -> BoxedStrategy<(Gaussian<D>, Gaussian<D>)> {
    let changes = || uniform::<_, D>(-1f32..1.0);
    let related = (gaussian::<D>(shape), -8f32..0.0, changes(), uniform::<_, D>(changes()));
    let related = related.prop_map(|(first, exponent, of_mean, of_factor)| {
        let nudge = |row: &[f32; D], changes: &[f32; D]| {
            array::from_fn(|i| row[i] * (1.0 + 10f32.powf(exponent) * changes[i]))
        };
        let factor = array::from_fn(|i| nudge(&first.factor()[i], &of_factor[i]));
        let second = Gaussian::from_factor(nudge(first.mean(), &of_mean), factor);
        (first, second.expect("every entry is moderate"))
    });
    prop_oneof![related, (gaussian(shape), gaussian(shape))].boxed()
}

/// `shares` set the scales. The lower triangle of `angles` sets the orientation, in half turns,
/// and its diagonal the shape's own feature.
fn factor<const D: usize>(
    shape: Shape,
    shares: &[f32; D],
    angles: &[[f32; D]; D],
) -> [[f32; D]; D] {
    let mut factor = [[0.0; D]; D];
    for i in 0..D {
        let share = shares[i];
        factor[i][i] = if shape == Shape::IllConditioned {
            1e-3f32.powf(share)
        } else {
            0.3 * 10f32.powf(share)
        };
    }
    for i in 0..D {
        for j in 0..i {
            let (sin, cos) = (angles[i][j] * std::f32::consts::PI).sin_cos();
            for k in 0..D {
                let (x, y) = (factor[i][k], factor[j][k]);
                (factor[i][k], factor[j][k]) = (cos * x - sin * y, sin * x + cos * y);
            }
        }
    }
    match shape {
        Shape::WellConditioned | Shape::IllConditioned => factor,
        Shape::MixedUnits => array::from_fn(|i| factor[i].map(|x| x * 1e4f32.powf(angles[i][i]))),
        Shape::Singular => {
            let least = (0..D).map(|i| angles[i][i]).fold(1.0, f32::min);
            let mut lower = *Gaussian::from_factor([0.0; D], factor).expect("moderate").factor();
            for j in (0..D).filter(|&j| angles[j][j] <= least.max(-0.3)) {
                lower.iter_mut().for_each(|row| row[j] = 0.0);
            }
            lower
        }
    }
}
