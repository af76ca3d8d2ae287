//! Statistical linearisation of a drift that is known only through its values: `E f`, `E ∂f/∂x`
//! and the mean square of what they leave, under a normal law, one state's drift at a time.

mod hermite;
mod probe;
mod quadratic;
#[cfg(test)]
mod tests;

use super::{Adjoint, Linearised, MAX_EXACT_DEGREE, Moments};
use crate::bures::Derivatives;
use crate::model::Point;
use hermite::Rule;
use probe::{Drift, Probe};
use quadratic::Quadratic;

type Degree<'a> = &'a dyn Fn(usize) -> Option<u8>;

pub(super) fn linearise<const D: usize>(
    drift: Drift<'_>,
    degree: Degree<'_>,
    law: &Moments<D>,
    at: &Point,
) -> Linearised<D> {
    let mut result = Linearised::exact([0.0; D], [[0.0; D]; D], [0.0; D]);
    let mut probe = Probe::new(drift, law, at);
    for i in 0..D {
        probe.state = i;
        // Up to degree 2, a few values fix the polynomial, and give what the full grid would.
        let fit = match degree(i) {
            Some(0 | 1) => probe.secant(),
            Some(2) => Quadratic::through(&mut probe).fit(&law.covariance),
            Some(degree @ 3..=MAX_EXACT_DEGREE) => Rule::exact_for(degree).fit(&mut probe, law),
            _ => {
                result.exact = false;
                Rule::ESTIMATE.fit(&mut probe, law)
            }
        };
        (result.mean[i], result.jacobian[i]) = (fit.mean, fit.slope);
        result.unexplained[i] = fit.unexplained;
    }
    result
}

/// The curvature of the quadratic drifts. That of the others is left out.
pub(super) fn curvature<const D: usize>(
    drift: Drift<'_>,
    degree: Degree<'_>,
    law: &Moments<D>,
    at: &Point,
    adjoint: &Adjoint<D>,
) -> Derivatives<D> {
    let mut sum = Derivatives::ZERO;
    let mut probe = Probe::new(drift, law, at);
    for i in (0..D).filter(|&i| degree(i) == Some(2)) {
        probe.state = i;
        Quadratic::through(&mut probe).add_curvature(&mut sum, i, &law.covariance, adjoint);
    }
    sum
}
