//! Commissioning, certifying in slices, watching, and certifying again.

use proptest::prelude::*;
use sdecert_core::forecast::{Clock, Optimiser};
use sdecert_core::model::{Layout, Reading, Signal, State};
use sdecert_core::monitor::{Event, Learner, Monitor, MonitorError, Phase};
use sdecert_tests::seeded;

use crate::plant::{Plant, TWO_INPUTS, certify, feed, readings, saved, two_inputs, watcher};

const SMALL: Layout = TWO_INPUTS.with_slots(200, 100);

#[test]
fn both_optimisers_find_the_parameters_despite_outliers() {
    for optimiser in [Optimiser::ForwardBackward, Optimiser::BwSgd] {
        let mut monitor = watcher::<2>(two_inputs(TWO_INPUTS), 1);
        // Every 50th logged input is three times the true one, which takes least squares to 2 · 1.04 / 1.16.
        let spoil = |r: Reading| {
            if r.ticks().is_multiple_of(50) {
                r.with_input(0, 3.0 * r.input(0).unwrap())
            } else {
                r
            }
        };
        feed(&mut monitor, readings(1, 0.1).take(3000).map(spoil));
        monitor.seal_with(optimiser).unwrap();
        monitor.finish();
        let fitted = monitor.certificate(0).unwrap();
        assert!(
            (fitted.parameters()[0] - 2.0).abs() < 0.06
                && (fitted.parameters()[1] + 1.0).abs() < 0.03,
            "{fitted:?}"
        );
    }
}

#[test]
fn slices_between_readings_give_the_same_certificate_and_watching_goes_on() {
    let (mut monitor, mut stream) = (watcher::<2>(two_inputs(SMALL), 1), readings(1, 0.4));
    feed(&mut monitor, stream.by_ref().take(501));
    assert_eq!((monitor.phase(), monitor.certificate(0)), (Phase::Commissioning, None));
    certify(&mut monitor);
    let first = monitor.certificate(0).unwrap();
    feed(&mut monitor, stream.by_ref().take(700));

    let mut at_once = monitor.clone();
    certify(&mut at_once);
    monitor.seal().unwrap();
    assert_eq!(monitor.seal(), Err(MonitorError::Busy));
    let pause = monitor.slices_left();
    for left in (0..pause).rev() {
        assert_eq!((monitor.phase(), monitor.certificate(0)), (Phase::Certifying, Some(first)));
        let events: Vec<_> = monitor.push(&stream.next().unwrap()).collect();
        assert_eq!(
            (events[0], events.contains(&Event::Certified)),
            (Event::Forecast { state: 0 }, left == 0)
        );
    }
    let second = monitor.certificate(0).unwrap();
    assert_eq!((Some(second), monitor.sampled_windows()), (at_once.certificate(0), 0));

    feed(&mut monitor, stream.take(300));
    certify(&mut monitor);
    let covered = [first, second, monitor.certificate(0).unwrap()]
        .map(|c| (c.number(), c.first_window(), c.windows()));
    assert_eq!(covered, [(1, 0, 500), (2, 500, 700), (3, 1200 + pause as u64, 300)]);
}

#[test]
fn the_pause_does_not_depend_on_the_draw_or_the_data() {
    let pause = |seed: u64| {
        let (mut monitor, mut stream) =
            (watcher::<2>(two_inputs(SMALL), seed), readings(seed, 1e3f32.powi(seed as i32 - 2)));
        feed(&mut monitor, stream.by_ref().take(900));
        monitor.seal().unwrap();
        stream.position(|reading| {
            monitor
                .push(&reading)
                .any(|event| matches!(event, Event::Certified | Event::NotCertified))
        })
    };
    assert!((1..8).all(|seed| pause(seed) == pause(0)));
}

#[test]
fn the_kth_certificate_gets_its_share_of_delta() {
    let (mut monitor, mut stream) = (watcher::<2>(two_inputs(SMALL), 1), readings(1, 0.4));
    for (spent, k) in [(0, 1.0), (0, 2.0), (9, 10.0), (3, 11.0)] {
        monitor.spend_certificates(spent);
        feed(&mut monitor, stream.by_ref().take(50));
        certify(&mut monitor);
        let (delta, share) =
            (f64::from(monitor.certificate(0).unwrap().delta()), 0.05 / (k * (k + 1.0)) / 3.0);
        assert!(delta <= share && delta > 0.9999 * share, "{delta} against {share}");
    }
    assert!(matches!(monitor.seal(), Err(MonitorError::TooFewWindows { seen: 0, needed: 8, .. })));
    assert_eq!(monitor.certificates_spent(), 11);
}

