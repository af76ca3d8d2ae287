//! Turns records into rows, counting their flaws.

use super::clock::{self, Clock, Step};
use super::column::{VALUES, Wanted};
use super::hold::Inputs;
use super::notation::{Ambiguity, Notation};
use super::series::{Census, Mixed};
use super::summary::{Cause, Position, Tallies};
use super::table::Record;
use super::{Column, MAX_WANTED, Spec, number, quoted_cell, stamp};

/// One row of a log.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// Counted from 1 over all files.
    pub number: u64,
    /// Since 1970 for dates. Wraps of the clock are undone.
    pub nanoseconds: i128,
    pub step: Step,
    /// NaN where missing.
    values: [f64; MAX_WANTED],
    pub position: Position,
}

impl Row {
    /// The value in the spec's column `index`, unless it is missing. It is finite even as an f32.
    #[inline]
    pub fn value(&self, index: usize) -> Option<f64> {
        self.values.get(index).copied().filter(|value| !value.is_nan())
    }

    /// The stamp, rounded: for charts, not for differences.
    #[inline]
    pub fn seconds(&self) -> f64 {
        clock::seconds(self.nanoseconds)
    }
}

pub struct Rows {
    pub notation: Notation,
    pub clock: Clock,
    /// The row that was read last; its number is 0 before the first.
    pub last: Row,
    pub sparse: bool,
    columns: Vec<Column>,
    inputs: Inputs,
    holds: bool,
    census: Census,
    placeholders: Vec<f64>,
    /// For each column, the rows without a value.
    absences: [u64; MAX_WANTED],
}

impl Rows {
    pub fn new(spec: &Spec) -> Self {
        let inputs = Inputs::new(spec);
        Self {
            notation: Notation::new(spec),
            clock: Clock::new(spec.nanoseconds()),
            last: Row {
                number: 0,
                nanoseconds: 0,
                step: Step::First,
                values: [f64::NAN; _],
                position: Position { file: 0, line: 0 },
            },
            sparse: false,
            columns: spec.columns.clone(),
            holds: inputs.any_holds(),
            inputs,
            census: Census::new(Wanted::new(spec).slots(), spec.nanoseconds()),
            placeholders: spec.missing.clone(),
            absences: [0; _],
        }
    }

    /// Makes `record` the last row. False if it has no readable time, and nothing is counted while
    /// it is ambiguous; the last row's values are spoilt in both cases.
    #[inline(always)]
    pub fn read(
        &mut self,
        record: &Record,
        labels: &[Column],
        tallies: &mut Tallies,
    ) -> Result<bool, Ambiguity> {
        let position = record.context.position;
        let stamp = self.notation.read(record, &mut self.last.values)?;
        let Some(tick) = stamp.and_then(|stamp| self.clock.tick(stamp)) else {
            tallies.count(Cause::UnreadableTime, position, || Some(self.unreadable_stamp(record)));
            return Ok(false);
        };
        if self.holds {
            self.inputs.fill(record, &mut self.last.values);
        }
        if !self.last.values[..self.columns.len()].iter().all(|&value| self.is_reading(value)) {
            self.mark_missing(record, tallies);
        }
        self.census.add(record, labels, tick.nanoseconds, self.last.values[0]);
        let flaw = match tick.step {
            Step::First | Step::Regular => tick.wrapped.then_some(Cause::Wrap),
            Step::Gap | Step::Repeated if self.sparse => None,
            Step::Gap => Some(Cause::Gap),
            Step::Repeated => Some(Cause::RepeatedStamp),
            Step::Backward => Some(Cause::BackwardStep),
        };
        if let Some(cause) = flaw {
            let length = || format!("{} s", clock::seconds(tick.elapsed.abs()));
            tallies.count(cause, position, || {
                matches!(cause, Cause::Gap | Cause::BackwardStep).then(length)
            });
        }
        let row = &mut self.last;
        row.number += 1;
        (row.nanoseconds, row.step, row.position) = (tick.nanoseconds, tick.step, position);
        Ok(true)
    }

    fn unreadable_stamp(&self, record: &Record) -> String {
        let text = self.notation.whole_stamp(record);
        let zone = stamp::unknown_zone(&text).map_or(String::new(), |letters| {
            let letters = String::from_utf8_lossy(letters);
            format!(": the zone {letters} has no certain offset, so write one such as +01:00 in its place, or end a `format` in {letters}")
        });
        quoted_cell(&text) + &zone
    }

    pub fn mixed(&self, labels: &[Column], is_whole: bool) -> Option<(usize, Mixed)> {
        self.census.mixed(labels, is_whole)
    }

    /// What is wrong with `period`, and the cure.
    pub fn advice(&self) -> Option<String> {
        self.clock.steps.advice(clock::seconds(self.clock.period), self.clock.unit(), self.sparse)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.inputs.warnings(&self.columns, self.last.number)
    }

    #[inline]
    fn is_reading(&self, value: f64) -> bool {
        (value as f32).is_finite() && (self.placeholders.is_empty() || !self.is_placeholder(value))
    }

    /// A logger that holds -999.9 in a float may print -999.900024, so a placeholder's f32 counts
    /// too, to as many digits as `value` has. Other numbers that round to that f32 are readings.
    #[inline]
    fn is_placeholder(&self, value: f64) -> bool {
        let prints_as_value = |float: f32| {
            let shortest = format!("{value:e}");
            let digits =
                shortest.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit);
            format!("{float:.*e}", digits.count() - 1) == shortest
        };
        self.placeholders.iter().any(|&missing| {
            value == missing || value as f32 == missing as f32 && prints_as_value(missing as f32)
        })
    }

    /// Marks the values that are no readings, and counts the row once for each cause.
    #[cold]
    fn mark_missing(&mut self, record: &Record, tallies: &mut Tallies) {
        self.inputs.count_empty(record);
        let mut firsts = [(Cause::MissingValue, None), (Cause::NotANumber, None)];
        for index in 0..self.columns.len() {
            let value = self.last.values[index];
            if !self.is_reading(value) {
                let is_declared = self.is_placeholder(value);
                let is_missing = is_declared || number::is_absent(record.cell(VALUES + index));
                firsts[usize::from(!is_missing)].1.get_or_insert(index);
                self.absences[index] += 1;
                self.last.values[index] = f64::NAN;
            }
        }
        for (cause, index) in firsts {
            let Some(index) = index else { continue };
            tallies.count(cause, record.context.position, || {
                let cell = quoted_cell(record.cell(VALUES + index));
                Some(format!("{cell} under {}", self.columns[index]))
            });
        }
    }

    /// A column that has had no value in any row.
    pub fn empty_column(&self) -> Option<&Column> {
        let mut columns = self.columns.iter().zip(self.absences);
        columns.find(|&(_, absences)| absences == self.last.number).map(|(column, _)| column)
    }
}
