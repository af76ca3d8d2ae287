//! Making a Gaussian, drawing from it, and holding it within limits.

use nalgebra::{matrix, vector};
use proptest::prelude::*;
use sdecert::reference::gaussian::Gaussian as Reference;
use sdecert::strategies::{self, Shape};
use sdecert_core::gaussian::{Gaussian, GaussianClass, GeometryError};
use sdecert_core::random::Generator;

use crate::support::{any_gaussian, assert_close, assert_entries, assert_moments, for_all, widen};

#[test]
fn every_rounded_covariance_is_accepted_and_kept_in_its_own_units() {
    fn check<const D: usize>() {
        for_all(2000, strategies::shape().prop_flat_map(strategies::covariance::<D>), |given| {
            let kept = Reference::from(&Gaussian::from_covariance([0.0; D], given).unwrap());
            for (i, row) in kept.covariance().iter().enumerate() {
                for j in 0..D {
                    let unit = (f64::from(given[i][i]) * f64::from(given[j][j])).sqrt();
                    assert_close(given[i][j], row[j], 1e-6 * D as f64 * unit);
                }
            }
        });
    }
    check::<3>();
    check::<8>();
}

#[test]
fn any_square_root_gives_the_same_gaussian_and_a_triangular_one_is_kept() {
    for_all(500, any_gaussian::<4>(), |gaussian| {
        assert_eq!(Gaussian::from_factor(*gaussian.mean(), *gaussian.factor()), Ok(gaussian));
        let shuffled = gaussian.factor().map(|[a, b, c, d]| [-d, b, a, -c]);
        let again = Gaussian::from_factor(*gaussian.mean(), shuffled).unwrap();
        assert_moments(&again, &(&gaussian).into(), 2e-6);
        for (i, row) in again.factor().iter().enumerate() {
            assert!(row[i] >= 0.0 && row[i + 1..].iter().all(|&entry| entry == 0.0));
        }
    });
}

#[test]
fn draws_have_the_mean_and_the_covariance() {
    const DRAWS: usize = 200_000;
    let covariance = [[4.0, -1.2], [-1.2, 1.0]];
    let gaussian = Gaussian::from_covariance([10.0, -3.0], covariance).unwrap();
    let mut generator = Generator::new(1);
    let mut sums = [0.0; 5];
    for _ in 0..DRAWS {
        let [x, y] = gaussian.sample(&mut generator).map(f64::from);
        let (x, y) = (x - 10.0, y + 3.0);
        for (sum, term) in sums.iter_mut().zip([x, y, x * x, x * y, y * y]) {
            *sum += term / DRAWS as f64;
        }
    }
    // Each moment with the deviation of one term.
    let moments = [(0.0, 2.0), (0.0, 1.0), (4.0, 5.7), (-1.2, 2.4), (1.0, 1.5)];
    for (sum, (moment, deviation)) in sums.into_iter().zip(moments) {
        assert_close(sum, moment, 4.0 * deviation / (DRAWS as f64).sqrt());
    }

    let mut twin = generator.clone();
    let exact = Reference::from(&gaussian).sample(&widen(&[twin.normal(), twin.normal()]));
    assert_entries(&widen(&gaussian.sample(&mut generator)), &exact, 2e-7);
    assert_close(gaussian.variance_along(&[1.0, 2.0]), 4.0 - 4.8 + 4.0, 1e-6);
}

#[test]
fn principal_axes_are_orthonormal_and_hold_the_eigenvalues() {
    for_all(1000, any_gaussian::<6>(), |gaussian| {
        let (axes, exact) = (gaussian.principal_axes().unwrap(), Reference::from(&gaussian));
        for (i, variance) in exact.eigenvalues().into_iter().enumerate() {
            assert_close(axes.deviations[i], variance.sqrt(), 2e-6 * exact.spread());
            let along = gaussian.variance_along(&axes.directions[i]).sqrt();
            assert_close(along, variance.sqrt(), 2e-6 * exact.spread());
            for j in 0..=i {
                let cosine: f32 =
                    (0..6).map(|k| axes.directions[i][k] * axes.directions[j][k]).sum();
                assert_close(cosine, f64::from(i == j), 3e-6);
            }
        }
    });
}

