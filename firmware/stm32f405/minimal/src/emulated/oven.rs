//! A simulated oven, behind the same traits as the real sensor and heater.

use core::convert::Infallible;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use embedded_hal::{digital, i2c};
use sdecert_core::random::Generator;

use crate::sensor::COUNTS_PER_KELVIN;

const ROOM_CELSIUS: f32 = 20.0;

static HEATING: AtomicBool = AtomicBool::new(false);

pub struct Oven {
    /// The share of its excess heat that it loses each second.
    pub loss: f32,
    celsius: f32,
    /// The heating element, from cold at 0 to hot at 1.
    element: f32,
    noise: Generator,
}

impl Oven {
    fn advance(&mut self) {
        let warming = 0.4 * self.element - self.loss * (self.celsius - ROOM_CELSIUS);
        self.celsius += warming + 0.01 * self.noise.normal();
        self.element += 0.05 * (f32::from(HEATING.load(Relaxed)) - self.element);
    }
}

/// Each read moves the oven on by a second, after `script` has had its way with it.
pub struct Thermometer {
    oven: Oven,
    second: u32,
    script: fn(u32, &mut Oven),
}

impl Thermometer {
    pub fn new(script: fn(u32, &mut Oven)) -> Self {
        let oven = Oven { loss: 0.005, celsius: 60.0, element: 0.0, noise: Generator::new(2) };
        Self { oven, second: 0, script }
    }
}

impl i2c::ErrorType for Thermometer {
    type Error = Infallible;
}

impl i2c::I2c for Thermometer {
    fn transaction(&mut self, _: u8, operations: &mut [i2c::Operation]) -> Result<(), Infallible> {
        self.second += 1;
        (self.script)(self.second, &mut self.oven);
        self.oven.advance();
        if let Some(i2c::Operation::Read(bytes)) = operations.last_mut() {
            bytes.copy_from_slice(&((self.oven.celsius * COUNTS_PER_KELVIN) as i16).to_be_bytes());
        }
        Ok(())
    }
}

pub struct Heater;

impl digital::ErrorType for Heater {
    type Error = Infallible;
}

impl digital::OutputPin for Heater {
    fn set_low(&mut self) -> Result<(), Infallible> {
        HEATING.store(false, Relaxed);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        HEATING.store(true, Relaxed);
        Ok(())
    }
}
