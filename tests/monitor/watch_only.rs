//! A monitor of watchers, beside the full one whose state it took.

use std::ops::DerefMut;

use sdecert::internals::model;
use sdecert_core::blob::Blob;
use sdecert_core::forecast::{Clock, Optimiser};
use sdecert_core::model::{Layout, Reading, Signal};
use sdecert_core::monitor::{
    Alarm, Event, Forecaster, Learner, Learners, Monitor, MonitorError, Phase, Restored, Watcher,
};

use crate::field_filter::PROBE;
use crate::plant::{self, Plant, TWO_INPUTS, readings, saved, two_inputs};

const LAYOUT: Layout = TWO_INPUTS.with_slots(20, 10).with_lag(Signal::Input(0), 3.0);

fn full() -> Monitor<Plant, Learner<2>, Vec<f32>> {
    plant::watcher(two_inputs(LAYOUT), 1)
}

fn watch_only() -> Monitor<Plant, Watcher<2>, Vec<f32>> {
    Monitor::new(two_inputs(LAYOUT), Watcher::new(), Vec::new(), Clock::hertz(1), 0).unwrap()
}

/// A reading's events and all that can be asked after it. Unlike floats in print have unlike bits.
fn push<M>(
    monitor: &mut Monitor<M, impl Learners, impl DerefMut<Target = [f32]>, impl Forecaster>,
    reading: &Reading,
) -> (Vec<Event>, String) {
    let (events, m) = (monitor.push(reading).collect(), &*monitor);
    let live = (m.forecast(0), m.half_width(0), m.vouches(0), m.active_alarms(0), m.ledger(0));
    let slow = (m.tally(0), m.drift(0), m.trend(0, 1), m.certificate(0), m.span(), m.rounding(0));
    (events, format!("{live:?} {slow:?}"))
}

/// From second 1000 on: a missing value, a silence, a glitch, a stuck sensor and a noisy one.
fn troubled(reading: Reading) -> Reading {
    let value = reading.state(0).unwrap();
    let value = match reading.ticks() {
        1010 | 1100..1120 => f32::NAN,
        1200 => value + 50.0,
        1300..1340 => 3.0,
        second @ 1500.. => value + 4.0 * (second % 3) as f32,
        _ => value,
    };
    reading.with_state(0, value)
}

fn assert_every_alarm_is_among(events: &[Event]) {
    for alarm in [Alarm::Degraded, Alarm::Jump, Alarm::FlatLine, Alarm::NoData] {
        assert!(events.contains(&Event::Alarm { state: 0, alarm }), "{alarm:?}");
    }
}

#[test]
fn it_gives_a_regressions_events_to_the_bit_across_its_own_saves() {
    let (mut full, mut small, mut stream) = (full(), watch_only(), readings(1, 0.3).map(troubled));
    plant::feed(&mut full, stream.by_ref().take(900));
    plant::certify(&mut full);
    plant::feed(&mut full, stream.by_ref().take(50));
    small.restore(&saved(&mut full)).unwrap();
    assert!(small.phase() == Phase::Watching && small.discarded().sample);

    let mut events = Vec::new();
    for reading in stream.by_ref().take(800) {
        let expected = push(&mut full, &reading);
        assert_eq!(push(&mut small, &reading), expected);
        events.extend(expected.0);
        if reading.ticks().is_multiple_of(37) {
            let bytes = saved(&mut small);
            small = watch_only();
            small.restore(&bytes).unwrap();
        }
    }
    assert_every_alarm_is_among(&events);

    // A full monitor takes the state back, and certifies anew.
    full.restore(&saved(&mut small)).unwrap();
    assert_eq!((full.tally(0), full.sampled_windows()), (small.tally(0), 0));
    plant::feed(&mut full, stream.take(100));
    plant::certify(&mut full);
    assert_eq!(full.certificate(0).map(|it| (it.number(), it.windows())), Some((2, 100)));
}

#[test]
fn it_gives_a_filter_models_events_to_the_bit() {
    let blob = model::parse("probe", PROBE).unwrap().compile_all().unwrap();
    let (model, clock) = (Blob::parse(blob).unwrap().equations::<1>().unwrap(), Clock::hertz(1));
    let mut full =
        Monitor::filtering(model.clone(), Learner::<2>::new(), vec![0.0; 96], clock, 1).unwrap();
    let mut small = Monitor::filtering(model, Watcher::<2>::new(), Vec::new(), clock, 0).unwrap();

    let (mut temperature, mut events) = (10.0, Vec::new());
    for second in 0..1700 {
        let [power, next] = [second, second + 1].map(|second| (second / 50 % 2) as f32);
        let reading =
            troubled(Reading::at(second).with_sensor(0, temperature).with_input(0, power));
        temperature += 0.25 * (power + next) - 0.02 * temperature + 0.03 * (second as f32).sin();
        if second < 950 {
            full.push(&reading);
            match second {
                600 => full.seal().unwrap(),
                949 => small.restore(&saved(&mut full)).unwrap(),
                _ => {}
            }
            continue;
        }
        let expected = push(&mut full, &reading);
        assert_eq!(push(&mut small, &reading), expected);
        events.extend(expected.0);
    }
    assert_every_alarm_is_among(&events);
    assert_eq!(small.certificates_spent(), 2, "the stretch that it was not given is spent");
}

#[test]
fn it_opens_a_state_at_every_stage_of_a_fit_if_that_has_a_certificate() {
    let (mut full, mut small) = (full(), watch_only());
    for reading in readings(1, 0.3).take(720) {
        match reading.ticks() {
            60 => full.seal().unwrap(),
            200 => full.seal_with(Optimiser::BwSgd).unwrap(),
            _ => {}
        }
        full.push(&reading);
        let (bytes, size) = (saved(&mut full), 24 + 4 * reading.ticks() as usize);
        let restore = |(index, part)| small.restore_part(index * size, part);
        let (result, phase) = match full.certificate(0) {
            Some(_) => (Ok(Restored::Wholly), Phase::Watching),
            None => (Err(MonitorError::NoCertificate), Phase::Uncommissioned),
        };
        assert_eq!(bytes.chunks(size).enumerate().map(restore).last(), Some(result));
        assert_eq!((small.phase(), small.certificate(0)), (phase, full.certificate(0)));
        assert_eq!((small.forecast(0), small.ledger(0)), (full.forecast(0), full.ledger(0)));
        assert_eq!(small.certificates_spent(), full.certificates_spent());
    }
    assert_eq!(small.certificate(0).unwrap().number(), 2);
}

#[test]
fn it_goes_on_from_states_of_format_1() {
    for (stage, before) in [("sampling", 190), ("descending", 260), ("assessing", 605)] {
        let path = sdecert_tests::root().join(format!("tests/fixtures/state/{stage}-1.bin"));
        let (bytes, mut full, mut small) = (std::fs::read(path).unwrap(), full(), watch_only());
        assert_eq!((full.restore(&bytes), small.restore(&bytes)), (Ok(()), Ok(())));
        for reading in readings(1, 0.3).skip(before).take(20) {
            assert_eq!(push(&mut small, &reading), push(&mut full, &reading));
        }
    }
}

#[test]
fn it_neither_samples_nor_seals() {
    let mut small = watch_only();
    assert!(readings(1, 0.3).take(100).all(|reading| small.push(&reading).next().is_none()));
    assert_eq!((small.phase(), small.sampled_windows()), (Phase::Uncommissioned, 0));
    assert_eq!((small.seal(), small.vouches(0)), (Err(MonitorError::WatchOnly), false));
}
