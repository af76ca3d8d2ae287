//! A thermostat that learns its oven, certifies the forecasts, and then keeps watch.
#![no_std]
#![no_main]

/// The physics, which `build.rs` makes of `oven.toml`.
mod model {
    include!(concat!(env!("OUT_DIR"), "/oven.rs"));
}

use core::mem::MaybeUninit;

use defmt::{info, unwrap};
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::Phase;
use sdecert_minimal::{Board, Keeper, Second};

use model::{INPUT_HEATER, Monitor, Oven, SLOT_FLOATS, STATE_TEMPERATURE};

/// The certificate covers this many windows. It is fixed beforehand, as soundness requires.
const COMMISSIONING_WINDOWS: u64 = 2000;

/// The heater goes on below the first and off above the second, in °C.
const THERMOSTAT: (f32, f32) = (55.0, 65.0);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SLOTS: [f32; SLOT_FLOATS] = [0.0; SLOT_FLOATS];
    static mut MONITOR: MaybeUninit<Monitor> = MaybeUninit::uninit();

    let mut board = Board::take();
    let monitor = Monitor::new_in(MONITOR, Oven, SLOTS, Clock::hertz(1), board.seed);
    let mut keeper = Keeper::load(unwrap!(monitor), &mut board);

    loop {
        let Second { number, celsius, on } = board.next_second();
        let reading = Reading::at(number)
            .with_state(STATE_TEMPERATURE, celsius)
            .with_input(INPUT_HEATER, on.into());
        let events = keeper.monitor.push(&reading);
        // A missing reading is below nothing, so the heater goes off.
        let is_cold = celsius < if on { THERMOSTAT.1 } else { THERMOSTAT.0 };
        board.switch(is_cold && !keeper.is_tripped());
        keeper.record(events, number, &mut board);

        let monitor = &mut *keeper.monitor;
        if number.is_multiple_of(60) {
            let vouched = monitor.vouches(STATE_TEMPERATURE);
            info!(
                "second {=u32}: {=f32} °C; forecast vouched for: {=bool}",
                number, celsius, vouched
            );
        }
        if monitor.phase() == Phase::Commissioning
            && monitor.sampled_windows() >= COMMISSIONING_WINDOWS
        {
            // A seal is saved at once: the readings to come will finish its certificate.
            unwrap!(monitor.seal());
            keeper.save(&mut board);
        }
    }
}
