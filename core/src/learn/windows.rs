//! A learning filter with one open forecast window for each certified sensor.
//!
//! When a window opens, the means of the filter and of its physical twins are copied. The copies
//! advance with the measured inputs and see no reading. At the close the centre's gives the
//! forecast `F`, and the differences give its slopes `φ` by the coordinates `w`.

use super::frozen::Frozen;
use super::twins::{self, NUDGE, each_twin};
use super::{AdaptiveFilter, Coordinate};
use crate::filter::{Filter, Mean, Parameters, Substep, Update};
use crate::forecast::{Clock, SetupError};
use crate::linalg::leading;
use crate::math::nearest;
use crate::model::{Layout, Reading};
use crate::stored::{Stored, Visitor, stored};
use crate::system::{FilterModel, MAX_PHYSICAL, MAX_SENSORS, Parameter, System};

/// The ticks of a window in which the clock stepped back or was interrupted.
const UNKNOWN: u64 = u64::MAX;

/// One number for each physical parameter.
pub type Physical = [f32; MAX_PHYSICAL];

/// Cuts each certified sensor's readings into disjoint windows, and forecasts their ends.
#[derive(Debug, Clone)]
pub struct FilterWindows<Y, const N: usize> {
    adaptive: AdaptiveFilter<Y, N>,
    /// The fewest ticks that complete a window.
    reach: u64,
    open: [Option<Open<N>>; MAX_SENSORS],
    /// For each sensor that has a certificate.
    frozen: [Option<Frozen<N>>; MAX_SENSORS],
    /// Whether even the inputs that are joined keep their values until the next reading.
    inputs_held: bool,
}

#[derive(Debug, Clone)]
struct Open<const N: usize> {
    /// The centre's, and then the twins'.
    means: [Mean<N>; 1 + MAX_PHYSICAL],
    parameters: Parameters,
    nudged: Physical,
    coordinates: Physical,
    start: f32,
    ticks: u64,
    restarted: bool,
}
stored!(Open<N> { means, parameters, nudged, coordinates, start, ticks, restarted });

/// A window that has closed, with its forecast linearised as `F + φ · (w − wₜ)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Closed {
    /// The readings that opened and closed it. If they wrap, the first is on the turn of the last.
    pub start: f32,
    pub end: f32,
    /// The size of the whole turns between `end` and the forecast.
    pub turns: f32,
    /// `end − F`; NaN if the filter restarted meanwhile.
    pub error: f32,
    /// The same for the frozen filter's forecast, if the sensor has a certificate.
    pub certified_error: f32,
    /// `φ`.
    pub slopes: Physical,
    /// `wₜ`, the learner's mean at the opening.
    pub coordinates: Physical,
    /// Its length, unless the clock stepped back or was interrupted.
    pub seconds: Option<f32>,
}

impl<Y: FilterModel<N>, const N: usize> FilterWindows<Y, N> {
    /// Of no use until it has [begun](DynWindows::begin).
    #[inline(always)]
    pub fn idle(model: Y) -> Self {
        Self {
            adaptive: AdaptiveFilter::idle(model),
            reach: 0,
            // Constants are written in place, with no copy on the stack.
            open: const { [const { None }; _] },
            frozen: const { [const { None }; _] },
            inputs_held: false,
        }
    }

    pub(crate) fn filter(&self) -> &Filter<Y, N> {
        &self.adaptive.filter
    }

    #[inline(never)]
    fn advance(&mut self, reading: &Reading) -> Update {
        let Self { adaptive, open, frozen, .. } = self;
        let (ticks, physical) = (adaptive.filter.timeline.until(reading), adaptive.counts.physical);
        let update = adaptive.push_with(reading, |system, step| {
            open.iter_mut().flatten().for_each(|open| open.advance(system, step, physical));
            frozen.iter_mut().flatten().for_each(|frozen| frozen.predict(system, step));
        });
        for frozen in frozen.iter_mut().flatten() {
            frozen.correct(&adaptive.filter, reading, &update);
        }
        for open in open.iter_mut().flatten() {
            open.ticks = ticks.map_or(UNKNOWN, |ticks| open.ticks.saturating_add(ticks.into()));
            open.restarted |= update.restart().is_some();
        }
        update
    }
}

/// [`FilterWindows`] of any number of states. Not part of the API.
#[doc(hidden)]
pub trait DynWindows {
    fn layout(&self) -> &Layout;
    fn fingerprint(&self) -> u32;
    fn clock(&self) -> Clock;
    /// Checks the model against its layout.
    fn begin(&mut self, clock: Clock) -> Result<(), SetupError>;
    /// Forgets all that it has seen.
    fn clear(&mut self);
    fn walk(&mut self, visit: Visitor);

    fn interrupt(&mut self);
    fn hold_inputs(&mut self);
    fn push(&mut self, reading: &Reading) -> Update;
    /// Whether the sensor's reading, just pushed, is to open a window.
    fn is_due(&self, sensor: usize) -> bool;
    /// Opens a window at that reading, and returns the one that it closes.
    fn reopen(&mut self, sensor: usize, reading: f32) -> Option<Closed>;
    /// Starts a sensor's second filter anew, at these values of the physical parameters.
    fn freeze(&mut self, sensor: usize, certified: &[f32]);

    /// A state's mean and deviation.
    fn state(&self, index: usize) -> Option<[f32; 2]>;
    fn parameter(&self, index: usize) -> Option<(Parameter, Coordinate)>;
    fn restarts(&self) -> u32;
}

