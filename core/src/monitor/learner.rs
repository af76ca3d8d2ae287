//! Everything about one certified state whose size depends on its number of parameters.

use super::candidacy::{Candidacy, Candidate, NoCandidate};
use super::limits::AlarmLimits;
use super::live::{Drift, Forecast, Tally, Trend};
use super::watch::Watch;
use crate::alarm::{Alarm, Alarms, Alpha, FlatRun, Outlook};
use crate::forecast::{Certificate, Evidence, Outcome, Row, Scope, Sealed, Step, Task};
use crate::model::Layout;
use crate::random::Generator;
use crate::stored::{Stored, Visitor};
use crate::system::MAX_PHYSICAL;

/// The memory of one certified state with `D` parameters (1 if it has none). It is driven by a
/// [`Monitor`](super::Monitor). A filter model's sensor has all the parameters but the noise
/// levels, and takes `D = 12` for more than 8.
#[derive(Debug, Clone)]
#[repr(C)] // A float is loaded in one instruction only within 1 KiB, so what each reading needs comes first.
pub struct Learner<const D: usize, C = Candidate<D>> {
    flat: FlatRun,
    outlook: Outlook,
    watch: Option<Watch<D>>,
    next: C,
}

/// In place of a [`Learner`], it makes a monitor that only watches, by a state that was certified
/// elsewhere. Such a monitor needs no slots, ignores its seed and links no fit. It serves either
/// kind of model, and gives the events, the band and the promise that a full one would, to the bit.
///
/// It refuses a state that has no certificate, and [saves](super::Monitor::omit_sample) no sample.
///
/// ```
/// use sdecert_core::forecast::Clock;
/// use sdecert_core::model::{Model, Reading};
/// use sdecert_core::monitor::{Monitor, MonitorError, Watcher};
///
/// fn watch(model: impl Model, saved: &[u8], first: &Reading) -> Result<bool, MonitorError> {
///     let mut monitor = Monitor::new(model, Watcher::<4>::new(), &mut [][..], Clock::hertz(1), 0)?;
///     monitor.restore(saved)?;
///     monitor.interrupt();
///     monitor.push(first);
///     Ok(monitor.vouches(0))
/// }
/// ```
pub type Watcher<const D: usize> = Learner<D, NoCandidate<D>>;

impl<const D: usize, C: Candidacy<D>> Learner<D, C> {
    /// A learner that has seen nothing.
    pub const fn new() -> Self {
        Self { next: C::ZERO, flat: FlatRun::ZERO, watch: None, outlook: Outlook::ZERO }
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn take_step(&mut self, row: Option<&Row<D>>, flat: u32, sampling: bool) -> Alarms {
        if sampling && let Some(next) = self.next.get_mut() {
            next.steps.add(row, flat);
        }
        let Some(watch) = &mut self.watch else { return Alarms::default() };
        watch.step(row.unwrap_or(&Row::NON_FINITE), flat)
    }
}

impl<const D: usize, C: Candidacy<D>> Default for Learner<D, C> {
    #[inline(always)]
    fn default() -> Self {
        // Not `new`, whose constants would stand in flash.
        Self { next: C::zero(), flat: FlatRun::ZERO, watch: None, outlook: Outlook::zero() }
    }
}

/// What becomes of a window that is sampled.
pub struct Sampled<'a> {
    /// In its stretch, from 1.
    pub place: u64,
    pub tolerance: f32,
    /// Where its row goes, if it was drawn.
    pub slot: Option<&'a mut [f32]>,
}

/// A [`Learner`] of any size. Not part of the API.
#[doc(hidden)]
pub trait DynLearner {
    fn dimension(&self) -> usize;
    /// Forgets all that it has seen.
    fn clear(&mut self);
    /// All but its outlook, which saved state of version 1 lacks.
    fn walk(&mut self, visit: Visitor);

    fn step(&mut self, step: &Step, sampling: bool) -> Alarms;
    /// A filter's step: how far the reading was from what it expected, and from the last one.
    fn innovation(&mut self, excess: f32, movement: f32, sampling: bool) -> Alarms;
    /// Judges a window, and adds it to the sample if it is `sampled`. Returns `None` while there
    /// is no certificate to watch by.
    fn window(
        &mut self,
        window: &Outcome,
        layout: &Layout,
        sampled: Option<Sampled>,
    ) -> Option<Alarms>;

    fn work(
        &mut self,
        task: Task,
        sealed: &Sealed,
        generator: &mut Generator,
        regression: bool,
        audits: bool,
    );
    fn has_fitted(&self, scope: &Scope) -> bool;
    /// Ends a fit, watches by it if `adopt`, and starts an empty sample.
    fn conclude(&mut self, adopt: bool, layout: &Layout);

    fn outlook(&self) -> &Outlook;
    fn outlook_mut(&mut self) -> &mut Outlook;
    fn active_alarms(&self) -> Alarms;
    fn acknowledge(&mut self, alarm: Alarm);
    /// Starts the score of `degraded` again, with the settings of this layout.
    fn restart_score(&mut self, layout: &Layout);

    fn certificate(&self, scope: &Scope, parameters: usize) -> Option<Certificate>;
    fn forecast(&self) -> Option<Forecast>;
    fn half_width(&self, layout: &Layout) -> Option<f32>;
    fn alarm_limits(&self) -> Option<AlarmLimits>;
    fn tally(&self) -> Option<Tally>;
    fn drift(&self) -> Option<Drift>;
    fn trend(&self, parameter: usize) -> Option<Trend>;
}

