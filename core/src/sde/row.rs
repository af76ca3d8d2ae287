//! The moments of a drift that is known only through its values, one state's at a time.

use super::hermite::Rule;
use super::quadratic::Quadratic;
use super::{Adjoint, Linearised, MAX_EXACT_DEGREE, Moments};
use crate::bures::Derivatives;
use crate::math;
use crate::model::Point;

type Drift<'a> = &'a dyn Fn(usize, &Point) -> f32;
type Degree<'a> = &'a dyn Fn(usize) -> Option<u8>;

/// One state's drift near a mean.
pub(super) struct Row<'a, const D: usize> {
    drift: Drift<'a>,
    state: usize,
    point: Point,
    pub mean: [f32; D],
    /// The steps of finite differences. Each can be added to the mean without rounding.
    pub reach: [f32; D],
}

/// One state's share of a [`Linearised`].
pub(super) struct RowFit<const D: usize> {
    pub mean: f32,
    pub slope: [f32; D],
    pub unexplained: f32,
}

impl<'a, const D: usize> Row<'a, D> {
    fn new(drift: Drift<'a>, law: &Moments<D>, at: &Point) -> Self {
        let mut reach = [0.0; D];
        for i in 0..D {
            // A step of one deviation makes the slope's rounding matter no more than the
            // drift's own. Where the deviation vanishes, any step serves.
            let (deviation, size) = (math::sqrt(law.covariance[i][i]), law.mean[i].abs());
            let step = if deviation > size / 1024.0 { deviation } else { size / 1024.0 };
            reach[i] = if step > 1e-18 { (size + step) - size } else { 1.0 / 64.0 };
        }
        Self { drift, state: 0, point: *at, mean: law.mean, reach }
    }

    pub fn at(&mut self, states: &[f32; D]) -> f32 {
        self.point.states[..D].copy_from_slice(states);
        (self.drift)(self.state, &self.point)
    }

    /// The drift `steps` reaches from the mean along one axis.
    pub fn beside(&mut self, axis: usize, steps: f32) -> f32 {
        let mut states = self.mean;
        states[axis] += steps * self.reach[axis];
        self.at(&states)
    }

    /// The drift as an affine function: exact if it is one.
    pub fn secant(&mut self) -> RowFit<D> {
        let mean = self.beside(0, 0.0);
        let slope = core::array::from_fn(|j| (self.beside(j, 1.0) - mean) / self.reach[j]);
        RowFit { mean, slope, unexplained: 0.0 }
    }
}

pub(super) fn linearise<const D: usize>(
    drift: Drift<'_>,
    degree: Degree<'_>,
    law: &Moments<D>,
    at: &Point,
) -> Linearised<D> {
    let mut result = Linearised::exact([0.0; D], [[0.0; D]; D], [0.0; D]);
    let mut row = Row::new(drift, law, at);
    for i in 0..D {
        row.state = i;
        // Up to degree 2, a few values fix the polynomial, and give what the full grid would.
        let fit = match degree(i) {
            Some(0 | 1) => row.secant(),
            Some(2) => Quadratic::through(&mut row).fit(&law.covariance),
            Some(degree @ 3..=MAX_EXACT_DEGREE) => Rule::exact_for(degree).fit(&mut row, law),
            _ => {
                result.exact = false;
                Rule::ESTIMATE.fit(&mut row, law)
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
    let mut row = Row::new(drift, law, at);
    for i in (0..D).filter(|&i| degree(i) == Some(2)) {
        row.state = i;
        Quadratic::through(&mut row).add_curvature(&mut sum, i, &law.covariance, adjoint);
    }
    sum
}
