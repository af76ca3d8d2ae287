//! A mean and a covariance carried through an SDE, and through readings.

use super::error::{SdeError, require, require_positive};
use super::{Linearised, Moments, Sde, checked_diffusion, checked_inputs, checked_shape, sandwich};
use crate::gaussian::Gaussian;
use crate::linalg::{Matrix, all_finite, difference, dot, product, times};
use crate::math::TwoFloat;
use crate::model::{Bank, Point, Shape};

/// The moments of an [`Sde`]'s Euler-Maruyama chain, kept Gaussian by linearising the drift at
/// every step. With [`observe`](Self::observe) it is a filter: Kalman's, if the drift is linear.
///
/// Steps may differ in length, and the sums are compensated.
///
/// The model's [lags](Sde::lags) follow the inputs and the means. So the lag of a state has the
/// right mean, but is taken to vary as that state does; for its own spread, make it a state.
///
/// ```
/// use sdecert_core::gaussian::Gaussian;
/// use sdecert_core::sde::{OrnsteinUhlenbeck, Propagator};
///
/// let walk = OrnsteinUhlenbeck::new(0.0, 0.0, 2.0);
/// let mut filter = Propagator::new(walk, &Gaussian::point([0.0])?)?;
/// filter.step(0.25)?;
/// filter.observe(&[1.0], 3.0, 1.0)?;
/// assert_eq!((filter.moments().mean, filter.moments().covariance), ([1.5], [[0.5]]));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Propagator<S, const D: usize> {
    sde: S,
    diffusion: [f32; D],
    shape: Shape,
    point: Point,
    /// Whether an input has been set or a step taken. Until then the lags are level.
    started: bool,
    time: TwoFloat,
    mean: [TwoFloat; D],
    covariance: [[TwoFloat; D]; D],
}

impl<S: Sde<D>, const D: usize> Propagator<S, D> {
    /// Starts from `law` at time 0, with inputs of 0.
    ///
    /// # Errors
    /// If a diffusion is negative, it or the covariance is not finite, or a lag is out of range.
    pub fn new(sde: S, law: &Gaussian<D>) -> Result<Self, SdeError> {
        let covariance = law.covariance();
        require(all_finite(covariance.as_flattened()), "law")?;
        Ok(Self {
            diffusion: checked_diffusion(&sde)?,
            shape: checked_shape(&sde)?,
            sde,
            point: Point::default(),
            started: false,
            time: TwoFloat::ZERO,
            mean: law.mean().map(TwoFloat::new),
            covariance: covariance.map(|row| row.map(TwoFloat::new)),
        })
    }

    /// The mean and covariance now.
    pub fn moments(&self) -> Moments<D> {
        Moments {
            mean: self.mean.map(TwoFloat::value),
            covariance: self.covariance.map(|row| row.map(TwoFloat::value)),
        }
    }

    /// Holds the inputs at these values from now on. Their rates read 0. Their lags start level
    /// with the values that are set first, before any step, and trail later ones.
    ///
    /// # Errors
    /// If there are too many, or one is not finite.
    pub fn set_inputs(&mut self, inputs: &[f32]) -> Result<(), SdeError> {
        let next = checked_inputs(inputs)?;
        if self.started {
            let change = difference(&next, &self.point[Bank::Inputs]);
            self.shape.follow(&mut self.point[Bank::LagGaps], 0.0, &[], &change);
        }
        (self.point[Bank::Inputs], self.started) = (next, true);
        Ok(())
    }

    /// Moves on by `dt` seconds.
    ///
    /// # Errors
    /// If `dt` is not positive, or the moments diverge.
    pub fn step(&mut self, dt: f32) -> Result<(), SdeError> {
        let drift = self.linearised();
        self.advance(dt, &drift.mean, &drift.jacobian)
    }

    /// Moves on by `dt` seconds under the drift `b − A x` in place of the model's, and returns
    /// the KL divergence of that step from the model's step, in nats.
    ///
    /// The divergence is as exact as [`Sde::linearise`], and is not rounded outward.
    ///
    /// # Errors
    /// As [`step`](Self::step), or if a state has no diffusion.
    pub fn step_along(
        &mut self,
        a: &[[f32; D]; D],
        b: &[f32; D],
        dt: f32,
    ) -> Result<f32, SdeError> {
        require(self.diffusion.iter().all(|&sd| sd > 0.0), "diffusion")?;
        let (law, drift) = (self.moments(), self.linearised());
        let velocity = core::array::from_fn(|i| b[i] - dot(&a[i], &law.mean));
        let mut rate = 0.0;
        for i in 0..D {
            let miss = drift.mean[i] - velocity[i];
            let gap = core::array::from_fn(|j| drift.jacobian[i][j] + a[i][j]);
            let square = miss * miss + dot(&gap, &times(&law.covariance, &gap));
            rate += (square + drift.unexplained[i]) / (self.diffusion[i] * self.diffusion[i]);
        }
        if !rate.is_finite() {
            return Err(SdeError::Diverged);
        }
        self.advance(dt, &velocity, &a.map(|row| row.map(|entry| -entry)))?;
        Ok(0.5 * dt * rate)
    }

    /// Takes in one channel of a reading: `value` is `weights · x` plus noise whose standard
    /// deviation is `noise`. Leave out the channels that are missing.
    ///
    /// # Errors
    /// If an argument is not finite, `noise` is not positive, or the moments overflow.
    pub fn observe(&mut self, weights: &[f32; D], value: f32, noise: f32) -> Result<(), SdeError> {
        require(all_finite(weights) && value.is_finite(), "reading")?;
        require_positive(noise * noise.abs(), "noise")?;
        // As a deviation from the mean, so that a large offset costs no digits.
        let mut law = self.moments();
        let innovation = value - dot(weights, &law.mean);
        law.mean = self.mean.map(TwoFloat::rest);
        law.observe_factored(weights, innovation, noise * noise);
        let mut mean = self.mean.map(|entry| TwoFloat::new(entry.value()));
        for i in 0..D {
            mean[i] += law.mean[i];
        }
        self.replace(mean, law.covariance.map(|row| row.map(TwoFloat::new)))
    }

    fn linearised(&self) -> Linearised<D> {
        self.sde.linearise(&self.moments(), &self.point, self.time.value())
    }

    fn advance(&mut self, dt: f32, velocity: &[f32; D], slope: &Matrix<D>) -> Result<(), SdeError> {
        require_positive(dt, "dt")?;
        let before = self.moments().covariance;
        // The term in dt² is what keeps the covariance that of a chain, and so definite.
        let (once, twice) = (product(slope, &before), sandwich(slope, &before));
        let (mut mean, mut covariance) = (self.mean, self.covariance);
        for i in 0..D {
            mean[i] += dt * velocity[i];
            for j in 0..D {
                let noise = if i == j { self.diffusion[i] * self.diffusion[i] } else { 0.0 };
                covariance[i][j] += dt * (once[i][j] + once[j][i] + dt * twice[i][j] + noise);
            }
        }
        self.replace(mean, covariance)?;
        self.shape.follow(
            &mut self.point[Bank::LagGaps],
            dt,
            &velocity.map(|speed| dt * speed),
            &[],
        );
        self.time += dt;
        self.started = true;
        Ok(())
    }

    fn replace(
        &mut self,
        mean: [TwoFloat; D],
        covariance: [[TwoFloat; D]; D],
    ) -> Result<(), SdeError> {
        if !mean.iter().chain(covariance.as_flattened()).all(|sum| sum.value().is_finite()) {
            return Err(SdeError::Diverged);
        }
        (self.mean, self.covariance) = (mean, covariance);
        Ok(())
    }
}
