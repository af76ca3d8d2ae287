//! A thermostat that learns its oven, certifies the forecasts, and then keeps watch.
//!
//! To make it yours, change `model.rs` and `sensor.rs`, and the pins in `board.rs`.
#![no_std]
#![no_main]

#[cfg_attr(feature = "emulated", path = "emulated/mod.rs")]
mod board;
mod model;
mod sensor;
mod timer;

use core::convert::Infallible;

use defmt::{info, unwrap, warn};
#[cfg(not(feature = "semihosting"))]
use defmt_rtt as _;
#[cfg(feature = "semihosting")]
use defmt_semihosting as _;
use embedded_hal::digital::OutputPin;
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Event, Learner, Monitor, MonitorError, Phase, slot_floats};
use sdecert_firmware::storage::{Store, StoreError};

use board::Board;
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

    let Board { mut bus, mut heater, mut timer, flash, region, seed } = Board::take();
    let mut made = make_monitor(SLOTS, seed);
    let monitor = unwrap!(made.as_mut());
    let mut store = unwrap!(Store::new(flash, region));
    match store.load(monitor) {
        Ok(found) => info!("found in flash: {}", found),
        Err(StoreError::Monitor(MonitorError::OtherModel)) => info!("a new model: commissioning"),
        // Without the count of earlier certificates, no further one would be sound.
        Err(error) => defmt::panic!("cannot load: {}", error),
    }

    let mut heating = false;
    loop {
        let second = timer.wait();
        // A sensor that does not answer gives a missing reading, and the heater goes off.
        let celsius = sensor::celsius(&mut bus).unwrap_or(f32::NAN);
        heating = celsius < if heating { THERMOSTAT.1 } else { THERMOSTAT.0 };
        switch(&mut heater, heating);

        let reading =
            Reading::at(second).with_state(TEMPERATURE, celsius).with_input(HEATER, heating.into());
        for event in monitor.push(&reading) {
            report(monitor, event, second);
        }

        let commissioned = monitor.phase() == Phase::Commissioning
            && monitor.sampled_windows() >= COMMISSIONING_WINDOWS;
        if commissioned {
            unwrap!(monitor.seal());
        }
        // A seal is saved at once: the readings to come will finish its certificate.
        if commissioned || second.is_multiple_of(SAVE_EVERY) {
            switch(&mut heater, false);
            unwrap!(store.save(monitor));
            // The processor stalls while flash is erased, and the timer loses count.
            monitor.interrupt();
        }
    }
}

/// Out of line, and used where it lands: each move of a monitor costs its size in stack.
#[inline(never)]
fn make_monitor(slots: &'static mut [f32], seed: u64) -> Result<OvenMonitor, MonitorError> {
    Monitor::new(Oven, Learner::new(), slots, Clock::hertz(1), seed)
}

fn switch(heater: &mut impl OutputPin<Error = Infallible>, on: bool) {
    let Ok(()) = heater.set_state(on.into());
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

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    defmt::error!("panicked");
    board::stop()
}
