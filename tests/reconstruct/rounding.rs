//! Once padded, the device's KL and miss rate are never below the f64 reference's.

use nalgebra::DMatrix;
use proptest::prelude::*;
use sdecert::reference::path::{Judge, Prior, Tolerance};
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Channel, Method, Plan, Purpose};
use sdecert_core::sde::{DoubleWell, Lorenz, OrnsteinUhlenbeck, Pendulum, Sde, Simulator};
use sdecert_tests::seeded;

use crate::support::*;

#[derive(Debug, Clone, Copy)]
struct Trial {
    seed: u64,
    steps: u32,
    wakes: u32,
    /// Both in units of the model's scale.
    noise: f32,
    tolerance: f32,
    vgpa: bool,
    ball: bool,
    draws: u32,
}

fn spread(low: f32, high: f32) -> impl Strategy<Value = f32> {
    (low.ln()..high.ln()).prop_map(f32::exp)
}

prop_compose! {
    fn trials(most_steps: u32)(
        seed: u64, steps in 2..most_steps, wakes in 1u32..60, noise in spread(0.01, 1.0),
        tolerance in spread(0.1, 4.0), vgpa: bool, ball: bool, draws in 1u32..3,
    ) -> Trial {
        Trial { seed, steps, wakes, noise, tolerance, vgpa, ball, draws }
    }
}

/// A model, with its twin in f64.
struct Twins<'a, S, const D: usize> {
    sde: S,
    drift: Drift<'a>,
    points: usize,
    period: f32,
    start: [f32; D],
    scale: f32,
}

impl<S: Sde<D> + Copy, const D: usize> Twins<'_, S, D> {
    /// Returns the device's KL and the exact one.
    fn check(self, trial: Trial) -> (f64, f64) {
        let (noise, tolerance) = (trial.noise * self.scale, trial.tolerance * self.scale);
        let mut plan = Plan::new(self.period, trial.steps, trial.wakes)
            .with_wakes(trial.wakes, 0)
            .with_method(if trial.vgpa { Method::Vgpa } else { Method::Riccati })
            .with_tempering(&[0.125])
            .with_draws(trial.draws);
        // The last channel mixes in the first state.
        let weight =
            |c: usize, i: usize| if c == i { 1.0 } else { f32::from(i == 0 && c == D - 1) * 0.3 };
        for c in 0..D {
            let channel =
                Channel::weighted(&std::array::from_fn::<_, D, _>(|i| weight(c, i)), noise);
            plan =
                plan.with_state(self.start[c], self.scale).with_channel(channel.within(tolerance));
        }
        let mut window =
            open(self.sde, if trial.ball { plan.with_radius(tolerance) } else { plan }, trial.seed);

        let mut generator = Generator::new(!trial.seed);
        let (mut truth, mut log) = (Simulator::new(self.sde, self.start).unwrap(), Vec::new());
        for _ in 0..trial.steps {
            let clean = |c| (0..D).map(|i| weight(c, i) * truth.state()[i]).sum::<f32>();
            log.push(
                (0..D).map(|c| Some(clean(c) + noise * generator.normal())).collect::<Vec<_>>(),
            );
            truth.step(self.period, &mut generator).unwrap();
        }
        answer(&mut window, |step| log[step as usize].clone());
        let widen = |step: u32| {
            (step as usize, log[step as usize].iter().map(|y| y.map(f64::from)).collect())
        };
        let readings: Readings = window.instants(Purpose::Fit).map(widen).collect();
        let judge = Judge {
            observation: DMatrix::from_fn(D, D, |c, i| weight(c, i).into()),
            tolerance: match trial.ball {
                true => Tolerance::Ball(tolerance.into()),
                false => Tolerance::Channels(vec![Some(tolerance.into()); D]),
            },
            readings: &readings,
        };
        let prior = Prior {
            drift: self.drift,
            points: self.points,
            period: self.period.into(),
            diffusion: self.sde.diffusion().map(f64::from).into(),
            mean: self.start.map(f64::from).into(),
            deviation: vec![self.scale.into(); D],
        };

        let certificate = window.fit().unwrap();
        let deployed = exact_law(&window.path().unwrap(), &prior, !trial.vgpa);
        let kl = f64::from(certificate.kl.unwrap());
        assert!(kl >= deployed.kl, "{kl} is below {}", deployed.kl);
        let mean_path = f64::from(certificate.hit_rate_at_least.unwrap());
        assert!(mean_path <= 1.0 - judge.mean_miss_bound(&deployed, 0.025));

        window.refit_drawn().unwrap();
        window.fit().unwrap();
        let (drawn, draws) = (certificate.drawn.unwrap(), f64::from(trial.draws));
        let law = exact_law(&window.drawn_path().unwrap(), &prior, !trial.vgpa);
        let miss = judge.empirical_miss(&law, 1.0, trial.draws as i32);
        assert!(f64::from(drawn.kl) >= law.kl, "{drawn:?} against {}", law.kl);
        assert!(f64::from(drawn.empirical_miss) >= miss, "{drawn:?} against {miss}");
        let bound = sdecert::reference::bounds::pac_bayes_kl(
            trial.wakes.into(),
            0.025,
            miss,
            draws * law.kl,
        );
        assert!(f64::from(drawn.hit_rate_at_least) <= 1.0 - bound);
        (kl, deployed.kl)
    }

    fn check_tightly(self, trial: Trial) {
        let (padded, exact) = self.check(trial);
        assert!(padded < exact * 1.002 + 0.1, "{padded} is loose against {exact}");
    }
}

