//! Four classic systems, with their Gaussian moments in closed form.

use super::{Adjoint, Linearised, Moments, Sde};
use crate::bures::Derivatives;
use crate::math;
use crate::model::Point;

/// `dx = rate (level − x) dt + diffusion dW`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrnsteinUhlenbeck {
    rate: f32,
    level: f32,
    diffusion: f32,
}

impl OrnsteinUhlenbeck {
    /// With a `rate` of 0 it is Brownian motion.
    pub const fn new(rate: f32, level: f32, diffusion: f32) -> Self {
        Self { rate, level, diffusion }
    }
}

impl Sde<1> for OrnsteinUhlenbeck {
    #[inline]
    fn drift(&self, _: usize, at: &Point, _: f32) -> f32 {
        self.rate * (self.level - at.state(0))
    }

    fn diffusion(&self) -> [f32; 1] {
        [self.diffusion]
    }

    fn degree(&self, _: usize) -> Option<u8> {
        Some(1)
    }

    fn linearise(&self, law: &Moments<1>, _: &Point, _: f32) -> Linearised<1> {
        Linearised::exact([self.rate * (self.level - law.mean[0])], [[-self.rate]], [0.0])
    }

    fn curvature(&self, _: &Moments<1>, _: &Point, _: f32, _: &Adjoint<1>) -> Derivatives<1> {
        Derivatives::ZERO
    }
}

/// `dx = rate x (1 − x²) dt + diffusion dW`, which hops between wells at ±1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DoubleWell {
    rate: f32,
    diffusion: f32,
}

impl DoubleWell {
    /// The barrier between the wells is `rate / 4` high.
    pub const fn new(rate: f32, diffusion: f32) -> Self {
        Self { rate, diffusion }
    }

    fn cubic(&self, law: &Moments<1>) -> Term {
        Term::cube(law.mean[0], law.covariance[0][0]).times(-self.rate)
    }
}

impl Sde<1> for DoubleWell {
    #[inline]
    fn drift(&self, _: usize, at: &Point, _: f32) -> f32 {
        let x = at.state(0);
        self.rate * x * (1.0 - x * x)
    }

    fn diffusion(&self) -> [f32; 1] {
        [self.diffusion]
    }

    fn degree(&self, _: usize) -> Option<u8> {
        Some(3)
    }

    fn linearise(&self, law: &Moments<1>, _: &Point, _: f32) -> Linearised<1> {
        let Term { derivatives: [value, slope, ..], unexplained, .. } = self.cubic(law);
        Linearised::exact([self.rate * law.mean[0] + value], [[self.rate + slope]], [unexplained])
    }

    fn curvature(&self, law: &Moments<1>, _: &Point, _: f32, by: &Adjoint<1>) -> Derivatives<1> {
        self.cubic(law).curvature(0, by)
    }
}

/// `dq = v dt` and `dv = (−stiffness sin q − damping v) dt + diffusion dW`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pendulum {
    stiffness: f32,
    damping: f32,
    diffusion: f32,
}

impl Pendulum {
    /// `stiffness` is gravity over length. The states are the angle and its rate.
    pub const fn new(stiffness: f32, damping: f32, diffusion: f32) -> Self {
        Self { stiffness, damping, diffusion }
    }

    fn gravity(&self, law: &Moments<2>) -> Term {
        Term::sine(law.mean[0], law.covariance[0][0]).times(-self.stiffness)
    }
}

impl Sde<2> for Pendulum {
    #[inline]
    fn drift(&self, state: usize, at: &Point, _: f32) -> f32 {
        match state {
            0 => at.state(1),
            _ => -self.stiffness * math::sin(at.state(0)) - self.damping * at.state(1),
        }
    }

    fn diffusion(&self) -> [f32; 2] {
        [0.0, self.diffusion]
    }

    fn degree(&self, state: usize) -> Option<u8> {
        (state == 0).then_some(1)
    }

    fn linearise(&self, law: &Moments<2>, _: &Point, _: f32) -> Linearised<2> {
        let Term { derivatives: [value, slope, ..], unexplained, .. } = self.gravity(law);
        let mean = [law.mean[1], value - self.damping * law.mean[1]];
        Linearised::exact(mean, [[0.0, 1.0], [slope, -self.damping]], [0.0, unexplained])
    }

    fn curvature(&self, law: &Moments<2>, _: &Point, _: f32, by: &Adjoint<2>) -> Derivatives<2> {
        self.gravity(law).curvature(1, by)
    }
}

/// Lorenz's system of 1963, with the drift `(σ (y − x), ρ x − y − x z, x y − β z)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lorenz {
    sigma: f32,
    rho: f32,
    beta: f32,
    diffusion: f32,
}

impl Lorenz {
    /// All three states have the same `diffusion`.
    pub const fn new(sigma: f32, rho: f32, beta: f32, diffusion: f32) -> Self {
        Self { sigma, rho, beta, diffusion }
    }

