//! The monitor of a model with hidden states. Each sensor has windows of its own.
//!
//! A window with the forecast `F + φ · (w − wₜ)` is the row `reading − F + φ · wₜ ≈ φ · w` of a
//! regression, so the sample, the fit, the bounds and the tracker are those of one. That is sound
//! because the filter and its learner never see the sample or the certified posterior: the rows are
//! a function of the stream alone.

use core::ops::DerefMut;

use super::counted::{Count, Counted};
use super::forecaster::Stretch;
use super::{DynLearner, Events, Forecaster, Learners, Monitor, MonitorError, Trend};
use crate::filter::{Filter, GATE, Innovation, Update};
use crate::forecast::{Certificate, Clock, Made, Outcome, Rounding, Scope, SetupError, Span};
use crate::learn::{Closed, Coordinate, DynWindows, FilterWindows, Physical, RANGE};
use crate::model::{Layout, Reading};
use crate::stored::{Stored, Visitor, stored};
use crate::system::{FilterModel, MAX_PHYSICAL, MAX_SENSORS};

/// The relative error of rounding to f32.
const U: f32 = f32::EPSILON / 2.0;

/// The [`Monitor`] of a [`FilterModel`] of `N` states. Where a monitor's calls and events speak of
/// a state, this one's mean a sensor.
pub type FilterMonitor<Y, const N: usize, L, S> = Monitor<Y, L, S, Filtering<FilterWindows<Y, N>>>;

/// The [`Forecaster`] of a [`FilterModel`], which [`Monitor::filtering`] makes.
#[derive(Debug, Clone)]
pub struct Filtering<W> {
    windows: W,
    update: Update,
    stretches: [Stretch; MAX_SENSORS],
    sensors: [Sensor; MAX_SENSORS],
    /// The learner's mean at the last seal.
    anchor: Physical,
    /// One bit for each parameter that the learner had identified then, and at the certificate's.
    identified: [u32; 2],
    /// Whether there are new certificates, at which the second filters are still to be frozen.
    to_freeze: bool,
}

/// What is kept for one channel.
#[derive(Debug, Clone, Copy)]
struct Sensor {
    last: f32,
    /// Whether its open window began within the stretch. The anytime bound is free in its end, but
    /// its start must be fixed before anything is seen of the first window.
    within: bool,
    count: Count,
    certified: Count,
    first_certified: u64,
}
stored!(Sensor { last, within, count, certified, first_certified });

/// Holds [`FilterWindows`] of a size that may be chosen at run time. Not part of the API.
#[doc(hidden)]
pub trait HoldsWindows {
    type Windows: DynWindows + ?Sized;

    fn get(&self) -> &Self::Windows;
    fn get_mut(&mut self) -> &mut Self::Windows;
    /// Is shown each window as it closes, and whether the next certificate will cover it.
    fn note(&mut self, _sensor: usize, _: &Closed, _: &Outcome, _sampled: bool) {}
}

impl<Y: FilterModel<N>, const N: usize> HoldsWindows for FilterWindows<Y, N> {
    type Windows = Self;

    fn get(&self) -> &Self {
        self
    }

    fn get_mut(&mut self) -> &mut Self {
        self
    }
}

