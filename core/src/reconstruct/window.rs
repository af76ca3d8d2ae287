//! One window after another, from the schedule to the certificate.

use core::ops::DerefMut;

use super::certificate::Certificate;
use super::engine::Engine;
use super::error::{PathError, Result, in_order};
use super::memory::Slots;
use super::path::Path;
use super::plan::{Plan, Start};
use super::progress::{Claims, Progress};
use super::record::Record;
use super::schedule::{Purpose, Schedule};
use crate::sde::Sde;

/// Reconstructs consecutive windows of a signal, with the model `S`, in the caller's floats `M`.
///
/// For each window:
/// 1. While [`next_wake`](Self::next_wake) names an instant, sleep until then and
///    [`record`](Self::record) a reading. If the model has inputs,
///    [`push_inputs`](Self::push_inputs) at every instant.
/// 2. [`fit`](Self::fit), or [`work`](Self::work) in slices.
/// 3. Read the [`certificate`](Self::certificate) and the [`path`](Self::path).
/// 4. Go to the [`next_window`](Self::next_window).
///
/// A certificate holds if the signal and the inputs are the same whichever instants are drawn. So
/// act on no reading before its window ends, and never read a window again for a better draw.
/// The [module](super) has an example.
pub struct Window<S, M> {
    sde: S,
    engine: Engine<S>,
    memory: M,
    record: Record,
    stage: Stage,
    /// The window's certificate, and the prior of the next.
    outcome: Option<(Certificate, Start)>,
}

#[allow(clippy::large_enum_variant, reason = "there is no heap, and only one of these")]
enum Stage {
    Reading,
    /// On the way to the law with this weight of the readings.
    Working(Progress, f32),
    Holding(f32),
    Failed(PathError),
}

impl<S, M: DerefMut<Target = [f32]>> Window<S, M> {
    /// Opens the first window. `memory` holds at least [`Plan::floats`] floats of any value.
    ///
    /// # Errors
    /// If a setting is out of range, the memory is too small, or a state with no diffusion has a
    /// drift whose [degree](Sde::degree) is not 0 or 1.
    pub fn new<const D: usize>(sde: S, plan: Plan, memory: M, seed: u64) -> Result<Self>
    where
        S: Sde<D>,
    {
        Self::with_engine(Engine::new(&sde, &plan)?, sde, plan, memory, seed)
    }

    pub(super) fn with_engine(
        engine: Engine<S>,
        sde: S,
        plan: Plan,
        mut memory: M,
        seed: u64,
    ) -> Result<Self> {
        if memory.len() < plan.floats() {
            return Err(PathError::Memory { needed: plan.floats(), given: memory.len() });
        }
        let mut record = Record::new(plan, seed);
        record.open(&mut memory);
        Ok(Self { sde, engine, memory, record, stage: Stage::Reading, outcome: None })
    }

    /// The plan that it was opened with.
    pub fn plan(&self) -> &Plan {
        &self.record.plan
    }

    /// Whether the KL of a fit is exact. If not, only the audit certifies.
    pub fn kl_is_exact(&self) -> bool {
        self.engine.exact
    }

    /// The next instant to read, counted from the window's first; `None` once all are read.
    pub fn next_wake(&self) -> Option<u32> {
        self.record.next_wake(self.plan().sizes().split(&self.memory).1).map(|step| step as u32)
    }

    /// The instants of one purpose, in order. One instant may occur more than once.
    pub fn instants(&self, purpose: Purpose) -> impl Iterator<Item = u32> {
        let readings = self.record.readings(self.plan().sizes().split(&self.memory).1, purpose);
        (0..).map_while(move |index| readings.step(index)).map(|step| step as u32)
    }

    /// Gives the reading for [`next_wake`](Self::next_wake), one value for each channel. A value
    /// that is `None` or not finite is missing, and a miss if its channel is judged.
    ///
    /// # Errors
    /// If no wake is waiting, or the number of values is wrong.
    pub fn record(&mut self, values: &[Option<f32>]) -> Result<()> {
        let (record, floats) = self.while_reading()?;
        record.wake(floats, values)
    }

    /// Gives a reading at an instant of the caller's, under a [supplied](Schedule::Supplied)
    /// schedule. Those of one purpose come in order of time.
    ///
    /// # Errors
    /// Under another schedule, out of order, beyond the window or the plan's room, or if the
    /// number of values is wrong.
    pub fn supply(&mut self, purpose: Purpose, step: u32, values: &[Option<f32>]) -> Result<()> {
        let (record, floats) = self.while_reading()?;
        record.supply(floats, purpose, step, values)
    }

    /// Gives the inputs of the next instant. Where one was not measured, repeat its last value.
    ///
    /// # Errors
    /// If every instant has its inputs, their number is wrong, or one is not finite.
    pub fn push_inputs(&mut self, inputs: &[f32]) -> Result<()> {
        let (record, floats) = self.while_reading()?;
        record.push_inputs(floats, inputs)
    }

    fn while_reading(&mut self) -> Result<(&mut Record, &mut [f32])> {
        in_order(matches!(self.stage, Stage::Reading), "the window is closed; go to the next")?;
        let floats = self.record.plan.sizes().split_mut(&mut self.memory).1;
        Ok((&mut self.record, floats))
    }

