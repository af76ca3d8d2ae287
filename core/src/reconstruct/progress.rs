//! The work on one window, in slices: the tempered fits, the deployed fit, and their scores.

use super::certificate::{Certificate, Drawn};
use super::error::{PathError, Result};
use super::fit::{Fit, Fitted};
use super::judge::{self, Extremes, INNER, Law};
use super::memory::{Readings, Slots};
use super::pass::{Pass, Problem};
use crate::bounds::MeanLoss;

/// Scoring a reading against a ball costs about as much as this many instants of a sweep.
const STEPS_A_READING: usize = 8;

type Run<'a> = &'a dyn Fn(&mut Pass, Slots<&mut [f32]>, f32, usize) -> bool;

/// Which certificates a window may issue.
#[derive(Debug, Clone, Copy)]
pub(super) struct Claims {
    pub pac_bayes: bool,
    pub hold_out: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Progress {
    claims: Claims,
    /// The tempered fits that are still to start. The deployed one comes after them.
    tempered: usize,
    deployed: bool,
    task: Task,
    drawn: Option<Drawn>,
    hit_rate: Option<f32>,
    audit_misses: u32,
}

#[derive(Debug, Clone)]
enum Task {
    Start,
    Fit(Fit),
    Score { fitted: Fitted, score: Score, done: usize, misses: MeanLoss },
    Done(Fitted),
}

#[derive(Debug, Clone, Copy)]
enum Score {
    Drawn { kl: f32 },
    Audit,
    Extremes { kl: f32, found: Extremes },
    Inner { kl: f32, found: Extremes, index: usize },
}

impl Progress {
    pub fn new(claims: Claims, tempered: usize) -> Self {
        let tempered = if claims.pac_bayes { tempered } else { 0 };
        let task = Task::Start;
        Self {
            claims,
            tempered,
            deployed: false,
            task,
            drawn: None,
            hit_rate: None,
            audit_misses: 0,
        }
    }

    /// One fit at `beta`, with nothing scored.
    pub fn refit(beta: f32) -> Self {
        let none = Self::new(Claims { pac_bayes: false, hold_out: false }, 0);
        Self { deployed: true, task: Task::Fit(Fit::new(beta)), ..none }
    }

    /// Does about `budget` instants' worth of work. Returns the certificate once all is done.
    pub fn advance(
        &mut self,
        run: Run<'_>,
        problem: &Problem<'_>,
        audit: Readings<'_>,
        slots: Slots<&mut [f32]>,
        mut budget: usize,
    ) -> Result<Option<Certificate>> {
        let (plan, Slots { messages, work }) = (problem.plan, slots);
        loop {
            match &mut self.task {
                Task::Done(fitted) => {
                    return Ok(Some(Certificate {
                        hit_rate_at_least: self.hit_rate,
                        drawn: self.drawn,
                        wakes: problem.readings.len() as u32,
                        audit: audit.len() as u32,
                        audit_misses: self.audit_misses,
                        kl: fitted.kl,
                        free_energy: fitted.free_energy,
                        sweeps: fitted.sweeps,
                    }));
                }
                _ if budget == 0 => return Ok(None),
                Task::Start => {
                    self.deployed = self.tempered == 0;
                    self.tempered = self.tempered.saturating_sub(1);
                    let beta = if self.deployed { 1.0 } else { plan.tempering()[self.tempered] };
                    self.task = Task::Fit(Fit::new(beta));
                }
                Task::Fit(fit) => {
                    let count = budget.min(plan.steps as usize - fit.pass.steps);
                    let before = fit.pass.steps;
                    let succeeded = run(&mut fit.pass, Slots { messages, work }, fit.beta, count);
                    budget -= (fit.pass.steps - before).max(1);
                    if !succeeded || fit.pass.steps == plan.steps as usize {
                        match fit.proceed(succeeded, plan.steps) {
                            Ok(None) => {}
                            Ok(Some(fitted)) => self.task = self.after_fit(fitted),
                            // The bound holds for every law, so one fewer to choose from is no harm.
                            Err(PathError::Diverged { .. }) if !self.deployed => {
                                self.task = Task::Start
                            }
                            Err(error) => return Err(error),
                        }
                    }
                }
                Task::Score { fitted, score, done, misses } => {
                    let law = Law { plan, origin: &problem.start.mean, slots: work };
                    let readings =
                        if matches!(score, Score::Audit) { audit } else { problem.readings };
                    if score.take(&law, readings, *done, misses, &mut self.audit_misses) {
                        *done += 1;
                        budget = budget.saturating_sub(score.cost());
                    } else {
                        let (fitted, score, misses) = (*fitted, *score, *misses);
                        self.task = self.after_score(&law, fitted, score, &misses)?;
                    }
                }
            }
        }
    }

