//! Turns a log's rows into the device's readings: f32 values less their origins, on a wrapping
//! 32-bit clock.

use sdecert_core::forecast::Clock;
use sdecert_firmware::jobs::monitor::readings;

use crate::log::Row;
use crate::model::Model;

pub struct Encoder {
    /// Of each column that is read.
    origins: Vec<f64>,
    nanoseconds_a_tick: u32,
    inputs_held: bool,
    /// The previous row's time, in ticks that do not wrap.
    previous: Option<i128>,
}

impl Encoder {
    pub fn new(model: &Model) -> Self {
        Self {
            origins: model.origins(),
            nanoseconds_a_tick: model.time.nanoseconds_a_tick(),
            inputs_held: model.holds_lagged_inputs(),
            previous: None,
        }
    }

    pub fn hertz(&self) -> u32 {
        1_000_000_000 / self.nanoseconds_a_tick
    }

    pub fn clock(&self) -> Clock {
        Clock::hertz(self.hertz())
    }

    /// In nanoseconds. The device takes a longer step for a reset of its clock.
    pub fn longest_step(&self) -> i128 {
        i128::from(i32::MAX) * i128::from(self.nanoseconds_a_tick)
    }

    /// The bytes of one reading.
    pub fn length(&self) -> usize {
        readings::length(self.origins.len())
    }

    /// Appends the reading of a row whose `i`-th value is `value(i)`, and returns its bytes.
    #[inline]
    pub fn append<'a>(
        &mut self,
        out: &'a mut Vec<u8>,
        row: &Row,
        mut value: impl FnMut(usize) -> Option<f64>,
    ) -> &'a [u8] {
        let tick = self.nanoseconds_a_tick;
        let rounded = row.nanoseconds + i128::from(tick / 2);
        // A 128-bit division is slow, and stamps within three centuries of 1970 do not need one.
        let ticks = match i64::try_from(rounded) {
            Ok(rounded) => rounded.div_euclid(tick.into()).into(),
            Err(_) => rounded.div_euclid(tick.into()),
        };
        // On 32 bits a very long step could pass for an ordinary one.
        let aliases = |previous| i32::try_from(ticks - previous).is_err();
        let interrupted = self.previous.replace(ticks).is_some_and(aliases);
        let start = out.len();
        out.resize(start + self.length(), 0);
        let origins = self.origins.iter().enumerate();
        let values = origins.map(|(index, origin)| value(index).map(|x| (x - origin) as f32));
        readings::encode(&mut out[start..], ticks as u32, interrupted, values);
        if self.inputs_held {
            readings::hold_inputs(&mut out[start..]);
        }
        &out[start..]
    }
}
