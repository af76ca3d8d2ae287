//! Generalisation bounds: how far the true risk can lie above the risk seen on a sample.
//!
//! The *risk* of a posterior Q is the mean of a loss over predictors drawn from Q and over the
//! population; the *empirical* risk is the same over the sample; the *gap* is their difference.
//! Each bound holds with probability 1 − δ over the sample, for all Q at once.
//!
//! | You have | Use |
//! |---|---|
//! | a loss in `[0, 1]` and a finite KL to the prior | [`pac_bayes_kl`], or [`catoni_anytime`] for dependent data |
//! | one predictor and data it has never seen | [`hold_out`] |
//! | the same, with hits and misses drawn from a known number of items | [`hypergeometric`] |
//! | a Lipschitz loss of one linear prediction, even for a point mass | [`linear_w2`] |
//! | any Lipschitz loss on a ball | [`net`] or [`uniform`], with [`gaussian_tail`] |
//! | a certificate, and a posterior that has moved since | [`transfer`] |
//!
//! The numbered results are those of Haddouche and Guedj, *Wasserstein PAC-Bayes Learning* (2023),
//! where they are proved. They are far looser, and are here for comparison.
//!
//! Every result is rounded against you, and all but a count by less than 1e-4 of itself. A number
//! outside a theorem's range gives a [`BoundError`]. What no function can check is yours to ensure:
//! the sample is independent and identically distributed (consecutive readings are not), or a
//! uniform draw from a finite population; the prior, the loss and every constant were fixed before
//! it was seen; and the empirical risk, KL, distances and Lipschitz constants that you pass are
//! themselves upper bounds.
//!
//! ```
//! use sdecert_core::bounds::{self, MeanLoss, Sample};
//!
//! let mut misses = MeanLoss::new();
//! for window in 0..1000 {
//!     misses.push(if window % 50 == 0 { 1.0 } else { 0.0 });
//! }
//! let sample = Sample::new(misses.count(), 0.05)?;
//! let kl_to_prior = 5.0;
//! let miss_rate_at_most = bounds::pac_bayes_kl(sample, misses.upper()?, kl_to_prior)?;
//! assert!(0.049 < miss_rate_at_most && miss_rate_at_most < 0.050);
//! # Ok::<(), bounds::BoundError>(())
//! ```

mod ball;
mod binary_kl;
mod error;
mod gap;
mod gibbs;
mod hypergeometric;
mod linear;
mod mean_loss;
mod pac_bayes;
mod sample;
mod unbounded;

pub use ball::{
    Ball, equation_4, gaussian_tail, net, theorem_4, theorem_4_limit, theorem_8, uniform,
};
pub use binary_kl::{kl_inverse_lower, kl_inverse_upper};
pub use error::BoundError;
pub use gap::Gap;
pub use gibbs::{
    Descent, GibbsLoss, gibbs_distance, gibbs_shift, theorem_13, theorem_14, theorem_16,
};
pub use hypergeometric::hypergeometric;
pub use linear::{linear_w2, transfer};
pub use mean_loss::MeanLoss;
pub use pac_bayes::{catoni_anytime, equation_1, hold_out, pac_bayes_kl, pac_bayes_kl_lower};
pub use sample::{Sample, delta_schedule, split_delta};
pub use unbounded::{corollary_10, corollary_12, lemma_21, radius, theorem_9, theorem_11};

pub(crate) use hypergeometric::{Draw, POPULATION_BITS};