impl<Y: FilterModel<N>, const N: usize, L: Learners, S: DerefMut<Target = [f32]>>
    FilterMonitor<Y, N, L, S>
{
    /// As [`Monitor::new`], for a model with hidden states. It learns the parameters in one pass,
    /// and goes on learning while it certifies and watches.
    ///
    /// The first certificate covers the forecasts from here on. To leave out those made while the
    /// guesses are still wrong, [pause the sampling](Self::pause_sampling) before the first reading.
    ///
    /// ```
    /// use sdecert_core::forecast::Clock;
    /// use sdecert_core::math::Scalar;
    /// use sdecert_core::model::{Layout, Reading, State};
    /// use sdecert_core::monitor::{Learner, Monitor, slot_floats};
    /// use sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};
    ///
    /// /// A heater whose own temperature is hidden behind a slow probe.
    /// struct Heater;
    /// const PRIORS: [Parameter; 2] = [Parameter::positive(0.1, 3.0), Parameter::positive(0.02, 3.0)];
    /// const HEATER: Layout =
    ///     Layout::new(1.0, 5).with_sensor(State::new(2).within(0.05)).with_inputs(1).with_slots(256, 0);
    ///
    /// impl System<2> for Heater {
    ///     fn period(&self) -> f32 { 1.0 }
    ///     fn initial(&self) -> [Initial; 2] { [Initial::new(0.0, 0.1); 2] }
    ///     fn inputs(&self) -> &[Between] { &[Between::Previous] }
    ///     fn parameters(&self) -> &[Parameter] { &PRIORS }
    ///     fn drift<S: Scalar>(&self, at: &Arguments<S, 2>) -> [S; 2] {
    ///         let ([heater, probe], [power], [gain, loss]) = (at.states(), at.inputs(), at.parameters());
    ///         [gain * power - loss * heater, (heater - probe) * 0.1]
    ///     }
    ///     fn diffusion(&self, _: &Arguments<f32, 2>) -> [f32; 2] { [0.01, 0.0] }
    ///     fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, 2>) -> S { at.states()[1] }
    ///     fn noise(&self, _: usize, _: &Arguments<f32, 2>) -> f32 { 0.01 }
    /// }
    ///
    /// impl FilterModel<2> for Heater {
    ///     fn layout(&self) -> &Layout { &HEATER }
    ///     fn fingerprint(&self) -> u32 { 1 }
    /// }
    ///
    /// let (mut slots, seed) = ([0.0; slot_floats(&HEATER)], 7);
    /// let mut monitor = Monitor::filtering(Heater, Learner::<2>::new(), &mut slots[..], Clock::hertz(1), seed)?;
    /// monitor.pause_sampling();
    ///
    /// let (mut heater, mut probe) = (0.0, 0.0);
    /// for second in 0..6000 {
    ///     if second == 2000 {
    ///         monitor.resume_sampling();
    ///     }
    ///     let power = (second / 100 % 2) as f32;
    ///     monitor.push(&Reading::at(second).with_sensor(0, probe).with_input(0, power));
    ///     for _ in 0..100 {
    ///         heater += 0.01 * (0.2 * power - 0.01 * heater);
    ///         probe += 0.01 * 0.1 * (heater - probe);
    ///     }
    /// }
    /// monitor.seal()?;
    /// monitor.finish();
    ///
    /// let certificate = monitor.certificate(0).expect("the fit stayed in range");
    /// assert!(certificate.hit_rate_at_least() > 0.99 && (certificate.parameters()[0] - 0.2).abs() < 0.002);
    /// assert!((monitor.filter().mean()[0] - heater).abs() < 0.5);
    /// # Ok::<(), sdecert_core::monitor::MonitorError>(())
    /// ```
    #[inline(always)]
    pub fn filtering(
        model: Y,
        learners: L,
        slots: S,
        clock: Clock,
        seed: u64,
    ) -> Result<Self, MonitorError> {
        let mut monitor = Self::idle_filtering(FilterWindows::idle(model), learners, slots);
        monitor.begin(clock, seed)?;
        Ok(monitor)
    }

    /// The states and the parameters as they stand.
    pub fn filter(&self) -> &Filter<Y, N> {
        self.forecaster.windows.filter()
    }
}

impl<M, W: HoldsWindows, L: Learners, S: DerefMut<Target = [f32]>> Monitor<M, L, S, Filtering<W>> {
    /// Does nothing until it has [begun](Self::begin).
    #[doc(hidden)]
    #[inline(always)]
    pub fn idle_filtering(windows: W, learners: L, slots: S) -> Self {
        let filtering = Filtering {
            windows,
            update: const { Update::new(true, None) },
            stretches: Stored::ZERO,
            sensors: Stored::ZERO,
            anchor: Stored::ZERO,
            identified: Stored::ZERO,
            to_freeze: false,
        };
        Self::of(filtering, learners, slots)
    }

    #[doc(hidden)]
    pub fn windows(&self) -> &W {
        &self.forecaster.windows
    }

    #[doc(hidden)]
    pub fn windows_mut(&mut self) -> &mut W {
        &mut self.forecaster.windows
    }

    /// What the last reading did to the filter.
    pub fn update(&self) -> &Update {
        &self.forecaster.update
    }

    /// What the learner knows of a parameter or a noise level.
    pub fn coordinate(&self, parameter: usize) -> Option<Coordinate> {
        Some(self.forecaster.windows.get().parameter(parameter)?.1)
    }

    /// The count behind a sensor's latest certificate, and the anytime bound on it.
    pub fn counted(&self, sensor: usize) -> Option<Counted> {
        let (delta, (index, channel)) = (self.certificate(sensor)?.delta(), self.channel(sensor)?);
        self.forecaster.sensor(index).certified.counted(delta, channel.tolerance)
    }
}

