//! The inputs on which W2 and Algorithm 1's step are counted, by us and by the peers.
//!
//! Means and gradients are standard normal. Covariances are `A Aᵀ + 0.1 I` with standard normal
//! `A`, and a Hessian is such a matrix divided by its trace.

use core::array::from_fn;

use sdecert_chip::Tally;
use sdecert_core::bures::{BwSgd, Derivatives};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::random::Generator;

const CASES: usize = 50;

fn covariance<const D: usize>(generator: &mut Generator) -> [[f32; D]; D] {
    let a: [[f32; D]; D] = from_fn(|_| from_fn(|_| generator.normal()));
    let ridge = |i, j| if i == j { 0.1 } else { 0.0 };
    from_fn(|i| from_fn(|j| (0..D).map(|k| a[i][k] * a[j][k]).sum::<f32>() + ridge(i, j)))
}

fn gaussian<const D: usize>(generator: &mut Generator) -> Gaussian<D> {
    Gaussian::from_covariance(from_fn(|_| generator.normal()), covariance(generator)).unwrap()
}

fn trace<const D: usize>(matrix: &[[f32; D]; D]) -> f32 {
    (0..D).map(|i| matrix[i][i]).sum()
}

/// Independent Gaussians.
pub fn pairs<const D: usize>() -> impl Iterator<Item = (Gaussian<D>, Gaussian<D>)> {
    let mut generator = Generator::new(D as u64);
    (0..CASES).map(move |_| (gaussian(&mut generator), gaussian(&mut generator)))
}

/// The second of each pair is moved to this `share` of the way along the geodesic.
pub fn close_pairs<const D: usize>(share: f32) -> impl Iterator<Item = (Gaussian<D>, Gaussian<D>)> {
    pairs().map(move |(p, q)| (p, p.geodesic_to(&q).unwrap().at(share).unwrap()))
}

/// Our mean count for W2.
pub fn count_w2<const D: usize>(pairs: impl Iterator<Item = (Gaussian<D>, Gaussian<D>)>) -> u32 {
    let mut calls = Tally::default();
    for (p, q) in pairs {
        calls.count(|| p.w2(&q)).unwrap();
    }
    calls.mean()
}

/// One step of Algorithm 1, from a factor to a factor.
pub struct Step<const D: usize> {
    pub from: Gaussian<D>,
    pub derivatives: Derivatives<D>,
    pub size: f32,
    pub max_variance: f32,
    pub max_mean_norm: f32,
}

impl<const D: usize> Step<D> {
    pub fn optimiser(&self) -> BwSgd {
        BwSgd::new(self.size, self.max_variance, self.max_mean_norm).unwrap()
    }
}

/// Steps whose eigenvalue limit is `headroom` times the largest eigenvalue at the start.
pub fn steps<const D: usize>(headroom: f32) -> impl Iterator<Item = Step<D>> {
    let mut generator = Generator::new(100 + D as u64);
    (0..CASES).map(move |_| {
        let (from, curvature) = (gaussian(&mut generator), covariance(&mut generator));
        let hessian = curvature.map(|row| row.map(|entry| entry / trace(&curvature)));
        let derivatives = Derivatives { gradient: from_fn(|_| generator.normal()), hessian };
        let widest = from.principal_axes().unwrap().deviations[0];
        let max_variance = headroom * widest * widest;
        Step { from, derivatives, size: 0.01, max_variance, max_mean_norm: 100.0 }
    })
}

/// The limit lies above the trace.
pub const CLIP_IDLE: f32 = 10.0;
pub const CLIP_ACTIVE: f32 = 0.5;

/// Our mean count for a step.
pub fn count_step<const D: usize>(steps: impl Iterator<Item = Step<D>>) -> u32 {
    let mut calls = Tally::default();
    for step in steps {
        let (mut gaussian, optimiser) = (step.from, step.optimiser());
        calls.count(|| optimiser.apply(&mut gaussian, &step.derivatives)).unwrap();
    }
    calls.mean()
}
