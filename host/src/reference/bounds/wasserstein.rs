//! Bounds that rest on a Wasserstein distance `w` and a Lipschitz constant `k`.

use std::f64::consts::PI;

/// The predictors with a norm of at most `radius`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ball {
    /// The number of parameters.
    pub dimension: u32,
    /// The greatest norm.
    pub radius: f64,
}

/// The Gaussians with limited eigenvalues and a limited mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Class {
    /// The number of parameters.
    pub dimension: u32,
    /// The least eigenvalue of the covariance.
    pub alpha: f64,
    /// The greatest eigenvalue of the covariance.
    pub beta: f64,
    /// The greatest norm of the mean.
    pub mean_limit: f64,
}

/// The gap for a loss of one linear prediction, whose values span `range`.
pub fn linear_w2(m: u64, delta: f64, k: f64, range: f64, w: f64) -> f64 {
    let x = k * w / range;
    let at = |j: i32| {
        let scale = 2f64.powi(j - 2);
        x * x / scale + scale + ((f64::from((j + 1) * (j + 2)) / delta).ln() / 2.0).sqrt()
    };
    range / (m as f64).sqrt() * (0..16).map(at).fold(f64::INFINITY, f64::min)
}

/// A limit on the risk, carried over a distance.
pub fn transfer(risk: f64, k: f64, w: f64) -> f64 {
    risk + k * w
}

/// The logarithm of the size of a net of the ball.
fn log_net(ball: Ball, mesh: f64) -> f64 {
    f64::from(ball.dimension) * (2.0 * ball.radius / mesh).ln_1p()
}

/// The gap on a ball: Theorem 4 repaired.
pub fn net(m: u64, delta: f64, ball: Ball, k: f64, range: f64, mesh: f64, w: f64) -> f64 {
    let (m, a) = (m as f64, (2.0 / delta).ln());
    let s = ((2.0 * log_net(ball, mesh) + a) / (2.0 * m)).sqrt();
    range * (a / (2.0 * m)).sqrt() + 4.0 * k * mesh + 2.0 * k * s * (w + 2.0 * mesh)
}

/// The gap of every predictor in a ball.
pub fn uniform(m: u64, delta: f64, ball: Ball, k: f64, range: f64, mesh: f64) -> f64 {
    range * ((log_net(ball, mesh) - delta.ln()) / (2.0 * m as f64)).sqrt() + 2.0 * k * mesh
}

/// What [`net`] and [`uniform`] must add for a Gaussian that leaves the ball.
pub fn gaussian_tail(ball: Ball, k: f64, mean_norm: f64, trace: f64, beta: f64) -> f64 {
    let t = (ball.radius - mean_norm - trace.sqrt()) / beta.sqrt();
    k * (2.0 * PI * beta).sqrt() * (-t * t / 2.0).exp()
}

/// The greatest `lambda` for which Theorem 4 is proved: half of the published limit.
pub fn theorem_4_limit(m: u64, delta: f64, ball: Ball, k: f64, mesh: f64) -> f64 {
    (2.0 * m as f64 / (2.0 * log_net(ball, mesh) + (2.0 / delta).ln())).sqrt() / k / 2.0
}

/// The gap of Theorem 4.
pub fn theorem_4(m: u64, delta: f64, k: f64, mesh: f64, lambda: f64, w: f64) -> f64 {
    4.0 * k * mesh + (w + 2.0 * mesh + (2.0 / delta).ln()) / lambda + lambda / (2.0 * m as f64)
}

/// What Theorem 8 and its descendants share.
struct Terms {
    m: f64,
    delta: f64,
    /// The logarithms of Theorem 8, of equation (4) and of equation (5).
    l8: f64,
    l4: f64,
    l5: f64,
    /// The distance, with εₘ added.
    w: f64,
}

