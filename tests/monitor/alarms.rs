//! The alarms that watch a model's errors.

use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{Alarm, Event};
use sdecert_core::random::Generator;

use crate::plant::{Plant, TWO_INPUTS, Watcher, certify, feed, readings, two_inputs, watcher};

/// A model that always forecasts no change, so that the test chooses each error.
struct Puppet {
    monitor: Watcher<1>,
    ticks: u32,
}

impl Puppet {
    const LAYOUT: Layout =
        Layout::new(1.0, 1).with_state(State::new(0).within(1.0)).with_slots(256, 0);

    fn certified(layout: Layout, errors: impl Iterator<Item = f32>) -> Self {
        let mut puppet = Self { monitor: watcher(Plant(layout, |_, _, _| 0.0), 0), ticks: 0 };
        errors.for_each(|error| drop(puppet.err(error)));
        certify(&mut puppet.monitor);
        puppet
    }

    /// One window from 0 to `error`, after a gap.
    fn err(&mut self, error: f32) -> Vec<Event> {
        self.ticks += 10;
        self.monitor.push(&Reading::at(self.ticks).with_state(0, 0.0));
        self.monitor.push(&Reading::at(self.ticks + 1).with_state(0, error)).collect()
    }
}

#[test]
fn false_degraded_alarms_are_no_more_frequent_than_promised() {
    const RUN_LENGTH: u32 = 300;
    // The certificate's own miss bound is the worst rate that meets the condition. Whole blocks
    // that miss together make the e-value's mean exactly 1.
    for together in [1, 4] {
        let layout = Puppet::LAYOUT.with_alarm(4, RUN_LENGTH);
        let fresh =
            Puppet::certified(layout, (0..2000).map(|k| if k % 20 == 0 { 2.0 } else { 0.5 }));
        let rate = 1.0 - fresh.monitor.certificate(0).unwrap().drawn_hit_rate_at_least();
        let (mut generator, mut blocks, mut alarms) = (Generator::new(together), 0, 0);
        while blocks < 60_000 {
            let (mut puppet, mut error) =
                (Puppet { monitor: fresh.monitor.clone(), ticks: fresh.ticks }, 0.0);
            let alarm = (0..4 * (60_000 - blocks)).position(|window| {
                if (window as u64).is_multiple_of(together) {
                    error = if generator.uniform() < 0.9999 * rate { 2.0 } else { 0.5 };
                }
                puppet.err(error).contains(&Event::Alarm { state: 0, alarm: Alarm::Degraded })
            });
            blocks += alarm.map_or(60_000, |window| window / 4 + 1);
            alarms += usize::from(alarm.is_some());
        }
        assert!(alarms * RUN_LENGTH as usize <= 60_000, "{alarms} alarms");
        assert!(
            together == 1 || alarms > 10,
            "the worst case must come near the promise: {alarms}"
        );
    }
}

fn alarms_under(fault: impl Fn(Reading) -> Reading) -> Vec<(u32, Alarm)> {
    let (mut monitor, mut stream) = (watcher::<2>(two_inputs(TWO_INPUTS), 0), readings(4, 0.3));
    feed(&mut monitor, stream.by_ref().take(3000));
    certify(&mut monitor);
    let mut raised = Vec::new();
    for reading in stream.take(6000).map(fault) {
        let alarm = |event| {
            if let Event::Alarm { alarm, .. } = event {
                Some((reading.ticks(), alarm))
            } else {
                None
            }
        };
        raised.extend(monitor.push(&reading).filter_map(alarm));
    }
    raised
}

#[test]
fn a_healthy_plant_raises_no_alarm() {
    assert_eq!(alarms_under(|reading| reading), []);
}

#[test]
fn a_lasting_fault_is_one_episode_of_each_alarm() {
    let raised =
        alarms_under(
            |reading| if reading.ticks() >= 5000 { reading.with_state(0, 0.0) } else { reading },
        );
    assert_eq!(raised.len(), 3, "{raised:?}");
    assert!(
        raised.contains(&(5000, Alarm::Jump)) && raised.contains(&(5020, Alarm::FlatLine)),
        "{raised:?}"
    );
    assert!(
        raised.iter().any(|&(at, alarm)| alarm == Alarm::Degraded && (5000..5060).contains(&at))
    );
}

#[test]
fn faults_far_apart_are_separate_episodes() {
    let offset = |r: Reading| {
        if (4000..7000).contains(&r.ticks()) {
            r.with_state(0, r.state(0).unwrap() + 9.0)
        } else {
            r
        }
    };
    assert_eq!(alarms_under(offset), [(4000, Alarm::Jump), (7000, Alarm::Jump)]);
}

#[test]
fn about_one_healthy_window_in_a_hundred_is_outside_the_envelope() {
    let (mut monitor, mut stream) = (watcher::<2>(two_inputs(TWO_INPUTS), 0), readings(4, 0.3));
    feed(&mut monitor, stream.by_ref().take(1025));
    certify(&mut monitor);
    monitor.interrupt();
    // The same 1024 windows again: exactly the largest hundredth lies outside.
    feed(&mut monitor, readings(4, 0.3).take(1025));
    assert_eq!(monitor.tally(0).unwrap().outside_envelope, 10);
}
