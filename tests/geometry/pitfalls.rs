//! Inputs on which well-known libraries go wrong in `f32`.

use sdecert_core::gaussian::{Gaussian, GeometryError};

use crate::support::{assert_close, centred};

#[test]
fn equal_covariances_are_no_distance_apart() {
    let gaussian = centred([[2.0, 1.0], [1.0, 3.0]]);
    assert_eq!(gaussian.w2(&gaussian), Ok(0.0));
}

#[test]
fn a_small_distance_beside_a_large_variance_is_kept() {
    let (p, q) = (centred([[1e4, 0.0], [0.0, 1.0]]), centred([[1e4, 0.0], [0.0, 1.0201]]));
    assert_close(p.w2(&q).unwrap(), 0.01, 2e-7);
    assert_close(p.w2_upper(&q).unwrap(), 0.01, 2e-7);
}

#[test]
fn singular_covariances_have_a_distance_but_no_map_and_no_kl() {
    let (p, q) = (centred([[1.0, 0.0], [0.0, 0.0]]), centred([[0.0, 0.0], [0.0, 1.0]]));
    assert_close(p.w2(&q).unwrap(), std::f64::consts::SQRT_2, 2e-7);
    assert_eq!(p.transport_to(&q), Err(GeometryError::Singular));
    assert_eq!(p.kl(&q), Err(GeometryError::Singular));
    assert!(GeometryError::Singular.to_string().contains("KL is infinite"));
}

#[test]
fn what_is_not_a_covariance_is_refused_in_any_unit() {
    for unit in [1e-20, 1.0, 1e20] {
        let read = |rows: [[f32; 2]; 2]| {
            Gaussian::from_covariance([0.0; 2], rows.map(|row| row.map(|entry| entry * unit)))
        };
        assert_eq!(read([[1.0, 2.0], [2.0, 1.0]]), Err(GeometryError::NotPositive));
        assert_eq!(read([[1.0, 0.5], [0.0, 1.0]]), Err(GeometryError::NotSymmetric));
        assert_eq!(read([[1.0, 1.0001], [1.0001, 1.0]]), Err(GeometryError::NotPositive));
        assert_eq!(read([[0.0, 1e-9], [1e-9, 1.0]]), Err(GeometryError::NotPositive));
        assert_eq!(read([[1.0, 0.0], [0.0, -1e-9]]), Err(GeometryError::NotPositive));
        // Negative at the level of rounding only.
        assert!(read([[1.0, 1.0000002], [1.0000002, 1.0]]).unwrap().is_singular());
    }
}

#[test]
fn mixed_units_keep_the_small_eigenvalue() {
    let covariance = [[1e4, 0.5], [0.5, 1e-4]];
    let axes = centred(covariance).principal_axes().unwrap();
    assert_close(axes.deviations[0].powi(2), 1e4, 1e4 * 1e-6);
    assert_close(axes.deviations[1].powi(2), 7.5e-5, 7.5e-5 * 1e-6);
    for (i, j) in [(0, 0), (0, 1), (1, 1)] {
        let term =
            |k: usize| axes.deviations[k].powi(2) * axes.directions[k][i] * axes.directions[k][j];
        assert_close((term(0) + term(1)) / covariance[i][j], 1.0, 1e-6);
    }
}

#[test]
fn mixed_units_keep_a_small_distance() {
    let factor = |first| [[first, 0.0, 0.0], [0.0, 1e-4, 0.0], [0.5, 0.6, 0.7]];
    let [p, q] =
        [2e-4, 2.1e-4].map(|first| Gaussian::from_factor([0.0; 3], factor(first)).unwrap());
    // Stretching one coordinate is an optimal map, and this moves it by 1e-5.
    assert_close(p.w2(&q).unwrap(), 1e-5, 1e-9);
    let halfway = p.geodesic_to(&q).unwrap().at(0.5).unwrap();
    assert_close(halfway.factor()[0][0], 2.05e-4, 1e-10);
    assert_close(halfway.factor()[1][1], 1e-4, 1e-10);
}

#[test]
fn an_entry_that_is_not_finite_is_refused() {
    for x in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let matrix = [[2.0, 1.0, 0.5], [1.0, x, 1.0], [0.5, 1.0, 4.0]];
        assert_eq!(Gaussian::from_covariance([0.0; 3], matrix), Err(GeometryError::NotFinite));
        assert_eq!(Gaussian::from_factor([0.0; 3], matrix), Err(GeometryError::NotFinite));
        assert_eq!(Gaussian::point([0.0, x, 0.0]), Err(GeometryError::NotFinite));
        assert_eq!(Gaussian::isotropic([0.0, x, 0.0], 1.0), Err(GeometryError::NotFinite));
        assert!(Gaussian::isotropic([0.0; 3], x).is_err());
    }
}

#[test]
fn the_barycentre_is_accurate_in_each_entry_at_any_scale() {
    for unit in [1e-6f32, 1.0, 1e6] {
        let members = [1e-8, 9e-8].map(|small| (1.0, centred([[unit, 0.0], [0.0, small * unit]])));
        let [[large, mixed], [_, small]] = Gaussian::barycentre(&members).unwrap().covariance();
        assert_close(large / unit, 1.0, 1e-6);
        assert_close(small / unit, 4e-8, 4e-8 * 1e-6);
        assert_eq!(mixed, 0.0);
    }
}
