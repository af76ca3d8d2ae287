//! Someone else's crate: `no_std`, with no allocator to link against.
#![no_std]

use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};

const DECAY: Layout = Layout::new(1.0, 1).with_state(State::new(1).within(0.1)).with_slots(64, 0);

struct Decay;

impl Model for Decay {
    fn layout(&self) -> &Layout {
        &DECAY
    }

    fn drift(&self, _: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        features[0] = -at.state(0);
        0.0
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}

#[unsafe(no_mangle)]
fn certified_hit_rate(readings: &[f32], seed: u64) -> Option<f32> {
    let mut slots = [0.0; slot_floats(&DECAY)];
    let mut monitor =
        Monitor::new(Decay, Learner::<1>::new(), &mut slots[..], Clock::hertz(1), seed).ok()?;
    for (second, &value) in (0..).zip(readings) {
        monitor.push(&Reading::at(second).with_state(0, value));
    }
    monitor.seal().ok()?;
    monitor.finish();
    Some(monitor.certificate(0)?.drawn_hit_rate_at_least())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
