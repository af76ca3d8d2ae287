//! Over many schedules, no certificate is false more often than δ allows.

use sdecert::reference::path::interval_miss;
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Channel, Path, Plan, Purpose, Schedule, Window};
use sdecert_core::sde::{OrnsteinUhlenbeck, Simulator};

use crate::support::*;

const STEPS: u32 = 120;
const TOLERANCE: f32 = 0.35;
const SCHEDULES: u64 = 300;
const MODEL: OrnsteinUhlenbeck = OrnsteinUhlenbeck::new(2.0, 0.0, 0.2);
/// A large δ, so that a breach would show. Each of the two statements gets 0.1.
const PLAN: Plan = Plan::new(0.025, STEPS, 60)
    .with_state(0.0, 0.1)
    .with_channel(Channel::state(0, 0.2).within(TOLERANCE))
    .with_tempering(&[0.25])
    .with_delta(0.2);
/// The 30 that δ allows on average, and three standard errors.
const ALLOWED: usize = 45;

/// One fixed reading at every instant: a path of the model with noise, plus `foreign`.
fn signal(foreign: impl Fn(u32) -> f32) -> Vec<f32> {
    let (mut path, mut generator) = (Simulator::new(MODEL, [0.0]).unwrap(), Generator::new(9));
    let reading = |step| {
        path.step(0.025, &mut generator).unwrap();
        path.state()[0] + 0.2 * generator.normal() + foreign(step)
    };
    (0..STEPS).map(reading).collect()
}

fn true_hit_rate(path: &Path<OrnsteinUhlenbeck>, signal: &[f32], drawn: bool) -> f32 {
    let miss = |(step, y): (u32, &f32)| {
        let variance = if drawn { path.covariance(step, 0, 0).unwrap() } else { 0.0 };
        interval_miss((y - path.mean(step, 0).unwrap()).into(), variance.into(), TOLERANCE.into())
    };
    1.0 - ((0..).zip(signal).map(miss).sum::<f64>() / f64::from(STEPS)) as f32
}

/// The certified and the true hit rate, of the mean path and of a drawn one.
fn rates(window: &mut Window<OrnsteinUhlenbeck, Vec<f32>>, signal: &[f32]) -> [(f32, f32); 2] {
    let certificate = window.fit().unwrap();
    let mean = true_hit_rate(&window.path().unwrap(), signal, false);
    window.refit_drawn().unwrap();
    window.fit().unwrap();
    let drawn = true_hit_rate(&window.drawn_path().unwrap(), signal, true);
    [
        (certificate.hit_rate_at_least.unwrap(), mean),
        (certificate.drawn.unwrap().hit_rate_at_least, drawn),
    ]
}

/// `least` is what the certificates must average, so that they are not valid by saying nothing.
fn assert_valid(plan: Plan, signal: &[f32], least: [f32; 2]) {
    let trial = |seed| {
        let mut window = open(MODEL, plan, seed);
        answer(&mut window, |step| vec![Some(signal[step as usize])]);
        rates(&mut window, signal)
    };
    let trials: Vec<_> = (0..SCHEDULES).map(trial).collect();
    for (kind, name) in ["mean", "drawn"].into_iter().enumerate() {
        let wrong = trials.iter().filter(|rates| rates[kind].0 > rates[kind].1).count();
        let average = trials.iter().map(|rates| rates[kind].0).sum::<f32>() / SCHEDULES as f32;
        println!("{name} path: {wrong} of {SCHEDULES} false; {average} certified on average");
        assert!(wrong <= ALLOWED && average >= least[kind], "{name}: {wrong} false, {average}");
    }
}

#[test]
fn on_a_path_of_the_model() {
    assert_valid(PLAN, &signal(|_| 0.0), [0.75, 0.55]);
}

#[test]
fn through_the_fits_own_readings_at_independent_instants() {
    let plan = PLAN.with_wakes(60, 0).with_schedule(Schedule::Independent);
    assert_valid(plan, &signal(|_| 0.0), [0.15, 0.55]);
}

#[test]
fn on_a_square_wave_that_the_model_knows_nothing_of() {
    assert_valid(PLAN, &signal(|step| 0.4 * (step as f32 / 5.0).sin().signum()), [0.3, 0.1]);
}

#[test]
fn on_a_hum_that_periodic_wakes_would_never_see() {
    let signal = signal(|step| 1.5 * (step % 2) as f32);
    assert_valid(PLAN.with_tempering(&[]), &signal, [0.0, 0.0]);

    // The same measure does catch certificates that rest on a broken promise.
    let mut window = open(MODEL, PLAN.with_schedule(Schedule::SuppliedAtRandom), 0);
    for purpose in [Purpose::Fit, Purpose::Audit] {
        for step in (0..STEPS).step_by(2) {
            window.supply(purpose, step, &[Some(signal[step as usize])]).unwrap();
        }
    }
    assert!(rates(&mut window, &signal).iter().all(|(certified, truth)| certified > truth));
}

#[test]
fn every_instant_is_woken_equally_often() {
    for schedule in [Schedule::Stratified, Schedule::Independent] {
        // Three slices do not divide seven instants.
        let plan = Plan::new(1.0, 7, 3).with_state(0.0, 1.0).with_schedule(schedule);
        let mut window = open(MODEL, plan.with_channel(Channel::state(0, 1.0).within(1.0)), 1);
        let (mut counts, mut alike) = ([0.0; 7], 0);
        for _ in 0..7000 {
            window.instants(Purpose::Audit).for_each(|step| counts[step as usize] += 1.0);
            assert!(window.instants(Purpose::Fit).is_sorted());
            alike += usize::from(window.instants(Purpose::Fit).eq(window.instants(Purpose::Audit)));
            window.next_window();
        }
        counts.into_iter().for_each(|count: f64| assert_close(count, 3000.0, 200.0));
        assert!(alike < 700, "the audit repeats the fit's schedule");
    }
}
