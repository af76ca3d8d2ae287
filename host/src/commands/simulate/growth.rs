//! Notices a path that runs away, though it never leaves the range of f32.

use crate::model::Model;
use crate::output::quantity::about;

/// Up to `t⁴` grows less than this in a run's last quarter.
const FACTOR: f64 = 4.0;
/// In fewer rows a random walk may grow so by chance.
const FEWEST_ROWS: u64 = 16;

pub struct Growth {
    rows: u64,
    start: Vec<f64>,
    /// For each state, its greatest distance from the start in each quarter of the run.
    peaks: Vec<[f64; 4]>,
}

impl Growth {
    pub fn new(start: &[f64], rows: u64) -> Self {
        Self { rows, start: start.to_vec(), peaks: vec![[0.0; 4]; start.len()] }
    }

    pub fn add(&mut self, row: u64, states: &[f64]) {
        let quarter = (4 * u128::from(row) / u128::from(self.rows)) as usize;
        for ((peaks, start), x) in self.peaks.iter_mut().zip(&self.start).zip(states) {
            peaks[quarter] = peaks[quarter].max((x - start).abs());
        }
    }

    pub fn warning(&self, model: &Model) -> Option<String> {
        let runs_away = |peaks: &[f64; 4]| (1..4).all(|q| peaks[q] > FACTOR * peaks[q - 1]);
        let index = self.peaks.iter().position(runs_away).filter(|_| self.rows >= FEWEST_ROWS)?;
        let state = &model.states[index];
        Some(format!(
            "{} runs away: its distance from the start grows more than fourfold in each quarter \
             of the log, to about {}. The model looks unstable; check the signs of its drifts",
            state.name,
            about(self.peaks[index][3], state.unit.as_deref())
        ))
    }
}