impl<Y: FilterModel<N>, const N: usize> DynWindows for FilterWindows<Y, N> {
    fn layout(&self) -> &Layout {
        self.filter().system.layout()
    }

    fn fingerprint(&self) -> u32 {
        self.filter().system.fingerprint()
    }

    fn clock(&self) -> Clock {
        self.filter().clock
    }

    fn begin(&mut self, clock: Clock) -> Result<(), SetupError> {
        self.adaptive.begin(clock)?;
        let (system, layout) = (&self.filter().system, self.layout());
        if let Some(setting) = layout.fault().or_else(|| layout.mismatch(system)) {
            return Err(SetupError::Setting(setting));
        }
        self.reach = clock.ticks(layout.horizon as f32 - 0.5, system.period());
        Ok(())
    }

    fn clear(&mut self) {
        self.adaptive.clear();
        self.open.iter_mut().for_each(|open| *open = None);
        self.frozen.iter_mut().for_each(|frozen| *frozen = None);
        self.inputs_held = false;
    }

    fn walk(&mut self, visit: Visitor) {
        self.adaptive.walk(visit);
        self.open.walk(visit);
        self.frozen.walk(visit);
        self.inputs_held.walk(visit);
    }

    fn interrupt(&mut self) {
        self.adaptive.interrupt();
    }

    fn hold_inputs(&mut self) {
        self.inputs_held = true;
    }

    fn push(&mut self, reading: &Reading) -> Update {
        // A reading without values lets the time pass first.
        let held = core::mem::take(&mut self.inputs_held);
        let earlier = held.then(|| self.advance(&Reading::at(reading.ticks())).restart).flatten();
        let mut update = self.advance(reading);
        update.restart = update.restart.or(earlier);
        update
    }

    fn is_due(&self, sensor: usize) -> bool {
        self.open[sensor % MAX_SENSORS].as_ref().is_none_or(|open| open.ticks >= self.reach)
    }

    fn reopen(&mut self, sensor: usize, reading: f32) -> Option<Closed> {
        let (adaptive, open) = (&self.adaptive, &mut self.open[sensor % MAX_SENSORS]);
        let frozen = self.frozen[sensor % MAX_SENSORS].as_mut();
        let certified = frozen.map_or(f32::NAN, |it| it.reopen(&adaptive.filter, sensor, reading));
        let closed = open.as_ref().map(|open| open.close(adaptive, sensor, reading, certified));
        let mut means = [adaptive.filter.estimate.mean; 1 + MAX_PHYSICAL];
        means[1..].copy_from_slice(&adaptive.twins.means);
        *open = Some(Open {
            means,
            parameters: adaptive.filter.parameters,
            nudged: leading(&adaptive.twins.nudged),
            coordinates: leading(&adaptive.posterior.mean()),
            start: reading,
            ticks: 0,
            restarted: false,
        });
        closed
    }

    fn freeze(&mut self, sensor: usize, certified: &[f32]) {
        let (filter, sensor) = (&self.adaptive.filter, sensor % MAX_SENSORS);
        let forecast =
            self.open[sensor].as_ref().map_or(filter.estimate.mean, |open| open.means[0]);
        self.frozen[sensor] = Some(Frozen::new(filter, forecast, certified));
    }

    fn state(&self, index: usize) -> Option<[f32; 2]> {
        Some([*self.filter().mean().get(index)?, *self.filter().deviations().get(index)?])
    }

    fn parameter(&self, index: usize) -> Option<(Parameter, Coordinate)> {
        Some((*self.filter().system.parameters().get(index)?, self.adaptive.coordinate(index)?))
    }

    fn restarts(&self) -> u32 {
        self.filter().restarts()
    }
}

impl<const N: usize> Open<N> {
    #[inline(never)]
    fn advance(&mut self, system: &impl System<N>, step: &Substep, physical: usize) {
        twins::advance::<1, _, N>(
            &mut self.means,
            system,
            (&self.parameters, &self.nudged),
            (step, physical),
        );
    }

    fn close(
        &self,
        adaptive: &AdaptiveFilter<impl System<N>, N>,
        sensor: usize,
        end: f32,
        certified_error: f32,
    ) -> Closed {
        let Filter { system, timeline, clock, .. } = &adaptive.filter;
        let forecast = self.means[0].reads(system, sensor, &timeline.inputs, &self.parameters);
        let mut slopes = Physical::ZERO;
        let (values, physical) = ((&self.parameters, &self.nudged[..]), adaptive.counts.physical);
        each_twin(
            self.means[1..].iter().zip(&mut slopes),
            values,
            0..physical,
            |(twin, slope), _, own| {
                let twin =
                    twin.reads_near(system, (sensor, &forecast.gradient), &timeline.inputs, own);
                // Measured from the forecast, since the reading may be wild.
                *slope = (forecast.error(forecast.value) - twin.error(forecast.value)) / NUDGE;
            },
        );
        let wrap = system.sensor_wrap(sensor);
        let unwrapped = nearest(end, forecast.value, wrap);
        Closed {
            start: nearest(self.start, end, wrap),
            end,
            turns: (unwrapped - end).abs(),
            error: if self.restarted { f32::NAN } else { forecast.error(unwrapped) },
            certified_error: if self.restarted { f32::NAN } else { certified_error },
            slopes,
            coordinates: self.coordinates,
            seconds: (self.ticks != UNKNOWN).then(|| self.ticks as f32 / clock.hertz as f32),
        }
    }
}
