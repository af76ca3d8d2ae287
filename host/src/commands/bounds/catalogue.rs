//! Every bound as a function of one setting, computed by the device's own code.

use sdecert_core::bounds::{self, Ball, BoundError, Descent, Gap, GibbsLoss, Sample};
use sdecert_core::gaussian::GaussianClass;

use super::Setting;
use crate::model::round_down as down;

type Result<T> = std::result::Result<T, BoundError>;

pub struct Entry {
    /// The function of `sdecert_core::bounds`.
    pub name: &'static str,
    pub assumes: &'static str,
    /// In the unit of the loss.
    pub gap: fn(&Setting) -> Result<f64>,
}

/// Scripts may find a row by its place, so a new bound goes last.
pub const CATALOGUE: [Entry; 17] = [
    Entry {
        name: "hold_out",
        assumes: "one predictor, fixed before the sample",
        gap: |s| s.gap_below(bounds::hold_out(s.sample()?, s.scaled_empirical())),
    },
    Entry {
        name: "pac_bayes_kl",
        assumes: "KL; the loss may jump",
        gap: |s| s.gap_below(bounds::pac_bayes_kl(s.sample()?, s.scaled_empirical(), up(s.kl))),
    },
    Entry {
        name: "catoni_anytime",
        assumes: "KL; any dependence, for the steps so far",
        gap: |s| s.gap_below(bounds::catoni_anytime(s.sample()?, s.scaled_empirical(), up(s.kl))),
    },
    Entry {
        name: "linear_w2",
        assumes: "K, W; a loss of one linear prediction",
        gap: |s| s.unscaled(bounds::linear_w2(s.sample()?, s.scaled_k(), 1.0, s.w())),
    },
    Entry {
        name: "uniform",
        assumes: "K; a posterior in the ball",
        gap: |s| s.unscaled(bounds::uniform(s.sample()?, s.ball()?, s.scaled_k(), 1.0, s.mesh())),
    },
    Entry {
        name: "net",
        assumes: "K, W; a posterior in the ball",
        gap: |s| {
            s.unscaled(bounds::net(s.sample()?, s.ball()?, s.scaled_k(), 1.0, s.mesh(), s.w()))
        },
    },
    Entry {
        name: "equation_1",
        assumes: "KL; the loss may jump",
        gap: |s| s.unscaled(bounds::equation_1(s.sample()?, up(s.kl))),
    },
    Entry { name: "theorem_4", assumes: "K, W; a posterior in the ball", gap: theorem_4 },
    Entry {
        name: "equation_4",
        assumes: "K, W; a posterior in the ball",
        gap: |s| s.unscaled(bounds::equation_4(s.sample()?, s.ball()?, s.scaled_k(), s.w())),
    },
    Entry {
        name: "theorem_8",
        assumes: "K, W; a posterior in the ball",
        gap: |s| s.unscaled(bounds::theorem_8(s.sample()?, s.ball()?, s.scaled_k(), s.w())),
    },
    Entry {
        name: "theorem_9",
        assumes: "K, W; a Gaussian in the class (α, β, M)",
        gap: |s| {
            s.unscaled(bounds::theorem_9(s.sample()?, s.dimension, s.class()?, s.scaled_k(), s.w()))
        },
    },
    Entry {
        name: "corollary_10",
        assumes: "K, W, the class; the loss may exceed C",
        gap: |s| {
            let (k, at_zero) = (up(s.lipschitz), up(s.loss_at_zero));
            value(bounds::corollary_10(s.sample()?, s.dimension, s.class()?, k, at_zero, s.w()))
        },
    },
    Entry {
        name: "theorem_11",
        assumes: "L, W, the class",
        gap: |s| {
            let [l, slope] = [s.smoothness, s.gradient_at_zero].map(|x| up(x / s.range));
            s.unscaled(bounds::theorem_11(s.sample()?, s.dimension, s.class()?, l, slope, s.w()))
        },
    },
    Entry {
        name: "corollary_12",
        assumes: "L, W, the class; a convex loss, may exceed C",
        gap: |s| {
            let (sample, class) = (s.sample()?, s.class()?);
            let [l, slope, at_zero] = [s.smoothness, s.gradient_at_zero, s.loss_at_zero].map(up);
            value(bounds::corollary_12(sample, s.dimension, class, l, slope, at_zero, s.w()))
        },
    },
    Entry {
        name: "theorem_13",
        assumes: "as corollary_10, convex; W to the Gibbs posterior",
        gap: |s| value(bounds::theorem_13(s.sample()?, s.dimension, s.class()?, s.loss()?, s.w())),
    },
    Entry {
        name: "theorem_16",
        assumes: "as theorem_13; L; N steps; the best mean within M",
        gap: theorem_16,
    },
    Entry {
        name: "hypergeometric",
        assumes: "as hold_out; a loss of 0 or C; m of --population",
        gap: hypergeometric,
    },
];

