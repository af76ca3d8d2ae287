//! The bounds of [`sdecert_core::bounds`] as plain formulas, under the same names.
//!
//! `m` is the size of the sample and `delta` the chance of failure. Nothing here checks a
//! precondition or rounds in a chosen direction: these are values to compare with, not
//! certificates.
//!
//! ```
//! use sdecert::reference::bounds as reference;
//! use sdecert_core::bounds::{self, Sample};
//!
//! let device = bounds::pac_bayes_kl(Sample::new(1000, 0.0625)?, 0.125, 5.0)?;
//! let exact = reference::pac_bayes_kl(1000, 0.0625, 0.125, 5.0);
//! assert!((exact..exact * 1.0001).contains(&device.into()));
//! # Ok::<(), bounds::BoundError>(())
//! ```

mod gibbs;
mod kl;
mod urn;
mod wasserstein;

pub use gibbs::{
    Descent, GibbsLoss, gibbs_distance, gibbs_shift, theorem_13, theorem_14, theorem_16,
};
pub use kl::{
    catoni_anytime, delta_schedule, equation_1, hold_out, kl_inverse_lower, kl_inverse_upper,
    pac_bayes_kl, pac_bayes_kl_lower,
};
pub use urn::hypergeometric;
pub use wasserstein::{
    Ball, Class, corollary_10, corollary_12, equation_4, gaussian_tail, lemma_21, linear_w2, net,
    radius, theorem_4, theorem_4_limit, theorem_8, theorem_9, theorem_11, transfer, uniform,
};