    /// The chaotic setting: σ = 10, ρ = 28 and β = 8/3.
    pub const fn chaotic(diffusion: f32) -> Self {
        Self::new(10.0, 28.0, 8.0 / 3.0, diffusion)
    }

    #[inline]
    fn velocity(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [self.sigma * (y - x), x * (self.rho - z) - y, x * y - self.beta * z]
    }
}

impl Sde<3> for Lorenz {
    #[inline]
    fn drift(&self, state: usize, at: &Point, _: f32) -> f32 {
        let velocity = self.velocity([at.state(0), at.state(1), at.state(2)]);
        velocity.get(state).copied().unwrap_or(0.0)
    }

    fn diffusion(&self) -> [f32; 3] {
        [self.diffusion; 3]
    }

    fn degree(&self, state: usize) -> Option<u8> {
        Some(if state == 0 { 1 } else { 2 })
    }

    fn linearise(&self, law: &Moments<3>, _: &Point, _: f32) -> Linearised<3> {
        let ([x, y, z], s) = (law.mean, &law.covariance);
        let [dx, dy, dz] = self.velocity(law.mean);
        let unexplained = |other: usize| s[0][0] * s[other][other] + s[0][other] * s[0][other];
        Linearised::exact(
            [dx, dy - s[0][2], dz + s[0][1]],
            [[-self.sigma, self.sigma, 0.0], [self.rho - z, -1.0, -x], [y, x, -self.beta]],
            [0.0, unexplained(2), unexplained(1)],
        )
    }

    fn curvature(&self, law: &Moments<3>, _: &Point, _: f32, by: &Adjoint<3>) -> Derivatives<3> {
        let (mut sum, s) = (Derivatives::ZERO, &law.covariance);
        // The drift of `state` holds `sign` times the product of x and `other`.
        for (state, sign, other) in [(1, -1.0, 2), (2, 1.0, 1)] {
            let weight = by.weights[state];
            sum.gradient[0] += sign * by.spread[state][other];
            sum.gradient[other] += sign * by.spread[state][0];
            sum.hessian[0][0] += weight * s[other][other];
            sum.hessian[other][other] = weight * s[0][0];
            sum.hessian[0][other] = sign * by.pull[state] + weight * s[0][other];
            sum.hessian[other][0] = sum.hessian[0][other];
        }
        sum
    }
}

/// A function of the first state alone, under a normal law with mean `m` and variance `s`.
struct Term {
    /// The means of the function and of its first three derivatives.
    derivatives: [f32; 4],
    unexplained: f32,
    unexplained_by_mean: f32,
    unexplained_by_variance: f32,
}

impl Term {
    fn cube(m: f32, s: f32) -> Self {
        Self {
            derivatives: [m * (m * m + 3.0 * s), 3.0 * (m * m + s), 6.0 * m, 6.0],
            unexplained: s * s * (18.0 * m * m + 6.0 * s),
            unexplained_by_mean: 36.0 * m * s * s,
            unexplained_by_variance: s * (36.0 * m * m + 18.0 * s),
        }
    }

    fn sine(m: f32, s: f32) -> Self {
        let (sin, cos, fade) = (math::sin(m), math::cos(m), math::exp(-0.5 * s));
        let lost = math::exp_m1(-s);
        // Each is e⁻ˢ times: cosh s − 1, sinh s, and sinh s − s.
        let even = 0.5 * lost * lost;
        let sinh = -lost - even;
        let odd = sinh - s * fade * fade;
        let odd = if odd < 0.0 { 0.0 } else { odd };
        let unexplained = sin * sin * even + cos * cos * odd;
        Self {
            derivatives: [sin * fade, cos * fade, -sin * fade, -cos * fade],
            unexplained,
            unexplained_by_mean: 2.0 * sin * cos * (even - odd),
            unexplained_by_variance: sin * sin * sinh + cos * cos * even - unexplained,
        }
    }

    fn times(self, factor: f32) -> Self {
        let square = factor * factor;
        Self {
            derivatives: self.derivatives.map(|mean| factor * mean),
            unexplained: square * self.unexplained,
            unexplained_by_mean: square * self.unexplained_by_mean,
            unexplained_by_variance: square * self.unexplained_by_variance,
        }
    }

    /// As part of the drift of `state`.
    fn curvature<const D: usize>(&self, state: usize, by: &Adjoint<D>) -> Derivatives<D> {
        let [.., second, third] = self.derivatives;
        let (spread, weight) = (by.spread[state][0], by.weights[state]);
        let mut sum = Derivatives::ZERO;
        sum.gradient[0] = second * spread + 0.5 * weight * self.unexplained_by_mean;
        sum.hessian[0][0] =
            second * by.pull[state] + third * spread + weight * self.unexplained_by_variance;
        sum
    }
}
