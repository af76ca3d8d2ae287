//! Fisher scoring with Levenberg-Marquardt damping, on the loss plus the prior's `|w|²/2`.

use nalgebra::{DMatrix, DVector};

use super::likelihood::{Breakdown, Likelihood, Sums};

/// No coordinate leaves `[-RANGE, RANGE]`.
pub const RANGE: f64 = 4.0;
const MAX_PASSES: usize = 100;
const MAX_TRIES: usize = 12;
/// A descent has converged after three gains in a row below this.
const SMALL_GAIN: f64 = 0.01;
const NEARBY: f64 = 1e-3;

/// Where one descent ended.
#[derive(Debug, Clone)]
pub struct Solution {
    pub w: DVector<f64>,
    /// Of each coordinate, from the inverse of Fisher's matrix.
    pub deviations: DVector<f64>,
    /// That inverse itself.
    pub covariance: DMatrix<f64>,
    /// Without the prior.
    pub loss: f64,
    pub converged: bool,
}

impl Solution {
    pub fn penalised_loss(&self) -> f64 {
        self.loss + self.w.norm_squared() / 2.0
    }

    /// Whether some coordinate of `other` lies over 3 of this one's deviations away.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        (&self.w - &other.w).component_div(&self.deviations).amax() > 3.0
    }
}

/// `prior` is its precision: 1, or near 0 for plain maximum likelihood. `tick` is told of each pass.
pub fn descend(
    likelihood: &Likelihood,
    mut w: DVector<f64>,
    prior: f64,
    tick: &dyn Fn(),
) -> Result<Solution, Breakdown> {
    let (mut sums, mut damping, mut slow) = (likelihood.with_slopes(&w)?, 0.01, 0);
    let identity = DMatrix::identity(w.len(), w.len());
    let penalty = |w: &DVector<f64>| prior * w.norm_squared() / 2.0;
    for _ in 0..MAX_PASSES {
        tick();
        let (least, gradient) = (sums.loss + penalty(&w), &sums.gradient + &w * prior);
        let curvature = &sums.fisher + &identity * prior;
        let improved = (0..MAX_TRIES).find_map(|_| {
            let trial = step(&w, &gradient, &curvature, damping);
            let is_better = |w: &_| likelihood.loss(w).is_ok_and(|loss| loss + penalty(w) < least);
            let found =
                trial.filter(is_better).and_then(|w| Some((likelihood.with_slopes(&w).ok()?, w)));
            damping = if found.is_some() { damping / 8.0 } else { f64::max(8.0 * damping, 1e-6) };
            found
        });
        slow = match improved {
            Some(better) => {
                (sums, w) = better;
                if least - sums.loss - penalty(&w) < SMALL_GAIN { slow + 1 } else { 0 }
            }
            None => 3,
        };
        if slow == 3 {
            break;
        }
    }
    // Where Fisher's matrix is of no use, nothing is known beyond the prior.
    let inverse = |sums: &Sums| {
        let inverse = (&sums.fisher + &identity * prior).cholesky().map(|factor| factor.inverse());
        inverse.filter(|inverse| inverse.iter().all(|x| x.is_finite())).unwrap_or(identity.clone())
    };
    // At a threshold in a drift the loss jumps, and a descent tends to stop on such an edge. A twin
    // on its other side then feigns a huge slope. So the matrix is also taken a little way off.
    let nearby = likelihood.with_slopes(&w.add_scalar(-NEARBY));
    let covariance = inverse(nearby.as_ref().unwrap_or(&sums));
    let deviations = covariance.diagonal().sup(&inverse(&sums).diagonal()).map(f64::sqrt);
    Ok(Solution { w, deviations, covariance, loss: sums.loss, converged: slow == 3 })
}

/// `w − (J + λ diag J)⁻¹ g`, with no coordinate moving by more than 1. One that is pressed against
/// the end of its range is held there, or the others would count on a move that it cannot make.
fn step(
    w: &DVector<f64>,
    gradient: &DVector<f64>,
    curvature: &DMatrix<f64>,
    damping: f64,
) -> Option<DVector<f64>> {
    let is_free = |i: usize| w[i].abs() < RANGE || w[i] * gradient[i] > 0.0;
    let damped = curvature.map_with_location(|i, j, entry| match i == j {
        true => entry * (1.0 + damping),
        false => entry * f64::from(is_free(i) && is_free(j)),
    });
    let step =
        damped.cholesky()?.solve(&gradient.map_with_location(|i, _, g| g * f64::from(is_free(i))));
    let trial = (w - &step / step.amax().max(1.0)).map(|w| w.clamp(-RANGE, RANGE));
    trial.iter().all(|w| w.is_finite()).then_some(trial)
}
