//! Upper bounds on the chance that a normal vector falls outside a tolerance.

use core::f32::consts::{FRAC_2_PI, LN_2};

use crate::linalg::{Matrix, dot, principal_axes, semidefinite_factor, times};
use crate::math::{self, normal_tail_upper};

/// At least `P(|N(centre, variance)| > tolerance)`.
pub(super) fn interval_miss(centre: f32, variance: f32, tolerance: f32) -> f32 {
    let (near, far) = (tolerance - centre.abs(), tolerance + centre.abs());
    if variance <= 0.0 {
        return if near >= 0.0 { 0.0 } else { 1.0 };
    }
    let deviation = math::sqrt(variance);
    at_most_one(normal_tail_upper(near / deviation) + normal_tail_upper(far / deviation))
}

/// At least `P(‖N(centre, covariance)‖ > radius)`, where only the first `channels` entries of the
/// vector are not 0.
pub(super) fn ball_miss(
    centre: &[f32; 4],
    covariance: &Matrix<4>,
    channels: usize,
    radius: f32,
) -> f32 {
    let cylinder = cylinder_miss(centre, covariance, channels, radius);
    let series = (channels > 1).then(|| series_hit(centre, covariance, channels, radius)).flatten();
    match series {
        Some(hit) if 1.0 - hit < cylinder => 1.0 - hit,
        _ => cylinder,
    }
}

/// As [`ball_miss`], through a cylinder that lies along `centre` inside the ball. It is loose,
/// but needs no inverse of the covariance.
fn cylinder_miss(centre: &[f32; 4], covariance: &Matrix<4>, channels: usize, radius: f32) -> f32 {
    let size = math::sqrt(dot(centre, centre));
    let axis = if size > 1e-18 { centre.map(|x| x / size) } else { [1.0, 0.0, 0.0, 0.0] };
    let along = dot(&axis, &times(covariance, &axis));
    if channels <= 1 {
        return interval_miss(size, along, radius);
    }
    let trace: f32 = (0..4).map(|i| covariance[i][i]).sum();
    let across = trace * (1.0 + 8.0 * f32::EPSILON) - along;
    let mut best = 1.0;
    for width in [2.0, 4.0, 8.0, 16.0] {
        // NaN, where the cylinder is wider than the ball, is never the best.
        let length = math::sqrt(radius * radius - width * across) * (1.0 - 4.0 * f32::EPSILON);
        let miss = chi_square_tail(channels - 1, width) + interval_miss(size, along, length);
        if miss < best {
            best = miss;
        }
    }
    best
}

/// For 1 to 3 degrees of freedom.
fn chi_square_tail(freedom: usize, x: f32) -> f32 {
    let (normal, fade) = (2.0 * normal_tail_upper(math::sqrt(x)), math::exp(-0.5 * x));
    let tail = match freedom {
        1 => normal,
        2 => fade,
        _ => normal + math::sqrt(FRAC_2_PI * x) * fade,
    };
    tail * (1.0 + 8.0 * f32::EPSILON)
}

