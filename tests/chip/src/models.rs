//! Files of `models/`, each as generated code and as a blob. `build.rs` compiles them.

use sdecert_core::filter::Filter;
use sdecert_core::forecast::Clock;
use sdecert_core::math::sin;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;
use sdecert_core::system::System;

macro_rules! models {
    ($($name:ident),*) => {$(
        pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            pub const BLOB: &[u8] =
                include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".blob"));
        }
    )*};
}

models!(battery, cell, chain, motor);

pub const CLOCK: Clock = Clock::hertz(1);

/// One a second. The `system` runs free, and each of its sensors has this `noise`.
pub fn readings<const N: usize>(
    system: impl System<N>,
    noise: f32,
) -> impl Iterator<Item = Reading> {
    let (mut truth, mut generator) = (Filter::new(system, CLOCK).unwrap(), Generator::new(1));
    (0..).map(move |second| {
        let [first, other] = [7.0, 23.0].map(|seconds| 10.0 * sin(second as f32 / seconds));
        let mut reading = Reading::at(second).with_input(0, first).with_input(1, other);
        truth.push(&reading);
        for sensor in 0..truth.system().sensors() {
            let value = truth.expected(sensor).unwrap() + noise * generator.normal();
            reading = reading.with_sensor(sensor, value);
        }
        reading
    })
}