fn check_ou(trial: Trial, rate: f32, level: f32, scale: f32) -> (f64, f64) {
    let drift =
        |_: usize, x: &[f64], f: &mut [f64]| f[0] = f64::from(rate) * (f64::from(level) - x[0]);
    let sde = OrnsteinUhlenbeck::new(rate, level, scale);
    Twins { sde, drift: &drift, points: 2, period: 0.01, start: [level], scale }.check(trial)
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn on_ornstein_uhlenbeck_in_any_unit_and_at_any_offset(
        trial in trials(600), rate in 0f32..20.0, scale in spread(1e-8, 1e8), offset in spread(1e-3, 1e5),
    ) {
        check_ou(trial, rate, offset * scale, scale);
    }

    #[test]
    fn on_the_double_well(trial in trials(400), diffusion in spread(0.1, 1.5)) {
        let sde = DoubleWell::new(4.0, diffusion);
        Twins { sde, drift: &double_well, points: 4, period: 0.01, start: [1.0], scale: 0.5 }.check_tightly(trial);
    }

    #[test]
    fn on_the_pendulum(trial in trials(150), diffusion in spread(0.1, 2.0), angle in -3f32..3.0) {
        let sde = Pendulum::new(9.81, 0.5, diffusion);
        Twins { sde, drift: &pendulum, points: 7, period: 0.005, start: [angle, 0.0], scale: 0.3 }.check_tightly(trial);
    }

    #[test]
    fn on_lorenz(trial in trials(200), diffusion in spread(0.5, 8.0)) {
        let (sde, start) = (Lorenz::chaotic(diffusion), [-6.0, -6.0, 24.0]);
        Twins { sde, drift: &lorenz, points: 3, period: 0.005, start, scale: 2.0 }.check_tightly(trial);
    }
}

const PLAIN: Trial = Trial {
    seed: 1,
    steps: 1000,
    wakes: 49,
    noise: 0.2,
    tolerance: 0.8,
    vgpa: false,
    ball: false,
    draws: 1,
};

#[test]
fn a_large_offset_costs_the_kl_little() {
    let (near, far) = (check_ou(PLAIN, 2.0, 0.0, 1.0), check_ou(PLAIN, 2.0, 101_325.0, 1.0));
    assert_close(far.1, near.1, 0.1);
    assert_close(far.0, near.0, 1.0);
}

#[test]
fn the_padding_holds_in_a_long_window_and_for_a_sharp_sensor() {
    check_ou(Trial { steps: 20_000, ..PLAIN }, 0.01, 3.0, 1.0);
    check_ou(Trial { noise: 1e-5, ..PLAIN }, 2.0, 3.0, 1.0);
}
