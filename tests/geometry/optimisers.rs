//! Algorithm 1, FB-GVI and the planner.

use proptest::prelude::*;
use sdecert::reference::{bures as exact, gaussian::Gaussian as Reference};
use sdecert::strategies::{self, Shape};
use sdecert_core::bures::{BwSgd, Curvature, Derivatives, ForwardBackward, Potential};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::random::Generator;

use crate::support::{any_gaussian, assert_close, assert_moments, for_all};

/// The potential of a Gaussian whose precision has the eigenvalues 4, 6 and 8.
struct Quadratic;

impl Quadratic {
    const CENTRE: [f32; 3] = [0.5, -1.0, 0.25];
    const PRECISION: [[f32; 3]; 3] = [[6.0, 2.0, 0.0], [2.0, 6.0, 0.0], [0.0, 0.0, 6.0]];

    fn curvature() -> Curvature {
        Curvature::new(4.0, 8.0).unwrap()
    }

    fn square_distance(from: &Gaussian<3>) -> f64 {
        let inverse = [[0.1875, -0.0625, 0.0], [-0.0625, 0.1875, 0.0], [0.0, 0.0, 1.0 / 6.0]];
        let optimum = Reference::from_covariance(&Self::CENTRE.map(f64::from), &inverse);
        optimum.unwrap().w2(&from.into()).powi(2)
    }
}

impl Potential<3> for Quadratic {
    fn derivatives(&self, at: &[f32; 3]) -> Derivatives<3> {
        let slope = |row: [f32; 3]| (0..3).map(|j| row[j] * (at[j] - Self::CENTRE[j])).sum();
        Derivatives { gradient: Self::PRECISION.map(slope), hessian: Self::PRECISION }
    }
}

fn derivatives<const D: usize>() -> impl Strategy<Value = Derivatives<D>> {
    strategies::gaussian::<D>(Shape::WellConditioned)
        .prop_map(|source| Derivatives { gradient: *source.mean(), hessian: source.covariance() })
}

#[test]
fn algorithm_1s_step_matches_the_reference_whichever_limit_binds() {
    fn check<const D: usize>(shape: Shape, tolerance: f64) {
        let limit = || prop_oneof![0.3f32..10.0, Just(f32::INFINITY)];
        let inputs = (strategies::gaussian::<D>(shape), derivatives::<D>(), 1e-4f32..0.1);
        for_all(500, (inputs, limit(), limit()), |((mut q, derivatives, step), variance, norm)| {
            let [eta, v, m] = [step, variance, norm].map(f64::from);
            let expected = exact::bw_sgd_step(&(&q).into(), &(&derivatives).into(), eta, v, m);
            BwSgd::new(step, variance, norm).unwrap().apply(&mut q, &derivatives).unwrap();
            assert_moments(&q, &expected.unwrap(), tolerance);
        });
    }
    check::<1>(Shape::WellConditioned, 1e-5);
    check::<2>(Shape::WellConditioned, 1e-5);
    check::<8>(Shape::WellConditioned, 1e-5);
    check::<4>(Shape::IllConditioned, 1e-3);
}

#[test]
fn algorithm_1_clips_eigenvalues_that_crowd_around_the_limit_at_any_scale() {
    fn check<const D: usize>() {
        let crowd = (strategies::gaussian::<D>(Shape::WellConditioned), -7f32..0.0, -40..40);
        for_all(500, crowd, |(shape, closeness, exponent)| {
            let (unit, spread) = (2f32.powi(exponent), 10f32.powf(closeness));
            let entry =
                |i: usize, j: usize| f32::from(i == j) + spread * (shape.factor()[i][j] - 0.5);
            let factor = std::array::from_fn(|i| std::array::from_fn(|j| unit * entry(i, j)));
            let mut q = Gaussian::<D>::from_factor([0.0; D], factor).unwrap();
            let limit = unit * unit;
            let expected = Reference::from(&q).clamp_eigenvalues(0.0, limit.into());
            // So short a step leaves only the clip.
            let optimiser = BwSgd::new(1e-18 * limit, limit, 1.0).unwrap();
            optimiser.apply(&mut q, &Derivatives::ZERO).unwrap();
            assert_moments(&q, &expected, 3e-6);
            assert!(Reference::from(&q).eigenvalues()[0] <= f64::from(limit) * (1.0 + 5e-6));
        });
    }
    check::<2>();
    check::<3>();
    check::<8>();
}

#[test]
fn fb_gvis_step_matches_the_reference_from_any_start() {
    fn check<const D: usize>() {
        for_all(
            500,
            (any_gaussian::<D>(), derivatives::<D>(), 1e-4f32..0.1),
            |(mut q, given, step)| {
                let expected =
                    exact::forward_backward_step(&(&q).into(), &(&given).into(), step.into());
                ForwardBackward::new(step).unwrap().apply(&mut q, &given).unwrap();
                assert_moments(&q, &expected.unwrap(), 1e-5);
            },
        );
    }
    check::<2>();
    check::<8>();
}

