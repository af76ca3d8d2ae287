//! Estimates a [`System`]'s hidden states: an extended Kalman filter on a factored covariance.
//!
//! Readings may come at any times and from any of the sensors. A lone outlier is all but ignored,
//! and a real jump is followed within a few readings.
//!
//! ```
//! use sdecert_core::filter::Filter;
//! use sdecert_core::forecast::Clock;
//! use sdecert_core::math::Scalar;
//! use sdecert_core::model::Reading;
//! use sdecert_core::system::{Arguments, Initial, System};
//!
//! /// A cart whose position is measured, and whose speed is not.
//! struct Cart;
//!
//! impl System<2> for Cart {
//!     fn period(&self) -> f32 {
//!         0.01
//!     }
//!     fn initial(&self) -> [Initial; 2] {
//!         [Initial::new(0.0, 1.0); 2]
//!     }
//!     fn drift<S: Scalar>(&self, at: &Arguments<S, 2>) -> [S; 2] {
//!         let [_position, speed] = at.states();
//!         [speed, S::from(0.0)]
//!     }
//!     fn diffusion(&self, _: &Arguments<f32, 2>) -> [f32; 2] {
//!         [0.0, 0.1]
//!     }
//!     fn reads<S: Scalar>(&self, _sensor: usize, at: &Arguments<S, 2>) -> S {
//!         at.states()[0]
//!     }
//!     fn noise(&self, _sensor: usize, _: &Arguments<f32, 2>) -> f32 {
//!         0.001
//!     }
//! }
//!
//! let mut filter = Filter::new(Cart, Clock::hertz(1000))?;
//! for millisecond in (0..1000).step_by(10) {
//!     filter.push(&Reading::at(millisecond).with_sensor(0, 0.0005 * millisecond as f32));
//! }
//! let [_position, speed] = filter.mean();
//! assert!((speed - 0.5).abs() < 1e-3 && (filter.deviations()[1] - 0.02).abs() < 1e-4);
//! # Ok::<(), sdecert_core::forecast::SetupError>(())
//! ```

mod estimate;
mod factor;
mod mean;
mod plan;
mod timeline;
mod update;

pub(crate) use estimate::{Comparison, Estimate, GATE};
pub(crate) use mean::{Mean, Parameters};
pub(crate) use timeline::Substep;
pub use update::{Innovation, Restart, Update};

use crate::forecast::{Clock, SetupError};
use crate::linalg::{self, Matrix};
use crate::math;
use crate::model::Reading;
use crate::stored::{Stored, Visitor};
use crate::system::{self, Arguments, LIMIT, MAX_PARAMETERS, MAX_SENSORS, System};
use plan::{Planned, each};
use timeline::{Elapsed, Leg, Timeline};

/// The most Runge-Kutta steps between two readings.
const MAX_SUBSTEPS: u8 = 64;
/// The most states for which the usual row has code of its own.
const MAX_IN_REGISTERS: usize = 3;
/// The variance that fixed parameters add: the zero whose addition the compiler drops.
pub(crate) const NO_DOUBT: f32 = -0.0;

/// The estimate of a system's `N` states, given the readings so far and fixed parameters.
///
/// Its covariance is as good as the model: it knows nothing of wrong equations or parameters.
#[derive(Debug, Clone)]
pub struct Filter<Y, const N: usize> {
    pub(crate) system: Y,
    pub(crate) clock: Clock,
    pub(crate) parameters: Parameters,
    pub(crate) estimate: Estimate<N>,
    pub(crate) timeline: Timeline,
    pub(crate) restarts: u32,
}

impl<Y: System<N>, const N: usize> Filter<Y, N> {
    /// A filter at the system's initial states, with each parameter at its guess.
    ///
    /// # Errors
    /// If the system declares something out of range, or `clock` cannot count its period.
    pub fn new(system: Y, clock: Clock) -> Result<Self, SetupError> {
        let mut filter = Self::idle(system);
        filter.begin(clock).map(|()| filter)
    }

    /// Of no use until it has begun.
    #[inline(always)]
    pub(crate) fn idle(system: Y) -> Self {
        let (parameters, estimate) = (Stored::ZERO, Stored::ZERO);
        let (clock, timeline) = (Clock::hertz(1), Timeline::NEW);
        Self { system, clock, parameters, estimate, timeline, restarts: 0 }
    }

    pub(crate) fn begin(&mut self, clock: Clock) -> Result<(), SetupError> {
        if let Some(key) = system::fault(&self.system) {
            return Err(SetupError::Setting(key));
        }
        clock.gap(self.system.period()).ok_or(SetupError::Clock)?;
        self.clock = clock;
        self.clear();
        Ok(())
    }

    /// Forgets all that it has seen.
    pub(crate) fn clear(&mut self) {
        for (value, parameter) in self.parameters.iter_mut().zip(self.system.parameters()) {
            *value = parameter.guess();
        }
        self.estimate = Estimate::initial(&self.system);
        (self.timeline, self.restarts) = (Timeline::NEW, 0);
    }

