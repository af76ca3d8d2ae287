//! Stochastic differential equations `dx = f(x, t) dt + σ dW`, with a constant diagonal `σ`.
//!
//! Describe one with [`Sde`], or take a built-in one or a
//! [blob's](crate::blob::Dynamics). [`Simulator`] draws its paths, [`Propagator`] carries a mean
//! and a covariance through it, and [`reconstruct`](crate::reconstruct) fits it to readings.
//!
//! ```
//! use sdecert_core::model::Point;
//! use sdecert_core::random::Generator;
//! use sdecert_core::sde::{Sde, Simulator};
//!
//! /// A heated block that cools to 20 °C.
//! struct Block;
//!
//! impl Sde<1> for Block {
//!     fn drift(&self, _state: usize, at: &Point, _time: f32) -> f32 {
//!         0.5 * at.input(0) - 0.1 * (at.state(0) - 20.0)
//!     }
//!     fn diffusion(&self) -> [f32; 1] {
//!         [0.01]
//!     }
//!     fn degree(&self, _state: usize) -> Option<u8> {
//!         Some(1)
//!     }
//! }
//!
//! let mut generator = Generator::new(1);
//! let mut block = Simulator::new(Block, [20.0])?.with_inputs(&[2.0])?;
//! for _ in 0..1000 {
//!     block.step(0.1, &mut generator)?;
//! }
//! assert!((block.state()[0] - 30.0).abs() < 0.2);
//! # Ok::<(), sdecert_core::sde::SdeError>(())
//! ```

mod builtin;
mod error;
mod linearise;
mod moments;
mod propagator;
mod simulator;
#[cfg(test)]
mod tests;

pub use builtin::{DoubleWell, Lorenz, OrnsteinUhlenbeck, Pendulum};
pub use error::SdeError;
pub(crate) use moments::{Adjoint, sandwich};
pub use moments::{Linearised, Moments};
pub use propagator::Propagator;
pub use simulator::Simulator;

use crate::bures::Derivatives;
use crate::linalg::{all_finite, leading};
use crate::model::{Lag, MAX_INPUTS, Point, Shape};

/// The highest degree of a polynomial drift whose moments are computed exactly.
pub const MAX_EXACT_DEGREE: u8 = 7;

/// An SDE in `D` states, 1 to [`MAX_STATES`](crate::model::MAX_STATES).
pub trait Sde<const D: usize> {
    /// The drift of `state`, per second, at a point and at `time` seconds.
    fn drift(&self, state: usize, at: &Point, time: f32) -> f32;

    /// Each state's factor of `dW`, in its unit per √s. Zero is allowed.
    fn diffusion(&self) -> [f32; D];

    /// An upper bound on the degree in the states of a drift that is a polynomial in them.
    ///
    /// Certificates for a drawn path rest on it: an understated degree understates the KL.
    fn degree(&self, _state: usize) -> Option<u8> {
        None
    }

    /// The lags that the drifts read, in the order of [`Point::lag_gap`].
    fn lags(&self) -> &[Lag] {
        &[]
    }

    /// The best linear fit to the drift when the states follow `law`. The states of `at` are to
    /// be ignored.
    ///
    /// The default is exact for polynomials up to [`MAX_EXACT_DEGREE`], by Gauss-Hermite
    /// quadrature, and is otherwise an estimate that says so. Override it with a closed form.
    fn linearise(&self, law: &Moments<D>, at: &Point, time: f32) -> Linearised<D> {
        linearise::linearise(&|state, at| self.drift(state, at, time), &|i| self.degree(i), law, at)
    }

    /// What the drift's curvature adds to a backward sweep. It improves a fit, and no
    /// certificate depends on it.
    #[doc(hidden)]
    fn curvature(
        &self,
        law: &Moments<D>,
        at: &Point,
        time: f32,
        adjoint: &Adjoint<D>,
    ) -> Derivatives<D> {
        let drift = |state, at: &Point| self.drift(state, at, time);
        linearise::curvature(&drift, &|i| self.degree(i), law, at, adjoint)
    }

    /// How many states the drifts read, for a model whose size is known only at run time.
    #[doc(hidden)]
    fn state_count(&self) -> usize {
        D
    }
}

/// The diffusion of a model that is fit for use in `D` states.
pub(crate) fn checked_diffusion<const D: usize>(sde: &impl Sde<D>) -> Result<[f32; D], SdeError> {
    const { assert!(D >= 1 && D <= crate::model::MAX_STATES, "an SDE has 1 to 4 states") };
    let diffusion = sde.diffusion();
    error::require(sde.state_count() <= D, "states")?;
    error::require(diffusion.iter().all(|sd| (0.0..=f32::MAX).contains(sd)), "diffusion")?;
    Ok(diffusion)
}

/// The lags of a model in `D` states, which may read any input. Each step names its own length,
/// so the period is idle.
fn checked_shape<const D: usize>(sde: &impl Sde<D>) -> Result<Shape, SdeError> {
    let mut shape = Shape::new(1.0, D, MAX_INPUTS);
    sde.lags().iter().for_each(|&lag| shape.lags.push(lag));
    checked_lags(shape)
}

fn checked_lags(shape: Shape) -> Result<Shape, SdeError> {
    let [.., (in_range, _)] = shape.checks();
    error::require(in_range, "lag").map(|()| shape)
}

/// All the inputs, of which the first are `given` and the rest 0.
fn checked_inputs(given: &[f32]) -> Result<[f32; MAX_INPUTS], SdeError> {
    error::require(given.len() <= MAX_INPUTS && all_finite(given), "inputs")?;
    Ok(leading(given))
}
