//! Gibbs potentials, their rescaling, and the default means of a potential.

use proptest::prelude::*;
use sdecert::reference::{bures as exact, gaussian::Gaussian as Reference};
use sdecert::strategies::{self, Shape};
use sdecert_core::bures::{Derivatives, Gibbs, Loss, Potential};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::random::Generator;

use crate::support::{assert_close, assert_entries, distance, for_all, widen};

const LOSSES: [Loss; 2] = [Loss::PseudoHuber { width: 0.7 }, Loss::Logistic];

/// Noisy readings of one linear rule, or their signs.
struct Problem {
    loss: Loss,
    features: Vec<[f32; 3]>,
    targets: Vec<f32>,
}

impl Problem {
    fn new(loss: Loss, size: usize) -> Self {
        let mut generator = Generator::new(7);
        let mut feature = || [1.0, generator.normal(), 0.3 * generator.normal()];
        let features: Vec<_> = (0..size).map(|_| feature()).collect();
        let targets = features.iter().map(|[one, x, y]| {
            let reading = 0.5 * one - x + 2.0 * y + generator.normal();
            if loss == Loss::Logistic { reading.signum() } else { reading }
        });
        Self { loss, targets: targets.collect(), features }
    }

    fn potentials(&self, c: f32, prior: &Gaussian<3>) -> (Gibbs<'_, 3>, exact::Gibbs) {
        let features: Vec<_> = self.features.iter().map(|row| widen(row)).collect();
        let targets = widen(&self.targets);
        (
            Gibbs::new(self.loss, &self.features, &self.targets, c, prior).unwrap(),
            exact::Gibbs::new(self.loss, &features, &targets, c.into(), &prior.into()).unwrap(),
        )
    }
}

#[track_caller]
fn assert_derivatives(found: &Derivatives<3>, expected: &exact::Derivatives, tolerance: f64) {
    let found = exact::Derivatives::from(found);
    let entries = |of: &exact::Derivatives| [of.gradient.clone(), of.hessian.concat()].concat();
    assert_entries(&entries(&found), &entries(expected), tolerance);
}

#[test]
fn the_references_derivatives_are_those_of_the_stated_losses() {
    let pseudo_huber = |p: f64| (1.0 + ((p + 1.0) / f64::from(0.7f32)).powi(2)).sqrt() - 1.0;
    let logistic = |p: f64| p.exp().ln_1p();
    let prior = Reference::from_factor(&[0.0], &[[1e9]]).unwrap();
    for (loss, value) in LOSSES.into_iter().zip([pseudo_huber, logistic]) {
        let found = exact::Gibbs::new(loss, &[[1.0]], &[-1.0], 1.0, &prior).unwrap();
        let (found, h) = (found.derivatives(&[0.4]), 1e-4);
        let [left, middle, right] = [0.4 - h, 0.4, 0.4 + h].map(value);
        assert_close(found.gradient[0], (right - left) / (2.0 * h), 1e-7);
        assert_close(found.hessian[0][0], (right - 2.0 * middle + left) / (h * h), 1e-6);
    }
}

#[test]
fn derivatives_match_the_reference_and_lie_within_the_stated_curvature() {
    for loss in LOSSES {
        let problem = Problem::new(loss, 40);
        let prior = strategies::gaussian::<3>(Shape::WellConditioned);
        let point = prop::array::uniform3(prop_oneof![-2f32..2.0, -200f32..200.0]);
        for_all(300, (prior, point, 0f32..100.0), |(prior, at, c)| {
            let (gibbs, reference) = problem.potentials(c, &prior);
            let expected = reference.derivatives(&widen(&at));
            assert_derivatives(&gibbs.derivatives(&at), &expected, 2e-5);
            let hessian = Reference::from_covariance(&[0.0; 3], &expected.hessian).unwrap();
            let (limits, wider) = (gibbs.curvature(), gibbs.data_free_curvature(5.0).unwrap());
            assert!(hessian.eigenvalues()[2] >= limits.lowest().into());
            assert!(hessian.eigenvalues()[0] <= limits.highest().into());
            assert!(wider.lowest() == limits.lowest() && wider.highest() >= limits.highest());
        });
    }
}

#[test]
fn a_long_sample_and_a_wild_reading_cost_no_accuracy() {
    let mut problem = Problem::new(LOSSES[0], 300_000);
    problem.targets[17] = 3e38;
    let (gibbs, reference) = problem.potentials(1e3, &Gaussian::standard());
    assert_derivatives(&gibbs.derivatives(&[0.0; 3]), &reference.derivatives(&[0.0; 3]), 2e-6);
}

#[test]
fn both_optimisers_find_the_best_gaussian_for_either_loss() {
    for loss in LOSSES {
        let (problem, prior) = (Problem::new(loss, 64), Gaussian::standard());
        let (gibbs, reference) = problem.potentials(64.0, &prior);
        let curvature = gibbs.curvature();

        let mut best = Reference::from(&prior);
        for _ in 0..500 {
            let step_size = 1.0 / f64::from(curvature.highest());
            best =
                exact::forward_backward_step(&best, &reference.mean_derivatives(&best), step_size)
                    .unwrap();
        }
        assert!(distance(best.mean(), &[0.0; 3]) <= gibbs.max_mean_norm().into());

        let (mut by_fb, mut by_sgd, mut generator) = (prior, prior, Generator::new(3));
        let sgd = curvature.bw_sgd(0.02 / curvature.highest(), gibbs.max_mean_norm()).unwrap();
        for _ in 0..500 {
            curvature.forward_backward().step(&mut by_fb, &gibbs).unwrap();
        }
        for _ in 0..20_000 {
            sgd.step(&mut by_sgd, &gibbs, &mut generator).unwrap();
        }
        assert_close(best.w2(&(&by_fb).into()), 0.0, 0.005 * best.spread());
        assert_close(best.w2(&(&by_sgd).into()), 0.0, 0.1 * best.spread());
    }
}
