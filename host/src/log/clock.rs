//! Judges the step from each stamp to the next.

use std::mem::discriminant;

use super::TimeUnit;
use super::stamp::{DAY, HOUR, SECOND};
use super::steps::Steps;

/// How a row's stamp follows the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    First,
    Regular,
    /// One and a half periods, or more.
    Gap,
    Repeated,
    Backward,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Count(TimeUnit),
    Date,
    TimeOfDay,
    /// The row's place in a log with no time.
    Row,
}

#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    pub nanoseconds: i128,
    pub kind: Kind,
}

/// A stamp on the unwrapped clock.
pub struct Tick {
    pub nanoseconds: i128,
    pub elapsed: i128,
    pub step: Step,
    pub wrapped: bool,
}

pub struct Clock {
    pub period: i128,
    pub steps: Steps,
    gap: i128,
    first: Option<Stamp>,
    /// As written.
    last: i128,
    /// What the wraps so far add up to.
    carry: i128,
}

impl Clock {
    pub fn new(period: i128) -> Self {
        let gap = period + (period + 1) / 2;
        Self { period, steps: Steps::new(), gap, first: None, last: 0, carry: 0 }
    }

    /// None for a stamp of another kind than the first, which is the stump of a damaged one.
    #[inline]
    pub fn tick(&mut self, stamp: Stamp) -> Option<Tick> {
        let Stamp { nanoseconds, kind } = stamp;
        let Some(first) = &self.first else {
            (self.first, self.last) = (Some(stamp), nanoseconds);
            return Some(Tick { nanoseconds, elapsed: 0, step: Step::First, wrapped: false });
        };
        if discriminant(&kind) != discriminant(&first.kind) {
            return None;
        }
        let mut elapsed = nanoseconds - self.last;
        let wrap = if elapsed < 0 { self.wrap(kind, elapsed) } else { None };
        if let Some(range) = wrap {
            elapsed += range;
            self.carry += range;
        }
        self.last = nanoseconds;
        let step = match elapsed {
            ..0 => Step::Backward,
            0 => {
                self.steps.repeats += 1;
                Step::Repeated
            }
            _ => {
                self.steps.add(elapsed);
                if elapsed < self.gap { Step::Regular } else { Step::Gap }
            }
        };
        Some(Tick { nanoseconds: nanoseconds + self.carry, elapsed, step, wrapped: wrap.is_some() })
    }

    /// The range of a clock that has just overflowed: adding it makes the step one period.
    /// A reboot falls from anywhere, so it does not fit.
    #[cold]
    fn wrap(&self, kind: Kind, elapsed: i128) -> Option<i128> {
        let ranges = match kind {
            Kind::Date | Kind::Row => vec![],
            Kind::TimeOfDay => vec![HOUR, DAY],
            // Firmware often prints a counter of milliseconds or microseconds as seconds.
            Kind::Count(unit) => [unit, TimeUnit::Milliseconds, TimeUnit::Microseconds]
                .into_iter()
                .flat_map(|tick| [16, 24, 31, 32].map(|bits| tick.nanoseconds() << bits))
                .collect(),
        };
        ranges.into_iter().find(|&range| {
            self.last < range
                && range >= 8 * self.period
                && is_one_period(elapsed + range, self.period)
        })
    }

    /// The unit of numeric stamps.
    pub fn unit(&self) -> Option<TimeUnit> {
        match self.first?.kind {
            Kind::Count(unit) => Some(unit),
            _ => None,
        }
    }

    /// Whether the stamps are dates, or Unix stamps from 2001 to 2096.
    pub fn is_calendar(&self) -> bool {
        self.first.is_some_and(|first| {
            first.kind == Kind::Date
                || (1_000_000_000..4_000_000_000).contains(&(first.nanoseconds / SECOND))
        })
    }
}

pub fn is_one_period(elapsed: i128, period: i128) -> bool {
    (period..3 * period).contains(&(2 * elapsed))
}

#[inline]
pub fn seconds(nanoseconds: i128) -> f64 {
    // The conversion from i64 is one instruction, and that from i128 a long call.
    i64::try_from(nanoseconds).map_or_else(|_| nanoseconds as f64, |small| small as f64) / 1e9
}
