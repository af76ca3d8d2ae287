//! Wasserstein bounds that do not grow with the dimension.

use super::error::{Result, non_negative, positive, rounded_up};
use super::{Gap, Sample};
use crate::math::Interval;

/// The gap for a loss of one linear prediction, `ρ(h · φ)`, in any dimension:
///
/// `gap ≤ (C/√m) · min over j = 0…15 of (x²/kⱼ + kⱼ + √(ln((j+1)(j+2)/δ) / 2))`,
/// with `x = K W / C` and `kⱼ = 2ʲ⁻²`.
///
/// - `lipschitz`, K, is ρ's Lipschitz constant times the root of the *population's* mean of |φ|².
///   A supremum will do; the sample's own mean will not. ρ need not be convex.
/// - `range`, C, is the width of an interval that holds the loss.
/// - `w2`, W, bounds W2 (not just W1) from the posterior to the prior. Both may be point masses.
///
/// ```
/// use sdecert_core::bounds::{Sample, linear_w2};
///
/// let gap = linear_w2(Sample::new(1024, 0.05)?, 1.0, 1.0, 1.0)?;
/// assert!((gap.risk(0.1)? - 0.2142).abs() < 1e-4);
/// # Ok::<(), sdecert_core::bounds::BoundError>(())
/// ```
///
/// # Errors
/// If an input is negative or not finite, or `range` is 0.
pub fn linear_w2(sample: Sample, lipschitz: f32, range: f32, w2: f32) -> Result<Gap> {
    let range = positive(range, "range")?;
    let reach = (non_negative(lipschitz, "lipschitz")? * non_negative(w2, "w2")? / range).square();
    let at_scale = |j: u8| {
        let scale = f32::from(1u16 << j) / 4.0;
        let events = (f32::from(j) + 1.0) * (f32::from(j) + 2.0);
        reach / scale + scale + (sample.log_union(events) / 2.0).sqrt()
    };
    let best = (1..16).map(at_scale).fold(at_scale(0), Interval::min);
    Gap::one_sided(best / sample.m().sqrt() * range)
}

/// Carries a limit on the risk to another posterior: `risk + lipschitz · distance`, rounded up.
///
/// `distance` bounds W1 or W2 from the *certified* posterior, and the risk must be `lipschitz` in
/// the predictor, which a hit-or-miss loss is not. It spends no δ, and the new posterior may depend
/// on anything.
///
/// # Errors
/// If an input is negative or not finite.
pub fn transfer(risk: f32, lipschitz: f32, distance: f32) -> Result<f32> {
    let moved = non_negative(lipschitz, "lipschitz")? * non_negative(distance, "distance")?;
    rounded_up(non_negative(risk, "risk")? + moved)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Generator;

    /// The loss is `(1 + h·φ)/2` clipped to `[0, 1]`, with φ uniform on the corners of a cube inscribed
    /// in the unit sphere. Its risk is 1/2 for every h, and h is aimed against the sample's mean φ.
    #[test]
    fn the_linear_bound_holds_for_a_point_mass_fitted_to_noise_in_many_dimensions() {
        const D: usize = 256;
        let (mut generator, sample) = (Generator::new(3), Sample::new(100, 0.1).unwrap());
        for length in [1.0, 8.0] {
            let limit = linear_w2(sample, 0.5, 1.0, length).unwrap().value();
            let mut gap = || {
                let mut corner =
                    || [(); D].map(|()| (generator.next_u32() % 2) as f32 / 8.0 - 0.0625);
                let features: Vec<_> = (0..100).map(|_| corner()).collect();
                let sum: [f32; D] =
                    std::array::from_fn(|j| features.iter().map(|phi| phi[j]).sum());
                let dot = |phi: &[f32; D]| phi.iter().zip(sum).map(|(a, b)| a * b).sum::<f32>();
                let scale = -length / dot(&sum).sqrt();
                let loss = |phi| ((1.0 + scale * dot(phi)) / 2.0).clamp(0.0, 1.0);
                0.5 - features.iter().map(loss).sum::<f32>() / 100.0
            };
            let largest = (0..50).map(|_| gap()).fold(0.0, f32::max);
            assert!(limit / 6.0 < largest && largest < limit, "{largest} against {limit}");
        }
    }
}
