//! The moments of a linear-Gaussian chain, and its exact divergence from an Euler-Maruyama chain.

use nalgebra::{DMatrix, DVector};

/// Writes the drift at an instant and a point.
pub type Drift<'a> = &'a dyn Fn(usize, &[f64], &mut [f64]);

/// The chain `x' = x + period · drift(step, x) + N(0, period · diffusion²)`, from independent
/// normal states.
#[doc(hidden)]
pub struct Prior<'a> {
    pub drift: Drift<'a>,
    /// Gauss-Hermite points on each axis. One more than a polynomial's degree is exact.
    pub points: usize,
    pub period: f64,
    pub diffusion: Vec<f64>,
    pub mean: Vec<f64>,
    pub deviation: Vec<f64>,
}

/// A chain's moments at every instant.
#[derive(Debug, Clone, Default)]
#[doc(hidden)]
pub struct Law {
    pub means: Vec<DVector<f64>>,
    pub covariances: Vec<DMatrix<f64>>,
    /// From the prior, in nats.
    pub kl: f64,
}

/// The prior's step from `x = m + root ξ`, with `ξ` standard normal: `mean + response ξ`, a rest
/// that is uncorrelated with `ξ`, and the noise.
struct Step {
    mean: DVector<f64>,
    response: DMatrix<f64>,
    rest_variance: DVector<f64>,
    noise_variance: DVector<f64>,
    root: DMatrix<f64>,
}

impl Prior<'_> {
    /// The chain whose transitions are the prior's, linearised, times `exp(ηᵀz − zᵀLz/2)`, where
    /// `z` is the state less the prior's first mean. Each message holds `η`, then the lower
    /// triangle of `L`. Unless `narrow`, every transition but the first keeps the prior's noise.
    pub fn tilted(&self, messages: &[Vec<f64>], narrow: bool) -> Option<Law> {
        let (d, grid, mut law) = (self.mean.len(), self.grid(), Law::default());
        for message in messages {
            let step = self.step(&law, &grid)?;
            let precision = DMatrix::from_fn(d, d, |i, j| {
                message[d + i.max(j) * (i.max(j) + 1) / 2 + i.min(j)]
            });
            // A state with no noise must follow the prior.
            let noisy: Vec<_> = (0..d).filter(|&i| step.noise_variance[i] > 0.0).collect();
            let pick = DMatrix::<f64>::identity(d, d).select_rows(&noisy);
            let prior_noise = DMatrix::from_diagonal(&step.noise_variance.select_rows(&noisy));
            let weight = prior_noise.clone().try_inverse()?;
            let narrowed = (weight + &pick * &precision * pick.transpose()).cholesky()?.inverse();
            let gain = pick.transpose() * &narrowed * &pick;

            let centred = &step.mean - DVector::from_column_slice(&self.mean);
            let pull = DVector::from_column_slice(&message[..d]) - &precision * centred;
            let response = &step.response - &gain * precision * &step.response;
            let noise = if narrow || law.means.is_empty() { narrowed } else { prior_noise };
            law.push(&step, &step.mean + gain * pull, response, &noisy, noise)?;
        }
        Some(law)
    }

    /// The chain `x' = x + period (b − A x)` plus the prior's noise, from `N(mean, covariance)`.
    pub fn linear(
        &self,
        mean: DVector<f64>,
        covariance: DMatrix<f64>,
        drifts: &[(DMatrix<f64>, DVector<f64>)],
    ) -> Option<Law> {
        let (d, grid, mut law) = (self.mean.len(), self.grid(), Law::default());
        let all: Vec<_> = (0..d).collect();
        law.push(&self.step(&law, &grid)?, mean, DMatrix::zeros(d, d), &all, covariance)?;
        for (a, b) in drifts {
            let (step, before) = (self.step(&law, &grid)?, law.means.last()?);
            let mean = before + (b - a * before) * self.period;
            let response = &step.root - a * &step.root * self.period;
            law.push(&step, mean, response, &all, DMatrix::from_diagonal(&step.noise_variance))?;
        }
        Some(law)
    }

    /// The step into the instant after `law`'s last.
    fn step(&self, law: &Law, (nodes, weights): &(DMatrix<f64>, DVector<f64>)) -> Option<Step> {
        let d = self.mean.len();
        let squares = |values: &[f64]| DVector::from_column_slice(values).map(|x| x * x);
        let (Some(mean), Some(covariance)) = (law.means.last(), law.covariances.last()) else {
            return Some(Step {
                mean: DVector::from_column_slice(&self.mean),
                response: DMatrix::zeros(d, d),
                rest_variance: DVector::zeros(d),
                noise_variance: squares(&self.deviation),
                root: DMatrix::zeros(d, d),
            });
        };
        let root = square_root(covariance)?;
        let (mut points, mut moves) = (&root * nodes, DMatrix::zeros(d, nodes.ncols()));
        for (point, drift) in
            points.as_mut_slice().chunks_mut(d).zip(moves.as_mut_slice().chunks_mut(d))
        {
            point.iter_mut().zip(mean).for_each(|(x, mean)| *x += mean);
            (self.drift)(law.means.len() - 1, point, drift);
        }
        moves *= self.period;
        let average = &moves * weights;
        moves.column_iter_mut().for_each(|mut column| column -= &average);
        let weighted =
            DMatrix::from_fn(nodes.ncols(), d, |node, i| weights[node] * nodes[(i, node)]);
        let slope = &moves * weighted;
        Some(Step {
            mean: mean + average,
            rest_variance: (moves - &slope * nodes).map(|x| x * x) * weights,
            response: &root + slope,
            noise_variance: squares(&self.diffusion) * self.period,
            root,
        })
    }

    /// The nodes of the full grid as columns, and their weights, by Golub and Welsch's method.
    fn grid(&self) -> (DMatrix<f64>, DVector<f64>) {
        let (n, d) = (self.points, self.mean.len());
        let recurrence =
            |i: usize, j: usize| if i.abs_diff(j) == 1 { (i.max(j) as f64).sqrt() } else { 0.0 };
        let rule = DMatrix::from_fn(n, n, recurrence).symmetric_eigen();
        let digit = |node: usize, axis: usize| node / n.pow(axis as u32) % n;
        let weight =
            |node| (0..d).map(|axis| rule.eigenvectors[(0, digit(node, axis))].powi(2)).product();
        let count = n.pow(d as u32);
        let nodes = DMatrix::from_fn(d, count, |axis, node| rule.eigenvalues[digit(node, axis)]);
        (nodes, DVector::from_fn(count, |node, _| weight(node)))
    }
}

