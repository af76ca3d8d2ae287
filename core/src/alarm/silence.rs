//! The sign of `no_data`. It counts readings and not time, so a device that sleeps shows none.

use crate::stored::stored;

/// No fewer useless readings in a row than this make a silence.
const SHORTEST_SILENCE: u32 = 10;

#[derive(Debug, Clone, Copy)]
pub struct Silence {
    /// Readings since the last usable one.
    run: u32,
    /// The longest run that has ended since the last stretch did.
    longest: u32,
    /// The shortest silence of a slow sensor; 0 until there is a certificate.
    limit: u32,
}
stored!(Silence { run, longest, limit });

impl Silence {
    /// Takes a usable reading.
    #[inline]
    pub fn hear(&mut self) {
        if self.run > 0 {
            self.longest = self.longest.max(core::mem::take(&mut self.run));
        }
    }

    /// Takes a useless one, and tells whether the sensor is silent.
    pub fn miss(&mut self, may_be_slow: bool) -> bool {
        self.run = self.run.saturating_add(1);
        let limit = if may_be_slow { self.limit } else { SHORTEST_SILENCE };
        (1..=self.run).contains(&limit)
    }

    /// Ends a stretch. If that was `certified`, a slow sensor may take four times as long as it
    /// ever did there.
    pub fn conclude(&mut self, certified: bool) {
        let slowest = core::mem::take(&mut self.longest).saturating_add(1);
        if certified {
            self.limit = slowest.saturating_mul(4).max(SHORTEST_SILENCE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Stored;

    #[test]
    fn a_sensor_that_may_be_slow_is_held_to_its_own_pace_and_another_to_ten_readings() {
        for (may_be_slow, early, silent_at) in [(true, 0, 120), (false, 200, 10)] {
            let (mut silence, mut signs) = (Silence::ZERO, 0);
            for _ in 0..10 {
                signs += (1..30).filter(|_| silence.miss(may_be_slow)).count();
                silence.hear();
            }
            silence.conclude(true);
            assert_eq!(
                (signs, (1..).find(|_| silence.miss(may_be_slow))),
                (early, Some(silent_at))
            );
        }
    }
}
