//! Bures-Wasserstein steps and a PAC-Bayes bound on a problem of one's own, with no monitor: the
//! gain and the offset of a sensor, from calibration points of which a few are wild.
//!
//! Run it with `cargo run --package sdecert-core --example calibration`.

use std::error::Error;

use sdecert_core::bounds::{self, MeanLoss, Sample};
use sdecert_core::bures::{Curvature, Derivatives, Potential};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::math;
use sdecert_core::random::Generator;

// The bound needs all of these to be fixed before the points are seen.
const POINTS: usize = 2000;
/// The gain and the offset of the data sheet, and how far off they may be.
const NOMINAL: [f32; 2] = [1.0, 0.0];
const SPREAD: f32 = 0.1;
/// An error counts as at most this.
const CAP: f32 = 0.125;
/// Above |(raw, 1)|, since a raw reading lies in [−1, 1]. So an error is this Lipschitz in θ.
const LIPSCHITZ: f32 = 1.42;
/// The fit takes errors beyond this for wild.
const WIDTH: f32 = 0.02;

struct Point {
    raw: f32,
    reference: f32,
}

impl Point {
    /// In place of a test rig. The bound needs the points to be independent, and drawn alike.
    fn measure(rig: &mut Generator) -> Self {
        let raw = 2.0 * rig.uniform() - 1.0;
        let noise = if rig.below(50) == 0 { 1.0 } else { 0.01 };
        Self { raw, reference: 1.05 * raw - 0.04 + noise * rig.normal() }
    }

    fn error(&self, [gain, offset]: &[f32; 2]) -> f32 {
        gain * self.raw + offset - self.reference
    }
}

/// `V(θ) = Σ ln cosh(error / WIDTH) + |θ − NOMINAL|² / (2 SPREAD²)`.
struct Fit<'a>(&'a [Point]);

impl Potential<2> for Fit<'_> {
    fn derivatives(&self, at: &[f32; 2]) -> Derivatives<2> {
        let mut sum = Derivatives::ZERO;
        for i in 0..2 {
            sum.gradient[i] = (at[i] - NOMINAL[i]) / (SPREAD * SPREAD);
            sum.hessian[i][i] = 1.0 / (SPREAD * SPREAD);
        }
        for point in self.0 {
            let slope = math::tanh(point.error(at) / WIDTH);
            let features = [point.raw / WIDTH, 1.0 / WIDTH];
            for i in 0..2 {
                sum.gradient[i] += slope * features[i];
                for j in 0..2 {
                    sum.hessian[i][j] += (1.0 - slope * slope) * features[i] * features[j];
                }
            }
        }
        sum
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rig = Generator::new(1);
    let points: Vec<_> = (0..POINTS).map(|_| Point::measure(&mut rig)).collect();

    let lowest = 1.0 / (SPREAD * SPREAD);
    let highest = lowest + POINTS as f32 * LIPSCHITZ * LIPSCHITZ / (WIDTH * WIDTH);
    let optimiser = Curvature::new(lowest, highest)?.forward_backward();
    let mut posterior = Gaussian::point(NOMINAL)?;
    for _ in 0..100 {
        optimiser.step(&mut posterior, &Fit(&points))?;
    }
    let [gain, offset] = *posterior.mean();
    println!("gain {gain:.4}, offset {offset:.4}");

    // The bound holds for any posterior, however it was found. It needs the errors rounded up.
    let mut losses = MeanLoss::new();
    for point in &points {
        losses.push((point.error(posterior.mean()).abs() + 1e-6) / CAP);
    }
    let mean = Gaussian::point(*posterior.mean())?;
    let moved = mean.w2_upper(&Gaussian::point(NOMINAL)?)?;
    let gap = bounds::linear_w2(Sample::new(losses.count(), 0.05)?, LIPSCHITZ, CAP, moved)?;
    let at_the_mean = gap.risk(CAP * losses.upper()?)?;
    let drawn = bounds::transfer(at_the_mean, LIPSCHITZ, posterior.w2_upper(&mean)?)?;
    println!("with 95% confidence, a drawn calibration's mean capped error is at most {drawn}");

    let fresh = |_| Point::measure(&mut rig).error(&posterior.sample(&mut rig)).abs().min(CAP);
    println!("on fresh points it is {:.4}", (0..50_000).map(fresh).sum::<f32>() / 50_000.0);
    Ok(())
}
