//! Everything about one certified state whose size depends on its number of parameters.

use super::limits::AlarmLimits;
use super::live::{Drift, Forecast, Tally, Trend};
use super::steps::StepFit;
use super::watch::Watch;
use crate::alarm::{Alarm, Alarms, Alpha, FlatRun, Outlook};
use crate::forecast::{Certificate, Evidence, Outcome, Row, Scope, Sealed, Stage, Step, Task};
use crate::model::Layout;
use crate::random::Generator;
use crate::stored::{Stored, Visitor};
use crate::system::MAX_PHYSICAL;

/// The memory of one certified state with `D` parameters (1 if it has none). It is driven by a
/// [`Monitor`](super::Monitor). A filter model's sensor has all the parameters but the noise
/// levels, and takes `D = 12` for more than 8.
#[derive(Debug, Clone)]
pub struct Learner<const D: usize> {
    next: Stage<D>,
    steps: StepFit<D>,
    flat: FlatRun,
    watch: Option<Watch<D>>,
    outlook: Outlook,
}

impl<const D: usize> Learner<D> {
    /// A learner that has seen nothing.
    pub const fn new() -> Self {
        Self {
            next: Stage::ZERO,
            steps: StepFit::ZERO,
            flat: FlatRun::ZERO,
            watch: None,
            outlook: Outlook::ZERO,
        }
    }
}

impl<const D: usize> Default for Learner<D> {
    fn default() -> Self {
        Self::new()
    }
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
    /// Returns `None` while there is no certificate to watch by.
    fn judge(&mut self, window: &Outcome, layout: &Layout) -> Option<Alarms>;
    /// Summarises the `count`-th window of a sample.
    fn collect(&mut self, window: &Outcome, count: u64, tolerance: f32);
    fn store(&self, window: &Outcome, slot: &mut [f32]);

    fn work(&mut self, task: Task, sealed: &Sealed, generator: &mut Generator, regression: bool);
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

impl<const D: usize> DynLearner for Learner<D> {
    fn dimension(&self) -> usize {
        D
    }

    fn clear(&mut self) {
        // In place: `Self::new()` is not all zeros, so a copy of it would stand in flash.
        self.next = Stage::new();
        self.steps = Stored::ZERO;
        self.flat = Stored::ZERO;
        self.watch = None;
        self.outlook = Outlook::ZERO;
    }

    fn walk(&mut self, visit: Visitor) {
        let Self { next, steps, flat, watch, outlook: _ } = self;
        next.walk(visit);
        steps.walk(visit);
        flat.walk(visit);
        watch.walk(visit);
    }

    #[inline]
    fn step(&mut self, step: &Step, sampling: bool) -> Alarms {
        let row = Row::of_step(step);
        let flat = self.flat.step(step.movement);
        if sampling {
            self.steps.add(&row, flat);
        }
        self.watch.as_mut().map_or(Alarms::default(), |watch| watch.step(&row, flat))
    }

    fn innovation(&mut self, excess: f32, movement: f32, sampling: bool) -> Alarms {
        let (row, flat) = (Row { features: [0.0; D], change: excess }, self.flat.step(movement));
        if sampling {
            self.steps.add_innovation(excess, flat);
        }
        self.watch.as_mut().map_or(Alarms::default(), |watch| watch.step(&row, flat))
    }

    fn judge(&mut self, window: &Outcome, layout: &Layout) -> Option<Alarms> {
        let judge = |watch: &mut Watch<D>| {
            watch.window(window, &Row::new(window), &mut self.outlook, layout)
        };
        let alarms = self.watch.as_mut().map(judge);
        self.outlook.resume();
        alarms
    }

    fn collect(&mut self, window: &Outcome, count: u64, tolerance: f32) {
        if let Stage::Sampling(summary) = &mut self.next {
            summary.add(&Row::tamed(window, tolerance), count);
        }
    }

    fn store(&self, window: &Outcome, slot: &mut [f32]) {
        Row::<D>::new(window).write(slot);
    }

    fn work(&mut self, task: Task, sealed: &Sealed, generator: &mut Generator, regression: bool) {
        self.next.run(task, sealed, generator, regression);
    }

    fn has_fitted(&self, scope: &Scope) -> bool {
        self.next.fitted().is_some_and(|fitted| fitted.certificate(scope, D).is_some())
    }

    fn conclude(&mut self, adopt: bool, layout: &Layout) {
        if let Some(fitted) = self.next.fitted().filter(|_| adopt) {
            let steps = self.steps.model(fitted, !layout.has_sensors);
            self.watch.get_or_insert(Watch::ZERO).adopt(fitted, steps, layout);
        }
        self.next = Stage::new();
        self.steps = Stored::ZERO;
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

impl<const D: usize> WithEvidence for Learner<D> {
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
