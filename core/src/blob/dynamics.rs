//! The part of a blob that simulates and reconstructs.

use core::ops::Range;

use super::BlobError;
use super::code::{self, Code, Scope};
use super::cursor::Cursor;
use super::error::require;
use crate::model::{Lag, MAX_PARAMETERS, MAX_STATES, Point, Shape};
use crate::sde::Sde;

/// A whole SDE, with its parameters' values filled in.
/// [`Blob::dynamics`](super::Blob::dynamics) makes one.
#[derive(Debug, Clone)]
pub struct Dynamics<B> {
    bytes: B,
    part: Part,
}

/// All that the SDE says of one state, besides its drift. Every number is finite.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct StateDynamics {
    /// The factor of `dW`, in the state's unit per √s. Never negative.
    pub diffusion: f32,
    /// The standard deviation of a reading. Never negative.
    pub noise: f32,
    /// The mean of the state at the start.
    pub initial_mean: f32,
    /// The standard deviation of the state at the start. Never negative.
    pub initial_sd: f32,
    /// The largest error that counts as a hit. Only a measured state has one.
    pub tolerance: Option<f32>,
    /// Whether a sensor reads the state.
    pub measured: bool,
    /// An upper bound on the drift's degree in the states, if it is a polynomial in them.
    pub degree: Option<u8>,
}

/// How a path is cut into windows, read and judged.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Windows {
    /// The instants in a window, 2 to 2²⁰.
    pub steps: u32,
    /// The readings that the fit sees, 1 to 2²⁰.
    pub wakes: u32,
    /// The readings that are held out, 0 to 2²⁰.
    pub audit: u32,
    /// The chance that a statement about a window is false.
    pub delta: f32,
    /// The radius of a ball that takes the place of the states' tolerances.
    pub radius: Option<f32>,
}

#[derive(Debug, Clone)]
struct Part {
    shape: Shape,
    windows: Option<Windows>,
    states: [StateDynamics; MAX_STATES],
    drifts: [Code; MAX_STATES],
}

impl<B: AsRef<[u8]>> Dynamics<B> {
    pub(super) fn new(bytes: B, stretch: Range<usize>) -> Result<Self, BlobError> {
        let part = Part::read(Cursor::new(bytes.as_ref(), stretch)?)?;
        Ok(Self { bytes, part })
    }

    /// The seconds between two instants.
    #[doc(hidden)]
    pub fn period(&self) -> f32 {
        self.part.shape.period
    }

    /// How many inputs drive the model.
    #[doc(hidden)]
    pub fn inputs(&self) -> usize {
        self.part.shape.inputs
    }

    /// The lags that the drifts read, in the order of [`Point::lag_gap`].
    #[doc(hidden)]
    pub fn lags(&self) -> &[Lag] {
        self.part.shape.lags.as_slice()
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.part.shape
    }

    /// The states, in order.
    #[doc(hidden)]
    pub fn states(&self) -> &[StateDynamics] {
        self.part.states()
    }

    /// The settings for reconstructing. A model that has them lags no state, gives each measured
    /// state some noise, and has a radius or a tolerance.
    #[doc(hidden)]
    pub fn windows(&self) -> Option<Windows> {
        self.part.windows
    }

    /// The drift of `state` at a point and at `time` seconds. Where the equation overflows or is
    /// undefined, the result is not finite.
    #[inline]
    #[doc(hidden)]
    pub fn drift(&self, state: usize, at: &Point, time: f32) -> f32 {
        let drift = self.part.drifts.get(state).map(|code| code.of(self.bytes.as_ref()));
        code::run(drift.unwrap_or_default(), at, time, &mut [0.0; MAX_PARAMETERS])
    }
}

/// States past the blob's own stand still.
impl<B: AsRef<[u8]>, const D: usize> Sde<D> for Dynamics<B> {
    #[inline]
    fn drift(&self, state: usize, at: &Point, time: f32) -> f32 {
        if state < self.states().len() { Dynamics::drift(self, state, at, time) } else { 0.0 }
    }

    fn diffusion(&self) -> [f32; D] {
        core::array::from_fn(|i| self.states().get(i).map_or(0.0, |state| state.diffusion))
    }

    fn degree(&self, state: usize) -> Option<u8> {
        self.states().get(state).map_or(Some(0), |state| state.degree)
    }

    fn lags(&self) -> &[Lag] {
        self.part.shape.lags.as_slice()
    }

    fn state_count(&self) -> usize {
        self.states().len()
    }
}

impl Part {
    fn read(mut cursor: Cursor) -> Result<Self, BlobError> {
        let shape = Shape::read(&mut cursor)?;
        let windows = Windows::read(&mut cursor)?;
        let mut part =
            Self { shape, windows, states: Default::default(), drifts: Default::default() };
        let scope = Scope { shape: &shape, features: 0, time: true };
        for (state, drift) in part.states.iter_mut().zip(&mut part.drifts).take(shape.states) {
            *state = StateDynamics::read(&mut cursor)?;
            (*drift, state.degree) = Code::read(&mut cursor, &scope)?;
        }
        cursor.finish()?;

        if let Some(Windows { radius, .. }) = windows {
            let measured = || part.states().iter().filter(|state| state.measured);
            require(shape.lags_only_inputs(), "lags")?;
            require(measured().next().is_some(), "measured")?;
            require(measured().all(|state| state.noise > 0.0), "noise")?;
            require(radius.is_some() || measured().any(|s| s.tolerance.is_some()), "tolerance")?;
        }
        Ok(part)
    }

    fn states(&self) -> &[StateDynamics] {
        &self.states[..self.shape.states.min(MAX_STATES)]
    }
}

impl Windows {
    fn read(cursor: &mut Cursor) -> Result<Option<Self>, BlobError> {
        const MOST: u32 = 1 << 20;
        let steps = cursor.u32()?;
        if steps == 0 {
            return Ok(None);
        }
        let (wakes, audit) = (cursor.u32()?, cursor.u32()?);
        let (delta, radius) = (cursor.positive("confidence")?, cursor.optional("radius")?);
        require((2..=MOST).contains(&steps), "steps")?;
        require((1..=MOST).contains(&wakes), "wakes")?;
        require(audit <= MOST, "audit")?;
        require(delta < 1.0, "confidence")?;
        Ok(Some(Self { steps, wakes, audit, delta, radius }))
    }
}

impl StateDynamics {
    fn read(cursor: &mut Cursor) -> Result<Self, BlobError> {
        let measured = cursor.u8()?;
        require(measured <= 1, "measured")?;
        let state = Self {
            measured: measured == 1,
            tolerance: cursor.optional("tolerance")?,
            diffusion: cursor.optional("diffusion")?.unwrap_or(0.0),
            noise: cursor.optional("noise")?.unwrap_or(0.0),
            initial_mean: cursor.finite("initial")?,
            initial_sd: cursor.optional("initial")?.unwrap_or(0.0),
            degree: None,
        };
        require(state.measured || state.tolerance.is_none(), "tolerance")?;
        Ok(state)
    }
}