impl<W: HoldsWindows> Filtering<W> {
    fn sensor(&self, channel: usize) -> &Sensor {
        &self.sensors[channel % MAX_SENSORS]
    }

    /// The value at a coordinate, which is kept within the learner's range.
    fn value(&self, parameter: usize, w: f32) -> Option<f32> {
        let value = self.windows.get().parameter(parameter)?.0.at(w.clamp(-RANGE, RANGE));
        value.is_finite().then_some(value)
    }

    fn is_identified(&self, parameter: usize) -> bool {
        self.windows.get().parameter(parameter).is_some_and(|(_, w)| w.is_identified())
    }

    #[cold]
    fn freeze<M, L: Learners, S: DerefMut<Target = [f32]>>(monitor: &mut Monitor<M, L, S, Self>) {
        for sensor in 0..MAX_SENSORS {
            if let Some(certificate) = monitor.certificate(sensor) {
                monitor.forecaster.windows.get_mut().freeze(sensor, certificate.parameters());
            }
        }
    }

    /// Takes one certified sensor's reading, which the filter has seen.
    fn sense<M, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<M, L, S, Self>,
        (index, value): (usize, f32),
        events: &mut Events,
    ) -> Option<()> {
        let (channel, sampling) = (*monitor.channels.get(index)?, monitor.is_sampling());
        let Self { windows, update, stretches, sensors, .. } = &mut monitor.forecaster;
        let (sensor, stretch) = (sensors.get_mut(index)?, stretches.get_mut(index)?);
        let sampling = sampling && stretch.has_room();

        let innovation = update.innovation(channel.state());
        let movement = value - core::mem::replace(&mut sensor.last, value);
        let learner = monitor.learners.learner_mut(index)?;
        let excess = innovation.map_or(f32::NAN, excess);
        events.add_alarms(channel.state(), learner.innovation(excess, movement, sampling));

        windows.get().is_due(channel.state()).then_some(())?;
        let sampled = core::mem::replace(&mut sensor.within, sampling) && sampling;
        let closed = windows.get_mut().reopen(channel.state(), value)?;
        let deviation = innovation.map_or(0.0, |innovation| innovation.deviation);
        let (outcome, rounding) = linearised(&closed, deviation, channel.tolerance);
        if sampled {
            let errors = [closed.error, outcome.movement];
            sensor.count.add(errors, rounding, closed.seconds, channel.tolerance);
        }
        windows.note(channel.state(), &closed, &outcome, sampled);
        let place = stretch.add(sampled);
        // A slot that no other sensor has reached is saved whole, so it must hold nothing stale.
        if let Some(place) = place
            && stretches.iter().filter(|other| other.sampled >= place).count() == 1
        {
            let [from, to] = [place - 1, place].map(|n| monitor.reservoir.filled(n)[0].end);
            monitor.slots.get_mut(from..to).unwrap_or_default().fill(0.0);
        }
        let draw = monitor.draw(place);
        monitor.take((index, channel.state()), &outcome, &draw, events);
        Some(())
    }
}

/// How far a reading lay outside the filter's gate. The gate widens after a gap or a restart, so
/// neither passes for a jump.
fn excess(Innovation { value, deviation }: Innovation) -> f32 {
    (value.abs() - GATE * deviation).max(0.0)
}

/// A window as a row, and the most that rounding the reading and the row can move its error. If
/// that is over a quarter of the tolerance there is none, and every forecast misses the row.
fn linearised(closed: &Closed, deviation: f32, tolerance: f32) -> (Outcome, Option<f32>) {
    let (mut change, mut terms) = (closed.error, closed.error.abs());
    for (slope, w) in closed.slopes.iter().zip(closed.coordinates) {
        change += slope * w;
        terms += (slope * w).abs();
    }
    // Undoing a wrap rounds the turns (twice) and their sum with the reading.
    let undone = if closed.turns > 0.0 { closed.end.abs() + 3.0 * closed.turns } else { 0.0 };
    let rounding = (U * (closed.end.abs() + undone + (MAX_PHYSICAL + 4) as f32 * terms)).next_up();
    let rounding = Some(rounding).filter(|&rounding| 4.0 * rounding <= tolerance);
    let known = |value: f32| rounding.map_or(f32::NAN, |_| value);
    let outcome = Outcome {
        features: closed.slopes,
        change: known(change),
        reading: closed.end,
        movement: closed.end - closed.start,
        made: Some(Made {
            error: known(closed.error),
            certified_error: known(closed.certified_error),
            deviation,
        }),
    };
    (outcome, rounding)
}

