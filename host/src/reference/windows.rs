//! The device's forecast windows, on the log's own numbers in f64.
//!
//! The device says where a window ends; nothing else here is its arithmetic.

use sdecert_core::forecast::{Cut, DropCause};
use sdecert_core::model::{MAX_INPUTS, MAX_LAGS, MAX_PARAMETERS, MAX_STATES};

use super::nearest;
use crate::model::{ForecastModel, Model, Signal, Values};
#[cfg(feature = "cli")]
use crate::output::quantity::Span;

/// One state over one window. The forecast of its change is `features · θ`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Window {
    pub features: [f64; MAX_PARAMETERS],
    /// The integral of the part of the drift that has no parameter.
    pub known: f64,
    pub start: f64,
    pub end: f64,
}

impl Window {
    /// The error of repeating the first reading.
    pub fn movement(&self) -> f64 {
        self.end - self.start
    }

    pub fn change(&self) -> f64 {
        self.movement() - self.known
    }

    pub fn error(&self, parameters: &[f64]) -> f64 {
        self.change() - self.features.iter().zip(parameters).map(|(a, b)| a * b).sum::<f64>()
    }

    /// How far f64 itself may put an error from that of the log's decimals.
    pub fn resolution(&self, tolerance: f64) -> f64 {
        f64::EPSILON * (self.start.abs() + self.end.abs() + tolerance)
    }

    /// Whether an error is within the tolerance, whoever made it. A step from 20.2 to 20.3 is
    /// within 0.1, though not in f64.
    pub fn is_hit(&self, error: f64, tolerance: f64) -> bool {
        error.abs() <= tolerance + self.resolution(tolerance)
    }
}

/// The states, and then the inputs.
type Reading = [f64; MAX_STATES + MAX_INPUTS];

pub struct Windows<'m> {
    model: &'m Model,
    compiled: ForecastModel,
    /// A longer step, in nanoseconds, restarts the lags, as a step back does.
    longest_step: i128,
    stamp: i128,
    /// The last whole reading, its `lag(x) − x`, and its stamp unless there was a restart since.
    last: Reading,
    gaps: [f64; MAX_LAGS],
    last_stamp: Option<i128>,
    /// Whether that is the last row.
    open: bool,
    /// The open window's first stamp and lags, once it has a step.
    start: Option<(i128, [f64; MAX_LAGS])>,
    windows: [Window; MAX_STATES],
    /// The last step's length, and the share of each lag's gap that outlasts it.
    decay: (i128, f64, [f64; MAX_LAGS]),
    /// The seconds of the shortest and of the longest window.
    span: Option<[f64; 2]>,
}

impl<'m> Windows<'m> {
    pub fn new(model: &'m Model, compiled: ForecastModel, longest_step: i128) -> Self {
        Self {
            model,
            compiled,
            longest_step,
            stamp: 0,
            last: [0.0; _],
            gaps: [0.0; _],
            last_stamp: None,
            open: false,
            start: None,
            windows: Default::default(),
            decay: (0, 0.0, [1.0; MAX_LAGS]),
            span: None,
        }
    }