    pub(crate) fn walk(&mut self, visit: Visitor) {
        self.parameters.walk(visit);
        self.estimate.walk(visit);
        self.timeline.walk(visit);
        self.restarts.walk(visit);
    }

    /// Uses these parameters from now on.
    ///
    /// # Errors
    /// Unless there is one finite value for each of the system's. Nothing changes then.
    pub fn set_parameters(&mut self, values: &[f32]) -> Result<(), SetupError> {
        let fits = values.len() == self.system.parameters().len() && linalg::all_finite(values);
        let slots = self.parameters.get_mut(..values.len()).filter(|_| fits);
        slots.ok_or(SetupError::Setting("parameters"))?.copy_from_slice(values);
        Ok(())
    }

    /// Moves on to the time of `reading`, and takes in the sensors that it has.
    ///
    /// An input that it lacks keeps its last value. Until every input has had one, readings are
    /// passed over.
    pub fn push(&mut self, reading: &Reading) -> Update {
        if const { !Y::IS_WRITTEN_OUT || N > MAX_IN_REGISTERS } {
            return self.push_any(reading);
        }
        // The usual row has one step. With no loop in its way, the estimate stays in registers.
        let Self { system, parameters, estimate, timeline, clock, .. } = self;
        let Some((next, ticks)) = timeline.after(reading, system.inputs().len()) else {
            return rarely(|| self.push_any(reading));
        };
        let (from, seconds) = (&timeline.inputs, clock.seconds(ticks));
        let at = Arguments { states: estimate.mean.value(), inputs: from, parameters };
        if substeps::<Y, N>(&system.drift_with_jacobian(&at).1, seconds) != Ok(1) {
            return rarely(|| self.push_any(reading));
        }
        let step = Leg { from, to: &next.inputs, between: system.inputs(), seconds }.substep(0, 1);
        *timeline = next;
        estimate.predict(system, parameters, &step);
        let mut update = Update::new(false, None);
        update.substeps = 1;
        if !estimate.is_in_range::<Y>() {
            return rarely(|| {
                let mut update = Update::new(false, Some(Restart::Diverged));
                update.substeps = 1;
                self.restart(Restart::Diverged);
                self.correct(reading, update)
            });
        }
        self.correct(reading, update)
    }

    #[inline(always)]
    fn push_any(&mut self, reading: &Reading) -> Update {
        let update = self.predict(reading, |_, _| {});
        self.correct(reading, update)
    }

    /// Takes in the sensors of `reading`.
    #[inline(always)]
    fn correct(&mut self, reading: &Reading, mut update: Update) -> Update {
        each!(Y, sensor in MAX_SENSORS {
            let is_taken = sensor < self.system.sensors() && !update.is_waiting();
            if let Some(value) = reading.sensor(sensor).filter(|_| is_taken) {
                let comparison = self.compare(sensor, self.unwrapped(sensor, value));
                self.estimate.correct::<Y>(sensor, &comparison, NO_DOUBT);
                self.conclude(sensor, &comparison, NO_DOUBT, &mut update);
            }
        });
        self.estimate.mean.unwind(&self.system);
        update
    }

    /// Declares that an unknown time passes before the next reading, as over a reset or after
    /// 2³¹ ticks. That reading is a [`Restart::Gap`].
    pub fn interrupt(&mut self) {
        self.timeline.interrupted = true;
    }

    /// The estimate of each state. It is always finite.
    pub fn mean(&self) -> [f32; N] {
        self.estimate.mean.value()
    }

    /// The standard deviation of each state.
    pub fn deviations(&self) -> [f32; N] {
        self.factor().map(|row| math::sqrt(linalg::dot(&row, &row)))
    }

    /// The lower triangular `L`, by rows, whose `L Lᵀ` is the covariance of the states.
    pub fn factor(&self) -> [[f32; N]; N] {
        self.estimate.factor.root()
    }

    /// What a sensor would read at the mean, unless its equation is undefined there.
    pub fn expected(&self, sensor: usize) -> Option<f32> {
        let (inputs, parameters) = (&self.timeline.inputs, &self.parameters);
        let at = Arguments { states: self.mean(), inputs, parameters };
        let value = (sensor < self.system.sensors()).then(|| self.system.reads(sensor, &at));
        value.filter(|value| value.is_finite())
    }

    /// The parameters in use.
    pub fn parameters(&self) -> &[f32] {
        &self.parameters[..self.system.parameters().len().min(MAX_PARAMETERS)]
    }

    /// How many times the states have been restarted.
    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    /// The system that it was made with.
    pub fn system(&self) -> &Y {
        &self.system
    }

