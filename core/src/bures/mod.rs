//! Gaussian variational inference by gradient steps in the Bures-Wasserstein geometry.

mod forward_backward;
mod potential;
mod sgd;

pub use forward_backward::ForwardBackward;
pub use potential::{Derivatives, Potential};
pub use sgd::BwSgd;
