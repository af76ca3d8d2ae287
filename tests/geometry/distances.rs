//! W2 and KL: accuracy, the guaranteed upper bounds, and the laws of a metric.

use std::array::from_fn;

use proptest::prelude::*;
use sdecert::reference::gaussian::Gaussian as Reference;
use sdecert::strategies::{self, Shape};
use sdecert_core::gaussian::Gaussian;

use crate::support::{any_gaussian, any_pair, assert_close, for_all, scale};

fn check_w2<const D: usize>((p, q): (Gaussian<D>, Gaussian<D>)) {
    let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
    let (exact, size) = (exact_p.w2(&exact_q), scale(&exact_p, &exact_q));
    assert_close(p.w2(&q).unwrap(), exact, 1e-6 * size);
    assert_close(q.w2(&p).unwrap(), exact, 1e-6 * size);
}

/// With equal means, nothing hides an error in the covariances' part.
fn with_and_without_means<const D: usize>() -> impl Strategy<Value = (Gaussian<D>, Gaussian<D>)> {
    (any_pair::<D>(), any::<bool>())
        .prop_map(|((p, q), apart)| (p, if apart { q } else { q.with_mean(*p.mean()).unwrap() }))
}

fn scaled<const D: usize>(gaussian: &Gaussian<D>, exponent: i32) -> Gaussian<D> {
    let scale = |row: [f32; D]| row.map(|entry| entry * 2f32.powi(exponent));
    Gaussian::from_factor(scale(*gaussian.mean()), gaussian.factor().map(scale)).unwrap()
}

#[test]
fn w2_is_symmetric_and_within_a_millionth_of_the_reference() {
    fn check<const D: usize>() {
        for_all(2000, with_and_without_means::<D>(), check_w2);
    }
    check::<1>();
    check::<2>();
    check::<3>();
    check::<4>();
    check::<5>();
    check::<6>();
    check::<7>();
    check::<8>();
}

#[test]
fn w2_keeps_its_accuracy_at_every_scale() {
    fn check<const D: usize>() {
        for_all(1000, (any_pair::<D>(), -90..44, -90..44), |((p, q), first, second)| {
            check_w2((scaled(&p, first), scaled(&q, first)));
            check_w2((scaled(&p, first), scaled(&q, second)));
        });
    }
    check::<1>();
    check::<2>();
    check::<3>();
    check::<6>();
}

/// Beside a narrow column, a small change of covariance is a large change of the triangular factor.
/// Nearly all of that is then a rotation, and the rest is what rounding could swamp.
#[test]
fn w2_is_right_on_close_pairs_whose_factors_differ_mostly_by_a_rotation() {
    fn check<const D: usize>() {
        use prop::array::uniform;
        let changes = (uniform::<_, D>(uniform::<_, D>(-1f32..1.0)), -7f32..-0.5);
        let inputs = (any_gaussian::<D>(), uniform::<_, D>(-4f32..4.0), changes, -60..44);
        for_all(200, inputs, |(base, powers, (changes, power), exponent)| {
            let mut first = *base.factor();
            (0..D).for_each(|i| first[i][i] *= 10f32.powf(powers[i].min(0.0)));
            let step = 10f32.powf(power) * Reference::from(&base).spread() as f32;
            let second = from_fn(|i| from_fn(|j| first[i][j] + step * changes[i][j].powi(9)));
            let [p, q] = [first, second].map(|l| Gaussian::from_factor([0.0; D], l).unwrap());
            check_w2((scaled(&p, exponent), scaled(&q, exponent)));
        });
    }
    check::<3>();
    check::<4>();
    check::<6>();
}

#[test]
fn w2_is_right_on_sparse_factors_with_repeated_singular_values() {
    fn check<const D: usize>() {
        let entry = prop::sample::select(&[0.0f32, 0.0, 0.0, 1.0, -1.0, 2.0][..]);
        let factor = prop::array::uniform::<_, D>(prop::array::uniform::<_, D>(entry));
        let gaussian = factor.prop_map(|factor| Gaussian::from_factor([0.0; D], factor).unwrap());
        for_all(1000, (gaussian.clone(), gaussian), |(p, q)| {
            check_w2((p, q));
            check_w2((p, Gaussian::standard()));
            check_w2((Gaussian::standard(), scaled(&Gaussian::<D>::standard(), 2)));
        });
    }
    check::<4>();
    check::<6>();
}

#[test]
fn w2_holds_where_products_of_singular_values_underflow() {
    fn check<const D: usize>() {
        for_all(3000, prop::array::uniform::<_, D>(-16f32..-3.0), |powers| {
            let entry = |i: usize, j: usize| f32::from(i == j) * 10f32.powf(powers[i]);
            let factor = from_fn(|i| from_fn(|j| entry(i, j)));
            let narrow = Gaussian::<D>::from_factor([0.0; D], factor).unwrap();
            let exact = (0..D).map(|i| (1.0 - f64::from(entry(i, i))).powi(2)).sum::<f64>().sqrt();
            assert_close(narrow.w2(&Gaussian::standard()).unwrap(), exact, 1e-6 * exact);
        });
    }
    check::<3>();
    check::<4>();
    check::<6>();
}

#[test]
fn w2_obeys_the_triangle_inequality() {
    for_all(2000, (any_pair::<4>(), any_gaussian::<4>()), |((p, q), r)| {
        let slack = 2e-6 * (scale(&(&p).into(), &(&q).into()) + scale(&(&q).into(), &(&r).into()));
        let [pq, qr, pr] = [(p, q), (q, r), (p, r)].map(|(a, b)| f64::from(a.w2(&b).unwrap()));
        assert!(pr <= pq + qr + slack && pq <= pr + qr + slack && qr <= pq + pr + slack);
        assert_eq!(p.w2(&p), Ok(0.0));
    });
}

#[test]
fn w2_upper_is_never_below_the_distance_and_close_above_it() {
    fn check<const D: usize>() {
        for_all(1000, (with_and_without_means::<D>(), -60..44), |((p, q), exponent)| {
            let (p, q) = (scaled(&p, exponent), scaled(&q, exponent));
            let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
            let (exact, upper) = (exact_p.w2(&exact_q), f64::from(p.w2_upper(&q).unwrap()));
            assert!(upper >= exact, "{upper} is below {exact}");
            assert_close(upper, exact, 1e-5 * scale(&exact_p, &exact_q) + 1e-35);
        });
    }
    check::<1>();
    check::<3>();
    check::<8>();
}

#[test]
fn kl_is_accurate_and_kl_upper_is_never_below_it() {
    fn check<const D: usize>(shape: Shape, tolerance: f64) {
        for_all(1000, strategies::pair::<D>(shape), |(q, p)| {
            let exact = Reference::from(&q).kl(&(&p).into());
            // The reference's own formula cancels to about this.
            let noise = 1e-12;
            let upper = f64::from(q.kl_upper(&p).unwrap());
            assert!(upper >= exact - noise, "{upper} is below {exact}");
            assert_close(upper, exact, tolerance * exact + noise);
            assert_close(q.kl(&p).unwrap(), exact, tolerance / 10.0 * exact + noise);
        });
    }
    for shape in [Shape::WellConditioned, Shape::MixedUnits] {
        check::<1>(shape, 1e-5);
        check::<3>(shape, 1e-4);
        check::<8>(shape, 1e-4);
    }
    check::<4>(Shape::IllConditioned, 1e-2);
}
