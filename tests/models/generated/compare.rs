//! Compares generated models with their blobs, and prints a line for each. `mod.rs` builds it.
#![deny(warnings)]

use std::ops::DerefMut;

use sdecert_core::blob::Blob;
use sdecert_core::filter::Filter;
use sdecert_core::forecast::Clock;
use sdecert_core::learn::AdaptiveFilter;
use sdecert_core::model::{Model, Point, Reading};
use sdecert_core::monitor::{Forecaster, Learners, Monitor};
use sdecert_core::system::FilterModel;

include!(concat!(env!("CARGO_MANIFEST_DIR"), "/models.rs"));

/// Every float prints so that it can be read back, with the sign of a zero. All NaNs print alike.
macro_rules! assert_same {
    ($ours:expr, $blobs:expr, $place:expr) => {
        assert_eq!(format!("{:?}", $ours), format!("{:?}", $blobs), "{:?}", $place)
    };
}

/// Between −1 and 1, and a function of its arguments alone.
fn noise(row: u32, column: u32) -> f32 {
    let hash = (row * 64 + column + 1).wrapping_mul(0x9e37_79b9);
    ((hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / 8_388_608.0 - 1.0
}

/// The same, but now and then one of the numbers at which equations break.
fn wild(row: u32, column: u32) -> f32 {
    let odd = [0.0, -0.0, 1.0, -1.0, 1e-30, 3e38, -1e9]
        .get((noise(row, column + 32).abs() * 28.0) as usize);
    odd.copied().unwrap_or(3.0 * noise(row, column))
}

fn regression(name: &str, ours: impl Model, blob: &[u8]) {
    let blob = Blob::parse(blob).unwrap().forecast().unwrap();
    assert_same!((ours.layout(), ours.fingerprint()), (blob.layout(), blob.fingerprint()), name);
    for row in 0..300 {
        let values: Vec<_> = (0..28).map(|column| wild(row, column)).collect();
        let at = Point::from_parts(&values, &values[4..], &values[12..], &values[20..]);
        for state in 0..blob.layout().states().len() {
            let drift = |model: &dyn Model| {
                let mut features = [0.0; 8];
                (model.drift(state, &at, &mut features), features)
            };
            assert_same!(drift(&ours), drift(&blob), (name, state, at));
        }
    }
    println!("{name}");
}

/// Sensors near `centres` at uneven times, with lost readings, an outlier and a gap. From row 100
/// on the inputs are wild, so that equations break.
fn reading(row: u32, centres: [f32; 4]) -> Reading {
    let late = if row >= 70 { 100_000 } else { 0 } + (10.0 + 10.0 * noise(row, 31)) as u32;
    let mut reading = Reading::at(100 * row + late);
    for input in 0..8 {
        let value = if row < 100 { 0.5 + 0.4 * noise(row / 5, input) } else { wild(row, input) };
        reading = reading.with_input(input as usize, value);
    }
    for (sensor, centre) in (0..).zip(centres).filter(|(sensor, _)| noise(row, 16 + sensor) < 0.8) {
        let size = if row == 50 { 100.0 } else { 0.01 };
        reading = reading.with_sensor(sensor as usize, centre + size * noise(row, 8 + sensor));
    }
    reading
}

fn filter<const N: usize>(name: &str, ours: impl FilterModel<N> + Copy, blob: &[u8]) {
    let blob = Blob::parse(blob).unwrap().equations::<N>().unwrap();
    assert_same!(declarations(&ours), declarations(&blob), name);
    let (ours, blobs) = (rows(ours), rows(blob));
    for (row, (ours, blobs)) in ours.iter().zip(&blobs).enumerate() {
        assert_eq!(ours, blobs, "{name}, row {row}");
    }
    let restarts = ours[..70].iter().filter(|row| row.contains("restart: Some")).count();
    assert!(restarts < 10, "{name} restarts too often to show anything");
    println!("{name}");
}

fn declarations<const N: usize>(model: &impl FilterModel<N>) -> String {
    let wraps = (0..8).map(|index| (model.state_wrap(index), model.sensor_wrap(index)));
    let system =
        (model.period(), model.initial(), model.inputs(), model.parameters(), model.learns());
    format!(
        "{:?}",
        (system, model.sensors(), Vec::from_iter(wraps), model.layout(), model.fingerprint())
    )
}

/// All that a filter and a learning one say after each reading.
fn rows<const N: usize>(model: impl FilterModel<N> + Clone) -> Vec<String> {
    let clock = Clock::hertz((100.0 / model.period()).ceil() as u32);
    let mut filter = Filter::new(model.clone(), clock).unwrap();
    let mut learner = AdaptiveFilter::new(model, clock).unwrap();
    let centres = [0, 1, 2, 3].map(|sensor| filter.expected(sensor).unwrap_or(0.0));
    let row = |row| {
        let reading = reading(row, centres);
        let plain = (filter.push(&reading), filter.mean(), filter.factor(), filter.expected(0));
        let learned = (row % 100 < 12).then(|| (learner.push(&reading), learner.filter()));
        let learned = learned.map(|(update, it)| (update, it.mean(), it.factor(), it.parameters()));
        format!("{:?}", (plain, learned))
    };
    (0..160).map(row).collect()
}

fn saved<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster>(
    monitor: &mut Monitor<M, L, S, F>,
) -> Vec<u8> {
    let mut bytes = vec![0; monitor.saved_len()];
    monitor.save_part(0, &mut bytes);
    bytes
}

/// Two monitors swap their states again and again, before and after a certificate.
macro_rules! swap_states {
    ($module:ident, $new:path, $ours:expr, $blobs:expr) => {{
        let (clock, slots) = (Clock::hertz(100), || vec![0.0; $module::SLOT_FLOATS]);
        let learners = $module::Learners::default;
        let mut ours: $module::Monitor<_> = $new($ours, learners(), slots(), clock, 7).unwrap();
        let mut blobs = $new($blobs, learners(), slots(), clock, 7).unwrap();
        for row in 0..130 {
            let reading = reading(row, [1.0; 4]);
            assert_same!(ours.push(&reading), blobs.push(&reading), row);
            if row == 65 {
                ours.seal().and(blobs.seal()).unwrap();
                assert_same!(ours.finish(), blobs.finish(), row);
                assert!(ours.certificate(0).is_some());
            }
            if row % 20 == 9 {
                let (by_ours, by_blobs) = (saved(&mut ours), saved(&mut blobs));
                assert!(by_ours == by_blobs, "{}, row {row}", stringify!($module));
                ours.restore(&by_blobs).and(blobs.restore(&by_ours)).unwrap();
                assert_same!(ours.discarded(), sdecert_core::monitor::Discarded::default(), row);
            }
        }
    }};
}

fn main() {
    use {filter_every_function as system, regression_every_term as terms};

    every_model();
    let blob = |bytes| Blob::<&[u8]>::parse(bytes).unwrap();
    let (ours, blobs) = (terms::ModelPhysics, blob(terms::BLOB).forecast().unwrap());
    swap_states!(terms, Monitor::new, ours, blobs);
    let (ours, blobs) = (system::EveryFunction, blob(system::BLOB).equations::<4>().unwrap());
    swap_states!(system, Monitor::filtering, ours, blobs);
}
