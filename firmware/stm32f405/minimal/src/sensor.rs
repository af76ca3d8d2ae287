//! A TMP117 thermometer, on any I²C bus.

use embedded_hal::i2c::I2c;

const ADDRESS: u8 = 0x48;
const RESULT: u8 = 0;
const CONFIGURATION: u8 = 1;
const COUNTS_PER_KELVIN: f32 = 128.0;

/// Bits of the configuration. A conversion that averages eight samples takes 125 ms.
const DATA_READY: i16 = 1 << 13;
const ONE_SHOT_OF_EIGHT: [u8; 2] = [0x0C, 0x20];

/// The conversion that the last call began, if it has ended; then begins the next. Left to itself
/// the sensor would convert by a clock of its own, and readings would repeat or be skipped.
pub fn celsius(bus: &mut impl I2c) -> Option<f32> {
    let is_fresh = register(bus, CONFIGURATION)? & DATA_READY != 0;
    let counts = register(bus, RESULT)?;
    let [high, low] = ONE_SHOT_OF_EIGHT;
    bus.write(ADDRESS, &[CONFIGURATION, high, low]).ok()?;
    is_fresh.then(|| f32::from(counts) / COUNTS_PER_KELVIN)
}

fn register(bus: &mut impl I2c, register: u8) -> Option<i16> {
    let mut bytes = [0; 2];
    bus.write_read(ADDRESS, &[register], &mut bytes).ok()?;
    Some(i16::from_be_bytes(bytes))
}