impl Law {
    /// Appends `mean + response ξ`, plus `noise` in the `noisy` states.
    fn push(
        &mut self,
        prior: &Step,
        mean: DVector<f64>,
        response: DMatrix<f64>,
        noisy: &[usize],
        noise: DMatrix<f64>,
    ) -> Option<()> {
        let mut covariance = &response * response.transpose();
        let mut twice_kl = -noise.determinant().ln();
        for (place, &i) in noisy.iter().enumerate() {
            let square = (mean[i] - prior.mean[i]).powi(2)
                + (response.row(i) - prior.response.row(i)).norm_squared()
                + prior.rest_variance[i]
                + noise[(place, place)];
            twice_kl += square / prior.noise_variance[i] - 1.0 + prior.noise_variance[i].ln();
            for (other, &j) in noisy.iter().enumerate() {
                covariance[(i, j)] += noise[(place, other)];
            }
        }
        self.kl += twice_kl / 2.0;
        self.means.push(mean);
        self.covariances.push(covariance);
        self.kl.is_finite().then_some(())
    }
}

/// Through the correlations, so that states in mixed units all keep their digits.
fn square_root(covariance: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let units =
        covariance.diagonal().map(|variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
    let correlation = covariance.component_div(&(&units * units.transpose()));
    let eigen = correlation.try_symmetric_eigen(f64::EPSILON, 1000)?;
    let sizes = eigen.eigenvalues.map(|value| value.max(0.0).sqrt());
    Some(DMatrix::from_diagonal(&units) * eigen.eigenvectors * DMatrix::from_diagonal(&sizes))
}
