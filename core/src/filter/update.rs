//! What one reading did to a filter.

use crate::model::Reading;
use crate::system::MAX_SENSORS;

/// Why the states went back to their initial deviations. The parameters are always kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Restart {
    /// The clock stepped back. The mean starts afresh too, as in every case but a gap.
    ClockReset,
    /// The time since the last reading was unknown, or too long to integrate. The mean is kept.
    Gap,
    /// An ordinary step was longer than 128 of the drift's fastest time constants.
    Stiff,
    /// An equation was undefined, or the means and deviations together passed 10¹⁵.
    Diverged,
}

/// A reading less what the filter expected, just before it took that reading in.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Innovation {
    /// In the sensor's unit.
    pub value: f32,
    /// The standard deviation that the model gives it. If the model is right, `value / deviation`
    /// is white noise of size 1.
    pub deviation: f32,
}

/// What one reading did to a filter.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Update {
    waiting: bool,
    pub(crate) restart: Option<Restart>,
    pub(crate) substeps: u8,
    innovations: [Option<Innovation>; MAX_SENSORS],
}

impl Update {
    /// Whether the reading was passed over, since an input has never had a value.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.waiting
    }

    /// Why the states were restarted, if they were.
    pub fn restart(&self) -> Option<Restart> {
        self.restart
    }

    /// How many Runge-Kutta steps led to the reading, up to 64. Its cost grows with them.
    pub fn substeps(&self) -> u8 {
        self.substeps
    }

    /// The innovation of a sensor, if it was read. Sensors are taken in one after another.
    pub fn innovation(&self, sensor: usize) -> Option<Innovation> {
        *self.innovations.get(sensor)?
    }

    #[inline]
    pub(crate) const fn new(waiting: bool, restart: Option<Restart>) -> Self {
        Self { waiting, restart, substeps: 0, innovations: [None; MAX_SENSORS] }
    }

    /// Each sensor that is to be taken in, with its value.
    pub(crate) fn readings<'a>(
        &self,
        reading: &'a Reading,
        sensors: usize,
    ) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let sensors = if self.waiting { 0 } else { sensors.min(MAX_SENSORS) };
        (0..sensors).filter_map(|sensor| Some((sensor, reading.sensor(sensor)?)))
    }

    #[inline]
    pub(crate) fn add(&mut self, sensor: usize, value: f32, deviation: f32) {
        self.innovations[sensor % MAX_SENSORS] = Some(Innovation { value, deviation });
    }
}