    /// Closes the window, and does all its work.
    ///
    /// # Errors
    /// As [`work`](Self::work).
    pub fn fit(&mut self) -> Result<Certificate> {
        // This ends: a plan has at most nine fits, and each at most fifty sweeps.
        loop {
            if let (true, Some(certificate)) = (self.work(u32::MAX)?, self.certificate()) {
                return Ok(certificate);
            }
        }
    }

    /// Closes the window, and works for about as long as a pass over `steps` instants takes.
    /// Returns whether all is done. A fit takes some ten passes over the window, and the result
    /// does not depend on how the work is sliced.
    ///
    /// # Errors
    /// If readings or inputs are still to come, which changes nothing; or if the fit diverges,
    /// which lasts until the next window.
    pub fn work(&mut self, steps: u32) -> Result<bool> {
        let Self { sde, engine, record, .. } = self;
        let (slots, floats) = record.plan.sizes().split_mut(&mut self.memory);
        let problem = record.problem(floats, engine.noise);
        let (plan, audit) = (problem.plan, record.readings(floats, Purpose::Audit));
        if matches!(self.stage, Stage::Reading) {
            record.require_complete()?;
            let random = plan.schedule != Schedule::Supplied;
            let claims = Claims {
                pac_bayes: random && plan.pac_bayes && engine.exact && problem.readings.len() > 0,
                hold_out: random && audit.len() > 0,
            };
            self.stage = Stage::Working(Progress::new(claims, plan.tempering().len()), 1.0);
        }
        if let Stage::Working(progress, beta) = &mut self.stage {
            let (messages, work) = (slots.messages, slots.work);
            let advanced = progress.advance(
                &|pass, slots, beta, count| (engine.run)(sde, &problem, pass, slots, beta, count),
                &problem,
                audit,
                Slots { messages, work: &mut *work },
                steps as usize,
            );
            match advanced {
                Ok(None) => {}
                Ok(Some(certificate)) => {
                    self.outcome.get_or_insert_with(|| {
                        let next = (engine.next_start)(sde, &problem, work);
                        (certificate, next.unwrap_or(plan.initial))
                    });
                    self.stage = Stage::Holding(*beta);
                }
                Err(error) => self.stage = Stage::Failed(error),
            }
        }
        match self.stage {
            Stage::Failed(error) => Err(error),
            Stage::Holding(_) => Ok(true),
            _ => Ok(false),
        }
    }

    /// The window's certificate, once the work is done.
    pub fn certificate(&self) -> Option<Certificate> {
        self.outcome.map(|(certificate, _)| certificate)
    }

    /// The law whose mean is the certified path. `None` until the work is done, and after a
    /// [refit](Self::refit_drawn) of another law.
    pub fn path(&self) -> Option<Path<'_, S>> {
        self.holding(1.0)
    }

    /// Turns to the tempered law that the drawn path's certificate speaks of. It takes the mean
    /// path's place in memory, so copy that out first. Then [`fit`](Self::fit) or
    /// [`work`](Self::work) once more, and take [`drawn_path`](Self::drawn_path).
    ///
    /// # Errors
    /// If there is no such certificate.
    pub fn refit_drawn(&mut self) -> Result<()> {
        let reason = "no drawn path has been certified";
        let beta = self.drawn_beta().ok_or(PathError::Order { reason })?;
        if self.holding(beta).is_none() {
            self.stage = Stage::Working(Progress::refit(beta), beta);
        }
        Ok(())
    }

    /// The law of the certified drawn path, after [`refit_drawn`](Self::refit_drawn).
    pub fn drawn_path(&self) -> Option<Path<'_, S>> {
        self.holding(self.drawn_beta()?)
    }

    fn drawn_beta(&self) -> Option<f32> {
        Some(self.certificate()?.drawn?.beta)
    }

    fn holding(&self, beta: f32) -> Option<Path<'_, S>> {
        matches!(self.stage, Stage::Holding(held) if held == beta).then(|| {
            let (slots, floats) = self.plan().sizes().split(&self.memory);
            let problem = self.record.problem(floats, self.engine.noise);
            Path { sde: &self.sde, engine: &self.engine, problem, slots }
        })
    }

    /// The mean and the standard deviation of a state in the prior at this window's first instant.
    pub fn prior(&self, state: usize) -> Option<(f32, f32)> {
        let Start { mean, deviation } = &self.record.start;
        (state < self.plan().shape.states).then(|| (mean[state], deviation[state]))
    }

    /// Opens the window that starts one instant after this one's last, with fresh wakes.
    ///
    /// Its prior is where this path ends, widened by the plan's first prior. After a window that
    /// has no certificate, it is the first prior again.
    pub fn next_window(&mut self) {
        self.next_window_after(0);
    }

    /// As [`next_window`](Self::next_window), when `idle` instants lie between the two.
    pub fn next_window_after(&mut self, idle: u32) {
        self.record.start = self.outcome.take().map_or(self.plan().initial, |(_, next)| next);
        self.record.pass(idle);
        self.record.open(&mut self.memory);
        self.stage = Stage::Reading;
    }
}

impl<S, M> core::fmt::Debug for Window<S, M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Window").field("plan", &self.record.plan).finish_non_exhaustive()
    }
}