#[test]
fn a_monitor_that_cannot_work_is_refused() {
    let make = |layout, floats| {
        Monitor::new(two_inputs(layout), Learner::<2>::new(), vec![0.0; floats], Clock::hertz(1), 0)
            .err()
    };
    assert!(matches!(make(SMALL, 899), Some(MonitorError::Slots { needed: 900, .. })));
    assert!(matches!(
        make(SMALL.with_state(State::new(2).within(1.0)), 9999),
        Some(MonitorError::Learner { state: 1, dimension: 2, .. })
    ));
    assert_eq!(
        make(Layout::new(1.0, 1).with_state(State::new(2)), 0),
        Some(MonitorError::NothingToCertify)
    );
}

#[test]
fn an_idle_term_is_marked_as_not_identified_and_its_variance_stays_bounded() {
    let mut monitor = watcher::<2>(two_inputs(SMALL), 1);
    let reading = |k: u32| {
        Reading::at(k)
            .with_state(0, (k % 2) as f32)
            .with_input(0, 1.0 - 2.0 * (k % 2) as f32)
            .with_input(1, 0.0)
    };
    feed(&mut monitor, (0..500).map(reading));
    certify(&mut monitor);
    feed(&mut monitor, (500..20_000).map(reading));
    let [excited, idle] = [0, 1].map(|parameter| monitor.trend(0, parameter).unwrap());
    assert!(
        excited.certified_is_identified
            && excited.tracked_is_identified
            && (excited.tracked - 1.0).abs() < 1e-3
    );
    assert!(!idle.certified_is_identified && !idle.tracked_is_identified && idle.tracked == 0.0);
    // The deviation is clipped at 1, from the prior's 0.1.
    assert!((monitor.drift(0).unwrap().distance - 0.9).abs() < 0.02);
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Any other call ends a run of steady readings, so the second monitor takes no short cut.
    #[test]
    fn steady_readings_give_the_bits_of_the_long_way(
        reads_states in any::<bool>(),
        steps in prop::collection::vec((prop_oneof![60 => Just(10), 1 => 0u32..50], prop::array::uniform2(prop_oneof![1 => prop::num::f32::ANY, 200 => -2f32..2.0, 20 => Just(0.0)])), 300..400),
    ) {
        let layout = Layout::new(10.0, 3).with_state(State::new(2).within(1.0)).with_inputs(1).with_slots(16, 8);
        let plant = match reads_states {
            true => Plant(layout.with_lag(Signal::State(0), 15.0), |_, at, features| {
                (features[0], features[1]) = (at.lag_gap(0), at.input(0) - at.state(0));
                0.1
            }),
            false => Plant(layout.with_lag(Signal::Input(0), 15.0).with_drifts_of_inputs_only(), |_, at, features| {
                (features[0], features[1]) = (at.lag_gap(0), at.rate(0));
                at.input(0)
            }),
        };
        let (mut quick, mut slow, mut ticks) = (watcher::<2>(plant, 0), watcher::<2>(plant, 0), 0);
        for (index, (step, [y, u])) in steps.into_iter().enumerate() {
            ticks += step;
            let reading = Reading::at(ticks).with_state(0, y).with_input(0, u);
            if index == 100 {
                prop_assert_eq!(quick.seal(), slow.seal());
            }
            slow.resume_sampling();
            prop_assert_eq!(quick.push(&reading), slow.push(&reading));
        }
        prop_assert_eq!(saved(&mut quick), saved(&mut slow));
    }

    #[test]
    fn no_readings_cause_a_panic_or_a_figure_out_of_range(
        steps in prop::collection::vec((prop_oneof![9 => Just(1), 1 => any::<u32>()], prop::array::uniform3(prop_oneof![prop::num::f32::ANY, -2f32..2.0])), 100..300),
    ) {
        let (mut monitor, mut ticks) = (watcher::<2>(two_inputs(TWO_INPUTS.with_slots(16, 8)), 0), 0u32);
        for (index, (step, [y, u0, u1])) in steps.into_iter().enumerate() {
            ticks = ticks.wrapping_add(step);
            monitor.push(&Reading::at(ticks).with_state(0, y).with_input(0, u0).with_input(1, u1));
            if index % 40 == 39 && monitor.seal().is_ok() {
                monitor.finish();
            }
            let Some(certificate) = monitor.certificate(0) else { continue };
            prop_assert!((0.0..=1.0).contains(&certificate.hit_rate_at_least()));
            prop_assert!((0.0..=2.001).contains(&certificate.mean_error_at_most()));
            prop_assert!(certificate.parameters().iter().all(|x| x.is_finite()));
            prop_assert!(monitor.drift(0).is_none_or(|drift| drift.distance.is_finite()));
        }
        let bytes = saved(&mut monitor);
        prop_assert_eq!(monitor.restore(&bytes), Ok(()));
    }
}
