//! Runs the [`Task`]s of one state's certificate on a sealed sample: least squares for the frame,
//! descent for the posterior, and then its losses and their bounds.

use super::claims::{Claims, Losses};
use super::descent::Descent;
use super::summary::{FeatureSums, Summary};
use super::{Optimiser, Posterior, Rows, Scope, Task};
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
    Descending(Descent<D>, FeatureSums<D>),
    Assessing(Fitted<D>),
    /// Some quantity left the range of f32. The remaining slices pass idly.
    Failed,
}

impl<const D: usize> Stage<D> {
    /// An empty sample. A call clears it in place, where the constant would be copied from flash.
    pub const fn new() -> Self {
        Self::Sampling(Summary::ZERO)
    }

    pub fn run(&mut self, task: Task, sealed: &Sealed, generator: &mut Generator) {
        let Sealed { scope, optimiser, tolerance, anchor, fit, .. } = *sealed;
        match (&mut *self, task) {
            (Self::Sampling(summary), Task::Frame) => {
                *self = Self::Descending(
                    Descent::new(summary.frame(scope.windows, anchor, tolerance)),
                    summary.feature_sums(),
                );
            }
            (Self::Descending(descent, _), Task::Survey(rows)) => {
                descent.survey(fit.part(rows), tolerance)
            }
            (Self::Descending(descent, _), Task::Start) => {
                descent.start(fit.count(), optimiser, generator)
            }
            (Self::Descending(descent, _), Task::Accumulate(rows)) => {
                descent.accumulate(fit.part(rows), tolerance, optimiser);
            }
            (Self::Descending(descent, _), Task::Advance) => {
                descent.advance(fit.count(), optimiser, generator)
            }
            (Self::Descending(descent, sums), Task::Deploy) => {
                let (envelope, sums) = (descent.envelope(), *sums);
                let (claims, losses) = (Claims::TRIVIAL, Losses::ZERO);
                *self = Posterior::new(descent.frame, &descent.state, tolerance).map_or(
                    Self::Failed,
                    |posterior| {
                        Self::Assessing(Fitted { posterior, claims, losses, envelope, sums })
                    },
                );
            }
            (Self::Assessing(fitted), task) => {
                if fitted.assess(task, sealed).is_none() {
                    *self = Self::Failed;
                }
            }
            _ => *self = Self::Failed,
        }
    }

    /// The result, once the last task has run.
    pub fn fitted(&self) -> Option<&Fitted<D>> {
        match self {
            Self::Assessing(fitted) => Some(fitted),
            _ => None,
        }
    }

    fn tag(&self) -> u32 {
        match self {
            Self::Sampling(_) => 0,
            Self::Descending(..) => 1,
            Self::Assessing(_) => 2,
            Self::Failed => 3,
        }
    }
}

impl<const D: usize> Stored for Stage<D> {
    const ZERO: Self = Self::new();

    fn walk(&mut self, visit: Visitor) {
        let mut tag = self.tag();
        tag.walk(visit);
        if tag != self.tag() {
            *self = match tag {
                0 => Self::new(),
                1 => Self::Descending(Descent::ZERO, FeatureSums::ZERO),
                2 => Self::Assessing(Fitted::ZERO),
                _ => Self::Failed,
            };
        }
        match self {
            Self::Sampling(summary) => summary.walk(visit),
            Self::Descending(descent, sums) => {
                descent.walk(visit);
                sums.walk(visit);
            }
            Self::Assessing(fitted) => fitted.walk(visit),
            Self::Failed => {}
        }
    }
}

impl<const D: usize> Fitted<D> {
    fn assess(&mut self, task: Task, sealed: &Sealed) -> Option<()> {
        let Self { posterior, claims, losses, sums, .. } = self;
        match task {
            Task::Score(rows) => {
                sealed.fit.part(rows).for_each(|row| losses.add_fitted(&posterior.score(&row)))
            }
            Task::Audit(rows) => {
                sealed.audit.part(rows).for_each(|row| losses.add_audited(posterior.error(&row)))
            }
            Task::BoundDrawn => claims.bound_drawn(posterior, losses, sealed.scope)?,
            Task::BoundDeployed => claims.bound_deployed(losses, sealed.scope)?,
            Task::BoundError => claims.bound_error(posterior, &sums.gram, losses, sealed.scope)?,
            _ => return None,
        }
        Some(())
    }
}
