//! A pump's motor that estimates its winding's temperature from its housing's, certifies its
//! forecasts, and raises an alarm when the cooling fails.
#![no_std]
#![no_main]

/// The physics, which `build.rs` makes of `motor.toml`.
mod model {
    include!(concat!(env!("OUT_DIR"), "/motor.rs"));
}

use core::mem::MaybeUninit;

use defmt::{info, unwrap};
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::Phase;
use sdecert_minimal::{Board, Keeper, Second};

use model::{INPUT_LOSS, Monitor, Motor, SENSOR_HOUSING, SLOT_FLOATS, STATE_WINDING};

/// It only learns for so many seconds, and the certificate covers so many windows after them. Both
/// are fixed beforehand, as soundness requires.
const LEARNING: u32 = 3600;
const COMMISSIONING_WINDOWS: u64 = 1000;

/// The pump runs for the first so many seconds of every so many.
const DUTY: (u32, u32) = (300, 500);

/// The winding's loss while it runs, in watts. If the load varies, measure the current instead.
const RATED_LOSS: f32 = 60.0;

/// In °C. The motor runs only while the winding is three standard deviations below this.
const HOTTEST: f32 = 110.0;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SLOTS: [f32; SLOT_FLOATS] = [0.0; SLOT_FLOATS];
    static mut MONITOR: MaybeUninit<Monitor> = MaybeUninit::uninit();

    let mut board = Board::take();
    let monitor = Monitor::filtering_in(MONITOR, Motor, SLOTS, Clock::hertz(1), board.seed);
    let mut keeper = Keeper::load(unwrap!(monitor), &mut board);
    // A stretch that a reset has cut short is given up, and spends its share of the confidence.
    keeper.monitor.pause_sampling();

    loop {
        let Second { number, celsius, on } = board.next_second();
        let loss = if on { RATED_LOSS } else { 0.0 };
        let reading =
            Reading::at(number).with_sensor(SENSOR_HOUSING, celsius).with_input(INPUT_LOSS, loss);
        let sampled = keeper.monitor.sampled_windows();
        let events = keeper.monitor.push(&reading);

        // No certificate covers this estimate. It is only as good as the model.
        let filter = keeper.monitor.filter();
        let (winding, deviation) =
            (filter.mean()[STATE_WINDING], filter.deviations()[STATE_WINDING]);
        let is_cool = celsius.is_finite() && winding + 3.0 * deviation < HOTTEST;
        board.switch(number % DUTY.1 < DUTY.0 && is_cool && !keeper.is_tripped());
        keeper.record(events, number, &mut board);

        let monitor = &mut *keeper.monitor;
        if number.is_multiple_of(60) {
            info!(
                "second {=u32}: winding {=f32} ± {=f32} °C; forecast vouched for: {=bool}",
                number,
                winding,
                deviation,
                monitor.vouches(SENSOR_HOUSING),
            );
        }
        if monitor.phase() == Phase::Commissioning && number >= LEARNING {
            // Both ends of the stretch are saved at once. The readings to come finish its certificate.
            match monitor.sampled_windows() {
                0 => monitor.resume_sampling(),
                1 if sampled == 0 => keeper.save(&mut board),
                COMMISSIONING_WINDOWS.. => {
                    unwrap!(monitor.seal());
                    monitor.pause_sampling();
                    keeper.save(&mut board);
                }
                _ => {}
            }
        }
    }
}
