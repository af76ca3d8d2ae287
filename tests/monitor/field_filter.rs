//! The same years for a model with hidden states, whose open stretch has a number at stake.

use sdecert::internals::model;
use sdecert_core::blob::{Blob, Equations};
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{
    Change, Event, FilterMonitor, Learner, Monitor, MonitorError, slot_floats,
};
use sdecert_core::random::Generator;

use crate::plant::saved;

pub const PROBE: &str = r#"name = "probe"
[time]
column = "t"
period = 1.0
[inputs.P]
between = "linear"
[states.T]
drift = "gain*P - loss*T"
diffusion = 0.03
measured = false
initial = { mean = 10.0, sd = 1.0 }
[sensors.probe]
column = "T"
reads = "T"
noise = 0.01
tolerance = 0.5
[parameters]
gain = { guess = 0.5 }
loss = { guess = 0.02 }
[filter]
[forecast]
horizon = 2
reservoir = 32
"#;

type Watcher = FilterMonitor<Equations<Vec<u8>, 1>, 1, Learner<2>, Vec<f32>>;

fn fresh(file: &str) -> Watcher {
    let blob = model::parse("probe", file).unwrap().compile_all().unwrap();
    let model = Blob::parse(blob).unwrap().equations().unwrap();
    let slots = vec![0.0; slot_floats(sdecert_core::system::FilterModel::layout(&model))];
    Monitor::filtering(model, Learner::new(), slots, Clock::hertz(1), 1).unwrap()
}

/// The heater is switched every 50 s.
fn readings(seconds: std::ops::Range<u32>) -> impl Iterator<Item = Reading> {
    let (mut generator, mut temperature) = (Generator::new(4), 10.0);
    let reading = move |second: u32| {
        let [power, next] = [second, second + 1].map(|second| (second / 50 % 2) as f32);
        let reading = Reading::at(second).with_sensor(0, temperature).with_input(0, power);
        temperature += 0.25 * (power + next) - 0.02 * temperature + 0.03 * generator.normal();
        reading
    };
    (0..seconds.end).map(reading).skip(seconds.start as usize)
}

fn feed(monitor: &mut Watcher, seconds: std::ops::Range<u32>) {
    readings(seconds).for_each(|reading| _ = monitor.push(&reading));
}

fn certify(monitor: &mut Watcher) -> u32 {
    monitor.seal().unwrap();
    assert!(monitor.finish().eq([Event::Certified]));
    monitor.certificate(0).unwrap().number()
}

/// Certified at second 400, and then fed up to this one.
fn watching(second: u32) -> Watcher {
    let mut monitor = fresh(PROBE);
    feed(&mut monitor, 0..400);
    certify(&mut monitor);
    feed(&mut monitor, 400..second);
    monitor
}

#[test]
fn every_way_to_abandon_an_open_stretch_spends_one_number() {
    type Abandon = fn(Watcher) -> Watcher;
    let ways: [Abandon; 4] = [
        |mut monitor| {
            monitor.pause_sampling();
            monitor.pause_sampling();
            monitor.resume_sampling();
            monitor
        },
        |mut monitor| {
            monitor.reseed(2).unwrap();
            monitor
        },
        |mut before| {
            let mut after = fresh(PROBE);
            before.omit_sample(true);
            after.restore(&saved(&mut before)).unwrap();
            assert_eq!(after.certificate(0), before.certificate(0));
            after
        },
        |mut before| {
            let mut after = fresh(&PROBE.replace("tolerance = 0.5", "tolerance = 0.6"));
            assert_eq!(after.restore(&saved(&mut before)), Err(MonitorError::OtherModel));
            assert_eq!(after.discarded().everything, Some(Change::Tolerance));
            after
        },
    ];
    // Right after a certificate no stretch has begun.
    for (second, next) in [(400, 2), (450, 3)] {
        for abandon in ways {
            let mut monitor = abandon(watching(second));
            assert_eq!(monitor.sampled_windows(), 0);
            feed(&mut monitor, second..600);
            assert_eq!(certify(&mut monitor), next);
        }
    }
}

#[test]
fn a_new_coverage_keeps_the_stretch_and_spends_nothing() {
    let (mut before, mut after) =
        (watching(450), fresh(&format!("{PROBE}[monitor]\ncoverage = 0.8")));
    let bytes = saved(&mut before);
    for (index, part) in bytes.chunks(28).enumerate() {
        _ = after.restore_part(28 * index, part).unwrap();
    }
    assert!(after.discarded().live_interval);
    for monitor in [&mut before, &mut after] {
        feed(monitor, 450..600);
        assert_eq!(certify(monitor), 2);
    }
    assert_eq!(after.certificate(0), before.certificate(0));
}

#[test]
fn a_declared_sleep_holds_even_an_input_that_is_joined() {
    // The heater is off from second 400 to 449, and on at 450.
    for declares in [false, true] {
        let mut monitor = watching(411);
        if declares {
            monitor.hold_inputs();
        }
        feed(&mut monitor, 450..451);
        let surprise = monitor.update().innovation(0).unwrap().value.abs();
        assert!(if declares { surprise < 1.0 } else { surprise > 5.0 }, "{surprise}");
    }
}
