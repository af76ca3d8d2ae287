//! Runs the [`Task`]s of one state's certificate on a sealed sample: least squares and the pilot
//! for the frame, descent for the posterior, and then its losses and their bounds.

use super::assessment::Assessment;
use super::claims::{Claims, Losses, miss};
use super::descent::{Descent, Scale};
use super::pilot::{self, Pilot, Source};
use super::summary::{FeatureSums, Summary};
use super::{Optimiser, Posterior, Row, Rows, Scope, Task};
use crate::random::Generator;
use crate::stored::{Stored, Visitor, stored};

/// What was fixed at the instant of sealing.
pub struct Sealed<'a> {
    pub scope: &'a Scope,
    pub optimiser: Optimiser,
    pub tolerance: f32,
    /// For a filter model, its learner's mean.
    pub anchor: Option<&'a [f32]>,
    pub fit: Rows<'a>,
    pub audit: Rows<'a>,
}

impl<'a> Sealed<'a> {
    /// Whether the fit has a pilot, and so two priors, and may cap the leverage: a regression's.
    pub(super) fn is_sturdy(&self) -> bool {
        self.anchor.is_none()
    }

    pub(super) fn is_exact(&self) -> bool {
        self.fit.count() as u64 == self.scope.windows
    }

    fn pilot(&self) -> Rows<'a> {
        self.fit.part(0..pilot::size(self.fit.count(), self.scope.windows))
    }
}

/// A posterior with its claims, and all that is needed to check them except the sample.
#[derive(Debug, Clone, Copy)]
pub struct Fitted<const D: usize> {
    pub posterior: Posterior<D>,
    pub claims: Claims,
    pub losses: Losses,
    /// The sample's 99th percentile of `|ψ|²`.
    pub envelope: f32,
    pub sums: FeatureSums<D>,
}
stored!(Fitted<D> { posterior, claims, losses, envelope, sums });

/// How far the next certificate has come. The stages share their memory.
#[derive(Debug, Clone)]
pub enum Stage<const D: usize> {
    Sampling(Summary<D>),
    Piloting(Pilot<D>, FeatureSums<D>),
    Descending(Descent<D>, FeatureSums<D>, Source),
    Assessing(Fitted<D>, Assessment),
    /// Some quantity left the range of f32. The remaining slices pass idly.
    Failed,
}

impl<const D: usize> Stage<D> {
    /// The tag of the stage that has no words.
    pub const FAILED: u32 = 3;

    /// An empty sample. A call clears it in place, where the constant would be copied from flash.
    pub const fn new() -> Self {
        Self::Sampling(Summary::ZERO)
    }

