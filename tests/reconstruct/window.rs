//! The window's contract: order, slices, dropped readings, and what carries over.

use sdecert_core::model::Signal;
use sdecert_core::reconstruct::{Certificate, Channel, PathError, Plan, Purpose, Schedule, Window};
use sdecert_core::sde::{DoubleWell, OrnsteinUhlenbeck, Pendulum};

use crate::support::*;

const WELL: DoubleWell = DoubleWell::new(4.0, 0.9);
const BARE: Plan = Plan::new(0.01, 300, 29).with_state(1.0, 0.5);
const PLAN: Plan = BARE.with_channel(Channel::state(0, 0.2).within(1.0)).with_tempering(&[0.25]);

fn sensor(step: u32) -> Vec<Option<f32>> {
    vec![Some((step as f32 / 50.0).cos())]
}

fn outcome<S>(window: &Window<S, Vec<f32>>) -> (Option<Certificate>, Vec<f32>) {
    let path = window.path().unwrap();
    (window.certificate(), (0..).map_while(|step| path.mean(step, 0)).collect())
}

fn fitted(plan: Plan, sensor: impl FnMut(u32) -> Vec<Option<f32>>) -> Window<DoubleWell, Vec<f32>> {
    let mut window = open(WELL, plan, 1);
    answer(&mut window, sensor);
    window.fit().unwrap();
    window
}

#[test]
fn the_result_does_not_depend_on_how_the_work_is_sliced() {
    for plan in [PLAN, PLAN.with_wakes(29, 0)] {
        for slice in [1, 77] {
            let mut window = open(WELL, plan, 1);
            answer(&mut window, sensor);
            while !window.work(slice).unwrap() {
                assert!(window.certificate().is_none() && window.path().is_none());
            }
            assert_eq!(outcome(&window), outcome(&fitted(plan, sensor)));
        }
    }
}

#[test]
fn a_clean_audit_certifies_what_the_binomial_tail_allows() {
    let certificate = fitted(PLAN.with_delta(0.1), sensor).certificate().unwrap();
    assert_eq!((certificate.wakes, certificate.audit, certificate.audit_misses), (29, 29, 0));
    assert_close(certificate.hit_rate_at_least.unwrap(), 0.05f64.powf(1.0 / 29.0) - 5e-5, 5e-5);
}

#[test]
fn the_audit_never_reaches_the_fit_and_a_dropped_reading_is_a_miss() {
    let clean = fitted(PLAN, sensor);
    let fit: Vec<_> = clean.instants(Purpose::Fit).collect();
    let own = clean.instants(Purpose::Audit).filter(|step| !fit.contains(step)).count() as u32;
    for spoilt in [Some(50.0), Some(f32::NAN), None] {
        let window =
            fitted(PLAN, |step| if fit.contains(&step) { sensor(step) } else { vec![spoilt] });
        let (certificate, path) = outcome(&window);
        assert_eq!(path, outcome(&clean).1);
        assert_eq!(certificate.unwrap().drawn, clean.certificate().unwrap().drawn);
        assert!(own > 20 && certificate.unwrap().audit_misses == own);
    }
    let nothing = fitted(PLAN, |_| vec![None]).certificate().unwrap();
    assert_eq!(
        (nothing.hit_rate_at_least, nothing.drawn.unwrap().hit_rate_at_least),
        (Some(0.0), 0.0)
    );
}

#[test]
fn only_what_the_schedule_supports_is_certified() {
    let hold_out = fitted(PLAN.hold_out_only(), sensor).certificate().unwrap();
    assert!(hold_out.hit_rate_at_least.is_some() && hold_out.drawn.is_none());
    let neither = fitted(PLAN.hold_out_only().with_wakes(29, 0), sensor).certificate().unwrap();
    assert!(neither.hit_rate_at_least.is_none() && neither.drawn.is_none());

    let mut window = open(WELL, PLAN.with_schedule(Schedule::Supplied), 1);
    assert_eq!(window.next_wake(), None);
    window.supply(Purpose::Fit, 5, &[Some(1.0)]).unwrap();
    window.supply(Purpose::Audit, 2, &[Some(1.0)]).unwrap();
    assert!(window.supply(Purpose::Fit, 4, &[Some(1.0)]).is_err());
    assert!(window.supply(Purpose::Fit, 300, &[Some(1.0)]).is_err());
    let fit = window.fit().unwrap();
    assert!(fit.hit_rate_at_least.is_none() && fit.drawn.is_none() && fit.kl.is_some());
    assert!(window.refit_drawn().is_err());
}

