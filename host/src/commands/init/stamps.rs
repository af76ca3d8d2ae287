//! What the steps between a log's stamps say of its period and its unit.

use super::readings::rounded;
use super::sample::Sample;
use crate::failure::Result;
use crate::log::{Learned, Spec, is_near};

pub struct Stamps {
    /// In nanoseconds.
    times: Vec<i128>,
    /// The forward steps in seconds, rising.
    steps: Vec<f64>,
    pub learned: Learned,
}

impl Stamps {
    pub fn read(sample: &Sample, spec: &Spec) -> Result<Self> {
        // The period may be what settles the order of day and month, and hardly depends on it.
        let format = spec.format.clone().or(Some("day-first".to_owned()));
        let read = sample
            .read(spec)
            .or_else(|first| sample.read(&Spec { format, ..spec.clone() }).or(Err(first)))?;
        let times: Vec<i128> = read.rows.iter().map(|row| row.nanoseconds).collect();
        let steps = times.windows(2).map(|pair| (pair[1] - pair[0]) as f64 / 1e9);
        let mut steps: Vec<f64> = steps.filter(|&step| step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        Ok(Self { times, steps, learned: read.learned })
    }

    fn share(&self, steps: usize) -> f64 {
        steps as f64 / self.times.len().saturating_sub(1).max(1) as f64
    }

    pub fn rising(&self) -> f64 {
        self.share(self.steps.len())
    }

    pub fn falling(&self) -> f64 {
        self.share(self.times.windows(2).filter(|pair| pair[1] < pair[0]).count())
    }

    /// The share of steps that agree with the median.
    pub fn even(&self) -> f64 {
        self.share(self.usual_steps().count())
    }

    /// Whether these are the same rows as `other`, with fewer odd steps.
    pub fn are_evener_than(&self, other: &Self) -> bool {
        self.times.len() == other.times.len() && self.even() > other.even()
    }

    fn median(&self) -> f64 {
        self.steps.get(self.steps.len().saturating_sub(1) / 2).copied().unwrap_or(1.0)
    }

    fn usual_steps(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().copied().filter(|&step| is_near(step, self.median()))
    }

    /// The median step, without the digits that are only jitter.
    pub fn period(&self) -> f64 {
        let quartile = |which: usize| self.steps.get(which * self.steps.len() / 4);
        let period =
            if quartile(1) == quartile(3) { self.median() } else { rounded(self.median(), 3) };
        period.clamp(1e-9, 1e9)
    }

    /// Whether, read as seconds, they are all whole numbers.
    pub fn are_whole(&self) -> bool {
        self.times.iter().all(|time| time % 1_000_000_000 == 0)
    }

    /// Whether, read as seconds, they are today's as a spreadsheet, an astronomer or MATLAB counts
    /// days, with a step that is round only if they are days.
    pub fn are_day_numbers(&self) -> bool {
        let step = self.usual_steps().sum::<f64>() / self.usual_steps().count() as f64;
        let is_round = |step: f64| (rounded(step, 2) / step - 1.0).abs() < 1e-3;
        let first = self.times.first().map_or(0.0, |&first| first as f64 / 1e9);
        let is_recent = [25_569.0..73_051.0, 719_529.0..767_011.0, 2_440_587.0..2_488_070.0]
            .iter()
            .any(|days| days.contains(&first));
        is_recent && step < 1.0 && is_round(86_400.0 * step) && !is_round(step)
    }

    /// If many rows share a stamp: their spacing, and whether it holds from end to end.
    pub fn spacing_if_coarse(&self) -> Option<(f64, bool)> {
        let changes: Vec<usize> =
            (1..self.times.len()).filter(|&row| self.times[row] != self.times[row - 1]).collect();
        if 4 * (self.times.len() - 1 - changes.len()) < self.steps.len() {
            return None;
        }
        let [first, .., last] = changes[..] else { return None };
        let since = |row: usize| (self.times[row] - self.times[first]) as f64 / 1e9;
        let rows = (last - first) as f64;
        let slope = since(last) / rows;
        let is_even = changes
            .iter()
            .all(|&row| (since(row) - slope * (row - first) as f64).abs() <= self.median());
        let spacing =
            if is_even { slope } else { self.median() * (changes.len() - 1) as f64 / rows };
        let mut shortest = (1..=17).map(|digits| rounded(spacing, digits));
        let spacing = shortest.find(|short| (short - spacing).abs() <= spacing / rows)?;
        Some((spacing.clamp(1e-9, 1e9), is_even))
    }
}