    /// Takes a row, whose values are the states and then the inputs, and what the device made of it.
    pub fn push(&mut self, nanoseconds: i128, value: impl Fn(usize) -> Option<f64>, cut: Cut) {
        let step = nanoseconds - std::mem::replace(&mut self.stamp, nanoseconds);
        if !(0..=self.longest_step).contains(&step) {
            (self.last_stamp, self.gaps) = (None, [0.0; _]);
        }
        let (mut next, states) = (Reading::default(), self.model.states.len());
        for (index, slot) in next[..states + self.model.inputs.len()].iter_mut().enumerate() {
            let Some(value) = value(index) else {
                (self.open, self.start) = (false, None);
                return;
            };
            *slot = value;
        }
        let steps = std::mem::replace(&mut self.open, true) && !matches!(cut, Cut::Dropped(_));
        if let Some(stamp) = self.last_stamp.replace(nanoseconds) {
            let mut step = nanoseconds - stamp;
            if cut == Cut::Dropped(DropCause::Gap) && self.holds_inputs() {
                // Any change comes in the gap's last period.
                let period = (self.model.time.period * 1e9) as i128;
                self.decay(std::mem::replace(&mut step, period) - period);
                self.gaps.iter_mut().zip(&self.decay.2).for_each(|(gap, keep)| *gap *= keep);
            }
            let seconds = self.decay(step);
            if steps {
                self.step(stamp, &next, seconds);
            }
            for ((gap, keep), lag) in self.gaps.iter_mut().zip(&self.decay.2).zip(&self.model.lags)
            {
                let (of, wrap) = match lag.of {
                    Signal::State(state) => (state, self.model.states[state].wrap),
                    Signal::Input(input) => (states + input, None),
                };
                let left = keep * (*gap - (nearest(next[of], self.last[of], wrap) - self.last[of]));
                // A subnormal would be slow.
                *gap = if left.is_normal() { left } else { 0.0 };
            }
        }
        self.last = next;
        if cut != Cut::Open
            && let (Some((first, _)), Cut::Complete) = (self.start.take(), cut)
        {
            let seconds = (nanoseconds - first) as f64 / 1e9;
            let [shortest, longest] = self.span.unwrap_or([seconds; 2]);
            self.span = Some([shortest.min(seconds), longest.max(seconds)]);
        }
    }

    /// A state's part of the window, right after [`Cut::Complete`].
    pub fn window(&self, state: usize) -> &Window {
        &self.windows[state]
    }

    /// Whether the device must be told that the inputs hold over every gap.
    pub fn holds_inputs(&self) -> bool {
        self.model.holds_lagged_inputs()
    }

    /// Of all complete windows.
    #[cfg(feature = "cli")]
    pub fn span(&self) -> Option<Span> {
        self.span.map(|[shortest, longest]| Span { shortest, longest })
    }

    /// Makes ready for a step, and returns its seconds.
    fn decay(&mut self, nanoseconds: i128) -> f64 {
        let (cached, seconds, keep) = &mut self.decay;
        if std::mem::replace(cached, nanoseconds) != nanoseconds {
            *seconds = nanoseconds as f64 / 1e9;
            for (keep, lag) in keep.iter_mut().zip(&self.model.lags) {
                *keep = libm::exp(-*seconds / lag.seconds);
            }
        }
        *seconds
    }

    /// One Euler step from the last reading, whose states are replaced by those foreseen.
    fn step(&mut self, stamp: i128, next: &Reading, seconds: f64) {
        let (drifts, mut at) = (&self.compiled.drifts, Values::default());
        let (_, start_gaps) = self.start.get_or_insert_with(|| {
            for (window, &start) in self.windows.iter_mut().zip(&self.last[..drifts.len()]) {
                *window = Window { start, end: start, ..Window::default() };
            }
            (stamp, self.gaps)
        });
        let advance = |state: usize| match drifts[state].parameters.is_empty() {
            true => self.windows[state].known,
            false => 0.0,
        };
        for state in 0..drifts.len() {
            at.states[state] = self.windows[state].start + advance(state);
        }
        for (index, lag) in self.model.lags.iter().enumerate() {
            at.lag_gaps[index] = match lag.of {
                Signal::State(state) => start_gaps[index] - advance(state),
                Signal::Input(_) => self.gaps[index],
            };
        }
        for input in 0..self.model.inputs.len() {
            at.inputs[input] = self.last[drifts.len() + input];
            at.rates[input] = (next[drifts.len() + input] - at.inputs[input]) / seconds;
        }
        for (state, (window, drift)) in self.windows.iter_mut().zip(drifts).enumerate() {
            window.end = nearest(next[state], window.end, self.model.states[state].wrap);
            window.known += drift.offset.evaluate(&at) * seconds;
            for (sum, feature) in window.features.iter_mut().zip(&drift.features) {
                *sum += feature.evaluate(&at) * seconds;
            }
        }
    }
}
