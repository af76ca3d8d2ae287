//! A thermostat that learns its oven, certifies the forecasts, and then keeps watch.
#![no_std]
#![no_main]

/// The physics, which `build.rs` makes of `oven.toml`.
mod model {
    include!(concat!(env!("OUT_DIR"), "/oven.rs"));
}
mod thermostat;

use core::mem::MaybeUninit;

use defmt::unwrap;
use sdecert_core::forecast::Clock;
use sdecert_core::monitor::Phase;
use sdecert_minimal::{Board, Keeper};

use model::{Monitor, Oven, SLOT_FLOATS};

/// The certificate covers this many windows. It is fixed beforehand, as soundness requires.
const COMMISSIONING_WINDOWS: u64 = 2000;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SLOTS: [f32; SLOT_FLOATS] = [0.0; SLOT_FLOATS];
    static mut MONITOR: MaybeUninit<Monitor> = MaybeUninit::uninit();

    let mut board = Board::take();
    let monitor = Monitor::new_in(MONITOR, Oven, SLOTS, Clock::hertz(1), board.seed);
    let mut keeper = Keeper::load(unwrap!(monitor), &mut board);

    loop {
        thermostat::run_for_a_second(&mut keeper, &mut board);
        let monitor = &mut *keeper.monitor;
        if monitor.phase() == Phase::Commissioning
            && monitor.sampled_windows() >= COMMISSIONING_WINDOWS
        {
            // A seal is saved at once: the readings to come will finish its certificate.
            unwrap!(monitor.seal());
            keeper.save(&mut board);
        }
    }
}
