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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounds::{BoundError, MeanLoss};
    use crate::random::Generator;

    const DELTA: f32 = 0.1;

    #[test]
    fn no_loss_and_no_divergence_still_cost_something_and_the_edges_beyond_are_handled() {
        let sample = Sample::new(1000, 0.05).unwrap();
        // 1 − (δ / 2√m)^(1/m)
        let limit = f64::from(pac_bayes_kl(sample, 0.0, 0.0).unwrap());
        assert!((0.007_117_308..0.007_117_32).contains(&limit), "{limit}");
        assert_eq!(pac_bayes_kl(sample, 0.0, f32::INFINITY), Ok(1.0));
        assert_eq!(catoni_anytime(sample, 0.0, f32::INFINITY), Ok(1.0));
        assert_eq!(pac_bayes_kl_lower(sample, 0.9, f32::INFINITY), Ok(0.0));
        assert!(matches!(Sample::new(1000, 0.0), Err(BoundError::Domain { input: "delta", .. })));
    }

    #[test]
    fn the_hold_out_limit_fails_with_a_chance_of_at_most_delta_by_exact_summation() {
        let mut worst: f64 = 0.0;
        for m in [1, 7, 60, 250] {
            let sample = Sample::new(m, DELTA).unwrap();
            let limit = |k| hold_out(sample, (k as f32 / m as f32).next_up().min(1.0)).unwrap();
            // The chance of failure peaks where the risk has just passed one of the limits.
            for most in 0..m {
                let risk = f64::from(limit(most));
                let log_chance = |k: u64| {
                    let ways = [m, k, m - k].map(|n| libm::lgamma(n as f64 + 1.0));
                    ways[0] - ways[1] - ways[2]
                        + k as f64 * risk.ln()
                        + (m - k) as f64 * (-risk).ln_1p()
                };
                worst = worst.max((0..=most).map(|k| log_chance(k).exp()).sum());
            }
        }
        // With no loss seen the bound is exact, so it must come this near.
        assert!((0.999 * f64::from(DELTA)..=f64::from(DELTA)).contains(&worst), "{worst}");
    }

    /// Of 200 coins that all have a risk of 1/2, the posterior picks the one that looked best.
    #[test]
    fn pac_bayes_survives_a_choice_that_breaks_the_hold_out_limit() {
        let (mut generator, sample) = (Generator::new(1), Sample::new(64, DELTA).unwrap());
        let (mut paid_fails, mut unpaid_fails) = (0, 0);
        for _ in 0..500 {
            let best =
                (0..200).map(|_| generator.next_u64().count_ones()).min().unwrap() as f32 / 64.0;
            paid_fails += u32::from(pac_bayes_kl(sample, best, 200f32.ln()).unwrap() < 0.5);
            unpaid_fails += u32::from(hold_out(sample, best).unwrap() < 0.5);
        }
        assert!(paid_fails <= 50 && unpaid_fails > 400, "{paid_fails}, {unpaid_fails}");
    }

    #[test]
    fn the_anytime_limit_holds_at_every_step_of_a_dependent_stream() {
        let mut generator = Generator::new(2);
        let mut run_fails = || {
            let (mut losses, mut expected, mut lost) = (MeanLoss::new(), 0.0, false);
            (1..=500).any(|m| {
                let chance = if lost { 0.8 } else { 0.1 };
                lost = generator.uniform() < chance;
                losses.push(lost.into());
                expected += chance;
                let sample = Sample::new(m, DELTA).unwrap();
                catoni_anytime(sample, losses.upper().unwrap(), 0.0).unwrap() < expected / m as f32
            })
        };
        let failures = (0..300).filter(|_| run_fails()).count();
        assert!(failures <= 30, "{failures} of 300 runs");
    }
}
