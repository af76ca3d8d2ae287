//! The band, the promise and the state of the alarms, through a monitor of each kind of model.

mod command;

use sdecert_core::forecast::Clock;
use sdecert_core::math::Scalar;
use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{
    Alarm, Event, Events, FilterMonitor, Forecaster, Learner, Learners, Monitor, slot_floats,
};
use sdecert_core::random::Generator;
use sdecert_core::system::{Arguments, FilterModel, Initial, Parameter, System};

use crate::plant::{Plant, watcher};

/// A level that wanders, with a fast sensor and a slow one.
#[derive(Clone)]
struct Level;

const SENSOR: State = State::new(1).within(1.0);
const FILTERED: Layout =
    Layout::new(1.0, 1).with_sensor(SENSOR).with_sensor(SENSOR).with_slots(64, 0);
const MEASURED: Layout = Layout::new(1.0, 1).with_state(SENSOR).with_slots(64, 0);
const PULL: [Parameter; 1] = [Parameter::positive(1e-3, 2.0)];
/// The slow sensor is in one reading of so many.
const SLOW: u32 = 30;

impl System<1> for Level {
    fn period(&self) -> f32 {
        1.0
    }
    fn initial(&self) -> [Initial; 1] {
        [Initial::new(0.0, 1.0)]
    }
    fn parameters(&self) -> &[Parameter] {
        &PULL
    }
    fn sensors(&self) -> usize {
        2
    }
    fn drift<S: Scalar>(&self, at: &Arguments<S, 1>) -> [S; 1] {
        let ([level], [pull]) = (at.states(), at.parameters());
        [-pull * level]
    }
    fn diffusion(&self, _: &Arguments<f32, 1>) -> [f32; 1] {
        [0.05]
    }
    fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, 1>) -> S {
        at.states()[0]
    }
    fn noise(&self, _: usize, _: &Arguments<f32, 1>) -> f32 {
        0.05
    }
}

impl FilterModel<1> for Level {
    fn layout(&self) -> &Layout {
        &FILTERED
    }
    fn fingerprint(&self) -> u32 {
        1
    }
}

/// A certified monitor of the level, whose first sensor the test controls.
struct Bench<M, L, F> {
    monitor: Monitor<M, L, Vec<f32>, F>,
    fresh: fn() -> Monitor<M, L, Vec<f32>, F>,
    generator: Generator,
    second: u32,
}

fn regression() -> crate::plant::Watcher<1> {
    let pull = |_, at: &sdecert_core::model::Point, features: &mut [f32; 8]| {
        features[0] = -at.state(0);
        0.0
    };
    watcher(Plant(MEASURED, pull), 1)
}

fn filter() -> FilterMonitor<Level, 1, [Learner<1>; 2], Vec<f32>> {
    let slots = vec![0.0; slot_floats(&FILTERED)];
    Monitor::filtering(Level, Default::default(), slots, Clock::hertz(1), 1).unwrap()
}

fn alarms(events: Events) -> Vec<(usize, Alarm)> {
    let alarm = |event| match event {
        Event::Alarm { state, alarm } => Some((state, alarm)),
        _ => None,
    };
    events.filter_map(alarm).collect()
}

impl<M, L: Learners, F: Forecaster> Bench<M, L, F> {
    fn new(fresh: fn() -> Monitor<M, L, Vec<f32>, F>) -> Self {
        let mut bench = Self { monitor: fresh(), fresh, generator: Generator::new(3), second: 0 };
        assert_eq!(bench.run(20 * SLOW, |noise| noise), []);
        assert!(!bench.monitor.vouches(0) && bench.monitor.ledger(0).is_none());
        bench.monitor.seal().unwrap();
        assert!(bench.monitor.finish().eq([Event::Certified]));
        bench
    }

    fn push(&mut self, first: impl Fn(f32) -> f32) -> Events {
        self.second += 1;
        let [noise, other] = [(); 2].map(|()| 0.05 * self.generator.normal());
        let slow = if self.second.is_multiple_of(SLOW) { other } else { f32::NAN };
        self.monitor
            .push(&Reading::at(self.second).with_sensor(0, first(noise)).with_sensor(1, slow))
    }

    /// The alarms of the first sensor in so many readings, each with its reading's place from 1.
    fn run(&mut self, readings: u32, first: impl Fn(f32) -> f32) -> Vec<(u32, Alarm)> {
        let raised = |place| {
            let own = alarms(self.push(&first)).into_iter().filter(|&(state, _)| state == 0);
            own.map(move |(_, alarm)| (place, alarm))
        };
        (1..=readings).flat_map(raised).collect()
    }

    fn reset(&mut self) {
        let mut saved = vec![0; self.monitor.saved_len()];
        self.monitor.save_part(0, &mut saved);
        self.monitor = (self.fresh)();
        self.monitor.restore(&saved).unwrap();
    }

    fn active(&self) -> Vec<Alarm> {
        self.monitor.active_alarms(0).iter().collect()
    }
}

macro_rules! for_both_kinds {
    ($test:ident) => {
        mod $test {
            #[test]
            fn of_a_regression() {
                super::$test(super::Bench::new(super::regression));
            }

            #[test]
            fn of_a_filter() {
                super::$test(super::Bench::new(super::filter));
            }
        }
    };
}

