//! Turns records into rows, counting their flaws.

use super::clock::{self, Clock, Step};
use super::layout::VALUES;
use super::notation::{self, Doubt, Notation};
use super::summary::{Cause, Ledger, Origin};
use super::table::Record;
use super::{MAX_WANTED, Spec, decode, number, quoted};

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
    pub(super) origin: Origin,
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
    pub count: u64,
    pub sparse: bool,
    names: Vec<String>,
    /// As f32, since a logger that holds -999.9 in a float may print -999.900024.
    placeholders: Vec<f32>,
    /// For each column, the rows without a value.
    absences: [u64; MAX_WANTED],
}

impl Rows {
    pub fn new(spec: &Spec) -> Self {
        // Far beyond any step between stamps, and safe to multiply.
        let period = ((spec.period * 1e9).round() as i128).clamp(1, 1 << 100);
        Self {
            notation: Notation::new(spec, period),
            clock: Clock::new(period),
            count: 0,
            sparse: false,
            names: spec.columns.clone(),
            placeholders: spec.missing.iter().map(|&value| value as f32).collect(),
            absences: [0; _],
        }
    }

    /// None for a record without a readable time. Counts nothing while there is doubt.
    #[inline]
    pub fn read(&mut self, record: &Record, ledger: &mut Ledger) -> Result<Option<Row>, Doubt> {
        let origin = record.context.origin;
        let mut values = [f64::NAN; MAX_WANTED];
        let stamp = self.notation.read(record, &mut values)?;
        let Some(tick) = stamp.and_then(|stamp| self.clock.tick(stamp)) else {
            let text = || Some(quoted(&decode(&notation::whole_stamp(record))));
            ledger.count(Cause::UnreadableTime, origin, text);
            return Ok(None);
        };
        if !values[..self.names.len()].iter().all(|&value| self.is_reading(value)) {
            self.blank_out(record, &mut values, ledger);
        }
        let flaw = match tick.step {
            Step::First | Step::Regular => tick.wrapped.then_some(Cause::Wrap),
            Step::Gap | Step::Repeated if self.sparse => None,
            Step::Gap => Some(Cause::Gap),
            Step::Repeated => Some(Cause::RepeatedStamp),
            Step::Backward => Some(Cause::BackwardStep),
        };
        if let Some(cause) = flaw {
            let length = || format!("{} s", clock::seconds(tick.elapsed.abs()));
            ledger.count(cause, origin, || {
                matches!(cause, Cause::Gap | Cause::BackwardStep).then(length)
            });
        }
        self.count += 1;
        Ok(Some(Row {
            number: self.count,
            nanoseconds: tick.nanoseconds,
            step: tick.step,
            values,
            origin,
        }))
    }

    #[inline]
    fn is_reading(&self, value: f64) -> bool {
        (value as f32).is_finite() && !self.placeholders.contains(&(value as f32))
    }

    /// Marks the values that are no readings, and counts the row once for each cause.
    fn blank_out(&mut self, record: &Record, values: &mut [f64], ledger: &mut Ledger) {
        let mut firsts = [(Cause::MissingValue, None), (Cause::NotANumber, None)];
        for (index, value) in values[..self.names.len()].iter_mut().enumerate() {
            if !self.is_reading(*value) {
                let is_declared = self.placeholders.contains(&(*value as f32));
                let is_missing = is_declared || number::is_absent(record.cell(VALUES + index));
                firsts[usize::from(!is_missing)].1.get_or_insert(index);
                self.absences[index] += 1;
                *value = f64::NAN;
            }
        }
        for (cause, index) in firsts {
            let Some(index) = index else { continue };
            ledger.count(cause, record.context.origin, || {
                let cell = decode(record.cell(VALUES + index));
                Some(format!("{} under {}", quoted(&cell), quoted(&self.names[index])))
            });
        }
    }

    /// A column that has had no value in any row.
    pub fn empty_column(&self) -> Option<&str> {
        let mut columns = self.names.iter().zip(self.absences);
        columns.find(|&(_, absences)| absences == self.count).map(|(name, _)| name.as_str())
    }
}
