//! The bounds fail no more often than δ, in settings where the true risk is known.

use sdecert_core::bounds::{self, MeanLoss, Sample};
use sdecert_core::random::Generator;

const DELTA: f32 = 0.1;

#[test]
fn the_hold_out_limit_fails_with_a_chance_of_at_most_delta_by_exact_summation() {
    let mut worst: f64 = 0.0;
    for m in [1, 7, 60, 250] {
        let sample = Sample::new(m, DELTA).unwrap();
        let limit = |k| bounds::hold_out(sample, (k as f32 / m as f32).next_up().min(1.0)).unwrap();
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
        let best = (0..200).map(|_| generator.next_u64().count_ones()).min().unwrap() as f32 / 64.0;
        paid_fails += u32::from(bounds::pac_bayes_kl(sample, best, 200f32.ln()).unwrap() < 0.5);
        unpaid_fails += u32::from(bounds::hold_out(sample, best).unwrap() < 0.5);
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
            bounds::catoni_anytime(sample, losses.upper().unwrap(), 0.0).unwrap()
                < expected / m as f32
        })
    };
    let failures = (0..300).filter(|_| run_fails()).count();
    assert!(failures <= 30, "{failures} of 300 runs");
}

/// The loss is `(1 + h·φ)/2` clipped to `[0, 1]`, with φ uniform on the corners of a cube inscribed
/// in the unit sphere. Its risk is 1/2 for every h, and h is aimed against the sample's mean φ.
#[test]
fn the_linear_bound_holds_for_a_point_mass_fitted_to_noise_in_many_dimensions() {
    const D: usize = 256;
    let (mut generator, sample) = (Generator::new(3), Sample::new(100, DELTA).unwrap());
    for length in [1.0, 8.0] {
        let limit = bounds::linear_w2(sample, 0.5, 1.0, length).unwrap().value();
        let mut gap = || {
            let mut corner = || [(); D].map(|()| (generator.next_u32() % 2) as f32 / 8.0 - 0.0625);
            let features: Vec<_> = (0..100).map(|_| corner()).collect();
            let sum: [f32; D] = std::array::from_fn(|j| features.iter().map(|phi| phi[j]).sum());
            let dot = |phi: &[f32; D]| phi.iter().zip(sum).map(|(a, b)| a * b).sum::<f32>();
            let scale = -length / dot(&sum).sqrt();
            let loss = |phi| ((1.0 + scale * dot(phi)) / 2.0).clamp(0.0, 1.0);
            0.5 - features.iter().map(loss).sum::<f32>() / 100.0
        };
        let largest = (0..50).map(|_| gap()).fold(0.0, f32::max);
        assert!(limit / 6.0 < largest && largest < limit, "{largest} against {limit}");
    }
}

/// The one numerical step in the proof of Lemma 21 that `docs/bounds.md` gives.
#[test]
fn the_gaussian_tail_is_small_enough_from_100_samples_in_every_dimension_allowed() {
    for d in (1..=1000).map(f64::from) {
        let log_ratio = (d / std::f64::consts::PI.sqrt()).ln();
        let u = d * log_ratio + 2.0 * 100f64.ln();
        let above = 1.5 * 2f64.ln() + (d + 3.0) / 2.0 * u.ln() - u / 2.0 - d / 2.0 * log_ratio;
        let below = (u - d / 2.0).ln() + libm::lgamma(d / 2.0);
        assert!(u > d + 3.0 && (above - below).exp() < 0.9, "d = {d}");
    }
}
