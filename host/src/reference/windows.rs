//! The device's forecast windows, on the log's own numbers in f64.
//!
//! The device says where a window ends; nothing else here is its arithmetic.

use sdecert_core::forecast::Cut;
use sdecert_core::model::{MAX_LAGS, MAX_PARAMETERS, MAX_STATES};

use crate::model::{ForecastModel, Model, Signal, Values};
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

pub struct Windows<'m> {
    model: &'m Model,
    compiled: ForecastModel,
    /// A longer step, in nanoseconds, restarts the lags, as a step back does.
    longest_step: i128,
    stamp: i128,
    /// The last whole reading since a restart, and its stamp.
    last: Option<(Values<'static>, i128)>,
    /// Whether that is the last row.
    open: bool,
    /// The open window's first stamp and lags, once it has a step.
    start: Option<(i128, [f64; MAX_LAGS])>,
    windows: [Window; MAX_STATES],
    /// The last step's length, and the share of each lag's gap that outlasts it.
    decay: (i128, f64, [f64; MAX_LAGS]),
    span: Option<Span>,
}

impl<'m> Windows<'m> {
    pub fn new(model: &'m Model, compiled: ForecastModel, longest_step: i128) -> Self {
        Self {
            model,
            compiled,
            longest_step,
            stamp: 0,
            last: None,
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
            self.last = None;
        }
        let Some(mut next) = self.whole(value) else {
            (self.open, self.start) = (false, None);
            return;
        };
        let steps = std::mem::replace(&mut self.open, true) && !matches!(cut, Cut::Dropped(_));
        if let Some((last, stamp)) = self.last {
            let (seconds, keep) = self.decay(nanoseconds - stamp);
            for (index, lag) in self.model.lags.iter().enumerate() {
                let moved = match lag.of {
                    Signal::State(of) => next.states[of] - last.states[of],
                    Signal::Input(of) => next.inputs[of] - last.inputs[of],
                };
                let gap = keep[index] * (last.lag_gaps[index] - moved);
                // A subnormal would be slow.
                next.lag_gaps[index] = if gap.is_normal() { gap } else { 0.0 };
            }
            if steps {
                self.step(last, stamp, &next, seconds);
            }
        }
        self.last = Some((next, nanoseconds));
        if cut != Cut::Open
            && let (Some((first, _)), Cut::Complete) = (self.start.take(), cut)
        {
            let seconds = (nanoseconds - first) as f64 / 1e9;
            let span = self.span.get_or_insert(Span { shortest: seconds, longest: seconds });
            *span =
                Span { shortest: span.shortest.min(seconds), longest: span.longest.max(seconds) };
        }
    }

    /// A state's part of the window, right after [`Cut::Complete`].
    pub fn window(&self, state: usize) -> &Window {
        &self.windows[state]
    }

    /// Of all complete windows.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    fn whole(&self, value: impl Fn(usize) -> Option<f64>) -> Option<Values<'static>> {
        let (mut values, states) = (Values::default(), self.model.states.len());
        let slots = values.states[..states].iter_mut();
        for (index, slot) in slots.chain(&mut values.inputs[..self.model.inputs.len()]).enumerate()
        {
            *slot = value(index)?;
        }
        Some(values)
    }

    fn decay(&mut self, nanoseconds: i128) -> (f64, [f64; MAX_LAGS]) {
        let (cached, seconds, keep) = &mut self.decay;
        if std::mem::replace(cached, nanoseconds) != nanoseconds {
            *seconds = nanoseconds as f64 / 1e9;
            for (keep, lag) in keep.iter_mut().zip(&self.model.lags) {
                *keep = libm::exp(-*seconds / lag.seconds);
            }
        }
        (*seconds, *keep)
    }

    /// One Euler step from the reading `at`, whose states are replaced by those foreseen.
    fn step(&mut self, mut at: Values, stamp: i128, next: &Values, seconds: f64) {
        if self.start.is_none() {
            self.windows =
                std::array::from_fn(|i| Window { start: at.states[i], ..Window::default() });
        }
        let (_, gaps) = *self.start.get_or_insert((stamp, at.lag_gaps));
        let drifts = &self.compiled.drifts;
        let advance = |state: usize| match drifts[state].parameters.is_empty() {
            true => self.windows[state].known,
            false => 0.0,
        };
        for state in 0..drifts.len() {
            at.states[state] = self.windows[state].start + advance(state);
        }
        for (index, lag) in self.model.lags.iter().enumerate() {
            if let Signal::State(state) = lag.of {
                at.lag_gaps[index] = gaps[index] - advance(state);
            }
        }
        for input in 0..self.model.inputs.len() {
            at.rates[input] = (next.inputs[input] - at.inputs[input]) / seconds;
        }
        for ((window, drift), end) in self.windows.iter_mut().zip(drifts).zip(next.states) {
            window.end = end;
            window.known += drift.offset.evaluate(&at) * seconds;
            for (sum, feature) in window.features.iter_mut().zip(&drift.features) {
                *sum += feature.evaluate(&at) * seconds;
            }
        }
    }
}