    fn after_fit(&self, fitted: Fitted) -> Task {
        match fitted.kl {
            Some(kl) if self.claims.pac_bayes => Task::score(fitted, Score::Drawn { kl }),
            _ => self.mean_path(fitted),
        }
    }

    /// What follows the drawn path's score.
    fn mean_path(&self, fitted: Fitted) -> Task {
        match fitted.kl {
            _ if !self.deployed => Task::Start,
            _ if self.claims.hold_out => Task::score(fitted, Score::Audit),
            Some(kl) if self.claims.pac_bayes => {
                Task::score(fitted, Score::Extremes { kl, found: Extremes::default() })
            }
            _ => Task::Done(fitted),
        }
    }

    fn after_score(
        &mut self,
        law: &Law<'_>,
        fitted: Fitted,
        score: Score,
        misses: &MeanLoss,
    ) -> Result<Task> {
        Ok(match score {
            Score::Drawn { kl } => {
                let new = judge::drawn(law.plan, misses, fitted.beta, kl)?;
                if self.drawn.is_none_or(|best| new.hit_rate_at_least >= best.hit_rate_at_least) {
                    self.drawn = Some(new);
                }
                self.mean_path(fitted)
            }
            Score::Audit => {
                self.hit_rate = Some(judge::hold_out(law.plan, misses)?);
                Task::Done(fitted)
            }
            Score::Extremes { kl, found } => {
                Task::score(fitted, Score::Inner { kl, found, index: 0 })
            }
            Score::Inner { kl, found, index } => {
                let rate = judge::through_draws(law.plan, misses, kl, INNER[index], &found)?;
                self.hit_rate = self.hit_rate.filter(|&best| best > rate).or(Some(rate));
                if index + 1 < INNER.len() {
                    Task::score(fitted, Score::Inner { kl, found, index: index + 1 })
                } else {
                    Task::Done(fitted)
                }
            }
        })
    }
}

impl Task {
    fn score(fitted: Fitted, score: Score) -> Self {
        Self::Score { fitted, score, done: 0, misses: MeanLoss::new() }
    }
}

impl Score {
    fn cost(&self) -> usize {
        if matches!(self, Self::Audit | Self::Extremes { .. }) { 1 } else { STEPS_A_READING }
    }

    /// Takes in the reading, or the instant, of this index. False if there is none.
    fn take(
        &mut self,
        law: &Law<'_>,
        readings: Readings<'_>,
        index: usize,
        misses: &mut MeanLoss,
        audit_misses: &mut u32,
    ) -> bool {
        match (self, readings.step(index)) {
            (Self::Extremes { found, .. }, _) if index < law.plan.steps as usize => {
                law.widen(found, index);
            }
            (Self::Extremes { .. }, _) | (_, None) => return false,
            (Self::Drawn { .. }, Some(step)) => {
                misses.push(law.all_draws_miss(step, &readings.values(index)));
            }
            (Self::Inner { found, index: share, .. }, Some(step)) => {
                misses.push(law.miss_chance(step, &readings.values(index), INNER[*share], found));
            }
            (Self::Audit, Some(step)) => {
                let missed = law.misses(step, &readings.values(index));
                *audit_misses += u32::from(missed);
                misses.push(f32::from(missed));
            }
        }
        true
    }
}
