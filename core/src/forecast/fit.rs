//! One state's certificate in the making: runs the [`Task`]s on a sealed sample.

use super::claims::{Claims, Losses};
use super::descent::Descent;
use super::{Optimiser, Posterior, Rows, Scope, Summary, Task};
use crate::random::Generator;
use crate::stored::{Stored, stored};

/// What was fixed at the instant of sealing.
pub struct Sealed<'a> {
    pub scope: &'a Scope,
    pub optimiser: Optimiser,
    pub tolerance: f32,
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
    pub(super) gram: [[f32; D]; D],
    pub(super) peaks: [f32; D],
    pub(super) hopeless: u64,
}
stored!(Fitted<D> { posterior, claims, losses, envelope, gram, peaks, hopeless });

#[derive(Debug, Clone)]
pub struct Fit<const D: usize> {
    descent: Descent<D>,
    /// From deployment on, unless some quantity left the range of f32.
    pub fitted: Option<Fitted<D>>,
}
stored!(Fit<D> { descent, fitted });

impl<const D: usize> Fit<D> {
    pub fn run(
        &mut self,
        task: Task,
        summary: &Summary<D>,
        sealed: &Sealed,
        generator: &mut Generator,
    ) {
        let Sealed { scope, optimiser, tolerance, fit, .. } = *sealed;
        let descent = &mut self.descent;
        match task {
            Task::Frame => {
                (*descent, self.fitted) = (Descent::new(summary.frame(scope.windows)), None)
            }
            Task::Survey(rows) => descent.survey(fit.part(rows), tolerance),
            Task::Start => descent.start(fit.count(), optimiser, generator),
            Task::Accumulate(rows) => descent.accumulate(fit.part(rows), tolerance, optimiser),
            Task::Advance => descent.advance(fit.count(), optimiser, generator),
            Task::Deploy => {
                self.fitted =
                    Posterior::new(descent.frame, &descent.state, tolerance).map(|posterior| {
                        Fitted {
                            posterior,
                            claims: Claims::TRIVIAL,
                            losses: Losses::ZERO,
                            envelope: descent.envelope(),
                            gram: summary.gram(),
                            peaks: summary.peaks,
                            hopeless: summary.hopeless,
                        }
                    });
            }
            _ => {
                if self.fitted.as_mut().and_then(|fitted| fitted.assess(task, sealed)).is_none() {
                    self.fitted = None;
                }
            }
        }
    }
}

impl<const D: usize> Fitted<D> {
    fn assess(&mut self, task: Task, sealed: &Sealed) -> Option<()> {
        let Self { posterior, claims, losses, gram, .. } = self;
        match task {
            Task::Score(rows) => {
                sealed.fit.part(rows).for_each(|row| losses.add_fitted(&posterior.score(&row)))
            }
            Task::Audit(rows) => {
                sealed.audit.part(rows).for_each(|row| losses.add_audited(posterior.error(&row)))
            }
            Task::BoundDrawn => claims.bound_drawn(posterior, losses, sealed.scope)?,
            Task::BoundDeployed => claims.bound_deployed(losses, sealed.scope)?,
            _ => claims.bound_error(posterior, gram, losses, sealed.scope)?,
        }
        Some(())
    }
}
