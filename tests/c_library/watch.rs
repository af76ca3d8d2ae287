//! One C program gets the very bits of Rust's monitor, for both kinds of model.

use std::fs;

use sdecert_core::blob::Equations;
use sdecert_core::filter::Restart;
use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{
    Alarm, AnyLearner, Event, Events, FilterMonitor, Forecaster, Learner, Learners, Monitor,
    slot_floats,
};
use sdecert_core::system::FilterModel;

use crate::plant::{HIDDEN, PLANT, Transcript, blob, optional, rows};

type Watcher<M, L, F> = Monitor<M, L, Vec<f32>, F>;
type Hidden = FilterMonitor<Equations<Vec<u8>, 3>, 3, [Learner<12>; 2], Vec<f32>>;

impl Transcript {
    fn certificate<M>(
        &mut self,
        monitor: &Watcher<M, impl Learners, impl Forecaster>,
        state: usize,
    ) {
        let c = monitor.certificate(state).unwrap();
        let rates = [c.hit_rate_at_least(), c.drawn_hit_rate_at_least()];
        self.say(&[&rates, &[c.mean_error_at_most(), c.delta(), c.kl()]]);
        let counts = [c.number().into(), c.first_window(), c.windows(), c.unforecast_windows()];
        self.say(&[&counts.map(|n| n as f32), &[c.is_exact().into()]]);
        self.say(&[c.parameters()]);
        let (span, rounding) = (monitor.span().unwrap(), monitor.rounding(state).unwrap());
        self.say(&[&[span.shortest, span.longest, rounding.size, rounding.coarse_windows as f32]]);
        let limits = monitor.alarm_limits(state).unwrap();
        self.say(&[&[limits.jump, limits.flat_line as f32, limits.degraded]]);
    }

    fn watch<M>(&mut self, monitor: &Watcher<M, impl Learners, impl Forecaster>, state: usize) {
        let (f, n) = (monitor.forecast(state).unwrap(), monitor.tally(state).unwrap());
        let (drift, t) = (monitor.drift(state).unwrap(), monitor.trend(state, 0).unwrap());
        let half_width = monitor.half_width(state).unwrap();
        let window = [f.reading, f.covered.into(), f.outside_envelope.into(), half_width];
        self.say(&[&window, &optional(f.half_width)]);
        self.say(&[[f.error, f.tracked_error, f.persistence_error].map(optional).as_flattened()]);
        let counts = [n.windows, n.hits, n.tracked_hits, n.covered, n.no_forecast];
        self.say(&[&counts.map(|n| n as f32), &[n.outside_envelope as f32]]);
        self.say(&[&[drift.distance, drift.mean_error_at_most]]);
        let identified = [t.certified_is_identified, t.tracked_is_identified].map(f32::from);
        self.say(&[&[t.certified, t.tracked], &identified]);
        let l = monitor.ledger(state).unwrap();
        let counts = [l.windows, l.band_misses, l.vouched, l.vouched_misses, l.abstained_hits];
        self.say(&[&counts.map(|n| n as f32)]);
        let alarms: u8 = monitor.active_alarms(state).iter().map(|alarm| 1 << alarm as u8).sum();
        let promises = [monitor.was_vouched(state), monitor.vouches(state)].map(f32::from);
        self.say(&[&promises, &[alarms.into()]]);
    }

    fn events<M>(
        &mut self,
        monitor: &Watcher<M, impl Learners, impl Forecaster>,
        row: usize,
        events: Events,
    ) {
        let happened = |event| events.clone().any(|found| found == event);
        for (code, cause) in (1u8..).zip(CAUSES) {
            if happened(Event::Dropped(cause)) {
                self.say(&[&[row as f32, code.into()]]);
            }
        }
        for state in 0..2 {
            let alarms = ALARMS.map(|alarm| happened(Event::Alarm { state, alarm }));
            if alarms.contains(&true) {
                self.say(&[&[row as f32, state as f32], &alarms.map(f32::from)]);
            }
            if happened(Event::Forecast { state }) && row % 40 < 4 {
                self.watch(monitor, state);
            }
            if happened(Event::Certified) {
                self.certificate(monitor, state);
            }
        }
    }

