//! A simulated board, on a motor whose fan clogs in its 50th minute.

use cortex_m::peripheral::syst::SystClkSource;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use sdecert_core::model::Reading;
use semihosting::println;

use crate::model::{INPUT_POWER, SENSOR_HOUSING};

const FAN_CLOGS: u32 = 3000;

/// Each of SysTick's interrupts stands for a second. With a HAL, await embassy-time's `Ticker`.
static TICK: Signal<CriticalSectionRawMutex, ()> = Signal::new();

#[cortex_m_rt::exception]
fn SysTick() {
    TICK.signal(());
}

pub struct Board {
    second: u32,
    noise: u32,
    winding: f32,
    housing: f32,
    load: f32,
}

impl Board {
    pub fn take() -> Self {
        let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(50_000);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
        Self { second: 0, noise: 1, winding: 22.0, housing: 22.0, load: 60.0 }
    }

    /// A real board takes it from its random number generator.
    pub fn entropy(&self) -> u64 {
        7
    }

    /// Waits for the next second, and reads the thermometer and the power.
    pub async fn read(&mut self) -> Reading {
        TICK.wait().await;
        let second = self.second;
        self.second += 1;
        self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let celsius = self.housing + 0.08 * ((self.noise >> 8) as f32 / 8_388_608.0 - 1.0);
        let watts = if second % 200 < 120 { self.load } else { 0.0 };

        let through = (self.winding - self.housing) / 0.2;
        let away = (self.housing - 22.0) / if second < FAN_CLOGS { 0.5 } else { 0.65 };
        self.winding += (watts - through) / 200.0;
        self.housing += (through - away) / 400.0;

        Reading::at(second).with_sensor(SENSOR_HOUSING, celsius).with_input(INPUT_POWER, watts)
    }

    pub fn allow_full_load(&mut self, allowed: bool) {
        let (watts, name) = if allowed { (60.0, "full") } else { (40.0, "reduced") };
        if watts != self.load {
            println!("second {}: {name} load", self.second);
        }
        self.load = watts;
    }

    pub fn stop(self) {
        println!("second {}: stopped", self.second);
        println!("true winding: {} C", self.winding);
    }
}
