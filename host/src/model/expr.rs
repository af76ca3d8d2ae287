//! An expression as the user wrote it, and its value in f64.

use std::sync::Arc;

use sdecert_core::model::{MAX_INPUTS, MAX_LAGS};
use sdecert_core::system::MAX_STATES;

use super::Lookup;
use super::diagnostic::Span;

/// A measured quantity, by its index among the model's states or inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    State(usize),
    Input(usize),
}

/// Everything that an expression may read.
#[derive(Debug, Clone, Copy, Default)]
pub struct Values<'a> {
    pub states: [f64; MAX_STATES],
    pub inputs: [f64; MAX_INPUTS],
    /// Each input's change per second.
    pub rates: [f64; MAX_INPUTS],
    /// `lag(x) − x` for each of the model's lags.
    pub lag_gaps: [f64; MAX_LAGS],
    pub time: f64,
    /// In the model's order. One that is left out reads as NaN.
    pub parameters: &'a [f64],
}

impl Values<'_> {
    fn signal(&self, signal: Signal) -> f64 {
        match signal {
            Signal::State(index) => self.states[index],
            Signal::Input(index) => self.inputs[index],
        }
    }
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub(super) kind: Kind,
    pub(super) span: Span,
}

#[derive(Debug, Clone)]
#[repr(u8)] // A tag of its own is quicker to match on.
pub(super) enum Kind {
    Number(f64),
    Parameter(usize),
    Signal(Signal),
    Rate(usize),
    Lag { index: usize, of: Signal },
    Time,
    Binary(Operator, Box<[Expr; 2]>),
    Call(Function, Box<Expr>),
    Lookup(Arc<Lookup>, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Sin,
    Cos,
    Tanh,
    Exp,
    Ln,
    Sqrt,
    Abs,
    Sign,
}

impl Expr {
    /// The value at `at`, with the same bits on every host. NaN where it is undefined.
    #[inline(always)]
    pub fn evaluate(&self, at: &Values) -> f64 {
        match &self.kind {
            Kind::Number(number) => *number,
            Kind::Parameter(index) => at.parameters.get(*index).copied().unwrap_or(f64::NAN),
            Kind::Signal(signal) => at.signal(*signal),
            Kind::Rate(index) => at.rates[*index],
            Kind::Lag { index, of } => at.signal(*of) + at.lag_gaps[*index],
            Kind::Time => at.time,
            _ => self.operate(at),
        }
    }

    /// The recursive part of [`evaluate`](Self::evaluate), apart so that a leaf costs no call.
    #[inline(never)]
    fn operate(&self, at: &Values) -> f64 {
        match &self.kind {
            Kind::Binary(operator, pair) => {
                operator.apply(pair[0].evaluate(at), pair[1].evaluate(at))
            }
            Kind::Call(function, argument) => function.apply(argument.evaluate(at)),
            Kind::Lookup(table, argument) => table.at(argument.evaluate(at)),
            _ => self.evaluate(at),
        }
    }

    /// Whether it holds a `sign`, the one function that is not continuous.
    pub fn may_jump(&self) -> bool {
        self.find(&|kind| matches!(kind, Kind::Call(Function::Sign, _))).is_some()
    }

    pub(super) fn number(number: f64, span: Span) -> Self {
        Self { kind: Kind::Number(number), span }
    }

    pub(super) fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self { span: left.span.to(right.span), kind: Kind::Binary(operator, [left, right].into()) }
    }

    /// The first part, from the left, that is `wanted`.
    pub(super) fn find(&self, wanted: &dyn Fn(&Kind) -> bool) -> Option<&Self> {
        match &self.kind {
            kind if wanted(kind) => Some(self),
            Kind::Binary(_, pair) => pair.iter().find_map(|side| side.find(wanted)),
            Kind::Call(_, argument) | Kind::Lookup(_, argument) => argument.find(wanted),
            _ => None,
        }
    }

    pub(super) fn has_parameter(&self, index: usize) -> bool {
        self.find(&|kind| matches!(kind, Kind::Parameter(found) if *found == index)).is_some()
    }
}

impl Kind {
    /// Whether this is a name whose value the file does not fix.
    pub(super) fn is_variable(&self) -> bool {
        !matches!(self, Self::Number(_) | Self::Binary(..) | Self::Call(..) | Self::Lookup(..))
    }
}

impl Operator {
    #[inline]
    pub(super) fn apply(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Add => x + y,
            Self::Subtract => x - y,
            Self::Multiply => x * y,
            Self::Divide => x / y,
            _ if x.is_nan() || y.is_nan() => f64::NAN,
            Self::Power => libm::pow(x, y),
            Self::Min => x.min(y),
            Self::Max => x.max(y),
        }
    }
}

impl Function {
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tanh => libm::tanh(x),
            Self::Exp => libm::exp(x),
            Self::Ln => libm::log(x),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
        }
    }
}
