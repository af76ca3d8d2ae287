//! Whatever the numbers, nothing panics and nothing that is not finite comes back.

use std::array::from_fn;

use proptest::array::uniform;
use proptest::prelude::*;
use sdecert::reference::gaussian::Gaussian as Reference;
use sdecert_core::bures::{BwSgd, Derivatives, ForwardBackward};
use sdecert_core::gaussian::{Gaussian, GaussianClass, GeometryError};

use crate::support::{assert_close, for_all, scale};

/// Of every magnitude that a factor may hold, subnormal numbers and zeros included.
fn wild() -> impl Strategy<Value = f32> + Clone {
    let any_size = (-2f32..2.0, -150.0f32..61.0).prop_map(|(x, power)| x * power.exp2());
    prop_oneof![4 => any_size, 2 => -2f32..2.0, 1 => Just(0.0)]
}

fn wild_gaussian<const D: usize>() -> impl Strategy<Value = Gaussian<D>> {
    (uniform::<_, D>(wild()), uniform::<_, D>(uniform::<_, D>(wild())))
        .prop_map(|(mean, factor)| Gaussian::from_factor(mean, factor).unwrap())
}

#[track_caller]
fn assert_valid<const D: usize>(result: Result<Gaussian<D>, GeometryError>) {
    if let Ok(gaussian) = result {
        assert_eq!(Gaussian::from_factor(*gaussian.mean(), *gaussian.factor()), Ok(gaussian));
    }
}

#[test]
fn distances_stay_accurate_and_safe_on_entries_of_every_size() {
    fn check<const D: usize>() {
        for_all(2000, (wild_gaussian::<D>(), wild_gaussian::<D>()), |(p, q)| {
            let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
            let (exact, size) = (exact_p.w2(&exact_q), scale(&exact_p, &exact_q));
            assert_close(p.w2(&q).unwrap(), exact, 1e-6 * size + 1e-43);
            assert!(f64::from(p.w2_upper(&q).unwrap()) >= exact);
            assert!(p.kl(&q).ok().is_none_or(|kl| kl.is_finite() && kl >= 0.0));
            assert!(p.kl_upper(&q).ok().is_none_or(|kl| f64::from(kl) >= exact_p.kl(&exact_q)));
        });
    }
    check::<2>();
    check::<3>();
    check::<6>();
}

#[test]
fn close_pairs_stay_accurate_where_their_squares_overflow_or_vanish() {
    fn check<const D: usize>() {
        let entries = || uniform::<_, D>(uniform::<_, D>(-1f32..1.0));
        let power = prop_oneof![-76f32..-45.0, 56f32..61.5];
        let inputs = (entries(), entries(), power, prop_oneof![Just(0.0), wild()]);
        for_all(200, inputs, |(factor, changes, power, shift)| {
            let [p, q] = [0.0, 0.01].map(|share| {
                let entry = |i: usize, j: usize| factor[i][j] + share * changes[i][j];
                let factor = from_fn(|i| from_fn(|j| entry(i, j) * power.exp2()));
                Gaussian::<D>::from_factor([1e4 * share * shift; D], factor).unwrap()
            });
            let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
            assert_close(p.w2(&q).unwrap(), exact_p.w2(&exact_q), 1e-6 * scale(&exact_p, &exact_q));
        });
    }
    check::<3>();
    check::<6>();
}

#[test]
fn every_operation_gives_a_valid_gaussian_or_an_error() {
    fn check<const D: usize>() {
        let bits = || prop_oneof![9 => wild(), 1 => any::<u32>().prop_map(f32::from_bits)];
        let numbers = (uniform::<_, D>(bits()), uniform::<_, D>(uniform::<_, D>(bits())));
        let inputs = (wild_gaussian::<D>(), wild_gaussian::<D>(), numbers, uniform::<_, 3>(bits()));
        for_all(1000, inputs, |(p, q, (gradient, hessian), settings)| {
            let [step, limit, radius] = settings.map(f32::abs);
            let derivatives = Derivatives { gradient, hessian };
            let [mut by_sgd, mut by_fb] = [p; 2];
            let sgd = BwSgd::new(step, limit, radius);
            assert_valid(sgd.and_then(|sgd| sgd.apply(&mut by_sgd, &derivatives)).map(|()| by_sgd));
            let fb = ForwardBackward::new(step);
            assert_valid(fb.and_then(|fb| fb.apply(&mut by_fb, &derivatives)).map(|()| by_fb));
            assert_valid(Gaussian::from_factor(gradient, hessian));
            assert_valid(Gaussian::from_covariance(gradient, p.covariance()));
            assert_valid(p.clip_eigenvalues(limit));
            assert_valid(p.project_mean(radius));
            assert_valid(p.geodesic_to(&q).and_then(|path| path.at(step)));
            assert_valid(Gaussian::barycentre(&[(step, p), (limit, q)]));
            assert_valid(
                GaussianClass::new(step, limit, radius).and_then(|class| class.project(&p)),
            );
            let map = p.transport_to(&q).ok();
            assert!(
                map.is_none_or(|map| map.matrix().as_flattened().iter().all(|x| x.is_finite()))
            );
        });
    }
    check::<1>();
    check::<3>();
}
