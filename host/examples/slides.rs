//! The Lorenz experiment of Shawe-Taylor's slides, "PAC-Bayes Analysis of SDE Modeling": their
//! approximate formula, beside the sound bound.
//!
//!     cargo run --release --example slides
//!
//! The slides give neither the noises nor the window's length, so this setting is comparable to
//! theirs. It is not a replication.
//!
//! Their formula is `density · exp(−A)`, with `A = (KL + ln((m + 1) / δ)) / m` for `m` readings. It
//! takes a ball's volume times a density for the chance of a hit, so it is no bound. Means of 20 seeds:
//!
//! | Diffusion² | Density: train, test | KL | A | Their formula |
//! |---|---|---|---|---|
//! | As published | 0.137, 0.128 | | 3.536 | 0.004 |
//! | 1 | 0.141, 0.089 | 29 | 0.742 | 0.067 |
//! | 10 | 0.133, 0.037 | 71 | 1.600 | 0.027 |
//! | 60 | 0.093, 0.010 | 144 | 3.087 | 0.004 |
//!
//! At a diffusion² of 10, a drawn path's hit rate, as certified and as found on 99 other readings:
//!
//! | Radius | β = 1 | The best β |
//! |---|---|---|
//! | 1.2 | 0.013, 0.195 | 0.013, 0.195 |
//! | 3 | 0.205, 0.859 | 0.345, 0.805 |
//! | 4 | 0.209, 0.963 | 0.480, 0.922 |

use std::error::Error;
use std::f64::consts::TAU;

use nalgebra::{Matrix3, Vector3};
use sdecert::reference::path::ball_miss;
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Channel, Method, Path, Plan, Purpose, Schedule, Window};
use sdecert_core::sde::{Lorenz, Simulator};

const PERIOD: f32 = 0.005;
const STEPS: u32 = 1000;
const WAKES: u32 = 49;
const TESTS: u32 = 99;
const START: [f32; 3] = [-6.0, -6.0, 24.0];
const NOISE_VARIANCE: f32 = 0.6;
const DELTA: f32 = 0.05;
const SEEDS: u64 = 20;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// An instant, and the three states as read there.
pub type Reading = (u32, [f32; 3]);

/// Readings of one path at independent uniform instants.
pub struct Experiment {
    /// The variance that the noise adds to each state in a second.
    pub sigma: f32,
    /// What the fit sees.
    pub train: Vec<Reading>,
    /// What it does not.
    pub test: Vec<Reading>,
}

fn main() -> Result<()> {
    println!("Lorenz-63, {WAKES} readings, δ = {DELTA}; means of {SEEDS} seeds.");
    println!("The setting is comparable to the slides', not a replication.\n");
    println!("The slides' formula. It is an approximation, not a bound:");
    println!(
        "{:>12} {:>7} {:>7} {:>7} {:>7} {:>12}",
        "", "train", "test", "KL", "A", "approximate"
    );
    println!("{:>12} {:>7} {:>7} {:>7} {:>7} {:>12}", "published", 0.137, 0.128, "", 3.536, 0.004);
    for sigma in [1.0, 10.0, 60.0] {
        let [train, test, kl, a, formula] = average(sigma, Experiment::slides)?;
        let name = format!("Σ = {sigma}");
        println!("{name:>12} {train:>7.3} {test:>7.3} {kl:>7.0} {a:>7.3} {formula:>12.4}");
    }
    println!("\nThe sound bound on a drawn path's hit rate at Σ = 10, as certified / tested:");
    println!("{:>12} {:>15} {:>15}", "", "untempered", "tempered");
    for radius in [1.2, 3.0, 4.0] {
        let [plain, tested] = average(10.0, |run| run.sound(radius, false))?;
        let [best, best_tested] = average(10.0, |run| run.sound(radius, true))?;
        let name = format!("radius {radius}");
        println!("{name:>12} {plain:>7.3} / {tested:.3} {best:>7.3} / {best_tested:.3}");
    }
    Ok(())
}

fn average<const N: usize>(
    sigma: f32,
    figures: impl Fn(&Experiment) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut means = [0.0; N];
    for seed in 0..SEEDS {
        for (mean, figure) in means.iter_mut().zip(figures(&Experiment::simulate(sigma, seed)?)?) {
            *mean += figure / SEEDS as f64;
        }
    }
    Ok(means)
}

