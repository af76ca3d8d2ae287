//! C programs get the very bits that Rust gets.

use std::fs;

use sdecert::internals::model;
use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{Alarm, AnyLearner, Event, Events, Monitor, slot_floats};
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Plan, Window};
use sdecert_tests::{exits, json, root, sdecert};

use crate::toolchain::{Bench, TARGETS};

const PLANT: &str = "tests/c_library/programs/plant.toml";

#[test]
fn the_example_gets_the_rust_firmwares_certificate_to_the_bit() {
    let oven = "firmware/c/example/oven.toml";
    let bench = Bench::new(&[oven]);
    let (model, log) = (root().join(oven), bench.file("oven.csv"));
    exits(0, &mut sdecert!("simulate", &model, "--steps", "3000", "--seed", "1", "--out", &log));
    let result = json(0, &mut sdecert!("certify", &model, &log, "--seed", "7", "--device", "qemu"));
    let state = &result["states"][0];
    assert_eq!(state["exact"], false, "the sample must be a draw");

    for target in TARGETS {
        let printed = bench.run(target, "firmware/c/example/certify.c");
        assert_eq!(printed.lines().count(), 8, "{printed}");
        for (key, value) in printed.lines().map(|line| line.split_once(' ').unwrap()) {
            let expected = state.get(key).unwrap_or(&state["parameters"][key]).as_f64();
            assert_eq!(Some(value.parse::<f32>().unwrap().into()), expected, "{key}, {target:?}");
        }
    }
}

#[test]
fn every_mistake_of_the_caller_gets_its_status() {
    let bench = Bench::new(&[PLANT]);
    for target in TARGETS {
        assert_eq!(bench.run(target, "tests/c_library/programs/mistakes.c"), "all refused\n");
    }
}

#[test]
fn the_store_keeps_the_old_state_or_the_new_through_a_power_cut() {
    let bench = Bench::new(&[PLANT]);
    for target in TARGETS {
        assert_eq!(bench.run(target, "tests/c_library/programs/store.c"), "all kept\n");
    }
}

/// Ticks, x, y and u of the plant, with missing values, a bad clock, and at last two faults.
fn rows() -> Vec<[f32; 4]> {
    let (mut noise, mut x, mut y, mut ticks) = (Generator::new(1), 0.0, 0.0, 0.0);
    let row = |row: u32| {
        let u = (row / 37 % 2) as f32;
        ticks += match row {
            700 => 500.0,
            800 => 0.0,
            _ => 100.0,
        };
        let read_x = if row.is_multiple_of(9) && row < 200 { f32::NAN } else { x };
        let read = [ticks, read_x, if row < 2700 { y } else { 5.0 }, u];
        let gain = if row < 2400 { 1.0 } else { 2.0 };
        (x, y) = (x + 0.1 * (gain * u - 0.5 * x), y + 0.05 * (x - y));
        (x, y) = (x + 0.02 * noise.normal(), y + 0.02 * noise.normal());
        read
    };
    (0..3000).map(row).collect()
}

fn plant() -> Blob<Vec<u8>> {
    Blob::parse(model::load(&root().join(PLANT)).unwrap().compile_all().unwrap()).unwrap()
}

/// The numbers that a program should print, line by line.
#[derive(Default)]
struct Transcript(Vec<Vec<f32>>);

impl Transcript {
    fn say(&mut self, parts: &[&[f32]]) {
        self.0.push(parts.concat());
    }

    /// Runs `program` on the rows, on both targets, and lets `then` look at the files it left.
    fn assert_printed_by(&self, program: &str, then: impl Fn(&Bench)) {
        for target in TARGETS {
            let bench = Bench::new(&[PLANT]);
            let bytes: Vec<_> =
                rows().as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
            fs::write(bench.file("rows.bin"), bytes).unwrap();
            let printed = bench.run(target, program);
            for (index, (line, expected)) in printed.lines().zip(&self.0).enumerate() {
                let found: Vec<f32> = line.split_whitespace().map(|x| x.parse().unwrap()).collect();
                assert_eq!(&found, expected, "line {index}, {target:?}");
            }
            assert_eq!(printed.lines().count(), self.0.len(), "{target:?}");
            then(&bench);
        }
    }
}

