//! The sizes and constants that the bounds are compared at.

use std::fmt;

use crate::failure::{Failure, Result};

#[derive(Debug, Clone, Copy, clap::Args, serde::Serialize)]
pub struct Setting {
    /// m, the size of the sample
    #[arg(short = 'm', long, default_value_t = 1024, value_parser = clap::value_parser!(u64).range(1..=1 << 53))]
    pub samples: u64,
    /// How many items the sample is drawn from (for hypergeometric)
    #[arg(short = 'N', long, default_value_t = 1 << 40, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    pub population: u64,
    /// d, the number of parameters
    #[arg(short, long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub dimension: u32,
    /// δ, the chance that a bound fails
    #[arg(long, default_value_t = 0.05, value_parser = number::chance)]
    pub delta: f64,
    /// The mean loss on the sample
    #[arg(long, default_value_t = 0.0, value_parser = number::non_negative)]
    pub empirical: f64,
    /// C: the loss lies from 0 to this
    #[arg(short = 'C', long, default_value_t = 1.0, value_parser = number::positive)]
    pub range: f64,
    /// K, the loss's Lipschitz constant in the parameters
    #[arg(short = 'K', long, default_value_t = 1.0, value_parser = number::positive)]
    pub lipschitz: f64,
    /// W, the distance W2 from the posterior to the prior (for theorem_13, to the Gibbs posterior)
    #[arg(short = 'W', long, default_value_t = 1.0, value_parser = number::non_negative)]
    pub distance: f64,
    /// KL, the posterior's divergence from the prior, in nats
    #[arg(long, default_value_t = 10.0, value_parser = number::non_negative)]
    pub kl: f64,

    /// R, the radius of the ball of parameters [default: the paper's, from α, β and M]
    #[arg(short = 'R', long, value_parser = number::positive, help_heading = POSTERIOR)]
    pub radius: Option<f64>,
    /// α, the least eigenvalue of a covariance
    #[arg(long, default_value_t = 0.01, value_parser = number::positive, help_heading = POSTERIOR)]
    pub min_variance: f64,
    /// β, the greatest eigenvalue of a covariance
    #[arg(long, default_value_t = 1.0, value_parser = number::positive, help_heading = POSTERIOR)]
    pub max_variance: f64,
    /// M, the greatest norm of a mean
    #[arg(long, default_value_t = 1.0, value_parser = number::non_negative, help_heading = POSTERIOR)]
    pub max_mean_norm: f64,

    /// L, the Lipschitz constant of the loss's gradient
    #[arg(long, default_value_t = 1.0, value_parser = number::non_negative, help_heading = LOSS)]
    pub smoothness: f64,
    /// The greatest norm of the loss's gradient when the parameters are 0
    #[arg(long, default_value_t = 1.0, value_parser = number::non_negative, help_heading = LOSS)]
    pub gradient_at_zero: f64,
    /// The greatest loss when the parameters are 0
    #[arg(long, default_value_t = 1.0, value_parser = number::non_negative, help_heading = LOSS)]
    pub loss_at_zero: f64,
    /// c, the weight of the loss in the Gibbs posterior [default: √m / 2K]
    #[arg(long, value_parser = number::positive, help_heading = LOSS)]
    pub weight: Option<f64>,
    /// N, the steps that Algorithm 1 takes
    #[arg(long, default_value_t = 1_000_000_000, help_heading = LOSS)]
    pub steps: u64,
}

const POSTERIOR: &str = "Where the posterior lies (net, uniform and the numbered results)";
const LOSS: &str = "More on the loss and the fit (corollary_10 and later)";

impl Setting {
    /// What no single flag can tell.
    pub fn check(&self) -> Result<()> {
        if self.empirical > self.range {
            return Err(Failure::input(format!(
                "--empirical {} is above --range {}; give the range that the loss really has",
                self.empirical, self.range
            )));
        }
        if self.min_variance > self.max_variance {
            return Err(Failure::input(format!(
                "--min-variance {} is above --max-variance {}; lower it",
                self.min_variance, self.max_variance
            )));
        }
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { samples, dimension, delta, empirical, range, lipschitz, distance, kl, .. } =
            self;
        write!(f, "m = {samples}, d = {dimension}, δ = {delta}, empirical risk = {empirical}, ")?;
        write!(f, "C = {range}, K = {lipschitz}, W = {distance}, KL = {kl}")
    }
}

/// Parsers for numbers that the device's `f32` can hold.
pub mod number {
    type Parsed = Result<f64, String>;

    pub fn non_negative(text: &str) -> Parsed {
        within(text, |x| x == 0.0 || (1e-30..=1e30).contains(&x), "0, or from 1e-30 to 1e30")
    }

    pub fn positive(text: &str) -> Parsed {
        within(text, |x| (1e-30..=1e30).contains(&x), "from 1e-30 to 1e30")
    }

    pub fn chance(text: &str) -> Parsed {
        within(text, |x| (1e-30..1.0).contains(&x), "from 1e-30 to below 1, such as 0.05")
    }

    fn within(text: &str, allowed: fn(f64) -> bool, range: &str) -> Parsed {
        text.parse().ok().filter(|&x| allowed(x)).ok_or_else(|| format!("give a number: {range}"))
    }
}