impl Experiment {
    fn simulate(sigma: f32, seed: u64) -> Result<Self> {
        let mut generator = Generator::new(seed);
        let start = START.map(|mean| mean + 2.0 * generator.normal());
        let mut simulator = Simulator::new(Lorenz::chaotic(sigma.sqrt()), start)?;
        let mut path = Vec::new();
        for _ in 0..STEPS {
            path.push(simulator.state());
            simulator.step(PERIOD, &mut generator)?;
        }
        let [train, test] = [WAKES, TESTS].map(|count| {
            let mut steps: Vec<_> =
                (0..count).map(|_| generator.below(STEPS.into()) as u32).collect();
            steps.sort_unstable();
            let mut read = |x: f32| x + NOISE_VARIANCE.sqrt() * generator.normal();
            steps.into_iter().map(|step| (step, path[step as usize].map(&mut read))).collect()
        });
        Ok(Self { sigma, train, test })
    }

    /// The mean density of the training and of the test readings under the slides' own fit, its
    /// KL, their `A`, and their formula at its best volume.
    pub fn slides(&self) -> Result<[f64; 5]> {
        let plan = Self::plan(1.0).with_method(Method::Vgpa).with_schedule(Schedule::Supplied);
        let mut window = self.window(plan)?;
        let kl = f64::from(window.fit()?.kl.ok_or("no exact KL")?);
        let path = window.path().ok_or("no path")?;
        let (train, test) =
            (score(&path, &self.train, density)?, score(&path, &self.test, density)?);
        let size = f64::from(WAKES);
        let a = (kl + ((size + 1.0) / f64::from(DELTA)).ln()) / size;
        Ok([train, test, kl, a, train * (-a).exp()])
    }

    /// A drawn path's certified hit rate, and its hit rate on the test readings.
    pub fn sound(&self, radius: f32, tempered: bool) -> Result<[f64; 2]> {
        let plan = Self::plan(radius);
        let mut window = self.window(if tempered { plan } else { plan.with_tempering(&[]) })?;
        let drawn = window.fit()?.drawn.ok_or("no certificate")?;
        window.refit_drawn()?;
        window.fit()?;
        let hit =
            |residual: &_, covariance: &_| 1.0 - ball_miss(residual, covariance, radius.into());
        let tested = score(&window.drawn_path().ok_or("no path")?, &self.test, hit)?;
        Ok([drawn.hit_rate_at_least.into(), tested])
    }

    fn plan(radius: f32) -> Plan {
        // The drawn path's certificate gets half of a window's δ.
        let plan = Plan::new(PERIOD, STEPS, WAKES).with_delta(2.0 * DELTA).with_radius(radius);
        (0..3).fold(plan.with_schedule(Schedule::SuppliedAtRandom), |plan, i| {
            plan.with_state(START[i], 2.0).with_channel(Channel::state(i, NOISE_VARIANCE.sqrt()))
        })
    }

    fn window(&self, plan: Plan) -> Result<Window<Lorenz, Vec<f32>>> {
        let model = Lorenz::chaotic(self.sigma.sqrt());
        let mut window = Window::new(model, plan, vec![0.0; plan.floats()], 0)?;
        for (step, values) in &self.train {
            window.supply(Purpose::Fit, *step, &values.map(Some))?;
        }
        Ok(window)
    }
}

/// The mean over readings of a function of the residual and of the path's covariance.
fn score(
    path: &Path<Lorenz>,
    readings: &[Reading],
    function: impl Fn(&[f64; 3], &[[f64; 3]; 3]) -> f64,
) -> Result<f64> {
    let mut sum = 0.0;
    for &(step, values) in readings {
        let (mut residual, mut covariance) = ([0.0; 3], [[0.0; 3]; 3]);
        for i in 0..3 {
            residual[i] = f64::from(values[i] - path.mean(step, i).ok_or("no such instant")?);
            for j in 0..3 {
                covariance[i][j] = path.covariance(step, i, j).ok_or("no such instant")?.into();
            }
        }
        sum += function(&residual, &covariance);
    }
    Ok(sum / readings.len() as f64)
}

fn density(residual: &[f64; 3], covariance: &[[f64; 3]; 3]) -> f64 {
    let residual = Vector3::from(*residual);
    Matrix3::from(*covariance).cholesky().map_or(0.0, |factor| {
        let square = residual.dot(&factor.solve(&residual));
        (-square / 2.0).exp() / (TAU.powi(3) * factor.determinant()).sqrt()
    })
}