/// At most the chance of a hit, by Ruben's (1962) mixture of chi-square laws. `None` if the
/// covariance is too thin for it.
///
/// Each chi-square probability is itself a sum of Poisson-like terms, and the two sums are
/// exchanged. Every term is then positive: nothing cancels, and stopping early is safe.
fn series_hit(
    centre: &[f32; 4],
    covariance: &Matrix<4>,
    channels: usize,
    radius: f32,
) -> Option<f32> {
    const LARGEST_HALF: f32 = 2000.0;
    const RESCALE: f32 = (1u64 << 32) as f32;
    let (deviations, axes) = principal_axes(&semidefinite_factor(covariance)?)?;
    let mut order = [0, 1, 2, 3];
    order.sort_unstable_by_key(|&i| core::cmp::Reverse(deviations[i].to_bits()));
    let order = order.get(..channels)?;
    let least = deviations[*order.last()?];
    let half = 0.5 * (radius / least) * (radius / least);

    let (mut keep, mut push, mut log_scale, mut distance) = ([0.0; 4], [0.0; 4], -half, 0.0);
    for (j, &axis) in order.iter().enumerate() {
        let (ratio, offset) =
            (least / deviations[axis], dot(&axes[axis], centre) / deviations[axis]);
        (keep[j], push[j]) = (1.0 - ratio * ratio, offset * offset * ratio * ratio);
        distance += 0.5 * offset * offset;
        log_scale += math::ln(ratio);
    }
    (half <= LARGEST_HALF && distance <= LARGEST_HALF).then_some(())?;
    // ln Γ(channels/2 + 1), for 2 to 4 channels.
    let log_gamma = [0.0, 0.284_682_9, LN_2].get(channels - 2)?;
    let shape = 0.5 * channels as f32;
    log_scale += shape * math::ln(half) - log_gamma - distance;

    let (mut weight, mut mass, mut poisson, mut rescales) = (1.0, 1.0, 1.0, 0.0);
    let (mut once, mut twice, mut hit) = ([0.0; 4], [0.0; 4], 0.0);
    let mut scale = math::exp(log_scale);
    let terms = (half + 5.0 * math::sqrt(half)) as u32 + 8;
    for term in 1..=terms {
        hit += mass * poisson * scale;
        let mut next = 0.0;
        for j in 0..channels {
            once[j] = keep[j] * once[j] + weight;
            twice[j] = keep[j] * twice[j] + once[j];
            next += keep[j] * once[j] + push[j] * twice[j];
        }
        weight = next / (2.0 * term as f32);
        mass += weight;
        poisson *= half / (shape + term as f32);
        let before = rescales;
        if mass > RESCALE {
            for value in once.iter_mut().chain(&mut twice).chain([&mut weight, &mut mass]) {
                *value /= RESCALE;
            }
            rescales += 1.0;
        }
        if poisson > RESCALE {
            (poisson, rescales) = (poisson / RESCALE, rescales + 1.0);
        }
        if rescales != before {
            scale = math::exp(log_scale + rescales * (32.0 * LN_2));
        }
    }
    let rounding = 4.0 * f32::EPSILON * (terms as f32 + half + distance + 16.0);
    hit.is_finite().then(|| at_most_one(hit) * (1.0 - rounding))
}

/// NaN gives 1.
pub(super) fn at_most_one(chance: f32) -> f32 {
    if chance < 1.0 { chance } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use sdecert::reference::path as reference;
    use serde_json::Value;

    use super::*;
    use crate::random::Generator;
    use crate::testing::{assert_close, magnitude, seeded};

    #[test]
    fn a_ball_is_hit_with_no_more_than_the_golden_chance() {
        let golden = std::fs::read("../tests/golden/sde.json").unwrap();
        let golden: Value = serde_json::from_slice(&golden).unwrap();
        let padded = |row: &Value| [0, 1, 2, 3].map(|i| row[i].as_f64().unwrap_or(0.0) as f32);
        for (index, case) in golden["ball"].as_array().unwrap().iter().enumerate() {
            let [radius, hit, cylinder] =
                ["eps", "hit", "hit_cylinder"].map(|key| case[key].as_f64().unwrap());
            let (centre, size) = (padded(&case["r"]), case["r"].as_array().unwrap().len());
            let covariance = [0, 1, 2, 3].map(|i| padded(&case["cov"][i]));
            let on_device = |miss: fn(&_, &_, _, _) -> f32| {
                1.0 - miss(&centre, &covariance, size, radius as f32)
            };
            assert_close(on_device(cylinder_miss), cylinder - 4.99e-5, 5e-5);
            // The seventh covariance is too thin for the series, so the cylinder stands in.
            let expected = if index == 6 { cylinder } else { hit };
            assert_close(on_device(ball_miss), expected - 1.999e-4, 2e-4);
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn on_any_ball(seed: u64, size in magnitude(0.02, 3.0), offset in 0f32..1.5, thinness in magnitude(0.03, 1.0)) {
            let mut generator = Generator::new(seed);
            let centre = [(); 4].map(|()| 0.5 * offset * generator.normal());
            let root = [(); 4].map(|()| [1.0, 1.0, 1.0, thinness].map(|width| size * width * generator.normal()));
            let covariance = root.map(|a| root.map(|b| (0..4).map(|k| a[k] * b[k]).sum::<f32>()));
            let device = f64::from(ball_miss(&centre, &covariance, 4, 1.0));
            let exact = reference::ball_miss(&centre.map(f64::from), &covariance.map(|row| row.map(f64::from)), 1.0);
            // A window adds 1e-4 to this.
            prop_assert!(device >= exact - 1e-5, "{device} is below {exact}");
        }
    }
}