#[test]
fn the_next_window_starts_where_the_path_ends() {
    let mut window = open(OrnsteinUhlenbeck::new(2.0, 0.0, 3.0), PLAN, 1);
    answer(&mut window, sensor);
    window.fit().unwrap();
    let path = window.path().unwrap();
    let (mean, variance) = (path.mean(299, 0).unwrap(), path.covariance(299, 0, 0).unwrap());
    // The tempered law, which now fills the memory, plays no part.
    window.refit_drawn().unwrap();
    window.fit().unwrap();
    window.next_window();
    let (start, deviation) = window.prior(0).unwrap();
    assert_close(start, 0.98 * f64::from(mean), 1e-6);
    assert_close(deviation, (0.98 * 0.98 * f64::from(variance) + 0.09 + 0.25).sqrt(), 1e-6);
    assert!(window.certificate().is_none() && window.next_wake().is_some());
}

#[test]
fn calls_out_of_order_are_refused_and_change_nothing() {
    let is_order = |result: Result<(), PathError>| matches!(result, Err(PathError::Order { .. }));
    let mut window = open(WELL, PLAN.with_inputs(1), 1);
    assert!(is_order(window.fit().map(drop)) && is_order(window.supply(Purpose::Fit, 0, &[None])));
    assert!(matches!(window.record(&[]), Err(PathError::Length { expected: 1, .. })));
    answer(&mut window, sensor);
    assert!(is_order(window.record(&[None])) && is_order(window.fit().map(drop)));
    assert!(window.push_inputs(&[f32::NAN]).is_err());
    (0..300).for_each(|_| window.push_inputs(&[0.0]).unwrap());
    assert!(is_order(window.push_inputs(&[0.0])));
    window.fit().unwrap();
    assert!(is_order(window.record(&[None])));
    assert_eq!(outcome(&window), outcome(&fitted(PLAN, sensor)));
}

#[test]
fn a_diverging_fit_is_an_error_and_the_next_window_starts_afresh() {
    let mut window = open(WELL, PLAN, 1);
    answer(&mut window, |step| vec![Some(if step < 150 { 1.0 } else { 1e30 })]);
    for _ in 0..2 {
        assert!(matches!(window.fit(), Err(PathError::Diverged { step: 150..175, .. })));
    }
    assert!(window.certificate().is_none() && window.path().is_none());
    window.next_window();
    assert_eq!(window.prior(0), Some((1.0, 0.5)));
    answer(&mut window, sensor);
    assert!(window.fit().unwrap().hit_rate_at_least > Some(0.8));
}

#[test]
fn a_bad_plan_is_refused_by_name() {
    let channel = Channel::state(0, 0.2);
    let cases = [
        ("period", Plan::new(f32::NAN, 10, 1)),
        ("steps", Plan::new(1.0, u32::MAX, 1)),
        ("wakes", PLAN.with_wakes(0, 1)),
        ("confidence", PLAN.with_delta(1.0)),
        ("states", PLAN.with_state(0.0, 1.0)),
        ("initial", PLAN.with_state(f32::INFINITY, 1.0)),
        ("channels", PLAN.with_channel(Channel::state(1, 0.2))),
        ("channels", (0..4).fold(PLAN, |plan, _| plan.with_channel(channel))),
        ("noise", PLAN.with_channel(Channel::state(0, 0.0))),
        ("tolerance", BARE.with_channel(channel)),
        ("radius", PLAN.with_radius(-1.0)),
        ("inputs", PLAN.with_inputs(usize::MAX)),
        ("lags", PLAN.with_inputs(1).with_lag(Signal::State(0), 1.0)),
        ("tempering", PLAN.with_tempering(&[0.5; 9])),
        ("draws", PLAN.with_draws(0)),
    ];
    for (expected, plan) in cases {
        let error = Window::new(WELL, plan, vec![0.0; plan.floats().min(1 << 16)], 1).unwrap_err();
        assert!(
            matches!(error, PathError::Setting { name, .. } if name == expected),
            "{expected}: {error}"
        );
    }
    let short = Window::new(WELL, PLAN, vec![0.0; PLAN.floats() - 1], 1).unwrap_err();
    assert!(matches!(short, PathError::Memory { needed, .. } if needed == PLAN.floats()));
    let still = Window::new(Pendulum::new(9.81, 0.5, 0.0), PLAN.with_state(0.0, 1.0), vec![], 1);
    assert!(matches!(still, Err(PathError::NoiselessNonlinear { state: 1, .. })));
}
