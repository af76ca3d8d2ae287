//! What a window has been told: its schedule, its readings and its inputs.

use super::error::{PathError, Result, in_order, of_length};
use super::memory::Readings;
use super::pass::Problem;
use super::plan::{Plan, Start};
use super::schedule::Purpose;
use crate::linalg::{all_finite, difference, leading};
use crate::model::{MAX_INPUTS, MAX_LAGS, MAX_STATES};
use crate::random::Generator;

const PURPOSES: [Purpose; 2] = [Purpose::Fit, Purpose::Audit];

/// Keeps count of what is in the part of the memory that a fit only reads.
#[derive(Debug, Clone)]
pub(super) struct Record {
    pub plan: Plan,
    pub start: Start,
    generator: Generator,
    /// The instants before this window's first.
    elapsed: u64,
    /// For each purpose, the instants that are known, and those of them that have been read.
    scheduled: [usize; 2],
    read: [usize; 2],
    input_rows: usize,
    /// They run on from one window into the next.
    inputs: Option<[f32; MAX_INPUTS]>,
    lag_gaps: [f32; MAX_LAGS],
}

impl Record {
    pub fn new(plan: Plan, seed: u64) -> Self {
        Self {
            start: plan.initial,
            plan,
            generator: Generator::new(seed),
            elapsed: 0,
            scheduled: [0; 2],
            read: [0; 2],
            input_rows: 0,
            inputs: None,
            lag_gaps: [0.0; MAX_LAGS],
        }
    }

    /// Forgets the readings, and draws two fresh schedules.
    pub fn open(&mut self, memory: &mut [f32]) {
        let sizes = self.plan.sizes();
        (self.scheduled, self.read, self.input_rows) = ([0; 2], [0; 2], 0);
        if !self.plan.schedule.is_supplied() {
            for purpose in PURPOSES {
                let instants = sizes.instants_mut(sizes.split_mut(memory).1, purpose);
                self.plan.schedule.draw(instants, self.plan.steps, &mut self.generator);
                self.scheduled[purpose as usize] = instants.len();
            }
        }
    }

    /// Moves the clock past this window and `idle` more instants.
    pub fn pass(&mut self, idle: u32) {
        self.elapsed = self.elapsed.saturating_add(u64::from(self.plan.steps) + u64::from(idle));
        if idle > 0 {
            self.plan.shape.follow(
                &mut self.lag_gaps,
                idle as f32 * self.plan.shape.period,
                &[],
                &[],
            );
        }
    }

    pub fn readings<'a>(&self, record: &'a [f32], purpose: Purpose) -> Readings<'a> {
        self.plan.sizes().readings(record, purpose, self.scheduled[purpose as usize])
    }

    pub fn problem<'a>(&'a self, record: &'a [f32], noise: [f32; MAX_STATES]) -> Problem<'a> {
        let sizes = self.plan.sizes();
        Problem {
            plan: &self.plan,
            start: &self.start,
            noise,
            seconds: self.elapsed as f32 * self.plan.shape.period,
            forcing: &record[..sizes.steps * sizes.forcing],
            readings: self.readings(record, Purpose::Fit),
        }
    }

    fn pending(&self, record: &[f32], purpose: Purpose) -> Option<usize> {
        self.readings(record, purpose).step(self.read[purpose as usize])
    }

    pub fn next_wake(&self, record: &[f32]) -> Option<usize> {
        PURPOSES.iter().filter_map(|&purpose| self.pending(record, purpose)).min()
    }

    /// One reading serves every wake at its instant, and counts once for each.
    pub fn wake(&mut self, record: &mut [f32], values: &[Option<f32>]) -> Result<()> {
        of_length(values, self.plan.channel_count())?;
        let step = self.next_wake(record);
        in_order(step.is_some(), "no wake is waiting for a reading")?;
        for purpose in PURPOSES {
            while self.pending(record, purpose) == step {
                self.plan.sizes().store(record, purpose, self.read[purpose as usize], values);
                self.read[purpose as usize] += 1;
            }
        }
        Ok(())
    }

    pub fn supply(
        &mut self,
        record: &mut [f32],
        purpose: Purpose,
        step: u32,
        values: &[Option<f32>],
    ) -> Result<()> {
        of_length(values, self.plan.channel_count())?;
        in_order(self.plan.schedule.is_supplied(), "this window draws its own instants")?;
        in_order(step < self.plan.steps, "the reading lies beyond the window")?;
        let (sizes, count) = (self.plan.sizes(), self.read[purpose as usize]);
        let instants = sizes.instants_mut(record, purpose);
        in_order(count < instants.len(), "the plan has room for no more readings")?;
        let rising = instants[..count].last().is_none_or(|&last| last <= step as f32);
        in_order(rising, "readings must come in order of time")?;
        instants[count] = step as f32;
        sizes.store(record, purpose, count, values);
        (self.scheduled[purpose as usize], self.read[purpose as usize]) = (count + 1, count + 1);
        Ok(())
    }

    pub fn push_inputs(&mut self, record: &mut [f32], inputs: &[f32]) -> Result<()> {
        let (plan, width) = (&self.plan, self.plan.sizes().forcing);
        of_length(inputs, plan.shape.inputs)?;
        in_order(self.input_rows < plan.steps as usize, "every instant has its inputs already")?;
        if !all_finite(inputs) {
            return Err(PathError::Setting { name: "inputs" });
        }
        let now = leading(inputs);
        let before = self.inputs.replace(now).unwrap_or(now);
        plan.shape.follow(&mut self.lag_gaps, plan.shape.period, &[], &difference(&now, &before));
        let (values, gaps) =
            record[self.input_rows * width..][..width].split_at_mut(plan.shape.inputs);
        values.copy_from_slice(inputs);
        gaps.copy_from_slice(&self.lag_gaps[..gaps.len()]);
        self.input_rows += 1;
        Ok(())
    }

    pub fn require_complete(&self) -> Result<()> {
        in_order(
            self.read == self.scheduled,
            "a wake has no reading; record a dropped one as missing",
        )?;
        let driven = self.plan.shape.inputs == 0 || self.input_rows == self.plan.steps as usize;
        in_order(driven, "the inputs of some instants are still to come")
    }
}
