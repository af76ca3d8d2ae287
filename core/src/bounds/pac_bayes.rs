//! Bounds for a loss in `[0, 1]` that pay for the posterior by its KL divergence from the prior.

use super::error::{Result, non_negative, probability, require, rounded_up};
use super::{Gap, Sample, kl_inverse_lower, kl_inverse_upper};
use crate::math::Interval;

/// An upper limit on the risk (Seeger 2002; Maurer 2004): the greatest p with
///
/// `kl(empirical, p) ≤ (kl + ln(2√m / δ)) / m`, where `kl` is KL(Q‖P) in nats.
///
/// The loss lies in `[0, 1]` and need not be continuous. A result of 1 is true and says nothing;
/// an infinite `kl` gives it.
///
/// # Errors
/// If `empirical` is outside `[0, 1]`, or `kl` is negative or NaN.
pub fn pac_bayes_kl(sample: Sample, empirical: f32, kl: f32) -> Result<f32> {
    probability(empirical, "empirical")?;
    kl_inverse_upper(empirical, maurer_budget(sample, kl)?)
}

/// The lower limit that holds together with [`pac_bayes_kl`], at no further δ.
///
/// Here `empirical` must be a *lower* bound on the empirical risk.
///
/// # Errors
/// As [`pac_bayes_kl`].
pub fn pac_bayes_kl_lower(sample: Sample, empirical: f32, kl: f32) -> Result<f32> {
    probability(empirical, "empirical")?;
    kl_inverse_lower(empirical, maurer_budget(sample, kl)?)
}

fn maurer_budget(sample: Sample, kl: f32) -> Result<f32> {
    budget(sample, kl, sample.m().sqrt() * 2.0)
}

/// `(kl + ln(events / δ)) / m`, rounded up, and infinite if need be.
fn budget(sample: Sample, kl: f32, events: Interval) -> Result<f32> {
    require(kl >= 0.0, "kl", "0 or more")?;
    Ok(((sample.log_union(events) + kl) / sample.m()).upper().unwrap_or(f32::INFINITY))
}

/// An upper limit on the risk of one predictor that was fixed before the sample was seen
/// (Chernoff's bound): the greatest p with `kl(empirical, p) ≤ ln(1/δ) / m`.
///
/// # Errors
/// If `empirical` is outside `[0, 1]`.
pub fn hold_out(sample: Sample, empirical: f32) -> Result<f32> {
    probability(empirical, "empirical")?;
    kl_inverse_upper(empirical, budget(sample, 0.0, Interval::ONE)?)
}

/// An upper limit on the risk under **any dependence, at every m at once**:
///
/// `min over t = 8, 4, …, 1/256 of (1 − exp(−t · empirical − c)) / (1 − exp(−t))`, at most 1,
/// with `c = (kl + ln(12/δ)) / m`.
///
/// The risk is the mean, over the m steps, of each step's expected loss given the past. With
/// dependent data this speaks of the steps already taken, not of the future.
///
/// # Errors
/// As [`pac_bayes_kl`].
pub fn catoni_anytime(sample: Sample, empirical: f32, kl: f32) -> Result<f32> {
    const RATES: u8 = 12;
    let empirical = probability(empirical, "empirical")?;
    let c = budget(sample, kl, f32::from(RATES).into())?;
    // Every rate gives more than 1 long before this.
    if c > 100.0 {
        return Ok(1.0);
    }
    let best = (0..RATES).fold(Interval::ONE, |best, j| {
        let rate = 8.0 / f32::from(1u16 << j);
        best.min((-(empirical * rate + c)).exp_m1() / Interval::exact(-rate).exp_m1())
    });
    rounded_up(best)
}

/// The paper's equation (1), McAllester's bound: `gap ≤ √((kl + ln(m/δ)) / 2m)`.
///
/// [`pac_bayes_kl`] is never looser.
///
/// # Errors
/// If m is below 4, or `kl` is negative or not finite.
pub fn equation_1(sample: Sample, kl: f32) -> Result<Gap> {
    let m = sample.at_least(4)?.m();
    Gap::one_sided(((non_negative(kl, "kl")? + sample.log_union(m)) / (m * 2.0)).sqrt())
}
