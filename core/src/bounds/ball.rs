//! Bounds for a Lipschitz loss of predictors in a ball, proved by covering it with a net.
//!
//! Throughout, K is `lipschitz`, C is `range`, ε is `mesh`, and W is `distance`: any upper bound on
//! W1 from the posterior to the prior. `n(ε) = d ln(1 + 2R/ε)` bounds the log of the net's size.

use super::error::{
    Result, at_least_one, non_negative, positive, require, rounded_down, rounded_up,
};
use super::{Gap, Sample};
use crate::math::{self, Interval, TwoFloat};

/// The predictors of d parameters with a norm of at most R.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ball {
    dimension: u32,
    radius: f32,
}

impl Ball {
    /// # Errors
    /// If `dimension` is 0, or `radius` is not finite and above 0.
    pub fn new(dimension: u32, radius: f32) -> Result<Self> {
        at_least_one(dimension.into(), "dimension")?;
        positive(radius, "radius")?;
        Ok(Self { dimension, radius })
    }

    /// The number of parameters, d.
    pub fn dimension(self) -> u32 {
        self.dimension
    }

    /// The greatest norm, R.
    pub fn radius(self) -> f32 {
        self.radius
    }

    fn d(self) -> Interval {
        Interval::count(self.dimension.into())
    }

    /// n(ε).
    fn log_net(self, mesh: Interval) -> Interval {
        self.d() * (Interval::exact(self.radius) / mesh * 2.0).ln_1p()
    }

    /// `ln(events/δ) + 2 n(ε)`: the price of a union bound over the net's pairs.
    fn log_pairs(self, sample: Sample, events: f32, mesh: Interval) -> Interval {
        sample.log_union(events) + self.log_net(mesh) * 2.0
    }
}

/// The gap on a ball, which is Theorem 4 repaired:
///
/// `gap ≤ C √(A/2m) + 4Kε + 2K (W + 2ε) √((2 n(ε) + A) / 2m)`,
/// with `A = ln(2/δ)` and `n(ε) = d ln(1 + 2R/ε)`.
///
/// On the ball the loss is `lipschitz` (K) and lies in an interval of width `range` (C). `distance`
/// (W) bounds W1 from the posterior to the prior. Any `mesh` (ε) fixed in advance will do.
///
/// # Errors
/// If an input is negative or not finite, or `mesh` is 0.
pub fn net(
    sample: Sample,
    ball: Ball,
    lipschitz: f32,
    range: f32,
    mesh: f32,
    distance: f32,
) -> Result<Gap> {
    let (k, mesh) = (non_negative(lipschitz, "lipschitz")?, positive(mesh, "mesh")?);
    let at_prior = non_negative(range, "range")? * hoeffding(sample, sample.log_union(2.0));
    let slope = hoeffding(sample, ball.log_pairs(sample, 2.0, mesh));
    let stretched = non_negative(distance, "distance")? + mesh * 2.0;
    Gap::one_sided(at_prior + k * (mesh * 4.0 + slope * stretched * 2.0))
}

/// The gap of every predictor in a ball, with no prior: `gap ≤ C √((n(ε) + ln(1/δ)) / 2m) + 2Kε`.
///
/// The names are those of [`net`]. A good `mesh` is `C / (16 K √m)`.
///
/// # Errors
/// As [`net`].
pub fn uniform(sample: Sample, ball: Ball, lipschitz: f32, range: f32, mesh: f32) -> Result<Gap> {
    let (k, mesh) = (non_negative(lipschitz, "lipschitz")?, positive(mesh, "mesh")?);
    let on_net = hoeffding(sample, ball.log_net(mesh) + sample.log_union(1.0));
    Gap::one_sided(non_negative(range, "range")? * on_net + k * mesh * 2.0)
}

/// `√(price / 2m)`.
fn hoeffding(sample: Sample, price: Interval) -> Interval {
    (price / (sample.m() * 2.0)).sqrt()
}

/// What [`net`] and [`uniform`] must add, by [`Gap::plus`], for a Gaussian that leaves the ball:
///
/// `K √(2πβ) exp(−t²/2)`, with `t = (R − mean_norm − √trace) / √β`.
///
/// `beta` bounds the covariance's eigenvalues. The loss must be `lipschitz` outside the ball too.
///
/// # Errors
/// If t is negative, an input is negative or not finite, or `beta` is 0.
pub fn gaussian_tail(
    ball: Ball,
    lipschitz: f32,
    mean_norm: f32,
    trace: f32,
    beta: f32,
) -> Result<f32> {
    let width = (Interval::PI * positive(beta, "beta")? * 2.0).sqrt();
    let height = non_negative(lipschitz, "lipschitz")? * width;
    let clearance = clearance(ball.radius, mean_norm, trace)?;
    let inside = clearance.lower().is_some_and(|least| least >= 0.0);
    require(inside, "radius", "above the norm of the mean plus the root of the trace")?;
    // In two halves, since the whole can underflow where the product does not.
    let half = (-clearance.square() / (4.0 * beta)).exp();
    rounded_up(height * half * half)
}