impl<W: HoldsWindows> Forecaster for Filtering<W> {
    const IS_REGRESSION: bool = false;

    const MAY_BE_SLOW: bool = true;

    fn layout(&self) -> &Layout {
        self.windows.get().layout()
    }

    fn fingerprint(&self) -> u32 {
        self.windows.get().fingerprint()
    }

    fn clock(&self) -> Clock {
        self.windows.get().clock()
    }

    fn begin(&mut self, clock: Clock) -> Result<(), SetupError> {
        self.windows.get_mut().begin(clock)
    }

    fn clear(&mut self) {
        self.windows.get_mut().clear();
        self.stretches.fill(Stored::ZERO);
        self.sensors.fill(Stored::ZERO);
        self.to_freeze = false;
        (self.update, self.anchor, self.identified) = (Update::new(true, None), [0.0; _], [0; _]);
    }

    fn walk(&mut self, visit: Visitor) {
        self.windows.get_mut().walk(visit);
        self.sensors.walk(visit);
        self.anchor.walk(visit);
        self.identified.walk(visit);
        self.to_freeze.walk(visit);
    }

    fn interrupt(&mut self) {
        self.windows.get_mut().interrupt();
    }

    fn hold_inputs(&mut self) {
        self.windows.get_mut().hold_inputs();
    }

    fn advance<M, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<M, L, S, Self>,
        reading: &Reading,
        events: &mut Events,
    ) -> u16 {
        if core::mem::take(&mut monitor.forecaster.to_freeze) {
            Self::freeze(monitor);
        }
        monitor.forecaster.update = monitor.forecaster.windows.get_mut().push(reading);
        if monitor.forecaster.update.is_waiting() {
            return u16::MAX;
        }
        for index in 0..monitor.channels.len() {
            if let Some(value) = reading.sensor(monitor.channels[index].state()) {
                Self::sense(monitor, (index, value), events);
            }
        }
        !reading.present
    }

    fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    fn stretches_mut(&mut self) -> &mut [Stretch] {
        &mut self.stretches
    }

    fn stretch(&self, channel: usize) -> &Stretch {
        &self.stretches[channel % MAX_SENSORS]
    }

    fn is_committed(&self) -> bool {
        self.sensors.iter().any(|sensor| sensor.within || sensor.count.windows() > 0)
    }

    fn seal(&mut self) {
        self.identified[0] = 0;
        for index in 0..MAX_PHYSICAL {
            self.anchor[index] = self.windows.get().parameter(index).map_or(0.0, |(_, w)| w.mean);
            self.identified[0] |= u32::from(self.is_identified(index)) << index;
        }
    }

    fn anchor(&self) -> Option<&[f32]> {
        Some(&self.anchor)
    }

    fn end_stretch(&mut self, certified: bool) {
        for (sensor, stretch) in self.sensors.iter_mut().zip(&mut self.stretches) {
            if certified {
                (sensor.certified, sensor.first_certified) = (sensor.count, stretch.unsampled);
                (self.identified[1], self.to_freeze) = (self.identified[0], true);
            }
            (sensor.count, sensor.within, stretch.sampled) = (Count::EMPTY, false, 0);
        }
    }

    fn scope(&self, channel: usize, first: &Scope) -> Scope {
        let sensor = self.sensor(channel);
        Scope {
            first_window: sensor.first_certified,
            windows: sensor.certified.windows(),
            ..*first
        }
    }

    fn certificate(&self, channel: usize, fitted: Certificate) -> Option<Certificate> {
        fitted
            .of_filter(self.sensor(channel).certified.hit_rate()?, |index, w| self.value(index, w))
    }

    fn trend(&self, parameter: usize, fitted: Trend) -> Option<Trend> {
        Some(Trend {
            certified: self.value(parameter, fitted.certified)?,
            certified_is_identified: self.identified[1] >> (parameter % MAX_PHYSICAL) & 1 == 1,
            tracked: self.value(parameter, fitted.tracked)?,
            tracked_is_identified: self.is_identified(parameter),
        })
    }

    fn span(&self) -> Option<Span> {
        Span::around(self.sensors.iter().map(|sensor| sensor.certified.span))
    }

    fn rounding(&self, channel: usize, _: usize, _: &[f32]) -> Option<Rounding> {
        Some(Rounding { size: self.sensor(channel).certified.rounding, coarse_windows: 0 })
    }
}
