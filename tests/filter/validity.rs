//! No statement about a filter model is false more often than its δ allows, on streams that break
//! every assumption of the model. The truth is worked out here in f64, over all the windows.
//!
//! Each stream is a hidden path plus noise of a known law. So a forecast's chance of a hit, given
//! the past and that path, is known too.

use sdecert_core::forecast::Clock;
use sdecert_core::learn::{DynWindows, FilterWindows};
use sdecert_core::math::Scalar;
use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};
use sdecert_core::random::Generator;
use sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};

const SEEDS: u64 = 300;
const LEARNING: u32 = 100;
const ROWS: u32 = 700;
/// Gives each statement 0.1: large, so that a fault would show.
const DELTA: f32 = 0.6;

/// `dx = (gain · u − loss · x) dt + σ dW`, read with noise and forecast two rows ahead to within 1.
struct Lowpass;
const LAYOUT: Layout = Layout::new(1.0, 2)
    .with_sensor(State::new(2).within(1.0))
    .with_inputs(1)
    .with_slots(96, 0)
    .with_delta(DELTA);

impl System<1> for Lowpass {
    fn period(&self) -> f32 {
        1.0
    }

    fn initial(&self) -> [Initial; 1] {
        [Initial::new(0.0, 1.0)]
    }

    fn inputs(&self) -> &[Between] {
        &[Between::Previous]
    }

    fn parameters(&self) -> &[Parameter] {
        const {
            &[
                Parameter::positive(1.0, 3.0),
                Parameter::positive(0.1, 2.0),
                Parameter::noise_level(0.1, 10.0),
            ]
        }
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, 1>) -> [S; 1] {
        let ([x], [u], [gain, loss]) = (at.states(), at.inputs(), at.parameters());
        [gain * u - loss * x]
    }

    fn diffusion(&self, at: &Arguments<f32, 1>) -> [f32; 1] {
        [at.parameters::<3>()[2]]
    }

    fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, 1>) -> S {
        at.states()[0]
    }

    fn noise(&self, _: usize, _: &Arguments<f32, 1>) -> f32 {
        0.4
    }
}

impl FilterModel<1> for Lowpass {
    fn layout(&self) -> &Layout {
        &LAYOUT
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}

struct Law {
    /// The hidden path's next value, from the row, its last value and the input.
    path: fn(u32, f64, f64) -> f64,
    noise: fn(&mut Generator) -> f64,
    /// The chance that the noise is below a value.
    below: fn(f64) -> f64,
}

fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

const GAUSSIAN: Law = Law {
    path: |_, x, u| 0.9 * x + 0.8 * u,
    noise: |generator| 0.5 * f64::from(generator.normal()),
    below: |noise| normal_below(noise / 0.5),
};

/// The claims of one run, and the truth of each: the count, the mean chance of a hit, the drawn
/// hit rate and the mean error. The last is negated, so that each claim is a lower bound.
fn claims_and_truth(law: &Law, seed: u64) -> [[f64; 4]; 2] {
    let (slots, clock) = (vec![0.0; slot_floats(&LAYOUT)], Clock::hertz(1));
    let mut monitor = Monitor::filtering(Lowpass, Learner::<2>::new(), slots, clock, seed).unwrap();
    // The same filter, whose windows can be seen.
    let mut windows = FilterWindows::idle(Lowpass);
    windows.begin(clock).unwrap();
    let (mut generator, mut x, mut closed) = (Generator::new(!seed), 0.0, Vec::new());
    monitor.pause_sampling();
    for row in 0..=ROWS {
        if row == LEARNING {
            monitor.resume_sampling();
        }
        let (y, u) = ((x + (law.noise)(&mut generator)) as f32, generator.normal());
        let reading = Reading::at(row).with_sensor(0, y).with_input(0, u);
        monitor.push(&reading);
        windows.push(&reading);
        if windows.is_due(0) {
            closed.extend(windows.reopen(0, y).filter(|_| row > LEARNING).map(|it| (it, x)));
        }
        x = (law.path)(row, x, u.into());
    }
    monitor.seal().unwrap();
    monitor.finish();

    let (certificate, evidence) = (monitor.certificate(0).unwrap(), monitor.evidence(0).unwrap());
    assert_eq!(certificate.windows(), closed.len() as u64);
    let root = |i: usize, j: usize| {
        (0..2)
            .map(|k| f64::from(evidence.basis[i][k]) * f64::from(evidence.factor[k][j]))
            .sum::<f64>()
    };
    let mut sums = [0.0; 4];
    for (window, x) in &closed {
        let (error, [a, b]) =
            (f64::from(window.error), [0, 1].map(|j| f64::from(window.slopes[j])));
        let miss = f64::from(window.end) - error - x;
        let moved =
            [0, 1].map(|j| f64::from(evidence.parameters[j]) - f64::from(window.coordinates[j]));
        let linearised = error - a * moved[0] - b * moved[1];
        let deviation = (a * root(0, 0) + b * root(1, 0)).hypot(a * root(0, 1) + b * root(1, 1));
        let [low, high] = [-1.0, 1.0].map(|edge| normal_below((linearised + edge) / deviation));
        sums[0] += f64::from(error.abs() <= 1.0);
        sums[1] += (law.below)(miss + 1.0) - (law.below)(miss - 1.0);
        sums[2] += high - low;
        sums[3] -= linearised.abs().min(2.0);
    }
    let claims = [
        certificate.hit_rate_at_least(),
        monitor.counted(0).unwrap().expected_hit_rate_at_least,
        certificate.drawn_hit_rate_at_least(),
        -certificate.mean_error_at_most(),
    ];
    [claims.map(f64::from), sums.map(|sum| sum / closed.len() as f64)]
}

fn check(law: &Law) {
    let (mut false_claims, mut slack) = ([0u32; 4], [0.0; 4]);
    for seed in 0..SEEDS {
        let [claims, truth] = claims_and_truth(law, seed);
        for i in 0..4 {
            false_claims[i] += u32::from(claims[i] > truth[i]);
            slack[i] += (truth[i] - claims[i]) / SEEDS as f64;
        }
    }
    println!("false: {false_claims:?}; slack: {slack:.3?}");
    let allowed = (SEEDS as f32 * DELTA / 6.0) as u32;
    assert!(false_claims[0] == 0 && false_claims.iter().all(|&n| n <= allowed), "{false_claims:?}");
    // A certificate that claimed nothing would pass the line above.
    assert!(slack[0] < 1e-6 && slack[1] < 0.1 && slack[2] < 0.2 && slack[3] < 0.5, "{slack:?}");
}

#[test]
fn heavy_tails_break_no_statement() {
    use std::f64::consts::PI;
    // Cauchy's law.
    check(&Law {
        noise: |generator| 0.3 * (PI * (f64::from(generator.uniform()) - 0.5)).tan(),
        below: |noise| 0.5 + (noise / 0.3).atan() / PI,
        ..GAUSSIAN
    });
}

#[test]
fn a_regime_switch_breaks_no_statement() {
    check(&Law {
        path: |row, x, u| if row < 500 { 0.9 * x + 0.8 * u } else { 0.6 * x + 2.0 * u + 1.0 },
        ..GAUSSIAN
    });
}

#[test]
fn a_wrong_model_breaks_no_statement() {
    check(&Law {
        path: |row, x, u| 0.9 * x + 0.5 * u * u.abs() + 0.4 * (f64::from(row) / 7.0).sin(),
        ..GAUSSIAN
    });
}