/// `radius − mean_norm − √trace` to one rounding: the exponent magnifies every other one.
fn clearance(radius: f32, mean_norm: f32, trace: f32) -> Result<Interval> {
    non_negative(mean_norm, "mean_norm")?;
    let root = non_negative(trace, "trace")?.sqrt();
    // Twelve bits of the root, whose square is exact, and what they leave of it.
    let head = f32::from_bits(math::sqrt(trace).to_bits() & !0xfff);
    let tail =
        if head > 0.0 { (Interval::exact(trace) - head * head) / (root + head) } else { root };
    let mut sum = TwoFloat::new(radius);
    sum += -mean_norm;
    sum += -head;
    let rest = Interval::around(sum.rest(), sum.value().abs() * (f32::EPSILON * f32::EPSILON));
    Ok(rest - tail + sum.value())
}

/// The greatest `lambda` for which [`theorem_4`] is proved, rounded down.
///
/// It is `√(2m / (2 n(ε) + ln(2/δ))) / 2K`: half of what the paper allows.
///
/// # Errors
/// If `lipschitz` or `mesh` is not finite and above 0.
pub fn theorem_4_limit(sample: Sample, ball: Ball, lipschitz: f32, mesh: f32) -> Result<f32> {
    let slope = hoeffding(sample, ball.log_pairs(sample, 2.0, positive(mesh, "mesh")?));
    rounded_down(Interval::exact(0.5) / slope / positive(lipschitz, "lipschitz")?)
}

/// The paper's Theorem 4, for a loss in `[0, 1]` on a ball:
///
/// `gap ≤ 4Kε + (W + 2ε + ln(2/δ)) / λ + λ/2m`, in the names of [`net`], which is never looser.
///
/// # Errors
/// If `lambda` is above [`theorem_4_limit`], or an input is outside its range.
pub fn theorem_4(
    sample: Sample,
    ball: Ball,
    lipschitz: f32,
    mesh: f32,
    lambda: f32,
    distance: f32,
) -> Result<Gap> {
    let rate = positive(lambda, "lambda")?;
    let proved = lambda <= theorem_4_limit(sample, ball, lipschitz, mesh)?;
    require(proved, "lambda", "at most half of the published limit; no proof is known above it")?;
    let mesh = Interval::exact(mesh);
    let price = non_negative(distance, "distance")? + mesh * 2.0 + sample.log_union(2.0);
    Gap::one_sided(mesh * lipschitz * 4.0 + price / rate + rate / (sample.m() * 2.0))
}

/// The paper's Theorem 8, for a loss in `[0, 1]` on a ball, in the names of [`net`]:
///
/// `|gap| ≤ √((2K (2K + 1) L (W + εₘ) + ln(3m/δ)) / m)`, with `L = 2d ln(3 (1 + 2Rm) / δ)`.
///
/// # Errors
/// If m is below 2, or an input is negative or not finite.
pub fn theorem_8(sample: Sample, ball: Ball, lipschitz: f32, distance: f32) -> Result<Gap> {
    on_ball(sample, ball, Price::Theorem8, lipschitz, distance)
}

/// The paper's equation (4): [`theorem_8`] with the smaller `L = ln(3/δ) + 2d ln(1 + 2Rm)`.
///
/// # Errors
/// As [`theorem_8`].
pub fn equation_4(sample: Sample, ball: Ball, lipschitz: f32, distance: f32) -> Result<Gap> {
    on_ball(sample, ball, Price::Equation4, lipschitz, distance)
}

fn on_ball(sample: Sample, ball: Ball, price: Price, lipschitz: f32, distance: f32) -> Result<Gap> {
    let (k, w) = (non_negative(lipschitz, "lipschitz")?, non_negative(distance, "distance")?);
    Gap::two_sided(root(sample.at_least(2)?, ball, price, k, Interval::ONE, w)?)
}

/// The three forms that the paper gives to the logarithm L, by where each first appears.
#[derive(Clone, Copy)]
pub(super) enum Price {
    Theorem8,
    Equation4,
    Equation5,
}

/// `√((2K (2K + C) L (W + εₘ) + C² ln(3m/δ)) / m)`: the heart of Theorem 8 and of all after it.
pub(super) fn root(
    sample: Sample,
    ball: Ball,
    price: Price,
    lipschitz: Interval,
    range: Interval,
    distance: Interval,
) -> Result<Interval> {
    let m = sample.m();
    let mesh = Interval::ONE / m;
    let pairs = ball.log_pairs(sample, 3.0, mesh);
    let log = match price {
        Price::Theorem8 => (ball.d() * sample.log_union(3.0) + ball.log_net(mesh)) * 2.0,
        Price::Equation4 => pairs,
        Price::Equation5 => ball.log_pairs(sample, 1.0, mesh),
    };
    let slack = (hoeffding(sample, pairs) + 2.0) * 4.0 / sample.log_union(3.0);

    // In the loss's own unit the squares could overflow or vanish.
    let unit = rounded_up(lipschitz.max(range))?;
    let (k, c) = (lipschitz / unit * 2.0, range / unit);
    let square = k * (k + c) * log * (distance + slack) + c.square() * sample.log_union(m * 3.0);
    Ok((square / m).sqrt() * unit)
}