impl Terms {
    fn on_ball(m: u64, delta: f64, ball: Ball, w: f64) -> Self {
        let (m, d) = (m as f64, f64::from(ball.dimension));
        let n = log_net(ball, 1.0 / m);
        let l8 = 2.0 * d * (3.0 * (1.0 + 2.0 * ball.radius * m) / delta).ln();
        let l4 = (3.0 / delta).ln() + 2.0 * n;
        let l5 = -delta.ln() + 2.0 * n;
        let eps_m = 4.0 / (3.0 / delta).ln() * (2.0 + (l4 / (2.0 * m)).sqrt());
        Self { m, delta, l8, l4, l5, w: w + eps_m }
    }

    fn on_class(m: u64, delta: f64, class: Class, w: f64) -> Self {
        let ball = Ball { dimension: class.dimension, radius: radius(m, class) };
        let projection = 2.0 * (class.mean_limit + 1.0) * class.beta.powf(1.5) / m as f64;
        Self::on_ball(m, delta, ball, w + projection)
    }

    fn root(&self, k: f64, c: f64, l: f64) -> f64 {
        let Self { m, delta, w, .. } = *self;
        ((2.0 * k * (2.0 * k + c) * l * w + c * c * (3.0 * m / delta).ln()) / m).sqrt()
    }
}

/// The gap of Theorem 8.
pub fn theorem_8(m: u64, delta: f64, ball: Ball, k: f64, w: f64) -> f64 {
    let terms = Terms::on_ball(m, delta, ball, w);
    terms.root(k, 1.0, terms.l8)
}

/// The gap of equation (4).
pub fn equation_4(m: u64, delta: f64, ball: Ball, k: f64, w: f64) -> f64 {
    let terms = Terms::on_ball(m, delta, ball, w);
    terms.root(k, 1.0, terms.l4)
}

/// The radius of the assumption Rad.
pub fn radius(m: u64, class: Class) -> f64 {
    let (d, Class { alpha, beta, .. }) = (f64::from(class.dimension), class);
    let r = d * (d * (beta / (PI * alpha)).sqrt()).ln() + 2.0 * (m as f64).ln();
    class.mean_limit + (2.0 * beta * r.max(1.0 + d / 2.0)).sqrt().max(1.0)
}

/// Lemma 21's limits on the moments 0, 1 and 2 beyond [`radius`].
pub fn lemma_21(m: u64, class: Class) -> [f64; 3] {
    let mass = class.beta * (2.0 * class.beta).sqrt() / m as f64;
    [0, 1, 2].map(|power| (class.mean_limit + 1.0).powi(power) * mass)
}

/// The gap of Theorem 9.
pub fn theorem_9(m: u64, delta: f64, class: Class, k: f64, w: f64) -> f64 {
    let terms = Terms::on_class(m, delta, class, w);
    2.0 * class.beta.powf(1.5) / terms.m + terms.root(k, 1.0, terms.l8)
}

/// The gap of Corollary 10.
pub fn corollary_10(m: u64, delta: f64, class: Class, k: f64, loss_at_zero: f64, w: f64) -> f64 {
    let terms = Terms::on_class(m, delta, class, w);
    let range = loss_at_zero + 2.0 * k * radius(m, class);
    2.0 * k * lemma_21(m, class)[1] + terms.root(k, range, terms.l5)
}

/// The gap of Theorem 11.
pub fn theorem_11(
    m: u64,
    delta: f64,
    class: Class,
    smoothness: f64,
    gradient_at_zero: f64,
    w: f64,
) -> f64 {
    let terms = Terms::on_class(m, delta, class, w);
    let k = gradient_at_zero + smoothness * radius(m, class);
    2.0 * lemma_21(m, class)[0] + terms.root(k, 1.0, terms.l8)
}

/// The gap of Corollary 12.
pub fn corollary_12(
    m: u64,
    delta: f64,
    class: Class,
    smoothness: f64,
    gradient_at_zero: f64,
    loss_at_zero: f64,
    w: f64,
) -> f64 {
    let terms = Terms::on_class(m, delta, class, w);
    let (radius, reach) = (radius(m, class), class.mean_limit + 1.0);
    let k = gradient_at_zero + smoothness * radius;
    let tail = (k + smoothness * reach / 2.0) * reach * class.beta.powf(1.5) / terms.m;
    tail + terms.root(k, loss_at_zero + radius * k, terms.l4)
}
