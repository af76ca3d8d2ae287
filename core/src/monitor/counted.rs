//! The exact count of the forecasts that a filter really made over a stretch, and the anytime
//! bound on it.

use crate::bounds::{self, MeanLoss, Sample};
use crate::forecast::{CAP, Span, in_units};
use crate::math::{self, Interval, TwoFloat};
use crate::stored::{Stored, stored};

/// How a sensor's forecasts did on the windows of its certificate. These are the forecasts that
/// the device really made, learning as it went.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Counted {
    /// Of the model's forecasts.
    pub model: Score,
    /// Of repeating each window's first reading.
    pub persistence: Score,
    /// The mean, over those windows, of each forecast's chance of a hit given all that came before
    /// it is at least this. That tells skill from luck, and is one of the statements that share
    /// the device's confidence. It says nothing of later windows.
    pub expected_hit_rate_at_least: f32,
    /// How long the windows were, leaving out any in which the clock broke: those are misses.
    pub span: Option<Span>,
}

/// Counts over some windows. Errors are in the sensor's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Score {
    /// So many were within the tolerance.
    pub hits: u64,
    /// Rounded up, with each error counted as at most twice the tolerance.
    pub mean_error: f32,
    /// Uncapped; `None` if any forecast was no number.
    pub rms_error: Option<f32>,
}

/// The running sums of one sensor's stretch.
#[derive(Debug, Clone, Copy)]
pub struct Count {
    model: Sums,
    persistence: Sums,
    pub span: Option<Span>,
    /// The most that rounding moved the error of a window that was not made a miss for it.
    pub rounding: f32,
}
stored!(Count { model, persistence, span, rounding });

#[derive(Debug, Clone, Copy)]
struct Sums {
    hits: u64,
    /// In units of the cap.
    capped: MeanLoss,
    /// In tolerances.
    squares: TwoFloat,
}
stored!(Sums { hits, capped, squares });

impl Count {
    pub const EMPTY: Self = Self::ZERO;

    /// Adds a window. With no `rounding` its `error` is not to be trusted, and is a miss.
    pub fn add(
        &mut self,
        [error, movement]: [f32; 2],
        rounding: Option<f32>,
        seconds: Option<f32>,
        tolerance: f32,
    ) {
        self.model.add(error, rounding.is_some(), tolerance);
        self.persistence.add(movement, true, tolerance);
        self.rounding = self.rounding.max(rounding.unwrap_or(0.0));
        let span = seconds.map(|seconds| Span { shortest: seconds, longest: seconds });
        self.span = Span::around([self.span, span]);
    }

    pub fn windows(&self) -> u64 {
        self.model.capped.count()
    }

    fn share(&self, windows: u64) -> Interval {
        Interval::count(windows) / Interval::count(self.windows())
    }

    /// The share of hits, rounded down.
    pub fn hit_rate(&self) -> Option<f32> {
        match self.windows().checked_sub(self.model.hits)? {
            0 => Some(1.0),
            _ => self.share(self.model.hits).max(0.0).lower(),
        }
    }

    /// `delta` is the chance that the anytime bound is false.
    pub fn counted(&self, delta: f32, tolerance: f32) -> Option<Counted> {
        let misses = self.share(self.windows().checked_sub(self.model.hits)?);
        let sample = Sample::new(self.windows(), delta).ok()?;
        let expected = bounds::catoni_anytime(sample, misses.min(1.0).upper()?, 0.0).ok()?;
        Some(Counted {
            model: self.model.score(tolerance)?,
            persistence: self.persistence.score(tolerance)?,
            expected_hit_rate_at_least: (Interval::ONE - expected).lower()?.max(0.0),
            span: self.span,
        })
    }
}

impl Sums {
    #[inline(never)]
    fn add(&mut self, error: f32, trusted: bool, tolerance: f32) {
        let size = error.abs() / tolerance;
        self.hits = self.hits.wrapping_add((trusted && error.abs() <= tolerance).into());
        self.capped.push(if trusted { size * ((1.0 + 2.0 * f32::EPSILON) / CAP) } else { 1.0 });
        self.squares += size * size;
    }

    fn score(&self, tolerance: f32) -> Option<Score> {
        let rms = tolerance * math::sqrt(self.squares.value() / self.capped.count() as f32);
        Some(Score {
            hits: self.hits,
            mean_error: in_units(Interval::exact(CAP * self.capped.upper().ok()?), tolerance)?,
            rms_error: rms.is_finite().then_some(rms),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn a_forecast_that_is_not_trusted_is_a_miss_at_the_cap() {
        let mut count = Count::EMPTY;
        for (error, rounding) in
            [(0.5, Some(1e-6)), (-2.0, Some(0.0)), (5.0, Some(0.0)), (1.0, None)]
        {
            count.add([error, 3.0], rounding, Some(1.0 + error.abs()), 2.0);
        }
        let counted = count.counted(0.01, 2.0).unwrap();
        assert_eq!((counted.model.hits, counted.persistence.hits), (2, 0));
        assert!((0.499_999..=0.5).contains(&count.hit_rate().unwrap()));
        assert!((2.625..2.625_01).contains(&counted.model.mean_error));
        assert_close(counted.model.rms_error.unwrap(), 2.75, 1e-6);
        assert_eq!(counted.span, Some(Span { shortest: 1.5, longest: 6.0 }));

        count.add([f32::NAN, 0.0], None, None, 2.0);
        assert_eq!(count.counted(0.01, 2.0).unwrap().model.rms_error, None);
    }
}
