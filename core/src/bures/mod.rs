//! Gaussian variational inference by gradient steps in the Bures-Wasserstein geometry.
//!
//! Both optimisers seek the Gaussian `Q` that minimises KL(Q ‖ exp(−V)) for a [`Potential`] `V`.
//! [`ForwardBackward`] needs far fewer steps; [`BwSgd`] needs only one draw for each. A PAC-Bayes
//! certificate holds for any `Q`, so stopping early costs tightness, never truth.
//!
//! ```
//! use sdecert_core::bures::{Gibbs, Loss};
//! use sdecert_core::gaussian::Gaussian;
//!
//! // A line through four readings, of which the last is wild.
//! let features = [[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 1.5]];
//! let targets = [1.0, 3.0, 5.0, 90.0];
//! let prior = Gaussian::isotropic([0.0, 0.0], 3.0)?;
//! let target = Gibbs::new(Loss::PseudoHuber { width: 0.1 }, &features, &targets, 10.0, &prior)?;
//!
//! let optimiser = target.curvature().forward_backward();
//! let mut posterior = prior;
//! for _ in 0..200 {
//!     optimiser.step(&mut posterior, &target)?;
//! }
//! assert!((posterior.mean()[1] - 2.0).abs() < 0.2);
//! # Ok::<(), sdecert_core::gaussian::GeometryError>(())
//! ```

mod curvature;
mod forward_backward;
mod gibbs;
mod potential;
mod sgd;

pub use curvature::{Curvature, Plan};
pub use forward_backward::ForwardBackward;
pub use gibbs::{Gibbs, Loss};
pub use potential::{Derivatives, Potential};
pub use sgd::BwSgd;