/// The stream sees the promise and the band, and goes for whichever it can break.
fn the_ledger_counts_what_was_announced<M, L: Learners, F: Forecaster>(mut bench: Bench<M, L, F>) {
    let mut counts = [0; 5];
    for window in 0..3000 {
        let (vouches, width) = (bench.monitor.vouches(0), bench.monitor.half_width(0));
        let blow = match window / 250 % 3 {
            1 if vouches => 1.5,
            2 => width.map_or(0.0, |width| (2.0 * width).min(1e4)),
            _ => 0.0,
        };
        let sign = if window % 2 == 0 { 1.0 } else { -1.0 };
        assert!(bench.push(|noise| noise + sign * blow).any(|e| e == Event::Forecast { state: 0 }));
        let forecast = bench.monitor.forecast(0).unwrap();
        assert_eq!((bench.monitor.was_vouched(0), forecast.half_width), (vouches, width));

        let error = forecast.tracked_error.map_or(f32::INFINITY, f32::abs);
        let (hit, outside) = (error <= 1.0, width.is_some_and(|width| error > width));
        let seen = [true, outside, vouches, vouches && !hit, !vouches && hit];
        counts.iter_mut().zip(seen).for_each(|(count, seen)| *count += u64::from(seen));
        let [windows, outside, vouched, missed, spared] = counts;
        assert!(10 * outside <= windows + 60 && 100 * missed <= 10 * vouched + spared + 600);
        if window % 97 == 0 {
            bench.reset();
        }
    }
    let l = bench.monitor.ledger(0).unwrap();
    assert_eq!([l.windows, l.band_misses, l.vouched, l.vouched_misses, l.abstained_hits], counts);
    assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
}
for_both_kinds!(the_ledger_counts_what_was_announced);

fn an_alarm_is_active_across_a_reset_until_acknowledged_or_over<M, L: Learners, F: Forecaster>(
    mut bench: Bench<M, L, F>,
) {
    assert_eq!(bench.run(100, |_| 0.0), [(21, Alarm::FlatLine)]);
    bench.reset();
    assert_eq!((bench.run(100, |_| 0.0), bench.active()), (vec![], vec![Alarm::FlatLine]));

    bench.monitor.acknowledge(0, Alarm::Jump);
    assert_eq!(bench.active(), [Alarm::FlatLine]);
    bench.monitor.acknowledge(0, Alarm::FlatLine);
    assert_eq!(bench.active(), []);
    assert_eq!(bench.run(100, |_| 0.0), [(1, Alarm::FlatLine)], "the fault is still there");

    assert_eq!((bench.run(48, |noise| noise), bench.active()), (vec![], vec![Alarm::FlatLine]));
    assert_eq!((bench.run(1, |noise| noise), bench.active()), (vec![], vec![]));
}
for_both_kinds!(an_alarm_is_active_across_a_reset_until_acknowledged_or_over);

fn a_lost_sensor_raises_no_data_and_withdraws_the_promise<M, L: Learners, F: Forecaster>(
    mut bench: Bench<M, L, F>,
) {
    assert!(bench.run(8, |_| f32::NAN).is_empty() && bench.run(9, |noise| noise).is_empty());
    assert!(bench.run(4, |_| f32::NAN).is_empty() && bench.monitor.vouches(0));
    bench.reset();
    assert_eq!(bench.run(100, |_| f32::NAN), [(6, Alarm::NoData)]);
    bench.reset();
    assert!(bench.active() == [Alarm::NoData] && !bench.monitor.vouches(0));
    assert!(bench.run(2, |noise| noise).is_empty() && bench.active().is_empty());
    assert!(bench.monitor.vouches(0) && bench.monitor.ledger(0).unwrap().abstained_hits == 1);

    assert!(alarms(bench.monitor.time_out()).contains(&(0, Alarm::NoData)));
    assert!(alarms(bench.monitor.time_out()).is_empty() && !bench.monitor.vouches(0));
    bench.monitor.acknowledge(0, Alarm::NoData);
    assert!(bench.active().is_empty() && !bench.monitor.vouches(0));
}
for_both_kinds!(a_lost_sensor_raises_no_data_and_withdraws_the_promise);

fn a_device_that_sleeps_has_not_lost_its_sensor<M, L: Learners, F: Forecaster>(
    mut bench: Bench<M, L, F>,
) {
    for _ in 0..30 {
        bench.second += 49;
        assert_eq!(bench.run(11, |noise| noise), []);
    }
}
for_both_kinds!(a_device_that_sleeps_has_not_lost_its_sensor);

#[test]
fn a_slow_sensor_raises_no_data_only_after_four_times_its_usual_wait() {
    let mut bench = Bench::new(filter);
    assert!((0..20 * SLOW).all(|_| alarms(bench.push(|noise| noise)).is_empty()));
    let alone = |second| Reading::at(bench.second + second).with_sensor(0, 0.01 * second as f32);
    let lost = |&second: &u32| alarms(bench.monitor.push(&alone(second))) == [(1, Alarm::NoData)];
    assert_eq!((1..1000).find(lost), Some(4 * SLOW));
    assert!(bench.monitor.vouches(0) && !bench.monitor.vouches(1));
}

#[test]
fn a_regression_raises_no_data_before_its_first_certificate_and_for_a_stopped_clock() {
    let mut monitor = regression();
    let lost = |_: &u32| !alarms(monitor.push(&Reading::at(7).with_state(0, 1.0))).is_empty();
    assert_eq!((1..100).find(lost), Some(10));
    monitor.push(&Reading::at(8).with_state(0, 1.0));
    assert!(monitor.active_alarms(0).is_empty());
}
