//! A thermostat that learns its oven, certifies the forecasts, and then keeps watch.
#![no_std]
#![no_main]

mod model;

use defmt::{info, unwrap, warn};
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Event, Learner, Monitor, MonitorError, Phase, slot_floats};
use sdecert_minimal::{Board, Second};

use model::{HEATER, LAYOUT, Oven, PARAMETERS, TEMPERATURE};

type OvenMonitor = Monitor<Oven, Learner<PARAMETERS>, &'static mut [f32]>;

/// The certificate covers this many windows. It is fixed beforehand, as soundness requires.
const COMMISSIONING_WINDOWS: u64 = 2000;

/// In seconds. At one save a day, a flash of 10 000 erase cycles lasts 27 years.
const SAVE_EVERY: u32 = 24 * 60 * 60;

/// The heater goes on below the first and off above the second, in °C.
const THERMOSTAT: (f32, f32) = (55.0, 65.0);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SLOTS: [f32; slot_floats(&LAYOUT)] = [0.0; slot_floats(&LAYOUT)];

    let mut board = Board::take();
    let mut made = make_monitor(SLOTS, board.seed);
    let monitor = unwrap!(made.as_mut());
    board.load(monitor);

    loop {
        let Second { number, celsius, on } = board.next_second();
        // A missing reading is below nothing, so the heater goes off.
        board.switch(celsius < if on { THERMOSTAT.1 } else { THERMOSTAT.0 });

        let reading =
            Reading::at(number).with_state(TEMPERATURE, celsius).with_input(HEATER, on.into());
        for event in monitor.push(&reading) {
            report(monitor, event, number);
        }

        let commissioned = monitor.phase() == Phase::Commissioning
            && monitor.sampled_windows() >= COMMISSIONING_WINDOWS;
        if commissioned {
            unwrap!(monitor.seal());
        }
        // A seal is saved at once: the readings to come will finish its certificate.
        if commissioned || number.is_multiple_of(SAVE_EVERY) {
            board.save(monitor);
        }
    }
}

/// Out of line, and used where it lands: each move of a monitor costs its size in stack.
#[inline(never)]
fn make_monitor(slots: &'static mut [f32], seed: u64) -> Result<OvenMonitor, MonitorError> {
    Monitor::new(Oven, Learner::new(), slots, Clock::hertz(1), seed)
}

fn report(monitor: &OvenMonitor, event: Event, second: u32) {
    match (event, monitor.certificate(TEMPERATURE)) {
        (Event::Certified, Some(certificate)) => info!(
            "certificate {=u32}: on {=u64} windows, hit rate of a drawn forecast at least {=f32}; parameters {=[?]}",
            certificate.number(),
            certificate.windows(),
            certificate.drawn_hit_rate_at_least(),
            certificate.parameters(),
        ),
        (Event::Alarm { alarm, .. }, _) => warn!("alarm at second {=u32}: {}", second, alarm),
        (Event::NotCertified, _) => warn!("the fit left the range of f32"),
        _ => {}
    }
}
