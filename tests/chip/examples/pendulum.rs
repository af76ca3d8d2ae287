//! A pendulum on a core without an FPU, with the accurate sine in its drift and with `Rough`'s.
//!
//! A certificate is about the model as the device computes it. So a rough drift can make the
//! forecasts worse, but not the certificate false. `Rough` needs the feature `micromath`.
//!
//! In `tests/chip`, run `cargo run --release --target thumbv6m-none-eabi --example pendulum`.
#![no_std]
#![no_main]

use sdecert_chip::{Table, Tally, entry, println};
use sdecert_core::forecast::Clock;
use sdecert_core::math::{self, Rough};
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};
use sdecert_core::random::Generator;

const ANGLE: usize = 0;
const SPEED: usize = 1;

/// A reading every 10 ms, and forecasts of the speed 0.1 s ahead to within 0.1 rad/s.
const LAYOUT: Layout = Layout::new(0.01, 10)
    .with_state(State::new(0))
    .with_state(State::new(2).within(0.1))
    .with_slots(256, 0);

/// `d speed = (−gravity · sin(angle) − friction · speed) dt + noise`.
struct Pendulum {
    sine: fn(f32) -> f32,
    fingerprint: u32,
}

const ACCURATE: Pendulum = Pendulum { sine: math::sin, fingerprint: 1 };
const ROUGH: Pendulum = Pendulum { sine: |angle| Rough(angle).sin().into(), fingerprint: 2 };

impl Model for Pendulum {
    fn layout(&self) -> &Layout {
        &LAYOUT
    }

    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        if state == ANGLE {
            return at.state(SPEED);
        }
        features[..2].copy_from_slice(&[-(self.sine)(at.state(ANGLE)), -at.state(SPEED)]);
        0.0
    }

    fn fingerprint(&self) -> u32 {
        self.fingerprint
    }
}

/// Certifies the model on 20 s of a simulated pendulum.
fn certify(name: &str, model: Pendulum) {
    let mut slots = [0.0; slot_floats(&LAYOUT)];
    // On a board, take the seed from the random number generator.
    let monitor = Monitor::new(model, Learner::<2>::new(), &mut slots[..], Clock::hertz(100), 7);
    let (mut monitor, mut pushes) = (monitor.unwrap(), Tally::default());

    let (mut angle, mut speed, mut noise) = (2.5, 0.0, Generator::new(1));
    for tick in 0..2000 {
        let reading = Reading::at(tick).with_state(ANGLE, angle).with_state(SPEED, speed);
        pushes.count(|| monitor.push(&reading));
        for _ in 0..4 {
            speed += 0.0025 * (-9.81 * math::sin(angle) - 0.05 * speed) + 0.005 * noise.normal();
            angle += 0.0025 * speed;
        }
    }
    monitor.seal().unwrap();
    monitor.finish();
    let hit_rate = monitor.certificate(SPEED).unwrap().hit_rate_at_least();
    println!("{name}: hit rate at least {hit_rate}, {} instructions a reading", pushes.mean());
}

#[entry]
fn main() -> ! {
    Table::run(|_| {
        certify("accurate", ACCURATE);
        certify("rough", ROUGH);
    })
}
