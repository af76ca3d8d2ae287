//! Scalar functions that give the same bits on the host and on the chip.
//!
//! None of them uses `f64` or a fused multiply-add. Write a model's drift with these, and its
//! results do not depend on where it runs.
//!
//! ```
//! use sdecert_core::math;
//!
//! let pendulum = |angle: f32| -9.81 * math::sin(angle);
//! assert!((pendulum(core::f32::consts::FRAC_PI_6) + 4.905).abs() < 1e-5);
//! ```

mod dual;
mod interval;
#[cfg(feature = "micromath")]
mod rough;
mod scalar;
pub(crate) mod slope;
mod trig;
mod two_float;
mod wrap;

pub(crate) use dual::interpolate;
pub use dual::{Dual, Scalar};
pub(crate) use interval::{Interval, normal_tail_upper};
#[cfg(feature = "micromath")]
pub use rough::Rough;
pub use scalar::{erfc, exp, exp_m1, ln, ln_1p, pow, sqrt, tanh};
pub use trig::{cos, sin};
pub(crate) use two_float::TwoFloat;
pub(crate) use wrap::{nearest, whole_turns};
