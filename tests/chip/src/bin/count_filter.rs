//! A filter's row, by generated code and from a blob, which must agree to the bit.
#![no_std]
#![no_main]

use sdecert_chip::models::{CLOCK, cell, chain, motor, readings};
use sdecert_chip::{Table, Tally, entry};
use sdecert_core::blob::{Blob, Equations};
use sdecert_core::filter::{Filter, Restart, Update};
use sdecert_core::model::Reading;
use sdecert_core::monitor::Monitor;
use sdecert_core::system::{FilterModel, MAX_SENSORS, System};

#[entry]
fn main() -> ! {
    Table::run(|table| {
        plain(table, "motor", (motor::Motor, motor::BLOB), 0.05, [360, 5300]);
        plain(table, "cell", (cell::Cell, cell::BLOB), 0.001, [430, 5000]);
        plain(table, "chain", (chain::Chain, chain::BLOB), 0.05, [4000, 42_000]);
        let generated = monitored(table, "generated", cell::Cell, 15_000);
        assert_eq!(generated, monitored(table, "from its blob", equations(cell::BLOB), 40_000));
    })
}

fn equations<const N: usize>(blob: &[u8]) -> Equations<&[u8], N> {
    Blob::parse(blob).unwrap().equations().unwrap()
}

#[inline(never)]
fn plain<const N: usize>(
    table: &mut Table,
    name: &str,
    (system, blob): (impl System<N> + Copy, &[u8]),
    noise: f32,
    budgets: [u32; 2],
) {
    let generated = rows(table, (name, "generated"), system, readings(system, noise), budgets[0]);
    let how = (name, "from its blob");
    let from_blob = rows(table, how, equations::<N>(blob), readings(system, noise), budgets[1]);
    assert_eq!(generated, from_blob, "{name}");
    let blobs = troubled(equations::<N>(blob), readings(system, noise));
    assert_eq!(troubled(system, readings(system, noise)), blobs, "{name}, in trouble");
}

/// Returns a digest of all that the filter said. Its first row, with no step, is not counted.
fn rows<const N: usize>(
    table: &mut Table,
    (name, how): (&str, &str),
    system: impl System<N>,
    mut readings: impl Iterator<Item = Reading>,
    budget: u32,
) -> u64 {
    let (mut filter, mut calls) = (Filter::new(system, CLOCK).unwrap(), Tally::default());
    let mut digest = 0;
    filter.push(&readings.next().unwrap());
    for reading in readings.take(200) {
        let update = calls.count(|| filter.push(&reading));
        digest = said(&filter, &update).fold(digest, mix);
    }
    assert_eq!(filter.restarts(), 0);
    table.row(format_args!("A filter's row, {name}, {how}"), calls.mean(), budget);
    digest
}

/// The same digest, over rows that generated code must take off its usual path.
fn troubled<const N: usize>(
    system: impl System<N>,
    readings: impl Iterator<Item = Reading>,
) -> u64 {
    let (mut filter, mut digest, mut now) = (Filter::new(system, CLOCK).unwrap(), 0, 0u32);
    let mut causes = [Restart::Gap, Restart::ClockReset, Restart::Diverged].map(Some);
    for (row, whole) in readings.take(120).enumerate() {
        now = now.wrapping_add_signed([1, 1, 0, 1, 40, 2, 1, -3, 1, 1, 100_000][row % 11]);
        let reading = match row % 7 {
            0 => Reading::at(now).with_sensor(0, whole.sensor(0).unwrap()),
            1 => Reading::at(now).with_input(0, 5.0).with_input(1, 0.0),
            2 if row % 3 == 0 => Reading::at(now).with_input(0, 3e38).with_sensor(0, 1.0),
            3 if row % 3 == 0 => Reading::at(now).with_input(0, 1.0).with_sensor(0, 1e4),
            _ => Reading::at(now).with_input(0, 2.0).with_sensor(0, whole.sensor(0).unwrap()),
        };
        if row % 17 == 5 {
            filter.interrupt();
        }
        let update = filter.push(&reading);
        causes = causes.map(|cause| cause.filter(|&cause| update.restart() != Some(cause)));
        digest = said(&filter, &update).fold(digest, mix);
    }
    assert_eq!(causes, [None; 3], "these restarts never came");
    digest
}

fn said<const N: usize>(
    filter: &Filter<impl System<N>, N>,
    update: &Update,
) -> impl Iterator<Item = u32> {
    let innovations = (0..MAX_SENSORS).filter_map(|sensor| update.innovation(sensor));
    let numbers = innovations.flat_map(|innovation| [innovation.value, innovation.deviation]);
    let numbers = numbers.chain(filter.mean()).chain(filter.factor().into_iter().flatten());
    let restart = update.restart().map_or(u32::MAX, |cause| cause as u32);
    numbers.map(f32::to_bits).chain([restart, update.substeps().into(), update.is_waiting().into()])
}

/// The cell's rows while it learns, samples windows and, once it has a certificate, also runs the
/// frozen filter of its alarms. Returns a digest of its saved state.
#[inline(never)]
fn monitored(table: &mut Table, how: &str, model: impl FilterModel<3>, budget: u32) -> u64 {
    let (mut slots, learners) = ([0.0; cell::SLOT_FLOATS], cell::Learners::default());
    let mut monitor = Monitor::filtering(model, learners, &mut slots[..], CLOCK, 1).unwrap();
    let mut readings = readings(cell::Cell, 0.001);
    for phase in ["commissioning", "watching"] {
        let mut calls = Tally::default();
        for reading in readings.by_ref().take(500) {
            calls.count(|| monitor.push(&reading));
        }
        let work = format_args!("The cell's row with learning and windows, {phase}, {how}");
        table.row(work, calls.mean(), budget);
        monitor.seal().unwrap();
        monitor.finish();
        assert!(monitor.certificate(0).is_some() && monitor.filter().restarts() == 0);
    }
    let (mut digest, mut part) = (0, [0; 1024]);
    for offset in (0..monitor.saved_len()).step_by(part.len()) {
        let length = monitor.save_part(offset, &mut part);
        digest = part[..length].iter().map(|&byte| byte.into()).fold(digest, mix);
    }
    digest
}

/// A step of FNV-1a, on a word.
fn mix(digest: u64, word: u32) -> u64 {
    (digest ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
}