impl<const D: usize, C: Candidacy<D>> DynLearner for Learner<D, C> {
    fn dimension(&self) -> usize {
        D
    }

    fn clear(&mut self) {
        self.next.clear();
        self.flat = Stored::ZERO;
        self.watch = None;
        self.outlook = Outlook::zero();
    }

    fn walk(&mut self, visit: Visitor) {
        let Self { next, flat, watch, outlook: _ } = self;
        next.walk(visit);
        flat.walk(visit);
        watch.walk(visit);
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn step(&mut self, step: &Step, sampling: bool) -> Alarms {
        let flat = self.flat.step(step.movement);
        match Row::of_step(step) {
            Some(row) => self.take_step(Some(&row), flat, sampling),
            None => {
                core::hint::cold_path();
                self.take_step(None, flat, sampling)
            }
        }
    }

    fn innovation(&mut self, excess: f32, movement: f32, sampling: bool) -> Alarms {
        let (row, flat) = (Row { features: [0.0; D], change: excess }, self.flat.step(movement));
        if sampling && let Some(next) = self.next.get_mut() {
            next.steps.add_innovation(excess, flat);
        }
        self.watch.as_mut().map_or(Alarms::default(), |watch| watch.step(&row, flat))
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn window(
        &mut self,
        window: &Outcome,
        layout: &Layout,
        sampled: Option<Sampled>,
    ) -> Option<Alarms> {
        let row = Row::new(window);
        if let (Some(Sampled { place, tolerance, slot }), Some(next)) =
            (sampled, self.next.get_mut())
        {
            slot.into_iter().for_each(|slot| row.write(slot));
            next.stage.collect(&row.tamed(window, tolerance), place);
        }
        let mut alarms = None;
        if let Some(watch) = &mut self.watch {
            alarms = Some(watch.window(window, &row, &mut self.outlook, layout));
        }
        self.outlook.resume();
        alarms
    }

    fn work(
        &mut self,
        task: Task,
        sealed: &Sealed,
        generator: &mut Generator,
        regression: bool,
        audits: bool,
    ) {
        if let Some(next) = self.next.get_mut() {
            next.stage.run(task, sealed, generator, regression, audits);
        }
    }

    fn has_fitted(&self, scope: &Scope) -> bool {
        let fitted = self.next.get().and_then(|next| next.stage.fitted());
        fitted.is_some_and(|fitted| fitted.certificate(scope, D).is_some())
    }

    fn conclude(&mut self, adopt: bool, layout: &Layout) {
        if let Some(next) = self.next.get().filter(|_| adopt)
            && let Some(fitted) = next.stage.fitted()
        {
            let steps = next.steps.model(fitted, !layout.has_sensors);
            self.watch.get_or_insert_with(Watch::zero).adopt(fitted, steps, layout);
        }
        self.next.clear();
        self.outlook.silence.conclude(adopt);
    }

    fn outlook(&self) -> &Outlook {
        &self.outlook
    }

    fn outlook_mut(&mut self) -> &mut Outlook {
        &mut self.outlook
    }

    fn active_alarms(&self) -> Alarms {
        let watched = self.watch.as_ref().map(|watch| watch.episodes.active());
        watched.unwrap_or_default().with(Alarm::NoData, self.outlook.no_data)
    }

    fn acknowledge(&mut self, alarm: Alarm) {
        self.outlook.no_data &= alarm != Alarm::NoData;
        self.watch.iter_mut().for_each(|watch| watch.episodes.end(alarm));
    }

    fn restart_score(&mut self, layout: &Layout) {
        self.watch.iter_mut().for_each(|watch| watch.restart_score(layout));
    }

    fn certificate(&self, scope: &Scope, parameters: usize) -> Option<Certificate> {
        self.watch.as_ref()?.fitted.certificate(scope, parameters)
    }

    fn forecast(&self) -> Option<Forecast> {
        self.watch.as_ref()?.last
    }

    fn half_width(&self, layout: &Layout) -> Option<f32> {
        let tolerance = self.watch.as_ref()?.fitted.posterior.tolerance;
        self.outlook.half_width(tolerance, Alpha::new(layout.band_misses))
    }

    fn alarm_limits(&self) -> Option<AlarmLimits> {
        Some(self.watch.as_ref()?.alarm_limits())
    }

    fn tally(&self) -> Option<Tally> {
        Some(self.watch.as_ref()?.tally)
    }

    fn drift(&self) -> Option<Drift> {
        self.watch.as_ref()?.drift()
    }

    fn trend(&self, parameter: usize) -> Option<Trend> {
        self.watch.as_ref()?.trend(parameter)
    }
}

/// What only a host asks. Kept apart so that a `dyn DynLearner` does not link it. Not part of the API.
#[doc(hidden)]
pub trait WithEvidence: DynLearner {
    fn theorem_9(&self, scope: &Scope) -> Option<f32>;
    fn pilot(&self) -> Option<u32>;
    fn evidence(&self) -> Option<Evidence<MAX_PHYSICAL>>;
}

impl<const D: usize, C: Candidacy<D>> WithEvidence for Learner<D, C> {
    fn theorem_9(&self, scope: &Scope) -> Option<f32> {
        self.watch.as_ref()?.fitted.theorem_9(scope)
    }

    fn pilot(&self) -> Option<u32> {
        Some(self.watch.as_ref()?.fitted.losses.pilot())
    }

    fn evidence(&self) -> Option<Evidence<MAX_PHYSICAL>> {
        Some(self.watch.as_ref()?.fitted.evidence())
    }
}
