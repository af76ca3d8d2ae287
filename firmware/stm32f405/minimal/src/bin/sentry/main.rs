//! The oven's thermostat without the fit. It keeps watch by a state that was certified on a desk.
#![no_std]
#![no_main]

/// The physics, which `build.rs` makes of `oven.toml`.
mod model {
    include!(concat!(env!("OUT_DIR"), "/oven.rs"));
}
#[path = "../oven/thermostat.rs"]
mod thermostat;

use core::mem::MaybeUninit;

use defmt::unwrap;
use sdecert_core::forecast::Clock;
use sdecert_core::monitor::{Monitor, Phase, Watcher};
use sdecert_minimal::{Board, Keeper};

use model::{LEARNER_SIZE, Oven};

type Sentry = Monitor<Oven, Watcher<LEARNER_SIZE>, &'static mut [f32]>;

// SAFETY: `memory.x` keeps the program and its saves out of that sector, and any bytes will do.
unsafe extern "C" {
    /// The file of `sdecert certify --save`, programmed beside the firmware.
    #[link_name = "_desk_state"]
    safe static DESK_STATE: [u8; 128 * 1024];
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut MONITOR: MaybeUninit<Sentry> = MaybeUninit::uninit();

    let mut board = Board::take();
    // It draws no sample, so it needs neither slots nor a seed.
    let monitor = Monitor::new_in(MONITOR, Oven, &mut [], Clock::hertz(1), 0);
    let mut keeper = Keeper::load(unwrap!(monitor), &mut board);
    if keeper.monitor.phase() != Phase::Watching {
        // Unwatched, the heater stays off.
        unwrap!(keeper.monitor.restore(&DESK_STATE), "no certified state of this model");
        keeper.monitor.interrupt();
    }
    keeper.show_certificate();

    loop {
        thermostat::run_for_a_second(&mut keeper, &mut board);
    }
}
