//! A pump's motor that estimates its winding's temperature from its housing's, certifies its
//! forecasts, and raises an alarm when the cooling fails.
#![no_std]
#![no_main]

mod model;

use core::mem::MaybeUninit;

use defmt::{info, unwrap};
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{FilterMonitor, Learner, Monitor, Phase, slot_floats};
use sdecert_minimal::{Board, Keeper, Second};

use model::{LAYOUT, LOSS, Motor, PHYSICAL, STATES, THERMOMETER, WINDING};

type MotorMonitor = FilterMonitor<Motor, STATES, Learner<PHYSICAL>, &'static mut [f32]>;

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
    static mut SLOTS: [f32; slot_floats(&LAYOUT)] = [0.0; slot_floats(&LAYOUT)];
    static mut MONITOR: MaybeUninit<MotorMonitor> = MaybeUninit::uninit();

    let mut board = Board::take();
    let monitor = Monitor::filtering_in(MONITOR, Motor, SLOTS, Clock::hertz(1), board.seed);
    let mut keeper = Keeper::load(unwrap!(monitor), &mut board);
    // A stretch that a reset has cut short is given up, and spends its share of the confidence.
    keeper.monitor.pause_sampling();

    loop {
        let Second { number, celsius, on } = board.next_second();
        let loss = if on { RATED_LOSS } else { 0.0 };
        let reading = Reading::at(number).with_sensor(THERMOMETER, celsius).with_input(LOSS, loss);
        let sampled = keeper.monitor.sampled_windows();
        let events = keeper.monitor.push(&reading);

        // No certificate covers this estimate. It is only as good as the model.
        let filter = keeper.monitor.filter();
        let (winding, deviation) = (filter.mean()[WINDING], filter.deviations()[WINDING]);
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
                monitor.vouches(THERMOMETER),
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
