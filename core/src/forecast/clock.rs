//! Time as integer ticks. Only differences become floats.

/// The rate of the 32-bit counter that stamps the readings.
///
/// The counter may wrap. A difference of 2³¹ ticks or more is taken for a step back, as after a
/// reboot, so 1.5 periods must be shorter than that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Clock {
    pub(crate) hertz: u32,
}

impl Clock {
    /// A counter of so many ticks a second.
    pub const fn hertz(ticks_per_second: u32) -> Self {
        Self { hertz: ticks_per_second }
    }

    #[inline]
    pub(crate) fn seconds(self, ticks: u32) -> f32 {
        ticks as f32 / self.hertz as f32
    }

    /// The fewest ticks that last so many periods, however `period` was rounded.
    #[inline(never)]
    pub(crate) fn ticks(self, periods: f32, period: f32) -> u64 {
        let ticks = periods * period * self.hertz as f32 * (1.0 - 2.0 * f32::EPSILON);
        (ticks as u64).saturating_add(1)
    }

    /// The shortest gap, 1.5 periods, if this clock can tell it from a period and from a step back.
    pub(crate) fn gap(self, period: f32) -> Option<u32> {
        // Shaved so that a step of exactly 1.5 periods is a gap however `period` was rounded.
        let ticks = 1.5 * period * self.hertz as f32 * (1.0 - 4.0 * f32::EPSILON);
        (1.49..i32::MAX as f32).contains(&ticks).then(|| ticks as u32 + 1)
    }
}
