use crate::model::Point;
use crate::sde::{DoubleWell, Linearised, Lorenz, MAX_EXACT_DEGREE, Moments, Pendulum, Sde};
use crate::testing::assert_close;

/// Hides a model's closed forms.
struct Opaque<S>(S);

impl<S: Sde<D>, const D: usize> Sde<D> for Opaque<S> {
    fn drift(&self, state: usize, at: &Point, time: f32) -> f32 {
        self.0.drift(state, at, time)
    }

    fn diffusion(&self) -> [f32; D] {
        self.0.diffusion()
    }

    fn degree(&self, state: usize) -> Option<u8> {
        self.0.degree(state)
    }
}

/// `(x + y)^power` in both states, whose degree is `stated`.
struct Power {
    power: i32,
    stated: u8,
}

impl Sde<2> for Power {
    fn drift(&self, _: usize, at: &Point, _: f32) -> f32 {
        (at.state(0) + at.state(1)).powi(self.power)
    }

    fn diffusion(&self) -> [f32; 2] {
        [1.0; 2]
    }

    fn degree(&self, _: usize) -> Option<u8> {
        Some(self.stated)
    }
}

fn linearise<const D: usize>(sde: &impl Sde<D>, law: Moments<D>) -> Linearised<D> {
    sde.linearise(&law, &Point::default(), 0.0)
}

fn assert_agree<S: Sde<D>, const D: usize>(sde: S, law: Moments<D>, tolerance: f64) -> bool {
    let (closed, numeric) = (linearise(&sde, law), linearise(&Opaque(sde), law));
    let flat =
        |fit: &Linearised<D>| [&fit.mean, fit.jacobian.as_flattened(), &fit.unexplained].concat();
    for (found, expected) in flat(&numeric).into_iter().zip(flat(&closed)) {
        assert_close(found, expected.into(), tolerance * f64::from(1.0 + expected.abs()));
    }
    numeric.exact
}

#[test]
fn quadrature_agrees_with_the_closed_forms() {
    let covariance = [[2.0, 0.8, -0.5], [0.8, 1.0, 0.1], [-0.5, 0.1, 3.0]];
    assert!(assert_agree(
        Lorenz::chaotic(1.0),
        Moments { mean: [-6.0, 3.0, 24.0], covariance },
        2e-5
    ));
    assert!(assert_agree(DoubleWell::new(4.0, 1.0), Moments::independent([0.7], [0.6]), 1e-5));
    let swing = Moments { mean: [1.0, 2.0], covariance: [[0.04, 0.01], [0.01, 0.5]] };
    assert!(!assert_agree(Pendulum::new(9.81, 0.5, 1.0), swing, 1e-3), "a sine is only estimated");
}

#[test]
fn a_law_with_no_spread_still_has_its_slope() {
    assert_agree(Lorenz::chaotic(1.0), Moments::independent([-6.0, 0.0, 24.0], [0.0; 3]), 5e-3);
    assert_agree(DoubleWell::new(4.0, 1.0), Moments::independent([0.7], [0.0]), 5e-3);
}

/// `E u^power` for `u ~ N(mean, variance)`.
fn raw_moment(power: i32, mean: f64, variance: f64) -> f64 {
    match power {
        ..=0 => 1.0,
        _ => {
            let lower = f64::from(power - 1) * variance * raw_moment(power - 2, mean, variance);
            mean * raw_moment(power - 1, mean, variance) + lower
        }
    }
}

#[test]
fn every_degree_up_to_the_limit_is_exact() {
    let singular = [[0.09, 0.06], [0.06, 0.04]];
    for (covariance, variance) in [([[0.2, -0.05], [-0.05, 0.15]], 0.25), (singular, 0.25)] {
        for stated in 1..=MAX_EXACT_DEGREE {
            let power = i32::from(stated);
            let fit = linearise(&Power { power, stated }, Moments { mean: [0.5, 0.3], covariance });
            let mean = raw_moment(power, 0.8, variance);
            let slope = f64::from(power) * raw_moment(power - 1, 0.8, variance);
            let rest =
                raw_moment(2 * power, 0.8, variance) - mean * mean - slope * slope * variance;
            assert!(fit.exact);
            assert_close(fit.mean[1], mean, 1e-5 * mean);
            assert_close(fit.unexplained[1], rest, 1e-4 * rest + 1e-6);
            // What a KL sees of the slope is its product with the covariance.
            for column in covariance {
                let seen = fit.jacobian[1][0] * column[0] + fit.jacobian[1][1] * column[1];
                assert_close(seen, slope * f64::from(column[0] + column[1]), 1e-5 * slope);
            }
        }
    }
    let beyond = Power { power: 8, stated: MAX_EXACT_DEGREE + 1 };
    assert!(!linearise(&beyond, Moments::independent([0.0; 2], [1.0; 2])).exact);
}
