//! Cuts a log into windows of evenly spaced instants.

use super::result::Instants;
use super::setup::Setup;
use crate::failure::{Failure, Result};
use crate::log::{Reader, Row};

/// The rows of one window.
pub struct Cut {
    /// Each with its instant, in order; never empty. In a dense log no two share one.
    pub rows: Vec<(u32, Row)>,
    /// The instants between the last window and this one.
    pub idle: u32,
    /// Of the first instant, and between two, in nanoseconds.
    start: i128,
    period: f64,
    dense: bool,
}

impl Cut {
    pub fn row(&self, step: u32) -> Option<&Row> {
        self.rows.binary_search_by_key(&step, |(step, _)| *step).ok().map(|i| &self.rows[i].1)
    }

    /// What the rows hold in one column.
    pub fn values(&self, column: usize) -> impl Iterator<Item = f64> {
        self.rows.iter().filter_map(move |(_, row)| row.value(column))
    }

    /// The row at an instant, or else the last before it, or else the first.
    pub fn row_near(&self, step: u32) -> &(u32, Row) {
        &self.rows[self.rows.partition_point(|(at, _)| *at <= step).saturating_sub(1)]
    }

    /// The time of an instant. A dense log's instants follow its own stamps.
    pub fn nanoseconds(&self, step: u32) -> i128 {
        let (at, row) = self.row_near(step);
        let (at, base) = if self.dense { (*at, row.nanoseconds) } else { (0, self.start) };
        base + ((f64::from(step) - f64::from(at)) * self.period).round() as i128
    }

    pub fn seconds(&self, step: u32) -> f64 {
        self.nanoseconds(step) as f64 / 1e9
    }
}

pub struct Cutter {
    pub reader: Reader,
    steps: u32,
    period: f64,
    dense: bool,
    /// The row that opens the next window.
    ahead: Option<Row>,
    /// Just after the last window's last instant.
    end: Option<i128>,
    /// Rows that are in no window, since none was filled.
    pub left_over: u64,
    /// Rows less than half a period after the one before.
    pub crowded: u64,
}

impl Cutter {
    pub fn new(reader: Reader, setup: &Setup) -> Self {
        Self {
            reader,
            steps: setup.windows.steps,
            period: setup.model.time.period * 1e9,
            dense: setup.instants == Instants::Drawn,
            ahead: None,
            end: None,
            left_over: 0,
            crowded: 0,
        }
    }

    pub fn next(&mut self) -> Result<Option<Cut>> {
        let cut = if self.dense { self.next_dense()? } else { self.next_sparse()? };
        Ok(cut.map(|mut cut| {
            let idle = self.end.map_or(0.0, |end| self.periods(cut.start - end));
            (cut.idle, self.end) = (idle as u32, Some(cut.nanoseconds(self.steps)));
            cut
        }))
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        self.ahead.take().map(Ok).or_else(|| self.reader.next()).transpose()
    }

    fn periods(&self, nanoseconds: i128) -> f64 {
        (nanoseconds as f64 / self.period).round()
    }

    fn open(&self, start: i128, step: u32, row: Row) -> Cut {
        Cut { rows: vec![(step, row)], idle: 0, start, period: self.period, dense: self.dense }
    }

    /// A window starts at a row. Each later row is a whole number of periods after the one before,
    /// so a clock that runs a little fast or slow loses no instant.
    fn next_dense(&mut self) -> Result<Option<Cut>> {
        while let Some(first) = self.next_row()? {
            let (mut cut, mut last) = (self.open(first.nanoseconds, 0, first), (0, first));
            while last.0 + 1 < self.steps {
                let Some(row) = self.next_row()? else { break };
                let advance = self.periods(row.nanoseconds - last.1.nanoseconds);
                if advance == 0.0 {
                    self.crowded += 1;
                } else if advance > 0.0 && f64::from(last.0) + advance < f64::from(self.steps) {
                    last = (last.0 + advance as u32, row);
                    cut.rows.push(last);
                } else {
                    self.ahead = Some(row);
                    break;
                }
            }
            // A gap that takes less than half of a window leaves misses in it. More ends it.
            let spanned = last.0 + 1;
            if spanned == self.steps || (self.ahead.is_some() && 2 * spanned >= self.steps) {
                return Ok(Some(cut));
            }
            self.left_over += cut.rows.len() as u64;
        }
        Ok(None)
    }

    /// Windows tile the time axis from 0, so that where they lie owes nothing to the rows.
    fn next_sparse(&mut self) -> Result<Option<Cut>> {
        let Some(first) = self.next_row()? else { return Ok(None) };
        let steps = f64::from(self.steps);
        let opening = (self.periods(first.nanoseconds) / steps).floor() * steps;
        let start = if self.period.fract() == 0.0 {
            // Exactly, since stamps since 1970 have more digits than an f64.
            opening as i128 * self.period as i128
        } else {
            (opening * self.period) as i128
        };
        let mut last = self.periods(first.nanoseconds - start).clamp(0.0, steps - 1.0);
        let mut cut = self.open(start, last as u32, first);
        while let Some(row) = self.next_row()? {
            let step = self.periods(row.nanoseconds - start);
            if step >= steps {
                self.ahead = Some(row);
                break;
            }
            if step < last {
                let place = self.reader.place(&row);
                return Err(Failure::input(format!("{place}: time runs backwards; sort the rows")));
            }
            last = step;
            cut.rows.push((step as u32, row));
        }
        Ok(Some(cut))
    }
}