    fn filter(&mut self, monitor: &Hidden, row: usize) {
        let (update, filter) = (monitor.update(), monitor.filter());
        let restart = RESTARTS.iter().position(|&restart| restart == update.restart()).unwrap();
        if !row.is_multiple_of(99) && restart == 0 {
            return;
        }
        let counts = [row, update.is_waiting().into(), restart, filter.restarts() as usize];
        self.say(&[&counts.map(|n| n as f32)]);
        for sensor in 0..2 {
            let found = update.innovation(sensor);
            self.say(&[&optional(found.map(|i| i.value)), &[found.map_or(0.0, |i| i.deviation)]]);
            if let Some(counted) = monitor.counted(sensor) {
                for score in [counted.model, counted.persistence] {
                    self.say(&[&[score.hits as f32, score.mean_error], &optional(score.rms_error)]);
                }
                self.say(&[&[counted.expected_hit_rate_at_least]]);
            }
        }
        for (mean, deviation) in filter.mean().into_iter().zip(filter.deviations()) {
            self.say(&[&[mean, deviation]]);
        }
        for (index, &value) in filter.parameters().iter().enumerate() {
            let w = monitor.coordinate(index).unwrap();
            self.say(&[&[value, w.mean, w.deviation, w.is_identified().into()]]);
        }
    }
}

const RESTARTS: [Option<Restart>; 3] = [None, Some(Restart::ClockReset), Some(Restart::Gap)];
const ALARMS: [Alarm; 3] = [Alarm::Degraded, Alarm::Jump, Alarm::FlatLine];
const CAUSES: [DropCause; 4] =
    [DropCause::MissingValue, DropCause::Gap, DropCause::RepeatedTime, DropCause::ClockReset];

/// Lives the life of `watch.c` unbroken, checks that the program tells the same, and gives the events.
fn watched<M, L: Learners, F: Forecaster>(
    model: &str,
    mut monitor: Watcher<M, L, F>,
    more: impl Fn(&mut Transcript, &Watcher<M, L, F>, usize),
) -> Vec<Event> {
    let (mut expected, mut seen) = (Transcript::default(), Vec::new());
    for (row, [ticks, x, y, u]) in rows().into_iter().enumerate() {
        let reading = Reading::at(ticks as u32).with_state(0, x).with_state(1, y).with_input(0, u);
        let events = monitor.push(&reading);
        seen.extend(events.clone());
        expected.events(&monitor, row, events);
        more(&mut expected, &monitor, row);
        if row == 50 {
            monitor.pause_sampling();
        } else if row == 100 {
            monitor.resume_sampling();
        } else if row == 1500 {
            monitor.seal().unwrap();
            monitor.work();
        } else if row == 2001 {
            monitor.interrupt();
            monitor.spend_certificates(5);
        }
        if row % 500 == 0 {
            let progress = [monitor.phase() as u64, monitor.sampled_windows()].map(|n| n as f32);
            expected.say(&[&progress, &[monitor.slices_left() as f32]]);
            expected.say(&[&[monitor.certificates_spent() as f32]]);
        }
    }
    monitor.seal().unwrap();
    let events = monitor.finish();
    expected.events(&monitor, 0, events);

    let mut saved = vec![0; monitor.saved_len()];
    monitor.save_part(0, &mut saved);
    expected.assert_printed_by(model, "tests/c_library/programs/watch.c", |bench| {
        assert!(fs::read(bench.file("state.bin")).unwrap() == saved, "the saved states differ");
    });
    seen
}

#[test]
fn a_regression_that_is_saved_and_restored_in_c_equals_an_unbroken_one_in_rust() {
    let model = blob(PLANT).forecast().unwrap();
    let (learners, slots) = (<[AnyLearner; 2]>::default(), vec![0.0; slot_floats(model.layout())]);
    let monitor = Monitor::new(model, learners, slots, Clock::hertz(1000), 7).unwrap();
    let seen = watched(PLANT, monitor, |_, _, _| {});
    let raised = ALARMS.map(|alarm| Event::Alarm { state: 1, alarm });
    for event in raised.into_iter().chain(CAUSES.map(Event::Dropped)) {
        assert!(seen.contains(&event), "the rows should bring about {event:?}");
    }
}

#[test]
fn a_filter_that_is_saved_and_restored_in_c_equals_an_unbroken_one_in_rust() {
    let model = blob(HIDDEN).equations().unwrap();
    let slots = vec![0.0; slot_floats(model.layout())];
    let monitor =
        Hidden::filtering(model, Default::default(), slots, Clock::hertz(1000), 7).unwrap();
    let seen = watched(HIDDEN, monitor, Transcript::filter);
    for event in [Event::Certified, Event::Alarm { state: 1, alarm: Alarm::Jump }] {
        assert!(seen.contains(&event), "the rows should bring about {event:?}");
    }
}