fn optional(number: Option<f32>) -> [f32; 2] {
    [number.is_some().into(), number.unwrap_or(0.0)]
}

type Watcher = Monitor<Forecast<Vec<u8>>, [AnyLearner; 2], Vec<f32>>;

impl Transcript {
    fn certificate(&mut self, monitor: &Watcher, state: usize) {
        let c = monitor.certificate(state).unwrap();
        let rates = [c.hit_rate_at_least(), c.drawn_hit_rate_at_least()];
        self.say(&[&rates, &[c.mean_error_at_most(), c.delta(), c.kl()]]);
        let counts = [c.number().into(), c.first_window(), c.windows(), c.unforecast_windows()];
        self.say(&[&counts.map(|n| n as f32), &[c.is_exact().into()]]);
        self.say(&[c.parameters()]);
        let (span, rounding) = (monitor.span().unwrap(), monitor.rounding(state).unwrap());
        self.say(&[&[span.shortest, span.longest, rounding.size, rounding.coarse_windows as f32]]);
    }

    fn watch(&mut self, monitor: &Watcher, state: usize) {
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
    }

    fn events(&mut self, monitor: &Watcher, row: usize, events: Events) {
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
}

const ALARMS: [Alarm; 3] = [Alarm::Degraded, Alarm::Jump, Alarm::FlatLine];
const CAUSES: [DropCause; 4] =
    [DropCause::MissingValue, DropCause::Gap, DropCause::RepeatedTime, DropCause::ClockReset];

#[test]
fn a_watch_that_is_saved_and_restored_in_c_equals_an_unbroken_one_in_rust() {
    let model = plant().forecast().unwrap();
    let slots = vec![0.0; slot_floats(model.layout())];
    let mut monitor =
        Watcher::new(model, Default::default(), slots, Clock::hertz(1000), 7).unwrap();
    let (mut expected, mut seen) = (Transcript::default(), Vec::new());
    for (row, [ticks, x, y, u]) in rows().into_iter().enumerate() {
        let reading = Reading::at(ticks as u32).with_state(0, x).with_state(1, y).with_input(0, u);
        let events = monitor.push(&reading);
        seen.extend(events.clone());
        expected.events(&monitor, row, events);
        if row == 1500 {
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
    let raised = ALARMS.map(|alarm| Event::Alarm { state: 1, alarm });
    for event in raised.into_iter().chain(CAUSES.map(Event::Dropped)) {
        assert!(seen.contains(&event), "the rows should bring about {event:?}");
    }

    let mut saved = vec![0; monitor.saved_len()];
    monitor.save_part(0, &mut saved);
    expected.assert_printed_by("tests/c_library/programs/watch.c", |bench| {
        assert!(fs::read(bench.file("state.bin")).unwrap() == saved, "the saved states differ");
    });
}

#[test]
fn a_path_from_c_equals_the_one_from_rust() {
    let (model, rows) = (plant().dynamics().unwrap(), rows());
    let full = Plan::of_blob(&model).unwrap();
    let mut expected = Transcript::default();
    for plan in [full, full.hold_out_only()] {
        let mut window =
            Window::from_blob(model.clone(), plan, vec![0.0; plan.floats()], 7).unwrap();
        for rows in [&rows[..200], &rows[203..403]] {
            rows.iter().for_each(|&[.., u]| window.push_inputs(&[u]).unwrap());
            while let Some(step) = window.next_wake() {
                let [_, x, y, _] = rows[step as usize];
                window.record(&[Some(x).filter(|x| !x.is_nan()), Some(y)]).unwrap();
            }
            let c = window.fit().unwrap();
            let drawn = c.drawn.map(|drawn| drawn.hit_rate_at_least);
            expected.say(&[[c.hit_rate_at_least, drawn, c.kl].map(optional).as_flattened()]);
            expected.say(&[&[c.wakes, c.audit, c.audit_misses].map(|n| n as f32)]);
            let path = window.path().unwrap();
            for (step, state) in (0..200).step_by(7).map(|step| (step, step as usize % 2)) {
                let estimate = [path.mean(step, state), path.deviation(step, state)];
                expected.say(&[&estimate.map(Option::unwrap)]);
            }
            window.next_window_after(3);
        }
    }
    expected.assert_printed_by("tests/c_library/programs/reconstruct.c", |_| {});
}