    /// Moves on to the time of `reading`. `follow` is shown each substep that is taken.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub(crate) fn predict(
        &mut self,
        reading: &Reading,
        mut follow: impl FnMut(&Y, &Substep),
    ) -> Update {
        let Self { system, parameters, estimate, timeline, .. } = self;
        let from = timeline.inputs;
        let elapsed = timeline.arrive(reading, system.inputs().len());
        let mut update = Update::new(elapsed == Elapsed::Waiting, None);
        let restart = match elapsed {
            Elapsed::Waiting | Elapsed::First | Elapsed::Ticks(0) => None,
            Elapsed::Unknown => Some(Restart::Gap),
            Elapsed::Negative => Some(Restart::ClockReset),
            Elapsed::Ticks(ticks) => {
                let (to, seconds) = (&timeline.inputs, self.clock.seconds(ticks));
                let leg = Leg { from: &from, to, between: system.inputs(), seconds };
                let at = Arguments { states: estimate.mean.value(), inputs: &from, parameters };
                match substeps::<Y, N>(&system.drift_with_jacobian(&at).1, seconds) {
                    Ok(count) => {
                        update.substeps = count;
                        for index in 0..count {
                            let step = leg.substep(index, count);
                            estimate.predict(system, parameters, &step);
                            follow(system, &step);
                        }
                        (!estimate.is_in_range::<Y>()).then_some(Restart::Diverged)
                    }
                    Err(Restart::Stiff) if seconds > 1.5 * system.period() => Some(Restart::Gap),
                    Err(restart) => Some(restart),
                }
            }
        };
        update.restart = restart.inspect(|&cause| self.restart(cause));
        update
    }

    #[inline]
    pub(crate) fn unwrapped(&self, sensor: usize, value: f32) -> f32 {
        let Self { system, estimate, timeline, parameters, .. } = self;
        estimate.mean.unwrapped(system, (sensor, value), &timeline.inputs, parameters)
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    pub(crate) fn compare(&self, sensor: usize, value: f32) -> Comparison<N> {
        self.estimate.compare(
            &self.system,
            (sensor, value),
            &self.timeline.inputs,
            &self.parameters,
        )
    }

    /// Reports a reading that was taken in, or restarts if it has left no usable estimate.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub(crate) fn conclude(
        &mut self,
        sensor: usize,
        &Comparison { innovation, variance, .. }: &Comparison<N>,
        doubt: f32,
        update: &mut Update,
    ) -> bool {
        // A reading only shrinks the covariance. Zero times what is not finite is NaN.
        let (variance, square) = (variance + doubt, self.estimate.mean.square());
        let usable = square + 0.0 * innovation + 0.0 * variance < LIMIT * LIMIT;
        if usable {
            // The size spares the root its test for a sign.
            update.add(sensor, innovation, math::sqrt(variance.abs()));
        } else {
            self.restart(Restart::Diverged);
            update.restart = Some(Restart::Diverged);
        }
        usable
    }

    #[cold]
    pub(crate) fn restart(&mut self, cause: Restart) {
        let mean = self.estimate.mean;
        self.estimate = Estimate::initial(&self.system);
        if cause == Restart::Gap {
            self.estimate.mean = mean;
        }
        self.restarts = self.restarts.saturating_add(1);
    }
}

#[cold]
#[inline(never)]
fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Each state's `Σⱼ √|AᵢⱼAⱼᵢ|`, which does not depend on the states' units, and the sum of those.
#[cfg_attr(optimised_for_speed, inline(always))]
fn rates<Y: System<N>, const N: usize>(a: &Matrix<N>) -> ([f32; N], f32) {
    let (live, mut rates, mut sum) = (&Y::PLAN.jacobian, [-0.0; N], -0.0);
    each!(Y, i in N {
        if Y::has(live[i], i) {
            rates[i] += a[i][i].abs();
        }
        each!(Y, j in N {
            if j > i && (Y::has(live[i], j) || Y::has(live[j], i)) {
                let rate = math::sqrt((a[i][j] * a[j][i]).abs());
                (rates[i], rates[j]) = (rates[i] + rate, rates[j] + rate);
            }
        });
        sum += rates[i];
    });
    (rates, sum)
}

/// `⌈2ρ · seconds⌉`, where `ρ` is the largest of the [`rates`].
#[cfg_attr(optimised_for_speed, inline(always))]
fn substeps<Y: System<N>, const N: usize>(a: &Matrix<N>, seconds: f32) -> Result<u8, Restart> {
    let (rates, sum) = rates::<Y, N>(a);
    if sum * seconds <= 0.5 {
        return Ok(1);
    } else if sum.is_nan() {
        return Err(Restart::Diverged);
    }
    // Sizes are in the order of their bits.
    let fastest = rates.iter().fold(0, |fastest, rate| rate.abs().to_bits().max(fastest));
    let work = 2.0 * f32::from_bits(fastest) * seconds;
    // Up to four times the usual step, Runge-Kutta is still stable.
    if work > 4.0 * f32::from(MAX_SUBSTEPS) {
        return Err(Restart::Stiff);
    }
    let whole = work as u8;
    Ok(whole.saturating_add(u8::from(f32::from(whole) < work)).clamp(1, MAX_SUBSTEPS))
}