#[test]
fn the_clip_and_the_projection_match_the_reference() {
    fn check<const D: usize>() {
        for_all(1000, (any_gaussian::<D>(), 0.01f32..1.5), |(gaussian, share)| {
            let exact = Reference::from(&gaussian);
            let limit = exact.eigenvalues()[0] as f32 * share;
            let clipped = gaussian.clip_eigenvalues(limit).unwrap();
            assert_moments(&clipped, &exact.clamp_eigenvalues(0.0, limit.into()), 1e-5);
            assert!(Reference::from(&clipped).eigenvalues()[0] <= f64::from(limit) * (1.0 + 3e-6));
            assert!(share < 1.001 || clipped == gaussian);
            let radius = limit.sqrt();
            let projected = gaussian.project_mean(radius).unwrap();
            assert_moments(&projected, &exact.project_mean(radius.into()), 3e-7);
        });
    }
    check::<2>();
    check::<8>();
}

#[test]
fn a_class_never_admits_an_outsider_and_admits_all_who_are_clearly_inside() {
    let margin =
        prop::sample::select(&[-1e-2, -1e-6, -1e-7, 0.0, 1e-7, 1e-6, 1e-2, 1e-2, 1e-2][..]);
    let gaussian = prop_oneof![
        strategies::gaussian::<4>(Shape::WellConditioned),
        strategies::gaussian::<4>(Shape::IllConditioned)
    ];
    for_all(3000, (gaussian, prop::array::uniform3(margin)), |(gaussian, margins)| {
        let exact = Reference::from(&gaussian);
        let length = exact.mean().iter().map(|x| x * x).sum::<f64>().sqrt();
        let Ok(class) = GaussianClass::new(
            (exact.eigenvalues()[3] * (1.0 - margins[0])) as f32,
            (exact.eigenvalues()[0] * (1.0 + margins[1])) as f32,
            (length * (1.0 + margins[2])) as f32,
        ) else {
            return;
        };
        assert!(!class.contains(&gaussian) || exact.is_in(&class));
        assert!(class.contains(&gaussian) || margins != [1e-2; 3]);
    });
}

#[test]
fn projecting_on_a_class_gives_the_nearest_member() {
    let class = GaussianClass::new(0.01, 2.0, 1.0).unwrap();
    let shapes =
        prop::sample::select(&[Shape::WellConditioned, Shape::IllConditioned, Shape::Singular][..]);
    for_all(500, shapes.prop_flat_map(strategies::gaussian::<4>), |gaussian| {
        let member = class.project(&gaussian).unwrap();
        assert!(Reference::from(&member).is_in(&class));
        let nearest = Reference::from(&gaussian).clamp_eigenvalues(0.01, 2.0).project_mean(1.0);
        // Proving membership takes a margin, the more so when several eigenvalues are at a limit.
        assert_moments(&member, &nearest, 5e-3);
        assert_eq!(class.project(&member), Ok(member));
    });
    let thin = GaussianClass::new(1.0, 1.0, 1.0).unwrap();
    assert!(matches!(thin.project(&Gaussian::<4>::standard()), Err(GeometryError::Domain { .. })));
}

#[test]
fn nalgebra_matrices_are_not_transposed_on_the_way() {
    let (mean, factor) = (vector![1.0, 2.0], matrix![2.0, 0.0; 1.0, 3.0]);
    let covariance = matrix![4.0, 2.0; 2.0, 10.0];
    let gaussian = Gaussian::from_factor([1.0, 2.0], [[2.0, 0.0], [1.0, 3.0]]).unwrap();
    assert_eq!(Gaussian::from_factor_nalgebra_0_35(&mean, &factor), Ok(gaussian));
    assert_eq!(Gaussian::from_covariance_nalgebra_0_35(&mean, &covariance), Ok(gaussian));
    assert_eq!(gaussian.mean_nalgebra_0_35(), mean);
    assert_eq!(gaussian.factor_nalgebra_0_35(), factor);
    assert_eq!(gaussian.covariance_nalgebra_0_35(), covariance);
}

#[test]
fn the_reference_refuses_what_is_not_a_gaussian() {
    assert_eq!(Reference::from_covariance(&[0.0; 2], &[[1.0, 2.0], [2.0, 1.0]]), None);
    assert_eq!(Reference::from_covariance(&[0.0; 2], &[[1.0, 0.5], [0.0, 1.0]]), None);
    assert_eq!(Reference::from_factor(&[0.0; 2], &[[1.0]]), None);
    assert_eq!(Reference::from_factor(&[0.0], &[[f64::NAN]]), None);
}
