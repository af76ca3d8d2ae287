//! How long a sample's windows were, and how large their readings: what a certificate's horizon
//! and tolerance come to in fact. Every window counts, so none of it depends on the draw.

use super::{Window, Windows};
use crate::model::{Bank, Layout, MAX_INPUTS, MAX_PARAMETERS, MAX_STATES, Model, Point, Signal};
use crate::stored::stored;

/// The relative error of rounding to f32.
const U: f32 = f32::EPSILON / 2.0;
/// The relative step of a difference quotient: √U.
const NUDGE: f32 = 1.0 / 4096.0;

/// From the first to the last reading of a certificate's windows, in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Span {
    /// At least `horizon` − ½ periods.
    pub shortest: f32,
    /// For a regression, less than `horizon` + 1 periods.
    pub longest: f32,
}
stored!(Span { shortest, longest });

impl Span {
    /// The narrowest that holds all of these.
    pub(crate) fn around(spans: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        spans.into_iter().flatten().reduce(|a, b| Self {
            shortest: a.shortest.min(b.shortest),
            longest: a.longest.max(b.longest),
        })
    }
}

/// What a certificate loses if its readings were finer numbers before they became f32.
///
/// The cure for a large figure is to subtract a constant from a reading before it is rounded.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rounding {
    /// By how much the tolerance and the mean error widen, in the state's unit; infinite if the
    /// drift is undefined at the largest readings. The state's own share is a bound. That of the
    /// inputs is an estimate, from the drift's slopes at those readings.
    pub size: f32,
    /// So many windows are left out of `size`, since their own two readings may be off by more
    /// than a quarter of the tolerance. Count them as misses.
    pub coarse_windows: u64,
}

#[derive(Debug, Clone, Copy)]
pub struct Extent {
    pub span: Span,
    /// The readings farthest from zero at the ends of windows.
    states: [f32; MAX_STATES],
    inputs: [f32; MAX_INPUTS],
    coarse: [u64; MAX_STATES],
}
stored!(Extent { span, states, inputs, coarse });

impl Extent {
    /// Of no window.
    pub const EMPTY: Self = Self {
        span: Span { shortest: f32::INFINITY, longest: 0.0 },
        ..<Self as crate::stored::Stored>::ZERO
    };

    /// Adds the window that has just been completed, and that spanned so many `seconds`.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn add(&mut self, windows: &Windows, seconds: f32, layout: &Layout) {
        if seconds < self.span.shortest {
            self.span.shortest = seconds;
        }
        if seconds > self.span.longest {
            self.span.longest = seconds;
        }
        for (index, state) in layout.states().iter().enumerate() {
            let Some(&Window { start, end, .. }) = windows.window(index) else { break };
            // Undoing a wrap rounds the reading, the turns (twice) and their sum.
            let turns = state.wrap.map_or(0.0, |_| (end - windows.last().states[index]).abs());
            let end = if turns > 0.0 { 2.0 * end.abs() + 3.0 * turns } else { end };
            if state.tolerance.is_some_and(|within| 4.0 * U * (start.abs() + end.abs()) > within) {
                self.coarse[index] = self.coarse[index].wrapping_add(1);
            }
            raise(&mut self.states[index], start);
            raise(&mut self.states[index], end);
        }
        for (peak, &input) in
            self.inputs.iter_mut().zip(&windows.last()[Bank::Inputs]).take(layout.shape.inputs)
        {
            raise(peak, input);
        }
    }

    /// To first order, `2u |x| + span · Σ |∂ drift / ∂ z| · 2u |z|` over all that the drift reads,
    /// where x is the state's largest reading and z the largest of the signal read. The 2 is for
    /// a second reading, or for a constant that is subtracted from the first. In a window that is
    /// not coarse, the first term is at most a quarter of the tolerance.
    pub fn rounding(&self, model: &impl Model, state: usize, parameters: &[f32]) -> Rounding {
        let layout = model.layout();
        let peak = Point::of(self.states, self.inputs);
        let terms = |at: &Point| {
            let mut features = [0.0; MAX_PARAMETERS];
            (model.drift(state, at, &mut features), features)
        };
        let (offset, features) = terms(&peak);
        // Term by term, so that nothing cancels.
        let distance = |(other, others): (f32, [f32; MAX_PARAMETERS])| {
            let each = parameters.iter().zip(features).zip(others);
            each.fold((other - offset).abs(), |sum, ((p, a), b)| sum + (p * (b - a)).abs())
        };
        let mut moved = 0.0;
        let mut nudge = |change: &dyn Fn(&mut Point)| {
            let mut at = peak;
            change(&mut at);
            moved += distance(terms(&at));
        };
        for index in 0..layout.states().len() {
            nudge(&|at| at.states[index] *= 1.0 - NUDGE);
        }
        for index in 0..layout.shape.inputs.min(MAX_INPUTS) {
            nudge(&|at| at[Bank::Inputs][index] *= 1.0 - NUDGE);
            nudge(&|at| {
                at[Bank::Rates][index] = NUDGE * peak[Bank::Inputs][index] / layout.shape.period
            });
        }
        for (index, lag) in layout.lags().iter().enumerate() {
            let signal = match lag.of {
                Signal::State(of) => peak.state(of.into()),
                Signal::Input(of) => peak.input(of.into()),
            };
            nudge(&|at| at[Bank::LagGaps][index] = NUDGE * signal);
        }
        // Each step's addition rounds too, and so does a parameter in print.
        let sums = distance((0.0, [0.0; MAX_PARAMETERS])) * (layout.horizon + 2) as f32;
        let drift = 2.0 * moved / NUDGE + sums;
        let tolerance = layout.states().get(state).and_then(|state| state.tolerance);
        let own = (2.0 * U * peak.state(state).abs()).min(tolerance.unwrap_or(f32::MAX) / 4.0);
        let size = own + U * self.span.longest * drift;
        Rounding {
            size: if size.is_nan() { f32::INFINITY } else { size.next_up() },
            coarse_windows: self.coarse.get(state).copied().unwrap_or(0),
        }
    }
}

#[inline]
fn raise(peak: &mut f32, value: f32) {
    if value.abs() > peak.abs() {
        core::hint::cold_path();
        *peak = value;
    }
}