#[test]
fn settings_out_of_range_are_refused() {
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(ForwardBackward::new(bad).is_err());
        assert!(BwSgd::new(bad, 1.0, 1.0).is_err());
        assert!(Curvature::new(bad, 1.0).is_err() && Curvature::new(1.0, bad).is_err());
        assert!(Quadratic::curvature().plan(3, 1.0, bad).is_err());
    }
    assert!(BwSgd::new(0.1, f32::NAN, 1.0).is_err() && BwSgd::new(0.1, 1.0, -1.0).is_err());
    assert!(Quadratic::curvature().plan(0, 1.0, 0.1).is_err());
    assert!(Quadratic::curvature().plan(3, f32::NAN, 0.1).is_err());
    assert!(Quadratic::curvature().plan(3, 1.0, 1e-12).is_err());
}

#[test]
fn fb_gvi_reaches_a_gaussian_target_at_its_promised_rate() {
    let optimiser = Quadratic::curvature().forward_backward();
    let mut q = Gaussian::point([5.0, 5.0, -5.0]).unwrap();
    let start = Quadratic::square_distance(&q);
    for step in 1..=60 {
        optimiser.step(&mut q, &Quadratic).unwrap();
        assert!(Quadratic::square_distance(&q) <= start * (-0.5 * f64::from(step)).exp() + 1e-12);
    }
    assert_close(Quadratic::square_distance(&q).sqrt(), 0.0, 1e-6);
}

#[test]
fn algorithm_1_stays_under_theorem_14s_curve_and_within_lemma_15s_limits() {
    const SEEDS: u64 = 40;
    const STRIDE: usize = 100;
    // The rescaled problem has a = 1/2, and its squared distances are 8 times ours.
    let (a, highest) = (0.5, 8.0);
    let eta = a * a / 60.0;
    let optimiser = Quadratic::curvature().bw_sgd((eta / highest) as f32, 4.0).unwrap();
    let (least, most) = (a / 9.0 / highest, 1.0 / a / highest);
    let [narrow, wide] = [least, most].map(|variance: f64| variance.sqrt() as f32);
    let factor = [[narrow, 0.0, 0.0], [0.0, wide, 0.0], [0.0, 0.0, narrow]];
    let start = Gaussian::from_factor([-2.0, 3.0, -1.0], factor).unwrap();

    let mut mean_square = [0.0; 50];
    for seed in 0..SEEDS {
        let (mut q, mut generator) = (start, Generator::new(seed));
        for mean in &mut mean_square {
            *mean += highest * Quadratic::square_distance(&q) / SEEDS as f64;
            for _ in 0..STRIDE {
                optimiser.step(&mut q, &Quadratic, &mut generator).unwrap();
                let [widest, _, narrowest] = q.principal_axes().unwrap().deviations;
                assert!(narrowest >= narrow && widest <= wide * (1.0 + 1e-6));
            }
        }
    }
    for (k, found) in mean_square.iter().enumerate() {
        let decay = (-a * eta * (k * STRIDE) as f64).exp();
        assert!(*found <= decay * mean_square[0] + 36.0 * 3.0 * eta / (a * a), "step {k}00");
    }
    // At the optimum the mean jitters with a variance of η/2 in each rescaled coordinate.
    assert_close(mean_square[49], 3.0 * eta / 2.0, eta);
    let class = Quadratic::curvature().class(4.0).unwrap();
    assert_close(class.min_variance(), least, 1e-8);
    assert_close(class.max_variance(), most, 1e-8);
}

#[test]
fn following_the_plan_reaches_a_gaussian_target() {
    let start = Gaussian::isotropic([0.0; 3], 0.4).unwrap();
    let distance = Quadratic::square_distance(&start).sqrt() as f32;
    let plan = Quadratic::curvature().plan(3, distance, 0.1).unwrap();
    let optimiser = Quadratic::curvature().bw_sgd(plan.step_size, 2.0).unwrap();
    let mut mean_square = 0.0;
    for seed in 0..8 {
        let (mut q, mut generator) = (start, Generator::new(seed));
        for _ in 0..plan.steps {
            optimiser.step(&mut q, &Quadratic, &mut generator).unwrap();
        }
        mean_square += Quadratic::square_distance(&q) / 8.0;
    }
    assert!(distance > 1.0 && mean_square.sqrt() < 0.02, "{mean_square} after {plan:?}");
}

#[test]
fn a_plan_satisfies_theorem_14_with_nearly_the_fewest_steps() {
    let powers = (-6f32..6.0, 0f32..2.0, -2f32..2.0, 0.01f32..3.0);
    for_all(1000, (powers, 1u32..20), |((lowest, ratio, start, gain), dimension)| {
        let [lowest, highest, start, accuracy] =
            [lowest, lowest + ratio, start - lowest / 2.0, start - lowest / 2.0 - gain]
                .map(|power| 10f32.powf(power));
        let Ok(plan) = Curvature::new(lowest, highest).unwrap().plan(dimension, start, accuracy)
        else {
            return assert!(accuracy * lowest.sqrt() < 1e-4);
        };
        let needed = |step_size| {
            let curvature = [lowest, highest].map(f64::from);
            exact::planned_steps(curvature, dimension, start.into(), accuracy.into(), step_size)
        };
        assert!(plan.steps as f64 >= needed(plan.step_size.into()).unwrap());
        for rival in (-20..=20).filter_map(|k| needed(f64::from(plan.step_size) * 1.05f64.powi(k)))
        {
            assert!(plan.steps as f64 <= 1.01 * rival + 2.0);
        }
    });
    assert_eq!(Quadratic::curvature().plan(3, 0.1, 0.2).unwrap().steps, 0);
}