/// An empirical risk that is no count of the sample is raised to the next.
fn hypergeometric(s: &Setting) -> Result<f64> {
    let misses = s.empirical / s.range * s.samples as f64;
    let seen = (misses * (1.0 - 4.0 * f64::EPSILON)).ceil() as u64;
    let most = bounds::hypergeometric(s.sample()?, s.population, seen)?;
    Ok(most as f64 / s.population as f64 * s.range - s.empirical)
}

/// λ is the best one for W = 0, since it may not depend on the sample.
fn theorem_4(s: &Setting) -> Result<f64> {
    let (sample, ball, k, mesh) = (s.sample()?, s.ball()?, s.scaled_k(), s.mesh());
    let best = (2.0 * s.samples as f64 * (2.0 / s.delta).ln()).sqrt() as f32;
    let lambda = bounds::theorem_4_limit(sample, ball, k, mesh)?.min(best);
    s.unscaled(bounds::theorem_4(sample, ball, k, mesh, lambda, s.w()))
}

/// For a prior in the class. No input depends on the sample, so the best step may be taken.
fn theorem_16(s: &Setting) -> Result<f64> {
    let (sample, loss, d) = (s.sample()?, s.loss()?, s.dimension);
    let curvature = up(1.0 / s.min_variance + f64::from(s.weight()) * s.smoothness);
    let convexity = down(1.0 / (s.max_variance * f64::from(curvature))).min(1.0);
    let diameter_squared = 4.0 * s.max_mean_norm.powi(2) * f64::from(curvature);
    let start = up((diameter_squared + f64::from(d) / f64::from(convexity)).sqrt());
    let largest_step = Descent::largest_step(convexity)?;
    let gap = |halvings: i32| {
        let descent =
            Descent::new(d, convexity, largest_step / 2f32.powi(halvings), s.steps, start)?;
        value(bounds::theorem_16(sample, descent, curvature, up(s.max_mean_norm), loss))
    };
    Ok((1..40).flat_map(gap).fold(gap(0)?, f64::min))
}

/// Bounds for a loss in `[0, 1]` are given the loss divided by its range.
impl Setting {
    fn sample(&self) -> Result<Sample> {
        Sample::new(self.samples, down(self.delta))
    }

    fn class(&self) -> Result<GaussianClass> {
        GaussianClass::new(down(self.min_variance), up(self.max_variance), up(self.max_mean_norm))
            .or(Err(BoundError::OutOfRange))
    }

    fn ball(&self) -> Result<Ball> {
        let radius = match self.radius {
            Some(radius) => up(radius),
            None => bounds::radius(self.samples, self.dimension, self.class()?)?,
        };
        Ball::new(self.dimension, radius)
    }

    fn weight(&self) -> f32 {
        up(self.weight.unwrap_or((self.samples as f64).sqrt() / (2.0 * self.lipschitz)))
    }

    fn loss(&self) -> Result<GibbsLoss> {
        GibbsLoss::new(up(self.lipschitz), up(self.loss_at_zero), self.weight())
    }

    fn mesh(&self) -> f32 {
        (self.range / (16.0 * self.lipschitz * (self.samples as f64).sqrt())) as f32
    }

    fn w(&self) -> f32 {
        up(self.distance)
    }

    fn scaled_k(&self) -> f32 {
        up(self.lipschitz / self.range)
    }

    fn scaled_empirical(&self) -> f32 {
        up(self.empirical / self.range)
    }

    fn unscaled(&self, gap: Result<Gap>) -> Result<f64> {
        Ok(value(gap)? * self.range)
    }

    fn gap_below(&self, scaled_risk: Result<f32>) -> Result<f64> {
        Ok(f64::from(scaled_risk?) * self.range - self.empirical)
    }
}

fn value(gap: Result<Gap>) -> Result<f64> {
    Ok(gap?.value().into())
}

fn up(x: f64) -> f32 {
    -down(-x)
}
