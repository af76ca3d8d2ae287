//! Euler-Maruyama paths.

use super::error::{SdeError, require, require_positive};
use super::{Sde, checked_diffusion, checked_inputs, checked_lags, checked_shape};
use crate::linalg::all_finite;
use crate::math::{self, TwoFloat};
use crate::model::{Bank, Lag, MAX_INPUTS, Point, Shape, Signal};
use crate::random::Generator;

/// One path of an [`Sde`], by Euler-Maruyama steps that may differ in length.
///
/// Time starts at 0. The sums are compensated, so an increment far below a state's last digit
/// still counts.
#[derive(Debug, Clone)]
pub struct Simulator<S, const D: usize> {
    sde: S,
    diffusion: [f32; D],
    point: Point,
    /// What rounding has kept out of each state so far.
    owed: [f32; D],
    time: TwoFloat,
    shape: Shape,
    /// The calls of `with_lag` so far.
    lags_set: usize,
}

impl<S: Sde<D>, const D: usize> Simulator<S, D> {
    /// A path that starts at `state`, with the model's [lags](Sde::lags) level with their signals.
    ///
    /// # Errors
    /// If `state` is not finite, a diffusion is negative or not finite, or a lag is out of range.
    pub fn new(sde: S, state: [f32; D]) -> Result<Self, SdeError> {
        let diffusion = checked_diffusion(&sde)?;
        require(all_finite(&state), "state")?;
        let point = Point::from_parts(&state, &[], &[], &[]);
        let shape = checked_shape(&sde)?;
        Ok(Self { sde, diffusion, point, owed: [0.0; D], time: TwoFloat::ZERO, shape, lags_set: 0 })
    }

    /// Sets the inputs at the start. Otherwise they are 0.
    ///
    /// # Errors
    /// If there are too many, or one is not finite.
    pub fn with_inputs(mut self, inputs: &[f32]) -> Result<Self, SdeError> {
        self.point[Bank::Inputs] = checked_inputs(inputs)?;
        Ok(self)
    }

    /// Sets the next lag, counting from the first, in place of the model's own if it has one.
    ///
    /// # Errors
    /// If there are too many, the signal does not exist, or `seconds` is not positive.
    pub fn with_lag(mut self, of: Signal, seconds: f32) -> Result<Self, SdeError> {
        self.shape.lags.set(self.lags_set, Lag::new(of, seconds));
        self.lags_set += 1;
        checked_lags(self.shape)?;
        Ok(self)
    }

    /// Where the path is now.
    pub fn state(&self) -> [f32; D] {
        core::array::from_fn(|i| self.point.states[i])
    }

    /// The seconds that have passed.
    pub fn time(&self) -> f32 {
        self.time.value()
    }

    /// Moves on by `dt` seconds, with the inputs held.
    ///
    /// # Errors
    /// If `dt` is not positive, or the path diverges.
    #[inline]
    pub fn step(&mut self, dt: f32, generator: &mut Generator) -> Result<(), SdeError> {
        let brownian = self.brownian(dt, generator);
        self.step_with(dt, &brownian)
    }

    /// Moves on by `dt` seconds, at the end of which the inputs are `inputs`.
    ///
    /// # Errors
    /// As [`step`](Self::step) and [`with_inputs`](Self::with_inputs).
    pub fn step_towards(
        &mut self,
        inputs: &[f32],
        dt: f32,
        generator: &mut Generator,
    ) -> Result<(), SdeError> {
        let next = checked_inputs(inputs)?;
        let change = core::array::from_fn(|i| next[i] - self.point[Bank::Inputs][i]);
        let brownian = self.brownian(dt, generator);
        self.point[Bank::Rates] = change.map(|change: f32| change / dt);
        let moved = self.advance(dt, &brownian, &change);
        self.point[Bank::Rates] = [0.0; MAX_INPUTS];
        moved?;
        self.point[Bank::Inputs] = next;
        Ok(())
    }

    /// As [`step`](Self::step), along a given Brownian motion: `brownian` holds its increments,
    /// each of variance `dt`.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    #[inline]
    pub fn step_with(&mut self, dt: f32, brownian: &[f32; D]) -> Result<(), SdeError> {
        self.advance(dt, brownian, &[0.0; MAX_INPUTS])
    }

    #[inline(always)]
    fn brownian(&self, dt: f32, generator: &mut Generator) -> [f32; D] {
        let root = math::sqrt(dt);
        let mut increments = [0.0; D];
        for i in 0..D {
            if self.diffusion[i].to_bits() != 0 {
                increments[i] = root * generator.normal();
            }
        }
        increments
    }

    #[inline(always)]
    fn advance(
        &mut self,
        dt: f32,
        brownian: &[f32; D],
        input_change: &[f32; MAX_INPUTS],
    ) -> Result<(), SdeError> {
        require_positive(dt, "dt")?;
        let (mut states, mut owed, mut change) = ([0.0; D], [0.0; D], [0.0; D]);
        let mut total_owed = -0.0;
        for i in 0..D {
            let drift = self.sde.drift(i, &self.point, self.time.value());
            change[i] = dt * drift + self.diffusion[i] * brownian[i];
            let due = change[i] + self.owed[i];
            states[i] = self.point.states[i] + due;
            owed[i] = due - (states[i] - self.point.states[i]);
            total_owed += owed[i];
        }
        // What is owed is tiny, unless a state is not finite.
        if !total_owed.is_finite() {
            return Err(SdeError::Diverged);
        }
        self.point.states[..D].copy_from_slice(&states);
        self.owed = owed;
        self.time += dt;
        if self.shape.lags.len > 0 {
            // A copy, so that `change` stays in registers where there is no lag.
            self.shape.follow(&mut self.point[Bank::LagGaps], dt, &{ change }, input_change);
        }
        Ok(())
    }
}