    /// Summarises the `count`-th window of an open sample.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn collect(&mut self, row: &Row<D>, count: u64) {
        if let Self::Sampling(summary) = self {
            summary.add(row, count);
        }
    }

    /// Only a `regression` has a pilot and a choice of optimiser, and only one with slots for it
    /// `audits`. These are arguments of their own, so that where they are always false the compiler
    /// leaves out their 8 KiB of code.
    pub fn run(
        &mut self,
        task: Task,
        sealed: &Sealed,
        generator: &mut Generator,
        regression: bool,
        audits: bool,
    ) {
        if self.try_run(task, sealed, generator, regression, audits).is_none() {
            *self = Self::Failed;
        }
    }

    fn try_run(
        &mut self,
        task: Task,
        sealed: &Sealed,
        generator: &mut Generator,
        regression: bool,
        audits: bool,
    ) -> Option<()> {
        let Sealed { tolerance, fit, audit, .. } = *sealed;
        let optimiser = if regression { sealed.optimiser } else { Optimiser::ForwardBackward };
        let scale = |source: &Source| Scale { tolerance, wild: source.wild };
        match (&mut *self, task) {
            (_, Task::Frame) => self.begin(sealed, regression)?,
            (Self::Piloting(pilot, _), Task::TryStart) if regression => {
                pilot.try_start(sealed.pilot(), tolerance, generator)
            }
            (Self::Piloting(pilot, _), Task::Refine) if regression => {
                pilot.refine(sealed.pilot(), tolerance)
            }
            (Self::Piloting(pilot, sums), Task::Choose) if regression => {
                let (frame, source) = pilot.choose(sealed.pilot());
                *self = Self::Descending(Descent::new(frame), *sums, source);
            }
            (Self::Descending(descent, _, source), Task::Survey(rows)) => {
                descent.survey(fit.part(rows).all(), scale(source))
            }
            (Self::Descending(descent, ..), Task::Start) => {
                descent.start(fit.count(), optimiser, generator)
            }
            (Self::Descending(descent, _, source), Task::Accumulate(rows)) => {
                descent.accumulate(fit.part(rows).all(), scale(source), optimiser);
            }
            (Self::Descending(descent, ..), Task::Advance) => {
                descent.advance(fit.count(), optimiser, generator)
            }
            (Self::Descending(descent, sums, source), Task::Deploy) => {
                let mut fitted = Fitted {
                    posterior: Posterior::new(descent.frame, &descent.state, tolerance)?,
                    claims: Claims::TRIVIAL,
                    losses: Losses::ZERO,
                    envelope: descent.envelope(),
                    sums: *sums,
                };
                let assessment = Assessment::new(&mut fitted, source.pilot, sealed);
                *self = Self::Assessing(fitted, assessment);
            }
            (Self::Assessing(fitted, assessment), task) => match task {
                Task::Score(rows) => assessment.score(fitted, rows, sealed),
                Task::Audit(rows) if audits => audit.part(rows).all().for_each(|row| {
                    fitted.losses.audit_miss.push(miss(fitted.posterior.error(&row)))
                }),
                Task::BoundDrawn => assessment.bound_drawn(fitted, sealed)?,
                Task::BoundDeployed(bits) => {
                    let audited = if audits { fitted.losses.audit_miss.count() } else { 0 };
                    assessment.bound_deployed(fitted, audited, bits, sealed)?
                }
                Task::BoundError => assessment.bound_error(fitted, sealed)?,
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    /// Starts from the stream's frame. A fit from saved state of version 1 starts again here, and
    /// has that frame at every stage.
    fn begin(&mut self, sealed: &Sealed, has_pilot: bool) -> Option<()> {
        let Sealed { scope, tolerance, anchor, .. } = *sealed;
        let (frame, sums) = match self {
            Self::Sampling(summary) => {
                (summary.frame(scope.windows, anchor, tolerance), summary.feature_sums())
            }
            Self::Descending(descent, sums, _) => (descent.frame, *sums),
            Self::Assessing(fitted, _) => (fitted.posterior.frame, fitted.sums),
            _ => return None,
        };
        *self = if has_pilot {
            Self::Piloting(Pilot::new(frame, sealed.pilot(), tolerance), sums)
        } else {
            Self::Descending(Descent::new(frame), sums, Source::STREAM)
        };
        Some(())
    }

    /// The result, once the last task has run.
    pub fn fitted(&self) -> Option<&Fitted<D>> {
        match self {
            Self::Assessing(fitted, _) => Some(fitted),
            _ => None,
        }
    }

    /// How many words follow a tag in saved state of this version.
    pub fn words(tag: u32, version: u32) -> usize {
        const fn of<T: Stored>() -> usize {
            const { T::WORDS.unwrap() }
        }
        let since_2 = |words| if version >= 2 { words } else { 0 };
        match tag {
            0 => of::<Summary<D>>(),
            1 => of::<Descent<D>>() + of::<FeatureSums<D>>() + since_2(of::<Source>()),
            2 => of::<Fitted<D>>() + since_2(of::<Assessment>()),
            4 => of::<Pilot<D>>() + of::<FeatureSums<D>>(),
            _ => 0,
        }
    }

    fn tag(&self) -> u32 {
        match self {
            Self::Sampling(_) => 0,
            Self::Descending(..) => 1,
            Self::Assessing(..) => 2,
            Self::Failed => Self::FAILED,
            Self::Piloting(..) => 4,
        }
    }
}

impl<const D: usize> Stored for Stage<D> {
    const ZERO: Self = Self::new();

    fn zero() -> Self {
        Self::new()
    }

    fn walk(&mut self, visit: Visitor) {
        let mut tag = self.tag();
        tag.walk(visit);
        if tag != self.tag() {
            *self = match tag {
                0 => Self::new(),
                1 => Self::Descending(Descent::ZERO, FeatureSums::ZERO, Source::ZERO),
                2 => Self::Assessing(Fitted::ZERO, Assessment::ZERO),
                4 => Self::Piloting(Pilot::ZERO, FeatureSums::ZERO),
                _ => Self::Failed,
            };
        }
        match self {
            Self::Sampling(summary) => summary.walk(visit),
            Self::Piloting(pilot, sums) => {
                pilot.walk(visit);
                sums.walk(visit);
            }
            Self::Descending(descent, sums, source) => {
                descent.walk(visit);
                sums.walk(visit);
                if visit.version() >= 2 {
                    source.walk(visit);
                }
            }
            Self::Assessing(fitted, assessment) => {
                fitted.walk(visit);
                if visit.version() >= 2 {
                    assessment.walk(visit);
                }
            }
            Self::Failed => {}
        }
    }
}
